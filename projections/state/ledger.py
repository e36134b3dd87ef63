"""When was each event recorded, what kind was it, and when did it most likely happen?

An event keeps the reading of its writer's clock, its stamp. While stamps never go back, they are
simply believed. Where they do, one of two clocks was wrong, and the log's order still holds:

- A stamp that is ahead of the reader's clock, or that most later writes contradict, was too fast.
  Its event is taken to be as old as the next believable one.
- Any other stamp that falls behind was too slow. Its event is taken to be as old as the one before.

Stamps are microseconds since 1970.
"""

from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from sys import maxsize

import numpy as np
from msgspec import msgpack
from numpy.typing import NDArray

from mnemolog.domain.events import EVENTS, Entry
from mnemolog.domain.ids import TWIN_STEP, event_of
from mnemolog.projections.state.projection import Erased, Projection

_NONE: NDArray[np.int64] = np.zeros(0, np.int64)
_MOST_OUTVOTED = 100
"""More writes than this in a row are never taken for one host's mistake."""


class Stamps:
    """Every event's stamp, and those that later writes have outvoted."""

    def __init__(self) -> None:
        self.values = array("q")
        self.ordered = maxsize
        """How many of the first stamps are in order."""
        self.outvoted: dict[int, int] = {}
        """For a position, the position of the write that outvoted it."""
        self._highest = -maxsize
        self._behind: set[int] = set()
        self._ahead: dict[int, int] = {}
        self._votes_needed = 0

    def add(self, stamp: int) -> None:
        if stamp >= self._highest:
            self._highest = stamp
            self._behind.clear()
        else:
            self.ordered = min(self.ordered, len(self.values))
            self._vote(stamp)
        self.values.append(stamp)

    def _vote(self, stamp: int) -> None:
        """The writes that fall behind win once they outnumber those that they fall behind."""
        if not self._behind:
            self._find_those_ahead(stamp)
        self._behind.add(stamp)
        if len(self._behind) >= self._votes_needed:
            self.outvoted.update(dict.fromkeys(self._ahead, len(self.values) + 1))
            self._highest = max(self._behind)
            self._behind.clear()

    def _find_those_ahead(self, stamp: int) -> None:
        self._ahead, writes = {}, set[int]()
        for position in range(len(self.values), 0, -1):
            if position in self.outvoted:
                continue
            earlier = self.values[position - 1]
            if earlier <= stamp:
                break
            self._ahead[position] = earlier
            writes.add(earlier)
            if len(writes) > _MOST_OUTVOTED:
                self._votes_needed = maxsize
                return
        self._votes_needed = len(writes) + 1


class Times:
    """The stamps up to one position, as one clock reading judges them."""

    def __init__(self, stamps: Stamps, known: int, now: int) -> None:
        self._stamps, self._known, self._now = stamps.values, known, now
        self._likeliest: Sequence[int] = stamps.values
        self._for_expiry = _NONE
        self.shifts: dict[int, int] = {}
        """How much later than its stamp an event counts for expiry, where that is not 0."""
        self.is_doubtful = known > stamps.ordered
        if self.is_doubtful:
            outvoted = [at for at, by in stamps.outvoted.copy().items() if by <= known]
            self._judge(outvoted)

    def _judge(self, outvoted: list[int]) -> None:
        stamps = np.array(self._stamps[: self._known])
        too_fast = stamps > self._now
        too_fast[np.array(outvoted, np.intp) - 1] = True
        lifted = np.maximum.accumulate(np.where(too_fast, -maxsize, stamps))
        believed = np.where(too_fast, maxsize, lifted)
        likeliest = np.minimum.accumulate(believed[::-1])[::-1]
        # No believable event follows the last ones, so their own stamps are all there is.
        likeliest = np.where(likeliest == maxsize, np.maximum(stamps, self._now + 1), likeliest)
        self._likeliest = array("q", np.maximum.accumulate(likeliest).tobytes())
        # A vote can be wrong, so nothing expires by it earlier than by a stamp that has passed.
        for_expiry = np.where(stamps <= self._now, np.maximum(stamps, likeliest), likeliest)
        self._for_expiry = for_expiry
        moved = (for_expiry != stamps).nonzero()[0]
        self.shifts = dict(
            zip((moved + 1).tolist(), (for_expiry - stamps)[moved].tolist(), strict=True)
        )

    def likeliest(self, position: int) -> int:
        return self._likeliest[position - 1]

    def for_expiry(self, position: int) -> int:
        return self._stamps[position - 1] + self.shifts.get(position, 0)

    def younger_than(self, moment: int, up_to: int) -> set[int]:
        """Of the positions up to this one, those that count for expiry from after `moment`."""
        return set(((self._for_expiry[:up_to] > moment).nonzero()[0] + 1).tolist())

    def earliest(self, position: int) -> int:
        """The earliest that an event can have happened, for what must not go on after it."""
        last = min(position, self.known_at(self._now))
        return self.likeliest(last) if last else self._now

    def known_at(self, moment: int) -> int:
        """The last position that was recorded by then."""
        return bisect_right(self._likeliest, moment, hi=self._known)

    def last_ahead(self, up_to: int) -> int:
        """The last position up to this one whose stamp is ahead of the clock, or 0."""
        if not self.is_doubtful:
            return up_to if up_to and self._stamps[up_to - 1] > self._now else 0
        return max((at for at in self.ahead() if at <= up_to), default=0)

    def ahead(self) -> list[int]:
        """The positions whose stamps are ahead of the clock."""
        places = (np.array(self._stamps[: self._known]) > self._now).nonzero()[0]
        return list((places + 1).tolist())


_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TOPICS = tuple(EVENTS)
_CODES = {topic: code for code, topic in enumerate(_TOPICS)}
_ERASED = 0x80


def micros(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta.resolution


def from_micros(count: int) -> datetime:
    return _EPOCH + count * timedelta.resolution


class Ledger(Projection):
    """Nine bytes an event, which is all that an erased one takes in memory and in a snapshot."""

    topics = _TOPICS
    version = 1

    def __init__(self) -> None:
        self._stamps = Stamps()
        self._kinds = bytearray()
        self.hash = b""

    @property
    def position(self) -> int:
        return len(self._kinds)

    def apply(self, entry: Entry) -> None:
        if entry.position < TWIN_STEP:
            self._stamps.add(micros(entry.recorded))
            self._kinds.append(_CODES[entry.topic] | _ERASED * entry.erased)
            self.hash = entry.hash

    def forget(self, erased: Erased) -> None:
        for position in erased.entries:
            self._kinds[event_of(position) - 1] |= _ERASED

    def recorded(self, position: int) -> datetime:
        """What the writer's clock said."""
        return from_micros(self._stamps.values[event_of(position) - 1])

    def topic(self, position: int) -> str:
        return _TOPICS[self._kinds[event_of(position) - 1] & ~_ERASED]

    def is_erased(self, position: int) -> bool:
        return self._kinds[event_of(position) - 1] >= _ERASED

    def times(self, known: int, now: datetime) -> Times:
        """When the events up to `known` were most likely recorded, judged by this clock."""
        return Times(self._stamps, known, micros(now))

    def takes_effect(self, entry: Entry, target: int, target_at: datetime) -> datetime:
        """When an amendment takes effect: never before what it amends.

        A target that is dated ahead only by its writer's clock holds no amendment back.
        """
        if target_at <= self.recorded(target):
            target_at = min(target_at, entry.recorded)
        return max(entry.at, target_at)

    def save(self) -> Iterator[bytes]:
        yield msgpack.encode((_TOPICS, self._stamps.values.tobytes(), self._kinds, self.hash))

    def load(self, parts: Iterator[bytes]) -> None:
        saved = tuple[list[str], bytes, bytes, bytes]
        topics, stamps, kinds, self.hash = msgpack.decode(next(parts), type=saved)
        # A later release may number its topics otherwise.
        codes = bytearray(256)
        for code, topic in enumerate(topics):
            codes[code], codes[code | _ERASED] = _CODES[topic], _CODES[topic] | _ERASED
        self._kinds = bytearray(kinds.translate(codes))
        for stamp in array("q", stamps):
            self._stamps.add(stamp)

    def size(self) -> int:
        return 9 * self.position
