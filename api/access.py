"""The way from a space's name to a view of it, or to its locked log."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from functools import cache, cached_property
from typing import Any, NamedTuple

from sqlalchemy import Connection

from mnemolog.api.refs import check_same
from mnemolog.api.runtime import WORTH_A_CHECKPOINT, Runtime
from mnemolog.domain.events import Entry, Event
from mnemolog.domain.fields import Model, parse
from mnemolog.infrastructure.encryption import SpaceCipher
from mnemolog.infrastructure.replicas import Replica
from mnemolog.infrastructure.storage.caller import written_streams
from mnemolog.infrastructure.storage.directory import Head
from mnemolog.infrastructure.storage.log import Log
from mnemolog.projections.cut import Cut
from mnemolog.projections.view import View

_CHECKPOINT_SHARE = 10
"""A read writes a checkpoint once a tenth of the log is not in one, so their cost stays linear."""


class Past(NamedTuple):
    stream: str
    cut: Cut
    now_given: bool = False


class Reading(NamedTuple):
    view: View
    log: Log
    replica: Replica


@dataclass(frozen=True)
class Access:
    runtime: Runtime
    name: str
    past: Past | None = None

    def at(self, stream: str, cut: Cut, *, now_given: bool = False) -> "Access":
        return replace(self, past=Past(stream, cut, now_given))

    def zone(self) -> tzinfo:
        with self.view() as view:
            return view.policy.tzinfo

    def parse(self, model: type[Model], /, **given: Any) -> Model:
        return parse(model, given, cache(self.zone))

    def head(self) -> Head:
        with self.runtime.connection() as connection:
            return self.runtime.directory.find(connection, self.name) or Head("")

    def open_log(self, connection: Connection) -> Log:
        """A space that has no event, or was erased since this view was taken, has an empty log."""
        head = self.runtime.directory.find(connection, self.name)
        if head is None or (self.past and self.past.stream != head.stream):
            return Log(connection, Head(""), SpaceCipher("", None))
        return self.runtime.log(connection, head)

    @contextmanager
    def read(self) -> Iterator[Reading]:
        runtime = self.runtime
        with runtime.connection() as connection:
            log = self.open_log(connection)
            with following(runtime, log) as replica:
                if replica.name is None and self.past is None:
                    runtime.replicas.name(replica, self.name)
                cut = Cut(log.head.position, runtime.now(log.head))
                if self.past:
                    cut = self.past.cut._replace(known=min(self.past.cut.known, cut.known))
                yield Reading(View(replica.state, cut, runtime.rules), log, replica)
        due = max(WORTH_A_CHECKPOINT, log.head.position // _CHECKPOINT_SHARE)
        if runtime.may_cache and replica.unsaved >= due:
            runtime.save_checkpoint(replica)

    @contextmanager
    def view(self) -> Iterator[View]:
        with self.read() as reading:
            yield reading.view

    @contextmanager
    def write(self) -> Iterator["Writing"]:
        """Holds the space's lock. All that is appended commits together, or not at all."""
        with self.runtime.connection(write=True) as connection, ExitStack() as held:
            yield Writing(self, connection, held)

    @contextmanager
    def decide(self) -> Iterator["Writing"]:
        """For a write that reads the space first. The long part of folding is done unlocked."""
        self.runtime.database.check_writable()
        if self.runtime.caller is None:
            with (
                self.runtime.connection() as connection,
                following(self.runtime, self.open_log(connection)),
            ):
                pass
        with self.write() as writing:
            yield writing


class Writing:
    def __init__(self, access: Access, connection: Connection, held: ExitStack) -> None:
        self._access, self._runtime, self._held = access, access.runtime, held
        head = self._runtime.directory.lock(connection, access.name)
        self.log = Log(connection, head, SpaceCipher("", None))
        if head.position:
            self.log = self._runtime.log(connection, head)
            if head.encrypted:
                # This fails with a wrong key, under which new events could never be read.
                self._runtime.directory.name_of(connection, head)
        self.now: datetime = self._runtime.now(head)

    @cached_property
    def view(self) -> View:
        """The space before this write. Ask for it before appending."""
        replica = self._held.enter_context(following(self._runtime, self.log))
        return View(replica.state, Cut(self.log.head.position, self.now), self._runtime.rules)

    def earlier(self, event: Event) -> Entry | None:
        """The event that already has this one's `ref`. Other content under it is a `Conflict`."""
        if event.ref is None or not (found := self.log.with_refs([event.ref])):
            return None
        check_same(found[event.ref], event)
        return found[event.ref]

    def append(self, *events: Event) -> list[Entry]:
        if not events:
            return []
        connection, head = self.log.connection, self.log.head
        if self._runtime.caller is not None:
            written_streams(connection).add(head.stream)
        if not head.position:
            self._runtime.directory.create(connection, self._access.name, head)
            self.log = self._runtime.log(connection, head)
        return self.log.append(events, self.now)


@contextmanager
def following(runtime: Runtime, log: Log) -> Iterator[Replica]:
    """A locked state that has folded exactly this log."""
    stream = log.head.stream
    if not log.head.position:
        yield Replica(stream)
        return
    replica = runtime.replicas.get(stream)
    with replica.lock:
        if runtime.caller is None or _is_current(replica, log):
            replica.follow(log)
            yield replica
            return
        # Nothing uncommitted, and no older snapshot, may reach the state that others read.
        private = runtime.private[stream] = runtime.private.get(stream) or replica.copy()
    private.follow(log)
    yield private


def _is_current(shared: Replica, log: Log) -> bool:
    wrote = log.head.stream in written_streams(log.connection)
    return not wrote and shared.state.ledger.position <= log.head.position
