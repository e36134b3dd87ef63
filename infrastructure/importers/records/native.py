"""Mnemolog's own formats: the fields of `remember` with an optional `space`, and the export."""

from collections.abc import Iterator

from mnemolog.domain.errors import InvalidInput
from mnemolog.infrastructure.importers.entries import Finding
from mnemolog.infrastructure.importers.files.json_files import JsonObject, dates_of, read_objects
from mnemolog.infrastructure.importers.files.text import InputFile
from mnemolog.infrastructure.importers.formats import JSON_SUFFIXES, Format
from mnemolog.infrastructure.importers.records.building import RecordBuilder


def read_native(file: InputFile) -> Iterator[Finding]:
    """Unknown fields are passed on, for `remember` to refuse by name."""
    builder = RecordBuilder(file.options.source)
    dates = dates_of(file, "at")

    def read(place: str, data: JsonObject) -> Iterator[Finding]:
        yield from builder.build(place, {**data, "at": dates.read(place, "at", data.get("at"))})

    return read_objects(file, read)


def _refuse_export(file: InputFile) -> Iterator[Finding]:
    raise InvalidInput(f"{file.name} is an event export, which is restored rather than read")


NATIVE = Format(
    name="native",
    read=read_native,
    suffixes=JSON_SUFFIXES,
    matches_object=lambda data: "text" in data,
)
EXPORT = Format(
    name="export",
    read=_refuse_export,
    suffixes=JSON_SUFFIXES,
    matches_object=lambda data: "mnemolog_export" in data,
)
