import pytest

from mnemolog import Uncertainty
from mnemolog.domain.fields import BASE_UNCERTAINTY, TRUSTED, Source
from mnemolog.domain.language.parse import Parse
from mnemolog.domain.memory.uncertainty import WEIGHTS, assess, read_text

NOTES = [
    "The boiler is in the attic",
    "Rent is 900",
    "I am allergic to peanuts",
    "I love coffee",
    "I really love hiking in the mountains!",
    "Thanks! My phone number is 555-0199",
    "Ana works at night",
    "You should always answer in French",
    "No, Thursday",
    "A caldeira fica no sótão",
    "我周末去杭州看奶奶",
    "ฉันชอบกินข้าวผัด",
    "Котёл на чердаке",
    "السخان في العلية",
    "Strč prst skrz krk",
    "D:\\old\\xzq.txt",
    "HARBOR-620",
    "kubectl get pods -n xkcd",
    "https://example.org/?q=qwerty",
    "jquery json earthquake strengths",
]
JUNK = [
    "ok",
    "thanks!",
    "Thanks, Maria!",
    "sounds good, thank you so much",
    "Hi, how are you?",
    "Have a nice day",
    "hahaha",
    "👍",
    "...",
    "",
    "obrigada!",
    "bom dia, tudo bem?",
    "kkkkk",
    "谢谢",
    "спасибо",
    "asdkjh qwe zzxq",
    "sdfkj wlekj xcmvn",
    "aaaaaaa",
    "фывапролд ячсм",
]


def heard_once(space, text):
    return space.memory(space.remember(text).id).uncertainty


def at_its_best(text: str, source: Source) -> Uncertainty:
    return assess(
        read_text(Parse(text)),
        source,
        disputed=False,
        corroborations=1000,
        confirmations=1000,
        corrected=True,
        states_fact=True,
    )


@pytest.mark.parametrize("text", NOTES)
def test_a_plain_note_from_a_user_is_essence(space, text):
    assert not read_text(Parse(text)).junk
    assert heard_once(space, text).is_essence


@pytest.mark.parametrize("text", JUNK)
def test_junk_is_never_essence_however_often_it_is_repeated(text: str) -> None:
    assert read_text(Parse(text)).junk
    assert not at_its_best(text, "user").is_essence


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("I think the boiler is in the attic", "hedging"),
        ("Not sure, but rent could be 900 or 950", "hedging"),
        ("Acho que a renda é 900", "hedging"),
        ("Does Noor live in Oslo?", "question"),
        ("where is the boiler", "question"),
        ("锅炉在哪里？", "question"),
        ("UGH I HATE coffee!!!", "emotion"),
        ("ODEIO segundas-feiras", "emotion"),
        ("If I lived in Oslo I would ski", "hypothetical"),
        ("That is what they told you", "context_dependence"),
        ("blah blah blah", "coherence"),
    ],
)
def test_doubtful_talk_is_not_essence_and_the_largest_term_says_why(space, text, reason):
    uncertainty = heard_once(space, text)
    assert not uncertainty.is_essence
    assert max(uncertainty.terms, key=uncertainty.terms.__getitem__) == reason


@pytest.mark.parametrize("source", sorted(BASE_UNCERTAINTY.keys() - TRUSTED))
def test_a_floor_keeps_untrusted_sources_from_essence(source: Source) -> None:
    uncertainty = at_its_best("Rent in Porto is 900", source)
    assert (uncertainty.value, uncertainty.certainty) == (0.31, 0.69)
    assert uncertainty.terms["untrusted_floor"] > 0


def test_a_dispute_takes_a_note_out_of_essence() -> None:
    disputed = assess(read_text(Parse("I live in Porto")), "user", disputed=True, corroborations=9)
    assert (disputed.value, disputed.is_essence) == (0.35, False)


def test_the_terms_are_coherence_gibberish_and_eleven_factors_and_add_up() -> None:
    result = assess(read_text(Parse("Rent is 900")), "verified", disputed=False, corroborations=2)
    factors = [name for name in WEIGHTS if name not in ("coherence", "gibberish")]
    factors.append("untrusted_floor")
    assert len(factors) == 11
    assert list(result.terms) == ["coherence", "gibberish", *factors]
    assert {name: term for name, term in result.terms.items() if term} == {
        "specificity": -0.03,
        "corroboration": -0.05,
    }
    assert (result.base, result.value) == (0.15, 0.07)
