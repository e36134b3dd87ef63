"""Marks the hits that a later statement probably changes, and brings that statement along."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mnemolog.domain.change.exchange import Exchange
from mnemolog.domain.change.pair import CHANGE_CUES, plain_values
from mnemolog.domain.language.spans import Span
from mnemolog.domain.results.recalls import Hit
from mnemolog.projections.queries import lookup
from mnemolog.projections.queries.appraisal import weighed
from mnemolog.projections.queries.link_listing import is_settled
from mnemolog.projections.queries.scope import Scope
from mnemolog.projections.recall.conversation import Conversation
from mnemolog.projections.recall.details import with_details
from mnemolog.projections.recall.detector import LARGE_SCOPE, SMALL_SCOPE, Detector, LikelyChange
from mnemolog.projections.recall.hits import plain_hit
from mnemolog.projections.recall.texts import REPLY_SOURCES
from mnemolog.projections.state.index.arrays import Array

_LONGEST_CHAIN = 12
_LONGEST_QUERY = 1000
_CHANGES_SPREAD = 3
_LEADERS = 3
_DIGITS = 6


class MarkQuery(NamedTuple):
    """What was asked, with its vector and the name of the embedder that made it."""

    text: str
    vector: Array | None
    embedder: str | None


def marked(scope: Scope, query: MarkQuery, hits: Sequence[Hit]) -> list[Hit]:
    """The same hits in the same order, with `outdated_by` on the relevant ones.

    In a large scope none is marked, as that would add a third to the time of every search.
    """
    if np.count_nonzero(scope.mask) > LARGE_SCOPE:
        return list(hits)
    marks = _Marks(_conversation(scope, query), query, hits)
    found = []
    for hit in marks.hits:
        change = marks.change(hit)
        found.append(
            replace(hit, outdated_by=scope.view.id(change.later.position)) if change else hit
        )
    return found


def for_a_prompt(scope: Scope, query: MarkQuery, hits: Sequence[Hit], k: int) -> list[Hit]:
    """At most `k` hits, in which each outdated one comes after the one that outdates it.

    They include the details that the query needs. Those may be stale, so they come only with marks.
    """
    conversation = _conversation(scope, query)
    hits = with_details(conversation, query.text[:_LONGEST_QUERY], hits)
    marks = _Marks(conversation, query, hits)
    for hit in marks.hits:
        marks.place(hit)
    marks.add_possible_changes(k)
    placed = sorted(marks.placed.values(), key=lambda hit: -hit.score)
    spare = sorted(filter(_is_spare, placed), key=lambda hit: not hit.relevant)
    needed = {hit.outdated_by for hit in placed}
    spare = [hit for hit in spare if hit.record_id not in needed]
    dropped = {hit.record_id for hit in spare[::-1][: max(len(placed) - k, 0)]}
    return [hit for hit in placed if hit.record_id not in dropped][:k]


def _conversation(scope: Scope, query: MarkQuery) -> Conversation:
    return Conversation(scope, with_vectors=query.embedder is not None)


class _Marks:
    """Judges the hits of one query, and puts them in the order of a prompt."""

    def __init__(self, conversation: Conversation, query: MarkQuery, hits: Sequence[Hit]) -> None:
        self._scope = conversation.scope
        self._query = query
        self._conversation = conversation
        self._topics = self._conversation.read(query.text[:_LONGEST_QUERY]).whole.topics
        self.hits = [self._on_topic(hit) for hit in hits]
        self.placed: dict[str, Hit] = {}
        """By memory."""
        self._by_memory = {hit.memory.id: hit for hit in self.hits}
        self._docs = {hit.record_id: self._latest_doc(hit) for hit in self.hits}
        self._detector: Detector | None = None
        self._found: list[LikelyChange] = []

    def change(self, hit: Hit) -> LikelyChange | None:
        """What probably changes a hit. A reply shares the fate of its turn."""
        doc = self._doc(hit)
        exchange = None if doc is None else self._conversation.exchange(doc)
        if doc is None or exchange is None:
            return None
        if self._detector is None:
            docs = [each for each in self._docs.values() if each is not None]
            text, vector, embedder = self._query
            self._detector = Detector(self._conversation, docs, embedder, text, vector)
        change = self._detector.change(exchange)
        if change and self._touches(change, doc, hit.text):
            self._found.append(change)
            return change
        return self._same_value(doc, hit) if self._found else None

    def _same_value(self, doc: int, hit: Hit) -> LikelyChange | None:
        """The change of a better hit, if this one gave the same old value before that change."""
        record, said = self._conversation.record(doc), self._conversation.read(hit.text).whole
        for change in self._found[:_CHANGES_SPREAD]:
            later = change.pair.new.exchange
            may_change = later.author.trusted or not record.trusted
            is_own = not record.trusted or record.speaker == change.earlier.speaker
            is_before = (record.at, doc) < (change.later.at, later.docs[0])
            if may_change and is_own and is_before and change.pair.is_repeated_in(said):
                return None if is_settled(self._scope.view, change.later, record) else change
        return None

    def place(self, hit: Hit, depth: int = 0) -> Hit:
        """Add a hit, after whatever outdates it and before the replies that belong with it."""
        if hit.memory.id in self.placed:
            return self.placed[hit.memory.id]
        change = self.change(hit) if depth < _LONGEST_CHAIN else None
        if change:
            later = change.pair.new
            heir = self._beside(hit, later.exchange.docs[0], "outdates a match", later.span)
            if heir and heir.memory.id != hit.memory.id:
                heir = self.place(heir, depth + 1)
                hit = replace(hit, outdated_by=heir.record_id)
        self.placed[hit.memory.id] = hit
        doc = self._doc(hit)
        exchange = None if doc is None else self._conversation.exchange(doc)
        if exchange and not hit.outdated_by and (depth or _is_a_request(exchange)):
            self._place_rest(hit, exchange)
        return hit

    def add_possible_changes(self, k: int) -> None:
        """Where there is room, add what may change one of the best hits, and mark neither.

        The reader then has both, with their dates. Among a few records, a weak likeness is
        too common to go by.
        """
        if self._detector is None or self._conversation.size <= SMALL_SCOPE:
            return
        current = [hit for hit in self.placed.values() if hit.relevant and not hit.outdated_by]
        for hit in current[:_LEADERS]:
            doc = self._doc(hit)
            exchange = None if doc is None else self._conversation.exchange(doc)
            change = self._detector.possible_change(exchange) if exchange else None
            if change and sum(not _is_spare(each) for each in self.placed.values()) < k:
                later = change.pair.new
                other = self._beside(hit, later.exchange.docs[0], "may change a match", later.span)
                shown = other and self.placed.get(other.memory.id)
                if other and not (shown and shown.relevant):
                    self.placed.pop(other.memory.id, None)
                    self.place(other, depth=1)

    def _place_rest(self, hit: Hit, exchange: Exchange) -> None:
        """The turn, and each reply that has a name or value that the turn does not."""
        turn = exchange.turn.text.whole
        known, docs = turn.terms | plain_values(turn), [exchange.turn.doc]
        for reply in exchange.replies:
            told = reply.text.told
            is_terse = len(turn.terms) < 3 or exchange.says_no
            if ((told.terms if is_terse else told.names) | plain_values(told)) - known:
                docs.append(reply.doc)
        for doc in docs if len(docs) > 1 else ():
            beside = self._beside(hit, doc, "goes with a match")
            if beside and beside.memory.id not in self.placed and not self.change(beside):
                self.placed[beside.memory.id] = beside

    def _beside(self, hit: Hit, doc: int, term: str, span: Span | None = None) -> Hit | None:
        """A hit for a document, which ranks with the hit that it comes along with."""
        record, view = self._conversation.record(doc), self._scope.view
        found = self._by_memory.get(view.memory_of(record))
        if found is None or found.record_id != view.id(record.position):
            text, memory = self._conversation.text(doc), weighed(view, record.memory)
            if not (text and memory):
                return None
            found = plain_hit(self._scope, memory, record, text)
        if not found.relevant:
            self._docs.pop(found.record_id, None)
        why = {**found.why, term: round(hit.score - found.score, _DIGITS)}
        return replace(found, score=hit.score, why=why, relevant=True, span=span or found.span)

    def _touches(self, change: LikelyChange, doc: int, text: str) -> bool:
        pair, earlier = change.pair, change.pair.old.exchange
        if doc not in earlier.docs:
            said = self._conversation.read(text).whole
            return bool(pair.old_values & (said.names | plain_values(said)))
        # In "I'm in ICU now." "Is Ana still your boss?" "No", only the question is out of date.
        only_asked = pair.refused and not pair.refused & pair.old.said.terms
        return doc == earlier.docs[-1] or not only_asked

    def _on_topic(self, hit: Hit) -> Hit:
        """A hit with a Yaris in it is relevant to a query about a car, whatever its cosine."""
        if hit.relevant or not self._topics:
            return hit
        choices = self._conversation.read(hit.text).whole.choices
        return replace(hit, relevant=any(topic in self._topics for topic, _ in choices))

    def _doc(self, hit: Hit) -> int | None:
        if hit.record_id not in self._docs:
            self._docs[hit.record_id] = self._latest_doc(hit)
        return self._docs[hit.record_id]

    def _latest_doc(self, hit: Hit) -> int | None:
        record = lookup.record(self._scope.view, hit.record_id)
        if record is None or hit.replaced or not hit.relevant:
            return None
        conversation = self._conversation
        doc = conversation.last_twin(record)
        if doc is None or conversation.size <= LARGE_SCOPE or conversation.may_state_a_value(doc):
            return doc
        return None


def _is_spare(hit: Hit) -> bool:
    """Whether it is the first to give up its place: an irrelevant hit, or an outdated reply."""
    return not hit.relevant or bool(hit.outdated_by and hit.source in REPLY_SOURCES)


def _is_a_request(exchange: Exchange) -> bool:
    """Whether its turn asks for a change, such as "bump me up a tier"."""
    return bool(exchange.replies and exchange.turn.text.whole.cues & CHANGE_CUES)
