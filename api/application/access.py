"""The way from a space's name to a view of it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from functools import cache, partial
from typing import Any, NamedTuple

from sqlalchemy import Connection

from mnemolog.api.application import states
from mnemolog.api.application.runtime import Runtime
from mnemolog.api.application.states import leased
from mnemolog.domain.events import Entry, PatternName, Retracted
from mnemolog.domain.fields import Model, parse
from mnemolog.domain.policy import Policy
from mnemolog.domain.record import StoredRecord
from mnemolog.domain.work.items import Kind
from mnemolog.infrastructure.event_store.directory import Head
from mnemolog.infrastructure.event_store.encryption import SpaceCipher
from mnemolog.infrastructure.event_store.log import LazyLog, Log
from mnemolog.infrastructure.snapshots.replicas import Lease
from mnemolog.projections.queries import lookup
from mnemolog.projections.queries.evidence import Group, last_recalls
from mnemolog.projections.queries.patterns import patterns
from mnemolog.projections.state.cut import END_OF_TIME, Cut
from mnemolog.projections.state.items import ItemChange
from mnemolog.projections.state.view import View


class Past(NamedTuple):
    """The point that a past view is fixed at."""

    stream: str
    cut: Cut
    now_given: bool = False


class Reading:
    """What a read or a rule works with: a view, and the log that it is of.

    The methods answer the protocols in `domain/commands/`, and are described there.
    """

    lease: Lease
    """Its hold on the state. `Access.read` sets it, and a rule has no use for it."""

    def __init__(self, view: View, log: Log) -> None:
        self.view = view
        self.log = log
        self._views = {view.now: view}

    @property
    def stream(self) -> str:
        return self.view.stream

    @property
    def last_position(self) -> int:
        return self.view.cut.known

    @property
    def now(self) -> datetime:
        return self.view.now

    @property
    def policy(self) -> Policy:
        return self.view.policy

    @property
    def rule_names(self) -> Collection[str]:
        return self.view.rules.keys()

    def with_refs(self, refs: Iterable[str]) -> dict[str, Entry]:
        refs = list(refs)
        # Most calls have no `ref`, and a reading's log takes a connection when it is first used.
        if not refs or not self.last_position:
            return {}
        # One that came after the view is found under the lock, and the rule is then asked again.
        found = self.log.with_refs(refs)
        return {ref: entry for ref, entry in found.items() if entry.position <= self.last_position}

    def since(self, position: int) -> list[Entry]:
        return list(self.log.entries(after=position, until=self.last_position))

    def position_of(self, id: str, topic: str | None = None) -> int | None:
        return lookup.position(self.view, id, topic)

    def records_named(self, id: str) -> list[StoredRecord]:
        return lookup.records(self.view, id)

    def pattern_named(self, id: str) -> PatternName | None:
        found = patterns(self.view).get(id)
        return found.name if found else None

    def basis_of(self, id: str) -> Sequence[StoredRecord] | PatternName:
        basis = lookup.memory(self.view, id).basis
        return basis.records if isinstance(basis, Group) else basis.name

    def record(self, position: int) -> StoredRecord:
        return self.view.record(position)

    def origin_of(self, position: int) -> int:
        record = self.view.find_record(position)
        return record.origin if record else position

    def is_expired(self, position: int) -> bool:
        return self.view.expired(self.record(position))

    def has_run_out(self, position: int) -> bool:
        if record := self.view.find_record(position):
            return self.view.expired(record)
        return self.view.outlived(position)

    def status(self, position: int, at: datetime) -> str:
        return self._view_at(at).status(self.record(position))

    def latest_version(self, position: int, at: datetime) -> StoredRecord:
        record = self.record(position)
        return self._view_at(at).successor(record) or record

    def later_versions(self, position: int) -> list[int]:
        ever = self._view_at(END_OF_TIME).cut
        return [each.position for each in self.view.amendments.descendants(position, ever)]

    def twins(self, position: int) -> list[StoredRecord]:
        return self.view.own_records(self.record(position).memory)

    def restatements(self, position: int) -> list[StoredRecord]:
        memory = self.record(position).memory
        return [record for record in self.view.records_of(memory) if record.memory != memory]

    def corrected_together(self, position: int) -> list[StoredRecord]:
        return [self.view.record(each) for each in self.view.versions[self.record(position).call]]

    def is_signal(self, position: int) -> bool:
        return position in self.view.signals.memory_of

    def is_link(self, position: int) -> bool:
        return position in self.view.all_links.rows

    def consent_parts(self, one: int, other: int) -> bool:
        sessions = {self.record(one).session, self.record(other).session} - {None}
        return len(sessions) > 1 and not self.view.consent.granted

    def are_unrelated(self, one: int, other: int) -> bool:
        return self.view.links.are_unrelated(self.record(one), self.record(other))

    def is_about_its_speaker(self, position: int) -> bool:
        return any(
            claim.slot[0] == claim.voice for claim in self.view.claims(self.record(position))
        )

    def retracted_by(self, position: int) -> int | None:
        amendment = self.view.amendments.made_by.get(position)
        if amendment and self.view.topic(position) == Retracted.topic:
            return amendment.target
        return None

    def changes_of(self, kind: Kind, id: str) -> Sequence[ItemChange]:
        changes = self.view.item_changes.get((kind, id), ())
        return [change for change in changes if change.position <= self.last_position]

    def last_recalls(self, session: str | None, count: int) -> Sequence[int]:
        return last_recalls(self.view, session, count)

    def _view_at(self, moment: datetime) -> View:
        if moment not in self._views:
            self._views[moment] = self.view.moved(self.view.cut._replace(now=moment))
        return self._views[moment]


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
            reading = Reading(View(lease.state, cut, runtime.rules), log)
            reading.lease = lease
            yield reading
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
