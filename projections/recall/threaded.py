"""Adds the later statements of their threads to a query's matches, in the order of their need."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, cycle, repeat
from typing import Any, NamedTuple

from mnemolog.domain.events import Omission
from mnemolog.domain.memory.junk import is_an_answer
from mnemolog.domain.ports import VectorHead
from mnemolog.domain.record import StoredRecord
from mnemolog.domain.results.recalls import Hit
from mnemolog.projections.queries import lookup
from mnemolog.projections.queries.appraisal import weighed
from mnemolog.projections.queries.scope import Scope
from mnemolog.projections.recall.candidates import CopyCounts
from mnemolog.projections.recall.hits import plain_hit
from mnemolog.projections.recall.promise import (
    Found,
    Member,
    Subject,
    first_of_threads,
    promising,
    subject_of,
)
from mnemolog.projections.recall.ranking.question import Question
from mnemolog.projections.recall.repeats import served
from mnemolog.projections.recall.threads import (
    Threads,
    names_and_numbers,
    telling_terms,
)
from mnemolog.projections.state.index.arrays import Array

FEWEST_MATCHES = 10
"""Threads start from this many matches, however many hits are wanted, so `k` changes no order."""
_TURNS_OF_THREADS = (True, True, True, False)
"""After the best match, threads have three places of every four, and the search the fourth."""
_TURNS_AMONG_PEOPLE = (False, True)
"""Where several people speak, what follows a match is less often a change to it."""
_LIKELY = 0.15
"""An exchange with a lower chance of being on the subject is shown by its turn alone."""
_OPENING = 200
"""A reply that settles a value does so within this many characters."""
_FEW_WORDS = 3
_SHORT_TURN = 60
_TWINS_TRIED = 20
_DIGITS = 6


class Threaded(NamedTuple):
    """The hits for a prompt, and why each of the other matches is not among them."""

    hits: list[Hit]
    omitted: dict[str, Omission]


def with_threads(
    scope: Scope, matches: Sequence[Hit], k: int, query: str, question: Question
) -> Threaded:
    """The best `k` of the matches and of what they bring. The last is the first to give up room."""
    scores = [hit.score for hit in matches if hit.relevant]
    if not scores:
        return Threaded(list(matches[:k]), {})
    matches = [_as_last_said(scope, hit) for hit in matches]
    direction = scope.view.documents.index.vectors.direction(question.parts[0].vector)
    prompt = _Prompt(Threads(scope, with_vectors=direction is not None), matches)
    prompt.fill(k, query, prompt.subject(direction, question.heads.get("lasting")))
    others = [hit for hit in matches if not hit.relevant and hit.memory.id not in prompt.shown]
    hits = [*map(_Taken.at_score, prompt.taken, chain(scores, repeat(scores[-1]))), *others][:k]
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


class _Taken(NamedTuple):
    """A hit, and the fields in which it differs in a prompt."""

    hit: Hit
    changes: dict[str, Any]

    def at_score(self, score: float) -> Hit:
        """Each place keeps the score that the search gave it, whichever hit now stands there."""
        hit, changes = self
        why = hit.why
        if match := changes.get("brought_by"):
            why = {f"in the thread of {match}": score}
        elif moved := round(score - hit.score, _DIGITS):
            why = {**why, "its place among threads": moved}
        return replace(hit, score=score, why=why, **changes)


class _Prompt:
    """Takes hits an exchange at a time, each memory once."""

    def __init__(self, threads: Threads, matches: list[Hit]) -> None:
        self._threads, self._scope, self._view = threads, threads.scope, threads.scope.view
        self._matches = [hit for hit in matches if hit.relevant]
        self._matched = {hit.memory.id for hit in matches}
        self._copies = CopyCounts(self._scope) if self._view.policy.collapse else None
        self.taken: list[_Taken] = []
        self.shown: set[str] = set()
        """The memories that a hit stands for, and the messages whose copies one stands for."""
        self.idle: set[str] = set()
        """The ids of the matching replies whose exchange is shown."""
        self._docs: dict[str, int] = {}
        self._by_doc: dict[int, Hit] = {}
        self._by_turn: dict[int, Hit] = {}
        self._thread_of: dict[int, str] = {}
        self._long_shots: set[int] = set()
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

    def subject(self, direction: Array | None, lasting: VectorHead | None) -> Subject | None:
        found = [Found(turn, hit.score, hit.relevant) for turn, hit in self._by_turn.items()]
        if not (found and found[0].relevant):
            return None
        return subject_of(self._threads, found, direction, lasting)

    def fill(self, k: int, query: str, subject: Subject | None) -> None:
        members: list[Member] = []
        if subject:
            members = promising(subject, with_vectors=self._threads.with_vectors)
            self._long_shots = {each.turn for each in members if each.chance < _LIKELY}
            for turn, first in first_of_threads(subject, members).items():
                self._thread_of[turn] = self._by_turn[first].record_id
        if members and self._comes_first(members[0], query):
            self._add_member(iter(members))
        waiting, matches = iter(members), iter(self._matches)
        self._add_match(matches)
        people = {hit.actor for hit in self._matches[:FEWEST_MATCHES] if hit.source == "user"}
        for is_for_a_thread in cycle(_TURNS_AMONG_PEOPLE if len(people) > 1 else _TURNS_OF_THREADS):
            if len(self.taken) >= k:
                return
            added = is_for_a_thread and self._add_member(waiting)
            if not (added or self._add_match(matches) or self._add_member(waiting)):
                return

    def _comes_first(self, member: Member, query: str) -> bool:
        """Whether it takes the best match's place, as the same speaker's later word on it."""
        if member.goes_on_from is None:
            return False
        earlier, later = map(self._threads.record, (member.goes_on_from, member.turn))
        asked, said = telling_terms(query), telling_terms(later.text)
        named = (names_and_numbers(query) | names_and_numbers(earlier.text)) & asked
        # Invoice 207 is no later word on "invoice 204".
        is_another = bool(asked & said and named & telling_terms(earlier.text) - said)
        return later.voice == earlier.voice and not is_another

    def _add_member(self, waiting: Iterator[Member]) -> bool:
        count = len(self.taken)
        for member in waiting:
            self._add_exchange(member.turn, self._by_turn[member.through])
            if len(self.taken) > count:
                return True
        return False

    def _add_match(self, waiting: Iterator[Hit]) -> bool:
        count = len(self.taken)
        for match in waiting:
            doc = self._docs.get(match.record_id)
            if doc is None:
                self._add(match, None)
            elif match.memory.id not in self.shown:
                self._add_exchange(self._threads.exchange(doc)[0], match, doc)
            if len(self.taken) > count:
                return True
        return False

    def _add_exchange(self, turn: int, match: Hit, matched: int | None = None) -> None:
        thread = self._thread_of.setdefault(turn, match.record_id)
        for doc, reason in self._worth_showing(turn, match, matched).items():
            record = self._threads.record(doc)
            if self._view.memory_of(record) in self.shown:
                continue
            if self._is_a_match(doc):
                self._add(self._by_doc[doc], record, thread=thread)
            elif hit := self._bringable(doc, record):
                brought = {"brought_by": match.record_id, "reason": reason, "relevant": True}
                self._add(hit, record, thread=thread, **brought)

    def _worth_showing(self, turn: int, match: Hit, matched: int | None) -> dict[int, str]:
        """The turn, the question that a terse one answers, and what adds something after it.

        Each has the reason to give if it is no match itself.
        """
        threads, docs = self._threads, {turn: self._tie(turn, match)}
        question, replies = threads.question(turn), threads.exchange(turn)[1:]
        self.idle.update(self._by_doc[doc].record_id for doc in replies if doc in self._by_doc)
        is_likely = turn not in self._long_shots
        replies = [reply for reply in replies if is_likely or reply == matched]
        following = self._short_turn_after(turn) if is_likely else None
        if not replies and question is None and following is None:
            return docs
        record = threads.record(turn)
        id = self._view.id(record.position)
        said = telling_terms(served(self._view, self._view.successor(record) or record) or "")
        if question is not None and (len(said) < _FEW_WORDS or self._is_a_match(question)):
            docs[question] = f"as the question that {id} answers"
        said |= telling_terms(record.speaker or "")
        for reply in replies:
            opening = threads.record(reply).text[:_OPENING]
            if reply == matched and _adds_words(self._by_doc[reply], said):
                docs = {reply: f"as a reply to {id}", **docs}
            elif is_likely and names_and_numbers(opening) - said:
                docs[reply] = f"as a reply to {id} with a new name or number"
                said |= telling_terms(opening)
        if following is not None and _is_a_second_thought(threads.record(following).text, said):
            docs[following] = f"as a short turn after {id} with a new name or number"
        return docs

    def _short_turn_after(self, turn: int) -> int | None:
        """The next turn, if it is short and by the same speaker."""
        if (following := self._threads.next_turn(turn)) is None:
            return None
        first, second = map(self._threads.record, (turn, following))
        return (
            following if second.voice == first.voice and len(second.text) <= _SHORT_TURN else None
        )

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

    def _add(self, hit: Hit, record: StoredRecord | None, **changes: Any) -> None:
        counted = self._copies.of(record) if self._copies and record else None
        key, copies = counted or (hit.memory.id, hit.copies)
        if key not in self.shown:
            self.shown.update([key, hit.memory.id])
            self.taken.append(_Taken(hit, {**changes, "copies": copies}))


def _adds_words(reply: Hit, said: set[str]) -> bool:
    text = reply.text[slice(*reply.span)]
    return len(telling_terms(text) - said) >= _FEW_WORDS or bool(names_and_numbers(text) - said)


def _is_a_second_thought(text: str, said: set[str]) -> bool:
    """As "Actually it's 950" is, which has too few words for a subject of its own."""
    return len(telling_terms(text)) <= _FEW_WORDS and bool(names_and_numbers(text) - said)
