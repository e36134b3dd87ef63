"""When was each event recorded, and what kind was it?"""

from bisect import bisect_right
from datetime import datetime
from sys import intern

from mnemolog.domain.events import Entry


class Ledger:
    def __init__(self) -> None:
        self._recorded: list[datetime] = []
        self._topics: list[str] = []
        self.erased: set[int] = set()
        self.hash = b""

    @property
    def position(self) -> int:
        return len(self._recorded)

    def apply(self, entry: Entry) -> None:
        # A batch shares one time, and so can share one object.
        same = self._recorded and self._recorded[-1] == entry.recorded
        self._recorded.append(self._recorded[-1] if same else entry.recorded)
        self._topics.append(intern(entry.topic))
        self.hash = entry.hash
        if entry.erased:
            self.erased.add(entry.position)

    def recorded(self, position: int) -> datetime:
        return self._recorded[position - 1]

    def topic(self, position: int) -> str:
        return self._topics[position - 1]

    def known_at(self, moment: datetime) -> int:
        """The last position recorded by then. Recorded times never go back."""
        return bisect_right(self._recorded, moment)
