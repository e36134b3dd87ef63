"""Every version, correction and stage change of a memory."""

from collections.abc import Iterator
from datetime import datetime
from sys import maxsize
from typing import Any

from mnemolog.domain.results.memories import Point
from mnemolog.domain.results.records import Change, ChangeKind
from mnemolog.projections.amendments import Amendment
from mnemolog.projections.reads import lookup, timeline
from mnemolog.projections.reads.patterns import possible_names
from mnemolog.projections.records import Said
from mnemolog.projections.view import View

TIME_PASSING = "time passing"


def course(view: View, id: str) -> list[Point]:
    """The timeline of the memory that an id names now, or named last."""
    id = view.state.signals.memory_of.get(lookup.position(view, id) or 0, id)
    if named := _visible(view, lookup.records(view, id)):
        return timeline.of_records(view, (view.successor(named[-1]) or named[-1]).memory)
    name = possible_names(view, view.state.items.changes).get(id)
    if name and name.rule in view.rules and (points := timeline.of_pattern(view, id, name)):
        return points
    raise lookup.not_found(id)


def history(view: View, id: str) -> list[Change]:
    changes = list(_stages(view, course(view, id)))
    id = view.state.signals.memory_of.get(lookup.position(view, id) or 0, id)
    family = _family(view, _visible(view, lookup.records(view, id)))
    for said in family:
        changes += _of_record(view, said)
    for memory in {id, *(said.memory for said in family)}:
        changes += _signals(view, memory)
    return sorted(
        dict.fromkeys(changes + _replacements(view, family)),
        key=lambda each: (each.at, each.position or maxsize, each.kind == "stage", each.kind),
    )


def _visible(view: View, records: list[Said]) -> list[Said]:
    return [said for said in records if view.status(said) != "unseen" and not view.expired(said)]


def _family(view: View, named: list[Said]) -> list[Said]:
    """These records with their twins, and all earlier and later versions of any of them."""
    records, amendments = view.state.records, view.state.amendments
    family: dict[int, Said] = {}
    memories = {""}
    waiting = list(named)
    while waiting:
        said = waiting.pop()
        if said.position not in family:
            family[said.position] = said
            later = [each.position for each in amendments.corrections.get(said.position, ())]
            kin = [each for each in map(records.get, [said.corrects, *later]) if each]
            if said.memory not in memories:
                memories.add(said.memory)
                kin += records.of(said.memory)
            waiting += _visible(view, kin)
    return [family[position] for position in sorted(family)]


def _change(
    view: View, kind: ChangeKind, at: datetime, position: int | None, **rest: Any
) -> Change:
    ledger = view.state.ledger
    if position is None:
        return Change(kind=kind, at=at, position=None, cause=TIME_PASSING, **rest)
    cause = ledger.topic(position) + (" (since erased)" if position in ledger.erased else "")
    recorded = ledger.recorded(position)
    return Change(kind=kind, at=at, position=position, cause=cause, recorded=recorded, **rest)


def _stages(view: View, points: list[Point]) -> Iterator[Change]:
    stage = None
    for point in points:
        if point.stage != stage:
            position = point.position or 0
            author = view.state.records.get(position) or view.state.amendments.made_by.get(position)
            yield _change(
                view,
                "stage",
                point.at,
                point.position,
                actor=author.actor if author else None,
                stage=point.stage,
                previous_stage=stage,
                confidence=point.confidence,
            )
            stage = point.stage


def _by(view: View, said: Said) -> dict[str, Any]:
    return {"record_id": view.id(said.position), "actor": said.actor, "source": said.source}


def _of_record(view: View, said: Said) -> Iterator[Change]:
    if not said.corrects:
        yield _change(view, "stated", said.at, said.position, text=said.text, **_by(view, said))
    for each in view.state.amendments.corrections.get(said.position, ()):
        if view.cut.sees(each.position, each.at):
            new = view.state.records.get(each.position)
            yield _amendment(view, "corrected", each, each.position, new and new.text, said.text)
    yield from _retractions(view, said.position, said.text)


def _retractions(view: View, position: int, text: str | None) -> Iterator[Change]:
    for each in view.state.amendments.retractions.get(position, ()):
        if view.cut.sees(each.position, each.at):
            yield _amendment(view, "retracted", each, position, None, text)
            yield from _retractions(view, each.position, None)


def _amendment(
    view: View, kind: ChangeKind, each: Amendment, record: int, text: object, previous: str | None
) -> Change:
    return _change(
        view,
        kind if each.authorised else "disputed",
        each.at,
        each.position,
        record_id=view.id(record),
        actor=each.actor,
        source=each.source,
        reason=each.reason,
        text=text,
        previous=previous,
    )


def _signals(view: View, memory: str) -> Iterator[Change]:
    for each in view.state.signals.by_memory.get(memory, ()):
        if view.cut.sees(each.position, each.at):
            by = {"record_id": view.id(each.position), "actor": each.actor, "source": each.source}
            yield _change(view, "signalled", each.at, each.position, **by)
            yield from _retractions(view, each.position, None)


def _replacements(view: View, family: list[Said]) -> list[Change]:
    """What became of each value that these records, or their rivals, gave an attribute."""
    records, changes = view.state.records, []
    own = [claim for said in family for claim in view.claims(said)]
    for claim in own:
        previous = records[claim.record].text
        if ending := view.ending(claim):
            changes.append(_change(view, "replaced", ending.at, ending.by, previous=previous))
        elif claim.until and claim.until <= view.now:
            reason = "its validity ended"
            changes.append(
                _change(view, "replaced", claim.until, None, previous=previous, reason=reason)
            )
    for slot in {claim.slot for claim in own} & view.state.claims.contested:
        for claim, verdict in view.verdicts(slot).items():
            assert verdict.by
            older, newer = (
                (claim, verdict.by) if verdict.kind == "replaced" else (verdict.by, claim)
            )
            first, second = records[older.record], records[newer.record]
            if not view.expired(first):
                shown = {} if view.expired(second) else {"text": second.text, **_by(view, second)}
                what = f"{claim.statement.subject}: {claim.statement.attribute}"
                kind: ChangeKind = "replaced" if verdict.kind == "replaced" else "disputed"
                reason = f"a later statement on {what}"
                changes.append(
                    _change(
                        view,
                        kind,
                        second.at,
                        newer.position,
                        previous=first.text,
                        reason=reason,
                        **shown,
                    )
                )
    return changes
