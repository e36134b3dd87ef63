"""Where the memory under test comes from: files of records, or a store that is only read."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from mnemolog.api.space import Space
from mnemolog.api.store import MemoryStore
from mnemolog.api.view import SpaceView
from mnemolog.domain.errors import InvalidInput
from mnemolog.infrastructure.importers import Notice, RecordEntry, Skipped, read


class PastPoint(NamedTuple):
    """Which part of a copy is under test."""

    known: int | None = None
    now: datetime | None = None


class PastView(Protocol):
    def view(self, space: SpaceView) -> SpaceView: ...


class Files:
    """Records in any format that `import` reads. Recall across their sessions is allowed."""

    def __init__(self, paths: Sequence[Path], default_space: str, past: PastView) -> None:
        self.notices: list[str] = []
        self._past = past
        self._entries: dict[str, list[RecordEntry]] = {}
        for entry in (entry for path in paths for entry in read(path)):
            if isinstance(entry, RecordEntry):
                self._entries.setdefault(entry.space or default_space, []).append(entry)
            elif isinstance(entry, Notice):
                self.notices.append(f"{entry.place}: {entry.message}")
            elif isinstance(entry, Skipped):
                self.notices.append(f"{entry.place}: left out: {entry.reason}")
            else:
                raise InvalidInput(f"{entry.place}: a task; import it, and evaluate that store")

    def spaces(self) -> list[str]:
        return list(self._entries)

    def copy(self, name: str, into: MemoryStore, *, writable: bool) -> PastPoint:
        """Put a space into an empty store."""
        space, entries = into.space(name), self._entries[name]
        space.grant_consent(actor="eval")
        try:
            space.remember_many(entry.fields for entry in entries)
        except InvalidInput as error:
            raise _placed(error, entries) from None
        view = self._past.view(space)
        return PastPoint(None, None if view is space else view.now)


def _placed(error: InvalidInput, entries: list[RecordEntry]) -> InvalidInput:
    """`remember_many` names a record by its index, and the user needs its line."""
    index, _, problem = str(error).removeprefix("records[").partition("]: ")
    return InvalidInput(f"{entries[int(index)].place}: {problem}") if index.isdecimal() else error


class StoredSource:
    """A store's spaces with their own policy and consent, now or at a past point."""

    def __init__(self, store: MemoryStore, past: PastView) -> None:
        self.notices: list[str] = []
        self._store, self._past = store, past

    def spaces(self) -> list[str]:
        return self._store.spaces()

    def copy(self, name: str, into: MemoryStore, *, writable: bool) -> PastPoint:
        """Put a space into an empty store. With `writable`, all of the copy is under test."""
        space = self._store.space(name)
        view = self._past.view(space)
        known, now = view.position, None if view is space else view.now
        if not known:
            raise InvalidInput(f"--known: the space {name!r} had no events yet")
        if not writable:
            into.restore(space.export())
            return PastPoint(known, now)
        try:
            into.restore(_export_until(space, known))
        except InvalidInput as error:
            raise InvalidInput(
                f"The log of {name!r} cannot be cut at {known}, as --arm and --reflect need. "
                f"If something was erased later, choose a position after that. ({error})"
            ) from None
        return PastPoint(None, now)


def _export_until(space: Space, position: int) -> Iterator[dict[str, Any]]:
    header, *lines = islice(space.export(), position + 1)
    yield {**header, "events": position, "hash": lines[-1]["hash"]}
    yield from lines


Source = Files | StoredSource
