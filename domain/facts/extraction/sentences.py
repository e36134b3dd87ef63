"""Cuts a text into sentences."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mnemolog.domain.facts.extraction.language import LazyPattern
from mnemolog.domain.text.words import word_set

# Nobody states a plain fact at greater length, and the bound keeps every later pattern linear.
LONGEST_SENTENCE = 400

# A pattern that opens with one set of characters is searched for much faster than a choice.
_END = re.compile(r"[.!?;…\n](?:(?<=\n)|[.!?…]*+[\"”')\]]?(?:(?=\s)|$)|(?<!;)[.!?…]*+)")
_ABBREVIATIONS = word_set("dr dra mr mrs ms sr sra st prof av mt vs e.g i.e approx")
_LONGEST_ABBREVIATION = max(map(len, _ABBREVIATIONS))
_BULLET = re.compile(r"\s*(?:[-*•] +)?")
_SHOUT = LazyPattern(r"""
    ^\W*(?:u+gh+|a+r+gh+|grr+|wtf|ffs|damn|aff+|porra|raios|que raiva)\b|!!!
    |(?-i:\b(?:HATE|STAND|ODEIO|DETESTO)\b)""")


class Sentence(NamedTuple):
    start: int
    end: int
    """Before the closing punctuation."""
    ending: str

    @property
    def asks(self) -> bool:
        return "?" in self.ending


def sentences(text: str) -> Iterator[Sentence]:
    start = 0
    for stop in _END.finditer(text):
        if _ends_sentence(text, stop):
            if stop.start() > start + 1:
                yield _trimmed(text, start, stop.start(), stop[0])
            start = stop.end()
    if start < len(text):
        yield _trimmed(text, start, len(text), "")


def is_outburst(text: str, sentence: Sentence) -> bool:
    """A shout must not replace a settled liking."""
    return bool(_SHOUT.regex.search(text[sentence.start : sentence.end] + sentence.ending))


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    ending, (at, after) = stop[0], stop.span()
    if ending != "\n" and text[after : after + 1].strip():
        return False
    if ending != ".":
        return True
    word = text[max(0, at - _LONGEST_ABBREVIATION - 1) : at].rpartition(" ")[2]
    return word.lower() not in _ABBREVIATIONS


def _trimmed(text: str, start: int, end: int, ending: str) -> Sentence:
    if bullet := _BULLET.match(text, start, end):
        start = bullet.end()
    return Sentence(start, start + len(text[start:end].rstrip()), ending)
