"""Takes replaced values out of a text that repeats them."""

import re
from collections.abc import Sequence, Set

from mnemolog.domain.change.cues import COMMON
from mnemolog.domain.change.topics import CHOICES
from mnemolog.domain.change.wording import sentence_spans
from mnemolog.domain.language import spans
from mnemolog.domain.language.spans import Span
from mnemolog.domain.language.words import content_words

_VALUE = re.compile(r"[\w.+-]{1,64}@[\w.-]+\w|\d(?:[\d.,: -]*\d)?|(?<=[\w,] )[A-Z][\w'-]+")
_ADDRESSED = re.compile(r"\byou(?:r|rs)?\b", re.IGNORECASE)
_LETTERS = re.compile("[a-z]+")
_SIGN_OF_A_NAME = re.compile(r"\d|(?<!^)(?!I\b)[A-Z]|^\S+'s")
"""A digit, a capital within the sentence, or an owner at its start."""
_MOST_VALUES = 16
_FEW_WORDS = 4


def lost_values(before: str, now: str, values: Sequence[str], *, guess: bool) -> list[str]:
    """Those of the values that `now` lacks. To `guess` adds the names and numbers of `before`."""
    found = [*values, *(_VALUE.findall(before) if guess else ())][:_MOST_VALUES]
    return [value for value in dict.fromkeys(found) if value and not spans.mentions(now, value)]


def updated_values(text: str, span: Span | None, still_said: str, *, ordinary: bool) -> list[str]:
    """What a reply may have taken from the span of a text that a link replaced, or from all of it.

    That is the span's words, and their names and numbers. If they have neither and are few,
    as in "window seats", `ordinary` adds each of them.
    """
    start, end = span or (0, len(text))
    words = text[start:end]
    # They are read in their place, since only that shows whether a capital at the start is a name.
    values = lost_values(words, still_said, _VALUE.findall(text, start, end), guess=False)
    telling = [word for word in content_words(words) if word not in COMMON]
    if ordinary and not values and len(telling) <= _FEW_WORDS:
        values = lost_values(words, still_said, telling, guess=False)
    return [words, *values] if span else values


def without_values(text: str, values: Sequence[str], *, addressed: bool = False) -> str | None:
    """The text with each mention of a value cut, or None if it says nothing else.

    With `addressed`, only sentences with a "you" are cut: "Leeds won the cup" is not about anyone.
    """
    mentions = [mention for value in values for mention in spans.mentions(text, value)]
    if not mentions:
        return text
    cut, says_more = [], False
    for start, end in sentence_spans(text):
        sentence = text[start:end]
        within = [mention for mention in mentions if start <= mention[0] < end]
        if within and (not addressed or _ADDRESSED.search(sentence)):
            cut += within
            values_held = [match.span() for match in _VALUE.finditer(text, start, end)]
            for held in values_held:
                says_more |= not any(spans.overlap(held, mention) for mention in within)
        else:
            says_more |= len(set(content_words(sentence)) - COMMON) > 1
    if cut and not says_more:
        return None
    return spans.substitute(text, [(each, spans.REPLACED) for each in _merged(text, cut)])


def _merged(text: str, mentions: list[Span]) -> list[Span]:
    """Those with only a space between them are one, as the words of a name are."""
    merged: list[Span] = []
    for start, end in sorted(mentions):
        if merged and text[merged[-1][1] : start] in ("", " "):
            first, last = merged.pop()
            merged.append((first, max(last, end)))
        else:
            merged.append((start, end))
    return merged


def letter_runs(text: str) -> list[str]:
    return _LETTERS.findall(text.lower())


def may_only_repeat(text: str, lost: Set[str]) -> bool:
    """A quick test that a text passes if it names a value and says nothing but lost values.

    `lost` holds the `letter_runs` of those values. It spares most texts a full reading, before
    `without_values` with `addressed`.
    """
    may_name = False
    for start, end in sentence_spans(text):
        sentence = text[start:end]
        could_go = _ADDRESSED.search(sentence) and not _has_another_name(sentence, lost)
        if not could_go and len(set(content_words(sentence)) - COMMON) > 1:
            return False
        may_name = may_name or bool(_SIGN_OF_A_NAME.search(sentence))
    return may_name or not text.isascii() or not CHOICES.isdisjoint(letter_runs(text))


def _has_another_name(sentence: str, lost: Set[str]) -> bool:
    names = [each for each in _VALUE.findall(sentence) if each.isascii() and each.isalpha()]
    return any(name.lower() not in lost for name in names)
