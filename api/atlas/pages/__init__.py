"""The pages of a space. Each reads what its template of the same name shows.

To add a page, write its function and template and name it in `PAGES`. `SECTIONS` puts it in the
header. A name that it reads from its address must be among those that `Address` understands.

Link to something only where `visit.record(id)`, `visit.memory(id)`, `visit.link(id)` or
`visit.items` has it, since a past view may not. Add the page's data to `fill` in
`tests/api/atlas/test_links.py`, whose crawl follows every link.
"""

from collections.abc import Callable

from mnemolog.api.atlas.pages import beliefs, memories, recalls, records, upkeep
from mnemolog.api.atlas.visit import Content, Visit

PAGES: dict[str, Callable[[Visit], Content]] = {
    "overview": upkeep.overview,
    "memories": memories.memories,
    "memory": memories.memory,
    "record": records.record,
    "profile": beliefs.profile,
    "recalls": recalls.recalls,
    "recall": recalls.recall,
    "sessions": records.sessions,
    "conversation": records.conversation,
    "corrections": beliefs.corrections,
    "conflicts": beliefs.conflicts,
    "links": beliefs.links,
    "suggestions": beliefs.suggestions,
    "facts": beliefs.facts,
    "insights": beliefs.insights,
    "insight": beliefs.insight,
    "work": records.work,
    "item": records.item,
    "about": records.about,
    "changes": records.changes,
    "health": upkeep.health,
    "log": upkeep.log,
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
