"""Mnemolog's own change to the stock model, and the heads that read its vectors.

`training/` makes the file. For each of the graph's 36 matrices it holds two thin ones, whose
product is the change, and the places in the graph's file where the matrix and its scales lie.
"""

import logging
import zlib
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

import numpy as np

from mnemolog.domain.ports import VectorHead

ADAPTER = Path(__file__).with_name("adapter.npz")
# The stock graph keeps to seven bits too: with eight, the sums overflow on older processors.
_LARGEST = 64

_logger = logging.getLogger(__name__)


@cache
def read_heads() -> Mapping[str, VectorHead]:
    with np.load(ADAPTER) as adapter:
        rows = zip(adapter["heads.names"], adapter["heads"], adapter["heads.bias"], strict=True)
        return {str(name): VectorHead(tuple(row.tolist()), float(bias)) for name, row, bias in rows}


def fitted_graph(stock: Path, folder: Path) -> Path | bytes:
    """The file of the joined graph, which is kept in this folder, or else the graph itself."""
    kept = folder / f"fitted-{zlib.crc32(ADAPTER.read_bytes()):08x}.onnx"
    if kept.is_file() and kept.stat().st_size == stock.stat().st_size:
        return kept
    graph = _joined(stock)
    # Processes that start together each write a file of their own, and all are the same.
    draft = kept.with_suffix(f".{uuid4().hex}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(graph)
            draft.replace(kept)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        _logger.info("The fitted model is not cached, so each start joins it again: %s", error)
    return graph


def _joined(stock: Path) -> bytes:
    graph = bytearray(stock.read_bytes())
    with np.load(ADAPTER) as adapter:
        if sha256(graph).hexdigest() != adapter["graph"]:
            raise ValueError(f"{stock} is damaged. Delete it, and it is downloaded again")
        for layer, (weights_at, scales_at) in zip(
            adapter["layers"], adapter["places"], strict=True
        ):
            # In doubles the products of these halves are exact, so every machine gets one graph.
            change = adapter[f"{layer}.down"].astype(float) @ adapter[f"{layer}.up"].astype(float)
            weights = np.frombuffer(graph, np.int8, change.size, weights_at).reshape(change.shape)
            scales = np.frombuffer(graph, "<f4", change.shape[1], scales_at)
            fitted = weights * scales + change
            scales[:] = np.abs(fitted).max(axis=0) / _LARGEST
            weights[:] = np.rint(fitted / scales)
    return bytes(graph)
