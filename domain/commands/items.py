"""`track`: what was sent about an item is stored, so changes may arrive in any order."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Protocol

from mnemolog.domain.commands.base import Authorship, Command, LogEnd, Time, UsedRefs
from mnemolog.domain.events import Entry, Event, Tracked
from mnemolog.domain.fields import Name
from mnemolog.domain.work.items import ItemFields, Kind

_Key = tuple[Kind, str]
_Change = tuple[datetime, int, dict[str, Any]]
"""When it happened, its position, and the fields that it set."""


class Track(ItemFields, Authorship, Command[Tracked]):
    """Create or change an item. A field that is left out stays as it was, and null clears it."""

    event = Tracked

    kind: Kind
    id: Name
    at: Time | None = None

    def event_fields(self) -> dict[str, Any]:
        sent = self.model_dump(
            mode="json", include=set(ItemFields.model_fields), exclude_unset=True
        )
        return {**super().event_fields(), "changes": sent}


class TrackMany(Authorship):
    """Apply several changes to items: all of them, or none.

    `actor` and `reason` go to each change that has none of its own.
    """

    changes: Sequence[Track]

    def is_affected_by(self, topic: str) -> bool:
        return topic == Tracked.topic


class ItemLog(LogEnd, Protocol):
    """What tracking needs to know of a space."""

    def changes_of(self, kind: Kind, id: str) -> Sequence[_Change]:
        """An item's changes in order of time, then of position."""


def decide_changes(command: TrackMany, space: ItemLog) -> list[Event]:
    drafts = [change.draft() for change in command.changes]
    used = UsedRefs(space, drafts)
    told: dict[_Key, _Told] = {}
    events: list[Event] = []
    for change, draft in zip(command.changes, drafts, strict=True):
        if used.earlier(draft):
            continue
        key = (draft.kind, draft.id)
        if key not in told:
            told[key] = _Told(space.changes_of(*key))
        at, fields = draft.at or space.now, draft.fields()
        is_remark = change.reason is not None and not fields
        # With a `ref` it is stored even so, or sending it again later could undo a newer change.
        if draft.ref is None and not is_remark and told[key].includes(at, fields):
            continue
        told[key].add(at, fields)
        events.append(draft)
        position = space.last_position + len(events)
        used.add(Entry(space.stream, position, space.now, draft.topic, draft))
        events += Authorship.model_construct(
            actor=change.actor or command.actor, reason=change.reason or command.reason
        ).authored()
    return events


class _Told:
    """What was said of one item, moment by moment.

    A change that only agrees with the item's state is still news: "open on the 20th" must
    outweigh a "done on the 10th" that arrives later. Only a repeat for the same moment is none.
    """

    def __init__(self, changes: Sequence[_Change]) -> None:
        self._fields: dict[datetime, dict[str, Any]] = defaultdict(dict)
        for at, _, fields in changes:
            self.add(at, fields)

    def add(self, at: datetime, fields: dict[str, Any]) -> None:
        self._fields[at].update(fields)

    def includes(self, at: datetime, fields: dict[str, Any]) -> bool:
        if not fields:
            # All that it says is that the item existed by then.
            return any(moment <= at for moment in self._fields)
        return at in self._fields and fields.items() <= self._fields[at].items()
