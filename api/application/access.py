"""The way from a space's name to a view of it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import cache, partial
from typing import Any, NamedTuple

from sqlalchemy import Connection

from mnemolog.api.application import states
from mnemolog.api.application.runtime import Runtime
from mnemolog.api.application.states import leased
from mnemolog.domain.fields import Model, parse
from mnemolog.infrastructure.event_store.directory import Head
from mnemolog.infrastructure.event_store.encryption import SpaceCipher
from mnemolog.infrastructure.event_store.log import LazyLog, Log
from mnemolog.infrastructure.snapshots.replicas import Lease
from mnemolog.projections.state.cut import Cut
from mnemolog.projections.state.view import View


class Past(NamedTuple):
    """The point that a past view is fixed at."""

    stream: str
    cut: Cut
    now_given: bool = False


class Reading(NamedTuple):
    """What a read works with."""

    view: View
    log: Log
    lease: Lease


@dataclass(frozen=True)
class Access:
    """One space of an open store, by name."""

    runtime: Runtime
    name: str
    past: Past | None = None
    via: str | None = None
    """The token or program that writes come through."""

    def at(self, stream: str, cut: Cut, *, now_given: bool = False) -> "Access":
        return replace(self, past=Past(stream, cut, now_given))

    def zone(self) -> tzinfo:
        with self.view() as view:
            return view.policy.tzinfo

    def parse(self, model: type[Model], /, **given: Any) -> Model:
        return self.parser()(model, given)

    def parser(self) -> Callable[[type[Model], object], Model]:
        """Checks a command's arguments. Every write comes this way, so secrets are masked here."""
        zone, masker = cache(self.zone), self.runtime.masker

        def parse_masked(model: type[Model], given: object) -> Model:
            if masker and isinstance(given, Mapping):
                given = masker.fields(given)
            return parse(model, given, zone)

        return parse_masked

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
        """The space as it is now, or at this access's point in the past.

        No lock is held, and no connection unless the reading's log is used.
        """
        runtime = self.runtime
        with runtime.connection() as connection:
            found = self.open_log(connection)
        open_log = partial(runtime.connected, found)
        with leased(runtime, found.head, open_log) as lease, ExitStack() as held:
            if lease.replica.name is None and self.past is None:
                runtime.replicas.name(lease.replica, self.name)
            cut = Cut.present(lease.head.position, runtime.now(lease.head))
            if self.past:
                cut = self.past.cut._replace(known=min(self.past.cut.known, cut.known))
            log = LazyLog(
                lambda: held.enter_context(runtime.connection()), lease.head, found.cipher
            )
            yield Reading(View(lease.state, cut, runtime.rules), log, lease)
        states.after_read(runtime, lease.replica)

    def catch_up(self) -> None:
        """Bring this process's state of the space up to the log, and read nothing."""
        with self.runtime.connection() as connection:
            log = self.open_log(connection)
        with leased(self.runtime, log.head, partial(self.runtime.connected, log)):
            pass

    @contextmanager
    def resume(self, reading: Reading) -> Iterator[Reading]:
        """Go on with a reading that has ended, or with a new one if something was erased since.

        Of the old reading's log, only the head may be used.
        """
        if not reading.lease.renew():
            with self.read() as again:
                yield again
            return
        try:
            yield reading
        finally:
            reading.lease.end()

    @contextmanager
    def view(self) -> Iterator[View]:
        with self.read() as reading:
            yield reading.view
