"""Judges whether a document has anything to do with a query, on a scale that all queries share."""

import numpy as np

from mnemolog.projections.search import traits
from mnemolog.projections.search.arrays import Array
from mnemolog.projections.search.keywords import rarity
from mnemolog.projections.search.meaning import ABSENT
from mnemolog.projections.search.shortlist import Shortlist
from mnemolog.projections.search.words import stem

RELEVANT_FROM = 0.25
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


def relevance(found: Shortlist) -> tuple[Array, Array]:
    """Each document's relevance from 0 to 1, and whether that is enough for a prompt."""
    values = np.maximum(_own(found, 0), _circumstantial(found))
    follows_on = found.in_dialogue | found.has(traits.ASKS, -1)
    replies = np.zeros(len(values), bool)
    for step, share in INHERITED.items():
        linked = found.has_turn(step) & (follows_on if step == -1 else found.in_dialogue)
        if linked.any():
            other = _own(found, step) * linked
            values = np.maximum(values, share * other)
            replies |= (other >= RELEVANT_FROM) & (step == -1)
    return values, replies | (values >= RELEVANT_FROM)


def _own(found: Shortlist, step: int) -> Array:
    share, meaning = _matched_share(found, step), found.evidence.meaning
    if meaning is None:
        return share
    cosine = found.highest(meaning.cosines, step).astype(np.float64)
    blended = COSINE_SHARE * cosine + (1 - COSINE_SHARE) * share
    both = np.maximum(np.maximum(blended, cosine), share * (share >= WORDS_SUFFICE))
    return np.where(cosine == ABSENT, share, np.clip(both, 0, 1))


def _matched_share(found: Shortlist, step: int) -> Array:
    """The share of the query's weight that is held. Words that the space lacks count too."""
    query, keywords = found.evidence.query, found.evidence.keywords
    if not (query.topic or query.people or query.periods):
        return np.zeros(len(found.docs))
    total = np.full(len(found.docs), sum(keywords.weights.values()))
    held = found.held(step, step)
    for person in query.people:
        # Nobody says their own name, so it is not missing from what they said.
        name = {stem(word) for word in person.name}
        unsaid = person.spoke.take(found.turn(step)) & (held & keywords.bits(name) == 0)
        total -= unsaid * sum(keywords.weights.get(term, 0) for term in sorted(name))
    enough = ENOUGH_WORDS * rarity(1, found.evidence.scope.passage_count)
    share: Array = keywords.weight_of(held) / np.clip(total, 1e-9, enough)
    return np.minimum(share, 1)


def _circumstantial(found: Shortlist) -> Array:
    """For a query that asks about a date or a speaker and not much else."""
    query, timing = found.evidence.query, found.evidence.timing
    fits = np.zeros(len(found.docs), bool)
    if timing and (query.spells_out_date or not query.topic):
        fits = timing.mentioned.take(found.docs) >= _CLOSE_FIT
        fits |= (timing.said.take(found.docs) == 1) & (not query.topic or _names_a_day(found))
    elif not query.topic:
        for person in query.people:
            fits |= person.spoke.take(found.docs)
    return fits * CIRCUMSTANTIAL


def _names_a_day(found: Shortlist) -> bool:
    return all(first == last for first, last in found.evidence.query.periods)
