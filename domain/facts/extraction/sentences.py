"""Which sentences of a text are the speaker's own, and seriously meant."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mnemolog.domain.facts.extraction.attributes import LANGUAGES
from mnemolog.domain.facts.extraction.language import LazyPattern, phrases
from mnemolog.domain.text.words import word_set

# Nobody states a plain fact at greater length, and the bound keeps every later pattern linear.
LONGEST_SENTENCE = 400

# A pattern that opens with one set of characters is searched for much faster than a choice.
_END = re.compile(r"[.!?;…\n](?:(?<=\n)|[.!?…]*+[\"”')\]]?(?:(?=\s)|$)|(?<!;)[.!?…]*+)")
_ABBREVIATIONS = word_set("dr dra mr mrs ms sr sra st prof av mt vs e.g i.e approx")
_LONGEST_ABBREVIATION = max(map(len, _ABBREVIATIONS))
_BULLET = re.compile(r"\s*(?:[-*•] +)?")
# Quotes of a few words are titles and values. Longer ones, code and "> " lines are not own words.
_NOT_OWN = LazyPattern(r"""
    ```(?s:.*?)(?:```|\Z)|(?m:^>.*)|\[[^\[\]\n]{0,400}\]|"[^"]{0,2000}"|“[^“”]{0,2000}”
    |«[^«»]{0,2000}»""")
_MAY_HOLD_OTHERS_WORDS = re.compile(r'["“«\[>`]')
_INNER_END = re.compile(r"[.!?;…,]\s|\n")
_JOKE = phrases("just kidding|jk|only joking|just joking|brincadeira|estou a brincar|tô brincando")
_SHOUT = LazyPattern(r"""
    ^\W*(?:u+gh+|a+r+gh+|grr+|wtf|ffs|damn|aff+|porra|raios|que raiva)\b|!!!
    |(?-i:\b(?:HATE|STAND|ODEIO|DETESTO)\b)""")
_INTRODUCES_QUOTE = phrases("said|says|wrote|writes|from|example|disse|escreveu|exemplo")


class Sentence(NamedTuple):
    start: int
    end: int
    """Before the closing punctuation."""
    ending: str

    @property
    def asks(self) -> bool:
        return "?" in self.ending


def without_quotations(text: str) -> str:
    """The text, as long as before, with other people's sentences made unreadable."""
    if not _MAY_HOLD_OTHERS_WORDS.search(text):
        return text
    return _NOT_OWN.regex.sub(_blank, text)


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


def is_joke(text: str) -> bool:
    return bool(_JOKE.regex.search(text))


def end_of_own_words(text: str) -> int:
    """Where the text turns into role play, or into a passage by someone else."""
    for start, end, _ in sentences(text):
        if any(language.staging.regex.match(text, start, end) for language in LANGUAGES):
            return start
        if text.endswith(":", start, end) and _INTRODUCES_QUOTE.regex.search(text, start, end):
            return start
    return len(text)


def _blank(quotation: re.Match[str]) -> str:
    quoted = quotation[0]
    if quoted[0] in '"“«' and not _INNER_END.search(quoted):
        return quoted
    return "\0" * len(quoted)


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
