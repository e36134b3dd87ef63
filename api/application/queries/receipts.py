"""Receipts, traces and replays."""

from bisect import bisect_right
from dataclasses import replace

from mnemolog.api.application.access import Access, Reading
from mnemolog.api.application.arguments import Arguments
from mnemolog.api.application.queries.answers import Answer, answer, as_handed_out, share
from mnemolog.domain.errors import EmbedderError
from mnemolog.domain.events import Entry, Recalled
from mnemolog.domain.ids import event_id, position_of
from mnemolog.domain.results.recalls import Hits, Recall, Receipt, Trace
from mnemolog.domain.text.blocks import block_hash, find_blocks
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.infrastructure.event_store.mapper import damaged
from mnemolog.projections.queries import lookup
from mnemolog.projections.recall import traces
from mnemolog.projections.recall.traces import with_blocks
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
    then = access.at(entry.stream, Cut.present(receipt.known, receipt.now or entry.recorded))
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


def receipt_entry(log: Log, id: str, known: int) -> Entry:
    position = position_of(log.head.stream, id) or 0
    entry = log.at([position]).get(position) if position <= known else None
    if entry is None or entry.topic != Recalled.topic:
        raise lookup.not_found(id, "recall")
    return entry


def _entries(log: Log, positions: list[int]) -> dict[int, Entry]:
    found = log.at(positions)
    if missing := set(positions).difference(found):
        raise damaged(min(missing), "it is missing")
    return found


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


def _with_checks(reading: Reading, entries: list[Entry]) -> list[Receipt]:
    view = reading.view
    checks = {entry.position: view.checks(entry.position) for entry in entries}
    found = _entries(reading.log, [at for each in checks.values() for at in each])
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
        return receipts_at(reading, positions)


def receipts_at(reading: Reading, positions: list[int]) -> list[Receipt]:
    found = _entries(reading.log, positions)
    return _with_checks(reading, [found[position] for position in positions])


def one(access: Access, id: str) -> Receipt:
    with access.read() as reading:
        return _with_checks(reading, [receipt_entry(reading.log, id, reading.view.happened)])[0]


def trace(access: Access, which: Arguments) -> Trace:
    with access.read() as reading:
        entry = receipt_entry(reading.log, which.id, reading.view.happened)
        [receipt] = _with_checks(reading, [entry])
        found = traces.trace(reading.view, entry, receipt, which.limit, which.containing)
        found = with_blocks(reading.view, found)
    if any(step.span and step.text and not step.block for step in found.steps):
        return _with_replayed_blocks(access, entry, found)
    return found


def _with_replayed_blocks(access: Access, entry: Entry, found: Trace) -> Trace:
    """A block's labels can rest on the rest of its recall. Only a matching hash is believed."""
    try:
        text = replay_entry(access, entry).text
    except EmbedderError:
        return found
    by_hash = {block_hash(block): block for _, block in find_blocks(text)}
    blocks = {each.record_id: by_hash.get(each.hash) for each in found.receipt.blocks}
    steps = []
    for step in found.steps:
        lacks_block = step.span and step.text and not step.block
        steps.append(replace(step, block=blocks[step.record_id]) if lacks_block else step)
    return replace(found, steps=tuple(steps))


def replay(access: Access, id: str) -> Recall:
    with access.read() as reading:
        entry = receipt_entry(reading.log, id, reading.view.happened)
    return replay_entry(access, entry)
