"""How likely it is that one statement restates another.

The terms add up to log-odds. The answer only ever makes a suggestion, and never joins anything.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from mnemolog.domain.change.wording import Text, Wording
from mnemolog.domain.memory.likeness_weights import BY_WORDS, WITH_VECTORS

WORTH_SUGGESTING = 0.3
"""The score from which a restatement is suggested."""
_DIGITS = 4
_REPEATED = frozenset({"habit", "still", "rule"})
_TASTE = frozenset({"like", "dislike"})
_NEGATIVE = frozenset({"not", "dislike", "end"})
_CHANGE = frozenset({"change", "now", "end", "new"})
_ONE_OCCASION = frozenset({"once", "event", "dated"})
_FEW_TERMS = 3


class Closeness(NamedTuple):
    """What their vectors say of two statements. Each is a cosine."""

    cosine: float
    below_the_best: float
    """How much closer than this each of the two is to some other statement, on average."""
    shared_neighbours: float
    """How close the two are to the third statements that are closest to both."""


class Statements(NamedTuple):
    """Two statements by one speaker, and what their space says about them."""

    earlier: Text
    later: Text
    rarity: Callable[[Iterable[str]], float]
    """The sum, over some terms, of how rare each is from 0 to 1."""
    same_session: bool = False
    closeness: Closeness | None = None


class Likeness(NamedTuple):
    """A score from 0 to 1, and the terms of its log-odds."""

    score: float
    why: dict[str, float]


class Weights(NamedTuple):
    """The worth of each term, with vectors and without."""

    with_vectors: Mapping[str, float] = WITH_VECTORS
    by_words: Mapping[str, float] = BY_WORDS

    def judge(self, pair: Statements) -> Likeness:
        worth = self.with_vectors if pair.closeness else self.by_words
        why = {}
        for term, value in evidence(pair).items():
            if value and (amount := round(worth.get(term, 0) * value, _DIGITS)):
                why[f"restates: {term}"] = amount
        return Likeness(round(1 / (1 + math.exp(-math.fsum(why.values()))), _DIGITS), why)


FITTED = Weights()


def evidence(pair: Statements) -> dict[str, float]:
    """The value of each term, before it is weighed."""
    old, new = pair.earlier.whole, pair.later.whole
    found: dict[str, float] = {"base": 1, "said in one session": pair.same_session}
    found.update(_shared_words(old, new, pair.rarity))
    found.update(_kind_of_statement(pair.earlier, pair.later))
    found.update(_differences(old, new))
    if pair.closeness:
        found["close in meaning"] = pair.closeness.cosine
        found["each is closer to another"] = pair.closeness.below_the_best
        found["others are close to both"] = pair.closeness.shared_neighbours
    return found


def _shared_words(
    old: Wording, new: Wording, rarity: Callable[[Iterable[str]], float]
) -> dict[str, float]:
    shared = rarity(old.terms & new.terms)
    fewer = min(rarity(old.terms), rarity(new.terms))
    own = min(len(old.terms - new.terms), len(new.terms - old.terms))
    return {
        "shared words": math.log1p(shared),
        "share of the shorter's words": shared / fewer if fewer else 0,
        "a shared phrase": bool(old.phrases & new.phrases),
        "one adds to the other's words": bool(shared) and own == 0,
        "alike but for one word": len(old.terms - new.terms) == len(new.terms - old.terms) == 1,
    }


def _kind_of_statement(earlier: Text, later: Text) -> dict[str, float]:
    """Each is the share of the two that it holds of."""
    found: dict[str, float] = {}
    for text in (earlier, later):
        cues = text.whole.cues
        traits = {
            "a habit": bool(cues & _REPEATED),
            "a taste": bool(cues & _TASTE),
            "a complaint or denial": "not" in cues,
            "about the speaker": "speaker" in cues,
            "one occasion": bool(cues & _ONE_OCCASION),
            "only a question": not text.told.terms,
            "very short": len(text.whole.terms) < _FEW_TERMS,
            "a number, date or time": bool(text.whole.values),
            "a name": bool(text.whole.names),
        }
        for trait, holds in traits.items():
            found[trait] = found.get(trait, 0) + holds / 2
    return found


def _differences(old: Wording, new: Wording) -> dict[str, float]:
    return {
        "other values": bool(old.values - new.values and new.values - old.values),
        "other names": bool(old.names - new.terms and new.names - old.terms),
        "other choices": bool(old.choices - new.choices and new.choices - old.choices),
        "about other people": old.owners != new.owners,
        "one denies what the other holds": bool(old.denied & new.held or new.denied & old.held),
        "only one is negative": bool(old.cues & _NEGATIVE) != bool(new.cues & _NEGATIVE),
        "the later announces a change": bool(new.cues & _CHANGE),
        "the later adds another": "add" in new.cues,
    }
