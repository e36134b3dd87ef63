"""A sentence encoder that is loaded into ONNX Runtime."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mnemolog.infrastructure.models.embedders.model_files import (
    TOKENIZER,
    ModelFiles,
    read_settings,
)

MAX_TOKENS = 256
# No text has more tokens than are kept within fewer characters, short of absurd words.
_MAX_CHARACTERS = 32 * MAX_TOKENS
_ERRORS_ONLY = 3
_INTEGERS = {"tensor(int64)": np.int64, "tensor(int32)": np.int32}
_Step = Callable[[NDArray[Any]], Any]
_INPUTS: dict[str, _Step] = {
    "input_ids": lambda ids: ids,
    "attention_mask": np.ones_like,
    "token_type_ids": np.zeros_like,
}
_POOLINGS: dict[str, _Step] = {
    "mean": lambda tokens: tokens.mean(axis=0),
    "cls": lambda tokens: tokens[0],
    "max": lambda tokens: tokens.max(axis=0),
    "lasttoken": lambda tokens: tokens[-1],
    "weightedmean": lambda tokens: np.average(tokens, 0, np.arange(1, len(tokens) + 1)),
}


class OnnxModel:
    """Runs one text at a time on the calling thread.

    An int8 graph scales its activations over the whole batch, so a batch would change each
    vector. Without a thread pool nothing spins between calls, and a forked child can carry on.
    """

    def __init__(self, files: ModelFiles) -> None:
        with ThreadPoolExecutor(1) as pool:
            tokenizer = pool.submit(_tokenizer, files.folder / TOKENIZER)
            self._session = _session(files.graph)
            self._encode = tokenizer.result()
        self._inputs = {node.name: _INTEGERS.get(node.type) for node in self._session.get_inputs()}
        for name, kind in self._inputs.items():
            if name not in _INPUTS or kind is None:
                raise ValueError(f"its graph takes the input {name}, which Mnemolog cannot give")
        outputs = {node.name: node for node in self._session.get_outputs()}
        output = outputs.get("sentence_embedding") or next(iter(outputs.values()))
        self._output = output.name
        graph_pools = len(output.shape) == 2
        self.settings = read_settings(files.folder)
        if self.settings.cannot_pool and not graph_pools:
            raise ValueError(
                f"{self.settings.cannot_pool}, which Mnemolog cannot do. Export it with the "
                "output sentence_embedding"
            )
        self.commit = files.commit
        self.variant = self.settings.variant(graph_pools=graph_pools)

    def vector(self, text: str) -> NDArray[np.float32]:
        ids = np.array([self._token_ids(text)], np.int64)
        feed = {name: np.asarray(_INPUTS[name](ids), kind) for name, kind in self._inputs.items()}
        pooled = self._session.run([self._output], feed)[0][0]
        if pooled.ndim == 2:
            pooled = _POOLINGS[self.settings.pooling](pooled)
        return np.asarray(pooled / (np.sqrt(np.square(pooled).sum()) or 1), np.float32)

    def _token_ids(self, text: str) -> list[int]:
        # The tokenizer refuses half a surrogate pair.
        ids = list(self._encode(text[:_MAX_CHARACTERS].encode(errors="replace").decode()).ids)
        return ids if len(ids) <= MAX_TOKENS else [*ids[: MAX_TOKENS - 1], ids[-1]]


def _session(graph: Path | bytes) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = _ERRORS_ONLY
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _tokenizer(path: Path) -> Callable[[str], Any]:
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_file(str(path))
    if hasattr(tokenizer, "compile"):
        tokenizer.padding = tokenizer.truncation = None
        tokenizer = tokenizer.compile()
    else:  # Before tokenizers 1.0.
        tokenizer.no_padding()
        tokenizer.no_truncation()
    encode: Callable[[str], Any] = tokenizer.encode
    return encode
