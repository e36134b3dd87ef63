"""The table in a CSV file or workbook: its header is found, and what is not data is set aside."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from mnemolog.domain.errors import InvalidInput
from mnemolog.infrastructure.importers.columns import (
    NOTE_HEADERS,
    TASK_HEADERS,
    Columns,
    Row,
    header_key,
)
from mnemolog.infrastructure.importers.dates import FileDates
from mnemolog.infrastructure.importers.entries import Notice, Skipped, Unreadable, shown
from mnemolog.infrastructure.importers.files.containers import Container, empty_file
from mnemolog.infrastructure.importers.files.grids import (
    Cells,
    Grid,
    delimited_grids,
    workbook_grids,
)
from mnemolog.infrastructure.importers.files.text import InputFile
from mnemolog.infrastructure.importers.spelling import keyword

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
