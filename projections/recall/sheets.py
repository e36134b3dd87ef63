"""What is a model shown beside a stretch? Nothing that its scope keeps out."""

import re
from collections.abc import Iterator, Sequence
from itertools import count, islice

import numpy as np

from mnemolog.domain.language.parse import Parse
from mnemolog.domain.language.spans import REPLACED
from mnemolog.domain.language.voice import BLANK, own_words
from mnemolog.domain.language.words import match_key
from mnemolog.domain.proposals.sheet import HeldFact, Line, Sheet, head, parts
from mnemolog.domain.record import StoredRecord
from mnemolog.projections.queries.proposals import Outside
from mnemolog.projections.queries.scope import Scope
from mnemolog.projections.recall.repeats import served
from mnemolog.projections.recall.threads import Threads, names_and_numbers, telling_terms
from mnemolog.projections.state.claims import Claim
from mnemolog.projections.state.index.arrays import Array, best

_PER_EXCHANGE = 16
_PER_RANK = -0.015
"""So that a subject which the space is full of leaves room for the others."""
EARLIER_CHARS = 3200
EARLIER_RECORDS = 50
EXCERPT_CHARS = 300
MOST_FACTS = 12
FACT_CHARS = 800
_TURNS_BEFORE = 3
_SHOWN_WHOLE = 8
"""Of further neighbours, only the replies that may hold a value are worth their room."""
_RECORDS_OF_A_FACT = 8
_CLAIMS_TRIED = 50
_NOT_OWN = re.compile(f"{BLANK}+")
_LEFT_OUT = "[…]"
_OUR_NOTE = re.compile(r"\[replaced\]|\[since replaced: [^\]\n]{0,200}\]")


def sheets(scope: Scope, positions: Sequence[int], *, with_vectors: bool) -> list[Sheet]:
    """One for a stretch, or one for each part of a long record. None if no record is left."""
    view = scope.view
    texts = {}
    for position in positions:
        record = view.find_record(position)
        if record and scope.allows(record) and (text := view.serves(record)):
            texts[position] = parts(_readable(record, text), record.source)
    if not texts:
        return []
    context = _Context(Threads(scope, with_vectors=with_vectors), list(texts))
    ids = count(1)
    earlier = tuple(context.line(next(ids), *each) for each in context.earlier_texts())
    facts = tuple(fact._replace(id=next(ids)) for fact in context.facts())
    first, found = next(ids), []
    for part in range(max(map(len, texts.values()))):
        pieces = [(position, each[part]) for position, each in texts.items() if part < len(each)]
        messages = tuple(context.line(id, *piece) for id, piece in enumerate(pieces, first))
        found.append(Sheet(earlier, facts, messages))
    return found


def _readable(record: StoredRecord, text: str) -> str:
    """Of a trusted text, only its speaker's own words: the rest must not get the record's trust."""
    if not record.trusted:
        return text
    own = own_words(Parse(text), record.voice)
    for note in _OUR_NOTE.finditer(text):
        if note[0] == REPLACED or note[0] not in record.text:
            own = own[: note.start()] + note[0] + own[note.end() :]
    return _NOT_OWN.sub(_LEFT_OUT, own)


def _neighbours(threads: Threads, docs: Sequence[int], earlier: Array) -> list[int]:
    """Of the turns under the mask `earlier`, the nearest to any of `docs`, the best first."""
    scores: dict[int, float] = {}
    for turn in dict.fromkeys(threads.exchange(doc)[0] for doc in docs):
        near = threads.near([turn], earlier)
        nearness = near.total[0] * earlier[near.turns]
        for rank, place in enumerate(best(nearness, _PER_EXCHANGE).tolist()):
            doc, score = int(near.turns[place]), float(nearness[place]) + _PER_RANK * rank
            scores[doc] = max(score, scores.get(doc, score))
    return sorted(scores, key=lambda doc: (-round(scores[doc], 4), -doc))


class _Context:
    """The earlier records and the facts that go with one stretch."""

    def __init__(self, threads: Threads, positions: list[int]) -> None:
        self._threads = threads
        self._view = view = threads.scope.view
        self._stretch = [view.record(position) for position in positions]
        self._docs: list[int] = view.documents.docs(positions).tolist()
        self._outside = Outside(view)
        self._earlier = self._said_before()
        self._near = _neighbours(threads, self._docs, self._earlier)

    def _said_before(self) -> Array:
        mask = self._threads.said_before(max(self._docs, key=self._threads.order))
        mask[self._docs] = False
        return mask

    def _may_show(self, doc: int) -> bool:
        record = self._threads.record(doc)
        is_alike = (record in self._outside) == (self._stretch[0] in self._outside)
        return bool(self._earlier[doc]) and is_alike and record.kind in ("note", "correction")

    def line(self, id: int, position: int, text: str) -> Line:
        record = self._view.record(position)
        day = record.said_at.astimezone(self._view.policy.tzinfo).date()
        return Line(id, position, day, record.session, record.voice, record.source, text)

    def earlier_texts(self) -> list[tuple[int, str]]:
        """As many of the likeliest as fit, by position, in the order in which they were said."""
        chosen: dict[int, tuple[StoredRecord, str]] = {}
        seen, room = set(), EARLIER_CHARS
        for doc in self._candidates():
            record = self._threads.record(doc)
            text = served(self._view, record) if self._may_show(doc) else None
            # A link to one twin reaches them all.
            if not text or (record.memory, record.trusted) in seen:
                continue
            excerpt = self._excerpt(_readable(record, text))
            if len(excerpt) <= room and len(chosen) < EARLIER_RECORDS:
                chosen[doc] = (record, excerpt)
                seen.add((record.memory, record.trusted))
                room -= len(excerpt)
        in_order = sorted(chosen.values(), key=lambda each: (each[0].said_at, each[0].origin))
        return [(record.position, excerpt) for record, excerpt in in_order]

    def _candidates(self) -> Iterator[int]:
        """The turns just before the stretch, then each neighbour with its replies and question."""
        if self._stretch[0].session is not None:
            sessions = self._view.documents["session"]
            in_session = np.flatnonzero(self._earlier & (sessions == sessions[self._docs[0]]))
            yield from in_session[in_session < self._docs[0]][-_TURNS_BEFORE:].tolist()
        for rank, doc in enumerate(self._near):
            yield doc
            for reply in self._threads.exchange(doc)[1:]:
                if rank < _SHOWN_WHOLE or names_and_numbers(self._threads.record(reply).text):
                    yield reply
            if (question := self._threads.question(doc)) is not None:
                yield question

    def _excerpt(self, text: str) -> str:
        """Of a long record, from the sentence that has most in common with the stretch."""
        if len(text) <= EXCERPT_CHARS:
            return text
        terms = telling_terms(" ".join(record.text for record in self._stretch))
        start, most = 0, 0
        for sentence in Parse(text).sentences:
            shared = len(telling_terms(text[sentence.start : sentence.end]) & terms)
            if shared > most:
                start, most = sentence.start, shared
        return head(text[start:], EXCERPT_CHARS)

    def facts(self) -> list[HeldFact]:
        """Those of the neighbours, then the latest that the speakers gave of themselves."""
        found: dict[object, HeldFact] = {}
        room = FACT_CHARS
        for claim in filter(self._holds, self._claims()):
            statement = claim.statement
            length = len(statement.subject + statement.attribute + statement.value)
            if (claim.slot, claim.value) not in found and length <= room:
                room -= length
                found[claim.slot, claim.value] = HeldFact(
                    0, statement.subject, statement.attribute, statement.value, self._places(claim)
                )
            if len(found) == MOST_FACTS:
                break
        return list(found.values())

    def _claims(self) -> Iterator[Claim]:
        view = self._view
        for doc in self._near:
            for member in self._threads.exchange(doc):
                yield from view.claims(self._threads.record(member))
        voices = {match_key(record.voice) for record in self._stretch if record.trusted}
        slots = (slot for slot in reversed(list(view.all_claims.by_slot)) if slot[0] in voices)
        for slot in islice(slots, _CLAIMS_TRIED):
            if claim := view.holding(slot):
                yield claim

    def _holds(self, claim: Claim) -> bool:
        view, record = self._view, self._view.record(claim.record)
        doc = view.documents.doc(claim.record)
        if doc is None or not self._may_show(doc) or view.status(record) != "live":
            return False
        is_affirmed = claim in view.claims(record) and not claim.statement.negated
        return is_affirmed and view.verdict(claim).kind == "holds" and self._is_in_scope(claim)

    def _is_in_scope(self, claim: Claim) -> bool:
        """A model's fact may have words of other records."""
        borrowed = self._view.all_claims.borrowed.get(claim.position, ())
        return all(self._threads.scope.allows(self._view.record(each)) for each in borrowed)

    def _places(self, claim: Claim) -> tuple[tuple[int, str], ...]:
        """This claim, and the latest others that give its slot the same value."""
        rivals = self._view.all_claims.by_slot[claim.slot][-_CLAIMS_TRIED:]
        same = [each for each in reversed(rivals) if each.value == claim.value]
        places: dict[int, str] = {}
        for each in islice(filter(self._holds, [claim, *same]), _RECORDS_OF_A_FACT):
            text, statement = self._view.record(each.record).text, each.statement
            # A given fact need not spell its value out.
            words = text[slice(*statement.value_span)] or text[slice(*statement.span)]
            places[each.record] = words.strip()
        return tuple(places.items())
