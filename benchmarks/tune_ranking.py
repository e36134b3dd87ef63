"""Fits the weights of the ranking signals to labelled questions, and measures the installed ones.

    python -m benchmarks.tune_ranking RECORDS.jsonl --spaces a,b,c --fit

RECORDS.jsonl is in the native import format. Beside it, RECORDS.questions.jsonl has `space`,
`question`, `evidence` (the refs that answer it) and `asked_at`. Fit on some spaces, and measure
on the others.
"""

import argparse
import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.corpus import grouped, read
from benchmarks.embedders import CachedEmbedder
from mnemolog.domain.language.passages import passages
from mnemolog.infrastructure.models.embedders import embedder_named
from mnemolog.projections.recall.ranking.matches import rank, shortlist_for, wording_to_embed
from mnemolog.projections.recall.ranking.signals import signals
from mnemolog.projections.recall.ranking.weights import CHOSEN
from mnemolog.projections.state.index.arrays import Array
from mnemolog.projections.state.index.search_index import SearchIndex
from mnemolog.projections.state.index.vectors import pack_vectors

K = 10
# Weights are drawn towards a small positive value, so that signals which say much the same
# share the credit and none is left out by chance.
PRIOR_WEIGHT = 0.5
PRIOR_STRENGTH = 2.0
NEWTON_STEPS = 12


class Question(NamedTuple):
    space: str
    searched: SearchIndex
    text: str
    arguments: dict[str, Any]
    credit: Array
    """For each document, its share of the question's evidence."""


class Example(NamedTuple):
    space: str
    signals: Array
    credit: Array


def indexed(records: list[dict[str, Any]], embedder: CachedEmbedder) -> SearchIndex:
    index = SearchIndex()
    for record in records:
        text = record["text"]
        doc = index.add(
            text,
            actor=record.get("actor"),
            session=record.get("session"),
            at=datetime.fromisoformat(record["at"]),
            source=record.get("source", "user"),
            zone=UTC,
        )
        index.set_vectors(doc, pack_vectors(embedder.embed([text[a:b] for a, b in passages(text)])))
    return index


def questions(path: Path, spaces: list[str], embedder: CachedEmbedder) -> Iterator[Question]:
    records, asked = grouped(read(path)), grouped(read(path.with_suffix(".questions.jsonl")))
    for space in spaces or asked:
        index = indexed(records[space], embedder)
        visible = np.ones(len(index), bool)
        for row in asked[space]:
            [vector] = embedder.embed([wording_to_embed(index, row["question"], visible=visible)])
            now, evidence = datetime.fromisoformat(row["asked_at"]), set(row["evidence"])
            credit = np.array([record["ref"] in evidence for record in records[space]])
            arguments = {"vector": vector, "visible": visible, "now": now, "zone": UTC}
            yield Question(space, index, row["question"], arguments, credit / len(evidence))


def without_vector(question: Question) -> Question:
    return question._replace(arguments=question.arguments | {"vector": None})


def summary(recalls: list[float]) -> str:
    return f"Recall@{K} {np.mean(recalls):.3f}  Hit@{K} {np.mean(np.array(recalls) > 0):.3f}"


def measure(asked: list[Question]) -> str:
    ranked = [
        rank(question.searched, question.text, **question.arguments, limit=K) for question in asked
    ]
    pairs = zip(asked, ranked, strict=True)
    return summary([question.credit[[m.doc for m in found]].sum() for question, found in pairs])


def examples(asked: list[Question]) -> tuple[list[str], list[Example]]:
    lists = [(q, shortlist_for(q.searched, q.text, **q.arguments)) for q in asked]
    scored = [(q, found.docs, signals(found)) for q, found in lists if found]
    names = list({name: None for _, _, values in scored for name in values})
    return names, [
        Example(q.space, np.array([values.get(n, 0.0 * docs) for n in names]).T, q.credit[docs])
        for q, docs, values in scored
    ]


def fit(names: list[str], training: list[Example]) -> Array:
    """Non-negative weights under which a softmax over each shortlist best predicts its evidence."""
    weights = np.array([CHOSEN.get(name, PRIOR_WEIGHT) for name in names])
    fitted = np.array([name not in CHOSEN for name in names])
    for step in range(NEWTON_STEPS):
        slope, curvature = derivatives(weights, training)
        free = fitted & ((weights > 0) | (slope < 0))
        move = np.linalg.solve(curvature[np.ix_(free, free)], slope[free])
        # Full steps overshoot while the weights are still far off.
        weights[free] = np.maximum(weights[free] - move * min(1, (step + 1) / 6), 0)
    return weights


def derivatives(weights: Array, training: list[Example]) -> tuple[Array, Array]:
    slope = PRIOR_STRENGTH * (weights - PRIOR_WEIGHT)
    curvature = PRIOR_STRENGTH * np.eye(len(weights))
    for _, values, credit in training:
        scores = values @ weights
        chances = np.exp(scores - scores.max())
        chances /= chances.sum()
        centred = values - chances @ values
        slope -= credit @ centred
        curvature += credit.sum() * (centred.T * chances) @ centred
    return slope, curvature


def report_fit(title: str, asked: list[Question]) -> None:
    names, training = examples(asked)
    recalls = [0.0] * (len(asked) - len(training))
    for space in {example.space for example in training}:
        weights = fit(names, [example for example in training if example.space != space])
        for _, values, credit in (example for example in training if example.space == space):
            recalls.append(credit[np.argsort(-(values @ weights))[:K]].sum())
    fitted = zip(names, fit(names, training).round(2).tolist(), strict=True)
    print(f"# Each space left out in turn: {summary(recalls)}")
    print(title, "=", json.dumps({name: weight for name, weight in fitted if name not in CHOSEN}))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("records", type=Path)
    parser.add_argument("--spaces", type=lambda names: names.split(","), default=[])
    parser.add_argument("--embedder", default="default")
    parser.add_argument(
        "--cache", default=":memory:", help="a file that keeps vectors between runs"
    )
    parser.add_argument("--fit", action="store_true", help="print new tables of weights")
    options = parser.parse_args()
    embedder = CachedEmbedder(options.cache, embedder_named(options.embedder))
    asked = list(questions(options.records, options.spaces, embedder))
    for title, arm in ("WITH_VECTORS", asked), ("WORDS_ALONE", list(map(without_vector, asked))):
        if options.fit:
            report_fit(title, arm)
        else:
            print(f"{title}: {measure(arm)} on {len(arm)} questions")


if __name__ == "__main__":
    main()
