"""CSV and its relatives.

A file is offered once for each separator, and the one that shows the most known headers is taken.
`csv.Sniffer` would not do, because it fails on rows above the header.
"""

import csv
import re
from collections.abc import Iterator
from functools import partial

from mnemolog.domain.errors import InvalidInput
from mnemolog.infrastructure.importers.bad_rows import Unreadable
from mnemolog.infrastructure.importers.files.grids import Cells, Grid
from mnemolog.infrastructure.importers.files.text import InputFile
from mnemolog.infrastructure.importers.limits import MAX_LINE_CHARACTERS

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
