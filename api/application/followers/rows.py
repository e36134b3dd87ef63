"""What a view of a space puts in each read table."""

from collections.abc import Iterator
from dataclasses import fields
from datetime import datetime
from typing import Any

import orjson

from mnemolog.api.application.access import Reading
from mnemolog.api.application.queries.receipts import receipts_at
from mnemolog.domain.ids import position_of
from mnemolog.domain.results.memories import Point
from mnemolog.domain.results.recalls import Receipt
from mnemolog.domain.work.items import falls_due
from mnemolog.infrastructure.read_tables import tables
from mnemolog.infrastructure.read_tables.writer import Row
from mnemolog.projections.erasure.cascade import events_resting_on
from mnemolog.projections.facts import beliefs
from mnemolog.projections.history import authors, changes, timeline
from mnemolog.projections.links import listing
from mnemolog.projections.memories.appraisal import all_weighed, build
from mnemolog.projections.records import lookup
from mnemolog.projections.view import View
from mnemolog.projections.work.patterns import possible_names


def rows_of(reading: Reading) -> dict[str, Iterator[Row]]:
    view, receipts = reading.view, _known_receipts(reading)
    return {
        tables.MEMORIES.name: _memories(view),
        tables.FACTS.name: map(_row, beliefs.facts(view)),
        tables.CONFLICTS.name: _conflicts(view),
        tables.CORRECTIONS.name: _corrections(view),
        tables.STAGE_CHANGES.name: _stage_changes(view),
        tables.CHANGES.name: _changes(view),
        tables.LINKS.name: _links(view),
        tables.RECORDS.name: _records(view),
        tables.ITEMS.name: _items(view),
        tables.RECEIPTS.name: _receipts(view, receipts),
        tables.HANDOUTS.name: _handouts(view, receipts),
    }


def next_expiry(view: View) -> datetime | None:
    ends = []
    for record in view.records():
        ends += [record.expires, *(claim.until for claim in view.claims(record))]
    consent = view.state.consents.at(view.cut.known)
    if consent.retention and view.retained_after < view.cut.known:
        starts = [decision.recorded for decision in view.state.consents.rows.values()]
        starts.append(view.state.ledger.recorded(view.retained_after + 1))
        ends += [start + consent.retention for start in starts]
    return min((end for end in ends if end and end > view.now), default=None)


def _row(result: Any, **more: object) -> Row:
    return {**{field.name: getattr(result, field.name) for field in fields(result)}, **more}


def _memories(view: View) -> Iterator[Row]:
    for each in all_weighed(view):
        memory = build(view, each)
        yield _row(memory, memory_id=memory.id, record_id=next(iter(memory.record_ids), None))


def _conflicts(view: View) -> Iterator[Row]:
    for dispute in beliefs.conflicts(view):
        challengers = dispute.challenger_ids
        yield _row(dispute, challenger_id=challengers[0], challengers=len(challengers))


def _corrections(view: View) -> Iterator[Row]:
    records = view.state.records
    # To undo a retraction is to change a record that it had retracted.
    retracted = {
        each.position: target
        for target, retractions in view.state.amendments.retractions.items()
        if records.get(target)
        for each in retractions
    }
    for change in authors.with_authors(view, changes.corrections(view)):
        position = lookup.position(view, change.previous_id or change.record_id or "") or 0
        record = records[retracted.get(position, position)]
        memory = view.memory_of(view.successor(record) or record)
        yield _row(change, memory_id=memory, event_position=change.position)


def _changes(view: View) -> Iterator[Row]:
    for change in reversed(authors.all_changes(view)):
        yield _row(change, event_position=change.position)


def _links(view: View) -> Iterator[Row]:
    for link in listing.links(view):
        yield _row(link, link_id=link.id, target_id=link.target, event_position=link.position)


def _stage_changes(view: View) -> Iterator[Row]:
    for memory, points in _timelines(view):
        stage = None
        for point in points:
            if point.stage != stage:
                yield _row(
                    point, memory_id=memory, event_position=point.position, previous_stage=stage
                )
                stage = point.stage


def _timelines(view: View) -> Iterator[tuple[str, list[Point]]]:
    for memory in list(view.state.records.twins):
        if view.joined(memory)[0] == memory:
            yield memory, timeline.of_records(view, memory)
    for memory, name in possible_names(view, view.state.items.changes).items():
        if name.rule in view.rules:
            yield memory, timeline.of_pattern(view, memory, name)


def _records(view: View) -> Iterator[Row]:
    for record in view.records():
        status: str = view.status(record)
        if status == "unseen" or view.expired(record):
            continue
        if status == "live" and record.text and view.text(record) is None:
            status = "replaced"
        shown = lookup.show(view, record)
        yield _row(
            shown,
            record_id=shown.id,
            memory_id=view.memory_of(record) or None,
            status=status,
            event_position=shown.position,
            metadata=orjson.dumps(shown.metadata).decode() if shown.metadata else None,
        )


def _items(view: View) -> Iterator[Row]:
    for item in view.items():
        due = falls_due(item.due, view.policy.tzinfo) if item.due else None
        yield _row(item, item_id=item.id, due=due)


def _known_receipts(reading: Reading) -> list[Receipt]:
    view = reading.view
    return receipts_at(reading, [at for at in view.state.reuse.receipts if at <= view.happened])


def _receipts(view: View, receipts: list[Receipt]) -> Iterator[Row]:
    """A query is hidden as soon as a sweep would erase it."""
    hidden = events_resting_on(view, view.expired_content())
    for receipt in receipts:
        row = _row(
            receipt,
            recall_id=receipt.id,
            event_position=receipt.position,
            ranked=len(receipt.ranked),
            admitted=len(receipt.admitted),
        )
        if receipt.erased or receipt.position in hidden:
            row.update(query=None, session=None, context=None)
        if receipt.erased:
            row.update(kind=None, ranked=None)
        yield row


def _handouts(view: View, receipts: list[Receipt]) -> Iterator[Row]:
    for receipt in receipts:
        submitted = {id for delivery in receipt.deliveries for id in delivery.submitted}
        for place, id in enumerate(receipt.admitted, 1):
            record_id: str | None = None
            memory_id: str | None = id
            if position_of(view.state.stream, id) is not None:
                record = lookup.record(view, id)
                record_id = id
                memory_id = view.memory_of(record) if record and not view.expired(record) else None
            yield {
                "recall_id": receipt.id,
                "place": place,
                "record_id": record_id,
                "memory_id": memory_id,
                "submitted": id in submitted if receipt.deliveries else None,
            }
