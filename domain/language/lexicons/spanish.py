"""Spanish."""

from mnemolog.domain.language.lexicon import Calendar, Lexicon, numbered

SPANISH = Lexicon(
    calendar=Calendar(
        months=numbered(
            """enero; febrero; marzo; abril; mayo; junio; julio; agosto; septiembre; octubre;
            noviembre; diciembre""",
            1,
        ),
        column_months=numbered("ene; feb; mar; abr; may; jun; jul; ago; sep; oct; nov; dic", 1),
    ),
)
