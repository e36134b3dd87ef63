"""The `where` of a search: conditions on metadata, source, actor and time.

Receipts store the `where` that they were given, so whatever was once accepted must stay so.
"""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.fields import ZoneSource, to_moment
from mnemolog.domain.lazy import regex

ORDERINGS: dict[str, Callable[[Any, Any], Any]] = {
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}
OPERATORS = ("eq", "ne", *ORDERINGS, "in")
NAME_FIELDS = ("actor", "session", "context")
RECORD_FIELDS = ("source", "at", *NAME_FIELDS)
METADATA_PREFIX = "metadata."
"""Optional, except before a metadata key that is also the name of a record field."""

_DATE = regex("[0-9]{4}-[0-9]{2}-[0-9]{2}")


@dataclass(frozen=True)
class Day:
    """A date that is compared with metadata. Every ISO time within it is equal to it."""

    text: str
    zone: tzinfo

    def level(self, value: str) -> str:
        """The date on which an ISO time falls in this zone. Other text stays as it is."""
        if not _DATE.match(value):
            return value
        try:
            moment = datetime.fromisoformat(value)
            if moment.tzinfo:
                moment = moment.astimezone(self.zone)
        except (ValueError, OverflowError):
            return value
        return moment.date().isoformat()


@dataclass(frozen=True)
class Equals:
    """The field, or a member of it, is one of the values."""

    field: str
    """A record field, or a metadata key with its prefix."""
    values: tuple[Any, ...]


@dataclass(frozen=True)
class Range:
    """The field, or one member of it, is within all the bounds, such as `("gte", 3)`."""

    field: str
    bounds: tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Not:
    """The condition fails."""

    condition: "Condition"


@dataclass(frozen=True)
class AnyOf:
    """At least one of the conditions holds."""

    conditions: tuple["Condition", ...]


@dataclass(frozen=True)
class AllOf:
    """Every one of the conditions holds."""

    conditions: tuple["Condition", ...]


Condition = Equals | Range | Not | AnyOf | AllOf


def conditions(
    where: Mapping[str, Any] | None, zone: ZoneSource, path: str = "where"
) -> list[Condition]:
    """What a record must pass, all of it. Raises `InvalidInput`, naming `path`, if malformed."""
    found: list[Condition] = []
    for key, test in (where or {}).items():
        if _joins_filters(key, test):
            found.append(_joined(key.lower(), test, zone, f"{path}.{key}"))
            continue
        try:
            found.extend(_on_field(key, test, zone))
        except ValueError as error:
            raise InvalidInput(f"{path}.{key}: {error}") from None
    return found


def members(value: Any) -> Iterator[Any]:
    """What a filter compares in a value: the members of a list, at any depth, else the value."""
    if isinstance(value, list) and value:
        for member in value:
            yield from members(member)
    else:
        yield value


def metadata_value(metadata: Mapping[str, Any], key: str) -> Any:
    """The value under a key, or under a path such as `owner.team`. It is `None` if absent."""
    if key in metadata:
        return metadata[key]
    first, period, rest = key.partition(".")
    if not period:
        return None
    found = []
    for member in members(metadata.get(first)):
        if isinstance(member, dict):
            found.append(metadata_value(member, rest))
    return found or None


def as_day(operand: Any, zone: ZoneSource) -> Any:
    """A `Day` for text such as `2025-06-30`. Any other operand stays as it is."""
    if isinstance(operand, str) and _DATE.fullmatch(operand):
        return Day(operand, zone())
    return operand


def _joins_filters(key: str, test: Any) -> bool:
    """`{"or": "gold"}` and `{"not": {"gt": 3}}` test metadata keys that have those names."""
    if key.lower() not in ("and", "or", "not"):
        return False
    if isinstance(test, Mapping):
        return any(name not in OPERATORS for name in test)
    return isinstance(test, list | tuple)


def _joined(word: str, given: Any, zone: ZoneSource, path: str) -> Condition:
    if isinstance(given, Mapping):
        if word != "not":
            raise InvalidInput(f"{path}: give a list of filters")
        given = [given]
    parts = []
    for each in given:
        if not isinstance(each, Mapping) or not each:
            raise InvalidInput(f"{path}: each filter must be an object that names a field")
        parts.append(AllOf(tuple(conditions(each, zone, path))))
    if word == "and":
        return AllOf(tuple(parts))
    if word == "or":
        return AnyOf(tuple(parts))
    return Not(AnyOf(tuple(parts)))


def _on_field(key: str, test: Any, zone: ZoneSource) -> Iterator[Condition]:
    if key.startswith("$") or test == {}:
        raise ValueError(
            f"give a field and one of {', '.join(OPERATORS)}, or join filters with and, or, not"
        )
    field = key
    if key not in RECORD_FIELDS and not key.startswith(METADATA_PREFIX):
        field = METADATA_PREFIX + key
    if not isinstance(test, Mapping):
        test = {"eq": test}
    bounds = []
    for name, given in test.items():
        values = _operands(field, name, given)
        if name in ORDERINGS:
            bounds.append(_bound(field, name, given, zone))
        elif name == "ne":
            yield Not(_equals(field, values, zone))
        else:
            yield _equals(field, values, zone)
    if bounds:
        yield Range(field, tuple(bounds))


def _operands(field: str, name: str, given: Any) -> tuple[Any, ...]:
    if name not in OPERATORS:
        raise ValueError(f"unknown operator {name!r}; use one of {', '.join(OPERATORS)}")
    if (name == "in") != isinstance(given, list | tuple):
        raise ValueError("'in' takes a list, and the other operators take one value")
    values = tuple(given) if name == "in" else (given,)
    if field == "at":
        return values
    for value in values:
        if not isinstance(value, str | int | float | None):
            raise ValueError("values must be text, numbers, booleans or null")
        if isinstance(value, float) and not math.isfinite(value):
            raise ValueError(f"cannot compare with {value}")
        if name in ORDERINGS and isinstance(value, bool | None):
            raise ValueError(f"{name!r} takes a number or text")
    return values


def _equals(field: str, values: tuple[Any, ...], zone: ZoneSource) -> Condition:
    if field == "at":
        return _at_one_of(values, zone)
    if field in NAME_FIELDS:
        # A name that was given as a whole number is stored as text.
        names = tuple(str(value) for value in values if type(value) is int)
        return Equals(field, values + names)
    return Equals(field, tuple(as_day(value, zone) for value in values))


def _at_one_of(values: tuple[Any, ...], zone: ZoneSource) -> Condition:
    days: list[Condition] = []
    moments = []
    for value in values:
        start = to_moment(value, zone)
        if end := _end_of_day(value, zone):
            days.append(Range("at", (("gte", start), ("lt", end))))
        else:
            moments.append(start)
    return AnyOf((Equals("at", tuple(moments)), *days))


def _bound(field: str, name: str, given: Any, zone: ZoneSource) -> tuple[str, Any]:
    if field in NAME_FIELDS:
        return name, given
    if field != "at":
        return name, as_day(given, zone)
    start = to_moment(given, zone)
    end = _end_of_day(given, zone)
    if end and name == "lte":
        return "lt", end
    if end and name == "gt":
        return "gte", end
    return name, start


def _end_of_day(given: str | date, zone: ZoneSource) -> datetime | None:
    """When the next day starts, if `given` is a date with no time."""
    if isinstance(given, datetime):
        return None
    if isinstance(given, str):
        try:
            given = date.fromisoformat(given.strip())
        except ValueError:
            return None
    return datetime.combine(given + timedelta(days=1), time(), zone()).astimezone(UTC)
