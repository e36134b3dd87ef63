"""Receipts, traces and replays."""

from bisect import bisect_right
from dataclasses import replace

from mnemolog.api.application.access import Access, Reading
from mnemolog.api.application.arguments import Arguments
from mnemolog.api.application.queries.answers import Answer, answer, as_handed_out, share
from mnemolog.domain.commands.base import not_found
from mnemolog.domain.errors import EmbedderError
from mnemolog.domain.events import Entry, Recalled
from mnemolog.domain.ids import event_id, position_of
from mnemolog.domain.results.recalls import Hits, Recall, Receipt, Trace
from mnemolog.infrastructure.event_store.damage import Inspection
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.projections.queries import lookup
from mnemolog.projections.recall import traces
from mnemolog.projections.state.cut import Cut
from mnemolog.projections.state.view import View

_ERASED = "This recall was erased, so it cannot be replayed."
_DIFFERS = (
    "This differs from what was handed out, which the receipt shows. Since then something "
    "was erased, or the rules, the embedder or the token counter changed."
)


def replay_entry(access: Access, entry: Entry) -> Recall:
    return replayed(access, entry).as_recall(event_id(entry.stream, entry.position))


def replayed(access: Access, entry: Entry, query: str = "") -> Answer:
    """`query` is for the receipt of a joint recall that does not hold it."""
    receipt = entry.event
    assert isinstance(receipt, Recalled)
    if entry.erased:
        notices = (_ERASED,)
        empty = Recall(
            id="", hits=Hits((), notices), admitted=(), text="", tokens=0, notices=notices
        )
        return Answer(entry.stream, receipt, empty)
    then = _then(access, entry)
    by_words = receipt.embedder is None
    if receipt.brought is None:
        again = as_handed_out(then, receipt)
    elif receipt.joint is None:
        again = answer(then, receipt, by_words=by_words)
    else:
        call = receipt.model_copy(update={"query": receipt.query or query})
        again = share(then, call, by_words=by_words).as_recorded(receipt)
    if again.receipt.blocks == receipt.blocks:
        return again
    return again._replace(recall=again.as_recall("", _DIFFERS))


def _then(access: Access, entry: Entry) -> Access:
    assert isinstance(entry.event, Recalled)
    cut = Cut.present(entry.event.known, entry.event.now or entry.recorded)
    return access.at(entry.stream, cut)


def receipt_entry(log: Log, id: str, known: int) -> Entry:
    position = position_of(log.head.stream, id) or 0
    entry = log.at([position]).get(position) if position <= known else None
    if entry is None or entry.topic != Recalled.topic:
        raise not_found(id, "recall")
    return entry


def _positions(view: View, session: str | None, using: str | None) -> list[int]:
    """Of the receipts of a session that handed out a record or a memory, in the log's order."""
    reuse = view.reuse
    positions = reuse.receipts
    if session is not None:
        erased = view.erased_turns.of_session(session)
        positions = sorted([*reuse.by_session.get(session, ()), *erased])
    if using is None:
        return positions
    record = lookup.record(view, using)
    wordings = (record.memory,) if record else view.joined(using)
    users = sorted({recall for each in wordings for recall in reuse.by_memory.get(each, ())})
    if record:
        users = [each for each in users if record.position in reuse.handed[each]]
    return users if session is None else sorted(set(users).intersection(positions))


def with_checks(reading: Reading, entries: list[Entry]) -> list[Receipt]:
    view = reading.view
    checks = {entry.position: view.checks(entry.position) for entry in entries}
    positions = [at for each in checks.values() for at in each]
    found = dict(zip(positions, reading.log.exactly(positions), strict=True))
    receipts = []
    for entry in entries:
        receipt = traces.as_receipt(entry, [found[at] for at in checks[entry.position]])
        if entry.erased:
            receipt = replace(receipt, session=view.erased_turns.session_of(entry.position))
        receipts.append(receipt)
    return receipts


def listed(access: Access, which: Arguments, *, newest_first: bool) -> list[Receipt]:
    with access.read() as reading:
        positions = _positions(reading.view, which.session, which.using)
        positions = positions[: bisect_right(positions, reading.view.happened)]
        positions = positions[:: -1 if newest_first else 1][which.offset :][: which.limit]
        return with_checks(reading, reading.log.exactly(positions))


def one(access: Access, id: str) -> Receipt:
    with access.read() as reading:
        return with_checks(reading, [receipt_entry(reading.log, id, reading.view.happened)])[0]


def trace(access: Access, which: Arguments) -> Trace:
    with access.read() as reading:
        entry = receipt_entry(reading.log, which.id, reading.view.happened)
    # The space is let go of while the embedder works, and the receipt may be erased meanwhile.
    rerun = _rerun(access, entry, which)
    with access.read() as reading:
        view, log = reading.view, reading.log
        entry = receipt_entry(log, which.id, view.happened)
        [receipt] = with_checks(reading, [entry])
        damage = Inspection(log).damage_at(traces.events_behind(view, entry))
        if entry.erased:
            return traces.erased_trace(receipt, damage)
        assert isinstance(entry.event, Recalled)
        tracer = traces.Tracer(view, entry.event, receipt, rerun)
        return tracer.trace(which.limit, which.containing, damage)


def _rerun(access: Access, entry: Entry, which: Arguments) -> traces.Rerun | None:
    """None unless today's code and embedder rank just what the receipt names."""
    call = entry.event
    assert isinstance(call, Recalled)
    if entry.erased or call.brought is None:
        return None
    try:
        again = replayed(access, entry)
        if (again.receipt.ranked, again.receipt.embedder) != (call.ranked, call.embedder):
            return None
        rerun = traces.Rerun(again.recall.hits, again.recall.text)
        lists_more = which.containing or which.limit is None or which.limit > len(call.ranked)
        if not lists_more or call.joint is not None or call.kind in ("profile", "surface"):
            return rerun
        further = call.model_copy(update={"k": call.k + traces.FURTHER_RANKS})
        longer = answer(_then(access, entry), further, by_words=call.embedder is None)
    except EmbedderError:
        return None
    return rerun._replace(further=longer.recall.hits, omitted=longer.receipt.omitted)


def replay(access: Access, id: str) -> Recall:
    with access.read() as reading:
        entry = receipt_entry(reading.log, id, reading.view.happened)
    return replay_entry(access, entry)
