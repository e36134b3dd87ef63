"""What is asked: a message, cut into the parts that are searched for, with their vectors."""

import re
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from mnemolog.domain.language.passages import sentences
from mnemolog.domain.language.terms import STOP_WORDS, search_form, stem, words
from mnemolog.domain.ports import VectorHead
from mnemolog.projections.recall.ranking.visible import VisibleCorpus
from mnemolog.projections.state.index.arrays import Array
from mnemolog.projections.state.index.document import BY_ASSISTANT

# From this many characters, one vector and one sum of words no longer stand for a whole message.
LONG_MESSAGE = 300
MOST_QUESTIONS = 3
NEARLY_ALL = 0.8
# Fewer records, or fewer words, than these may well be alike by chance.
FEWEST_RECORDS = 3
FEWEST_HEADER_WORDS = 2
HEADER_SHARE = 0.6
_LONGEST_HEADER = 2000

_QUESTION_MARKS = ("?", "？", "؟")
_LINE_OR_BRACKET = re.compile(r"(?<=[\n\]>)|])")


class Part(NamedTuple):
    text: str
    vector: Array | None = None
    unrelated: float = 0.0
    """The cosine that the embedder gives this part with texts that have nothing to do with it."""

    @property
    def asks(self) -> bool:
        return self.text.endswith(_QUESTION_MARKS)


class Question(NamedTuple):
    parts: Sequence[Part]
    """The whole message comes first."""
    heads: Mapping[str, VectorHead] = MappingProxyType({})
    session: str | None = None
    """The session in which it is asked."""
    is_filtered: bool = False
    """The asker has said, by a filter, which records it is about."""


def parts_of(message: str, scope: VisibleCorpus) -> list[str]:
    """The message and, if it is long, the sentences in which a request is usually found."""
    message = _without_header(message, scope)
    if len(message) < LONG_MESSAGE:
        return [message]
    said = [message[start:end] for start, end in sentences(message, (0, len(message)))]
    asking = [sentence for sentence in said if sentence.endswith(_QUESTION_MARKS)]
    return list(dict.fromkeys([message, *said[-1:], *asking[-MOST_QUESTIONS:], *said[:1]]))


def _without_header(message: str, scope: VisibleCorpus) -> str:
    """Leave out the lines that nearly every record has, such as a gateway puts on each message."""
    lines = _LINE_OR_BRACKET.split(message[:_LONGEST_HEADER])
    if len(lines) == 1:
        return message
    terms = [_plain_terms(line) for line in lines]
    common = _in_nearly_all(set[str]().union(*terms), scope)
    if len(common) < FEWEST_HEADER_WORDS:
        return message
    own = [
        line
        for line, held in zip(lines, terms, strict=True)
        if not held or len(held & common) < HEADER_SHARE * len(held)
    ]
    rest = ("".join(own) + message[_LONGEST_HEADER:]).strip("`\n ")
    return rest if words(search_form(rest)) else message


def _plain_terms(line: str) -> set[str]:
    """A header's ids and times differ from one message to the next, so they are passed over."""
    said = words(search_form(line))
    return {stem(word) for word in said if word.isalpha() and word not in STOP_WORDS}


def _in_nearly_all(terms: set[str], scope: VisibleCorpus) -> set[str]:
    corpus = scope.corpus
    received = scope.docs & (corpus["traits"] & BY_ASSISTANT == 0)
    needed = max(NEARLY_ALL * np.count_nonzero(received), FEWEST_RECORDS)
    common = set()
    for term in terms:
        postings = corpus.occurrences(term)
        if len(postings) >= needed:
            holders = np.unique(corpus["doc"].take(postings >> 1))
            if np.count_nonzero(received.take(holders)) >= needed:
                common.add(term)
    return common
