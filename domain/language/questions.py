"""Reads the wording of a question, by the lexicons."""

from collections.abc import Sequence

from mnemolog.domain.language.lexicon import Lexicon
from mnemolog.domain.language.lexicons import LEXICONS, in_any_language, said_in_any_language
from mnemolog.domain.language.lexicons.english import ENGLISH
from mnemolog.domain.language.terms import WHOLE_WORDS, search_form, words

# In any language, far more of a sentence than this is function words.
_LEAST_SHARE = 0.15

LAST_TIME = said_in_any_language(lambda lexicon: lexicon.questions.last_time, WHOLE_WORDS)
WHOLE_LIST = said_in_any_language(lambda lexicon: lexicon.questions.whole_list, WHOLE_WORDS)
PARTICLES = said_in_any_language(lambda lexicon: lexicon.questions.particles, "{}")
TALK_WORDS = in_any_language(lambda lexicon: words(" ".join(lexicon.questions.talk_words)))


def language_of(said: Sequence[str]) -> Lexicon | None:
    """The language with the most function words among these, unless they are too few."""
    counts = [sum(map(each.questions.function_words.__contains__, said)) for each in LEXICONS]
    most = max(counts)
    return LEXICONS[counts.index(most)] if most > _LEAST_SHARE * len(said) else None


def asks_for_all(text: str) -> bool:
    """Whether it asks for a list, a count or a total."""
    return WHOLE_LIST.search(search_form(text)) is not None


def unrelated_samples(text: str) -> tuple[str, ...]:
    """Sentences that have only their language in common with the text."""
    language = language_of(words(search_form(text))) or ENGLISH
    return language.questions.samples or ENGLISH.questions.samples
