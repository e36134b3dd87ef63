"""A point on both time axes.

Projections only ever add dated evidence, so one state serves every view: a cut says which of it
counts.
"""

from collections.abc import Callable
from datetime import UTC, datetime
from sys import maxsize
from typing import NamedTuple

from mnemolog.domain.ids import TWIN_STEP

END_OF_TIME = datetime(9500, 1, 1, tzinfo=UTC)


class Cut(NamedTuple):
    """The events up to `known`, and of those what had happened by `now`."""

    known: int
    now: datetime
    tie: int = maxsize
    """Of the events at exactly `now`, the last that counts. A timeline steps through them."""
    read_at: datetime = END_OF_TIME
    """A clock reading at which `known` was the log's end, if there was one."""
    is_early: Callable[[int, datetime], bool] | None = None
    """Whether an event is dated after `now` only by its writer's clock. A view fills it in."""

    @classmethod
    def present(cls, known: int, now: datetime) -> "Cut":
        """What a reader sees at the log's end: every write, whatever its writer's clock said."""
        return cls(known, now, read_at=now)

    def knows(self, position: int) -> bool:
        return position % TWIN_STEP <= self.known

    def sees(self, position: int, at: datetime) -> bool:
        event = position % TWIN_STEP
        if event > self.known:
            return False
        if at < self.now:
            return True
        if at == self.now:
            return event <= self.tie
        return self.is_early is not None and self.is_early(event, at)
