"""Puts a memory together from its evidence."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import chain, repeat
from typing import NamedTuple

from mnemolog.domain.events import Signalled
from mnemolog.domain.fields import BASE_UNCERTAINTY
from mnemolog.domain.memory import strength
from mnemolog.domain.memory.confidence import GATES, Evidence, Stage, Standing, in_window, weigh
from mnemolog.domain.memory.strength import RECALLS_REACHED, Outcome
from mnemolog.domain.memory.uncertainty import Uncertainty, assess
from mnemolog.domain.record import StoredRecord
from mnemolog.domain.results.memories import Memory, Signal, Tier
from mnemolog.projections.queries import evidence
from mnemolog.projections.queries.evidence import Group
from mnemolog.projections.queries.patterns import FoundPattern, patterns
from mnemolog.projections.state.cut import END_OF_TIME
from mnemolog.projections.state.receipts import last
from mnemolog.projections.state.view import View

# What is in the working tier?


def retention(view: View, memory: str, salience: float, latest: datetime) -> float:
    recalls = evidence.recalls_of(view, memory)
    if recalls:
        latest = max(latest, view.recorded(recalls[-1]))
    idle = max(view.now - latest, timedelta(0))
    return strength.retention(salience, idle, len(recalls), view.policy.decay_days)


def record_retention(view: View, record: StoredRecord) -> float:
    return retention(view, record.memory, record.salience, record.at + view.clock_error(record))


def faded(view: View, record: StoredRecord) -> bool:
    return record_retention(view, record) < view.policy.fade_below


def last_turns(view: View, session: str, count: int) -> list[StoredRecord]:
    """The first versions of a session's last turns, latest first."""
    positions, turns = view.sessions.get(session, []), list[StoredRecord]()
    for index in reversed(range(bisect_right(positions, view.cut.known))):
        if len(turns) == count:
            break
        record = view.record(positions[index])
        if view.cut.sees(record.position, record.at) and not view.expired(record):
            turns.append(record)
    return turns


def is_recent(view: View, record: StoredRecord) -> bool:
    """It was just recalled, or is among the last turns of its session."""
    if record.memory in view.reuse.by_memory:
        recalls = last(view.reuse.receipts, RECALLS_REACHED, view.happened)
        if any(evidence.handed_out(view, recall, record.memory) for recall in recalls):
            return True
    turns = last_turns(view, record.session, view.policy.working_turns) if record.session else ()
    return any(turn.position == record.origin for turn in turns)


def working_set(view: View, session: str) -> list[StoredRecord]:
    """A session's last turns and what was just recalled in it, in the order they were said."""
    reuse = view.reuse
    recalls = evidence.last_recalls(view, session, RECALLS_REACHED)
    recalled = [view.record(each) for recall in recalls for each in reuse.handed.get(recall, ())]
    current = {}
    for record in last_turns(view, session, view.policy.working_turns) + recalled:
        record = view.successor(record) or record
        is_of_no_session = not record.session and record.kind != "insight"
        in_scope = view.consent.granted or record.session == session or is_of_no_session
        if in_scope and view.serves(record) and not faded(view, record):
            current[record.position] = record
    return sorted(current.values(), key=lambda record: (record.said_at, record.origin))


# Tracked work and named observations are not prose, so the factors of prose do not apply.
_TRACKED = BASE_UNCERTAINTY["user"]


class Weighed(NamedTuple):
    """A memory as far as confidence: enough to count, filter and sort by."""

    id: str
    rule: str
    basis: Group | FoundPattern
    evidence: Evidence
    standing: Standing

    @property
    def text(self) -> str:
        return self.basis.text if isinstance(self.basis, Group) else self.basis.pattern.text

    @property
    def latest(self) -> datetime:
        return max([each.at for each in self.evidence.occurrences])


class Appraisal(NamedTuple):
    """A memory as far as strength: enough to rank by."""

    uncertainty: Uncertainty
    disputed: bool
    outcomes: list[Outcome]
    outcome: float
    novelty: float
    stability: float
    strength: float


class Presence(NamedTuple):
    tier: Tier
    pinned: bool
    retention: float


def weighed(view: View, memory: str) -> Weighed | None:
    basis: Group | FoundPattern | None
    if memory in view.twins:
        memory = view.joined(memory)[0]
        if not (basis := evidence.group(view, memory)):
            return None
        rule, found = basis.rule, evidence.of_group(view, basis)
    elif basis := patterns(view).get(memory):
        if not (pattern := evidence.still_counted(view, memory, basis.pattern)):
            return None
        basis = basis._replace(pattern=pattern)
        rule, found = basis.name.rule, evidence.of_pattern(view, memory, pattern)
    else:
        return None
    return Weighed(memory, rule, basis, found, weigh(found, view.policy.settings(rule), view.now))


def all_weighed(view: View, stage: Stage | None = None) -> Iterator[Weighed]:
    """Every memory, or those of one stage."""
    needed = GATES[stage].get("occurrences", 0) if stage else 0
    twins = view.twins
    # Few memories have a signal, so a stage that needs one is looked for among those.
    among = view.signals.by_memory if stage and "signals" in GATES[stage] else twins
    ids = (*_often_said(view, among, needed), *patterns(view))
    found = filter(None, (weighed(view, memory) for memory in ids))
    return (each for each in found if each.standing.stage == stage) if stage else found


def _often_said(view: View, memories: Iterable[str], needed: int) -> list[str]:
    """The ids of those that may have this many occurrences, each once whatever its wordings."""
    twins, found = view.twins, dict[str, None]()
    for memory in memories:
        wordings = view.joined(memory)
        if memory in twins and (len(twins[memory]) >= needed or len(wordings) > 1):
            found[wordings[0]] = None
    return list(found)


def surest_first(each: Weighed) -> tuple[int, int, timedelta, str]:
    age = END_OF_TIME - each.latest
    return -each.standing.confidence, -each.standing.occurrences, age, each.id


def presence(view: View, each: Weighed, uncertainty: Uncertainty) -> Presence:
    if not isinstance(each.basis, Group):
        return Presence("essence", pinned=False, retention=1.0)
    records = each.basis.records
    pinned = any(view.is_pinned(r) for r in records if r.origin in view.pin_changes)
    if pinned or uncertainty.is_essence:
        return Presence("essence", pinned, retention=1.0)
    # Of records that are alike but for their dates, the latest has faded least.
    dates: dict[tuple[str, float], list[datetime]] = defaultdict(list)
    for record in records:
        dates[record.memory, record.salience].append(record.at + view.clock_error(record))
    kept = max(retention(view, *alike, max(times)) for alike, times in dates.items())
    is_working = kept >= view.policy.fade_below and any(
        not faded(view, record) and is_recent(view, record) for record in reversed(records)
    )
    return Presence("working" if is_working else "archive", pinned, kept)


def build(
    view: View, each: Weighed, text: str | None = None, appraisal: Appraisal | None = None
) -> Memory:
    """`text` replaces the memory's own where only one of its records may be shown."""
    standing, basis = each.standing, each.basis
    appraisal = appraisal or appraise(view, each)
    tier, pinned, retention = presence(view, each, appraisal.uncertainty)
    counted = in_window(each.evidence, view.policy.settings(each.rule), view.now)
    return Memory(
        id=each.id,
        text=text or each.text,
        rule=each.rule,
        team=None if isinstance(basis, Group) else basis.name.team,
        confidence=standing.confidence,
        band=standing.band,
        stage=standing.stage,
        occurrences=standing.occurrences,
        contexts=standing.contexts,
        signals=standing.signals,
        recency=standing.recency,
        evidence=tuple(counted.occurrences),
        latest=each.latest,
        reuses=len(evidence.recalls_of(view, each.id)),
        tier=tier,
        pinned=pinned,
        disputed=appraisal.disputed,
        record_ids=evidence.record_ids(view, basis) if isinstance(basis, Group) else (),
        links=_links(view, each.id),
        outcomes=dict(Counter(appraisal.outcomes)) if appraisal.outcomes else {},
        uncertainty=appraisal.uncertainty,
        certainty=appraisal.uncertainty.certainty,
        outcome=appraisal.outcome,
        novelty=appraisal.novelty,
        stability=appraisal.stability,
        strength=appraisal.strength,
        retention=retention,
    )


def _links(view: View, memory: str) -> tuple[str, ...]:
    if not view.all_links.restated:
        return ()
    return tuple(map(view.id, view.links.joined(memory).links))


def appraise(view: View, each: Weighed) -> Appraisal:
    disputed, novelty, uncertainty = False, 1.0, None
    if isinstance(group := each.basis, Group):
        disputed = view.disputed(group.shown)
        novelty = view.novelty(group.shown.text)
        uncertainty = uncertainty_of(view, each, group, disputed)
    uncertainty = uncertainty or Uncertainty(_TRACKED, _TRACKED, {})
    reactions = evidence.reactions(view, each.id)
    outcome = strength.outcome(reactions)
    dates = [occurrence.at for occurrence in each.evidence.occurrences]
    stability = strength.stability(len(dates), max(dates) - min(dates), disputed=disputed)
    total = strength.strength(uncertainty.certainty, outcome, novelty, stability)
    outcomes = [kind for kind, _ in reactions]
    return Appraisal(uncertainty, disputed, outcomes, outcome, novelty, stability, total)


def may_reach(view: View, memory: str, needed: float) -> bool:
    """Whether a memory could be this strong. It tries the terms that cost least first."""
    twins = view.twins.get(memory, ())
    if len(twins) != 1 or memory in view.outcomes.by_memory or len(view.joined(memory)) > 1:
        return needed <= 1
    if strength.strength(1, strength.NEUTRAL_OUTCOME, 1, 0) < needed:
        return False
    novelty = view.novelty(view.record(twins[0]).text)
    return strength.strength(1, strength.NEUTRAL_OUTCOME, novelty, 0) >= needed


def uncertainty_of(view: View, each: Weighed, group: Group, disputed: bool) -> Uncertainty:
    shown = group.shown
    sources = sorted({record.source for record in group.records})
    source = min(sources, key=BASE_UNCERTAINTY.__getitem__)
    if shown.kind == "observation":
        return Uncertainty(BASE_UNCERTAINTY[source], BASE_UNCERTAINTY[source], {})
    own = assess(
        shown.traits,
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
    for position in view.proposals[shown.position].sources:
        below = weighed(view, view.record(position).memory)
        if below and isinstance(below.basis, Group):
            doubts.append(uncertainty_of(view, below, below.basis, disputed=False))
    return max(doubts, key=lambda doubt: doubt.value)


def counted_signals(view: View, memory: Weighed) -> list[Signal]:
    """Those behind a memory's count of them, oldest first."""
    found = []
    for each in evidence.given_signals(view, memory.id):
        is_direct = view.topic(each.position) == Signalled.topic
        found.append(
            Signal(
                kind="signal" if is_direct else "feedback",
                at=each.at,
                position=each.position,
                source=each.source,
                actor=each.actor,
            )
        )
    if not isinstance(memory.basis, Group):
        pattern = memory.basis.pattern
        for at, id in zip(pattern.signals, chain(pattern.signal_ids, repeat(None)), strict=False):
            found.append(Signal(kind="work", at=at, item_id=id))
    oldest = view.now - timedelta(days=view.policy.settings(memory.rule).window_days)
    return sorted((each for each in found if each.at >= oldest), key=lambda each: each.at)
