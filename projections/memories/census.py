"""Counts a space's memories by tier, without putting each one together.

Most memories are plain: one note that nothing has happened to since. A plain one's uncertainty
follows from its words and source alone, so it is worked out once, and they are counted as columns.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import log

import numpy as np

from mnemolog.domain.memory.confidence import GATES
from mnemolog.domain.memory.strength import RECALLS_REACHED
from mnemolog.domain.memory.text_traits import TextTraits
from mnemolog.domain.memory.uncertainty import ESSENCE_CERTAINTY, assess
from mnemolog.domain.policy import STATED
from mnemolog.domain.sources import Source
from mnemolog.projections.log.ledger import micros
from mnemolog.projections.memories import working_tier
from mnemolog.projections.memories.appraisal import Weighed, presence, uncertainty_of, weighed
from mnemolog.projections.memories.evidence import Group
from mnemolog.projections.memories.undisturbed import with_doubtful_claims
from mnemolog.projections.receipts.reuse import last
from mnemolog.projections.search.catalog import memory_key
from mnemolog.projections.search.index.arrays import Array, runs
from mnemolog.projections.search.scope import current_documents
from mnemolog.projections.view import View
from mnemolog.projections.work.patterns import patterns

STALLED_FROM = 2 * GATES["reusable"]["occurrences"]
_NO_NOTE = -1.0
_ROUNDING = 0.001
_MICROSECONDS_A_DAY = 86_400e6


@dataclass
class Census:
    """All but `stalled` are about stated memories."""

    tiers: dict[str, int] = field(
        default_factory=lambda: {"essence": 0, "working": 0, "archive": 0}
    )
    """How many records are in each."""
    memories: int = 0
    working: int = 0
    uncertainties: set[float] = field(default_factory=set)
    stalled: int = 0
    """Current memories that have `STALLED_FROM` occurrences and are not reusable."""

    def add(self, view: View, each: Weighed) -> None:
        standing = each.standing
        if standing.occurrences >= STALLED_FROM and standing.recency >= 0:
            self.stalled += standing.stage != "reusable"
        if each.rule == STATED and isinstance(each.basis, Group):
            uncertainty = uncertainty_of(view, each, each.basis)
            tier = presence(view, each, uncertainty).tier
            self.tiers[tier] += len(each.basis.records)
            self.memories += 1
            self.working += tier == "working"
            self.uncertainties.add(uncertainty.value)


def take_census(view: View) -> Census:
    census, documents = Census(), view.documents
    doubts = _plain_doubts(view)
    current = current_documents(view)
    keys, counts = runs(np.sort(documents["memory"]))
    eventful = [memory_key(memory) for memory in _eventful_memories(view)]
    others = np.isin(documents["memory"], [*keys[counts > 1].tolist(), *eventful])
    others |= doubts == _NO_NOTE

    memories = dict.fromkeys(patterns(view))
    for position in documents["position"][others & current].tolist():
        memories[view.memory_of(view.state.records[position])] = None
    for memory in memories:
        if each := weighed(view, memory):
            census.add(view, each)

    plain = current & ~others
    fading = plain & (np.round(1 - doubts, 3) < ESSENCE_CERTAINTY)
    working = int(np.count_nonzero(fading[documents.docs(_present_turns(view, fading))]))
    count, unsure = int(np.count_nonzero(plain)), int(np.count_nonzero(fading))
    census.memories += count
    census.working += working
    census.tiers["essence"] += count - unsure
    census.tiers["working"] += working
    census.tiers["archive"] += unsure - working
    census.uncertainties.update(np.unique(doubts[plain]).tolist())
    return census


def _eventful_memories(view: View) -> set[str]:
    """Those that something other than their own words bears on."""
    state = view.state
    memories = set(state.signals.by_memory)
    for recall in last(state.reuse.receipts, RECALLS_REACHED, view.happened):
        memories.update(state.reuse.memories.get(recall, ()))
    doubtful = with_doubtful_claims(view)
    for position in state.revisions.targets.copy().union(state.pins.changes, doubtful):
        if record := state.records.get(position):
            memories.add(record.memory)
    return memories


def _plain_doubts(view: View) -> Array:
    """For each document, its uncertainty if it is a plain memory. Reads share the column."""
    documents = view.documents
    doubts: Array = view.state.memo.get("plain_doubts", np.zeros(0))
    if len(doubts) < len(documents):
        known: dict[tuple[TextTraits, Source, bool], float] = {}
        new = []
        for position in documents.positions[len(doubts) : len(documents)]:
            record = view.state.records.get(position)
            if record is None or record.kind != "note":
                new.append(_NO_NOTE)
                continue
            key = (record.traits, record.source, bool(record.facts or record.statements))
            if key not in known:
                known[key] = _doubt(*key)
            new.append(known[key])
        doubts = view.state.memo["plain_doubts"] = np.concatenate([doubts, new])
    return doubts[: len(documents)]


def _doubt(traits: TextTraits, source: Source, states_fact: bool) -> float:
    return assess(traits, source, disputed=False, corroborations=0, states_fact=states_fact).value


def _present_turns(view: View, fading: Array) -> Iterator[int]:
    """The last turns that have not faded, of each session where one of these documents may be."""
    documents, policy = view.documents, view.policy
    may_be_present = fading.copy()
    if policy.fade_below > _ROUNDING and not view.times.is_doubtful:
        # Even at full salience, what was never reused has faded by this age.
        days = -log(policy.fade_below - _ROUNDING) * policy.decay_days
        is_young = documents["at"] >= micros(view.now) - days * _MICROSECONDS_A_DAY
        reused = [memory_key(memory) for memory in view.state.reuse.by_memory]
        may_be_present &= is_young | np.isin(documents["memory"], reused)
    _, one_of_each = np.unique(documents["session"][may_be_present], return_index=True)
    for position in documents["position"][may_be_present][one_of_each].tolist():
        session = view.state.records[position].session
        for turn in working_tier.last_turns(view, session or "", policy.working_turns):
            if turn.text and not working_tier.faded(view, turn):
                yield turn.position
