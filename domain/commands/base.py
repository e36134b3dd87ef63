"""What all commands share: their base classes, and what they ask of a space."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, ClassVar, Generic, Protocol, TypeVar, cast

from pydantic import WithJsonSchema

from mnemolog.domain.commands.refs import signed
from mnemolog.domain.errors import NotFound
from mnemolog.domain.events import (
    DeliveryChecked,
    Event,
    FeedbackGiven,
    PatternName,
    Recalled,
    Resolved,
)
from mnemolog.domain.fields import Duration, Frozen, Moment, Name, Source, Text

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


class Version(Protocol):
    """A record: a first version, or a correction of one."""

    @property
    def position(self) -> int: ...

    @property
    def origin(self) -> int:
        """The position of its first version."""

    @property
    def corrects(self) -> int:
        """The position of the version before it, or 0."""

    @property
    def kind(self) -> str: ...

    @property
    def text(self) -> str: ...

    @property
    def at(self) -> datetime: ...

    @property
    def said_at(self) -> datetime:
        """When its first version was said."""

    @property
    def expires(self) -> datetime | None: ...

    @property
    def memory(self) -> str:
        """What it shares with its twins. It is empty if the record has no words of its own."""

    @property
    def source(self) -> Source: ...

    @property
    def voice(self) -> str:
        """Who "I" is."""

    @property
    def trusted(self) -> bool: ...


class Lookup(Protocol):
    """Finds what an id names."""

    def position_of(self, id: str, topic: str | None = None) -> int | None:
        """Of the event with this id, if it has this topic."""

    def records_named(self, id: str) -> Sequence[Version]:
        """The one record with this id, or every record of this memory, of any status."""

    def pattern_named(self, id: str) -> PatternName | None: ...


def not_found(id: str, what: str = "record or memory") -> NotFound:
    return NotFound(f"No {what} {id[:_SHOWN_CHARACTERS]!r} in this space")
