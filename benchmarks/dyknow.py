"""Facts that changed over time, stored in shuffled order and read at past dates."""

import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import Any, NamedTuple

from benchmarks import stores
from benchmarks.bench import Bench, Table
from benchmarks.embedders import CachedEmbedder, cache_path
from mnemolog import Fact, MemoryStore, Space

_DATE = re.compile(r"\|([SE]): \+(\d{4})-(\d\d)-(\d\d)")
_ATTRIBUTES = {"athletes_byPayment": "team", "companies_byRevenue": "chief executive"}
_LAST_DAY = datetime(2025, 1, 1, tzinfo=UTC)


class Term(NamedTuple):
    value: str
    start: datetime
    end: datetime | None

    def covers(self, day: datetime) -> bool:
        return self.start <= day and (self.end is None or day < self.end)


class Timeline(NamedTuple):
    subject: str
    attribute: str
    question: str
    terms: list[Term]

    def sentence(self, term: Term) -> str:
        return f"{self.question} {term.value}."

    def certain_days(self) -> Iterator[tuple[datetime, Term]]:
        """The first and last day of each stretch in which exactly one value holds."""
        edges = {edge for term in self.terms for edge in (term.start, term.end) if edge}
        for first, following in pairwise(sorted({*edges, _LAST_DAY})):
            holding = [term for term in self.terms if term.covers(first)]
            if len({term.value for term in holding}) == 1:
                for day in dict.fromkeys((first, following - timedelta(days=1))):
                    yield day, holding[0]


def changing_facts(bench: Bench) -> Iterator[Table]:
    tree = json.loads((bench.data / "dyknow.json").read_text(encoding="utf-8"))
    timelines = list(_timelines(tree, ()))[:: bench.size(1, 15)]
    embedder = CachedEmbedder(cache_path(bench))
    with bench.scratch() as folder, MemoryStore(folder / "m.db", embedder=embedder) as store:
        space = stores.filled(store, "facts", _shuffled(timelines))
        counts = sum((_check(space, timeline) for timeline in timelines), Counter[str]())
    yield Table(
        f"DyKnow: {len(timelines)} timelines, {sum(len(t.terms) for t in timelines):,} terms",
        ["Dates", "Value right", "Current recalled", "Replaced value beside it"],
        [[counts[name] for name in ("dates", "right", "recalled", "mixed")]],
    )


def _timelines(node: dict[str, Any], path: tuple[str, ...]) -> Iterator[Timeline]:
    if "answers" not in node:
        for name, child in node.items():
            yield from _timelines(child, (*path, name))
        return
    question = node["questions"].get("contextualized") or node["questions"]["generic"]
    terms = [term for answer in node["answers"] if (term := _term(answer))]
    yield Timeline(path[1], _ATTRIBUTES.get(path[0], path[-1]), question, terms)


def _term(answer: str) -> Term | None:
    """None without a start, or without any length. An unknown month or day is the first."""
    dates = {
        kind: datetime(int(year), int(month) or 1, int(day) or 1, tzinfo=UTC)
        for kind, year, month, day in _DATE.findall(answer)
    }
    if "S" not in dates or ("E" in dates and dates["E"] <= dates["S"]):
        return None
    return Term(answer.partition("|")[0].strip(), dates["S"], dates.get("E"))


def _shuffled(timelines: list[Timeline]) -> list[dict[str, Any]]:
    records = []
    for line in timelines:
        for term in line.terms:
            fact = Fact(line.subject, line.attribute, term.value, term.end)
            records.append({"text": line.sentence(term), "at": term.start, "facts": [fact]})
    random.Random(0).shuffle(records)
    return records


def _check(space: Space, line: Timeline) -> Counter[str]:
    counts = Counter[str]()
    for day, current in line.certain_days():
        view = space.as_of(now=day)
        slot = (line.subject, line.attribute)
        held = {fact.value for fact in view.facts() if (fact.subject, fact.attribute) == slot}
        context = "\n".join(hit.text for hit in view.search(line.question))
        shown = {term.value for term in line.terms if line.sentence(term) in context}
        counts["dates"] += 1
        counts["right"] += held == {current.value}
        counts["recalled"] += current.value in shown
        counts["mixed"] += current.value in shown and len(shown) > 1
    return counts
