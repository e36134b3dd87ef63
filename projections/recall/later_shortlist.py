"""The few hundred passages among which the changes of some exchanges are looked for.

One scan of the vectors picks them, so the rest of the work does not grow with the space.
"""

from collections.abc import Sequence

import numpy as np

from mnemolog.domain.change.exchange import Exchange, Vectors, unit
from mnemolog.domain.change.pair import Nearness
from mnemolog.domain.change.wording import Wording
from mnemolog.projections.recall.conversation import Conversation
from mnemolog.projections.recall.ranking.visible import VisibleCorpus
from mnemolog.projections.recall.texts import TOPIC_TERMS
from mnemolog.projections.state.index.arrays import Array
from mnemolog.projections.state.index.vectors import cosines

_PASSAGES = 192
_KEY_TERMS = 6
_USES_OF_A_TERM = 16
"""Of the documents that share a term with an exchange, only this many of the latest count."""
_COMMON_TERM = 200
"""With vectors to go by, the uses of a commoner term are not worth looking up."""
_TOPIC_RARITY = 1.5
_USUAL_COSINE = 0.12
"""Between unrelated turns, with the embedder that the weights were fitted on."""
# What each adds to a candidate's promise, beside its cosine with the exchange.
_FOR_QUERY = 0.5
_FOR_WORDS = 0.1
_FOR_STATING = 0.25


class LaterShortlist:
    """Passages near the query or the exchanges, and those that share rare words with them."""

    def __init__(
        self,
        conversation: Conversation,
        exchanges: Sequence[Exchange],
        query: Wording,
        direction: Vectors | None,
    ) -> None:
        self._conversation = conversation
        self._query = query
        self._sharing: dict[int, dict[int, float]] = {}
        self._cosines: dict[int, Array] = {}
        self._floor = _USUAL_COSINE
        documents = conversation.view.documents
        corpus, vectors = documents.index.corpus, documents.index.vectors
        rows = {*self._nearest(exchanges, direction).tolist()}
        for exchange in exchanges:
            rows.update(corpus["first_passage"].take(list(self._shared_words(exchange))).tolist())
        passages = np.array(sorted(rows), np.intp)
        self.docs: Array = corpus["doc"].take(passages)
        self._times: Array = documents["at"].take(self.docs)
        self.vectors: Vectors = np.zeros((len(passages), 0), np.float32)
        if conversation.with_vectors:
            inverse = vectors.inverse.take(passages).astype(np.float32)
            self.vectors = vectors.rows[passages] * inverse[:, None]
        self._direction = direction
        self._to_query = np.zeros(len(passages)) if direction is None else self.vectors @ direction
        self._promise = _FOR_QUERY * self._to_query

    def favour(self, stating: Array) -> None:
        """Prefer passages as candidates by how surely each states a value."""
        self._promise = self._promise + _FOR_STATING * stating

    def calibrate(self) -> None:
        """Read cosines on the scale that the weights know. Some embedders find all texts alike."""
        mean = self.vectors.mean(axis=0)
        self._floor = min(float(mean @ mean), 0.95)

    def later_docs(self, exchange: Exchange, most: int) -> list[int]:
        """The documents after an exchange that are likeliest to bear on it, the best first."""
        promise = self._promise.copy()
        if exchange.vector is not None:
            promise += self._to(exchange)
        shared = self._shared_words(exchange)
        words = np.zeros(len(self.docs))
        if shared and len(self.docs):
            sharing = np.fromiter(shared, np.intp, len(shared))
            places = np.minimum(self.docs.searchsorted(sharing), len(self.docs) - 1)
            listed = self.docs[places] == sharing
            words[places[listed]] = np.fromiter(shared.values(), float, len(shared))[listed]
        promise += _FOR_WORDS * np.minimum(words, 3)
        later = self._after(exchange)
        if exchange.vector is None:
            later &= words > 0
        places = later.nonzero()[0]
        best = places[np.argsort(-promise[places], kind="stable")[:most]]
        docs: list[int] = self.docs[best].tolist()
        return docs

    def nearness(self, earlier: Exchange, later: Exchange) -> Nearness | None:
        if earlier.vectors is None or later.vectors is None:
            return None
        assert earlier.vector is not None
        assert later.vector is not None
        scaled, passages = self._scaled, earlier.vectors @ later.vectors.T
        to_later = float((later.vectors @ earlier.vector).max())
        to_earlier = float((earlier.vectors @ later.vector).max())
        rival_of_later = self._to(earlier).max(initial=to_later)
        before, from_later = ~self._after(later), self._to(later)
        rival_of_earlier = from_later[before].max(initial=to_earlier)
        # Other values of the same thing are near both, and explain nothing away.
        unrelated = before & (np.abs(self._to(earlier)) < 0.8 * to_earlier)
        found = Nearness(
            exchanges=scaled(earlier.vector @ later.vector),
            turns=scaled(passages[0, 0]),
            passages=scaled(passages.max()),
            below_earlier_best=scaled(rival_of_later) - scaled(to_later),
            below_later_best=scaled(rival_of_earlier) - scaled(to_earlier),
            below_unrelated=scaled(from_later[unrelated].max(initial=to_earlier))
            - scaled(to_earlier),
        )
        if self._direction is None:
            return found
        later_to_query = (later.vectors @ self._direction).max()
        return found._replace(
            earlier_to_query=scaled((earlier.vectors @ self._direction).max()),
            later_to_query=scaled(later_to_query),
            best_to_query=scaled(self._to_query.max()),
            nearer_to_query=int(np.count_nonzero(self._to_query > later_to_query + 1e-4)),
        )

    def _scaled(self, cosine: float | Array) -> float:
        """Rounded, so that the order in which a processor adds does not sway a score."""
        above_floor = (float(cosine) - self._floor) / (1 - self._floor)
        return round(_USUAL_COSINE + above_floor * (1 - _USUAL_COSINE), 4)

    def _to(self, exchange: Exchange) -> Array:
        """Each passage's cosine with an exchange, or -1 for its own."""
        first = exchange.docs[0]
        if first not in self._cosines:
            assert exchange.vector is not None
            found = self._cosines[first] = self.vectors @ exchange.vector
            for doc in exchange.docs:
                found[self.docs == doc] = -1
        return self._cosines[first]

    def _after(self, exchange: Exchange) -> Array:
        at = exchange.author.at
        same_moment = (self._times == at) & (self.docs > exchange.docs[0])
        after: Array = (self._times > at) | same_moment
        return after

    def _nearest(self, exchanges: Sequence[Exchange], direction: Vectors | None) -> Array:
        conversation = self._conversation
        index = conversation.view.documents.index
        known = [exchange.vector for exchange in exchanges if exchange.vector is not None]
        if not known:
            return np.zeros(0, np.intp)
        count = index.corpus.passage_count
        visible = VisibleCorpus(index.corpus, conversation.scope.mask).passages
        if np.count_nonzero(visible) <= _PASSAGES:
            return visible.nonzero()[0]
        centre = unit(np.sum([each / rank for rank, each in enumerate(known, 1)], axis=0))
        if direction is not None:
            centre = centre + direction
        found = cosines(index.vectors.rows[:count], index.vectors.inverse[:count], centre)
        found[~visible] = -2
        # By a bar and not by a count, so that hidden passages cannot decide a tie.
        bar = np.partition(found, -_PASSAGES)[-_PASSAGES]
        nearest: Array = (found >= bar).nonzero()[0][-2 * _PASSAGES :]
        return nearest

    def _shared_words(self, exchange: Exchange) -> dict[int, float]:
        """For documents that share key words or a topic with it, how rare those are."""
        first, conversation = exchange.docs[0], self._conversation
        if first in self._sharing:
            return self._sharing[first]
        shared = self._sharing[first] = {}
        for term in _key_terms(exchange.whole, self._query):
            if exchange.vector is not None and len(conversation.using(term)) > _COMMON_TERM:
                continue
            rarity = conversation.rarity([term])
            for doc in set(conversation.using(term)[-_USES_OF_A_TERM:].tolist()):
                shared[doc] = shared.get(doc, 0) + rarity
        known_terms = conversation.view.documents.index.corpus.terms.numbers
        on_topic = set()
        for topic in exchange.whole.topics:
            for term in TOPIC_TERMS[topic]:
                if term in known_terms:
                    on_topic.update(conversation.using(term)[-_USES_OF_A_TERM:].tolist())
        for doc in sorted(on_topic)[-_USES_OF_A_TERM:]:
            shared[doc] = shared.get(doc, 0) + _TOPIC_RARITY
        return shared


def _key_terms(wording: Wording, query: Wording) -> list[str]:
    """First those that were asked about, then names, then what a value is of, then long words."""

    def order(term: str) -> tuple[bool, bool, bool, int, str]:
        valued = term in wording.measured or term in wording.subject
        return term not in query.terms, term not in wording.names, not valued, -len(term), term

    return sorted(wording.terms, key=order)[:_KEY_TERMS]
