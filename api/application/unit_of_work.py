"""One write: decide on a view, lock the space, and append if the decision still holds.

A rule runs with no lock on the space. If another writer has meanwhile appended something that
bears on it, it runs again. Only the last try decides under the lock, so that a steady writer
cannot starve it. By then the state is warm, and slow choices, such as a sweep's, have been made.

A write with nothing to append takes no lock. `remember`, consent and receipts need no view, and go
straight to the lock, as does any write inside a caller's transaction.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from typing import Any, Generic, NamedTuple, TypeVar

from sqlalchemy import Connection

from mnemolog.api.application.access import Access, Reading
from mnemolog.api.application.runtime import Runtime
from mnemolog.api.application.states import following
from mnemolog.domain.commands.base import Command, UsedRefs, stamped
from mnemolog.domain.events import Entry, Event, Forgotten
from mnemolog.domain.lazy import lazy_property
from mnemolog.domain.text.blocks import Quoted
from mnemolog.infrastructure import erasure
from mnemolog.infrastructure.database.caller import written_streams
from mnemolog.infrastructure.event_store.directory import Head, lock_head
from mnemolog.infrastructure.event_store.encryption import SpaceCipher
from mnemolog.infrastructure.event_store.log import Log, quoted_records
from mnemolog.projections.state.cut import Cut
from mnemolog.projections.state.view import View

_Command = TypeVar("_Command", bound=Command[Any])
_Report = TypeVar("_Report")

_UNLOCKED_TRIES = 2
_LEAST_WAIT = 0.01


class Done(NamedTuple, Generic[_Report]):
    entries: list[Entry]
    """What it appended or, if it was sent again, the event that has its `ref`."""
    new: bool
    report: _Report


def _no_report(space: Reading, events: Sequence[Event]) -> Any:
    return None


def execute(
    access: Access,
    command: _Command,
    decide: Callable[[_Command, Reading], Sequence[Event]],
    report: Callable[[Reading, Sequence[Event]], _Report] = _no_report,
) -> Done[_Report]:
    """Append what `decide` gives, unless the command's `ref` shows that it was done before.

    `report` can work out the caller's answer from the events and the view that led to them.
    """
    draft = command.draft()

    def plan(space: Reading) -> tuple[Sequence[Event], tuple[Entry | None, _Report]]:
        if earlier := UsedRefs(space, [draft]).earlier(draft):
            return (), (earlier, report(space, [earlier.event]))
        events = decide(command, space)
        return events, (None, report(space, events))

    entries, (earlier, answer) = commit(access, plan, command.is_affected_by)
    if earlier:
        return Done([earlier], False, answer)
    return Done(entries, True, answer)


def commit(
    access: Access,
    plan: Callable[[Reading], tuple[Sequence[Event], _Report]],
    is_affected_by: Callable[[str], bool],
) -> tuple[list[Entry], _Report]:
    """Append the events that `plan` gives, and pass on the rest of its answer.

    `plan` may be called several times. If it gives no event, the space is not locked. All the
    waits for the lock together last `lock_timeout` at most.
    """
    runtime = access.runtime
    runtime.database.check_writable()
    patience = runtime.database.lock_timeout
    # A caller's transaction keeps the lock anyway, and on SQLite must not read before it writes.
    for _ in range(_UNLOCKED_TRIES if runtime.caller is None else 0):
        with access.read() as reading:
            seen = reading.log.head
            events, answer = plan(reading)
        if not events:
            return [], answer
        started = time.monotonic()
        with locked(access, patience) as writing:
            if writing.still_holds(events, seen, is_affected_by):
                return writing.append(*events), answer
        patience = max(_LEAST_WAIT, patience - (time.monotonic() - started))
    with locked(access, patience) as writing:
        events, answer = plan(Reading(writing.view, writing.log))
        return writing.append(*events), answer


@contextmanager
def locked(
    access: Access, wait: float | None = None, *, to_erase: bool = False
) -> Iterator["Writing"]:
    """For a write that needs no view. All that is appended commits together, or not at all.

    `to_erase` a whole space, its key may have been lost.
    """
    runtime = access.runtime
    transaction = runtime.caller.writing() if runtime.caller else runtime.database.transaction(wait)
    with transaction as connection, ExitStack() as held:
        yield Writing(runtime, access.name, connection, held, access.via, to_erase=to_erase)


class Writing:
    """A space's log, while its lock is held."""

    def __init__(
        self,
        runtime: Runtime,
        name: str,
        connection: Connection,
        held: ExitStack,
        via: str | None = None,
        *,
        to_erase: bool = False,
    ) -> None:
        self._runtime, self._name, self._held, self._via = runtime, name, held, via
        head = self._runtime.directory.lock(connection, name)
        if to_erase and not head.position and runtime.directory.keyless(connection, name):
            locked_head = lock_head(connection, name)
            head = locked_head if locked_head and not locked_head.closed else head
        self.log = Log(connection, head, SpaceCipher("", None))
        is_keyless = to_erase and runtime.directory.has_lost_key(connection, head)
        if head.position and not is_keyless:
            self.log = self._runtime.log(connection, head)
            if head.encrypted:
                # This fails with a wrong key, under which new events could never be read.
                self._runtime.directory.name_of(connection, head)
        self.now: datetime = self._runtime.now(head)

    @property
    def stream(self) -> str:
        return self.log.head.stream

    @property
    def last_position(self) -> int:
        return self.log.head.position

    @lazy_property
    def view(self) -> View:
        """The space before this write. Ask for it before appending."""
        lease = self._held.enter_context(following(self._runtime, self.log))
        cut = Cut.present(self.log.head.position, self.now)
        return View(lease.state, cut, self._runtime.rules)

    def with_refs(self, refs: Iterable[str]) -> dict[str, Entry]:
        return self.log.with_refs(refs)

    def erased_among(self, positions: Sequence[int]) -> set[int]:
        return {position for position, entry in self.log.at(positions).items() if entry.erased}

    def quoted(self, text: str) -> Quoted:
        return quoted_records(self._runtime.directory, self.log, text)

    def earlier(self, event: Event) -> Entry | None:
        """The event that already has this one's `ref`. Other content under it is a `Conflict`."""
        return UsedRefs(self, [event]).earlier(event) if event.ref else None

    def still_holds(
        self, events: Sequence[Event], seen: Head, is_affected_by: Callable[[str], bool]
    ) -> bool:
        """Whether events that were decided when the log ended at `seen` may follow it now."""
        head = self.log.head
        if head.hash == seen.hash:
            return True
        if head.stream != seen.stream or head.position <= seen.position:
            return False
        for stored in self.log.stored(after=seen.position):
            if stored.topic == Forgotten.topic or is_affected_by(stored.topic):
                return False
        return not self.with_refs(event.ref for event in events if event.ref)

    def append(self, *events: Event) -> list[Entry]:
        if not events:
            return []
        connection, head = self.log.connection, self.log.head
        if self._runtime.caller is not None:
            written_streams(connection).add(head.stream)
        if not head.position:
            self._runtime.directory.create(connection, self._name, head)
            self.log = self._runtime.log(connection, head)
        entries = self.log.append(stamped(events, head.position, self._via), self.now)
        if isinstance(last := events[-1], Forgotten):
            self._blank(last)
        return entries

    def _blank(self, event: Forgotten) -> None:
        """An erasure takes effect in the transaction that records it."""
        if event.positions or event.everything:
            erasure.blank(self.log, event)
        if event.everything:
            directory = self._runtime.directory
            directory.release(self.log.connection, self.log.head, self._name, event.ref)
