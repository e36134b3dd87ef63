"""Picks out the sentences and facts of a text that may belong in a profile."""

import math
import re
from typing import NamedTuple

from mnemolog.domain.events import EntryKind
from mnemolog.domain.facts import attributes
from mnemolog.domain.facts.fact import Statement
from mnemolog.domain.language import spans
from mnemolog.domain.language.parse import Parse
from mnemolog.domain.language.spans import Span
from mnemolog.domain.language.voice import BLANK, own_words
from mnemolog.domain.language.words import match_key, word_set
from mnemolog.domain.profile import cues
from mnemolog.domain.profile.weights import CUE_WEIGHTS
from mnemolog.domain.profile.wording import PLAIN, cues_in

_SECRETS = word_set("password pin passcode passport code secret token key")
_PASSING = word_set("status priority branch type size format colour id title date price budget")
_NEEDS: dict[str, EntryKind] = {"allergy": "safety", "diet": "need"}
_LONGEST_PLAIN_TASTE = 80


def kind_of_fact(statement: Statement, voice: str, text: str, *, given: bool) -> EntryKind | None:
    """The kind of entry that a fact makes, if any. `given` facts came from a caller or a model.

    A secret is recalled when it is asked for, and not put in every prompt.
    """
    subject, attribute = match_key(statement.subject), match_key(statement.attribute)
    name = subject if attribute == "value" else attribute
    if not _SECRETS.isdisjoint(name.split()):
        return None
    if statement.negated and not statement.negated_attribute:
        return None
    if attribute in _NEEDS:
        return _NEEDS[attribute]
    if attribute == "likes" or attribute.startswith("preferred "):
        # In a longer turn, "I love the colours" is as likely to be a passing remark.
        is_plain = len(text) <= _LONGEST_PLAIN_TASTE and not statement.value.startswith("the ")
        return "preference" if given or is_plain else None
    if given or statement.is_holding:
        return "fact"
    is_own = subject == match_key(voice)
    if attributes.is_property(name):
        return "fact" if is_own or name not in _PASSING else None
    return "fact" if is_own and not statement.value.islower() else None


# Picks out the sentences of a text that may belong in a profile, and says how likely each is.


CHARACTERS_READ = 20_000
LONGEST_SENTENCE = 500
MOST_KEPT = 8
"""Of one record's sentences, the likeliest."""
LEAST_KEPT = -3.0
"""In log-odds. Neither its vector nor a query could bring a less likely sentence in."""

_SHORT_NEIGHBOUR = 120
_LONGEST_PLAIN_TEXT = 250
"""In a longer one, the vector says too little of a sentence that has no leading cue."""
_CODE = re.compile(r"[{}]|==|\(\)|</|=>|^\s*(?://|#|\|)")
_LEANS_BACK = re.compile(
    r"(?:(?:and|but|so) )?(?:he|she|they|it|that|this|those|these|ele|ela|isso)\b", re.IGNORECASE
)


class Lead(NamedTuple):
    """A sentence with wording that needs, rules or lasting preferences often have."""

    start: int
    end: int
    cues: tuple[str, ...]

    @property
    def terms(self) -> dict[str, float]:
        """What adds up to its `odds`."""
        return {name: CUE_WEIGHTS.get(name, 0.0) for name in ("base", *self.cues)}

    @property
    def odds(self) -> float:
        """The log-odds, by its words alone, that it belongs in a profile."""
        return sum(self.terms.values())

    @property
    def kind(self) -> EntryKind:
        held = set(self.cues)
        if not held.isdisjoint(cues.SAFETY):
            return "safety"
        if not held.isdisjoint(cues.NEEDS):
            return "need"
        is_taste = PLAIN in held or not held.isdisjoint(cues.PREFERENCES)
        return "preference" if is_taste and "names a rule" not in held else "rule"


def leads(text: str, speaker: str = "") -> tuple[Lead, ...]:
    """The likeliest sentences of a text, in the order written."""
    likely = all_leads(text, LEAST_KEPT, speaker)
    likely.sort(key=lambda lead: -lead.odds)
    return tuple(sorted(likely[:MOST_KEPT]))


def all_leads(text: str, least_odds: float = -math.inf, speaker: str = "") -> list[Lead]:
    """Every sentence with a leading cue that is in the speaker's own voice, and is not code."""
    own = own_words(Parse(text[:CHARACTERS_READ]), speaker).rstrip(BLANK)
    found = []
    for start, end in _spans(own):
        sentence = own[start:end]
        if len(sentence) > LONGEST_SENTENCE or not (held := cues_in(sentence)):
            continue
        is_aside = held[0] == PLAIN and len(text) > _LONGEST_PLAIN_TEXT
        lead = Lead(start, end, tuple(held))
        if not is_aside and lead.odds >= least_odds and not _CODE.search(sentence):
            found.append(lead)
    return found


def speaks_of_safety(text: str, quote: str) -> bool:
    """Whether a sentence with the quote states, and does not ask, something of a safety need."""
    places = spans.find(text, quote)
    for lead in all_leads(text):
        is_quoted = any(spans.overlap((lead.start, lead.end), place) for place in places)
        if is_quoted and lead.kind == "safety" and "a question" not in lead.cues:
            return True
    return False


def with_context(text: str, span: Span, *, neighbours: bool = True) -> Span:
    """The whole sentences that a span touches, and short neighbours tied on by "he" or "it"."""
    all_spans = _spans(text)
    touched = [at for at, (start, end) in enumerate(all_spans) if start < span[1] and span[0] < end]
    if not touched:
        return span
    first, last = touched[0], touched[-1]
    if neighbours and first and _are_tied(text, all_spans[first], all_spans[first - 1]):
        first -= 1
    if neighbours and last + 1 < len(all_spans):
        last += _are_tied(text, all_spans[last + 1], all_spans[last + 1])
    return all_spans[first][0], all_spans[last][1]


def _are_tied(text: str, later: Span, added: Span) -> bool:
    return added[1] - added[0] <= _SHORT_NEIGHBOUR and bool(_LEANS_BACK.match(text, later[0]))


def _spans(text: str) -> list[Span]:
    """Each sentence with its closing punctuation."""
    return [(sentence.start, sentence.stop) for sentence in Parse(text).sentences]
