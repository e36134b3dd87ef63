"""Dutch."""

from mnemolog.domain.language.lexicon import Calendar, Lexicon, numbered

DUTCH = Lexicon(
    calendar=Calendar(
        months=numbered(
            """januari; februari; maart; april; mei; juni; juli; augustus; september; oktober;
            november; december""",
            1,
        ),
        column_months=numbered("jan; feb; mrt; apr; ; jun; jul; aug; sep; okt; nov; dec", 1),
    ),
)
