"""How many restatements join by rule, and how good the suggested ones are.

python -m benchmarks.restatements --data DATA     # fits the weights again, on all the data
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import corpus
from benchmarks.bench import Bench, Cell, Table
from benchmarks.change.data import EXAMPLES, FOLDS, folded_lives
from benchmarks.change.regression import fit_product
from benchmarks.embedders import CachedEmbedder, cache_path
from benchmarks.lives import Life
from benchmarks.stores import filled
from mnemolog import MemoryStore, Space
from mnemolog.api.application.queries.searches import whole_space
from mnemolog.domain.change.exchange import unit
from mnemolog.domain.change.wording import read_text
from mnemolog.domain.language.terms import stem
from mnemolog.domain.memory import likeness_weights
from mnemolog.domain.memory.likeness import Closeness, Statements, Weights, evidence
from mnemolog.projections.recall.conversation import Conversation
from mnemolog.projections.recall.restatements import candidates, suggested_restatements

_EVERY_NTH_PAIR = 6
"""Of the public pairs that are no restatements. They would outnumber everything else."""
_OWN_PAIR_WORTH = 3.0
_ALWAYS_FITTED_ON = -1
_TOPS = (5, 10)


class Sample(NamedTuple):
    """The terms of one pair, and whether it is a restatement."""

    terms: dict[str, float]
    restates: bool
    with_vectors: bool
    fold: int
    worth: float = 1.0


class LoadedLife:
    """A life in a space, with the labels of its records."""

    def __init__(self, store: MemoryStore, life: Life, fold: int) -> None:
        self.fold = fold
        self.space: Space = filled(store, life.name, life.turns)
        records = self.space.records()
        ids = {record.ref: record.id for record in records}
        self.people = {record.id for record in records if record.source == "user"}
        self.groups: dict[str, set[str]] = defaultdict(set)
        self._values: dict[tuple[str, int, str], set[str]] = defaultdict(set)
        for label in life.labels:
            if label.kind == "same":
                self.groups[label.name].add(ids[label.ref])
            else:
                words = "" if label.kind == "change" else label.words
                self._values[label.name, label.version, words].add(ids[label.ref])

    def restates(self, *ids: str) -> bool:
        return any(group.issuperset(ids) for group in self.groups.values())

    def samples(self, *, with_vectors: bool) -> Iterator[Sample]:
        """Two turns that give one value are neither a restatement by the labels, nor a fault."""
        with whole_space(self.space._access) as search:
            view = search.scope.view
            conversation = Conversation(search.scope, with_vectors=with_vectors)
            for earlier, later, statements in candidates(conversation, search.embedder):
                ids = view.id(earlier.position), view.id(later.position)
                if not any(group.issuperset(ids) for group in self._values.values()):
                    yield Sample(evidence(statements), self.restates(*ids), with_vectors, self.fold)

    def suggested(self, weights: Weights, *, with_vectors: bool) -> list[tuple[str, str]]:
        with whole_space(self.space._access) as search:
            conversation = Conversation(search.scope, with_vectors=with_vectors)
            found = suggested_restatements(conversation, search.embedder, weights)
        return [(each.id, each.target) for each in found]

    def joins(self) -> Counter[str]:
        """The counts behind `joined` and `pure`."""
        held = [set(memory.record_ids) & self.people for memory in self.space.memories()]
        counts = Counter[str]()
        for group in self.groups.values():
            for pair in combinations(group, 2):
                counts["restatements"] += 1
                counts["joined"] += any(memory.issuperset(pair) for memory in held)
            for memory in held:
                for pair in combinations(memory, 2) if len(memory & group) > 1 else ():
                    counts["held"] += 1
                    counts["pure"] += group.issuperset(pair)
        return counts


def restatements(bench: Bench) -> Iterator[Table]:
    embedder = CachedEmbedder(cache_path(bench))
    with bench.scratch() as folder, MemoryStore(folder / "lives.db", embedder=embedder) as store:
        lives = [LoadedLife(store, *each) for each in folded_lives(bench.data / "lives")]
        samples = _samples(lives, bench.data, embedder)
        weights = [fit([each for each in samples if each.fold != fold]) for fold in range(FOLDS)]
        yield Table(
            "Suggested restatements",
            ["By", "Suggested", "Right", *(f"Right in a life's top {top}" for top in _TOPS)],
            [_precision(lives, weights, with_vectors=each) for each in (True, False)],
            f"Each life is judged with weights that were fitted without it, in {FOLDS} folds.",
        )
        rows = [_joins("By rule alone", lives)]
        for life in lives:
            for id, target in life.suggested(weights[life.fold], with_vectors=True):
                if life.restates(id, target):
                    life.space.link(id, "restates", target, actor="owner")
        rows.append(_joins("After accepting the right suggestions once", lives))
        yield Table("Restatements that share a memory", ["", "joined", "pure"], rows)


def _precision(
    lives: list[LoadedLife], weights: list[Weights], *, with_vectors: bool
) -> list[Cell]:
    verdicts = []
    for life in lives:
        found = life.suggested(weights[life.fold], with_vectors=with_vectors)
        verdicts.append([life.restates(*pair) for pair in found])
    row: list[Cell] = ["words and vectors" if with_vectors else "words", sum(map(len, verdicts))]
    for top in (None, *_TOPS):
        judged = [verdict for each in verdicts for verdict in each[:top]]
        row.append(f"{sum(judged)} of {len(judged)}")
    return row


def _joins(name: str, lives: list[LoadedLife]) -> list[Cell]:
    counts = sum((life.joins() for life in lives), Counter[str]())
    joined = f"{counts['joined']} of {counts['restatements']}"
    return [name, joined, f"{counts['pure']} of {counts['held']}"]


def _samples(lives: list[LoadedLife], data: Path, embedder: CachedEmbedder) -> list[Sample]:
    samples: list[Sample] = []
    for life in lives:
        samples += [*life.samples(with_vectors=True), *life.samples(with_vectors=False)]
    for first, second, label, worth in _labelled_pairs(data):
        one, other = map(unit, embedder.embed([first, second]))
        for closeness in (Closeness(float(one @ other), 0, 0), None):
            texts = read_text(first, stem), read_text(second, stem)
            terms = evidence(Statements(*texts, lambda terms: len(list(terms)), False, closeness))
            samples.append(
                Sample(terms, label == "same", bool(closeness), _ALWAYS_FITTED_ON, worth)
            )
    return samples


def _labelled_pairs(data: Path) -> Iterator[tuple[str, str, str, float]]:
    """Pairs that stand alone, as the first two records of a space do."""
    for number, row in enumerate(corpus.read(data / "pairs.jsonl")):
        if row["label"] == "same" or number % _EVERY_NTH_PAIR == 0:
            yield row["first"], row["second"], row["label"], 1.0
    for path in (EXAMPLES / "pairs.tsv", EXAMPLES / "restatements.tsv"):
        for line in path.read_text(encoding="utf-8").splitlines():
            if not line.startswith("#"):
                label, first, second = line.split("\t")
                yield first, second, label, _OWN_PAIR_WORTH


def fit(samples: list[Sample]) -> Weights:
    """A logistic regression with vectors, and one without."""
    fitted = []
    for with_vectors in (True, False):
        own = [sample for sample in samples if sample.with_vectors == with_vectors]
        names = list(own[0].terms)
        terms = np.array([[sample.terms[name] for name in names] for sample in own], np.float32)
        truth = np.array([sample.restates for sample in own])
        worth = np.array([sample.worth for sample in own])
        [weights] = fit_product([terms], [np.zeros(len(names))], truth, worth)
        fitted.append(dict(zip(names, weights.round(2).tolist(), strict=True)))
    return Weights(*fitted)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.restatements", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds lives/ and pairs.jsonl")
    parser.add_argument("--work", type=Path, default=Path(".bench"), help="kept between runs")
    options = parser.parse_args()
    bench = Bench(options.data, options.work, quick=False)
    embedder = CachedEmbedder(cache_path(bench))
    with bench.scratch() as folder, MemoryStore(folder / "lives.db", embedder=embedder) as store:
        lives = [LoadedLife(store, *each) for each in folded_lives(bench.data / "lives")]
        weights = fit(_samples(lives, bench.data, embedder))
    lines = ['"""The worth of each term of a restatement. `benchmarks.restatements` writes it."""']
    for name, worth in zip(("WITH_VECTORS", "BY_WORDS"), weights, strict=True):
        lines += ["", f"{name} = {{", *(f'    "{term}": {worth[term]},' for term in worth), "}"]
    Path(likeness_weights.__file__).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
