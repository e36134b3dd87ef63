"""The files of a folder or a zip. A zip among them counts as a folder of its own name."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from mnemolog.domain.errors import InvalidInput
from mnemolog.infrastructure.importers.entries import MAX_FILES, MAX_ZIP_DEPTH, Skipped
from mnemolog.infrastructure.importers.files.text import (
    Allowance,
    Bundle,
    InputFile,
    UnreadableZip,
    printable,
    zip_errors,
)
from mnemolog.infrastructure.importers.options import ReadOptions

_ENCRYPTED_FLAG = 0x1
_ZIP_EPOCH = 1980
_MAC_LITTER = "__MACOSX"


@contextmanager
def open_bundle(path: Path, options: ReadOptions) -> Iterator[tuple[Bundle, list[Skipped]]]:
    """The bundle, with its files in the order of their paths, and what could not be listed."""
    with ExitStack() as open_zips:
        listing = _Listing(printable(path.resolve().name), options, open_zips)
        if path.is_dir():
            listing.add_folder(path)
        else:
            listing.add_zip(InputFile.on_disk(path, options), PurePosixPath())
        listing.bundle.files = dict(sorted(listing.files.items()))
        yield listing.bundle, listing.skipped


def visible_files(folder: Path) -> Iterator[Path]:
    """Everything under a folder that is not hidden. A link is given and not followed."""
    waiting = [folder]
    while waiting:
        current = waiting.pop()
        try:
            paths = sorted(current.iterdir())
        except OSError as error:
            raise InvalidInput(f"{current} cannot be read: {error.strerror}") from error
        for path in paths:
            if _is_hidden(path.name):
                continue
            if path.is_dir() and not path.is_symlink():
                waiting.append(path)
            else:
                yield path


def _is_hidden(name: str) -> bool:
    return (name.startswith(".") and name != "..") or name == _MAC_LITTER


def _day_of(member: zipfile.ZipInfo) -> date | None:
    """A zip that keeps no dates has the first day of 1980 or zeros."""
    try:
        return date(*member.date_time[:3]) if member.date_time[0] > _ZIP_EPOCH else None
    except ValueError:
        return None


class _Listing:
    """Gathers the files of one bundle, and keeps its zips open."""

    def __init__(self, name: str, options: ReadOptions, open_zips: ExitStack) -> None:
        self.bundle = Bundle(name)
        self.files: dict[PurePosixPath, InputFile] = {}
        self.skipped: list[Skipped] = []
        self._options = options
        self._open_zips = open_zips

    def add_folder(self, folder: Path) -> None:
        for path in visible_files(folder):
            inner = PurePosixPath(printable(path.relative_to(folder).as_posix()))
            if path.is_symlink() or not path.is_file():
                place = f"{self.bundle.name}/{inner}"
                self.skipped.append(Skipped(place, "a link or a device", str(inner)))
                continue
            file = replace(InputFile.on_disk(path, self._options), path=inner, bundle=self.bundle)
            if file.suffix == ".zip":
                self._add_inner_zip(file, 1, None)
            else:
                self._add(file)

    def add_zip(
        self, file: InputFile, at: PurePosixPath, depth: int = 1, allowance: Allowance | None = None
    ) -> None:
        if depth > MAX_ZIP_DEPTH:
            raise InvalidInput(f"{file.name}: zips are nested over {MAX_ZIP_DEPTH} deep; unpack it")
        allowance = allowance or Allowance(file.name, file.size)
        stream = self._open_zips.enter_context(file.opener()) if depth == 1 else self._copy(file)
        with zip_errors(file.name):
            archive = self._open_zips.enter_context(zipfile.ZipFile(stream))
        allowance.spend_on(archive)
        for member in archive.infolist():
            parts = PurePosixPath(member.filename.replace("\\", "/").lstrip("/")).parts
            if member.is_dir() or any(map(_is_hidden, parts)):
                continue
            if member.flag_bits & _ENCRYPTED_FLAG:
                raise UnreadableZip(f"{file.name} has a password; unpack it and import the folder")
            opener = partial(archive.open, member)
            path, saved = at.joinpath(*parts), _day_of(member) or file.saved
            inner = InputFile(path, member.file_size, opener, self._options, saved, self.bundle)
            if inner.suffix == ".zip":
                self._add_inner_zip(inner, depth + 1, allowance)
            else:
                self._add(inner)

    def _add_inner_zip(self, file: InputFile, depth: int, allowance: Allowance | None) -> None:
        """An attachment that cannot be opened does not stop the files around it."""
        try:
            self.add_zip(file, file.path, depth, allowance)
        except UnreadableZip as error:
            reason = str(error).replace(file.name, "the file", 1)
            self.skipped.append(Skipped(file.name, reason, str(file.path)))

    def _copy(self, file: InputFile) -> IO[bytes]:
        """Reading a zip jumps about in it, and each jump back would unpack the outer one again."""
        copy = self._open_zips.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        with file.open() as stream:
            shutil.copyfileobj(stream, copy)
        return copy

    def _add(self, file: InputFile) -> None:
        self.files[file.path] = file
        if len(self.files) > MAX_FILES:
            raise InvalidInput(
                f"{self.bundle.name} holds more than {MAX_FILES:,} files; import a part at a time"
            )
