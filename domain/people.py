"""Finds a person in what is stored: by name, or by what another record repeats of theirs."""

import calendar
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate
from typing import Literal, get_origin

from pydantic import BaseModel

from mnemolog.domain.events import Event
from mnemolog.domain.language.parse import Parse
from mnemolog.domain.language.spans import Span, substitute
from mnemolog.domain.language.words import (
    MARKS,
    STOP_WORDS,
    UNSPACED,
    compose,
    content_words,
    lower,
)
from mnemolog.domain.lazy import regex

# Finds names and phrases as whole words, in any case.


ERASED = "[erased]"

# An underscore parts words, as in "marta_lopez". A script without spaces has no word's edge.
_LETTER = rf"(?:(?![{UNSPACED}])[^\W_]|[{MARKS}])"
_WORD = regex(rf"{_LETTER}+|[{UNSPACED}]")
_ASCII_WORD = regex("[a-z0-9]+")
_TWO_LETTERS = regex(rf"{_LETTER}{{2}}")
_NEGATION = regex(r"'t\b")
_BETWEEN_WORDS = r"(?:\s+|[._-])"
_FEW = 32
"""Up to this many words, looking for each in a text is quicker than cutting the text into words."""
_MOST_SIFTED = 256
"""The same, for many texts at once."""

Phrase = tuple[str, ...]
"""Words in a row, without their case or what stood between them."""


def as_phrase(text: str) -> Phrase:
    return _words(_caseless(text))


def has_word(name: str) -> bool:
    return bool(_WORD.search(name))


class Phrases:
    """Phrases to look for. A text takes no longer to search for many than for a few."""

    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self._phrases = set(filter(None, phrases))
        self.keys = {max(phrase, key=len) for phrase in self._phrases}
        """The longest word of each, which any text that holds the phrase must hold."""
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for phrase in self._phrases:
            self._lengths[phrase[0]].add(len(phrase))

    def found_in(self, text: str) -> set[Phrase]:
        caseless = _caseless(text)
        if len(self.keys) <= _FEW and not any(map(caseless.__contains__, self.keys)):
            return set()
        words, runs = _words(caseless), set()
        for start, word in enumerate(words):
            for length in self._lengths.get(word, ()):
                runs.add(words[start : start + length])
        return runs & self._phrases

    def worth_searching(self, texts: Sequence[str]) -> Sequence[int]:
        """The places of the texts that may hold one. To sift many at once is much quicker."""
        if len(self.keys) > _MOST_SIFTED:
            return range(len(texts))
        caseless = [text.lower() if text.isascii() else _caseless(text) for text in texts]
        joined, ends = "".join(caseless), list(accumulate(map(len, caseless)))
        holding: dict[str, list[int]] = {key: [] for key in self.keys}
        for key, places in holding.items():
            start = 0
            while (found := joined.find(key, start)) >= 0:
                places.append(bisect_right(ends, found))
                start = ends[places[-1]]
        likely = set()
        for phrase in self._phrases:
            places = holding[max(phrase, key=len)]
            for word in phrase:
                places = [place for place in places if word in caseless[place]]
            likely.update(places)
        return sorted(likely)


class Names:
    """Names or other values to look for.

    "Marta Lopez" is in "MARTA LOPEZ's" and "marta.lopez@example.org". "Marta" is not in
    "Martaville", and accents count: "Jose" is not in "José".
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._by_phrase: dict[Phrase, list[str]] = defaultdict(list)
        for name in dict.fromkeys(map(_caseless, names)):
            if phrase := _words(name):
                self._by_phrase[phrase].append(name)
        self._phrases = Phrases(self._by_phrase)

    def __bool__(self) -> bool:
        return bool(self._by_phrase)

    def might_be_in(self, encoded: Sequence[str]) -> Sequence[int]:
        """As `holding`, but a rough test of texts in which spaces and quotes may be escaped."""
        return self._phrases.worth_searching(encoded)

    def are_in(self, text: str) -> bool:
        return any(self._spans(text))

    def holding(self, texts: Sequence[str]) -> list[int]:
        """The places of the texts that they are in."""
        return [at for at in self._phrases.worth_searching(texts) if self.are_in(texts[at])]

    def struck_from(self, text: str) -> str:
        """The text with a mark in place of each name."""
        if not self.are_in(text):
            return text
        composed = compose(text)
        if len(_caseless(composed)) != len(composed):
            # A letter such as ß is longer without its case, so the places would not line up.
            return ERASED
        return substitute(composed, [(span, ERASED) for span in self._spans(composed)])

    def _spans(self, text: str) -> Iterator[Span]:
        for phrase in sorted(self._phrases.found_in(text)):
            for name in self._by_phrase[phrase]:
                yield from _whole_words(name, _caseless(text))


def _words(caseless: str) -> Phrase:
    pattern = _ASCII_WORD if caseless.isascii() else _WORD
    return tuple(pattern.findall(caseless))


def _whole_words(name: str, text: str) -> Iterator[Span]:
    pattern = re.compile(_BETWEEN_WORDS.join(map(re.escape, name.split())))
    match = pattern.search(text)
    while match:
        start, end = match.span()
        begins_inside = start > 0 and _TWO_LETTERS.match(text, start - 1)
        # "Don" is not in "don't".
        ends_inside = _TWO_LETTERS.match(text, end - 1) or _NEGATION.match(text, end)
        if not begins_inside and not ends_inside:
            yield start, end
        match = pattern.search(text, start + 1)


def _caseless(text: str) -> str:
    """Without the dot that the lower case of a Turkish İ keeps."""
    return lower(text).replace("i\u0307", "i")


_NOT_WRITTEN_BY_PEOPLE = frozenset({"call", "hash", "rule_version"})
_KEYED_BY_OUR_FIELDS = frozenset({"changes", "settings"})


def places_in(event: Event, names: Names) -> list[str]:
    """The path of each field that holds a name, such as `text` or `metadata.owner`."""
    places = []
    for field in _written_fields(type(event)):
        if field not in event.kept:
            for path, text in _texts(field, getattr(event, field), is_json=False):
                if names.are_in(text):
                    places.append(path)
    return list(dict.fromkeys(places))


@cache
def _written_fields(model: type[BaseModel]) -> tuple[str, ...]:
    """All but hashes, and choices among our own words such as `source`."""
    return tuple(
        name
        for name, field in model.model_fields.items()
        if name not in _NOT_WRITTEN_BY_PEOPLE and get_origin(field.annotation) is not Literal
    )


def _texts(path: str, value: object, *, is_json: bool) -> Iterator[tuple[str, str]]:
    """Within a caller's JSON, a number may be a customer's. Outside it, it is a position."""
    if isinstance(value, str) or (is_json and type(value) is int):
        yield path, str(value)
    elif isinstance(value, BaseModel):
        for field in _written_fields(type(value)):
            yield from _texts(f"{path}.{field}", getattr(value, field), is_json=False)
    elif isinstance(value, Mapping):
        for key, inner in value.items():
            if path not in _KEYED_BY_OUR_FIELDS:
                yield f"{path}.{key}", key
            yield from _texts(f"{path}.{key}", inner, is_json=True)
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _texts(path, inner, is_json=is_json)


_SHORTEST_VALUE = 3
_SHORTEST_TELLING_WORD = 4
_LONGEST_TOKEN = 254
_WORDS_IN_A_RUN = 4
_WORDS_IN_A_SHORT_SENTENCE = range(3, 9)
_EMPTY_WORDS = frozenset(as_phrase(" ".join(STOP_WORDS)))
_DAYS_AND_MONTHS = frozenset(name.lower() for name in (*calendar.day_name, *calendar.month_name))
_NAME_OR_NUMBER = regex(r"(?<=[\w,] )[A-ZÀ-ÞА-Я][^\W\d_]{2,}|\d[\d,.]{2,}\d")
_PHONE_NUMBER = regex(r"(?<![\w-])(?!\d{4}-\d\d-\d\d)\d(?:[ -]?\d){6,19}(?!\w)")
_CODE = regex(r"(?=\S*\d)(?=\S*[^\W\d_])\S{6,}")
_EDGE_PUNCTUATION = ".,;:!?()[]<>\"'"


def identifiers(text: str) -> list[str]:
    """Phone numbers, e-mail addresses and codes, which mean the same wherever they stand."""
    found = _PHONE_NUMBER.findall(text)
    for token in text.split():
        token = token.strip(_EDGE_PUNCTUATION)
        if len(token) <= _LONGEST_TOKEN and ("@" in token[1:-1] or _CODE.fullmatch(token)):
            found.append(token)
    return found


def phone_digits(text: str) -> list[Phrase]:
    """Each phone number as one word, which is the same however the digits are grouped."""
    return [("".join(as_phrase(number)),) for number in _PHONE_NUMBER.findall(text)]


def names_and_numbers(text: str) -> list[str]:
    """The words with a capital inside a sentence, and the numbers of four characters or more."""
    return [each for each in _NAME_OR_NUMBER.findall(text) if each.lower() not in STOP_WORDS]


def telling_runs(text: str) -> list[Phrase]:
    """Every four words in a row of which two carry meaning, and each sentence of a few words."""
    words, runs = as_phrase(text), []
    for start in range(max(1, len(words) - _WORDS_IN_A_RUN + 1)):
        run = words[start : start + _WORDS_IN_A_RUN]
        if sum(word not in _EMPTY_WORDS for word in run) >= 2:
            runs.append(run)
    for each in Parse(text).sentences:
        sentence = as_phrase(text[each.start : each.end])
        if len(sentence) in _WORDS_IN_A_SHORT_SENTENCE and not _EMPTY_WORDS.issuperset(sentence):
            runs.append(sentence)
    return runs


def telling_values(values: Iterable[str]) -> list[str]:
    """Those of a record's values that can point to it, unlike "2", "no" or "Monday"."""
    long_enough = (value for value in values if len(value) >= _SHORTEST_VALUE)
    return [value for value in long_enough if value.lower() not in _DAYS_AND_MONTHS]


def takes_up(reply: str, turn: str) -> bool:
    """Whether a reply uses a telling word or a number of the turn that it answers."""
    shared = set(content_words(reply)).intersection(content_words(turn))
    return any(len(word) >= _SHORTEST_TELLING_WORD or not word.isalpha() for word in shared)
