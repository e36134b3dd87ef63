"""What does an id name?"""

from copy import deepcopy
from datetime import datetime

from msgspec import structs

from mnemolog.domain.commands.base import not_found
from mnemolog.domain.errors import NotFound
from mnemolog.domain.ids import event_id, event_of, position_of
from mnemolog.domain.record import StoredRecord
from mnemolog.domain.results.records import Insight, Record
from mnemolog.domain.text.blocks import restore_echoes
from mnemolog.projections.queries.appraisal import Weighed, weighed
from mnemolog.projections.queries.patterns import patterns
from mnemolog.projections.state.view import View


def position(view: View, id: str, topic: str | None = None) -> int | None:
    """The position of the known event that has this id."""
    found = position_of(view.stream, id)
    if found is None or not view.cut.knows(found):
        return None
    if found != event_of(found) and not view.find_record(found):
        return None
    return found if topic in (None, view.topic(found)) else None


def record(view: View, id: str) -> StoredRecord | None:
    return view.find_record(position(view, id) or 0)


def records(view: View, id: str) -> list[StoredRecord]:
    """The one record with this id, or all the known records of this memory, of any status."""
    if stored := record(view, id):
        return [stored]
    own = view.records_of(id) if view.joined(id)[0] == id else view.own_records(id)
    return [stored for stored in own if view.cut.knows(stored.position)]


def memory(view: View, id: str) -> Weighed:
    """The memory with this id, or the one that a record or its latest correction belongs to."""
    signalled = view.signals.memory_of.get(position(view, id) or 0, id)
    if found := weighed(view, signalled):
        return found
    named = [record for record in records(view, id) if not view.expired(record)]
    for record in named:
        if found := weighed(view, (view.successor(record) or record).memory):
            return found
    if named and view.status(named[-1]) != "unseen":
        raise NotFound(f"{id!r} no longer counts; its history says why")
    if id in patterns(view):
        raise NotFound(f"{id!r} was dismissed, and no occurrence has come since")
    raise not_found(id)


def as_record(stream: str, record: StoredRecord, recorded: datetime, *, pinned: bool) -> Record:
    return Record(
        id=event_id(stream, record.position),
        position=event_of(record.position),
        kind=record.kind,
        text=record.verbatim,
        ref=record.ref,
        at=record.at,
        recorded=recorded,
        source=record.source,
        actor=record.actor,
        session=record.session,
        context=record.context,
        metadata=deepcopy(record.metadata) if record.metadata else {},
        facts=record.facts,
        expires=record.expires,
        pinned=pinned,
        salience=record.salience,
        corrects=event_id(stream, record.corrects) if record.corrects else None,
    )


def show(view: View, record: StoredRecord) -> Record:
    pinned = view.is_pinned(record)
    if echoes := view.echoes(record):
        origins = ((each, view.find_record(each.origin or 0)) for each in echoes)
        blocks = {each.place: each.block for each, of in origins if not (of and view.expired(of))}
        verbatim = restore_echoes(record.verbatim, view.stream, blocks)
        record = structs.replace(record, verbatim=verbatim)
    return as_record(view.stream, record, view.recorded(record.position), pinned=pinned)


def insights(view: View) -> list[Insight]:
    found = []
    for at, proposal in view.proposals.items():
        record = view.record(at)
        status = view.status(record)
        if status != "unseen" and not view.expired(record):
            found.append(
                Insight(
                    id=view.id(at),
                    text=record.text,
                    sources=tuple(map(view.id, proposal.sources)),
                    level=proposal.level,
                    source=record.source,
                    model=proposal.model,
                    question=proposal.question,
                    stands=status == "live",
                    reason=None if status == "live" else view.fall(record) or f"it is {status}",
                )
            )
    return found
