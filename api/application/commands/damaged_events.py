"""Writes to a space that has a damaged event: refusing new records, and forgetting that event."""

import logging
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from mnemolog.api.application.access import Access, Reading
from mnemolog.api.application.runtime import Runtime
from mnemolog.api.application.unit_of_work import Writing
from mnemolog.domain.events import (
    Corrected,
    Entry,
    Event,
    Forgotten,
    InsightProposed,
    Observed,
    Remembered,
)
from mnemolog.domain.ids import event_of, position_of
from mnemolog.infrastructure.event_store import audits, damage
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.infrastructure.event_store.mapper import DamagedEvent
from mnemolog.projections.queries import cascade
from mnemolog.projections.state.cut import Cut
from mnemolog.projections.state.registry import State
from mnemolog.projections.state.view import View

_logger = logging.getLogger(__name__)
_EVENTS_INSPECTED = 500


def refuse_if_unreadable(runtime: Runtime, writing: Writing) -> None:
    """Storing a record needs no view, so it could be acknowledged and then never served.

    To read the whole log would make writes slow. We go by this process's failed reads, and on its
    first write to a space also by the last audit and the last events.
    """
    known, log = runtime.known_damage, writing.log
    try:
        known.check(log)
        if not known.was_inspected(writing.stream) and (found := _inspect(log)):
            # A snapshot that was taken before the damage may still let the space load.
            _ = writing.view
            _logger.warning("Stream %s still loads, from a cache. %s", writing.stream, found)
    except DamagedEvent as error:
        raise DamagedEvent(f"Nothing was stored, as this space cannot be read. {error}") from None
    known.note_inspected(writing.stream)


def _inspect(log: Log) -> DamagedEvent | None:
    last = log.head.position
    audit = audits.load(log.connection, log.head.stream) if last else None
    try:
        if audit and audit.position:
            deque(log.entries(audit.position - 1, min(audit.position, last)), maxlen=0)
        deque(log.entries(max(0, last - _EVENTS_INSPECTED)), maxlen=0)
    except DamagedEvent as error:
        return error
    return None


def damaged_position(access: Access, id: str) -> int | None:
    """The position of the event with this id, if it has lost its content."""
    with access.runtime.connection() as connection:
        log = access.open_log(connection)
        position = position_of(log.head.stream, id)
        if position is None or not damage.has_lost_content(log, position):
            return None
        # This raises if the fault lies with the key.
        access.runtime.directory.name_of(connection, log.head)
    return position


@contextmanager
def planned_erasure(access: Access, position: int) -> Iterator[tuple[Reading, Forgotten]]:
    """The erasure of a damaged event and of all that rests on it, with the view behind it."""
    with ExitStack() as held:
        view = None
        # A state from before the damage still knows which earlier values the event had replaced.
        with suppress(DamagedEvent):
            reading = held.enter_context(access.read())
            view, log = reading.view, reading.log
        if view is None or view.is_erased(position):
            log = access.open_log(held.enter_context(access.runtime.connection()))
            state = State(log.head.stream, searchable=False)
            state.fold(_with_stand_ins(log, position))
            cut = Cut.present(log.head.position, access.runtime.now(log.head))
            view = View(state, cut, access.runtime.rules)
        yield Reading(view, log), _erasure(view, position)


def _erasure(view: View, position: int) -> Forgotten:
    versions = view.versions.get(position, ())
    doomed = {position, *(each for each in versions if event_of(each) == position)}
    planned = cascade.cascade(view, cascade.Doomed(doomed))
    positions = tuple(sorted({position, *planned.positions}))
    return planned.model_copy(update={"positions": positions})


def _with_stand_ins(log: Log, forgotten: int) -> Iterator[Entry]:
    """A lost record is folded with a text of ours, so that what rests on it can be found."""
    for entry, is_damaged in damage.salvaged(log):
        if is_damaged or entry.position == forgotten:
            entry = entry._replace(event=_stand_in(entry), erased=False)
        yield entry


def _stand_in(entry: Entry) -> Event:
    text = f"(lost) {entry.position}"
    if entry.topic == Remembered.topic:
        return Remembered(text=text)
    if entry.topic == Observed.topic:
        return Observed(pattern=text)
    if entry.topic == InsightProposed.topic:
        return InsightProposed(sources=(), text=text)
    if entry.topic == Corrected.topic:
        return entry.event.model_copy(update={"text": text})
    return entry.event
