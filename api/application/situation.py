"""A space as the rules in `domain/commands/` ask about it."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

from mnemolog.domain.events import Entry, PatternName, Retracted
from mnemolog.domain.policy import Policy
from mnemolog.domain.work.items import Kind
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.projections.queries import lookup
from mnemolog.projections.queries.evidence import Group, last_recalls
from mnemolog.projections.queries.patterns import patterns
from mnemolog.projections.state.cut import END_OF_TIME
from mnemolog.projections.state.items import ItemChange
from mnemolog.projections.state.record import StoredRecord
from mnemolog.projections.state.view import View


class Situation:
    """A view and its log. It satisfies each rule's protocol, where the methods are described."""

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

    def is_pattern(self, id: str) -> bool:
        return id in patterns(self.view)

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
