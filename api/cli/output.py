"""What commands print and save. Results go to stdout; notices, progress and errors to stderr.

Nothing that passes through here is read as markup or reaches a terminal as a control code.
"""

import json
import logging
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar

import typer
from pydantic_core import to_jsonable_python

from mnemolog.domain.errors import NotFound

if TYPE_CHECKING:
    from rich.console import Console

# Control codes, the marks that reorder or break a line, and halves of surrogate pairs.
_BEYOND_ASCII = "\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_UNSAFE_IN_TEXT = re.compile(f"[\x00-\x08\x0b-\x1f{_BEYOND_ASCII}]")
_UNSAFE_IN_JSON = re.compile(f"[{_BEYOND_ASCII}]")
_Thing = TypeVar("_Thing")
_EXCERPT_CHARACTERS = 500
_ASIDE_INDENT = 5
_LONGEST_ID = 40


def plain(value: object) -> str:
    """Any value as text that is safe to show."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(" ", "minutes").removesuffix("+00:00")
    if isinstance(value, list | tuple):
        return ", ".join(map(plain, value))
    text = f"{value:.3f}".rstrip("0").rstrip(".") if isinstance(value, float) else str(value)
    return _UNSAFE_IN_TEXT.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(value: object) -> str:
    return " ".join(plain(value).split())


def excerpt(text: str, start: int = 0) -> str:
    """A short text whole, and of a long one the part from `start`."""
    if len(text) <= _EXCERPT_CHARACTERS:
        return text
    end = start + _EXCERPT_CHARACTERS
    return ("..." if start else "") + text[start:end] + ("..." if end < len(text) else "")


def jsonable(result: object) -> Any:
    """Any result as dicts, lists and scalars."""
    return to_jsonable_python(result, inf_nan_mode="null")


def json_text(result: object, *, indent: int | None = None) -> str:
    """Any result as JSON, on one line unless `indent` is given."""
    is_utf8 = (sys.stdout.encoding or "").lower() == "utf-8"
    text = json.dumps(jsonable(result), ensure_ascii=not is_utf8, indent=indent)
    return _UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def print_json(result: object) -> None:
    print(json_text(result, indent=2))


def say(text: object = "", *, style: str | None = None) -> None:
    """Print a line or several. `style` is rich's, such as "bold"."""
    if style and sys.stdout.isatty():
        _console().print(plain(text), style=style, soft_wrap=True)
    else:
        print(_encodable(plain(text)))


def table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], *, empty: str = "Nothing."
) -> None:
    """Print rows under their headings, leaving out the columns in which every cell is empty."""
    if listed := list(rows):
        _grid(columns, listed, indent=0)
    else:
        say(empty)


def aside(rows: Sequence[Sequence[object]]) -> None:
    """Print rows indented, without headings."""
    if rows:
        _grid([""] * len(rows[0]), rows, indent=_ASIDE_INDENT)


def _grid(columns: Sequence[str], rows: Sequence[Sequence[object]], indent: int) -> None:
    cells = [[_encodable(one_line(cell)) for cell in row] for row in rows]
    used = [index for index in range(len(columns)) if any(row[index] for row in cells)]
    headings = [columns[index] for index in used]
    cells = [[row[index] for index in used] for row in cells]
    lines = _wrapped(headings, cells, indent) if sys.stdout.isatty() else _padded(headings, cells)
    for line in lines:
        print(" " * indent + line.rstrip())


def _padded(headings: list[str], cells: list[list[str]]) -> Iterator[str]:
    """In a pipe, a row stays on one line for `grep`."""
    rows = [headings, *cells] if any(headings) else cells
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)) for row in rows)


def _wrapped(headings: list[str], cells: list[list[str]], indent: int) -> list[str]:
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False, header_style="bold", show_header=any(headings))
    for heading, column in zip(headings, zip(*cells, strict=True), strict=True):
        # Ids and numbers get copied, so prose gives way first.
        is_prose = any(" " in cell or len(cell) > _LONGEST_ID for cell in column)
        grid.add_column(Text(heading), no_wrap=not is_prose, overflow="fold")
    for row in cells:
        grid.add_row(*map(Text, row))
    console = _console()
    console.width -= indent
    with console.capture() as captured:
        console.print(grid)
    return captured.get().splitlines()


def result(value: object, sentence: str, as_json: bool) -> None:
    if as_json:
        print_json(value)
    else:
        say(sentence)


def streamed(value: object, sentence: str, as_json: bool) -> None:
    """As `result`, for a command that goes on running: JSON on one line, and sent at once."""
    say(json_text(value) if as_json else sentence)
    sys.stdout.flush()


def listing(
    things: Sequence[_Thing],
    columns: Mapping[str, Callable[[_Thing], object]],
    empty: str,
    as_json: bool,
) -> None:
    if as_json:
        print_json(things)
    else:
        table(
            list(columns),
            ([cell(each) for cell in columns.values()] for each in things),
            empty=empty,
        )


def notice(*messages: str) -> None:
    for message in messages:
        print(f"Note: {one_line(message)}", file=sys.stderr)


def failures(errors: Mapping[str, str]) -> None:
    """End a command that went through several spaces, with a line for each that failed."""
    for space, message in errors.items():
        failure("MnemologError", f"{space}: {message}", as_json=False)
    if errors:
        raise typer.Exit(1)


def failure(kind: str, message: str, as_json: bool) -> None:
    print(f"Error: {one_line(message)}", file=sys.stderr)
    if as_json:
        print_json({"error": {"type": kind, "message": plain(message)}})


class Warnings(logging.Handler):
    """Shows the engine's warnings as notices."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)

    def emit(self, record: logging.LogRecord) -> None:
        notice(record.getMessage())


@contextmanager
def embedder_in_notices() -> Iterator[None]:
    """For a result whose own notices say that the embedder failed, so that it is said once."""
    logger = logging.getLogger("mnemolog.api.application.embedding")
    before, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = before


@contextmanager
def progress(title: str) -> Iterator[Callable[[int, int | None], None]]:
    """A bar on a terminal's stderr. Call what it gives with how much is done, and of how much."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import progress as bars

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(
        *columns, console=_console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(one_line(title), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _encodable(text: str) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def _console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


@contextmanager
def saving(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """`path` holds all of the new bytes or stays as it was, whenever the process is killed."""
    if not path.parent.is_dir():
        raise NotFound(f"The folder {path.parent} does not exist")
    with TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
        draft = Path(folder, "draft")
        draft.touch(0o600 if private else 0o666)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
