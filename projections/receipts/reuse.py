"""What did each recall hand out, and so how often was each memory reused?"""

from bisect import bisect_right
from typing import NamedTuple

from mnemolog.domain.events import Entry, Recalled
from mnemolog.domain.ids import pattern_id
from mnemolog.projections.positions import remove_from_groups
from mnemolog.projections.projection import Erased, Groups, RowProjection
from mnemolog.projections.records.projection import Records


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

    def add(self, position: int, row: Handout) -> None:
        for memory in self._resolve(position, row):
            self.by_memory.add(memory, position)
        self.receipts.append(position)
        self._query_bytes += len(row.query)
        if not row.erased:
            self.by_session.add(row.session, position)

    def _resolve(self, position: int, row: Handout) -> tuple[str, ...]:
        """Note what still exists of what a recall handed out, and give its memories."""
        records = [record for record in map(self._records.get, row.records) if record]
        memories = tuple(dict.fromkeys([*(record.memory for record in records), *row.patterns]))
        if memories:
            self.handed[position] = tuple(record.position for record in records)
            self.memories[position] = memories
        return memories

    def forget(self, erased: Erased) -> None:
        before = self.blank_rows(erased)
        sessions: Groups[str | None, int] = Groups()
        for position, row in before.items():
            sessions.add(row.session, position)
            self._query_bytes -= len(row.query)
        remove_from_groups(self.by_session, sessions)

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
