"""Which records belong in a profile, in what order, and why?

Every document is scored at once from the index. Only those that come first are then read.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from mnemolog.domain.events import ENTRY_KINDS, EntryKind
from mnemolog.domain.facts.attributes import is_property
from mnemolog.domain.language.cues import (
    cued_sentences,
    is_in_passing,
    subject_terms,
    tells_a_secret,
    with_context,
)
from mnemolog.domain.language.parse import Parse
from mnemolog.domain.language.spans import Span
from mnemolog.domain.language.terms import FIRST_PERSON, STOP_WORDS, search_form, stem, words
from mnemolog.domain.language.voice import BLANK, own_words
from mnemolog.domain.language.words import match_key
from mnemolog.domain.lazy import lazy_property
from mnemolog.domain.record import StoredRecord
from mnemolog.projections.queries.scope import Scope
from mnemolog.projections.recall.ranking.question import Question
from mnemolog.projections.recall.threads import Threads
from mnemolog.projections.state.claims import Claim
from mnemolog.projections.state.index.arrays import Array
from mnemolog.projections.state.index.document import (
    ASKS,
    CUED,
    HAS_DATE,
    IS_TRUSTED,
    SPEAKS_OF_SELF,
)

PRIORITY: dict[EntryKind, float] = {
    "pinned": 2.0,
    "safety": 1.3,
    "need": 1.0,
    "rule": 1.0,
    "reusable": 0.5,
    "preference": 0.1,
    "fact": 0.1,
}
STANDING: tuple[EntryKind, ...] = ("safety", "need", "rule")

# Bars on the chances that the heads give.
_MAY_BE_A_NEED, _NEED, _SURE_SHORT_NEED, _SURE_NEED = 0.15, 0.5, 0.93, 0.95
_LASTING, _SURELY_LASTING, _CERTAINLY_LASTING = 0.8, 0.95, 0.985
_NOT_CHATTER = 0.25
"""Below this, a cue other than that of a need is overruled."""
_PER_CHANCE, _FOR_A_STATEMENT = 0.15, 0.1

_BEARS = 0.25
"""The meaning and words from which a statement bears on a task."""
_PER_WORD, _PER_WORD_ALONE, _MOST_WORDS = 0.05, 0.3, 2
_QUERY_TERMS = 24
_SAME_SUBJECT = 0.8
"""Higher than a thread needs, since the latest word takes the earlier one's place."""
_LONGEST_PLAIN = 100
_MOST_SENTENCES_OF_A_NOTE = 2
"""Among more, a plain order is about the task at hand."""
_SHOWN_WHOLE = 140
_LONGEST_EXCERPT = 1500
_DESCRIPTIONS: dict[EntryKind, str] = {
    "safety": "a safety need",
    "need": "a standing need",
    "rule": "a rule",
    "preference": "a lasting preference",
    "fact": "a fact",
}


class ProfileQuestion(NamedTuple):
    """What a profile is asked for."""

    question: Question
    with_vectors: bool
    most_subjects: int | None


class ProfileRecord(NamedTuple):
    """A record that belongs in the profile, with the text that it may still hand out."""

    record: StoredRecord
    memory: str
    text: str
    kind: EntryKind
    spans: list[Span]
    """What to show of the text, the fullest first and the barest last."""
    why: dict[str, float]
    reason: str
    is_remark: bool = False
    """It rests on a guess, and may be chat. It is shown only if it bears on the query."""
    thread: str | None = None

    @property
    def wording(self) -> object:
        """The same for a rule that was said again with other emphasis, or turned round."""
        if self.kind != "rule" or len(self.text) > _SHOWN_WHOLE:
            return self.memory
        terms = subject_terms(self.text)
        return (self.record.voice, self.record.context, terms) if terms else self.memory


class _Part(NamedTuple):
    """A sentence, a fact or a passage that makes its record an entry."""

    span: Span
    kind: EntryKind
    reason: str
    is_given: bool = False
    """It is a fact from a caller or a model."""
    is_guess: bool = False
    """Only a head speaks for it, or only a word against the head."""


class Entries:
    """For one read. Each array has a value for each document."""

    def __init__(self, scope: Scope, asked: ProfileQuestion) -> None:
        self._scope, self._view, self._asked = scope, scope.view, asked
        self._index = index = scope.view.documents.index
        self._is_asked = bool(asked.question.parts[0].text.strip())
        self._with_vectors = asked.with_vectors and index.vectors.dimension is not None
        self._first = index.corpus["first_passage"][: len(scope.mask) + 1]
        self._traits = index.corpus["traits"][: len(scope.mask)]
        self._of_passages = {name: self._chances(name) for name in ("need", "lasting")}
        self._need, self._lasting = map(self._highest, self._of_passages.values())
        self._entries: dict[int, ProfileRecord | None] = {}
        self._classify()
        self._meaning, self._words = self._by_meaning(), self._by_words()
        self._bearing = self._meaning + self._words

    def _classify(self) -> None:
        """A candidate may be an entry. A statement is one that needs no query to speak for it."""
        traits, need, lasting = self._traits, self._need, self._lasting
        chance = np.maximum(need, lasting)
        self._is_plausible = (chance >= _NOT_CHATTER) | (chance == 0)
        lengths = self._highest(self._index.corpus["end"][: self._first[-1]])
        sure_from = np.where(lengths <= _LONGEST_PLAIN, _SURE_SHORT_NEED, _SURE_NEED)
        self._is_sure_need = (need >= sure_from) & (lasting >= _SURELY_LASTING)

        states_need, is_given, has_fact = self._facts()
        says_need = states_need | (traits & (CUED["safety"] | CUED["need"]) > 0)
        says_need |= (traits & CUED["rule"] > 0) & self._is_plausible
        says_lasting = (has_fact | (traits & CUED["preference"] > 0)) & self._is_plausible
        is_worded = says_need | says_lasting | is_given

        is_plain = (lengths <= _LONGEST_PLAIN) & (traits & ASKS == 0)
        is_of_oneself = traits & (SPEAKS_OF_SELF | HAS_DATE) == SPEAKS_OF_SELF
        is_plain &= ((need >= _NEED) | is_of_oneself) & (lasting >= _CERTAINLY_LASTING)
        is_open = self._scope.mask & (traits & IS_TRUSTED > 0)
        self._is_standing = is_open & (says_need | (need >= _NEED))
        self._is_statement = is_open & (is_worded | is_plain | self._is_sure_need)
        self._is_candidate = is_open & (is_worded | (need >= _NEED) | (lasting >= _LASTING))

    def _chances(self, name: str) -> Array:
        """For each passage. It is 0 where no head has judged it."""
        head, count = self._asked.question.heads.get(name), int(self._first[-1])
        if head is None or not self._with_vectors:
            return np.zeros(count)
        return self._index.vectors.chances(head, np.arange(count))

    def _highest(self, of_passages: Array) -> Array:
        highest = np.zeros(len(self._traits), of_passages.dtype)  # Mixed types are far slower.
        np.maximum.at(highest, self._index.corpus["doc"][: len(of_passages)], of_passages)
        return highest

    def _facts(self) -> list[Array]:
        """Which documents have a fact of a need; a fact that was given; any fact."""
        by_record, documents = self._view.all_claims.by_record, self._view.documents
        needs, given, stating = [], [], list(by_record)
        for position in stating:
            for claim in by_record[position]:
                if claim.basis != "extracted":
                    given.append(position)
                if claim.slot[1] in ("allergy", "diet"):
                    needs.append(position)
        found = np.zeros((3, len(self._traits) + 1), bool)  # The last is for any that came since.
        for row, positions in zip(found, (needs, given, stating), strict=True):
            row[documents.docs(positions)] = True
        return list(found[:, :-1])

    def _by_meaning(self) -> Array:
        """How much nearer each candidate is to the query than an unrelated text would be."""
        meaning, vectors = np.zeros(len(self._traits)), self._index.vectors
        docs = self._is_candidate.nonzero()[0]
        passages, offsets = self._index.corpus.passages_of(docs)
        for _, vector, unrelated in self._asked.question.parts if len(passages) else ():
            if (direction := vectors.direction(vector)) is not None:
                near = vectors.cosines(passages, direction)
                near = (np.maximum.reduceat(near, offsets) - unrelated) / max(1 - unrelated, 0.01)
                meaning[docs] = np.maximum(meaning[docs], near)
        return meaning

    def _by_words(self) -> Array:
        """What each candidate gains for the query's words. One that many have counts for less."""
        corpus, shared = self._index.corpus, np.zeros(len(self._traits))
        said = words(search_form(self._asked.question.parts[0].text))
        terms = dict.fromkeys(stem(word) for word in said if word not in STOP_WORDS)
        for term in islice(terms, _QUERY_TERMS):
            docs = corpus["doc"].take(corpus.occurrences(term) >> 1)
            docs = docs[docs < len(shared)]
            docs = np.unique(docs[self._is_candidate.take(docs)])
            shared[docs] += max(len(docs), 1) ** -0.15
        weight = _PER_WORD if self._with_vectors else _PER_WORD_ALONE
        gains: Array = weight * np.minimum(shared, _MOST_WORDS)
        return gains

    def pinned(self) -> list[ProfileRecord]:
        """Every pinned memory in scope, whatever its source: the best first, then the latest."""
        view = self._view
        found: dict[str, ProfileRecord] = {}
        for origin in view.pin_changes:
            first = view.find_record(origin)
            if first and view.is_pinned(first):
                record = view.successor(first) or first
                if self._scope.allows(record) and (text := view.serves(record)):
                    doc, memory = view.documents.doc(record.position), view.memory_of(record)
                    entry = self._read(doc) if doc is not None else None
                    shown = [(0, len(text)), *(entry.spans if entry else ())]
                    why = {"pinned": PRIORITY["pinned"], **(entry.why if entry else {})}
                    found[memory] = ProfileRecord(
                        record, memory, text, "pinned", shown, why, "it is pinned"
                    )
        return sorted(found.values(), key=lambda e: (-sum(e.why.values()), -e.record.origin))

    def standing(self) -> Iterator[ProfileRecord]:
        """Every need and rule, whatever is asked. No later statement takes one out."""
        is_safety = self._traits & CUED["safety"] > 0
        bears = self._bearing >= _BEARS
        for doc in self._best_first(self._is_standing & (self._is_statement | bears), is_safety):
            entry = self._read(doc)
            if entry and entry.kind in STANDING and (bears[doc] or not entry.is_remark):
                yield entry

    def latest_words(self) -> Iterator[ProfileRecord]:
        """The latest word on each lasting subject that bears on the query, if there is one."""
        wanted = self._bearing >= _BEARS if self._is_asked else self._is_statement
        read = map(self._read, self._best_first(self._is_candidate & wanted))
        entries = (each for each in read if each and (self._is_asked or not each.is_remark))
        for entry in islice(entries, self._asked.most_subjects):
            latest = self._latest(entry)
            if latest is None:
                yield entry
                continue
            thread = f"the profile's {latest.record.position}"
            yield latest._replace(thread=thread)
            # "Make it 8.5" does not say of what, and a fact holds until another replaces it.
            is_named = not subject_terms(latest.text).isdisjoint(subject_terms(entry.text))
            holds = any(map(self._holds, self._view.claims(entry.record)))
            if holds or latest.is_remark or not is_named:
                yield entry._replace(thread=thread)

    def _best_first(self, wanted: Array, is_safety: Array | bool = False) -> Iterator[int]:
        """Of two that score the same, the later comes first."""
        scores = self._bearing + _PER_CHANCE * self._need
        scores += _FOR_A_STATEMENT * self._is_statement
        scores += (PRIORITY["safety"] - PRIORITY["need"]) * is_safety
        docs = wanted.nonzero()[0]
        return map(int, docs[scores.take(docs).round(3).argsort(kind="stable")[::-1]])

    @lazy_property
    def _threads(self) -> Threads:
        return Threads(self._scope, with_vectors=self._with_vectors)

    def _latest(self, entry: ProfileRecord) -> ProfileRecord | None:
        """The last lasting statement that the same person made later in an entry's thread."""
        [doc] = self._view.documents.docs([entry.record.position]).tolist()
        among = self._threads.said_after(doc) & self._is_candidate
        if not self._is_asked:
            among &= self._is_statement
        if not among.any():
            return None
        near = self._threads.near([doc], among)
        for later in near.turns[(near.total[0] >= _SAME_SUBJECT) & among.take(near.turns)][::-1]:
            found = self._read(int(later))
            if found and _whose(found.record) == _whose(entry.record):
                return found
        return None

    def _read(self, doc: int) -> ProfileRecord | None:
        if doc not in self._entries:
            self._entries[doc] = self._entry(doc)
        return self._entries[doc]

    def _entry(self, doc: int) -> ProfileRecord | None:
        """The entry that a candidate makes, if what made it one is its speaker's own, and holds."""
        if not self._is_candidate[doc]:
            return None
        view = self._view
        record = view.record(view.documents.positions[doc])
        if record.kind == "insight" or not (text := view.serves(record)):
            return None
        parse = Parse(text)
        parts = [*self._cued(doc, record, parse), *self._stated(record, parse)]
        if not self._is_plausible[doc]:
            parts = [each for each in parts if each.kind in ("safety", "need") or each.is_given]
        parts += [p for p in self._judged(doc, record, parse) if p.kind in STANDING or not parts]
        # Words tell the kinds apart better than the heads do.
        parts.sort(key=lambda p: (p.kind not in STANDING, p.is_guess, ENTRY_KINDS.index(p.kind)))
        if not parts:
            return None
        kind, reason = parts[0].kind, parts[0].reason
        # A secret is recalled when it is asked for, and not put in every prompt.
        shown = [each for each in _excerpts(text, parts) if not tells_a_secret(text[slice(*each)])]
        if not shown:
            shown = [with_context(text, parts[0].span)]
            if kind != "safety" and tells_a_secret(text[slice(*shown[0])]):
                return None
        terms = {
            kind: PRIORITY[kind],
            "chance of a need": _PER_CHANCE * float(self._need[doc]),
            "a plain statement": _FOR_A_STATEMENT * bool(self._is_statement[doc]),
            "meaning": float(self._meaning[doc]),
            "words": float(self._words[doc]),
        }
        why = {term: round(amount, 3) for term, amount in terms.items() if round(amount, 3)}
        memory = view.memory_of(record)
        is_remark = parts[0].is_guess and not self._is_sure(doc, parse)
        return ProfileRecord(record, memory, text, kind, shown, why, reason, is_remark)

    def _is_sure(self, doc: int, parse: Parse) -> bool:
        """Chat often touches on something lasting, so the heads are trusted on short statements."""
        if self._is_sure_need[doc]:
            return True
        is_plain = len(parse.text) <= _LONGEST_PLAIN and len(parse.sentences) == 1
        return is_plain and bool(self._is_statement[doc]) and not is_in_passing(parse)

    def _holds(self, claim: Claim) -> bool:
        return claim.trusted and self._view.verdict(claim).kind == "holds"

    def _stated(self, record: StoredRecord, parse: Parse) -> Iterator[_Part]:
        text = parse.text
        for claim in self._view.claims(record):
            if (kind := _kind_of_fact(claim, parse)) and self._holds(claim):
                stated = claim.statement
                attribute = (stated.negated and stated.negated_attribute) or stated.attribute
                reason = f"{_DESCRIPTIONS[kind]} that holds: {stated.subject}, {attribute}"
                span = _place(stated.span, record, text) or (0, len(text))
                yield _Part(span, kind, reason, is_given=claim.basis != "extracted")

    def _cued(self, doc: int, record: StoredRecord, parse: Parse) -> Iterator[_Part]:
        if not self._traits[doc] & sum(CUED.values()):
            return
        is_no_need = 0 < self._need[doc] < _MAY_BE_A_NEED
        is_note = len(parse.sentences) <= _MOST_SENTENCES_OF_A_NOTE
        for span, kind, is_firm in cued_sentences(parse, record.voice):
            if is_firm or (is_note and not is_no_need):
                # "Two of the guests are vegetarian" matters only where it bears on the task.
                is_anothers = kind == "need" and not _is_of_oneself(parse.text[slice(*span)])
                reason = f"it reads as {_DESCRIPTIONS[kind]}"
                yield _Part(span, kind, reason, is_guess=is_no_need and is_anothers)

    def _judged(self, doc: int, record: StoredRecord, parse: Parse) -> Iterator[_Part]:
        """A head judges a whole passage, so all of that must be the speaker's own, and stand."""
        corpus, own = self._index.corpus, None
        for passage in range(self._first[doc], self._first[doc + 1]):
            need, lasting = (float(each[passage]) for each in self._of_passages.values())
            if need < _NEED and lasting < _LASTING:
                continue
            whole = int(corpus["start"][passage]), int(corpus["end"][passage])
            own = own or own_words(parse, record.voice)
            span = _place(whole, record, parse.text)
            if span and BLANK not in own[slice(*span)] and _states(parse.text[slice(*span)]):
                kind: EntryKind = "need" if self._traits[doc] & SPEAKS_OF_SELF else "rule"
                kind, chance = (kind, need) if need >= _NEED else ("fact", lasting)
                reason = f"by its meaning it is {_DESCRIPTIONS[kind]} (chance {chance:.2f})"
                yield _Part(span, kind, reason, is_guess=True)


def _states(passage: str) -> bool:
    """One that asks must also say something of its speaker, outside the question."""
    parts = Parse(passage).statements_and_questions()
    stated = [part for part, asks in parts if not asks]
    return len(stated) == len(parts) or any(map(_is_of_oneself, stated))


def _is_of_oneself(sentence: str) -> bool:
    return not FIRST_PERSON.isdisjoint(words(search_form(sentence)))


def _whose(record: StoredRecord) -> tuple[str, str | None]:
    return record.voice, record.context


def _kind_of_fact(claim: Claim, parse: Parse) -> EntryKind | None:
    stated = claim.statement
    subject, attribute = match_key(stated.subject), match_key(stated.attribute)
    name = subject if attribute == "value" else attribute
    if (stated.negated and not stated.negated_attribute) or tells_a_secret(f"{name} is 000"):
        return None
    if attribute in ("allergy", "diet"):
        return "safety" if attribute == "allergy" else "need"
    is_given, is_own = claim.basis != "extracted", subject == match_key(claim.voice)
    if attribute == "likes" or attribute.startswith("preferred "):
        # Among other sentences, a liking is mostly a passing remark.
        return "preference" if is_given or (is_own and len(parse.sentences) == 1) else None
    return "fact" if is_given or stated.is_holding or is_own or is_property(name) else None


def _place(span: Span, record: StoredRecord, text: str) -> Span | None:
    """Where a part of a record stands in its text, in which replaced values have been blanked."""
    if text == record.text:
        return span
    start = text.find(record.text[slice(*span)])
    return None if start < 0 else (start, start + span[1] - span[0])


def _excerpts(text: str, parts: list[_Part]) -> list[Span]:
    """All the parts with what they lean on, and failing that, the first alone."""
    if len(text) <= _SHOWN_WHOLE:
        return [(0, len(text))]
    start, end = barest = with_context(text, parts[0].span)
    for part in parts[1:]:
        first, last = with_context(text, part.span)
        is_wanted = part.kind in STANDING or parts[0].kind not in STANDING
        if is_wanted and max(end, last) - min(start, first) <= _LONGEST_EXCERPT:
            start, end = min(start, first), max(end, last)
    return list(dict.fromkeys([(start, end), barest]))
