"""One import from start to end, for the Python call, the command line and the service."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any

from mnemolog.api.imports.plan import Plan
from mnemolog.api.imports.records import Store
from mnemolog.api.imports.report import Report
from mnemolog.domain.commands.base import IMPORTER
from mnemolog.domain.errors import Conflict, InvalidInput
from mnemolog.domain.text.secrets import CANNOT_BE_MASKED
from mnemolog.infrastructure.importers import ReadOptions, RecordEntry, detect, json_lines, read


def restore(store: Store, path: Path, options: ReadOptions, report: Report) -> None:
    sizes: dict[str, int] = {}

    def lines() -> Iterator[Any]:
        for _, line in json_lines(path, options):
            yield line
            # By now the store has checked this line.
            if isinstance(line, dict) and "mnemolog_export" in line:
                sizes[line["space"]] = line["events"]

    try:
        restored = store.restore(lines())
    except InvalidInput as error:
        raise InvalidInput(str(error) if path.name in str(error) else f"{path}: {error}") from None
    for name, added in restored.items():
        counts = report.of(name)
        counts.added = counts.events = added
        counts.already_there = sizes[name] - added


def rehearse(
    store: Store, scratch: Store, path: Path, options: ReadOptions, report: Report
) -> None:
    """Check the export in a scratch store, and report what it would add to `store`."""
    present = set(store.spaces())
    restore(scratch, path, options, report)
    for name in report.spaces.keys() & present:
        counts = report.of(name)
        theirs, ours = (
            each.space(name).events(counts.added - 1, limit=1) for each in (scratch, store)
        )
        if not ours or ours[0].hash != theirs[0].hash:
            raise Conflict(f"The space {name!r} holds other events. Use a store without it.")
        counts.already_there, counts.added, counts.events = counts.added, 0, 0


DEFAULT_SPACE = "default"

OpenStore = Callable[[], AbstractContextManager[Store]]
Meter = Callable[[str], AbstractContextManager[Callable[[int, Any], None]]]
"""Given the name of a step, it gives a function to call with the work done and the total."""


@contextmanager
def _no_meter(step: str) -> Iterator[Callable[[int, Any], None]]:
    yield lambda done, total: None


class Import:
    """`check` writes nothing, and may be given an empty stand-in for a store that is yet to be."""

    def __init__(
        self,
        paths: list[Path],
        options: ReadOptions,
        *,
        space: str | None,
        dry_run: bool,
        meter: Meter = _no_meter,
    ) -> None:
        self._paths, self._options, self._space, self._meter = paths, options, space, meter
        self._plan: Plan | None = None
        self.report = Report(dry_run, {str(path): detect(path, options) for path in paths})
        self._is_export = "export" in self.report.formats.values()
        if self._is_export and (len(paths) > 1 or space):
            raise InvalidInput("An export names its own spaces: give it alone, and without --space")
        if self._is_export and options.mask_secrets:
            raise InvalidInput(CANNOT_BE_MASKED)

    def check(self, store: Store, choose_space: Callable[[], str], open_scratch: OpenStore) -> None:
        """`choose_space` is asked only if there are rows that name no space."""
        if self._is_export:
            if self.report.dry_run or not store.spaces():
                with open_scratch() as scratch:
                    rehearse(store, scratch, self._paths[0], self._options, self.report)
            return

        @cache
        def default_space() -> str:
            # Otherwise the spaces that a first run made would change where a second puts the rest.
            has_others = not self._space and store.spaces() not in ([], [DEFAULT_SPACE])
            return DEFAULT_SPACE if has_others and self._names_spaces() else choose_space()

        self._plan = Plan(self._paths, self._options, default_space, self.report)
        for path in self._paths:
            with self._meter(f"Checking {path.name}") as progress:
                self._plan.check(store, path, progress)
        self._plan.check_edits(store)
        if self._space and self.report.spaces.keys() - {self._space}:
            self.report.notice("--space", "rows that name a space of their own go to that one")

    def write(self, store: Store, *, consent_by: str | None = None) -> None:
        with self._meter("Writing") as progress:
            if self._plan:
                self._plan.write(store, progress)
            else:
                restore(store, self._paths[0], self._options, self.report)
        for name, counts in self.report.spaces.items():
            space = store.space(name, via=IMPORTER)
            if consent_by and space.position and not space.consent().granted:
                space.grant_consent(actor=consent_by)
                counts.consent_granted = True
        for name in self.report.spaces:
            with self._meter(f"Indexing {name}") as progress:
                self.report.without_vectors += store.space(name).prepare(progress=progress)

    def _names_spaces(self) -> bool:
        entries = (entry for path in self._paths for entry in read(path, self._options))
        return any(isinstance(entry, RecordEntry) and entry.space for entry in entries)


def read_options(given: Mapping[str, Any]) -> ReadOptions:
    known = [each.name for each in fields(ReadOptions)]
    if unknown := sorted(given.keys() - set(known)):
        raise InvalidInput(f"{unknown[0]}: there is no such option; use {', '.join(known)}")
    for name, kind in _TYPE_OF_OPTION.items():
        if given.get(name) is not None and not isinstance(given[name], kind):
            raise InvalidInput(f"{name}: a {type(given[name]).__name__} does not fit this option")
    return ReadOptions(**{name: value for name, value in given.items() if value is not None})


_TYPE_OF_OPTION: dict[str, type | tuple[type, ...]] = {
    **dict.fromkeys(("format", "encoding", "sheet", "source"), str),
    **dict.fromkeys(("day_first", "skip_bad_rows", "sync", "as_plan"), bool),
    **dict.fromkeys(("columns", "statuses"), Mapping),
    "metadata_columns": (list, tuple),
}


def read_paths(given: object) -> list[Path]:
    paths: list[Any] = [given]
    if isinstance(given, Iterable) and not isinstance(given, str):
        paths = list(given)
    if not all(isinstance(path, str | os.PathLike) and str(path) for path in paths):
        raise InvalidInput("paths: give the path of a file, folder or zip, or a list of them")
    return [Path(path) for path in paths]
