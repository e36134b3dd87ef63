"""Tells the new records of a file from those that are already there, or were edited."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from hashlib import blake2b
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, Protocol

import orjson

from mnemolog.api.imports.report import Report
from mnemolog.api.space import Space
from mnemolog.domain.commands.base import IMPORTER, check_same
from mnemolog.domain.commands.records import Remember, check_validity
from mnemolog.domain.errors import Conflict
from mnemolog.domain.events import Entry, Remembered
from mnemolog.domain.fields import parse
from mnemolog.domain.lazy import lazy_property
from mnemolog.domain.results.records import Record
from mnemolog.domain.text.blocks import lift_echoes
from mnemolog.infrastructure.importers import RecordEntry
from mnemolog.infrastructure.importers.entries import fingerprint
from mnemolog.infrastructure.importers.files.text import printable
from mnemolog.projections.state.items import ItemChange, ItemKey


class Store(Protocol):
    """What an import needs of a `MemoryStore`, which calls it and so cannot be named here."""

    def space(self, name: str, *, via: str | None = None) -> Space: ...

    def spaces(self) -> list[str]: ...

    def restore(self, lines: Iterable[Mapping[str, Any]]) -> dict[str, int]: ...


_DIGEST_BYTES = 16


class _Sighting(NamedTuple):
    """A new record of this import. Only a hash of its content is kept."""

    place: str
    at: datetime | None
    content: bytes


class AlreadyStored:
    """What a space already holds or is planned to, as far as an import needs to know it."""

    def __init__(self, space: Space) -> None:
        self._access = space._access
        self.space = space
        self.name = space.name
        self.zone = space.policy().tzinfo
        self.now = space.now
        self._seen: dict[str, _Sighting] = {}

    def with_refs(self, refs: Iterable[str]) -> dict[str, Entry]:
        """The events that have these refs, erased ones too."""
        # Working out the refs may read the space, which takes a connection too.
        refs = list(refs)
        with self._access.runtime.connection() as connection:
            log = self._access.open_log(connection)
            return log.with_refs(refs) if log.head.position else {}

    @lazy_property
    def items(self) -> dict[ItemKey, list[ItemChange]]:
        """A copy of each item's changes, oldest first, to which planned ones may be added."""
        with self._access.view() as view:
            return {key: list(changes) for key, changes in view.item_changes.items()}

    def is_new(self, entry: RecordEntry, earlier: Entry | None) -> bool:
        """`earlier` is the stored event with this record's ref. Raises what a write would."""
        event = parse(Remember, entry.fields, lambda: self.zone).draft()
        ref = entry.fields["ref"]
        if earlier:
            stored_text, _ = lift_echoes(event.text, earlier.stream)
            check_same(earlier, event.model_copy(update={"text": stored_text}))
            return False
        sighting = _Sighting(entry.place, event.at, _content(event))
        if first := self._seen.get(ref):
            differs = first.content != sighting.content or event.at not in (None, first.at)
            if differs and ref not in entry.known_as:
                raise Conflict(f"ref {ref!r} is also used, with other content, in {first.place}")
            return False
        check_validity(event, event.at or self.now)
        self._seen[ref] = sighting
        return True


def _content(event: Remembered) -> bytes:
    fields = event.model_dump(mode="json", exclude={"at"})
    encoded = orjson.dumps(fields, option=orjson.OPT_SORT_KEYS)
    return blake2b(encoded, digest_size=_DIGEST_BYTES).digest()


# Follows a file of notes through edits, by finding the records whose rows have gone from it.
#
# A record notes its file and origin in its metadata. A row is known by its ref, which is a hash of
# what it says, so a changed row is one that has gone and one that is new.


FILE_KEY, ORIGIN_KEY = "import_file", "import_origin"
_GONE = ":gone"
"""Added to a record's ref, it is the ref of the retraction that an import made."""
_BACK = ":back"
"""Added to a record's ref, it is the ref of the same row when it has been put back."""
_REMAINS = "a line that is no longer in the file remains in memory; --sync retracts such lines"
_UNMARKED = "it was imported without a note of its file, so --sync cannot follow it"


class Origin:
    """A file, folder or zip that was given, and what was read from it this time."""

    def __init__(self, path: Path) -> None:
        whole = path.resolve()
        self.name = printable(whole.name)
        self.mark = f"{self.name}#{fingerprint(str(whole))[:8]}"
        """Tells two files of one name apart, without putting their folders in the log."""
        self.refs: defaultdict[str, set[str]] = defaultdict(set)
        """By space."""
        self.unread: set[str | None] = set()

    def marked(self, entry: RecordEntry, ref: str) -> RecordEntry:
        """The entry as it is written."""
        if entry.file is None:
            return entry
        metadata = {**entry.fields.get("metadata", {}), FILE_KEY: entry.file, ORIGIN_KEY: self.mark}
        return replace(entry, fields={**entry.fields, "metadata": metadata, "ref": ref})

    def could_not_read(self, file: str) -> bool:
        """Whether this file, or a zip or link that it lies in, was left out."""
        return not self.unread.isdisjoint([file, *map(str, PurePosixPath(file).parents)])

    def owns(self, mark: str, records: list[Record], space: str) -> bool:
        """A namesake from another place is this file if most of its rows are still here."""
        if mark == self.mark:
            return True
        kept = sum(record.ref in self.refs[space] for record in records)
        return mark.rpartition("#")[0] == self.name and 2 * kept >= len(records)


def current_refs(
    stored: AlreadyStored, entries: Mapping[int, RecordEntry]
) -> dict[int, RecordEntry]:
    """A row that an import retracted, and that is in its file again, is a new record."""
    current = {}
    waiting = dict(entries)
    while waiting:
        refs = [ref for entry in waiting.values() for ref in _refs_of(entry)]
        refs += [ref for entry in waiting.values() for ref in entry.known_in_file_as]
        taken = stored.with_refs([*refs, *(ref + _GONE for ref in refs)])
        returned = {}
        for number, entry in waiting.items():
            others = [ref for ref in entry.known_in_file_as if _is_from(taken.get(ref), entry)]
            own = (*_refs_of(entry), *others)
            kept = [ref for ref in own if ref in taken and not taken[ref].erased]
            gone = [ref for ref in kept if ref + _GONE in taken]
            if gone:
                fields = {**entry.fields, "ref": gone[0] + _BACK}
                returned[number] = replace(entry, fields=fields, known_as=(), known_in_file_as=())
            else:
                # The ref is a hash of the row, and the stored record may name another file.
                current[number] = replace(entry, known_as=own)
        waiting = returned
    return current


def _refs_of(entry: RecordEntry) -> tuple[str, ...]:
    return (entry.fields["ref"], *entry.known_as)


def _is_from(stored: Entry | None, row: RecordEntry) -> bool:
    """An erased record no longer names its file, and must stay erased."""
    if stored is None or not isinstance(stored.event, Remembered):
        return stored is not None
    file = (stored.event.metadata or {}).get(FILE_KEY)
    return PurePosixPath(str(file)).name == PurePosixPath(str(row.file)).name


class Edits:
    """The records to retract, or without `sync` to report, over all the files of one import."""

    def __init__(self, report: Report, *, sync: bool) -> None:
        self._report, self._sync = report, sync
        self._present: defaultdict[str, set[str]] = defaultdict(set)
        self._stored: dict[str, dict[str, list[Record]]] = {}
        self._gone: dict[tuple[str, str], Record] = {}

    def see(self, space: str, origin: Origin, entry: RecordEntry, earlier: Entry | None) -> None:
        """Note a row that is in its file. `earlier` is its stored event."""
        origin.refs[space].update(entry.known_as)
        self._present[space].update(entry.known_as)
        if self._sync and earlier and not earlier.erased and isinstance(earlier.event, Remembered):
            has_mark = ORIGIN_KEY in (earlier.event.metadata or ())
            if not has_mark:
                self._report.notice(entry.place, _UNMARKED)

    def find_gone(self, stored: AlreadyStored, origin: Origin) -> None:
        space, missing = stored.name, []
        for mark, records in self._by_origin(stored).items():
            if origin.owns(mark, records, space):
                missing += [record for record in records if record.ref not in self._present[space]]
        # Where somebody undid an import's retraction, their word stands.
        undone = stored.with_refs(f"{record.ref}{_GONE}" for record in missing)
        for record in missing:
            file = record.metadata[FILE_KEY]
            is_settled = f"{record.ref}{_GONE}" in undone or (space, record.id) in self._gone
            if is_settled or origin.could_not_read(file):
                continue
            self._gone[space, record.id] = record
            if self._sync:
                counts = self._report.of(space)
                counts.retracted, counts.events = counts.retracted + 1, counts.events + 1
            else:
                self._report.notice(f"{file}, record {record.id}", _REMAINS)

    def write(self, store: Store) -> None:
        for (space, id), record in self._gone.items() if self._sync else ():
            reason = f"It is no longer in {record.metadata[FILE_KEY]}"
            store.space(space, via=IMPORTER).retract(
                id, actor=IMPORTER, reason=reason, ref=f"{record.ref}{_GONE}"
            )

    def _by_origin(self, stored: AlreadyStored) -> dict[str, list[Record]]:
        if stored.name not in self._stored:
            found = self._stored[stored.name] = {}
            for record in stored.space.records():
                mark, file = record.metadata.get(ORIGIN_KEY), record.metadata.get(FILE_KEY)
                is_imported = (record.ref or "").startswith("import:") and not record.corrects
                if is_imported and isinstance(mark, str) and isinstance(file, str):
                    found.setdefault(mark, []).append(record)
        return self._stored[stored.name]
