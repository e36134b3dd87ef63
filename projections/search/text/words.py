"""Turns text in any script into the terms that the index stores."""

import re
import threading
import unicodedata
from collections.abc import Callable
from typing import Any

import Stemmer

from mnemolog.domain.text.words import normalize
from mnemolog.projections.search.text.lexicon import BASE_FORMS

# Longer runs are hashes and encoded data, which their start identifies well enough.
LONGEST_TERM = 64

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003134f"
_KANA_AND_HANGUL = "\u3041-\u30fa\u30fc-\u30ff\uac00-\ud7a3"
_SOUTHEAST_ASIAN = "\u0e01-\u0eff\u1000-\u1049\u1050-\u109f\u1780-\u17d3"
_UNSPACED = _HAN + _KANA_AND_HANGUL + _SOUTHEAST_ASIAN
# `\w` leaves out vowel signs, which would tear Indic and Tibetan words apart.
_VOWEL_SIGNS = "\u0900-\u0963\u0966-\u0dff\u0f71-\u0fbc"
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001f3fa\U0001f400-\U0001faff"
# "won't" is not "won", and C++ and C# are not C.
_ENDING = r"(?:'t\b|\+\+|#(?!\w))?"

_ASCII_WORD = re.compile(rf"[a-z0-9]+{_ENDING}")
_WORD = re.compile(
    rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_VOWEL_SIGNS}])+{_ENDING}|[{_EMOJI}])"
)
_STANDS_ALONE = re.compile(f"[{_HAN}\uac00-\ud7a3]")
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
_ACCENTS = re.compile("[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670]")
_PLAIN_LETTERS = {"’": "'", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
_ODD_LETTER = re.compile(f"[{''.join(_PLAIN_LETTERS)}]")
_PORTUGUESE_PLURAL = re.compile(r"(?<=\w[cis])oes$")
_LANGUAGE_OF_SCRIPT = {"CYRILLIC": "russian", "ARABIC": "arabic", "GREEK": "greek"}
_HUMP = re.compile(r"[a-z][0-9]*+[A-Z][A-Za-z]|[A-Z][A-Z][a-z][a-z]")
_INNER_CAPITAL = re.compile(r"[A-Z](?<=[A-Za-z0-9].)")
"""Every hump has one, and it is far quicker to look for."""
_IDENTIFIER = re.compile(rf"(?<![^\W_])[A-Za-z0-9]{{4,{LONGEST_TERM}}}+(?![^\W_])")
_IDENTIFIER_PART = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")

_stemming = threading.local()


def search_form(text: str) -> str:
    """The text without case, accents or variant forms of a letter."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", normalize("NFKD", text).casefold())
    return normalize("NFC", _ODD_LETTER.sub(lambda m: _PLAIN_LETTERS[m[0]], bare))


def finder_of_words(wanted: str | None) -> Callable[[str], bool]:
    """A test of whether a text holds all these words, whatever the case and accents."""
    if not (forms := search_form(wanted or "").split()):
        return lambda _: True
    return lambda text: all(map(search_form(text).__contains__, forms))


def words(folded: str) -> list[str]:
    """The words of a folded text. Scripts without spaces give overlapping pairs of characters."""
    if folded.isascii():
        return _ASCII_WORD.findall(folded)
    found: list[str] = []
    for run, word in _WORD.findall(folded):
        found += _pairs(run) if run else [word]
    return found


def inner_words(text: str) -> list[str]:
    """The words inside names such as `refreshSessionCookie`, in lower case."""
    found: list[str] = []
    if _INNER_CAPITAL.search(text):
        for name in _IDENTIFIER.findall(text):
            if _HUMP.search(name):
                found += map(str.lower, _IDENTIFIER_PART.findall(name))
    return found


def is_unspaced(word: str) -> bool:
    return _UNSPACED_CHARACTER.match(word) is not None


def stem(word: str) -> str:
    """The term that a word shares with its other forms."""
    if len(word) > LONGEST_TERM or not word.isalpha():
        return word[:LONGEST_TERM]
    if word.isascii():
        base = BASE_FORMS.get(word, word)
        return _stem(
            _PORTUGUESE_PLURAL.sub("ao", base) if base.endswith("oes") else base, "english"
        )
    language = _LANGUAGE_OF_SCRIPT.get(unicodedata.name(word[0], "").partition(" ")[0])
    return _stem(word, language) if language else word


def terms(text: str) -> list[str]:
    return [stem(word) for word in words(search_form(text)) + inner_words(text)]


def _pairs(run: str) -> list[str]:
    if len(run) == 1:
        return [run]
    return [run[at : at + 2] for at in range(len(run) - 1)] + _STANDS_ALONE.findall(run)


def _stem(word: str, language: str) -> str:
    # A stemmer keeps state between calls, so each thread has its own.
    stemmers: dict[str, Any] = vars(_stemming)
    if language not in stemmers:
        stemmers[language] = Stemmer.Stemmer(language, 0)
    return str(stemmers[language].stemWord(word)) or word
