"""Finds a model's files, in a folder or through the Hugging Face hub, and reads its settings."""

import json
import os
import re
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from mnemolog.domain.errors import EmbedderError
from mnemolog.infrastructure.models.embedders.adapter import fitted_graph

DEFAULT_MODEL = "mnemolog-minilm-1"
"""The stock model with our adapter. It is stored with vectors, so a new adapter needs a new one."""
STOCK_MODEL = "Xenova/all-MiniLM-L6-v2"
STOCK_COMMIT = "751bff37182d3f1213fa05d7196b954e230abad9"
"""What the stock model's name stands for, whatever its repository comes to hold."""
STOCK_NAMES = (STOCK_MODEL, f"{STOCK_MODEL}@{STOCK_COMMIT}")
"""What Mnemolog 0.1 and 0.2 stored with the vectors of their default embedder."""
TOKENIZER = "tokenizer.json"
# In order of preference. An int8 graph is a quarter of the size and about twice as fast.
GRAPHS = (
    "onnx/model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "onnx/model.onnx",
    "model_quantized.onnx",
    "model.onnx",
)
HUB_PATIENCE_SECONDS = 8.0

# Within the stock model's folder, so that it is copied and deleted with that.
_FITTED_FOLDER = f"models--{STOCK_MODEL.replace('/', '--')}/mnemolog"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(@\w[\w.-]*)?")
_COMMIT = re.compile("[0-9a-f]{40}")


class ModelFiles(NamedTuple):
    """Where a model lies, and for one from the hub, the commit that it is."""

    folder: Path
    graph: Path | bytes
    commit: str | None = None


def is_hub_name(model: str) -> bool:
    return _HUB_NAME.fullmatch(model) is not None and not Path(model).is_dir()


def has_default() -> bool:
    """Whether the default model needs no download."""
    return _cached(STOCK_MODEL, STOCK_COMMIT) is not None


def model_files(model: str) -> ModelFiles:
    if model == DEFAULT_MODEL:
        folder = model_files(STOCK_MODEL).folder
        kept_in = _cache_folder() / _FITTED_FOLDER
        return ModelFiles(folder, fitted_graph(folder / GRAPHS[0], kept_in))
    if is_hub_name(model):
        repository, _, revision = model.partition("@")
        revision = revision or (STOCK_COMMIT if repository == STOCK_MODEL else "main")
        return _cached(repository, revision) or _downloaded(repository, revision)
    if files := _within(Path(model).expanduser()):
        return files
    raise EmbedderError(
        f"'{model}' is neither a hub name such as 'owner/model' nor a folder that holds "
        f"{TOKENIZER} and model.onnx or onnx/model.onnx"
    )


def _within(folder: Path, commit: str | None = None) -> ModelFiles | None:
    graphs = [folder / name for name in GRAPHS if (folder / name).is_file()]
    if not graphs or not (folder / TOKENIZER).is_file():
        return None
    return ModelFiles(folder, graphs[0], commit)


def _cache_folder() -> Path:
    env = os.environ
    home = env.get("HF_HOME") or Path(env.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    cache = env.get("HF_HUB_CACHE") or env.get("HUGGINGFACE_HUB_CACHE") or Path(home, "hub")
    return Path(os.path.expandvars(cache)).expanduser()


def _cached(repository: str, revision: str) -> ModelFiles | None:
    """Read the hub's documented cache layout, since importing its client slows a cold start."""
    folder = _cache_folder() / f"models--{repository.replace('/', '--')}"
    try:
        is_commit = _COMMIT.fullmatch(revision)
        commit = revision if is_commit else (folder / "refs" / revision).read_text().strip()
    except OSError:
        return None
    return _within(folder / "snapshots" / commit, commit)


def _downloaded(repository: str, revision: str) -> ModelFiles:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        with _bars_only_on_a_terminal():
            return _download(repository, revision)
    except Exception as error:
        raise EmbedderError(
            f"The embedding model '{repository}' is not cached and could not be downloaded "
            f"({type(error).__name__}: {str(error).strip().partition(chr(10))[0]}). Connect once, "
            "name a folder that holds the model, or search by words alone with embedder=None"
        ) from error


@contextmanager
def _bars_only_on_a_terminal() -> Iterator[None]:
    from huggingface_hub.utils.tqdm import (
        are_progress_bars_disabled,
        disable_progress_bars,
        enable_progress_bars,
    )

    if are_progress_bars_disabled() or (sys.stderr and sys.stderr.isatty()):
        yield
        return
    disable_progress_bars()
    try:
        yield
    finally:
        enable_progress_bars()


def _download(repository: str, revision: str) -> ModelFiles:
    from huggingface_hub import snapshot_download

    offered = _files_on_hub(repository, revision)
    if TOKENIZER not in offered:
        raise FileNotFoundError(f"the hub has no {TOKENIZER} for it")
    graph = next((name for name in GRAPHS if name in offered), None)
    if graph is None:
        raise FileNotFoundError("it has no ONNX export")
    # The tokenizer comes last, so that an interrupted download never looks complete.
    for names in ([graph, f"{graph}_data", POOLING, MODULES, PROMPTS], [TOKENIZER]):
        snapshot = snapshot_download(
            repository, revision=revision, allow_patterns=names, cache_dir=_cache_folder()
        )
    folder = Path(snapshot)
    return ModelFiles(folder, folder / graph, commit=folder.name)


def _files_on_hub(repository: str, revision: str) -> list[str]:
    """Ask in a thread, because the client's timeouts cover neither its retries nor DNS."""
    from huggingface_hub import model_info

    answer: Future[list[str]] = Future()

    def ask() -> None:
        try:
            info = model_info(repository, revision=revision, timeout=HUB_PATIENCE_SECONDS)
            answer.set_result([file.rfilename for file in info.siblings or ()])
        except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    return answer.result(HUB_PATIENCE_SECONDS)


# How a model's own files say that it is to be used, in the layout of Sentence Transformers.


POOLING = "1_Pooling/config.json"
MODULES = "modules.json"
PROMPTS = "config_sentence_transformers.json"

_POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
_DOCUMENT_PROMPTS = ("document", "passage", "corpus")
_OWN_STEPS = ("Transformer", "Pooling", "Normalize")


class ModelSettings(NamedTuple):
    """What is done to a text before the graph, and to its tokens' vectors after."""

    pooling: str
    query_prefix: str
    document_prefix: str
    cannot_pool: str | None
    """Why we cannot pool as the files ask. It is no obstacle to a graph that pools for itself."""
    pools_as_before: bool
    """Mnemolog 0.1 knew only the flag for the first token, and otherwise took the mean."""

    def variant(self, *, graph_pools: bool) -> str:
        """Tells a record's vectors from those that Mnemolog 0.1 made with the same files."""
        parts = []
        if not (graph_pools or self.pools_as_before):
            parts.append(f"{self.pooling} pooling")
        if self.document_prefix:
            prefix = blake2b(self.document_prefix.encode(), digest_size=4).hexdigest()
            parts.append(f"prefix {prefix}")
        return ", ".join(parts)


def read_settings(folder: Path) -> ModelSettings:
    pooling, config = _json(folder / POOLING) or {}, _json(folder / PROMPTS) or {}
    prompts = config.get("prompts") or {}
    default = prompts.get(config.get("default_prompt_name")) or ""
    query = prompts.get("query") or default
    document = next(filter(None, map(prompts.get, _DOCUMENT_PROMPTS)), default)

    modes = _pooling_modes(pooling)
    steps = [module["type"].rpartition(".")[2] for module in _json(folder / MODULES) or []]
    cannot_pool = None
    if len(modes) > 1 or modes[0] not in _POOLING_FLAGS.values():
        cannot_pool = f"{POOLING} asks for the pooling {' and '.join(modes)}"
    elif foreign := [step for step in steps if step not in _OWN_STEPS]:
        cannot_pool = f"{MODULES} asks for a {foreign[0]} step"
    elif (query or document) and pooling.get("include_prompt") is False:
        cannot_pool = f"{POOLING} sets include_prompt to false"
    # Once a vector has unit length, the two means are the same.
    mode = "mean" if modes[0] == "mean_sqrt_len_tokens" else modes[0]
    before = "cls" if pooling.get("pooling_mode_cls_token") else "mean"
    return ModelSettings(mode, query, document, cannot_pool, pools_as_before=mode == before)


def _pooling_modes(pooling: dict[str, Any]) -> list[str]:
    if named := pooling.get("pooling_mode"):
        return [named] if isinstance(named, str) else list(named)
    return [mode for flag, mode in _POOLING_FLAGS.items() if pooling.get(flag)] or ["mean"]


def _json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes()) if path.is_file() else None
    except ValueError as error:
        raise ValueError(f"{path} is not JSON: {error}") from None
