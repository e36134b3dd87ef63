"""What did each recall hand out, and where did it turn up?"""

from bisect import bisect_right
from collections.abc import Collection, Iterator
from typing import NamedTuple

from mnemolog.domain.events import DeliveryChecked, Echoed, Entry, Forgotten, Recalled, SameSession
from mnemolog.domain.ids import pattern_id
from mnemolog.projections.state.projection import Erased, Groups, RowProjection, remove_from_groups
from mnemolog.projections.state.records import Records


class Handout(NamedTuple):
    """What one recall handed out. Of an erased one, only the records are known."""

    records: tuple[int, ...]
    patterns: tuple[str, ...]
    session: str | None
    erased: bool
    query: str
    """So that an erasure finds the queries that hold its words without reading the log."""


class Reuse(RowProjection[Handout]):
    """Receipts are read from the log when they are asked for. Only their effect is kept here."""

    topics = (Recalled.topic,)
    depends_on = (Records,)
    version = 2
    row_type = Handout

    def __init__(self, records: Records) -> None:
        self._records = records
        super().__init__()

    def read(self, entry: Entry) -> Handout | None:
        event = entry.event
        if not isinstance(event, Recalled):
            return None
        patterns = []
        for block in event.blocks:
            if not isinstance(block.target, int):
                patterns.append(pattern_id(entry.stream, *block.target))
        return Handout(event.handed, tuple(patterns), event.session, entry.erased, event.query)

    def clear(self) -> None:
        self._query_bytes = 0
        self.receipts: list[int] = []
        self.handed: dict[int, tuple[int, ...]] = {}
        """For each recall, the records that it handed out and that still exist."""
        self.memories: dict[int, tuple[str, ...]] = {}
        """For each recall, the memories of those records, and its patterns."""
        self.by_memory: Groups[str, int] = Groups()
        self.by_session: Groups[str | None, int] = Groups()
        """The recalls that are not erased."""
        self.by_query: Groups[str, int] = Groups()
        """The same recalls."""

    def add(self, position: int, row: Handout) -> None:
        for memory in self._resolve(position, row):
            self.by_memory.add(memory, position)
        self.receipts.append(position)
        self._query_bytes += len(row.query)
        if not row.erased:
            self.by_session.add(row.session, position)
            self.by_query.add(row.query, position)

    def _resolve(self, position: int, row: Handout) -> tuple[str, ...]:
        """Note what still exists of what a recall handed out, and give its memories."""
        records = self._records.by_position
        handed = tuple(filter(records.__contains__, row.records))
        memories = tuple(dict.fromkeys([*[records[at].memory for at in handed], *row.patterns]))
        if memories:
            self.handed[position] = handed
            self.memories[position] = memories
        return memories

    def forget(self, erased: Erased) -> None:
        before = self.blank_rows(erased)
        sessions: Groups[str | None, int] = Groups()
        queries: Groups[str, int] = Groups()
        for position, row in before.items():
            sessions.add(row.session, position)
            queries.add(row.query, position)
            self._query_bytes -= len(row.query)
        remove_from_groups(self.by_session, sessions)
        remove_from_groups(self.by_query, queries)

        changed = set(before)
        for memory in {record.memory for record in erased.records.values()}:
            changed.update(self.by_memory.get(memory, ()))
        lost: Groups[str, int] = Groups()
        for position in changed:
            self.handed.pop(position, None)
            had = set(self.memories.pop(position, ()))
            for memory in had.difference(self._resolve(position, self.rows[position])):
                lost.add(memory, position)
        remove_from_groups(self.by_memory, lost)

    def size(self) -> int:
        return super().size() + self._query_bytes


def last(positions: list[int], count: int, known: int) -> list[int]:
    """The last `count` of these ascending positions that are known, nearest first."""
    end = bisect_right(positions, known)
    return positions[max(0, end - count) : end][::-1]


class Deliveries(RowProjection[int]):
    """Which requests was each recall checked against? A row is the recall that was checked."""

    topics = (DeliveryChecked.topic,)
    version = 1
    row_type = int

    def read(self, entry: Entry) -> int | None:
        return entry.event.recall if isinstance(entry.event, DeliveryChecked) else None

    def clear(self) -> None:
        self.checks: Groups[int, int] = Groups()

    def add(self, position: int, row: int) -> None:
        self.checks.add(row, position)

    def forget(self, erased: Erased) -> None:
        gone: Groups[int, int] = Groups()
        for position, recall in self.blank_rows(erased).items():
            gone.add(recall, position)
        remove_from_groups(self.checks, gone)


_Row = tuple[tuple[int, tuple[int, ...]], ...]


class ErasedTurns(RowProjection[_Row]):
    """Which session was an erased recall a turn of?

    A session's name is erased with the receipt. So the erasure notes a surviving event of the same
    session as a witness, which may be erased in turn and point to another.
    """

    topics = (Forgotten.topic,)
    depends_on = (Records, Reuse)
    version = 1
    row_type = _Row

    def __init__(self, records: Records, reuse: Reuse) -> None:
        self._records = records
        self._reuse = reuse
        super().__init__()

    def read(self, entry: Entry) -> _Row | None:
        if not isinstance(entry.event, Forgotten):
            return None
        return tuple((each.witness, each.erased) for each in entry.event.turns) or None

    def clear(self) -> None:
        self._witness_of: dict[int, int] = {}
        self._witnessed: Groups[int, int] = Groups()

    def add(self, position: int, row: _Row) -> None:
        for witness, erased in row:
            for each in erased:
                self._witness_of[each] = witness
                self._witnessed.add(witness, each)

    def session_of(self, position: int) -> str | None:
        """The session of a record or a recall, erased or not."""
        while position in self._witness_of:
            position = self._witness_of[position]
        found = self._records.get(position) or self._reuse.rows.get(position)
        return found.session if found else None

    def of_session(self, session: str) -> Iterator[int]:
        """The erased recalls of a session, in no order."""
        surviving = (each for each in self._witnessed if each not in self._witness_of)
        waiting = [each for each in surviving if self.session_of(each) == session]
        while waiting:
            erased = self._witnessed.get(waiting.pop(), [])
            yield from (each for each in erased if each in self._reuse.rows)
            waiting += erased

    def to_note(self, gone: Collection[int], known: int) -> Iterator[SameSession]:
        """What an erasure of these events must keep, for each session that outlives it."""
        by_session: Groups[str, int] = Groups()
        for position in sorted(gone):
            is_needed = position in self._reuse.rows or position in self._witnessed
            if is_needed and (session := self.session_of(position)):
                by_session.add(session, position)
        for session, erased in by_session.items():
            events = [
                *self._records.sessions.get(session, ()),
                *self._reuse.by_session.get(session, ()),
            ]
            surviving = (each for each in events if each <= known and each not in gone)
            if witness := max(surviving, default=None):
                yield SameSession(witness=witness, erased=tuple(erased))


class Echo(NamedTuple):
    """A block, its place among a record's blocks, and the record that it was written from."""

    record: int
    place: int
    origin: int | None
    block: str


class Echoes(RowProjection[Echo]):
    """The recalled blocks that came back in each record. Its text holds only a stub for each."""

    topics = (Echoed.topic,)
    version = 1
    row_type = Echo

    def read(self, entry: Entry) -> Echo | None:
        event = entry.event
        if isinstance(event, Echoed):
            return Echo(event.record, event.place, event.origin, event.block)
        return None

    def clear(self) -> None:
        self.by_record: Groups[int, Echo] = Groups()

    def add(self, position: int, row: Echo) -> None:
        self.by_record.add(row.record, row)
