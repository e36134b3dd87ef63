"""`signal`, `pin` and `unpin`: what is said about a memory."""

from collections.abc import Sequence
from typing import Protocol

from mnemolog.domain.commands.base import Attributed, Authorship, Lookup, OnTarget
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.events import PatternName, Pinned, Signalled, Target, Unpinned
from mnemolog.domain.record import StoredRecord


class GiveSignal(Attributed, OnTarget[Signalled]):
    """Note one positive signal for a memory."""

    event = Signalled


class Pin(Authorship, OnTarget[Pinned]):
    """Keep a memory in essence, and out of reach of the policy's caps."""

    event = Pinned


class Unpin(Authorship, OnTarget[Unpinned]):
    """Undo a pin."""

    event = Unpinned


class MemoryLookup(Lookup, Protocol):
    """What memories are made of."""

    def basis_of(self, id: str) -> Sequence[StoredRecord] | PatternName:
        """The records of a memory, or a pattern's name. Raises `NotFound` if neither counts."""


def decide_signal(command: GiveSignal, space: MemoryLookup) -> list[Signalled]:
    basis = space.basis_of(command.id)
    target: Target
    if isinstance(basis, PatternName):
        target = basis
    else:
        target = _record_to_vouch_for(basis, space.position_of(command.id))
    return [command.draft().model_copy(update={"target": target})]


def _record_to_vouch_for(records: Sequence[StoredRecord], named: int | None) -> int:
    """A signal is erased with its record: the one named, or else the one likely to stay longest."""
    if named and any(record.position == named for record in records):
        return named
    lasting = [record for record in records if not record.expires]
    return max(record.position for record in lasting or records)


def decide_pin(command: Pin | Unpin, space: MemoryLookup) -> list[Pinned | Unpinned]:
    basis = space.basis_of(command.id)
    if isinstance(basis, PatternName):
        raise InvalidInput(f"{command.id} is a pattern: it lasts as long as its items show it")
    targets = tuple(record.position for record in basis)
    return [command.draft().model_copy(update={"targets": targets})]
