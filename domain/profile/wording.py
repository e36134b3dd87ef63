"""Finds the cues in one sentence."""

import re
from functools import cache
from itertools import product
from typing import NamedTuple

from mnemolog.domain.language.words import lower, normalize, word_set
from mnemolog.domain.profile.cues import CHATTER, CUES, FIRM, LEADS, NEEDS

_START = "^"
_TOKEN = re.compile(r"[a-z0-9]+|[,:;(—–]| - ")
_ACCENT = re.compile("[\u0300-\u036f]")
_SPELT_OUT = (
    *(("i'd ", "i would "), ("i'll ", "i will "), ("we'd ", "i would "), ("we'll ", "i will ")),
    *(("we're ", "i am "), ("we are ", "i am "), ("he's ", "he is "), ("do not ", "dont ")),
    *(("does not ", "doesnt "), ("can not ", "cant "), ("will not ", "wont ")),
    *((" it when ", " when "), ("it's important", "important"), ("it is important", "important")),
)
_READ_AS = {
    "im": ("i", "am"),
    "ive": ("i", "have"),
    "weve": ("i", "have"),
    "we": ("i",),
    "our": ("my",),
    "cannot": ("cant",),
    "u": ("you",),
    **dict.fromkeys((",", ":", ";", "(", "—", "–", " - "), (_START,)),
}
_SKIPPED = word_set("""
    really absolutely strongly much totally truly definitely simply genuinely completely utterly
    deeply firmly highly extremely severely severe profoundly terribly vastly greatly adamantly
    just also actually personally honestly still quite very muito mesmo imenso grave eu
""")
_JOINTS = word_set("and but so please pls oh btw ok okay e mas ah")
PLAIN = "a plain statement about oneself"
_NOT_PLAIN = CHATTER | {"one occasion"}
_SHORT = 5
_LONG = 45
_OWNS = "is that way"
_NEAR = 2
"""How many words may stand between "I have" and "allergy"."""
_ONLY_IN_PORTUGUESE = re.compile(r"\bsó\b")
_PORTUGUESE = word_set("na de da que um uma nao em para pra com meu minha")
_OTHER_BUSINESS = frozenset({"a request", "the past", "a plan or a doubt", "a pleasantry"})


class _Match(NamedTuple):
    """Where the phrase of a cue stands among a sentence's tokens."""

    cue: str
    start: int
    end: int


class _Phrase(NamedTuple):
    """A run of words: the cues that it is, and the longer runs, by their next word."""

    cues: list[str]
    after: dict[str, "_Phrase"]


def cues_in(sentence: str) -> list[str]:
    """The names of the cues that a sentence holds, or none if it is not worth weighing.

    A clause on other business is passed over, as the request in "I'm vegan, can you find a cafe?"
    """
    written = _tokens(sentence)
    tokens = [token for token in written if token not in _SKIPPED]
    held = _cues(tokens)
    if LEADS.isdisjoint(held):
        # Wording that no table knows may still be told by its vector, or by the query.
        is_plain = "first person" in held and held.isdisjoint(_NOT_PLAIN) and len(tokens) > _SHORT
        return [PLAIN, *sorted(held - {_OWNS})] if is_plain and sentence[-1] not in "?!" else []
    asks = sentence.rstrip("\"')").endswith("?")
    clauses = _clauses(tokens)
    own = [clause for clause in clauses if len(clauses) == 1 or not _is_other_business(clause)]
    found = _weighed_cues([token for clause in own for token in clause])
    if own and len(own) < len(clauses):
        asks = asks and own[-1] is clauses[-1]
        if FIRM.isdisjoint(found):
            found["beside other business"] = None
    length = len(tokens) - tokens.count(_START)
    shapes = {
        "first person": "first person" in found or "eu" in written,
        "a question": asks,
        "an exclamation": sentence.endswith("!"),
        "very long": length > _LONG,
    }
    found.update(dict.fromkeys(name for name, holds in shapes.items() if holds))
    return list(found)


def _tokens(sentence: str) -> list[str]:
    text = lower(sentence)
    if "só" in text:
        text = _ONLY_IN_PORTUGUESE.sub("apenas", text)
    for written, plain in _SPELT_OUT:
        text = text.replace(written, plain)
    if not text.isascii():
        text = _ACCENT.sub("", normalize("NFD", text))
    words = _TOKEN.findall(text.replace("'", "").replace("`", ""))
    is_portuguese = not _PORTUGUESE.isdisjoint(words)
    tokens = [_START]
    for word in words:
        if word in _READ_AS:
            tokens += _READ_AS[word]
        elif word in _JOINTS:
            tokens.append(_START)
        else:
            tokens.append("em" if word == "no" and is_portuguese else word)
    return tokens


def _clauses(tokens: list[str]) -> list[list[str]]:
    clauses: list[list[str]] = []
    for token in tokens:
        if token == _START:
            clauses.append([])
        clauses[-1].append(token)
    return clauses


def _is_other_business(clause: list[str]) -> bool:
    found = _cues(clause)
    return LEADS.isdisjoint(found) and not _OTHER_BUSINESS.isdisjoint(found)


def _weighed_cues(tokens: list[str]) -> dict[str, None]:
    """The cues that count, given where each stands."""
    matches = [_Match(*fields) for fields in _matches(tokens)]
    firm = next((match for match in matches if match.cue in FIRM), None)
    found: dict[str, None] = {}
    for match in matches:
        if match.cue != _OWNS and not _is_harmless(match, firm, tokens):
            found[match.cue] = None
    owned_from = [match.end for match in matches if match.cue == _OWNS]
    for match in matches:
        if match.cue in NEEDS and any(0 <= match.start - end <= _NEAR for end in owned_from):
            found["someone's own need"] = None
    return found


def _is_harmless(match: _Match, firm: _Match | None, tokens: list[str]) -> bool:
    """Whether a cue of chatter only continues what the sentence has begun to say."""
    if match.cue == "about what was just said" and match.start and tokens[match.start] == _START:
        return True  # A later "it" points into its own sentence.
    if firm is None or match.cue not in CHATTER:
        return False
    if match.cue == "a request":
        return match.start >= firm.start
    return match.start >= firm.end or match.cue == "about the listener"


def _cues(tokens: list[str]) -> set[str]:
    return {cue for cue, _, _ in _matches(tokens)}


def _matches(tokens: list[str]) -> list[tuple[str, int, int]]:
    """The fields of each `_Match`. Every sentence comes here, and plain tuples are quicker."""
    first_words, count = _phrases().after, len(tokens)
    found = []
    for start, token in enumerate(tokens):
        if token not in first_words:
            continue
        phrase, end = first_words[token], start + 1
        while True:
            for cue in phrase.cues:
                found.append((cue, start, end))
            if end == count or tokens[end] not in phrase.after:
                break
            phrase = phrase.after[tokens[end]]
            end += 1
    return found


@cache
def _phrases() -> _Phrase:
    """The empty phrase, from which every other is reached word by word."""
    empty = _Phrase([], {})
    for name, table in CUES.items():
        for pattern in table.split(","):
            for words in product(*(word.split("/") for word in pattern.split())):
                phrase = empty
                for word in words:
                    if word not in phrase.after:
                        phrase.after[word] = _Phrase([], {})
                    phrase = phrase.after[word]
                phrase.cues.append(name)
    return empty
