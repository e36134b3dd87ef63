"""What every projection is, and the helpers that most are built from.

One thread at a time changes a space's projections, while any number read them with no lock. That
is safe because `apply` only adds evidence, each piece with its position, and a read passes over
what is later than its cut. So `apply` may append to a list or set a key, but must not reorder or
remove. `forget` may: nobody reads while it runs.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping, MutableSequence, Sequence
from itertools import filterfalse, islice
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from msgspec import msgpack

from mnemolog.domain.events import Entry
from mnemolog.domain.ids import log_order

if TYPE_CHECKING:
    from mnemolog.domain.record import StoredRecord

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")
_Row = TypeVar("_Row")

_ROWS_PER_PART = 10_000
_BYTES_PER_ROW = 400
_STEPS_PER_SEARCH = 50
"""Finding one position costs about as much as walking past this many."""


class Erased(NamedTuple):
    """What one erasure takes from the projections."""

    entries: Mapping[int, Entry]
    """The erased events by position, as the log has them now: with their kept fields alone."""
    records: Mapping[int, "StoredRecord"]
    """The records that go, by position, as they were."""


class RebuildNeeded(Exception):
    """An erasure changes what surviving events mean, so the log must be folded again."""


class Projection(ABC):
    """State that answers one question about a space, built from its events and nothing else."""

    topics: ClassVar[tuple[str, ...]]
    """The events that it is given."""
    depends_on: ClassVar[tuple[type["Projection"], ...]] = ()
    """The projections that it reads, which are the arguments of its `__init__`. They see each
    event and each erasure before it does, and may be further on in the log than it is."""
    version: ClassVar[int]
    """Raise it when the same log would give another state, or the saved form changes."""
    libraries: ClassVar[tuple[str, ...]] = ()
    """The distributions whose versions shape the state."""

    @abstractmethod
    def apply(self, entry: Entry) -> None:
        """Take in the next event."""

    def apply_all(self, entries: Sequence[Entry]) -> None:
        """Take in a run of events, before any projection that depends on this one does."""
        for entry in entries:
            self.apply(entry)

    def publish(self) -> None:  # noqa: B027 - most have nothing to do
        """Finish a run of `apply`, `forget` or `load`, after which reads may ask about it."""

    @abstractmethod
    def forget(self, erased: Erased) -> None:
        """Become what a fold of the log, as it is after this erasure, would give."""

    @abstractmethod
    def save(self) -> Iterator[bytes]:
        """The state in parts of a few megabytes, with nothing that was erased."""

    @abstractmethod
    def load(self, parts: Iterator[bytes]) -> None:
        """Take the saved state. It is called once, on a projection that has seen no event."""

    @abstractmethod
    def size(self) -> int:
        """Roughly how many bytes of memory it holds."""


class RowProjection(Projection, Generic[_Row]):
    """Keeps one small row for each event that matters to it, and indexes the rows for its queries.

    A subclass says how an event becomes a row, and how a row is indexed. Saving keeps the rows
    alone, and an erasure that touches one indexes them all again.
    """

    row_type: ClassVar[Any]

    def __init__(self) -> None:
        self.rows: GrowingDict[int, _Row] = GrowingDict()
        self.clear()

    @abstractmethod
    def read(self, entry: Entry) -> _Row | None:
        """The row for an event, which may be an erased one."""

    def clear(self) -> None:
        """Start with empty indexes."""

    def add(self, position: int, row: _Row) -> None:
        """Index the next row."""

    def is_affected(self, erased: Erased) -> bool:
        """Whether its indexes rest on something erased, other than its own rows."""
        return False

    def apply(self, entry: Entry) -> None:
        row = self.read(entry)
        if row is not None:
            self.rows[entry.position] = row
            self.add(entry.position, row)

    def forget(self, erased: Erased) -> None:
        if self.blank_rows(erased) or self.is_affected(erased):
            self.index_again()

    def index_again(self) -> None:
        self.clear()
        for position, row in self.rows.items():
            self.add(position, row)

    def blank_rows(self, erased: Erased) -> dict[int, _Row]:
        """Read the erased events' rows again, and give what they were before."""
        before = {}
        for position in filter(self.rows.__contains__, erased.entries):
            before[position] = self.rows[position]
            row = self.read(erased.entries[position])
            if row is None:
                del self.rows[position]
            else:
                self.rows[position] = row
        return before

    def save(self) -> Iterator[bytes]:
        return packed(self.rows.items())

    def load(self, parts: Iterator[bytes]) -> None:
        for position, row in unpacked(parts, tuple[int, self.row_type]):  # type: ignore[name-defined]
            self.rows[position] = row
            self.add(position, row)

    def size(self) -> int:
        return len(self.rows) * _BYTES_PER_ROW


class GrowingDict(dict[_Key, _Value]):
    """A dict that one thread may add to while others walk it: a walk is over the keys so far."""

    def __iter__(self) -> Iterator[_Key]:
        # From a view, and not an iterator: a key could come between making that and copying it.
        return iter(list(super().keys()))

    def keys(self) -> Any:
        return dict.fromkeys(self).keys()

    def values(self) -> Iterator[_Value]:  # type: ignore[override]
        return iter(list(super().values()))

    def items(self) -> Iterator[tuple[_Key, _Value]]:  # type: ignore[override]
        return ((key, self[key]) for key in self)


class Groups(GrowingDict[_Key, list[_Value]]):
    """A list for each key. No list is ever empty."""

    def add(self, key: _Key, value: _Value) -> None:
        if key in self:
            self[key].append(value)
        else:
            self[key] = [value]

    def replace(self, key: _Key, values: list[_Value]) -> None:
        if values:
            self[key] = values
        else:
            self.pop(key, None)


def packed(rows: Iterable[Any]) -> Iterator[bytes]:
    """Plain values, dates and named tuples of them, as the parts of a snapshot."""
    remaining = iter(rows)
    while part := list(islice(remaining, _ROWS_PER_PART)):
        yield msgpack.encode(part)


def unpacked(parts: Iterable[bytes], row_type: Any) -> Iterator[Any]:
    """The rows that were `packed`. Only this type is built, whatever the bytes hold."""
    decoder = msgpack.Decoder(Sequence[row_type])
    for part in parts:
        yield from decoder.decode(part)


def remove_positions(ordered: MutableSequence[int], gone: Collection[int]) -> None:
    """Take erased positions out of a list that is in the order of the log."""
    if len(gone) * _STEPS_PER_SEARCH > len(ordered):
        kept = list(filterfalse(set(gone).__contains__, ordered))
        del ordered[:]
        ordered.extend(kept)
        return
    # From the end, so that as little as possible has to move up.
    for position in sorted(gone, key=log_order, reverse=True):
        place = bisect_left(ordered, log_order(position), key=log_order)
        if place < len(ordered) and ordered[place] == position:
            del ordered[place]


def remove_from_groups(groups: Groups[Any, int], gone: Groups[Any, int]) -> None:
    for key, positions in gone.items():
        if key in groups:
            remove_positions(groups[key], positions)
            groups.replace(key, groups[key])
