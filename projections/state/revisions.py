"""Which events may have changed how earlier records stand?"""

from bisect import bisect_right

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


class Revisions(RowProjection[tuple[int, ...]]):
    """Every event that does more than add: a correction, a pin, a change of policy and so on.

    Between two of them, what a read has worked out about the standing of records stays true.
    A row holds the records that one is about.
    """

    topics = tuple(topic for topic, kind in events.EVENTS.items() if kind not in _ONLY_ADD)
    version = 2
    row_type = tuple[int, ...]

    def count(self, known: int) -> int:
        return bisect_right(self._events, known)

    def read(self, entry: Entry) -> tuple[int, ...]:
        return tuple(target for target in entry.event.rests_on() if isinstance(target, int))

    def clear(self) -> None:
        self.targets: set[int] = set()
        """Every record that one of them is about."""
        self._events: list[int] = []

    def add(self, position: int, row: tuple[int, ...]) -> None:
        self.targets.update(row)
        self._events.append(event_of(position))
