"""The numbers that a text states, in digits or spelled out in English or Portuguese."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mnemolog.domain.language.words import STOP_WORDS, lower, word_set


def _counting(words: str, start: int, step: int = 1) -> dict[str, int]:
    return {
        word: start + step * place
        for place, forms in enumerate(words.split())
        for word in forms.split("/")
    }


_VALUES = {
    **_counting("zero one two three four five six seven eight nine ten eleven twelve", 0),
    **_counting("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 13),
    **_counting("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
    **_counting("first second/twice third/thrice fourth fifth sixth seventh eighth ninth tenth", 1),
    **_counting("dois/duas três quatro cinco seis sete oito nove dez onze doze treze", 2),
    **_counting("catorze/quatorze quinze dezesseis dezessete dezoito dezenove", 14),
    **_counting("vinte trinta quarenta cinquenta sessenta setenta oitenta noventa", 20, 10),
    **_counting("cem/cento duzentos trezentos quatrocentos quinhentos seiscentos", 100, 100),
    **_counting("setecentos oitocentos novecentos", 700, 100),
}
_SCALES = {
    **dict.fromkeys(["dozen", "dúzia"], 12),
    "hundred": 100,
    **dict.fromkeys(["thousand", "mil"], 10**3),
    **dict.fromkeys(["million", "milhão", "milhões"], 10**6),
    **dict.fromkeys(["billion", "bilhão", "bilhões"], 10**9),
}
_ROUGH = word_set("half dozens hundreds thousands millions billions metade centenas milhares")
NUMBER_WORDS = frozenset(_VALUES) | frozenset(_SCALES) | _ROUGH
_LONGEST_SPELLING = 12

_SPELLED = "|".join(sorted([*_VALUES, *_SCALES]))
_NUMBER = re.compile(
    r"(?P<digits>(?:(?<![\w-])-)?\d+(?:[.,:]\d+)*)(?:st|nd|rd|th)?"
    rf"|\b(?P<rough>{'|'.join(sorted(_ROUGH))})\b"
    # "One of them" and "the red one" count nothing.
    r"|\b(?:(?:no|the|this|that|which|each|any|loved) one|one (?:of|another|day)|at first)\b"
    rf"|\b(?P<spelled>(?:{_SPELLED})\b(?:(?:[ -]| and | e )(?:{_SPELLED})\b)"
    rf"{{0,{_LONGEST_SPELLING}}})"
)
_GROUPED_DIGITS = re.compile(r"-?\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_NEXT_WORD = re.compile(r"[ -]?([^\W\d]+)")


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
