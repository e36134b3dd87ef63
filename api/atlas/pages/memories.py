"""Memories by stage, and one memory's arithmetic and history."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from itertools import pairwise
from typing import Any

from mnemolog.api.atlas.address import counted, sliced
from mnemolog.api.atlas.charts import formula_bar, recency, timeline_chart
from mnemolog.api.atlas.visit import Content, Visit
from mnemolog.domain.errors import EmbedderError, InvalidInput, NotFound
from mnemolog.domain.memory.confidence import STAGES
from mnemolog.domain.results.links import Link
from mnemolog.domain.results.memories import Memory, Point
from mnemolog.domain.results.recalls import Hits
from mnemolog.domain.results.records import Change
from mnemolog.domain.work.items import Item

_RELATED = 10
_BEHIND_AN_OCCURRENCE = 12


def memories(visit: Visit) -> Content:
    address, view = visit.address, visit.view
    stage: Any = address.get("stage")
    if stage not in (None, *STAGES):
        raise InvalidInput(f"stage: give one of {', '.join(STAGES)}")
    words = address.get("q")
    listing = partial(view.memories, stage=stage, containing=words, count_all=True)
    page, found = counted(
        address, listing, lambda rows: rows.stages[stage] if stage else sum(rows.stages.values())
    )
    return {"stages": found.stages, "page": page, "hits": _ranked(visit, words) if words else None}


def _ranked(visit: Visit, words: str) -> Hits:
    """Atlas may be opened without the store's embedder. The plain listing serves all the same."""
    try:
        recall = visit.view.preview_recall(words, session=visit.address.get("session"))
    except EmbedderError as error:
        return Hits(notices=[str(error)])
    return Hits(recall.hits, recall.notices)


def memory(visit: Visit) -> Content:
    """A memory that no longer counts still has its history and its chart."""
    asked = visit.address.required("id")
    id, changes = _version_then(visit, asked)
    found = visit.memory(id)
    points = visit.view.timeline(id)
    content: Content = {
        "id": id,
        "is_earlier_version": id != asked,
        "memory": found,
        "chart": timeline_chart(points, visit.now),
        "just_before": _just_before(points),
        "linked": _links(visit, id),
        "history": sliced(visit.address, changes[::-1]),
    }
    return content | (_arithmetic(visit, found) if found else {})


def _just_before(points: list[Point]) -> dict[tuple[datetime, int | None], dict[str, object]]:
    """For each point, the time control's fields that show the memory as the one before left it.

    Only the position tells apart two events of one instant. Elsewhere the clock does it, since
    imported history need not be recorded in the order in which it happened.
    """
    found: dict[tuple[datetime, int | None], dict[str, object]] = {}
    for earlier, point in pairwise(points):
        if earlier.at == point.at and point.position:
            found[point.at, point.position] = {"known": point.position - 1, "now": point.at}
        else:
            found[point.at, point.position] = {"now": point.at - timedelta.resolution}
    return found


def _links(visit: Visit, id: str) -> list[Link]:
    try:
        return visit.view.links(id)
    except NotFound:
        # A pattern has no records to link.
        return []


def _version_then(visit: Visit, id: str) -> tuple[str, list[Change]]:
    """Before a record was made, its id stands for its earlier twins, or for what it corrected."""
    try:
        return id, visit.view.history(id)
    except NotFound:
        if not visit.address.is_past:
            raise
        for earlier in _earlier_ids(visit.space.history(id)):
            with suppress(NotFound):
                return earlier, visit.view.history(earlier)
        raise


def _earlier_ids(history: list[Change]) -> Iterator[str]:
    for change in reversed(history):
        if change.kind in ("stated", "corrected"):
            yield from filter(None, (change.record_id, change.previous_id))


def _arithmetic(visit: Visit, memory: Memory) -> Content:
    settings = visit.view.policy().settings(memory.rule)
    return {
        "explanation": memory.explain(),
        "bar": formula_bar(memory),
        "settings": settings,
        "recency": recency(visit.now - memory.latest, settings, counts=bool(memory.occurrences)),
        "related": [each for id in memory.related[:_RELATED] if (each := visit.memory(id))],
        **_evidence(visit, memory),
    }


def _evidence(visit: Visit, memory: Memory) -> Content:
    """`whole` is the number of the one occurrence that lists all that is behind it."""
    newest = sorted(memory.evidence, key=lambda each: each.at, reverse=True)
    items: defaultdict[str, list[Item]] = defaultdict(list)
    if not memory.record_ids:
        for item in visit.view.items():
            if item.team == memory.team:
                items[item.id].append(item)
    return {
        "evidence": sliced(visit.address, newest, "evidence"),
        "shown_behind": _BEHIND_AN_OCCURRENCE,
        "whole": visit.address.number("whole", 0),
        "items": items,
        "signals": sliced(visit.address, visit.view.signals(memory.id)[::-1], "signals"),
    }
