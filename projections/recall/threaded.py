"""Adds the later statements of their threads to a query's matches, in the order of their need."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, cycle, repeat
from typing import NamedTuple

import numpy as np

from mnemolog.domain.events import Omission
from mnemolog.domain.memory.junk import is_an_answer
from mnemolog.domain.record import StoredRecord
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
from mnemolog.projections.state.index.document import ENDS_ASKING, IS_TRUSTED

FEWEST_MATCHES = 10
"""Threads start from this many matches, however many hits are wanted, so `k` changes no order."""
_LEADERS = 4
_MOST_MEMBERS = 20
# An exchange's promise is its cosine with the query, and so much of each of these.
_FOR_A_MATCH = 0.3
_FOR_NEARNESS = 0.4
_FOR_LATENESS = 0.45
_FOR_ONLY_ASKING = -0.1
_BROUGHT_FROM = 0.55
"""A later exchange's nearness to a leader and its cosine with the query, together."""
_TURNS_OF_THREADS = (True, True, True, False)
"""After the best match, threads have three places of every four, and the search the fourth."""
_FEW_WORDS = 3
_SHORT_TURN = 60
_TWINS_TRIED = 20
_DIGITS = 6


class Threaded(NamedTuple):
    """The hits for a prompt, and why each of the other matches is not among them."""

    hits: list[Hit]
    omitted: dict[str, Omission]


def with_threads(
    scope: Scope, matches: Sequence[Hit], k: int, query: str, vector: Array | None
) -> Threaded:
    """The best `k` of the matches and of what they bring. The last is the first to give up room."""
    scores = [hit.score for hit in matches if hit.relevant]
    if not scores:
        return Threaded(list(matches[:k]), {})
    matches = [_as_last_said(scope, hit) for hit in matches]
    direction = scope.view.documents.index.vectors.direction(vector)
    prompt = _Prompt(Threads(scope, with_vectors=direction is not None), matches)
    prompt.fill(k, query, direction)
    others = [hit for hit in matches if not hit.relevant and hit.memory.id not in prompt.shown]
    hits = [*_scored(prompt.hits, scores), *others][:k]
    kept = {hit.memory.id for hit in hits}
    omitted: dict[str, Omission] = {}
    for hit in matches[:k]:
        if hit.relevant and hit.memory.id not in kept:
            omitted[hit.record_id] = "reply" if hit.record_id in prompt.idle else "displaced"
    return Threaded(hits, omitted)


def _as_last_said(scope: Scope, hit: Hit) -> Hit:
    """What is said again after a change is current again, so it must have its latest date."""
    has_twins = hit.relevant and len(hit.memory.record_ids) > 1
    record = lookup.record(scope.view, hit.record_id) if has_twins else None
    if record is None or len(telling_terms(hit.text)) < _FEW_WORDS:
        return hit
    twins = [each for each in scope.view.own_records(record.memory)[-_TWINS_TRIED:] if each.trusted]
    last = max(filter(scope.allows, twins), key=lambda each: each.said_at, default=record)
    again = _hit_of(scope, last) if last.said_at > record.said_at else None
    if again is None:
        return hit
    as_matched = ("memory", "score", "why", "relevance", "copies")
    return replace(again, **{name: getattr(hit, name) for name in as_matched})


def _hit_of(scope: Scope, record: StoredRecord) -> Hit | None:
    text = served(scope.view, record)
    memory = weighed(scope.view, record.memory) if text else None
    return plain_hit(scope, memory, record, text) if text and memory else None


def _scored(hits: list[Hit], scores: list[float]) -> Iterator[Hit]:
    """Each place keeps the score that the search gave it, whichever hit now stands there."""
    for hit, score in zip(hits, chain(scores, repeat(scores[-1])), strict=False):
        if hit.brought_by:
            yield replace(hit, score=score, why={f"in the thread of {hit.brought_by}": score})
        elif moved := round(score - hit.score, _DIGITS):
            yield replace(hit, score=score, why={**hit.why, "its place among threads": moved})
        else:
            yield hit


class _Member(NamedTuple):
    """An exchange that is wanted, by its turn."""

    turn: int
    match: Hit
    """The one that it was found through, or that brought it."""
    goes_on_from: int | None = None
    """The first leader's turn, if this one is later in its thread."""


def _members(
    threads: Threads, found: dict[int, Hit], query: Array | None
) -> tuple[list[_Member], dict[int, str]]:
    """The exchanges worth showing, the most promising first, and the thread of each that has one.

    `found` has the best match of each exchange that has any, by turn, the relevant ones first.
    """
    matched = np.array(list(found))
    relevant = matched[[hit.relevant for hit in found.values()]]
    if not len(relevant):
        return [], {}
    shares = np.array([hit.score for hit in found.values()])
    shares /= shares[0] or 1
    fit = threads.bearing(relevant, query) + _FOR_A_MATCH * shares[: len(relevant)]
    leading = np.argsort(-fit, kind="stable")[:_LEADERS]
    leaders = relevant[leading].tolist()
    after = np.stack([threads.said_after(leader) for leader in leaders])
    near = threads.near(leaders, np.logical_or.reduce(after), query, also=list(found))
    turns, nearness = near.turns, near.total

    traits = threads.scope.view.documents.index.corpus["traits"].take(turns)
    is_trusted = traits & IS_TRUSTED > 0
    may_follow = after[:, turns] & (is_trusted | ~is_trusted[near.places(leaders), None])
    ties = nearness * may_follow * (fit[leading, None] / (fit[leading[0]] or 1))
    tie, bearing = ties.max(axis=0), threads.bearing(turns, query)
    promise = bearing + _FOR_NEARNESS * tie + _FOR_ONLY_ASKING * (traits & ENDS_ASKING > 0)
    promise[near.places(list(found))] += _FOR_A_MATCH * shares
    is_match = np.isin(turns, relevant)
    places = (is_match | ((tie > 0) & (tie + bearing >= _BROUGHT_FROM))).nonzero()[0]
    places = np.sort(places[np.argsort(-promise[places], kind="stable")[:_MOST_MEMBERS]])
    promise[places] += np.linspace(0, _FOR_LATENESS, len(places))

    # An exchange stands with the first leader that it is near, be it earlier or later.
    thread_of: dict[int, str] = {}
    for leader, row in zip(leaders, nearness, strict=True):
        thread = thread_of.setdefault(leader, found[leader].record_id)
        thread_of = dict.fromkeys(turns[row >= ONE_THREAD].tolist(), thread) | thread_of
    members = []
    for place in places[np.argsort(-promise[places], kind="stable")].tolist():
        turn = int(turns[place])
        through = turn if is_match[place] else leaders[ties[:, place].argmax()]
        if through != turn:
            thread_of.setdefault(turn, thread_of[through])
        goes_on_from = leaders[0] if ties[0, place] >= ONE_THREAD else None
        members.append(_Member(turn, found[through], goes_on_from))
    return members, thread_of


class _Prompt:
    """Takes hits an exchange at a time, each memory once."""

    def __init__(self, threads: Threads, matches: list[Hit]) -> None:
        self._threads, self._scope, self._view = threads, threads.scope, threads.scope.view
        self._matches = [hit for hit in matches if hit.relevant]
        self._matched = {hit.memory.id for hit in matches}
        self._copies = CopyCounts(self._scope) if self._view.policy.collapse else None
        self.hits: list[Hit] = []
        self.shown: set[str] = set()
        """The memories that a hit stands for, and the messages whose copies one stands for."""
        self.idle: set[str] = set()
        """The ids of the matching replies that add nothing."""
        self._docs: dict[str, int] = {}
        self._by_doc: dict[int, Hit] = {}
        self._by_turn: dict[int, Hit] = {}
        self._thread_of: dict[int, str] = {}
        for hit in matches:
            self._note(hit)
        for hit in sorted(matches[:FEWEST_MATCHES], key=lambda hit: not hit.relevant):
            for turn in self._turns_found_by(hit):
                self._by_turn.setdefault(turn, hit)

    def _note(self, hit: Hit) -> None:
        self.shown.update(hit.memory.related)
        record = lookup.record(self._view, hit.record_id)
        doc = self._view.documents.doc(record.position) if record else None
        if record and doc is not None and record.kind != "insight" and self._scope.mask[doc]:
            self._docs[hit.record_id], self._by_doc[doc] = doc, hit

    def _turns_found_by(self, hit: Hit) -> Iterator[int]:
        if (doc := self._docs.get(hit.record_id)) is not None:
            yield self._threads.exchange(doc)[0]
            answer = self._threads.next_turn(doc)
            if answer is not None and self._threads.question(answer) == doc:
                yield answer

    def fill(self, k: int, query: str, direction: Array | None) -> None:
        members: list[_Member] = []
        if self._by_turn:
            members, self._thread_of = _members(self._threads, self._by_turn, direction)
        if members and self._comes_first(members[0], query):
            self._add_member(iter(members))
        waiting, matches = iter(members), iter(self._matches)
        self._add_match(matches)
        for is_for_a_thread in cycle(_TURNS_OF_THREADS):
            if len(self.hits) >= k:
                return
            added = is_for_a_thread and self._add_member(waiting)
            if not (added or self._add_match(matches) or self._add_member(waiting)):
                return

    def _comes_first(self, member: _Member, query: str) -> bool:
        """Whether it takes the best match's place, as the same speaker's later word on it."""
        if member.goes_on_from is None:
            return False
        earlier, later = map(self._threads.record, (member.goes_on_from, member.turn))
        asked, said = telling_terms(query), telling_terms(later.text)
        named = (names_and_numbers(query) | names_and_numbers(earlier.text)) & asked
        # Invoice 207 is no later word on "invoice 204".
        is_another = bool(asked & said and named & telling_terms(earlier.text) - said)
        return later.voice == earlier.voice and not is_another

    def _add_member(self, waiting: Iterator[_Member]) -> bool:
        count = len(self.hits)
        for member in waiting:
            self._add_exchange(member.turn, member.match)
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

    def _add_exchange(self, turn: int, match: Hit, matched: int | None = None) -> None:
        thread = self._thread_of.setdefault(turn, match.record_id)
        for doc, reason in self._worth_showing(turn, match, matched).items():
            record = self._threads.record(doc)
            if self._view.memory_of(record) in self.shown:
                continue
            if self._is_a_match(doc):
                self._add(replace(self._by_doc[doc], thread=thread), record)
            elif hit := self._bringable(doc, record):
                brought = replace(hit, thread=thread, brought_by=match.record_id, reason=reason)
                self._add(replace(brought, relevant=True), record)

    def _worth_showing(self, turn: int, match: Hit, matched: int | None) -> dict[int, str]:
        """The turn, the question that a terse one answers, and what adds something after it.

        Each has the reason to give if it is no match itself.
        """
        threads = self._threads
        record, docs = threads.record(turn), {turn: self._tie(turn, match)}
        id = self._view.id(record.position)
        said = telling_terms(served(self._view, self._view.successor(record) or record) or "")
        question = threads.question(turn)
        if question is not None and (len(said) < _FEW_WORDS or self._is_a_match(question)):
            docs[question] = f"as the question that {id} answers"
        said |= telling_terms(record.speaker or "")
        for reply in threads.exchange(turn)[1:]:
            text = threads.record(reply).text
            if reply == matched and _adds_words(self._by_doc[reply].text, said):
                docs = {reply: f"as a reply to {id}", **docs}
            elif names_and_numbers(text) - said:
                docs[reply] = f"as a reply to {id} with a new name or number"
                said |= telling_terms(text)
            elif reply in self._by_doc:
                self.idle.add(self._by_doc[reply].record_id)
        following = threads.next_turn(turn)
        if following is not None and _is_a_second_thought(threads.record(following), record, said):
            docs[following] = f"as a short turn after {id} with a new name or number"
        return docs

    def _tie(self, turn: int, match: Hit) -> str:
        doc = self._docs[match.record_id]
        if doc in self._threads.exchange(turn):
            return "as the turn that this match replies to"
        if doc == self._threads.question(turn):
            return "as the answer to that question"
        return "as a later statement that seems to be on the same subject"

    def _is_a_match(self, doc: int) -> bool:
        return doc in self._by_doc and self._by_doc[doc].relevant

    def _bringable(self, doc: int, record: StoredRecord) -> Hit | None:
        if record.traits.small_talk == 1 and not is_an_answer(record.text):
            return None
        if doc in self._by_doc:
            return self._by_doc[doc]
        is_a_twin = self._view.memory_of(record) in self._matched
        return None if is_a_twin or record.kind == "insight" else _hit_of(self._scope, record)

    def _add(self, hit: Hit, record: StoredRecord | None) -> None:
        counted = self._copies.of(record) if self._copies and record else None
        key, copies = counted or (hit.memory.id, hit.copies)
        if key not in self.shown:
            self.shown.update([key, hit.memory.id])
            self.hits.append(hit if copies == hit.copies else replace(hit, copies=copies))


def _adds_words(reply: str, said: set[str]) -> bool:
    return len(telling_terms(reply) - said) >= _FEW_WORDS or bool(names_and_numbers(reply) - said)


def _is_a_second_thought(record: StoredRecord, before: StoredRecord, said: set[str]) -> bool:
    """As "Actually it's 950" is, which has too few words for a subject of its own."""
    if record.voice != before.voice or len(record.text) > _SHORT_TURN:
        return False
    is_terse = len(telling_terms(record.text)) <= _FEW_WORDS
    return is_terse and bool(names_and_numbers(record.text) - said)
