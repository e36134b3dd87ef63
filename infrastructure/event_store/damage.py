"""Reads a log in which some events are damaged, and remembers where that is so."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from eventsourcing.persistence import StoredEvent
from sqlalchemy import func, select

from mnemolog.domain.errors import StorageError
from mnemolog.domain.events import Entry, Forgotten
from mnemolog.infrastructure.database.schema import events
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.infrastructure.event_store.mapper import (
    GENESIS,
    DamagedEvent,
    content_hash,
    damaged,
    link,
)
from mnemolog.infrastructure.event_store.recorder import ChainedEvent, chunks

_MOST_STREAMS = 100_000


def has_lost_content(log: Log, position: int) -> bool:
    """Whether an event is sound but for its content, so that forgetting it mends the log.

    The caller has checked the space's key: with a wrong one, every event would look like this.
    """
    found = log.recorder.select_positions(log.head.stream, [position])
    if position > log.head.position or not found or not isinstance(found[0], ChainedEvent):
        return False
    stored = found[0]
    previous = log.hash_at(position - 1) or b""
    place = (log.head.stream, position, stored.topic)
    if link(previous, *place, stored.ref_hash, stored.state) != stored.hash:
        return False
    if stored.content is None:
        return not _was_forgotten(log, position)
    return not _is_whole(log, stored)


def _was_forgotten(log: Log, position: int) -> bool:
    for entry in of_topic(log, Forgotten.topic):
        event = entry.event
        if isinstance(event, Forgotten) and (event.everything or position in event.positions):
            return True
    return False


def _is_whole(log: Log, stored: StoredEvent) -> bool:
    try:
        opened = log.mapper.opened(stored)
    except DamagedEvent:
        return False
    return opened.content is None or content_hash(opened.content).encode() in opened.state


def salvaged(log: Log) -> Iterator[tuple[Entry, bool]]:
    """Each event, and whether its content is damaged. If so, it is given as if it were erased."""
    position = 0
    for position, stored in enumerate(log.stored(), 1):
        if stored.originator_version != position:
            raise damaged(position, "it is missing")
        yield _salvaged(log, stored)
    if position < log.head.position:
        raise damaged(position + 1, "it is missing")


def _salvaged(log: Log, stored: StoredEvent) -> tuple[Entry, bool]:
    if isinstance(stored, ChainedEvent) and not _is_whole(log, stored):
        return log.mapper.decode(replace(stored, content=None)), True
    return log.mapper.to_domain_event(stored), False


def of_topic(log: Log, topic: str) -> Iterator[Entry]:
    """The events of one kind, as far as they can be read."""
    stream = log.head.stream
    query = select(events.c.position).where(events.c.stream == stream, events.c.topic == topic)
    for positions in chunks(log.connection.execute(query).scalars().all()):
        for stored in log.recorder.select_positions(stream, positions):
            try:
                yield _salvaged(log, stored)[0]
            except DamagedEvent:
                continue


def count_unerased(log: Log) -> dict[str, int]:
    """How many events of each topic still have content."""
    query = select(events.c.topic, func.count()).group_by(events.c.topic)
    query = query.where(events.c.stream == log.head.stream, events.c.content.is_not(None))
    return {row[0]: row[1] for row in log.connection.execute(query)}


class KnownDamage:
    """What this process has learnt of its streams. Losing any of it only costs another look."""

    def __init__(self) -> None:
        self._positions: dict[str, int] = {}
        self._inspected: set[str] = set()

    def note(self, stream: str, error: DamagedEvent) -> None:
        """A stream could not be loaded."""
        if error.position is not None:
            self._positions[stream] = error.position

    def is_noted(self, stream: str) -> bool:
        return stream in self._positions

    def check(self, log: Log) -> None:
        """Raise again what kept this stream from loading, unless that event now reads."""
        position = self._positions.get(log.head.stream)
        if position is not None:
            list(log.entries(position - 1, min(position, log.head.position)))
            self._positions.pop(log.head.stream, None)

    def was_inspected(self, stream: str) -> bool:
        return stream in self._inspected

    def note_inspected(self, stream: str) -> None:
        if len(self._inspected) >= _MOST_STREAMS:
            self._inspected.clear()
        self._inspected.add(stream)


# Reads a stretch of a log event by event, and goes on past any that is damaged.


class Inspected(NamedTuple):
    """One position. `entry` is `None` if nothing there can be read."""

    position: int
    entry: Entry | None
    damage: str | None = None


def inspected(log: Log, after: int, until: int) -> Iterator[Inspected]:
    """Each position once. An event's link is checked only if the one before it is sound."""
    position = max(0, after - 1)
    previous = None if position else GENESIS
    for stored in log.stored(position, until):
        for missing in range(max(position, after) + 1, stored.originator_version):
            yield Inspected(missing, None, "It is missing.")
        if stored.originator_version != position + 1:
            previous = None
        position = stored.originator_version
        try:
            opened = log.mapper.opened(stored)
            found = Inspected(position, log.mapper.decode(opened), _damage(opened, previous))
        except StorageError as error:
            found = Inspected(position, None, str(error))
        previous = found.entry.hash if found.entry and not found.damage else None
        if position > after:
            yield found
    for missing in range(max(position, after) + 1, until + 1):
        yield Inspected(missing, None, "It is missing.")


def _damage(event: ChainedEvent, previous: bytes | None) -> str | None:
    place = (str(event.originator_id), event.originator_version, event.topic)
    if previous is not None and link(previous, *place, event.ref_hash, event.state) != event.hash:
        return "It was edited or moved: its hash does not match the chain."
    if event.content is not None and content_hash(event.content).encode() not in event.state:
        return "It was edited: its content does not match its hash."
    return None
