"""Which much older records are worth comparing with a statement?

It asks only the search index, so no text is read for the many that are not.
"""

import numpy as np

from mnemolog.domain.change.exchange import ServedTurn, unit
from mnemolog.projections.change.conversation import Conversation
from mnemolog.projections.search.index.arrays import Array
from mnemolog.projections.search.index.vectors import cosines

_NEAREST = 2


def nearest_before(conversation: Conversation, turn: ServedTurn, end: int) -> list[int]:
    """Of the documents before `end` by the turn's speaker, the nearest in meaning or in words."""
    documents = conversation.view.documents
    actors, memories = documents.index.corpus["actor"], documents["memory"]
    is_open = conversation.scope.mask[:end] & (actors[:end] == actors[turn.doc])
    docs = (is_open & (memories[:end] != memories[turn.doc])).nonzero()[0]
    nearness = _nearness(conversation, turn, docs)
    best = np.argsort(-nearness, kind="stable")[:_NEAREST]
    found: list[int] = docs[best[nearness[best] > 0]].tolist()
    return found


def _nearness(conversation: Conversation, turn: ServedTurn, docs: Array) -> Array:
    index = conversation.view.documents.index
    if turn.vectors is not None and len(docs):
        rows = index.corpus["first_passage"].take(docs)
        direction = unit(turn.vectors.sum(axis=0))
        return cosines(index.vectors.rows[rows], index.vectors.inverse[rows], direction)
    return conversation.shared_rarity(sorted(turn.text.whole.terms)).take(docs)
