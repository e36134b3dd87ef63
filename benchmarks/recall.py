"""Recall@10 and Hit@10, beside the peers."""

from collections.abc import Callable, Iterator
from statistics import fmean
from typing import NamedTuple

from benchmarks import corpus, stores
from benchmarks.bench import Bench, Cell, Table
from benchmarks.corpus import Row
from benchmarks.embedders import CachedEmbedder, cache_path
from benchmarks.peers.environment import PEERS, ask
from mnemolog import Embedder, MemoryStore

TUNED_ON = ("conv-26", "conv-30", "conv-41", "conv-42", "conv-43")

Refs = list[str | None]
Recalls = dict[str, list[float]]
"""For each system, the share of each question's evidence that it found."""


class DataSet(NamedTuple):
    records: dict[str, list[Row]]
    questions: dict[str, list[Row]]

    @property
    def asked(self) -> list[Row]:
        return [{**row, "space": name} for name, rows in self.questions.items() for row in rows]


def locomo(bench: Bench) -> Iterator[Table]:
    data = _read(bench, "locomo")
    recalls = _recalls(bench, data)
    groups: dict[str, Callable[[Row], bool]] = {
        "Tuned five": lambda row: row["space"] in TUNED_ON,
        "Held-out five": lambda row: row["space"] not in TUNED_ON,
        "All": lambda row: True,
    }
    yield _table("locomo", data, recalls, groups)
    yield _table("locomo by category", data, recalls, _categories(data))


def longmemeval(bench: Bench) -> Iterator[Table]:
    data = _read(bench, "longmemeval")
    yield _table("longmemeval", data, _recalls(bench, data), {"All": lambda row: True})


def spoken(record: Row) -> str:
    """Peers search text alone, so theirs names the speaker."""
    return f"{record['actor']}: {record['text']}"


def _read(bench: Bench, name: str) -> DataSet:
    questions = corpus.by_space(bench.data, f"{name}.questions")
    if bench.quick:
        questions = {space: rows[:30] for space, rows in list(questions.items())[:1]}
    return DataSet(corpus.by_space(bench.data, name), questions)


def _recalls(bench: Bench, data: DataSet) -> Recalls:
    found = {
        "Mnemolog": _ours(bench, data, CachedEmbedder(cache_path(bench))),
        "Mnemolog, keyword-only": _ours(bench, data, None),
        **{PEERS[peer]: _theirs(bench, data, peer) for peer in bench.peers},
    }
    evidence = [set(row["evidence"]) for row in data.asked]
    return {
        system: [len(want & set(got)) / len(want) for want, got in zip(evidence, refs, strict=True)]
        for system, refs in found.items()
    }


def _ours(bench: Bench, data: DataSet, embedder: Embedder | None) -> list[Refs]:
    found = []
    with bench.scratch() as folder, MemoryStore(folder / "m.db", embedder=embedder) as store:
        for name, questions in data.questions.items():
            space = stores.filled(store, name, data.records[name])
            for row in questions:
                hits = space.as_of(now=row["asked_at"]).search(row["question"], k=10)
                found.append([hit.ref for hit in hits])
    return found


def _theirs(bench: Bench, data: DataSet, peer: str) -> list[Refs]:
    spaces = [
        {"texts": list(map(spoken, data.records[name])), "queries": [q["question"] for q in rows]}
        for name, rows in data.questions.items()
    ]
    answers = zip(data.questions, ask(bench, peer, "rank", spaces=spaces), strict=True)
    return [
        [data.records[name][number]["ref"] for number in numbers]
        for name, rankings in answers
        for numbers in rankings
    ]


def _categories(data: DataSet) -> dict[str, Callable[[Row], bool]]:
    def having(category: str) -> Callable[[Row], bool]:
        return lambda row: bool(row["category"] == category)

    return {f"Category {c}": having(c) for c in sorted({row["category"] for row in data.asked})}


def _table(
    title: str, data: DataSet, recalls: Recalls, groups: dict[str, Callable[[Row], bool]]
) -> Table:
    chosen = {
        f"{name} ({len(members):,})": members
        for name, belongs in groups.items()
        if (members := [number for number, row in enumerate(data.asked) if belongs(row)])
    }
    rows: list[list[Cell]] = [
        [system, *(_scores([shares[n] for n in members]) for members in chosen.values())]
        for system, shares in recalls.items()
    ]
    return Table(f"{title}: Recall@10 / Hit@10", ["System", *chosen], rows)


def _scores(shares: list[float]) -> str:
    return f"{fmean(shares):.3f} / {fmean(share > 0 for share in shares):.3f}"
