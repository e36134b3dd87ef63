"""How far a record can be relied on."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from msgspec import Struct, structs

from mnemolog.domain.fields import BASE_UNCERTAINTY, TRUSTED, Source
from mnemolog.domain.language.lexicons import in_any_language, said_in_any_language
from mnemolog.domain.language.parse import Parse
from mnemolog.domain.language.words import STOP_WORDS
from mnemolog.domain.lazy import regex
from mnemolog.domain.memory.junk import PLEASANTRIES, gibberish_share, is_small_talk

# The tone of a text shows in its opening, and the bound keeps the cost of a long one flat.
CHARACTERS_READ = 2000
MOSTLY = 0.5

_HEDGES = in_any_language(lambda lexicon: lexicon.hedges)
_HEDGING = said_in_any_language(lambda lexicon: lexicon.hedging, r"(?-i:[ '](?:{})\b)")
"""For words that each have a space before them, which is far quicker to find than a boundary."""
_WISHES = in_any_language(lambda lexicon: lexicon.wishes)
_SWEARING = in_any_language(lambda lexicon: lexicon.swearing)
_SHOUTED_WORDS = in_any_language(lambda lexicon: lexicon.shouted)
_LISTENER = in_any_language(lambda lexicon: lexicon.listener)
_POINTERS = in_any_language(lambda lexicon: lexicon.pointers)
_ASKING = said_in_any_language(lambda lexicon: lexicon.asking)
_ASKED_OR_EXCLAIMED = frozenset("?？؟!！")
_PARTICULAR = regex(r" (?:(?<=[a-zß-ÿ] )[A-ZÀ-Þ]\w|[$€£]?\d)")
_SHOUTED = regex(r"[A-Z][A-Z][A-Z]+")  # Written out, it is found faster than with a count.


class TextTraits(Struct, frozen=True, array_like=True, gc=False):
    """Each measure runs from 0 (absent) to 1 (as strong as it is counted)."""

    junk: bool
    """Nothing but small talk, or mostly gibberish."""
    gibberish: float = 0.0
    incoherence: float = 0.0
    hedging: float = 0.0
    question: float = 0.0
    small_talk: float = 0.0
    emotion: float = 0.0
    hypothetical: float = 0.0
    context_dependence: float = 0.0
    specificity: float = 0.0


def read_text(parse: Parse) -> TextTraits:
    """Measure a text. Only exactly rounded arithmetic is used, so every machine agrees."""
    parse = parse.of(parse.text.strip()[:CHARACTERS_READ])
    text, said, vocabulary = parse.text, parse.words, parse.vocabulary
    if not said or is_small_talk(text, said):
        return TextTraits(junk=True, small_talk=1.0)
    # Whoever writes two stop words is not hitting keys at random.
    gibberish = gibberish_share(text) if len(vocabulary & STOP_WORDS) < 2 else 0.0
    if gibberish > MOSTLY:
        return TextTraits(junk=True, gibberish=1.0)
    joined = " ".join(said)
    question, exclaimed = _asked_and_exclaimed(parse, joined)
    return TextTraits(
        junk=False,
        gibberish=gibberish,
        incoherence=_incoherence(said, vocabulary),
        hedging=float(parse.has_any(_HEDGES) or bool(_HEDGING.search(f" {joined}"))),
        question=question,
        small_talk=len(vocabulary & PLEASANTRIES) / (len(vocabulary - STOP_WORDS) + 1),
        emotion=_emotion(text, vocabulary, exclaimed),
        hypothetical=_hypothetical(said, vocabulary),
        context_dependence=_context_dependence(said, vocabulary),
        specificity=min(1.0, len(_PARTICULAR.findall(text)) / 2),
    )


def _asked_and_exclaimed(parse: Parse, joined: str) -> tuple[float, float]:
    """The shares of the text, by length, in questions and in exclamations."""
    asked = exclaimed = 0
    total = 1
    for sentence in parse.sentences if parse.has_sign(_ASKED_OR_EXCLAIMED) else ():
        length = sentence.end - sentence.start
        total += length
        if sentence.asks:
            asked += length
        elif sentence.ending.startswith(("!", "！")):
            exclaimed += length
    if not asked and _ASKING.match(joined) and not parse.sentences[-1].ending:
        return 1.0, 0.0
    return min(1.0, 2 * asked / total), exclaimed / total


def _incoherence(said: list[str], vocabulary: frozenset[str]) -> float:
    """A lone word says nothing about anything, and neither does one word over and over."""
    if len(vocabulary) == 1:
        return 1.0 if said[0].isalpha() and said[0].isascii() else 0.0
    if len(vocabulary) * 2 > len(said):
        return 0.0
    return min(1.0, 2 * max(Counter(said).values()) / len(said))


def _hypothetical(said: list[str], vocabulary: frozenset[str]) -> float:
    if said[0] == "if" or "wish" in vocabulary:
        return 1.0
    return min(1.0, len(vocabulary & _WISHES) / 3)


def _emotion(text: str, vocabulary: frozenset[str], exclaimed: float) -> float:
    shouted = _SHOUTED.findall(text)
    if "!!" in text or not _SWEARING.isdisjoint(vocabulary) or _SHOUTED_WORDS.intersection(shouted):
        return 1.0
    return exclaimed / 4


def _context_dependence(said: list[str], vocabulary: frozenset[str]) -> float:
    """How much leans on the listener, or on something said before."""
    leaning = 2 * len(vocabulary & _LISTENER) + len(vocabulary & _POINTERS)
    opens_with_pointer = said[0].partition("'")[0] in _POINTERS
    return min(1.0, (leaning + 2 * opens_with_pointer) / 4)


# uncertainty = clamp(base + coherence + gibberish + eleven factors, 0, 1)
#
# The sum is made in whole thousandths, so it is the same on every machine and adds up as shown.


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

_FULL_CORROBORATION = 4
FACT_ASSERTION = 0.5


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
    assertion = 1.0 if corrected else FACT_ASSERTION * states_fact
    shared = _assessed(traits, source, disputed, support, assertion)
    return Uncertainty(shared.value, shared.base, shared.terms.copy())


@lru_cache(maxsize=4096)
def _assessed(
    traits: TextTraits, source: Source, disputed: bool, support: int, assertion: float
) -> Uncertainty:
    value, terms = thousandths(traits, source, assertion, disputed, support)
    return Uncertainty(
        value=value / _SCALE,
        base=BASE_UNCERTAINTY[source],
        terms={name: terms.get(name, 0) / _SCALE for name in (*WEIGHTS, "untrusted_floor")},
    )


def thousandths(
    traits: TextTraits, source: Source, assertion: float, disputed: bool = False, support: int = 0
) -> tuple[int, dict[str, int]]:
    """The sum, and those of its terms whose measure is not 0."""
    measures = structs.asdict(traits)
    del measures["junk"]
    measures["coherence"] = measures.pop("incoherence")
    measures["assertion"], measures["dispute"] = assertion, disputed
    measures["corroboration"] = support / _FULL_CORROBORATION
    terms = {name: round(WEIGHTS[name] * measure) for name, measure in measures.items() if measure}
    total = round(BASE_UNCERTAINTY[source] * _SCALE) + sum(terms.values())
    if source not in TRUSTED and total < UNTRUSTED_FLOOR:
        terms["untrusted_floor"], total = UNTRUSTED_FLOOR - total, UNTRUSTED_FLOOR
    return min(max(total, 0), _SCALE), terms
