"""A model is pooled and prefixed as its files say, and its revision is pinned and recorded."""

import json

import numpy as np
import pytest

from mnemolog import EmbedderError, OnnxEmbedder
from mnemolog.infrastructure.models.embedders.model_files import (
    STOCK_COMMIT,
    STOCK_MODEL,
    model_files,
)
from tests.databases import sql

TEXT = "My dog is called Biscuit"
POOLING, PROMPTS = "1_Pooling/config.json", "config_sentence_transformers.json"
E5 = {PROMPTS: {"prompts": {"query": "query: ", "passage": "passage: ", "document": ""}}}


@pytest.fixture(scope="module")
def default():
    try:
        return model_files(STOCK_MODEL)
    except EmbedderError as error:
        pytest.skip(str(error))


@pytest.fixture
def folder(default, tmp_path):
    """Makes a folder with the stock model's graph and tokenizer, and these settings."""

    def folder(settings, name="model"):
        made = tmp_path / name
        (made / "1_Pooling").mkdir(parents=True)
        (made / "model.onnx").symlink_to(default.graph)
        (made / "tokenizer.json").symlink_to(default.folder / "tokenizer.json")
        for file, content in settings.items():
            (made / file).write_text(json.dumps(content))
        return made

    return folder


@pytest.mark.parametrize(
    ("mode", "flag"),
    [("cls", "cls_token"), ("max", "max_tokens"), ("weightedmean", "weightedmean_tokens")],
)
def test_a_pooling_is_read_from_its_name_or_its_flag(folder, mode, flag):
    named = folder({POOLING: {"pooling_mode": mode}}, "named")
    flagged = folder({POOLING: {f"pooling_mode_{flag}": True}}, "flagged")
    [one], [other], [mean] = (OnnxEmbedder(m).embed([TEXT]) for m in (named, flagged, STOCK_MODEL))
    assert np.array_equal(one, other)
    assert 0 < one @ mean < 0.999


def test_records_and_queries_get_their_own_prefixes(folder, open_store):
    model, plain = OnnxEmbedder(folder(E5)), OnnxEmbedder(STOCK_MODEL)
    assert np.array_equal(model.embed([TEXT]), plain.embed([f"passage: {TEXT}"]))
    assert np.array_equal(model.embed_queries(["pet"]), plain.embed(["query: pet"]))

    steered = folder({PROMPTS: {"prompts": {"query": "a boiler for heating the house, "}}}, "steer")
    space = open_store(embedder=str(steered)).space("alice")
    space.remember_many([{"text": TEXT}, {"text": "The furnace warms our home"}])
    assert space.search("puppy")[0].text == "The furnace warms our home"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({POOLING: {"pooling_mode": ["cls", "mean"]}}, "pooling cls and mean"),
        ({POOLING: {"pooling_mode": "median"}}, "pooling median"),
        ({POOLING: {"include_prompt": False}, **E5}, "include_prompt"),
        ({"modules.json": [{"type": "sentence_transformers.models.Dense"}]}, "Dense step"),
    ],
)
def test_a_step_that_we_cannot_take_is_refused_by_name(folder, settings, cause):
    with pytest.raises(EmbedderError, match=cause):
        OnnxEmbedder(folder(settings)).embed([TEXT])


def test_an_input_that_we_cannot_give_is_refused_by_name(folder, default):
    graph = folder({}) / "model.onnx"
    graph.unlink()
    graph.write_bytes(default.graph.read_bytes().replace(b"token_type_ids", b"language_codes"))
    with pytest.raises(EmbedderError, match="takes the input language_codes"):
        OnnxEmbedder(graph.parent).embed([TEXT])


def test_the_stock_model_stays_at_its_commit_when_the_hub_moves_on(folder, tmp_path, monkeypatch):
    cached = f"hub/models--{STOCK_MODEL.replace('/', '--')}"
    for commit in (STOCK_COMMIT, "f" * 40):
        folder({}, f"{cached}/snapshots/{commit}")
    (tmp_path / cached / "refs").mkdir()
    (tmp_path / cached / "refs/main").write_text("f" * 40)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    assert model_files(STOCK_MODEL).commit == STOCK_COMMIT
    assert model_files(f"{STOCK_MODEL}@main").commit == "f" * 40


def test_a_space_records_the_commit_and_keeps_vectors_that_name_none(default, location, open_store):
    open_store(location, embedder=STOCK_MODEL).space("alice").remember(TEXT)
    recorded = sql(location, "SELECT embedder FROM mnemolog_heads")
    assert recorded == [(f"{STOCK_MODEL}@{STOCK_COMMIT}",)]
    stored = sql(location, "SELECT * FROM mnemolog_vectors")

    for name in (recorded[0][0], STOCK_MODEL):
        sql(location, "UPDATE mnemolog_heads SET embedder = :name", name=name)
        for setting in (STOCK_MODEL, recorded[0][0]):
            assert open_store(location, embedder=setting).space("alice").search("puppy")
    assert sql(location, "SELECT * FROM mnemolog_vectors") == stored

    other = f"{STOCK_MODEL}@{'f' * 40}"
    sql(location, "UPDATE mnemolog_heads SET embedder = :name", name=other)
    with pytest.raises(EmbedderError, match=f"indexed with {other}"):
        open_store(location, embedder="default").space("alice").search("puppy")


def test_vectors_that_were_made_without_a_models_prefix_are_not_mixed(folder, open_store, path):
    model = str(folder(E5))
    space = open_store(embedder=model).space("alice")
    space.remember(TEXT)
    sql(path, "UPDATE mnemolog_heads SET embedder = :name", name=model)
    with pytest.raises(EmbedderError, match="reindex"):
        space.search("puppy")
    space.reindex()
    assert space.search("puppy")
