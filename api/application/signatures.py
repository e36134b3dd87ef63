"""Makes a wrong argument one of our errors, as every other wrong input is."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from mnemolog.domain.errors import InvalidInput

_Class = TypeVar("_Class", bound=type)


class WrongArguments(InvalidInput, TypeError):
    """Also a `TypeError`, which is what Python has taught its users to expect here."""


def strict(cls: _Class) -> _Class:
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
