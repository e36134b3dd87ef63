"""Finds the later statement that probably changes an earlier one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mnemolog.domain.change import model
from mnemolog.domain.change.exchange import Exchange
from mnemolog.domain.change.model import Mode
from mnemolog.domain.change.pair import CHANGE_CUES, Pair, may_change
from mnemolog.domain.memory.twins import copy_key
from mnemolog.projections.queries.link_listing import is_explained, is_settled
from mnemolog.projections.recall.conversation import Conversation
from mnemolog.projections.recall.later_shortlist import LaterShortlist
from mnemolog.projections.state.index.arrays import Array
from mnemolog.projections.state.record import StoredRecord
from mnemolog.projections.state.view import View

LARGE_SCOPE = 2000
"""Among more records than this, less is compared, so that a search stays quick."""
_CANDIDATES = 6
"""How many later exchanges one exchange is compared with."""
SMALL_SCOPE = 24
"""Among more records than this, a pair needs some sign of a change before it is read."""
_ENOUGH_TO_CALIBRATE = 24
_OWN_WORDS = 0.8
"""The share of terms from which a query only repeats a turn."""
_NEARLY_AS_LIKELY = 0.8
_LONGEST_QUERY = 1000


class LikelyChange(NamedTuple):
    """A later record that probably changes an earlier one."""

    earlier: StoredRecord
    later: StoredRecord
    """Both are the turns of their exchanges."""
    score: float
    why: dict[str, float]
    pair: Pair


class Detector:
    """Judges the exchanges of some documents, for one query or none.

    Args:
        conversation: The records in scope.
        docs: The documents that will be asked about, the most important first.
        embedder: The name of the embedder that made the vectors.
        query: Where a record says several things, the part that this is about is judged.
        vector: The query's vector.
    """

    def __init__(
        self,
        conversation: Conversation,
        docs: Sequence[int],
        embedder: str | None,
        query: str = "",
        vector: Array | None = None,
    ) -> None:
        self.conversation = conversation
        self._model = model.FITTED
        self._query = conversation.read(query[:_LONGEST_QUERY]).whole
        is_large = conversation.size > LARGE_SCOPE
        self._most_compared = _CANDIDATES // 2 if is_large else _CANDIDATES
        self._changes: dict[int, list[LikelyChange]] = {}
        direction = None
        if conversation.with_vectors and vector is not None:
            direction = conversation.view.documents.index.vectors.direction(vector)
        self._was_asked = bool(query) and (direction is not None or not conversation.with_vectors)
        exchanges = [each for each in map(conversation.exchange, docs) if each]
        direction = None if direction is None else direction.astype(np.float32)
        self._shortlist = LaterShortlist(conversation, exchanges, self._query, direction)
        self._mode = self._choose_mode(embedder)

    def change(self, exchange: Exchange) -> LikelyChange | None:
        """Of the likely changes of an exchange, the latest that is about as likely as any."""
        found = [each for each in self._possible(exchange) if self._is_likely(each)]
        enough = _NEARLY_AS_LIKELY * max((each.score for each in found), default=0)
        return max((each for each in found if each.score >= enough), key=_lateness, default=None)

    def _is_likely(self, change: LikelyChange) -> bool:
        explained = is_explained(self.conversation.view, change.later)
        return change.score >= (model.LIKELY_IF_EXPLAINED if explained else model.LIKELY)

    def _possible(self, exchange: Exchange) -> list[LikelyChange]:
        first, record = exchange.docs[0], self.conversation.record
        if first not in self._changes:
            found = self._changes[first] = []
            for pair in self.pairs(exchange):
                mode = self._mode if pair.nearness else "words"
                if judgement := self._model.judge(pair, mode):
                    later = record(pair.new.exchange.docs[0])
                    found.append(LikelyChange(record(first), later, *judgement, pair))
        return self._changes[first]

    def pairs(self, earlier: Exchange) -> Iterator[Pair]:
        """The exchange beside each of the later ones that are worth comparing it with."""
        conversation, seen = self.conversation, {earlier.docs[0]}
        asked = self._was_asked and not self._repeats(earlier)
        record = conversation.record(earlier.docs[0])
        for later in self._candidates(earlier):
            if later.docs[0] in seen or not _is_later(earlier, later):
                continue
            seen.add(later.docs[0])
            other = conversation.record(later.docs[0])
            if _is_open(conversation.view, record, other) and may_change(earlier, later):
                nearness = None
                if self._mode != "words":
                    nearness = self._shortlist.nearness(earlier, later)
                yield Pair(earlier, later, conversation, self._query, nearness, asked=asked)
            if len(seen) > self._most_compared:
                return

    def _candidates(self, earlier: Exchange) -> Iterator[Exchange]:
        if answer := self._answer_to(earlier):
            yield answer
        conversation, passed_over = self.conversation, 0
        for doc in self._shortlist.later_docs(earlier, 3 * _CANDIDATES):
            if conversation.size > SMALL_SCOPE and not conversation.may_change(earlier, doc):
                passed_over += 1
                if passed_over == _CANDIDATES:
                    return
            elif later := conversation.exchange(doc):
                yield later
                # "No, it's Anju" shares no word with what it changes, but the question before does.
                was_asked = later.reply_asks.terms & earlier.whole.terms
                if was_asked and (answer := self._answer_to(later)):
                    yield answer

    def _answer_to(self, exchange: Exchange) -> Exchange | None:
        """The next exchange, if it answers this one's question or speaks of a change."""
        conversation = self.conversation
        doc = conversation.next_turn(exchange)
        if doc is None or not (exchange.replies or conversation.may_change(exchange, doc)):
            return None
        after = conversation.exchange(doc)
        is_answer = after and (after.question.terms or after.whole.cues & CHANGE_CUES)
        return after if is_answer else None

    def _repeats(self, exchange: Exchange) -> bool:
        """Whether the query only says again what the turn says."""
        own, query = exchange.turn.text.whole, self._query
        if own.values != query.values or ("tells" in own.cues) != ("tells" in query.cues):
            return False
        return len(own.terms & query.terms) >= _OWN_WORDS * len(own.terms | query.terms)

    def _choose_mode(self, embedder: str | None) -> Mode:
        vectors = self._shortlist.vectors
        if not self.conversation.with_vectors:
            return "words"
        if self._model.reads(embedder, vectors.shape[1]):
            self._shortlist.favour(self._model.probe(vectors)[:, 0])
            return "probes"
        if len(vectors) < _ENOUGH_TO_CALIBRATE:
            return "words"
        self._shortlist.calibrate()
        return "cosines"


def _is_open(view: View, earlier: StoredRecord, later: StoredRecord) -> bool:
    """Whether nothing certain has already said how the later record bears on the earlier."""
    if _is_a_copy(earlier, later) or is_settled(view, later, earlier) or view.disputed(later):
        return False
    # A caller who gives the facts of both knows better than the detector.
    return not (earlier.facts and later.facts)


def _is_a_copy(one: StoredRecord, other: StoredRecord) -> bool:
    """Whether they are twins, or one message logged at two times."""
    if one.memory == other.memory:
        return True
    return ":" in one.text and copy_key(one.text) == copy_key(other.text) != ""


def _is_later(earlier: Exchange, later: Exchange) -> bool:
    return (later.author.at, later.docs[0]) > (earlier.author.at, earlier.docs[0])


def _lateness(change: LikelyChange) -> tuple[int, int]:
    later = change.pair.new.exchange
    return later.author.at, later.docs[0]
