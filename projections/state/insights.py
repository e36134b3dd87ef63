"""What was proposed by reflection or a model, and which records has a model read?"""

from datetime import datetime
from typing import Literal, NamedTuple

from mnemolog.domain.events import Entry, InsightProposed, ModelAsked
from mnemolog.domain.record import StoredRecord
from mnemolog.domain.reflection.support import unsupported
from mnemolog.projections.state.projection import Groups, RowProjection
from mnemolog.projections.state.records import Records


class Proposal(NamedTuple):
    """What an insight rests on. Its text is in its record."""

    sources: tuple[int, ...]
    leaves: tuple[int, ...]
    """The records under it, at any depth."""
    level: int
    words: tuple[str, ...]
    model: str | None
    question: str | None
    flaw: str | None
    """Why it can never stand, whatever happens to its sources."""


class Insights(RowProjection[Proposal]):
    """Whether an insight stands depends on the cut, so that is for a view to judge."""

    topics = (InsightProposed.topic,)
    depends_on = (Records,)
    version = 1
    row_type = Proposal

    def __init__(self, records: Records) -> None:
        self._records = records
        super().__init__()

    def read(self, entry: Entry) -> Proposal | None:
        event = entry.event
        if not isinstance(event, InsightProposed):
            return None
        sources = [record for record in map(self._records.get, event.sources) if record]
        levels = [self.rows[each.position].level for each in sources if each.kind == "insight"]
        return Proposal(
            sources=tuple(record.position for record in sources),
            leaves=self._records[entry.position].leaves,
            level=1 + max(levels, default=0),
            words=event.words,
            model=event.model,
            question=event.question,
            flaw=_flaw(event, sources),
        )


def _flaw(event: InsightProposed, sources: list[StoredRecord]) -> str | None:
    if not sources:
        return "it cites no record that exists"
    if len(sources) < len(event.sources):
        return "it cites a record that does not exist"
    if not all(record.trusted or record.kind == "insight" for record in sources):
        return "it cites an untrusted record"
    if event.text:
        return unsupported(event.text, [f"{record.voice}: {record.text}" for record in sources])
    return None


Task = Literal["extract", "reflect"]


class Attempt(NamedTuple):
    """One question to a model."""

    position: int
    at: datetime
    error: str | None
    task: Task
    targets: tuple[int, ...]
    model: str
    unusable: bool


class ModelRuns(RowProjection[Attempt]):
    """Which records was a model asked about? None is read twice, and a failure is tried again."""

    topics = (ModelAsked.topic,)
    version = 2
    row_type = Attempt

    def read(self, entry: Entry) -> Attempt | None:
        event = entry.event
        if not isinstance(event, ModelAsked):
            return None
        return Attempt(
            position=entry.position,
            at=entry.recorded,
            error=event.error,
            task=event.task,
            targets=event.read or event.targets,
            model=event.model,
            unusable=event.unusable,
        )

    def clear(self) -> None:
        self.attempts: Groups[tuple[Task, int], Attempt] = Groups()

    def add(self, position: int, row: Attempt) -> None:
        for target in row.targets:
            self.attempts.add((row.task, target), row)

    def answered(self, task: Task, position: int) -> bool:
        return any(each.error is None for each in self.attempts.get((task, position), ()))

    def failures(self, known: int) -> dict[int, Attempt]:
        """The last failure of each record that a model has not answered for since."""
        failed = {}
        for (_, target), attempts in self.attempts.items():
            seen = [each for each in attempts if each.position <= known]
            if seen and seen[-1].error:
                failed[target] = seen[-1]
        return failed
