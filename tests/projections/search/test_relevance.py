import pytest

from mnemolog import EmbedderError, OnnxEmbedder
from tests.projections.search.building import ask, indexed
from tests.projections.search.notes import NOTES, UNRELATED

TEXTS = [text for text, _, _ in NOTES]


@pytest.fixture(scope="module")
def model():
    embed = OnnxEmbedder().embed
    try:
        embed(["probe"])
    except EmbedderError as error:
        pytest.skip(str(error))
    return embed


@pytest.fixture(params=["words", "vectors"])
def embed(request):
    return request.getfixturevalue("model") if request.param == "vectors" else None


@pytest.mark.parametrize("size", [1, 2, 5, 20])
def test_a_space_of_any_size_puts_the_right_note_first(size, embed):
    index = indexed(TEXTS[:size], embed)
    for doc, (_, question, _) in enumerate(NOTES[:size]):
        best = ask(index, question, embed)[0]
        assert (best.doc, best.relevant) == (doc, True), question


@pytest.mark.parametrize("size", [1, 2, 5, 20])
def test_nothing_is_relevant_to_an_unrelated_question(size, embed):
    index = indexed(TEXTS[:size], embed)
    assert [q for q in UNRELATED if any(match.relevant for match in ask(index, q, embed))] == []


@pytest.mark.parametrize("size", [1, 5, 10])
def test_a_paraphrase_is_found_by_meaning(size, model):
    index = indexed(TEXTS[:size], model)
    for doc, (_, _, paraphrase) in enumerate(NOTES[:size]):
        best = ask(index, paraphrase, model)[0]
        assert (best.doc, best.relevant) == (doc, True), paraphrase


def test_other_scripts_are_not_all_alike(embed):
    index = indexed(["我周末去杭州看奶奶", "明天开会", "Собака спит на диване", *TEXTS[:3]], embed)
    for query, relevant in ("杭州", [0]), ("собака", [2]), ("Эверест", []):
        assert [match.doc for match in ask(index, query, embed) if match.relevant] == relevant


def test_relevance_does_not_rise_for_want_of_a_better_match():
    index = indexed(TEXTS)
    assert ask(index, "boiler attic")[0].relevance == 1
    assert ask(index, "boiler warranty number")[0].relevance == pytest.approx(0.27, abs=0.03)
