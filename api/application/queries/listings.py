"""The owner's listings of a space."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from math import ceil

import numpy as np

from mnemolog.api.application import caches
from mnemolog.api.application.access import Access, Reading
from mnemolog.api.application.arguments import Arguments, checked
from mnemolog.api.application.queries.searches import whole_space
from mnemolog.domain.commands.base import not_found
from mnemolog.domain.errors import EmbedderError, InvalidInput
from mnemolog.domain.events import Entry, Linked
from mnemolog.domain.filters import conditions
from mnemolog.domain.ids import event_id
from mnemolog.domain.memory.confidence import STAGES, Stage
from mnemolog.domain.record import StoredRecord
from mnemolog.domain.results.links import Link, Suggestions
from mnemolog.domain.results.memories import Diff, Memories, Memory
from mnemolog.domain.results.recalls import Hit
from mnemolog.domain.results.records import Change, LoggedEvent, Record
from mnemolog.domain.results.reports import Health
from mnemolog.infrastructure import erasure
from mnemolog.projections.queries import (
    beliefs,
    cascade,
    changes,
    comparison,
    link_listing,
    lookup,
    monitors,
)
from mnemolog.projections.queries.appraisal import Weighed, build, weighed, working_set
from mnemolog.projections.queries.census import roster
from mnemolog.projections.queries.comparison import DiffSide
from mnemolog.projections.queries.evidence import Group
from mnemolog.projections.queries.scope import Scope, passing
from mnemolog.projections.recall import item_hits
from mnemolog.projections.recall.hits import look_alikes, near_duplicates, plain_hit
from mnemolog.projections.recall.repeats import served
from mnemolog.projections.recall.suggestions import MOST_JUDGED, suggested
from mnemolog.projections.recall.threads import Threads
from mnemolog.projections.state.cut import END_OF_TIME, Cut
from mnemolog.projections.state.ledger import from_micros, micros
from mnemolog.projections.state.view import View


def as_of(access: Access, known: object, now: object) -> Access:
    position = checked(position=known).position if isinstance(known, int) else None
    times = access.parse(Arguments, known=known if position is None else None, now=now)
    with access.view() as view:
        latest = view.cut.known
        if position is not None and position > latest:
            raise InvalidInput(f"known: position {position} is past the last one, {latest}")
        cut = view.cut
        if times.known:
            cut = Cut(view.times.known_at(micros(times.known)), times.known)
        elif position is not None:
            then = from_micros(view.times.likeliest(position)) if position else view.now
            # Only the present is sure of a time by which all that it knows was recorded.
            recorded_by = view.now if view.now >= view.cut.read_at else END_OF_TIME
            cut = Cut.present(position, min(then, recorded_by))
        if times.now:
            cut = Cut(cut.known, times.now)
        return access.at(view.stream, cut, now_given=times.now is not None)


def memories(access: Access, which: Arguments, *, count_all: bool) -> Memories:
    with access.read() as reading:
        view = reading.view
        found = roster(view, None if count_all else which.stage, which.rule, which.containing)
        ids = found.surest_first(which.stage)[which.offset :][: which.limit]
        page = filter(None, (weighed(view, id) for id in ids))
        return Memories(_with_related(access, reading, list(page)), found.counts())


def memory(access: Access, id: str) -> Memory:
    with access.read() as reading:
        if item := item_hits.named(reading.view, id):
            return build(reading.view, item_hits.weighed(reading.view, item))
        return _with_related(access, reading, [lookup.memory(reading.view, id)])[0]


def _with_related(access: Access, reading: Reading, found: list[Weighed]) -> list[Memory]:
    view, close = reading.view, dict[str, tuple[str, ...]]()
    head = reading.log.head
    if access.runtime.embedding.of(head).made(head.embedder) and view.policy.collapse:
        shown = [each.basis.shown for each in found if isinstance(each.basis, Group)]
        if alike := look_alikes(view, shown):
            caches.load_vectors(access.runtime, reading)
        for records in alike:
            pairs = near_duplicates(view, records, 1)
            first = records[0]
            others = {view.memory_of(other): None for one, other in pairs if one is first}
            others.pop(view.memory_of(first), None)
            close[view.memory_of(first)] = tuple(others)
    built = (build(view, each) for each in found)
    return [replace(each, related=close[each.id]) if close.get(each.id) else each for each in built]


def stages(view: View, containing: str | None = None) -> dict[Stage, int]:
    counts = roster(view, containing=containing).counts()
    return {stage: counts[stage] for stage in STAGES}


def record(view: View, id: str) -> Record:
    if item := item_hits.named(view, id):
        return item_hits.as_record(view, item)
    record = lookup.record(view, id)
    if record is None or view.status(record) == "unseen" or view.expired(record):
        raise not_found(id, "record")
    return lookup.show(view, record)


def records(view: View, which: Arguments) -> list[Record]:
    positions = view.sessions.get(which.session, []) if which.session else view.record_order
    if tests := conditions(which.where, lambda: view.policy.tzinfo):
        mask = np.logical_and.reduce([passing(view, test) for test in tests])
        passed = filter(view.find_record, view.documents["position"][mask].tolist())
        positions = sorted(set(passed).intersection(positions)) if which.session else list(passed)
    notes = (record for record in map(view.record, positions) if record.kind == "note")
    kept = (s for s in notes if view.status(s) in ("live", "corrected") and not view.expired(s))
    end = None if which.limit is None else which.offset + which.limit
    return [lookup.show(view, record) for record in islice(kept, which.offset, end)]


def working(view: View, session: str) -> list[Record]:
    found = working_set(view, session)
    return [replace(lookup.show(view, record), text=view.text(record) or "") for record in found]


def sessions(view: View) -> list[str]:
    record = {
        s.session: None
        for s in view.records()
        if view.cut.sees(s.position, s.at) and not view.expired(s)
    }
    first_recalls = []
    for name, recalls in view.reuse.by_session.items():
        first = next((at for at in recalls if not view.has_lapsed(at)), None)
        if name and first and first <= view.happened:
            first_recalls.append((first, name))
    asked = {name: None for _, name in sorted(first_recalls)}
    return [name for name in record | asked if name]


def events(access: Access, after: int, limit: int | None) -> list[LoggedEvent]:
    with access.read() as reading:
        view, log = reading.view, reading.log
        until = view.cut.known if limit is None else min(view.cut.known, after + limit)
        return as_shown(view, log.entries(after, until))


def as_shown(view: View, entries: Iterable[Entry]) -> list[LoggedEvent]:
    """The events, without what has expired in them."""
    hidden = cascade.events_resting_on(view, view.expired_content())
    return [logged(entry, hidden=entry.position in hidden) for entry in entries]


def logged(entry: Entry, *, hidden: bool = False, damage: str | None = None) -> LoggedEvent:
    event = entry.event
    shown = set(event.kept) if hidden or entry.erased else None
    return LoggedEvent(
        position=entry.position,
        topic=entry.topic,
        recorded=entry.recorded,
        hash=entry.hash.hex(),
        data=event.model_dump(
            mode="json", include=shown, exclude={"call"} if event.via else {"call", "via"}
        ),
        erased=entry.erased,
        id=event_id(entry.stream, entry.position),
        damage=damage,
    )


def digest(access: Access) -> str:
    with access.view() as view:
        if access.past and access.past.now_given:
            return comparison.digest(view)
        return comparison.digest(at_last_event(view))


def at_last_event(view: View) -> View:
    known = view.cut.known
    return view.moved(Cut.present(known, view.recorded(known))) if known else view


def health(access: Access, *, whole_log: bool) -> Health:
    embedding = access.runtime.embedding
    with access.read() as reading:
        head = reading.log.head
        error = embedding.of(head).error
        try:
            if embedding.name:
                embedding.check(head, None, reading.view.policy)
        except EmbedderError as mismatch:
            error = str(mismatch)
        indexed = reading.view.policy.use_vectors and (embedding.name or head.embedder)
        now = access.runtime.now(head)
        upkeep = monitors.Upkeep(
            unembedded=caches.count_unembedded(reading) if indexed else 0,
            embedder_error=error,
            scrub_pending=erasure.is_pending(reading.log),
            damaged=list(access.runtime.known_damage.find(reading.log, now, whole_log=whole_log)),
        )
        return monitors.health(reading.view, upkeep)


def history(view: View, id: str) -> list[Change]:
    """Of a memory or, if the id names no record, of an item."""
    if hit := item_hits.named(view, id):
        id = hit.item.id
    if not lookup.records(view, id) and (of_item := changes.item_history(view, id)):
        return of_item
    lines = changes.with_authors(view, changes.history(view, id))
    origins = set()
    for line in lines if view.pin_changes else ():
        if record := lookup.record(view, line.record_id or ""):
            origins.add(record.origin)
    if pins := changes.pin_changes(view, sorted(origins)):
        lines = sorted([*lines, *pins], key=lambda line: line.at)
    return lines


def corrections(view: View, limit: int | None, offset: int) -> list[Change]:
    count = None if limit is None else offset + limit
    return changes.with_authors(view, changes.corrections(view, count)[offset:])


def diff(earlier: Access, later: Access) -> Diff:
    """Both are fixed at a point in the past."""
    assert earlier.past
    among = None
    with later.view() as view:
        if earlier.runtime is later.runtime and earlier.past.stream == view.stream:
            among = comparison.may_differ(view, earlier.past.cut)
    return comparison.diff(_diff_side(earlier, among), _diff_side(later, among))


def _diff_side(access: Access, among: Collection[int] | None) -> DiffSide:
    with access.read() as reading:
        view = reading.view
        if among is None:
            among = {*view.all_records, *view.all_links.rows}
        memories = _with_related(access, reading, comparison.memories_of(view, among))
        lines = changes.corrections_about(view, among)
        amended = [line for line in lines if line.kind != "replaced"]
        done = [*changes.all_changes(view), *changes.with_authors(view, amended)]
        return DiffSide(memories, beliefs.facts(view, among), done)


def links(view: View, id: str | None, model: str | None) -> list[Link]:
    found = link_listing.links(view) if id is None else _named(view, id)
    return [link for link in found if model in (None, link.model)]


def _named(view: View, id: str) -> list[Link]:
    """The link with this id, or the links of the memory that the id names."""
    if position := lookup.position(view, id, Linked.topic):
        return link_listing.link_at(view, position)
    named = [record for record in lookup.records(view, id) if not view.expired(record)]
    if not named:
        raise not_found(id, "link, record or memory")
    latest = view.successor(named[-1]) or named[-1]
    return link_listing.links(view, [*named, *view.records_of(latest.memory)])


def latest_statements(access: Access, session: str | None, offset: int, limit: int) -> list[Hit]:
    """Each memory once, as it stands, the last stored first. It obeys consent."""
    with access.view() as view:
        scope = Scope(view, session, [])
        hits = []
        for record, text in islice(_standing(scope), offset, offset + limit):
            if memory := weighed(view, record.memory):
                hits.append(plain_hit(scope, memory, record, text))
        return hits


def _standing(scope: Scope) -> Iterator[tuple[StoredRecord, str]]:
    view, seen = scope.view, set()
    for doc in np.flatnonzero(scope.mask)[::-1].tolist():
        record = view.record(view.documents.positions[doc])
        memory = view.memory_of(record)
        if memory not in seen and not record.is_carrier and (text := served(view, record)):
            seen.add(memory)
            yield record, text


BATCH = 100
"""How many records a batch judges: few enough for a page to wait for."""


def suggestions(access: Access, which: Arguments) -> Suggestions:
    end = which.batch * BATCH if which.batch else MOST_JUDGED
    batch = slice(end - BATCH if which.batch else 0, end)
    with whole_space(access) as search:
        threads = Threads(search.scope, with_vectors=search.embedder is not None)
        found = suggested(threads, batch, search.question.heads.get("lasting"))
        batches = max(1, ceil(int(search.scope.mask.sum()) / BATCH))
    return Suggestions(found[which.offset :][: which.limit], batches)
