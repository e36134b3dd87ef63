"""`track` and `track_many`."""

from collections.abc import Iterable, Mapping
from typing import Any

from mnemolog.api.application.access import Access
from mnemolog.api.application.commands.notes import notice_future
from mnemolog.api.application.situation import Situation
from mnemolog.api.application.unit_of_work import commit
from mnemolog.domain.commands.authors import Authorship
from mnemolog.domain.commands.items import Track, TrackMany, decide_changes
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.events import Event, Tracked
from mnemolog.domain.work.items import Item
from mnemolog.projections.work.items import ItemChange, replay


def track_many(access: Access, changes: Iterable[Mapping[str, Any]], author: Authorship) -> int:
    parse, checked = access.parser(), []
    for number, given in enumerate(changes):
        try:
            if not isinstance(given, Mapping):
                raise InvalidInput("must be a dict with the arguments of track")
            checked.append(parse(Track, given))
        except InvalidInput as error:
            raise InvalidInput(f"changes[{number}]: {error}") from None
    batch = TrackMany.model_construct(changes=checked, actor=author.actor, reason=author.reason)
    entries, _ = commit(
        access, lambda space: (decide_changes(batch, space), None), batch.is_affected_by
    )
    notice_future(access, entries)
    return sum(entry.topic == Tracked.topic for entry in entries)


def track(access: Access, command: Track) -> Item:
    batch = TrackMany.model_construct(changes=[command])

    def plan(space: Situation) -> tuple[list[Event], tuple[list[ItemChange], int]]:
        events = decide_changes(batch, space)
        before = list(space.changes_of(command.kind, command.id))
        at, dated = command.at or space.now, command.at is not None
        place = space.view.state.items.place(before, at, dated=dated)
        if not before and not events:
            # Nothing is left of an item that was erased and then sent again under its `ref`.
            before = [ItemChange(space.now, 0, {})]
        return events, (before, place)

    entries, (changes, place) = commit(access, plan, batch.is_affected_by)
    for entry in entries:
        if isinstance(entry.event, Tracked):
            changes.insert(place, ItemChange(entry.at, entry.position, entry.event.fields()))
    notice_future(access, entries)
    return replay((command.kind, command.id), changes)
