"""Compares two views: by a hash of all that is derived, or memory by memory."""

from hashlib import sha256
from typing import NamedTuple

import orjson

from mnemolog.domain.facts.fact import Fact
from mnemolog.domain.results.memories import Diff, Memory, Shift
from mnemolog.projections.queries import beliefs, lookup
from mnemolog.projections.queries.appraisal import all_weighed, build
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


# What changed between two views?


class DiffSide(NamedTuple):
    memories: list[Memory]
    facts: list[Fact]


def diff(before: DiffSide, after: DiffSide) -> Diff:
    earlier, later = ({memory.id: memory for memory in side.memories} for side in (before, after))
    shifts = (Shift(id=id, before=earlier.get(id), after=later.get(id)) for id in later | earlier)
    held, holds = set(before.facts), set(after.facts)
    return Diff(
        memories=tuple(shift for shift in shifts if _gist(shift.before) != _gist(shift.after)),
        facts_added=tuple(fact for fact in after.facts if fact not in held),
        facts_removed=tuple(fact for fact in before.facts if fact not in holds),
    )


def _gist(memory: Memory | None) -> tuple[object, ...]:
    if memory is None:
        return ()
    return memory.text, memory.stage, memory.confidence, memory.occurrences, memory.signals
