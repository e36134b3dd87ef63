"""Weighs a shortlist's signals and puts it in order."""

import numpy as np

from mnemolog.projections.search.arrays import best
from mnemolog.projections.search.match import Match
from mnemolog.projections.search.relevance import relevance
from mnemolog.projections.search.shortlist import Shortlist
from mnemolog.projections.search.signals import signals
from mnemolog.projections.search.weights import CHOSEN, WITH_VECTORS, WORDS_ALONE


def matches(found: Shortlist, limit: int) -> list[Match]:
    weights = CHOSEN | (WITH_VECTORS if found.evidence.meaning else WORDS_ALONE)
    terms = {
        name: weights[name] * value for name, value in signals(found).items() if name in weights
    }
    table = np.array(list(terms.values()), np.float64)
    chosen = best(table.sum(axis=0), limit)
    whys = [
        {name: value for name, value in zip(terms, column, strict=True) if value}
        for column in table[:, chosen].T.tolist()
    ]
    corpus, passages = found.evidence.scope.corpus, found.passages[chosen]
    spans = zip(corpus["start"][passages].tolist(), corpus["end"][passages].tolist(), strict=True)
    relevances, verdicts = (values[chosen].tolist() for values in relevance(found))
    rows = zip(found.docs[chosen].tolist(), whys, spans, relevances, verdicts, strict=True)
    return [Match(doc, sum(why.values()), why, *rest) for doc, why, *rest in rows]
