"""The default embedder: a sentence encoder that runs in this process."""

import os
import re
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mnemolog.domain.errors import EmbedderError
from mnemolog.domain.ports import VectorHead
from mnemolog.infrastructure.models.embedders.adapter import read_heads
from mnemolog.infrastructure.models.embedders.model_files import (
    DEFAULT_MODEL,
    STOCK_MODEL,
    has_default,
    is_hub_name,
    model_files,
)
from mnemolog.infrastructure.models.embedders.onnx_model import OnnxModel

# Without a pause, every write on a machine without a network would wait for the hub again.
RETRY_AFTER_SECONDS = 60.0

_LATIN_LETTER = re.compile("[A-Za-z\u00c0-\u024f\u1e00-\u1eff]")


class OnnxEmbedder:
    """An `Embedder` that runs an ONNX model in this process. It loads the model on first use.

    Args:
        model: `owner/model` or `owner/model@revision` on the Hugging Face hub, which is downloaded
            once, or the path of a folder. The default is a small English model, with Mnemolog's
            own adapter.
    """

    def __init__(self, model: str | os.PathLike[str] = DEFAULT_MODEL) -> None:
        named = isinstance(model, str) and _is_named(model)
        self._model = os.fspath(model) if named else str(Path(model).expanduser().absolute())
        self._source = self._model.partition("@")[0] if named else self._model

    def __repr__(self) -> str:
        return f"OnnxEmbedder({self._model!r})"

    @property
    def name(self) -> str:
        """The hub name or the folder's full path, as `MemoryStore(embedder=...)` takes it."""
        return self._model

    @property
    def heads(self) -> Mapping[str, VectorHead]:
        """What can be read off its vectors. Only the default model has any."""
        return read_heads() if self._model == DEFAULT_MODEL else {}

    def exact_name(self) -> str:
        """Give the name that is stored with its vectors, with the commit and any prefix or pooling.

        Raises:
            EmbedderError: The model cannot be loaded.
        """
        model = _models.get(self._model)
        name = f"{self._source}@{model.commit}" if model.commit else self._source
        return f"{name} ({model.variant})" if model.variant else name

    def answers_to(self, name: str) -> bool:
        """Tell whether a name is this model's, with or without its revision.

        Args:
            name: An embedder's name, such as the one in `Policy.embedder`.
        """
        return name in (self._model, self._source)

    def made(self, recorded: str) -> bool:
        """Tell whether stored vectors are this model's, as far as is known without loading it.

        Args:
            recorded: The name that was stored with the vectors.
        """
        model = _models.loaded(self._model)
        if model is None:
            details = (f"{self._source}@", f"{self._source} (")
            return recorded == self._source or recorded.startswith(details)
        # Mnemolog 0.1 recorded no commit.
        return recorded == self.exact_name() or (recorded == self._source and not model.variant)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Give a matrix with one vector of length 1 for each text.

        Args:
            texts: Passages of records. With the default model, one that is mostly in another script
                than Latin gets zeros, and is searched by its words alone.

        Raises:
            EmbedderError: The model cannot be loaded, or failed.
        """
        return self._embed(texts, queries=False)

    def embed_queries(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Do as `embed` does, with the prefix that the model's files give to a query.

        Args:
            texts: The queries.

        Raises:
            EmbedderError: The model cannot be loaded, or failed.
        """
        return self._embed(texts, queries=True)

    def _embed(self, texts: Sequence[str], *, queries: bool) -> NDArray[np.float32]:
        if not texts:
            return np.zeros((0, 0), np.float32)
        model = _models.get(self._model)
        prefix = model.settings.query_prefix if queries else model.settings.document_prefix
        try:
            vectors = np.stack(_on_all_cores(model, [prefix + text for text in texts]))
        except Exception as error:
            raise EmbedderError(f"The embedding model '{self._model}' failed: {error}") from error
        if self._source in (DEFAULT_MODEL, STOCK_MODEL):
            # It knows no other script, and finds any two texts in one alike. Without a
            # direction, they are searched by their words.
            vectors[[not _mostly_latin(text) for text in texts]] = 0
        return vectors


def load_default_meanwhile() -> None:
    """Start to load the default model on another core, unless it would have to be downloaded."""

    def load() -> None:
        with suppress(EmbedderError):  # Whoever needs the model is told why it failed.
            _models.get(DEFAULT_MODEL)

    if has_default():
        threading.Thread(target=load, name="mnemolog-load").start()


def _is_named(model: str) -> bool:
    return model == DEFAULT_MODEL or is_hub_name(model)


def _mostly_latin(text: str) -> bool:
    return text.isascii() or len(_LATIN_LETTER.findall(text)) * 2 >= sum(map(str.isalpha, text))


def _on_all_cores(model: OnnxModel, texts: Sequence[str]) -> list[NDArray[np.float32]]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    workers = min(len(texts), cores or 1)
    if workers == 1:
        return [model.vector(text) for text in texts]
    with ThreadPoolExecutor(workers, "mnemolog-embed") as pool:
        return list(pool.map(model.vector, texts))


class _LoadedModels:
    """Each model is loaded once per process."""

    def __init__(self) -> None:
        self._loaded: dict[str, OnnxModel] = {}
        self._failures: dict[str, tuple[float, str]] = {}
        self._lock = threading.Lock()

    def get(self, name: str) -> OnnxModel:
        if name not in self._loaded:
            with self._lock:
                if name not in self._loaded:
                    self._loaded[name] = self._load(name)
        return self._loaded[name]

    def loaded(self, name: str) -> OnnxModel | None:
        return self._loaded.get(name)

    def after_fork(self) -> None:
        # The thread that held the lock does not exist in the child.
        self._lock = threading.Lock()

    def _load(self, name: str) -> OnnxModel:
        retry_at, reason = self._failures.get(name, (0.0, ""))
        if reason and time.monotonic() < retry_at:
            raise EmbedderError(reason)
        try:
            return OnnxModel(model_files(name))
        except EmbedderError as error:
            if _is_named(name):
                self._failures[name] = (time.monotonic() + RETRY_AFTER_SECONDS, str(error))
            raise
        except Exception as error:
            raise EmbedderError(f"The embedding model '{name}' cannot load: {error}") from error


_models = _LoadedModels()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_models.after_fork)
