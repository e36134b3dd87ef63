"""Runs each arm on a copy of its own of each space."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from mnemolog.api.evaluation.measures import CAPS, Arm, Tally, judge_insights, measures
from mnemolog.api.evaluation.questions import LabelledQuestion, answer_verdict, ask
from mnemolog.api.evaluation.results import ArmResult, Asked, Judged, Run
from mnemolog.api.evaluation.sources import PastPoint, Source
from mnemolog.api.space import Space
from mnemolog.api.store import MemoryStore
from mnemolog.api.view import SpaceView
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.ports import LanguageModel

OpenCopy = Callable[[Path, datetime | None], MemoryStore]
"""Opens a store in a scratch folder, with its clock stopped at a time or else running."""


@dataclass(frozen=True, kw_only=True)
class EvaluationPlan:
    questions: Sequence[LabelledQuestion]
    arms: Sequence[Arm]
    k: int
    answers: Mapping[tuple[str, str], str]
    reflect: bool
    judge: LanguageModel | None

    @property
    def labels(self) -> str:
        # Questions without `outdated` keep the hash that a baseline from before it has.
        lines = (
            each.model_dump_json(exclude={"place"} if each.outdated else {"place", "outdated"})
            for each in self.questions
        )
        return sha256("\n".join(lines).encode()).hexdigest()[:16]


@dataclass
class _Findings:
    arm: Arm
    tally: Tally
    asked: dict[str | None, Asked] = field(default_factory=dict)
    insights: list[Judged] = field(default_factory=list)
    records: int = 0
    size: int = 0


def placed(
    questions: Sequence[LabelledQuestion], spaces: list[str], chosen: str | None
) -> list[LabelledQuestion]:
    """The questions with their space filled in: `chosen`, or else the only one."""
    default = chosen or (spaces[0] if len(spaces) == 1 else None)
    found = [each.model_copy(update={"space": each.space or default}) for each in questions]
    for question in found:
        if question.space is None:
            raise InvalidInput(f"{question.place}: space: name one here, or with --space")
        if chosen in (None, question.space) and question.space not in spaces:
            raise InvalidInput(f"{question.place}: space: {question.space!r} has no records")
    if chosen and chosen not in (question.space for question in found):
        raise InvalidInput(f"No question is about the space {chosen!r}")
    return found


class Evaluation:
    def __init__(
        self, plan: EvaluationPlan, source: Source, folder: Path, open_copy: OpenCopy
    ) -> None:
        self._plan, self._source, self._folder, self._open = plan, source, folder, open_copy
        self._findings = [_Findings(arm, Tally(arm)) for arm in plan.arms]
        self._notices = list(source.notices)

    def run(self, progress: Callable[[int, int], None]) -> Run:
        plan, spaces = self._plan, dict[str, list[LabelledQuestion]]()
        for question in plan.questions:
            spaces.setdefault(question.space or "", []).append(question)
        for number, (name, questions) in enumerate(spaces.items()):
            progress(number, len(spaces))
            self._space(name, questions, self._folder / str(number))
        arms = [self._result(findings) for findings in self._findings]
        notices = list(dict.fromkeys(self._notices))
        return Run(mnemolog_eval=1, k=plan.k, labels=plan.labels, arms=arms, notices=notices)

    def _space(self, name: str, questions: list[LabelledQuestion], folder: Path) -> None:
        folder.mkdir()
        original = folder / "original.db"
        self._open(original, None).close()
        empty = original.stat().st_size
        with self._open(original, None) as store:
            writable = self._plan.reflect or len(self._plan.arms) > 1
            past = self._source.copy(name, store, writable=writable)
            store.space(name).prepare()
            self._check_evidence(store.space(name).as_of(past.known), questions)
        for number, findings in enumerate(self._findings):
            path = Path(shutil.copy(original, folder / f"arm-{number}.db"))
            with self._open(path, past.now) as store:
                self._arm(findings, store.space(name), past, questions)
                store.vacuum()
            findings.size += path.stat().st_size - empty
        shutil.rmtree(folder)

    def _check_evidence(self, view: SpaceView, questions: list[LabelledQuestion]) -> None:
        refs = {event.data.get("ref") for event in view.events()}
        for question in questions:
            for ref in sorted(set(question.outdated) - refs)[:1]:
                self._notices.append(f"{question.place}: outdated: {view.name!r} has no {ref!r}")
        lost = [(each, ref) for each in questions for ref in each.evidence if ref not in refs]
        if lost:
            question, ref = lost[0]
            self._notices.append(
                f"Evidence that is not in {view.name!r} counts as missed: {len(lost)} in all, "
                f"first {ref!r} ({question.place})"
            )

    def _arm(
        self, findings: _Findings, space: Space, past: PastPoint, asked: list[LabelledQuestion]
    ) -> None:
        plan, settings = self._plan, findings.arm.settings
        if settings:
            space.configure(**settings)
        erased = space.sweep().records if settings.keys() & CAPS else 0
        findings.records += sum(space.health().tiers.values())
        if plan.reflect:
            space.reflect()
        view = space.as_of(past.known, now=past.now)
        findings.tally.space(view, erased)
        findings.insights += judge_insights(space.as_of(past.known), plan.judge)
        ask(view, asked[0], plan.k)  # The first search loads the model and the index.
        for question in asked:
            findings.asked[question.id], hits = ask(view, question, plan.k)
            findings.tally.question(hits)
            self._notices += hits.notices

    def _result(self, findings: _Findings) -> ArmResult:
        asked = [findings.asked[question.id] for question in self._plan.questions]
        for each, question in zip(asked, self._plan.questions, strict=True):
            answer = self._plan.answers.get((findings.arm.name, each.id))
            each.verdict = None if answer is None else answer_verdict(answer, question)
        if unjudged := sum(each.faithful is None for each in findings.insights):
            self._notices.append(f"Insights that a model wrote need --model to judge: {unjudged}")
        return ArmResult(
            name=findings.arm.name,
            settings=findings.arm.settings,
            measures=measures(asked, findings.insights, findings.records, findings.size),
            features=findings.tally.features(),
            terms=dict(sorted(findings.tally.terms.items(), key=lambda e: (-e[1], e[0]))),
            questions=asked,
            insights=findings.insights,
        )
