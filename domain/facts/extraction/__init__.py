"""The built-in extractor of plain statements. It prefers missing a fact to inventing one.

A text is cut into `sentences` and `clauses`. The `reader` finds a known verb or a key in each,
and `people`, `properties` or `keys` reads the `subjects`, `values` and `marks` around it.
The words themselves are in `english` and `portuguese`. `holdings` reads plans, counts and
vehicles, and `doubts` drops what makes no sense.
"""

from collections.abc import Iterator
from itertools import islice

from mnemolog.domain.facts.extraction import doubts, owner
from mnemolog.domain.facts.extraction.language import Language
from mnemolog.domain.facts.extraction.offsets import Tidied, is_tidy
from mnemolog.domain.facts.extraction.reader import Reader
from mnemolog.domain.facts.extraction.sentences import LONGEST_SENTENCE, Sentence, sentences
from mnemolog.domain.facts.extraction.triggers import language_of, may_state
from mnemolog.domain.facts.statement import Statement
from mnemolog.domain.text.voice import BLANK, own_words, without_quotations

__all__ = ["extract", "read_statements", "sensible"]

MOST_SENTENCES_READ = 500
"""Of those with a known verb or a key. It bounds what one huge record adds to every rebuild."""


def extract(text: str, speaker: str) -> tuple[Statement, ...]:
    """The claims that `text` makes about the present, in order. `speaker` is who "I" is."""
    return sensible(text, speaker, read_statements(text, speaker))


def sensible(text: str, speaker: str, read: tuple[Statement, ...]) -> tuple[Statement, ...]:
    """The statements that are the speaker's own and make sense, with "User" taken for the owner."""
    own = own_words(text, speaker) if read else text
    kept = []
    for statement in read:
        is_own = own[statement.value_span[0]] != BLANK
        if is_own and doubts.makes_sense(text, speaker, statement):
            kept.append(statement)
    return tuple(owner.claimed(text, speaker, statement) for statement in kept)


def read_statements(
    text: str, speaker: str, *, with_holdings: bool = True
) -> tuple[Statement, ...]:
    """All that has the shape of a claim, outside quotations, before `sensible` weeds it."""
    if is_tidy(text):
        return _extract(text, speaker, with_holdings)
    tidied = Tidied(text)
    return tuple(map(tidied.in_original, _extract(tidied.text, speaker, with_holdings)))


def _extract(text: str, speaker: str, with_holdings: bool) -> tuple[Statement, ...]:
    text = without_quotations(text)
    if not may_state(text):
        return ()
    reader = Reader(text, speaker, with_holdings=with_holdings)
    found: list[Statement] = []
    for sentence, language in islice(_candidates(text), MOST_SENTENCES_READ):
        found += reader.read(sentence, language)
    return tuple(found)


def _candidates(text: str) -> Iterator[tuple[Sentence, Language]]:
    for sentence in sentences(text):
        is_short = sentence.end - sentence.start <= LONGEST_SENTENCE
        if is_short and (language := language_of(text[sentence.start : sentence.end])):
            yield sentence, language
