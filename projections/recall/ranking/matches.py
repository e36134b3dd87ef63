"""Ranks an index's documents for a query."""

from collections.abc import Sequence
from datetime import datetime, tzinfo
from typing import NamedTuple

import numpy as np

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.language.spans import Span
from mnemolog.projections.recall.ranking.first_pass import gather
from mnemolog.projections.recall.ranking.query import VisibleCorpus, in_first_person, read_query
from mnemolog.projections.recall.ranking.relevance import LEADERS, relevance
from mnemolog.projections.recall.ranking.shortlist import (
    Crowds,
    Shortlist,
    best_of_crowds,
    shortlist,
)
from mnemolog.projections.recall.ranking.signals import signals
from mnemolog.projections.recall.ranking.weights import CHOSEN, WITH_VECTORS, WORDS_ALONE
from mnemolog.projections.state.index.arrays import Array
from mnemolog.projections.state.index.document import local_day
from mnemolog.projections.state.index.search_index import SearchIndex

# One ranked document.


class Match(NamedTuple):
    doc: int
    score: float
    """The sum of `why`. It orders the matches of one query and means nothing beyond that."""
    why: dict[str, float]
    span: Span
    """The passage that matches best."""
    relevance: float
    """From 0 to 1, comparable between queries and between indexes."""
    relevant: bool
    """Whether the document has enough to do with the query to go into a prompt."""


# Weighs a shortlist's signals and puts it in order.


def matches(found: Shortlist, limit: int, crowds: Sequence[Crowds] = ()) -> list[Match]:
    weights = CHOSEN | (WITH_VECTORS if found.evidence.meaning else WORDS_ALONE)
    values = signals(found)
    table = np.array(list(values.values()), np.float64) * [[weights[name]] for name in values]
    shortlisted = [each.among(found.docs) for each in crowds]
    ranked = best_of_crowds(table.sum(axis=0), max(limit, LEADERS), shortlisted)
    relevances, verdicts = (column.tolist() for column in relevance(found, ranked))
    rows = ranked[:limit]
    corpus, passages = found.evidence.scope.corpus, found.passages[rows]
    spans = zip(corpus["start"][passages].tolist(), corpus["end"][passages].tolist(), strict=True)
    whys = [
        {name: term for name, term in zip(values, terms, strict=True) if term}
        for terms in table[:, rows].T.tolist()
    ]
    columns = zip(found.docs[rows].tolist(), whys, spans, relevances, verdicts, strict=False)
    return [
        Match(doc, sum(why.values()), why, span, value, relevant)
        for doc, why, span, value, relevant in columns
    ]


def rank(
    index: SearchIndex,
    query: str,
    *,
    vector: Array | None,
    visible: Array,
    now: datetime,
    zone: tzinfo,
    limit: int,
    crowds: Sequence[Crowds] = (),
) -> list[Match]:
    """The best visible documents, scored exactly as if the others had never been added."""
    found = shortlist_for(
        index,
        query,
        vector=vector,
        visible=visible,
        now=now,
        zone=zone,
        at_least=limit,
        crowds=crowds,
    )
    return matches(found, limit, crowds) if found and limit > 0 else []


def shortlist_for(
    index: SearchIndex,
    query: str,
    *,
    vector: Array | None,
    visible: Array,
    now: datetime,
    zone: tzinfo,
    at_least: int = 0,
    crowds: Sequence[Crowds] = (),
) -> Shortlist | None:
    """The documents that `rank` looks at closely, with the evidence for each."""
    scope, direction = _scope(index, visible), index.vectors.direction(vector)
    if not scope.docs.any():
        return None
    asked = read_query(query, scope, local_day(now, zone))
    return shortlist(gather(asked, scope, index.vectors, direction), at_least, crowds)


def wording_to_embed(index: SearchIndex, query: str, *, visible: Array) -> str:
    """The query as it is best embedded: a speaker that it names becomes "I".

    People do not say their own name, so with it the vector is nearest to greetings.
    """
    return in_first_person(query, _scope(index, visible))


def _scope(index: SearchIndex, visible: Array) -> VisibleCorpus:
    mask = np.asarray(visible, bool)
    if mask.shape != (len(index),):
        raise InvalidInput(f"`visible` has shape {mask.shape} for {len(index)} documents")
    return VisibleCorpus(index.corpus, mask)
