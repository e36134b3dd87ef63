"""Ranks by words and meaning."""

import numpy as np

from mnemolog.projections.search.arrays import Array, best, runs
from mnemolog.projections.search.corpus import Corpus
from mnemolog.projections.search.lexicon import STOP_WORDS
from mnemolog.projections.search.match import Match
from mnemolog.projections.search.vectors import Vectors, cosines
from mnemolog.projections.search.words import fold, stem, words


def rank(
    corpus: Corpus,
    vectors: Vectors,
    query: str,
    direction: Array | None,
    visible: Array,
    today: int,
    limit: int,
) -> list[Match]:
    seen = visible[corpus["doc"]]
    share, cosine, total = np.zeros(len(seen)), np.zeros(len(seen)), 0.0
    for term in dict.fromkeys(stem(w) for w in words(fold(query)) if w not in STOP_WORDS):
        held = runs(corpus.occurrences(term))[0]
        held = held[seen[held]]
        idf = float(np.log((seen.sum() + 1) / (len(held) + 0.5)))
        share[held] += idf
        total += idf
    share /= total or 1
    if direction is not None:
        cosine = cosines(vectors.rows[: len(seen)], vectors.inverse[: len(seen)], direction)
        cosine = np.maximum(cosine, 1e-6) * seen
    found: dict[int, Match] = {}
    for row in best(share + cosine, 8 * limit):
        why = {"words": float(share[row]), "meaning": float(cosine[row])}
        doc, span = int(corpus["doc"][row]), (int(corpus["start"][row]), int(corpus["end"][row]))
        top = min(1.0, max(why.values()))
        relevant = why["words"] > 0.15 or top > 0.28
        found.setdefault(doc, Match(doc, sum(why.values()), why, span, top, relevant))
    return list(found.values())[:limit]
