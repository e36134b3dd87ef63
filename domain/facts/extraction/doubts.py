"""Drops statements that have the shape of a fact and make no sense as one."""

import re

from mnemolog.domain.facts.extraction import attributes
from mnemolog.domain.facts.extraction.common_nouns import is_common_noun
from mnemolog.domain.facts.extraction.language import LazyPattern
from mnemolog.domain.facts.extraction.places import PLACES
from mnemolog.domain.facts.statement import Statement
from mnemolog.domain.text.words import match_key, word_set

_NOT_SUBJECTS = word_set("""
    dear try see use add check please u ur ya hes shes theyre youre thats its lol ppl uma um
""")
_SUBJECT_OF_A_LOG = re.compile(r"\d+|[a-z]{2,}[^e]ed")
_NOT_AN_ATTRIBUTE = re.compile(r"[#/]|^[\d.]+$|\b(?:[a-z]{2,}[^e]ed|got|gets)$")
_UNFINISHED_LIKING = LazyPattern(r"""
    (?:\w+ing|to \w+) (?:.+ )?(?:out|up|off|in|on|at|to|for|with|about|over|back|around)
    |the (?:sound|idea|look|way|thought|fact)\b.*|(?:things|stuff) .*""")
_WHOLE_PASTIMES = word_set("working eating going hanging dining dressing sleeping chilling staying")
_LIKE_AS_A_FILLER = LazyPattern(r", like ")
_WHERE_IT_IS_NOTED = LazyPattern(
    r"(?:in|on) (?:the|my|our) (?:calendar|diary|agenda|budget|road)\b"
)
_ABOUT_A_JOB = word_set("""
    great good fine ok okay boring stressful hard tough easy fun awful terrible amazing awesome busy
    demanding exhausting tiring rewarding interesting safe secure done over removed finished
""")
_A_NAME_AND_A_PLACE = word_set("home employer")


def makes_sense(text: str, speaker: str, statement: Statement) -> bool:
    """Whether a statement that was read from `text` is worth keeping as a fact."""
    value = match_key(statement.value)
    if statement.subject != speaker and match_key(statement.subject) in _NOT_SUBJECTS:
        return False
    if statement.attribute in _A_NAME_AND_A_PLACE:
        return not statement.value.islower() or value in PLACES or not is_common_noun(value)
    if statement.attribute == "likes":
        return _is_a_liking(text, statement, value)
    if statement.attribute == "occupation":
        return value not in _ABOUT_A_JOB
    if statement.attribute == "location":
        return not _WHERE_IT_IS_NOTED.regex.match(value)
    return attributes.is_property(statement.attribute) or _names_an_attribute(text, statement)


def _is_a_liking(text: str, statement: Statement, value: str) -> bool:
    """Neither "I like looking out" nor "allergic, like epipen allergic" names a thing liked."""
    if _LIKE_AS_A_FILLER.regex.match(text, statement.span[0]):
        return False
    words = value.split()
    is_pastime = len(words) == 2 and words[0] in _WHOLE_PASTIMES
    return is_pastime or not _UNFINISHED_LIKING.regex.fullmatch(value)


def _names_an_attribute(text: str, statement: Statement) -> bool:
    """An unknown attribute may be a piece of a name, or of a line from a log."""
    attribute = statement.attribute
    if _SUBJECT_OF_A_LOG.fullmatch(statement.subject) or _NOT_AN_ATTRIBUTE.search(attribute):
        return False
    first, _, rest = attribute.partition(" ")
    if rest and first in attributes.RELATIVES and statement.value.islower():
        return False  # "My boyfriend Tom is veggie".
    # In "Greta Holm: Pancakes" the name runs on. In "Harbour Venue: Town Hall" it does not.
    before = text[statement.span[0] : statement.value_span[0]]
    if attribute.rpartition(" ")[2] in attributes.FIELD_NAMES:
        return True
    if f"{statement.subject} {attribute.title()}" in before:
        return False
    if rest and f"{attribute.title()}: " in before:
        return False  # The next name of a list.
    is_all_words = statement.value.replace(" ", "").isalpha()
    return not (is_all_words and f"{statement.subject} {attribute}: " in before and text.islower())
