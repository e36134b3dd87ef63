"""Plans what the rows of one task file change in a space.

A row is skipped if it is older than its item's last stored change, or if the item was erased.
Without a column for the update time, it takes the latest date in its file, or else the file's own.
So exports of one day must be imported in order.
"""

from bisect import insort
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from itertools import accumulate, count
from typing import Any, get_args

from mnemolog.api.imports.records import AlreadyStored
from mnemolog.api.imports.report import Report
from mnemolog.domain.commands.items import Track
from mnemolog.domain.fields import Frozen, Moment, parse
from mnemolog.domain.work.items import Item, ItemFields, Kind, Status, falls_due
from mnemolog.infrastructure.importers import ItemEntry
from mnemolog.infrastructure.importers.entries import fingerprint
from mnemolog.projections.state.items import ItemChange, ItemKey, changed, replay

_DETAILS = [name for name in ItemFields.model_fields if name != "status"]


class _Times(Frozen):
    created: Moment | None
    started: Moment | None
    finished: Moment | None
    updated: Moment | None


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskRow:
    place: str
    key: ItemKey
    details: dict[str, Any]
    """The fields, but for the status, that the file has a column for."""
    status: Status
    falls_due: datetime | None
    created: datetime | None
    started: datetime | None
    finished: datetime | None
    updated: datetime | None
    has_stand_in_context: bool

    @classmethod
    def of(cls, entry: ItemEntry, zone: tzinfo) -> "TaskRow":
        told = {name: getattr(entry, name) for name in _DETAILS if name not in entry.untold}
        fields = parse(ItemFields, told, lambda: zone)
        times = parse(_Times, {n: getattr(entry, n) for n in _Times.model_fields}, lambda: zone)
        return cls(
            place=entry.place,
            key=(entry.kind, entry.id),
            details={name: getattr(fields, name) for name in told},
            status=entry.status,
            falls_due=falls_due(fields.due, zone) if fields.due else None,
            has_stand_in_context=entry.has_stand_in_context,
            **dict(times),
        )

    @property
    def dates(self) -> list[datetime]:
        """When things happened to it. A due date is only a plan."""
        return [at for at in (self.created, self.started, self.finished, self.updated) if at]

    @property
    def ref(self) -> str:
        """The ref of its creation, by which it is known not to bring an erased item back."""
        return f"import:item:{fingerprint(self.key)}"


# The dated changes that bring an item from what is stored to what a task row says.


@dataclass(frozen=True, slots=True)
class ItemStep:
    key: ItemKey
    at: datetime
    fields: dict[str, Any] = field(default_factory=dict)
    ref: str | None = None

    def as_call(self) -> dict[str, Any]:
        """The arguments of `track`."""
        kind, id = self.key
        return {"kind": kind, "id": id, "at": self.at, "ref": self.ref, **self.fields}


def steps(row: TaskRow, stored: Sequence[ItemChange], seen: datetime) -> list[ItemStep]:
    """`seen` is when the row was true."""
    found = _update(row, stored, seen) if stored else _life(row, seen)
    if found and row.updated and all(each.at < seen for each in found):
        # That the row was updated is kept too, or an older export could pass for a newer one.
        found.append(ItemStep(row.key, seen, ref=f"{row.ref}:{seen.isoformat()}"))
    return found


def as_first_read(row: TaskRow, stored: Sequence[ItemChange]) -> TaskRow:
    """The row without its stand-in context, if the item was imported before those were read.

    Gaining that context is no change in the item's history, so it waits for one that is. An
    import that looked for a stand-in and found none says so at the creation, with a None.
    """
    if not (row.has_stand_in_context and stored):
        return row
    creation = min(stored, key=lambda change: change.position)
    was_looked_for = creation.fields.get("context", "") is None
    if was_looked_for or replay(row.key, list(stored)).context is not None:
        return row
    return replace(row, details={**row.details, "context": None})


def is_older(row: TaskRow, stored: Sequence[ItemChange], seen: datetime) -> bool:
    """Whether the store knows a later state."""
    # Creation does not count: where a file does not date it, its time is a guess.
    creation = min((each.position for each in stored), default=0)
    latest = max((each.at for each in stored if each.position != creation), default=None)
    if latest is None:
        return False
    if seen != latest:
        return seen < latest
    # The dates cannot tell, so a state that the item has been in before is taken to be that one.
    before = accumulate(stored, changed, initial=Item(*row.key, created=stored[0].at))
    return any(item.status == row.status and not _changed_details(row, item) for item in before)


def _life(row: TaskRow, seen: datetime) -> list[ItemStep]:
    statuses = _statuses(row, Item(*row.key, created=seen), seen)
    created = row.created or min([seen, *(at for at, _ in statuses)])
    details = {name: value for name, value in row.details.items() if value not in (None, {})}
    details.setdefault("context", None)
    return [ItemStep(row.key, created, details, row.ref), *_dated(row, statuses, created)]


def _update(row: TaskRow, stored: Sequence[ItemChange], seen: datetime) -> list[ItemStep]:
    item = replay(row.key, list(stored))
    statuses = _statuses(row, item, seen)
    # A change that is dated before a stored one would be overridden by it.
    settled = [each.at for each in stored if "status" in each.fields or not row.finished]
    floor = max([*settled, *filter(None, [row.created])], default=None)
    found = _dated(row, statuses, floor)
    if details := _changed_details(row, item):
        found.append(ItemStep(row.key, max(seen, stored[-1].at), details))
    return found


def _changed_details(row: TaskRow, item: Item) -> dict[str, Any]:
    return {name: value for name, value in row.details.items() if getattr(item, name) != value}


def _statuses(row: TaskRow, item: Item, seen: datetime) -> list[tuple[datetime, Status]]:
    path: list[tuple[datetime, Status]] = []
    if row.started and not item.started:
        path.append((min(row.started, row.finished or row.started), "started"))
    elif row.status == "done" and row.finished and item.finished and row.finished > item.finished:
        path.append((row.finished, "open"))  # It was reopened, and has been done again.
    if row.status != (path[-1][1] if path else item.status):
        path.append((_reached(row, seen), row.status))
    return path


def _reached(row: TaskRow, seen: datetime) -> datetime:
    if row.finished:
        return row.finished
    # A tick in a list does not show that the work was late.
    return min(seen, row.falls_due or seen) if row.status == "done" else seen


def _dated(
    row: TaskRow, statuses: list[tuple[datetime, Status]], floor: datetime | None
) -> list[ItemStep]:
    found = []
    for at, status in statuses:
        floor = max(at, floor or at)
        found.append(ItemStep(row.key, floor, {"status": status}))
    return found


ERASED = "it was erased from this space, and stays erased"
_OLDER = "the store has a later state of this item"
_planned_positions = count(2**53)
"""Planned changes come after every stored one."""


class ItemCheck:
    """`saved` is when the file was last written. It counts only if the rows have no dates."""

    def __init__(
        self, stored: AlreadyStored, rows: Sequence[TaskRow], saved: datetime, report: Report
    ) -> None:
        self._stored, self._report = stored, report
        self._newest = max((at for row in rows for at in row.dates), default=min(saved, stored.now))
        self._taken = stored.with_refs(row.ref for row in rows if row.key not in stored.items)

    def plan(self, row: TaskRow) -> list[ItemStep]:
        """The row's changes, checked and counted."""
        if row.ref in self._taken:
            self._report.skip(row.place, ERASED)
            return []
        # A row with no date of update was true at the latest date that its file shows.
        seen = max(row.dates) if row.updated else self._newest
        items, counts = self._stored.items, self._report.of(self._stored.name)
        changes, former = items.get(row.key, []), self._former_kinds(row)
        compared = as_first_read(row, changes)
        found = steps(compared, changes, seen)
        if not found:
            counts.already_there += 1
            return []
        histories = (changes, *(items[key] for key in former))
        if any(is_older(compared, each, seen) for each in histories):
            self._report.skip(row.place, _OLDER)
            return []
        if compared is not row:
            found = steps(row, changes, seen)
        for key in former:
            found.append(ItemStep(key, max(seen, items[key][-1].at), {"status": "cancelled"}))
        counts_as_new = not (changes or former)
        self._accept(found)
        counts.added += counts_as_new
        counts.changed += not counts_as_new
        counts.events += len(found)
        return found

    def _former_kinds(self, row: TaskRow) -> list[tuple[Kind, str]]:
        """A task that became a bug is another item, and the first must not stay overdue."""
        items, others = self._stored.items, ((kind, row.key[1]) for kind in get_args(Kind))
        twins = (replay(key, items[key]) for key in others if key != row.key and key in items)
        return [
            (item.kind, item.id)
            for item in twins
            if item.created == row.created and item.status != "cancelled"
        ]

    def _accept(self, found: list[ItemStep]) -> None:
        for step in found:
            parse(Track, step.as_call(), lambda: self._stored.zone)
        for step in found:
            change = ItemChange(step.at, next(_planned_positions), step.fields)
            insort(self._stored.items.setdefault(step.key, []), change)
