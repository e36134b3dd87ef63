"""Which sentences state a need, a rule or a taste, by their words alone?

The default embedder's heads find far more. These few cues serve where there are no heads, and
wherever a safety need must be known without a model: in a sweep, and in screening proposals.
"""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import Literal, NamedTuple, get_args

from mnemolog.domain.language import spans
from mnemolog.domain.language.lexicon import Cues
from mnemolog.domain.language.lexicons import in_any_language, said_in_any_language
from mnemolog.domain.language.parse import Parse
from mnemolog.domain.language.spans import Span
from mnemolog.domain.language.terms import search_form, stem
from mnemolog.domain.language.voice import BLANK, own_words
from mnemolog.domain.language.words import STOP_WORDS, content_words, lower, words
from mnemolog.domain.lazy import regex

CueKind = Literal["safety", "need", "rule", "preference"]

_CHARACTERS_READ = 20_000
_LONGEST_SENTENCE = 500
_LONGEST_NOTE = 300
"""In a longer text, "don't" is about the task at hand."""
_SHORT_NEIGHBOUR = 120
_FEWEST_WORDS = 5
"""A shorter sentence, such as "No exceptions", seldom names its subject."""
_OWNER_WITHIN = 5
"""In words."""
_CODE = regex(r"[{}]|==|</|=>|^\s*(?://|#|\|)")
_CLAUSE_END = regex(r"[,;:(—–]| - | (?:and|but|so|e|mas) ")


def _worded(wordings: Callable[[Cues], str]) -> re.Pattern[str]:
    return said_in_any_language(lambda lexicon: wordings(lexicon.cues))


_ALLERGIES = in_any_language(lambda lexicon: lexicon.cues.allergies)
_CONDITIONS = _ALLERGIES | in_any_language(lambda lexicon: lexicon.cues.conditions)
_DIETS = in_any_language(lambda lexicon: lexicon.cues.diets)
_TRIGGERS = _CONDITIONS | _DIETS | in_any_language(lambda lexicon: lexicon.cues.triggers)
_FILLERS = in_any_language(
    lambda lexicon: lexicon.cues.fillers | lexicon.swearing | lexicon.pleasantries
)
_CHAT = in_any_language(lambda lexicon: lexicon.listener | lexicon.pleasantries | lexicon.hedges)
_POINTERS = in_any_language(lambda lexicon: lexicon.pointers)
_OWNS = _worded(lambda cues: cues.owns)
_POSSESSIVE = _worded(lambda cues: cues.possessive)
_IMPAIRED = _worded(lambda cues: cues.impaired)
_UNABLE = _worded(lambda cues: cues.unable)
_RULES = _worded(lambda cues: cues.rules)
_ORDERS = _worded(lambda cues: cues.orders)
_PREFERS = _worded(lambda cues: cues.prefers)
_SUPPOSING = _worded(lambda cues: cues.supposing)
_PASSING = _worded(lambda cues: cues.passing)
_CONTRAST = _worded(lambda cues: cues.contrast)
_LEANS_BACK = _worded(lambda cues: cues.leans_back)
_SECRET = _worded(lambda cues: cues.secret)


class Cued(NamedTuple):
    """A sentence with a cue."""

    span: Span
    kind: CueKind
    is_firm: bool
    """False for a plain order, or an "always" in mid-sentence, which are as often no rule."""


def cued_sentences(parse: Parse, speaker: str) -> list[Cued]:
    """Those in the speaker's own voice, in the order written."""
    if not parse.has_any(_TRIGGERS) or not (found := _cued(parse)):
        return []
    # Few texts come this far, and it takes longer to tell whose words they are.
    own = parse.of(own_words(parse, speaker))
    return found if own is parse else _cued(own)


def _cued(parse: Parse) -> list[Cued]:
    found, is_note = [], len(parse.text) <= _LONGEST_NOTE
    for sentence in parse.sentences:
        text = parse.text[sentence.start : sentence.stop].rstrip(BLANK)
        if sentence.start > _CHARACTERS_READ:
            break
        if len(text) > _LONGEST_SENTENCE or _TRIGGERS.isdisjoint(words(text)) or _CODE.search(text):
            continue
        # A question may open with a statement: "I'm vegan, can you find a cafe?"
        stated = _CLAUSE_END.split(lower(text.rpartition(",")[0] if sentence.asks else text))
        kinds = {_kind(clause.strip()) for clause in stated}
        span = sentence.start, sentence.start + len(text)
        if kind := next((each for each in get_args(CueKind) if each in kinds), None):
            is_firm = kind != "rule" or bool(_RULES.search(search_form(lower(text))))
            found.append(Cued(span, kind, is_firm))
        elif is_note and not sentence.asks and _is_an_order(text):
            found.append(Cued(span, "rule", is_firm=False))
    return found


def _kind(clause: str) -> CueKind | None:
    said = words(clause)
    if _TRIGGERS.isdisjoint(said):
        return None
    plain = search_form(clause)
    kind: CueKind | None = None
    if _is_owned(_CONDITIONS, said) or _IMPAIRED.search(plain):
        if not _SUPPOSING.match(plain):
            return "safety"
    elif _is_owned(_DIETS, said) or _UNABLE.search(plain):
        kind = "need"
    elif _RULES.search(plain):
        kind = "rule"
    elif _PREFERS.search(plain):
        kind = "preference"
    is_passing = kind and (_SUPPOSING.match(plain) or _PASSING.search(plain))
    return None if is_passing else kind


def _is_owned(needs: frozenset[str], said: list[str]) -> bool:
    """Whether a clause says that someone has one of these: "my son is severely allergic"."""
    for place, word in enumerate(said):
        if word in needs:
            before = search_form(" ".join(said[max(0, place - _OWNER_WITHIN) : place]))
            is_named = word in _ALLERGIES and len(said) <= _OWNER_WITHIN
            is_theirs = word in _CONDITIONS and _POSSESSIVE.search(before)
            if is_named or is_theirs or _OWNS.search(before):
                return True
    return False


def _is_an_order(sentence: str) -> bool:
    plain = search_form(lower(sentence))
    return bool(_ORDERS.match(plain)) and not _PASSING.search(plain)


def safety_spans(text: str, speaker: str = "") -> list[Span]:
    """The speaker's own sentences that may state a safety need, however doubtfully."""
    parse, found = Parse(text), []
    own = parse.of(own_words(parse, speaker))
    for sentence in own.sentences:
        said = lower(own.text[sentence.start : sentence.stop])
        is_named = not _CONDITIONS.isdisjoint(words(said)) and not sentence.asks
        if is_named or _IMPAIRED.search(search_form(said)):
            found.append((sentence.start, sentence.stop))
    stated = [each.span for each in cued_sentences(parse, speaker) if each.kind == "safety"]
    return sorted({*found, *stated})


def speaks_of_safety(text: str, quote: str) -> bool:
    """Whether a sentence with the quote states, and does not ask, something of a safety need."""
    places = spans.find(text, quote)
    return any(spans.overlap(need, place) for need in safety_spans(text) for place in places)


def is_in_passing(parse: Parse) -> bool:
    """Whether a text answers or points at what was just said, or speaks of one occasion."""
    for word, following in pairwise([*parse.words, None]):
        # Before a noun, as in "this project", a pointer names its subject.
        if word in _POINTERS and (following is None or following in STOP_WORDS):
            return True
    plain = search_form(lower(parse.text))
    return parse.has_any(_CHAT) or bool(_PASSING.search(plain) or _LEANS_BACK.match(plain))


def tells_a_secret(text: str) -> bool:
    return bool(_SECRET.search(search_form(lower(text))))


def subject_terms(text: str) -> frozenset[str]:
    """What a statement is about, without its emphasis and without what it is set against."""
    said = lower(text)
    if contrast := _CONTRAST.search(said):
        said = said[: contrast.start()] + "".join(_CLAUSE_END.split(said[contrast.end() :])[1:])
    return frozenset(stem(word) for word in content_words(said) if word not in _FILLERS)


def with_context(text: str, span: Span) -> Span:
    """The whole sentences that a span touches, and short neighbours tied on by "he" or "it"."""
    every = [(sentence.start, sentence.stop) for sentence in Parse(text).sentences]
    touched = [place for place, each in enumerate(every) if spans.overlap(each, span)]
    if not touched:
        return span
    first, last = touched[0], touched[-1]
    is_terse = len(words(text[slice(*every[first])])) < _FEWEST_WORDS
    if first and (is_terse or _leans_back(text, every[first])):
        first -= 1
    if last + 1 < len(every) and _leans_back(text, every[last + 1]):
        last += every[last + 1][1] - every[last + 1][0] <= _SHORT_NEIGHBOUR
    return every[first][0], every[last][1]


def _leans_back(text: str, sentence: Span) -> bool:
    return bool(_LEANS_BACK.match(lower(text[slice(*sentence)])))
