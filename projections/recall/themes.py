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
    for seed in _seeds(is_free):
        docs = _around(threads, seed, is_free, bar, fewest) if is_free[seed] else []
        if len(docs) >= fewest and (words := _words(threads, docs)):
            is_free[docs] = False
            members = sorted(candidates[doc] for doc in docs)
            yield Theme(tuple(members), words)


def _seeds(is_free: np.ndarray) -> Iterator[int]:
    """The latest free documents, each once. Earlier ones move up as the caller takes these."""
    is_tried = np.zeros_like(is_free)
    while seeds := [doc for doc in is_free.nonzero()[0][-_MOST_SEEDS:] if not is_tried[doc]]:
        is_tried[seeds] = True
        yield from map(int, seeds)


def _around(threads: Threads, seed: int, among: np.ndarray, bar: float, fewest: int) -> list[int]:
    """The seed, and those of its neighbours that are also near each other."""
    near = threads.near([seed], among)
    nearness = near.total[0] * (among[near.turns] & (near.turns != seed))
    best = np.argsort(-nearness, kind="stable")[: MAX_MEMBERS - 1]
    docs = [seed, *near.turns[best[nearness[best] >= bar]].tolist()]
    if len(docs) < fewest:
        return docs
    among_them = threads.near(docs, np.zeros_like(among), also=docs)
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
