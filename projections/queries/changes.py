"""Every change of a memory, an item or a setting, and who made it."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from datetime import date, datetime
from sys import maxsize
from typing import Any, NamedTuple, get_args

import orjson

from mnemolog.domain.commands.base import IMPORTER, not_found
from mnemolog.domain.events import Remembered
from mnemolog.domain.ids import event_of, log_order
from mnemolog.domain.record import StoredRecord
from mnemolog.domain.results.memories import Point
from mnemolog.domain.results.records import Change, ChangeKind
from mnemolog.domain.work.items import Item, Kind
from mnemolog.projections.queries import lookup, timeline
from mnemolog.projections.queries.evidence import signals_for
from mnemolog.projections.queries.link_listing import ERASED, link_changes, links_of
from mnemolog.projections.queries.patterns import possible_names
from mnemolog.projections.state.amendments import Amendment
from mnemolog.projections.state.claims import Claim, Verdict, why_disputed
from mnemolog.projections.state.items import ItemKey, changed
from mnemolog.projections.state.view import View

TIME_PASSING = "time passing"


def course(view: View, id: str) -> list[Point]:
    """The timeline of the memory that an id names now, or named last."""
    id = _subject(view, id)
    if named := _visible(view, lookup.records(view, id)):
        return timeline.of_records(view, (view.successor(named[-1]) or named[-1]).memory)
    name = possible_names(view, view.item_changes).get(id)
    if name and name.rule in view.rules and (points := timeline.of_pattern(view, id, name)):
        return points
    raise not_found(id)


def history(view: View, id: str) -> list[Change]:
    changes = list(_stages(view, course(view, id)))
    id = _subject(view, id)
    family = _family(view, _visible(view, lookup.records(view, id)))
    for record in family:
        changes += _of_record(view, record)
    for memory in {view.joined(id)[0], *map(view.memory_of, family)}:
        changes += _signals(view, memory)
    for each in view.amendments.dismissals.get(id, ()):
        if view.cut.sees(each.position, each.at) and not view.has_lapsed(each.position):
            dismissal = _amendment(view, "retracted", each, each.position, None, None)
            undone = view.retraction(each.position) is not None
            changes += [replace(dismissal, undone=undone), *_retractions(view, each.position, None)]
    changes += link_changes(view, links_of(view, family))
    return sorted(_once_each(view, changes + _replacements(view, family)), key=_in_order)


def _subject(view: View, id: str) -> str:
    """A signal's id stands for its memory, and a link's for its target."""
    position = lookup.position(view, id) or 0
    if link := view.all_links.rows.get(position):
        return view.id(link.target)
    return view.signals.memory_of.get(position, id)


def corrections(view: View, count: int | None = None) -> list[Change]:
    """Corrections, retractions and replacements, by rule or by link: the newest `count`, or all."""
    turns, taken = turning_points(view), 2 * (count or 0)
    while count is not None and taken < len(turns):
        found = corrections_about(view, {turn.subject for turn in turns[:taken]})
        # Whatever the other turns have to add is no newer than the first of them.
        found = [each for each in found if _in_order(each)[:2] > turns[taken][:2]]
        if len(found) >= count:
            return found[:count]
        taken *= 4
    return corrections_about(view, {turn.subject for turn in turns})[:count]


def corrections_about(view: View, positions: Collection[int]) -> list[Change]:
    """Those of some records and links, newest first."""
    records = list(filter(None, map(view.find_record, sorted(positions, key=log_order))))
    changes = [change for record in _visible(view, records) for change in _of_record(view, record)]
    changes += _replacements(view, records)
    links = filter(None, map(view.all_links.rows.get, sorted(positions)))
    changes += link_changes(view, [link for link in links if link.relation == "updates"])
    kept = (each for each in changes if each.kind in ("corrected", "retracted", "replaced"))
    return sorted(_once_each(view, kept), key=_in_order, reverse=True)


class Turn(NamedTuple):
    """A time and place at which something may happen to a record or a link, its subject."""

    at: datetime
    position: int
    """Of the event, or `maxsize` where time alone does it."""
    subject: int


def turning_points(view: View) -> list[Turn]:
    """Every amendment, link and claim that may change how a record stands, known or not.

    Newest first. It is much quicker to list them than to work out what each one did.
    """
    size = view.documents.count_up_to(view.cut.known)
    return view.shared("turning points", size, lambda: sorted(_turns(view), reverse=True))


def _turns(view: View) -> Iterator[Turn]:
    for amendments in view.amendments.rows.values():
        for each in amendments:
            for subject in _subjects(view, each.target):
                yield Turn(each.at, each.call or each.position, subject)
    for link in view.all_links.rows.values():
        yield Turn(link.at, link.position, link.position)
    for claims in view.all_claims.by_record.values():
        for claim in claims:
            yield from _turns_of_claim(view, claim)


def _turns_of_claim(view: View, claim: Claim) -> Iterator[Turn]:
    if claim.slot in view.all_claims.contested or claim.basis == "proposed":
        yield Turn(view.record(claim.record).at, claim.position, claim.record)
    if claim.until:
        yield Turn(claim.until, maxsize, claim.record)
    for ending in view.all_claims.endings.get(claim.lineage, ()):
        yield Turn(ending.at, event_of(ending.by), claim.record)
        if ending.first_at:
            yield Turn(ending.first_at, maxsize, claim.record)


def _subjects(view: View, target: int) -> Iterator[int]:
    """What an amendment of this is about in the end, which for a retraction is what it retracts."""
    if target in view.all_records or target not in view.amendments.rows:
        proposal = view.all_claims.rows.get(target)
        yield proposal.record if proposal else target
        return
    for each in view.amendments.rows[target]:
        yield from _subjects(view, each.target)


def _once_each(view: View, changes: Iterable[Change]) -> list[Change]:
    """One call is one change, however many records said the same."""
    first: dict[object, Change] = {}
    for change in changes:
        key: object = change
        if change.kind in ("corrected", "retracted") and change.position and not change.link_id:
            previous = lookup.record(view, change.previous_id) if change.previous_id else None
            key = (change.kind, change.position, previous and previous.memory)
        first.setdefault(key, change)
    return list(first.values())


def _in_order(each: Change) -> tuple[Any, ...]:
    when = (each.at, each.position or maxsize, each.kind == "stage")
    return *when, each.kind, each.previous or "", each.previous_id or ""


def _visible(view: View, records: list[StoredRecord]) -> list[StoredRecord]:
    return [
        record for record in records if view.status(record) != "unseen" and not view.expired(record)
    ]


def _family(view: View, named: list[StoredRecord]) -> list[StoredRecord]:
    """These records with their twins and restatements, and every version of any of them."""
    amendments = view.amendments
    family: dict[int, StoredRecord] = {}
    memories = {""}
    waiting = list(named)
    while waiting:
        record = waiting.pop()
        if record.position not in family:
            family[record.position] = record
            later = [each.position for each in amendments.corrections.get(record.position, ())]
            kin = [each for each in map(view.find_record, [record.corrects, *later]) if each]
            if record.memory not in memories:
                memories.update(view.joined(record.memory))
                kin += view.records_of(record.memory)
            waiting += _visible(view, kin)
    return [family[position] for position in sorted(family, key=log_order)]


def _change(
    view: View, kind: ChangeKind, at: datetime, position: int | None, **rest: Any
) -> Change:
    if position is None:
        return Change(kind=kind, at=at, position=None, cause=TIME_PASSING, **rest)
    position = event_of(position)
    cause = view.topic(position) + (ERASED if view.is_erased(position) else "")
    recorded = view.recorded(position)
    return Change(kind=kind, at=at, position=position, cause=cause, recorded=recorded, **rest)


def _stages(view: View, points: list[Point]) -> Iterator[Change]:
    stage = None
    for point in points:
        if point.stage != stage:
            position = point.position or 0
            author = view.find_record(position) or view.amendments.made_by.get(position)
            yield _change(
                view,
                "stage",
                point.at,
                point.position,
                actor=author.actor if author else None,
                stage=point.stage,
                previous_stage=stage,
                confidence=point.confidence,
                why=point.why,
            )
            stage = point.stage


def _by(view: View, record: StoredRecord) -> dict[str, Any]:
    return {"record_id": view.id(record.position), "actor": record.actor, "source": record.source}


def _of_record(view: View, stored: StoredRecord) -> Iterator[Change]:
    if not stored.corrects:
        yield _change(
            view, "stated", stored.at, stored.position, text=stored.text, **_by(view, stored)
        )
    for each in view.amendments.corrections.get(stored.position, ()):
        if view.cut.sees(each.position, each.at):
            new = view.find_record(each.position)
            record, text = (new.position, new.text) if new else (stored.position, None)
            yield _amendment(view, "corrected", each, record, text, stored.text)
    yield from _retractions(view, stored.position, stored.text)


def _retractions(view: View, position: int, text: str | None) -> Iterator[Change]:
    for each in view.amendments.retractions.get(position, ()):
        if view.cut.sees(each.position, each.at):
            change = _amendment(view, "retracted", each, position, None, text)
            undone = view.retraction(each.position) is not None
            yield replace(change, undone=undone, **_taken_back(view, position))
            yield from _retractions(view, each.position, None)


def _taken_back(view: View, target: int) -> dict[str, Any]:
    """What a retraction's target is, if it is no record."""
    if view.find_record(target):
        return {}
    if target not in view.amendments.made_by:
        return {"undoes": "signal"}
    restored = view.find_record(view.amendments.made_by[target].target)
    return {"undoes": "retraction", "restores": restored and view.id(restored.origin)}


def _amendment(
    view: View,
    kind: ChangeKind,
    each: Amendment,
    record: int,
    text: str | None,
    previous: str | None,
) -> Change:
    return _change(
        view,
        kind if each.authorised else "disputed",
        each.at,
        each.call or each.position,
        record_id=view.id(record),
        actor=each.actor,
        source=each.source,
        reason=each.reason,
        text=text,
        previous=previous,
        previous_id=view.id(each.target) if previous else None,
    )


def _signals(view: View, memory: str) -> Iterator[Change]:
    for each in signals_for(view, memory):
        if not each.via:
            by = {"record_id": view.id(each.position), "actor": each.actor, "source": each.source}
            yield _change(view, "signalled", each.at, each.position, **by)
            yield from _retractions(view, each.position, None)


def _replacements(view: View, family: list[StoredRecord]) -> list[Change]:
    """What became of each value that these records, or their rivals, gave an attribute."""
    slots = {claim.slot for record in family for claim in view.claims(record)}
    slots &= view.all_claims.contested
    own = [claim for record in _visible(view, family) for claim in view.claims(record)]
    verdicts = (pair for slot in slots for pair in view.verdicts(slot).items())
    changes = [*(_ended(view, claim) for claim in own), *(_overruled(view, *v) for v in verdicts)]
    return [change for change in changes if change]


def _ended(view: View, claim: Claim) -> Change | None:
    id = view.id(claim.record)
    was = {"previous": view.record(claim.record).text, "previous_id": id, "record_id": id}
    # As while the replacement was there to be read, only a version that counts is replaced.
    if (ending := view.ending(claim)) and view.status(view.record(claim.record)) == "live":
        if ending.first_at and not view.find_record(ending.first_by):
            return _change(view, "replaced", ending.first_at, ending.first_by, **was)
        for first in view.all_claims.by_record.get(ending.first_by, ()):
            if first.slot == claim.slot and view.takes_part(first):
                return _overruled(view, claim, Verdict("replaced", first))
        return _change(view, "replaced", ending.at, ending.by, **was)
    if claim.until and claim.until <= view.now:
        return _change(view, "replaced", claim.until, None, reason="its validity ended", **was)
    return None


def _overruled(view: View, claim: Claim, verdict: Verdict) -> Change | None:
    assert verdict.by
    kind: ChangeKind = "replaced" if verdict.kind == "replaced" else "disputed"
    older, newer = (claim, verdict.by) if kind == "replaced" else (verdict.by, claim)
    first, second = view.record(older.record), view.record(newer.record)
    if view.expired(first):
        return None
    shown = {"record_id": view.id(first.position), "previous_id": view.id(first.position)}
    if not view.expired(second):
        shown |= {"text": second.text, **_by(view, second)}
    topic = f"{claim.statement.subject}: {claim.statement.attribute}"
    reason = f"a later statement on {topic}"
    if kind == "disputed":
        reason = f"{why_disputed(claim)} ({topic})"
    return _change(
        view, kind, second.at, newer.position, previous=first.text, reason=reason, **shown
    )


def with_authors(view: View, changes: Iterable[Change]) -> list[Change]:
    """The lines of a history, each with all that is known of who caused it."""
    completed = []
    for change in changes:
        is_erased_link = change.link_id and change.cause.endswith(ERASED)
        if change.position is not None and not is_erased_link:
            author = view.author(change.position)
            reason = author.reason if change.kind in ("stated", "signalled") else change.reason
            actor = change.actor or author.actor
            if (actor, reason, author.via) != (change.actor, change.reason, change.via):
                change = replace(change, actor=actor, reason=reason, via=author.via)
        completed.append(change)
    return completed


def all_changes(view: View) -> list[Change]:
    """Every change to an item, the policy, consent or a pin, and every erasure, newest first."""
    changes = [*_settings(view), *_consents(view), *_erasures(view)]
    changes += pin_changes(view, view.pin_changes)
    for key in view.item_changes:
        changes += _of_item(view, key)
    return sorted(changes, key=lambda change: change.position or 0, reverse=True)


def item_history(view: View, id: str) -> list[Change]:
    """The changes of each item that has this id, in the order in which they happened."""
    changes: list[Change] = []
    for kind in get_args(Kind):
        changes += _of_item(view, (kind, id))
    return changes


def pin_changes(view: View, origins: Iterable[int]) -> list[Change]:
    """Each `pin` and `unpin` of these first versions, once however many of them it names."""
    found = dict[int, Change]()
    for origin in origins:
        record = view.find_record(origin)
        if record is None or view.expired(record):
            continue
        for position, pinned in view.pin_changes.get(origin, ()):
            was_said_pinned = view.topic(position) == Remembered.topic
            if position <= view.happened and position not in found and not was_said_pinned:
                latest = view.successor(record) or record
                kind: ChangeKind = "pinned" if pinned else "unpinned"
                id = view.id(latest.position)
                found[position] = _authored_change(
                    view, kind, position, record_id=id, text=latest.text
                )
    return list(found.values())


def _of_item(view: View, key: ItemKey) -> Iterator[Change]:
    if key in view.expired_items:
        return
    kind, id = key
    item: Item | None = None
    for change in view.item_changes.get(key, ()):
        if not view.cut.sees(change.position, change.at):
            continue
        previous = {name: getattr(item, name) for name in change.fields} if item else {}
        after, before = _plain(change.fields), _plain(previous)
        summary = _summary(after, before) or ("no change" if item else "created")
        yield _authored_change(
            view,
            "tracked",
            change.position,
            at=change.at,
            text=f"{kind} {id}: {summary}",
            item_id=id,
            item_kind=kind,
            fields=after,
            previous_fields=before,
        )
        item = changed(item or Item(kind, id, created=change.at), change)


def _settings(view: View) -> Iterator[Change]:
    policies = view.policies
    for position, settings in policies.rows.items():
        if position <= view.happened:
            names = set(settings)
            after = policies.at(position).model_dump(mode="json", include=names)
            before = policies.at(position - 1).model_dump(mode="json", include=names)
            text = _summary(after, before) or "no change"
            yield _authored_change(
                view, "configured", position, text=text, fields=after, previous_fields=before
            )


def _consents(view: View) -> Iterator[Change]:
    for position, decision in view.consent_decisions.items():
        if position <= view.happened:
            text = "granted" if decision.granted else "revoked"
            yield _authored_change(
                view, "consent", position, text=text, fields={"granted": decision.granted}
            )


def _erasures(view: View) -> Iterator[Change]:
    for position, author in view.authors.rows.items():
        counts = author.erased
        if counts and any(counts.values()) and position <= view.happened:
            text = _summary({name: count for name, count in counts.items() if count}, {})
            yield _authored_change(view, "forgotten", position, text=text, fields=dict(counts))


def _authored_change(
    view: View, kind: ChangeKind, position: int, at: datetime | None = None, **rest: Any
) -> Change:
    author = view.author(position)
    return Change(
        kind=kind,
        at=at or view.recorded(position),
        position=position,
        cause=view.topic(position),
        recorded=view.recorded(position),
        actor=author.actor or (IMPORTER if author.via == IMPORTER else None),
        reason=author.reason,
        via=author.via,
        **rest,
    )


def _plain(fields: Mapping[str, Any]) -> dict[str, Any]:
    """With dates as ISO text, as they are in the log."""
    return {k: v.isoformat() if isinstance(v, date) else deepcopy(v) for k, v in fields.items()}


def _summary(after: Mapping[str, Any], before: Mapping[str, Any]) -> str:
    """As in "due 2026-04-01 -> 2026-04-08; team Core"."""
    parts = []
    for name, value in after.items():
        previous = before.get(name)
        if value != previous and (value, previous) != (None, {}):
            was = "" if previous is None else f"{_shown(previous)} -> "
            parts.append(f"{name} {was}{_shown(value)}")
    return "; ".join(parts)


def _shown(value: object) -> str:
    if value is None:
        return "none"
    return value if isinstance(value, str) else orjson.dumps(value).decode()
