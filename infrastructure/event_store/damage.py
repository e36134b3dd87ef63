"""Reads a log in which some events are damaged, and remembers where that is so."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from eventsourcing.persistence import StoredEvent
from sqlalchemy import func, select

from mnemolog.domain.errors import StorageError
from mnemolog.domain.events import Entry, Forgotten
from mnemolog.infrastructure.database.schema import events
from mnemolog.infrastructure.event_store.directory import get_head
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
_SOUND_FOR = timedelta(minutes=1)
_ALWAYS_CHECKED = 50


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
        return position not in _forgotten(log, position)
    return not _is_whole(log, stored)


def _forgotten(log: Log, after: int) -> set[int]:
    """The positions that the erasures after this one account for."""
    found: set[int] = set()
    for entry in of_topic(log, Forgotten.topic, after):
        if isinstance(event := entry.event, Forgotten):
            found.update(range(1, entry.position + 1) if event.everything else event.positions)
    return found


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


def of_topic(log: Log, topic: str, after: int = 0) -> Iterator[Entry]:
    """The events of one kind, as far as they can be read."""
    stream = log.head.stream
    query = select(events.c.position).where(events.c.stream == stream, events.c.topic == topic)
    query = query.where(events.c.position > after)
    for positions in chunks(log.connection.execute(query).scalars().all()):
        for stored in log.recorder.select_positions(stream, positions):
            with suppress(DamagedEvent):
                yield _salvaged(log, stored)[0]


def count_unerased(log: Log) -> Counter[str]:
    """How many events of each topic still have content."""
    query = select(events.c.topic, func.count()).group_by(events.c.topic)
    query = query.where(events.c.stream == log.head.stream, events.c.content.is_not(None))
    return Counter({row[0]: row[1] for row in log.connection.execute(query)})


class KnownDamage:
    """What this process has learnt of its streams. Losing any of it only costs another look."""

    def __init__(self) -> None:
        self._positions: dict[str, int] = {}
        self._inspected: set[str] = set()
        self._sound: dict[str, tuple[datetime, int]] = {}
        """When a whole log was last found sound, and up to where it has been checked since."""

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

    def find(self, log: Log, now: datetime, *, whole_log: bool) -> dict[int, str]:
        """All of a log's damage. Within a minute of finding none, it reads only the latest events.

        So a monitor that asks every few seconds does not hash a long log each time.
        """
        stream, last = log.head.stream, log.head.position
        since, checked = self._sound.pop(stream, (now, 0))
        if whole_log or not since <= now < since + _SOUND_FOR:
            since, checked = now, 0
        after = max(0, min(checked, last - _ALWAYS_CHECKED))
        inspected = Inspection(log, after).between(after, last)
        found = {position: damage for position, _, damage in inspected if damage}
        if found and checked:
            return self.find(log, now, whole_log=True)
        if len(self._sound) >= _MOST_STREAMS:
            self._sound.clear()
        if not found:
            self._sound[stream] = (since, last)
        return found


class Inspected(NamedTuple):
    """One position. `event` is decrypted, and is `None` if nothing there can be read."""

    position: int
    event: ChainedEvent | None
    damage: str | None = None
    """Words that can follow "The event"."""


class Inspection:
    """Checks events against their hashes, and their blanks against the erasures."""

    def __init__(self, log: Log, after: int = 0) -> None:
        """No event up to `after` will be asked about, so the erasures among those are not read."""
        self._log = log
        self._after = after
        self._last_erasure = 0
        self._forgotten: set[int] = set()
        self._read_erasures()

    def between(self, after: int, until: int) -> Iterator[Inspected]:
        """Each position once. An event's link is checked only if the one before it is sound."""
        position = max(0, after - 1)
        previous = None if position else GENESIS
        for stored in self._log.stored(position, until):
            for missing in range(max(position, after) + 1, stored.originator_version):
                yield Inspected(missing, None, "is missing")
            if stored.originator_version != position + 1:
                previous = None
            position = stored.originator_version
            try:
                opened = self._log.mapper.opened(stored)
                found = Inspected(position, opened, self._damage(opened, previous))
            except StorageError:
                found = Inspected(position, None, "cannot be read")
            previous = found.event.hash if found.event and not found.damage else None
            if position > after:
                yield found
        for missing in range(max(position, after) + 1, until + 1):
            yield Inspected(missing, None, "is missing")

    def damage_at(self, positions: Iterable[int]) -> dict[int, str]:
        found = (each for at in sorted(positions) for each in self.between(at - 1, at))
        return {position: damage for position, _, damage in found if damage}

    def _damage(self, event: ChainedEvent, previous: bytes | None) -> str | None:
        position = event.originator_version
        place = (str(event.originator_id), position, event.topic, event.ref_hash, event.state)
        if previous is not None and link(previous, *place) != event.hash:
            return "was edited or moved: its hash does not match the chain"
        if event.content is None:
            if position not in self._forgotten:
                self._read_erasures()
            is_erased = position in self._forgotten
            return None if is_erased else "was blanked, and no erasure accounts for it"
        if content_hash(event.content).encode() not in event.state:
            return "was edited: its content does not match its hash"
        if position in self._forgotten and self._has_content(position):
            return "was erased, and has its content back"
        return None

    def _read_erasures(self) -> None:
        """Another process may erase something while the log is being inspected."""
        head = get_head(self._log.connection, self._log.head.stream)
        if head and head.erased != self._last_erasure:
            self._last_erasure = head.erased
            self._forgotten = _forgotten(self._log, self._after)

    def _has_content(self, position: int) -> bool:
        """Read again, since the row in hand may be older than the erasure."""
        rows = self._log.stored(position - 1, position)
        return any(getattr(row, "content", None) is not None for row in rows)
