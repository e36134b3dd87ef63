"""The raw events. None holds a confidence, stage, tier, score, merge or contradiction.

Events name each other by position. The fields in `kept` are hashed into the chain and outlive
erasure, so they never hold what a person wrote. All other fields are content, and can be blanked.

A field that has its default is not stored, which makes defaults part of the format: to change
one, or any field's meaning, add an upcaster. An `at` of `None` means "when it was recorded".
"""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from pydantic import Field

from mnemolog.domain import limits
from mnemolog.domain.facts import QuotedFact, StatedFact
from mnemolog.domain.fields import (
    Count,
    Duration,
    Frozen,
    HitCount,
    JsonObject,
    Moment,
    Name,
    Query,
    Text,
)
from mnemolog.domain.items import ItemFields, Kind
from mnemolog.domain.sources import Source
from mnemolog.domain.statement import Span

Upcaster = Callable[[dict[str, Any]], dict[str, Any]]
Outcome = Literal["confirmed", "continued", "redirected", "disengaged", "corrected"]
RecallKind = Literal["recall", "surface", "compact"]
Facts = Annotated[tuple[StatedFact, ...], Field(max_length=limits.FACTS_PER_RECORD)]


class PatternName(NamedTuple):
    rule: str
    team: str | None
    title: str | None = None


Target = int | PatternName
"""What can be handed out or signalled: a record, by position, or a pattern, by name."""


class Event(Frozen):
    topic: ClassVar[str]
    kept: ClassVar[frozenset[str]] = frozenset()
    outlives_content: ClassVar[bool] = False
    """It has no kept field, and yet stays in force when blanked."""
    upcasters: ClassVar[tuple[Upcaster, ...]] = ()
    """The first turns the fields of version 1 into those of version 2, and so on."""

    ref: Name | None = None

    @classmethod
    def version(cls) -> int:
        return len(cls.upcasters) + 1

    def rests_on(self) -> tuple[Target, ...]:
        """What this event's content goes with, when any of it is erased."""
        return ()


class Blank(Event):
    """What is left of an erased event that keeps no field."""

    topic = "blank"


class Remembered(Event):
    topic = "remembered"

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


class Resolved(Event):
    """An event with fields that the engine worked out from the call and the space."""

    call: str | None = None
    """A hash of the call's arguments, by which a repeated `ref` is told from a conflict."""


class Corrected(Resolved):
    topic = "corrected"
    kept = frozenset({"target", "spans", "twin", "at", "source"})

    target: int = 0
    spans: tuple[Span, ...] = ()
    """Where `text` goes in the target. With none, it replaces the whole."""
    twin: int = 0
    """One call corrects every record of a memory. This counts the events before this one."""
    at: Moment | None = None
    source: Source = "user"
    text: Text = ""
    replaces: Text | None = None
    facts: Facts = ()
    actor: Name = ""
    reason: Text | None = None

    def rests_on(self) -> tuple[Target, ...]:
        return (self.target,)


class _OnRecords(Resolved):
    targets: tuple[int, ...] = ()

    def rests_on(self) -> tuple[Target, ...]:
        return self.targets


class Retracted(_OnRecords):
    topic = "retracted"
    kept = frozenset({"targets", "at", "source"})

    at: Moment | None = None
    source: Source = "user"
    actor: Name = ""
    reason: Text | None = None


class Pinned(_OnRecords):
    topic = "pinned"
    kept = frozenset({"targets"})


class Unpinned(_OnRecords):
    topic = "unpinned"
    kept = frozenset({"targets"})


class Signalled(Resolved):
    topic = "signalled"

    target: Target = 0
    at: Moment | None = None
    source: Source = "user"
    actor: Name | None = None

    def rests_on(self) -> tuple[Target, ...]:
        return (self.target,)


class Tracked(Resolved):
    topic = "tracked"

    kind: Kind
    id: Name
    at: Moment | None = None
    changes: JsonObject = Field(default_factory=dict)
    """The `ItemFields` that changed. `None` clears a field."""

    def fields(self) -> dict[str, Any]:
        checked = ItemFields.model_validate(self.changes)
        return {name: getattr(checked, name) for name in self.changes}


class Block(Frozen):
    """One piece of text that was handed out."""

    target: Target
    span: Span
    hash: str


class Recalled(Resolved):
    topic = "recalled"
    kept = frozenset({"handed"})

    kind: RecallKind = "recall"
    query: Query = ""
    k: HitCount = 10
    budget: Count | None = None
    session: Name | None = None
    context: Name | None = None
    where: JsonObject | None = None
    known: int = 0
    now: Moment | None = None
    embedder: str | None = None
    ranked: tuple[Target, ...] = ()
    over_budget: tuple[Target, ...] = ()
    blocks: tuple[Block, ...] = ()
    handed: tuple[int, ...] = ()
    """The records among `blocks`, so that their reuse outlives the receipt."""

    def rests_on(self) -> tuple[Target, ...]:
        return self.ranked


class DeliveryChecked(Resolved):
    topic = "delivery_checked"

    recall: int = 0
    model: Name
    submitted: tuple[Target, ...] = ()

    def rests_on(self) -> tuple[Target, ...]:
        return (self.recall,)


class FeedbackGiven(Resolved):
    topic = "feedback_given"
    kept = frozenset({"outcome", "recalls", "named", "source"})

    outcome: Outcome
    recalls: tuple[int, ...] = ()
    """Nearest first."""
    named: bool = False
    source: Source = "user"
    session: Name | None = None


class Configured(Event):
    topic = "configured"

    settings: JsonObject


class ConsentGranted(Event):
    topic = "consent_granted"
    kept = frozenset({"retention"})

    retention: Duration | None = None
    actor: Name = ""


class ConsentRevoked(Event):
    topic = "consent_revoked"
    outlives_content = True

    actor: Name = ""


class FactsProposed(Event):
    topic = "facts_proposed"

    target: int
    model: Name
    facts: tuple[QuotedFact, ...] = ()

    def rests_on(self) -> tuple[Target, ...]:
        return (self.target,)


class InsightProposed(Event):
    """A group of records or insights. Without a model's `text`, it is shown by quoting them."""

    topic = "insight_proposed"

    sources: tuple[int, ...]
    """A 0 stands for a citation of something that does not exist."""
    shown: tuple[int, ...] = ()
    """All that the model was given, cited or not."""
    words: tuple[str, ...] = ()
    model: Name | None = None
    question: Text | None = None
    text: Text | None = None

    def rests_on(self) -> tuple[Target, ...]:
        return self.sources + self.shown


class ModelAsked(_OnRecords):
    """A model was given these records for a task, and answered or failed."""

    topic = "model_asked"

    task: Literal["extract", "reflect"]
    model: Name
    error: Text | None = None


class Reflected(Resolved):
    """A run of `reflect` that was given a `ref` ended, having proposed these."""

    topic = "reflected"

    insights: tuple[int, ...] = ()


class Ending(Frozen):
    """A surviving claim that an erased record had replaced, and that must not come back."""

    target: int
    span: Span
    index: int
    by: int
    at: Moment
    until: Moment | None = None


class Forgotten(Resolved):
    topic = "forgotten"
    kept = frozenset({"positions", "everything", "records", "items", "receipts", "endings"})

    positions: tuple[int, ...] = ()
    everything: bool = False
    records: int = 0
    items: int = 0
    receipts: int = 0
    endings: tuple[Ending, ...] = ()


EVENTS: dict[str, type[Event]] = {
    event.topic: event
    for event in (
        Remembered,
        Echoed,
        Observed,
        Corrected,
        Retracted,
        Pinned,
        Unpinned,
        Signalled,
        Tracked,
        Recalled,
        DeliveryChecked,
        FeedbackGiven,
        Configured,
        ConsentGranted,
        ConsentRevoked,
        FactsProposed,
        InsightProposed,
        ModelAsked,
        Reflected,
        Forgotten,
    )
}


class Entry(NamedTuple):
    """An event in its place in the log."""

    stream: str
    position: int
    recorded: datetime
    topic: str
    event: Event
    erased: bool = False
    hash: bytes = b""

    @property
    def at(self) -> datetime:
        return getattr(self.event, "at", None) or self.recorded

    # The names under which `eventsourcing` knows a stream and a position.
    @property
    def originator_id(self) -> str:
        return self.stream

    @property
    def originator_version(self) -> int:
        return self.position
