"""Arrays that grow, and the few operations on them that NumPy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_FIRST_CAPACITY = 16


def with_room(array: Array, rows: int) -> Array:
    """The array itself if it has that many rows, else a longer copy padded with zeros."""
    if rows <= len(array):
        return array
    # Untouched pages of zeros cost no memory, so doubling wastes address space only.
    longer = np.zeros((max(2 * rows, _FIRST_CAPACITY), *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


class Column:
    """An append-only array. A view taken earlier stays valid while it grows."""

    def __init__(self, values: Array) -> None:
        self._array = self.values = values

    @classmethod
    def copy_of(cls, values: Array) -> "Column":
        """With some room, so that the first write after a load does not copy it once more."""
        column = cls(values[:0])
        column._array = np.zeros(len(values) + len(values) // 8, values.dtype)
        column.extend(values)
        return column

    def extend(self, values: list[int] | Array) -> None:
        start = len(self.values)
        self._array = with_room(self._array, start + len(values))
        self._array[start : start + len(values)] = values
        self.values = self._array[: start + len(values)]


def ranges(starts: Array, ends: Array) -> tuple[Array, Array]:
    """All the numbers of each range in one array, and where in it each range begins."""
    sizes = ends - starts
    offsets = sizes.cumsum() - sizes
    shifts = (starts - offsets).repeat(sizes)
    return np.arange(len(shifts)) + shifts, offsets


def first_highest(values: Array, offsets: Array) -> Array:
    """For each of the runs that begin at `offsets`, the first place that has its highest value."""
    sizes = np.append(offsets[1:], len(values)) - offsets
    tops = (values == np.maximum.reduceat(values, offsets).repeat(sizes)).nonzero()[0]
    firsts: Array = tops.take(tops.searchsorted(offsets))
    return firsts


def runs(ordered: Array) -> tuple[Array, Array]:
    """The distinct values of a sorted array, and how often each occurs."""
    edge = np.ones(len(ordered) + 1, bool)
    np.not_equal(ordered[1:], ordered[:-1], out=edge[1:-1])
    edges = edge.nonzero()[0]
    return ordered[edges[:-1]], edges[1:] - edges[:-1]


def distinct(values: Array, *, nearly_sorted: bool = False) -> Array:
    return runs(np.sort(values, kind="stable" if nearly_sorted else None))[0]


def best(scores: Array, count: int) -> Array:
    """The places of the highest positive scores, best first, with ties to the later place."""
    # Any subset's cut is a lower bound for the whole, and a sample's is much cheaper to find.
    sample = scores[:: max(1, len(scores) // (32 * count))]
    cut = np.sort(sample)[-count] if len(sample) > count else 0
    places = (scores >= cut if cut > 0 else scores > 0).nonzero()[0]
    if len(places) > 4 * count:
        kept = scores[places]
        places = places[kept >= np.partition(kept, -count)[-count]]
    return places[scores[places].argsort(kind="stable")[::-1][:count]]
