"""Dates as people and exporters write them, with one order of day and month for a file.

The calendar date is matched here, because general parsers invent the parts that are missing and
choose the order of day and month value by value.
"""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.fields import YEARS
from mnemolog.domain.language.dates import MONTH_SPELLINGS
from mnemolog.domain.language.terms import search_form
from mnemolog.domain.language.words import normalize
from mnemolog.domain.lazy import lazy_property
from mnemolog.infrastructure.importers.entries import BadRow, Moment, shown
from mnemolog.infrastructure.importers.spelling import is_placeholder

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_NAME = r"(?P<month>[^\W\d]+)"
_YEAR = r"(?P<year>\d{4}|\d\d)(?![\d:])"
_GAP = r"(?: de |[-/., ]+)"
_NUMERIC = re.compile(rf"{_WEEKDAY}(?P<a>\d\d?)(?P<gap>[-/.]) ?(?P<b>\d\d?)[-/.] ?{_YEAR}", re.I)
_UNAMBIGUOUS = (
    re.compile(r"(?P<year>\d{4})[-/.年] ?(?P<month>\d\d?|[^\W\d]+)[-/.月] ?(?P<day>\d\d?)日?"),
    re.compile(rf"{_WEEKDAY}{_DAY}{_GAP}{_NAME}{_GAP}{_YEAR}", re.I),
    re.compile(rf"{_WEEKDAY}{_NAME}{_GAP}{_DAY}{_GAP}{_YEAR}", re.I),
)
_CLOCK = re.compile(r"\d\d?(:\d\d| ?[ap]m)", re.I)
_ISO_WITH_TIME = re.compile(r"\d{4}-?\d\d-?\d\d[T ]\d\d:?\d\d")
_NUMBER = re.compile(r"\d+([.,]\d+)?(e\+?\d+)?", re.I)
_COMPACT = re.compile(r"(19|20)\d{6}")

_CENTURY_PIVOT = 69
_MONTHS_IN_YEAR = 12
_SECONDS_IN_DAY = 86_400
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_SERIAL_DAYS = (20_000, 80_000)
"""1954 to 2119. Other small numbers are far more often counts or years than dates."""
_UNIX_SECONDS = (10**8, 10**10)
_UNIX_UNITS = (1, 10**3, 10**6, 10**9)


def parse_moment(text: str, day_first: Callable[[], bool]) -> Moment:
    """Raises ValueError for what is no date. `day_first` is asked only where it matters."""
    text = _plain(text)
    if _ISO_WITH_TIME.match(text):
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass  # It may end in "PM" or "UTC", which the patterns below take.
    if _COMPACT.fullmatch(text):
        return date.fromisoformat(text)
    if _NUMBER.fullmatch(text):
        return _from_number(float(text.replace(",", ".")))
    day, rest = _split_date(text, day_first)
    rest = re.sub(r"^[T, ]*(at |- )?", "", rest)
    return datetime.combine(day, _clock(rest)) if rest else day


def shows_day_first(text: str) -> bool | None:
    """The order that this value proves, as 31/01/2024 does; None if it proves none."""
    match = _NUMERIC.match(_plain(text))
    if not match:
        return None
    first, second = (int(match[part]) > _MONTHS_IN_YEAR for part in "ab")
    return None if first == second else first


def is_dotted(text: str) -> bool:
    match = _NUMERIC.match(_plain(text))
    return match is not None and match["gap"] == "."


def as_datetime(moment: Moment) -> datetime:
    return moment if isinstance(moment, datetime) else datetime.combine(moment, time())


def calendar_day(moment: Moment) -> date:
    """The day of a moment, in UTC if it has a zone, so that equal instants agree."""
    if not isinstance(moment, datetime):
        return moment
    return (moment.astimezone(UTC) if moment.tzinfo else moment).date()


def _plain(text: str) -> str:
    return " ".join(normalize("NFKC", text).split())


def _split_date(text: str, day_first: Callable[[], bool]) -> tuple[date, str]:
    if match := _NUMERIC.match(text):
        a, b = int(match["a"]), int(match["b"])
        if min(a, b) > _MONTHS_IN_YEAR:
            raise ValueError(text)
        day, month = (a, b) if a == b or day_first() else (b, a)
        return date(_year(match["year"]), month, day), text[match.end() :]
    for pattern in _UNAMBIGUOUS:
        if match := pattern.match(text):
            month = MONTH_SPELLINGS.get(search_form(match["month"])) or int(match["month"])
            return date(_year(match["year"]), month, int(match["day"])), text[match.end() :]
    raise ValueError(text)


def _year(digits: str) -> int:
    year = int(digits)
    if len(digits) > 2:
        return year
    return year + (2000 if year < _CENTURY_PIVOT else 1900)


@lru_cache(maxsize=4096)
def _clock(text: str) -> time:
    from dateutil import parser

    text = re.sub(r"(?i)([ap])\. ?m\.?", r"\1m", re.sub(r" ?\(.*\)$", "", text))
    # JavaScript's "GMT+0200" is east of Greenwich, and dateutil would read it as west.
    text = re.sub(r"(?:GMT|UTC)(?=[-+])", "", text)
    if not _CLOCK.match(text):
        raise ValueError(text)
    return parser.parse(text, tzinfos=_zone).timetz()


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name:
        raise ValueError(f"{name} names different zones in different countries")
    return None


def _from_number(number: float) -> Moment:
    if _SERIAL_DAYS[0] <= number < _SERIAL_DAYS[1]:
        if number.is_integer():
            return _SPREADSHEET_EPOCH + timedelta(days=number)
        return as_datetime(_SPREADSHEET_EPOCH) + timedelta(seconds=round(number * _SECONDS_IN_DAY))
    for unit in _UNIX_UNITS:
        if _UNIX_SECONDS[0] <= number / unit < _UNIX_SECONDS[1]:
            return datetime.fromtimestamp(number / unit, UTC)
    raise ValueError(number)


_REMEMBERED_DATES = 4096
_ASK = "pass --day-first or --month-first"
_EXAMPLE = "write a date such as 2024-01-31 or 2024-01-31T14:30:00+01:00"


class _OrderUnknown(Exception):
    pass


class FileDates:
    def __init__(
        self, day_first: bool | None, every_date: Callable[[], Iterable[tuple[str, object]]]
    ) -> None:
        """`every_date` gives each date of the file with its place. It runs only if needed."""
        self._chosen = day_first
        self._every_date = every_date
        self._parse = lru_cache(_REMEMBERED_DATES)(self._parse_anew)

    def read(self, place: str, field: str, value: object) -> Moment | None:
        text = "" if value is None else str(value)
        if is_placeholder(text):
            return None
        try:
            moment = self._parse(text)
        except _OrderUnknown as doubt:
            # Not a bad row: skipping it would leave out good data for want of an option.
            raise InvalidInput(f"{place}: {field} is {shown(value)}, and {doubt}; {_ASK}") from None
        except (ValueError, OverflowError):
            raise BadRow.value(field, value, self._fix(text)) from None
        if moment.year not in YEARS:
            raise BadRow.value(field, value, "that year is out of range, so mend or clear it")
        return moment

    def _parse_anew(self, text: str) -> Moment:
        return parse_moment(text, lambda: self._day_first(text))

    def _day_first(self, text: str) -> bool:
        if self._chosen is not None:
            return self._chosen
        proofs = self._proofs
        if len(proofs) > 1:
            raise _OrderUnknown(f"the file has both orders: {proofs[True]} and {proofs[False]}")
        if proofs:
            return True in proofs
        if is_dotted(text):
            return True  # No country writes the month first with dots.
        raise _OrderUnknown("no date in the file shows whether the day or the month comes first")

    @lazy_property
    def _proofs(self) -> dict[bool, str]:
        proofs: dict[bool, str] = {}
        for place, value in self._every_date():
            if isinstance(value, str) and (order := shows_day_first(value)) is not None:
                proofs.setdefault(order, f"{shown(value)} ({place})")
        return proofs

    def _fix(self, text: str) -> str:
        if self._chosen is None or shows_day_first(text) in (None, self._chosen):
            return _EXAMPLE
        return f"that does not fit --{'day' if self._chosen else 'month'}-first; {_EXAMPLE}"
