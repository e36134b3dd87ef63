"""The numbers that a text states, in digits or spelled out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mnemolog.domain.language.lexicons import LEXICONS, in_any_language
from mnemolog.domain.language.words import STOP_WORDS, lower
from mnemolog.domain.lazy import regex

_VALUES = {
    word: value for each in LEXICONS for word, value in {**each.numbers, **each.ordinals}.items()
}
_SCALES = {word: scale for lexicon in LEXICONS for word, scale in lexicon.scales.items()}
_ROUGH = in_any_language(lambda lexicon: lexicon.rough_numbers)
NUMBER_WORDS = frozenset(_VALUES) | frozenset(_SCALES) | _ROUGH
_LONGEST_SPELLING = 12

_SPELLED = "|".join(sorted([*_VALUES, *_SCALES]))
_NUMBER = regex(
    r"(?P<digits>(?:(?<![\w-])-)?\d+(?:[.,:]\d+)*)(?:st|nd|rd|th)?"
    rf"|\b(?P<rough>{'|'.join(sorted(_ROUGH))})\b"
    # "One of them" and "the red one" count nothing.
    r"|\b(?:(?:no|the|this|that|which|each|any|loved) one|one (?:of|another|day)|at first)\b"
    rf"|\b(?P<spelled>(?:{_SPELLED})\b(?:(?:[ -]| and | e )(?:{_SPELLED})\b)"
    rf"{{0,{_LONGEST_SPELLING}}})"
)
_GROUPED_DIGITS = regex(r"-?\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_NEXT_WORD = regex(r"[ -]?([^\W\d]+)")


class Number(NamedTuple):
    value: str
    """The same for "1,200" and "twelve hundred"."""
    written: str
    unit: str | None
    """The word that it counts, if one follows."""


def numbers(text: str) -> Iterator[Number]:
    text = lower(text)
    for match in _NUMBER.finditer(text):
        following = _NEXT_WORD.match(text, match.end())
        unit = following[1] if following and following[1] not in STOP_WORDS else None
        for value in _values(match):
            yield Number(value, match[0], unit)


def _values(match: re.Match[str]) -> list[str]:
    if digits := match["digits"]:
        return [digits.replace(",", "") if _GROUPED_DIGITS.fullmatch(digits) else digits]
    if spelled := match["spelled"]:
        return [str(value) for value in _read(re.split("[ -]", spelled))]
    return [match["rough"]] if match["rough"] else []


def _read(words: list[str]) -> Iterator[int]:
    """Words that cannot be one number, as in "two and three", give several."""
    parts: list[int] = []
    for word in words:
        if scale := _SCALES.get(word):
            scaled = sum(part for part in parts if part < scale) or 1
            parts = [*(part for part in parts if part >= scale), scaled * scale]
        elif word in _VALUES:
            if parts and not _has_room(parts[-1], _VALUES[word]):
                yield sum(parts)
                parts = []
            parts.append(_VALUES[word])
    yield sum(parts)


def _has_room(before: int, value: int) -> bool:
    """Whether `value` fits in the zeros that `before` ends with."""
    return before >= 20 and str(before).endswith("0" * len(str(value)))
