"""Rows of text cells from a CSV file or a workbook, before any is known to be the header."""

import csv
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time, timedelta
from functools import partial
from typing import Any, NamedTuple

from mnemolog.domain.errors import InvalidInput
from mnemolog.infrastructure.importers.entries import MAX_LINE_CHARACTERS, Unreadable
from mnemolog.infrastructure.importers.files.text import InputFile
from mnemolog.infrastructure.importers.spelling import keyword


class Cells(NamedTuple):
    place: str
    values: list[str]


class Grid(NamedTuple):
    """One way to see a file as rows: by one separator, or one sheet of a workbook."""

    rows: Callable[[], Iterator[Cells | Unreadable]]
    """Starts a pass over the rows that are not blank."""
    sheet: str | None = None


# CSV and its relatives.
#
# A file is offered once for each separator, and the one that shows the most known headers is taken.
# `csv.Sniffer` would not do, because it fails on rows above the header.


_SEPARATORS = ",;\t|"
_NOT_DATA = re.compile(r"sep=.?|```\w*", re.I)
"""Excel's hint at the separator, and the fence around what was copied from a chat."""


def delimited_grids(file: InputFile) -> list[Grid]:
    return [Grid(partial(_rows, file, separator)) for separator in _SEPARATORS]


class _RowLines:
    """The lines of a file. Quotes let one row run over many, so its length is bounded here."""

    def __init__(self, file: InputFile) -> None:
        self._file = file
        self.start_row(1)

    def start_row(self, line: int) -> None:
        self._first_line, self._length = line, 0

    def __iter__(self) -> Iterator[str]:
        for line in self._file.lines():
            self._length += len(line)
            if self._length > 2 * MAX_LINE_CHARACTERS:
                raise InvalidInput(
                    f"{self._file.place(self._first_line)}: the row is longer than "
                    f"{2 * MAX_LINE_CHARACTERS:,} characters; look for a quote that is not closed"
                )
            yield line


def _rows(file: InputFile, separator: str) -> Iterator[Cells | Unreadable]:
    # The limit is process-wide, and its default is below the size of one record's text.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    # Strict, or one stray quote would swallow the rows after it without a word.
    lines = _RowLines(file)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        first = reader.line_num + 1
        lines.start_row(first)
        try:
            values = [value.strip() for value in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            yield Unreadable(file.place(first), _quote_problem(error, first, reader.line_num))
            continue
        if any(values) and (any(values[1:]) or not _NOT_DATA.fullmatch(values[0])):
            yield Cells(file.place(first), values)


def _quote_problem(error: csv.Error, first: int, last: int) -> str:
    reach = f", which spoils lines {first} to {last}" if last > first else ""
    return (
        f"a quote is not closed or is out of place ({error}){reach}; "
        "put the whole cell in quotes and double those inside it"
    )


def workbook_grids(file: InputFile) -> list[Grid]:
    """The chosen sheet, or else every visible one."""
    with _open(file) as book:
        states = {sheet.title: sheet.sheet_state for sheet in book.worksheets}
    chosen = file.options.sheet
    if chosen is None:
        names = [name for name, state in states.items() if state == "visible"]
    elif chosen in states:
        names = [chosen]
    elif not (names := [name for name in states if keyword(name) == keyword(chosen)]):
        raise InvalidInput(f"{file.name} has no sheet {chosen!r}; it has {', '.join(states)}")
    return [Grid(partial(_sheet_rows, file, name), name) for name in names]


@contextmanager
def _open(file: InputFile) -> Iterator[Any]:
    from openpyxl import load_workbook

    # Given a path, openpyxl would go by its extension.
    with file.open() as stream:
        try:
            with warnings.catch_warnings(action="ignore"):  # They are about styles.
                book = load_workbook(stream, read_only=True, data_only=True)
            with closing(book):
                yield book
        except Exception as error:  # A damaged workbook raises whatever its parser meets.
            raise InvalidInput(
                f"{file.name} is not a readable workbook ({error}); save it again, or as CSV"
            ) from error


def _sheet_rows(file: InputFile, name: str) -> Iterator[Cells]:
    with _open(file) as book:
        sheet = book[name]
        sheet.reset_dimensions()  # Some exporters declare a size that leaves rows out.
        for number, row in enumerate(sheet.iter_rows(), 1):
            values = [_text(cell) for cell in row]
            if any(values):
                yield Cells(f"{file.name}, sheet {name}, row {number}", values)


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        has_time = value.time() != time() or "h" in cell.number_format.lower()
        return (value if has_time else value.date()).isoformat()
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is None:
        return ""
    # Excel stores a carriage return as this escape, which openpyxl leaves in.
    return str(value).replace("_x000D_", "").replace("\r\n", "\n").replace("\xa0", " ").strip()
