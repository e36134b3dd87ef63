"""One file, on disk or in a zip, as bytes or as numbered lines of text."""

import io
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.lazy import lazy_property
from mnemolog.infrastructure.importers.date_order import FileDates
from mnemolog.infrastructure.importers.files.containers import Container, container_of, zip_errors
from mnemolog.infrastructure.importers.files.encodings import encoding_of
from mnemolog.infrastructure.importers.limits import MAX_LINE_CHARACTERS, MIB
from mnemolog.infrastructure.importers.options import ReadOptions
from mnemolog.infrastructure.importers.refs import Refs

_PADDING = re.compile("[\0\ufeff]|\x1a$")
"""NULs of fixed-width exports, the marks of joined files and the end-of-file byte of DOS."""


@dataclass(eq=False)
class Bundle:
    """A folder or a zip, and the files in it by their paths."""

    name: str
    files: Mapping[PurePosixPath, "InputFile"] = field(default_factory=dict)
    refs: Refs = field(default_factory=lambda: Refs("import"))
    """For a reader that numbers repeated rows across all of the files."""
    dates: FileDates | None = None
    """For a reader that settles the order of day and month once for all of the files."""


@dataclass(eq=False)
class InputFile:
    """A file and the options to read it with. Each pass opens it anew."""

    path: PurePosixPath
    """Its path in its bundle, or else just its name."""
    size: int
    opener: Callable[[], AbstractContextManager[IO[bytes]]]
    options: ReadOptions
    saved: date
    """The day on which it was last written."""
    bundle: Bundle | None = None

    @classmethod
    def on_disk(cls, path: Path, options: ReadOptions) -> "InputFile":
        try:
            status = path.stat()
        except OSError as error:
            raise InvalidInput(f"{path} cannot be read: {error.strerror}") from error
        if path.is_dir():
            raise InvalidInput(f"{path} is a folder; name one file in it")
        if not path.is_file():
            raise InvalidInput(f"{path} is a pipe or device, which reads once; save it to a file")
        saved = datetime.fromtimestamp(status.st_mtime, UTC).date()
        return cls(
            PurePosixPath(printable(path.name)),
            status.st_size,
            lambda: path.open("rb"),
            options,
            saved,
        )

    @lazy_property
    def name(self) -> str:
        """What messages call it, such as "export.zip/general/2024-03-01.json"."""
        return f"{self.bundle.name}/{self.path}" if self.bundle else str(self.path)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @lazy_property
    def container(self) -> Container:
        with self.open() as stream:
            return container_of(self.name, stream, self.size)

    @lazy_property
    def encoding(self) -> str:
        if self.container is not Container.TEXT:
            raise InvalidInput(f"{self.name} is a zip or workbook, not text; leave out --format")
        with self.open() as stream:
            return self.options.encoding or encoding_of(self.name, stream)

    def beside(self, path: str | PurePosixPath) -> "InputFile | None":
        """Another file of the same folder or zip, by its path there."""
        return self.bundle.files.get(PurePosixPath(path)) if self.bundle else None

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with zip_errors(self.name), self.opener() as stream:
                yield stream
        except OSError as error:
            raise InvalidInput(f"{self.name} cannot be read: {error.strerror or error}") from error

    def chunks(self) -> Iterator[str]:
        try:
            with self._open_text() as stream:
                yield from iter(partial(stream.read, MIB), "")
        except UnicodeError:
            raise self._undecodable() from None

    def lines(self) -> Iterator[str]:
        """Every line, with any line end as a newline and no-break spaces as plain ones."""
        try:
            with self._open_text() as stream:
                bounded = iter(partial(stream.readline, MAX_LINE_CHARACTERS + 1), "")
                for number, line in enumerate(bounded, 1):
                    if len(line) > MAX_LINE_CHARACTERS:
                        raise self._too_long(number)
                    yield _PADDING.sub("", line).replace("\xa0", " ")
        except UnicodeError:
            raise self._undecodable() from None

    @contextmanager
    def _open_text(self, errors: str = "strict") -> Iterator[IO[str]]:
        encoding = self.encoding
        with self.open() as stream, io.TextIOWrapper(stream, encoding, errors) as text:
            yield text

    def _too_long(self, line: int) -> InvalidInput:
        return InvalidInput(
            f"{self.place(line)}: the line is longer than {MAX_LINE_CHARACTERS:,} characters; "
            "split it, or pass --format if this is JSON"
        )

    def _undecodable(self) -> InvalidInput:
        return InvalidInput(
            f"{self.place(self._first_damaged_line())}: the text is not valid "
            f"{self.encoding}; save the file as UTF-8, or pass --encoding"
        )

    def _first_damaged_line(self) -> int:
        line = 1
        # UTF-16 without its mark fails even when errors are replaced.
        with suppress(UnicodeError), self._open_text("replace") as stream:
            for chunk in iter(partial(stream.read, MIB), ""):
                sound, damage, _ = chunk.partition("\ufffd")
                line += sound.count("\n")
                if damage:
                    break
        return line


def printable(name: str) -> str:
    """A name that is not valid Unicode, as a file's can be, with "?" for what cannot be stored."""
    return name.encode(errors="replace").decode()
