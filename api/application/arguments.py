"""Checks the arguments that are no part of an event."""

import inspect
import re
from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.fields import (
    Count,
    Frozen,
    JsonObject,
    Moment,
    Name,
    Query,
    parse,
    to_duration,
)
from mnemolog.domain.memory.confidence import Stage
from mnemolog.domain.work.items import Kind

_POSITION = re.compile("[0-9]{1,20}")
_Age = Annotated[timedelta, Field(ge=timedelta(0)), BeforeValidator(to_duration)]


class Arguments(Frozen):
    id: Name = ""
    name: Name = ""
    spaces: list[Name] | None = None
    session: Name | None = None
    actor: Name | None = None
    via: Name | None = None
    kind: Kind | None = None
    stage: Stage | None = None
    rule: Name | None = None
    model: Name | None = None
    using: Name | None = None
    containing: Query | None = None
    where: JsonObject | None = None
    anchor: Name | None = None
    anchors: list[Name] = Field(default_factory=list)
    workers: int = Field(default=1, ge=1, le=256, strict=True)
    rebuild: bool = False
    max_age: _Age = timedelta(0)
    after: Count = 0
    limit: Count | None = None
    offset: Count = 0
    batch: int | None = Field(default=None, ge=1)
    position: Count = 0
    timeout: float = Field(default=0, ge=0, le=86_400)
    known: Moment | None = None
    now: Moment | None = None
    lock_timeout: float = Field(default=1, gt=0, le=86_400)
    open_spaces: int = Field(default=1, ge=1)
    open_bytes: int = Field(default=1, ge=1)


def position_or_time(given: str) -> int | str:
    """A `known` that arrives as text, from a command line or an address."""
    return int(given) if _POSITION.fullmatch(given.strip()) else given


def checked(**given: Any) -> Arguments:
    return parse(Arguments, given)


_Class = TypeVar("_Class", bound=type)


class WrongArguments(InvalidInput, TypeError):
    """Also a `TypeError`, which is what Python has taught its users to expect here."""


def strict(cls: _Class) -> _Class:
    """Makes a wrong argument one of our errors, as every other wrong input is."""
    for name, method in list(vars(cls).items()):
        if inspect.isfunction(method) and (name == "__init__" or not name.startswith("_")):
            setattr(cls, name, _guarded(method))
    return cls


def _guarded(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return method(*args, **kwargs)
        except TypeError as error:
            if _fits(method, args, kwargs):
                raise
            message = str(error)
            if args:  # Name the class that the user knows, not the part that has the method.
                called = f"{type(args[0]).__name__}.{method.__name__}"
                message = message.replace(method.__qualname__, called)
            raise WrongArguments(message) from None

    return call


def _fits(method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    try:
        inspect.signature(method).bind(*args, **kwargs)
    except TypeError:
        return False
    return True
