"""Calls the embedder, so that its failure costs nothing but vectors and is never silent."""

import logging
import time
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

import numpy as np

from mnemolog.domain.errors import EmbedderError, InvalidInput
from mnemolog.domain.language.passages import passages
from mnemolog.domain.policy import Policy
from mnemolog.domain.ports import Embedder, EmbedderWithHeads, VectorHead
from mnemolog.infrastructure.event_store.directory import Head
from mnemolog.infrastructure.event_store.recorder import chunks
from mnemolog.infrastructure.models.embedders import (
    DEFAULT_MODEL,
    STOCK_MODEL,
    STOCK_NAMES,
    OnnxEmbedder,
    embedder_named,
)
from mnemolog.projections.state.index.arrays import Array
from mnemolog.projections.state.index.vectors import pack_vectors

_logger = logging.getLogger(__name__)
_TEXTS_AT_ONCE = 256
_FAILURES_IN_A_ROW = 3
_SLOW_FAILURE_SECONDS = 0.25
_PAUSE_SECONDS = 30


class Embedding:
    def __init__(self, embedder: Embedder | str | None) -> None:
        self._embedder = embedder_named(embedder) if isinstance(embedder, str) else embedder
        if self._embedder is not None and not isinstance(self._embedder, Embedder):
            raise InvalidInput("embedder: give a name, None, or an object with `name` and `embed`")
        self.name = None if self._embedder is None else self._embedder.name
        self._local = self._embedder if isinstance(self._embedder, OnnxEmbedder) else None
        self.error: str | None = None
        """Why the last call failed."""
        self._paused_until = 0.0
        self._samples: dict[tuple[str, ...], Array] = {}
        """For some fixed texts, the mean of their unit vectors."""
        # The default embedder can stand in for the stock model, which it is built on.
        self._stock = Embedding(STOCK_MODEL) if self.name == DEFAULT_MODEL else None

    def of(self, head: Head) -> "Embedding":
        """The embedding that suits a space's present vectors."""
        return self._stock if self._stock and head.embedder in STOCK_NAMES else self

    def successor(self, head: Head, policy: Policy) -> "Embedding | None":
        """The embedding that a space should move to, if it is not there yet."""
        if self._stock is None or not self.of(head).made(head.embedder):
            return None
        wanted = self._named(policy.embedder) if policy.embedder else self
        return None if wanted is self.of(head) else wanted

    @property
    def heads(self) -> Mapping[str, VectorHead]:
        return self._embedder.heads if isinstance(self._embedder, EmbedderWithHeads) else {}

    def resume(self) -> None:
        self._paused_until = 0.0
        if self._stock:
            self._stock.resume()

    def queries(self, texts: list[str]) -> Array | None:
        return self._call(texts, queries=True)

    def mean_cosine(self, vector: Array, samples: tuple[str, ...]) -> float:
        """Between a query's vector and some fixed texts, which are embedded once. 0 on failure."""
        if samples not in self._samples and (matrix := self._call(list(samples))) is not None:
            self._samples[samples] = np.mean(list(map(_unit, matrix)), axis=0)
        mean = self._samples.get(samples)
        return 0.0 if mean is None or len(mean) != len(vector) else float(mean @ _unit(vector))

    def pack(self, texts: Sequence[str]) -> list[bytes | None]:
        """The stored form of each text's vectors, or None where the embedder failed."""
        packed: dict[str, bytes] = {}
        for batch in chunks(list(dict.fromkeys(texts)), _TEXTS_AT_ONCE):
            if not (self._pack(batch, packed) or self._pack_singly(batch, packed)):
                break
        return [packed.get(text) for text in texts]

    def _pack_singly(self, texts: Sequence[str], packed: dict[str, bytes]) -> bool:
        """One bad text must not cost the others their vectors. False if nothing works."""
        failures, error = 0, self.error
        for text in texts if len(texts) > 1 else ():
            failures = 0 if self._pack([text], packed) else failures + 1
            if failures == _FAILURES_IN_A_ROW:
                return False
        if not all(text in packed for text in texts):
            self.error = self.error or error
        return True

    def _pack(self, texts: Sequence[str], packed: dict[str, bytes]) -> bool:
        parts = [[text[start:end] for start, end in passages(text)] for text in texts]
        matrix = self._call([passage for each in parts for passage in each])
        if matrix is None:
            return False
        bounds = pairwise([0, *accumulate(map(len, parts))])
        for text, (start, end) in zip(texts, bounds, strict=True):
            packed[text] = pack_vectors(matrix[start:end])
        return True

    def _call(self, texts: list[str], *, queries: bool = False) -> Array | None:
        started = time.monotonic()
        if self._embedder is None or started < self._paused_until:
            return None
        embed = self._local.embed_queries if queries and self._local else self._embedder.embed
        try:
            matrix = np.asarray(embed(texts), np.float32)
            if matrix.ndim != 2 or len(matrix) != len(texts) or not matrix.size:
                raise EmbedderError(f"it gave the shape {matrix.shape} for {len(texts)} texts")
            if not np.isfinite(matrix).all():
                raise EmbedderError("it gave a number that is not finite")
        except Exception as error:  # noqa: BLE001 - a host's embedder may raise anything
            self._failed(error, time.monotonic() - started)
            return None
        self.error = None
        return matrix

    def _failed(self, error: Exception, seconds: float) -> None:
        # Another's message may quote the text, and ours never does.
        cause = str(error) if isinstance(error, EmbedderError) else type(error).__name__
        message = f"The embedder {self.name} failed: {cause}"
        if message != self.error:
            _logger.warning("%s. Searching by words until it works again.", message.rstrip("."))
        self.error = message
        if seconds > _SLOW_FAILURE_SECONDS:
            self._paused_until = time.monotonic() + _PAUSE_SECONDS

    def exact_name(self) -> str:
        """What to record with the vectors that were just made."""
        return self._local.exact_name() if self._local else self.name or ""

    def made(self, recorded: str | None) -> bool:
        """Whether a space's vectors, recorded under this name, are this embedder's."""
        if recorded is None:
            return False
        return self._local.made(recorded) if self._local else recorded == self.name

    def check(self, head: Head, dimension: int | None, policy: Policy | None = None) -> None:
        """Vectors of two embedders cannot be compared."""
        required = policy.embedder if policy else None
        resized = head.dimension and dimension and head.dimension != dimension
        if required and not self._named(required):
            theirs: str | None = required
        elif resized or (head.embedder and not self.of(head).made(head.embedder)):
            theirs = head.embedder
        else:
            return
        ours = self.exact_name() if dimension else self.name
        raise EmbedderError(
            f"This space is indexed with {_sized(theirs, head.dimension)}, and the store was "
            f"opened with {_sized(ours, dimension)}. Open it with the first, or run "
            "`mnemolog reindex` (space.reindex()) to change to the second."
        )

    def _named(self, name: str) -> "Embedding | None":
        if self._local.answers_to(name) if self._local else name == self.name:
            return self
        return self._stock._named(name) if self._stock else None


def _unit(vector: Array) -> Array:
    unit: Array = vector / (np.sqrt(vector @ vector) or 1)
    return unit


def _sized(name: str | None, dimension: int | None) -> str:
    return f"{name} ({dimension} dimensions)" if dimension else str(name)
