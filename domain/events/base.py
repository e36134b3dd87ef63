"""What all events share, and an event's place in the log."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, ClassVar, NamedTuple

from mnemolog.domain.fields import (
    Frozen,
    Name,
)

Upcaster = Callable[[dict[str, Any]], dict[str, Any]]


class PatternName(NamedTuple):
    rule: str
    team: str | None
    title: str | None = None


Target = int | PatternName
"""What can be handed out or signalled: a record, by position, or a pattern, by name."""


class Event(Frozen):
    topic: ClassVar[str]
    kept: ClassVar[frozenset[str]] = frozenset()
    outlives_content: ClassVar[bool] = False
    """It has no kept field, and yet stays in force when blanked."""
    upcasters: ClassVar[tuple[Upcaster, ...]] = ()
    """The first turns the fields of version 1 into those of version 2, and so on."""
    incidental: ClassVar[frozenset[str]] = frozenset({"via"})
    """Fields that may differ when a write is sent again under its `ref`."""

    ref: Name | None = None
    via: Name | None = None
    """The HTTP token, importer or other program that the write came through."""

    @classmethod
    def version(cls) -> int:
        return len(cls.upcasters) + 1

    def rests_on(self) -> tuple[Target, ...]:
        """What this event's content goes with, when any of it is erased."""
        return ()


class Blank(Event):
    """What is left of an erased event that keeps no field.

    Of a chat's message, the two fields are left by which it is known if the chat is sent again.
    """

    topic = "blank"
    kept = frozenset({"fingerprint", "edited"})

    fingerprint: int | None = None
    edited: bool = False


class Resolved(Event):
    """An event with fields that the engine worked out from the call and the space."""

    call: str | None = None
    """A hash of the call's arguments, by which a repeated `ref` is told from a conflict."""


class OnRecords(Resolved):
    """An event about some records, which is erased with any of them."""

    targets: tuple[int, ...] = ()

    def rests_on(self) -> tuple[Target, ...]:
        return self.targets


class Entry(NamedTuple):
    """An event in its place in the log."""

    stream: str
    position: int
    recorded: datetime
    topic: str
    event: Event
    erased: bool = False
    hash: bytes = b""

    @property
    def at(self) -> datetime:
        return getattr(self.event, "at", None) or self.recorded

    # The names under which `eventsourcing` knows a stream and a position.
    @property
    def originator_id(self) -> str:
        return self.stream

    @property
    def originator_version(self) -> int:
        return self.position
