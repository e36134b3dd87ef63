"""What the index keeps of a text."""

from datetime import datetime, tzinfo
from typing import NamedTuple

from mnemolog.projections.search.text.dates import mentions
from mnemolog.projections.search.text.passages import passages, statements_and_questions
from mnemolog.projections.search.text.traits import traits
from mnemolog.projections.search.text.words import inner_words, search_form, stem, words


class Passage(NamedTuple):
    """A part of a text that is short enough to embed."""

    start: int
    end: int
    parts: list[tuple[str, bool]]
    """Its terms in runs, with spaces between them, and whether each run is in a question."""


class Document(NamedTuple):
    """Days are ordinals of the calendar."""

    passages: list[Passage]
    day: int
    dates: list[tuple[int, int]]
    """The first and last day of each period that it mentions."""
    traits: int


class Stems(dict[str, str]):
    """The term of each word that has been seen, since stemming is slow and words repeat."""

    def __missing__(self, word: str) -> str:
        term = self[word] = stem(word)
        return term


def read_document(text: str, day: int, source: str, stems: Stems) -> Document:
    """Relative dates count from `day`."""
    all_words: list[str] = []
    found = []
    for start, end in passages(text):
        parts = []
        for part, asks in statements_and_questions(text[start:end]):
            part_words = words(search_form(part))
            all_words += part_words
            terms = map(stems.__getitem__, part_words + inner_words(part))
            parts.append((" ".join(terms), asks))
        found.append(Passage(start, end, parts))
    dates: dict[tuple[int, int], None] = {}
    for mention in mentions(search_form(text), all_words, day, any_year=False):
        dates.update(dict.fromkeys(mention.readings))
    return Document(found, day, list(dates), traits(text, all_words, source, dated=bool(dates)))


def local_day(moment: datetime, zone: tzinfo) -> int:
    """The ordinal of the calendar day in that zone."""
    try:
        return (moment.astimezone(zone) if moment.tzinfo else moment).toordinal()
    except OverflowError:  # The first or last day that Python can count.
        return moment.toordinal()
