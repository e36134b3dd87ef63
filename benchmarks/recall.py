"""Recall@10 and Hit@10, beside the peers, and what is admitted to a prompt in each language."""

from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from benchmarks import corpus, stores
from benchmarks.bench import Bench, Cell, Table
from benchmarks.corpus import Row
from benchmarks.embedders import CachedEmbedder, cache_path
from benchmarks.peers.environment import PEERS, ask
from mnemolog import Embedder, MemoryStore, Space

RELEVANCE_CASES = Path(__file__).with_name("relevance.txt")

Refs = list[str | None]
Recalls = dict[str, list[float]]
"""For each system, the share of each question's evidence that it found."""


class DataSet(NamedTuple):
    records: dict[str, list[Row]]
    questions: dict[str, list[Row]]

    @property
    def asked(self) -> list[Row]:
        return [{**row, "space": name} for name, rows in self.questions.items() for row in rows]


class Language(NamedTuple):
    notes: dict[str, str]
    """Each note, with a question that it answers."""
    unrelated: list[str]


def locomo(bench: Bench) -> Iterator[Table]:
    return _tables(bench, "locomo")


def longmemeval(bench: Bench) -> Iterator[Table]:
    return _tables(bench, "longmemeval")


def beam(bench: Bench) -> Iterator[Table]:
    return _tables(bench, "beam")


def tuned_on(name: str, spaces: list[str]) -> list[str]:
    """The half of a data set's spaces that the ranking is fitted on. The rest is held out."""
    return sorted(spaces)[:5] if name == "locomo" else spaces[::2]


def relevance(bench: Bench) -> Iterator[Table]:
    rows: list[list[Cell]] = []
    embedder = CachedEmbedder(cache_path(bench))
    with bench.scratch() as folder, MemoryStore(folder / "m.db", embedder=embedder) as store:
        for name, language in languages().items():
            few, many = (admitted(store.space(f"{name}-{n}"), language, n) for n in (5, 12))
            rows.append([name, *few, *many])
    columns = [f"{size} notes: {what}" for size in (5, 12) for what in ("unrelated", "right")]
    yield Table("relevance: the share of notes admitted", ["Language", *columns], rows)


def languages() -> dict[str, Language]:
    found = {}
    for section in RELEVANCE_CASES.read_text(encoding="utf-8").split("\n== ")[1:]:
        name, *lines = section.splitlines()
        pairs = [line.split(" | ") for line in lines if " | " in line]
        found[name] = Language(dict(pairs), [line for line in lines if " | " not in line])
    return found


def admitted(space: Space, language: Language, size: int) -> tuple[float, float]:
    """The share of the notes that an unrelated message admits, and that their own question does."""
    notes = list(language.notes)[:size]
    space.remember_many([{"text": note} for note in notes])

    def relevant(query: str) -> list[str]:
        return [hit.text for hit in space.search(query, k=size) if hit.relevant]

    junk = fmean(len(relevant(query)) / size for query in language.unrelated)
    return junk, fmean(note in relevant(language.notes[note]) for note in notes)


def _tables(bench: Bench, name: str) -> Iterator[Table]:
    data = _read(bench, name)
    recalls, tuned = _recalls(bench, data), tuned_on(name, list(data.questions))
    groups: dict[str, Callable[[Row], bool]] = {
        "Tuned half": lambda row: row["space"] in tuned,
        "Held-out half": lambda row: row["space"] not in tuned,
        "All": lambda row: True,
    }
    yield _table(name, data, recalls, groups)
    yield _table(f"{name} by category", data, recalls, _categories(data))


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
    spaces = []
    for name, rows in data.questions.items():
        texts = list(map(spoken, data.records[name]))
        spaces.append({"texts": texts, "queries": [(q["question"], len(texts)) for q in rows]})
    answers = zip(data.asked, ask(bench, peer, "rank", spaces=spaces, k=10), strict=True)
    return [[data.records[row["space"]][n]["ref"] for n in numbers] for row, numbers in answers]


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
