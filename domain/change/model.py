"""How likely it is that a later exchange changes an earlier one.

Each of four questions has a logistic answer: its terms add up to log-odds. A change needs a yes to
all four, so the score is the product of the four answers. Two statements that are very alike thus
get a low score all the same if they are about different people, or say the same.
"""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np

from mnemolog.domain.change import probes, weights
from mnemolog.domain.change.exchange import Exchange, Vectors
from mnemolog.domain.change.pair import Pair, ruled_out
from mnemolog.domain.change.terms import QUESTIONS, Evidence, with_few_records

Mode = Literal["probes", "cosines", "words"]
"""What there is to go by: the default embedder's vectors, another's, or none."""
MODES: tuple[Mode, ...] = ("probes", "cosines", "words")
Weights = Mapping[str, Mapping[str, float]]
"""For each question, the worth of each term."""

LIKELY = 0.37
"""The score from which a statement is marked."""
LIKELY_IF_EXPLAINED = 0.7
"""The same, where a model has linked the later statement to something else that it changes.

The model had the nearest earlier statements before it, and passed over this one.
"""
POSSIBLE = 0.15
"""The score from which the later statement is worth showing, though nothing is marked."""
BASE = "base"
PROBES = ("states a value", "announces a change", "states a need or habit")
_DIGITS = 4


class PairJudgement(NamedTuple):
    score: float
    why: dict[str, float]
    """Each term as "question: term". Those of one question add up to its log-odds."""


class Model(NamedTuple):
    """Fitted weights, and linear probes that read the default embedder's vectors."""

    weights: Mapping[Mode, Weights]
    probes: Vectors
    """A row for each of `PROBES`, whose last number is its intercept."""
    embedder: str

    def reads(self, embedder: str | None, dimension: int | None) -> bool:
        """Whether the probes were fitted on this embedder's vectors."""
        return embedder == self.embedder and dimension == self.probes.shape[1] - 1

    def probe(self, vectors: Vectors) -> Vectors:
        """For one vector or a matrix of them, about 1 where each of `PROBES` holds, and else 0."""
        readings: Vectors = vectors @ self.probes[:, :-1].T + self.probes[:, -1]
        return readings

    def evidence(self, question: str, pair: Pair, mode: Mode) -> Evidence:
        found = QUESTIONS[question](pair)
        found.update(with_few_records(pair, found))
        found[BASE] = 1
        if mode == "probes" and question == "lasting":
            found.update(self._readings(pair.old.exchange))
        elif mode == "probes" and question == "differs":
            found.update(self._readings(pair.new.exchange))
        return found

    def judge(self, pair: Pair, mode: Mode) -> PairJudgement | None:
        """The score and its terms, or None if the change is not even possible."""
        if ruled_out(pair):
            return None
        score, answers = 1.0, {}
        for question, worth in self.weights[mode].items():
            evidence = self.evidence(question, pair, mode)
            terms = {term: worth.get(term, 0) * value for term, value in evidence.items() if value}
            answers[question] = terms
            score /= 1 + math.exp(-sum(terms.values()))
            if score < POSSIBLE:
                return None
        why = {}
        for question, terms in answers.items():
            for term, amount in terms.items():
                if amount:
                    why[f"{question}: {term}"] = round(amount, _DIGITS)
        return PairJudgement(round(score, _DIGITS), why)

    def _readings(self, exchange: Exchange) -> Evidence:
        assert exchange.vector is not None
        readings = self.probe(exchange.vector).tolist()
        return {f"its vector {name}": value for name, value in zip(PROBES, readings, strict=True)}


def _read_weights(table: str) -> dict[Mode, Weights]:
    found: dict[Mode, dict[str, dict[str, float]]] = {mode: {} for mode in MODES}
    for section in table.strip().split("\n\n"):
        question, *lines = section.splitlines()
        for column, mode in enumerate(MODES):
            cells = [line.split(maxsplit=len(MODES)) for line in lines]
            found[mode][question] = {row[-1]: float(row[column]) for row in cells}
    return dict(found)


def _read_probes(table: str) -> Vectors:
    return np.array(table.split(), np.float32).reshape(len(PROBES), -1) / probes.SCALE


FITTED = Model(_read_weights(weights.TABLE), _read_probes(probes.TABLE), probes.EMBEDDER)
