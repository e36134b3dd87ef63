"""`forget`, `erase` and `sweep`."""

import logging
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from mnemolog.api.application.access import Access, Reading
from mnemolog.api.application.commands import damaged_events
from mnemolog.api.application.commands.amendments import remaining_twins
from mnemolog.api.application.queries import people
from mnemolog.api.application.runtime import Runtime
from mnemolog.api.application.unit_of_work import execute, locked
from mnemolog.domain.commands.base import already_used
from mnemolog.domain.commands.erasures import (
    DOUBT_CLOCK_AFTER,
    NOTE_CLOCK_AFTER,
    Erase,
    ErasureCommand,
    Forget,
    PartialErasure,
    Sweep,
    check_clock,
    confirm_sweep,
    doubted_clock,
    erasable_among,
    sweep_put_off,
)
from mnemolog.domain.errors import Busy, NotFound, StorageError
from mnemolog.domain.events import (
    Corrected,
    Entry,
    Event,
    Forgotten,
    Observed,
    Recalled,
    Remembered,
    Tracked,
)
from mnemolog.domain.ids import TWIN_STEP, event_of, log_order
from mnemolog.domain.people import Names, telling_values
from mnemolog.domain.record import StoredRecord
from mnemolog.domain.results.records import Erasure
from mnemolog.infrastructure.database.connections import server_time
from mnemolog.infrastructure.event_store import damage
from mnemolog.infrastructure.event_store.directory import (
    Head,
    last_write_before_gap,
    last_write_if_before,
)
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.projections.queries import cascade
from mnemolog.projections.queries.cascade import Doomed, sweepable
from mnemolog.projections.queries.repeated import Repeats
from mnemolog.projections.queries.replies import is_reply, repeating
from mnemolog.projections.state.cut import Cut
from mnemolog.projections.state.ledger import from_micros, micros
from mnemolog.projections.state.view import View

_logger = logging.getLogger(__name__)

# What a `forget` or a `sweep` takes, and what would still tell of it afterwards.
#
# The unit of work may ask for a plan several times, the last under the space's lock. So each plan
# does its slow part once, and after that only takes in what other writers have added.


class Selection:
    """Plans one erasure. `mentions` holds the ids of what the latest plan leaves behind."""

    def __init__(self) -> None:
        self.mentions: tuple[str, ...] = ()
        self._telling: set[int] | None = None
        self._repeats: Repeats | None = None
        self._repeats_of: object = None

    def __call__(self, space: Reading) -> Forgotten:
        doomed = self._with_repeats(space, self.choose(space))
        event = cascade.cascade(space.view, doomed)
        gone = {*event.positions, *event.versions}
        if self._telling is None:
            self._telling = self.telling_of(space, _records(space.view, gone), doomed)
        left = sorted(self._telling - gone, key=log_order)
        self.mentions = tuple(map(space.view.id, left))
        return event

    def _with_repeats(self, space: Reading, doomed: Doomed) -> Doomed:
        view = space.view
        gone = cascade.with_dependants(view, doomed.positions, swept=doomed.swept)
        records = _records(view, gone)
        if not records:
            return doomed
        # Another erasure may have taken the record for whose sake a repeat was to stay.
        basis = (space.stream, space.log.head.erased, {record.position for record in records})
        if self._repeats is None or basis != self._repeats_of:
            self._repeats = Repeats(view, records, self.with_replies(view, records))
            self._repeats_of = basis
        return doomed._replace(positions={*doomed.positions, *self._repeats.positions(view, gone)})

    def choose(self, space: Reading) -> Doomed:
        raise NotImplementedError

    def with_replies(self, view: View, records: list[StoredRecord]) -> list[StoredRecord]:
        """Those of the records whose words go from the replies too."""
        raise NotImplementedError

    def telling_of(self, space: Reading, records: list[StoredRecord], doomed: Doomed) -> set[int]:
        """The positions of what repeats these records, or names the items."""
        names = []
        for key in doomed.items:
            names += [key[1], *filter(None, space.view.all_items.values(key, "title"))]
        return repeating(space.view, records, telling_values(names), by_facts=True)


class SweepSelection(Selection):
    """Chooses once. Asked again, as other writers move on, it only confirms its choice."""

    def __init__(self, doubted_since: datetime | None = None) -> None:
        super().__init__()
        self._doubted_since = doubted_since
        """The last time before the clock leapt. What is as old as that is judged as of then."""
        self._stream: str | None = None
        self._known = 0
        self._chosen: Collection[int] = ()

    def choose(self, space: Reading) -> Doomed:
        if space.stream == self._stream and space.last_position >= self._known:
            self._chosen = confirm_sweep(self._chosen, space.since(self._known), space)
        else:
            self._chosen = self._beyond_doubt(space.view, sweepable(space.view))
        self._stream, self._known = space.stream, space.last_position
        # An item goes whole or not at all, and another writer may have just changed it.
        view = space.view
        positions = [each for each in self._chosen if each not in view.all_items.rows]
        items = view.expired_items
        if self._doubted_since:
            items &= _as_of(view, self._doubted_since).expired_items
        return Doomed(positions, items, swept=True)

    def _beyond_doubt(self, view: View, chosen: set[int]) -> set[int]:
        if not chosen or self._doubted_since is None:
            return chosen
        older = {each for each in chosen if view.recorded(each) <= self._doubted_since}
        spared = older - sweepable(_as_of(view, self._doubted_since))
        if spared:
            _logger.warning("%s", sweep_put_off(len(spared), view.now, self._doubted_since))
        return chosen - spared

    def with_replies(self, view: View, records: list[StoredRecord]) -> list[StoredRecord]:
        """A person's expired words. What a cap takes is no secret, nor is a tool's stale answer."""
        return [record for record in records if view.expired(record) and not is_reply(record)]


def _as_of(view: View, moment: datetime) -> View:
    return view.moved(Cut.present(view.cut.known, moment))


class ForgetSelection(Selection):
    """What the command names."""

    def __init__(self, command: Forget) -> None:
        super().__init__()
        self._command = command
        self._is_person = bool(command.about or command.actor)
        self._names = Names(command.about or [command.actor or ""])
        self._search = people.PersonSearch(self._names)

    def with_replies(self, view: View, records: list[StoredRecord]) -> list[StoredRecord]:
        return records if self._command.replies else []

    def telling_of(self, space: Reading, records: list[StoredRecord], doomed: Doomed) -> set[int]:
        if not self._is_person:
            return super().telling_of(space, records, doomed)
        own_turns = [record for record in records if self._names.are_in(record.actor or "")]
        # That someone else lives in the same town says nothing of this person.
        found = repeating(space.view, own_turns, (), by_facts=False)
        named = self._search.events(space.view, space.log)
        return {*found, *named, *people.replies(space.view, named)}

    def choose(self, space: Reading) -> Doomed:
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
            versions = view.versions.get(event, ())
            positions.update(version for version in versions if event_of(version) == event)
        return Doomed(positions, items)


def _records(view: View, positions: Iterable[int | str]) -> list[StoredRecord]:
    """The notes and corrections among these."""
    found = []
    for position in positions:
        record = view.find_record(position) if isinstance(position, int) else None
        if record and record.kind != "insight":
            found.append(record)
    return found


_TRIES = 3


def forget(access: Access, command: Forget) -> Erasure:
    command.check_selection()
    if command.id and (position := damaged_events.damaged_position(access, command.id)):
        return _forget_damaged(access, command, position)
    if command.ref and not command.dry_run:
        _check_sent_again(access, ForgetSelection(command), command.ref)
    return _erase_some(access, command, ForgetSelection(command))


def _forget_damaged(access: Access, command: Forget, position: int) -> Erasure:
    """The usual way needs the shared state, which a damaged event can keep from loading."""
    draft = command.draft()
    for _ in range(_TRIES):
        with damaged_events.planned_erasure(access, position) as (space, planned):
            seen, report = space.log.head, _report(space, [planned])
        if command.dry_run:
            return replace(report, dry_run=True)
        with locked(access) as writing:
            if earlier := writing.earlier(draft):
                raise already_used(command.ref or "", earlier)
            if writing.log.head.hash != seen.hash:
                continue
            writing.append(_as_asked(planned, command))
        access.runtime.drop_state(seen.stream)
        return replace(report, scrub_pending=not access.runtime.scrub(stream=seen.stream))
    raise Busy("The space was written to during each of several tries. Stop its writers.")


def _check_sent_again(access: Access, plan: Selection, ref: str) -> None:
    """An erasure keeps no hash of the name it was given, which could be guessed from it.

    So a call is known to be another by this: it would erase something that the first one left.
    """
    with access.read() as space, suppress(NotFound):
        earlier = space.with_refs([ref]).get(ref)
        if earlier and any(position < earlier.position for position in plan(space).positions):
            raise already_used(ref, earlier)


def erase(access: Access, command: Erase) -> Erasure:
    if command.ref and (earlier := _erased_before(access, command.ref)):
        return earlier
    # No event is folded, so that a space which cannot be loaded can still be erased.
    with locked(access, to_erase=True) as writing:
        if not writing.last_position:
            return Erasure()
        if earlier_call := writing.earlier(command.draft()):
            raise already_used(command.ref or "", earlier_call)
        planned = _everything(writing.log)
        writing.append(_as_asked(planned, command))
    access.runtime.drop_state(writing.stream)
    return _finish_erasing(access.runtime, writing.log.head, planned)


def _finish_erasing(runtime: Runtime, head: Head, erasure: Forgotten) -> Erasure:
    """Scrub a space whose log ends in this erasure, and report what went."""
    counts = erasure.model_dump(include={"records", "items", "receipts"})
    scrubbed = runtime.scrub(stream=head.stream)
    return Erasure(**counts, events=head.position - 1, scrub_pending=not scrubbed)


def _everything(log: Log) -> Forgotten:
    """The erasure of a whole space, with counts of what it still holds."""
    unerased = damage.count_unerased(log)
    versions, items = set[int](), set[tuple[str, str]]()
    for entry in damage.of_topic(log, Corrected.topic):
        if isinstance(entry.event, Corrected) and not entry.erased:
            twins = range(len(entry.event.twins) + 1)
            versions.update(entry.position + twin * TWIN_STEP for twin in twins)
    for entry in damage.of_topic(log, Forgotten.topic):
        if isinstance(entry.event, Forgotten):
            versions.difference_update(entry.event.versions)
    for entry in damage.of_topic(log, Tracked.topic):
        if isinstance(entry.event, Tracked):
            items.add((entry.event.kind, entry.event.id))
    return Forgotten(
        everything=True,
        records=unerased[Remembered.topic] + unerased[Observed.topic] + len(versions),
        items=len(items),
        receipts=unerased[Recalled.topic],
    )


def _erased_before(access: Access, ref: str) -> Erasure | None:
    """An `erase` that is sent again must spare the new space that has since taken the name."""
    runtime = access.runtime
    runtime.database.check_writable()
    with runtime.connection() as connection:
        head = runtime.directory.erased_with(connection, access.name, ref)
        if head is None:
            return None
        [last] = runtime.log(connection, head).entries(after=head.position - 1)
    assert isinstance(last.event, Forgotten)
    return _finish_erasing(runtime, head, last.event)


def sweep(access: Access, command: Sweep) -> Erasure:
    runtime = access.runtime
    # A clock that the caller gave need not be the real one, as in a simulation.
    if runtime.clock is None:
        with runtime.connection() as connection:
            check_clock(datetime.now(UTC), server_time(connection))
    now, idle_since = _idle_since(runtime, NOTE_CLOCK_AFTER)
    if idle_since is None or now - idle_since <= DOUBT_CLOCK_AFTER or command.trust_clock:
        plan = SweepSelection(None if command.trust_clock else _before_a_leap(access, now))
        return _erase_some(access, command, plan, even_if_empty=idle_since is not None)
    with access.view() as view:
        if sweepable(view) - sweepable(_as_of(view, idle_since)):
            raise doubted_clock(now, idle_since)
    # An erasure that bore the doubtful time would vouch for it to the next sweep.
    then = replace(access, runtime=replace(runtime, clock=lambda: idle_since))
    return _erase_some(then, command, SweepSelection())


def require_believable_clock(runtime: Runtime) -> None:
    now, idle_since = _idle_since(runtime, DOUBT_CLOCK_AFTER)
    if idle_since:
        raise doubted_clock(now, idle_since)


def _idle_since(runtime: Runtime, longer_than: timedelta) -> tuple[datetime, datetime | None]:
    """The clock, and the time of the store's last write if it lies further back than this."""
    now = runtime.now(Head(""))
    # On SQLite, a caller's transaction that reads first may then be unable to write.
    with runtime.connection(write=runtime.caller is not None) as connection:
        last = last_write_if_before(connection, micros(now - longer_than))
    return now, None if last is None else from_micros(last)


def _before_a_leap(access: Access, now: datetime) -> datetime | None:
    """The last write before the clock leapt ahead, if it has not yet run on for long enough."""
    runtime, gap = access.runtime, (now - DOUBT_CLOCK_AFTER, now - NOTE_CLOCK_AFTER)
    with runtime.connection(write=runtime.caller is not None) as connection:
        head = runtime.directory.find(connection, access.name)
        last = last_write_before_gap(connection, head, *map(micros, gap)) if head else None
    return None if last is None else from_micros(last)


def _erase_some(
    access: Access, command: PartialErasure, plan: Selection, *, even_if_empty: bool = False
) -> Erasure:
    if command.dry_run:
        with access.read() as space:
            result = replace(_report(space, [plan(space)]), dry_run=True)
    else:
        result = _carry_out(access, command, plan, even_if_empty)
    return replace(result, mentions=plan.mentions)


def _carry_out(
    access: Access, command: ErasureCommand, plan: Selection, even_if_empty: bool
) -> Erasure:
    def decide(command: ErasureCommand, space: Reading) -> list[Forgotten]:
        planned = plan(space)
        # With a `ref` even an empty one is stored, or sending it again could erase something.
        worth_storing = planned.positions or command.ref or even_if_empty
        if not space.last_position or not worth_storing:
            return []
        return [_as_asked(planned, command)]

    entries, _, report = execute(access, command, decide, _report)
    if report.events:
        _let_go(access, entries[0])
    scrubbed = access.runtime.scrub(stream=access.head().stream)
    may_be_left = report.events > 0 or access.runtime.may_cache
    return replace(report, scrub_pending=not scrubbed and may_be_left)


def _as_asked(planned: Forgotten, command: ErasureCommand) -> Forgotten:
    """With the fields that the caller gave, such as the `ref`."""
    draft = command.draft()
    given = {name: getattr(draft, name) for name in draft.model_fields_set}
    return planned.model_copy(update=given)


def _let_go(access: Access, erasure: Entry) -> None:
    """Take what was erased out of this process's memory now, and not at the next read."""
    try:
        access.catch_up()
    except StorageError:
        access.runtime.drop_state(erasure.stream)


def _report(space: Reading, events: Sequence[Event]) -> Erasure:
    event, view = events[0] if events else Forgotten(), space.view
    assert isinstance(event, Forgotten)
    positions = set(event.positions)
    return Erasure(
        records=event.records,
        items=event.items,
        receipts=event.receipts,
        events=len(positions),
        ids=tuple(map(view.id, (*event.positions, *event.versions))),
        twins=remaining_twins(view, positions.union(event.versions)),
    )
