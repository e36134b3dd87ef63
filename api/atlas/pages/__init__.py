"""The pages of a space. Each reads what its template of the same name shows.

To add a page, write its function and template and name it in `PAGES`. `SECTIONS` puts it in the
header. A name that it reads from its address must be among those that `Address` understands.

Link to something only where `visit.record(id)`, `visit.memory(id)`, `visit.link(id)` or
`visit.items` has it, since a past view may not. Add the page's data to `fill` in
`tests/api/atlas/test_links.py`, whose crawl follows every link.
"""

from collections.abc import Callable

from mnemolog.api.atlas.pages import (
    beliefs,
    insights,
    links,
    log,
    memories,
    people,
    profile,
    recalls,
    records,
    sessions,
    upkeep,
    work,
)
from mnemolog.api.atlas.visit import Content, Visit

PAGES: dict[str, Callable[[Visit], Content]] = {
    "overview": upkeep.overview,
    "memories": memories.memories,
    "memory": memories.memory,
    "record": records.record,
    "profile": profile.profile,
    "recalls": recalls.recalls,
    "recall": recalls.recall,
    "sessions": sessions.sessions,
    "conversation": sessions.conversation,
    "corrections": beliefs.corrections,
    "conflicts": beliefs.conflicts,
    "links": links.links,
    "suggestions": links.suggestions,
    "facts": beliefs.facts,
    "insights": insights.insights,
    "insight": insights.insight,
    "work": work.work,
    "item": work.item,
    "about": people.about,
    "changes": people.changes,
    "health": upkeep.health,
    "log": log.log,
}

SECTIONS = {
    "Overview": ["overview"],
    "Memories": ["memories", "memory", "record"],
    "Profile": ["profile"],
    "Sessions": ["sessions", "conversation"],
    "Recalls": ["recalls", "recall"],
    "Corrections": ["corrections", "conflicts", "links", "suggestions"],
    "Facts": ["facts"],
    "Insights": ["insights", "insight"],
    "Work": ["work", "item"],
    "People": ["about"],
    "Health": ["health", "audit"],
    "Log": ["log", "changes"],
}
"""The header's links. Each leads to the first of its pages, and is marked on any of them."""

OPEN_WHEN_DAMAGED = ("health", "audit", "log")
"""The pages that need no folded state."""
