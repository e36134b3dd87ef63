"""Which exchanges are likeliest to have the last word on what a query asks about?

It takes two steps. Each exchange near the best matches gets a chance of being on the subject. Its
*promise* is then the log of those odds, less so much for each later exchange that may be on the
subject too. So a strong match gives way to a likely later statement, but not to mere recency.
"""

from typing import NamedTuple

import numpy as np

from mnemolog.domain.ports import VectorHead
from mnemolog.projections.recall.ranking.weights import SUBJECT_WITH_VECTORS, SUBJECT_WORDS_ALONE
from mnemolog.projections.recall.threads import ONE_THREAD, Threads
from mnemolog.projections.state.index.arrays import Array
from mnemolog.projections.state.index.document import ENDS_ASKING, IS_TRUSTED

_LEADERS = 5
_FOR_A_MATCH = 0.3
"""Leaders are chosen by their cosine with the query, and so much of their share of the score."""
_LEADERS_FADE = 5.0
"""A leader counts for e times less with each fifth of a cosine that it lies behind the first."""
_PER_LATER_STATEMENT = -2.5
_FOR_GOING_ON = 1.5
_BROUGHT_FROM = 0.45
"""An exchange's tie to a leader and its cosine with the query, together."""
_LEAST_CHANCE = 0.004
_MOST_MEMBERS = 20
_EVEN = 0.5
"""The chance of being lasting that an embedder without heads is taken to give."""


class Found(NamedTuple):
    """An exchange that the search found."""

    turn: int
    score: float
    relevant: bool


class Subject(NamedTuple):
    """The exchanges around the best matches. Arrays have a column for each, oldest first."""

    turns: Array
    leaders: list[int]
    nearness: Array
    """With a row for each leader."""
    ties: Array
    """The same where the leader may bring the exchange, and less the weaker the leader is."""
    is_match: Array
    signals: dict[str, Array]


class Member(NamedTuple):
    """An exchange that is worth showing."""

    turn: int
    chance: float
    """Of being on the subject."""
    through: int
    """Itself if it is a match, or else the leader that brings it."""
    goes_on_from: int | None
    """The first leader, if this one is later in its thread."""


def subject_of(
    threads: Threads, found: list[Found], query: Array | None, lasting: VectorHead | None
) -> Subject:
    """`found` has the relevant exchanges first, and at least one."""
    matched = [each.turn for each in found]
    relevant = np.array([each.turn for each in found if each.relevant])
    shares = np.array([each.score for each in found]) / (found[0].score or 1)
    fit = threads.bearing(relevant, query) + _FOR_A_MATCH * shares[: len(relevant)]
    leading = np.argsort(-fit, kind="stable")[:_LEADERS]
    leaders = relevant[leading].tolist()
    first = min(leaders, key=threads.order)
    near = threads.near(leaders, threads.said_after(first), query, also=matched)
    turns, nearness, own = near.turns, near.total, near.places(leaders)

    traits = threads.scope.view.documents.index.corpus["traits"].take(turns)
    is_trusted, places = traits & IS_TRUSTED > 0, np.arange(len(turns))
    may_bring = (places > own[:, None]) & (is_trusted | ~is_trusted[own, None])
    weights = np.exp(_LEADERS_FADE * (fit[leading] - fit[leading[0]]))[:, None]
    ties = nearness * may_bring * weights
    others = weights * (places != own[:, None])
    others /= others.sum(axis=0) + weights[-1] / _LEADERS

    rank, is_match = np.zeros(len(turns)), np.zeros(len(turns), bool)
    rank[near.places(matched)] = np.arange(1, len(matched) + 1) ** -0.5
    is_match[near.places(relevant.tolist())] = True
    signals = {
        "any": np.ones(len(turns)),
        "rank": rank,
        "words_with_leaders": (near.words * others).sum(axis=0),
        "asks": traits & ENDS_ASKING > 0,
    }
    if threads.with_vectors:
        signals["meaning"] = bearing = threads.bearing(turns, query)
        signals["best_meaning"] = np.full(len(turns), bearing.max())
        signals["meaning_with_leaders"] = (near.meaning * others).sum(axis=0)
        if lasting:
            signals["lasting"] = threads.chances(turns, lasting) - _EVEN
    return Subject(turns, leaders, nearness, ties, is_match, signals)


def promising(subject: Subject, *, with_vectors: bool) -> list[Member]:
    """The most promising first."""
    weights = SUBJECT_WITH_VECTORS if with_vectors else SUBJECT_WORDS_ALONE
    odds = np.sum([weights[name] * values for name, values in subject.signals.items()], axis=0)
    chances, tie = 1 / (1 + np.exp(-odds)), subject.ties.max(axis=0)
    is_near = (tie > 0) & (tie + subject.signals.get("meaning", 0) >= _BROUGHT_FROM)
    is_member = subject.is_match | (is_near & (chances >= _LEAST_CHANCE))
    chances *= is_member
    later = np.cumsum(chances[::-1])[::-1] - chances
    promise = odds + _PER_LATER_STATEMENT * later + _FOR_GOING_ON * tie

    places, chosen = is_member.nonzero()[0], []
    for place in places[np.argsort(-promise[places], kind="stable")][:_MOST_MEMBERS].tolist():
        turn, ties = int(subject.turns[place]), subject.ties[:, place]
        through = turn if subject.is_match[place] else subject.leaders[ties.argmax()]
        goes_on_from = subject.leaders[0] if ties[0] >= ONE_THREAD else None
        chosen.append(Member(turn, float(chances[place]), through, goes_on_from))
    return chosen


def first_of_threads(subject: Subject, chosen: list[Member]) -> dict[int, int]:
    """For each turn that has a thread, its leader: the first that it is near, earlier or later."""
    firsts: dict[int, int] = {}
    for leader, row in zip(subject.leaders, subject.nearness, strict=True):
        first = firsts.setdefault(leader, leader)
        firsts = dict.fromkeys(subject.turns[row >= ONE_THREAD].tolist(), first) | firsts
    for member in chosen:
        if member.through != member.turn:
            firsts.setdefault(member.turn, firsts[member.through])
    return firsts
