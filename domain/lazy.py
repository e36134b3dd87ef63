"""Properties and patterns that are worked out when they are first used, and then kept."""

import re
from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

_Value = TypeVar("_Value")


class lazy_property(Generic[_Value]):
    """As `functools.cached_property` is from Python 3.12 on: it takes no lock.

    In 3.11 that one has a single lock for all objects of a class. One space's read would hold it
    while waiting for a connection, and the writers who had the connections would wait for it.

    Two threads that share an object may both work the value out.
    """

    def __init__(self, compute: Callable[[Any], _Value]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type | None = None) -> _Value:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self._name] = self._compute(instance)
        return value


def regex(source: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`, but on first use. A command needs few of our hundreds of patterns."""
    return cast("re.Pattern[str]", _Uncompiled(source, flags))


class _Uncompiled:
    def __init__(self, source: str, flags: int) -> None:
        self._source = source
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        found = self.__dict__[name] = getattr(re.compile(self._source, self._flags), name)
        return found
