"""The table in a CSV file or workbook: its header, which column holds which field, and its rows."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.language.words import normalize
from mnemolog.infrastructure.importers.dates import FileDates
from mnemolog.infrastructure.importers.entries import Notice, Skipped, Unreadable, shown
from mnemolog.infrastructure.importers.files.grids import (
    Cells,
    Grid,
    delimited_grids,
    workbook_grids,
)
from mnemolog.infrastructure.importers.files.text import Container, InputFile, empty_file
from mnemolog.infrastructure.importers.spelling import keyword, vocabulary

# The headers that each field goes by, the best first.
# They cover Asana, Jira and Linear, in English, Spanish, Portuguese, French and German.
_TITLE = "title,título,titre,titel"
_TEXT = "text,note,memory,content,body,message,texto,nota,contenido,conteúdo,texte,notiz,inhalt"
_DESCRIPTION = "notes,description,comment,notas,descripción,descrição,beschreibung,notizen"
_CREATED = (
    "created,created at,created on,created date,date created,creation date,created time,creada,"
    "creado,fecha de creación,criado,criada,criado em,data de criação,création,créé,créé le,"
    "date de création,erstellt,erstellt am"
)
_LABELS = "labels,tags,label,tag,etiquetas,rótulos,étiquettes,stichwörter"
_CATEGORY = "category,topic,categoría,catégorie,kategorie"
_PROJECT = (
    "project name,project,projects,nombre del proyecto,proyecto,proyectos,nome do projeto,projeto,"
    "projetos,nom du projet,projet,projets,projektname,projekt,projekte,project key"
)


def _dates_named(*verbs: str) -> str:
    """The ways in which a header says when something was done."""
    forms = ("date {}", "{} date", "{} at", "{} on", "{} time", "last {}", "last {} date")
    return ",".join(form.format(verb) for verb in verbs for form in forms)


TASK_HEADERS = vocabulary({
    "id": "issue key,work item key,clave de incidencia,chave da item,chave do item,"
    "chave do problema,clé de ticket,vorgangsschlüssel,task id,id de la tarea,id da tarefa,"
    "ticket id,id,key,identifier,clave,chave",
    "number": "issue id,work item id,id de la incidencia,id da item,id do item,id de ticket,"
    "vorgangs-id,uuid",
    "title": "summary,resumen,resumo,résumé,zusammenfassung,task name,task title,"
    f"{_TITLE},task,tarea,tarefa,tâche,aufgabe,name,nombre,nome,nom,subject,item",
    "description": f"{_DESCRIPTION},{_TEXT}",
    "kind": "issue type,work type,tipo de incidencia,tipo de item,type de ticket,vorgangstyp,"
    "kind,type,task type,tipo,typ",
    "team": "team,team name,custom field (team),squad,equipo,equipe,time responsável",
    "assignee": "assignee,assigned to,owner,responsible,persona asignada,responsable,responsável,"
    "bearbeiter,zugewiesene person",
    "priority": "priority,prioridad,prioridade,priorité,priorität",
    "project": _PROJECT,
    "context": "context,contexto,contexte,kontext",
    "section": f"section/column,section,sección,seção,abschnitt,bucket name,list,{_CATEGORY}",
    "label": _LABELS,
    "component": "components,component/s,component,componentes,composants,komponenten",
    "sprint": "sprint,cycle name,cycle,iteration,iteration path",
    "version": "fix versions,fix version/s,fix version,milestone,version,release,"
    "versiones corregidas,versões corrigidas,versions corrigées,lösungsversionen",
    "status": "status,state,estado,état,statut,situação",
    "category": "status category,categoría de estado,categoria do status,catégorie d'état,"
    "statuskategorie",
    "resolution": "resolution,resolución,resolução,lösung",
    "parent": "parent key,clave principal,chave pai,parent id,parent,parent issue,parent task,"
    "principal,pai,tarea principal,tarefa principal,custom field (epic link)",
    "parent title": "parent summary",
    "due": "due date,due,due on,due at,due by,deadline,date due,fecha de vencimiento,vencimiento,"
    "fecha límite,fecha de entrega,data limite,data de entrega,data de vencimento,prazo,"
    "date d'échéance,échéance,fälligkeitsdatum,fällig,fällig am",
    "created": _CREATED,
    # Not "Start Date": in Asana and Jira that is a plan, and says nothing of what happened.
    "started": "started,started at,started on,date started,iniciada,iniciado,begonnen",
    "finished": "completed at,completed on,completed date,completion date,date completed,resolved,"
    "resolved at,resolution date,finished at,closed at,closed date,done at,done date,completed,"
    "finished,closed,done,complete,resuelta,completada,fecha de finalización,resolvido,concluído,"
    "concluída,concluído em,data de conclusão,résolu,terminé,erledigt,erledigt am,abgeschlossen,"
    + _dates_named("completed", "resolved", "finished", "closed"),
    "cancelled": "canceled,cancelled,canceled at,cancelled at",
    "updated": "updated,updated at,last modified,last updated,modified,modified at,actualizada,"
    "última modificación,atualizado,atualizado(a),mise à jour,aktualisiert,"
    + _dates_named("updated", "modified", "changed", "edited"),
})  # fmt: skip

NOTE_HEADERS = vocabulary({
    "text": f"{_TEXT},{_DESCRIPTION}",
    "title": f"{_TITLE},subject,summary",
    "space": "space",
    "session": "session,session id,conversation id,conversation,thread id,sesión,sessão",
    "actor": "actor,author,speaker,user,who,created by,autor,auteur",
    "source": "source,role",
    "context": f"context,contexto,contexte,kontext,{_PROJECT},{_CATEGORY},{_LABELS}",
    "at": f"at,timestamp,datetime,date,when,{_CREATED},fecha,data,datum,time",
    "ref": "ref",
    "ttl": "ttl",
    "pinned": "pinned",
    "salience": "salience",
    "metadata": "metadata",
    "facts": "facts",
})  # fmt: skip

LIST_HEADERS = frozenset(
    vocabulary(
        {True: "projects,proyectos,projetos,projets,projekte,labels,tags,etiquetas,components"}
    )
)
"""Columns whose cells hold several names with commas between them."""


class Columns:
    """A field has one header. Jira repeats a header for each value, so it can span columns."""

    def __init__(self, header: Cells, known: Mapping[str, str], chosen: Mapping[str, str]) -> None:
        self.header = header
        self.width = max(index for index, name in enumerate(header.values, 1) if name)
        self._known = known
        self._chosen = chosen
        self.indexes = {field: self._require(name) for field, name in chosen.items() if name}
        # A column that the user gave one meaning has no second one by default.
        present = set(map(keyword, header.values)) - set(map(header_key, chosen.values()))
        for name, field in known.items():
            if name in present and field not in self.indexes and field not in chosen:
                self.indexes[field] = self._find(name)

    def __contains__(self, field: str) -> bool:
        return field in self.indexes

    def under(self, header: Cells) -> "Columns":
        """The same fields under a later header, which may order them differently."""
        return Columns(header, self._known, self._chosen)

    def name(self, field: str) -> str:
        return self.header.values[self.indexes[field][0]] if field in self else field

    def unused(self) -> list[str]:
        used = {index for indexes in self.indexes.values() for index in indexes}
        return [name for i, name in enumerate(self.header.values) if name and i not in used]

    def lacks(self, what: str, fix: str) -> InvalidInput:
        names = ", ".join(dict.fromkeys(filter(None, self.header.values)))
        return InvalidInput(f"{self.header.place}: no column {what} among {names:.400}; {fix}")

    def _find(self, name: str) -> list[int]:
        return [i for i, found in enumerate(self.header.values) if header_key(found) == name]

    def _require(self, name: str) -> list[int]:
        if found := self._find(header_key(name)):
            return found
        raise self.lacks(f"named {name!r}", "give one of these")


def header_key(name: str) -> str:
    """A header such as "#" has no letters to go by, and stands for itself."""
    return keyword(name) or name


class Row:
    def __init__(self, cells: Cells, columns: Columns) -> None:
        self.place = cells.place
        self.columns = columns
        self._values: dict[str, list[str]] = {}
        for field, indexes in columns.indexes.items():
            for index in indexes:
                if index < len(cells.values) and (cell := cells.values[index]):
                    self._values.setdefault(field, []).append(normalize("NFC", cell))

    def all(self, field: str) -> list[str]:
        return self._values.get(field, [])

    def rewrite(self, field: str, change: Callable[[str], str]) -> None:
        if field in self._values:
            self._values[field] = [change(cell) for cell in self._values[field]]

    def __getitem__(self, field: str) -> str:
        """The first value of a field; "" if it has none."""
        return self._values[field][0] if field in self._values else ""


_HEADER_SEARCH_ROWS = 30
_TOTALS = frozenset({"total", "totals", "grandtotal", "subtotal", "sum", "summe", "gesamt"})
_AMOUNT = re.compile(r"[-+\d\s.,%]*")


@dataclass(frozen=True)
class Table:
    file: InputFile
    grid: Grid
    header: Cells
    rows_above: int
    known_headers: int
    other_sheets: tuple[str, ...] = ()

    def rows(self, columns: Columns) -> Iterator[Row | Skipped | Notice | Unreadable]:
        for sheet in self.other_sheets:
            yield Skipped(f"{self.file.name}, sheet {sheet}", "another sheet; --sheet reads it")
        rows = self.grid.rows()
        for above in islice(rows, self.rows_above):
            yield Skipped(above.place, "above the header")
        next(rows)
        names = set(map(header_key, filter(None, self.header.values)))
        for cells in rows:
            if isinstance(cells, Unreadable):
                yield cells
            elif _repeats_header(cells, names):
                columns = columns.under(cells)
                yield Skipped(cells.place, "repeated header")
            else:
                yield from self._data_row(cells, columns)

    def data(self, columns: Columns) -> Iterator[Row]:
        """The rows alone, for a pass that only looks around."""
        return (row for row in self.rows(columns) if isinstance(row, Row))

    def dates(self, columns: Columns, *fields: str) -> FileDates:
        return FileDates(
            self.file.options.day_first,
            lambda: ((row.place, row[field]) for row in self.data(columns) for field in fields),
        )

    def _data_row(
        self, cells: Cells, columns: Columns
    ) -> Iterator[Row | Skipped | Notice | Unreadable]:
        width = columns.width
        # In a workbook a cell cannot slip into the wrong column.
        delimited = self.grid.sheet is None
        if _is_total(cells):
            yield Skipped(cells.place, "totals row")
        elif delimited and (extra := next(filter(None, cells.values[width:]), "")):
            fix = "put cells that hold the separator in quotes"
            yield Unreadable(cells.place, f"{shown(extra)} is under no header; {fix}")
        else:
            if delimited and len(cells.values) < width:
                counts = f"the row has {len(cells.values)} cells and the header {width}"
                yield Notice(cells.place, f"{counts}; the rest are read as empty")
            yield Row(cells, columns)


def find_table(file: InputFile) -> Table:
    """Of all separators or sheets, and their first rows, the row with the most known headers."""
    is_workbook = file.container is Container.WORKBOOK
    grids = workbook_grids(file) if is_workbook else delimited_grids(file)
    tables = [table for grid in grids if (table := _best_in(file, grid))]
    if not tables:
        raise _no_rows(file, grids)
    best = max(tables, key=_merit)
    others = [table.grid.sheet for table in tables if table is not best]
    return replace(best, other_sheets=tuple(filter(None, others)))


def _best_in(file: InputFile, grid: Grid) -> Table | None:
    chosen = {*file.options.columns.values(), *file.options.metadata_columns}
    known = {*TASK_HEADERS, *NOTE_HEADERS, *map(header_key, filter(None, chosen))}
    best = None
    for index, cells in enumerate(islice(grid.rows(), _HEADER_SEARCH_ROWS)):
        if isinstance(cells, Cells):
            matches = len(known.intersection(map(header_key, cells.values)))
            table = Table(file, grid, cells, index, matches)
            if best is None or _outranks(table, best):
                best = table
    return best


def _outranks(lower: Table, upper: Table) -> bool:
    if lower.known_headers > max(1, upper.known_headers):
        return True
    # One known word can be data, such as "Task", so that row must stand under a mere title.
    return _filled(upper.header) == 1 and _merit(lower) > _merit(upper)


def _merit(table: Table) -> tuple[int, int]:
    return table.known_headers, _filled(table.header)


def _filled(cells: Cells) -> int:
    return sum(map(bool, cells.values))


def _no_rows(file: InputFile, grids: list[Grid]) -> InvalidInput:
    first = next((row for grid in grids for row in grid.rows()), None)
    if isinstance(first, Unreadable):
        return InvalidInput(f"{first.place}: {first.problem}")
    return empty_file(file.name)


def _repeats_header(cells: Cells, names: set[str]) -> bool:
    """Joined exports repeat the header, and not always with the same columns."""
    if header_key(next(filter(None, cells.values))) not in names:
        return False
    return 2 * len(names.intersection(map(header_key, cells.values))) > len(names)


def _is_total(cells: Cells) -> bool:
    first, *rest = filter(None, cells.values)
    return bool(rest) and keyword(first) in _TOTALS and all(map(_AMOUNT.fullmatch, rest))
