"""Whether a text's meaning depends on who said it, or on the day it was said.

The merge key rests on this, so the words here are fixed, and do not grow with the lexicons.
"""

import re
from collections.abc import Sequence

from mnemolog.domain.language.words import word_set
from mnemolog.domain.language.words import words as cut
from mnemolog.domain.lazy import regex

_PERSONAL = word_set("""
    i i'm i've i'd i'll im ive me my mine myself we we're we've we'd we'll us our ours ourselves
    let's you you're you've you'd you'll your yours yourself u ur here mom mum dad mother father
    wife husband son daughter boss grandma grandpa home
    eu mim comigo meu minha meus minhas nós nosso nossa nossos nossas connosco conosco gente tu te
    ti teu tua você vocês seu sua aqui cá mãe pai sou estou tenho vou fui fiz quero preciso
    moro gosto ik mijn ons onze ich mein meine wir yo mi mis je mon mes io mio mia jeg jag min mitt
""")
_THIRD_PERSON_VERBS = word_set("""
    is isn't are aren't was wasn't were weren't has hasn't doesn't lives works likes loves hates
    reports needs uses owns runs opens closes starts ends costs takes prefers goes went
""")
_PORTUGUESE_ARTICLES = word_set("o a os as")
_PORTUGUESE_VERBS = word_set("é são fica ficam mora trabalha custa tem")
_FIRST_PERSON_ENDINGS = ("ei", "mos", "-me", "-nos")
# "Think it is fine" and "bought what was left" have an "I" that is not written.
_CLAUSE_OPENERS = word_set("""
    think hope guess wish feel know love like hate need want glad sorry sure heard said told thought
    felt knew bought found got went saw had made left lost forgot took am have was it that what
""")
_LONGEST_SUBJECT = 4

_RELATIVE_DAYS = word_set("""
    yesterday today tomorrow tonight ago recently yesterday's today's tomorrow's tonight's
    ontem hoje amanhã anteontem atrás recentemente daqui
    ayer hoy mañana hier aujourd'hui demain gestern heute morgen ieri oggi domani gisteren vandaag
    вчера сегодня завтра أمس اليوم غدا
""")
_POINTING = word_set("""
    last next this in coming past just há passado passada próximo próxima este esta neste nesta vem
""")
_PERIODS = word_set("minute hour day week weekend month year night morning afternoon evening")
_NAMED_PERIODS = word_set("""
    monday tuesday wednesday thursday friday saturday sunday spring summer autumn fall winter
""")
_PORTUGUESE_PERIODS = word_set("""
    hora dia semana mês mese ano noite manhã tarde fim segunda terça quarta quinta sexta sábado
    domingo
""")
_PERIOD_WORDS = _NAMED_PERIODS.union(
    ["now"], *((period, f"{period}s") for period in _PERIODS | _PORTUGUESE_PERIODS)
)
_PERIOD = f"(?:{'|'.join(sorted(_PERIODS))})s?"
_NAMED_PERIOD = "|".join(sorted(_NAMED_PERIODS))
_PORTUGUESE_PERIOD = f"(?:{'|'.join(sorted(_PORTUGUESE_PERIODS))})s?"
_RELATIVE_PERIOD = regex(
    rf"""\b(?:(?:last|next|this|coming|past)\ (?:\w+\ )?(?:{_PERIOD}|{_NAMED_PERIOD})
    |in\ (?:\d+|an?|two|three|four|five|six|a\ few)\ {_PERIOD}|just\ now
    |(?:há|próxim[oa]|n?est[ea])\ (?:\w+\ )?{_PORTUGUESE_PERIOD}
    |{_PORTUGUESE_PERIOD}\ (?:passad[oa]|que\ vem))\b""",
    re.VERBOSE,
)
_UNSPACED_RELATIVE_DAY = regex(
    "[昨今明前后後][天日晚年]|[上下本][周週]|เมื่อวาน|วันนี้|พรุ่งนี้|어제|오늘|내일"
)


def names_a_person_present(words: Sequence[str]) -> bool:
    """Whether the folded words include "I", "you" or the like."""
    return not _PERSONAL.isdisjoint(words)


def depends_on_speaker(words: Sequence[str]) -> bool:
    """True unless the folded words are plainly about something else.

    Many languages leave "I" out, and so do English notes ("allergic to peanuts"). So the burden
    of proof is on the text: it needs a third-person subject in a language that has tables here.
    """
    if not words or names_a_person_present(words):
        return True
    if words[0] == "the":
        return False
    if words[0] in _PORTUGUESE_ARTICLES and not _PORTUGUESE_VERBS.isdisjoint(words):
        return any(word.endswith(_FIRST_PERSON_ENDINGS) for word in words)
    return not _opens_with_subject(words)


def depends_on_day(words: Sequence[str]) -> bool:
    """Whether the folded words hold a relative date, such as "yesterday" or "next week"."""
    if not _RELATIVE_DAYS.isdisjoint(words):
        return True
    text = " ".join(words)
    if not text.isascii() and _UNSPACED_RELATIVE_DAY.search(text):
        return True
    if _POINTING.isdisjoint(words) or _PERIOD_WORDS.isdisjoint(cut(text.replace("'", " "))):
        return False
    return bool(_RELATIVE_PERIOD.search(text))


def _opens_with_subject(words: Sequence[str]) -> bool:
    if words[0] in _CLAUSE_OPENERS or words[0].endswith(("ed", "ing")):
        return False
    if len(words) > 1 and words[1].isascii() and words[1].endswith("ed"):
        return True
    return not _THIRD_PERSON_VERBS.isdisjoint(words[1 : _LONGEST_SUBJECT + 1])
