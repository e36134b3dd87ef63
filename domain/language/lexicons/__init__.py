"""One lexicon for each language. To add a language, write its file and list it here."""

import re
from collections.abc import Callable, Iterable

from mnemolog.domain.language.lexicon import Lexicon, any_case
from mnemolog.domain.language.lexicons.dutch import DUTCH
from mnemolog.domain.language.lexicons.english import ENGLISH
from mnemolog.domain.language.lexicons.french import FRENCH
from mnemolog.domain.language.lexicons.german import GERMAN
from mnemolog.domain.language.lexicons.italian import ITALIAN
from mnemolog.domain.language.lexicons.others import (
    ARABIC,
    CHINESE,
    HINDI,
    JAPANESE,
    KOREAN,
    RUSSIAN,
)
from mnemolog.domain.language.lexicons.portuguese import PORTUGUESE
from mnemolog.domain.language.lexicons.spanish import SPANISH

LEXICONS = (
    ENGLISH,
    PORTUGUESE,
    SPANISH,
    FRENCH,
    GERMAN,
    ITALIAN,
    DUTCH,
    RUSSIAN,
    ARABIC,
    HINDI,
    CHINESE,
    JAPANESE,
    KOREAN,
)


def in_any_language(table: Callable[[Lexicon], Iterable[str]]) -> frozenset[str]:
    """One table of words, from all lexicons. A text's language is not known, and may be mixed."""
    return frozenset(word for lexicon in LEXICONS for word in table(lexicon))


def said_in_any_language(
    wordings: Callable[[Lexicon], str], template: str = r"(?-i:\b(?:{})\b)"
) -> re.Pattern[str]:
    """One pattern, from all lexicons. By default it finds whole words in a text of lower case."""
    return any_case("|".join(filter(None, map(wordings, LEXICONS))), template)
