"""One lexicon for each language. To add a language, write its file and list it here."""

from mnemolog.domain.language.lexicons.dutch import DUTCH
from mnemolog.domain.language.lexicons.english import ENGLISH
from mnemolog.domain.language.lexicons.french import FRENCH
from mnemolog.domain.language.lexicons.german import GERMAN
from mnemolog.domain.language.lexicons.italian import ITALIAN
from mnemolog.domain.language.lexicons.portuguese import PORTUGUESE
from mnemolog.domain.language.lexicons.spanish import SPANISH

LEXICONS = (ENGLISH, PORTUGUESE, SPANISH, FRENCH, GERMAN, ITALIAN, DUTCH)
