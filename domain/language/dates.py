"""Reads the dates that a text names, outright or relative to its own day."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import MAXYEAR, MINYEAR, date
from typing import NamedTuple

from mnemolog.domain.language.spans import Span

Days = tuple[int, int]
"""The first and the last day of a period, both included."""


def _numbered(listing: str, start: int) -> dict[str, int]:
    groups = enumerate(listing.split(";"), start)
    return {name: number for number, group in groups for name in group.split()}


MONTHS = _numbered(
    "january janeiro; february fevereiro; march marco; april abril; may maio; june junho;"
    "july julho; august agosto; september setembro; october outubro; november novembro;"
    "december dezembro",
    start=1,
)
SHORT_MONTHS = _numbered(
    "jan; feb fev; mar; apr abr; mai; jun; jul; aug; sep sept; oct; nov; dec", 1
)
WEEKDAYS = _numbered(
    "monday segunda; tuesday tues terca; wednesday quarta; thursday thurs quinta;"
    "friday fri sexta; saturday sabado; sunday domingo",
    start=0,
)
NUMBERS = _numbered(
    "a an one um uma; two dois duas; three tres; four quatro; five cinco; six seis; seven sete;"
    "eight oito; nine nove; ten dez; eleven onze; twelve doze",
    start=1,
)
UNITS = {
    name: unit
    for unit, names in {
        "day": "day days dia dias",
        "week": "week weeks semana semanas",
        "weekend": "weekend weekends",
        "month": "month months mes meses",
        "year": "year years ano anos",
    }.items()
    for name in names.split()
}
# By the month in which each begins. English names are read as north of the equator.
SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}

_SATURDAY = 5


def weekday(day: int) -> int:
    return (day - 1) % 7


def months(year: int, month: int, count: int = 1) -> Days:
    """That many months from the given one, which may lie outside 1 to 12."""

    def first_day(number: int) -> int:
        return date(year + (number - 1) // 12, (number - 1) % 12 + 1, 1).toordinal()

    return first_day(month), first_day(month + count) - 1


def shifted(today: int, unit: str, steps: int) -> Days:
    """The day, week, weekend, month or year that lies so many steps from today's."""
    if unit == "day":
        return today + steps, today + steps
    if unit in ("week", "weekend"):
        monday = today - weekday(today) + 7 * steps
        return monday + (_SATURDAY if unit == "weekend" else 0), monday + 6
    now = date.fromordinal(today)
    if unit == "month":
        return months(now.year, now.month + steps)
    return months(now.year + steps, 1, 12)


# A question that gives no year may mean any of the last few.
YEARS_BACK = 5

_NEAR_DAYS = {
    **dict.fromkeys(["day before yesterday", "anteontem"], -2),
    **dict.fromkeys(["yesterday", "last night", "ontem"], -1),
    **dict.fromkeys(["today", "tonight", "this morning", "this evening", "hoje"], 0),
    **dict.fromkeys(["tomorrow", "amanha"], 1),
    **dict.fromkeys(["day after tomorrow", "depois de amanha"], 2),
}
_STEPS = {
    **dict.fromkeys(["last", "past", "passado", "passada", "ultimo", "ultima"], -1),
    **dict.fromkeys(["this", "este", "esta", "neste", "nesta", "nesse", "nessa"], 0),
    **dict.fromkeys(["next", "coming", "proximo", "proxima", "que vem"], 1),
}
_VAGUE_NUMBERS = dict.fromkeys(["few", "couple of", "couple", "several", "alguns", "algumas"], 3)
_ALL_MONTHS = MONTHS | SHORT_MONTHS


def _any(names: Iterable[str]) -> str:
    return "|".join(sorted(names, key=lambda name: (-len(name), name)))


_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|o)?"
_MONTH = rf"(?P<month>{_any(_ALL_MONTHS)})"
_OF_YEAR = rf"(?:\.?,? ?(?:of |de )?{_YEAR})"
_COUNT = rf"(?P<count>\d{{1,3}}|{_any(NUMBERS | _VAGUE_NUMBERS)})"
_UNIT = rf"(?P<unit>fim de semana|{_any(UNITS)})"
_STEP = rf"(?P<step>{_any(_STEPS)})"
_WEEKDAY = rf"(?P<weekday>{_any(WEEKDAYS)})(?:[- ]feira)?"
_SEASON = rf"(?P<season>{_any(SEASONS)})"
_DURING = "(?:in|during|of|since|until|by|early|late|mid|last|next|this|em|de|desde|ate)[ -]"

Parts = dict[str, str]
Reader = Callable[[Parts, int], list[Days]]


class DateMention(NamedTuple):
    span: Span
    readings: list[Days]
    """Every period that the words may mean."""


def mentions(folded: str, words: Iterable[str], today: int, *, any_year: bool) -> list[DateMention]:
    """The dates in a folded text. One without a year is the nearest, unless `any_year`."""
    cues = _CUES.intersection(words)
    found: list[DateMention] = []
    for needs, pattern, read in _FORMS if cues else ():
        if needs.isdisjoint(cues):
            continue
        matches = list(pattern.finditer(folded))
        for match in matches:
            if readings := _readings(match, read, today, any_year):
                found.append(DateMention(match.span(), readings))
        # Blank them, so that "9 March 2021" is not read again as "March 2021".
        folded = pattern.sub(lambda match: "_" * len(match[0]), folded) if matches else folded
    return found


def _readings(match: re.Match[str], read: Reader, today: int, any_year: bool) -> list[Days]:
    parts = {name: part for name, part in match.groupdict().items() if part}
    try:
        readings = read(parts, today)
    except (ValueError, OverflowError):  # Beyond the calendar.
        return []
    yearless = "month" in parts and "year" not in parts
    return _nearest(readings, today) if readings and yearless and not any_year else readings


def _nearest(readings: list[Days], today: int) -> list[Days]:
    return [min(readings, key=lambda days: max(days[0] - today, today - days[1]))]


def _years(parts: Parts, today: int) -> range:
    if "year" in parts:
        return range(int(parts["year"]), int(parts["year"]) + 1)
    year = date.fromordinal(today).year
    return range(max(year - YEARS_BACK, MINYEAR), min(year + 2, MAXYEAR))


def _days(years: Iterable[int], month: int, day: int) -> list[Days]:
    found = []
    for year in years:
        with suppress(ValueError):
            found.append((date(year, month, day).toordinal(),) * 2)
    return found


def _full_date(parts: Parts, today: int) -> list[Days]:
    month = _ALL_MONTHS.get(parts["month"]) or int(parts["month"])
    return _days(_years(parts, today), month, int(parts["day"]))


def _either_order(parts: Parts, today: int) -> list[Days]:
    years, first, second = _years(parts, today), int(parts["first"]), int(parts["second"])
    return sorted({*_days(years, first, second), *_days(years, second, first)})


def _month(parts: Parts, today: int) -> list[Days]:
    return [months(year, _ALL_MONTHS[parts["month"]]) for year in _years(parts, today)]


def _season(parts: Parts, today: int) -> list[Days]:
    seasons = [months(year, SEASONS[parts["season"]], 3) for year in _years(parts, today)]
    step = _STEPS.get(parts.get("step", ""))
    if step == -1:
        return [days for days in seasons if days[1] < today][-1:]
    if step == 1:
        return [days for days in seasons if days[0] > today][:1]
    return _nearest(seasons, today)


def _year(parts: Parts, _today: int) -> list[Days]:
    return [months(int(parts["year"]), 1, 12)]


def _near_day(parts: Parts, today: int) -> list[Days]:
    return [shifted(today, "day", _NEAR_DAYS[parts["near"]])]


def _ago(parts: Parts, today: int) -> list[Days]:
    count, unit = parts["count"], UNITS.get(parts["unit"], "weekend")
    if vague := _VAGUE_NUMBERS.get(count):
        return [(shifted(today, unit, -vague - 1)[0], shifted(today, unit, -vague + 1)[1])]
    return [shifted(today, unit, -(NUMBERS.get(count) or int(count)))]


def _stepped(parts: Parts, today: int) -> list[Days]:
    return [shifted(today, UNITS.get(parts["unit"], "weekend"), _STEPS[parts["step"]])]


def _weekday(parts: Parts, today: int) -> list[Days]:
    ahead = (WEEKDAYS[parts["weekday"]] - weekday(today)) % 7
    step = _STEPS.get(parts.get("step", ""))
    if step is None:  # The tense would tell whether it is past, and the tense is not read.
        return [(today + ahead - 7, today + ahead - 7), (today + ahead, today + ahead)]
    return [shifted(today, "day", {-1: ahead - 7, 0: ahead, 1: ahead or 7}[step])]


def _form(
    needs: Iterable[str], pattern: str, read: Reader
) -> tuple[frozenset[str], re.Pattern[str], Reader]:
    """A pattern is only tried on a text that has one of the words it needs."""
    return frozenset(needs), re.compile(rf"\b(?:{pattern})\b"), read


_YEARS = [str(year) for year in range(1900, 2100)]
_FORMS = (
    _form(_YEARS, rf"{_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?:t\d\d)?", _full_date),
    _form(_YEARS, rf"(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]{_YEAR}", _either_order),
    _form(_ALL_MONTHS, rf"{_DAY} (?:of |de )?{_MONTH}{_OF_YEAR}?", _full_date),
    _form(_ALL_MONTHS, rf"{_MONTH}\.? (?:the )?{_DAY}\b{_OF_YEAR}?", _full_date),
    _form(_ALL_MONTHS, rf"{_MONTH}{_OF_YEAR}", _month),
    _form(MONTHS, rf"{_DURING}(?P<month>{_any(MONTHS)})(?!'s)", _month),
    _form(SEASONS, rf"{_SEASON}{_OF_YEAR}", _season),
    _form(SEASONS, rf"(?:{_STEP}|(?:in|during|over)(?: the)?) {_SEASON}", _season),
    _form(_YEARS, rf"{_DURING}{_YEAR}", _year),
    _form([name.split()[-1] for name in _NEAR_DAYS], rf"(?P<near>{_any(_NEAR_DAYS)})", _near_day),
    _form(["ago", "atras"], rf"{_COUNT} {_UNIT} (?:ago|atras)", _ago),
    _form(["ha", "faz"], rf"(?:ha|faz) {_COUNT} {_UNIT}", _ago),
    _form(["passado", "passada", "vem"], rf"{_UNIT} {_STEP}", _stepped),
    _form(["passado", "passada", "vem"], rf"{_WEEKDAY} {_STEP}", _weekday),
    _form(UNITS.keys() - {"day", "days"}, rf"(?:this )?{_STEP} {_UNIT}(?! of| de )", _stepped),
    _form(WEEKDAYS, rf"(?:{_STEP}|on|na|no) {_WEEKDAY}", _weekday),
)
_CUES = frozenset(cue for needs, _, _ in _FORMS for cue in needs)
