"""Which words of a text can say what it is about."""

import re

import Stemmer

from mnemolog.domain.reflection.chatter import CHATTER
from mnemolog.domain.words import content_words

MAX_WORD_CHARS = 40

# "Thanks, Mel!" and "Hey Mel" say who is listening, which is not what the text is about.
_ADDRESSEE = re.compile(
    r"(?:,|\b(?:Hey|Hi|Hello|Thanks|Wow|Yeah|Congrats|Bye|Oi|Olá|Obrigad[oa]))"
    r" ([A-ZÀ-Ý][a-zà-ÿ]+)(?=[,.!?]| -|$)"
)


class Stems(dict[str, str]):
    """Each word's stem, on demand.

    One is made per task, so that no word outlives its erasure in a cache.
    """

    def __init__(self) -> None:
        self._stemmer = Stemmer.Stemmer("english", 0)

    def __missing__(self, word: str) -> str:
        stem = self[word] = str(self._stemmer.stemWord(word))
        return stem


_CHATTER_STEMS = frozenset(map(Stems().__getitem__, CHATTER))


def topic_words(text: str, stems: Stems) -> dict[str, str]:
    """From the stem of each word that can name a topic to the form that the text first uses."""
    found: dict[str, str] = {}
    for word in content_words(_ADDRESSEE.sub(" ", text)):
        if _is_name_like(word) and stems[word] not in _CHATTER_STEMS:
            found.setdefault(stems[word], word)
    return found


def _is_name_like(word: str) -> bool:
    return 1 < len(word) <= MAX_WORD_CHARS and not word.isdigit() and "'" not in word
