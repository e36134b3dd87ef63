"""Which records are pinned?"""

from typing import NamedTuple

from mnemolog.domain.events import Entry, Pinned, Remembered, Unpinned
from mnemolog.domain.record import StoredRecord
from mnemolog.projections.state.projection import Erased, Groups, RowProjection
from mnemolog.projections.state.records import Records


class PinRow(NamedTuple):
    """These records were pinned, or unpinned."""

    targets: tuple[int, ...]
    pinned: bool


class Pins(RowProjection[PinRow]):
    """A pin belongs to a record's first version, and so to every correction of it."""

    topics = (Remembered.topic, Pinned.topic, Unpinned.topic)
    depends_on = (Records,)
    version = 1
    row_type = PinRow

    def __init__(self, records: Records) -> None:
        self._records = records
        super().__init__()

    def holds(self, record: StoredRecord, known: int) -> bool:
        for position, pinned in reversed(self.changes.get(record.origin, ())):
            if position <= known:
                return pinned
        return False

    def read(self, entry: Entry) -> PinRow | None:
        event = entry.event
        if isinstance(event, Remembered):
            return PinRow((entry.position,), True) if event.pinned else None
        if isinstance(event, Pinned | Unpinned):
            return PinRow(event.targets, isinstance(event, Pinned))
        return None

    def clear(self) -> None:
        self.changes: Groups[int, tuple[int, bool]] = Groups()
        """For each first version, where it was pinned or unpinned."""

    def add(self, position: int, row: PinRow) -> None:
        for target in row.targets:
            if record := self._records.get(target):
                self.changes.add(record.origin, (position, row.pinned))

    def is_affected(self, erased: Erased) -> bool:
        return any(record.origin in self.changes for record in erased.records.values())
