"""Italian."""

from mnemolog.domain.language.lexicon import (
    Calendar,
    Lexicon,
    Questions,
    aliases,
    numbered,
    word_set,
)

ITALIAN = Lexicon(
    calendar=Calendar(
        months=numbered(
            """gennaio; febbraio; marzo; aprile; maggio; giugno; luglio; agosto; settembre;
            ottobre; novembre; dicembre""",
            1,
        ),
        column_months=numbered("gen; feb; mar; apr; mag; giu; lug; ago; set; ott; nov; dic", 1),
        weekdays=numbered(
            """lunedì; martedì; mercoledì; giovedì; venerdì; sabato;
            domenica""",
            0,
        ),
        units=aliases("""day = giorno, giorni; week = settimana, settimane;
            weekend = fine settimana; month = mese, mesi; year = anno, anni"""),
        near_days=numbered(
            """l'altro ieri; ieri; oggi, stamattina, stasera; domani;
            dopodomani""",
            -2,
        ),
        steps=numbered("scorso, scorsa; questo, questa; prossimo, prossima", -1),
        steps_after=numbered("scorso, scorsa; ; prossimo, prossima", -1),
        a_few="qualche|alcuni",
        one="una?",
        during="a|nel",
        ago_after="fa",
    ),
    pleasantries=word_set("grazie ciao"),
    questions=Questions(
        function_words=word_set("""il lo la i gli le l un uno una di del della dei delle a
            al alla ai alle da dal in nel nella su sul con per tra e o ma che cosa chi come
            dove quando quanto quanti quante quale qual perche io tu mi ti si ci c mio mia
            miei mie sono ho hai ha abbiamo era non questo questa"""),
        talk_words=word_set("""parlato parlavamo discusso conversazione detto fatto
            stavamo facendo successo chiesto riassumi"""),
        last_time=r"(?:ultima|scorsa) (?:volta|conversazione)|volta scorsa|eravamo rimasti",
        whole_list=r"""elenca|tutt[ie] (?:i|le|gli)|quant[ie](?: volte)?|quanto(?= ho)
            |in (?:totale|tutto)""",
        samples=(
            "Il vecchio ponte è di pietra.",
            "Credo che tu abbia quello sbagliato.",
            "Ci sono due cucchiai nel cassetto.",
            "Nessuno sapeva cosa dicesse il cartello.",
        ),
    ),
)
