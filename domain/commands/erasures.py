"""`forget`, `erase` and `sweep`."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, timedelta
from typing import Annotated, Any, ClassVar, Protocol

from pydantic import AfterValidator, BeforeValidator, Field

from mnemolog.domain.commands.base import RECEIPT_TOPICS, Command, Request
from mnemolog.domain.errors import InvalidInput, StorageError
from mnemolog.domain.events import (
    Configured,
    ConsentGranted,
    ConsentRevoked,
    Entry,
    Forgotten,
    Tracked,
)
from mnemolog.domain.fields import NAMES_OF_A_PERSON, Name, Text
from mnemolog.domain.people import Names, has_word
from mnemolog.domain.work.items import Kind

_MOST_AHEAD = timedelta(minutes=5)
DOUBT_CLOCK_AFTER = timedelta(days=30)
"""So long after the store's last write, a clock may well be wrong."""
NOTE_CLOCK_AFTER = timedelta(days=7)
"""So long after it, even an empty sweep is stored. Regular sweeps thus never come to doubt.

A doubted clock is believed once its first write is this old.
"""
_MOVE_THE_BOUNDS = frozenset(
    {Configured.topic, ConsentGranted.topic, ConsentRevoked.topic, Forgotten.topic}
)
"""After one of these, a cap or a retention may no longer call for what a sweep chose."""


def _with_a_word(name: str) -> str:
    if not has_word(name):
        raise ValueError("must have a letter or a digit")
    return name


def _as_list(given: object) -> object:
    return [given] if isinstance(given, str) else given


PersonNames = Annotated[
    tuple[Annotated[Name, AfterValidator(_with_a_word)], ...],
    Field(min_length=1, max_length=NAMES_OF_A_PERSON, fail_fast=True),
    BeforeValidator(_as_list),
]


class About(Request):
    """Find every event that is by a person or names them."""

    names: PersonNames


class ErasureCommand(Command[Forgotten]):
    """A command that erases content for good."""

    event = Forgotten
    call_name: ClassVar[str]

    def arguments(self) -> tuple[object, ...]:
        """No hash of what was named is kept, since the name could be guessed from it."""
        return (self.call_name,)

    def is_affected_by(self, topic: str) -> bool:
        """Even a new receipt may quote what is to go."""
        return True


class Erase(ErasureCommand):
    """Erase the whole space, and its key."""

    call_name = "erase"


class PartialErasure(ErasureCommand):
    """An erasure that leaves the space, which can therefore say who made it."""

    by: Name | None = None
    reason: Text | None = None
    dry_run: bool = False


class Sweep(PartialErasure):
    """Erase what has expired, and what the policy's caps leave no room for."""

    call_name = "sweep"

    trust_clock: bool = False


class Forget(PartialErasure):
    """Erase for good. Give one of `id`, `session`, `actor` and `about`."""

    call_name = "forget"

    id: Name | None = None
    kind: Kind | None = None
    session: Name | None = None
    actor: Name | None = None
    about: PersonNames | None = None
    replies: bool = True

    def check_selection(self) -> None:
        if [self.id, self.session, self.actor, self.about].count(None) != 3:
            raise InvalidInput(
                "Give exactly one of id, session, actor and about. erase() takes the whole space."
            )
        if self.kind and not self.id:
            raise InvalidInput("kind goes with an item's id. It narrows no session or actor.")
        if self.about and self.ref and Names(self.about).are_in(self.ref):
            raise InvalidInput("ref: it holds a name that is to be erased, and would be stored")

    def event_fields(self) -> dict[str, Any]:
        """The erasure's own record must not be the one place that still has the name."""
        fields, names = super().event_fields(), Names(self.about or ())
        for field in ("by", "reason"):
            fields[field] = fields[field] and names.struck_from(fields[field])
        return fields


def erasable_among(
    named: Iterable[tuple[Entry, Sequence[str]]],
) -> tuple[set[int], set[tuple[Kind, str]]]:
    """The events and the items to erase, given the fields of each event that name a person."""
    events, items = set(), set()
    for entry, places in named:
        if isinstance(entry.event, Tracked):
            # Without one of its changes, an item would show a state that it never had.
            if set(places) != {"via"}:
                items.add((entry.event.kind, entry.event.id))
        elif not isinstance(entry.event, Configured):
            # A setting stays, since later records were read under it.
            events.add(entry.position)
    return events, items


def check_clock(host: datetime, server: datetime | None) -> None:
    """A host whose clock is fast would sweep away records that have not expired."""
    if server and host - server > _MOST_AHEAD:
        raise StorageError(
            f"Nothing was swept: this host's clock says {host:%Y-%m-%d %H:%M %Z}, and the database "
            f"server's {server.astimezone(host.tzinfo):%Y-%m-%d %H:%M %Z}. Mend the wrong one."
        )


def doubted_clock(now: datetime, last_write: datetime) -> StorageError:
    return StorageError(
        f"Nothing was swept: the clock says {now:%Y-%m-%d}, and the store has seen no time after "
        f"{last_write:%Y-%m-%d}. If the clock is right, run `mnemolog sweep --trust-clock` once, "
        "or sweep with trust_clock=True."
    )


def sweep_put_off(events: int, now: datetime, last_write: datetime) -> str:
    return (
        f"A sweep has left {events} event(s) for up to {NOTE_CLOCK_AFTER.days} days: the clock "
        f"says {now:%Y-%m-%d}, and leapt there from {last_write:%Y-%m-%d}. If it is right, "
        "`mnemolog sweep --trust-clock` erases them now."
    )


class Expiry(Protocol):
    """What confirming a sweep needs to know of a space."""

    def has_run_out(self, position: int) -> bool:
        """Whether a record or a receipt has outlived its TTL or the consent's retention."""

    def origin_of(self, position: int) -> int:
        """The first version of a record. Any other event is its own."""


def confirm_sweep(chosen: Collection[int], since: Sequence[Entry], space: Expiry) -> list[int]:
    """Of what a sweep chose, that which the events since then give no cause to keep.

    Choosing is slow and this is quick. What it spares is left for the next sweep to weigh.
    """
    if any(entry.topic in _MOVE_THE_BOUNDS for entry in since):
        spared = set(chosen)
    else:
        spared = _taken_up(since, space)
    return [
        position for position in chosen if position not in spared or space.has_run_out(position)
    ]


def _taken_up(entries: Iterable[Entry], space: Expiry) -> set[int]:
    """The records that these events pin, correct, vouch for or otherwise build on."""
    origins = set()
    for entry in entries:
        if entry.topic in RECEIPT_TOPICS:
            continue
        for target in entry.event.rests_on():
            if isinstance(target, int):
                origins.add(space.origin_of(target))
    return origins
