"""Puts a memory together from its evidence."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from mnemolog.domain import strength
from mnemolog.domain.confidence import Evidence, Standing, in_window, weigh
from mnemolog.domain.results.memories import Memory, Tier
from mnemolog.domain.sources import BASE_UNCERTAINTY
from mnemolog.domain.uncertainty import Uncertainty, assess
from mnemolog.projections.cut import END_OF_TIME
from mnemolog.projections.reads import evidence, working
from mnemolog.projections.reads.evidence import Group
from mnemolog.projections.reads.patterns import Found, patterns
from mnemolog.projections.view import View

# Tracked work and named observations are not prose, so the factors of prose do not apply.
_TRACKED = BASE_UNCERTAINTY["user"]


class Weighed(NamedTuple):
    """A memory as far as confidence: enough to count, filter and sort by."""

    id: str
    rule: str
    basis: Group | Found
    evidence: Evidence
    standing: Standing

    @property
    def latest(self) -> datetime:
        return max(each.at for each in self.evidence.occurrences)


def weighed(view: View, memory: str) -> Weighed | None:
    basis: Group | Found | None
    if memory in view.state.records.twins:
        if not (basis := evidence.group(view, memory)):
            return None
        rule, found = basis.rule, evidence.of_group(view, basis)
    elif basis := patterns(view).get(memory):
        rule, found = basis.name.rule, evidence.of_pattern(view, memory, basis.pattern)
    else:
        return None
    return Weighed(memory, rule, basis, found, weigh(found, view.policy.settings(rule), view.now))


def all_weighed(view: View) -> Iterator[Weighed]:
    ids = (*view.state.records.twins, *patterns(view))
    return filter(None, (weighed(view, memory) for memory in ids))


def surest_first(each: Weighed) -> tuple[int, int, timedelta, str]:
    age = END_OF_TIME - each.latest
    return -each.standing.confidence, -each.standing.occurrences, age, each.id


def build(view: View, each: Weighed, text: str | None = None) -> Memory:
    """`text` replaces the memory's own where only one of its records may be shown."""
    standing, basis = each.standing, each.basis
    own = _of_group(view, each, basis) if isinstance(basis, Group) else _of_pattern(basis)
    reactions = [
        reaction
        for reaction in view.state.outcomes.by_memory.get(each.id, ())
        if reaction.position <= view.happened
    ]
    dates = [occurrence.at for occurrence in each.evidence.occurrences]
    certainty = own["uncertainty"].certainty
    outcome = strength.outcome((reaction.outcome, reaction.reach) for reaction in reactions)
    stability = strength.stability(len(dates), max(dates) - min(dates), disputed=own["disputed"])
    counted = in_window(each.evidence, view.policy.settings(each.rule), view.now)
    return Memory(
        id=each.id,
        rule=each.rule,
        confidence=standing.confidence,
        band=standing.band,
        stage=standing.stage,
        **standing._asdict(),
        evidence=tuple(counted.occurrences),
        latest=max(dates),
        reuses=working.reuses(view, each.id),
        outcomes=dict(Counter(reaction.outcome for reaction in reactions)) if reactions else {},
        certainty=certainty,
        outcome=outcome,
        stability=stability,
        strength=strength.strength(certainty, outcome, own["novelty"], stability),
        **{**own, "text": text or own["text"]},
    )


def _of_pattern(found: Found) -> dict[str, Any]:
    return {
        "text": found.pattern.text,
        "team": found.name.team,
        "tier": "essence",
        "pinned": False,
        "disputed": False,
        "record_ids": (),
        "uncertainty": Uncertainty(_TRACKED, _TRACKED, {}),
        "novelty": 1.0,
        "retention": 1.0,
    }


def _of_group(view: View, each: Weighed, group: Group) -> dict[str, Any]:
    disputed = view.disputed(group.shown)
    uncertainty = _uncertainty(view, each, group, disputed)
    pinned = any(view.state.pins.holds(said, view.cut.known) for said in group.records)
    tier: Tier = "essence"
    retention = 1.0
    if not (pinned or uncertainty.is_essence):
        retention = max(working.record_retention(view, said) for said in group.records)
        is_working = any(working.is_working(view, said) for said in reversed(group.records))
        tier = "working" if is_working else "archive"
    return {
        "text": group.text,
        "tier": tier,
        "pinned": pinned,
        "disputed": disputed,
        "record_ids": tuple(view.id(said.position) for said in group.records),
        "uncertainty": uncertainty,
        "novelty": view.state.novelty.of(evidence.reading(view, group.shown).words, view.cut),
        "retention": retention,
    }


def _uncertainty(view: View, each: Weighed, group: Group, disputed: bool) -> Uncertainty:
    shown = group.shown
    source = min((said.source for said in group.records), key=BASE_UNCERTAINTY.__getitem__)
    if shown.kind == "observation":
        return Uncertainty(BASE_UNCERTAINTY[source], BASE_UNCERTAINTY[source], {})
    own = assess(
        evidence.reading(view, shown).traits,
        source,
        disputed=disputed,
        corroborations=len(each.evidence.occurrences) - 1,
        corrected=bool(shown.corrects) and shown.trusted,
        states_fact=bool(view.claims(shown)),
        confirmations=len(each.evidence.signals),
    )
    if shown.kind != "insight":
        return own
    doubts = [own]
    for position in view.state.insights.proposals[shown.position].sources:
        below = weighed(view, view.state.records[position].memory)
        if below and isinstance(below.basis, Group):
            doubts.append(_uncertainty(view, below, below.basis, disputed=False))
    return max(doubts, key=lambda doubt: doubt.value)
