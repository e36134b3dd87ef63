"""Which records is a read allowed to hand out?"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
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
from mnemolog.domain.record import StoredRecord
from mnemolog.domain.results.memories import Memory
from mnemolog.projections.state.catalog import NO_SESSION, memory_key
from mnemolog.projections.state.index.arrays import Array
from mnemolog.projections.state.ledger import micros
from mnemolog.projections.state.view import View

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
        return _NO_DOCUMENTS.extended([row.get(leaf.field) for row in rows]).passing(leaf)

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
    kept: Mapping[str, _Field] = view.memo.get("fields", {})
    field = kept.get(name, _NO_DOCUMENTS)
    if new := view.documents.positions[field.size : len(view.documents)]:
        field = field.extended([_value(view.all_records.get(position), name) for position in new])
    others = [(other, each) for other, each in kept.items() if other != name]
    view.memo["fields"] = dict([*others, (name, field)][-_FIELDS_KEPT:])
    return field


def _key(value: Any) -> Hashable:
    """True is not 1, and an object or an empty list equals no single value."""
    if isinstance(value, bool):
        return ("bool", value)
    return ("compound",) if isinstance(value, dict | list) else value


def _value(record: StoredRecord | None, field: str) -> Any:
    if record is None:  # It was erased, and no read sees its document.
        return None
    if field in ("source", "session", "context"):
        return getattr(record, field)
    if field == "actor":
        return record.speaker
    return metadata_value(record.metadata or {}, field.removeprefix(METADATA_PREFIX))


class Scope:
    """The documents that one read may see, by its cut, its filter and the owner's consent."""

    def __init__(self, view: View, session: str | None, conditions: Sequence[Condition]) -> None:
        self.view = view
        self.session = session
        self.filtered = bool(conditions)
        self.consent = view.consent.granted
        self.mask = _searchable(view)
        """For each of `view.documents`, whether it is in scope."""
        if conditions:
            self.mask &= _wanted(view, conditions)
        self.withheld = 0
        """How many records only the lack of consent keeps out."""
        if not self.consent:
            sessions = view.documents["session"]
            own = view.documents.sessions.get(session, NO_SESSION)
            outside = self.mask & (sessions != NO_SESSION) & (sessions != own)
            self.withheld = int(np.count_nonzero(outside))
            self.mask &= ~outside
        self._hide_insights()

    def for_the_owner(self) -> "Scope":
        """Every current document, as the listings show them: with no filter and no consent."""
        whole = copy(self)
        whole.filtered, whole.consent, whole.withheld = False, True, 0
        whole.mask = _searchable(self.view)
        return whole

    def _hide_insights(self) -> None:
        """An insight needs all its records eligible. One that lacks any must not sway a score."""
        if self.view.proposals and not self.mask.all():
            insights, leaves = _insight_docs(self.view).T
            self.mask[insights[~self.mask[leaves]]] = False

    def allows(self, record: StoredRecord) -> bool:
        doc = self.view.documents.doc(record.position)
        return doc is not None and bool(self.mask[doc])

    def concealed(self, memory: Memory) -> Memory:
        """The counts are space-wide, but the contexts of records outside the scope are text."""
        if self.consent or len(memory.record_ids) < 2:
            return memory
        outside = {
            self.view.id(record.position)
            for record in self.view.records_of(memory.id)
            if self.needs_consent(record)
        }
        evidence = (
            replace(o, contexts=()) if outside.intersection(o.ids) else o for o in memory.evidence
        )
        return replace(memory, evidence=tuple(evidence))

    def needs_consent(self, record: StoredRecord) -> bool:
        return not self.consent and record.session not in (None, self.session)

    @property
    def notices(self) -> list[str]:
        if not self.withheld:
            return []
        return [
            f"{self.withheld} record(s) of other sessions were left out, because the owner's "
            "consent does not stand. Name their session, or grant consent."
        ]


def _searchable(view: View) -> Array:
    mask: Array = current_documents(view) & (view.documents["carrier"] == 0)
    return mask


def current_documents(view: View) -> Array:
    """Whether each document is known, has happened, and has not expired."""
    documents, now = view.documents, micros(view.now)
    mask: Array = documents["at"] <= now
    if view.last_early:
        early = documents.count_up_to(view.last_early)
        mask[:early] |= documents["scheduled"][:early] == 0
    unexpired = documents["expires"] > now
    for position in view.expiring.copy() if view.times.shifts else ():
        if (doc := documents.doc(position)) is not None:
            unexpired[doc] = not view.expired(view.record(position))
    if view.retained_after:
        retained = documents["origin"] > view.retained_after
        unexpired &= retained | np.isin(documents["origin"], list(view.spared))
    for position, proposal in view.proposals.items() if view.may_expire else ():
        # One that only quotes records is hidden with them.
        rests_on_more = proposal.model or proposal.level > 1
        if rests_on_more and (doc := documents.doc(position)) is not None:
            unexpired[doc] = not view.expired(view.record(position))
    mask &= unexpired
    mask[documents.count_up_to(view.cut.known) :] = False
    return mask


def _wanted(view: View, conditions: Sequence[Condition]) -> Array:
    wanted = passing(view, AllOf(tuple(conditions)))
    # An insight has no fields of its own to filter on: its records decide.
    if view.proposals:
        wanted[_insight_docs(view)[:, 0]] = True
    return wanted


def _insight_docs(view: View) -> Array:
    """A row for each record under each known insight: the insight's document, and the record's."""
    proposals = view.proposals
    known = [position for position in proposals if position <= view.cut.known]
    kept: tuple[int, Array] | None = view.memo.get("insight_docs")
    if kept is None or kept[0] != len(known):
        pairs = [each for at in known for leaf in proposals[at].leaves for each in (at, leaf)]
        kept = (len(known), view.documents.docs(pairs).reshape(-1, 2))
        view.memo["insight_docs"] = kept
    return kept[1]


# Which records stand just as they were said?
#
# Nearly all of a large space does. A read that goes through every record can take those as they
# are, and ask the view about only the rest.


def undisturbed_documents(view: View) -> Array:
    """For each document, whether it is sure to be live, whole and in no memory but its own.

    Some of the others are too: whatever was amended or linked at any time is left out.
    """
    positions = {*view.amendments.corrections, *view.amendments.retractions}
    positions.update(view.amendments.made_by.copy(), view.proposals)
    positions.update(view.all_links.by_origin, view.all_links.updates, with_doubtful_claims(view))
    records = filter(None, map(view.find_record, positions))
    disturbed = [memory_key(record.memory) for record in records if record.memory]
    mask: Array = current_documents(view) & ~np.isin(view.documents["memory"], disturbed)
    return mask


def with_doubtful_claims(view: View) -> Iterator[int]:
    """The records with a claim that may not hold, or may not count."""
    claims = view.all_claims
    for position, own in claims.by_record.items():
        for claim in own:
            may_end = claim.slot in claims.contested or claim.until or claim.basis == "proposed"
            if may_end or claim.lineage in claims.endings or not view.policy.extract_facts:
                yield position
