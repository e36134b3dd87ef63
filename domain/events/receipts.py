"""What was handed out, and what came of it."""

from typing import Literal

from mnemolog.domain.events.base import Resolved, Target
from mnemolog.domain.facts.statement import Span
from mnemolog.domain.fields import (
    Count,
    Frozen,
    HitCount,
    JsonObject,
    Moment,
    Name,
    Query,
    Text,
)
from mnemolog.domain.profile.kinds import Kind
from mnemolog.domain.sources import Source

Outcome = Literal["confirmed", "continued", "redirected", "disengaged", "corrected"]

RecallKind = Literal["recall", "surface", "compact", "profile"]

Style = Literal["default", "compact"]
"""How the blocks of a prompt are written."""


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
    """Of a recall over several spaces, only the first space's receipt holds it."""
    k: HitCount = 10
    budget: Count | None = None
    session: Name | None = None
    context: Name | None = None
    where: JsonObject | None = None
    profile: bool = False
    style: Style = "default"
    joint: tuple[int, ...] | None = None
    """In a recall over several spaces, the place of each of `blocks` in the whole text."""
    copies: tuple[tuple[Target, int], ...] = ()
    """In such a recall, each hit that stood for several records, and for how many."""
    known: int = 0
    now: Moment | None = None
    embedder: str | None = None
    ranked: tuple[Target, ...] = ()
    over_budget: tuple[Target, ...] = ()
    blocks: tuple[Block, ...] = ()
    entries: tuple[tuple[Target, Kind], ...] = ()
    """Those of `blocks` that came from the profile, each with its kind."""
    outdated: tuple[tuple[Target, Target], ...] | None = None
    """Each marked hit, with the one that outdates it. None if changes were not looked for."""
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
    incidental = frozenset({"via", "actor", "reason"})

    outcome: Outcome
    recalls: tuple[int, ...] = ()
    """Nearest first."""
    named: bool = False
    source: Source = "user"
    session: Name | None = None
    actor: Name | None = None
    reason: Text | None = None
