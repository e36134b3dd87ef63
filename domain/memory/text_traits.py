"""What the wording alone says about how far a text can be relied on."""

import re
from collections import Counter
from typing import NamedTuple

from mnemolog.domain.memory.junk import PLEASANTRIES, gibberish_share, is_small_talk
from mnemolog.domain.text.words import STOP_WORDS, word_set, words

# The tone of a text shows in its opening, and the bound keeps the cost of a long one flat.
CHARACTERS_READ = 2000
MOSTLY = 0.5

_HEDGES = word_set("""
    maybe perhaps probably possibly might guess suppose apparently supposedly allegedly unsure dunno
    presumably seems seem reckon iirc afaik rumour rumor think unclear
    talvez provavelmente possivelmente aparentemente supostamente acho creio parece suponho
""")
_HEDGING_PHRASE = re.compile(
    r"\b(?:not (?:\w+ )?(?:sure|certain)|pretty sure|(?:may|could) (?:be|have)|i believe|i heard"
    r"|don't know|or something|n[ãa]o (?:sei|tenho (?:a )?certeza)|se calhar|pode ser|ouvi dizer)\b"
)
_HEDGING_PHRASE_WORDS = word_set("""
    sure certain may could believe heard know something sei certeza calhar pode ouvi
""")
_UNREAL = word_set("""
    if would i'd wish hope hopefully imagine someday gonna wanna
    gostaria queria seria espero oxalá tomara fosse tivesse
""")
_FEELINGS = word_set("""
    ugh argh grr omg wtf ffs damn dammit fuck fucking shit crap sucks stupid furious angry
    aff porra merda
""")
_LISTENER = word_set("you your you're you've you'll yours ya você vocês teu tua te")
_POINTERS = word_set("""
    it it's that that's this these those they they're them he she isso isto aquilo ele ela eles elas
""")
_QUESTION_OPENER = re.compile(
    r"(?:(?:what|where|when|who|why|how) (?:is|are|was|do|does|did|can|should)"
    r"|(?:do|does|did|can|could|should|is|are) (?:i|you|we|it|there|the|my)|será que|qual|onde)\b"
)
_DUMMY_OPENER = re.compile(r"(?:it|that|this|they|he|she|isso|isto|ele|ela)\b")
_SENTENCE = re.compile(r"([^.!?？！。؟\n]++(?:[.?]\w[^.!?？！。؟\n]*+)*+)([.!?？！。؟]*+)")
_PARTICULAR = re.compile(r" (?:(?<=[a-zß-ÿ] )[A-ZÀ-Þ]\w|[$€£]?\d)")
_SHOUTED = re.compile(r"[A-Z][A-Z][A-Z]+")  # Written out, it is found faster than with a count.
_SHOUTED_WORDS = word_set("HATE LOVE NEVER WORST STAND SICK WHY ODEIO DETESTO NUNCA")
_QUESTION_MARKS = frozenset("?？؟")


class TextTraits(NamedTuple):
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


def read_text(text: str, said: list[str] | None = None) -> TextTraits:
    """Measure a text, whose `words` may be given as `said`.

    Only exactly rounded arithmetic is used, so every machine agrees.
    """
    whole, text = text, text.strip()[:CHARACTERS_READ]
    if said is None or text != whole:
        said = words(text)
    if not said or is_small_talk(text, said):
        return TextTraits(junk=True, small_talk=1.0)
    vocabulary = set(said)
    # Whoever writes two stop words is not hitting keys at random.
    gibberish = gibberish_share(text) if len(vocabulary & STOP_WORDS) < 2 else 0.0
    if gibberish > MOSTLY:
        return TextTraits(junk=True, gibberish=1.0)
    joined = " ".join(said)
    question, exclaimed = _asked_and_exclaimed(text, joined)
    return TextTraits(
        junk=False,
        gibberish=gibberish,
        incoherence=_incoherence(said, vocabulary),
        hedging=_hedging(joined, vocabulary),
        question=question,
        small_talk=_small_talk(vocabulary),
        emotion=_emotion(text, vocabulary, exclaimed),
        hypothetical=_hypothetical(said, vocabulary),
        context_dependence=_context_dependence(joined, vocabulary),
        specificity=_counted(len(_PARTICULAR.findall(text)), full=2),
    )


def _counted(count: int, *, full: int) -> float:
    return min(count, full) / full


def _asked_and_exclaimed(text: str, joined: str) -> tuple[float, float]:
    """The shares of the text, by length, in questions and in exclamations."""
    asked = exclaimed = 0
    total = 1
    ending = ""
    for body, ending in _SENTENCE.findall(text):
        total += len(body)
        if not _QUESTION_MARKS.isdisjoint(ending):
            asked += len(body)
        elif ending.startswith(("!", "！")):
            exclaimed += len(body)
    if not asked and not ending and _QUESTION_OPENER.match(joined):
        return 1.0, 0.0
    return min(1.0, 2 * asked / total), exclaimed / total


def _incoherence(said: list[str], vocabulary: set[str]) -> float:
    """A lone word says nothing about anything, and neither does one word over and over."""
    if len(vocabulary) == 1:
        return 1.0 if said[0].isalpha() and said[0].isascii() else 0.0
    if len(vocabulary) * 2 > len(said):
        return 0.0
    return min(1.0, 2 * max(Counter(said).values()) / len(said))


def _hedging(joined: str, vocabulary: set[str]) -> float:
    if not _HEDGES.isdisjoint(vocabulary):
        return 1.0
    return float(
        not _HEDGING_PHRASE_WORDS.isdisjoint(vocabulary) and bool(_HEDGING_PHRASE.search(joined))
    )


def _hypothetical(said: list[str], vocabulary: set[str]) -> float:
    if said[0] == "if" or "wish" in vocabulary:
        return 1.0
    return _counted(len(vocabulary & _UNREAL), full=3)


def _small_talk(vocabulary: set[str]) -> float:
    return len(vocabulary & PLEASANTRIES) / (len(vocabulary - STOP_WORDS) + 1)


def _emotion(text: str, vocabulary: set[str], exclaimed: float) -> float:
    shouted = _SHOUTED.findall(text)
    if "!!" in text or not _FEELINGS.isdisjoint(vocabulary) or _SHOUTED_WORDS.intersection(shouted):
        return 1.0
    return exclaimed / 4


def _context_dependence(joined: str, vocabulary: set[str]) -> float:
    """How much leans on the listener, or on something said before."""
    leaning = 2 * len(vocabulary & _LISTENER) + len(vocabulary & _POINTERS)
    return _counted(leaning + 2 * bool(_DUMMY_OPENER.match(joined)), full=4)
