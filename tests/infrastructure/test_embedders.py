import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from mnemolog import Embedder, EmbedderError, InvalidInput, OnnxEmbedder
from mnemolog.infrastructure.models.embedders import DEFAULT_MODEL, STOCK_MODEL, embedder_named
from mnemolog.infrastructure.models.embedders.model_files import model_files

TEXTS = ["My dog is called Biscuit", "I have a puppy", "Rent is 900", "", "\0\ud800", "word " * 900]


@pytest.fixture(scope="module")
def embedder():
    embedder = OnnxEmbedder()
    try:
        embedder.embed(["probe"])
    except EmbedderError as error:
        pytest.skip(str(error))
    return embedder


def run(script, **variables):
    prelude = "from mnemolog.infrastructure.models.embedders import *\n"
    done = subprocess.run(
        [sys.executable, "-c", prelude + script],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_texts_become_unit_vectors_that_follow_their_meaning(embedder):
    vectors = embedder.embed(TEXTS)
    assert (vectors.shape, vectors.dtype) == ((6, 384), np.float32)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[0] @ vectors[1] > 0.35 > 0.15 > vectors[0] @ vectors[2]
    assert len(embedder.embed([])) == 0


def test_the_default_model_gives_no_direction_to_a_script_that_it_cannot_read(embedder):
    vectors = embedder.embed(["Собака спит", "杭州", "A reunião", "The train to 杭州"])
    assert vectors.any(axis=1).tolist() == [False, False, True, True]


def test_a_vector_depends_neither_on_its_batch_nor_on_its_thread(embedder):
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda text: embedder.embed([text])[0], TEXTS))
    assert np.array_equal(embedder.embed(TEXTS), alone)


def test_a_folder_gives_the_same_vectors_as_the_hub(embedder):
    local = embedder_named(str(model_files(STOCK_MODEL).folder))
    assert np.array_equal(local.embed(TEXTS[:2]), OnnxEmbedder(STOCK_MODEL).embed(TEXTS[:2]))


def test_a_model_that_asks_for_its_first_token_is_pooled_so(embedder, tmp_path):
    files = model_files(STOCK_MODEL)
    (tmp_path / "model.onnx").write_bytes(files.graph.read_bytes())
    (tmp_path / "tokenizer.json").write_bytes((files.folder / "tokenizer.json").read_bytes())
    (tmp_path / "1_Pooling").mkdir()
    (tmp_path / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode_cls_token": True}))
    assert 0.1 < OnnxEmbedder(tmp_path).embed(TEXTS[:1])[0] @ embedder.embed(TEXTS[:1])[0] < 0.9


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.usefixtures("embedder")
def test_a_cached_model_loads_on_first_use_without_the_hub_and_survives_a_fork():
    script = """
import os, sys
embedder = OnnxEmbedder()
assert "onnxruntime" not in sys.modules
before = embedder.embed(["one", "two"])
assert "huggingface_hub" not in sys.modules
if os.fork() == 0:
    os._exit(int((embedder.embed(["one", "two"]) != before).any()))
print(os.wait()[1])
"""
    assert run(script) == "0"


@pytest.mark.usefixtures("embedder")
def test_the_default_model_loads_ahead_of_its_use_only_if_it_is_cached(tmp_path):
    script = """
import sys, threading
local.load_default_meanwhile()
for thread in threading.enumerate():
    if thread.name == "mnemolog-load":
        thread.join()
print("onnxruntime" in sys.modules, "huggingface_hub" in sys.modules)
"""
    script = f"from mnemolog.infrastructure.models.embedders import local{script}"
    assert run(script) == "True False"
    assert run(script, HF_HUB_CACHE=str(tmp_path)) == "False False"


def test_a_hub_that_never_answers_is_given_up_and_not_asked_again_at_once(tmp_path):
    script = """
from mnemolog.domain.errors import EmbedderError
from mnemolog.infrastructure.models.embedders import model_files
model_files.HUB_PATIENCE_SECONDS = 0.2
for _ in range(2):
    try:
        OnnxEmbedder().embed(["text"])
    except EmbedderError as error:
        print("embedder=None" in str(error), error.__cause__ is not None)
"""
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hub = f"http://127.0.0.1:{silent.getsockname()[1]}"
        said = run(script, HF_ENDPOINT=hub, HF_HUB_CACHE=str(tmp_path), NO_PROXY="127.0.0.1")
    assert said.splitlines() == ["True True", "True False"]


def test_a_folder_without_a_usable_model_says_so(tmp_path):
    with pytest.raises(EmbedderError, match=r"tokenizer\.json"):
        OnnxEmbedder(tmp_path).embed(["text"])
    for name in ("model.onnx", "tokenizer.json"):
        (tmp_path / name).write_text("junk")
    with pytest.raises(EmbedderError, match="cannot load"):
        OnnxEmbedder(tmp_path).embed(["text"])


@pytest.mark.parametrize(
    ("setting", "name"),
    [("default", DEFAULT_MODEL), ("owner/model", "owner/model"), ("openai:a:b", "openai:a:b")],
)
def test_an_embedder_is_found_by_name_and_again_by_its_own(setting, name):
    assert isinstance(embedder_named(setting), Embedder)
    assert embedder_named(setting).name == embedder_named(name).name == name


@pytest.mark.parametrize("setting", ["", " ", "openai:"])
def test_an_empty_name_is_refused(setting):
    with pytest.raises(InvalidInput):
        embedder_named(setting)
