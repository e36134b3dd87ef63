"""German."""

from mnemolog.domain.language.lexicon import Calendar, Lexicon, numbered, word_set

GERMAN = Lexicon(
    calendar=Calendar(
        months=numbered(
            """januar; februar; märz; april; mai; juni; juli; august; september; oktober;
            november; dezember""",
            1,
        ),
        column_months=numbered("jan; feb; mrz; apr; ; jun; jul; aug; sep; okt; nov; dez", 1),
    ),
    pleasantries=word_set("danke hallo tschüss ja nein"),
)
