"""Measures embedders by their vectors alone, on data that the adapter was not fitted on.

python -m training.measure [--recall locomo.jsonl --spaces conv-26,conv-30] EMBEDDER...
"""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from mnemolog.domain.language.passages import passages
from mnemolog.infrastructure.models.embedders import embedder_named
from mnemolog.projections.state.index.vectors import quantised
from training.examples import Exchange, Person, head_labels, lives

SHOWN = 5
LEADERS = 3
THREAD_WEIGHT = 0.5


class Vectors:
    """Each text's passages, as a store keeps them."""

    def __init__(self, name: str) -> None:
        self.embedder = embedder_named(name)
        self._known: dict[str, np.ndarray] = {}

    def of(self, text: str) -> np.ndarray:
        if text not in self._known:
            parts = [text[start:end] for start, end in passages(text)]
            rows = quantised(np.asarray(self.embedder.embed(parts))).astype(float)
            self._known[text] = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1)
        return self._known[text]

    def nearness(self, groups: list[list[str]]) -> np.ndarray:
        """For each two groups of texts, the cosine of their nearest passages."""
        stacks = [np.concatenate([self.of(text) for text in group]) for group in groups]
        starts = np.cumsum([0] + [len(stack) for stack in stacks[:-1]])
        rows = np.concatenate(stacks)
        return np.maximum.reduceat(np.maximum.reduceat(rows @ rows.T, starts), starts, axis=1)


def with_threads(scores: np.ndarray, nearness: np.ndarray) -> np.ndarray:
    """Later exchanges gain by their cosine with the best ones."""
    leaders = np.argsort(-scores)[:LEADERS]
    is_later = np.arange(len(scores)) >= leaders[:, None]
    return scores + THREAD_WEIGHT * (nearness[leaders, : len(scores)] * is_later).max(0)


def times_to_ask(said: list[Exchange], subject: str) -> list[int]:
    """How many exchanges are known after each session that changes it, and after the last."""
    sessions, latest = {said[-1].session}, 1
    for exchange in said:
        if exchange.states.get(subject, 0) > latest:
            latest = exchange.states[subject]
            sessions.add(exchange.session)
    return [sum(x.session <= session for x in said) for session in sessions if latest > 1]


def measure_life(life: Person, vectors: Vectors, found: dict[str, list[float]]) -> None:
    said = [exchange for exchange in life.exchanges if not exchange.asks]
    asked = [exchange for exchange in life.exchanges if exchange.asks]
    nearness = vectors.nearness([exchange.texts for exchange in said + asked])
    for question, scores in zip(asked, nearness[len(said) :, : len(said)], strict=True):
        versions = np.array([exchange.states.get(question.asks, -1) for exchange in said])
        kind = "need" if life.kinds[question.asks] == "need" else "statement"
        found[f"cosine: a question and its {kind}"] += list(scores[versions >= 0])
        found["cosine: a question and the rest"] += list(scores[versions < 0])
        if kind == "need":
            found["a need is in the top 5"].append(versions[np.argsort(-scores)[:SHOWN]].max() >= 0)
        for known in times_to_ask(said, question.asks):
            plain = scores[:known]
            for name, ranked in (("", plain), (", with threads", with_threads(plain, nearness))):
                shown = versions[np.argsort(-ranked)[:SHOWN]]
                found[f"current in the top 5{name}"].append(shown.max() == versions[:known].max())
    for row, one in enumerate(said):
        for column, other in enumerate(said[:row] if one.states else ()):
            pair = "one thread" if one.subjects & other.subjects else "two subjects"
            found[f"cosine: statements of {pair}"].append(nearness[row, column])


def measure_heads(life: Person, vectors: Vectors, found: dict[str, list[float]]) -> None:
    for name, head in getattr(vectors.embedder, "heads", {}).items():
        for exchange in life.exchanges:
            truth, trust = head_labels(life, exchange)[name]
            if trust < 1 or exchange.asks:
                continue
            chance = 1 / (1 + np.exp(-(vectors.of(exchange.turn) @ head.weights).max() - head.bias))
            for bar in (0.3, 0.5, 0.7, 0.9):
                if chance >= bar:
                    found[f"head {name} at {bar}: precision"].append(truth)
                if truth:
                    found[f"head {name} at {bar}: recall"].append(chance >= bar)


def recall_at_ten(path: Path, space: str, vectors: Vectors) -> list[float]:
    def rows(file: Path) -> list[dict]:
        every = map(json.loads, file.read_bytes().splitlines())
        return [row for row in every if row["space"] == space]

    records, shares = rows(path), []
    speakers = "|".join({re.escape(record["actor"]) for record in records} - {"user", "assistant"})
    for question in rows(path.with_suffix(".questions.jsonl")):
        # As in a search, since people do not say their own names.
        asked = question["question"]
        if speakers:
            asked = re.sub(rf"\b({speakers})\b", "I", re.sub(rf"\b({speakers})'s", "my", asked))
        query = vectors.of(asked)[0]
        scores = np.array([(vectors.of(record["text"]) @ query).max() for record in records])
        best = {records[row]["ref"] for row in np.argsort(-scores)[:10]}
        shares.append(len(best & set(question["evidence"])) / len(set(question["evidence"])))
    return shares


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("embedders", nargs="+")
    parser.add_argument(
        "--recall", type=Path, help="records, with NAME.questions.jsonl beside them"
    )
    parser.add_argument("--spaces", default="")
    parser.add_argument("--lives", choices=("held_out", "tuning"), default="held_out")
    given = parser.parse_args()
    for name in given.embedders:
        vectors, found = Vectors(name), defaultdict(list)
        for life in lives(given.lives):
            measure_life(life, vectors, found)
            measure_heads(life, vectors, found)
        for space in given.spaces.split(",") if given.recall else ():
            found["Recall@10"] += recall_at_ten(given.recall, space, vectors)
        print(name)
        for measure, values in sorted(found.items()):
            line = f"  {measure:42}{np.mean(values):.3f} of {len(values):<7}"
            if measure.startswith("cosine"):
                spread = np.percentile(values, [10, 50, 90, 99]).round(2)
                line += f"percentiles 10, 50, 90, 99: {spread}"
            print(line)


if __name__ == "__main__":
    main()
