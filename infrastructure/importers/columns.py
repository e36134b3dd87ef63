"""Which columns hold which field, and a row seen through that."""

from collections.abc import Callable, Mapping

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.language.words import normalize
from mnemolog.infrastructure.importers.files.grids import Cells
from mnemolog.infrastructure.importers.spelling import keyword, vocabulary

# The headers that each field goes by, the best first.
#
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
