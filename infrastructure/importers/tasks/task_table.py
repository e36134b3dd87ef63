"""A table of tasks. It is surveyed first, since ids, parents and teams depend on other rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time
from decimal import Decimal
from itertools import count
from typing import NamedTuple

from mnemolog.domain.fields import NAME_CHARACTERS
from mnemolog.domain.language.words import normalize
from mnemolog.domain.work.items import Kind, Status, as_priority
from mnemolog.infrastructure.importers.dates import calendar_day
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
from mnemolog.infrastructure.importers.options import NOTE_FIELDS, TASK_FIELDS
from mnemolog.infrastructure.importers.spelling import keyword, name_key, truth, vocabulary
from mnemolog.infrastructure.importers.tables import (
    LIST_HEADERS,
    TASK_HEADERS,
    Columns,
    Row,
    find_table,
)

# What kind of item a row is, and how it stands, in the words of different trackers.


_KIND_WORDS: dict[Kind, str] = {
    "incident": "bug,bugs,incident,incidents,[system] incident,defect,outage,error,incidente,"
    "erro,defecto,defeito,bogue,anomalie,fehler,vorfall",
    "decision": "decision,decisão,entscheidung",
    "plan": "plan,plano,mind map",
    "action": "action,prepared action,acción,ação,aktion",
}
_STATUS_WORDS: dict[Status, str] = {
    "open": "open,to do,new,backlog,triage,not started,unstarted,planned,pending,reopened,ready,"
    "incomplete,not done,selected for development,on hold,waiting,por hacer,tareas por hacer,"
    "abierta,abierto,pendiente,a fazer,aberto,aberta,pendente,itens pendentes,tarefas pendentes,"
    "à faire,ouvert,offen,zu erledigen,aufgaben",
    "started": "started,in progress,doing,active,wip,in review,review,code review,testing,in test,"
    "qa,blocked,in development,en curso,en progreso,en revisión,em andamento,em progresso,"
    "em análise,en cours,in arbeit,in bearbeitung,wird ausgeführt",
    "done": "done,closed,resolved,complete,completed,finished,fixed,released,shipped,finalizada,"
    "finalizado,listo,hecho,hecha,cerrada,cerrado,resuelta,resuelto,completada,completado,"
    "terminada,terminado,concluído,concluída,itens concluídos,feito,fechado,resolvido,terminé,"
    "terminé(e),terminée,fini,fermé,résolu,fertig,erledigt,geschlossen,abgeschlossen",
    "cancelled": "cancelled,canceled,won't do,won't fix,will not do,duplicate,rejected,declined,"
    "abandoned,obsolete,invalid,not planned,cannot reproduce,cancelada,cancelado,duplicado,"
    "duplicada,rechazada,no se hará,descartada,não será feito,annulé,annulée,doublon,abgebrochen,"
    "abgelehnt,duplikat,storniert",
}
_KINDS = vocabulary(_KIND_WORDS)
_STATUSES = vocabulary(_STATUS_WORDS)
FINISHED: frozenset[Status] = frozenset({"done", "cancelled"})


def kind_of(row: Row) -> Kind:
    if row["kind"]:
        return _KINDS.get(keyword(row["kind"]), "task")
    # Linear and Asana have no types, and mark a bug with a label.
    labels = (label for cell in row.all("label") for label in cell.split(","))
    return "incident" if any(_KINDS.get(keyword(x)) == "incident" for x in labels) else "task"


class Statuses:
    def __init__(self, own: Mapping[str, Status]) -> None:
        self._own = {keyword(name): status for name, status in own.items()}

    def stated(self, row: Row) -> Status | None:
        """What the row says in words or with a tick; None if that leaves it to the dates."""
        if own := self._own.get(keyword(row["status"])):
            return own
        named = self._meaning(row["status"]) or self._meaning(row["category"])
        # Jira closes what will not be done as "Done" too, and tells them apart by resolution.
        resolution = self._meaning(row["resolution"])
        if named in (None, "done") and resolution in FINISHED:
            return resolution
        if named is None and truth(row["cancelled"]):
            return "cancelled"
        return named or ("done" if truth(row["finished"]) or truth(row["status"]) else None)

    def is_known(self, name: str) -> bool:
        return self._meaning(name) is not None or truth(name) is not None

    def _meaning(self, name: str) -> Status | None:
        word = keyword(name)
        return self._own.get(word) or _STATUSES.get(word)


class TeamsAndContexts:
    """Patterns are counted by team, so "Ops" and "OPS" must not be two of them."""

    def __init__(self) -> None:
        self._spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def survey(self, row: Row) -> None:
        for name in filter(None, _team_and_context(row)):
            self._spellings[name_key(name)][name] += 1

    def of(self, row: Row) -> tuple[str | None, str | None]:
        team, context = _team_and_context(row)
        return self._usual(team), self._usual(context)

    def respellings(self) -> Iterator[tuple[str, str]]:
        for counts in self._spellings.values():
            usual = _most_common(counts)
            yield from ((name, usual) for name in counts if name != usual)

    def _usual(self, name: str) -> str | None:
        return _most_common(self._spellings[name_key(name)]) if name else None


def _most_common(counts: Counter[str]) -> str:
    """A tie goes to the plainest spelling, so that the order of the rows does not decide."""
    return max(counts, key=lambda name: (counts[name], name.isascii(), -len(name), name))


def _team_and_context(row: Row) -> tuple[str, str]:
    team = _first_name(row, "team") or _first_name(row, "project")
    if "context" in row.columns:
        return team, _first_name(row, "context")
    others = (_first_name(row, field) for field in ("project", "section", "label"))
    return team, next((name for name in others if name and name_key(name) != name_key(team)), "")


def stand_in_context(row: Row, parent: str | None) -> str | None:
    """For a row with no context. Jira lists every sprint, and the first does not change."""
    if "context" in row.columns:
        return None
    names = [_first_name(row, field) for field in ("component", "sprint", "version")]
    parents = [_first_name(row, "parent title"), parent, _first_name(row, "parent")]
    name = next(filter(None, [*names, *parents]), None)
    return name and name[:NAME_CHARACTERS].strip()


def _first_name(row: Row, field: str) -> str:
    cell = row[field]
    if "," in cell and keyword(row.columns.name(field)) in LIST_HEADERS:
        cell = cell.partition(",")[0]
    return " ".join(cell.split())


# Which item each row is, and which item it names as its parent.


_SCIENTIFIC = re.compile(r"\d(?:[.,](\d+))?E\+(\d{1,2})", re.I)
_SPREADSHEET_ERROR = re.compile(r"#+|#(REF|VALUE|NAME|NUM|DIV/0|N/A)[!?]?")
_WHOLE_NUMBER = re.compile(r"\d+[.,]0|\d{1,3}([, ]\d{3})+|\d{1,3}(\.\d{3}){2,}")
_MAYBE_ROUNDED = re.compile(r"\d{11,}0")
_SURELY_ROUNDED = re.compile(r"\d{6,}0{6}")
_BEYOND_SPREADSHEETS = re.compile(r"\d{16,}")
"""A spreadsheet keeps fifteen digits of a number."""
_ZEROS_BEYOND_CHANCE = 5
_ISSUE_KEY = re.compile(r"[A-Z][A-Z0-9]*-\d+")


class _Sighting(NamedTuple):
    place: str
    id: str
    number: str
    title: str
    project: str
    created: date | None

    @property
    def mark(self) -> object:
        """What tells two items with one id apart."""
        return self.title, self.created


class Identities:
    """Survey every row, settle, then ask by the row's position among those surveyed."""

    def __init__(self) -> None:
        self._rows: list[_Sighting] = []
        self._ids: list[str] = []
        self._rows_of: defaultdict[str, list[int]] = defaultdict(list)
        self._by_name: defaultdict[str, set[str]] = defaultdict(set)
        self._by_number: dict[str, str] = {}
        self.ruined: list[str] = []
        """The places of the rows whose id was lost."""

    def survey(self, row: Row, title: str, created: date | None) -> None:
        number = _usable(row["number"])
        given = _usable(row["id"]) or number
        if not given and (row["id"] or row["number"]):
            self.ruined.append(row.place)
        project = row["team"] or row["project"]
        self._rows.append(_Sighting(row.place, given, number, title, project, created))

    def settle(self) -> None:
        rounded = self._rounded_ids()
        derived = Refs("row")
        for position, row in enumerate(self._rows):
            if row.id in rounded:
                self.ruined.append(row.place)
            final = row.id
            if not final or final in rounded:
                content = row.title.casefold(), row.project.casefold(), row.created
                final = derived.next_for(content)
            self._ids.append(final)
            self._rows_of[final].append(position)
            self._by_name[row.title].add(final)
            self._by_number[row.number] = final

    def id_at(self, position: int) -> str:
        item_id = self._ids[position]
        first = self._rows[self._rows_of[item_id][0]]
        if first.mark != self._rows[position].mark:
            fix = f"another item has it ({first.place}), so change one or pass --id-column"
            raise BadRow.value("the id", item_id, fix)
        return item_id

    def is_repeated_later(self, position: int) -> bool:
        mark = self._rows[position].mark
        latest_first = reversed(self._rows_of[self._ids[position]])
        return next(p for p in latest_first if self._rows[p].mark == mark) != position

    def name_of(self, item_id: str) -> str:
        """An item's title; its id if it has none or is not in the file."""
        positions = self._rows_of.get(item_id)
        return (self._rows[positions[-1]].title if positions else "") or item_id

    def parent_of(self, row: Row, own_id: str) -> str | None:
        """Jira names a parent by number or key, Linear by id and Asana by title."""
        if named := _usable(row["parent"]):
            found = named if named in self._rows_of else self._by_number.get(named)
            if found:
                return found if found != own_id else None
        for title in filter(None, (row["parent"], row["parent title"])):
            namesakes = self._by_name.get(" ".join(title.split()), set())
            if len(namesakes) <= 2 and len(others := namesakes - {own_id}) == 1:
                return others.pop()
        # A key is an id even if its item is in another export.
        return named if _ISSUE_KEY.fullmatch(named) else None

    def _rounded_ids(self) -> set[str]:
        """Long numbers whose last digits a spreadsheet turned into zeros."""
        owners: defaultdict[str, set[object]] = defaultdict(set)
        for row in self._rows:
            if _MAYBE_ROUNDED.fullmatch(row.id):
                owners[row.id].add(row.mark)
        shared = {item_id for item_id, items in owners.items() if len(items) > 1}
        long = {row.id for row in self._rows if _BEYOND_SPREADSHEETS.fullmatch(row.id)}
        all_end_in_zero = len(long) >= _ZEROS_BEYOND_CHANCE and long <= owners.keys()
        return shared | long if all_end_in_zero else shared


def _usable(cell: str) -> str:
    """The id as it was before a spreadsheet formatted it; "" if digits were lost."""
    if not cell:
        return ""
    text = normalize("NFKC", cell)
    if match := _SCIENTIFIC.fullmatch(text):
        is_exact = len(match[1] or "") == int(match[2])
        return f"{Decimal(text.replace(',', '.')):f}" if is_exact else ""
    if _WHOLE_NUMBER.fullmatch(text):
        text = re.sub(r"[.,]0$|\D", "", text)
    return "" if _SPREADSHEET_ERROR.fullmatch(text) or _SURELY_ROUNDED.fullmatch(text) else text


_PLAUSIBLE_YEARS = range(1990, 2100)


def doubts_about_dates(item: ItemEntry) -> Iterator[str]:
    later = {"due": item.due, "started": item.started, "finished": item.finished}
    for name, moment in later.items():
        if _is_before(moment, item.created):
            yield f"{name} before it was created"
    if _is_before(item.finished, item.started):
        yield "finished before it was started"
    if item.status in FINISHED and item.finished is None:
        yield f"{item.status}, with no date for that"
    moments = filter(None, (item.created, item.updated, *later.values()))
    if any(moment.year not in _PLAUSIBLE_YEARS for moment in moments):
        yield "a date before 1990 or after 2099"


def _is_before(moment: Moment | None, other: Moment | None) -> bool:
    return bool(moment and other and calendar_day(moment) < calendar_day(other))


_DATE_FIELDS = ("due", "created", "started", "finished", "cancelled", "updated")
_TICK_FIELDS = ("started", "finished", "cancelled")
"""In a list that people keep by hand, "Done" holds a tick as often as a date."""
_COLUMNS_OF = {
    "title": ("title", "description"),
    "team": ("team", "project"),
    "context": ("context", "project", "section", "label"),
    "due": ("due",),
    "parent": ("parent", "parent title"),
    "assignee": ("assignee",),
    "priority": ("priority",),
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
        self._kept = {f"metadata.{name}": name for name in file.options.metadata_columns}
        chosen = file.options.columns_among(TASK_FIELDS) | self._kept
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
        # Without a column of titles, the description is the title.
        if "title" not in self._columns or "description" not in self._columns:
            self._untold |= {"description"}
        if not self._kept:
            self._untold |= {"metadata"}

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
            assignee=_first_name(row, "assignee")[:NAME_CHARACTERS].strip() or None,
            priority=priority_of(row),
            description=description_of(row),
            metadata={name: row[field] for field, name in self._kept.items() if row[field]},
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


def priority_of(row: Row) -> str | int | None:
    cell = _first_name(row, "priority")[:NAME_CHARACTERS].strip()
    return as_priority(cell) if cell else None


def description_of(row: Row) -> str | None:
    return "\n".join(row["description"].splitlines()).strip() or None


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
    if "due" in columns or "finished" in columns or sample.headers & _TASK_ONLY_HEADERS:
        return True
    has_titles = "title" in columns or "title" in chosen
    return has_titles and "status" in columns and "text" not in sample.headers


TASKS = Format(
    name="tasks",
    read=lambda file: TaskTable(file).read(),
    suffixes=TABLE_SUFFIXES,
    matches_file=_is_task_table,
    has_columns=True,
)
