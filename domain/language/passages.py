"""Cuts a text into sentences, and into passages small enough to embed.

Stores keep a vector for each passage, so these cuts must never move.
"""

import re
import unicodedata
from collections.abc import Iterator

from mnemolog.domain.language.spans import Span

# Bytes of UTF-8 follow a tokenizer's count across scripts far better than characters do.
PASSAGE_BYTES = 600

_CLOSERS = r"""["'”’»)\]」』）]*"""
_SENTENCE_END = re.compile(
    rf"(?<![0-9])[.]{_CLOSERS}\s+|(?<=[0-9]{{3}})[.]\s+|(?<=[^\n0-9][0-9])[.]\s+"
    rf"|(?<=[^\n][0-9]{{2}})[.]\s+|[!?…؟۔।॥։።။។]{_CLOSERS}\s+|[。！？｡।]+{_CLOSERS}\s*|\n\s*"
)
_TITLE = re.compile(r"(?:^|\W)(?:Mrs?|Ms|Dra?|Sra?|St|Prof|vs|e\.g|i\.e)$")
_LONGEST_TITLE = 5
_WORD = re.compile(r"\S+")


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
    cuts = [cut.end() for cut in _SENTENCE_END.finditer(text, start, end) if not _ends_title(cut)]
    found = (trimmed(text, part) for part in zip([start, *cuts], [*cuts, end], strict=True))
    return [(first, last) for first, last in found if first < last]


def trimmed(text: str, span: Span) -> Span:
    start, end = span
    part = text[start:end].lstrip()
    return end - len(part), end - len(part) + len(part.rstrip())


def characters(text: str, span: Span, step: int) -> list[Span]:
    """Runs of about `step` characters that never part a letter from its accents."""
    start, end = span
    cuts = range(start + step, end, step)
    moved = [cut - 1 if unicodedata.category(text[cut])[0] == "M" else cut for cut in cuts]
    return list(zip([start, *moved], [*moved, end], strict=True))


def _ends_title(cut: re.Match[str]) -> bool:
    before = cut.string[max(0, cut.start() - _LONGEST_TITLE) : cut.start()]
    return cut[0].strip(" ") == "." and _TITLE.search(before) is not None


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
