"""Comparing headers and keywords however they were typed."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import TypeVar

from mnemolog.domain.language.words import normalize

Meaning = TypeVar("Meaning")

_YES = frozenset({"true", "yes", "y", "x", "1", "si", "sim", "oui", "ja", "wahr", "verdadero"})
_NO = frozenset({"false", "no", "n", "0", "nao", "non", "nein", "falsch", "falso"})
_TICKS = frozenset("✓✔☑✅")
_PLACEHOLDERS = frozenset({"", "-", "--", "–", "—", "n/a", "na", "none", "null", "tbd"})


@lru_cache(maxsize=4096)
def keyword(text: str) -> str:
    """Letters and digits alone, in lower case and without accents: "Due_Date " is "duedate"."""
    return re.sub(r"[\W_]+", "", normalize("NFKD", text).casefold())


def name_key(name: str) -> str:
    """Gentler than `keyword`, for people's own names of things: "C#" is not "C++"."""
    return normalize("NFKC", name).casefold().rstrip(".")


def vocabulary(words: Mapping[Meaning, str]) -> dict[str, Meaning]:
    """Turn comma-separated synonyms into a look-up by keyword, in the order given."""
    return {
        keyword(word): meaning for meaning, listed in words.items() for word in listed.split(",")
    }


def truth(text: str) -> bool | None:
    """What a tick-box cell says; None if it is not one."""
    word = keyword(text)
    if word in _YES or text[:1] in _TICKS:
        return True
    return False if word in _NO else None


def is_placeholder(text: str) -> bool:
    """Whether this is what people type in a date or number cell that has no value."""
    return text.strip().lower() in _PLACEHOLDERS
