"""`mnemolog eval`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from mnemolog.api.application.arguments import checked
from mnemolog.api.cli import output
from mnemolog.api.cli.options import (
    DEFAULT_SPACE,
    Json,
    ModelOptions,
    PastOptions,
    SpaceOptions,
    option,
    panel,
)
from mnemolog.api.evaluation.measures import read_arms, regressions
from mnemolog.api.evaluation.questions import read_answers, read_questions
from mnemolog.api.evaluation.report import page, summary
from mnemolog.api.evaluation.results import Run, read_run
from mnemolog.api.evaluation.runner import Evaluation, EvaluationPlan, placed
from mnemolog.api.evaluation.sources import Files, Source, StoredSource
from mnemolog.api.store import MemoryStore
from mnemolog.domain.errors import InvalidInput

_DEEPEST = 1000
_gate = panel("Failing")


@dataclass(frozen=True, kw_only=True)
class Gates:
    baseline: Annotated[Path | None, _gate("--baseline", "Fail if worse than this run.")] = None
    tolerance: Annotated[float, _gate("--tolerance", "By how much a share may worsen.")] = 0.0
    growth: Annotated[
        float | None, _gate("--growth", "Compare latency and bytes too: 0.5 allows 50% more.")
    ] = None
    strict: Annotated[bool, _gate("--strict", "Fail if a target is missed.")] = False

    def earlier(self, plan: EvaluationPlan) -> Run | None:
        if not (0 <= self.tolerance <= 1 and (self.growth or 0) >= 0):
            raise InvalidInput("--tolerance is from 0 to 1, and --growth is at least 0")
        if self.baseline is None:
            return None
        run = read_run(self.baseline)
        if (run.k, run.labels) != (plan.k, plan.labels):
            raise InvalidInput(f"--baseline: {self.baseline.name} has other questions or another k")
        return run

    def fail(self, run: Run) -> bool:
        missed = any(each.met is False for arm in run.arms for each in arm.measures.values())
        return bool(run.regressions) or (self.strict and missed)


@dataclass(frozen=True, kw_only=True)
class Reports:
    save: Annotated[Path | None, option("--save", help="Write the run as JSON.")] = None
    html: Annotated[Path | None, option("--html", help="Write a page with plots.")] = None

    def check(self, inputs: list[Path | None]) -> None:
        taken = {path.resolve() for path in inputs if path}
        for path in filter(None, (self.save, self.html)):
            if path.is_dir() or not path.parent.is_dir():
                raise InvalidInput(f"Cannot write {path}: name a file in a folder that exists")
            if path.resolve() in taken or _is_database(path):
                raise InvalidInput(f"Will not overwrite {path}: it is a store, or this run uses it")
            taken.add(path.resolve())

    def write(self, run: Run) -> None:
        if self.save:
            self.save.write_text(run.model_dump_json(indent=2) + "\n", encoding="utf-8")
        if self.html:
            self.html.write_text(page(run), encoding="utf-8", errors="replace")


def evaluate(
    questions: Annotated[Path, typer.Argument(help="JSON Lines with `question` and `evidence`.")],
    target: SpaceOptions,
    past: PastOptions,
    judge: ModelOptions,
    gates: Gates,
    reports: Reports,
    records: Annotated[
        list[Path] | None, option("--records", help="Use this file, and no store. Repeatable.")
    ] = None,
    k: Annotated[int, option("-k", "--k", min=1, max=_DEEPEST, help="Hits per question.")] = 10,
    arm: Annotated[
        list[str] | None,
        option("--arm", metavar="NAME=JSON_OR_FILE", help="Another policy to try. Repeatable."),
    ] = None,
    answers: Annotated[Path | None, option("--answers", help="A model's answers to score.")] = None,
    reflect: Annotated[bool, option("--reflect", help="Form insights in the copy first.")] = False,
    as_json: Json = False,
) -> None:
    """Measure recall on labelled questions. It works on copies, and never writes to a store."""
    reports.check([questions, answers, gates.baseline, *(records or ())])
    arms, labelled = read_arms(arm or ()), read_questions(questions)
    with _source(records, target, past) as source:
        labelled = placed(labelled, source.spaces(), target.space)
        plan = EvaluationPlan(
            questions=[each for each in labelled if target.space in (None, each.space)],
            arms=arms,
            k=k,
            answers=read_answers(answers, labelled, [a.name for a in arms]) if answers else {},
            reflect=reflect,
            judge=judge.model(),
        )
        baseline = gates.earlier(plan)
        run = _run(plan, source, target)
    if baseline:
        run.regressions = list(regressions(run, baseline, gates.tolerance, gates.growth))
    _show(run, as_json)
    reports.write(run)
    if gates.fail(run):
        raise typer.Exit(1)


@contextmanager
def _source(
    records: list[Path] | None, target: SpaceOptions, past: PastOptions
) -> Iterator[Source]:
    if not records:
        with target.open(read_only=True) as store:
            yield StoredSource(store, past)
    elif past.known is not None:
        raise InvalidInput("--known is a point in a store's log, and --records has none")
    else:
        yield Files(records, checked(name=target.space or DEFAULT_SPACE).name, past)


def _run(plan: EvaluationPlan, source: Source, target: SpaceOptions) -> Run:
    with TemporaryDirectory(prefix="mnemolog-eval-") as scratch:
        # Copies of encrypted spaces are encrypted too, with keys that go when the run ends.
        keys = Path(scratch, "keys") if target.keys else None

        def open_copy(path: Path, now: datetime | None) -> MemoryStore:
            clock = (lambda: now) if now else None
            return replace(target, db=str(path), keys=keys).open(create=True, clock=clock)

        with output.progress("Spaces") as progress:
            return Evaluation(plan, source, Path(scratch), open_copy).run(progress)


def _show(run: Run, as_json: bool) -> None:
    output.notice(*run.notices)
    if as_json:
        output.print_json(run)
        return
    for number, table in enumerate(summary(run)):
        output.say("\n" * bool(number) + table.title, style="bold")
        output.table(table.columns, table.rows)
    for regression in run.regressions:
        output.say(f"\nRegression in {output.one_line(regression)}", style="red")


def _is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"
