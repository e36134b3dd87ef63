"""Judges whether a document has anything to do with a query, on a scale that all queries share."""

import math

import numpy as np

from mnemolog.domain.language.terms import stem
from mnemolog.projections.recall.ranking.first_pass import ABSENT, FirstPass, rarity
from mnemolog.projections.recall.ranking.shortlist import Shortlist
from mnemolog.projections.state.index import document
from mnemolog.projections.state.index.arrays import Array

RELEVANT_FROM = 0.25
# The more passages there are, the better the best of them matches by chance. So one of the
# leaders must clear a higher bar before the query is taken to be about this space at all.
LEADERS = 30
BAR_PER_DOUBLING = 0.01
HIGHEST_BAR = 0.35
# Words that are only spelt alike, as "boiler" and "boiling" are, give a cosine of nearly this.
LOWEST_BAR_WITH_VECTORS = 0.3
# However long the query, matching this many rare words is matching all of it.
ENOUGH_WORDS = 3.5
# Where there is a cosine, it says more than the words do.
COSINE_SHARE = 0.7
# Words count in full from this share on, since identifiers and rare names embed badly.
WORDS_SUFFICE = 0.6
# What a turn keeps of the relevance of the turn that many steps away.
INHERITED = {-1: 0.9, -2: 0.7, 1: 0.7}
# For a document from the very day, or by the very speaker, that the query asks about.
CIRCUMSTANTIAL = 0.5
_CLOSE_FIT = 0.5


def relevance(found: Shortlist, ranked: Array) -> tuple[Array, Array]:
    """For these rows of the shortlist, best first: a value from 0 to 1, and if it is enough."""
    evidence, steps = found.evidence, [0, *INHERITED]
    docs = np.concatenate([found.turn(step)[ranked] for step in steps])
    held = np.concatenate([found.held(step, step)[ranked] for step in steps])
    own, *others = _own(evidence, docs, held).reshape(len(steps), -1)
    values = np.maximum(own, _circumstantial(evidence, found.docs[ranked]))
    strongest = values
    for (step, share), other in zip(INHERITED.items(), others, strict=True):
        linked = other * _follows(found, step)[ranked]
        values = np.maximum(values, share * linked)
        # A reply is as fit for a prompt as what it replies to.
        strongest = np.maximum(strongest, linked if step == -1 else values)
    bar = _bar(evidence.scope.passage_count)
    if evidence.meaning is not None:
        bar = max(bar, LOWEST_BAR_WITH_VECTORS)
    on_topic = strongest[:LEADERS].max(initial=0) >= bar
    return values, strongest >= (RELEVANT_FROM if on_topic else bar)


def _bar(passages: int) -> float:
    return min(RELEVANT_FROM + BAR_PER_DOUBLING * math.log2(passages), HIGHEST_BAR)


def _follows(found: Shortlist, step: int) -> Array:
    """Notes that merely share a session do not continue each other."""
    linked = found.in_dialogue | (found.has(document.ASKS, -1) if step == -1 else False)
    follows: Array = linked & found.has_turn(step)
    return follows


def _own(evidence: FirstPass, docs: Array, held: Array) -> Array:
    share = _matched_share(evidence, docs, held)
    if evidence.meaning is None:
        return share
    cosine = evidence.scope.across_passages(np.maximum, evidence.meaning.cosines, docs)
    blended = COSINE_SHARE * cosine + (1 - COSINE_SHARE) * share
    both = np.maximum(np.maximum(blended, cosine), share * (share >= WORDS_SUFFICE))
    return np.where(cosine == ABSENT, share, np.minimum(both, 1))


def _matched_share(evidence: FirstPass, docs: Array, held: Array) -> Array:
    """The share of the query's weight that is held. Words that the space lacks count too."""
    query, keywords = evidence.query, evidence.keywords
    if not (query.topic or query.people or query.periods):
        return np.zeros(len(docs))
    total = np.full(len(docs), sum(keywords.weights.values()), float)
    for person in query.people:
        # Nobody says their own name, so it is not missing from what they said.
        name = {stem(word) for word in person.name}
        unsaid = person.spoke[docs] & (held & keywords.bits(name) == 0)
        total -= unsaid * sum(keywords.weights.get(term, 0) for term in sorted(name))
    enough = ENOUGH_WORDS * rarity(1, evidence.scope.passage_count)
    share: Array = np.minimum(keywords.weight_of(held) / np.clip(total, 1e-9, enough), 1)
    return share


def _circumstantial(evidence: FirstPass, docs: Array) -> Array:
    """For a query that asks about a date or a speaker and not much else."""
    query, timing = evidence.query, evidence.timing
    fits = np.zeros(len(docs), bool)
    if timing and (query.spells_out_date or not query.topic):
        names_a_day = all(first == last for first, last in query.periods)
        if names_a_day or not query.topic:
            fits = (timing.mentioned[docs] >= _CLOSE_FIT) | (timing.said[docs] == 1)
    elif not query.topic:
        for person in query.people:
            fits |= person.spoke[docs]
    return fits * CIRCUMSTANTIAL
