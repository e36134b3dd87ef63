"""A page's address. It holds all of the page's state, so any link can be shared."""

import re
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, TypeVar
from urllib.parse import urlencode

from mnemolog.domain.errors import InvalidInput

TIME = ("known", "now")
_CARRIED = ("space", *TIME)
_CHOICES = ("id", "stage", "q", "session", "state", "kind", "recall", "thread", "whole", "budget")
_PLACES = ("page", "evidence", "signals", "uses", "parts", "after", "batch")
_UNDERSTOOD = (*_CARRIED, *_CHOICES, *_PLACES)
_MOST_DIGITS = 12


@dataclass(frozen=True)
class Address:
    """Pages are siblings and links are relative, so they work under any prefix or proxy."""

    page: str
    given: Mapping[str, str]

    @classmethod
    def read(cls, page: str, query: Mapping[str, str]) -> "Address":
        """Anything else in the query, such as a token pasted there, reaches no link."""
        return cls(page, {name: query[name] for name in _UNDERSTOOD if query.get(name, "").strip()})

    def get(self, name: str) -> str | None:
        return self.given.get(name)

    def required(self, name: str) -> str:
        if name not in self.given:
            raise InvalidInput(f"This page needs `{name}` in its address")
        return self.given[name]

    def number(self, name: str, least: int) -> int:
        text = self.given.get(name, str(least))
        if not _is_number(text) or int(text) < least:
            raise InvalidInput(f"{name}: give a whole number from {least}")
        return int(text)

    @property
    def is_past(self) -> bool:
        return any(name in self.given for name in TIME)

    def live(self) -> "Address":
        """This page without its point in time."""
        return Address(self.page, {name: v for name, v in self.given.items() if name not in TIME})

    def to(self, page: str, **query: object) -> str:
        """Another page, of the same space at the same time."""
        return _link(page, {**{name: self.get(name) for name in _CARRIED}, **query})

    def changed(self, **query: object) -> str:
        """This page, with some of its query changed. `None` takes a name out."""
        return _link(self.page, {**self.given, **query})


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdecimal() and len(text) <= _MOST_DIGITS


def _link(page: str, query: Mapping[str, object]) -> str:
    kept = {
        name: value.isoformat() if isinstance(value, datetime) else value
        for name, value in query.items()
        if value is not None
    }
    return f"./{page}?{urlencode(kept)}" if kept else f"./{page}"


# The two fields of the time control, read as people type them.


_POSITION = re.compile(r"(?:event\s*|#)?([0-9]{1,12}|[0-9]{1,3}(?:[, ][0-9]{3}){1,3})", re.I)
_YEAR_FIRST = re.compile(
    r"""(?P<year>[0-9]{4})
    (?:[-/.](?P<month>[0-9]{1,2})
      (?:[-/.](?P<day>[0-9]{1,2})
        (?:[T\s]+(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2}))?
    )?)?""",
    re.VERBOSE,
)
_LIKELY_YEARS = range(1900, 2200)
_LABELS = {"known": "Known up to", "now": "Clock"}


def read_clock(typed: str) -> str:
    """A date with the year first as an ISO time: `2017` and `2017-2` stand for their first day.

    Anything else is left for `as_of` to read or refuse, since `2/3/2017` could be either day.
    """
    match = _YEAR_FIRST.fullmatch(typed.strip())
    if not match:
        return typed
    month, day = int(match["month"] or 1), int(match["day"] or 1)
    hour, minute = int(match["hour"] or 0), int(match["minute"] or 0)
    return f"{match['year']}-{month:02}-{day:02}T{hour:02}:{minute:02}"


def read_known(typed: str, last: int) -> int | str:
    """An event's number, such as `1,498`, or a time. `2017` is a year only in a shorter log."""
    match = _POSITION.fullmatch(typed.strip())
    if not match:
        return read_clock(typed)
    position = int(re.sub("[, ]", "", match[1]))
    if position > last and position in _LIKELY_YEARS and typed.strip().isdecimal():
        return read_clock(typed)
    return position


def in_the_forms_words(message: str) -> str:
    """An error of `as_of` starts with its argument's name, for which the form has a label."""
    name, _, cause = message.partition(": ")
    return f"{_LABELS[name]}: {cause}" if name in _LABELS else message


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
