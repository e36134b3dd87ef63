"""Lets a command take a dataclass of options as one parameter, so that each is declared once."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from typing import Any


def with_groups(command: Callable[..., Any]) -> Callable[..., Any]:
    """The command as Typer needs it: each dataclass parameter replaced by its fields."""
    own = _parameters(command)
    groups: dict[str, Any] = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}
    members = {name: _parameters(group) for name, group in groups.items()}
    flat = [each for each in own if each.name not in groups] + [
        each.replace(name=f"{name}__{each.name}") for name in groups for each in members[name]
    ]

    @wraps(command)
    def call(**given: Any) -> Any:
        for name, group in groups.items():
            fields = {each.name: given.pop(f"{name}__{each.name}") for each in members[name]}
            given[name] = group(**fields)
        return command(**given)

    call.__dict__["__signature__"] = inspect.Signature(flat)
    call.__annotations__ = {each.name: each.annotation for each in flat}
    del call.__wrapped__
    return call


def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    declared = inspect.signature(function, eval_str=True).parameters.values()
    return [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in declared]
