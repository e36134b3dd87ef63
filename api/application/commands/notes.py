"""`remember`, `remember_many` and `observe`: writes that need not read the space."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from mnemolog.api.application import caches
from mnemolog.api.application.access import Access
from mnemolog.api.application.commands.damaged_events import refuse_if_unreadable
from mnemolog.api.application.unit_of_work import locked
from mnemolog.domain import limits
from mnemolog.domain.commands.authors import IMPORTER
from mnemolog.domain.commands.records import Placed, Remember, decide_records
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.events import Entry, Observed, Remembered
from mnemolog.domain.fields import future_notice, is_future
from mnemolog.domain.ids import event_id
from mnemolog.domain.results.records import Record
from mnemolog.infrastructure.event_store.directory import Head
from mnemolog.projections.records.lookup import as_record
from mnemolog.projections.records.record import first_version

_logger = logging.getLogger(__name__)


def remember_many(access: Access, records: Iterable[Mapping[str, Any]]) -> list[Record]:
    if isinstance(records, str | bytes | Mapping) or not isinstance(records, Iterable):
        raise InvalidInput("records: give a list of dicts with the fields of remember")
    given = list(islice(records, limits.RECORDS_PER_BATCH + 1))
    if len(given) > limits.RECORDS_PER_BATCH:
        raise InvalidInput(f"records: over the limit of {limits.RECORDS_PER_BATCH:,} in one call")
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
    return _with_notices(access, records)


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


def _with_notices(access: Access, records: list[Record]) -> list[Record]:
    if notice := notice_future(access, [record for record in records if record.new]):
        for number, record in enumerate(records):
            if record.new and is_future(record.at, record.recorded):
                records[number] = replace(record, notice=notice)
    return records


def notice_future(access: Access, written: Iterable[Record | Entry]) -> str | None:
    """Log that some of what was just written is not yet seen. An import has a report for that."""
    count = sum(is_future(each.at, each.recorded) for each in written)
    if not count or access.via == IMPORTER:
        return None
    notice = future_notice(access.zone())
    _logger.warning("%d of the rows just stored: %s.", count, notice)
    return notice
