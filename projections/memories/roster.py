"""Counts a space's memories by stage and puts them in order, without weighing each one.

Most memories are a single note that nothing has happened to. Such notes weigh the same if they
are about as old and all have a context or all lack one, so one is weighed for each of those sets.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from datetime import timedelta

import numpy as np

from mnemolog.domain.memory.confidence import STAGES, Stage, Standing, turning_ages
from mnemolog.domain.policy import STATED
from mnemolog.projections.log.ledger import micros
from mnemolog.projections.memories.appraisal import Weighed, all_weighed, weighed
from mnemolog.projections.memories.undisturbed import undisturbed_documents
from mnemolog.projections.search.catalog import memory_key
from mnemolog.projections.search.index.arrays import Array, runs
from mnemolog.projections.search.text.words import finder_of_words
from mnemolog.projections.view import View
from mnemolog.projections.work.patterns import patterns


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
    documents, records = view.documents, view.state.records
    keys, counts = runs(np.sort(documents["memory"]))
    signalled = [memory_key(memory) for memory in view.state.signals.by_memory]
    has_more = np.isin(documents["memory"], [*keys[counts > 1].tolist(), *signalled])
    single = undisturbed_documents(view) & ~has_more
    kinds = [records[position].kind for position in documents["position"][single].tolist()]
    single[single] = [kind == "note" for kind in kinds]

    known = documents.count_up_to(view.cut.known)
    rest = documents["position"][:known][~single[:known]].tolist()
    memories = {view.memory_of(record) for record in map(records.get, rest) if record}
    return single.nonzero()[0], [*memories, *patterns(view)]


def _add_notes(found: Roster, view: View, docs: Array, has_words: Callable[[str], bool]) -> None:
    times = view.documents["at"][docs]
    turns = [age // timedelta.resolution for age in turning_ages(view.policy.settings(STATED))]
    turns_passed = np.searchsorted(turns, micros(view.now) - times, "right")
    alike: dict[tuple[int, bool], tuple[list[str], list[int]]] = {}
    positions = view.documents["position"][docs].tolist()
    for position, at, passed in zip(positions, times.tolist(), turns_passed.tolist(), strict=True):
        note = view.state.records[position]
        if has_words(note.text):
            ids, latest = alike.setdefault((passed, bool(note.context or note.session)), ([], []))
            ids.append(note.memory)
            latest.append(at)
    for ids, latest in alike.values():
        first = weighed(view, ids[0])
        assert first
        found.add(first.standing, ids, latest)
