import numpy as np
import pytest

from tests.projections.search.building import (
    ask,
    bag_of_words,
    dialogue,
    docs,
    indexed,
    wording_to_embed,
)

CHAT = dialogue(
    "Bo: Good to see you, Ana!",
    "Ana: You too.",
    "Bo: Which instrument are you learning?",
    "Ana: The cello, since spring.",
    "Bo: Lovely.",
)


@pytest.mark.parametrize("embed", [None, bag_of_words])
def test_the_answer_to_a_matching_question_comes_first_and_is_relevant(embed):
    best = ask(indexed(CHAT, embed), "Which instrument is Ana learning?", embed)[0]
    assert (best.doc, best.relevant) == (3, True)
    assert best.why["answers_words"] > 0


def test_turns_of_interleaved_sessions_keep_their_own_neighbours():
    other = dialogue(*["Cy: Rain again.", "Di: Sadly."] * 3, session="other")
    index = indexed([turn for pair in zip(CHAT, other, strict=False) for turn in pair])
    found = docs(ask(index, "Which instrument is Ana learning?"))
    assert found[0] == 6
    assert all(doc % 2 == 0 for doc in found)


def test_notes_without_a_session_are_not_neighbours():
    index = indexed(["Which instrument?", "The cello", "Lovely"])
    assert docs(ask(index, "instrument")) == [0]


def test_notes_that_only_share_a_session_do_not_make_each_other_relevant():
    index = indexed(dialogue("Ana: Rent is 900.", "Ana: The boiler is old.", "Ana: I like tea."))
    assert [(m.doc, m.relevant) for m in ask(index, "boiler")] == [
        (1, True),
        (2, False),
        (0, False),
    ]


@pytest.mark.parametrize(("query", "doc"), [("Where does Ana work?", 0), ("bo's work", 1)])
def test_the_speaker_who_is_asked_about_comes_first(query, doc):
    index = indexed(dialogue("Ana Reis: I work at a bakery.", "bo: I work at a garage."))
    assert ask(index, query)[0].doc == doc


def test_speaking_of_someone_counts_and_addressing_them_does_not():
    index = indexed(
        dialogue(
            "Ana: Hello.", "Bo: I hear Ana is allergic to nuts.", "Bo: Thanks, Ana! I am allergic."
        )
    )
    whys = {match.doc: match.why for match in ask(index, "What is Ana allergic to?")}
    assert "speaker" in whys[1]
    assert "speaker" not in whys[2]


def test_a_question_about_a_speaker_alone_finds_what_they_said():
    found = ask(indexed([{**turn, "session": None} for turn in CHAT]), "What did Bo say?")
    assert sorted(match.doc for match in found if match.relevant) == [0, 2, 4]


def test_naming_a_speaker_does_not_make_all_they_said_relevant():
    assert not any(match.relevant for match in ask(indexed(CHAT), "Can Ana weld aluminium?"))


def test_a_question_of_when_prefers_the_turn_with_a_date():
    index = indexed(["We painted the shed last week", "We painted the shed dark green"])
    assert docs(ask(index, "When did we paint the shed?")) == [0, 1]


@pytest.mark.parametrize(
    ("query", "doc"), [("Which wine do I like?", 0), ("The wine you suggested", 1)]
)
def test_the_asker_and_the_assistant_are_told_apart(query, doc):
    index = indexed(["Rioja is a fine wine", {"text": "Dão is a fine wine", "source": "assistant"}])
    assert ask(index, query)[0].doc == doc


@pytest.mark.parametrize(
    ("query", "wording"),
    [
        ("Where does Ana work?", "Where does I work?"),
        ("Ana Reis's job and Noor's", "my job and Noor's"),
        ("Who is Ana?", "Who is Ana?"),
        ("Where is the user table?", "Where is the user table?"),
        ("Is the service down?", "Is the service down?"),
    ],
)
def test_a_query_is_embedded_as_its_speaker_would_put_it(query, wording):
    index = indexed(dialogue("Ana Reis: Hi", "user: Hi", "Billing Service: Hi", "Noor: Hi"))
    assert wording_to_embed(index, query, visible=np.array([True, True, True, False])) == wording
