"""Fits the weights of the ranking signals, on half of each data set in FOLDER/recall.

    python -m benchmarks.tune_ranking --data FOLDER

It prints the tables for `projections/recall/ranking/weights.py`. `python -m benchmarks recall`
then measures them, with the held-out halves apart.
"""

import argparse
import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import corpus
from benchmarks.bench import Bench
from benchmarks.embedders import CachedEmbedder, cache_path
from benchmarks.recall import tuned_on
from mnemolog.api.application.embedding import Embedding
from mnemolog.api.application.queries.searches import embedded_parts
from mnemolog.projections.recall.ranking.first_pass import first_pass
from mnemolog.projections.recall.ranking.query import in_first_person
from mnemolog.projections.recall.ranking.question import Part, Question
from mnemolog.projections.recall.ranking.shortlist import SEEDS, around
from mnemolog.projections.recall.ranking.signals import signals
from mnemolog.projections.recall.ranking.visible import VisibleCorpus
from mnemolog.projections.state.index.arrays import Array, best
from mnemolog.projections.state.index.search_index import SearchIndex

K = 10
# The chats with an assistant have far fewer questions, so each counts for several.
DATA_SETS = {"locomo": 1, "longmemeval": 3, "beam": 3}
# Weights are drawn towards a small positive value, so that signals which say much the same
# share the credit and none is left out by chance.
PRIOR_WEIGHT = 0.5
PRIOR_STRENGTH = 2.0
NEWTON_STEPS = 12
# The data sets have few questions about the asker, so this one was set by trying a few values.
GIVEN_WEIGHTS = {"lasting": 1.5}


class Labelled(NamedTuple):
    data_set: str
    space: str
    searched: SearchIndex
    question: Question
    today: int
    credit: Array
    """For each document, its share of the question's evidence."""


class Example(NamedTuple):
    data_set: str
    space: str
    signals: Array
    credit: Array


def indexed(records: list[corpus.Row], embedding: Embedding) -> SearchIndex:
    index = SearchIndex()
    for record, vectors in zip(records, embedding.pack([r["text"] for r in records]), strict=True):
        doc = index.add(
            record["text"],
            actor=record.get("actor"),
            session=record.get("session"),
            at=datetime.fromisoformat(record["at"]),
            source=record.get("source", "user"),
            zone=UTC,
        )
        index.set_vectors(doc, vectors or b"")
    return index


def labelled(data: Path, name: str, embedding: Embedding) -> Iterator[Labelled]:
    records, asked = corpus.by_space(data, name), corpus.by_space(data, f"{name}.questions")
    for space in tuned_on(name, list(asked)):
        index = indexed(records[space], embedding)
        for row in asked[space]:
            wording = in_first_person(row["question"], everything(index))
            parts = embedded_parts(embedding, {row["question"]: wording})
            today, evidence = datetime.fromisoformat(row["asked_at"]), set(row["evidence"])
            credit = np.array([record["ref"] in evidence for record in records[space]])
            question = Question(parts, embedding.heads)
            yield Labelled(name, space, index, question, today.toordinal(), credit / len(evidence))


def everything(index: SearchIndex) -> VisibleCorpus:
    return VisibleCorpus(index.corpus, np.ones(len(index), bool))


def without_vector(each: Labelled) -> Labelled:
    return each._replace(question=Question([Part(each.question.parts[0].text)]))


def examples(asked: list[Labelled]) -> tuple[list[str], list[Example]]:
    scored = []
    for each in asked:
        index, question = each.searched, each.question
        evidence = first_pass(
            index.vectors, question, question.parts[0], everything(index), each.today
        )
        if len(seeds := best(evidence.promise(), SEEDS)):
            found = around(evidence, seeds)
            scored.append((each, found.docs, signals(found)))
    names = list({name: None for _, _, values in scored for name in values})
    made = []
    for each, docs, values in scored:
        table = np.array([values.get(name, 0.0 * docs) for name in names]).T
        made.append(Example(each.data_set, each.space, table, each.credit[docs]))
    return names, made


def fit(names: list[str], training: list[Example]) -> Array:
    """Non-negative weights under which a softmax over each shortlist best predicts its evidence."""
    weights = np.array([GIVEN_WEIGHTS.get(name, PRIOR_WEIGHT) for name in names])
    is_fitted = np.array([name not in GIVEN_WEIGHTS for name in names])
    for step in range(NEWTON_STEPS):
        slope, curvature = derivatives(weights, training)
        free = is_fitted & ((weights > 0) | (slope < 0))
        move = np.linalg.solve(curvature[np.ix_(free, free)], slope[free])
        # Full steps overshoot while the weights are still far off.
        weights[free] = np.maximum(weights[free] - move * min(1, (step + 1) / 6), 0)
    return weights


def derivatives(weights: Array, training: list[Example]) -> tuple[Array, Array]:
    slope = PRIOR_STRENGTH * (weights - PRIOR_WEIGHT)
    curvature = PRIOR_STRENGTH * np.eye(len(weights))
    for data_set, _, values, share in training:
        credit = share * DATA_SETS[data_set]
        scores = values @ weights
        chances = np.exp(scores - scores.max())
        chances /= chances.sum()
        centred = values - chances @ values
        slope -= credit @ centred
        curvature += credit.sum() * (centred.T * chances) @ centred
    return slope, curvature


def report_fit(title: str, asked: list[Labelled]) -> None:
    names, training = examples(asked)
    weights = fit(names, training).round(2)
    for name in DATA_SETS:
        own = [example for example in training if example.data_set == name]
        recalls = [each.credit[np.argsort(-(each.signals @ weights))[:K]].sum() for each in own]
        print(f"# Recall@{K} on the tuned half of {name}: {np.mean(recalls):.3f}")
    print(title, "=", json.dumps(dict(zip(names, weights.tolist(), strict=True))))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True, help="holds recall/")
    parser.add_argument("--work", type=Path, default=Path(".bench"), help="kept between runs")
    options = parser.parse_args()
    embedding = Embedding(CachedEmbedder(cache_path(Bench(options.data, options.work, False))))
    asked = [each for name in DATA_SETS for each in labelled(options.data, name, embedding)]
    report_fit("WITH_VECTORS", asked)
    report_fit("WORDS_ALONE", list(map(without_vector, asked)))


if __name__ == "__main__":
    main()
