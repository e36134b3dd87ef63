"""The writes that add to a space: records, chats, observations and tracked items."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from mnemolog.api.application import caches
from mnemolog.api.application.access import Access, Reading
from mnemolog.api.application.commands.damaged_events import refuse_if_unreadable
from mnemolog.api.application.unit_of_work import commit, locked
from mnemolog.domain.commands.base import IMPORTER, Authorship
from mnemolog.domain.commands.chats import Drafted, decide_chat
from mnemolog.domain.commands.items import Track, TrackMany, decide_changes
from mnemolog.domain.commands.records import Placed, Remember, RememberMessages, decide_records
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.events import Entry, Event, Observed, Remembered, Tracked
from mnemolog.domain.fields import RECORDS_PER_BATCH, future_notice, is_future
from mnemolog.domain.ids import event_id
from mnemolog.domain.record import first_version
from mnemolog.domain.results.records import Record
from mnemolog.domain.text.chats import read_chat
from mnemolog.domain.work.items import Item, detached
from mnemolog.infrastructure.event_store.directory import Head
from mnemolog.projections.queries.lookup import as_record
from mnemolog.projections.state.items import ItemChange, replay

_logger = logging.getLogger(__name__)


def remember_many(access: Access, records: Iterable[Mapping[str, Any]]) -> list[Record]:
    if isinstance(records, str | bytes | Mapping) or not isinstance(records, Iterable):
        raise InvalidInput("records: give a list of dicts with the fields of remember")
    given = list(islice(records, RECORDS_PER_BATCH + 1))
    if len(given) > RECORDS_PER_BATCH:
        raise InvalidInput(f"records: over the limit of {RECORDS_PER_BATCH:,} in one call")
    parse, events = access.parser(), []
    for number, fields in enumerate(given):
        try:
            events.append(parse(Remember, fields).draft())
        except InvalidInput as error:
            raise InvalidInput(f"records[{number}]: {error}") from None
    return store(access, events)


def store(access: Access, drafts: Sequence[Remembered | Observed]) -> list[Record]:
    with locked(access) as writing:
        refuse_if_unreadable(access.runtime, writing)
        events, places = decide_records(drafts, writing)
        writing.append(*events)
    return written(access, writing.log.head, drafts, places)


def written(
    access: Access, head: Head, drafts: Sequence[Remembered | Observed], places: Sequence[Placed]
) -> list[Record]:
    """The record of each draft, once the write has committed. The new ones are embedded."""
    records, texts = [], {}
    for draft, (entry, is_new) in zip(drafts, places, strict=True):
        if entry.erased:
            records.append(erased_record(entry, draft.ref))
            continue
        stored = first_version(entry, draft)
        pinned = isinstance(draft, Remembered) and draft.pinned
        record = as_record(entry.stream, stored, entry.recorded, pinned=pinned)
        if is_new:
            record = replace(record, new=True)
            texts[entry.position] = stored.text
        records.append(record)
    caches.after_write(access.runtime, head, texts)
    if notice := notice_future(access, [record for record in records if record.new]):
        for number, record in enumerate(records):
            if record.new and is_future(record.at, record.recorded):
                records[number] = replace(record, notice=notice)
    return records


def stored_record(ref: str, entry: Entry) -> Record:
    """A record that the log had already, as it was first written."""
    if not isinstance(entry.event, Remembered):
        return erased_record(entry, ref)
    stored = first_version(entry, entry.event)
    return as_record(entry.stream, stored, entry.recorded, pinned=entry.event.pinned)


def erased_record(entry: Entry, ref: str | None) -> Record:
    return Record(
        id=event_id(entry.stream, entry.position),
        position=entry.position,
        text="",
        ref=ref,
        at=entry.recorded,
        recorded=entry.recorded,
        erased=True,
    )


def notice_future(access: Access, written: Iterable[Record | Entry]) -> str | None:
    """Log that some of what was just written is not yet seen. An import has a report for that."""
    count = sum(is_future(each.at, each.recorded) for each in written)
    if not count or access.via == IMPORTER:
        return None
    notice = future_notice(access.zone())
    _logger.warning("%d of the rows just stored: %s.", count, notice)
    return notice


def remember_messages(access: Access, command: RememberMessages, messages: object) -> list[Record]:
    if command.only_new and command.ref is None and command.session is None:
        raise InvalidInput("only_new: give the chat a session or a ref, by which it is found")
    drafted = _drafted(access, command, messages)
    # Under the lock, so that two senders never give different messages one number.
    with locked(access) as writing:
        refuse_if_unreadable(access.runtime, writing)
        turns = decide_chat(command, drafted, writing)
        drafts = [each for each in turns if isinstance(each, Remembered)]
        events, places = decide_records(drafts, writing)
        writing.append(*events)
    added = iter(written(access, writing.log.head, drafts, places))
    return [next(added) if isinstance(each, Remembered) else stored_record(*each) for each in turns]


def _drafted(access: Access, command: RememberMessages, messages: object) -> list[Drafted]:
    shared = {name: getattr(command, name) for name in ("session", "context", "at", "metadata")}
    parse, drafted = access.parser(), []
    for sent in read_chat(messages):
        try:
            drafts = [parse(Remember, each).draft() for each in sent.records(shared, command.actor)]
        except InvalidInput as error:
            raise InvalidInput(f"messages[{sent.number}]: {error}") from None
        drafted.append(Drafted(sent, drafts))
    return drafted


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

    def plan(space: Reading) -> tuple[list[Event], tuple[list[ItemChange], int]]:
        events = decide_changes(batch, space)
        before = list(space.changes_of(command.kind, command.id))
        at, dated = command.at or space.now, command.at is not None
        place = space.view.all_items.place(before, at, dated=dated)
        if not before and not events:
            # Nothing is left of an item that was erased and then sent again under its `ref`.
            before = [ItemChange(space.now, 0, {})]
        return events, (before, place)

    entries, (changes, place) = commit(access, plan, batch.is_affected_by)
    for entry in entries:
        if isinstance(entry.event, Tracked):
            changes.insert(place, ItemChange(entry.at, entry.position, entry.event.fields()))
    notice_future(access, entries)
    return detached(replay((command.kind, command.id), changes))
