"""Ranks what several spaces offer on one scale, and fits it into one budget."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from heapq import merge
from typing import NamedTuple

from mnemolog.domain.results.recalls import Hit
from mnemolog.projections.recall.packer import (
    Admitted,
    Packer,
    finished,
    with_room_for_shortfall,
    would_mislead,
)
from mnemolog.projections.recall.profile import widened

_DIGITS = 6


class Offer(NamedTuple):
    """What one space would put into a prompt that it had to itself."""

    entries: Sequence[Admitted]
    hits: Sequence[Hit]
    packer: Packer


class Choice(NamedTuple):
    """What is taken of all the offers."""

    hits: list[Hit]
    admitted: list[Admitted]


def on_shared_scale(hits: Sequence[Hit]) -> list[Hit]:
    """A space's hits, with scores from 0 to 1 that compare with those of any other space.

    A space's own scores are shares of its best match, however poor that is. Relevance is on one
    scale everywhere, but is a worse guide to the order. So the order stays, and the first hit
    scores the highest relevance among them, the second hit the next highest, and so on.
    """
    ordered = sorted(hits, key=lambda hit: not hit.relevant)
    by_relevance = sorted(hits, key=lambda hit: (not hit.relevant, -(hit.relevance or 0)))
    scaled = []
    for hit, peer in zip(ordered, by_relevance, strict=True):
        score = peer.relevance or 0.0
        why = {**hit.why, "among spaces": round(score - hit.score, _DIGITS)}
        scaled.append(replace(hit, score=score, why=why))
    return scaled


def choose(
    offers: Sequence[Offer], k: int, most_entries: int, entries_budget: int | None
) -> Choice:
    """The profiles' best entries within `entries_budget`, then the best `k` hits in the rest."""
    found = best_first(offer.hits for offer in offers)[:k]
    entries = _best_entries(offers, most_entries, entries_budget)
    shown = {each.hit.memory.id for each in entries}
    others = [hit for hit in found if hit.memory.id not in shown]
    # Each space writes its own blocks, since it has its own time zone.
    packers = {hit.record_id: offer.packer for offer in offers for hit in offer.hits}
    packers |= {each.hit.record_id: offer.packer for offer in offers for each in offer.entries}
    hits = [each.hit for each in entries] + others
    for offer in offers:
        entries = widened(entries, offer.hits, offer.packer)
    waiting = [hit for hit in others if hit.relevant]

    def pack(budget: int | None) -> list[Admitted]:
        def packer_of(hit: Hit) -> Packer:
            return packers[hit.record_id]._replace(budget=budget)

        admitted = entries
        for hit in waiting:
            if not would_mislead(hit, waiting, admitted):
                admitted = packer_of(hit).pack([hit], admitted, is_last=hit is waiting[-1])
        return finished(admitted, packer_of)

    return Choice(hits, with_room_for_shortfall(pack, hits, k, offers[0].packer))


def best_first(rankings: Iterable[Sequence[Hit]]) -> list[Hit]:
    """Each space's hits keep their order."""
    relevant_first = [sorted(hits, key=lambda hit: not hit.relevant) for hits in rankings]
    return list(merge(*relevant_first, key=lambda hit: (not hit.relevant, -hit.score)))


def _best_entries(offers: Sequence[Offer], most: int, budget: int | None) -> list[Admitted]:
    """All the pinned ones that fit, and `most` others."""
    packer = offers[0].packer
    waiting = [entry for offer in offers for entry in offer.entries]
    waiting.sort(key=lambda entry: (entry.hit.profile != "pinned", -entry.hit.score))
    entries: list[Admitted] = []
    used = 0
    for entry in waiting:
        is_pinned, cost = entry.hit.profile == "pinned", packer.cost(entry)
        fits = budget is None or used + cost <= budget
        if fits and (is_pinned or most > 0):
            entries.append(entry)
            used += cost
            most -= not is_pinned
    return packer.trim(entries)
