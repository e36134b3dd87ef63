"""Finds names and phrases as whole words, in any case."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from mnemolog.domain.facts.statement import Span
from mnemolog.domain.text.spans import substitute
from mnemolog.domain.text.words import MARKS, UNSPACED, compose, lower

ERASED = "[erased]"

# An underscore parts words, as in "marta_lopez". A script without spaces has no word's edge.
_LETTER = rf"(?:(?![{UNSPACED}])[^\W_]|[{MARKS}])"
_WORD = re.compile(rf"{_LETTER}+|[{UNSPACED}]")
_ASCII_WORD = re.compile("[a-z0-9]+")
_TWO_LETTERS = re.compile(rf"{_LETTER}{{2}}")
_NEGATION = re.compile(r"'t\b")
_BETWEEN_WORDS = r"(?:\s+|[._-])"
_FEW = 32
"""Up to this many words, looking for each in a text is quicker than cutting the text into words."""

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

    def might_be_in(self, encoded: str) -> bool:
        """A quick test of text in which spaces and quotes may be escaped, as they are in JSON."""
        caseless = _caseless(encoded)
        return any(word in caseless for word in self._phrases.keys)

    def are_in(self, text: str) -> bool:
        return any(self._spans(text))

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
