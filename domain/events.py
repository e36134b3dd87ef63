"""The raw events. None holds a confidence, stage, tier, score, merge or contradiction.

Events name each other by position. The fields in `kept` are hashed into the chain and outlive
erasure, so they never hold what a person wrote. All other fields are content, and can be blanked.

A field that has its default is not stored, which makes defaults part of the format: to change
one, or any field's meaning, add an upcaster. An `at` of `None` means "when it was recorded".
"""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, get_args

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from mnemolog.domain.facts.fact import QuotedFact, StatedFact
from mnemolog.domain.fields import (
    FACTS_PER_RECORD,
    Count,
    Duration,
    Frozen,
    HitCount,
    JsonObject,
    Moment,
    Name,
    Query,
    Source,
    Text,
)
from mnemolog.domain.language.spans import Span
from mnemolog.domain.memory.strength import Outcome
from mnemolog.domain.work.items import ItemFields, Kind

EntryKind = Literal["pinned", "safety", "need", "rule", "fact", "preference", "reusable"]

ENTRY_KINDS: tuple[EntryKind, ...] = get_args(EntryKind)
"""In the order in which a profile lists them when there is no query."""


Upcaster = Callable[[dict[str, Any]], dict[str, Any]]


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
    incidental: ClassVar[frozenset[str]] = frozenset({"via"})
    """Fields that may differ when a write is sent again under its `ref`."""

    ref: Name | None = None
    via: Name | None = None
    """The HTTP token, importer or other program that the write came through."""

    @classmethod
    def version(cls) -> int:
        return len(cls.upcasters) + 1

    def rests_on(self) -> tuple[Target, ...]:
        """What this event's content goes with, when any of it is erased."""
        return ()


class Blank(Event):
    """What is left of an erased event that keeps no field.

    Of a chat's message, the two fields are left by which it is known if the chat is sent again.
    """

    topic = "blank"
    kept = frozenset({"fingerprint", "edited"})

    fingerprint: int | None = None
    edited: bool = False


class Resolved(Event):
    """An event with fields that the engine worked out from the call and the space."""

    call: str | None = None
    """A hash of the call's arguments, by which a repeated `ref` is told from a conflict."""


class OnRecords(Resolved):
    """An event about some records, which is erased with any of them."""

    targets: tuple[int, ...] = ()

    def rests_on(self) -> tuple[Target, ...]:
        return self.targets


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


# Who made a write, where the write must outlast that knowledge.


class Authored(Event):
    """Who made the event just before this one, and why.

    An erased `Tracked` or `Configured` has no effect any more. So their authors are stored apart,
    and erasing a person leaves the deadline that they moved and the policy that they set.
    """

    topic = "authored"

    target: int = 0
    actor: Name | None = None
    reason: Text | None = None

    def rests_on(self) -> tuple[Target, ...]:
        return (self.target,)


# What was said or observed, and how it was amended or vouched for.


Facts = Annotated[tuple[StatedFact, ...], Field(max_length=FACTS_PER_RECORD, fail_fast=True)]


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

    pattern: PatternName | None = None
    """The pattern that it dismisses. It then has no `targets`."""
    at: Moment | None = None
    source: Source = "user"
    actor: Name = ""
    reason: Text | None = None

    def rests_on(self) -> tuple[Target, ...]:
        return (self.pattern,) if self.pattern else self.targets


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


# What a person or a model said about two records.


Relation = Literal["updates", "restates", "unrelated"]


class Linked(Resolved):
    """How `record` bears on `target`. Whether that stands is derived.

    Its content is erased with either record. The kept fields are enough to keep an updated value
    from returning once the record that updated it is gone.
    """

    topic = "linked"
    kept = frozenset(
        {"record", "relation", "target", "origins", "spans", "twins", "said_at"}
        | {"at", "source", "model"}
    )

    record: int = 0
    relation: Relation = "unrelated"
    target: int = 0
    origins: tuple[int, int] = (0, 0)
    """The first versions of `record` and of `target`."""
    spans: tuple[Span, ...] = ()
    """Where `replaces` stands in the target. With none, an update replaces the whole."""
    twins: tuple[tuple[int, tuple[Span, ...]], ...] = ()
    """For an update, the target's twins that were said before `record`, each with its spans."""
    said_at: Moment | None = None
    """For an update, when `record` was first said."""
    at: Moment | None = None
    source: Source = "user"
    model: Name | None = None
    """The language model that proposed it. Then `source` is that of `record`."""
    replaces: Text | None = None
    quote: Text | None = None
    """The words of `record` on which a model based it."""
    actor: Name | None = None
    reason: Text | None = None

    def rests_on(self) -> tuple[Target, ...]:
        return (self.record, self.target)


# Changes to tracked items.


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


# What was handed out, and what came of it.


RecallKind = Literal["recall", "surface", "compact", "profile"]

Style = Literal["default", "compact"]
"""How the blocks of a prompt are written."""

Omission = Literal["reply", "displaced"]
"""Why a match is no hit: it is a reply that adds nothing, or a thread took its place."""


class Block(Frozen):
    """One piece of text that was handed out."""

    target: Target
    span: Span
    hash: str


class WordedPattern(Frozen):
    """A pattern as it was handed out. Its rule is code, and may since have been edited."""

    name: PatternName
    text: str
    block: str
    rule_version: str
    items: tuple[int, ...] = ()
    """The first change of each item that the text may quote, so that it is erased with them."""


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
    entries: tuple[tuple[Target, EntryKind], ...] = ()
    """Those of `blocks` that came from the profile, each with its kind."""
    outdated: tuple[tuple[Target, Target], ...] | None = None
    """Only from release 0.2: each hit that it marked, with the one that outdated it."""
    brought: tuple[tuple[Target, Target], ...] | None = None
    """Each hit that a match brought along, with that match. None if releases 0.1 or 0.2 made it."""
    omitted: tuple[tuple[Target, Omission], ...] = ()
    """The matches that are not among `ranked`."""
    patterns: tuple[WordedPattern, ...] = ()
    """The patterns among `blocks`. Releases 0.1 and 0.2 did not keep them."""
    handed: tuple[int, ...] = ()
    """The records among `blocks`, so that their reuse outlives the receipt."""

    def rests_on(self) -> tuple[Target, ...]:
        return (*self.ranked, *(item for each in self.patterns for item in each.items))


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


# The policy and the owner's consent.


class Configured(Event):
    topic = "configured"

    settings: JsonObject


class ConsentGranted(Event):
    topic = "consent_granted"
    kept = frozenset({"retention"})

    retention: Duration | None = None
    actor: Name = ""
    reason: Text | None = None


class ConsentRevoked(Event):
    topic = "consent_revoked"
    outlives_content = True

    actor: Name = ""
    reason: Text | None = None


# What a model was asked, and what it or reflection proposed.


class FactsProposed(Event):
    """What a model read in one record. Each value and quote is in that record's words."""

    topic = "facts_proposed"

    target: int
    model: Name
    facts: tuple[QuotedFact, ...] = ()
    borrowed: tuple[int, ...] = ()
    """The other records that the model was shown, and that have words of a subject or attribute."""

    def rests_on(self) -> tuple[Target, ...]:
        return (self.target, *self.borrowed)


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


class ModelAsked(OnRecords):
    """A model was given records for a task, and answered or failed.

    An answer holds no text. When it is erased, with one of `targets`, its records are read again.
    """

    topic = "model_asked"

    task: Literal["extract", "reflect"]
    model: Name
    error: Text | None = None
    read: tuple[int, ...] = ()
    """The records that it was asked about. With none, they are `targets`."""
    unusable: bool = False
    """It failed by its answer or by the prompt's length, and not by being out of reach."""


class Reflected(Resolved):
    """A run of `reflect` that was given a `ref` ended, having proposed these."""

    topic = "reflected"

    insights: tuple[int, ...] = ()


# The erasure of other events' content.


class Ending(Frozen):
    """A surviving claim that an erased record had replaced, and that must not come back."""

    target: int
    span: Span
    index: int
    by: int
    at: Moment
    until: Moment | None = None
    first_by: int = 0
    """The record that had replaced the claim, if that was not `by`. It may yet be retracted."""
    first_at: Moment | None = None

    @model_serializer(mode="wrap")
    def _as_in_format_1(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Without the fields that it lacked, unless they are used."""
        fields: dict[str, Any] = serialize(self)
        if not self.first_by:
            fields.pop("first_by", None)
            fields.pop("first_at", None)
        return fields


class SameSession(Frozen):
    """Erased events, and one that survives in their session, whose name they no longer hold."""

    witness: int
    erased: tuple[int, ...]


class Forgotten(Resolved):
    """The content of these events was erased, in the transaction that appended this one."""

    topic = "forgotten"
    kept = frozenset(
        {"positions", "versions", "everything", "records", "items", "receipts", "endings", "turns"}
    )
    incidental = frozenset({"via", "by", "reason"})

    positions: tuple[int, ...] = ()
    versions: tuple[int, ...] = ()
    """The versions that corrections made of these, where the version has no event of its own."""
    everything: bool = False
    records: int = 0
    items: int = 0
    receipts: int = 0
    endings: tuple[Ending, ...] = ()
    turns: tuple[SameSession, ...] = ()
    by: Name | None = None
    reason: Text | None = None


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
        Authored,
        Linked,
    )
}
