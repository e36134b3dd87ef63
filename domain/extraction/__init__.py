"""The built-in extractor of plain statements. It prefers missing a fact to inventing one.

A text is cut into `sentences` and `clauses`. The `reader` finds a known verb or a key in each,
and hands its `subjects`, `values` and `marks` to `people` or `properties`, which choose the slot
and decide whether it displaces. The words themselves are in `english` and `portuguese`.
"""

from mnemolog.domain.extraction.attributes import LANGUAGES
from mnemolog.domain.extraction.language import Language
from mnemolog.domain.extraction.offsets import Composed
from mnemolog.domain.extraction.reader import Reader
from mnemolog.domain.extraction.sentences import (
    LONGEST_SENTENCE,
    end_of_own_words,
    is_joke,
    sentences,
    without_quotations,
)
from mnemolog.domain.statement import Statement

__all__ = ["extract"]

_TRIGGERS = frozenset[str]().union(*(language.triggers for language in LANGUAGES))


def extract(text: str, speaker: str) -> tuple[Statement, ...]:
    """The claims that `text` makes about the present, in order. `speaker` is who "I" is."""
    if text.isascii():
        return _extract(text, speaker)
    composed = Composed(text)
    return tuple(map(composed.in_original, _extract(composed.text, speaker)))


def _extract(text: str, speaker: str) -> tuple[Statement, ...]:
    text = without_quotations(text)
    if ": " not in text and _TRIGGERS.isdisjoint(_bare_words(text)):
        return ()
    reader = Reader(text, speaker)
    found: list[Statement] = []
    for sentence in sentences(text):
        if sentence.end - sentence.start > LONGEST_SENTENCE:
            continue
        if language := _language_of(text[sentence.start : sentence.end]):
            found += reader.read(sentence, language)
    if not found or is_joke(text):
        return ()
    end = end_of_own_words(text)
    return tuple(statement for statement in found if statement.span[1] <= end)


def _language_of(sentence: str) -> Language | None:
    words = _bare_words(sentence)
    for language in LANGUAGES:
        if not language.triggers.isdisjoint(words):
            return language
    if ": " not in sentence:
        return None
    return max(LANGUAGES, key=lambda language: len(language.telltales.intersection(words)))


def _bare_words(text: str) -> list[str]:
    return text.lower().replace(".", " ").replace(":", " ").replace("!", " ").split()
