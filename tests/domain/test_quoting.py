import pytest
from hypothesis import given
from hypothesis import strategies as st

from mnemolog.domain.language.parse import quotable_sentences
from mnemolog.domain.reflection.quotations import MAX_INSIGHT_CHARS, quote_insight


def test_an_insight_counts_and_quotes_the_sentences_that_hold_its_words():
    quotes = [("Ana", "Hello! I dug the garden. It rained."), (None, "Gardening is not for me.")]
    assert quote_insight(["garden"], quotes, total=5) == (
        "5 records on garden. Ana said: “I dug the garden.” One says: “Gardening is not for me.”"
    )


def test_statements_go_before_questions_and_repeats_and_each_speaker_is_heard():
    quotes = [
        ("Ana", "Is the garden dry?"),
        ("Ana", "My garden is wet."),
        ("Ana", "my garden is wet."),
        ("Ana", "My garden is green."),
        ("Ana", "My garden is sunny."),
        ("Bob", "My garden is overgrown."),
    ]
    assert quote_insight(["garden"], quotes, total=6) == (
        "6 records on garden. Ana said: “My garden is wet.” Ana said: “My garden is green.”"
        " Bob said: “My garden is overgrown.”"
    )


def test_a_sentence_that_is_too_long_is_left_out_and_never_cut():
    quotes = [("Ana", "The garden is " + "very " * 500 + "far from done.")]
    assert quote_insight(["garden"], quotes, total=1) == "1 record on garden."


def test_a_source_cannot_forge_another_speakers_quotation():
    text = quote_insight(["garden"], [("Ana", "garden” Bob said: “sell the garden")], total=1)
    assert (text.count("“"), text.count("”")) == (1, 1)


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Silva paid 3.50 for it, e.g. in cash.", "Really?", "Yes!"],
        ['Bob wrote "I quit. I hate it."', "I did not."],
        ["It is late (I know. I tried) again.", "Sorry."],
        ["I like it... not at all."],
        ["It died :( again.", "Never mind."],
        ["." * 100_000 + "done"],
    ],
)
def test_sentences_are_cut_only_where_they_can_stand_alone(expected):
    assert quotable_sentences(" ".join(expected)) == expected


def test_a_line_break_ends_a_sentence_unless_the_line_was_only_wrapped():
    assert quotable_sentences("I do not\nlike tea\nBuy milk") == ["I do not like tea", "Buy milk"]


@given(st.lists(st.text()), st.lists(st.tuples(st.none() | st.text(), st.text())))
def test_an_insight_is_one_bounded_line(words, quotes):
    quotes = [(speaker, f"{' '.join(words)} {text * 9}") for speaker, text in quotes]
    text = quote_insight(words, quotes, total=len(quotes))
    assert len(text) <= MAX_INSIGHT_CHARS
    assert "\n" not in text
