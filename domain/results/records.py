"""Records, and what happens to them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Literal

from mnemolog.domain.events import Relation
from mnemolog.domain.facts.fact import Fact
from mnemolog.domain.fields import Source
from mnemolog.domain.memory.confidence import Stage
from mnemolog.domain.work.items import Kind

RecordKind = Literal["note", "correction", "observation", "signal", "insight", "link", "item"]
Fate = Literal["corrected", "replaced", "retracted", "expired", "fallen", "damaged"]
ChangeKind = Literal[
    "stated",
    "corrected",
    "replaced",
    "disputed",
    "retracted",
    "signalled",
    "linked",
    "stage",
    "tracked",
    "pinned",
    "unpinned",
    "configured",
    "consent",
    "forgotten",
]


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """One thing that was said or observed, word for word.

    Attributes:
        id: Its id, which `correct`, `retract`, `forget` and the like take.
        position: The number of its event in the log, which `as_of` takes.
        kind: What made it: `note` (by `remember`), `correction`, `observation`, `signal`,
            `insight`, `link`, or `item` for a tracked item that is shown as a record.
        text: What it says.
        ref: Your own id for the write, if you gave one.
        at: When it happened.
        recorded: When it was stored.
        source: Where it came from. Only `user` and `verified` are trusted.
        actor: Who said it.
        session: The conversation that it belongs to.
        context: The setting that it came up in, such as a project.
        metadata: Your own fields.
        facts: The facts that were given with it. `SpaceView.facts` also has those that were
            extracted.
        expires: When its `ttl` runs out, if it has one.
        pinned: Whether it is pinned.
        salience: How much it matters, up to 1.
        corrects: For a correction, the id of the version that it replaces.
        erased: Its `ref` was stored and then erased, so nothing was written and `text` is empty.
        new: This call wrote it, and it was not already there under its `ref`.
        notice: What this call has to say of it: that it is dated in the future, and not yet seen.
    """

    id: str
    position: int
    kind: RecordKind = "note"
    text: str
    ref: str | None = None
    at: datetime
    recorded: datetime
    source: Source = "user"
    actor: str | None = None
    session: str | None = None
    context: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    facts: tuple[Fact, ...] = ()
    expires: datetime | None = None
    pinned: bool = False
    salience: float = 1.0
    corrects: str | None = None
    erased: bool = False
    new: bool = field(default=False, compare=False)
    notice: str | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Retraction:
    """The result of `Space.retract`.

    Attributes:
        id: The retraction's own id. Retracting that undoes it.
        position: The number of its event in the log.
        retracted: The ids of what no longer counts.
        disputed: The ids of trusted records that stand, because the retraction's source is not
            trusted. A dispute is open for each.
        twins: The ids of other records that say the same thing, and still count.
    """

    id: str
    position: int
    retracted: tuple[str, ...]
    disputed: tuple[str, ...]
    twins: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Erasure:
    """What `forget`, `sweep` or `erase` took away.

    Attributes:
        records: How many records went, counting each version.
        items: How many tracked items went.
        receipts: How many receipts lost their query.
        events: How many events were blanked in all, including those above.
        ids: The ids of what went. `erase` lists none.
        twins: The ids of records that say the same thing, and remain.
        mentions: The ids of what remains, and still names the person or repeats what was erased.
        scrub_pending: Old pages of the database or a key remain. The next open or sweep, with the
            keys, finishes the job. On PostgreSQL, old rows stay until `vacuum` or the worker runs.
        dry_run: Whether this is only what would go, and nothing was erased.
    """

    records: int = 0
    items: int = 0
    receipts: int = 0
    events: int = 0
    ids: tuple[str, ...] = ()
    twins: tuple[str, ...] = ()
    mentions: tuple[str, ...] = field(default=(), compare=False)
    scrub_pending: bool = False
    dry_run: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Dispute:
    """A trusted record that stands, and the attempts to change it that lacked the authority.

    Attributes:
        kind: What was tried: a `claim` of another value, a `correction`, a `retraction` or a
            `link`.
        record_id: The record that stands.
        challenger_ids: The ids of the attempts. Retracting them closes the dispute.
        opened: When the first was made.
        subject, attribute: For a claim, the fact that the two disagree on.
        standing: What holds.
        challenge: What was put in its place. It is empty for a retraction.
        source, actor: Where the first attempt came from, and who made it.
        reason: Why it had no effect.
    """

    kind: Literal["claim", "correction", "retraction", "link"]
    record_id: str
    challenger_ids: tuple[str, ...]
    opened: datetime
    subject: str | None = None
    attribute: str | None = None
    standing: str
    challenge: str
    source: Source
    actor: str | None
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    """One line of a history. A field that does not apply to its kind is None or empty.

    Attributes:
        kind: What happened, such as `stated`, `corrected`, `retracted`, `tracked`, or `stage` for a
            change of stage.
        at: When it happened.
        position: The number of the event that caused it, or None if passing time did.
        cause: That event's topic, or `time passing`.
        recorded: When that event was stored.
        record_id: The record that it is about.
        actor, source, reason: Who did it, where it came from, and the reason that they gave.
        text: The new text, or the change in words.
        previous: The text before the change.
        previous_id: The record that had the `previous` text.
        stage, previous_stage: For a change of stage, the new one and the old one.
        confidence: For a change of stage, the confidence from then on.
        why: For a change of stage, what moved which term, and which gate was passed or lost.
        via: The HTTP token, importer or other program that the write came through.
        item_id, item_kind: The item that was changed.
        fields: What an item's fields or the settings were set to, or how much an erasure took.
        previous_fields: What those fields or settings were before.
        undoes: What a retraction took back, if that was no record.
        restores: For a retraction that undoes another, the record that the other took away.
        undone: It is a retraction that was itself retracted, or a link that no longer stands.
        link_id: The link that made this change, or that it retracts.
        relation: That link's relation.
    """

    kind: ChangeKind
    at: datetime
    position: int | None
    cause: str
    recorded: datetime | None = None
    record_id: str | None = None
    actor: str | None = None
    source: Source | None = None
    reason: str | None = None
    text: str | None = None
    previous: str | None = None
    previous_id: str | None = None
    stage: Stage | None = None
    previous_stage: Stage | None = None
    confidence: int | None = None
    why: str | None = None
    via: str | None = None
    item_id: str | None = None
    item_kind: Kind | None = None
    fields: dict[str, Any] = field(default_factory=dict, hash=False)
    previous_fields: dict[str, Any] = field(default_factory=dict, hash=False)
    undoes: Literal["retraction", "signal", "link"] | None = None
    restores: str | None = None
    undone: bool = False
    link_id: str | None = None
    relation: Relation | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Mention:
    """An event that is by a person, names them or replies to them, as `SpaceView.about` gives it.

    Attributes:
        id: The id of the record, recall or other thing that the event made.
        position: The event's number in the log.
        topic: The kind of event, such as `remembered`.
        at: When it happened.
        recorded: When it was stored.
        actor: Who it is by.
        matched: The fields that hold a name, such as `actor` or `metadata.owner`, or else `reply`.
        text: A record's text, an item's title, a query or a reason.
        data: The event's content, as `events` gives it.
        changed: For a record that no longer holds as it was written, what became of it, such as
            `corrected`, `replaced` or `retracted`.
    """

    id: str
    position: int
    topic: str
    at: datetime
    recorded: datetime
    actor: str | None
    matched: tuple[str, ...]
    text: str | None
    data: dict[str, Any]
    changed: Fate | None = None


class Mentions(list[Mention]):
    """A list of mentions, as `SpaceView.about` gives it.

    Attributes:
        total: How many events matched, on this page and on all the others.
    """

    def __init__(self, mentions: Iterable[Mention] = (), total: int = 0) -> None:
        super().__init__(mentions)
        self.total = total


@dataclass(frozen=True, slots=True, kw_only=True)
class LoggedEvent:
    """One raw event of a space's log.

    Attributes:
        position: Its number in the log, counted from 1.
        topic: The kind of event, such as `remembered` or `recalled`.
        recorded: When it was stored.
        hash: Its hash in hex, which also covers every event before it.
        data: Its fields, as JSON. Once it is erased or has expired, they hold nothing that a person
            wrote.
        erased: Whether its content was erased.
        id: The id of the record, recall or other thing that it made.
        damage: What `events(check=True)` found wrong. If nothing can be read, `topic` is empty and
            `recorded` is another event's.
    """

    position: int
    topic: str
    recorded: datetime
    hash: str
    data: dict[str, Any]
    erased: bool
    id: str = ""
    damage: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Consent:
    """Whether a space's owner lets each session recall what was said in the others.

    Attributes:
        granted: Whether they do.
        actor: Who last granted or revoked it.
        since: When that was.
        retention: How long records are kept, if a grant set a limit.
    """

    granted: bool
    actor: str | None = None
    since: datetime | None = None
    retention: timedelta | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Insight:
    """Something that `Space.reflect` drew from several records.

    Attributes:
        id: Its id, which `retract` and `forget` take.
        text: What it says.
        sources: The ids of the records or insights that it rests on.
        level: 1 if it rests on records, and one more for each layer of insights beneath it.
        source: The source whose trust it has. A model's insight has that of `assistant`.
        model: The language model that proposed it, or None if it only quotes and counts.
        question: The question that the model answered with it.
        stands: Whether it counts. It stops when one of its sources is changed, disputed or gone.
        reason: Why it does not stand.
    """

    id: str
    text: str
    sources: tuple[str, ...]
    level: int
    source: Source
    model: str | None
    question: str | None
    stands: bool
    reason: str | None
