"""How text is cut into words, and when two wordings count as the same."""

import unicodedata
from itertools import pairwise
from typing import Literal

from mnemolog.domain.language.lexicon import word_set as word_set
from mnemolog.domain.language.lexicons import in_any_language
from mnemolog.domain.lazy import regex

# Written without spaces between words: Thai, Lao, Myanmar, Khmer, kana and Han.
UNSPACED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3041-\u30fa\u30fc\u3400-\u9fff\uf900-\ufaff"
# `\w` leaves out combining marks, which would cut Hindi, Hebrew or Arabic words to pieces.
MARKS = "\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0670\u0900-\u0963\u0966-\u0dff"
# Unicode's own limit for real text. Normalising a longer run of marks takes quadratic time.
_LONGEST_MARK_RUN = 30

_BETWEEN_ASCII_WORDS = bytes(
    code if chr(code).isalnum() or chr(code) in "_'" else ord(" ") for code in range(256)
)
_LOOSE_APOSTROPHE = regex(r"'(?:(?!\w)|(?<!\w'))")
WORD = regex(rf"[\w{MARKS}]+(?:'\w+)*")
_UNSPACED_RUN = regex(rf"[{UNSPACED}]+")
# The half-width voicing signs count as letters, and decompose to marks.
_MARK_RUN = regex(rf"(?:[^\w\s]|[\uff9e\uff9f]){{{_LONGEST_MARK_RUN}}}")


STOP_WORDS = in_any_language(lambda lexicon: lexicon.stop_words)


def normalize(form: Literal["NFC", "NFD", "NFKC", "NFKD"], text: str) -> str:
    """As `unicodedata` does it, but in linear time on any text."""
    if text.isascii() or unicodedata.is_normalized(form, text):
        return text
    cuts = [0, *(run.end() for run in _MARK_RUN.finditer(text)), len(text)]
    return "".join(unicodedata.normalize(form, text[a:b]) for a, b in pairwise(cuts))  # noqa: TID251


def compose(text: str) -> str:
    """The text with its accents in one Unicode form and its apostrophes straight."""
    return normalize("NFC", text.replace("’", "'"))


def lower(text: str) -> str:
    """The composed text without case. Unlike `match_key`, it keeps spacing and line breaks."""
    return text.lower() if text.isascii() else compose(compose(text).casefold())


def match_key(text: str) -> str:
    """The key under which subjects, attributes and values match.

    Case, spacing and the Unicode form of accents are ignored. The accents themselves are not:
    "avó" and "avô" are different people.
    """
    return " ".join(lower(text).split())


def words(text: str) -> list[str]:
    """Every word, folded. Scripts without spaces give overlapping pairs of characters."""
    text = lower(text)
    if text.isascii():
        # The same words as `WORD` finds, several times faster.
        spaced = text.encode().translate(_BETWEEN_ASCII_WORDS).decode()
        return _LOOSE_APOSTROPHE.sub(" ", spaced).split()
    found: list[str] = []
    position = 0
    for run in _UNSPACED_RUN.finditer(text):
        found += WORD.findall(text, position, run.start())
        found += [a + b for a, b in pairwise(run[0])] or [run[0]]
        position = run.end()
    return found + WORD.findall(text, position)


def content_words(text: str) -> list[str]:
    """The folded words that carry meaning, in order and with repeats."""
    return without_stop_words(words(text))


def without_stop_words(said: list[str]) -> list[str]:
    """The content words of a text whose `words` are at hand."""
    return [word.removesuffix("'s") for word in said if word not in STOP_WORDS]


# Regular plurals, which let "a window seat" and "window seats" be matched.
#
# The forms are only compared with each other, so a wrong one costs a missed match.


_IRREGULAR = {"child": "children", "person": "people", "mouse": "mice", "wife": "wives"}
_UNCHANGED = frozenset({"fish", "sheep", "staff", *_IRREGULAR.values()})
_PORTUGUESE_ENDINGS = (("cão", "cães"), ("ão", "ões"), ("m", "ns"), ("l", "is"), ("r", "res"))


def english_plural(noun: str) -> str:
    """The plural of a lower-case noun. One that looks plural already is left as it is."""
    if noun in _IRREGULAR or noun in _UNCHANGED:
        return _IRREGULAR.get(noun, noun)
    if noun.endswith(("ss", "us", "x", "ch", "sh")):
        return noun + "es"
    if noun.endswith("s"):
        return noun
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun + "s"


def portuguese_plural(noun: str) -> str:
    """The plural of a lower-case noun. One that looks plural already is left as it is."""
    for singular, plural in _PORTUGUESE_ENDINGS:
        if noun.endswith(singular):
            return noun.removesuffix(singular) + plural
    return noun if noun.endswith("s") else noun + "s"
