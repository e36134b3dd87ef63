"""The pages of a space. Each reads what its template of the same name shows."""

from collections.abc import Callable

from mnemolog.api.atlas.pages import beliefs, insights, memories, recalls, upkeep, work
from mnemolog.api.atlas.visit import Content, Visit

PAGES: dict[str, Callable[[Visit], Content]] = {
    "overview": upkeep.overview,
    "memories": memories.memories,
    "memory": memories.memory,
    "record": memories.record,
    "recalls": recalls.recalls,
    "recall": recalls.recall,
    "sessions": recalls.sessions,
    "corrections": beliefs.corrections,
    "conflicts": beliefs.conflicts,
    "facts": beliefs.facts,
    "insights": insights.insights,
    "insight": insights.insight,
    "work": work.work,
    "health": upkeep.health,
    "log": upkeep.log,
}
