"""Checked field types with their limits, and the one place where pydantic's errors become ours."""

import math
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache, partial
from typing import Annotated, Any, Literal, TypeVar
from uuid import UUID

import orjson
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
)

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.lazy import regex

# The largest input that is accepted. Each limit is far above real use.


TEXT_BYTES = 256 * 1024
QUERY_BYTES = 32 * 1024
NAME_CHARACTERS = 1024
METADATA_BYTES = 64 * 1024
METADATA_DEPTH = 16
FACTS_PER_RECORD = 256
RECORDS_PER_BATCH = 100_000
HITS = 1000
NAMES_OF_A_PERSON = 100
# Far enough inside what `datetime` holds that adding a duration never overflows.
YEARS = range(300, 9000)
DURATION_DAYS = 100_000


ZoneSource = Callable[[], tzinfo]
"""Gives the policy's zone. It is called only for a time that has none."""

_ISO_DATE_LENGTH = len("2000-01-01")
_SHOWN_CHARACTERS = 40
_UNITS = {"s": "seconds", "min": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_SHORT_DURATION = regex(r"([0-9]+(?:\.[0-9]+)?) *(s|min|h|d|w)")


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


Model = TypeVar("Model", bound=BaseModel)


def parse(model: type[Model], given: object, zone: ZoneSource | None = None) -> Model:
    try:
        return model.model_validate(given, context=zone)
    except ValidationError as error:
        raise InvalidInput("; ".join(map(_describe, error.errors()[:3]))) from None


def _describe(problem: Any) -> str:
    field = ".".join(ascii(part).strip("'")[:_SHOWN_CHARACTERS] for part in problem["loc"])
    message = cause_of(
        problem,
        model_type="must be an object with named fields",
        string_unicode="holds half a surrogate pair, which is not text",
    )
    return f"{field}: {message}" if field else message


def cause_of(problem: Any, **more_wordings: str) -> str:
    """One of pydantic's errors in plain words, by its type."""
    wording = {
        "extra_forbidden": "unknown field",
        "string_too_short": "must not be empty",
        "too_short": "must not be empty",
        "missing": "is required",
        **more_wordings,
    }
    if problem["type"] == "too_long":
        return f"must have at most {problem['ctx']['max_length']} entries"
    return wording.get(problem["type"]) or str(problem["msg"]).removeprefix("Value error, ")


def to_moment(given: object, zone: ZoneSource | None) -> datetime:
    """A time in UTC. One without a zone is read in the policy's, never the server's."""
    if isinstance(given, str):
        try:
            given = datetime.fromisoformat(given.strip())
        except ValueError:
            shown = str(given)[:_SHOWN_CHARACTERS]
            raise ValueError(f"{shown!r} is not an ISO time such as 2026-03-01T09:30Z") from None
    if not isinstance(given, date):
        raise ValueError("must be a datetime, a date or an ISO time such as 2026-03-01T09:30Z")
    _check_year(given)
    moment = given if isinstance(given, datetime) else datetime.combine(given, time())
    if moment.utcoffset() is None:
        moment = moment.replace(tzinfo=zone() if zone else UTC)
    return moment.astimezone(UTC)


def is_future(at: datetime, now: datetime) -> bool:
    """By more than two right clocks may differ."""
    return at - now > timedelta(minutes=1)


def future_notice(zone: tzinfo) -> str:
    return (
        "dated in the future, and not seen until then. Times without a zone are read in the "
        f"space's zone, which is {zone}"
    )


def _check_year(given: date) -> date:
    if given.year not in YEARS:
        raise ValueError(f"the year must be from {YEARS[0]} to {YEARS[-1]}")
    return given


def _moment(given: object, info: ValidationInfo) -> datetime:
    return to_moment(given, info.context)


def _due(given: object, info: ValidationInfo) -> date:
    if isinstance(given, str) and len(given) == _ISO_DATE_LENGTH:
        try:
            given = date.fromisoformat(given)
        except ValueError:
            raise ValueError(f"{given!r} is not an ISO date such as 2026-03-01") from None
    if isinstance(given, date) and not isinstance(given, datetime):
        return _check_year(given)
    return _moment(given, info)


def to_duration(given: object) -> timedelta:
    """A length of time that names its unit. `365` may mean days, and `6m` months, so both fail."""
    if isinstance(given, timedelta):
        return given
    text = given.strip() if isinstance(given, str) else ""
    with suppress(ValueError, OverflowError):
        if short := _SHORT_DURATION.fullmatch(text):
            return timedelta(**{_UNITS[short[2]]: float(short[1])})
        if text.startswith("P"):
            return _iso_durations().validate_python(text)
    raise ValueError(
        "is not a duration with a clear unit. Write 90s, 15min, 12h, 30d, 2w or ISO 8601 such as "
        "P1Y, or in Python timedelta(days=30)"
    )


@cache
def _iso_durations() -> TypeAdapter[timedelta]:
    return TypeAdapter(timedelta)


def _within(limit: int, text: str) -> str:
    if len(text) > limit or len(text.encode()) > limit:
        raise ValueError(f"is over the limit of {limit // 1024} KiB")
    return text


def _text(text: str) -> str:
    if text.isspace():
        raise ValueError("must not be empty")
    return _within(TEXT_BYTES, text)


def _name(given: object) -> object:
    """A whole number or a UUID is a name too, as a database's ids are."""
    if isinstance(given, str):
        if given.isspace():
            raise ValueError("must not be empty")
        if "\0" in given:
            raise ValueError("must not hold a NUL character")
    return str(given) if type(given) is int or isinstance(given, UUID) else given


def _check_json(value: object, depth: int) -> None:
    if depth > METADATA_DEPTH:
        raise ValueError(f"is nested deeper than {METADATA_DEPTH} levels")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"holds {value}, which JSON cannot store")
    if isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            _check_json(inner, depth + 1)


def _json_object(given: dict[str, Any]) -> dict[str, Any]:
    """The object as it will read back, so that a write and its replay agree."""
    _check_json(given, 1)
    try:
        encoded = orjson.dumps(given)
    except orjson.JSONEncodeError as error:
        raise ValueError(f"cannot be stored as JSON ({error})") from None
    if len(encoded) > METADATA_BYTES:
        raise ValueError(f"is over the limit of {METADATA_BYTES // 1024} KiB")
    return dict(orjson.loads(encoded))


Text = Annotated[str, Field(min_length=1), AfterValidator(_text)]
Query = Annotated[str, Field(min_length=0), AfterValidator(partial(_within, QUERY_BYTES))]
Name = Annotated[
    str,
    Field(min_length=1, max_length=NAME_CHARACTERS),
    BeforeValidator(_name),
]
Moment = Annotated[datetime, BeforeValidator(_moment)]
Due = Annotated[
    datetime | date,
    PlainValidator(_due, json_schema_input_type=str),
    PlainSerializer(lambda due: due.isoformat(), return_type=str, when_used="json"),
]
Duration = Annotated[
    timedelta,
    Field(gt=timedelta(0), le=timedelta(days=DURATION_DAYS)),
    BeforeValidator(to_duration),
]
JsonObject = Annotated[dict[str, Any], AfterValidator(_json_object)]
Count = Annotated[int, Field(ge=0, lt=2**53, strict=True)]
HitCount = Annotated[int, Field(ge=1, le=HITS, strict=True)]


# Where a record came from, and how far that is trusted.


Source = Literal["user", "verified", "assistant", "tool", "web_search", "firehose"]

BASE_UNCERTAINTY: dict[Source, float] = {
    "user": 0.10,
    "verified": 0.15,
    "assistant": 0.32,
    "tool": 0.35,
    "web_search": 0.35,
    "firehose": 0.40,
}
TRUSTED: frozenset[Source] = frozenset({"user", "verified"})
