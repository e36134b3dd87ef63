"""Reading a file, a folder or a zip in whichever formats it has."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from mnemolog.domain.errors import InvalidInput, MissingExtra
from mnemolog.domain.text.secrets import Masker, mask_named_values
from mnemolog.infrastructure.importers.entries import (
    Entry,
    Finding,
    ItemEntry,
    Notice,
    RecordEntry,
    Refs,
    Skipped,
    Unreadable,
)
from mnemolog.infrastructure.importers.files.bundles import open_bundle, visible_files
from mnemolog.infrastructure.importers.files.json_files import values_of
from mnemolog.infrastructure.importers.files.text import Bundle, Container, EmptyFile, InputFile
from mnemolog.infrastructure.importers.formats import Format, Sample
from mnemolog.infrastructure.importers.options import ReadOptions
from mnemolog.infrastructure.importers.records.native import EXPORT, NATIVE
from mnemolog.infrastructure.importers.registry import FORMATS
from mnemolog.infrastructure.secrets import mask_secrets, masker_for

READABLE_SUFFIXES = frozenset(suffix for each in FORMATS.values() for suffix in each.suffixes)


class Recognised(NamedTuple):
    """A file, and the format to read it in."""

    file: InputFile
    format: Format


def format_of(file: InputFile) -> Format:
    """The format that the options name, or else the one that the file shows."""
    sample = Sample(file)
    name = file.options.format
    if name and name not in FORMATS:
        raise InvalidInput(f"unknown format {name!r}; use one of {', '.join(sorted(FORMATS))}")
    return FORMATS[name] if name else _shown_by(sample)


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


# Stored refs depend on these: a change makes the masked rows of an old file import twice.
_HASHED_REFS = ("import:", "telegram:", "whatsapp:")
_HASHED_SESSION = re.compile(r"(?:chat|whatsapp):[0-9a-f]{24}(?::\d+)?")
_SIGNS_OF_A_PASSWORD = ("pass", "pwd", "secret", "token", "credential", "key", "auth", "://")
_LOGIN = re.compile(r"://[^\s/:@]*:[^\s/@]+@")
_PASSWORDS = Masker(lambda text: mask_named_values(_LOGIN.sub("://", text)), by_name=True)


def masked_findings(file: InputFile, format: Format) -> Iterator[Finding]:
    """A file's findings, with a notice for each row that had a secret."""
    masker = _masker(file, format)
    # The keys that the built-in rules find are too long to guess. What others find may not be.
    is_custom = masker is not None and masker.function is not mask_secrets
    without_passwords, without_any = _SafeNames(), _SafeNames()
    for finding in format.read(file):
        if not isinstance(finding, RecordEntry | ItemEntry):
            yield finding
            continue
        try:
            masked = _masked(finding, masker) if masker else finding
            if masked is not finding:
                yield Notice(finding.place, "a secret is masked")
            if isinstance(finding, RecordEntry) and isinstance(masked, RecordEntry):
                # These depend on no masker, so an import that masks otherwise knows the row.
                names = without_passwords.of(finding, finding)
                if names:
                    masked = replace(masked, known_as=(*masked.known_as, names["ref"]))
                if is_custom:
                    names = without_any.of(finding, masked)
                if masker and names:
                    known_as = (*masked.known_as, finding.fields["ref"], names["ref"])
                    masked = replace(masked, fields=masked.fields | names, known_as=known_as)
        except InvalidInput as error:
            yield Unreadable(finding.place, str(error))
        else:
            yield masked


class _SafeNames:
    """A row's usual ref is a hash of what it says, which would confirm a guess at its secret.

    So is the session of a chat that has no name, of its first message.
    """

    def __init__(self) -> None:
        self._refs = Refs("masked")
        self._sessions: dict[str, str] = {}

    def of(self, row: RecordEntry, masked: RecordEntry) -> dict[str, str]:
        """The `ref`, and perhaps the `session`, to store instead. Empty if the usual ones do."""
        if not row.fields["ref"].startswith(_HASHED_REFS):
            return {}
        app, session = row.fields["ref"].partition(":")[0], row.fields.get("session") or ""
        safe, names = _without_passwords(masked.fields), {}
        if _HASHED_SESSION.fullmatch(session):
            if session not in self._sessions:
                has_secret = safe["text"] != row.fields["text"]
                renamed = f"{session.partition(':')[0]}:{self._refs.next_for(safe['text'])}"
                self._sessions[session] = renamed if has_secret else session
            if self._sessions[session] != session:
                names["session"] = self._sessions[session]
        if safe == row.fields and not names:
            return {}
        hashed = safe | names | {"ref": None}
        if app != "import":
            hashed |= {"session": None, "context": None}  # A chat may be renamed.
        return names | {"ref": f"{app}:{self._refs.next_for(hashed, row.space)}"}


def _without_passwords(fields: dict[str, Any]) -> dict[str, Any]:
    with suppress(RecursionError):  # Masking says that it is nested too deeply.
        written = repr(fields).lower()
        if not any(sign in written for sign in _SIGNS_OF_A_PASSWORD):
            return fields
    return _PASSWORDS.fields(fields)


def _masker(file: InputFile, format: Format) -> Masker | None:
    choice = file.options.mask_secrets
    if choice is not None or not format.holds_secrets:
        return masker_for(choice)
    try:
        return masker_for(True)
    except MissingExtra as error:
        raise MissingExtra(
            f"{file.name} may hold keys and passwords. {error}, "
            "or pass --no-mask-secrets to store it as it is"
        ) from None


def _masked(entry: RecordEntry | ItemEntry, masker: Masker) -> RecordEntry | ItemEntry:
    """The entry itself if it has no secret."""
    if isinstance(entry, ItemEntry):
        title = entry.title and masker.text(entry.title)
        return entry if title == entry.title else replace(entry, title=title)
    fields = masker.fields(entry.fields)
    if fields == entry.fields:
        return entry
    # An earlier import may have stored the row unmasked, or under other patterns.
    return replace(entry, fields=fields, known_as=(*entry.known_as, fields["ref"]))


Location = str | PathLike[str]


def detect(path: Location, options: ReadOptions | None = None) -> str:
    """The name of a file's format. For a folder or zip, the names of all in it, with commas."""
    parts = _parts(Path(path), options or ReadOptions())
    return ", ".join(sorted({part.format.name for part in parts if isinstance(part, Recognised)}))


def read(
    path: Location, options: ReadOptions | None = None, together: Refs | None = None
) -> Iterator[Entry]:
    """Stream the entries at a path. Each call is a fresh pass that gives the same entries.

    Paths that are imported together share one `Refs`, and a note is then read as in a folder.
    """
    for part in _parts(Path(path), options or ReadOptions(), together):
        if isinstance(part, Recognised):
            yield from _entries(part.file, part.format)
        else:
            yield part


def json_lines(path: Location, options: ReadOptions | None = None) -> Iterator[tuple[str, object]]:
    """Each JSON value with its place. A bad line always raises: a log with a gap is no log."""
    for value in values_of(InputFile.on_disk(Path(path), options or ReadOptions())):
        if isinstance(value, Unreadable):
            raise InvalidInput(f"{value.place}: {value.problem}")
        yield value


def last_saved(path: Path) -> datetime:
    """When a file was last written, or for a folder the newest file in it that may be read."""
    files = [path]
    if path.is_dir():
        suffixes = {*READABLE_SUFFIXES, ".zip", ".zst"}
        files = [f for f in visible_files(path) if f.suffix.lower() in suffixes and f.is_file()]
    return datetime.fromtimestamp(max((file.stat().st_mtime for file in files), default=0), UTC)


def _parts(
    path: Path, options: ReadOptions, together: Refs | None = None
) -> Iterator[Recognised | Skipped | Notice]:
    is_folder = path.is_dir()
    if not is_folder:
        file = replace(InputFile.on_disk(path, options), shared_refs=together)
        if file.container is not Container.ZIP:
            yield Recognised(file, format_of(file))
            return
    with open_bundle(path, options) as (bundle, unlisted):
        parts = [*unlisted, *contents_of(bundle, is_zip=not is_folder)]
        if not any(isinstance(part, Recognised) for part in parts):
            what = "a folder without" if is_folder else "a zip without conversations.json or"
            reasons = [f" ({p.place}: {p.reason})" for p in parts if isinstance(p, Skipped)]
            raise InvalidInput(
                f"{bundle.name} is {what} any file that can be read{''.join(reasons[:1])}; "
                "save its content as text, Markdown, CSV or JSON"
            )
        yield from parts


def _entries(file: InputFile, format: Format) -> Iterator[Entry]:
    yield from _file_notices(file, format)
    is_empty = True
    for finding in masked_findings(file, format):
        is_empty = is_empty and isinstance(finding, Notice)
        if isinstance(finding, Unreadable):
            place, problem = finding.place, finding.problem
            if not file.options.skip_bad_rows:
                raise InvalidInput(f"{place}: {problem} (--skip-bad-rows leaves such rows out)")
            yield Skipped(place, f"unreadable: {problem}", unread=str(file.path))
        elif isinstance(finding, RecordEntry) and _is_followed(finding, file, format):
            yield replace(finding, file=str(file.path))
        else:
            yield finding
    if is_empty:
        yield Notice(file.name, "the file has no rows")


def _file_notices(file: InputFile, format: Format) -> Iterator[Notice]:
    is_guessed = file.container is Container.TEXT and not file.options.encoding
    if is_guessed and not file.encoding.startswith("utf"):
        guess = f"not UTF-8, so read as {file.encoding}"
        yield Notice(file.name, f"{guess}; if letters look wrong, pass --encoding")
    if file.options.columns and not format.has_columns:
        yield Notice(file.name, f"column options have no effect on the {format.name} format")


def _is_followed(record: RecordEntry, file: InputFile, format: Format) -> bool:
    """A row's own metadata is added to only on request, and a row's own ref is left to it."""
    is_wanted = file.options.sync or (format.is_edited and "metadata" not in record.fields)
    return is_wanted and record.fields["ref"].startswith("import:")
