"""What a format declares about itself, and the sample of a file by which it is recognised."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.lazy import lazy_property
from mnemolog.infrastructure.importers.entries import Finding
from mnemolog.infrastructure.importers.files.json_files import JsonObject, JsonValue, values_of
from mnemolog.infrastructure.importers.files.text import Container, InputFile, empty_file
from mnemolog.infrastructure.importers.spelling import keyword
from mnemolog.infrastructure.importers.tables import Table, find_table

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx")
TEXT_SUFFIXES = (".txt", ".text")

_JSON_START = re.compile(r'(\[\s*)?\{\s*"')
_VALUES_TO_TRY = 20
_LINES_TO_TRY = 1000
_CHARACTERS_TO_TRY = 1_000_000
_HEADERS_ON_TOP = 2
_HEADERS_UNDER_TITLE = 4


class Sample:
    """The start of a file, seen as JSON, as a table or as lines. Each is read when first used."""

    def __init__(self, file: InputFile) -> None:
        self.file = file
        self.start = _start(file) if file.container is Container.TEXT else ""
        """The first text that is not blank; "" for a workbook."""

    @lazy_property
    def is_json(self) -> bool:
        if not self.start:
            return False
        return self.file.suffix in JSON_SUFFIXES or bool(_JSON_START.match(self.start))

    def objects(self) -> Iterator[JsonObject]:
        """The first few JSON objects; none if it is not JSON."""
        for value in islice(values_of(self.file) if self.is_json else (), _VALUES_TO_TRY):
            if isinstance(value, JsonValue) and isinstance(value.data, dict):
                yield value.data

    @lazy_property
    def lines(self) -> list[str]:
        """The first lines without their ends, from the first that is not blank; none for JSON."""
        if self.is_json or not self.start:
            return []
        start = self.start[:_CHARACTERS_TO_TRY].replace("\ufeff", "")
        return start.rstrip().splitlines()[:_LINES_TO_TRY]

    @lazy_property
    def table(self) -> Table | None:
        """The table, if the file is named as one or has the headers of one."""
        if self.is_json:
            return None
        if not self.start or self.file.suffix in TABLE_SUFFIXES or self.file.options.columns:
            return find_table(self.file)
        try:
            table = find_table(self.file)  # Excel saves tab-separated tables as .txt.
        except InvalidInput:
            return None  # Prose need not be valid CSV.
        needed = _HEADERS_UNDER_TITLE if table.rows_above else _HEADERS_ON_TOP
        return table if table.known_headers >= needed else None

    @property
    def headers(self) -> set[str]:
        """The keywords of the table's header; none if it is no table."""
        return set(map(keyword, self.table.header.values)) if self.table else set()


def _never(*_: object) -> bool:
    return False


@dataclass(frozen=True, kw_only=True)
class Format:
    """One kind of file: how it is recognised, and how it is read."""

    name: str
    """What `--format` and the report call it."""
    read: Callable[[InputFile], Iterator[Finding]]
    suffixes: tuple[str, ...]
    """In a folder or zip, only files with the suffix of some format are opened."""
    matches_file: Callable[[Sample], bool] = _never
    matches_object: Callable[[JsonObject], bool] = _never
    """For JSON. It is asked about each of the first objects, if no format matches the file."""
    main_files: re.Pattern[str] | None = None
    """For an app's export: finds the paths to read. The files around them are passed over."""
    is_side_file: Callable[[str, bool], bool] = _never
    """Whether a file in another format is one that the app keeps, and so is nobody's own words.
    It is given the path from the bundle's name on, and whether the bundle has this format."""
    has_columns: bool = False
    """Whether the `--FIELD-column` options apply."""
    holds_secrets: bool = False
    """Whether it is masked unless the user says otherwise."""
    is_edited: bool = False
    """Whether people change such a file in place, so that its records note where they came from."""


def _start(file: InputFile) -> str:
    for chunk in file.chunks():
        if start := chunk.lstrip("\ufeff").lstrip():
            return start
    raise empty_file(file.name)
