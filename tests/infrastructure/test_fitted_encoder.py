"""The default embedder is the stock model with an adapter, and spaces move over to it."""

import shutil

import numpy as np
import pytest

from mnemolog import EmbedderError, OnnxEmbedder
from mnemolog.api.application import caches
from mnemolog.infrastructure.models.embedders.adapter import fitted_graph
from mnemolog.infrastructure.models.embedders.model_files import (
    DEFAULT_MODEL,
    STOCK_COMMIT,
    STOCK_MODEL,
    model_files,
)
from mnemolog.projections.state.index.vectors import Vectors, pack_vectors
from tests.databases import sql

STOCK = f"{STOCK_MODEL}@{STOCK_COMMIT}"
NOTES = ["My dog is called Biscuit", "The rent is due on Fridays", "I cycle to the office"]


@pytest.fixture(scope="module", autouse=True)
def stock():
    try:
        return model_files(STOCK_MODEL).graph
    except EmbedderError as error:
        pytest.skip(str(error))


@pytest.fixture
def old(location, open_store):
    space = open_store(location, embedder=STOCK_MODEL).space("alice")
    space.remember_many({"text": note} for note in NOTES)
    return space


@pytest.fixture
def new(location, open_store):
    return open_store(location, embedder="default").space("alice")


@pytest.fixture
def one_record_a_search(monkeypatch):
    monkeypatch.setattr(caches, "_MOVED_CHARACTERS", 1)


def indexed_with(location):
    return sql(location, "SELECT embedder FROM mnemolog_heads")[0][0]


def stored(location):
    rows = sql(location, "SELECT position, data FROM mnemolog_vectors WHERE data IS NOT NULL")
    return sorted((position, bytes(data)) for position, data in rows)


def test_a_task_is_nearer_to_the_need_that_it_depends_on_than_with_the_stock_model():
    texts = ["Pick a dessert for Saturday", "Walnuts close my throat up", "Saturday looks rainy"]

    def lead(model):
        task, need, chat = OnnxEmbedder(model).embed(texts)
        return task @ need - task @ chat

    assert lead(DEFAULT_MODEL) > lead(STOCK_MODEL) + 0.1


@pytest.mark.parametrize(
    ("text", "traits"),
    [
        (
            "I'm badly allergic to sesame, so never suggest anything with it",
            {"need", "lasting", "personal"},
        ),
        ("I work as a surveyor for the county these days", {"lasting", "personal"}),
        ("I live in Lisbon.", {"lasting", "personal"}),
        ("When does my lease end?", {"personal"}),
        ("How many ounces are in a kilo?", set()),
        ("for row in rows: print(row.name)", set()),
    ],
)
def test_the_heads_read_traits_off_a_stored_vector(text, traits):
    embedder, vectors = OnnxEmbedder(), Vectors()
    blobs = [pack_vectors(embedder.embed([text]))]
    vectors.put(np.array([0]), np.array([1]), blobs, passages=2)
    chances = {name: vectors.chances(head, np.arange(2)) for name, head in embedder.heads.items()}
    assert {name for name, (chance, _) in chances.items() if chance > 0.5} == traits
    assert [without_a_vector for _, without_a_vector in chances.values()] == [0, 0, 0]
    assert not OnnxEmbedder(STOCK_MODEL).heads


def test_the_joined_graph_is_kept_and_made_again_if_it_was_cut_short(stock, tmp_path):
    graph = fitted_graph(stock, tmp_path)
    kept = fitted_graph(stock, tmp_path)
    assert list(tmp_path.iterdir()) == [kept]
    assert kept.read_bytes() == graph != stock.read_bytes()
    kept.write_bytes(graph[:1000])
    assert fitted_graph(stock, tmp_path) == graph == kept.read_bytes()


def test_a_cache_that_cannot_be_written_still_gives_the_graph(stock, tmp_path):
    (tmp_path / "file").touch()
    assert fitted_graph(stock, tmp_path / "file/cache") == fitted_graph(stock, tmp_path / "cache")


def test_the_adapter_is_joined_to_no_other_graph(stock, tmp_path):
    other = shutil.copyfile(stock, tmp_path / "other.onnx")
    with other.open("ab") as file:
        file.write(b"\0")
    with pytest.raises(ValueError, match="is damaged"):
        fitted_graph(other, tmp_path)


@pytest.mark.parametrize("recorded", [STOCK, STOCK_MODEL])
def test_a_small_space_moves_over_at_its_first_search(old, new, location, recorded):
    receipt = old.recall("puppy")
    sql(location, "UPDATE mnemolog_heads SET embedder = :name", name=recorded)
    assert new.search("puppy")[0].text == NOTES[0]
    assert indexed_with(location) == DEFAULT_MODEL
    assert new.replay(receipt.id).text == receipt.text
    moved = stored(location)
    new.reindex()
    assert stored(location) == moved


@pytest.mark.usefixtures("one_record_a_search")
def test_a_large_space_answers_as_before_until_it_has_moved(old, new, location):
    new.remember("We planted tulips")
    for _ in NOTES:
        assert new.search("puppy") == old.search("puppy")
        assert indexed_with(location) == STOCK
    assert new.search("flowers")[0].text == "We planted tulips"
    assert indexed_with(location) == DEFAULT_MODEL
    moved = stored(location)
    new.reindex()
    assert stored(location) == moved


@pytest.mark.usefixtures("one_record_a_search")
def test_erasure_takes_the_vectors_of_a_move_under_way(old, new, location):
    new.forget(new.search("puppy")[0].record_id)
    assert len(stored(location)) == len(NOTES) - 1


@pytest.mark.usefixtures("one_record_a_search")
def test_reindexing_keeps_nothing_of_a_move_under_way(old, new, location):
    before = stored(location)
    new.search("puppy")
    old.reindex()
    assert stored(location) == before


def test_a_space_that_cannot_be_written_keeps_the_stock_model(old, location, open_store):
    reader = open_store(location, embedder="default", read_only=True).space("alice")
    assert reader.search("puppy") == old.search("puppy")
    assert indexed_with(location) == STOCK


@pytest.mark.parametrize("writer", [STOCK_MODEL, "default"])
def test_a_policy_that_names_the_stock_model_keeps_it(new, location, open_store, writer):
    new.configure(embedder=STOCK_MODEL)
    open_store(location, embedder=writer).space("alice").remember(NOTES[0])
    assert new.search("puppy")
    assert indexed_with(location) == STOCK
