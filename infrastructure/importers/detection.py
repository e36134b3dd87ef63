"""Which format a file is in, and which files of a folder or zip are to be read."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from mnemolog.domain.errors import InvalidInput
from mnemolog.infrastructure.importers.entries import Notice, Skipped
from mnemolog.infrastructure.importers.files.containers import EmptyFile
from mnemolog.infrastructure.importers.files.text import Bundle, InputFile
from mnemolog.infrastructure.importers.formats import Format, Sample
from mnemolog.infrastructure.importers.records.native import EXPORT, NATIVE
from mnemolog.infrastructure.importers.registry import FORMATS, format_named

READABLE_SUFFIXES = frozenset(suffix for each in FORMATS.values() for suffix in each.suffixes)


class Recognised(NamedTuple):
    """A file, and the format to read it in."""

    file: InputFile
    format: Format


def format_of(file: InputFile) -> Format:
    """The format that the options name, or else the one that the file shows."""
    sample = Sample(file)
    if file.options.format:
        return format_named(file.options.format)
    return _shown_by(sample)


def _shown_by(sample: Sample) -> Format:
    for format in FORMATS.values():
        if format.matches_file(sample):
            return format
    keys: list[str] = []
    for data in sample.objects():
        keys = keys or list(data)
        for format in FORMATS.values():
            if format.matches_object(data):
                return format
    name = sample.file.name
    if keys:
        raise InvalidInput(
            f"{name} is JSON of an unknown kind, with the keys {', '.join(keys):.200}; "
            "give each record a 'text', or each chat message a 'role' and 'content'"
        )
    if sample.is_json:
        return NATIVE  # Reading it says what is wrong, and where.
    raise InvalidInput(
        f"{name} is in no known format; pass --format with one of {', '.join(sorted(FORMATS))}"
    )


def contents_of(bundle: Bundle, *, is_zip: bool) -> Iterator[Recognised | Skipped | Notice]:
    """Each file of a folder or zip with its format, or with the reason for leaving it out."""
    parts = list(_contents(bundle, is_zip))
    found = {part.format.name for part in parts if isinstance(part, Recognised)}
    for part in parts:
        if isinstance(part, Recognised) and (app := _app_that_keeps(part, bundle, found)):
            yield Skipped(part.file.name, f"a file that {app} keeps beside its sessions")
        else:
            yield part


def _app_that_keeps(part: Recognised, bundle: Bundle, found: set[str]) -> str | None:
    path = f"{bundle.name}/{part.file.path}"
    for app in FORMATS.values():
        if app is not part.format and app.is_side_file(path, app.name in found):
            return app.name
    return None


def _contents(bundle: Bundle, is_zip: bool) -> Iterator[Recognised | Skipped | Notice]:
    main = _main_files(bundle)
    exports = {_export_of(path) for path in main}
    passed_over = []
    for path, file in bundle.files.items():
        if path in main:
            yield Recognised(file, main[path])
        elif is_zip and main:
            passed_over.append(file)
        elif not exports.isdisjoint(path.parents):
            yield Skipped(file.name, "it lies beside the main files of an export", str(path))
        elif file.suffix not in READABLE_SUFFIXES:
            yield Skipped(file.name, "a file in no known format")
        else:
            yield _member(file)
    if passed_over:
        message = f"the export's other files are not read ({len(passed_over):,}, from this one)"
        yield Notice(passed_over[0].name, message)


def _main_files(bundle: Bundle) -> dict[PurePosixPath, Format]:
    """The files that hold the content of an app's export. Two apps may name them alike."""
    main = {}
    for path, file in bundle.files.items():
        named = [f for f in FORMATS.values() if f.main_files and f.main_files.search(str(path))]
        if not named:
            continue
        found = format_of(file)
        if found in named:
            main[path] = found
        elif found is NATIVE and not any(Sample(file).objects()):
            main[path] = named[-1]  # It is empty or damaged, and reading it says which.
    return main


def _export_of(main_file: PurePosixPath) -> PurePosixPath:
    """The outermost zip around a main file, or else its folder."""
    zips = [parent for parent in main_file.parents if parent.suffix.lower() == ".zip"]
    return zips[-1] if zips else main_file.parent


def _member(file: InputFile) -> Recognised | Skipped:
    """A folder holds all sorts, so a file that is not understood does not stop the others."""
    try:
        found = format_of(file)
    except InvalidInput as error:
        unread = None if isinstance(error, EmptyFile) else str(file.path)
        return Skipped(file.name, str(error).replace(file.name, "the file", 1), unread)
    if found is EXPORT:
        return Skipped(file.name, "an event export, which is restored only when it is given alone")
    if file.options.format and file.suffix not in found.suffixes:
        return Skipped(file.name, f"not a {found.name} file", str(file.path))
    return Recognised(file, found)
