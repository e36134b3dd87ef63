"""Compares two views: by a hash of all that is derived, or memory by memory."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from hashlib import sha256
from sys import maxsize
from typing import NamedTuple

import numpy as np
import orjson

from mnemolog.domain.facts.fact import Fact
from mnemolog.domain.memory.confidence import turning_ages
from mnemolog.domain.policy import OBSERVED, STATED
from mnemolog.domain.results.memories import Diff, Memory, Shift
from mnemolog.domain.results.records import Change
from mnemolog.projections.queries import beliefs, lookup
from mnemolog.projections.queries.appraisal import (
    Weighed,
    all_weighed,
    build,
    surest_first,
    weighed,
)
from mnemolog.projections.queries.changes import turning_points
from mnemolog.projections.queries.patterns import patterns
from mnemolog.projections.state.cut import Cut
from mnemolog.projections.state.index.arrays import Array
from mnemolog.projections.state.ledger import micros
from mnemolog.projections.state.registry import DERIVATION_VERSION
from mnemolog.projections.state.view import View


def digest(view: View) -> str:
    hashed = sha256()

    def add(value: object) -> None:
        hashed.update(orjson.dumps(value, default=str, option=orjson.OPT_SORT_KEYS) + b"\n")

    for each in sorted(all_weighed(view), key=lambda each: each.id):
        add(build(view, each))
    add([(record.position, view.serves(record), view.status(record)) for record in view.records()])
    add(beliefs.facts(view))
    add(beliefs.conflicts(view))
    add(lookup.insights(view))
    add(view.items())
    add(view.policy.model_dump())
    add(view.consent)
    return f"{DERIVATION_VERSION}:{hashed.hexdigest()}"


class DiffSide(NamedTuple):
    """What one view has to say of all that may differ."""

    memories: list[Memory]
    facts: list[Fact]
    changes: list[Change]
    """What people did."""


def may_differ(later: View, cut: Cut) -> set[int] | None:
    """The records and links that may stand otherwise at an earlier cut, or None if any may.

    It starts from what the events and the time in between bear on, and takes in their kin.
    """
    earlier = later.moved(cut)
    is_earlier = cut.known <= later.cut.known and cut.now <= later.now
    is_doubtful = later.times.is_doubtful or earlier.last_early
    if not is_earlier or is_doubtful or earlier.policy is not later.policy:
        return None
    waiting = [*_touched(earlier, later), *_aged(earlier, later)]
    found: set[int] = set()
    groups: set[object] = set()
    while waiting:
        position = waiting.pop()
        if position not in found:
            found.add(position)
            waiting += _kin(later, position, groups)
    return found


def _touched(earlier: View, later: View) -> Iterator[int]:
    known = earlier.cut.known
    yield from range(known + 1, later.cut.known + 1)
    yield from range(earlier.retained_after + 1, later.retained_after + 1)
    yield from later.proposals
    for at, position, subject in turning_points(later):
        if at >= earlier.now or known < position < maxsize:
            yield subject
    if later.may_expire:
        yield from (later.all_claims.rows[at].record for at in list(later.all_claims.borrowed))


def _aged(earlier: View, later: View) -> Iterator[int]:
    """Records that have come, expired or begun to weigh differently, or whose signals have."""
    ages = {timedelta(0)}
    for rule in (STATED, OBSERVED):
        ages.update(turning_ages(later.policy.settings(rule)))
    periods = [(micros(earlier.now - age), micros(later.now - age)) for age in ages]

    def passed(times: Array, periods: list[tuple[int, int]]) -> Array:
        found: Array = np.any([(start <= times) & (times <= end) for start, end in periods], axis=0)
        return found

    documents = later.documents
    aged = passed(documents["at"], periods) | passed(documents["said_at"], periods)
    aged |= passed(documents["expires"], [(micros(earlier.now), micros(later.now))])
    yield from documents["position"][aged].tolist()
    for memory, signals in later.signals.by_memory.items():
        for each in signals:
            is_new = each.position > earlier.cut.known
            has_aged = any(start <= micros(each.at) <= end for start, end in periods)
            if is_new or has_aged or each.position in later.amendments.retractions:
                yield from later.twins.get(memory, ())
                break


def _kin(view: View, position: int, groups: set[object]) -> Iterator[int]:
    """What a record or a link can bear on. Of `groups` of twins and rivals, each is given once."""
    if link := view.all_links.rows.get(position):
        yield from (link.record, link.target, *link.origins, *(twin for twin, _ in link.twins))
    yield from (each.position for each in view.amendments.corrections.get(position, ()))
    yield from (link.position for link in view.all_links.by_origin.get(position, ()))
    yield from (each.link.position for each in view.all_links.updates.get(position, ()))
    if not (record := view.all_records.get(position)):
        return
    yield record.corrects
    if record.memory not in groups:
        groups.add(record.memory)
        yield from view.twins.get(record.memory, ())
    for claim in view.all_claims.by_record.get(position, ()):
        # One fact can be stated both as the only value and as one of many.
        for slot in {(*claim.slot[:2], ""), (*claim.slot[:2], claim.value)} - groups:
            groups.add(slot)
            yield from (rival.record for rival in view.all_claims.by_slot.get(slot, ()))


def memories_of(view: View, positions: Iterable[int]) -> list[Weighed]:
    """The memories of these records, and every pattern, the surest first."""
    records = filter(None, map(view.find_record, positions))
    ids = {*map(view.memory_of, records), *patterns(view)}
    return sorted(filter(None, (weighed(view, id) for id in ids)), key=surest_first)


def diff(before: DiffSide, after: DiffSide) -> Diff:
    earlier, later = ({memory.id: memory for memory in side.memories} for side in (before, after))
    shifts = (Shift(id=id, before=earlier.get(id), after=later.get(id)) for id in later | earlier)
    held, holds = set(before.facts), set(after.facts)
    known = {line.position for line in before.changes}
    done = [line for line in after.changes if line.position not in known]
    return Diff(
        memories=tuple(shift for shift in shifts if _gist(shift.before) != _gist(shift.after)),
        facts_added=tuple(fact for fact in after.facts if fact not in held),
        facts_removed=tuple(fact for fact in before.facts if fact not in holds),
        changes=tuple(sorted(done, key=lambda line: line.position or 0)),
    )


def _gist(memory: Memory | None) -> tuple[object, ...]:
    if memory is None:
        return ()
    return memory.text, memory.stage, memory.confidence, memory.occurrences, memory.signals
