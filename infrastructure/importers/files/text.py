"""One file, on disk or in a zip: what it holds, and its bytes or its numbered lines of text."""

import codecs
import io
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from enum import Enum, auto
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING, cast

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.lazy import lazy_property
from mnemolog.infrastructure.importers.dates import FileDates
from mnemolog.infrastructure.importers.entries import KIB, MAX_LINE_CHARACTERS, MIB, Refs
from mnemolog.infrastructure.importers.options import ReadOptions

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_HEAD_BYTES = 16
_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_WORKBOOK_PART = "xl/workbook.xml"
_REFUSED = {
    b"%PDF-": "a PDF; save its text as a .txt file",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file; save it as .xlsx or CSV",
    b"\x1f\x8b": "compressed with gzip; unpack it first",
    b"SQLite format 3\0": "a database; give it as --db, or import what `mnemolog export` writes",
    b"{\\rtf": "rich text; save it as plain text",
}


class Container(Enum):
    """How the content of a file is wrapped."""

    TEXT = auto()
    WORKBOOK = auto()
    ZIP = auto()


def container_of(name: str, stream: IO[bytes], size: int) -> Container:
    start = stream.read(_HEAD_BYTES)
    if not start:
        raise empty_file(name)
    for signature, what in _REFUSED.items():
        if start.startswith(signature):
            raise InvalidInput(f"{name} is {what}")
    if not start.startswith(_ZIP_SIGNATURES):
        return Container.TEXT
    with zip_errors(name), zipfile.ZipFile(stream) as archive:
        if _WORKBOOK_PART not in archive.namelist():
            return Container.ZIP
        Allowance(name, size).spend_on(archive)
        return Container.WORKBOOK


@contextmanager
def unpacked_zstd(name: str, packed: IO[bytes]) -> Iterator[IO[bytes]]:
    try:
        with zstd.ZstdFile(packed) as stream:
            yield cast(IO[bytes], stream)
    except (zstd.ZstdError, EOFError) as error:
        raise InvalidInput(f"{name} is a damaged .zst file ({error}); copy it again") from error


class EmptyFile(InvalidInput):
    """A file that holds nothing but white space."""


def empty_file(name: str) -> EmptyFile:
    return EmptyFile(f"{name} is empty; export or save it again")


class UnreadableZip(InvalidInput):
    """A zip that is damaged or has a password."""


@contextmanager
def zip_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise UnreadableZip(f"{name} is a damaged zip ({error}); download it again") from error


MAX_UNPACKED_BYTES = 8 * 1024 * MIB
MAX_PACKING_RATIO = 200
"""Real exports pack about tenfold, and zip bombs about a thousandfold."""
HARMLESS_UNPACKED_BYTES = 16 * MIB


class Allowance:
    """How much a zip, with the zips inside it, may grow when it is unpacked."""

    def __init__(self, name: str, size: int) -> None:
        self._name = name
        in_proportion = max(HARMLESS_UNPACKED_BYTES, size * MAX_PACKING_RATIO)
        self.allowed = size + min(in_proportion, MAX_UNPACKED_BYTES)
        self._unpacked = 0

    def spend_on(self, archive: zipfile.ZipFile) -> None:
        """The declared sizes can be trusted, since `zipfile` never unpacks beyond them."""
        self.spend(sum(member.file_size for member in archive.infolist()))

    def spend(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > self.allowed:
            raise InvalidInput(
                f"{self._name} would unpack to {self._unpacked // MIB:,} MiB, too much for its "
                "size; if you trust it, unpack it or save it as CSV, and import that"
            )


if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

_UNICODE = ("utf_8", "utf_16", "utf_32")
_CANDIDATES = [
    *("utf_8", "gb18030", "big5", "euc_jp", "koi8_r", "mac_roman"),
    *(f"cp{page}" for page in (1250, 1251, 1252, 1253, 1254, 1255, 1256, 1257, 874, 932, 949)),
]
_UNMARKED_UTF_16 = ["utf_16_le", "utf_16_be"]
"""Nearly any bytes pass for these, so they are offered only a sample that has their zeros."""
_ANY_CHAOS = 100
"""By default the library rules out valid UTF-8 that has many emoji or marks."""
_BINARY_CHAOS = 1
_SAMPLE_BYTES = 128 * KIB
_BREAKS = b'\n\r ,"'
_LONGEST_CHARACTER = 4
"""In UTF-8, so one damaged byte leaves at most this many that cannot be read."""


def encoding_of(name: str, stream: IO[bytes]) -> str:
    """The name of a codec. `name` is the file's, for the message if it is not text.

    Damaged Unicode keeps its codec, and so fails at its line. Any bytes pass for some code page,
    in which every character beyond ASCII would be garbled.
    """
    from charset_normalizer import from_bytes
    from charset_normalizer.utils import identify_sig_or_bom

    marked, _ = identify_sig_or_bom(stream.read(_LONGEST_CHARACTER))
    if marked in _UNICODE:
        return marked.replace("_", "-")
    stream.seek(0)
    sample = _sample(stream)
    candidates = _CANDIDATES + _UNMARKED_UTF_16 if b"\0" in sample else _CANDIDATES
    matches = from_bytes(
        sample, cp_isolation=candidates, threshold=_ANY_CHAOS, preemptive_behaviour=False
    )
    match = min(matches, key=_rank, default=None)
    stream.seek(0)
    if (match and "utf_8" in match.could_be_from_charset) or _is_damaged_utf_8(stream):
        return "utf-8"
    if match is None or match.chaos > _BINARY_CHAOS:
        raise InvalidInput(f"{name} is a binary file; pass --encoding if it is text")
    codec = "cp1252" if "cp1252" in match.could_be_from_charset else match.encoding
    return codec.replace("_", "-") if codec.startswith("utf") else codec


def _is_damaged_utf_8(stream: IO[bytes]) -> bool:
    """Whether UTF-8 reads some characters beyond ASCII, and no fewer than it fails on."""
    sound = damaged = 0
    blocks = iter(partial(stream.read, _SAMPLE_BYTES), b"")
    for text in codecs.iterdecode(blocks, "utf-8", "replace"):
        failed = text.count("\ufffd")
        sound += len(text) - len(text.encode("ascii", "ignore")) - failed
        damaged += failed
        if sound + damaged > _SAMPLE_BYTES:
            break
    return sound > 0 and 0 < damaged <= max(sound, _LONGEST_CHARACTER)


def _rank(match: "CharsetMatch") -> tuple[bool, float, bool]:
    """Unicode wins. Of equally clean code pages, the commonest does.

    The library's own best is cp1250 for a sentence of Spanish, in which "ñ" would read as "ń".
    """
    is_unicode = match.encoding.startswith("utf")
    return not is_unicode, match.chaos, "cp1252" not in match.could_be_from_charset


def _sample(stream: IO[bytes]) -> bytes:
    """From the first block that is not plain ASCII, and cut between two characters."""
    block = b""
    for block in iter(partial(stream.read, _SAMPLE_BYTES), b""):
        if not block.isascii() or b"\0" in block:
            break
    sample = block + stream.read(_SAMPLE_BYTES)
    if not stream.read(1):
        return sample
    sample = sample[: max(map(sample.rfind, _BREAKS)) + 1] or sample
    return sample + bytes(-len(sample) % 4 if b"\0" in sample else 0)  # Wide characters stay whole.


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
    shared_refs: Refs | None = None
    """For a file that was given by its own path among others, in place of a bundle's."""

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
        """What it holds, even if it is packed with Zstandard, as Codex packs its older files."""
        return PurePosixPath(self.path.name.lower().removesuffix(".zst")).suffix

    @property
    def _is_packed(self) -> bool:
        return self.path.suffix.lower() == ".zst"

    @lazy_property
    def container(self) -> Container:
        with self.open() as stream:
            if self._is_packed:
                allowance = Allowance(self.name, self.size)
                allowance.spend(stream.seek(allowance.allowed + 1))  # It stops at the end.
                stream.seek(0)
            return container_of(self.name, stream, self.size)

    @lazy_property
    def encoding(self) -> str:
        if self.container is not Container.TEXT:
            raise InvalidInput(f"{self.name} is a zip or workbook, not text; leave out --format")
        with self.open() as stream:
            return self.options.encoding or encoding_of(self.name, stream)

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with zip_errors(self.name), self.opener() as stream:
                unpacking = (
                    unpacked_zstd(self.name, stream) if self._is_packed else nullcontext(stream)
                )
                with unpacking as content:
                    yield content
        except OSError as error:
            raise InvalidInput(f"{self.name} cannot be read: {error.strerror or error}") from error

    def chunks(self) -> Iterator[str]:
        with self._open_text() as stream:
            yield from iter(partial(stream.read, MIB), "")

    def lines(self) -> Iterator[str]:
        """Every line, with any line end as a newline and no-break spaces as plain ones."""
        with self._open_text() as stream:
            bounded = iter(partial(stream.readline, MAX_LINE_CHARACTERS + 1), "")
            for number, line in enumerate(bounded, 1):
                if len(line) > MAX_LINE_CHARACTERS:
                    raise InvalidInput(
                        f"{self.place(number)}: the line is longer than {MAX_LINE_CHARACTERS:,} "
                        "characters; split it, or pass --format if this is JSON"
                    )
                yield _PADDING.sub("", line).replace("\xa0", " ")

    @contextmanager
    def _open_text(self) -> Iterator[IO[str]]:
        encoding = self.encoding
        try:
            with self.open() as stream, io.TextIOWrapper(stream, encoding) as text:
                yield text
        except UnicodeError:
            raise InvalidInput(
                f"{self.place(self._first_damaged_line())}: the text is not valid "
                f"{encoding}; save the file as UTF-8, or pass --encoding"
            ) from None

    def _first_damaged_line(self) -> int:
        line = 1
        # UTF-16 without its mark fails even when errors are replaced.
        with suppress(UnicodeError), self.open() as stream:
            text = io.TextIOWrapper(stream, self.encoding, "replace")
            for chunk in iter(partial(text.read, MIB), ""):
                sound, damage, _ = chunk.partition("\ufffd")
                line += sound.count("\n")
                if damage:
                    break
        return line


def printable(name: str) -> str:
    """A name that is not valid Unicode, as a file's can be, with "?" for what cannot be stored."""
    return name.encode(errors="replace").decode()
