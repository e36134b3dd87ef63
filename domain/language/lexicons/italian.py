"""Italian."""

from mnemolog.domain.language.lexicon import Calendar, Lexicon, numbered, word_set

ITALIAN = Lexicon(
    calendar=Calendar(
        months=numbered(
            """gennaio; febbraio; marzo; aprile; maggio; giugno; luglio; agosto; settembre;
            ottobre; novembre; dicembre""",
            1,
        ),
        column_months=numbered("gen; feb; mar; apr; mag; giu; lug; ago; set; ott; nov; dic", 1),
    ),
    pleasantries=word_set("grazie ciao"),
)
