"""The `where` of a search: conditions on metadata, source, actor and time."""

import math
import operator
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.fields import ZoneSource, to_moment

ORDERINGS: dict[str, Callable[[Any, Any], Any]] = {
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}
OPERATORS = ("eq", "ne", *ORDERINGS, "in")
RECORD_FIELDS = ("source", "actor", "at")
METADATA_PREFIX = "metadata."
"""Optional, except before a metadata key that is also the name of a record field."""


class Condition(NamedTuple):
    field: str
    """A record field, or a metadata key with its prefix."""
    operator: str
    values: tuple[Any, ...]


def conditions(where: Mapping[str, Any] | None, zone: ZoneSource) -> list[Condition]:
    found = []
    for key, test in (where or {}).items():
        if key.startswith("$") or test == {}:
            raise InvalidInput(f"where.{key}: give a field and one of {', '.join(OPERATORS)}")
        plain = key in RECORD_FIELDS or key.startswith(METADATA_PREFIX)
        field = key if plain else METADATA_PREFIX + key
        for name, given in (test if isinstance(test, Mapping) else {"eq": test}).items():
            try:
                found.append(Condition(field, name, _operands(field, name, given, zone)))
            except ValueError as error:
                raise InvalidInput(f"where.{key}: {error}") from None
    return found


def _operands(field: str, name: str, given: Any, zone: ZoneSource) -> tuple[Any, ...]:
    if name not in OPERATORS:
        raise ValueError(f"unknown operator {name!r}; use one of {', '.join(OPERATORS)}")
    if (name == "in") != isinstance(given, list | tuple):
        raise ValueError("'in' takes a list, and the other operators take one value")
    values = tuple(given) if name == "in" else (given,)
    if field == "at":
        return tuple(to_moment(value, zone) for value in values)
    for value in values:
        if not isinstance(value, str | int | float | None):
            raise ValueError("values must be text, numbers, booleans or null")
        if isinstance(value, float) and not math.isfinite(value):
            raise ValueError(f"cannot compare with {value}")
        if name in ORDERINGS and isinstance(value, bool | None):
            raise ValueError(f"{name!r} takes a number or text")
    return values
