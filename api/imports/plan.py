"""Checks files against a store without writing, and then writes what was found to be new."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from mnemolog.api.application.caches import Progress
from mnemolog.api.imports.items import ERASED, ItemCheck, ItemStep, TaskRow
from mnemolog.api.imports.records import AlreadyStored, Edits, Origin, Store, current_refs
from mnemolog.api.imports.report import Report
from mnemolog.domain.commands.base import IMPORTER
from mnemolog.domain.errors import Conflict, InvalidInput
from mnemolog.domain.fields import future_notice, is_future, to_moment
from mnemolog.infrastructure import importers
from mnemolog.infrastructure.importers import ItemEntry, ReadOptions, RecordEntry, Skipped
from mnemolog.infrastructure.importers.entries import Refs

_ROWS_AT_ONCE = 512
_CHARACTERS_AT_ONCE = 2_000_000
_Each = TypeVar("_Each")


@dataclass
class _File:
    """A file, folder or zip, and what is to be written from it."""

    path: Path
    saved: datetime
    origin: Origin
    new_records: dict[int, str] = field(default_factory=dict)
    """Their refs, by their number among the file's records. They are read again to be written."""
    items: list[list[ItemStep]] = field(default_factory=list)


class Plan:
    """`default_space` names the space of rows that name none. It is asked only if there are any."""

    def __init__(
        self,
        paths: list[Path],
        options: ReadOptions,
        default_space: Callable[[], str],
        report: Report,
    ) -> None:
        self._options, self._default_space, self._report = options, default_space, report
        self._together = Refs("import") if len(paths) > 1 else None
        self._files: list[_File] = []
        self._spaces: dict[str, AlreadyStored] = {}
        self._edits = Edits(report, sync=options.sync)

    def check(self, store: Store, path: Path, progress: Callable[[int, None], None]) -> None:
        """Add a file to the plan and the report, or raise the error that writing it would."""
        file, tasks = _File(path, importers.last_saved(path), Origin(path)), list[TaskRow]()
        numbers, rows = count(), 0
        for batch in _batches(importers.read(path, self._options, self._together)):
            records = defaultdict[str, dict[int, RecordEntry]](dict)
            for entry in batch:
                if isinstance(entry, RecordEntry):
                    records[entry.space or self._default_space()][next(numbers)] = entry
                elif isinstance(entry, ItemEntry):
                    stored = self._space(store, self._default_space())
                    with self._row(entry.place):
                        tasks.append(TaskRow.of(entry, stored.zone))
                elif isinstance(entry, Skipped):
                    self._report.skip(entry.place, entry.reason)
                    file.origin.unread.add(entry.unread)
                else:
                    self._report.notice(entry.place, entry.message)
            for name, entries in records.items():
                file.new_records.update(self._check_records(store, name, entries, file.origin))
            rows += len(batch)
            progress(rows, None)
        file.items = self._check_tasks(store, tasks, file.saved) if tasks else []
        self._files.append(file)

    def check_edits(self, store: Store) -> None:
        """After the last file: find the records whose rows have gone from these files."""
        for file in self._files:
            names = list(file.origin.refs)
            if self._options.sync and not names and not file.items:
                names = [self._default_space()]  # Every row may have been deleted.
            for name in names:
                self._edits.find_gone(self._space(store, name), file.origin)

    def write(self, store: Store, progress: Progress) -> None:
        """Each batch commits by itself. After an interruption, the next plan holds the rest."""
        for file in self._files:
            if importers.last_saved(file.path) != file.saved:
                raise InvalidInput(f"{file.path} changed while it was read. Import it again.")
        done, total = 0, sum(len(file.new_records) + len(file.items) for file in self._files)
        progress(done, total)
        for file in self._files:
            for rows in self._write_file(store, file):
                done += rows
                progress(done, total)
        self._edits.write(store)

    def _space(self, store: Store, name: str) -> AlreadyStored:
        if name not in self._spaces:
            self._spaces[name] = AlreadyStored(store.space(name))
        return self._spaces[name]

    @contextmanager
    def _row(self, place: str) -> Iterator[None]:
        try:
            yield
        except (InvalidInput, Conflict) as error:
            if not self._options.skip_bad_rows:
                message = f"{place}: {error} (--skip-bad-rows leaves such rows out)"
                raise type(error)(message) from None
            self._report.skip(place, f"refused: {error}")

    def _check_records(
        self, store: Store, name: str, entries: dict[int, RecordEntry], origin: Origin
    ) -> Iterator[tuple[int, str]]:
        try:
            stored = self._space(store, name)
            followed = {number: entry for number, entry in entries.items() if entry.file}
            entries = entries | current_refs(stored, followed)
            refs = (ref for e in entries.values() for ref in (e.fields["ref"], *e.known_as))
            taken = stored.with_refs(refs)
        except InvalidInput as error:
            for entry in entries.values():
                with self._row(entry.place):
                    raise InvalidInput(f"space: {error}") from None
            return
        counts = self._report.of(name)
        for number, entry in entries.items():
            with self._row(entry.place):
                known = next((taken[ref] for ref in entry.known_as if ref in taken), None)
                earlier = known or taken.get(entry.fields["ref"])
                if entry.file:
                    self._edits.see(name, origin, entry, earlier)
                if not known and stored.is_new(entry, earlier):
                    counts.added, counts.events = counts.added + 1, counts.events + 1
                    self._report.undated += "at" not in entry.fields
                    self._notice_future(entry.place, entry.fields.get("at"), stored)
                    yield number, entry.fields["ref"]
                elif earlier and earlier.erased:
                    self._report.skip(entry.place, ERASED)
                else:
                    counts.already_there += 1

    def _check_tasks(
        self, store: Store, rows: list[TaskRow], saved: datetime
    ) -> list[list[ItemStep]]:
        stored = self._space(store, self._default_space())
        check, planned = ItemCheck(stored, rows, saved, self._report), []
        for row in rows:
            with self._row(row.place):
                planned.append(check.plan(row))
                latest = max((step.at for step in planned[-1]), default=None)
                self._notice_future(row.place, latest, stored)
        return [steps for steps in planned if steps]

    def _notice_future(self, place: str, at: object, stored: AlreadyStored) -> None:
        if at and is_future(to_moment(at, lambda: stored.zone), stored.now):
            self._report.notice(place, future_notice(stored.zone))

    def _write_file(self, store: Store, file: _File) -> Iterator[int]:
        for items in _batches(file.items):
            calls = (step.as_call() for steps in items for step in steps)
            store.space(self._default_space(), via=IMPORTER).track_many(calls)
            yield len(items)
        # Repeats are numbered on from the first pass here, and `marked` puts their refs back.
        entries = (
            importers.read(file.path, self._options, self._together) if file.new_records else ()
        )
        found = (entry for entry in entries if isinstance(entry, RecordEntry))
        new = (
            file.origin.marked(entry, file.new_records[number])
            for number, entry in enumerate(found)
            if number in file.new_records
        )
        for batch in _batches(new):
            records = defaultdict[str, list[dict[str, Any]]](list)
            for entry in batch:
                records[entry.space or self._default_space()].append(entry.fields)
            for name, fields in records.items():
                store.space(name, via=IMPORTER).remember_many(fields)
                yield len(fields)


def _batches(things: Iterable[_Each]) -> Iterator[list[_Each]]:
    """Bounded by size too, so that many large rows are never in memory together."""
    batch: list[_Each] = []
    size = 0
    for thing in things:
        batch.append(thing)
        size += _size(thing)
        if len(batch) >= _ROWS_AT_ONCE or size >= _CHARACTERS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _size(thing: object) -> int:
    try:
        return len(repr(thing.fields)) if isinstance(thing, RecordEntry) else 0
    except RecursionError:
        return _CHARACTERS_AT_ONCE
