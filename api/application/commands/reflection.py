"""`reflect`: groups related records into insights, and those into further insights."""

from collections.abc import Iterable, Sequence

from mnemolog.api.application import caches
from mnemolog.api.application.access import Access, Reading
from mnemolog.api.application.commands.extraction import FAILURES_IN_A_ROW, reported
from mnemolog.api.application.queries.searches import whole_space
from mnemolog.api.application.unit_of_work import commit, locked
from mnemolog.domain.commands.base import RECEIPT_TOPICS, UsedRefs
from mnemolog.domain.commands.proposals import Reflect
from mnemolog.domain.events import Event, InsightProposed, ModelAsked
from mnemolog.domain.ids import event_id
from mnemolog.domain.ports import LanguageModel
from mnemolog.domain.record import StoredRecord
from mnemolog.domain.results.records import Insight
from mnemolog.infrastructure.models.prompts import MAX_NOTES, Note, propose_insights
from mnemolog.projections.queries import lookup
from mnemolog.projections.recall.themes import themes
from mnemolog.projections.recall.threads import Threads
from mnemolog.projections.state.view import View

_LEVELS = 3


def reflect(access: Access, command: Reflect, model: LanguageModel | None) -> list[Insight]:
    access.runtime.database.check_writable()
    draft = command.draft()
    with access.read() as reading:
        earlier = UsedRefs(reading, [draft]).earlier(draft)
    if earlier:
        made = list(getattr(earlier.event, "insights", ()))
    else:
        made = []
        for level in range(_LEVELS):
            made += _quote(access, level)
        if model:
            made += _synthesise(access, model)
        if command.ref:
            with locked(access) as writing:
                if not writing.earlier(draft):
                    writing.append(draft.model_copy(update={"insights": tuple(made)}))
    with access.read() as reading:
        view = reading.view
        ids = {event_id(view.stream, position) for position in made}
        insights = [insight for insight in lookup.insights(view) if insight.id in ids]
        texts = {record.position: record.text for record in map(view.find_record, made) if record}
    caches.after_write(access.runtime, reading.log.head, texts)
    return insights


def _level(view: View, record: StoredRecord) -> int:
    proposal = view.proposals.get(record.position)
    return proposal.level if proposal else 0


def _grouped_memories(view: View) -> set[str]:
    """Those that a quoting insight has taken. A retracted one keeps them, or it would re-form."""
    taken = set[str]()
    for position, proposal in view.proposals.items():
        if proposal.model is None and not view.fall(view.record(position)):
            taken.update(view.memory_of(view.record(source)) for source in proposal.sources)
    return taken


def _ungrouped(view: View, level: int, records: Iterable[StoredRecord]) -> dict[int, StoredRecord]:
    """Among `records`, one sound record of each memory of this level that is still free."""
    taken = _grouped_memories(view)
    found = {}
    for record in records:
        wanted = record.trusted and record.kind != "observation" and _level(view, record) == level
        if wanted and view.memory_of(record) not in taken and _sound(view, record):
            taken.add(view.memory_of(record))
            found[record.position] = record
    return found


def _sound(view: View, record: StoredRecord) -> bool:
    whole = view.serves(record) == record.text
    return whole and not view.disputed(record) and not record.traits.junk


def _quote(access: Access, level: int) -> list[int]:
    with whole_space(access) as search:
        view, candidates = search.scope.view, {}
        for record in _ungrouped(view, level, view.records()).values():
            # An insight's text is mostly a template, so a record from its middle stands for it.
            leaves = record.leaves or [record.position]
            doc = view.documents.doc(leaves[len(leaves) // 2])
            if doc is not None and search.scope.mask[doc]:
                candidates[doc] = record.position
        # Their quotations would make the words of their records seem common.
        search.scope.mask[view.documents.docs(filter(view.find_record, view.proposals))] = False
        threads = Threads(search.scope, with_vectors=search.embedder is not None)
        events = [
            InsightProposed(sources=theme.members, words=theme.words)
            for theme in themes(threads, candidates, of_insights=level > 0)
        ]
    if not events:
        return []
    stream = view.stream

    def plan(space: Reading) -> tuple[list[InsightProposed], None]:
        """Another worker may have grouped them meanwhile, or someone erased them."""
        if space.stream != stream:
            return [], None
        sources = [source for event in events for source in event.sources]
        remaining = filter(None, map(space.view.find_record, sources))
        free = _ungrouped(space.view, level, remaining).keys()
        return [event for event in events if free >= set(event.sources)], None

    entries, _ = commit(access, plan, lambda topic: topic not in RECEIPT_TOPICS)
    return [entry.position for entry in entries]


def _synthesise(access: Access, model: LanguageModel) -> list[int]:
    """The model is asked once about each group that stands. No lock is held while it thinks."""
    with access.view() as view:
        stream, attempts = view.stream, view.model_runs.attempts
        groups = {
            position: _notes(view, position)
            for position, proposal in view.proposals.items()
            if proposal.model is None
            and view.status(view.record(position)) == "live"
            and not view.model_runs.answered("reflect", position)
        }
    made: list[int] = []
    failures_in_a_row = 0
    # What failed least is first.
    for position in sorted(groups, key=lambda at: len(attempts.get(("reflect", at), ()))):
        with access.view() as view:
            if not _still_open(view, stream, position):
                continue
        proposals, error = [], None
        try:
            proposals = _proposals(model, groups[position])
        except Exception as failure:  # noqa: BLE001 - a host's model may raise anything
            error = reported(failure)
        attempt = ModelAsked(task="reflect", model=model.name, targets=(position,), error=error)
        made += _log_answer(access, stream, proposals, attempt)
        failures_in_a_row = failures_in_a_row + 1 if error else 0
        if failures_in_a_row == FAILURES_IN_A_ROW:
            break
    return made


def _notes(view: View, group: int) -> dict[int, Note]:
    """A model is shown the records themselves at every level, and never an insight's quotations."""
    records = sorted(map(view.record, view.record(group).leaves), key=lambda each: each.said_at)
    notes = {}
    for record in records[-MAX_NOTES:]:
        day = record.said_at.astimezone(view.policy.tzinfo).date()
        notes[record.position] = Note(day, f"{record.voice}: {record.text}")
    return notes


def _log_answer(
    access: Access, stream: str, proposals: Sequence[Event], attempt: ModelAsked
) -> list[int]:
    """Unless the group was erased, or another worker got an answer, while the model thought."""

    def plan(space: Reading) -> tuple[list[Event], None]:
        wanted = _still_open(space.view, stream, attempt.targets[0])
        return [*proposals, attempt] if wanted else [], None

    entries, _ = commit(access, plan, lambda topic: topic == ModelAsked.topic)
    return [entry.position for entry in entries[:-1]]


def _still_open(view: View, stream: str, group: int) -> bool:
    exists = view.stream == stream and group in view.all_records
    return exists and not view.model_runs.answered("reflect", group)


def _proposals(model: LanguageModel, notes: dict[int, Note]) -> list[InsightProposed]:
    sources = tuple(notes)
    return [
        InsightProposed(
            sources=tuple(
                dict.fromkeys(sources[i] if 0 <= i < len(sources) else 0 for i in each.cites)
            ),
            shown=sources,
            model=model.name,
            question=each.question,
            text=each.text,
        )
        for each in propose_insights(model, list(notes.values()))
    ]
