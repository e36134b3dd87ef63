"""A run's results. Their JSON is what `--save` writes and `--baseline` reads."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.fields import parse
from mnemolog.infrastructure.importers import json_lines

Verdict = Literal["correct", "unknown", "wrong"]
Prompt = Literal["clean", "mixed", "misleading", "neither"]
"""Current evidence only, both kinds, outdated evidence only, or none of either."""


class Asked(BaseModel):
    """One question in one arm."""

    id: str
    space: str
    question: str
    category: str | None
    evidence: list[str]
    refs: list[str | None]
    context: str
    """The text of the relevant hits, which are those that a recall admits."""
    delivered: bool
    """All of the evidence is among the relevant hits."""
    stale: list[str] | None
    """The stale values in `context`, or None if the question names none."""
    prompt: Prompt | None = None
    """What a recall hands out, or None if the question names nothing as outdated."""
    milliseconds: float
    verdict: Verdict | None = None

    def recall(self, k: int | None = None) -> float:
        return len({*self.evidence} & {*self.refs[:k]}) / len(self.evidence)


class Judged(BaseModel):
    """One standing insight. `faithful` is None where there was no way to judge it."""

    space: str
    text: str
    faithful: bool | None


class Measure(BaseModel):
    value: float | None
    """None where there was nothing to measure."""
    count: int
    met: bool | None


class Feature(BaseModel):
    setting: str
    value: Any
    fired: int | None
    """None if the setting leaves no mark that can be counted."""
    unit: str


class ArmResult(BaseModel):
    name: str
    settings: dict[str, Any]
    measures: dict[str, Measure]
    features: list[Feature]
    terms: dict[str, int]
    """For each term of `Hit.why`, the questions in which it moved a hit's score."""
    questions: list[Asked]
    insights: list[Judged]


class Run(BaseModel):
    mnemolog_eval: Literal[1]
    k: int
    labels: str
    """A hash of the questions, since only runs on the same ones compare."""
    arms: list[ArmResult]
    regressions: list[str] = []
    notices: list[str]


def read_run(path: Path) -> Run:
    values = [value for _, value in json_lines(path)]
    try:
        return parse(Run, values[0] if len(values) == 1 else None)
    except InvalidInput as error:
        raise InvalidInput(f"{path.name} is not a run that --save wrote: {error}") from None
