"""Finds the records that give the details which a task needs, such as the address to deliver to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mnemolog.domain.change.wording import Wording, joined
from mnemolog.domain.details import Detail, gives, is_the_speakers, needed_by
from mnemolog.domain.language.terms import stem
from mnemolog.domain.language.words import match_key
from mnemolog.domain.lazy import lazy_property
from mnemolog.domain.results.recalls import Hit
from mnemolog.projections.queries.appraisal import weighed
from mnemolog.projections.recall.candidates import heirs
from mnemolog.projections.recall.conversation import Conversation
from mnemolog.projections.recall.hits import plain_hit
from mnemolog.projections.recall.texts import TOPIC_TERMS
from mnemolog.projections.state.index import document
from mnemolog.projections.state.index.arrays import Array
from mnemolog.projections.state.record import StoredRecord

_MOST_DETAILS = 3
_PLACE = 3
"""A detail ranks just behind this many relevant hits."""
_SCORE_ALONE = 0.25
"""For a detail of a query that has no hits."""
_DIGITS = 6
_RECORDS_TRIED = 24
"""Of the records that have a word for a detail, only this many of the latest are read."""


def with_details(conversation: Conversation, query: str, hits: Sequence[Hit]) -> list[Hit]:
    """The hits, best first, with the last record to give each detail that the query needs."""
    needed = needed_by(query, conversation.read(query).whole.topics)[:_MOST_DETAILS]
    finder, placed = _Finder(conversation), list(hits)
    leaders = [place for place, hit in enumerate(hits) if hit.relevant][:_PLACE]
    behind = leaders[-1] + 1 if leaders else 0
    score = hits[max(behind - 1, 0)].score if hits else _SCORE_ALONE
    for record in filter(None, map(finder.latest, needed)):
        memory = conversation.view.memory_of(record)
        found = [place for place, hit in enumerate(placed) if hit.memory.id == memory]
        if found and found[0] < behind:
            placed[found[0]] = replace(placed[found[0]], relevant=True)
        elif hit := placed.pop(found[0]) if found else _hit_for(conversation, record):
            why = {**hit.why, "a detail that is needed": round(score - hit.score, _DIGITS)}
            placed.insert(behind, replace(hit, score=score, why=why, relevant=True))
            behind += 1
    return placed


def _hit_for(conversation: Conversation, record: StoredRecord) -> Hit | None:
    text, memory = conversation.view.serves(record), weighed(conversation.view, record.memory)
    return plain_hit(conversation.scope, memory, record, text) if text and memory else None


class _Finder:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._scope, self._view = conversation.scope, conversation.view
        self._corpus = conversation.view.documents.index.corpus

    def latest(self, detail: Detail) -> StoredRecord | None:
        if detail.personal and self._asker is None:
            return None
        found = [*self._by_facts(detail), *self._by_words(detail)]
        served = [each for each in found if self._scope.allows(each) and self._view.serves(each)]
        return max(served, key=lambda each: (each.said_at, each.origin), default=None)

    @lazy_property
    def _asker(self) -> StoredRecord | None:
        """A record of the person whom the query is for, if that can be told.

        It is whoever spoke last in the query's session, or else the only one who speaks.
        """
        corpus, documents = self._corpus, self._view.documents
        spoken: Array = self._scope.mask & (corpus["traits"] & document.IS_TRUSTED > 0)
        session = self._scope.session
        if session is not None and session in documents.sessions:
            here = (spoken & (documents["session"] == documents.sessions[session])).nonzero()[0]
            if len(here):
                return self._conversation.record(int(here[-1]))
        docs = spoken.nonzero()[0]
        if len(docs) and np.ptp(corpus["actor"].take(docs)) == 0:
            return self._conversation.record(int(docs[-1]))
        return None

    def _by_facts(self, detail: Detail) -> Iterator[StoredRecord]:
        for attribute in detail.attributes:
            assert self._asker is not None
            slot = (match_key(self._asker.voice), attribute, "")
            claim = self._view.holding(slot) if slot in self._view.state.claims.by_slot else None
            if claim and claim.trusted:
                yield self._view.state.records[claim.record]

    def _by_words(self, detail: Detail) -> list[StoredRecord]:
        """The latest turn that gave the detail or, if that was replaced, what replaced it."""
        conversation = self._conversation
        for doc in self._with_a_word_for(detail)[:_RECORDS_TRIED]:
            exchange = conversation.exchange(doc)
            turn, *replies = map(conversation.record, exchange.docs if exchange else [doc])
            counts = turn.trusted and self._view.status(turn) in ("live", "corrected")
            if not counts or (exchange and exchange.only_asks):
                continue
            answer = " ".join(reply.text for reply in replies)
            said = joined(conversation.read(turn.text).whole, conversation.read(answer).told)
            if not gives(said, detail, stem):
                continue
            if detail.personal and not self._is_the_askers(turn, answer, said):
                continue
            if exchange and gives(exchange.whole, detail, stem):
                return [turn]
            return list(heirs(self._view, turn))
        return []

    def _with_a_word_for(self, detail: Detail) -> list[int]:
        """The documents, the latest first."""
        own_words = f"{detail.called} {detail.versioned} {detail.parts}".split()
        terms = {*map(stem, own_words), *TOPIC_TERMS.get(detail.topic, ())}
        docs = np.unique(np.concatenate([self._conversation.using(term) for term in terms]))
        in_order = np.argsort(self._view.documents["at"].take(docs), kind="stable")
        latest_first: list[int] = docs[in_order[::-1]].tolist()
        return latest_first

    def _is_the_askers(self, turn: StoredRecord, replies: str, said: Wording) -> bool:
        by_them = self._asker is not None and turn.speaker == self._asker.speaker
        return by_them and is_the_speakers(turn.text, replies, said)
