"""Stand-ins that fill stores quickly. No timed search goes through them."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import sha1
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.bench import Bench
from mnemolog import Embedder, OnnxEmbedder

Matrix = NDArray[np.float32]

_WORD = re.compile(r"[a-z]+")
_SAVED_AT_ONCE = 256
_VOCABULARY = 3000


@cache
def fingerprint() -> str:
    """Changes with the model file, which the embedder's name does not."""
    return sha1(OnnxEmbedder().embed(["Which model is this?"]).tobytes()).hexdigest()[:8]


def cache_path(bench: Bench) -> Path:
    return bench.folder("vectors") / f"{fingerprint()}.db"


class CachedEmbedder:
    """An embedder's own vectors, kept on disk by its name and the text."""

    def __init__(self, path: Path | str, real: Embedder | None = None) -> None:
        self._real = real or OnnxEmbedder()
        self.name = self._real.name
        self.heads = getattr(self._real, "heads", {})
        self._kept = sqlite3.connect(path, timeout=60, check_same_thread=False)
        self._kept.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, data BLOB)")

    def embed(self, texts: Sequence[str]) -> Matrix:
        missing = [text for text in dict.fromkeys(texts) if self._find(text) is None]
        for start in range(0, len(missing), _SAVED_AT_ONCE):
            batch = missing[start : start + _SAVED_AT_ONCE]
            made = zip(
                map(self._key, batch), np.asarray(self._real.embed(batch), np.float32), strict=True
            )
            with self._kept:
                self._kept.executemany(
                    "INSERT OR IGNORE INTO vectors VALUES (?, ?)",
                    [(key, vector.tobytes()) for key, vector in made],
                )
        return np.stack([np.frombuffer(self._find(text) or b"", np.float32) for text in texts])

    def _key(self, text: str) -> str:
        return sha1(f"{self.name}\n{text}".encode()).hexdigest()

    def _find(self, text: str) -> bytes | None:
        query = "SELECT data FROM vectors WHERE key = ?"
        row = self._kept.execute(query, [self._key(text)]).fetchone()
        return bytes(row[0]) if row else None


class SyntheticEmbedder:
    """Adds up the real vectors of a text's words, so that similar texts still lie close.

    It takes the real embedder's name, so that the store can then be opened with that one.
    """

    def __init__(self, real: CachedEmbedder, texts: Iterable[str]) -> None:
        self.name = real.name
        counts = Counter(word for text in texts for word in _WORD.findall(text.lower()))
        common = dict(counts.most_common(_VOCABULARY))
        vectors = real.embed(list(common))
        rarity = np.log(counts.total() / np.array(list(common.values()), np.float32))
        self._vectors = (vectors - vectors.mean(axis=0)) * rarity[:, None] ** 2
        self._rows = {word: row for row, word in enumerate(common)}

    def embed(self, texts: Sequence[str]) -> Matrix:
        sums = np.stack([self._vectors[self._known(text)].sum(axis=0) for text in texts])
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)

    def _known(self, text: str) -> list[int]:
        words = _WORD.findall(text.lower())
        return [self._rows[word] for word in words if word in self._rows] or [0]
