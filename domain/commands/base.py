"""What all commands share: their base classes, what they ask of a space, refs and authors."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from hashlib import sha256
from typing import Annotated, Any, ClassVar, Generic, Protocol, Self, TypeVar, cast

import orjson
from pydantic import WithJsonSchema

from mnemolog.domain.errors import Conflict, NotFound
from mnemolog.domain.events import (
    Authored,
    Configured,
    DeliveryChecked,
    Entry,
    Event,
    FeedbackGiven,
    PatternName,
    Recalled,
    Resolved,
    Tracked,
)
from mnemolog.domain.fields import Duration, Frozen, Moment, Name, Source, Text
from mnemolog.domain.record import StoredRecord

_Event = TypeVar("_Event", bound=Event)

RECEIPT_TOPICS = frozenset({Recalled.topic, DeliveryChecked.topic, FeedbackGiven.topic})

_TIME_SCHEMA = {
    "type": "string",
    "description": "An ISO time. Without a zone, it is read in the policy's.",
    "examples": ["2026-03-01T09:30:00Z"],
}
Time = Annotated[Moment, WithJsonSchema(_TIME_SCHEMA)]
_PERIOD_SCHEMA = {
    "type": "string",
    "description": "A duration with its unit, such as 15min, 12h, 30d or the ISO P1Y.",
    "examples": ["30d"],
}
Period = Annotated[Duration, WithJsonSchema(_PERIOD_SCHEMA)]


class Request(Frozen):
    """Checked input. Its fields are described once, as the arguments of the method of `Space`."""

    def is_affected_by(self, topic: str) -> bool:
        """Whether another writer's event of this topic could change what is decided."""
        return topic not in RECEIPT_TOPICS


class Write(Request):
    """A request that changes a space."""

    ref: Name | None = None


class Command(Write, Generic[_Event]):
    """A request for one write, which leads to an event of the type `event`."""

    event: ClassVar[type[Event]]

    def __class_getitem__(cls, event: Any) -> type[Self]:
        """No field has the event's type, so pydantic need not build a model for each."""
        return cls

    def draft(self) -> _Event:
        """The event as far as the command alone settles it. A rule fills in the rest."""
        event = self.event.model_construct(**self.event_fields())
        if isinstance(event, Resolved):
            event = signed(event, *self.arguments())
        return cast("_Event", event)

    def event_fields(self) -> dict[str, Any]:
        """By default, each field that the event has under the same name."""
        stored = self.event.model_fields
        return {name: value for name, value in vars(self).items() if name in stored}

    def arguments(self) -> tuple[object, ...]:
        """What tells two calls apart and is not in the draft, such as the id that was named."""
        return ()


class OnTarget(Command[_Event], Generic[_Event]):
    """A command about something that is already stored."""

    id: Name

    def arguments(self) -> tuple[object, ...]:
        return (self.id,)


class Attributed(Request):
    """Who says something, and when."""

    source: Source = "user"
    actor: Name | None = None
    at: Time | None = None
    reason: Text | None = None


_SHOWN_CHARACTERS = 80


class Lookup(Protocol):
    """Finds what an id names."""

    def position_of(self, id: str, topic: str | None = None) -> int | None:
        """Of the event with this id, if it has this topic."""

    def records_named(self, id: str) -> Sequence[StoredRecord]:
        """The one record with this id, or every record of this memory, of any status."""

    def pattern_named(self, id: str) -> PatternName | None: ...


def not_found(id: str, what: str = "record or memory") -> NotFound:
    return NotFound(f"No {what} {id[:_SHOWN_CHARACTERS]!r} in this space")


# Tells a write that is sent again from another write under the same `ref`.


_Draft = TypeVar("_Draft", bound=Resolved)


class LogEnd(Protocol):
    """The end of the log that new events are to follow."""

    @property
    def stream(self) -> str: ...

    @property
    def last_position(self) -> int: ...

    @property
    def now(self) -> datetime: ...

    def with_refs(self, refs: Iterable[str]) -> dict[str, Entry]:
        """The stored events that have these refs, erased ones too."""


class UsedRefs:
    """The refs that are taken, in the log or earlier in the same batch."""

    def __init__(self, log: LogEnd, drafts: Iterable[Event]) -> None:
        self._entries = log.with_refs(draft.ref for draft in drafts if draft.ref)

    def earlier(self, draft: Event) -> Entry | None:
        """The write that this one repeats. Other content under its `ref` is a `Conflict`."""
        entry = self._entries.get(draft.ref) if draft.ref else None
        if entry:
            check_same(entry, draft)
        return entry

    def add(self, entry: Entry) -> None:
        if entry.event.ref:
            self._entries[entry.event.ref] = entry


def signed(draft: _Draft, *arguments: object) -> _Draft:
    """The draft with a hash of its call, of which `arguments` are the parts that it lacks.

    Stored events hold these hashes, so what goes into one is part of the format.
    """
    if draft.ref is None:
        return draft
    call = orjson.dumps([_content(draft), arguments], option=orjson.OPT_SORT_KEYS)
    return draft.model_copy(update={"call": sha256(call).hexdigest()[:32]})


def check_same(earlier: Entry, event: Event) -> None:
    if not _repeats(earlier, event):
        raise already_used(event.ref, earlier)


def _repeats(earlier: Entry, event: Event) -> bool:
    """An omitted `at` matches any. What was erased matches anything, and stays erased."""
    if earlier.topic != event.topic:
        return False
    if earlier.erased:
        return True
    if getattr(event, "at", None) not in (None, earlier.at):
        return False
    if isinstance(event, Resolved) and isinstance(earlier.event, Resolved):
        return event.call == earlier.event.call
    return _content(event) == _content(earlier.event)


def already_used(ref: str | None, earlier: Entry) -> Conflict:
    return Conflict(
        f"ref {ref!r} is already used, at position {earlier.position}, with other content. "
        "Give this write a ref of its own, or correct the earlier one."
    )


def _content(event: Event) -> dict[str, Any]:
    left_out = {"at", "ref", *event.incidental}
    return event.model_dump(mode="json", exclude_defaults=True, exclude=left_out)


# How a write comes to say who made it, why, and through which program.


IMPORTER = "import"
"""The `via` of what an importer writes."""


class Authorship(Request):
    """Who makes a change, and why."""

    actor: Name | None = None
    reason: Text | None = None

    def authored(self) -> list[Authored]:
        """What follows the event of a write whose author is stored apart."""
        if self.actor is None and self.reason is None:
            return []
        return [Authored(actor=self.actor, reason=self.reason)]


def stamped(events: Sequence[Event], last_position: int, via: str | None) -> list[Event]:
    """The events as they go into the log: each with its `via`, and each `Authored` in its place."""
    result: list[Event] = []
    for event, following in zip(events, [*events[1:], None], strict=True):
        # A token may be named after its holder, so its name is kept apart too.
        apart = isinstance(event, Tracked | Configured) and via != IMPORTER
        if isinstance(event, Authored):
            result.append(
                event.model_copy(update={"target": last_position + len(result), "via": via})
            )
        elif via is None:
            result.append(event)
        elif not apart:
            result.append(event.model_copy(update={"via": via}))
        else:
            result.append(event)
            if not isinstance(following, Authored):
                result.append(Authored(target=last_position + len(result), via=via))
    return result
