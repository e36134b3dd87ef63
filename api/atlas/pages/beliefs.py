"""What holds and why: facts, corrections, links, insights and the profile."""

from collections import deque
from dataclasses import dataclass, field

from mnemolog.api.atlas.address import PAGE_SIZE, sliced
from mnemolog.api.atlas.visit import Content, Visit
from mnemolog.domain.errors import EmbedderError, NotFound
from mnemolog.domain.language.terms import finder_of_words
from mnemolog.domain.results.links import Suggestions
from mnemolog.domain.results.records import Insight, Record
from mnemolog.domain.text.blocks import find_blocks


def corrections(visit: Visit) -> Content:
    return {"page": sliced(visit.address, visit.view.corrections())}


def conflicts(visit: Visit) -> Content:
    newest = sorted(visit.view.conflicts(), key=lambda each: each.opened, reverse=True)
    return {"page": sliced(visit.address, newest)}


def facts(visit: Visit) -> Content:
    has_words = finder_of_words(visit.address.get("q"))
    held = visit.view.facts()
    found = [each for each in held if has_words(f"{each.subject} {each.attribute} {each.value}")]
    return {"page": sliced(visit.address, found)}


def links(visit: Visit) -> Content:
    """With `id`, only that link, or the links of that record or memory."""
    found = visit.view.links(visit.address.get("id"))
    return {"page": sliced(visit.address, found[::-1])}


def suggestions(visit: Visit) -> Content:
    """Atlas may be opened without the store's embedder, and the page then says so."""
    batch = visit.address.number("batch", 1)
    try:
        found, notice = visit.view.suggestions(batch=batch), None
        if batch > found.batches:
            # A past view has fewer.
            batch = found.batches
            found = visit.view.suggestions(batch=batch)
    except EmbedderError as error:
        found, notice = Suggestions(), str(error)
    page = sliced(visit.address, found)
    return {"page": page, "notice": notice, "batch": batch, "batches": found.batches}


_MOST_NODES = 150
"""Beyond the top level. The insights that it leaves unopened link to trees of their own."""


@dataclass
class InsightNode:
    id: str
    insight: Insight | None
    record: Record | None
    sources: list["InsightNode"] = field(default_factory=list)


def insights(visit: Visit) -> Content:
    found = sorted(visit.view.insights(), key=lambda each: (each.stands, each.level))
    return {"page": sliced(visit.address, found[::-1])}


def insight(visit: Visit) -> Content:
    id = visit.address.required("id")
    known = {each.id: each for each in visit.view.insights()}
    if id not in known:
        raise NotFound(f"No insight {id!r} in this space")

    def node(id: str) -> InsightNode:
        return InsightNode(id, known.get(id), None if id in known else visit.record(id))

    page = sliced(visit.address, known[id].sources)
    tree = [node(source) for source in page.rows]
    waiting, room = deque(tree), _MOST_NODES
    while waiting:
        parent = waiting.popleft()
        if parent.insight and len(parent.insight.sources) <= room:
            parent.sources = [node(source) for source in parent.insight.sources]
            room -= len(parent.sources)
            waiting += parent.sources
    return {
        "insight": known[id],
        "tree": tree,
        "page": page,
        "above": [each for each in known.values() if id in each.sources][:PAGE_SIZE],
    }


def profile(visit: Visit) -> Content:
    """Atlas may be opened without the store's embedder, and the page then says so."""
    address = visit.address
    budget = address.number("budget", 0) if address.get("budget") else None
    try:
        found = visit.view.preview_profile(
            budget=budget, session=address.get("session"), query=address.get("q")
        )
    except EmbedderError as error:
        return {"profile": None, "notices": [str(error)]}
    return {
        "profile": found,
        "notices": found.notices,
        "page": sliced(address, found.hits),
        "blocks": dict(find_blocks(found.text)),
    }
