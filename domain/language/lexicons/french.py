"""French."""

from mnemolog.domain.language.lexicon import (
    Calendar,
    Lexicon,
    Questions,
    aliases,
    numbered,
    word_set,
)

FRENCH = Lexicon(
    calendar=Calendar(
        months=numbered(
            """janvier; février; mars; avril; mai; juin; juillet; août; septembre; octobre;
            novembre; décembre""",
            1,
        ),
        column_months=numbered("janv; févr; ; avr; ; ; juil; ; sept; oct; nov; déc", 1),
        weekdays=numbered("lundi; mardi; mercredi; jeudi; vendredi; samedi; dimanche", 0),
        units=aliases("""day = jour, jours; week = semaine, semaines; weekend =
            week-end; month = mois; year = an, ans, année"""),
        near_days=numbered(
            """avant-hier; hier; aujourd'hui, ce matin, ce soir; demain;
            après-demain""",
            -2,
        ),
        steps=numbered("; ce, cette", -1),
        steps_after=numbered("dernier, dernière, passé, passée; ; prochain, prochaine", -1),
        a_few="quelques",
        one="une?",
        during="en|depuis",
        ago_before="il y a",
    ),
    pleasantries=word_set("merci bonjour salut oui d'accord"),
    numbers=numbered("deux; trois; quatre; cinq; six", 2),
    questions=Questions(
        function_words=word_set("""le la les l un une des du de d au aux a en dans sur sous
            avec pour par chez entre et ou mais que qu quel quelle quels quelles qui quoi
            comment quand combien pourquoi je j tu il elle on nous vous ils me m moi te t se
            s mon ma mes ton ta son sa ses notre votre ce c cette ces est sont suis etait ai
            as avons avez ont ne n pas y"""),
        talk_words=word_set("""parle parlions parler discute discussion conversation dit
            fait faisions passe demande resume"""),
        last_time=r"""derniere (?:fois|conversation|session)|ou en etions[- ]nous
            |ou en etait[- ]on""",
        whole_list=r"""liste(?= tou)|tou(?:te)?s (?:les|mes|nos)|combien(?: de fois|(?= de
            | d'| ai))|au total|en tout""",
        samples=(
            "Le vieux pont est en pierre.",
            "Je crois que tu as le mauvais.",
            "Il y a deux cuillères dans le tiroir.",
            "Personne ne savait ce que disait le panneau.",
        ),
    ),
)
