"""How did each item stand at each time?"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import Any, NamedTuple

from mnemolog.domain.events import Entry, Tracked
from mnemolog.domain.work.items import Item, Kind
from mnemolog.projections.state.cut import Cut
from mnemolog.projections.state.projection import Groups, RowProjection

ItemKey = tuple[Kind, str]


class ItemChange(NamedTuple):
    """The fields that one event gave an item."""

    at: datetime
    position: int
    fields: dict[str, Any]


class ItemRow(NamedTuple):
    """One change as it is saved."""

    kind: Kind
    id: str
    at: datetime
    dated: bool
    """Its writer gave the time, and did not leave it to the clock."""
    fields: dict[str, Any]
    """As JSON."""


class Items(RowProjection[ItemRow]):
    """Changes may arrive in any order. They count in the order in which they happened."""

    topics = (Tracked.topic,)
    version = 1
    row_type = ItemRow

    def read(self, entry: Entry) -> ItemRow | None:
        event = entry.event
        if not isinstance(event, Tracked):
            return None
        fields = event.fields()
        if fields.get("due"):
            fields["due"] = fields["due"].isoformat()
        return ItemRow(event.kind, event.id, entry.at, event.at is not None, fields)

    def clear(self) -> None:
        self.changes: Groups[ItemKey, ItemChange] = Groups()
        """Of each item, in the order in which they count."""
        self.memo: dict[str, Any] = {}
        """As `State.memo`, for what rests on items alone and so outlasts other erasures."""
        self._latest: dict[ItemKey, tuple[int, datetime, Item]] = {}
        self._positions: list[int] = []
        self._keys: list[ItemKey] = []

    def add(self, position: int, row: ItemRow) -> None:
        key = (row.kind, row.id)
        change = ItemChange(row.at, position, _with_due_date(row.fields))
        earlier = self.changes.get(key, [])
        place = self.place(earlier, row.at, dated=row.dated)
        if earlier and place == len(earlier):
            _, last_at, item = self._latest[key]
            self._latest[key] = (position, max(last_at, row.at), changed(item, change))
            earlier.append(change)
        else:
            changes = [*earlier[:place], change, *earlier[place:]]
            last_at = max(each.at for each in changes)
            self._latest[key] = (position, last_at, replay(key, changes))
            self.changes[key] = changes
        self._keys.append(key)
        self._positions.append(position)

    def place(self, earlier: Sequence[ItemChange], at: datetime, *, dated: bool) -> int:
        """Where a new change goes. Of two that a clock dated, the log tells which came first."""
        place = len(earlier)
        while place and earlier[place - 1].at > at:
            if not dated and not self.rows[earlier[place - 1].position].dated:
                break
            place -= 1
        return place

    def revision(self, known: int) -> int:
        return bisect_right(self._positions, known)

    def changed_between(self, revision: int, later: int) -> set[ItemKey]:
        return set(self._keys[revision:later])

    def get(self, key: ItemKey, cut: Cut) -> Item | None:
        latest = self._latest.get(key)
        if latest and cut.sees(latest[0], latest[1]):
            return latest[2]
        seen = [each for each in self.changes.get(key, ()) if cut.sees(each.position, each.at)]
        return replay(key, seen) if seen else None

    def values(self, key: ItemKey, field: str) -> set[Any]:
        """Every value that a field of this item ever had."""
        changes = self.changes[key]
        given = {each.fields[field] for each in changes if field in each.fields}
        return given | {changes[0].fields.get(field)}


def _with_due_date(fields: dict[str, Any]) -> dict[str, Any]:
    if not (due := fields.get("due")):
        return fields
    kind = datetime if "T" in due else date
    return {**fields, "due": kind.fromisoformat(due)}


def replay(key: ItemKey, changes: list[ItemChange]) -> Item:
    item = Item(*key, created=changes[0].at)
    for change in changes:
        item = changed(item, change)
    return item


def changed(item: Item, change: ItemChange) -> Item:
    fields = dict(change.fields)
    status = fields.get("status", item.status)
    if status != item.status:
        fields["finished"] = change.at if status == "done" else None
        # Of two values for one moment only the later holds, so that is no reopening.
        if item.status == "done" and status in ("open", "started") and change.at != item.finished:
            fields["reopened"] = (*item.reopened, change.at)
        if status in ("started", "done"):
            fields["started"] = item.started or change.at
    if fields.get("parent", item.parent) != item.parent:
        fields["attached"] = change.at
    if "metadata" in fields:
        fields["metadata"] = fields["metadata"] or {}
    return replace(item, **fields)
