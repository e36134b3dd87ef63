"""Fits the heads again, on the vectors that the product makes with the finished adapter."""

import random

import numpy as np

from mnemolog.infrastructure.models.embedders import DEFAULT_MODEL, OnnxEmbedder
from mnemolog.infrastructure.models.embedders.adapter import ADAPTER
from training.examples import DATA, head_labels, lives, people_of_threads, questioner, read_threads

SEED = 7
SAMPLED_TURNS = 10_000
# The conversations have few bare statements, such as "I'm a dentist", so each counts for many.
PLAIN_WEIGHT = 12
QUESTION_WEIGHT = 4
TRUE_WEIGHTS = {"need": 2.0, "lasting": 1.3, "personal": 1.0}
RIDGE = 0.3
NEWTON_STEPS = 12


def regression(vectors: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The coefficients of a logistic regression, with its bias last."""
    rows = np.c_[vectors, np.ones(len(vectors))]
    fitted = np.zeros(rows.shape[1])
    for _ in range(NEWTON_STEPS):
        chances = 1 / (1 + np.exp(-rows @ fitted))
        slope = rows.T @ (weights * (chances - truth)) + RIDGE * fitted
        curve = (rows.T * (weights * chances * (1 - chances))) @ rows
        fitted -= np.linalg.solve(curve + RIDGE * np.eye(len(fitted)), slope)
    return fitted


def refit_heads() -> None:
    turns = []
    for person in people_of_threads() + lives("lives"):
        # Many look-alikes are lasting facts about somebody else.
        turns += [(person, x, 1) for x in person.exchanges if x.turn and not x.resembles]
    turns = random.Random(SEED).sample(turns, SAMPLED_TURNS)
    [plain] = read_threads(DATA / "plain.txt")
    turns += [(plain, exchange, PLAIN_WEIGHT) for exchange in plain.exchanges]
    asker = questioner()
    turns += [(asker, exchange, QUESTION_WEIGHT) for exchange in asker.exchanges]
    vectors = OnnxEmbedder(DEFAULT_MODEL).embed([exchange.turn for _, exchange, _ in turns])
    counts = np.array([count for _, _, count in turns])

    with np.load(ADAPTER) as file:
        adapter = dict(file)
    for row, name in enumerate(adapter["heads.names"]):
        truth, trust = np.array([head_labels(person, x)[name] for person, x, _ in turns]).T
        weights = counts * trust * np.where(truth, TRUE_WEIGHTS[name], 1)
        fitted = regression(vectors, truth, weights)
        adapter["heads"][row], adapter["heads.bias"][row] = fitted[:-1], fitted[-1]
    np.savez(ADAPTER, **adapter)
