"""What a reader gives: entries, rows that cannot be read, and ids for rows that have none."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import Any

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.work.items import Kind, Status

# Bounds that keep a wrong or hostile file from filling memory.


KIB = 1024
MIB = 1024 * KIB

MAX_LINE_CHARACTERS = 4 * MIB
"""A row of a table may span lines, and be twice as long."""
MAX_JSON_VALUE_CHARACTERS = 64 * MIB
"""One value can be a whole conversation, with its images inline."""

MAX_ZIP_DEPTH = 3
MAX_FILES = 200_000
"""In one folder or zip."""

MAX_OUTLINE_DEPTH = 64


Moment = date | datetime
"""A date where the file has no time of day; a naive datetime where it has no zone."""


@dataclass(frozen=True, slots=True)
class RecordEntry:
    place: str
    space: str | None
    fields: dict[str, Any]
    """The keyword arguments of `remember`, always with `text` and `ref`."""
    known_as: tuple[str, ...] = ()
    """Refs under which this row counts as stored, even though it was read differently then."""
    file: str | None = None
    """The file's path in its folder or zip, if the record is to be followed through edits."""
    known_in_file_as: tuple[str, ...] = ()
    """Like `known_as`, but only where the stored record came from a file of the same name."""


@dataclass(frozen=True, slots=True)
class ItemEntry:
    """One item as it stood when it was exported. An id comes once in a file."""

    place: str
    kind: Kind
    id: str
    title: str | None = None
    team: str | None = None
    context: str | None = None
    due: Moment | None = None
    parent: str | None = None
    assignee: str | None = None
    priority: str | int | None = None
    description: str | None = None
    metadata: dict[str, str] = field(default_factory=dict)
    status: Status = "open"
    created: Moment | None = None
    started: Moment | None = None
    finished: Moment | None = None
    """When it was done or cancelled. None for an unfinished item."""
    updated: Moment | None = None
    untold: frozenset[str] = field(default=frozenset(), compare=False)
    """The fields that the file has no column for, where None does not mean that it was cleared."""
    has_stand_in_context: bool = field(default=False, compare=False)
    """The row has no project, section or label, so its component, sprint or the like serves."""


@dataclass(frozen=True, slots=True)
class Skipped:
    """Something in the file that is left out."""

    place: str
    reason: str
    unread: str | None = None
    """The path of a file that could not be read whole, so that what it lacks is not known."""


@dataclass(frozen=True, slots=True)
class Notice:
    """Something that was read, and that the user should look at."""

    place: str
    message: str


Entry = RecordEntry | ItemEntry | Skipped | Notice


_SHOWN_CHARACTERS = 60


class BadRow(InvalidInput):
    """A fault of one row, which leaves the rest of the file readable."""

    @classmethod
    def value(cls, field: str, value: object, fix: str) -> "BadRow":
        return cls(f"{field} is {shown(value)}; {fix}")


@dataclass(frozen=True, slots=True)
class Unreadable:
    place: str
    problem: str


Finding = Entry | Unreadable


def guarded(place: str, findings: Iterable[Finding]) -> Iterator[Finding]:
    """Run the lazy reading of one row, and give its fault a place."""
    try:
        yield from findings
    except BadRow as fault:
        yield Unreadable(place, str(fault))


def shown(value: object) -> str:
    """A value as a message quotes it: short, and on one line."""
    text = repr(value)
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "..."


# Ids for rows that have none: a hash of what the row says, and which repeat of it this is.
#
# Neither the file's name nor the row's position counts, so both may change between imports. Stored
# refs depend on this module: a change to the hash makes every old file import twice.


_DIGEST_BYTES = 12


class Refs:
    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._seen: Counter[tuple[str | None, str]] = Counter()

    def next_for(self, content: object, space: str | None = None) -> str:
        key = fingerprint(content)
        self._seen[space, key] += 1
        repeat = self._seen[space, key]
        return f"{self._prefix}:{key}" + (f":{repeat}" if repeat > 1 else "")


def fingerprint(content: object) -> str:
    text = json.dumps(_canonical(content), sort_keys=True)
    return hashlib.blake2b(text.encode(), digest_size=_DIGEST_BYTES).hexdigest()


def _canonical(value: object) -> object:
    """One spelling for what saving a file again may spell differently."""
    match value:
        case dict():
            return {key: _canonical(item) for key, item in value.items()}
        case list() | tuple():
            return [_canonical(item) for item in value]
        case float() if value.is_integer():
            return int(value)
        case datetime() if value.tzinfo:
            return value.astimezone(UTC).isoformat()
        case date():
            return value.isoformat()
        case timedelta():
            return _canonical(value.total_seconds())
    return value
