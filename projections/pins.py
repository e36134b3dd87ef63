"""Which records are pinned?"""

from collections import defaultdict

from mnemolog.domain.events import Entry, Pinned, Remembered, Unpinned
from mnemolog.projections.records import Records, Said


class Pins:
    """A pin belongs to a record's first version, and so to every correction of it."""

    topics = (Remembered.topic, Pinned.topic, Unpinned.topic)

    def __init__(self, records: Records) -> None:
        self._records = records
        self._changes: dict[int, list[tuple[int, bool]]] = defaultdict(list)

    def apply(self, entry: Entry) -> None:
        event = entry.event
        if isinstance(event, Pinned | Unpinned):
            for said in filter(None, map(self._records.get, event.targets)):
                self._changes[said.origin].append((entry.position, isinstance(event, Pinned)))
        elif isinstance(event, Remembered) and event.pinned:
            self._changes[entry.position].append((entry.position, True))

    def holds(self, said: Said, known: int) -> bool:
        for position, pinned in reversed(self._changes.get(said.origin, ())):
            if position <= known:
                return pinned
        return False
