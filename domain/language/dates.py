"""Reads the dates that a text names, outright or relative to its own day."""

import re
import string
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import MAXYEAR, MINYEAR, date
from functools import cache, lru_cache
from typing import NamedTuple, TypeVar

from mnemolog.domain.language.lexicon import Calendar, Lexicon, any_case
from mnemolog.domain.language.lexicons import LEXICONS, in_any_language
from mnemolog.domain.language.questions import language_of
from mnemolog.domain.language.spans import Span, substitute
from mnemolog.domain.language.terms import WHOLE_WORDS, search_form, words

Days = tuple[int, int]
"""The first and the last day of a period, both included."""


_Meaning = TypeVar("_Meaning")


def _folded(table: Mapping[str, _Meaning]) -> dict[str, _Meaning]:
    """With a space for each hyphen. Patterns take either."""
    return {search_form(name).replace("-", " "): meaning for name, meaning in table.items()}


def _in_any_language(table: Callable[[Calendar], Mapping[str, _Meaning]]) -> dict[str, _Meaning]:
    pooled: dict[str, _Meaning] = {}
    for lexicon in reversed(LEXICONS):
        pooled |= _folded(table(lexicon.calendar))
    return pooled


MONTHS = _in_any_language(lambda calendar: calendar.months)
MONTH_SPELLINGS = _in_any_language(
    lambda calendar: {**calendar.months, **calendar.short_months, **calendar.column_months}
)
WEEKDAYS = _in_any_language(lambda calendar: calendar.weekdays)
SEASONS = _in_any_language(lambda calendar: calendar.seasons)
UNITS = _in_any_language(lambda calendar: calendar.units)
NUMBERS = _folded({name: n for lexicon in LEXICONS for name, n in lexicon.numbers.items()})
_NEAR_DAYS = _in_any_language(lambda calendar: calendar.near_days)
_STEPS = _in_any_language(lambda calendar: {**calendar.steps, **calendar.steps_after})
_NO_DAY_SOMEWHERE = in_any_language(lambda each: each.questions.function_words & _NEAR_DAYS.keys())
"""As "hier", which is yesterday in French and "here" in German."""

_A_FEW = 3
_ASCII_LETTERS = frozenset(string.ascii_lowercase)
_REACH = 36
"""No date runs further than this many characters from the word that gives it away."""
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

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|o)?"
_YEARS = frozenset(str(year) for year in range(1900, 2100))

Parts = dict[str, str]
Reader = Callable[[Parts, int], list[Days]]


class DateMention(NamedTuple):
    span: Span
    readings: list[Days]
    """Every period that the words may mean."""


def mentions(folded: str, said: Sequence[str], today: int, *, any_year: bool) -> list[DateMention]:
    """The dates in a folded text. One without a year is the nearest, unless `any_year`."""
    if not (cues := _CUES.intersection(said)):
        return []
    if not cues.isdisjoint(_NO_DAY_SOMEWHERE) and (language := language_of(said)):
        cues -= language.questions.function_words & _NO_DAY_SOMEWHERE
    found: list[DateMention] = []
    places = {cue: _places(cue, folded) for cue in cues}
    for needs, pattern, read in _forms_for(cues):
        matches = _around(pattern, folded, [at for cue in needs & cues for at in places[cue]])
        for match in matches:
            if readings := _readings(match, read, today, any_year):
                found.append(DateMention(match.span(), readings))
        if matches:  # Blank them, so that "9 March 2021" is not read again as "March 2021".
            folded = substitute(folded, [(match.span(), "_" * len(match[0])) for match in matches])
    return found


@lru_cache(maxsize=1024)
def _forms_for(cues: frozenset[str]) -> list["_Form"]:
    return [form for form in _FORMS if not cues.isdisjoint(form.needs)]


def _places(word: str, text: str) -> list[int]:
    places = []
    at = text.find(word)
    while at >= 0:
        beside = text[max(0, at - 1) : at] + text[at + len(word) : at + len(word) + 1]
        if not word.isascii() or _ASCII_LETTERS.isdisjoint(beside):
            places.append(at)
        at = text.find(word, at + 1)
    return places


def _around(pattern: re.Pattern[str], text: str, places: list[int]) -> list[re.Match[str]]:
    """The matches that cover one of the places. The rest of a long text is not searched."""
    if len(places) * _REACH > len(text):
        return list(pattern.finditer(text))
    matches = []
    done = 0
    for at in sorted(places):
        for match in pattern.finditer(text, max(done, at - _REACH), at + _REACH):
            if match.start() <= at < match.end():
                matches.append(match)
                done = match.end()
    return matches


def _readings(match: re.Match[str], read: Reader, today: int, any_year: bool) -> list[Days]:
    parts = {name: part.replace("-", " ") for name, part in match.groupdict().items() if part}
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
    month = MONTH_SPELLINGS.get(parts["month"]) or int(parts["month"])
    return _days(_years(parts, today), month, int(parts["day"]))


def _either_order(parts: Parts, today: int) -> list[Days]:
    years, first, second = _years(parts, today), int(parts["first"]), int(parts["second"])
    return sorted({*_days(years, first, second), *_days(years, second, first)})


def _month(parts: Parts, today: int) -> list[Days]:
    return [months(year, MONTH_SPELLINGS[parts["month"]]) for year in _years(parts, today)]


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
    unit = UNITS[parts["unit"]]
    if "a_few" in parts:
        return [(shifted(today, unit, -_A_FEW - 1)[0], shifted(today, unit, -_A_FEW + 1)[1])]
    count = parts.get("count", "1")
    return [shifted(today, unit, -(NUMBERS[count] if count in NUMBERS else int(count)))]


def _stepped(parts: Parts, today: int) -> list[Days]:
    return [shifted(today, UNITS[parts["unit"]], _STEPS[parts["step"]])]


def _weekday(parts: Parts, today: int) -> list[Days]:
    ahead = (WEEKDAYS[parts["weekday"]] - weekday(today)) % 7
    step = _STEPS.get(parts.get("step", ""))
    if step is None:  # The tense would tell whether it is past, and the tense is not read.
        return [(today + ahead - 7, today + ahead - 7), (today + ahead, today + ahead)]
    return [shifted(today, "day", {-1: ahead - 7, 0: ahead, 1: ahead or 7}[step])]


class _Form(NamedTuple):
    needs: frozenset[str]
    """The pattern is tried only on a text that has one of these words."""
    pattern: re.Pattern[str]
    read: Reader


_NEVER = "(?!)"


def _form(needs: Iterable[str], pattern: str, read: Reader) -> _Form:
    return _Form(frozenset(map(_last_word, needs)) - {""}, any_case(pattern, WHOLE_WORDS), read)


@cache
def _last_word(name: str) -> str:
    return "".join(words(search_form(name))[-1:])


def _any(names: Iterable[str]) -> str:
    longest_first = sorted(_folded(dict.fromkeys(names)), key=lambda name: (-len(name), name))
    return "|".join(longest_first).replace(" ", "[ -]") or _NEVER


def _either(alternatives: str) -> str:
    return f"(?:{alternatives or _NEVER})"


def _forms_of(lexicon: Lexicon) -> list[_Form]:
    """A language's ways of naming a date, the fullest first."""
    calendar = lexicon.calendar
    month_names = [*calendar.months, *calendar.short_months]
    month = f"(?P<month>{_any(month_names)})"
    of = _either(calendar.of)
    of_year = rf"(?:\.?,? ?(?:{of} )?{_YEAR})"
    during = f"{_either(calendar.during)}[ -]"
    season = f"(?P<season>{_any(calendar.seasons)})"
    day_name = f"(?P<weekday>{_any(calendar.weekdays)})"
    unit = f"(?P<unit>{_any(calendar.units)})"
    step = f"(?P<step>{_any(calendar.steps)})"
    step_after = f"(?P<step>{_any(calendar.steps_after)})"
    count = rf"(?P<count>\d{{1,3}}|{_any(lexicon.numbers)})"
    so_many = f"(?:{count}|{_either(calendar.one)}|(?P<a_few>{_either(calendar.a_few)})) ?{unit}"
    before = calendar.ago_before
    # "My last day" is no date.
    periods = [name for name in calendar.units if calendar.units[name] != "day"]
    period = f"(?P<unit>{_any(periods)})"
    return [
        _form(month_names, rf"{_DAY} (?:{of} )?{month}{of_year}?", _full_date),
        _form(month_names, rf"{month}\.? (?:the )?{_DAY}\b{of_year}?", _full_date),
        _form(month_names, f"{month}{of_year}", _month),
        _form(calendar.months, f"{during}(?P<month>{_any(calendar.months)})(?!'s)", _month),
        _form(calendar.seasons, f"{season}{of_year}", _season),
        _form(calendar.seasons, f"(?:{step}|{_either(calendar.in_season)}) {season}", _season),
        _form(_YEARS if calendar.during else (), f"{during}{_YEAR}", _year),
        _form(calendar.near_days, f"(?P<near>{_any(calendar.near_days)})", _near_day),
        _form(calendar.ago_after.split("|"), f"{so_many} ?{_either(calendar.ago_after)}", _ago),
        _form(calendar.units if before else (), f"{_either(before)} {so_many}", _ago),
        _form(calendar.steps_after, f"{unit} {step_after}", _stepped),
        _form(calendar.steps_after, f"{day_name} {step_after}", _weekday),
        _form(periods, f"{step} ?{period}(?! {of} )", _stepped),
        _form(calendar.weekdays, f"(?:{step}|{_either(calendar.on_weekday)}) {day_name}", _weekday),
    ]


_FORMS = (
    _form(_YEARS, rf"{_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?:t\d\d)?", _full_date),
    _form(_YEARS, rf"(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]{_YEAR}", _either_order),
    # Each form in every language, before the next form in any.
    *(
        form
        for alike in zip(*map(_forms_of, LEXICONS), strict=True)
        for form in alike
        if form.needs
    ),
)
_CUES = frozenset(cue for form in _FORMS for cue in form.needs)
