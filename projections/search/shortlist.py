"""The few hundred documents that are worth a closer look, with the turns around them."""

from functools import cached_property

import numpy as np

from mnemolog.projections.search.arrays import Array, best, distinct, ranges
from mnemolog.projections.search.evidence import Evidence
from mnemolog.projections.search.threads import Threads

SEEDS = 100
# The turns that join a seed: what led to it, the reply, and what its speaker said next.
COMPANIONS = np.array([-1, 0, 1, 2])
REACH = 4


class Shortlist:
    """Each array has one entry for each of `docs`, which are in order."""

    def __init__(self, evidence: Evidence, threads: Threads, docs: Array) -> None:
        self.evidence = evidence
        self.threads = threads
        self.docs = docs
        self.places = threads.places(docs)
        self._near, self._exists = threads.around(self.places, np.arange(-REACH, REACH + 1))
        self.passages = self._best_passages(docs, evidence.passage_scores)
        self.in_dialogue = threads.in_dialogue(self.places)

    def turn(self, step: int) -> Array:
        """The document that many turns on, or the document itself where there is none."""
        return self.threads.docs.take(self._near[REACH + step])

    def has_turn(self, step: int) -> Array:
        exists: Array = self._exists[REACH + step]
        return exists

    def has(self, trait: int, step: int = 0) -> Array:
        found: Array = self.evidence.scope.corpus["traits"].take(self.turn(step)) & trait > 0
        return found & self.has_turn(step)

    def held(self, first: int = 0, last: int = 0) -> Array:
        """The query's terms that the turns from `first` to `last` hold between them, as bits."""
        bits: Array = np.bitwise_or.reduce(self._held[REACH + first : REACH + last + 1])
        return bits

    def highest(self, passage_values: Array, step: int = 0) -> Array:
        """The highest value among the passages of the document that many turns on."""
        rows, offsets = self._rows(self.turn(step))
        return np.maximum.reduceat(passage_values.take(rows), offsets)

    @cached_property
    def _held(self) -> Array:
        # A long text holds every common word somewhere, so only its best passage counts.
        keywords = self.evidence.keywords
        places = distinct(self._near.ravel())
        passages = self._best_passages(self.threads.docs.take(places), keywords.scores)
        by_place = np.zeros(len(self.threads.docs), np.uint32)
        by_place[places] = keywords.held.take(passages)
        return by_place.take(self._near)

    def _rows(self, docs: Array) -> tuple[Array, Array]:
        first = self.evidence.scope.corpus["first_passage"]
        return ranges(first.take(docs), first.take(docs + 1))

    def _best_passages(self, docs: Array, scores: Array) -> Array:
        rows, offsets = self._rows(docs)
        if len(rows) == len(docs):
            return rows
        values = scores.take(rows)
        sizes = np.diff(offsets, append=len(rows))
        tops = (values == np.maximum.reduceat(values, offsets).repeat(sizes)).nonzero()[0]
        return rows.take(tops.take(tops.searchsorted(offsets)))


def shortlist(evidence: Evidence, at_least: int) -> Shortlist | None:
    seeds = best(evidence.promise(), max(SEEDS, at_least))
    if not len(seeds):
        return None
    threads = Threads(evidence.scope, seeds)
    places, _ = threads.around(threads.places(seeds), COMPANIONS)
    return Shortlist(evidence, threads, distinct(threads.docs.take(places.ravel())))
