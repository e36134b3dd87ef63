"""French."""

from mnemolog.domain.language.lexicon import Calendar, Lexicon, numbered

FRENCH = Lexicon(
    calendar=Calendar(
        months=numbered(
            """janvier; février; mars; avril; mai; juin; juillet; août; septembre; octobre;
            novembre; décembre""",
            1,
        ),
        column_months=numbered("janv; févr; ; avr; ; ; juil; ; sept; oct; nov; déc", 1),
    ),
)
