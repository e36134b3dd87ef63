"""Pages of results, and JSON objects for the results that are a bare value in Python."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Generic, Literal, TypeVar

from fastapi import Depends, Query
from pydantic import BaseModel, Field

from mnemolog.api.http import bodies
from mnemolog.domain.memory.confidence import Stage
from mnemolog.domain.results.memories import Memory
from mnemolog.domain.results.recalls import Hit
from mnemolog.domain.results.records import Insight, Record

_Result = TypeVar("_Result")
_LAST_OFFSET = 2**52
Limit = Annotated[int, Query(ge=1, le=bodies.PAGE, description="The most results to give.")]


class Page(BaseModel, Generic[_Result]):
    items: list[_Result]
    next_offset: int | None = Field(description="The next page's `offset`, or null on the last.")


@dataclass(frozen=True, slots=True)
class Window:
    offset: int
    limit: int

    def of(self, results: Sequence[_Result]) -> Page[_Result]:
        return self._page(results[self.offset : self.offset + self.limit + 1])

    def fetched(self, fetch: Callable[..., Sequence[_Result]]) -> Page[_Result]:
        """For a read that takes `offset` and `limit`. One more shows if there is a next page."""
        return self._page(fetch(offset=self.offset, limit=self.limit + 1))

    def _page(self, found: Sequence[_Result]) -> Page[_Result]:
        following = self.offset + self.limit if len(found) > self.limit else None
        return Page(items=list(found[: self.limit]), next_offset=following)


async def _window(
    offset: Annotated[int, Query(ge=0, le=_LAST_OFFSET, description="How many to skip.")] = 0,
    limit: Limit = bodies.DEFAULT_PAGE,
) -> Window:
    return Window(offset, limit)


Paged = Annotated[Window, Depends(_window)]


# JSON objects for the few results that are a bare list, number or string in Python.


@dataclass(frozen=True, slots=True)
class Stored:
    records: list[Record]


@dataclass(frozen=True, slots=True)
class Appended:
    events: int


@dataclass(frozen=True, slots=True)
class Found:
    hits: list[Hit]
    notices: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Surfaced:
    id: str
    memories: list[Memory]
    text: str


@dataclass(frozen=True, slots=True)
class Reached:
    memory_ids: list[str]


@dataclass(frozen=True, slots=True)
class Formed:
    insights: list[Insight]


@dataclass(frozen=True, slots=True)
class Summary:
    name: str
    position: int
    now: datetime
    stages: dict[Stage, int]


@dataclass(frozen=True, slots=True)
class Digest:
    digest: str


@dataclass(frozen=True, slots=True)
class Prepared:
    unembedded: int


@dataclass(frozen=True, slots=True)
class Reindexed:
    embedded: int


@dataclass(frozen=True, slots=True)
class Alive:
    status: Literal["ok"]
