"""What the rows of a task export say: their kind, status, team and identity."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from mnemolog.domain.fields import NAME_CHARACTERS
from mnemolog.domain.language.words import normalize
from mnemolog.domain.work.items import Kind, Status
from mnemolog.infrastructure.importers.columns import LIST_HEADERS, Row
from mnemolog.infrastructure.importers.dates import calendar_day
from mnemolog.infrastructure.importers.entries import BadRow, ItemEntry, Moment, Refs
from mnemolog.infrastructure.importers.spelling import keyword, name_key, truth, vocabulary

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


# The team and the context of a row.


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
            keeps_id = row.id and row.id not in rounded
            final = row.id if keeps_id else derived.next_for(_content(row))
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


def _content(row: _Sighting) -> object:
    return row.title.casefold(), row.project.casefold(), row.created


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
