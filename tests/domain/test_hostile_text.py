"""The text functions run inside every rebuild, so no text may crash them."""

import random
from datetime import date

import pytest

from benchmarks.repetition import UNITS
from mnemolog.domain.facts.extractor import extract
from mnemolog.domain.language.parse import Parse
from mnemolog.domain.language.words import content_words
from mnemolog.domain.memory.twins import may_collapse, merge_key
from mnemolog.domain.memory.uncertainty import assess, read_text

LARGEST_TEXT = 256 * 1024

PIECES = """
    I|I'm|my|the|Noor|Noor's|Harbour project|reference|meeting|is|are|is now|not|live in|moved to
    |moved from Oslo to|work at|work as a|like|hate|and|but|,|.|:|!|?|-|(|"|'s|'|Actually,|now|too
    |Porto|jazz|5|3pm|on Tuesday|in the|of|my manager|favourite colour|Correction:|changed|to|new|\t
    |a|o meu|é|moro em|gosto de|não|do|e|agora|mudei|para|e\u0301|İ|ß|\0|\ud800|🎉|杭州|[x]|vegan|
"""


def read_in_every_way(text: str) -> None:
    statements = extract(Parse(text), "ana")
    for statement in statements:
        (start, end), (value_start, value_end) = statement.span, statement.value_span
        assert 0 <= start <= value_start < value_end <= end <= len(text), text
        assert all(name.strip() for name in statement[:3]), text
    merge_key(text, "ana", date(2025, 3, 3), statements)
    content_words(text)
    assert 0 <= assess(read_text(Parse(text)), "user", disputed=False, corroborations=0).value <= 1


def test_spans_stay_inside_any_jumble_of_known_words() -> None:
    chance = random.Random(4)
    pieces = [piece.strip(" ") for piece in PIECES.split("|")]
    starts = ["", "I like", "I live in", "My email is", "The meeting is", "Harbour ref:", "Moro em"]
    for _ in range(3000):
        parts = [chance.choice(starts), *chance.choices(pieces, k=chance.randint(1, 7))]
        text = "".join(part + chance.choice([" ", " ", " ", ""]) for part in parts)
        read_in_every_way(text)
        may_collapse(text, "ana", text[1:], "ana")


@pytest.mark.parametrize("unit", UNITS)
def test_spans_stay_inside_the_largest_text(unit: str) -> None:
    read_in_every_way(unit * (LARGEST_TEXT // len(unit)) + " my rent is 5")
