"""What was said, and which records say the same thing?"""

from abc import abstractmethod
from collections import ChainMap
from collections.abc import Iterator, Sequence
from sys import intern
from typing import Any, NamedTuple

import orjson
from msgspec import msgpack, structs

from mnemolog.domain.events import Corrected, Entry, InsightProposed, Observed, Remembered
from mnemolog.domain.facts.fact import Statement
from mnemolog.domain.fields import TRUSTED
from mnemolog.domain.ids import event_of, log_order
from mnemolog.domain.language.spans import Span
from mnemolog.domain.memory.uncertainty import TextTraits
from mnemolog.domain.record import StoredRecord, first_version, insight_record, next_version
from mnemolog.projections.state.analyses import Analyses, Analysis
from mnemolog.projections.state.ledger import Ledger
from mnemolog.projections.state.projection import (
    Erased,
    Groups,
    GrowingDict,
    Projection,
    RebuildNeeded,
    packed,
    remove_from_groups,
    remove_positions,
    unpacked,
)

RECORD_TOPICS = (Remembered.topic, Observed.topic, Corrected.topic, InsightProposed.topic)
"""The events that make a record."""

_BYTES_PER_RECORD = 800
_BYTES_PER_KEY = 350


class Totals(NamedTuple):
    """How many records there are, and the bytes of their text and metadata."""

    records: int
    size: int


class Records(Projection):
    """Every list of positions here is in the order of the log."""

    topics = RECORD_TOPICS
    depends_on = (Ledger, Analyses)
    version = 1

    def __init__(self, ledger: Ledger, analyses: Analyses) -> None:
        self._ledger = ledger
        self._analyses = analyses
        self.by_position: GrowingDict[int, StoredRecord] = GrowingDict()
        self.order: list[int] = []
        self.twins: Groups[str, int] = Groups()
        """For each memory, the records that say it."""
        self.sessions: Groups[str, int] = Groups()
        """For each session, the first versions of its records."""
        self.versions: Groups[int, int] = Groups()
        """For each correction, the versions that it made."""
        self.expiring: set[int] = set()
        """The records that have a `ttl`."""
        self._waiting: dict[int, StoredRecord] = {}
        """Those of this run of events, whose texts are analysed together."""
        self._with_waiting = ChainMap(self._waiting, self.by_position)
        self._corrected: Groups[int, int] = Groups()
        self._lost_spans: dict[int, tuple[Span, ...]] = {}
        self._traits: dict[TextTraits, TextTraits] = {}
        self._totals = (0, 0, 0)
        """The length of `order`, and its totals. They are replaced together, for reads."""

    def __getitem__(self, position: int) -> StoredRecord:
        return self.by_position[position]

    def get(self, position: int) -> StoredRecord | None:
        return self.by_position.get(position)

    def of(self, memory: str) -> list[StoredRecord]:
        return [self.by_position[position] for position in self.twins.get(memory, ())]

    def totals(self, known: int) -> Totals:
        """Of the records up to this position, whatever their status. Insights do not count."""
        end, count, size = self._totals
        for place in reversed(range(end)):
            record = self.by_position[self.order[place]]
            if event_of(record.position) <= known:
                break
            if record.kind != "insight":
                count, size = count - 1, size - size_of(record)
        return Totals(count, size)

    def apply_all(self, entries: Sequence[Entry]) -> None:
        super().apply_all(entries)
        records = list(self._waiting.values())
        self._waiting.clear()
        analyses = self._analyses.of(entries[0].stream, records)
        for record, analysis in zip(records, analyses, strict=True):
            self._add(record, analysis.memory, analysis.statements, analysis.traits)

    def apply(self, entry: Entry) -> None:
        event = entry.event
        if isinstance(event, Remembered | Observed):
            record = first_version(entry, event)
        elif isinstance(event, InsightProposed):
            record = insight_record(entry, event, self._with_waiting)
        elif isinstance(event, Corrected) and (target := self._with_waiting.get(event.target)):
            if entry.erased:
                self._lose_spans(event, target)
                return
            at = self._ledger.takes_effect(entry, target.position, target.at)
            lost = self._lost_spans.get(target.position, ())
            record = next_version(entry, event, target, at, lost)
        else:
            return
        self._waiting[record.position] = record

    def _lose_spans(self, event: Corrected, target: StoredRecord) -> None:
        if event.spans and (event.source in TRUSTED or not target.trusted):
            self._lost_spans[event.target] = self._lost_spans.get(event.target, ()) + event.spans

    def _add(
        self,
        given: StoredRecord,
        memory: str,
        statements: tuple[Statement, ...],
        traits: TextTraits,
    ) -> None:
        # Values that many records have are kept once, to save memory.
        actor = given.actor and intern(given.actor)
        record = structs.replace(
            given,
            kind=intern(given.kind),
            verbatim=given.verbatim or given.text,
            source=intern(given.source),
            actor=actor,
            said_at=given.at if given.said_at == given.at else given.said_at,
            speaker=actor if given.speaker == actor else given.speaker,
            voice=intern(given.voice),
            session=given.session and intern(given.session),
            memory=memory,
            statements=statements,
            traits=self._traits.setdefault(traits, traits),
        )
        position = record.position
        self.by_position[position] = record
        self.order.append(position)
        self._count(record, 1)
        if memory:
            self.twins.add(memory, position)
        if record.expires:
            self.expiring.add(position)
        if record.corrects:
            self.versions.add(record.call, position)
            self._corrected.add(record.corrects, position)
        elif record.session:
            self.sessions.add(record.session, position)

    def _count(self, record: StoredRecord, sign: int) -> None:
        end, count, size = self._totals
        if record.kind != "insight":
            count, size = count + sign, size + sign * size_of(record)
        self._totals = (end + sign, count, size)

    def forget(self, erased: Erased) -> None:
        for record in erased.records.values():
            del self.by_position[record.position]
            self._count(record, -1)
            self._lost_spans.pop(record.position, None)
            self.expiring.discard(record.position)
        remove_positions(self.order, erased.records)
        _remove_from(self.twins, "memory", erased)
        _remove_from(self.sessions, "session", erased)
        _remove_from(self.versions, "call", erased)
        _remove_from(self._corrected, "corrects", erased)
        for position in erased.records:
            entry = erased.entries.get(position)
            if entry and isinstance(entry.event, Corrected):
                self._forget_correction(position, entry.event)

    def _forget_correction(self, position: int, event: Corrected) -> None:
        target = self.get(event.target)
        if target is None or not event.spans:
            return
        others = self._corrected.get(target.position, ())
        if any(log_order(other) > log_order(position) for other in others):
            raise RebuildNeeded("a later correction of the same text holds what this one replaced")
        self._lose_spans(event, target)

    def save(self) -> Iterator[bytes]:
        yield msgpack.encode(self._lost_spans)
        yield from packed(map(_without_repeats, self.by_position.values()))

    def load(self, parts: Iterator[bytes]) -> None:
        self._lost_spans = msgpack.decode(next(parts), type=dict[int, tuple[Span, ...]])
        for record in unpacked(parts, StoredRecord):
            self._add(record, record.memory, record.statements, record.traits)

    def size(self) -> int:
        return len(self.order) * _BYTES_PER_RECORD + self._totals[2]


def size_of(record: StoredRecord) -> int:
    """The bytes that count against a policy's `max_bytes`."""
    metadata = orjson.dumps(record.metadata) if record.metadata else b""
    return len(record.verbatim.encode()) + len(metadata)


def _without_repeats(record: StoredRecord) -> StoredRecord:
    return structs.replace(record, verbatim="") if record.verbatim == record.text else record


def _remove_from(groups: Groups[Any, int], field: str, erased: Erased) -> None:
    """Take the erased records out of lists that are keyed by one of their fields."""
    gone: Groups[Any, int] = Groups()
    for record in erased.records.values():
        gone.add(getattr(record, field), record.position)
    remove_from_groups(groups, gone)


class TextProjection(Projection):
    """Takes each new record with the analysis of its text."""

    depends_on = (Records, Analyses)

    def __init__(self, records: Records, analyses: Analyses) -> None:
        self._records = records
        self._analyses = analyses

    @abstractmethod
    def add(self, entry: Entry, record: StoredRecord, analysis: Analysis) -> None:
        """Take in the next record that has words of its own."""

    def apply_all(self, entries: Sequence[Entry]) -> None:
        made = self._records.by_position
        with_text = [each for each in entries if each.position in made and made[each.position].text]
        records = [made[entry.position] for entry in with_text]
        analyses = self._analyses.of(entries[0].stream, records)
        for entry, record, analysis in zip(with_text, records, analyses, strict=True):
            self.add(entry, record, analysis)

    def apply(self, entry: Entry) -> None:
        self.apply_all([entry])


class Copies(TextProjection):
    """Records from one source and speaker that differ in nothing but their stamps."""

    topics = (Remembered.topic, Corrected.topic)
    version = 2

    def __init__(self, records: Records, analyses: Analyses) -> None:
        super().__init__(records, analyses)
        self.keys: GrowingDict[int, str] = GrowingDict()
        """What a record shares with its copies. Most records have no stamp, and so no key."""
        self.positions: Groups[str, int] = Groups()

    def add(self, entry: Entry, record: StoredRecord, analysis: Analysis) -> None:
        if analysis.copy_key:
            self._add(record.position, f"{analysis.copy_key} {record.source} {record.voice}")

    def _add(self, position: int, key: str) -> None:
        self.keys[position] = key
        self.positions.add(key, position)

    def forget(self, erased: Erased) -> None:
        gone: Groups[str, int] = Groups()
        for position in erased.records:
            if key := self.keys.pop(position, None):
                gone.add(key, position)
        remove_from_groups(self.positions, gone)

    def save(self) -> Iterator[bytes]:
        return packed(self.keys.items())

    def load(self, parts: Iterator[bytes]) -> None:
        for position, key in unpacked(parts, tuple[int, str]):
            self._add(position, key)

    def size(self) -> int:
        return len(self.keys) * _BYTES_PER_KEY
