"""Who vouched for each memory, and what came of handing it out?"""

from datetime import datetime
from typing import Literal, NamedTuple

from mnemolog.domain.events import Corrected, Entry, FeedbackGiven, Signalled
from mnemolog.domain.fields import TRUSTED, Source
from mnemolog.domain.ids import pattern_id
from mnemolog.domain.memory import strength
from mnemolog.domain.memory.strength import Outcome
from mnemolog.projections.state.projection import Erased, Groups, RowProjection
from mnemolog.projections.state.receipts import Reuse
from mnemolog.projections.state.records import Records


class StoredSignal(NamedTuple):
    """One positive signal for a memory."""

    position: int
    at: datetime
    source: Source
    actor: str | None = None
    via: int = 0
    """The correction that carried it over from the memory it was given for."""
    rests_on: tuple[int, ...] = ()
    """The records that it was given for, or for a pattern the recall. It lasts while any does."""


class SignalCause(NamedTuple):
    """An event that gives signals."""

    kind: Literal["signal", "confirmation", "correction"]
    target: int | str
    """A record or a pattern's memory, the recall that was confirmed, or the correction itself."""
    signal: StoredSignal | None = None


class Signals(RowProjection[SignalCause]):
    """A confirmed recall vouches for all that it handed out. A correction keeps the signals."""

    topics = (Signalled.topic, FeedbackGiven.topic, Corrected.topic)
    depends_on = (Records, Reuse)
    version = 2
    row_type = SignalCause

    def __init__(self, records: Records, reuse: Reuse) -> None:
        self._records = records
        self._reuse = reuse
        super().__init__()

    def read(self, entry: Entry) -> SignalCause | None:
        event = entry.event
        if isinstance(event, Signalled):
            signal = StoredSignal(entry.position, entry.at, event.source, event.actor)
            if isinstance(event.target, int):
                return SignalCause("signal", event.target, signal)
            return SignalCause("signal", pattern_id(entry.stream, *event.target), signal)
        if isinstance(event, Corrected):
            return SignalCause("correction", entry.position)
        if isinstance(event, FeedbackGiven) and event.named and event.outcome == "confirmed":
            [recall] = event.recalls
            if event.source in TRUSTED:
                signal = StoredSignal(entry.position, entry.at, event.source)
                return SignalCause("confirmation", recall, signal)
        return None

    def clear(self) -> None:
        self.by_memory: Groups[str, StoredSignal] = Groups()
        self.memory_of: dict[int, str] = {}
        """For each event of a signal, the memory that it was given for."""
        self._confirmed: set[int] = set()
        self._last_carried: tuple[int, str, str] | None = None

    def add(self, position: int, row: SignalCause) -> None:
        kind, target, signal = row
        if signal is None:
            self._carry_over(position)
        elif isinstance(target, str):
            self._add_signal(target, signal)
        elif kind == "confirmation":
            self._confirm(target, signal)
        elif record := self._records.get(target):
            self._add_signal(record.memory, signal._replace(rests_on=(target,)))

    def is_affected(self, erased: Erased) -> bool:
        if not self._confirmed.isdisjoint(erased.entries):
            return True
        return any(record.memory in self.by_memory for record in erased.records.values())

    def _add_signal(self, memory: str, signal: StoredSignal) -> None:
        self.memory_of[signal.position] = memory
        self.by_memory.add(memory, signal)

    def _confirm(self, recall: int, signal: StoredSignal) -> None:
        if recall not in self._confirmed:
            self._confirmed.add(recall)
            handed = [self._records[position] for position in self._reuse.handed.get(recall, ())]
            for memory in self._reuse.memories.get(recall, ()):
                records = tuple(record.position for record in handed if record.memory == memory)
                self.by_memory.add(memory, signal._replace(rests_on=records or (recall,)))

    def _carry_over(self, correction: int) -> None:
        """Once for all the twins that one call corrects, by the first that is left."""
        if not (record := self._records.get(correction)):
            return
        former = self._records[record.corrects].memory
        step = (record.call, former, record.memory)
        if former != record.memory and step != self._last_carried:
            self._last_carried = step
            given = {
                (each.position, each.rests_on): each for each in self.by_memory.get(former, ())
            }
            for signal in given.values():
                self.by_memory.add(record.memory, signal._replace(via=correction))


class Feedback(NamedTuple):
    """What was said to have come of some recalls, the nearest first."""

    outcome: Outcome
    recalls: tuple[int, ...]
    trusted: bool


class Reaction(NamedTuple):
    """Feedback as it bears on one memory."""

    position: int
    outcome: Outcome
    reach: float


class Outcomes(RowProjection[Feedback]):
    """Feedback reaches a memory by the nearest recall that handed it out."""

    topics = (FeedbackGiven.topic,)
    depends_on = (Reuse,)
    version = 1
    row_type = Feedback

    def __init__(self, reuse: Reuse) -> None:
        self._reuse = reuse
        super().__init__()

    def read(self, entry: Entry) -> Feedback | None:
        event = entry.event
        if isinstance(event, FeedbackGiven):
            return Feedback(event.outcome, event.recalls, event.source in TRUSTED)
        return None

    def clear(self) -> None:
        self.by_memory: Groups[str, Reaction] = Groups()
        self._recalls: set[int] = set()

    def add(self, position: int, row: Feedback) -> None:
        self._recalls.update(row.recalls)
        nearest: dict[str, int] = {}
        for distance, recall in enumerate(row.recalls):
            for memory in self._reuse.memories.get(recall, ()):
                nearest.setdefault(memory, distance)
        for memory, distance in nearest.items():
            reach = strength.reach(distance, trusted=row.trusted)
            self.by_memory.add(memory, Reaction(position, row.outcome, reach))

    def is_affected(self, erased: Erased) -> bool:
        if not self._recalls.isdisjoint(erased.entries):
            return True
        return any(record.memory in self.by_memory for record in erased.records.values())
