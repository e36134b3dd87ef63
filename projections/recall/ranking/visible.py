"""The part of a corpus that one query may see. Every statistic of ranking comes from here."""

import numpy as np

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.lazy import lazy_property
from mnemolog.projections.state.index.arrays import Array, first_highest
from mnemolog.projections.state.index.corpus import Corpus


class VisibleCorpus:
    def __init__(self, corpus: Corpus, docs: Array) -> None:
        if docs.shape != (len(corpus),):
            raise InvalidInput(f"The mask has shape {docs.shape} for {len(corpus)} documents")
        self.corpus = corpus
        self.docs = docs
        """Whether each document is visible."""
        self._split = corpus.passage_count > len(corpus)

    @lazy_property
    def passages(self) -> Array:
        """Whether each passage is visible."""
        return self.docs.take(self.corpus["doc"]) if self._split else self.docs

    @lazy_property
    def passage_count(self) -> int:
        return int(np.count_nonzero(self.passages))

    @lazy_property
    def mean_length(self) -> float:
        total = int((self.corpus["length"] * self.passages).sum(dtype=np.int64))
        return max(total / self.passage_count, 1.0)

    def best_of_passages(self, values: Array) -> Array:
        """For each document, the highest value among its passages."""
        if not self._split:
            return values
        highest = values.take(self.corpus["first_passage"][:-1])
        np.maximum.at(highest, self.corpus["doc"], values)
        return highest

    def best_within(self, values: Array, docs: Array) -> Array:
        """The same, for these documents only."""
        if not self._split:
            return values.take(docs)
        rows, offsets = self.corpus.passages_of(docs)
        return np.maximum.reduceat(values.take(rows), offsets)

    def best_passages(self, scores: Array, docs: Array) -> Array:
        """For these documents, the first of the passages with the highest score."""
        if not self._split:
            return docs
        rows, offsets = self.corpus.passages_of(docs)
        return rows.take(first_highest(scores.take(rows), offsets))

    def spoken_by(self, actors: list[int]) -> Array:
        """Whether each document is visible and by one of these actors."""
        column = self.corpus["actor"]
        spoken: Array = column == actors[0] if len(actors) == 1 else np.isin(column, actors)
        spoken &= self.docs
        return spoken
