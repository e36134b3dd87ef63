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
    @lru_cache(maxsize=1024)  # noqa: B019 - most memories have one of a few standings
    def confidence(self) -> int:
        return max(FLOOR, min(CEILING, sum(self.terms.values())))

    @property
    def band(self) -> Band:
        confidence = self.confidence
        if confidence >= HIGH_FROM:
            return "high"
        return "medium" if confidence >= MEDIUM_FROM else "low"

    @property
    @lru_cache(maxsize=1024)  # noqa: B019
    def stage(self) -> Stage:
        unmet = {gate.stage for gate in self.gates if not gate.met}
        return next(stage for stage in reversed(STAGES) if stage not in unmet)

    @property
    def gates(self) -> tuple[Gate, ...]:
        return tuple(
            Gate(stage, term, needed, getattr(self, term), getattr(self, term) >= needed)
            for stage, needs in GATES.items()
            for term, needed in needs.items()
        )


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


_MOST_IDS = 3
_COUNTED = ("occurrences", "contexts", "signals")


class Weighing(NamedTuple):
    """A memory at one instant: the evidence within its window, and what that comes to."""

    evidence: Evidence
    standing: Standing


def why_it_moved(cause: str, before: Weighing | None, after: Weighing | None) -> str:
    """Why a stage changed, after a `cause` such as "Incident 7 changed". None is no memory."""
    if after is None:
        return f"{cause}, and nothing of the memory counts any more."
    now = after.standing
    if before is None:
        counts = ", ".join(f"{term} {getattr(now, term)}" for term in _COUNTED)
        return f"{cause}, and it starts with {counts}: confidence {now.confidence}."
    then = before.standing
    sentences = [
        f"{cause}: {_terms(then, now)}, so confidence {_step(then.confidence, now.confidence)}.",
        _evidence(before.evidence, after.evidence),
        _gates(then, now),
    ]
    return " ".join(sentence for sentence in sentences if sentence)


def _step(before: int, after: int) -> str:
    return f"stayed at {after}" if before == after else f"went from {before} to {after}"


def _terms(then: Standing, now: Standing) -> str:
    moved = []
    for term in (*_COUNTED, "recency"):
        if points := now.terms[term] - then.terms[term]:
            moved.append(f"{term} {_step(getattr(then, term), getattr(now, term))} ({points:+})")
    return ", ".join(moved)


def _evidence(before: Evidence, after: Evidence) -> str:
    old, new = _ids(before), _ids(after)
    sentences = []
    if gained := [id for id in new if id not in old]:
        sentences.append(f"Now counted: {_listed(gained)}.")
    if lost := [id for id in old if id not in new]:
        sentences.append(f"No longer counted: {_listed(lost)}.")
    return " ".join(sentences)


def _ids(evidence: Evidence) -> dict[str, None]:
    return {id: None for occurrence in evidence.occurrences for id in occurrence.ids}


def _listed(ids: Sequence[str]) -> str:
    more = f" and {len(ids) - _MOST_IDS} more" if len(ids) > _MOST_IDS else ""
    return ", ".join(ids[:_MOST_IDS]) + more


def _gates(then: Standing, now: Standing) -> str:
    """The gates of the higher stage that were unmet on the lower side."""
    has_risen = STAGES.index(now.stage) > STAGES.index(then.stage)
    lower, higher = (then, now) if has_risen else (now, then)
    unmet = [gate for gate in lower.gates if gate.stage == higher.stage and not gate.met]
    needs = ", ".join(f"{gate.term} at least {gate.needed}" for gate in unmet)
    verb, gates = "passed" if has_risen else "lost", "gate" if len(unmet) == 1 else "gates"
    return f"It {verb} the {gates} of {higher.stage}: {needs}."
