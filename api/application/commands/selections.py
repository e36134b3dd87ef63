"""What a `forget` or a `sweep` takes, and what would still tell of it afterwards.

The unit of work may ask for a plan several times, the last under the space's lock. So each plan
does its slow part once, and after that only takes in what other writers have added.
"""

from collections.abc import Collection, Iterable

from mnemolog.api.application.queries import people
from mnemolog.api.application.situation import Situation
from mnemolog.domain.commands.erasures import Forget, confirm_sweep, erasable_among
from mnemolog.domain.events import Forgotten
from mnemolog.domain.ids import event_of, log_order
from mnemolog.domain.people.names import Names
from mnemolog.domain.people.repeats import telling_values
from mnemolog.projections.erasure import cascade
from mnemolog.projections.erasure.cascade import Doomed
from mnemolog.projections.erasure.repeats import Repeats
from mnemolog.projections.erasure.sweep import sweepable
from mnemolog.projections.records.record import StoredRecord
from mnemolog.projections.records.replies import repeating
from mnemolog.projections.view import View


class Selection:
    """Plans one erasure. `mentions` holds the ids of what the latest plan leaves behind."""

    def __init__(self, *, replies: bool = False) -> None:
        self.mentions: tuple[str, ...] = ()
        self._telling: set[int] | None = None
        self._replies = replies
        self._repeats: Repeats | None = None
        self._repeats_of: object = None

    def __call__(self, space: Situation) -> Forgotten:
        doomed = self._with_repeats(space, self.choose(space))
        event = cascade.cascade(space.view, doomed)
        gone = {*event.positions, *event.versions}
        if self._telling is None:
            self._telling = self.telling_of(space, _records(space.view, gone), doomed)
        left = sorted(self._telling - gone, key=log_order)
        self.mentions = tuple(map(space.view.id, left))
        return event

    def _with_repeats(self, space: Situation, doomed: Doomed) -> Doomed:
        view = space.view
        gone = cascade.with_dependants(view, doomed.positions, swept=doomed.swept)
        records = _records(view, gone)
        if not records:
            return doomed
        # Another erasure may have taken the record for whose sake a repeat was to stay.
        basis = (space.stream, space.log.head.erased, {record.position for record in records})
        if self._repeats is None or basis != self._repeats_of:
            self._repeats, self._repeats_of = Repeats(view, records, replies=self._replies), basis
        return doomed._replace(positions={*doomed.positions, *self._repeats.positions(view, gone)})

    def choose(self, space: Situation) -> Doomed:
        raise NotImplementedError

    def telling_of(self, space: Situation, records: list[StoredRecord], doomed: Doomed) -> set[int]:
        """The positions of what repeats these records, or names the items."""
        items, names = space.view.state.items, []
        for key in doomed.items:
            names += [key[1], *filter(None, items.values(key, "title"))]
        return repeating(space.view, records, telling_values(names), by_facts=True)


class SweepSelection(Selection):
    """Chooses once. Asked again, as other writers move on, it only confirms its choice."""

    def __init__(self) -> None:
        super().__init__()
        self._stream: str | None = None
        self._known = 0
        self._chosen: Collection[int] = ()

    def choose(self, space: Situation) -> Doomed:
        if space.stream == self._stream and space.last_position >= self._known:
            self._chosen = confirm_sweep(self._chosen, space.since(self._known), space)
        else:
            self._chosen = sweepable(space.view)
        self._stream, self._known = space.stream, space.last_position
        # An item goes whole or not at all, and another writer may have just changed it.
        view = space.view
        positions = [each for each in self._chosen if each not in view.state.items.rows]
        return Doomed(positions, view.expired_items, swept=True)


class ForgetSelection(Selection):
    """What the command names."""

    def __init__(self, command: Forget) -> None:
        super().__init__(replies=command.replies)
        self._command = command
        self._is_person = bool(command.about or command.actor)
        self._names = Names(command.about or [command.actor or ""])
        self._search = people.PersonSearch(self._names)

    def telling_of(self, space: Situation, records: list[StoredRecord], doomed: Doomed) -> set[int]:
        if not self._is_person:
            return super().telling_of(space, records, doomed)
        own_turns = [record for record in records if self._names.are_in(record.actor or "")]
        # That someone else lives in the same town says nothing of this person.
        found = repeating(space.view, own_turns, (), by_facts=False)
        named = self._search.events(space.view, space.log)
        return {*found, *named, *people.replies(space.view, named)}

    def choose(self, space: Situation) -> Doomed:
        command, view = self._command, space.view
        if command.id:
            return cascade.named(view, command.id, command.kind)
        if not command.about:
            return cascade.belonging_to(view, command.session, command.actor)
        named = self._search.events(view, space.log)
        events, items = erasable_among(named.values())
        positions = {*events, *people.replies(view, named)}
        for event in events:
            # A correction has a version for each twin.
            versions = view.state.records.versions.get(event, ())
            positions.update(version for version in versions if event_of(version) == event)
        return Doomed(positions, items)


def _records(view: View, positions: Iterable[int | str]) -> list[StoredRecord]:
    """The notes and corrections among these."""
    found = []
    for position in positions:
        record = view.state.records.get(position) if isinstance(position, int) else None
        if record and record.kind != "insight":
            found.append(record)
    return found
