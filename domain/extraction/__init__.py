"""The built-in extractor of plain statements. It prefers missing a fact to inventing one."""

import re

from mnemolog.domain.statement import Statement

_HOME = re.compile(r"\b(I|[A-Z]\w{1,30}) (?:lives? in|moved to) ([A-Z]\w+)")


def extract(text: str, speaker: str) -> tuple[Statement, ...]:
    """The claims that `text` makes about the present. `speaker` is who "I" is."""
    return tuple(
        Statement(speaker if m[1] == "I" else m[1], "home", m[2], m.span(), m.span(2), True)
        for m in _HOME.finditer(text)
    )
