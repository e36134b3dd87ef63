"""A CSV file or sheet with one note to a row."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, get_args

from mnemolog.domain.fields import Source, to_duration
from mnemolog.domain.language.words import normalize
from mnemolog.domain.text.messages import PROMPT_ROLES, SOURCE_OF_ROLE
from mnemolog.infrastructure.importers.dates import FileDates
from mnemolog.infrastructure.importers.entries import (
    BadRow,
    Finding,
    Notice,
    Skipped,
    guarded,
    shown,
)
from mnemolog.infrastructure.importers.files.text import InputFile
from mnemolog.infrastructure.importers.formats import TABLE_SUFFIXES, Format, Sample
from mnemolog.infrastructure.importers.options import NOTE_FIELDS
from mnemolog.infrastructure.importers.records.building import NAME_FIELDS, RecordBuilder
from mnemolog.infrastructure.importers.spelling import is_placeholder, keyword, name_key, truth
from mnemolog.infrastructure.importers.tables import NOTE_HEADERS, Columns, Row, find_table

_KEPT = "metadata."
_SOURCES = {keyword(source): source for source in get_args(Source)} | SOURCE_OF_ROLE
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")
"""No leading zeros and no more digits than a float keeps: those are codes, not amounts."""


def read_note_table(file: InputFile) -> Iterator[Finding]:
    table = find_table(file)
    kept = {_KEPT + name: name for name in file.options.metadata_columns}
    columns = Columns(table.header, NOTE_HEADERS, file.options.columns_among(NOTE_FIELDS) | kept)
    if "text" not in columns and "title" not in columns:
        raise columns.lacks("of text", "name it with --text-column, or for tasks --title-column")
    if unused := columns.unused():
        message = f"columns not read: {', '.join(unused)}; --metadata-column keeps one"
        yield Notice(table.header.place, message)
    builder, dates = RecordBuilder(file.options.source), table.dates(columns, "at")
    spellings: defaultdict[str, list[str]] = defaultdict(list)
    for row in table.rows(columns):
        if isinstance(row, Row):
            yield from guarded(row.place, _note(row, builder, dates))
            yield from _respelled_context(row, spellings[name_key(row["context"])])
        else:
            yield row


def _respelled_context(row: Row, earlier: list[str]) -> Iterator[Notice]:
    """Only a notice: choosing one spelling would change the refs of notes already stored."""
    context = row["context"]
    if context not in earlier:
        if earlier:
            yield Notice(row.place, f"the context {shown(context)} was {shown(earlier[0])} above")
        earlier.append(context)


def _note(row: Row, builder: RecordBuilder, dates: FileDates) -> Iterator[Finding]:
    text = "\n".join(row.all("title") + row.all("text"))
    if not text or keyword(row["source"]) in PROMPT_ROLES:
        yield Skipped(row.place, "system prompt" if text else "no text")
        return
    fields: dict[str, Any] = {name: row[name] for name in NAME_FIELDS}
    fields |= {name: _converted(row, name) for name in _CONVERSIONS}
    fields["at"] = dates.read(row.place, row.columns.name("at"), row["at"])
    fields["metadata"] = {**(fields["metadata"] or {}), **_kept_cells(row)} or None
    yield from builder.build(row.place, {"text": text, **fields})


def _converted(row: Row, field: str) -> object:
    if is_placeholder(row[field]):
        return None
    convert, fix = _CONVERSIONS[field]
    try:
        value = convert(row[field])
    except (ValueError, RecursionError):
        value = None
    if value is None:
        raise BadRow.value(row.columns.name(field), row[field], fix)
    return value


def _kept_cells(row: Row) -> dict[str, object]:
    cells = {field: row[field] for field in row.columns.indexes if field.startswith(_KEPT)}
    return {
        field.removeprefix(_KEPT): json.loads(cell) if _PLAIN_NUMBER.fullmatch(cell) else cell
        for field, cell in cells.items()
        if cell
    }


def _number(cell: str) -> float | None:
    number = float(normalize("NFKC", cell).replace(",", "."))
    return number if math.isfinite(number) else None


def _duration(cell: str) -> str:
    spelled = cell.upper() if cell.upper().startswith("P") else cell
    to_duration(spelled)
    return spelled


def _json_object(cell: str) -> object:
    value = json.loads(cell)
    return value if isinstance(value, dict) else None


_CONVERSIONS: dict[str, tuple[Callable[[str], object], str]] = {
    "source": (
        lambda cell: _SOURCES.get(keyword(cell)),
        f"use one of {', '.join(get_args(Source))}, or keep the column with --metadata-column",
    ),
    "pinned": (truth, "write true or false"),
    "salience": (_number, "write a number such as 0.5"),
    "ttl": (_duration, "write a duration with its unit, such as 30d or P1Y"),
    "metadata": (_json_object, "write a JSON object"),
    "facts": (json.loads, "write a JSON list"),
}


def _is_note_table(sample: Sample) -> bool:
    if sample.table is None:
        return False
    if sample.file.bundle is None or sample.file.options.columns:
        return True  # Reading it says which column is missing.
    columns = Columns(sample.table.header, NOTE_HEADERS, {})
    return "text" in columns or "title" in columns


NOTES = Format(
    name="notes",
    read=read_note_table,
    suffixes=TABLE_SUFFIXES,
    matches_file=_is_note_table,
    has_columns=True,
    is_edited=True,
)
