"""Spanish."""

from mnemolog.domain.language.lexicon import (
    Calendar,
    Lexicon,
    Questions,
    aliases,
    numbered,
    word_set,
)

SPANISH = Lexicon(
    calendar=Calendar(
        months=numbered(
            """enero; febrero; marzo; abril; mayo; junio; julio; agosto; septiembre; octubre;
            noviembre; diciembre""",
            1,
        ),
        column_months=numbered("ene; feb; mar; abr; may; jun; jul; ago; sep; oct; nov; dic", 1),
        weekdays=numbered(
            """lunes; martes; miércoles; jueves; viernes; sábado;
            domingo""",
            0,
        ),
        units=aliases("""day = día, días; week = semana, semanas; weekend = fin de
            semana; month = mes, meses; year = año, años"""),
        near_days=numbered(
            """anteayer, antes de ayer; ayer, anoche; hoy, esta mañana,
            esta noche; mañana; pasado mañana""",
            -2,
        ),
        steps=numbered("último, última; este, esta; próximo, próxima", -1),
        steps_after=numbered("pasado, pasada; ; que viene", -1),
        a_few="unos|unas",
        one="una?",
        of="de",
        during="en|desde|hasta",
        on_weekday="el",
        ago_before="hace",
    ),
    pleasantries=word_set("gracias hola adiós vale sí"),
    chatter=word_set("muchas buenos buenas días tardes noches hasta luego"),
    numbers=numbered("dos; tres; cuatro; cinco; seis", 2),
    questions=Questions(
        function_words=word_set("""el la los las un una unos unas lo al del de en con por
            para sin sobre entre y o pero que cual cuales quien como donde adonde cuando
            cuanto cuanta cuantos cuantas yo tu me te se nos le les mi mis tus su sus es son
            soy era fue esta estan estoy hay he has ha hemos tengo tiene no si muy ya este
            esto ese eso"""),
        talk_words=word_set("""hablamos hable hablar hablando conversacion comentamos
            dije dijiste hicimos estabamos haciendo paso pregunte resume resumen"""),
        last_time=r"""ultima (?:vez|conversacion|sesion)|vez pasada|donde (?:lo dejamos
            |nos quedamos)""",
        whole_list=r"""lista(?= tod)|tod[oa]s (?:l[oa]s|mis)|cuant[oa]s(?: veces)?
            |cuanto(?= he| gaste)|en total""",
        samples=(
            "El puente viejo es de piedra.",
            "Creo que tienes el que no es.",
            "Hay dos cucharas en el cajón.",
            "Nadie sabía lo que decía la señal.",
        ),
    ),
)
