"""The dates of one file, with the order of day and month settled once for all of them."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.lazy import lazy_property
from mnemolog.domain.limits import YEARS
from mnemolog.infrastructure.importers.bad_rows import BadRow, shown
from mnemolog.infrastructure.importers.dates import is_dotted, parse_moment, shows_day_first
from mnemolog.infrastructure.importers.entries import Moment
from mnemolog.infrastructure.importers.spelling import is_placeholder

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
