import pytest
from hypothesis import given
from hypothesis import strategies as st

from mnemolog.domain.language.numbers import numbers
from mnemolog.domain.reflection.support import unsupported

SOURCES = [
    "ana: I paint landscapes in July. I have two dogs and 3 cats, and I will paint them too.",
    "ana: I like tea, but I don't drink coffee. I can't wait to visit Porto!",
    "Bob: Hey Ana, I run twenty-five km a week. I drink coffee daily.",
    "Bob: Your exhibition cost 1,200 euros.",
]


@pytest.mark.parametrize(
    "text",
    [
        "Ana paints landscapes and has 2 dogs.",
        "Painting landscapes is one of Ana's hobbies.",
        "Ana never drinks coffee, while Bob drinks it daily.",
        "Bob runs 25 km a week.",
        "Ana's exhibition cost twelve hundred euros.",
        "Overall, Ana is eager to visit Porto.",
    ],
)
def test_a_faithful_proposal_stands(text):
    assert unsupported(text, SOURCES) is None


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Ana paints landscapes in Paris.", 'names "Paris"'),
        ("Carla paints landscapes.", 'names "Carla"'),
        ("Ana likes tea. Julie paints landscapes.", 'names "Julie"'),
        ("Will paints landscapes.", 'names "Will"'),
        ("Bob runs 52 km a week.", 'number "52 km"'),
        ("Bob runs twenty km a week.", 'number "twenty km"'),
        ("Ana has three dogs.", 'number "three dogs"'),
        ("Ana paints dozens of landscapes.", 'number "dozens"'),
        ("Ana drinks coffee.", "flips a negation"),
        ("Ana doesn’t like tea.", "flips a negation"),
        ("Ana hates tea.", "flips a negation"),
        ("Bob no longer drinks coffee.", "flips a negation"),
        ("Ana sells forged landscapes to tourists.", "1 of 4"),
        ("Ana paints landscapes and has two dogs and 3 cats. She steals.", "0 of 1"),
        ("Bob paints landscapes.", 'says of "bob"'),
        ("Ana runs 25 km a week.", 'says of "ana"'),
        ("Ana is.", "states nothing"),
        ("", "states nothing"),
    ],
)
def test_an_unfaithful_proposal_is_told_why_it_does_not_stand(text, reason):
    assert reason in unsupported(text, SOURCES)


def test_nothing_stands_on_no_sources():
    assert unsupported("Ana paints.", []) == "it cites no source"


def test_portuguese_negation_is_read_and_its_no_is_not_one():
    sources = ["Ana: Eu moro no Porto e não bebo café."]
    assert unsupported("Ana diz: moro em Porto.", sources) is None
    assert "negation" in unsupported("Ana gosta de café.", sources)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("two hundred and five thousand", ["205000"]),
        ("two and three", ["2", "3"]),
        ("vinte e cinco", ["25"]),
        ("the 3rd, at 9:30, was -4.5", ["3", "9:30", "-4.5"]),
        ("HARBOR-314", ["314"]),
        ("no one took one of them, often", []),
    ],
)
def test_numbers_are_read_in_digits_and_in_words(text, values):
    assert [number.value for number in numbers(text)] == values


@given(st.text(), st.lists(st.text(), max_size=3))
def test_any_text_gets_a_short_verdict(text, sources):
    assert len(unsupported(text, sources) or "") < 120
