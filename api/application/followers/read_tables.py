"""Keeps the read tables, and checks that they say what the log says."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from datetime import datetime, timedelta
from typing import Any

import orjson

from mnemolog.api.application.access import Access, Reading
from mnemolog.api.application.arguments import Arguments, checked
from mnemolog.api.application.queries.receipts import with_checks
from mnemolog.api.application.runtime import Runtime
from mnemolog.domain.errors import Busy, InvalidInput, MissingKey, StorageError
from mnemolog.domain.ids import position_of
from mnemolog.domain.results.memories import Point
from mnemolog.domain.results.recalls import Receipt
from mnemolog.domain.results.reports import Problem
from mnemolog.domain.work.items import falls_due
from mnemolog.infrastructure.event_store.directory import Head, all_heads, get_head, lock_head
from mnemolog.infrastructure.read_tables import tables
from mnemolog.infrastructure.read_tables.rows import (
    Row,
    Stamp,
    StoredRow,
    clear,
    remove_rows,
    remove_rows_of_erased_spaces,
    rows_in,
    stamped,
    storable,
    write,
)
from mnemolog.infrastructure.read_tables.tables import Layout
from mnemolog.projections.queries import beliefs, changes, link_listing, lookup, timeline
from mnemolog.projections.queries.appraisal import all_weighed, build
from mnemolog.projections.queries.cascade import events_resting_on
from mnemolog.projections.queries.patterns import possible_names
from mnemolog.projections.state.cut import Cut
from mnemolog.projections.state.registry import DERIVATION_VERSION
from mnemolog.projections.state.view import View


def rows_of(reading: Reading) -> dict[str, Iterator[Row]]:
    view = reading.view
    recalls = [position for position in view.reuse.receipts if position <= view.happened]
    receipts = with_checks(reading, reading.log.exactly(recalls))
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
    consent = view.consent
    if consent.retention and view.retained_after < view.cut.known:
        starts = [decision.recorded for decision in view.consent_decisions.values()]
        starts.append(view.recorded(view.retained_after + 1))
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
    # To undo a retraction is to change a record that it had retracted.
    retracted = {
        each.position: target
        for target, retractions in view.amendments.retractions.items()
        if view.find_record(target)
        for each in retractions
    }
    for change in changes.with_authors(view, changes.corrections(view)):
        position = lookup.position(view, change.previous_id or change.record_id or "") or 0
        record = view.record(retracted.get(position, position))
        memory = view.memory_of(view.successor(record) or record)
        yield _row(change, memory_id=memory, event_position=change.position)


def _changes(view: View) -> Iterator[Row]:
    for change in reversed(changes.all_changes(view)):
        yield _row(change, event_position=change.position)


def _links(view: View) -> Iterator[Row]:
    for link in link_listing.links(view):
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
    for memory in list(view.twins):
        if view.joined(memory)[0] == memory:
            yield memory, timeline.of_records(view, memory)
    for memory, name in possible_names(view, view.item_changes).items():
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
            if position_of(view.stream, id) is not None:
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


_TRIES = 3


def project(
    runtime: Runtime, spaces: Sequence[str] | None, rebuild: bool, max_age: timedelta
) -> int:
    request = checked(spaces=spaces, rebuild=rebuild, max_age=max_age)
    if runtime.caller is not None:
        raise InvalidInput("project: call it on the store itself, outside your transaction")
    _prepare_tables(runtime, request)
    written, failures = 0, []
    for head in _due(runtime, request):
        try:
            written += _refresh(runtime, head, request.rebuild)
        except (MissingKey, StorageError) as error:
            # One space that is locked or damaged must not hold back the others.
            failures.append((head.stream, error))
    if failures:
        stream, first = failures[0]
        raise type(first)(f"{len(failures)} space(s) were not projected. Stream {stream}: {first}")
    return written


def _prepare_tables(runtime: Runtime, request: Arguments) -> None:
    database = runtime.database
    database.check_writable()
    with database.connect() as connection:
        missing = tables.incomplete(connection)
    if missing or request.rebuild:
        with database.schema_transaction() as connection:
            tables.install(connection)
            if request.rebuild and request.spaces is None and database.is_sqlite:
                clear(connection)
            elif request.rebuild:
                remove_rows_of_erased_spaces(connection)


def is_current(stamp: Stamp) -> bool:
    """Whether its rows were written under today's rules, and into today's tables."""
    tables_changed = stamp.expires is not None and stamp.expires <= stamp.as_of
    return stamp.derivation == DERIVATION_VERSION and not tables_changed


def _due(runtime: Runtime, request: Arguments) -> list[Head]:
    with runtime.connection() as connection:
        stamps = stamped(connection)
        if request.spaces is None:
            heads = all_heads(connection)
        else:
            heads = runtime.directory.find_many(connection, request.spaces)

    def is_fresh(head: Head, stamp: Stamp | None, now: datetime) -> bool:
        return (
            stamp is not None
            and is_current(stamp)
            and stamp.position == head.position
            and now - stamp.as_of < request.max_age
            and (stamp.expires is None or now < stamp.expires)
        )

    return [
        head
        for head in heads
        if not head.closed
        and (request.rebuild or not is_fresh(head, stamps.get(head.stream), runtime.now(head)))
    ]


def _refresh(runtime: Runtime, head: Head, rebuild: bool) -> bool:
    with runtime.connection() as connection:
        name = runtime.directory.name_of(connection, head)
    if name is None:
        return False
    for _ in range(_TRIES):
        # The rows are worked out with no lock on the space, so writers are not held up.
        with Access(runtime, name).read() as reading:
            view, log = reading.view, reading.log
            if log.head.stream != head.stream:
                return False
            stamp = Stamp(
                head.stream, view.cut.known, view.now, DERIVATION_VERSION, next_expiry(view)
            )
            found = rows_of(reading)
            rows = {t.name: storable(t, found[t.name], log.cipher) for t in tables.TABLES}
        with runtime.database.transaction() as connection:
            locked = lock_head(connection, head.stream)
            if locked is None or locked.erased != log.head.erased:
                continue
            other = stamped(connection, head.stream).get(head.stream)
            if rebuild or (other and not is_current(other)):
                remove_rows(connection, head.stream)
            elif other and stamp.position < other.position <= locked.position:
                return False
            write(connection, stamp, rows)
            return True
    raise Busy("Records were erased during each of several tries. Try again.")


_AUDIT_TRIES = 5
_REMEDY = "Run `mnemolog project --rebuild`."
_Stored = Mapping[str, list[StoredRow] | None]


def problems_in(runtime: Runtime, head: Head, name: str | None, layout: Layout) -> list[Problem]:
    """One for each table whose rows of this stream are not those that the projector wrote."""
    if not layout:
        return []
    for _ in range(_AUDIT_TRIES):
        with runtime.connection() as connection:
            stamp = stamped(connection, head.stream).get(head.stream)
            head = get_head(connection, head.stream) or head
            stored = {}
            for table in tables.TABLES:
                if table.name in layout:
                    stored[table.name] = rows_in(connection, table, layout[table.name], head.stream)
            if stamped(connection, head.stream).get(head.stream) != stamp:
                continue
        faults = _faults(runtime, head, name, stamp, stored, layout)
        with runtime.connection() as connection:
            # An erasure changes the past view with which the rows were compared.
            if (get_head(connection, head.stream) or head).erased != head.erased:
                continue
        return [
            Problem(message=f"The read table {table} differs from the log: {fault}. {_REMEDY}")
            for table, fault in faults.items()
            if fault
        ]
    raise Busy("The read tables were written during each of several audits. Try again.")


def _faults(
    runtime: Runtime,
    head: Head,
    name: str | None,
    stamp: Stamp | None,
    stored: _Stored,
    layout: Layout,
) -> dict[str, str | None]:
    """The rows may lag behind the log, so they are compared with the past view of their stamp."""
    expected: dict[str, list[Row]] | None = {table: [] for table in stored}
    if stamp and not is_current(stamp):
        expected = None
    elif stamp and stamp.position > head.position:
        return dict.fromkeys(stored, "its position is past the last event")
    elif stamp and name is not None:
        past = Access(runtime, name).at(head.stream, Cut.present(stamp.position, stamp.as_of))
        cipher = runtime.directory.cipher(head)
        with past.read() as reading:
            found = rows_of(reading)
            expected = {t.name: storable(t, found[t.name], cipher) for t in tables.TABLES}

    faults: dict[str, str | None] = {}
    for table, rows in stored.items():
        if rows is None:
            faults[table] = "a value does not fit its column"
        elif expected is None:
            faults[table] = _edited(rows)
        else:
            faults[table] = _difference(rows, expected[table], layout[table])
    return faults


def _edited(rows: list[StoredRow]) -> str | None:
    """Rows that another version wrote cannot be worked out again. Each still has a fingerprint."""
    edited = sum(not row.matches_fingerprint() for row in rows)
    return f"{edited} row(s) were edited or added" if edited else None


def _difference(rows: list[StoredRow], expected: list[Row], columns: Sequence[str]) -> str | None:
    present = Counter(tuple(row.values.values()) for row in rows)
    wanted = Counter(tuple(row[column] for column in columns) for row in expected)
    extra, missing = (present - wanted).total(), (wanted - present).total()
    edited = min(extra, missing)
    counts = {"edited": edited, "added": extra - edited, "deleted": missing - edited}
    return ", ".join(f"{count} row(s) were {how}" for how, count in counts.items() if count) or None
