"""Reads a query against what it may see: its terms, people, periods and the answer it expects."""

import re
from typing import NamedTuple, get_args

import numpy as np

from mnemolog.domain.fields import Source
from mnemolog.domain.language.dates import MONTHS, SEASONS, WEEKDAYS, Days, mentions
from mnemolog.domain.language.lexicon import Lexicon
from mnemolog.domain.language.lexicons.english import ENGLISH
from mnemolog.domain.language.questions import (
    LAST_TIME,
    PARTICLES,
    TALK_WORDS,
    WHOLE_LIST,
    language_of,
)
from mnemolog.domain.language.spans import substitute
from mnemolog.domain.language.terms import (
    FIRST_PERSON,
    FRAMING_WORDS,
    STOP_WORDS,
    is_unspaced,
    search_form,
    stem,
    words,
)
from mnemolog.domain.lazy import regex
from mnemolog.projections.recall.ranking.visible import VisibleCorpus
from mnemolog.projections.state.index import document
from mnemolog.projections.state.index.arrays import Array

MOST_PEOPLE = 4

# An actor called "user" has a role and no name, so "the user table" is not about them.
_ROLES = frozenset({*get_args(Source), "system", "human", "agent", "bot"})
_WORD = regex(r"[^\W_]+")
_POSSESSIVE = regex(r"['’]s\b")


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
            key = (int(spoke.argmax()), int(np.count_nonzero(spoke)))
            people.setdefault(key, Person([], spoke)).name.append(word)
    return list(people.values())


def in_first_person(query: str, scope: VisibleCorpus) -> str:
    """The query as it is best embedded: a speaker that it names becomes "I".

    People do not say their own name, so with it the vector is nearest to greetings.
    """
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
    before = word.string[max(0, word.start() - 4) : word.start()].rstrip(" \"'“(¿¡")
    return not word[0][1:].isupper() and before[-1:] in ("", ".", "!", "?", "\n")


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
_QUOTES_ASSISTANT = regex(
    r"\byou (?:\w+ed|said|told|gave|wrote|made)\b|\bdid you\b|\bvoce (?:me )?(?:\w+[oei]u|disse)\b"
)


class Query(NamedTuple):
    terms: dict[str, float]
    """Each term in the query's order, with how much it counts."""
    topic: frozenset[str]
    """The terms that say what it is about: no dates, speakers or function words."""
    incidental: frozenset[str]
    """Pairs of characters that run into a particle. They rank, but make nothing relevant."""
    people: list[Person]
    periods: list[Days]
    spells_out_date: bool
    """It has a date in figures, which is never said in passing as "today" is."""
    of_last_session: bool
    """It asks for the conversation before this one, and nothing else."""
    wants_all: bool
    """It asks for a list, a count or a total."""
    expects: list[int]
    """For each kind of answer that it asks for, the traits of which a document needs one."""
    of_assistant: bool | None
    """Whether it asks what the assistant said or what the asker did, if it shows either."""
    is_english: bool
    today: int


def read_query(text: str, scope: VisibleCorpus, today: int) -> Query:
    folded = search_form(text).strip()
    said = words(folded)
    language = language_of(said)
    dates = mentions(folded, said, today, any_year=True)[:MOST_DATES]
    dated = [word for date in dates for word in words(folded[slice(*date.span)])]
    people = people_named(text, scope)
    names = {word for person in people for word in person.name}

    blanks = [((start, end), " " * (end - start)) for (start, end), _ in dates]
    rest, last_times = LAST_TIME.subn(" ", substitute(folded, blanks))
    rest, lists = WHOLE_LIST.subn(" ", rest)
    emphases = _content(rest, language, capitalised(text))
    only_a_time = bool(dates or last_times) and emphases.keys() <= TALK_WORDS | names
    if only_a_time:
        emphases = {word: emphasis for word, emphasis in emphases.items() if word in names}
    terms = {stem(word): emphasis for word, emphasis in emphases.items()}
    topic = frozenset(stem(word) for word in emphases if word not in names)
    pairs = [] if only_a_time or rest.isascii() else filter(is_unspaced, words(rest)[:MOST_TERMS])
    incidental = [pair for pair in pairs if pair not in terms]
    terms |= dict.fromkeys(incidental, LONE_CHARACTER_EMPHASIS)
    for word in dated:
        if word in _DATE_NAMES and word not in STOP_WORDS:
            terms.setdefault(stem(word), DATE_WORD_EMPHASIS)
    if not terms and not only_a_time:
        terms = {stem(word): 1.0 for word in said[:MOST_TERMS]}
    return Query(
        terms=terms,
        topic=topic,
        incidental=frozenset(incidental),
        people=people,
        periods=[days for date in dates for days in date.readings],
        spells_out_date=any(word[0].isdigit() for word in dated),
        of_last_session=only_a_time and not dates,
        wants_all=bool(lists),
        expects=[wanted for wanted, cue in _EXPECTATIONS.items() if cue.search(folded)],
        of_assistant=_of_assistant(folded, said),
        is_english=language is ENGLISH and all(c.isascii() for c in text if c.isalpha()),
        today=today,
    )


def _content(folded: str, language: Lexicon | None, proper: set[str]) -> dict[str, float]:
    """The words that carry meaning, each with how much it counts.

    A capital keeps "Will", "IT" and "vitamin D".
    """
    bare = folded if folded.isascii() else PARTICLES.sub(" ", folded)
    said = list(dict.fromkeys(words(bare) or words(folded)))
    function_words = language.questions.function_words if language else frozenset()
    content = [
        word
        for word in said
        if word in proper or not (word in STOP_WORDS or word in function_words)
    ]
    # A query of nothing but framing words, such as "type", is about those.
    if len(content) < len(said) or not FRAMING_WORDS.issuperset(content):
        content = [word for word in content if word in proper or word not in FRAMING_WORDS]
    in_pairs = {c for word in content if len(word) > 1 and is_unspaced(word) for c in word}
    return {
        word: LONE_CHARACTER_EMPHASIS if word in in_pairs else 1.0 for word in content[:MOST_TERMS]
    }


def _of_assistant(folded: str, said: list[str]) -> bool | None:
    if _QUOTES_ASSISTANT.search(folded):
        return True
    return None if FIRST_PERSON.isdisjoint(said) else False
