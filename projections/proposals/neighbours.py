"""Which earlier records is a stretch most likely to update or restate?"""

from collections.abc import Sequence

import numpy as np

from mnemolog.domain.change.exchange import Exchange
from mnemolog.projections.change.conversation import Conversation
from mnemolog.projections.change.texts import TOPIC_TERMS
from mnemolog.projections.search.index.arrays import Array
from mnemolog.projections.search.index.vectors import cosines

_PER_EXCHANGE = 16
_MOST_TERMS = 40
# What each adds to a record's cosine with an exchange.
_FOR_WORDS = 0.2
_FOR_TOPIC = 0.25
_FOR_RECENCY = 0.02
_PER_RANK = -0.015
"""So that a subject which the space is full of leaves room for the others."""
_MOST_RARITY = 2


def neighbours(conversation: Conversation, docs: Sequence[int], earlier: Array) -> list[int]:
    """Of the documents under the mask `earlier`, the nearest to any of `docs`, the best first."""
    candidates = earlier.nonzero()[0]
    best: dict[int, float] = {}
    exchanges = dict.fromkeys(filter(None, map(conversation.exchange, docs)))
    for exchange in exchanges if len(candidates) else ():
        scores = _nearness(conversation, exchange)[candidates]
        is_near = scores > 0
        scores += _FOR_RECENCY * np.linspace(0, 1, len(candidates))
        scores[~is_near] = 0
        most = min(_PER_EXCHANGE, len(scores))
        nearest = np.argpartition(-scores, most - 1)[:most]
        for rank, place in enumerate(nearest[np.argsort(-scores[nearest])].tolist()):
            if is_near[place]:
                doc, score = int(candidates[place]), float(scores[place]) + _PER_RANK * rank
                best[doc] = max(score, best.get(doc, score))
    return sorted(best, key=lambda doc: (-round(best[doc], 4), -doc))


def _nearness(conversation: Conversation, exchange: Exchange) -> Array:
    """For every document, by its vector, its rare words and its topic."""
    count = len(conversation.view.documents)
    longest = sorted(exchange.whole.terms, key=lambda term: (-len(term), term))[:_MOST_TERMS]
    shared = conversation.shared_rarity(longest)
    on_topic = np.zeros(count)
    known_terms = conversation.view.documents.index.corpus.terms.numbers
    for topic in exchange.whole.topics:
        for term in TOPIC_TERMS[topic]:
            if term in known_terms:
                on_topic[conversation.using(term)] = 1
    by_words = _FOR_WORDS * np.minimum(shared, _MOST_RARITY) + _FOR_TOPIC * on_topic
    nearness: Array = by_words + _best_cosines(conversation, exchange)
    return nearness


def _best_cosines(conversation: Conversation, exchange: Exchange) -> Array:
    index = conversation.view.documents.index
    best = np.zeros(len(conversation.view.documents), np.float32)
    if exchange.vector is None or exchange.turn.vectors is None:
        return best
    count = index.corpus.passage_count
    rows, inverse = index.vectors.rows[:count], index.vectors.inverse[:count]
    for direction in (exchange.vector, *exchange.turn.vectors):
        np.maximum.at(best, index.corpus["doc"], cosines(rows, inverse, direction))
    return best
