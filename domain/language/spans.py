"""Finding and replacing parts of a text."""

import re
from collections.abc import Iterable

from mnemolog.domain.language.words import normalize
from mnemolog.domain.lazy import regex

Span = tuple[int, int]
"""Character offsets into a text: the start is included and the end is not."""

REPLACED = "[replaced]"
_CLAUSE_END = regex(r"[.!?;,](?=\s)|[\n。！？，]| (?:and|but|e|mas) ")
_LONGEST_CLAUSE = 2000
_SHORT = 3
"""Up to this many characters, another case is likely another word: "US" and "us"."""
_IDENTIFIER = regex(r"(?=\S*\d)(?=\S*[^\W\d])\S{4,}|\S+@\S+|[\d +()-]{7,}")


def find(text: str, wanted: str, *, within_words: bool = True) -> tuple[Span, ...]:
    """Where `wanted` stands, in any case: as whole words if it ever does, else within words."""
    forms = {normalize(form, wanted) for form in ("NFC", "NFD")} | {wanted}
    anywhere = "|".join(map(re.escape, sorted(forms)))
    # "900" is not a word of "1,900" or "900.50".
    whole = rf"(?<!\w)(?<!\d[.,])(?:{anywhere})(?!\w)(?![.,]\d)"
    for pattern in (whole, anywhere) if within_words else (whole,):
        if found := tuple(match.span() for match in re.finditer(pattern, text, re.IGNORECASE)):
            exact = tuple(span for span in found if text[slice(*span)] in forms)
            return exact if exact and len(wanted) <= _SHORT else found
    return ()


def mentions(text: str, value: str) -> tuple[Span, ...]:
    """Where a text gives a fact's value. Only a script without spaces has it within words."""
    found = find(text, value, within_words=not value.isascii())
    if not found and value.isdecimal():
        grouped = rf"(?<![\w.,]){'[., ]?'.join(value)}(?!\w)(?![.,]\d)"
        return tuple(match.span() for match in re.finditer(grouped, text))
    return found


def is_identifier(value: str) -> bool:
    """A code, address or phone number, which means the same thing wherever it stands."""
    return bool(_IDENTIFIER.fullmatch(value[:_LONGEST_CLAUSE]))


def clause_around(text: str, span: Span) -> Span:
    before = list(_CLAUSE_END.finditer(text, max(0, span[0] - _LONGEST_CLAUSE), span[0]))
    after = _CLAUSE_END.search(text, span[1])
    return before[-1].end() if before else 0, after.end() if after else len(text)


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def substitute(text: str, edits: Iterable[tuple[Span, str]]) -> str:
    """Edits that overlap an earlier one only extend it."""
    parts, done = [], 0
    for (start, end), new in sorted(edits):
        if start >= done:
            parts += [text[done:start], new]
        done = max(done, end)
    return "".join([*parts, text[done:]])
