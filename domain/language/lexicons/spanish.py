"""Spanish."""

from mnemolog.domain.language.lexicon import Calendar, Lexicon, numbered, word_set

SPANISH = Lexicon(
    calendar=Calendar(
        months=numbered(
            """enero; febrero; marzo; abril; mayo; junio; julio; agosto; septiembre; octubre;
            noviembre; diciembre""",
            1,
        ),
        column_months=numbered("ene; feb; mar; abr; may; jun; jul; ago; sep; oct; nov; dic", 1),
    ),
    pleasantries=word_set("gracias hola adiós vale sí"),
)
