"""Long lists, a page at a time."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from mnemolog.api.atlas.address import Address

PAGE_SIZE = 50
_Row = TypeVar("_Row")
_Rows = TypeVar("_Rows", bound=Sequence[Any])
Fetch = Callable[..., Sequence[_Row]]
"""Takes `limit` and `offset`."""


@dataclass(frozen=True)
class ListPage(Generic[_Row]):
    """Some rows of a list. `name` is the page number's in the address, and the list's anchor."""

    rows: Sequence[_Row]
    number: int
    total: int
    name: str = "page"

    @property
    def offset(self) -> int:
        return (self.number - 1) * PAGE_SIZE

    @property
    def last(self) -> int:
        return _last(self.total)


def fetched(address: Address, fetch: Fetch[_Row], total: int, name: str = "page") -> ListPage[_Row]:
    """A number past the end gives the last page, since a list is shorter in a past view."""
    number = min(address.number(name, 1), _last(total))
    return ListPage(fetch(limit=PAGE_SIZE, offset=(number - 1) * PAGE_SIZE), number, total, name)


def counted(
    address: Address, fetch: Callable[..., _Rows], count: Callable[[_Rows], int]
) -> tuple[ListPage[Any], _Rows]:
    """For a list whose total comes with its rows. Gives the page, and what `fetch` gave."""
    number = address.number("page", 1)
    rows = fetch(limit=PAGE_SIZE, offset=(number - 1) * PAGE_SIZE)
    page = ListPage(rows, number, count(rows))
    return (page if number <= page.last else fetched(address, fetch, page.total)), rows


def sliced(address: Address, rows: Sequence[_Row], name: str = "page") -> ListPage[_Row]:
    return fetched(address, lambda limit, offset: rows[offset : offset + limit], len(rows), name)


def around(rows: Sequence[_Row], index: int) -> ListPage[_Row]:
    """The page that holds one row."""
    offset = index - index % PAGE_SIZE
    return ListPage(rows[offset : offset + PAGE_SIZE], offset // PAGE_SIZE + 1, len(rows))


def length(fetch: Fetch[_Row], most: int) -> int:
    """The length of a list that is costly to fetch whole, by bisection on single rows."""
    return bisect_left(range(most), True, key=lambda offset: not fetch(limit=1, offset=offset))


def _last(total: int) -> int:
    return max(1, -(-total // PAGE_SIZE))
