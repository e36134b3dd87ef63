"""The one confidence formula, its bands, and the gates of the stages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Literal, NamedTuple

from mnemolog.domain.policy import RuleSettings

Band = Literal["low", "medium", "high"]
Stage = Literal["observing", "recurring", "consolidated", "reusable"]

BASE, PER_OCCURRENCE, PER_CONTEXT, PER_SIGNAL = 22, 12, 11, 10
FLOOR, CEILING = 28, 96
MEDIUM_FROM, HIGH_FROM = 58, 78
_DAY = timedelta(days=1)

GATES: dict[Stage, dict[str, int]] = {
    "observing": {},
    "recurring": {"occurrences": 2},
    "consolidated": {"occurrences": 4, "confidence": 72},
    "reusable": {"occurrences": 5, "contexts": 2, "signals": 1, "confidence": 80},
}
STAGES = tuple(GATES)
PORTUGUESE: dict[Stage, str] = {
    "observing": "em observação",
    "recurring": "recorrente",
    "consolidated": "consolidado",
    "reusable": "reutilizável",
}


@dataclass(frozen=True, slots=True)
class Occurrence:
    """One dated piece of evidence for a memory.

    Attributes:
        at: When it happened.
        contexts: The settings that it came up in, such as projects.
        ids: The records or items behind it.
        ongoing: It rests on unfinished items, so it does not grow too old to count.
    """

    at: datetime
    contexts: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    ongoing: bool = False


class Evidence(NamedTuple):
    occurrences: Sequence[Occurrence]
    signals: Sequence[datetime]


@dataclass(frozen=True, slots=True)
class Gate:
    """One condition that a memory must meet to reach a stage.

    Attributes:
        stage: The stage.
        term: What is measured: `occurrences`, `contexts`, `signals` or `confidence`.
        needed: The least that the stage needs.
        actual: What the memory has.
        met: Whether that is enough.
    """

    stage: Stage
    term: str
    needed: int
    actual: int
    met: bool


class Standing(NamedTuple):
    occurrences: int
    contexts: int
    signals: int
    recency: int

    @property
    def terms(self) -> dict[str, int]:
        return {
            "base": BASE,
            "occurrences": PER_OCCURRENCE * self.occurrences,
            "contexts": PER_CONTEXT * self.contexts,
            "signals": PER_SIGNAL * self.signals,
            "recency": self.recency,
        }

    @property
    def confidence(self) -> int:
        return _confidence(self)

    @property
    def band(self) -> Band:
        confidence = self.confidence
        if confidence >= HIGH_FROM:
            return "high"
        return "medium" if confidence >= MEDIUM_FROM else "low"

    @property
    def stage(self) -> Stage:
        return _stage(self)

    @property
    def gates(self) -> tuple[Gate, ...]:
        return tuple(
            Gate(stage, term, needed, getattr(self, term), getattr(self, term) >= needed)
            for stage, needs in GATES.items()
            for term, needed in needs.items()
        )


# Most memories of a large space have one of a few standings.
@lru_cache(maxsize=1024)
def _confidence(standing: Standing) -> int:
    return max(FLOOR, min(CEILING, sum(standing.terms.values())))


@lru_cache(maxsize=1024)
def _stage(standing: Standing) -> Stage:
    unmet = {gate.stage for gate in standing.gates if not gate.met}
    return next(stage for stage in reversed(STAGES) if stage not in unmet)


def in_window(evidence: Evidence, settings: RuleSettings, now: datetime) -> Evidence:
    oldest = now - settings.window_days * _DAY
    return Evidence(
        [each for each in evidence.occurrences if each.ongoing or each.at >= oldest],
        [at for at in evidence.signals if at >= oldest],
    )


def weigh(evidence: Evidence, settings: RuleSettings, now: datetime) -> Standing:
    occurrences, signals = in_window(evidence, settings, now)
    contexts = {context for each in occurrences for context in each.contexts}
    recency = settings.recency_older
    if occurrences:
        recency = _recency(now - max(each.at for each in occurrences), settings)
    if recency < 0 and any(each.ongoing for each in occurrences):
        recency = 0
    return Standing(len(occurrences), len(contexts), len(signals), recency)


def _recency(age: timedelta, settings: RuleSettings) -> int:
    days_begun = -(-age // _DAY)
    for days, points in settings.recency:
        if days_begun <= days:
            return points
    return settings.recency_older


def turning_ages(settings: RuleSettings) -> list[timedelta]:
    """Every age at which a single occurrence begins to weigh differently, in order."""
    limits = {settings.window_days, *(days for days, _ in settings.recency)}
    return [days * _DAY + timedelta.resolution for days in sorted(limits)]


def ageing_points(evidence: Evidence, settings: RuleSettings) -> Iterator[datetime]:
    """Every instant at which time alone can change what this evidence weighs."""
    dates = [each.at for each in evidence.occurrences]
    for at in (*dates, *evidence.signals):
        yield at + timedelta(days=settings.window_days) + timedelta.resolution
    for days, _ in settings.recency if dates else ():
        yield max(dates) + timedelta(days=days) + timedelta.resolution
