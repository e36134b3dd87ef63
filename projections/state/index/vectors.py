"""Passage vectors as int8: small, fast to scan, and exact whatever the order of the sums."""

import struct
from collections.abc import Hashable, Sequence
from typing import Any

import numkong
import numpy as np

from mnemolog.domain.errors import EmbedderError
from mnemolog.domain.ports import VectorHead
from mnemolog.projections.state.index.arrays import Array, ranges, with_room

_HEADER = struct.Struct("<I")
_LARGEST = 127
_JUDGED_AT_ONCE = 20_000
"""Their rows are copied, which must not double the memory of a large space."""


def pack_vectors(matrix: Any) -> bytes:
    """The stored form of one document's vectors, given one row per passage."""
    rows = quantised(checked(matrix, axes=2))
    return _HEADER.pack(rows.shape[1]) + rows.tobytes()


def packed_dimension(blob: bytes) -> int:
    size = len(blob) - _HEADER.size
    dimension: int = _HEADER.unpack_from(blob)[0] if size > 0 else 0
    if not dimension or size % dimension:
        raise EmbedderError("A stored vector is damaged: re-index the space")
    return dimension


def checked(values: Any, *, axes: int) -> Array:
    """An embedder's output as an array of finite numbers."""
    try:
        array = np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise EmbedderError(f"The embedder did not give rows of numbers: {error}") from error
    if array.ndim != axes or not array.size:
        raise EmbedderError(f"The embedder gave shape {array.shape}, not one vector per text")
    if not np.isfinite(array).all():
        raise EmbedderError("The embedder gave a vector that holds NaN or infinity")
    return array


def quantised(vectors: Array) -> Array:
    """Each vector scaled to fill int8. Only its direction is kept, which is all a cosine needs."""
    peak = np.abs(vectors).max(axis=-1, keepdims=True)
    scaled: Array = np.rint(vectors / np.where(peak > 0, peak, 1) * _LARGEST)
    return scaled.astype(np.int8)


def dots(rows: Array, other: Array) -> Array:
    """Exact dot products of int8 rows with one vector, or with as many rows."""
    if not len(rows):
        return np.zeros(0)
    return np.asarray(numkong.dot(rows, other), np.float64).reshape(len(rows))


def inverse_lengths(rows: Array) -> Array:
    lengths = np.sqrt(dots(rows, rows))
    inverse: Array = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
    return inverse


class Vectors:
    """One row per passage, in passage order. A row without a vector is zero."""

    def __init__(self) -> None:
        self.dimension: int | None = None
        self.rows: Array = np.zeros((0, 0), np.int8)
        self.inverse: Array = np.zeros(0)
        self._chances: dict[Hashable, Array] = {}
        """For each head, what it has made of each passage so far, and 0 for the others."""

    def reserve(self, passages: int) -> None:
        if self.dimension is not None:
            self.rows = with_room(self.rows, passages)
            self.inverse = with_room(self.inverse, passages)

    def put(self, starts: Array, ends: Array, blobs: Sequence[bytes], passages: int) -> None:
        """Store each blob in its range of rows. Nothing is stored if one does not fit."""
        dimension = self.dimension or packed_dimension(blobs[0])
        header = _HEADER.pack(dimension)
        for blob, count in zip(blobs, (ends - starts).tolist(), strict=True):
            if len(blob) != _HEADER.size + count * dimension or blob[: _HEADER.size] != header:
                raise _misfit(blob, dimension, count)
        if self.dimension is None:
            # A search may be running, and takes a dimension to mean that there are rows.
            self.rows = with_room(np.zeros((0, dimension), np.int8), passages)
            self.inverse = with_room(self.inverse, passages)
            self.dimension = dimension
        self.reserve(passages)
        data = b"".join([blob[_HEADER.size :] for blob in blobs])
        rows = np.frombuffer(data, np.int8).reshape(-1, dimension)
        places, _ = ranges(starts, ends)
        self.rows[places] = rows
        self.inverse[places] = inverse_lengths(rows)

    def blank(self, starts: Array, ends: Array) -> None:
        if self.dimension is not None:
            places, _ = ranges(starts, ends)
            self.rows[places] = 0
            self.inverse[places] = 0
            self._chances = {}

    def only(self, kept: Array) -> "Vectors":
        """A copy with just these rows."""
        fewer = Vectors()
        if self.dimension is not None:
            fewer.dimension = self.dimension
            fewer.rows = self.rows[: len(kept)][kept]
            fewer.inverse = self.inverse[: len(kept)][kept]
        return fewer

    def cosines(self, passages: Array | slice, direction: Array) -> Array:
        """Of each of these passages with a vector of floats."""
        target = quantised(direction)
        products = dots(self.rows[passages], target)
        products *= self.inverse[passages]
        products *= inverse_lengths(target[None])[0]
        return products.astype(np.float32)

    def pairwise(self, passages: Array) -> Array:
        """The cosine of each of these passages with each."""
        rows, inverse = self.rows[passages], self.inverse[passages]
        products = np.asarray(numkong.cdist(rows, rows, metric="dot"), np.float64)
        cosines: Array = products * (inverse[:, None] * inverse)
        return cosines

    def chances(self, head: VectorHead, passages: Array) -> Array:
        """How likely each of these passages is to have the head's trait; 0 without a vector."""
        if len(head.weights) != self.dimension:
            raise _other_dimension(len(head.weights), self.dimension or 0)
        key = (head.bias, *head.weights)
        known = self._chances.get(key, np.zeros(0))
        known = self._chances[key] = with_room(known, len(self.inverse))
        new = passages.compress((known.take(passages) == 0) & (self.inverse.take(passages) > 0))
        for start in range(0, len(new), _JUDGED_AT_ONCE):
            some, weights = new[start : start + _JUDGED_AT_ONCE], np.array(head.weights)
            scores = np.linalg.norm(weights) * self.cosines(some, weights) + head.bias
            known[some] = (1 + np.tanh(scores / 2)) / 2
        return known.take(passages)

    def direction(self, vector: Any) -> Array | None:
        """A query's vector at unit length, or None if there is nothing to compare it with."""
        if vector is None or self.dimension is None:
            return None
        values = checked(vector, axes=1)
        if len(values) != self.dimension:
            raise _other_dimension(len(values), self.dimension)
        length = np.sqrt(np.square(values).sum())
        return values / length if length else None


def _misfit(blob: bytes, dimension: int, passages: int) -> EmbedderError:
    if (found := packed_dimension(blob)) != dimension:
        return _other_dimension(found, dimension)
    count = (len(blob) - _HEADER.size) // dimension
    return EmbedderError(f"Got {count} vectors for a text of {passages} passages")


def _other_dimension(found: int, expected: int) -> EmbedderError:
    return EmbedderError(
        f"Got a vector of {found} dimensions, but the index holds vectors of {expected}: "
        "use the embedder that made them, or re-index the space"
    )
