"""Adds the later statements of their threads to a query's matches, in the order of their need."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, cycle, repeat
from typing import NamedTuple

import numpy as np

from mnemolog.domain.events import Omission
from mnemolog.domain.memory.junk import is_an_answer
from mnemolog.domain.results.recalls import Hit
from mnemolog.projections.queries import lookup
from mnemolog.projections.queries.appraisal import weighed
from mnemolog.projections.queries.scope import Scope
from mnemolog.projections.recall.candidates import CopyCounts
from mnemolog.projections.recall.hits import plain_hit
from mnemolog.projections.recall.repeats import served
from mnemolog.projections.recall.threads import (
    ONE_THREAD,
    Threads,
    names_and_numbers,
    telling_terms,
)
from mnemolog.projections.state.index.arrays import Array
from mnemolog.projections.state.index.document import ENDS_ASKING
from mnemolog.projections.state.record import StoredRecord

FEWEST_MATCHES = 10
"""The leaders are chosen among this many matches, however few hits are wanted."""
_LEADERS = 4
_MOST_MEMBERS = 20
# An exchange's promise is its cosine with the query, and so much of each of these.
_FOR_A_MATCH = 0.3
_FOR_NEARNESS = 0.4
_FOR_LATENESS = 0.45
_FOR_ONLY_ASKING = -0.1
_FEW_WORDS = 3
_TWINS_TRIED = 20
_DIGITS = 6


class Threaded(NamedTuple):
    """The hits for a prompt, and why each of the other matches is not among them."""

    hits: list[Hit]
    omitted: dict[str, Omission]


class _Member(NamedTuple):
    """An exchange that is wanted, by its turn."""

    turn: int
    brought_by: Hit


def with_threads(scope: Scope, matches: Sequence[Hit], k: int, query: Array | None) -> Threaded:
    """The best `k` of the matches and of what they bring. The last is the first to give up room."""
    if not any(hit.relevant for hit in matches):
        return Threaded(list(matches[:k]), {})
    matches = [_as_last_said(scope, hit) for hit in matches]
    direction = scope.view.documents.index.vectors.direction(query)
    prompt = _Prompt(Threads(scope, with_vectors=direction is not None), matches, direction)
    prompt.fill(k)
    others = [hit for hit in matches if not hit.relevant and hit.memory.id not in prompt.shown]
    hits = [*_scored(prompt.hits, [hit.score for hit in matches if hit.relevant]), *others][:k]
    kept = {hit.memory.id for hit in hits}
    omitted: dict[str, Omission] = {}
    for hit in matches[:k]:
        if hit.memory.id not in kept:
            omitted[hit.record_id] = "reply" if hit.record_id in prompt.idle else "displaced"
    return Threaded(hits, omitted)


def _scored(hits: list[Hit], scores: list[float]) -> Iterator[Hit]:
    """Each place keeps the score that the search gave it, whichever hit now stands there."""
    for hit, score in zip(hits, chain(scores, repeat(scores[-1])), strict=False):
        if hit.brought_by:
            yield replace(hit, score=score, why={f"in the thread of {hit.brought_by}": score})
        elif moved := round(score - hit.score, _DIGITS):
            yield replace(hit, score=score, why={**hit.why, "its place among threads": moved})
        else:
            yield hit


class _Prompt:
    def __init__(self, threads: Threads, matches: list[Hit], query: Array | None) -> None:
        self._threads, self._scope, self._view = threads, threads.scope, threads.scope.view
        self._matches, self._query = [hit for hit in matches if hit.relevant], query
        self._matched = {hit.memory.id for hit in matches}
        self._copies = CopyCounts(self._scope) if self._view.policy.collapse else None
        self.hits: list[Hit] = []
        self.shown: set[str] = set()
        """The memories that have a hit, and the messages of which a hit stands for all copies."""
        self.idle: set[str] = set()
        """The ids of the replies that add nothing."""
        self._docs: dict[str, int] = {}
        self._by_doc: dict[int, Hit] = {}
        self._by_turn: dict[int, Hit] = {}
        """The best match that each exchange was found through."""
        self._thread_of: dict[int, str] = {}
        for hit in sorted(matches, key=lambda hit: not hit.relevant):
            self._note(hit)

    def _note(self, hit: Hit) -> None:
        self.shown.update(hit.memory.related)
        record = lookup.record(self._view, hit.record_id)
        doc = self._view.documents.doc(record.position) if record else None
        if record and doc is not None and record.kind != "insight" and self._scope.mask[doc]:
            self._docs[hit.record_id], self._by_doc[doc] = doc, hit
            self._by_turn.setdefault(self._threads.exchange(doc)[0], hit)
            answer = self._threads.next_turn(doc)
            if answer is not None and self._threads.question(answer) == doc:
                self._by_turn.setdefault(answer, hit)

    def fill(self, k: int) -> None:
        """The best match keeps its place. After it, the threads have two places of every three."""
        members, latest = self._members()
        waiting, matches = iter(members), iter(self._matches)
        if latest is not None:
            self._add_member(iter([latest]))
        self._add_match(matches)
        for is_of_a_thread in cycle([True, True, False]):
            added = is_of_a_thread and self._add_member(waiting)
            if len(self.hits) >= k or not (added or self._add_match(matches)):
                break
        while len(self.hits) < k and self._add_member(waiting):
            pass

    def _members(self) -> tuple[list[_Member], _Member | None]:
        """The most promising exchanges, and the latest that surely goes on from the best match."""
        threads, matched = self._threads, np.array(list(self._by_turn))
        relevant = [hit.relevant for hit in self._by_turn.values()]
        if not any(relevant):
            return [], None
        shares = np.array([hit.score for hit in self._by_turn.values()])
        shares /= shares[0] or 1
        fit = threads.bearing(matched, self._query) + _FOR_A_MATCH * shares
        leading = np.argsort(-fit[relevant], kind="stable")[:_LEADERS]
        leaders = matched[leading].tolist()
        after = np.stack([threads.said_after(leader) for leader in leaders])
        near = threads.near(
            leaders, np.logical_or.reduce(after), self._query, also=matched.tolist()
        )
        turns, nearness = near.turns, near.total
        self._group(leaders, turns, nearness)

        records = [threads.record(turn) for turn in turns.tolist()]
        is_trusted = np.array([record.trusted for record in records])
        may_follow = after[:, turns] & (is_trusted | ~is_trusted[near.places(leaders), None])
        ties = nearness * may_follow * (fit[leading, None] / (fit[leading[0]] or 1))
        tie, bearing = ties.max(axis=0), threads.bearing(turns, self._query)
        share = np.zeros(len(turns))
        share[near.places(matched.tolist())] = shares
        asks = self._view.documents.index.corpus["traits"].take(turns) & ENDS_ASKING > 0
        promise = bearing + _FOR_A_MATCH * share + _FOR_NEARNESS * tie + _FOR_ONLY_ASKING * asks
        is_match = np.isin(turns, matched[relevant])
        is_wanted = is_match | ((tie > 0) & (tie + bearing >= ONE_THREAD))
        places = is_wanted.nonzero()[0]
        places = np.sort(places[np.argsort(-promise[places], kind="stable")[:_MOST_MEMBERS]])
        lateness = np.linspace(0, _FOR_LATENESS, len(places))

        members, latest, voice = [], None, threads.record(leaders[0]).voice
        for place in places[np.argsort(-promise[places] - lateness, kind="stable")].tolist():
            turn, leader = int(turns[place]), leaders[ties[:, place].argmax()]
            if not is_match[place]:
                self._thread_of.setdefault(turn, self._thread_of[leader])
            members.append(_Member(turn, self._by_turn[turn if is_match[place] else leader]))
            is_sure = ties[0, place] >= ONE_THREAD and records[place].voice == voice
            if len(members) == 1 and is_sure:
                latest = members[0]
        return members, latest

    def _group(self, leaders: list[int], turns: Array, nearness: Array) -> None:
        """Each exchange stands with the first leader that it is near, be it earlier or later."""
        for leader, row in zip(leaders, nearness, strict=True):
            thread = self._thread_of.setdefault(leader, self._by_turn[leader].record_id)
            for turn in turns[row >= ONE_THREAD].tolist():
                self._thread_of.setdefault(turn, thread)

    def _add_member(self, waiting: Iterator[_Member]) -> bool:
        count = len(self.hits)
        for turn, match in waiting:
            self._add_exchange(turn, match, None)
            if len(self.hits) > count:
                return True
        return False

    def _add_match(self, waiting: Iterator[Hit]) -> bool:
        count = len(self.hits)
        for match in waiting:
            doc = self._docs.get(match.record_id)
            if doc is None:
                self._add(match, None)
            elif match.memory.id not in self.shown:
                self._add_exchange(self._threads.exchange(doc)[0], match, doc)
            if len(self.hits) > count:
                return True
        return False

    def _add_exchange(self, turn: int, match: Hit, matched: int | None) -> None:
        """The turn, the question that a terse one answers, and each reply that adds something."""
        thread = self._thread_of.setdefault(turn, match.record_id)
        first, *replies = self._threads.exchange(turn)
        record = self._threads.record(first)
        said = telling_terms(served(self._view, self._view.successor(record) or record) or "")
        docs = [first]
        question = self._threads.question(turn)
        if question is not None and (len(said) < _FEW_WORDS or self._is_a_match(question)):
            docs.append(question)
        said |= telling_terms(record.speaker or "")
        for reply in replies:
            text = served(self._view, self._threads.record(reply)) or ""
            if _adds_something(text, said, is_a_match=reply == matched):
                docs.insert(0 if reply == matched else len(docs), reply)
                said |= telling_terms(text)
            elif reply in self._by_doc:
                self.idle.add(self._by_doc[reply].record_id)
        following = self._threads.next_turn(turn)
        if following is not None and self._is_a_second_thought(following, record, said):
            docs.append(following)
        for doc in docs:
            if hit := self._by_doc[doc] if self._is_a_match(doc) else self._brought(doc, match):
                self._add(replace(hit, thread=thread), self._threads.record(doc))

    def _is_a_match(self, doc: int) -> bool:
        return doc in self._by_doc and self._by_doc[doc].relevant

    def _is_a_second_thought(self, doc: int, before: StoredRecord, said: set[str]) -> bool:
        """As "Actually it's 950" is, which has too few words for a subject of its own."""
        record = self._threads.record(doc)
        is_terse = record.voice == before.voice and len(telling_terms(record.text)) <= _FEW_WORDS
        return is_terse and _adds_something(record.text, said, is_a_match=False)

    def _brought(self, doc: int, match: Hit) -> Hit | None:
        record, hit = self._threads.record(doc), self._by_doc.get(doc)
        if record.traits.small_talk == 1 and not is_an_answer(record.text):
            return None
        if hit is None:
            is_twin = self._view.memory_of(record) in self._matched
            hit = None if is_twin or record.kind == "insight" else _hit_of(self._scope, record)
        if hit is None:
            return None
        counted = self._copies and self._copies.of(record)
        return replace(
            hit,
            relevant=True,
            brought_by=match.record_id,
            copies=counted[1] if counted else 1,
        )

    def _add(self, hit: Hit, record: StoredRecord | None) -> None:
        counted = self._copies.of(record) if self._copies and record else None
        key = counted[0] if counted else hit.memory.id
        if key in self.shown or hit.memory.id in self.shown:
            return
        self.shown.update([key, hit.memory.id])
        self.hits.append(hit)


def _hit_of(scope: Scope, record: StoredRecord) -> Hit | None:
    text = served(scope.view, record)
    memory = weighed(scope.view, record.memory) if text else None
    return plain_hit(scope, memory, record, text) if text and memory else None


def _as_last_said(scope: Scope, hit: Hit) -> Hit:
    """What is said again after a change is current again, so it must have its latest date."""
    record = lookup.record(scope.view, hit.record_id) if hit.relevant else None
    if not record or len(hit.memory.record_ids) < 2 or len(telling_terms(hit.text)) < _FEW_WORDS:
        return hit
    twins = [each for each in scope.view.own_records(record.memory)[-_TWINS_TRIED:] if each.trusted]
    last = max(filter(scope.allows, twins), key=lambda each: each.said_at, default=record)
    again = _hit_of(scope, last) if last.said_at > record.said_at else None
    if again is None:
        return hit
    return replace(
        again,
        memory=hit.memory,
        score=hit.score,
        why=hit.why,
        relevance=hit.relevance,
        copies=hit.copies,
    )


def _adds_something(reply: str, said: set[str], *, is_a_match: bool) -> bool:
    """Whether it has a new name or number or, if it was found for its own sake, new words."""
    if names_and_numbers(reply) - said:
        return True
    return is_a_match and len(telling_terms(reply) - said) >= _FEW_WORDS
