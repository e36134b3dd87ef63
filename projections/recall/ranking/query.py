"""Reads a query against what it may see: its terms, people, periods and the answer it expects."""

import re
from typing import NamedTuple, get_args

import numpy as np

from mnemolog.domain.fields import Source
from mnemolog.domain.language.dates import MONTHS, SEASONS, WEEKDAYS, DateMention, Days, mentions
from mnemolog.domain.language.terms import (
    FIRST_PERSON,
    FRAMING_WORDS,
    STOP_WORDS,
    is_unspaced,
    search_form,
    stem,
    words,
)
from mnemolog.domain.lazy import lazy_property
from mnemolog.projections.state.index import document
from mnemolog.projections.state.index.arrays import Array, ranges
from mnemolog.projections.state.index.corpus import Corpus

# The part of a corpus that one query may see. Every statistic of ranking comes from here.


class VisibleCorpus:
    def __init__(self, corpus: Corpus, docs: Array) -> None:
        self.corpus = corpus
        self.docs = docs
        """Whether each document is visible."""
        self._split = corpus.passage_count > len(corpus)

    @lazy_property
    def passages(self) -> Array:
        """Whether each passage is visible."""
        return self.docs.take(self.corpus["doc"]) if self._split else self.docs

    @lazy_property
    def passage_count(self) -> int:
        return int(np.count_nonzero(self.passages))

    @lazy_property
    def mean_length(self) -> float:
        total = int((self.corpus["length"] * self.passages).sum(dtype=np.int64))
        return max(total / self.passage_count, 1.0)

    def best_of_passages(self, values: Array) -> Array:
        """For each document, the highest value among its passages."""
        if not self._split:
            return values
        highest = values.take(self.corpus["first_passage"][:-1])
        np.maximum.at(highest, self.corpus["doc"], values)
        return highest

    def across_passages(self, combine: np.ufunc, values: Array, docs: Array) -> Array:
        """For these documents only, their passages' values combined into one."""
        if not self._split:
            return values.take(docs)
        rows, offsets = self._passages_of(docs)
        return combine.reduceat(values.take(rows), offsets)

    def best_passages(self, scores: Array, docs: Array) -> Array:
        """For these documents, the first of the passages with the highest score."""
        if not self._split:
            return docs
        rows, offsets = self._passages_of(docs)
        values, sizes = scores.take(rows), np.diff(offsets, append=len(rows))
        tops = (values == np.maximum.reduceat(values, offsets).repeat(sizes)).nonzero()[0]
        chosen: Array = rows[tops[tops.searchsorted(offsets)]]
        return chosen

    def spoken_by(self, actors: list[int]) -> Array:
        """Whether each document is visible and by one of these actors."""
        column = self.corpus["actor"]
        spoken: Array = column == actors[0] if len(actors) == 1 else np.isin(column, actors)
        spoken &= self.docs
        return spoken

    def _passages_of(self, docs: Array) -> tuple[Array, Array]:
        first = self.corpus["first_passage"]
        return ranges(first.take(docs), first.take(docs + 1))


# Finds the speakers that a query names.


MOST_PEOPLE = 4

# An actor called "user" has a role and no name, so "the user table" is not about them.
_ROLES = frozenset({*get_args(Source), "system", "human", "agent", "bot"})
_WORD = re.compile(r"[^\W_]+")
_POSSESSIVE = re.compile(r"['’]s\b")


class Person(NamedTuple):
    name: list[str]
    """The words by which the query calls them."""
    spoke: Array
    """Whether each document is visible and theirs."""


def capitalised(query: str) -> set[str]:
    """The folded words that have a capital which the start of a sentence does not explain."""
    found = list(_WORD.finditer(query))
    if not any(word[0].islower() for word in found):
        return set()
    return {
        search_form(word[0])
        for word in found
        if word[0][0].isupper() and word[0] != "I" and not _opens_sentence(word)
    }


def people_named(query: str, scope: VisibleCorpus) -> list[Person]:
    """The visible speakers that the query names, in its order."""
    said = dict.fromkeys(words(search_form(query)))
    called = scope.corpus.actors_called
    people: dict[tuple[int, ...], Person] = {}
    for word in said:
        actors = _meant(word, query, set(said), scope) if word in called else []
        if actors and len(people) < MOST_PEOPLE and (spoke := scope.spoken_by(actors)).any():
            key = (int(spoke.argmax()), int(spoke.sum()))
            people.setdefault(key, Person([], spoke)).name.append(word)
    return list(people.values())


def in_first_person(query: str, scope: VisibleCorpus) -> str:
    names = {word for person in people_named(query, scope) for word in person.name}
    if set(words(search_form(query))) <= names | STOP_WORDS:
        return query
    parts: list[str] = []
    end = 0
    for word in _WORD.finditer(query):
        if search_form(word[0]) in names:
            between = query[end : word.start()]
            owns = _POSSESSIVE.match(query, word.end())
            # The second word of a name replaces the first.
            parts = parts[:-1] if parts and between.isspace() else [*parts, between]
            parts.append("my" if owns else "I")
            end = (owns or word).end()
    return "".join(parts) + query[end:]


def _meant(word: str, query: str, said: set[str], scope: VisibleCorpus) -> list[int]:
    """The actors whose whole name is in the query, or else a capitalised part of it."""
    if word in _ROLES or (word in STOP_WORDS and word not in capitalised(query)):
        return []
    corpus = scope.corpus
    actors = corpus.actors_called[word]
    whole = [a for a in actors if said.issuperset(words(search_form(corpus.actors.names[a] or "")))]
    if whole and scope.spoken_by(whole).any():
        return whole
    return actors if word.isalpha() and word in capitalised(query) else []


def _opens_sentence(word: re.Match[str]) -> bool:
    before = word.string[max(0, word.start() - 4) : word.start()].rstrip(" \"'“(")
    return not word[0][1:].isupper() and before[-1:] in ("", ".", "!", "?", "\n")


# Reads a query: its terms, the people and periods that it names, and the answer it expects.


# The words of a date are matched as a date. Its names still count a little as words, for the
# record that says "Monday: dentist".
DATE_WORD_EMPHASIS = 0.3
# One Chinese character says less than a pair, and the query has both.
LONE_CHARACTER_EMPHASIS = 0.3
# These bound the cost of a whole document pasted as a query.
MOST_TERMS = 512
MOST_DATES = 8

_DATE_NAMES = frozenset([*MONTHS, *WEEKDAYS, *SEASONS])
_EXPECTATIONS = {
    document.HAS_DATE | document.HAS_DURATION: re.compile(
        r"(?:^|[.!?,] )(?:when|quando)\b|\b(?:how long|quanto tempo|since when)\b"
        r"|\b(?:what|which|que|qual) (?:year|month|day|date|week|time|ano|mes|dia|data)\b"
    ),
    document.HAS_NUMBER: re.compile(r"\b(?:how (?:many|much|long|old|often)|quant[oa]s?)\b"),
    document.HAS_NAME: re.compile(r"\b(?:where|who|which|names?|called|onde|quem|nome|chama)\b"),
}
_QUOTES_ASSISTANT = re.compile(
    r"\byou (?:\w+ed|said|told|gave|wrote|made)\b|\bdid you\b|\bvoce (?:me )?(?:\w+[oei]u|disse)\b"
)


class Query(NamedTuple):
    terms: dict[str, float]
    """Each term in the query's order, with how much it counts."""
    topic: frozenset[str]
    """The terms that say what it is about: no dates, speakers or stop words."""
    people: list[Person]
    periods: list[Days]
    spells_out_date: bool
    """It has a date in figures, which is never said in passing as "today" is."""
    expects: list[int]
    """For each kind of answer that it asks for, the traits of which a document needs one."""
    of_assistant: bool | None
    """Whether it asks what the assistant said or what the asker did, if it shows either."""
    today: int


def read_query(text: str, scope: VisibleCorpus, today: int) -> Query:
    folded = search_form(text).strip()
    said = words(folded)
    dates = mentions(folded, said, today, any_year=True)[:MOST_DATES]
    dated = [word for date in dates for word in words(folded[slice(*date.span)])]
    people = people_named(text, scope)
    names = {word for person in people for word in person.name}
    content = _content(words(_without(folded, dates)), capitalised(text))
    terms = {stem(word): _emphasis(word, content) for word in content[:MOST_TERMS]}
    for word in dated:
        if word in _DATE_NAMES and word not in STOP_WORDS:
            terms.setdefault(stem(word), DATE_WORD_EMPHASIS)
    if not terms and not dates:
        terms = {stem(word): 1.0 for word in said[:MOST_TERMS]}
    return Query(
        terms=terms,
        topic=frozenset(stem(word) for word in content[:MOST_TERMS] if word not in names),
        people=people,
        periods=[days for date in dates for days in date.readings],
        spells_out_date=any(word[0].isdigit() for word in dated),
        expects=[wanted for wanted, cue in _EXPECTATIONS.items() if cue.search(folded)],
        of_assistant=_of_assistant(folded, said),
        today=today,
    )


def _content(said: list[str], proper: set[str]) -> list[str]:
    """The words that carry meaning. A capital keeps "Will", "IT" and "vitamin D"."""
    content = [word for word in dict.fromkeys(said) if word not in STOP_WORDS or word in proper]
    return [word for word in content if word not in FRAMING_WORDS or word in proper] or (
        content if len(content) == len(said) else []
    )


def _emphasis(word: str, content: list[str]) -> float:
    lone = len(word) == 1 and len(content) > 1 and is_unspaced(word)
    return LONE_CHARACTER_EMPHASIS if lone else 1.0


def _without(folded: str, dates: list[DateMention]) -> str:
    for (start, end), _ in dates:
        folded = folded[:start] + " " * (end - start) + folded[end:]
    return folded


def _of_assistant(folded: str, said: list[str]) -> bool | None:
    if _QUOTES_ASSISTANT.search(folded):
        return True
    return None if FIRST_PERSON.isdisjoint(said) else False
