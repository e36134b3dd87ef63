"""When two records say the same thing."""

from collections.abc import Sequence
from datetime import date

from mnemolog.domain.statement import Statement
from mnemolog.domain.words import fold, words


def merge_key(text: str, speaker: str, day: date, statements: Sequence[Statement]) -> str:
    """Records with equal keys form one memory."""
    who = fold(speaker) if {"i", "my", "we"} & set(words(text)) else ""
    return f"{who}|{fold(text).replace('really ', '').rstrip('.!')}"


def may_collapse(text_a: str, speaker_a: str, text_b: str, speaker_b: str) -> bool:
    """Whether two texts that an embedder finds alike may be shown as one hit."""
    return speaker_a == speaker_b and words(text_a) == words(text_b)
