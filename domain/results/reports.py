"""Audits and health."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal


@dataclass(frozen=True, slots=True, kw_only=True)
class Problem:
    message: str
    position: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Audit:
    ok: bool
    head: str
    """Keep it elsewhere and pass it as `anchor` later, to catch a cut tail."""
    events: int
    digest: str | None
    problems: tuple[Problem, ...]
    checked: datetime

    @property
    def position(self) -> int | None:
        """Where the first problem is."""
        return next((each.position for each in self.problems if each.position is not None), None)


@dataclass(frozen=True, slots=True, kw_only=True)
class Monitor:
    name: str
    value: float
    verdict: Literal["ok", "warn"]
    detail: str
    remedy: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Health:
    ok: bool
    monitors: tuple[Monitor, ...]
    tiers: dict[str, int]
    """How many records are in each tier."""

    def __getitem__(self, name: str) -> Monitor:
        return {monitor.name: monitor for monitor in self.monitors}[name]
