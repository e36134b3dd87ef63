"""The CSV export of a Trello board. A card's list is its status, and the board its team.

The first label is the context. A ticked card is done, and any other unfinished card that is
archived is cancelled.
"""

import re
from datetime import UTC, datetime

from mnemolog.domain.work.items import Status
from mnemolog.infrastructure.importers.entries import ItemEntry, Moment
from mnemolog.infrastructure.importers.formats import TABLE_SUFFIXES, Format
from mnemolog.infrastructure.importers.spelling import truth, vocabulary
from mnemolog.infrastructure.importers.tables import Row
from mnemolog.infrastructure.importers.tasks.task_table import FINISHED, TaskTable

_HEADERS = vocabulary({
    "id": "card id",
    "title": "card name",
    "description": "card description",
    "assignee": "members",
    "label": "labels",
    "status": "list name",
    "project": "board name",
    "due": "due date",
    "updated": "last activity date",
    "ticked": "due complete",
    "archived": "archived",
})  # fmt: skip
_CARD_ID = re.compile(r"([0-9a-f]{8})[0-9a-f]{16}", re.I)
"""It starts with the Unix time at which the card was made."""
_COLOUR = re.compile(
    r" ?\((?:(?:green|yellow|orange|red|purple|blue|sky|lime|pink|black)(?:_\w+)?|null)\)", re.I
)


class _Board(TaskTable):
    headers = _HEADERS
    has_creation_in_id = True

    def _item(self, row: Row, position: int) -> ItemEntry:
        return super()._item(_without_colours(row), position)

    def _survey_row(self, row: Row) -> None:
        super()._survey_row(_without_colours(row))

    def _date(self, row: Row, field: str) -> Moment | None:
        if field != "created" or "created" in self._columns:
            return super()._date(row, field)
        card = _CARD_ID.fullmatch(row["id"])
        return datetime.fromtimestamp(int(card[1], 16), UTC) if card else None

    def _status(self, row: Row, dates: dict[str, Moment | None]) -> Status:
        if truth(row["ticked"]):
            return "done"
        status = super()._status(row, dates)
        # An archived card has left the board, and would otherwise be overdue for good.
        return "cancelled" if status not in FINISHED and truth(row["archived"]) else status


def _without_colours(row: Row) -> Row:
    """A label is written as "Urgent (red)"."""
    row.rewrite("label", lambda cell: _COLOUR.sub("", cell).strip(" ,"))
    return row


TRELLO = Format(
    name="trello",
    read=lambda file: _Board(file).read(),
    suffixes=TABLE_SUFFIXES,
    matches_file=lambda sample: {"cardname", "listname"} <= sample.headers,
    has_columns=True,
)
