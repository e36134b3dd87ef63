"""Which documents pass a `where`?"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mnemolog.domain.filters import (
    METADATA_PREFIX,
    ORDERINGS,
    AllOf,
    AnyOf,
    Condition,
    Day,
    Equals,
    Not,
    Range,
    members,
    metadata_value,
)
from mnemolog.projections.log.ledger import micros
from mnemolog.projections.records.record import StoredRecord
from mnemolog.projections.search.index.arrays import Array
from mnemolog.projections.view import View

_FIELDS_KEPT = 32
_EXACT_AS_FLOAT = 2**53


def passing(view: View, condition: Condition) -> Array:
    """For each of the view's documents, whether it passes."""
    size = len(view.documents)

    def test(leaf: Equals | Range) -> Array:
        if leaf.field == "at":
            return _passing_times(view.documents["said_at"], leaf)
        return _field(view, leaf.field).passing(leaf)[:size]

    return _combined(condition, size, test)


def rows_passing(rows: Sequence[Mapping[str, Any]], condition: Condition) -> Array:
    """The same for a few things that are no records, given their fields. Each has an `at`."""

    def test(leaf: Equals | Range) -> Array:
        if leaf.field == "at":
            return _passing_times(np.array([micros(row["at"]) for row in rows]), leaf)
        name = leaf.field.removeprefix(METADATA_PREFIX)
        return _NO_DOCUMENTS.extended([row.get(name) for row in rows]).passing(leaf)

    return _combined(condition, len(rows), test)


def _combined(condition: Condition, size: int, test: Callable[[Equals | Range], Array]) -> Array:
    if isinstance(condition, Not):
        return ~_combined(condition.condition, size, test)
    if isinstance(condition, AllOf):
        passed = np.ones(size, bool)
        for part in condition.conditions:
            passed &= _combined(part, size, test)
        return passed
    if isinstance(condition, AnyOf):
        passed = np.zeros(size, bool)
        for part in condition.conditions:
            passed |= _combined(part, size, test)
        return passed
    return test(condition)


def _passing_times(times: Array, condition: Equals | Range) -> Array:
    if isinstance(condition, Equals):
        return np.isin(times, [micros(moment) for moment in condition.values])
    passed = np.ones(len(times), bool)
    for name, moment in condition.bounds:
        passed &= ORDERINGS[name](times, micros(moment))
    return passed


@dataclass(frozen=True)
class _Field:
    """One field of the first `size` documents. Reads share it, so it never changes."""

    size: int
    codes: Mapping[Hashable, int]
    """Numbers the distinct values, in order."""
    numbers: Array
    """Each distinct value if it is a number, else NaN."""
    member_docs: Array
    member_codes: Array
    """With `member_docs`, a row for each member. Every document has at least one."""

    def extended(self, values: list[Any]) -> "_Field":
        codes = dict(self.codes)
        numbers, docs, found = [], [], []
        for doc, value in enumerate(values, self.size):
            for member in members(value):
                key = _key(member)
                if key not in codes:
                    codes[key] = len(codes)
                    numbers.append(member if type(member) in (int, float) else np.nan)
                docs.append(doc)
                found.append(codes[key])
        return _Field(
            size=self.size + len(values),
            codes=codes,
            numbers=np.concatenate([self.numbers, np.array(numbers, np.float64)]),
            member_docs=np.concatenate([self.member_docs, np.array(docs, np.int32)]),
            member_codes=np.concatenate([self.member_codes, np.array(found, np.int32)]),
        )

    def passing(self, condition: Equals | Range) -> Array:
        if isinstance(condition, Equals):
            wanted = self._equal(condition.values)
        else:
            wanted = np.ones(len(self.codes), bool)
            for name, operand in condition.bounds:
                wanted &= self._within(name, operand)
        matches: Array = wanted[self.member_codes]
        if len(matches) == self.size:
            return matches
        passed = np.zeros(self.size, bool)
        passed[self.member_docs[matches]] = True
        return passed

    def _equal(self, operands: tuple[Any, ...]) -> Array:
        wanted = np.zeros(len(self.codes), bool)
        days = []
        for operand in operands:
            if isinstance(operand, Day):
                days.append(operand)
            elif _key(operand) in self.codes:
                wanted[self.codes[_key(operand)]] = True
        if days:
            dates = {day.text for day in days}
            for value, code in self.codes.items():
                if isinstance(value, str) and days[0].level(value) in dates:
                    wanted[code] = True
        return wanted

    def _within(self, name: str, operand: Any) -> Array:
        compare = ORDERINGS[name]
        if isinstance(operand, Day):
            day = operand
            found = [isinstance(v, str) and compare(day.level(v), day.text) for v in self.codes]
        elif isinstance(operand, str):
            found = [isinstance(v, str) and compare(v, operand) for v in self.codes]
        elif abs(operand) >= _EXACT_AS_FLOAT:
            found = [isinstance(v, int | float) and compare(v, operand) for v in self.codes]
        else:
            found = compare(self.numbers, operand)
        return np.asarray(found, bool)


_NO_DOCUMENTS = _Field(0, {}, np.zeros(0), np.zeros(0, np.int32), np.zeros(0, np.int32))


def _field(view: View, name: str) -> _Field:
    """Reads that race may each do this work, and each publishes a finished result."""
    state = view.state
    kept: Mapping[str, _Field] = state.memo.get("fields", {})
    field = kept.get(name, _NO_DOCUMENTS)
    if new := view.documents.positions[field.size : len(view.documents)]:
        field = field.extended([_value(state.records.get(position), name) for position in new])
    others = [(other, each) for other, each in kept.items() if other != name]
    state.memo["fields"] = dict([*others, (name, field)][-_FIELDS_KEPT:])
    return field


def _key(value: Any) -> Hashable:
    """True is not 1, and an object or an empty list equals no single value."""
    if isinstance(value, bool):
        return ("bool", value)
    return ("compound",) if isinstance(value, dict | list) else value


def _value(record: StoredRecord | None, field: str) -> Any:
    if record is None:  # It was erased, and no read sees its document.
        return None
    if field == "source":
        return record.source
    if field == "actor":
        return record.speaker
    if field == "session":
        return record.session
    if field == "context":
        return record.context
    return metadata_value(record.metadata or {}, field.removeprefix(METADATA_PREFIX))
