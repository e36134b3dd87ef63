"""Strength and retention: what decides among comparably relevant memories."""

import math
from collections.abc import Iterable
from datetime import timedelta
from typing import Literal

Outcome = Literal["confirmed", "continued", "redirected", "disengaged", "corrected"]


DIGITS = 4
"""Derived fractions are rounded, so that they are equal on every machine."""

WEIGHTS = {"certainty": 0.35, "outcome": 0.35, "novelty": 0.20, "stability": 0.10}

NEUTRAL_OUTCOME = 0.5
OUTCOME_TARGETS: dict[Outcome, float] = {
    "confirmed": 1.0,
    "continued": 0.65,
    "disengaged": 0.35,
    "redirected": 0.25,
    "corrected": 0.0,
}
RECALLS_REACHED = 5
_LEARNING_RATE = 0.7
_UNTRUSTED_SHARE = 0.25

_SETTLED_OCCURRENCES = 4
_SETTLED_AFTER = timedelta(days=30)


def reach(distance: int, *, trusted: bool) -> float:
    """How far one feedback moves the outcome of what was handed out `distance` recalls before."""
    return _LEARNING_RATE / (1 + distance) * (1 if trusted else _UNTRUSTED_SHARE)


def outcome(feedback: Iterable[tuple[Outcome, float]]) -> float:
    value = NEUTRAL_OUTCOME
    for kind, share in feedback:
        value += share * (OUTCOME_TARGETS[kind] - value)
    return round(value, DIGITS)


def stability(occurrences: int, spread: timedelta, *, disputed: bool) -> float:
    """Half for being said again, half for the time between the first and the latest saying."""
    repeated = min(1, max(0, occurrences - 1) / (_SETTLED_OCCURRENCES - 1))
    lasting = min(1, spread / _SETTLED_AFTER)
    return 0.0 if disputed else round((repeated + lasting) / 2, DIGITS)


def strength(certainty: float, outcome: float, novelty: float, stability: float) -> float:
    return round(
        WEIGHTS["certainty"] * certainty
        + WEIGHTS["outcome"] * outcome
        + WEIGHTS["novelty"] * novelty
        + WEIGHTS["stability"] * stability,
        DIGITS,
    )


def retention(salience: float, idle: timedelta, reuses: int, decay_days: float) -> float:
    """`salience · exp(−idle / τ)`, where each reuse adds `decay_days` to τ."""
    tau = decay_days * (1 + reuses)
    return round(salience * math.exp(-idle.total_seconds() / 86_400 / tau), DIGITS)
