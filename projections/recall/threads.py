"""Which statements are on one subject?

An *exchange* is a turn with its replies, and goes by the turn's document. Two exchanges are in one
*thread* if their vectors, and the rare words that they share, make them near enough. It is a guess,
worked out for each read from the index alone. So it may choose what to show, and nothing more.
"""

import math
import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from mnemolog.domain.language.numbers import NUMBER_WORDS
from mnemolog.domain.language.terms import STOP_WORDS, stem
from mnemolog.domain.language.words import content_words
from mnemolog.domain.lazy import lazy_property
from mnemolog.domain.memory.junk import PLEASANTRIES
from mnemolog.domain.ports import VectorHead
from mnemolog.domain.record import StoredRecord
from mnemolog.projections.queries.scope import Scope
from mnemolog.projections.state.index.arrays import Array, best, distinct, first_highest, ranges
from mnemolog.projections.state.index.corpus import NOBODY
from mnemolog.projections.state.index.document import BY_ASSISTANT, ENDS_ASKING, IS_TRUSTED

ONE_THREAD = 0.6
"""The nearness from which two exchanges are taken to have one subject."""

_PER_RARE_WORD = 0.35
_PER_RARE_WORD_ALONE = 0.7
"""Where one of the two has no vector."""
_MOST_RARE_WORDS = 1.5
HIGHEST_NEARNESS = 1 + _PER_RARE_WORD * _MOST_RARE_WORDS
_NUMBER_SHARE = 0.5
"""The same number often turns up by chance."""
_MOST_TERMS = 48
_PAIRS_AT_ONCE = 2**21
"""Of a term and an exchange. All at once would take 400 MB in a space of a million records."""
_IMAGINED_EXCHANGES = 20
"""A few exchanges say little about which words are rare, so they are judged among these too."""
_STOP_TERMS = frozenset(map(stem, STOP_WORDS))
_NAME_OR_NUMBER = re.compile(r"\b\w*?[\d@]\w*|(?<=[\w,] )[A-ZÀ-Ý]\w+")

_ASKS = BY_ASSISTANT | ENDS_ASKING
_MOST_REPLIES = 3
_REPLY_WITHIN = 600 * 10**6
"""Microseconds within which a reply follows its turn, where there is no session to go by."""
_FOUND_BY_MEANING = 48
_FOUND_BY_WORDS = 24
_WORTH_PICKING = 0.25
"""Below this share, it is quicker to copy the wanted vectors than to go through them all."""
_SAMPLED = 32
_FEWEST_SAMPLED = 8


class Nearness(NamedTuple):
    """Each matrix has a row for each exchange that was asked about, and a column for each turn."""

    turns: Array
    """In the order in which they were said."""
    meaning: Array
    words: Array

    @property
    def total(self) -> Array:
        total: Array = self.meaning + self.words
        return total

    def places(self, turns: Sequence[int]) -> Array:
        """The columns of some of its turns."""
        places: Array = (self.turns == np.array(turns)[:, None]).argmax(axis=1)
        return places


def telling_terms(text: str) -> set[str]:
    return {stem(word) for word in content_words(text) if word not in PLEASANTRIES}


def names_and_numbers(text: str) -> set[str]:
    """Those of its `telling_terms` that may be a value."""
    spelled = NUMBER_WORDS.intersection(content_words(text))
    values = [*_NAME_OR_NUMBER.findall(text), *spelled]
    return telling_terms(" ".join(values)) if values else set()


class Threads:
    """For one read. It sees nothing outside its scope, so neither can what is judged from it."""

    def __init__(self, scope: Scope, *, with_vectors: bool) -> None:
        self.scope = scope
        self._documents = documents = scope.view.documents
        self._corpus, self._vectors = documents.index.corpus, documents.index.vectors
        self.with_vectors = with_vectors and self._vectors.dimension is not None
        self._lay_out()

    def _lay_out(self) -> None:
        """Puts the documents in a row, session by session, and cuts the row into exchanges."""
        docs = self.scope.mask.nonzero()[0]
        self._row = row = docs[self._corpus["session"].take(docs).argsort(kind="stable")]
        sessions, traits = self._corpus["session"].take(row), self._corpus["traits"].take(row)
        self._follows = np.zeros(len(row), bool)
        self._follows[1:] = sessions[1:] == sessions[:-1]
        if loose := np.count_nonzero(sessions == NOBODY):  # They come first.
            gaps = np.diff(self._documents["at"].take(row[:loose]))
            is_prompt = (gaps >= 0) & (gaps <= _REPLY_WITHIN)
            self._follows[1:loose] = is_prompt & (traits[1:loose] & BY_ASSISTANT > 0)

        is_reply, last = np.zeros(len(row), bool), traits & IS_TRUSTED > 0
        may_reply = self._follows & ~last
        for _ in range(_MOST_REPLIES):
            last = may_reply & np.append(False, last[:-1])
            is_reply |= last
        self._starts = np.append(~is_reply, True).nonzero()[0]
        starts = self._starts[:-1]
        self._turns = row.take(starts)
        self._exchange_of = np.full(len(self.scope.mask), -1)
        self._exchange_of[row] = np.arange(len(starts)).repeat(self._starts[1:] - starts)

        # "No, it is Anju" means nothing without the question, which is so part of two exchanges.
        asking = (self._follows[1:] & ~is_reply[1:] & (traits[:-1] & _ASKS == _ASKS)).nonzero()[0]
        questions, first = row.take(asking), self._corpus["first_passage"]
        questions = questions[first.take(questions + 1) - first.take(questions) == 1]
        self._is_question = np.zeros(len(self.scope.mask), bool)
        self._is_question[questions] = True
        self._is_answer = np.zeros(len(starts), bool)
        self._is_answer[self._exchange_of.take(questions) + 1] = True

    def record(self, doc: int) -> StoredRecord:
        return self.scope.view.record(self._documents.positions[doc])

    def exchange(self, doc: int) -> list[int]:
        """The documents of the exchange that one in scope is part of, the turn first."""
        exchange = self._exchange_of.item(doc)
        start, end = self._starts.item(exchange), self._starts.item(exchange + 1)
        docs: list[int] = self._row[start:end].tolist()
        return docs

    def question(self, doc: int) -> int | None:
        """The assistant's short question that this one's turn answers, if there is one."""
        exchange = self._exchange_of[doc]
        return int(self._row[self._starts[exchange] - 1]) if self._is_answer[exchange] else None

    def next_turn(self, doc: int) -> int | None:
        """The turn that follows this one's exchange in its session."""
        start = self._starts[self._exchange_of[doc] + 1]
        return int(self._row[start]) if start < len(self._row) and self._follows[start] else None

    def turns(self) -> Array:
        """For each document, whether it is the turn of an exchange."""
        mask = np.zeros_like(self.scope.mask)
        mask[self._turns] = True
        return mask

    def order(self, doc: int) -> tuple[int, int]:
        """A key that sorts documents as they were said."""
        return self._documents["said_at"][doc], self._documents["origin"][doc]

    def said_before(self, doc: int) -> Array:
        """For each document, whether it is in scope and was said before this one."""
        mask: Array = self.scope.mask & ~self.said_after(doc)
        mask[doc] = False
        return mask

    def said_after(self, doc: int) -> Array:
        """For each document, whether it is in scope and was said after this one."""
        times, origins = self._documents["said_at"], self._documents["origin"]
        is_later = (times > times[doc]) | ((times == times[doc]) & (origins > origins[doc]))
        mask: Array = is_later & self.scope.mask
        return mask

    def later(self, doc: int, nearness: float = ONE_THREAD) -> list[int]:
        """The later turns of a document's thread, oldest first.

        Some may have been replaced since. No untrusted one follows a trusted one.
        """
        turn = self.exchange(doc)[0]
        among = self.said_after(turn)
        if self.record(turn).trusted:
            among &= self._corpus["traits"] & IS_TRUSTED > 0
        near = self.near([turn], among)
        is_near = (near.total[0] >= nearness) & among.take(near.turns)
        turns: list[int] = near.turns[is_near].tolist()
        return turns

    def near(
        self,
        docs: Sequence[int],
        among: Array,
        query: Array | None = None,
        also: Sequence[int] = (),
    ) -> Nearness:
        """How near the exchanges of `docs` are to those that come closest to them.

        It takes one pass over the vectors, so `docs` should be a few on much the same subject.

        Args:
            docs: Documents in scope.
            among: A mask of the documents to look among.
            query: A direction that guides the search, and picks the passage of a long record.
            also: Documents whose exchanges are wanted, near or not.
        """
        asked = self._exchange_of.take(docs)
        own = self._passages(asked, query)
        shared = self._rare_words(*own)
        is_open = among.take(self._turns)
        found = [best(shared.max(axis=0) * is_open, _FOUND_BY_WORDS), self._exchange_of[list(also)]]
        if self.with_vectors:
            vectors = self._summed(*own)
            guide = vectors.mean(axis=0) + (0 if query is None else query)
            found += [self._scan(guide, among)] if among.any() else []
        exchanges = distinct(np.concatenate(found))
        turns = self._turns.take(exchanges)
        in_order = np.lexsort([self._documents[each].take(turns) for each in ("origin", "said_at")])
        exchanges, turns = exchanges[in_order], turns[in_order]

        words = np.minimum(shared[:, exchanges], _MOST_RARE_WORDS)
        # A question that two exchanges have in common does not give them one subject.
        share_a_question = abs(exchanges - asked[:, None]) == 1
        share_a_question &= self._is_answer[np.maximum(exchanges, asked[:, None])]
        may_be_near = ~(share_a_question | self._declared_unrelated(docs, turns))
        words *= may_be_near
        if not (self.with_vectors and len(turns)):
            return Nearness(turns, np.zeros_like(words), _PER_RARE_WORD_ALONE * words)
        others = self._summed(*self._passages(exchanges, guide))
        both_embedded = np.outer(vectors.any(axis=1), others.any(axis=1))
        meaning = self._calibrated(vectors @ others.T) * both_embedded * may_be_near
        weights = np.where(both_embedded, _PER_RARE_WORD, _PER_RARE_WORD_ALONE)
        return Nearness(turns, meaning, weights * words)

    def _declared_unrelated(self, docs: Sequence[int], turns: Array) -> Array:
        view, found = self.scope.view, np.zeros((len(docs), len(turns)), bool)
        for row, record in enumerate(map(self.record, docs)):
            if any(link.relation == "unrelated" for link in view.links.touching(record.memory)):
                others = map(self.record, turns.tolist())
                found[row] = [view.links.are_unrelated(record, other) for other in others]
        return found

    def bearing(self, turns: Array, query: Array | None) -> Array:
        """For each turn, how near a direction is to the nearest passage of its exchange."""
        if query is None or not (self.with_vectors and len(turns)):
            return np.zeros(len(turns))
        passages, offsets = self._passages(self._exchange_of.take(turns), None)
        cosines = self._vectors.cosines(passages, query)
        return self._calibrated(np.maximum.reduceat(cosines, offsets))

    def chances(self, turns: Array, head: VectorHead) -> Array:
        """For each turn, the highest chance that a head gives one of its passages."""
        passages, offsets = self._corpus.passages_of(turns)
        return np.maximum.reduceat(self._vectors.chances(head, passages), offsets)

    def _passages(self, exchanges: Array, guide: Array | None) -> tuple[Array, Array]:
        """Those of some exchanges, and where each exchange's begin.

        A long record speaks of many things. With a guide, its nearest passage stands for it.
        """
        questions = self._is_answer.take(exchanges)
        places, offsets = ranges(
            self._starts.take(exchanges) - questions, self._starts.take(exchanges + 1)
        )
        passages, of_docs = self._corpus.passages_of(self._row.take(places))
        if guide is None or len(passages) == len(places):
            return passages, of_docs.take(offsets)
        nearest = first_highest(self._vectors.cosines(passages, guide), of_docs)
        return passages.take(nearest), offsets

    def _summed(self, passages: Array, offsets: Array) -> Array:
        """One direction for each exchange, in which a reply such as "Noted." counts for little."""
        weights = np.sqrt(self._corpus["length"].take(passages)) * self._vectors.inverse[passages]
        # A table with a row for each exchange, filled up with passages that weigh nothing.
        ends = np.append(offsets[1:], len(passages))
        table = offsets[:, None] + np.arange((ends - offsets).max())
        weights = weights.take(table, mode="clip") * (table < ends[:, None])
        rows = self._vectors.rows.take(passages.take(table, mode="clip"), axis=0)
        sums = (weights[:, None] @ rows.astype(np.float64))[:, 0]
        lengths = np.sqrt(np.einsum("ij,ij->i", sums, sums))
        directions: Array = sums / np.maximum(lengths, 1e-9)[:, None]
        return directions

    def _scan(self, direction: Array, among: Array) -> Array:
        """The exchanges that have the nearest passages."""
        first, last = self._corpus["first_passage"].take([int(among.argmax()), len(among)])
        docs = self._corpus["doc"][first:last]
        is_among = among.take(docs)
        if np.count_nonzero(is_among) < _WORTH_PICKING * len(docs):
            places = is_among.nonzero()[0]
            docs, scores = docs.take(places), self._vectors.cosines(first + places, direction)
        else:
            scores = self._vectors.cosines(slice(first, last), direction) * is_among
        return self._holding(docs.take(best(scores, _FOUND_BY_MEANING)))

    def _holding(self, docs: Array, offsets: Array | int = 0) -> Array:
        """The exchanges that have any of these documents, each raised by the document's offset."""
        exchanges = self._exchange_of.take(docs)
        held, is_seen = exchanges + offsets, exchanges >= 0
        answers = held.compress(self._is_question.take(docs)) + 1
        held = held if is_seen.all() else held.compress(is_seen)
        return distinct(np.append(held, answers) if len(answers) else held, nearly_sorted=True)

    def _calibrated(self, values: Array) -> Array:
        """Cosines on one scale for all embedders, some of which find any two texts alike."""
        return np.maximum((values - self._unrelated) / (1 - self._unrelated), 0)

    @lazy_property
    def _unrelated(self) -> float:
        """The cosine of two records that have nothing to do with each other."""
        sample = self._row[:: math.ceil(len(self._row) / _SAMPLED)]
        passages = self._corpus["first_passage"].take(sample)
        passages = passages[self._vectors.inverse[passages] > 0]
        if len(passages) < _FEWEST_SAMPLED:
            return 0
        pairs = np.sort(self._vectors.pairwise(passages), axis=None)
        return min(float(pairs[len(pairs) // 10]), 0.95)

    def _rare_words(self, passages: Array, offsets: Array) -> Array:
        """For each group of passages and each exchange, the worth of the words that they share."""
        tokens, of_passages = self._corpus.tokens_of(passages)
        edges = pairwise([*of_passages.take(offsets).tolist(), len(tokens)])
        own = [self._terms(tokens[start:end]) for start, end in edges]
        terms = [term for each in own for term in each]
        users, ends = self._using(terms)
        counts = np.diff(ends)
        worth = self._rarities(counts) * [_NUMBER_SHARE if t.isdecimal() else 1 for t in terms]
        shared = np.zeros((len(own), len(self._turns)))
        groups = pairwise([0, *accumulate(map(len, own))])
        for row, (first, last) in zip(shared, groups, strict=True):
            weights = worth[first:last].repeat(counts[first:last])
            np.add.at(row, users[ends[first] : ends[last]], weights)
        return shared

    def _terms(self, tokens: Array) -> list[str]:
        """The longest, since those tend to be the rarest."""
        names = self._corpus.terms.names
        terms = {names[token] or "" for token in set(tokens.tolist())} - _STOP_TERMS
        return sorted(sorted(terms), key=len, reverse=True)[:_MOST_TERMS]

    def rarities(self, terms: Sequence[str]) -> Array:
        """1 for a term that only two exchanges have, and less the more have it."""
        return self._rarities(np.diff(self._using(terms)[1]))

    def _rarities(self, users: Array) -> Array:
        among = len(self._turns) + _IMAGINED_EXCHANGES
        rarities: Array = (np.log(among / np.maximum(users, 2)) / math.log(among / 2)) ** 2
        return rarities

    def _using(self, terms: Sequence[str]) -> tuple[Array, Array]:
        """The exchanges that have each term in turn, and where each term's begin and end."""
        shift = len(self._turns).bit_length()
        step, found = max(1, _PAIRS_AT_ONCE >> shift), [np.zeros(0, int)]
        for first in range(0, len(terms), step):
            places, passages = self._corpus.all_occurrences(terms[first : first + step])
            docs = self._corpus["doc"].take(passages)
            found.append(self._holding(docs, (places + first) << shift))
        pairs = np.concatenate(found)
        ends = pairs.searchsorted(np.arange(len(terms) + 1) << shift)
        pairs &= (1 << shift) - 1
        return pairs, ends
