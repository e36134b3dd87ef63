"""Counts a space's memories by tier and by stage, without putting each one together.

Most memories are plain: one note that nothing has happened to since. Their uncertainty is a column
of the catalog. They weigh the same if they are about as old and all have a context or all lack one,
so one is weighed for each of those sets.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from math import log

import numpy as np

from mnemolog.domain.language.terms import finder_of_words
from mnemolog.domain.memory.confidence import GATES, STAGES, Stage, Standing, turning_ages
from mnemolog.domain.memory.strength import RECALLS_REACHED
from mnemolog.domain.memory.uncertainty import ESSENCE_CERTAINTY
from mnemolog.domain.policy import STATED
from mnemolog.projections.queries import appraisal
from mnemolog.projections.queries.appraisal import (
    Weighed,
    all_weighed,
    presence,
    uncertainty_of,
    weighed,
)
from mnemolog.projections.queries.evidence import Group
from mnemolog.projections.queries.patterns import patterns
from mnemolog.projections.queries.scope import (
    current_documents,
    undisturbed_documents,
    with_doubtful_claims,
)
from mnemolog.projections.state.catalog import NO_NOTE, memory_key
from mnemolog.projections.state.index.arrays import Array, runs
from mnemolog.projections.state.ledger import micros
from mnemolog.projections.state.receipts import last
from mnemolog.projections.state.view import View

STALLED_FROM = 2 * GATES["reusable"]["occurrences"]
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
            uncertainty = uncertainty_of(view, each, each.basis, view.disputed(each.basis.shown))
            tier = presence(view, each, uncertainty).tier
            self.tiers[tier] += len(each.basis.records)
            self.memories += 1
            self.working += tier == "working"
            self.uncertainties.add(uncertainty.value)


def take_census(view: View) -> Census:
    census, documents = Census(), view.documents
    doubts = documents["doubt"] / 1000
    current = current_documents(view)
    others = ~_lone_notes(view, but=_eventful_memories(view))

    memories = dict.fromkeys(patterns(view))
    for record in map(view.record, documents["position"][others & current].tolist()):
        if view.status(record) == "live":
            memories[view.memory_of(record)] = None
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


def _lone_notes(view: View, *, but: Iterable[str]) -> Array:
    """Whether each document is a note with no twin, and of none of these memories."""
    documents = view.documents
    keys, counts = runs(np.sort(documents["memory"]))
    has_more = np.isin(documents["memory"], [*keys[counts > 1].tolist(), *map(memory_key, but)])
    lone: Array = ~has_more & (documents["doubt"] != NO_NOTE)
    return lone


def _eventful_memories(view: View) -> set[str]:
    """Those that something other than their own words bears on."""
    memories = set(view.signals.by_memory)
    for recall in last(view.reuse.receipts, RECALLS_REACHED, view.happened):
        memories.update(view.reuse.memories.get(recall, ()))
    doubtful = with_doubtful_claims(view)
    for position in view.revised.copy().union(view.pin_changes, doubtful):
        if record := view.find_record(position):
            memories.add(record.memory)
    return memories


def _present_turns(view: View, fading: Array) -> Iterator[int]:
    """The last turns that have not faded, of each session where one of these documents may be."""
    documents, policy = view.documents, view.policy
    may_be_present = fading.copy()
    if policy.fade_below > _ROUNDING and not view.times.is_doubtful:
        # Even at full salience, what was never reused has faded by this age.
        days = -log(policy.fade_below - _ROUNDING) * policy.decay_days
        is_young = documents["at"] >= micros(view.now) - days * _MICROSECONDS_A_DAY
        reused = [memory_key(memory) for memory in view.reuse.by_memory]
        may_be_present &= is_young | np.isin(documents["memory"], reused)
    _, one_of_each = np.unique(documents["session"][may_be_present], return_index=True)
    for position in documents["position"][may_be_present][one_of_each].tolist():
        session = view.record(position).session
        for turn in appraisal.last_turns(view, session or "", policy.working_turns):
            if turn.text and not appraisal.faded(view, turn):
                yield turn.position


class Roster:
    """Some memories, each with no more than it takes to count and sort them."""

    def __init__(self) -> None:
        self._ids: list[str] = []
        self._latest: list[int] = []
        self._standings: list[int] = []
        """For each memory, the number of its standing."""
        self._numbers: dict[Standing, int] = {}

    def add(self, standing: Standing, ids: list[str], latest: list[int]) -> None:
        """Memories that weigh the same, with the time of each one's latest occurrence."""
        number = self._numbers.setdefault(standing, len(self._numbers))
        self._ids += ids
        self._latest += latest
        self._standings += [number] * len(ids)

    def counts(self) -> Counter[Stage]:
        sizes, counts = Counter(self._standings), Counter[Stage]()
        for standing, number in self._numbers.items():
            counts[standing.stage] += sizes[number]
        return counts

    def surest_first(self, stage: Stage | None) -> list[str]:
        """The ids of all, or of one stage, in the order of `appraisal.surest_first`."""
        numbers = np.array(self._standings, np.intp)
        confidence = np.array([each.confidence for each in self._numbers])[numbers]
        occurrences = np.array([each.occurrences for each in self._numbers])[numbers]
        wanted = np.array([stage in (None, each.stage) for each in self._numbers], bool)[numbers]
        latest = np.array(self._latest, np.int64)
        order = np.lexsort((np.array(self._ids, bytes), -latest, -occurrences, -confidence))
        return [self._ids[place] for place in order[wanted[order]].tolist()]


def roster(
    view: View, stage: Stage | None = None, rule: str | None = None, containing: str | None = None
) -> Roster:
    """The memories of that stage and rule whose text holds all those words."""
    found, has_words = Roster(), finder_of_words(containing)
    others: Iterable[Weighed]
    if stage in (None, STAGES[0]):
        notes, memories = _single_notes_and_the_rest(view)
        others = filter(None, (weighed(view, memory) for memory in memories))
        if rule in (None, STATED):
            _add_notes(found, view, notes, has_words)
    else:
        others = all_weighed(view, stage)
    for each in others:
        is_wanted = stage in (None, each.standing.stage) and rule in (None, each.rule)
        if is_wanted and has_words(each.text):
            found.add(each.standing, [each.id], [micros(each.latest)])
    return found


def _single_notes_and_the_rest(view: View) -> tuple[Array, list[str]]:
    """The documents that are each a whole memory with no signal, and the other memories' ids."""
    documents = view.documents
    single = undisturbed_documents(view) & _lone_notes(view, but=view.signals.by_memory)

    known = documents.count_up_to(view.cut.known)
    rest = documents["position"][:known][~single[:known]].tolist()
    memories = {view.memory_of(record) for record in map(view.find_record, rest) if record}
    return single.nonzero()[0], [*memories, *patterns(view)]


def _add_notes(found: Roster, view: View, docs: Array, has_words: Callable[[str], bool]) -> None:
    times = view.documents["at"][docs]
    turns = [age // timedelta.resolution for age in turning_ages(view.policy.settings(STATED))]
    turns_passed = np.searchsorted(turns, micros(view.now) - times, "right")
    alike: dict[tuple[int, bool], tuple[list[str], list[int]]] = {}
    positions = view.documents["position"][docs].tolist()
    for position, at, passed in zip(positions, times.tolist(), turns_passed.tolist(), strict=True):
        note = view.record(position)
        if has_words(note.text):
            ids, latest = alike.setdefault((passed, bool(note.context or note.session)), ([], []))
            ids.append(note.memory)
            latest.append(at)
    for ids, latest in alike.values():
        first = weighed(view, ids[0])
        assert first
        found.add(first.standing, ids, latest)
