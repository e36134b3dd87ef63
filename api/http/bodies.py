"""What the bodies of requests share, and how a long reply is cut into pages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar

from fastapi import Depends, Query
from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, model_validator
from pydantic.functional_validators import ModelWrapValidatorHandler

from mnemolog.domain.commands.base import Request

BATCH = 1000
PAGE = 1000
DEFAULT_PAGE = 100

_MOST_FIELDS = 64


class Body(Request):
    """A write's command, less what the path gives. It keeps the request as it was sent.

    Routes pass that on, since only the engine knows the zone in which to read a time.
    Name this class last among a body's bases, so that its settings hold.
    """

    model_config = ConfigDict(defer_build=False)

    _sent: dict[str, Any] = PrivateAttr(default_factory=dict)

    @model_validator(mode="wrap")
    @classmethod
    def _keep_what_was_sent(cls, sent: Any, check: ModelWrapValidatorHandler[Self]) -> Self:
        if not isinstance(sent, dict):
            return check(sent)
        if len(sent) > _MOST_FIELDS:
            # Describing each of a million unknown fields would hold up the event loop.
            raise ValueError(f"has {len(sent):,} fields; it takes {', '.join(cls.model_fields)}")
        body = check(sent)
        for name, field in cls.model_fields.items():
            if field.annotation is bool and not isinstance(sent.get(name, False), bool):
                raise ValueError(f"{name} must be true or false")
        body._sent = sent  # noqa: SLF001 - it is of this class
        return body

    def given(self) -> dict[str, Any]:
        """Only what was sent, so that the engine's defaults are the ones that apply."""
        return dict(self._sent)


class IdInPath(Request):
    """A class variable hides the command's field of the same name."""

    id: ClassVar[Any]


_Result = TypeVar("_Result")
_LAST_OFFSET = 2**52
Limit = Annotated[int, Query(ge=1, le=PAGE, description="The most results to give.")]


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
    limit: Limit = DEFAULT_PAGE,
) -> Window:
    return Window(offset, limit)


Paged = Annotated[Window, Depends(_window)]
