"""The two fields of the time control, read as people type them."""

import re

_POSITION = re.compile(r"(?:event\s*|#)?([0-9]{1,12}|[0-9]{1,3}(?:[, ][0-9]{3}){1,3})", re.I)
_YEAR_FIRST = re.compile(
    r"""(?P<year>[0-9]{4})
    (?:[-/.](?P<month>[0-9]{1,2})
      (?:[-/.](?P<day>[0-9]{1,2})
        (?:[T\s]+(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2}))?
    )?)?""",
    re.VERBOSE,
)
_LIKELY_YEARS = range(1900, 2200)
_LABELS = {"known": "Known up to", "now": "Clock"}


def read_clock(typed: str) -> str:
    """A date with the year first as an ISO time: `2017` and `2017-2` stand for their first day.

    Anything else is left for `as_of` to read or refuse, since `2/3/2017` could be either day.
    """
    match = _YEAR_FIRST.fullmatch(typed.strip())
    if not match:
        return typed
    month, day = int(match["month"] or 1), int(match["day"] or 1)
    hour, minute = int(match["hour"] or 0), int(match["minute"] or 0)
    return f"{match['year']}-{month:02}-{day:02}T{hour:02}:{minute:02}"


def read_known(typed: str, last: int) -> int | str:
    """An event's number, such as `1,498`, or a time. `2017` is a year only in a shorter log."""
    match = _POSITION.fullmatch(typed.strip())
    if not match:
        return read_clock(typed)
    position = int(re.sub("[, ]", "", match[1]))
    if position > last and position in _LIKELY_YEARS and typed.strip().isdecimal():
        return read_clock(typed)
    return position


def in_the_forms_words(message: str) -> str:
    """An error of `as_of` starts with its argument's name, for which the form has a label."""
    name, _, cause = message.partition(": ")
    return f"{_LABELS[name]}: {cause}" if name in _LABELS else message
