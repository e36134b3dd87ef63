"""Dutch."""

from mnemolog.domain.language.lexicon import (
    Calendar,
    Lexicon,
    Questions,
    aliases,
    numbered,
    word_set,
)

DUTCH = Lexicon(
    calendar=Calendar(
        months=numbered(
            """januari; februari; maart; april; mei; juni; juli; augustus; september; oktober;
            november; december""",
            1,
        ),
        column_months=numbered("jan; feb; mrt; apr; ; jun; jul; aug; sep; okt; nov; dec", 1),
        weekdays=numbered(
            """maandag; dinsdag; woensdag; donderdag; vrijdag; zaterdag;
            zondag""",
            0,
        ),
        units=aliases("""day = dag, dagen; week = week, weken; weekend = weekend;
            month = maand, maanden; year = jaar"""),
        near_days=numbered(
            """eergisteren; gisteren, gisteravond; vandaag, vanochtend,
            vanavond; ; overmorgen""",
            -2,
        ),
        steps=numbered("vorige, vorig, afgelopen; deze, dit; volgende, volgend", -1),
        a_few="een paar",
        one="een",
        on_weekday="op",
        ago_after="geleden",
    ),
    questions=Questions(
        function_words=word_set("""de het een van in op aan bij met naar voor over uit om te
            en of maar wat wie hoe waar waarover wanneer waarom welke welk hoeveel ik je jij
            we wij ze hij me mij mijn ons onze is zijn ben was waren heb hebt heeft hebben
            kan kun niet dat dit die deze er hier"""),
        talk_words=word_set("""gepraat gesproken besproken gesprek gezegd gedaan gewerkt
            gevraagd gebeurd gehad hadden"""),
        last_time=r"(?:vorige|laatste) (?:keer|gesprek)|gebleven",
        whole_list=r"al (?:mijn|onze)|hoe vaak|hoeveel|in totaal",
        samples=(
            "De oude brug is van steen.",
            "Ik denk dat je de verkeerde hebt.",
            "Er liggen twee lepels in de la.",
            "Niemand wist wat het bord betekende.",
        ),
    ),
)
