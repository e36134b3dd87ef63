"""Finding and replacing parts of a text."""

import re
import unicodedata
from collections.abc import Iterable

from mnemolog.domain.statement import Span

REPLACED = "[replaced]"
_SENTENCE_END = re.compile(r"[.!?;](?=\s)|[\n。！？]")


def find(text: str, wanted: str) -> tuple[Span, ...]:
    """Where `wanted` stands: as whole words if it ever does, and in its own case if it ever is."""
    forms = {unicodedata.normalize(form, wanted) for form in ("NFC", "NFD")} | {wanted}
    anywhere = "|".join(map(re.escape, sorted(forms)))
    # "900" is not a word of "1,900" or "900.50".
    whole = rf"(?<!\w)(?<!\d[.,])(?:{anywhere})(?!\w)(?![.,]\d)"
    for pattern in (whole, anywhere):
        found = tuple(match.span() for match in re.finditer(pattern, text, re.IGNORECASE))
        if found:
            return tuple(span for span in found if text[slice(*span)] in forms) or found
    return ()


def sentence_around(text: str, span: Span) -> Span:
    start = 0
    for match in _SENTENCE_END.finditer(text, max(0, span[0] - 2000)):
        if match.end() <= span[0]:
            start = match.end()
        elif match.end() >= span[1]:
            return start, match.end()
    return start, len(text)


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
