"""Judges whether a document has anything to do with a query, on a scale that all queries share."""

import math

import numpy as np

from mnemolog.domain.language.terms import stem
from mnemolog.projections.recall.ranking.first_pass import (
    ABSENT,
    HIGHEST_UNRELATED,
    FirstPass,
    Meaning,
    rarity,
)
from mnemolog.projections.recall.ranking.query import Query
from mnemolog.projections.recall.ranking.question import FEWEST_RECORDS, NEARLY_ALL
from mnemolog.projections.recall.ranking.shortlist import Shortlist
from mnemolog.projections.state.index import document
from mnemolog.projections.state.index.arrays import Array

RELEVANT_FROM = 0.25
# The more passages there are, the better the best of them matches by chance. So one of the
# leaders must clear a higher bar before the query is taken to be about this space at all.
LEADERS = 30
BAR_PER_DOUBLING = 0.01
HIGHEST_BAR = 0.35
# Words that are only spelt alike, as "boiler" and "boiling" are, come nearly this close.
LOWEST_BAR_WITHOUT_WORDS = 0.31
# The bar is up to this much lower for a question that the encoder takes to be about the asker's
# own affairs, and as much higher for one of general knowledge.
PERSONAL_SHIFT = 0.1
# With another encoder, "I" or "my" is the only sign of that.
PERSONAL_BAR = RELEVANT_FROM
# Once a leader has cleared it, the bar for the rest lies between these shares of the best.
FAR_BEHIND_THE_BEST, NEARLY_THE_BEST = 0.3, 0.7
LOWEST_BAR = 0.2
ABOVE_THE_USUAL = 0.22
HIGHEST_BAR_FOR_THE_REST = 0.45
# However long the query, matching this many rare words is matching all of it.
ENOUGH_WORDS = 3.5
# What is left of the weight of a word that nearly every record has.
COMMON_WORD_SHARE = 0.1
SURE_COSINE = 0.92
# Where there is a cosine, it says more than the words do.
COSINE_SHARE = 0.7
WORD_SHARE = 0.42
# Words count in full from this share on, since identifiers and rare names embed badly.
WORDS_SUFFICE = 0.6
# What a turn keeps of the relevance of the turn that many steps away.
INHERITED = {-1: 0.9, -2: 0.7, 1: 0.7}
# For a document from the very day, or by the very speaker, that the query asks about.
CIRCUMSTANTIAL = 0.5
_CLOSE_FIT = 0.5


class Relevance:
    """The bar for one query, which its best matches settle."""

    def __init__(self, found: Shortlist, ranked: Array) -> None:
        self._found = found
        self._values = _values(found)
        bar, without_words = _bars(found.evidence)
        clears = self._values[1] >= np.where(found.held(-1, 0) > 0, bar, without_words)
        leaders = ranked[:LEADERS]
        self._bar = without_words
        if clears[leaders].any():
            best = self._values[1][leaders].max()
            lowest, highest = FAR_BEHIND_THE_BEST * best, max(NEARLY_THE_BEST * best, LOWEST_BAR)
            self._bar = min(max(_bar_for_the_rest(found.evidence), lowest), highest)

    def of(self, found: Shortlist) -> tuple[Array, Array]:
        """For each document, a value from 0 to 1, and whether it is enough."""
        values, strongest = self._values if found is self._found else _values(found)
        return values, strongest >= self._bar


def _values(found: Shortlist) -> tuple[Array, Array]:
    evidence, steps = found.evidence, [0, *INHERITED]
    docs = np.concatenate([found.turn(step) for step in steps])
    held = np.concatenate([found.held(step, step) for step in steps])
    own, *others = _own(evidence, docs, held).reshape(len(steps), -1)
    values = np.maximum(own, _circumstantial(evidence, found.docs))
    strongest = values
    for (step, share), other in zip(INHERITED.items(), others, strict=True):
        linked = other * _follows(found, step)
        values = np.maximum(values, share * linked)
        # A reply is as fit for a prompt as what it replies to.
        strongest = np.maximum(strongest, linked if step == -1 else values)
    return values, strongest


def _bars(evidence: FirstPass) -> tuple[float, float]:
    """What a leader must clear if it has a word of the query, and if it has none."""
    doublings = math.log2(evidence.scope.passage_count)
    bar = min(RELEVANT_FROM + BAR_PER_DOUBLING * doublings, HIGHEST_BAR)
    bars, head = (bar, max(bar, LOWEST_BAR_WITHOUT_WORDS)), evidence.question.heads.get("personal")
    if head and evidence.meaning:
        score = float(np.dot(head.weights, evidence.meaning.direction)) + head.bias
        shift = PERSONAL_SHIFT * math.tanh(score / 2)
        return bars[0] - shift, bars[1] - shift
    return bars if evidence.query.of_assistant is None else (PERSONAL_BAR, PERSONAL_BAR)


def _bar_for_the_rest(evidence: FirstPass) -> float:
    """In a space on one subject, such as a shop's chats, every record is fairly near.

    A list keeps the low bar, since what it leaves out is not counted as missing.
    """
    meaning = evidence.meaning
    if meaning is None or meaning.count < LEADERS or evidence.query.wants_all:
        return RELEVANT_FROM
    usual = float(_nearness(np.array(meaning.mean), _floor(meaning, evidence.query)))
    return max(RELEVANT_FROM, min(usual + ABOVE_THE_USUAL, HIGHEST_BAR_FOR_THE_REST))


def _nearness(cosine: Array, floor: float) -> Array:
    nearness: Array = np.maximum(cosine - floor, 0) / max(SURE_COSINE - floor, (1 - floor) / 2)
    return nearness


def _follows(found: Shortlist, step: int) -> Array:
    """Notes that merely share a session do not continue each other."""
    linked = found.in_dialogue | (found.has(document.ASKS, -1) if step == -1 else False)
    if step == -2:  # After an assistant's reply, people go on to anything at all.
        linked &= ~found.has(document.BY_ASSISTANT, -1)
    follows: Array = linked & found.has_turn(step)
    return follows


def _own(evidence: FirstPass, docs: Array, held: Array) -> Array:
    share = _matched_share(evidence, docs, held)
    if evidence.meaning is None:
        return share
    cosine = evidence.scope.best_within(evidence.meaning.cosines, docs)
    floor = _floor(evidence.meaning, evidence.query)
    nearness = _nearness(cosine, floor)
    # The nearer that an embedder puts unrelated texts, the more is left for the words to say.
    blended = COSINE_SHARE * nearness + (WORD_SHARE + (1 - WORD_SHARE) * floor) * share
    both = np.maximum(np.maximum(blended, nearness), share * (share >= WORDS_SUFFICE))
    return np.where(cosine == ABSENT, share, np.minimum(both, 1))


def _floor(meaning: Meaning, query: Query) -> float:
    """The cosine that says nothing. An English model finds any two Swedish texts alike."""
    if query.is_english or meaning.count < FEWEST_RECORDS:
        return meaning.unrelated
    known = meaning.cosines[meaning.embedded]
    middle = (len(known) - 1) // 2
    usual = float(np.partition(known, middle)[middle])
    return min(max(meaning.unrelated, usual), HIGHEST_UNRELATED)


def _matched_share(evidence: FirstPass, docs: Array, held: Array) -> Array:
    """The share of the query's weight that is held. Words that the space lacks count too."""
    query, keywords, passages = evidence.query, evidence.keywords, evidence.scope.passage_count
    if not (query.topic or query.people or query.periods):
        return np.zeros(len(docs))
    weights = keywords.weights | dict.fromkeys(query.incidental, 0.0)
    most = max(NEARLY_ALL * passages, FEWEST_RECORDS)
    common = {term.text for term in keywords.terms if len(term.passages) >= most}
    if not (query.wants_all or query.topic <= common):
        weights |= {term: weights[term] * COMMON_WORD_SHARE for term in common}
    total = np.full(len(docs), sum(weights.values()), float)
    for person in query.people:
        # Nobody says their own name, so it is not missing from what they said.
        name = {stem(word) for word in person.name}
        unsaid = person.spoke[docs] & (held & keywords.bits(name) == 0)
        total -= unsaid * sum(weights.get(term, 0) for term in sorted(name))
    enough = ENOUGH_WORDS * rarity(1, passages)
    share: Array = np.minimum(keywords.weight_of(held, weights) / np.clip(total, 1e-9, enough), 1)
    return share


def _circumstantial(evidence: FirstPass, docs: Array) -> Array:
    """For a query about a date, a speaker or all that a filter lets by, and not much else."""
    query, timing = evidence.query, evidence.timing
    fits = np.zeros(len(docs), bool)
    if query.wants_all and evidence.question.is_filtered:
        fits |= True
    elif timing and (query.spells_out_date or not query.topic):
        names_a_day = all(first == last for first, last in query.periods)
        if names_a_day or not query.topic:
            fits = (timing.mentioned[docs] >= _CLOSE_FIT) | (timing.said[docs] == 1)
    elif not query.topic:
        for person in query.people:
            fits |= person.spoke[docs]
    return fits * CIRCUMSTANTIAL
