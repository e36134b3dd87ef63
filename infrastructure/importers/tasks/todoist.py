"""A Todoist project as CSV, alone or in a backup's zip. The file is named after the project.

The project is the team, and the section or first label is the context. A date such as "every
monday" gives no due date. Comments are skipped.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from mnemolog.infrastructure.importers.dates import calendar_day, parse_moment
from mnemolog.infrastructure.importers.entries import (
    BadRow,
    Finding,
    ItemEntry,
    Moment,
    Notice,
    Refs,
    Skipped,
    guarded,
    shown,
)
from mnemolog.infrastructure.importers.files.text import InputFile
from mnemolog.infrastructure.importers.formats import TABLE_SUFFIXES, Format, Sample
from mnemolog.infrastructure.importers.spelling import keyword, name_key
from mnemolog.infrastructure.importers.tables import Columns, Row, find_table
from mnemolog.infrastructure.importers.tasks.task_table import description_of, priority_of

_COLUMNS = ("type", "content", "indent", "date", "deadline", "timezone", "description", "priority")
_HEADERS = {name: name for name in _COLUMNS} | {"responsible": "assignee"}
_LEFT_OUT = {"note": "a comment on a task", "meta": "a setting of the project"}
_NAME_ENDINGS = re.compile(r"(?: \[\w+\])?(?: ?\(\d+\))?$")
"""A backup adds the project's id, and a browser a number to a second download."""
_LABEL = re.compile(r"(?:^|\s)@(\w[\w/-]*)(?=\s|$)")
_INDENT = re.compile(r"(\d{1,2})(?:[.,]0+)?")
_DAYS_AHEAD = {"yesterday": -1, "today": 0, "tomorrow": 1}
_WITHOUT_YEAR = re.compile(
    r"(?P<day>\d\d?(?:st|nd|rd|th)?[-. ]+[^\W\d]+|[^\W\d]+[-. ]+\d\d?(?:st|nd|rd|th)?)\.?"
    r"(?P<time> .*)?"
)


class _Project:
    """Walks the rows, and keeps the section and the tasks above the present one."""

    def __init__(self, file: InputFile) -> None:
        self._file = file
        self._table = find_table(file)
        self._columns = Columns(self._table.header, _HEADERS, {})
        if "content" not in self._columns or "type" not in self._columns:
            raise self._columns.lacks("named TYPE or CONTENT", "export the project again")
        self._dates = self._table.dates(self._columns, "date", "deadline")
        self._name = _NAME_ENDINGS.sub("", file.path.stem).strip() or file.path.stem
        self._ids = Refs("todoist")
        self._section: str | None = None
        self._above: dict[int, ItemEntry] = {}

    def read(self) -> Iterator[Finding]:
        for row in self._table.rows(self._columns):
            yield from guarded(row.place, self._row(row)) if isinstance(row, Row) else [row]

    def _row(self, row: Row) -> Iterator[Finding]:
        kind = keyword(row["type"])
        if kind == "section":
            self._section, self._above = " ".join(row["content"].split()) or None, {}
        elif kind in _LEFT_OUT:
            yield Skipped(row.place, _LEFT_OUT[kind])
        elif not row["content"]:
            yield Skipped(row.place, "no title")
        elif kind != "task":
            raise BadRow.value("TYPE", row["type"], "write task, section or note")
        else:
            yield from self._task(row)

    def _task(self, row: Row) -> Iterator[Finding]:
        if not (indent := _INDENT.fullmatch(row["indent"] or "1")):
            raise BadRow.value("INDENT", row["indent"], "write 1 for a task and 2 for one below it")
        depth = int(indent[1])
        self._above = {level: task for level, task in self._above.items() if level < depth}
        parent = next(reversed(self._above.values()), None)
        title = " ".join((_LABEL.sub("", row["content"]) or row["content"]).split())
        labels = _LABEL.findall(row["content"])
        inherited = parent.context if parent else None
        due, doubt = self._due(row)
        if doubt:
            yield Notice(row.place, doubt)
        self._above[depth] = ItemEntry(
            place=row.place,
            kind="task",
            id=self._ids.next_for([name_key(self._name), parent and parent.id, name_key(title)]),
            title=title,
            team=self._name,
            context=self._section or next(iter(labels), None) or inherited,
            due=due,
            parent=parent.id if parent else None,
            assignee=_NAME_ENDINGS.sub("", row["assignee"]) or None,
            priority=priority_of(row),
            description=description_of(row),
            untold=frozenset({"metadata"}),
        )
        yield self._above[depth]

    def _due(self, row: Row) -> tuple[Moment | None, str | None]:
        """A date is written as it was typed, so it may lack its year, or be no single day."""
        field = "deadline" if row["deadline"] else "date"
        doubt = None
        try:
            due = self._dates.read(row.place, field.upper(), row[field])
        except BadRow:
            due = _near(row[field], self._file.saved)
            if due is None:
                return None, f"{shown(row[field])} is not one date, so the task has no due date"
            doubt = "a date without a year is read as the nearest to the day the file was saved"
        if isinstance(due, datetime) and not due.tzinfo and row["timezone"]:
            with suppress(ZoneInfoNotFoundError, ValueError, OSError):  # The space's zone serves.
                due = due.replace(tzinfo=ZoneInfo(row["timezone"]))
        return due, doubt


def _near(text: str, saved: date) -> Moment | None:
    """A date such as "9 Feb 14:00" or "tomorrow", as it was meant on the day `saved`."""
    word, _, time = text.partition(" ")
    if word.lower() in _DAYS_AHEAD:
        spellings = [f"{saved + timedelta(days=_DAYS_AHEAD[word.lower()])} {time}"]
    elif match := _WITHOUT_YEAR.fullmatch(text):
        years = (saved.year + step for step in (0, 1, -1))
        spellings = [f"{match['day']} {year}{match['time'] or ''}" for year in years]
    else:
        return None
    moments = []
    for spelling in spellings:
        with suppress(ValueError, OverflowError):
            moments.append(parse_moment(spelling, lambda: True))
    return min(moments, key=lambda moment: abs(calendar_day(moment) - saved), default=None)


def _is_todoist(sample: Sample) -> bool:
    return {"type", "content", "indent"} <= sample.headers and not sample.file.options.columns


TODOIST = Format(
    name="todoist",
    read=lambda file: _Project(file).read(),
    suffixes=TABLE_SUFFIXES,
    matches_file=_is_todoist,
)
