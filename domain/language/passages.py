"""Cuts a text into sentences, and into passages small enough to embed.

Stores keep a vector for each passage, so these cuts must never move.
"""

import re
import unicodedata
from collections.abc import Iterator

from mnemolog.domain.language.spans import Span
from mnemolog.domain.lazy import regex

# Bytes of UTF-8 follow a tokenizer's count across scripts far better than characters do.
PASSAGE_BYTES = 600

_CLOSERS = r"""["'”’»)\]」』）]*"""
_SPACED_STOPS = "!?…؟۔।॥։።။។"
_UNSPACED_STOPS = "。！？｡।"
_NOT_AFTER_TITLE = "".join(
    rf"(?<!\b{re.escape(title)}\.(?=[ ]++(?!\s)))"
    for title in ("Mr", "Mrs", "Ms", "Dr", "Dra", "Sr", "Sra", "St", "Prof", "vs", "e.g", "i.e")
)
# A pattern that opens with one set of characters is searched for much faster than a choice.
_SENTENCE_END = regex(
    rf"""[.\n{_SPACED_STOPS}{_UNSPACED_STOPS}](?:
        (?<=\n)\s*
        | (?<=\.)(?={_CLOSERS}\s)(?<![0-9]\.){_NOT_AFTER_TITLE}{_CLOSERS}\s+
        # The "1." or "12." that opens a line numbers it.
        | (?:(?<=[^\n0-9][0-9]\.)|(?<=[^\n][0-9][0-9]\.))\s+
        | (?<=[{_SPACED_STOPS}]){_CLOSERS}\s+
        | (?<=[{_UNSPACED_STOPS}])[{_UNSPACED_STOPS}]*{_CLOSERS}\s*
    )""",
    re.VERBOSE,
)
_WORD = regex(r"\S+")


def passages(text: str) -> list[Span]:
    """Spans that hold every word of the text, in order. A short text is one passage."""
    if _size(text) <= PASSAGE_BYTES:
        return [(0, len(text))]
    spans: list[Span] = []
    for start, end in _pieces(text):
        if spans and _size(text[spans[-1][0] : end]) <= PASSAGE_BYTES:
            spans[-1] = (spans[-1][0], end)
        else:
            spans.append((start, end))
    return spans or [(0, len(text))]


def sentences(text: str, span: Span) -> list[Span]:
    """The sentences and lines within the span, without the space around them."""
    start, end = span
    found = []
    for cut in [*map(re.Match.end, _SENTENCE_END.finditer(text, start, end)), end]:
        part = text[start:cut].lstrip()
        if part:
            first = cut - len(part)
            found.append((first, first + len(part.rstrip())))
        start = cut
    return found


def characters(text: str, span: Span, step: int) -> list[Span]:
    """Runs of about `step` characters that never part a letter from its accents."""
    start, end = span
    cuts = range(start + step, end, step)
    moved = [cut - 1 if unicodedata.category(text[cut])[0] == "M" else cut for cut in cuts]
    return list(zip([start, *moved], [*moved, end], strict=True))


def _pieces(text: str) -> Iterator[Span]:
    """Sentences; the words of a sentence that is too long; runs of a word that is too long."""
    for start, end in sentences(text, (0, len(text))):
        if _size(text[start:end]) <= PASSAGE_BYTES:
            yield start, end
            continue
        for word in _WORD.finditer(text, start, end):
            if _size(word[0]) <= PASSAGE_BYTES:
                yield word.span()
            else:
                yield from characters(text, word.span(), PASSAGE_BYTES // 12)


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))
