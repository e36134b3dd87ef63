"""The few hundred documents that are worth a closer look, with the turns around them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mnemolog.projections.recall.ranking.first_pass import FirstPass
from mnemolog.projections.recall.ranking.visible import VisibleCorpus
from mnemolog.projections.state.index.arrays import Array, best, distinct, runs
from mnemolog.projections.state.index.corpus import NOBODY
from mnemolog.projections.state.index.document import BY_ASSISTANT

ALONE = 0
"""The key of a document that is in no crowd."""


class Crowds(NamedTuple):
    """Documents with the same key are a crowd, of which only the `most` best are ranked."""

    keys: Array
    most: int
    most_in_all: int
    """How many may be listed at all, the rest of them after the shortlist."""

    def widened(self) -> "Crowds":
        return self._replace(most=self.most_in_all)

    def among(self, docs: Array) -> "Crowds":
        return self._replace(keys=self.keys.take(docs))


def best_of_crowds(scores: Array, count: int, all_crowds: Sequence[Crowds]) -> Array:
    """As `best`, with no more of any crowd than it is allowed. It changes `scores`."""
    while True:
        chosen = best(scores, count)
        if not any(_thin_out(scores, chosen, crowds) for crowds in all_crowds):
            return chosen


def _thin_out(scores: Array, chosen: Array, crowds: Crowds) -> bool:
    """Whether some crowd had too many among the chosen, and so lost all but its best."""
    chosen_keys = crowds.keys.take(chosen)
    keys, sizes = runs(np.sort(chosen_keys))
    too_large = keys[(sizes > crowds.most) & (keys != ALONE)].tolist()
    for key in too_large:
        kept = chosen[chosen_keys == key][: crowds.most]
        kept_scores = scores[kept]
        scores[crowds.keys == key] = 0
        scores[kept] = kept_scores
    return bool(too_large)


_DOC_BITS = 32


class Sessions:
    """Lays some documents out among the other visible turns of their sessions.

    A *place* is an index into `docs`, which runs through one session after another. A document
    without a session stands alone.
    """

    def __init__(self, scope: VisibleCorpus, members: Array) -> None:
        corpus = scope.corpus
        self._sessions = corpus["session"]
        wanted = np.zeros(len(corpus.sessions.names), bool)
        wanted[self._sessions[members]] = True
        wanted[NOBODY] = False
        chosen = wanted.take(self._sessions) & scope.docs
        chosen[members] = True
        self._keys: Array = np.sort(self._key(chosen.nonzero()[0]), kind="stable")
        self.docs: Array = self._keys & (1 << _DOC_BITS) - 1
        _, sizes = runs(self._keys >> _DOC_BITS)
        self._ends: Array = np.cumsum(sizes)
        self._starts: Array = self._ends - sizes
        by_assistant = corpus["traits"].take(self.docs) & BY_ASSISTANT > 0
        self._voices: Array = corpus["actor"].take(self.docs) * 2 + by_assistant

    def places(self, docs: Array) -> Array:
        return self._keys.searchsorted(self._key(docs))

    def starts(self, places: Array) -> Array:
        """The place at which each one's session begins."""
        return self._starts.take(self._session(places))

    def around(self, places: Array, steps: Array) -> tuple[Array, Array]:
        """For each step and place, the place that far on, and whether the session has it."""
        session = self._session(places)
        others = places + steps[:, None]
        exists = (others >= self._starts.take(session)) & (others < self._ends.take(session))
        return np.where(exists, others, places), exists

    def highest(self, values: Array, places: Array) -> Array:
        """Given a value for every document, the highest in the session of each place."""
        return np.maximum.reduceat(values.take(self.docs), self._starts).take(self._session(places))

    def in_dialogue(self, places: Array) -> Array:
        """Whether more than one voice speaks in the session of each place."""
        lowest = np.minimum.reduceat(self._voices, self._starts)
        mixed: Array = lowest != np.maximum.reduceat(self._voices, self._starts)
        return mixed.take(self._session(places))

    def _session(self, places: Array) -> Array:
        return self._ends.searchsorted(places, side="right")

    def _key(self, docs: Array) -> Array:
        sessions = self._sessions.take(docs).astype(np.int64)
        keys: Array = np.where(sessions == NOBODY, -1 - docs, sessions) << _DOC_BITS | docs
        return keys


SEEDS = 100
# The turns that join a seed: what led to it, the reply, and what its speaker said next.
COMPANIONS = np.array([-1, 0, 1, 2])
REACH = 4


class Shortlist:
    """Each array has one entry for each of `docs`, which are in order."""

    def __init__(self, evidence: FirstPass, sessions: Sessions, docs: Array) -> None:
        self.evidence = evidence
        self.sessions = sessions
        self.docs = docs
        self.places = sessions.places(docs)
        self._near, self._exists = sessions.around(self.places, np.arange(-REACH, REACH + 1))
        self.passages = evidence.scope.best_passages(evidence.passage_scores, docs)
        self.in_dialogue = sessions.in_dialogue(self.places)
        self._turns: Array = sessions.docs.take(self._near)
        self._held = self._held_nearby()

    def turn(self, step: int) -> Array:
        """The document that many turns on, or the document itself where there is none."""
        docs: Array = self._turns[REACH + step]
        return docs

    def has_turn(self, step: int) -> Array:
        exists: Array = self._exists[REACH + step]
        return exists

    def has(self, trait: int, step: int = 0) -> Array:
        traits = self.evidence.scope.corpus["traits"].take(self.turn(step))
        found: Array = (traits & trait > 0) & self.has_turn(step)
        return found

    def held(self, first: int = 0, last: int = 0) -> Array:
        """The query's terms that the turns from `first` to `last` hold between them, as bits."""
        bits: Array = np.bitwise_or.reduce(self._held[REACH + first : REACH + last + 1])
        return bits

    def _held_nearby(self) -> Array:
        # A long text holds every common word somewhere, so only its best passage counts.
        keywords, places = self.evidence.keywords, distinct(self._near.ravel())
        passages = self.evidence.scope.best_passages(keywords.scores, self.sessions.docs[places])
        by_place = np.zeros(len(self.sessions.docs), np.uint32)
        by_place[places] = keywords.held.take(passages)
        return by_place.take(self._near)


def around(evidence: FirstPass, seeds: Array) -> Shortlist:
    """The seeds, each with its companions."""
    sessions = Sessions(evidence.scope, seeds)
    places, _ = sessions.around(sessions.places(seeds), COMPANIONS)
    return Shortlist(evidence, sessions, distinct(sessions.docs.take(places.ravel())))
