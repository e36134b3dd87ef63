"""A property that is worked out when it is first read, and then kept."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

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
