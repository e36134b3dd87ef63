"""The index of one space."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from copy import copy
from datetime import datetime, tzinfo
from itertools import islice
from typing import Self

import numpy as np

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.language.parse import Parse
from mnemolog.projections.state.index import corpus
from mnemolog.projections.state.index.arrays import Array
from mnemolog.projections.state.index.corpus import Corpus
from mnemolog.projections.state.index.document import local_day, read_document
from mnemolog.projections.state.index.vectors import Vectors

# Loading in batches keeps the copies small enough for the processor's cache.
_LOAD_BATCH = 2048


class SearchIndex:
    """Documents are numbered from 0. Search a `frozen` copy while this one is added to."""

    def __init__(self) -> None:
        self.corpus = Corpus()
        self.vectors = Vectors()
        self._missing: set[int] = set()

    def __len__(self) -> int:
        return len(self.corpus)

    @property
    def dimension(self) -> int | None:
        return self.vectors.dimension

    def add(
        self,
        text: str,
        *,
        actor: str | None,
        session: str | None,
        at: datetime,
        source: str,
        zone: tzinfo,
    ) -> int:
        """Index a text, reading its relative dates from `at` in `zone`, and give its number."""
        document = read_document(Parse(text), local_day(at, zone), source)
        self.corpus.add(document, actor, session)
        self.publish()
        return len(self) - 1

    def publish(self) -> None:
        """Finish indexing the documents that were added to the corpus."""
        first = len(self)
        self.corpus.publish()
        self.vectors.reserve(self.corpus.passage_count)
        self._missing.update(range(first, len(self)))

    def frozen(self) -> Self:
        """The index so far, which can be searched while documents and vectors are added."""
        twin = copy(self)
        twin.corpus = self.corpus.frozen()
        return twin

    def remove(self, docs: Sequence[int]) -> None:
        """Take out all that these documents said. They must never be visible again."""
        self.vectors.blank(*self._passages_of(docs))
        self.corpus.remove(docs)
        self._missing.difference_update(docs)

    def compacted(self) -> "SearchIndex":
        """The same index without the removed documents, and so with the others numbered anew."""
        kept = corpus.kept_documents(self.corpus)
        smaller = SearchIndex.load(self.dump())
        smaller.vectors = self.vectors.only(kept[self.corpus["doc"]])
        smaller._missing = set((np.cumsum(kept) - 1)[self.missing_vectors()].tolist())
        return smaller

    def size(self) -> int:
        """Roughly the bytes that it holds."""
        columns = sum(column.values.nbytes for column in self.corpus.columns.values())
        vectors = self.corpus.passage_count * ((self.dimension or 0) + 8)
        return columns + self.corpus["tokens"].nbytes + 350 * len(self.corpus.postings) + vectors

    def set_vectors(self, doc: int, blob: bytes) -> None:
        """Give a document its packed vectors, one for each of its `passages`."""
        self.load_vectors([(doc, blob)])

    def load_vectors(self, pairs: Iterable[tuple[int, bytes]]) -> None:
        remaining = iter(pairs)
        while batch := list(islice(remaining, _LOAD_BATCH)):
            docs, blobs = zip(*batch, strict=True)
            self.vectors.put(*self._passages_of(docs), blobs, self.corpus.passage_count)
            self._missing.difference_update(docs)
        if not self._missing:
            self._missing.clear()  # An emptied set keeps its table, and walks it when read.

    def clear_vectors(self) -> None:
        self.vectors = Vectors()
        self._missing = set(range(len(self))) - self.corpus.removed

    def missing_vectors(self) -> list[int]:
        missing = sorted(self._missing)
        return missing[: bisect_left(missing, len(self))]

    def similarities(self, docs: Sequence[int]) -> Array:
        """The cosine of every pair, or 0 unless each of the two is one passage with a vector."""
        starts, ends = self._passages_of(docs)
        embedded = np.array([doc not in self._missing for doc in docs], bool)
        comparable = embedded & (ends - starts == 1)
        if not comparable.any():
            return np.zeros((len(docs), len(docs)))
        cosines: Array = np.clip(self.vectors.pairwise(starts), -1, 1)
        cosines *= np.outer(comparable, comparable)
        return cosines

    def dump(self) -> bytes:
        """Everything but the vectors."""
        return corpus.dump(self.corpus)

    @classmethod
    def load(cls, data: bytes) -> Self:
        """The index that gave this dump. Raises `StorageError` if it cannot be read."""
        index = cls()
        index.corpus = corpus.load(data)
        index.clear_vectors()
        return index

    def _passages_of(self, docs: Sequence[int]) -> tuple[Array, Array]:
        numbers = np.asarray(docs, np.intp)
        if len(numbers) and not 0 <= numbers.min() <= numbers.max() < len(self):
            raise InvalidInput(f"A document number is outside this index of {len(self)}")
        first = self.corpus["first_passage"]
        return first[numbers], first[numbers + 1]
