"""`correct` and `retract`."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, Protocol

from mnemolog.domain.commands.base import Attributed, Lookup, OnTarget, not_found
from mnemolog.domain.commands.records import check_validity
from mnemolog.domain.errors import Conflict, InvalidInput
from mnemolog.domain.events import Corrected, Facts, Linked, Retracted
from mnemolog.domain.fields import TEXT_BYTES, TRUSTED, Name, Source, Text
from mnemolog.domain.language import spans
from mnemolog.domain.language.spans import Span
from mnemolog.domain.record import StoredRecord
from mnemolog.domain.text.blocks import Quoted, lift_echoes

_EVER = datetime(9500, 1, 1, tzinfo=UTC)
"""Later than anything can be dated."""


class AmendmentCommand(Attributed):
    """A record is never amended anonymously."""

    actor: Name


class Correct(AmendmentCommand, OnTarget[Corrected]):
    """Give every record of a memory a new text."""

    event = Corrected

    text: Text
    replaces: Text | None = None
    facts: Facts | None = None

    def event_fields(self) -> dict[str, Any]:
        return {**super().event_fields(), "facts": self.facts or ()}


class Retract(AmendmentCommand, OnTarget[Retracted]):
    """Make a record, memory, signal, link, correction or retraction count no more."""

    event = Retracted


class Versions(Lookup, Protocol):
    """The records of a space, and how they were amended. Each is named by its position."""

    @property
    def stream(self) -> str: ...

    @property
    def now(self) -> datetime: ...

    def record(self, position: int) -> StoredRecord: ...

    def is_expired(self, position: int) -> bool: ...

    def status(self, position: int, at: datetime) -> str: ...

    def latest_version(self, position: int, at: datetime) -> StoredRecord: ...

    def later_versions(self, position: int) -> Iterable[int]:
        """Every correction that follows from this record, whenever it takes effect."""

    def twins(self, position: int) -> Sequence[StoredRecord]:
        """Every record that says the same as this one, by the merge key."""

    def restatements(self, position: int) -> Sequence[StoredRecord]:
        """The records that links have joined to this one's memory."""

    def corrected_together(self, position: int) -> Sequence[StoredRecord]:
        """This correction, and those that the same call made of its twins."""

    def is_signal(self, position: int) -> bool: ...

    def is_link(self, position: int) -> bool: ...

    def retracted_by(self, position: int) -> int | None:
        """What the event here retracts, if it is a retraction. That of a pattern gives 0."""


def decide_correction(command: Correct, space: Versions, quoted: Quoted) -> list[Corrected]:
    # With a recalled block in it, the correction would have to be erased with that block's record.
    text, _ = lift_echoes(command.text, space.stream, quoted)
    draft = command.draft().model_copy(update={"text": text})
    when = max(space.now, command.at or space.now)
    first = _version_to_correct(space, command.id, when)
    if first.kind == "insight":
        raise InvalidInput(
            f"{command.id} is an insight. Correct one of its sources, or retract it."
        )
    check_validity(draft, first.said_at)
    whole_text = _corrected_text(first, draft)

    # A restatement that lacks the replaced words may well say other things, so it is left alone.
    restatements = [
        each
        for each in space.restatements(first.position)
        if not draft.replaces or replaced_in(each, draft)
    ]
    twins = counting(space, [*space.twins(first.position), *restatements], max(when, first.at))
    others = [twin for twin in twins if twin.position != first.position]
    target, *reached = _within_reach([first, *others], command.source)
    places = [(twin.position, replaced_in(twin, draft)) for twin in reached]
    fields: dict[str, Any] = {"target": target.position, "twins": tuple(places)}
    fields["spans"] = replaced_in(target, draft)
    # A twin that words it otherwise takes the corrected text whole.
    if draft.replaces and not (fields["spans"] and all(found for _, found in places)):
        fields["whole"] = whole_text
    return [draft.model_copy(update=fields)]


def _version_to_correct(space: Versions, id: str, when: datetime) -> StoredRecord:
    """The record that is named or, if that was corrected before, the version that replaced it."""
    named = named_records(space, id)
    if found := counting(space, named, when):
        return found[0]
    for moment in (when, _EVER):
        latest = [space.latest_version(record.position, moment) for record in named]
        if found := counting(space, latest, moment):
            return found[0]
    raise Conflict(f"{id} no longer counts, so it cannot be corrected. Remember the new text.")


def replaced_in(record: StoredRecord, draft: Corrected | Linked) -> tuple[Span, ...]:
    """The places of the words that a correction or a link replaces."""
    return spans.find(record.text, draft.replaces) if draft.replaces else ()


def _corrected_text(record: StoredRecord, draft: Corrected) -> str:
    if draft.replaces is None:
        return draft.text
    places = replaced_in(record, draft)
    if not places:
        raise InvalidInput(f"replaces: {draft.replaces[:80]!r} is not in the record's current text")
    kept = len(record.text.encode()) - sum(end - start for start, end in places)
    if kept + len(places) * len(draft.text.encode()) > TEXT_BYTES:
        raise InvalidInput(f"text: the result is over the limit of {TEXT_BYTES // 1024} KiB")
    return spans.substitute(record.text, [(place, draft.text) for place in places])


def decide_retraction(command: Retract, space: Versions) -> list[Retracted]:
    if name := space.pattern_named(command.id):
        if command.source not in TRUSTED:
            raise InvalidInput("source: only `user` or `verified` can dismiss a pattern")
        return [command.draft().model_copy(update={"pattern": name})]
    return [command.draft().model_copy(update={"targets": _to_retract(command, space)})]


def _to_retract(command: Retract, space: Versions) -> tuple[int, ...]:
    position = space.position_of(command.id)
    if position and (space.is_signal(position) or space.is_link(position)):
        return (position,)
    if position and (undone := space.retracted_by(position)) is not None:
        if space.retracted_by(undone) is not None:
            raise Conflict(
                f"{command.id} undid a retraction. To have that back, retract the record again."
            )
        return (position,)

    records = named_records(space, command.id)
    if not position:
        # A memory goes in all its versions, where a correction's own id only undoes it.
        current = counting(space, records, space.now) or records
        records = [space.record(record.origin) for record in current]
    elif records[0].corrects:
        records = list(space.corrected_together(position))

    targets = []
    for record in _within_reach(records, command.source):
        targets += [record.position, *space.later_versions(record.position)]
    return tuple(dict.fromkeys(targets))


def named_records(space: Versions, id: str) -> list[StoredRecord]:
    named = [record for record in space.records_named(id) if not space.is_expired(record.position)]
    if named:
        return named
    if space.pattern_named(id):
        raise InvalidInput(f"{id} is a pattern that a rule found. Change its items, or retract it.")
    raise not_found(id)


def counting(
    space: Versions, records: Iterable[StoredRecord], when: datetime
) -> list[StoredRecord]:
    """Those that count when an amendment takes effect, and first versions still to come."""
    found = []
    for record in records:
        if space.is_expired(record.position):
            continue
        still_to_come = record.at > when and not record.corrects
        # What will only have expired by then can be amended today.
        if space.status(record.position, _EVER if still_to_come else when) in ("live", "expired"):
            found.append(record)
    return found


def _within_reach(records: list[StoredRecord], source: Source) -> list[StoredRecord]:
    """An untrusted source disputes a trusted memory once, and leaves its twins alone."""
    trusted = [record for record in records if record.trusted]
    if trusted and source not in TRUSTED:
        return trusted[:1]
    return records
