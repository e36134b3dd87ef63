"""Every replacement and merge that the engine makes by itself on real talk, listed to be read."""

from collections.abc import Iterator

from benchmarks import corpus
from benchmarks.bench import Bench, Cell, Table
from benchmarks.embedders import CachedEmbedder, cache_path
from mnemolog import MemoryStore, Space


def own_decisions(bench: Bench) -> Iterator[Table]:
    spaces = list(corpus.by_space(bench.data, "locomo").items())[: bench.size(10, 1)]
    decisions: list[list[Cell]] = []
    records = essence = facts = 0
    embedder = CachedEmbedder(cache_path(bench))
    with bench.scratch() as folder, MemoryStore(folder / "m.db", embedder=embedder) as store:
        for name, turns in spaces:
            space = store.space(name)
            ids = [record.id for record in space.remember_many(turns)]
            decisions += [[name, *each] for each in dict.fromkeys(_decisions(space, ids))]
            records += len(turns)
            essence += space.health().tiers["essence"]
            facts += len(space.facts())
    yield Table("Decisions on locomo", ["Space", "Kind", "First", "Second"], decisions)
    yield Table(
        "locomo as the engine holds it",
        ["Records", "Facts", "Decisions", "Essence share"],
        [[records, facts, len(decisions), essence / records]],
    )


def _decisions(space: Space, ids: list[str]) -> Iterator[tuple[str, str, str]]:
    def said(id: str) -> str:
        record = space.record(id)
        return f"{record.actor}: {record.text}"

    for memory in space.memories():
        first, *others = memory.record_ids
        for other in others:
            yield "merged", said(first), said(other)
        for related in space.memory(memory.id).related:
            one, two = sorted([said(first), said(space.memory(related).record_ids[0])])
            yield "collapsed when read", one, two
    # A record that is wholly replaced is in no memory, so each one's own history is read.
    for id in ids:
        for change in space.history(id):
            if change.kind in ("replaced", "disputed"):
                kind = f"{change.kind}: {change.reason}"
                yield kind, change.previous or "", f"{change.actor}: {change.text}"
