"""`link`, and the links that a language model proposes."""

from datetime import datetime
from typing import Any, NamedTuple, Protocol

from mnemolog.domain.commands.amendments import (
    AmendmentCommand,
    Versions,
    counting,
    named_records,
    replaced_in,
)
from mnemolog.domain.commands.base import OnTarget
from mnemolog.domain.errors import Conflict, InvalidInput
from mnemolog.domain.events import Linked, Relation
from mnemolog.domain.fields import TRUSTED, Name, Text
from mnemolog.domain.language import spans
from mnemolog.domain.record import StoredRecord

_SHOWN_CHARACTERS = 80


class MakeLink(AmendmentCommand, OnTarget[Linked]):
    """Say how a later record bears on an earlier one."""

    event = Linked

    relation: Relation
    target: Name
    replaces: Text | None = None

    def event_fields(self) -> dict[str, Any]:
        return {**super().event_fields(), "target": 0}

    def arguments(self) -> tuple[object, ...]:
        return (self.id, self.target)


class ProposedLink(NamedTuple):
    """What a model says of two records, which are given by position."""

    model: str
    record: int
    relation: Relation
    target: int
    quote: str
    """The words of `record` that show it."""
    replaces: str | None = None


class Linkable(Versions, Protocol):
    """The records of a space, and what keeps two of them apart."""

    def consent_parts(self, one: int, other: int) -> bool:
        """Whether no recall may have both, because the owner's consent does not stand."""

    def are_unrelated(self, one: int, other: int) -> bool:
        """Whether an `unrelated` link stands between their memories."""

    def is_about_its_speaker(self, position: int) -> bool: ...


def decide_link(command: MakeLink, space: Linkable) -> list[Linked]:
    record = _record_to_link(space, command.id)
    target = _record_to_link(space, command.target, before=record)
    if command.at and command.at < max(record.at, target.at):
        raise InvalidInput("at: a link cannot be dated before either of its records")
    return [_resolved(command.draft(), record, target, space)]


def decide_proposed_link(proposal: ProposedLink, space: Linkable) -> Linked:
    """The event for a model's link. It has the later record's source, and dates from that record.

    Raises:
        InvalidInput: The proposal is not sound, or is not a model's to make.
        Conflict: One of its records no longer counts.
    """
    record, target = space.record(proposal.record), space.record(proposal.target)
    if any(space.status(each.position, space.now) != "live" for each in (record, target)):
        raise Conflict("One of the records no longer counts")
    if not proposal.quote.strip() or not spans.find(record.text, proposal.quote):
        raise InvalidInput("quote: it is not in the later record")
    _check_open_to_a_model(proposal.relation, record, target, space)
    draft = Linked(
        relation=proposal.relation,
        at=max(record.at, target.at),
        source=record.source,
        model=proposal.model,
        replaces=proposal.replaces if proposal.replaces and proposal.replaces.strip() else None,
        quote=proposal.quote,
    )
    return _resolved(draft, record, target, space)


def _check_open_to_a_model(
    relation: Relation, record: StoredRecord, target: StoredRecord, space: Linkable
) -> None:
    if relation == "unrelated":
        raise InvalidInput("relation: a model may propose updates or restates")
    if _order(record) < _order(target):
        raise InvalidInput("The target was said after the record")
    if space.consent_parts(record.position, target.position):
        raise InvalidInput("The records are of different sessions, and consent does not stand")
    if space.are_unrelated(record.position, target.position):
        raise InvalidInput("The records were declared unrelated")
    if record.trusted != target.trusted and (relation == "restates" or target.trusted):
        raise InvalidInput("One record is trusted, and the other is not")
    speaks_for_another = record.voice != target.voice and record.source != "verified"
    if speaks_for_another and target.trusted and space.is_about_its_speaker(target.position):
        raise InvalidInput("The target is what someone else said of themselves")


def _record_to_link(space: Linkable, id: str, before: StoredRecord | None = None) -> StoredRecord:
    """The named record in its latest version. Of a memory's records, the last that was said."""
    named = named_records(space, id)
    latest = [space.latest_version(record.position, space.now) for record in named]
    live = [each for each in latest if space.status(each.position, space.now) == "live"]
    if not live:
        raise Conflict(f"{id} does not count at present, so it cannot be linked")
    earlier = [each for each in live if before and _order(each) < _order(before)]
    return max(earlier or live, key=_order)


def _resolved(draft: Linked, record: StoredRecord, target: StoredRecord, space: Linkable) -> Linked:
    _check_pair(draft, record, target)
    fields: dict[str, Any] = {"record": record.position, "target": target.position}
    fields["origins"] = (record.origin, target.origin)
    if draft.relation == "updates":
        _check_update(draft, record, target)
        has_authority = draft.source in TRUSTED or not target.trusted
        others = space.twins(target.position) if has_authority else ()
        twins = []
        for twin in counting(space, others, space.now):
            if twin.position != target.position and _order(twin) < _order(record):
                twins.append((twin.position, replaced_in(twin, draft)))
        fields.update(spans=replaced_in(target, draft), twins=tuple(twins), said_at=record.said_at)
    return draft.model_copy(update=fields)


def _check_pair(draft: Linked, record: StoredRecord, target: StoredRecord) -> None:
    if record.origin == target.origin:
        raise InvalidInput("target: a record cannot be linked to itself")
    if "insight" in (record.kind, target.kind):
        raise InvalidInput("An insight cannot be linked. Link one of its sources.")
    if not (record.memory and target.memory):
        raise InvalidInput("A record that only repeats recalled blocks cannot be linked")
    if draft.replaces and draft.relation != "updates":
        raise InvalidInput("replaces: it goes only with the relation updates")
    observations = [record.kind, target.kind].count("observation")
    if draft.relation == "restates" and observations == 1:
        raise InvalidInput("An observation and a note cannot be one memory")


def _check_update(draft: Linked, record: StoredRecord, target: StoredRecord) -> None:
    """An update always points back in time, so no chain of them can come round to its start."""
    if _order(record) < _order(target):
        raise InvalidInput(
            "target: it was said after the record that is to update it. Swap the two, "
            "or remember the older value again and link that."
        )
    if record.memory == target.memory:
        raise InvalidInput("target: the two say the same, so neither updates the other")
    if draft.replaces and not replaced_in(target, draft):
        shown = draft.replaces[:_SHOWN_CHARACTERS]
        raise InvalidInput(f"replaces: {shown!r} is not in the target's current text")


def _order(record: StoredRecord) -> tuple[datetime, int]:
    return record.said_at, record.origin
