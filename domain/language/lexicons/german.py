"""German."""

from mnemolog.domain.language.lexicon import (
    Calendar,
    Lexicon,
    Questions,
    aliases,
    numbered,
    word_set,
)

GERMAN = Lexicon(
    calendar=Calendar(
        months=numbered(
            """januar; februar; märz; april; mai; juni; juli; august; september; oktober;
            november; dezember""",
            1,
        ),
        column_months=numbered("jan; feb; mrz; apr; ; jun; jul; aug; sep; okt; nov; dez", 1),
        weekdays=numbered(
            """montag; dienstag; mittwoch; donnerstag; freitag; samstag;
            sonntag""",
            0,
        ),
        units=aliases("""day = tag, tagen; week = woche, wochen; weekend =
            wochenende; month = monat, monaten; year = jahr, jahren"""),
        near_days=numbered("vorgestern; gestern; heute, heute morgen; ; übermorgen", -2),
        steps=numbered(
            """letzte, letzten, letztes, letzter, vorige, vorigen,
            vergangene, vergangenen; diese, diesen, dieses, dieser; nächste, nächsten,
            nächstes""",
            -1,
        ),
        a_few="ein paar|einigen",
        one="eine[mr]",
        during="im|seit",
        on_weekday="am",
        ago_before="vor",
    ),
    pleasantries=word_set("danke hallo tschüss ja nein"),
    numbers=numbered("zwei; drei; vier; fünf; sechs", 2),
    questions=Questions(
        function_words=word_set("""der die das den dem des ein eine einen einem einer und
            oder aber in im an am auf aus bei mit nach von vom zu zum zur fur uber um
            zwischen was wer wie wo wohin wann warum woruber woran welche welcher welches ich
            du er sie es wir mir mich dir uns mein meine meinen meinem meiner unser unsere
            ist sind bin war waren habe hast hat haben wird wurde kann kannst muss nicht dass
            viel hier"""),
        talk_words=word_set("""gesprochen besprochen geredet sprachen gesprach gesagt
            gemacht gearbeitet gefragt passiert ging fasse zusammen"""),
        last_time=r"letzte[sn]? (?:mal|gesprach|sitzung)|stehen ?geblieben|aufgehort",
        whole_list=r"""liste(?= alle)|alle (?:meine|unsere)n?|wie (?:viele|oft)
            |wie viel(?= habe)|insgesamt""",
        samples=(
            "Die alte Brücke ist aus Stein.",
            "Ich glaube, du hast das falsche.",
            "In der Schublade sind zwei Löffel.",
            "Niemand wusste, was das Schild bedeutet.",
        ),
    ),
)
