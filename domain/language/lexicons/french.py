"""French."""

from mnemolog.domain.language.lexicon import Calendar, Lexicon, numbered, word_set

FRENCH = Lexicon(
    calendar=Calendar(
        months=numbered(
            """janvier; février; mars; avril; mai; juin; juillet; août; septembre; octobre;
            novembre; décembre""",
            1,
        ),
        column_months=numbered("janv; févr; ; avr; ; ; juil; ; sept; oct; nov; déc", 1),
    ),
    pleasantries=word_set("merci bonjour salut oui d'accord"),
)
