import pytest

from mnemolog.domain.language.passages import PASSAGE_BYTES, passages
from mnemolog.projections.recall.packer import best_window


@pytest.mark.parametrize("text", ["", " ", "One. Two! Three?", " " * 5000])
def test_a_short_or_blank_text_is_one_passage(text):
    assert passages(text) == [(0, len(text))]


@pytest.mark.parametrize(
    "sentence",
    [
        "Dr. Reis paid 3.50 for it. ",
        "It is on floor 3. ",
        "我周末去杭州看奶奶。",
        "यह मेरी किताब है। ",
        "هل أنت بخير؟ ",
    ],
)
def test_a_long_text_is_cut_between_sentences(sentence):
    text = sentence * 200
    for start, end in passages(text):
        assert start % len(sentence) == 0
        assert text[start:end].endswith(sentence.strip())


@pytest.mark.parametrize("unit", ["x", "word ", "ข้าวผัด", "😀", ".", "e\u0301", "a\n", "。”"])
def test_passages_are_bounded_and_lose_nothing(unit):
    text = unit * 3000
    parts = [text[start:end] for start, end in passages(text)]
    assert max(len(part.encode()) for part in parts) <= PASSAGE_BYTES
    assert "".join("".join(parts).split()) == "".join(text.split())


def window(text, query, room, span=None):
    found = best_window(text, span or (0, len(text)), query, lambda part: len(part) <= room)
    return found and text[slice(*found)]


STORY = "It rained. We stayed in. The spare key is in the blue pot. Then we left. The end."


@pytest.mark.parametrize(
    ("room", "shown"),
    [
        (999, STORY),
        (62, "We stayed in. The spare key is in the blue pot. Then we left."),
        (40, "The spare key is in the blue pot."),
        (14, "spare key is"),
        (2, None),
    ],
)
def test_the_window_is_the_most_that_fits_around_the_match(room, shown):
    assert window(STORY, "Where is the spare key?", room) == shown


def test_the_window_starts_within_the_span_and_may_grow_past_it():
    text = "A key. Filler here. Another key. The end."
    assert window(text, "key", 22, span=(20, 32)) == "Another key. The end."


def test_a_text_without_punctuation_or_spaces_has_a_window():
    assert window("blah " * 3000 + "the spare key is in the blue pot", "spare key", 40).endswith(
        "pot"
    )
    assert "杭州" in window("很" * 300 + "去杭州看" + "好" * 300, "杭州", 9)
