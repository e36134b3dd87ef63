"""`remember` and `observe`. Their rule needs no view, so they never wait for a fold."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from pydantic import Field, model_validator

from mnemolog.domain.commands.base import Attributed, Command, LogEnd, Period, Time, UsedRefs, Write
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.events import Corrected, Echoed, Entry, Event, Facts, Observed, Remembered
from mnemolog.domain.fields import JsonObject, Name, Text
from mnemolog.domain.text.blocks import Quoted, lift_echoes


class Remember(Attributed, Command[Remembered]):
    """Store one thing that was said, verbatim. A field that is null counts as not given."""

    event = Remembered

    text: Text
    session: Name | None = None
    context: Name | None = None
    metadata: JsonObject | None = None
    facts: Facts | None = None
    ttl: Period | None = None
    pinned: bool = False
    salience: float | None = Field(default=None, gt=0, le=1)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        known = cls.model_fields
        return {k: v for k, v in given.items() if v is not None or k not in known}

    def event_fields(self) -> dict[str, Any]:
        return {
            **vars(self),
            "metadata": self.metadata or None,
            "facts": self.facts or (),
            "salience": self.salience or 1.0,
        }

    def draft(self) -> Remembered:
        event = super().draft()
        if event.at:
            check_validity(event, event.at)
        return event


class RememberMessages(Write):
    """Store the turns of a chat. Under a `session` or a `ref`, each is stored once."""

    session: Name | None = None
    actor: Name | None = None
    context: Name | None = None
    at: Time | None = None
    metadata: JsonObject | None = None
    only_new: bool = False


class Observe(Attributed, Command[Observed]):
    """Note one occurrence of a named pattern."""

    event = Observed

    pattern: Name
    context: Name | None = None


class RecordLog(LogEnd, Protocol):
    """What storing records needs to know of the log."""

    def erased_among(self, positions: Sequence[int]) -> set[int]: ...

    def quoted(self, text: str) -> Quoted:
        """The records of the blocks in a text that lost their end."""


class Placed(NamedTuple):
    """Where a record is in the log, and whether this write puts it there."""

    entry: Entry
    new: bool


def decide_records(
    drafts: Sequence[Remembered | Observed], log: RecordLog
) -> tuple[list[Event], list[Placed]]:
    """The events to append, and the place of each draft."""
    used = UsedRefs(log, drafts)
    events: list[Event] = []
    places: list[Placed] = []
    for draft in drafts:
        position = log.last_position + len(events) + 1
        event, echoes = _without_echoes(draft, position, log)
        if earlier := used.earlier(event):
            places.append(Placed(earlier, new=False))
            continue
        if isinstance(event, Remembered) and event.at is None:
            check_validity(event, log.now)
        entry = Entry(log.stream, position, log.now, event.topic, event)
        used.add(entry)
        events += [event, *echoes]
        places.append(Placed(entry, new=True))
    return events, places


def check_validity(event: Remembered | Corrected, start: datetime) -> None:
    for fact in event.facts:
        if fact.until and fact.until < start:
            raise InvalidInput(
                f"facts: {fact.subject!r} {fact.attribute!r} ends at {fact.until.isoformat()}, "
                f"before it starts at {start.isoformat()}"
            )


def _without_echoes(
    draft: Remembered | Observed, position: int, log: RecordLog
) -> tuple[Remembered | Observed, Iterable[Echoed]]:
    """Each recalled block in a text becomes an event of its own, and leaves a stub."""
    if not isinstance(draft, Remembered):
        return draft, ()
    text, blocks = lift_echoes(draft.text, log.stream, log.quoted(draft.text))
    if not blocks:
        return draft, ()
    # A conversation in progress may send back a block whose record has since been erased.
    erased = log.erased_among([origin for origin, _ in blocks if isinstance(origin, int)])
    echoes = []
    for place, (origin, block) in enumerate(blocks):
        if block and origin not in erased:
            of_record = origin if isinstance(origin, int) else None
            echoes.append(Echoed(record=position, place=place, origin=of_record, block=block))
    return draft.model_copy(update={"text": text}), echoes
