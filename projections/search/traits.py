"""The manner of a document: what kind of thing it says, whatever it is about."""

import re

from mnemolog.domain.sources import TRUSTED
from mnemolog.projections.search.lexicon import FIRST_PERSON, SECOND_PERSON

ASKS = 1
ENDS_ASKING = 2
SPEAKS_OF_SELF = 4
SPEAKS_OF_OTHER = 8
DATED = 16
IS_TRUSTED = 32
HAS_NAME = 64
HAS_NUMBER = 128
ONLY_ASKS = 256

_QUESTION_MARK = re.compile("[?？؟]")
_FULL_STOP = re.compile(r"[.!。！](?:\s|$)")
_NAME = re.compile(r' (?:(?<=[a-z] )[A-Z][A-Za-z]|["“]\w)')
_DIGIT = re.compile("[0-9]")
_NUMBERS = frozenset(
    {"two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "twice", "second"}
    | {"third", "dois", "duas", "tres", "quatro", "cinco", "seis", "sete", "oito", "nove", "dez"}
)


def traits(text: str, words: list[str], source: str, *, dated: bool) -> int:
    last_question = max(text.rfind("?"), text.rfind("？"), text.rfind("؟"))
    asks = last_question >= 0
    return (
        ASKS * asks
        | ENDS_ASKING * (asks and not _FULL_STOP.search(text, last_question))
        | ONLY_ASKS * (asks and not _FULL_STOP.search(text))
        | SPEAKS_OF_SELF * (not FIRST_PERSON.isdisjoint(words))
        | SPEAKS_OF_OTHER * (not SECOND_PERSON.isdisjoint(words))
        | DATED * dated
        | IS_TRUSTED * (source in TRUSTED)
        | HAS_NAME * bool(_NAME.search(text))
        | HAS_NUMBER * (bool(_DIGIT.search(text)) or not _NUMBERS.isdisjoint(words))
    )
