"""Cuts records into groups that each have one subject, for `reflect`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from mnemolog.domain.language.terms import search_form, stem
from mnemolog.domain.language.words import content_words
from mnemolog.domain.memory.junk import CHATTER
from mnemolog.domain.reflection.quotations import (
    MAX_THEME_WORDS,
    MAX_WORD_CHARS,
    without_closing_note,
)
from mnemolog.projections.recall.threads import Threads

MAX_MEMBERS = 12
_MOST_SEEDS = 1000
_ONE_GROUP = 0.7
"""The mean nearness to the others that a member needs. It is more than a prompt asks for."""
_ONE_GROUP_IN_A_HANDFUL = 0.35
"""By words alone, among so few records that sharing one word is no accident."""
_HANDFUL = 30
_BROADER = 0.8
"""The share of that nearness which will do between insights."""


class Theme(NamedTuple):
    """Records on one subject, by position, and the words that most of them have."""

    members: tuple[int, ...]
    words: tuple[str, ...]


def themes(
    threads: Threads, candidates: Mapping[int, int], *, of_insights: bool
) -> Iterator[Theme]:
    """A candidate is in one theme at most. Only the latest start one, but any may join it.

    Args:
        threads: Of the whole space.
        candidates: For the document that stands for each candidate, the candidate's position.
        of_insights: Whether they are insights, of which two make a theme. It takes three records.
    """
    is_a_handful = not threads.with_vectors and threads.scope.mask.sum() <= _HANDFUL
    bar = (_ONE_GROUP_IN_A_HANDFUL if is_a_handful else _ONE_GROUP) * _BROADER**of_insights
    fewest = 2 if of_insights else 3
    is_free = np.zeros_like(threads.scope.mask)
    is_free[list(candidates)] = True
    is_tried = np.zeros_like(is_free)
    failed: dict[int, list[int]] = {}
    """The seeds that had enough neighbours and yet made no theme, with those neighbours."""
    while True:
        # Earlier documents move up as themes take the latest.
        latest = is_free.nonzero()[0][-_MOST_SEEDS:]
        seeds = latest[~is_tried[latest]].tolist()
        # A theme may show among what is left once another has taken a neighbour.
        seeds = seeds or [doc for doc in sorted(failed) if not is_free[failed[doc]].all()]
        if not seeds:
            return
        is_tried[seeds] = True
        for seed in seeds:
            failed.pop(seed, None)
            around = _around(threads, seed, is_free, bar) if is_free[seed] else []
            if len(around) < fewest:
                continue
            docs = _near_each_other(threads, around, bar)
            if len(docs) >= fewest and (words := _words(threads, docs)):
                is_free[docs] = False
                yield Theme(tuple(sorted(candidates[doc] for doc in docs)), words)
            else:
                failed[seed] = around


def _around(threads: Threads, seed: int, among: np.ndarray, bar: float) -> list[int]:
    """The seed and its neighbours, the nearest first."""
    near = threads.near([seed], among)
    nearness = near.total[0] * (among[near.turns] & (near.turns != seed))
    best = np.argsort(-nearness, kind="stable")[: MAX_MEMBERS - 1]
    return [seed, *near.turns[best[nearness[best] >= bar]].tolist()]


def _near_each_other(threads: Threads, docs: list[int], bar: float) -> list[int]:
    among_them = threads.near(docs, np.zeros_like(threads.scope.mask), also=docs)
    table = among_them.total[:, among_them.places(docs)]
    kept = [0]
    for place in range(1, len(docs)):
        # Two that have nothing in common are no group, however near each is to the seed.
        if table[place, kept].mean() >= bar and table[place, kept].min() >= bar / 2:
            kept.append(place)
    return [docs[place] for place in kept]


def _words(threads: Threads, docs: list[int]) -> tuple[str, ...]:
    """Those that most members have, the rarest first."""
    forms: dict[str, str] = {}
    counts = Counter[str]()
    for doc in docs:
        said = content_words(without_closing_note(threads.record(doc).text))
        own = {stem(search_form(word)): word for word in said if _is_topical(word)}
        counts.update(own.keys())
        forms = own | forms
    shared = [term for term, count in counts.items() if 2 * count > len(docs)]
    rarities = dict(zip(shared, threads.rarities(shared) ** 0.5, strict=True))
    best = sorted(shared, key=lambda term: (-counts[term] * rarities[term], term))
    return tuple(forms[term] for term in best[:MAX_THEME_WORDS])


def _is_topical(word: str) -> bool:
    is_a_word = 1 < len(word) <= MAX_WORD_CHARS and not word.isdigit() and "'" not in word
    return is_a_word and word not in CHATTER
