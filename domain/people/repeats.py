"""What of a record can be known again where another repeats it."""

import calendar
import re
from collections.abc import Iterable

from mnemolog.domain.people.names import Phrase, as_phrase
from mnemolog.domain.text.words import STOP_WORDS, content_words

_SHORTEST_VALUE = 3
_SHORTEST_TELLING_WORD = 4
_LONGEST_TOKEN = 254
_WORDS_IN_A_RUN = 4
_WORDS_IN_A_SHORT_SENTENCE = range(3, 9)
_EMPTY_WORDS = frozenset(as_phrase(" ".join(STOP_WORDS)))
_DAYS_AND_MONTHS = frozenset(name.lower() for name in (*calendar.day_name, *calendar.month_name))
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_NAME_OR_NUMBER = re.compile(r"(?<=[\w,] )[A-ZÀ-ÞА-Я][^\W\d_]{2,}|\d[\d,.]{2,}\d")
_PHONE_NUMBER = re.compile(r"(?<![\w-])(?!\d{4}-\d\d-\d\d)\d(?:[ -]?\d){6,19}(?!\w)")
_CODE = re.compile(r"(?=\S*\d)(?=\S*[^\W\d_])\S{6,}")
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
    for sentence in map(as_phrase, _SENTENCE_END.split(text)):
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
