"""What a search finds, what a recall hands out, and the evidence of both."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from mnemolog.domain.events import EntryKind, RecallKind, Style
from mnemolog.domain.fields import Source
from mnemolog.domain.language.spans import Span
from mnemolog.domain.results.memories import Memory
from mnemolog.domain.results.records import Fate
from mnemolog.domain.work.items import Item

State = Literal["stored", "eligible", "recalled", "admitted", "submitted"]
Check = Literal["unchecked", "missing", "confirmed"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    """One memory that a search or a recall found, shown by one of its records.

    Attributes:
        record_id: That record's id. For a pattern that a rule found, which has no record, it is the
            memory's id.
        ref: Your own id for the record, if you gave one.
        text: What the record says now, without any value that was since replaced.
        span: Where the passage that matched best starts and ends, so it is `text[start:end]`.
        score: How it ranks. It compares only with the other hits of the same search.
        why: The terms that add up to `score`, by name.
        relevant: Whether it matches well enough for a prompt. A recall hands out only such hits.
        memory: The memory, with its confidence and stage.
        source: Where the record came from. It is `rule` for a pattern, and `item` for an item.
        actor: Who said it.
        at: When it was said.
        session: The conversation that it belongs to.
        metadata: Your own fields of the record.
        context: The record's context.
        corrected_by: Who corrected it, if it was corrected.
        disputed: Whether it is marked as disputed. `SpaceView.conflicts` says why.
        replaced: Only with `history=True`: the text holds a value that is no longer current.
        copies: In a recall, how many records it stands for that differ from it only in time stamps.
        outdated_by: For a hit that is `replaced`, the id of the record that took its place, by a
            rule, a fact, a correction or a link.
        thread: In a recall, a name that the hits of one thread share. It is a match's `record_id`.
        brought_by: In a recall, the `record_id` of the match that brought it along, if it is no
            match itself.
        profile: For an entry of the profile, its kind. `span` is then the sentence that makes it
            one.
        reason: For an entry of the profile or a hit that was brought along, why it is there.
        item: For a tracked item, how it stands.
        relevance: How well it matches, from 0 to 1, on a scale that all queries and spaces share.
            It is None if no query found it.
    """

    record_id: str
    ref: str | None
    text: str
    span: Span
    score: float
    why: dict[str, float]
    relevant: bool
    memory: Memory
    source: Source | Literal["rule", "item"]
    actor: str | None
    at: datetime
    session: str | None
    metadata: dict[str, Any]
    context: str | None = None
    corrected_by: str | None = None
    disputed: bool = False
    replaced: bool = False
    copies: int = 1
    outdated_by: str | None = None
    thread: str | None = None
    brought_by: str | None = None
    profile: EntryKind | None = None
    reason: str | None = None
    item: Item | None = None
    relevance: float | None = None


class Hits(list[Hit]):
    """A list of hits, best first, as `SpaceView.search` gives it.

    Attributes:
        notices: A sentence on each thing that limited the search, such as a lack of consent.
    """

    def __init__(self, hits: Iterable[Hit] = (), notices: Iterable[str] = ()) -> None:
        super().__init__(hits)
        self.notices = tuple(notices)


@dataclass(frozen=True, slots=True, kw_only=True)
class Recall:
    """Text for a model's prompt, and the hits that it was made from.

    Attributes:
        id: The id of its receipt, which `confirm`, `feedback`, `trace` and `replay` take.
        hits: All that was ranked, including what was not relevant or did not fit the budget.
        admitted: The `record_id` of each block of `text`, in order.
        text: What to put in the prompt: a block for each record that was admitted. It is empty if
            there was none.
        tokens: The size of `text`, by the store's token counter.
        notices: A sentence on each thing that limited the recall, such as a lack of consent.
    """

    id: str
    hits: list[Hit]
    admitted: tuple[str, ...]
    text: str
    tokens: int
    notices: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class JointRecall(Recall):
    """One text for a prompt from several spaces, as `MemoryStore.recall` gives it.

    Attributes:
        id: What `MemoryStore.confirm` and `MemoryStore.feedback` take.
        hits, admitted, text, tokens, notices: As in `Recall`, of all the spaces together.
        parts: What each space gave, by its name. A part's `id` is that of the space's own receipt.
    """

    parts: dict[str, Recall]


class Recommendations(list[Memory]):
    """A list of reusable memories, as `Space.surface` gives it.

    Attributes:
        id: The id of its receipt, which `confirm` and `feedback` take.
        text: The memories as text for a prompt.
    """

    def __init__(self, memories: Iterable[Memory] = (), id: str = "", text: str = "") -> None:
        super().__init__(memories)
        self.id = id
        self.text = text


@dataclass(frozen=True, slots=True, kw_only=True)
class Delivery:
    """Which blocks of a recall were in one request. It does not show that the model used them.

    Attributes:
        recall_id: The recall that was checked.
        model: The model that the request went to.
        checked: When the check was recorded.
        submitted: The ids of the records whose blocks were in the request, unchanged.
        missing: The ids of those whose blocks were absent, cut or altered.
    """

    recall_id: str
    model: str
    checked: datetime
    submitted: tuple[str, ...]
    missing: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class HandedOut:
    """What a receipt keeps of one block of a recall's text.

    Attributes:
        record_id: The record that the block showed.
        span: Where the part that it showed starts and ends in the record's text.
        hash: A hash of the whole block, by which it is recognised in a request.
    """

    record_id: str
    span: Span
    hash: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Receipt:
    """What the log keeps of one recall: what was asked, and what was handed out.

    Attributes:
        id: The recall's id.
        position: The number of its event in the log.
        recorded: When it was stored.
        erased: Whether it was erased. It then keeps only its time and which records it handed out.
        kind: The call that made it: `recall`, `compact`, `profile` or `surface`.
        query, k, budget, session, context, where, style: The arguments of that call.
        known: The last event that the recall knew of.
        now: The time as of which it read the space.
        embedder: The name of the embedder that it searched with, if any.
        ranked: The `record_id` of each hit, in order.
        admitted: The `record_id` of each block that was handed out.
        blocks: The span and the hash of each of those blocks.
        deliveries: Each check of a request against it.
        brought: For each hit that a match brought along, the `record_id` of that match.
        outdated: For each hit that release 0.2 marked as outdated, the id of the later record.
        profile: Whether the profile was asked for.
        entries: The kind of each of `admitted` that came from the profile.
        joint: Whether it is this space's part of a recall over several.
        rules: For each rule whose patterns it handed out, the `Rule.version` that made them.
    """

    id: str
    position: int
    recorded: datetime
    erased: bool
    kind: RecallKind
    query: str
    k: int
    budget: int | None
    session: str | None
    context: str | None
    where: dict[str, Any] | None
    known: int
    now: datetime
    embedder: str | None
    ranked: tuple[str, ...]
    admitted: tuple[str, ...]
    blocks: tuple[HandedOut, ...]
    deliveries: tuple[Delivery, ...]
    brought: dict[str, str] = field(default_factory=dict)
    outdated: dict[str, str] = field(default_factory=dict)
    profile: bool = False
    entries: dict[str, EntryKind] = field(default_factory=dict)
    style: Style = "default"
    joint: bool = False
    rules: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """How far one record, item or pattern got in one recall, and why it stopped there.

    Attributes:
        record_id: The record.
        text: What it said at the time.
        state: The furthest of these that it reached: `stored`, `eligible` (in scope and past the
            filter), `recalled` (in the top `k`), `admitted` (in the text) and `submitted` (seen in
            a request to a model).
        reason: Why it stopped there, in words.
        rank: Its place among the hits. For an `eligible` one, its place after them when the same
            recall is taken further, as far as 200 places past `k`.
        check: For an admitted record: `unchecked` if no request was checked, `missing` if none held
            its block, or else `confirmed`.
        brought_by: The id of the match whose thread brought it along.
        thread: A name that the hits of one thread share.
        folded_into: The id of the twin, copy or near duplicate that was ranked in its place.
        item_id: For a tracked item, your own id for it.
        outdated_by: The id of the later record, if release 0.2 marked this one as outdated.
        models: The models whose requests held its block.
        span: For an admitted record, the part of `text` that its block held.
        block: That block, exactly as it was handed out. None if it can no longer be written again.
        changed: For a ranked record, why it would not be handed out in the same words today: it was
            `corrected`, `replaced` or `retracted`, has `expired`, or is an insight that has
            `fallen`. If its event or the receipt is `damaged`, `text` need not be what was sent.
    """

    record_id: str
    text: str
    state: State
    reason: str
    rank: int | None = None
    check: Check | None = None
    brought_by: str | None = None
    outdated_by: str | None = None
    models: tuple[str, ...] = ()
    span: Span | None = None
    block: str | None = None
    changed: Fate | None = None
    thread: str | None = None
    folded_into: str | None = None
    item_id: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Trace:
    """What became of each record in one recall, as `SpaceView.trace` gives it.

    Attributes:
        receipt: The recall's receipt.
        steps: One for each record, item and pattern, those that got furthest first.
        counts: How many stopped in each state, whether or not `steps` lists them.
        text: The whole text that was handed out, if the recall still gives the same blocks.
        damage: By position, what is wrong with the receipt, its checks or the ranked records.
    """

    receipt: Receipt
    steps: tuple[Step, ...]
    counts: dict[str, int]
    text: str | None = None
    damage: dict[int, str] = field(default_factory=dict)
