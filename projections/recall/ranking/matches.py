"""Ranks an index's documents for a question."""

from collections.abc import Iterator, Sequence
from datetime import datetime, tzinfo
from heapq import merge
from typing import NamedTuple

import numpy as np

from mnemolog.domain.language.spans import Span
from mnemolog.projections.recall.ranking.first_pass import FirstPass, first_pass
from mnemolog.projections.recall.ranking.question import Question
from mnemolog.projections.recall.ranking.relevance import Relevance
from mnemolog.projections.recall.ranking.shortlist import (
    SEEDS,
    Crowds,
    Sessions,
    Shortlist,
    around,
    best_of_crowds,
)
from mnemolog.projections.recall.ranking.signals import signals
from mnemolog.projections.recall.ranking.visible import VisibleCorpus
from mnemolog.projections.recall.ranking.weights import WITH_VECTORS, WORDS_ALONE
from mnemolog.projections.state.index.arrays import Array
from mnemolog.projections.state.index.document import local_day
from mnemolog.projections.state.index.search_index import SearchIndex

_WIDENING = 4
_LEAST_WEIGHT = 0.01
# What the rest of a long message counts for, against a question within it.
_BESIDE_A_QUESTION = 0.7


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


def rank(
    index: SearchIndex,
    question: Question,
    *,
    visible: Array,
    now: datetime,
    zone: tzinfo,
    crowds: Sequence[Crowds] = (),
) -> Iterator[Match]:
    """The visible documents, best first, scored exactly as if the others had never been added.

    Matches are worked out as they are taken, and their order is the same however many are.
    """
    scope = VisibleCorpus(index.corpus, visible)
    if not scope.docs.any():
        return iter(())
    today = local_day(now, zone)
    passes = [first_pass(index.vectors, question, part, scope, today) for part in question.parts]
    if len(passes) == 1:
        return _matches(passes[0], crowds)
    weights = [_BESIDE_A_QUESTION] + [
        1.0 if part.asks else _BESIDE_A_QUESTION for part in question.parts[1:]
    ]
    pairs = zip(passes, weights, strict=True)
    return _merged([_by_relevance(_matches(each, crowds), weight) for each, weight in pairs])


def _matches(evidence: FirstPass, crowds: Sequence[Crowds]) -> Iterator[Match]:
    """The shortlist by its signals, and then all the rest by the first pass."""
    promise = evidence.promise()
    seeds = best_of_crowds(promise, SEEDS, crowds)
    if not len(seeds):
        return
    found = around(evidence, seeds)
    weights = WITH_VECTORS if evidence.meaning else WORDS_ALONE
    values = signals(found)
    table = np.array(list(values.values()), np.float64) * [[weights[name]] for name in values]
    scores = table.sum(axis=0)
    ranked = best_of_crowds(scores, len(scores), [each.among(found.docs) for each in crowds])
    relevance = Relevance(found, ranked)
    yield from _as_matches(found, ranked, list(values), table, relevance)

    lowest = scores[ranked].min(initial=1) / promise[seeds].max()
    promise, widened = evidence.promise(), [each.widened() for each in crowds]
    given, count = found.docs[ranked], SEEDS
    while True:
        count *= _WIDENING
        seeds = best_of_crowds(promise, count, widened)
        docs = seeds[~np.isin(seeds, given)]
        if len(docs):
            rest = Shortlist(evidence, Sessions(evidence.scope, docs), docs)
            table = lowest * promise[docs][None].astype(np.float64)
            yield from _as_matches(rest, np.arange(len(docs)), ["first_pass"], table, relevance)
        if len(seeds) < count:
            return
        given = np.concatenate([given, docs])


def _as_matches(
    found: Shortlist, rows: Array, names: list[str], table: Array, relevance: Relevance
) -> Iterator[Match]:
    """`table` has a row for each named signal, and a column for each document."""
    corpus, passages = found.evidence.scope.corpus, found.passages[rows]
    values, verdicts = relevance.of(found)
    starts, ends = corpus["start"].take(passages), corpus["end"].take(passages)
    columns = rows, found.docs[rows], starts, ends, values[rows], verdicts[rows]
    for row, doc, start, end, value, relevant in zip(*(c.tolist() for c in columns), strict=True):
        why = {name: term for name, term in zip(names, table[:, row].tolist(), strict=True) if term}
        yield Match(doc, sum(why.values()), why, (start, end), value, relevant)


def _merged(rankings: list[Iterator[Match]]) -> Iterator[Match]:
    """Each document once, by the part that it answers best."""
    seen = set()
    for match in merge(*rankings, key=lambda match: -match.score):
        if match.doc not in seen:
            seen.add(match.doc)
            yield match


def _by_relevance(ranking: Iterator[Match], weight: float) -> Iterator[Match]:
    """Scores of two parts do not compare, so each part's best scores its relevance."""
    scale = 0.0
    for match in ranking:
        scale = scale or weight * max(match.relevance, _LEAST_WEIGHT) / match.score
        why = {name: term * scale for name, term in match.why.items()}
        yield match._replace(score=sum(why.values()), why=why)
