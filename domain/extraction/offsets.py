"""Lets the tables assume composed accents while spans still point into the text as written."""

import re
import unicodedata
from bisect import bisect_right

from mnemolog.domain.statement import Span, Statement

_ACCENTED = re.compile("[^\u0300-\u036f][\u0300-\u036f]{1,4}")


class Composed:
    def __init__(self, original: str) -> None:
        self._ends = [0]
        self._losses = [0]
        """How many characters composing had removed by each of `_ends`."""
        plain = original.replace("’", "'").replace("\xa0", " ")
        self.text = _ACCENTED.sub(self._compose, plain)

    def in_original(self, statement: Statement) -> Statement:
        return statement._replace(
            span=self._span(statement.span), value_span=self._span(statement.value_span)
        )

    def _compose(self, letter: re.Match[str]) -> str:
        composed = unicodedata.normalize("NFC", letter[0])
        lost = self._losses[-1] + len(letter[0]) - len(composed)
        self._ends.append(letter.end() - lost)
        self._losses.append(lost)
        return composed

    def _span(self, span: Span) -> Span:
        start, end = (at + self._losses[bisect_right(self._ends, at) - 1] for at in span)
        return start, end
