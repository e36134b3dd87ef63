"""What a file holds, by its first bytes: text, a workbook, a zip, or nothing readable."""

import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from typing import IO, cast

from mnemolog.domain.errors import InvalidInput
from mnemolog.infrastructure.importers.entries import (
    HARMLESS_UNPACKED_BYTES,
    MAX_PACKING_RATIO,
    MAX_UNPACKED_BYTES,
    MIB,
)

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
