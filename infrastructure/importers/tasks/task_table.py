"""A table of tasks. It is surveyed first, since ids, parents and teams depend on other rows."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, time
from itertools import count

from mnemolog.domain.work.items import Status
from mnemolog.infrastructure.importers.columns import TASK_HEADERS, Columns, Row
from mnemolog.infrastructure.importers.dates import calendar_day
from mnemolog.infrastructure.importers.entries import (
    BadRow,
    Finding,
    ItemEntry,
    Moment,
    Notice,
    Skipped,
    guarded,
    shown,
)
from mnemolog.infrastructure.importers.files.text import InputFile
from mnemolog.infrastructure.importers.formats import TABLE_SUFFIXES, Format, Sample
from mnemolog.infrastructure.importers.options import NOTE_FIELDS, TASK_FIELDS
from mnemolog.infrastructure.importers.spelling import keyword, truth
from mnemolog.infrastructure.importers.tables import find_table
from mnemolog.infrastructure.importers.tasks.task_rows import (
    FINISHED,
    Identities,
    Statuses,
    TeamsAndContexts,
    doubts_about_dates,
    kind_of,
    stand_in_context,
)

_DATE_FIELDS = ("due", "created", "started", "finished", "cancelled", "updated")
_TICK_FIELDS = ("started", "finished", "cancelled")
"""In a list that people keep by hand, "Done" holds a tick as often as a date."""
_COLUMNS_OF = {
    "title": ("title", "description"),
    "team": ("team", "project"),
    "context": ("context", "project", "section", "label"),
    "due": ("due",),
    "parent": ("parent", "parent title"),
}
_TASK_ONLY_HEADERS = frozenset({"task", "taskid", "taskname", "issuekey"})
_RUINED_ID = (
    "a spreadsheet ruined the id, so the item is known by its title, team and creation date; "
    "import the original export to keep its id"
)

_Dates = dict[str, Moment | None]


class TaskTable:
    """One pass over a table. A tracker with ways of its own has a subclass."""

    headers: Mapping[str, str] = TASK_HEADERS
    has_creation_in_id = False

    def __init__(self, file: InputFile) -> None:
        self._table = find_table(file)
        chosen = file.options.columns_among(TASK_FIELDS)
        self._columns = Columns(self._table.header, self.headers, chosen)
        if not any(field in self._columns for field in ("title", "description", "id")):
            raise self._columns.lacks("of titles", "name it with --title-column")
        self._dates = self._table.dates(self._columns, *_DATE_FIELDS)
        self._statuses = Statuses(file.options.statuses)
        self._identities = Identities()
        self._groups = TeamsAndContexts()
        self._doubts: list[Notice] = []
        self._untold = frozenset(
            field
            for field, names in _COLUMNS_OF.items()
            if not any(n in self._columns for n in names)
        )

    def read(self) -> Iterator[Finding]:
        self._survey()
        yield from self._column_notices()
        positions = count()
        for row in self._table.rows(self._columns):
            if isinstance(row, Row):
                yield from guarded(row.place, self._row(row, next(positions)))
            else:
                yield row
        yield from self._doubts

    def _survey(self) -> None:
        for row in self._table.data(self._columns):
            self._survey_row(row)
        self._identities.settle()
        self._doubts += [Notice(place, _RUINED_ID) for place in self._identities.ruined]

    def _survey_row(self, row: Row) -> None:
        created = None
        with suppress(BadRow):  # It is reported when the row is read.
            created = self._date(row, "created")
        self._identities.survey(row, _title(row), created and calendar_day(created))
        self._groups.survey(row)

    def _column_notices(self) -> Iterator[Notice]:
        place, columns = self._table.header.place, self._columns
        if "title" not in columns:
            yield Notice(place, "no column of titles; see --title-column")
        if "id" not in columns and "number" not in columns:
            yield Notice(place, "no id column, so a renamed item is a new one; see --id-column")
        if "due" not in columns:
            yield Notice(place, "no column of due dates, so nothing is late; see --due-column")
        if "created" not in columns and not self.has_creation_in_id:
            yield Notice(place, "no column of creation dates; see --created-column")
        if "status" not in columns and "finished" not in columns:
            yield Notice(place, "no status or completion column; see --status-column")
        for rare, usual in self._groups.respellings():
            yield Notice(place, f"{shown(rare)} is read as {shown(usual)}")

    def _row(self, row: Row, position: int) -> Iterator[Finding]:
        if not (_title(row) or row["id"] or row["number"]):
            yield Skipped(row.place, "neither a title nor an id")
            return
        item = self._item(row, position)
        if self._identities.is_repeated_later(position):
            yield Skipped(row.place, "a later row has the same item")
            return
        self._doubts += [Notice(row.place, doubt) for doubt in doubts_about_dates(item)]
        yield item

    def _item(self, row: Row, position: int) -> ItemEntry:
        dates = {field: self._date(row, field) for field in _DATE_FIELDS}
        item_id = self._identities.id_at(position)
        status = self._status(row, dates)
        team, context = self._groups.of(row)
        parent = self._parent(row, item_id)
        stand_in = None
        if context is None:
            stand_in = stand_in_context(row, parent and self._identities.name_of(parent))
        return ItemEntry(
            place=row.place,
            kind=kind_of(row),
            id=item_id,
            title=_title(row) or None,
            team=team,
            context=context or stand_in,
            due=_due(dates["due"]),
            parent=parent,
            status=status,
            created=dates["created"],
            started=dates["started"],
            finished=_finished(status, dates),
            updated=dates["updated"],
            untold=self._untold - {"context"} if stand_in else self._untold,
            has_stand_in_context=stand_in is not None,
        )

    def _date(self, row: Row, field: str) -> Moment | None:
        cell = row[field]
        if not cell or (field in _TICK_FIELDS and truth(cell) is not None):
            return None
        return self._dates.read(row.place, row.columns.name(field), cell)

    def _status(self, row: Row, dates: _Dates) -> Status:
        status = self._statuses.stated(row) or _status_by_dates(row, dates)
        if row["status"] and not self._statuses.is_known(row["status"]):
            unknown = f"the status {shown(row['status'])} is unknown, and read as {status}"
            self._doubts.append(Notice(row.place, f"{unknown}; --status NAME=STATUS changes that"))
        if status not in FINISHED and dates["finished"]:
            self._doubts.append(
                Notice(row.place, f"{status} despite a completion date, which is left out")
            )
        return status

    def _parent(self, row: Row, item_id: str) -> str | None:
        parent = self._identities.parent_of(row, item_id)
        if parent is None and (row["parent"] or row["parent title"]):
            self._doubts.append(
                Notice(row.place, "the parent matches no row, or several, and is left out")
            )
        return parent


def _title(row: Row) -> str:
    return " ".join(row["title" if "title" in row.columns else "description"].split())


def _status_by_dates(row: Row, dates: _Dates) -> Status:
    if dates["cancelled"]:
        return "cancelled"
    if dates["finished"]:
        return "done"
    return "started" if dates["started"] or truth(row["started"]) else "open"


def _finished(status: Status, dates: _Dates) -> Moment | None:
    if status == "cancelled":
        return dates["cancelled"] or dates["finished"]
    return dates["finished"] if status == "done" else None


def _due(due: Moment | None) -> Moment | None:
    """Jira and Linear write a due day as its midnight, which would make it late a day early."""
    if not isinstance(due, datetime):
        return due
    readings = [due, due.astimezone(UTC)] if due.tzinfo else [due]
    return next((moment.date() for moment in readings if moment.time() == time()), due)


def _is_task_table(sample: Sample) -> bool:
    chosen = sample.file.options.columns.keys()
    if sample.table is None or chosen - set(TASK_FIELDS):
        return False
    if chosen - set(NOTE_FIELDS):
        return True
    columns = Columns(sample.table.header, TASK_HEADERS, {})
    headers = set(map(keyword, sample.table.header.values))
    if "due" in columns or "finished" in columns or headers & _TASK_ONLY_HEADERS:
        return True
    has_titles = "title" in columns or "title" in chosen
    return has_titles and "status" in columns and "text" not in headers


TASKS = Format(
    name="tasks",
    read=lambda file: TaskTable(file).read(),
    suffixes=TABLE_SUFFIXES,
    matches_file=_is_task_table,
    has_columns=True,
)
