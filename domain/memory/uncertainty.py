"""How far a record can be relied on.

    uncertainty = clamp(base + coherence + gibberish + eleven factors, 0, 1)

The sum is made in whole thousandths, so it is the same on every machine and adds up as shown.
"""

from dataclasses import dataclass

from mnemolog.domain.memory.text_traits import TextTraits, read_text
from mnemolog.domain.sources import BASE_UNCERTAINTY, TRUSTED, Source

__all__ = ["ESSENCE_CERTAINTY", "FACTORS", "TextTraits", "Uncertainty", "assess", "read_text"]

ESSENCE_CERTAINTY = 0.7
_SCALE = 1000

# What each term adds, in thousandths, when its measure (from 0 to 1) is at its fullest. All the
# negative weights together cannot make up for junk. The weights were chosen and not fitted, except
# `context_dependence`, which was set so that about 30% of LoCoMo's turns are essence.
WEIGHTS = {
    "coherence": 250,  # A lone word, or one word over and over.
    "gibberish": 700,  # The share of words that look like random keys; 1 if over half do.
    "hedging": 380,  # Any of "maybe", "I think", "not sure", "acho" and the like.
    "question": 380,  # Twice the share of the text that is in questions.
    "small_talk": 600,  # The share of pleasantries among the content words; 1 if that is all.
    "emotion": 380,  # 1 for "!!", swearing or shouting; else a quarter of the exclaimed share.
    "hypothetical": 300,  # 1 for an opening "if" or a wish; else a third for each "would" or so.
    "context_dependence": 210,  # Words that lean on the conversation: "you", "it", "that".
    "specificity": -60,  # Names and numbers; two count in full.
    "assertion": -60,  # Half for stating a fact, full for a trusted correction.
    "dispute": 380,  # An open conflict.
    "corroboration": -100,  # Other trusted twins, and confirmations; four count in full.
}
UNTRUSTED_FLOOR = 310
"""The eleventh factor, `untrusted_floor`, lifts an untrusted source's sum to this."""
FACTORS = (*(name for name in WEIGHTS if name not in {"coherence", "gibberish"}), "untrusted_floor")

_FULL_CORROBORATION = 4
_FACT_ASSERTION = 0.5


@dataclass(frozen=True)
class Uncertainty:
    """How far a record can be relied on, judging by its source, its wording and its support.

    Attributes:
        value: From 0 (sure) to 1. It is `base` plus the `terms`, held within that range.
        base: What its source starts with, from 0.10 for `user` to 0.40 for `firehose`.
        terms: What each trait adds or takes away, such as `hedging` or `corroboration`. All are
            present, even those that are zero.
    """

    value: float
    base: float
    terms: dict[str, float]

    @property
    def certainty(self) -> float:
        """1 minus `value`."""
        return (_SCALE - round(self.value * _SCALE)) / _SCALE

    @property
    def is_essence(self) -> bool:
        """Whether the certainty is 0.7 or more, which is enough for the tier `essence`."""
        return self.certainty >= ESSENCE_CERTAINTY


def assess(
    traits: TextTraits,
    source: Source,
    *,
    disputed: bool,
    corroborations: int,
    corrected: bool = False,
    states_fact: bool = False,
    confirmations: int = 0,
) -> Uncertainty:
    """Weigh a text's traits with what the log knows of it.

    `corroborations` counts the other trusted records that say the same, and `confirmations` the
    trusted signals. `corrected` means that the record is itself a trusted correction.
    """
    support = min(max(corroborations + confirmations, 0), _FULL_CORROBORATION)
    measures = {
        "coherence": traits.incoherence,
        "gibberish": traits.gibberish,
        "hedging": traits.hedging,
        "question": traits.question,
        "small_talk": traits.small_talk,
        "emotion": traits.emotion,
        "hypothetical": traits.hypothetical,
        "context_dependence": traits.context_dependence,
        "specificity": traits.specificity,
        "assertion": 1.0 if corrected else _FACT_ASSERTION * states_fact,
        "dispute": float(disputed),
        "corroboration": support / _FULL_CORROBORATION,
    }
    base = round(BASE_UNCERTAINTY[source] * _SCALE)
    terms = {name: round(weight * measures[name]) for name, weight in WEIGHTS.items()}
    shortfall = UNTRUSTED_FLOOR - base - sum(terms.values())
    terms["untrusted_floor"] = 0 if source in TRUSTED else max(shortfall, 0)
    return Uncertainty(
        value=min(max(base + sum(terms.values()), 0), _SCALE) / _SCALE,
        base=base / _SCALE,
        terms={name: term / _SCALE for name, term in terms.items()},
    )
