"""The records in a scope, as exchanges: each turn with its replies."""

import math
from collections.abc import Iterable

import numpy as np

from mnemolog.domain.change.exchange import (
    LONGEST_REPLY,
    MOST_REPLIES,
    Exchange,
    ServedTurn,
    Speaker,
    Vectors,
)
from mnemolog.projections.queries.scope import Scope
from mnemolog.projections.recall.repeats import served
from mnemolog.projections.recall.texts import REPLY_SOURCES, sign_reader, text_reader
from mnemolog.projections.state.index.arrays import Array
from mnemolog.projections.state.record import StoredRecord

_LONGEST_RUN = 8
"""Of a longer run of replies, the rest belong to no turn."""
_REPLY_WITHIN = 600 * 10**6
"""Microseconds within which a reply follows its turn, where there is no session to go by."""
_MOST_PASSAGES = 8
_TWINS_TRIED = 20
_IMAGINED_RECORDS = 150
"""A few records say little about which words are rare, so they are judged among this many more."""


class Conversation:
    """For one read. It sees nothing outside its scope, so neither can what is judged from it."""

    def __init__(self, scope: Scope, *, with_vectors: bool) -> None:
        self.scope = scope
        self.view = view = scope.view
        self.read = text_reader(view)
        self._signs = sign_reader(view)
        self.size = max(int(np.count_nonzero(scope.mask)), 2)
        self._corpus = view.documents.index.corpus
        self._vectors = view.documents.index.vectors
        self.with_vectors = with_vectors and self._vectors.dimension is not None
        self._exchanges: dict[int, Exchange | None] = {}
        self._threads: dict[int, Array] = {}
        self._using: dict[str, Array] = {}
        self._rarities: dict[str, float] = {}

    def record(self, doc: int) -> StoredRecord:
        return self.view.record(self.view.documents.positions[doc])

    def text(self, doc: int) -> str | None:
        """What a document still says."""
        return served(self.view, self.record(doc))

    def exchange(self, doc: int) -> Exchange | None:
        """The exchange that a document in scope is part of, or None if it says nothing now."""
        if doc not in self._exchanges:
            before, members = self._around(doc)
            if members[0] not in self._exchanges:
                self._exchanges[members[0]] = self._build(before, members)
            self._exchanges[doc] = self._exchanges[members[0]]
            if self._exchanges[doc] is None and doc != members[0]:
                self._exchanges[doc] = self._build(None, [doc])
        return self._exchanges[doc]

    def may_state_a_value(self, doc: int) -> bool:
        """From a quick look at a document. Whatever an assistant read back or answered may."""
        if self._signs(self.record(doc).text).may_state_a_value:
            return True
        return any(map(self.is_short_reply, self._around(doc)[1]))

    def may_change(self, earlier: Exchange, doc: int) -> bool:
        """From a quick look at a later document, whether it is worth comparing with an exchange."""
        if earlier.replies or self.is_short_reply(doc):
            return True
        old, new = self.record(earlier.docs[0]), self.record(doc)
        if old.trusted and not new.trusted:
            return False
        signs = self._signs(old.text)
        by_another = None not in (old.speaker, new.speaker) and old.speaker != new.speaker
        if by_another and signs.personal and new.source == "user":
            return False
        return self._signs(new.text).may_change(signs)

    def is_short_reply(self, doc: int) -> bool:
        record = self.record(doc)
        return record.source in REPLY_SOURCES and len(record.text) <= LONGEST_REPLY

    def next_turn(self, exchange: Exchange) -> int | None:
        """The document that follows an exchange in its session."""
        if exchange.author.session is None:
            return None
        thread = self._threads[int(self._corpus["session"][exchange.docs[0]])]
        place = int(thread.searchsorted(exchange.docs[-1], "right"))
        return int(thread[place]) if place < len(thread) else None

    def last_twin(self, record: StoredRecord) -> int | None:
        """The document that last said this. What is said again after a change is current again."""
        documents = self.view.documents
        doc = documents.doc(record.position)
        if doc is None or len(self.view.twins.get(record.memory, ())) < 2:
            return doc
        twins = ((documents["memory"] == documents["memory"][doc]) & self.scope.mask).nonzero()[0]
        in_order = twins[np.argsort(documents["at"].take(twins), kind="stable")]
        for twin in in_order[: -_TWINS_TRIED - 1 : -1].tolist():
            if twin == doc or (self.record(twin).trusted >= record.trusted and self.text(twin)):
                return int(twin)
        return doc

    def passages(self, doc: int) -> range:
        first, end = self._corpus["first_passage"][doc : doc + 2].tolist()
        return range(first, min(end, first + _MOST_PASSAGES))

    def using(self, term: str) -> Array:
        """The documents that have the term, in order, once for each time that they have it."""
        if term not in self._using:
            docs = self._corpus["doc"].take(self._corpus.occurrences(term) >> 1)
            self._using[term] = docs[self.scope.mask.take(docs)]
        return self._using[term]

    def rarity(self, terms: Iterable[str]) -> float:
        rarities = []
        for term in terms:
            if term not in self._rarities:
                among, uses = self.size + _IMAGINED_RECORDS, max(len(self.using(term)), 2)
                self._rarities[term] = max(math.log(among / uses) / math.log(among / 2), 0)
            rarities.append(self._rarities[term])
        # Unlike `sum`, it gives one result in whatever order a set is walked.
        return math.fsum(rarities)

    def shared_rarity(self, terms: Iterable[str]) -> Array:
        """For every document, the summed rarity of those of the terms that it has."""
        shared = np.zeros(len(self.scope.mask))
        for term in terms:
            shared[self.using(term)] += self.rarity([term])
        return shared

    def used_before(self, term: str, doc: int) -> bool:
        docs = self.using(term)
        return bool(len(docs) and docs[0] < doc)

    def used_after(self, term: str, doc: int) -> bool:
        docs = self.using(term)
        return bool(len(docs) and docs[-1] > doc)

    def _around(self, doc: int) -> tuple[int | None, list[int]]:
        """The document before the exchange, and those of the exchange, its turn first."""
        session = int(self._corpus["session"][doc])
        if session not in self._threads:
            in_session = (self._corpus["session"] == session) & self.scope.mask
            self._threads[session] = in_session.nonzero()[0]
        thread = self._threads[session]
        place = int(thread.searchsorted(doc))
        near = thread[max(place - _LONGEST_RUN - 1, 0) : place + _LONGEST_RUN + 1].tolist()
        own = first = near.index(doc)
        while first > 0 and self._replies(near[first], near[first - 1]):
            first -= 1
        if own - first > _LONGEST_RUN or not self.record(near[first]).trusted:
            return None, [doc]
        end = own + 1
        while end < min(len(near), first + _LONGEST_RUN + 1):
            if not self._replies(near[end], near[end - 1]):
                break
            end += 1
        has_previous = first > 0 and self.record(doc).session is not None
        return near[first - 1] if has_previous else None, near[first:end]

    def _replies(self, doc: int, previous: int) -> bool:
        record = self.record(doc)
        if record.source not in REPLY_SOURCES or record.kind != "note":
            return False
        times = self.view.documents["at"]
        return record.session is not None or 0 <= times[doc] - times[previous] <= _REPLY_WITHIN

    def _build(self, before: int | None, members: list[int]) -> Exchange | None:
        record = self.record(members[0])
        turn = self._turn(members[0]) if record.kind in ("note", "correction") else None
        if turn is None:
            return None
        short = [doc for doc in members[1:] if self.is_short_reply(doc)]
        replies = [reply for reply in map(self._turn, short[:MOST_REPLIES]) if reply]
        question = None
        if before is not None and self._asks(self.record(before)):
            question = self._turn(before)
        at = int(self.view.documents["at"][members[0]])
        verified = record.source == "verified"
        name = self.read(record.speaker or "").whole.terms
        author = Speaker(record.speaker, name, record.trusted, verified, record.session, at)
        return Exchange(turn, author, replies, question, before)

    def _asks(self, record: StoredRecord) -> bool:
        is_short = len(record.text) <= LONGEST_REPLY
        return record.source == "assistant" and is_short and record.text.endswith("?")

    def _turn(self, doc: int) -> ServedTurn | None:
        text = self.text(doc)
        return ServedTurn(doc, self.read(text), self._unit_vectors(doc)) if text else None

    def _unit_vectors(self, doc: int) -> Vectors | None:
        if not self.with_vectors:
            return None
        rows = self.passages(doc)
        inverse = self._vectors.inverse[rows.start : rows.stop]
        if not inverse[0]:
            return None
        vectors: Vectors = self._vectors.rows[rows.start : rows.stop] * inverse[:, None]
        return vectors.astype(np.float32)
