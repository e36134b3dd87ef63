"""Each peer, behind the two calls that the benchmarks need."""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

from mnemolog import Embedder

K = 10
_DIMENSIONS = 384
_USER = "owner"
_ADDED_AT_ONCE = 1000


class Peer(Protocol):
    embedder: Embedder

    def load(self, texts: Sequence[str], stored: int) -> None:
        """Index the texts, of which the first `stored` are in the folder already."""

    def search(self, query: str, k: int = K) -> list[int]:
        """The numbers of the best `k` texts."""


class Mem0:
    """The open-source library with its default store, an embedded Qdrant."""

    def __init__(self, folder: Path, embedder: Embedder) -> None:
        self.embedder = embedder
        store = {"path": str(folder / "qdrant"), "on_disk": True}
        # Neither OpenAI client is called: nothing is inferred, and the embedder is replaced.
        unused = {"provider": "openai", "config": {"api_key": "unused"}}
        self._memory = import_module("mem0").Memory.from_config(
            {
                "vector_store": {
                    "provider": "qdrant",
                    "config": {**store, "embedding_model_dims": _DIMENSIONS},
                },
                "llm": unused,
                "embedder": unused,
                "history_db_path": str(folder / "history.db"),
            }
        )
        self._memory.embedding_model = self
        self._memory.vector_store._bm25_encoder = _bm25_encoder(folder)

    def embed(self, text: str, memory_action: str | None = None) -> Any:
        return self.embedder.embed([text])[0].tolist()

    def embed_batch(self, texts: Sequence[str], memory_action: str | None = None) -> Any:
        return self.embedder.embed(texts).tolist()

    def load(self, texts: Sequence[str], stored: int) -> None:
        if import_module("mem0.utils.spacy_models").get_nlp_lemma() is None:
            raise SystemExit("mem0 lacks spaCy's en_core_web_sm: install it in WORK/peers")
        for number, text in enumerate(texts[stored:], stored):
            self._memory.add(text, user_id=_USER, metadata={"number": number}, infer=False)
        explained = self._found(max(texts, key=len)[:200], explain=True)
        if not any(each["score_details"]["bm25_score"] for each in explained):
            raise SystemExit("mem0's BM25 is off, which would make the comparison unfair")

    def search(self, query: str, k: int = K) -> list[int]:
        return [each["metadata"]["number"] for each in self._found(query, k)]

    def _found(self, query: str, k: int = K, *, explain: bool = False) -> Any:
        options = {"top_k": k, "threshold": 0.0, "explain": explain}
        return self._memory.search(query, filters={"user_id": _USER}, **options)["results"]


def _bm25_encoder(folder: Path) -> Any:
    """mem0's own encoder. Its "model" is a list of stop words, given here to need no download."""
    model = folder / "bm25"
    model.mkdir(exist_ok=True)
    (model / "english.txt").write_text("\n".join(_stop_words()))
    sparse = import_module("fastembed").SparseTextEmbedding
    return sparse("Qdrant/bm25", specific_model_path=str(model))


def _stop_words() -> list[str]:
    """NLTK's English list."""
    return list(import_module("bm25s.stopwords").STOPWORDS_EN_PLUS)


class Chroma:
    def __init__(self, folder: Path, embedder: Embedder) -> None:
        self.embedder = embedder
        chroma = import_module("chromadb")
        client = chroma.PersistentClient(str(folder), chroma.Settings(anonymized_telemetry=False))
        self._collection = client.get_or_create_collection(
            "turns", embedding_function=None, metadata={"hnsw:space": "cosine"}
        )

    def load(self, texts: Sequence[str], stored: int) -> None:
        for start in range(stored, len(texts), _ADDED_AT_ONCE):
            batch = list(texts[start : start + _ADDED_AT_ONCE])
            ids = [str(start + number) for number in range(len(batch))]
            self._collection.add(ids, embeddings=self.embedder.embed(batch), documents=batch)

    def search(self, query: str, k: int = K) -> list[int]:
        found = self._collection.query(self.embedder.embed([query]), n_results=k)
        return [int(number) for number in found["ids"][0]]


class Bm25:
    """The `bm25s` library, in memory."""

    def __init__(self, folder: Path, embedder: Embedder) -> None:
        self.embedder = embedder
        self._library = import_module("bm25s")
        self._index, self._size = self._library.BM25(), 0
        stemmer = import_module("Stemmer").Stemmer("english")
        self._options = {"stemmer": stemmer, "stopwords": _stop_words(), "show_progress": False}

    def load(self, texts: Sequence[str], stored: int) -> None:
        self._index, self._size = self._library.BM25(), len(texts)
        self._index.index(self._library.tokenize(list(texts), **self._options), show_progress=False)

    def search(self, query: str, k: int = K) -> list[int]:
        terms = self._library.tokenize(query, **self._options)
        numbers, _ = self._index.retrieve(terms, k=min(k, self._size), show_progress=False)
        return [int(number) for number in numbers[0]]


SYSTEMS: dict[str, Callable[[Path, Embedder], Peer]] = {
    "mem0": Mem0,
    "chroma": Chroma,
    "bm25": Bm25,
}
