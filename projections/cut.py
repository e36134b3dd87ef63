"""A point on both time axes.

Folds only ever add dated evidence, so one state serves every view: a cut says which of it counts.
"""

from datetime import UTC, datetime
from sys import maxsize
from typing import NamedTuple

END_OF_TIME = datetime(9500, 1, 1, tzinfo=UTC)


class Cut(NamedTuple):
    known: int
    now: datetime
    tie: int = maxsize
    """Of the events at exactly `now`, the last that counts. A timeline steps through them."""

    def sees(self, position: int, at: datetime) -> bool:
        return position <= self.known and (
            at < self.now or (at == self.now and position <= self.tie)
        )
