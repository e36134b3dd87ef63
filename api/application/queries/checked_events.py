"""`events(check=True)`: the raw log with its damage marked, even if it cannot be folded."""

from collections.abc import Container, Iterable
from datetime import datetime

from mnemolog.api.application.access import Access
from mnemolog.api.application.queries.listings import logged
from mnemolog.domain.errors import Busy, StorageError
from mnemolog.domain.events import ConsentGranted, Entry, Remembered
from mnemolog.domain.ids import event_id, event_of
from mnemolog.domain.results.records import LoggedEvent
from mnemolog.infrastructure.event_store.inspection import inspected
from mnemolog.infrastructure.event_store.log import Log, last_recorded
from mnemolog.projections.erasure.cascade import events_resting_on


def checked_events(access: Access, after: int, limit: int | None) -> list[LoggedEvent]:
    try:
        with access.read() as reading:
            hidden = events_resting_on(reading.view, reading.view.expired_content())
            return _listed(reading.log, after, limit, reading.view.cut.known, hidden)
    except Busy:
        raise
    except StorageError:
        with access.runtime.connection() as connection:
            log = access.open_log(connection)
            last = log.head.position
            entries = [each.entry for each in inspected(log, 0, last) if each.entry]
            hidden = _may_have_expired(entries, access.runtime.now(log.head))
            known = min(last, access.past.cut.known) if access.past else last
            return _listed(log, after, limit, known, hidden)


def _listed(
    log: Log, after: int, limit: int | None, known: int, hidden: Container[int]
) -> list[LoggedEvent]:
    until = known if limit is None else min(known, after + limit)
    found: list[LoggedEvent] = []
    for position, entry, damage in inspected(log, min(after, until), until):
        if entry:
            found.append(logged(entry, hidden=position in hidden, damage=damage))
            continue
        unreadable = LoggedEvent(
            id=event_id(log.head.stream, position),
            position=position,
            topic="",
            recorded=found[-1].recorded if found else last_recorded(log.head),
            hash="",
            data={},
            erased=False,
            damage=damage,
        )
        found.append(unreadable)
    return found


def _may_have_expired(entries: list[Entry], now: datetime) -> set[int]:
    """Without a fold this errs towards hiding: the shortest retention ever set counts for all."""
    limit = max(_retention_limits(entries, now), default=None)
    hidden: set[int] = set()
    for entry in entries:
        event = entry.event
        ran_out = isinstance(event, Remembered) and event.ttl and entry.at + event.ttl <= now
        outlived = limit is not None and entry.recorded <= limit
        bases = [event_of(each) for each in event.rests_on() if isinstance(each, int)]
        if ran_out or outlived or not hidden.isdisjoint(bases):
            hidden.add(entry.position)
    return hidden


def _retention_limits(entries: Iterable[Entry], now: datetime) -> Iterable[datetime]:
    for entry in entries:
        if isinstance(entry.event, ConsentGranted) and entry.event.retention:
            yield now - entry.event.retention
