"""The first pass: cheap scores for every document, by words, meaning and time."""

import math
from typing import NamedTuple

import numpy as np

from mnemolog.domain.language.dates import Days
from mnemolog.domain.language.terms import stem, with_other_prefixes
from mnemolog.projections.recall.ranking.query import Person, Query, read_query
from mnemolog.projections.recall.ranking.question import Part, Question
from mnemolog.projections.recall.ranking.visible import VisibleCorpus
from mnemolog.projections.state.index.arrays import Array, runs
from mnemolog.projections.state.index.corpus import FAMILY_LETTERS, NOBODY, Corpus
from mnemolog.projections.state.index.document import ADDRESSES_SOMEONE
from mnemolog.projections.state.index.vectors import Vectors

SATURATION = 0.9
LENGTH_EFFECT = 0.4
# Rarity is judged as if there were this many more passages, or a tiny space would find every
# word that it holds common.
UNSEEN_PASSAGES = 30
# What "mentorship" counts for in a search for "mentor".
RELATIVE_SHARE = 0.5
LONGEST_ENDING = 3
# One bit each.
MOST_MATCHED_TERMS = 32


class Term(NamedTuple):
    text: str
    weight: float
    passages: Array
    """The visible passages that hold it, in order."""
    counts: Array
    asked_in: Array
    """The passages that hold it within a question."""


class Keywords:
    """Scores every visible passage by BM25, and notes which of the query's terms it holds."""

    def __init__(self, query: Query, scope: VisibleCorpus) -> None:
        names = {stem(word): person for person in query.people for word in person.name}
        looked_up = [_term(t, share, scope, names.get(t)) for t, share in query.terms.items()]
        self.weights = {term.text: term.weight for term in looked_up}
        """Of all the query's terms, found or not."""
        self.terms = _rarest([term for term in looked_up if len(term.passages)])
        self.scores = np.zeros(scope.corpus.passage_count, np.float32)
        self.asked = np.zeros_like(self.scores)
        """The part of each score that comes from words within questions."""
        self.held = np.zeros(len(self.scores), np.uint32)
        """For each passage, one bit for each of `terms` that it holds."""
        for bit, term in enumerate(self.terms):
            self._add(term, 1 << bit, scope)
        self.top = float(self.scores.max()) or 1.0

    def weight_of(self, held: Array, by_term: dict[str, float]) -> Array:
        """The summed weight of the terms in each set of bits."""
        weights = np.array([by_term[term.text] for term in self.terms])
        is_held = held >> np.arange(len(weights), dtype=held.dtype)[:, None] & 1
        total: Array = (is_held * weights[:, None]).sum(axis=0)
        return total

    def coverage(self, held: Array) -> Array:
        """The same, as a share of all the terms that the space has."""
        return self.weight_of(held, self.weights) / (sum(term.weight for term in self.terms) or 1)

    def known_share(self) -> float:
        """How much of the query's weight lies in terms that the space has."""
        weights = [self.weights[term.text] for term in self.terms]
        return sum(weights) / sum(sorted(self.weights.values())[-MOST_MATCHED_TERMS:])

    def bits(self, terms: set[str]) -> int:
        return sum(1 << bit for bit, term in enumerate(self.terms) if term.text in terms)

    def _add(self, term: Term, bit: int, scope: VisibleCorpus) -> None:
        lengths = scope.corpus["length"].take(term.passages)
        damping = lengths * (SATURATION * LENGTH_EFFECT / scope.mean_length)
        damping += term.counts + SATURATION * (1 - LENGTH_EFFECT)
        gains = (term.weight * term.counts / damping).astype(np.float32)
        np.add.at(self.scores, term.passages, gains)
        np.add.at(self.held, term.passages, np.uint32(bit))
        self.asked[term.asked_in] += gains[term.passages.searchsorted(term.asked_in)]


def rarity(holders: int, passages: int) -> float:
    return math.log((passages + UNSEEN_PASSAGES) / (holders + 0.5))


def _term(text: str, emphasis: float, scope: VisibleCorpus, person: Person | None) -> Term:
    postings = _visible(scope.corpus.occurrences(text), scope)
    passages, counts = runs(postings >> 1)
    if not person and (relatives := _relatives(text, scope.corpus)):
        others = [_visible(scope.corpus.occurrences(other), scope) for other in relatives]
        postings = np.sort(np.concatenate([postings, *others]), kind="stable")
        exact, exact_counts = passages, counts
        passages, counts = runs(postings >> 1)
        counts = counts * RELATIVE_SHARE
        counts[passages.searchsorted(exact)] += exact_counts * (1 - RELATIVE_SHARE)
    holders = len(passages)
    asked_in = postings[(postings & 1).astype(bool)] >> 1
    if person:
        holders = min(holders + int(np.count_nonzero(person.spoke)), scope.passage_count)
        kept = ~_merely_addresses(passages, scope.corpus)
        passages, counts, asked_in = passages[kept], counts[kept], asked_in[:0]
    return Term(text, emphasis * rarity(holders, scope.passage_count), passages, counts, asked_in)


def _visible(postings: Array, scope: VisibleCorpus) -> Array:
    postings = postings.astype(np.intp)
    if scope.passage_count == len(scope.passages):
        return postings
    return postings.compress(scope.passages.take(postings >> 1))


def _merely_addresses(passages: Array, corpus: Corpus) -> Array:
    """A turn such as "Thanks, Ana!" has her name and says nothing about her."""
    docs = corpus["doc"].take(passages)
    addresses: Array = corpus["traits"].take(docs) & ADDRESSES_SOMEONE > 0
    addresses &= corpus["session"].take(docs) != NOBODY
    return addresses


def _relatives(term: str, corpus: Corpus) -> list[str]:
    """Terms that extend this one or differ in a short ending, in whatever language."""
    family = corpus.families.get(term[:FAMILY_LETTERS], []) if term.isalpha() else []
    prefixed = [form for form in with_other_prefixes(term) if form in corpus.terms.numbers]
    alike = [other for other in family if other != term and _related(term, other)]
    return list(dict.fromkeys(alike + prefixed))


def _related(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    root = max(FAMILY_LETTERS + 1, len(shorter) - 1, len(longer) - LONGEST_ENDING)
    return longer.startswith(shorter) or (len(shorter) > root and shorter[:root] == longer[:root])


def _rarest(terms: list[Term]) -> list[Term]:
    kept = {term.text for term in sorted(terms, key=lambda t: -t.weight)[:MOST_MATCHED_TERMS]}
    return [term for term in terms if term.text in kept]


# A few notes have no spread to speak of, so they are judged among imagined unrelated ones.
IMAGINED_PASSAGES = 8
IMAGINED_SPREAD = 0.1
HIGHEST_UNRELATED = 0.95
# Lower than any cosine: the mark of a passage that is hidden or has no vector.
ABSENT = -2.0
# The standing of a good match, for when the vectors at hand hold none to go by.
USUAL_BEST = 3.0


class Meaning:
    """Scores every visible passage by how near its vector lies to the query's."""

    def __init__(
        self, scope: VisibleCorpus, vectors: Vectors, direction: Array, unrelated: float
    ) -> None:
        count = scope.corpus.passage_count
        self.direction = direction
        self.embedded: Array = (vectors.inverse[:count] > 0) & scope.passages
        self.cosines = vectors.cosines(slice(count), direction)
        complete = self.embedded.all()
        known = self.cosines if complete else self.cosines[self.embedded]
        self.count = len(known)
        self.unrelated = min(max(unrelated, 0), HIGHEST_UNRELATED)
        self.mean, self.spread = _background(known, self.unrelated)
        if not complete:
            self.cosines[~self.embedded] = ABSENT

    def standing(self, scope: VisibleCorpus, word_shares: Array) -> Array:
        """How many standard deviations each passage lies above the mean.

        A passage without a vector is assumed to match in meaning as it does in words.
        """
        standing: Array = (self.cosines - np.float32(self.mean)) / np.float32(self.spread)
        if self.count < scope.passage_count:
            waiting = scope.passages & ~self.embedded
            standing[waiting] = word_shares[waiting] * max(standing.max(), USUAL_BEST)
        return standing


def _background(known: Array, unrelated: float) -> tuple[float, float]:
    imagined_spread = IMAGINED_SPREAD * (1 - unrelated)
    if not len(known):
        return unrelated, imagined_spread
    real = len(known) / (len(known) + IMAGINED_PASSAGES)
    mean = float(known.mean())
    variance = float(np.square(known - np.float32(mean)).mean())
    spread = math.sqrt(real * variance + (1 - real) * imagined_spread**2)
    return real * mean + (1 - real) * unrelated, spread


# Things are told in the days after they happen.
TELLING_DAYS = 7
_TOLD_AFTER = np.exp(-np.arange(6 * TELLING_DAYS) / TELLING_DAYS).astype(np.float32)
# "Last year" fits a day of that year, but far less well than "yesterday" fits its day.
VAGUENESS = 0.3
# "What shall I cook today?" is not a question about what was said today.
PRESENT_EMPHASIS = 0.25


class Timing:
    """Scores every document by how well it fits the periods that a query names."""

    def __init__(self, query: Query, scope: VisibleCorpus, session: str | None) -> None:
        self.said = np.zeros(len(scope.docs), np.float32)
        """1 for a document from within a period, falling off over the days after it."""
        self.mentioned = np.zeros_like(self.said)
        """How closely a date in the document fits a period."""
        days = scope.corpus["day"]
        earliest, latest = int(days.min()), int(days.max())
        for first, last in query.periods:
            in_passing = query.topic and not query.spells_out_date and last >= query.today
            emphasis = np.float32(PRESENT_EMPHASIS if in_passing else 1)
            self._add_mentions(scope, (first, last), emphasis)
            if first <= latest and last + len(_TOLD_AFTER) > earliest:
                self._add_days(days, (first, last), emphasis)
        if query.of_last_session:
            self.said[_last_session(scope, session)] = 1
        self.said *= scope.docs
        self.mentioned *= scope.docs

    def _add_days(self, days: Array, period: Days, emphasis: np.float32) -> None:
        first, last = period
        docs = ((days >= first) & (days < last + len(_TOLD_AFTER))).nonzero()[0]
        fit = _TOLD_AFTER.take(np.maximum(days.take(docs) - last, 0))
        np.maximum.at(self.said, docs, fit * emphasis)

    def _add_mentions(self, scope: VisibleCorpus, period: Days, emphasis: np.float32) -> None:
        first, last = period
        firsts, lasts = scope.corpus["mention_first"], scope.corpus["mention_last"]
        rows = ((firsts <= last) & (lasts >= first)).nonzero()[0]
        firsts, lasts = firsts[rows], lasts[rows]
        shared = np.minimum(lasts, last) - np.maximum(firsts, first) + 1
        fit = ((shared / (lasts - firsts + 1)) ** VAGUENESS).astype(np.float32)
        np.maximum.at(self.mentioned, scope.corpus["mention_doc"][rows], fit * emphasis)


def _last_session(scope: VisibleCorpus, present: str | None) -> Array:
    """Whether each document is of the latest session but this, or of its day if it has none."""
    corpus = scope.corpus
    sessions, days = corpus["session"], corpus["day"]
    others = scope.docs & (sessions != corpus.sessions.numbers.get(present or "", -1))
    on_last_day: Array = others & (days == days[others].max(initial=0))
    last = sessions[on_last_day][-1:]
    return sessions == last if last.any() else on_last_day


# A standing of this many deviations is worth as much as the best match of words.
STANDING_UNIT = 4.0
SPEAKER_PROMISE = 0.4
DATE_PROMISE = 0.8
# Keeps a document that lies below the mean, since a vector connects the query with all of them.
_LEAST_PROMISE = 1e-6


class FirstPass(NamedTuple):
    question: Question
    query: Query
    scope: VisibleCorpus
    vectors: Vectors
    keywords: Keywords
    meaning: Meaning | None
    timing: Timing | None
    passage_scores: Array
    """Words and meaning together, for choosing among a document's passages."""
    words: Array
    """For each document, its best passage's share of the best BM25 score."""
    standing: Array | None
    """For each document, its best passage's standing by meaning, in `STANDING_UNIT`s."""

    def promise(self) -> Array:
        """A rough score that is positive for each document with any link to the query."""
        promise = self.words.copy()
        if self.meaning and self.standing is not None:
            floor = self.scope.best_of_passages(self.meaning.embedded) * np.float32(_LEAST_PROMISE)
            promise += np.maximum(self.standing, floor)
        if self.timing:
            promise += np.maximum(self.timing.said, self.timing.mentioned) * DATE_PROMISE
        if self.query.wants_all and self.question.is_filtered:
            promise += self.scope.docs * np.float32(_LEAST_PROMISE)
        linked = promise > 0 if self.query.topic else self.scope.docs
        for person in self.query.people:
            promise += (person.spoke & linked) * np.float32(SPEAKER_PROMISE)
        return promise


def first_pass(
    vectors: Vectors, question: Question, part: Part, scope: VisibleCorpus, today: int
) -> FirstPass:
    query = read_query(part.text, scope, today)
    # "What did we talk about yesterday?" is no nearer in meaning to one of its turns than another.
    only_a_time = not query.topic and (query.periods or query.of_last_session)
    direction = None if only_a_time else vectors.direction(part.vector)
    keywords = Keywords(query, scope)
    timing = Timing(query, scope, question.session) if query.periods or only_a_time else None
    shares = keywords.scores / np.float32(keywords.top)
    words = scope.best_of_passages(shares)
    meaning = None if direction is None else Meaning(scope, vectors, direction, part.unrelated)
    found = FirstPass(question, query, scope, vectors, keywords, None, timing, shares, words, None)
    if meaning is None or not meaning.count:
        return found
    standing = meaning.standing(scope, shares)
    standing /= STANDING_UNIT
    best = scope.best_of_passages(standing)
    return found._replace(meaning=meaning, passage_scores=shares + standing, standing=best)
