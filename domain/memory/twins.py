"""When two records say the same thing. A missed merge is cheap and a wrong one is not."""

import re
from collections.abc import Sequence
from datetime import date
from hashlib import blake2b

from mnemolog.domain.facts.extractor import extract
from mnemolog.domain.facts.fact import Statement
from mnemolog.domain.language.deixis import (
    depends_on_day,
    depends_on_speaker,
    names_a_person_present,
)
from mnemolog.domain.language.lexicon import aliases
from mnemolog.domain.language.parse import Parse
from mnemolog.domain.language.words import match_key, word_set
from mnemolog.domain.memory.rewordings import cased_parts, plain_wording, tokens, without_articles

_KEY_BYTES = 16
_CONTENT = re.compile(r"[^\s.,!;:…\"“”'’]")
_SYMBOL = re.compile(r"[^\w\s.,!;:…\"“”'’\u0300-\u036f–—-]")
_ENCLOSING = '?"“”()'
_ENCLOSING_MARK = re.compile(f"[{_ENCLOSING}]")

# What two texts may differ in and still collapse. Anything unlisted keeps them apart.
_WEIGHTLESS = word_set("the an also too please that currently just quite so o os também")
_BEFORE_ARTICLE = word_set("have has had got bought need in on at with for")
_NOT_AFTER_ARTICLE = word_set("few little and or") | {""}
_SYNONYMS = aliases("""
    like = likes, love, loves, enjoy, enjoys, adore, adores; gosto = adoro, amo;
    hate = hates, dislike, dislikes, detest, detests; odeio = detesto;
    big = large; begin = begins, start, starts; bought = purchased; favourite = favorite;
    colour = color; film = movie; photo = picture; kids = children; mother = mom, mum;
    father = dad; thanks = thx; hi = hey, hello
""")
_FRONTED = word_set("on in at every during na no em às aos")
_LONGEST_FRONTED_PHRASE = 4


def merge_key(text: str, speaker: str, day: date, statements: Sequence[Statement]) -> str:
    """Records with equal keys form one memory. `statements` are those that the text makes."""
    plain = plain_wording(text)
    if plain != text:
        text, statements = plain, extract(Parse(plain), speaker)
    said = tokens(text)
    words = _bare(said, text)
    dated = depends_on_day(words)
    facts = [_fact(text, statement) for statement in statements]
    only_facts = _says_nothing_else(text, statements)
    if only_facts and not dated:
        content = sorted(set(facts)) + _SYMBOL.findall(text)
    else:
        content = [" ".join(without_articles(said, text)), *facts]
    # A fact names its subject, so an unwritten "I" is in the key already.
    personal = names_a_person_present(words) if only_facts else depends_on_speaker(words)
    who = match_key(speaker) if personal else None
    parts = (who, day.isoformat() if dated else None, content, cased_parts(text))
    return blake2b(ascii(parts).encode(), digest_size=_KEY_BYTES).hexdigest()


def may_collapse(text_a: str, speaker_a: str, text_b: str, speaker_b: str) -> bool:
    """Whether two texts that an embedder finds alike may be shown as one hit.

    Cosine is blind to just the words that matter, and no list of them could be complete. So this
    lists what may differ instead: articles, fillers, a few synonyms and a fronted phrase.
    """
    if digits_of(text_a) != digits_of(text_b):
        return False
    said_a, said_b = tokens(text_a), tokens(text_b)
    words_a, words_b = _bare(said_a, text_a), _bare(said_b, text_b)
    # "Yesterday" may be two different days, and the days are not known here.
    if depends_on_day(words_a) or depends_on_day(words_b):
        return False
    if cased_parts(text_a) != cased_parts(text_b):
        return False
    personal = depends_on_speaker(words_a) or depends_on_speaker(words_b)
    if personal and match_key(speaker_a) != match_key(speaker_b):
        return False
    if _same_but_for_fronting(_essentials(said_a), _essentials(said_b)):
        return True
    facts = _only_facts(text_a, speaker_a)
    return bool(facts) and facts == _only_facts(text_b, speaker_b)


def digits_of(text: str) -> list[str]:
    return sorted(_DIGIT.findall(text))


def _bare(said: list[str], text: str) -> list[str]:
    if _ENCLOSING_MARK.search(text):
        return [token.strip(_ENCLOSING).rstrip(".,!") for token in said]
    return said


def _says_nothing_else(text: str, statements: Sequence[Statement]) -> bool:
    if not statements:
        return False
    position = 0
    for start, end in sorted(statement.span for statement in statements):
        if _CONTENT.search(text, position, max(position, start)):
            return False
        position = max(position, end)
    return not _CONTENT.search(text, position)


def _fact(text: str, statement: Statement) -> str:
    """A claim, with what it does to others.

    "The meeting is now on Thursday" must not hide behind "The meeting is on Thursday": only the
    first tells a reader that Tuesday is off. The value is taken as written, which keeps
    "Paris, Texas" from "Paris, France".
    """
    start, end = statement.value_span
    names = (statement.subject, statement.attribute, statement.value, text[start:end])
    return ascii((*map(match_key, names), statement.negated, statement.displaces))


def _only_facts(text: str, speaker: str) -> set[str]:
    statements = extract(Parse(text), speaker)
    if not _says_nothing_else(text, statements):
        return set()
    facts = {_fact(text, statement._replace(displaces=False)) for statement in statements}
    return facts.union(_SYMBOL.findall(text))


def _essentials(said: list[str]) -> list[str]:
    kept: list[str] = []
    for token, following in zip(said, [*said[1:], ""], strict=False):
        if not _is_weightless(token, following, kept[-1] if kept else ""):
            kept.append(_SYNONYMS.get(token, token) if "not" not in kept[-2:] else token)
    return kept


def _is_weightless(token: str, following: str, previous: str) -> bool:
    if previous == "not" or following[:1].isdigit():
        return False  # "Not quite", "just 5".
    if token == "too":
        return not following  # "Too hot" is not "hot".
    if token == "a":
        # It is a name in "plan A" and "vitamin A is", and changes the meaning of "few".
        return not previous or (previous in _BEFORE_ARTICLE and following not in _NOT_AFTER_ARTICLE)
    return token in _WEIGHTLESS and bool(following)


def _same_but_for_fronting(a: list[str], b: list[str]) -> bool:
    """Equal, or equal once "On Tuesday, ..." is moved to the end."""
    return a == b or any(
        one[cut:] + one[:cut] == other
        for one, other in ((a, b), (b, a))
        if one and one[0] in _FRONTED
        for cut in range(2, _LONGEST_FRONTED_PHRASE + 1)
    )


LONGEST_TEXT = 4000

_DATE = r"\d{4}[-/]\d\d[-/]\d\d|\d\d?/\d\d?/\d{2,4}|[A-Z][a-z]{2} +\d\d?|\d\d/[A-Z][a-z]{2}/\d{4}"
_ZONE = r"(?:Z| ?[+-]\d\d:?\d\d)?"
_TIME = rf"\d\d:\d\d:\d\d(?:[.,]\d{{1,9}})?{_ZONE}"
_STAMP = re.compile(rf"(?:(?<!\d)(?:{_DATE})[T :_]|^|(?<=\[)){_TIME}", re.MULTILINE)
# In anything but a report of a failure, these may be what the text is about.
_DETAIL = re.compile(
    rf"(?<!\w)(?:{_TIME}|\d{{4}}-\d\d-\d\d(?:[T ]\d\d:\d\d{_ZONE})?|\d\d?:\d\d|1\d{{9}}(?:\d{{3}})?"
    r"|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d+(?:\.\d+)? ?ms"
    r"|(?:pid|attempt|retry|(?:request|req|trace)[_ -]?id)[=: ]{1,2}[\w-]+)(?!\w)"
)
_FAILURE = re.compile(
    r"error|exception|fail|fatal|warn|timed? ?out|traceback|panic|refused|erro\b(?<!\w....)|falh"
)
_SECONDS = re.compile(r":\d\d:\d\d")
_DIGIT = re.compile(r"\d")


def copy_key(text: str) -> str:
    """Equal for texts that differ only in their stamps, and empty for a text that has none.

    A stamp is a time with seconds that follows a date, or opens a line or a bracket. In a report
    of a failure it is also any date or time, a duration in milliseconds, or the id of a process or
    a request.
    """
    if len(text) > LONGEST_TEXT or not _DIGIT.search(text):
        return ""
    bare = _STAMP.sub("\0", text) if _SECONDS.search(text) else text
    if _FAILURE.search(text.lower()):
        bare = _DETAIL.sub("\0", bare)
    if bare == text:
        return ""
    return blake2b(" ".join(bare.split()).encode(errors="replace"), digest_size=8).hexdigest()
