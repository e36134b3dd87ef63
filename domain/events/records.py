"""What was said or observed, and how it was amended or vouched for."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from mnemolog.domain import limits
from mnemolog.domain.events.base import Event, OnRecords, Resolved, Target
from mnemolog.domain.facts.fact import StatedFact
from mnemolog.domain.facts.statement import Span
from mnemolog.domain.fields import (
    Duration,
    JsonObject,
    Moment,
    Name,
    Text,
)
from mnemolog.domain.sources import Source

Facts = Annotated[tuple[StatedFact, ...], Field(max_length=limits.FACTS_PER_RECORD)]


class Remembered(Event):
    topic = "remembered"
    incidental = frozenset({"via", "fingerprint", "edited"})

    text: Text
    at: Moment | None = None
    source: Source = "user"
    actor: Name | None = None
    session: Name | None = None
    context: Name | None = None
    metadata: JsonObject | None = None
    facts: Facts = ()
    ttl: Duration | None = None
    pinned: bool = False
    salience: float = Field(default=1.0, gt=0, le=1)
    reason: Text | None = None
    fingerprint: int | None = None
    """Of a chat's message: 16 bits of a hash of its words. It outlives erasure, in the `Blank`."""
    edited: bool = False
    """Of a chat's message: it came in the place of an earlier one. It outlives erasure too."""


class Echoed(Event):
    """A recalled block that came back in a record, whose text holds only a stub for it.

    It is stored apart so that it can be erased with its origin while the record stays.
    """

    topic = "echoed"

    record: int
    place: int
    origin: int | None = None
    """`None` for the block of a pattern."""
    block: Text

    def rests_on(self) -> tuple[Target, ...]:
        return (self.record,) if self.origin is None else (self.record, self.origin)


class Observed(Event):
    topic = "observed"

    pattern: Name
    at: Moment | None = None
    source: Source = "user"
    actor: Name | None = None
    context: Name | None = None
    reason: Text | None = None


class Corrected(Resolved):
    """A record, and each of its twins, got a new version."""

    topic = "corrected"
    kept = frozenset({"target", "spans", "twin", "twins", "at", "source"})

    target: int = 0
    spans: tuple[Span, ...] = ()
    """Where `text` goes in the target. With none, it replaces the whole."""
    twin: int = 0
    """Which twin this is, counted from 0. Format 1 wrote an event for each."""
    twins: tuple[tuple[int, tuple[Span, ...]], ...] = ()
    """The other records of the memory, each with the spans that `text` takes in it."""
    whole: Text | None = None
    """The new text of a record that lacks the replaced words, and so has no spans."""
    at: Moment | None = None
    source: Source = "user"
    text: Text = ""
    replaces: Text | None = None
    facts: Facts = ()
    actor: Name = ""
    reason: Text | None = None

    def rests_on(self) -> tuple[Target, ...]:
        return (self.target,)

    def of_twins(self) -> Iterator["Corrected"]:
        """What it does to each twin, as a correction of that record alone."""
        shared = {"twins": (), "ref": None, "call": None}
        for twin, (target, spans) in enumerate(self.twins, 1):
            own = {"target": target, "spans": spans, "twin": twin}
            yield self.model_copy(update=shared | own)


class Retracted(OnRecords):
    topic = "retracted"
    kept = frozenset({"targets", "at", "source"})

    at: Moment | None = None
    source: Source = "user"
    actor: Name = ""
    reason: Text | None = None


class Pinned(OnRecords):
    topic = "pinned"
    kept = frozenset({"targets"})
    incidental = frozenset({"via", "actor", "reason"})

    actor: Name | None = None
    reason: Text | None = None


class Unpinned(OnRecords):
    topic = "unpinned"
    kept = frozenset({"targets"})
    incidental = frozenset({"via", "actor", "reason"})

    actor: Name | None = None
    reason: Text | None = None


class Signalled(Resolved):
    topic = "signalled"

    target: Target = 0
    at: Moment | None = None
    source: Source = "user"
    actor: Name | None = None
    reason: Text | None = None

    def rests_on(self) -> tuple[Target, ...]:
        return (self.target,)
