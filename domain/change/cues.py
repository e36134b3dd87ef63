"""The words and phrases that say what kind of statement a sentence is, in English and Portuguese.

They are written without accents or apostrophes, as `wording` reads a text.
"""

from mnemolog.domain.language.words import word_set

_PHRASES = {
    "change": """
        actually its, actually it, i meant, no wait, typo, instead, rather than, switch, switched,
        switching, swap, swapped, swapping, change the, change my, change our, change it, change of,
        change to, changed, changing, moved, moving, move to, move me, move us, move it, move the,
        move my, move our, move them, moves, relocated, relocating, migrated, migrate, update,
        updated, replaced, replace, replacing, replaces, rescheduled, reschedule, postponed, pushed,
        push, slipped, delayed, brought forward, put back, upgraded, upgrade, downgraded, downgrade,
        promoted, transferred, renamed, rename, taken over, taking over, took over, takes over,
        stepping up, from now on, from here on, going forward, from next, used to, shifted, evolved,
        reverted, revert, reversing, going back, went back, back to, back on, back in, back please,
        restored, resumed, rejoined, reinstated, back at, went up, gone up, went down, gone down,
        up to, down to, raised, lowered, increased, decreased, reduced, extended, bumped, doubled,
        halved, grown, grew to, cut to, dropped to, rose to, traded, revised, adjusted, corrected,
        correction, turns out, after all, scratch that, going with, went with, became, become,
        come to, for good, brings, mudei, mudou, mudamos, muda, mudar, mudado, troquei, trocou,
        troca, trocamos, passou, passei, passa a, ficou pra, ficou para, alterei, alterado,
        alterada, atualizado, atualizada, atualizei, subiu, aumentou, baixou, caiu, adiado, adiada,
        adiou, remarcado, remarcada, remarquei, em vez, a partir, voltei, passa pro, passa para,
        voltou, virou
    """,
    "now": """
        now, nowadays, these days, currently, lately, at the moment, as of, since last, at present,
        at last, finally, agora, atualmente, hoje em dia, desde, ja
    """,
    "new": """
        new, newer, just got, started, starting, starts, start, joined, signed, accepted, adopted,
        novo, nova, novos, novas, comecei, comecou, fechei, entrei
    """,
    "end": """
        no longer, anymore, any more, no more, cancel, cancelled, canceled, handed in, handed back,
        cancelling, quit, quitting, stopped, stop, left, leaving, sold, gave up, given up, give up,
        giving up, gone off, ditched, dropped, dropping, drop, removed, remove, scrapped, scrap,
        kill, killed, ended, retired, resigned, fired, sacked, laid off, broke up, split up,
        divorced, closed, got rid, get rid, done with, called off, is off, are off, turn off,
        turned off, took off, taken off, cut out, packed in, disabled, disable, paused, pause,
        deprecated, withdrew, withdrawn, pulled out, pulled the plug, fell through, discontinued,
        unsubscribed, moved out, finished, passed, completed, cleared, resolved, paid off,
        graduated, died, lost, healed, recovered, cancelei, cancela, cancelado, cancelada, parei,
        parou, larguei, sai, saiu, vendi, desisti, deixei, terminei, terminou, acabou, encerrado,
        encerrei, removido, removida, nao mais
    """,
    "adjust": """
        make it, make that, make the, make them, set the, set my, set our, set it, raise, lower,
        increase, decrease, reduce, double, triple, halve, bump, extend, shorten, shift, cut,
        put me, put us, put them, take us, take me, drop to, reset, again from, resume, restart,
        restore, give me another, one more, go up, go down, earlier, later, cheaper, bigger,
        smaller, higher, the one, the other, go on then, go ahead, go for, go with, aumenta,
        diminui, baixa, sobe, dobra, coloca, me poe, reduz, adianta, atrasa
    """,
    "comparison": "more, less, fewer, half, twice as, as many, longer, shorter, mais, menos",
    "add": """
        also, as well, another, a second, second one, in addition, additionally, plus, either,
        on top of, alongside, besides, both, added, add, tambem, outro, outra, alem, mais um,
        mais uma
    """,
    "once": """
        this once, one off, one time, only, just for, just this, for now, temporarily, temporary,
        this time, this week, this weekend, tonight, tomorrow, exception, for the weekend,
        for the holiday, for a few days, for a week, skip, skipped, while, borrowed, hired,
        visiting, so hoje, so amanha, so essa, so esta, so dessa, desta vez, dessa vez, amanha
    """,
    "event": """
        spent, bought, paid, ordered, purchased, cost, grabbed, picked up, went, visited, saw,
        watched, ate, had, ran, walked, slept, cooked, baked, attended, shipped, sent, took, made,
        met, failed, fixed, logged, log, expense, booked, gastei, comprei, paguei, fui, vi,
        registrado, registado
    """,
    "dated": """
        today, yesterday, this morning, this afternoon, this evening, last night, last week,
        last weekend, last month, ago, the other day, recently, hoje, ontem
    """,
    "wish": """
        might, maybe, perhaps, thinking of, thinking about, considering, wondering, would love,
        id love, wish, hope, hoping, hopefully, someday, some day, one day, at some point, should i,
        should we, tempted, fancy, dream, ought to, could, talvez, queria, gostaria, pensando,
        quem sabe, um dia
    """,
    "still": """
        still, again, as usual, as always, as ever, always, same, keeps, keep, unchanged, remains,
        constantly, ainda, de novo, outra vez, sempre, continua
    """,
    "habit": """
        every, each, per, a day, a week, a month, a year, an hour, a minute, daily, weekly, monthly,
        yearly, nightly, usually, normally, twice, times a, mondays, tuesdays, wednesdays,
        thursdays, fridays, saturdays, sundays, weekdays, goal, target, budget, limit, favourite,
        favorite, best, default, main, todo, toda, todos, por mes, por semana, por dia
    """,
    "exception": """
        this once, one off, just for, just this, temporarily, exception, for once, week only,
        tonight only, tomorrow only, today only, only this, only for, only today, only tonight,
        so hoje, so amanha, so essa, so esta, so dessa, so desta
    """,
    "rule": "never, must, cannot, allergic, allergy, wont, nunca, alergia, regra",
    "history": "grew up, before this, before that, as a kid, as a child, back then, was born",
    "not": """
        not, no, nope, never, dont, doesnt, didnt, isnt, arent, wasnt, werent, cant, cannot, wont,
        wouldnt, couldnt, havent, hasnt, aint, without, nothing, none, nobody, neither, nao, nunca,
        nem, sem, nada
    """,
    "like": """
        love, loved, loves, loving, i like, really like, do like, to like, dont like, not like,
        liked, likes, enjoy, enjoyed, enjoying, adore, fan, really into, im into, more into,
        not into, been into, all about, prefer, keen, appreciate, favourite, favorite, drawn to,
        adoro, amo, gosto, prefiro
    """,
    "dislike": """
        hate, hated, hates, dislike, disliked, dislikes, loathe, detest, despise, cant stand,
        gone off, sick of, tired of, boring, awful, terrible, horrible, gross, disgusting, worst,
        stupid, stinks, sucks, ugly, overrated, useless, pointless, annoying, allergic to,
        afraid of, odeio, detesto
    """,
    "actually": "actually, honestly, in fact, but, though, however, na verdade, mas",
    "speaker": "i, im, ive, id, we, weve, eu",
    "self": "i, im, ive, id, my, me, mine, myself, eu, meu, minha, meus, minhas, sou, moro, tenho",
    "own": "my, our, mine, meu, minha, meus, minhas, nosso, nossa",
    "we": "we, weve, our, us, ours, nosso, nossa, gente",
    "you": "you, your, youre, youve, voce, seu, sua, teu, tua",
    "they": "he, she, his, her, hes, shes, him, ele, ela, dele, dela",
    "is": "is, are, am, im, its, use, uses, using, have, has, live, work, runs, sao, fica",
    "noted": """
        saved, noted, recorded, got it, set to, set for, is set, it is, on file, i have, done,
        confirmed, marked, anotado, anotei, salvo, guardado, marcado, marquei, certo, pronto
    """,
}

Phrase = tuple[str, ...]


def _by_phrase() -> dict[Phrase, tuple[str, ...]]:
    cues: dict[Phrase, tuple[str, ...]] = {}
    for cue, phrases in _PHRASES.items():
        for phrase in phrases.split(","):
            key = tuple(phrase.split())
            cues[key] = (*cues.get(key, ()), cue)
    return cues


CUES = _by_phrase()
"""The cues that each phrase gives."""
LONGEST_CUE = max(map(len, CUES))
CUE_WORDS = frozenset(phrase[0] for phrase in CUES)
CUE_OPENINGS = frozenset(phrase[0] for phrase in CUES if len(phrase) > 1)

DISOWNING = frozenset({("used", "to"), ("instead", "of"), ("rather", "than")})
"""Besides a denial or an ending, these say that the words after them do not hold."""
ACCUSTOMED = word_set("am im is are was were be been being get gets getting got gotten")
"""After these, "used to" ends nothing: "I got used to it", "the shed is used to store hay"."""
TURNING = word_set("but now so and because though although however lately instead mas agora")
"""These end the reach of a denial."""

GREETINGS = word_set("hey hi hello thanks wow oh congrats dear bye oi ola")
SPEAKERS = word_set("i im ive id ill we weve you youre youve me us eu")
LINKING = word_set("is are has uses runs costs takes listens starts opens closes sao fica")
"""These end the subject of a clause."""
MEASURING = word_set("""
    spend spending spent expense expenses cost costs pay paying paid money save saving goal goals
    aim aiming target limit budget set setting amount total number financial minutes seconds hours
    dollars pounds euros percent kg mg ml km miles gb mb remind reminder
""")
"""These say that something is measured, but not what."""
NUMBERED = word_set("""
    order invoice ticket build run note issue pr item step chapter case task bug job record entry
    episode part question message event turn fact memory line row batch test request user customer
    client project incident shipment receipt experiment trial session sprint
""")
"""A number straight after one of these says which one is meant, and is no value."""

RELATIVES = word_set("""
    wife husband partner girlfriend boyfriend fiance fiancee mum mom mam mother dad father parents
    sister brother son daughter cousin aunt uncle niece nephew grandma grandpa granny grandmother
    grandfather grandson granddaughter friend colleague coworker neighbour neighbor flatmate
    roommate competitor esposa marido namorada namorado mae pai irma irmao filho filha primo prima
    tia tio amigo amiga vizinho vizinha
""")

COMMON = word_set("""
    im ive id ill youre youve weve theyre hes shes its thats whats theres lets dont doesnt didnt
    isnt arent wasnt cant wont wouldnt couldnt havent hasnt yes yeah yep nope ok okay oh ah wow hey
    hi hello thanks thank please pls sorry sure well right good great nice cool awesome amazing
    lovely fine bad lot lots bit thing things stuff something anything everything nothing someone
    way kind sort like know think thought feel feeling mean say said tell told ask want wanted need
    make makes made making take takes taking go goes going gone went come comes came put give gave
    getting gets see look looking try trying find finding help let keep may might must shall one
    ones many still always never ever actually honestly definitely totally absolutely quite pretty
    super maybe though anyway btw speaking sounds sound sense interesting funny true glad much back
    today yesterday lately recently anymore instead used new noted done saved got love enjoy really
    since every per next last day days time times already yet around week weeks month months year
    years start started keep keeping trying stay bem sim oi ola obrigado obrigada vou vai agora aqui
    la tudo fazer faz pro nao sao ate tambem voce ja so esta
""")
"""Too common in talk to show that two sentences are about one thing."""
