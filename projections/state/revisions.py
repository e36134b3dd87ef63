"""Which events may have changed how earlier records stand?"""

from bisect import bisect_right
from datetime import datetime
from typing import NamedTuple

from mnemolog.domain import events
from mnemolog.domain.events import Entry
from mnemolog.domain.ids import event_of
from mnemolog.projections.state.projection import RowProjection

_ONLY_ADD = (
    events.Remembered,
    events.Observed,
    events.Echoed,
    events.Tracked,
    events.Recalled,
    events.DeliveryChecked,
    events.FeedbackGiven,
    events.InsightProposed,
    events.ModelAsked,
    events.Reflected,
)


class Revision(NamedTuple):
    """When an event takes effect, and the records that it is about."""

    at: datetime
    targets: tuple[int, ...]


class Revisions(RowProjection[Revision]):
    """Every event that does more than add: a correction, a pin, a change of policy and so on.

    Between two of them, what a read has worked out about the standing of records stays true.
    """

    topics = tuple(topic for topic, kind in events.EVENTS.items() if kind not in _ONLY_ADD)
    version = 1
    row_type = Revision

    def count(self, known: int, now: datetime) -> int | None:
        """How many are known, or None if one of them is still to take effect."""
        count = bisect_right(self._events, known)
        return count if not count or self._latest[count - 1] <= now else None

    def read(self, entry: Entry) -> Revision:
        targets = [target for target in entry.event.rests_on() if isinstance(target, int)]
        return Revision(entry.at, tuple(targets))

    def clear(self) -> None:
        self.targets: set[int] = set()
        """Every record that one of them is about."""
        self._events: list[int] = []
        self._latest: list[datetime] = []

    def add(self, position: int, row: Revision) -> None:
        self.targets.update(row.targets)
        self._latest.append(max(row.at, self._latest[-1]) if self._latest else row.at)
        self._events.append(event_of(position))
