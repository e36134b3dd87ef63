"""What goes with what when something is erased, and what may a sweep erase?"""

import math
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import NamedTuple, get_args

from mnemolog.domain.commands.base import not_found
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.events import (
    Corrected,
    Ending,
    Forgotten,
    Linked,
    Recalled,
    Retracted,
    Signalled,
)
from mnemolog.domain.ids import event_of, log_order
from mnemolog.domain.policy import Policy
from mnemolog.domain.record import StoredRecord
from mnemolog.domain.work.items import Kind
from mnemolog.projections.queries import appraisal, lookup
from mnemolog.projections.queries.appraisal import all_weighed, build
from mnemolog.projections.queries.patterns import patterns, possible_names
from mnemolog.projections.state.claims import HOLDS, Claim, contradicts, may_displace, value_of
from mnemolog.projections.state.dependants import Dependant
from mnemolog.projections.state.index.document import CUED
from mnemolog.projections.state.items import ItemKey
from mnemolog.projections.state.records import size_of
from mnemolog.projections.state.view import View

_ERASABLE = (Recalled.topic, Signalled.topic, Retracted.topic, Linked.topic)


class Doomed(NamedTuple):
    positions: Collection[int] = ()
    items: Collection[ItemKey] = ()
    swept: bool = False
    """Nobody asked for these to go, so what they share with a surviving twin stays."""


def named(view: View, id: str, kind: Kind | None) -> Doomed:
    """A record, a memory, a receipt or other event that holds content, or an item."""
    position = lookup.position(view, id) or 0
    if kind is None and (records := lookup.records(view, id)):
        # The id of a hit is that of its latest version, and stands for the note in all of them.
        aside = position and view.status(records[0]) in ("refused", "retracted")
        if aside and records[0].corrects:
            return Doomed(_same_event(view, records[0]))
        return Doomed({record.position if aside else record.origin for record in records})
    is_erasable = position and (view.is_erased(position) or view.topic(position) in _ERASABLE)
    if kind is None and is_erasable:
        return Doomed({position})
    if title := view.titles.by_position.get(position):
        return Doomed(items=[(title.kind, title.id)])
    kinds = get_args(Kind) if kind is None else [kind]
    items = [(each, id) for each in kinds if (each, id) in view.item_changes]
    if len(items) > 1:
        raise InvalidInput(f"{id!r} is both a {items[0][0]} and a {items[1][0]}. Give its kind.")
    if items:
        return Doomed(items=items)
    if id in patterns(view):
        raise InvalidInput(f"{id} is a pattern that a rule found. Forget its items.")
    raise not_found(id, "record, memory or item")


def belonging_to(view: View, session: str | None, actor: str | None) -> Doomed:
    field, name = ("session", session) if session else ("actor", actor)
    everyone: list[StoredRecord | Dependant] = [*view.records(), *view.dependants()]
    return Doomed({each.position for each in everyone if getattr(each, field) == name})


def cascade(view: View, doomed: Doomed) -> Forgotten:
    """The event that erases these and everything whose content rests on them."""
    gone: set[int | str] = set(doomed.positions)
    if not doomed.swept:
        gone.update(_other_parts(view, doomed.positions))
    if doomed.items:
        gone.update(each.position for key in doomed.items for each in view.item_changes[key])
        # A pattern's name is a team's or a title's, so it goes with the last item that has it.
        remaining = possible_names(view, view.item_changes.keys() - set(doomed.items))
        gone.update(possible_names(view, doomed.items).keys() - remaining.keys())
    gone = with_dependants(view, gone, swept=doomed.swept)
    lost = {at for at in gone if isinstance(at, int) and _is_there(view, at)}
    positions, versions = _events_and_versions(view, lost)
    return Forgotten(
        positions=positions,
        versions=versions,
        records=sum(_is_record(view, position) for position in lost),
        items=len(doomed.items),
        receipts=sum(view.topic(position) == Recalled.topic for position in positions),
        endings=tuple(dict.fromkeys(_endings(view, lost))),
        turns=tuple(view.erased_turns.to_note(lost, view.cut.known)),
    )


def _other_parts(view: View, positions: Iterable[int]) -> list[int]:
    """An adapter's item can take several records, and goes whole."""
    records = filter(None, map(view.find_record, positions))
    wholes = {record.whole for record in records} - {None}
    return [each.position for each in view.records() if each.whole in wholes] if wholes else []


def _is_there(view: View, position: int) -> bool:
    if view.topic(position) == Corrected.topic:
        return view.find_record(position) is not None
    return not view.is_erased(position)


def _same_event(view: View, version: StoredRecord) -> list[int]:
    """The versions that one event made: this one, and those of its twins."""
    of_call = view.versions[version.call]
    return [each for each in of_call if event_of(each) == event_of(version.position)]


def _events_and_versions(view: View, lost: set[int]) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """A correction of several twins is erased with the last of its versions."""
    events = set(map(event_of, lost))
    corrections = (each for each in map(view.find_record, lost) if each and each.corrects)
    for event, version in {event_of(each.position): each for each in corrections}.items():
        if not lost.issuperset(_same_event(view, version)):
            events.remove(event)
    return tuple(sorted(events)), tuple(sorted(lost - events, key=log_order))


def events_resting_on(view: View, records: Iterable[int]) -> set[int]:
    """The events that sweeping these records away would blank."""
    lost = {each for each in with_dependants(view, records, swept=True) if isinstance(each, int)}
    return set(_events_and_versions(view, lost)[0])


def with_dependants(view: View, roots: Iterable[int | str], *, swept: bool) -> set[int | str]:
    """An event can only rest on earlier ones, so one pass in log order finds them all."""
    found = set(roots)
    first = min((event_of(each) if isinstance(each, int) else 0 for each in found), default=None)
    for dependant in () if first is None else view.dependants(after=first - 1):
        if found.isdisjoint(dependant.rests_on):
            continue
        if not (swept and _still_retracts(view, dependant, found)):
            found.add(dependant.position)
    return found


def _still_retracts(view: View, dependant: Dependant, gone: set[int | str]) -> bool:
    if view.topic(dependant.position) != Retracted.topic:
        return False
    left = (each for each in dependant.rests_on if isinstance(each, int) and each not in gone)
    return any(_is_there(view, position) for position in left)


def _is_record(view: View, position: int) -> bool:
    record = view.find_record(position)
    return (record is not None and record.kind != "insight") or position in view.signals.memory_of


def _endings(view: View, gone: set[int]) -> Iterator[Ending]:
    """The surviving values that would come back if the erased records were simply not there."""
    claims = view.all_claims
    slots = (
        claim.slot for position in sorted(gone) for claim in claims.by_record.get(position, ())
    )
    for slot in dict.fromkeys(slot for slot in slots if slot in claims.contested):
        verdicts = view.verdicts(slot)
        erased = [c for c in claims.by_slot[slot] if c.record in gone and view.takes_part(c)]
        erased = [c for c in erased if verdicts.get(c, HOLDS).kind != "disputed"]
        erased.sort(key=lambda claim: (claim.until is not None, view.order(claim)))
        for claim, (kind, by) in verdicts.items():
            ended = any(each.until is None for each in claims.endings.get(claim.lineage, ()))
            if kind == "replaced" and by and claim.record not in gone and not ended:
                # What replaced it may yet be retracted, so a later erased claim counts too.
                later = (c for c in erased if c is by or _overrules(view, c, claim))
                yield from (_ending(view, claim, c, by) for c in islice(later, 1))


def _overrules(view: View, claim: Claim, earlier: Claim) -> bool:
    return (
        view.order(claim) > view.order(earlier)
        and contradicts(claim, value_of(earlier))
        and may_displace(claim, earlier)
    )


def _ending(view: View, claim: Claim, by: Claim, first: Claim) -> Ending:
    is_other = first is not by
    return Ending(
        target=claim.record,
        span=claim.statement.value_span,
        index=claim.number,
        by=by.position,
        at=view.record(by.record).at,
        until=by.until,
        first_by=first.record if is_other else 0,
        first_at=view.record(first.record).at if is_other else None,
    )


class _Lineage(NamedTuple):
    """A record with its corrections, which go together. The weakest sorts first."""

    worth: float
    origin: int
    records: int
    size: int
    faded: bool


def sweepable(view: View) -> set[int]:
    policy = view.policy
    doomed = view.expired_content()
    if policy.max_receipts is not None and _receipts(view) > policy.max_receipts:
        receipts = [
            at for at in view.reuse.receipts if at <= view.cut.known and not view.is_erased(at)
        ]
        doomed.update(receipts[: max(0, len(receipts) - policy.max_receipts)])
    if policy.erase_faded or _is_over(policy, *view.totals()):
        kept = [s for s in view.records() if s.position not in doomed and s.kind != "insight"]
        doomed.update(_beyond_the_bounds(view, kept))
    return doomed


def _receipts(view: View) -> int:
    """How many are not erased."""
    return sum(len(recalls) for recalls in view.reuse.by_session.values())


def _is_over(policy: Policy, records: int, size: int) -> bool:
    too_many = policy.max_records is not None and records > policy.max_records
    return too_many or (policy.max_bytes is not None and size > policy.max_bytes)


def _beyond_the_bounds(view: View, records: list[StoredRecord]) -> Iterator[int]:
    policy = view.policy
    count, total = len(records), sum(map(size_of, records))
    for lineage in sorted(_lineages(view, records)):
        if _is_over(policy, count, total) or (policy.erase_faded and lineage.faded):
            count, total = count - lineage.records, total - lineage.size
            yield lineage.origin


def _lineages(view: View, records: list[StoredRecord]) -> Iterator[_Lineage]:
    memories = {each.id: build(view, each) for each in all_weighed(view)}
    versions: dict[int, list[StoredRecord]] = {}
    for record in records:
        versions.setdefault(record.origin, []).append(record)
    cited = _under_pinned_insights(view)
    for origin, lineage in versions.items():
        is_pinned = origin in cited or view.is_pinned(lineage[0])
        if not is_pinned and lineage[-1].at <= view.now:
            record = view.successor(lineage[0]) or lineage[0]
            memory = memories.get(view.memory_of(record)) if view.serves(record) else None
            essence = memory is not None and memory.tier == "essence"
            retention = appraisal.record_retention(view, record)
            worth = essence + memory.strength * retention if memory else -1
            faded = not essence and retention < view.policy.fade_below
            if memory and _is_a_safety_need(view, record):
                worth, faded = math.inf, False  # It never fades, and a cap takes it last.
            yield _Lineage(worth, origin, len(lineage), sum(map(size_of, lineage)), faded)


def _is_a_safety_need(view: View, record: StoredRecord) -> bool:
    doc = view.documents.doc(record.position)
    if doc is not None and view.documents.index.corpus["traits"][doc] & CUED["safety"]:
        return True
    return record.trusted and any(claim.is_allergy for claim in view.claims(record))


def _under_pinned_insights(view: View) -> set[int]:
    """An insight is erased with any of its records, so its pin must keep them too."""
    waiting = []
    for position in view.proposals:
        insight = view.record(position)
        if view.is_pinned(insight) and view.status(insight) == "live":
            waiting.append(insight)
    origins = set()
    while waiting:
        for record in view.material(waiting.pop()):
            if record.kind == "insight" and record.origin not in origins:
                waiting.append(record)
            origins.add(record.origin)
    return origins
