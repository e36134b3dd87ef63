"""What has been claimed about each subject and attribute, and which value stands?"""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

from mnemolog.domain.events import Corrected, Ending, Entry, FactsProposed, Forgotten, Remembered
from mnemolog.domain.facts.attributes import attribute_key
from mnemolog.domain.facts.fact import FIRST_PERSON, Fact, QuotedFact, Statement
from mnemolog.domain.fields import TRUSTED, Source
from mnemolog.domain.ids import event_of, log_order
from mnemolog.domain.language import spans
from mnemolog.domain.language.spans import Span
from mnemolog.domain.language.words import match_key
from mnemolog.domain.record import StoredRecord
from mnemolog.projections.state.projection import Erased, Groups, RowProjection
from mnemolog.projections.state.records import Records

Slot = tuple[str, str, str]
"""Subject and attribute. Values that add up each have a slot of their own, by the third part."""
Lineage = tuple[int, Slot, str]
"""One claim through all the versions of its record."""
Basis = Literal["given", "extracted", "proposed"]

_SMALL_NUMBER = 3
_ONE_VALUE = frozenset({"home", "employer"})


@dataclass(slots=True, eq=False)
class Claim:
    """One value that a record gives to an attribute of a subject."""

    order: tuple[datetime, int, int, int]
    """When it was first said, then its first version, its record and its place in the record."""
    record: int
    position: int
    """The event that made it known: its record, or a model's proposal."""
    slot: Slot
    value: str
    statement: Statement
    mentions: tuple[Span, ...]
    until: datetime | None
    basis: Basis
    source: Source
    actor: str | None
    voice: str

    @property
    def number(self) -> int:
        return self.order[3]

    @property
    def trusted(self) -> bool:
        return self.source in TRUSTED

    @property
    def is_allergy(self) -> bool:
        return self.slot[1] == "allergy" and not self.statement.negated

    @property
    def lineage(self) -> Lineage:
        return self.order[1], self.slot, self.value

    def matches(self, ending: Ending) -> bool:
        """A later extractor may number its claims otherwise, so those are known by their words."""
        if self.basis == "given":
            return ending.index == self.number
        return spans.overlap(ending.span, self.statement.value_span)


class Stated(NamedTuple):
    """What one event adds: a record's own facts, a model's proposals, or an erasure's endings."""

    record: int = 0
    source: Source = "user"
    proposed: tuple[dict[str, Any], ...] = ()
    endings: tuple[dict[str, Any], ...] = ()
    model: str | None = None
    borrowed: tuple[int, ...] = ()


class Claims(RowProjection[Stated]):
    """Whether a claim holds depends on the cut, so that is for a view to judge."""

    topics = (Remembered.topic, Corrected.topic, FactsProposed.topic, Forgotten.topic)
    depends_on = (Records,)
    version = 2
    row_type = Stated

    def __init__(self, records: Records) -> None:
        self._records = records
        super().__init__()

    def read(self, entry: Entry) -> Stated | None:
        event = entry.event
        if isinstance(event, Remembered | Corrected):
            record = self._records.get(entry.position)
            if record and (record.facts or record.statements):
                return Stated(record.position, event.source)
        elif isinstance(event, FactsProposed) and event.facts:
            proposed = tuple(fact.model_dump() for fact in event.facts)
            return Stated(
                event.target, proposed=proposed, model=event.model, borrowed=event.borrowed
            )
        elif isinstance(event, Forgotten) and event.endings:
            return Stated(endings=tuple(each.model_dump(mode="json") for each in event.endings))
        return None

    def clear(self) -> None:
        self.by_record: Groups[int, Claim] = Groups()
        self.by_slot: Groups[Slot, Claim] = Groups()
        self.contested: set[Slot] = set()
        """Slots in which some claim can replace another."""
        self.endings: Groups[Lineage, Ending] = Groups()
        self.borrowed: dict[int, tuple[int, ...]] = {}
        """For a model's proposal, the other records that it has words of."""

    def add(self, position: int, row: Stated) -> None:
        for ending in map(Ending.model_validate, row.endings):
            for claim in self.by_record.get(ending.target, ()):
                if claim.matches(ending):
                    self.endings.add(claim.lineage, ending)
        if not (record := self._records.get(row.record)):
            return
        if row.proposed:
            facts = tuple(QuotedFact.model_validate(fact) for fact in row.proposed)
            if row.borrowed:
                self.borrowed[position] = row.borrowed
            for statement in self._quoted(record, facts, position):
                self._add(record, position, record.source, statement, "proposed")
            return
        for fact in record.facts:
            self._add_given(record, row.source, fact)
        for statement in record.statements:
            self._add(record, position, row.source, statement, "extracted")

    def forget(self, erased: Erased) -> None:
        before = self.blank_rows(erased)
        if any(row.proposed and self._records.get(row.record) for row in before.values()):
            # The record's other proposals were judged beside these.
            self.index_again()
            return
        for position in before:
            self.borrowed.pop(position, None)
        slots = set()
        for position in erased.records:
            self.rows.pop(position, None)
            for claim in self.by_record.pop(position, ()):
                slots.add(claim.slot)
                endings = self.endings.get(claim.lineage, ())
                self.endings.replace(claim.lineage, [e for e in endings if e.target != position])
        for slot in slots:
            left = [claim for claim in self.by_slot[slot] if claim.record not in erased.records]
            self.by_slot.replace(slot, left)
            if not any(_contests(claim.statement) for claim in left):
                self.contested.discard(slot)

    def _add_given(self, record: StoredRecord, source: Source, fact: Fact) -> None:
        mentions = _mentions(record.text, fact)
        # A text of one clause says nothing but the fact, even if it does not spell the value out.
        place = mentions[0] if mentions else (0, 0)
        span = spans.clause_around(record.text, place)
        statement = _statement(record, fact, span, place, not fact.many)
        self._add(record, record.position, source, statement, "given", fact.until, mentions)

    def _quoted(
        self, record: StoredRecord, facts: tuple[QuotedFact, ...], position: int
    ) -> Iterator[Statement]:
        """Proposals stand only if they quote the record, and their value is in the quote.

        An earlier answer does not keep a value from a later one, since it may be withdrawn.
        """
        for fact in facts:
            for start, end in spans.find(record.text, fact.quote)[:1]:
                for first, last in spans.find(record.text[start:end], fact.value)[:1]:
                    value_span = (start + first, start + last)
                    own = self.by_record.get(record.position, [])
                    own = [c for c in own if c.basis != "proposed" or c.position == position]
                    if not any(spans.overlap(value_span, c.statement.value_span) for c in own):
                        single = fact.replaces or match_key(fact.attribute) in _ONE_VALUE
                        yield _statement(record, fact, (start, end), value_span, single)

    def _add(
        self,
        record: StoredRecord,
        position: int,
        source: Source,
        statement: Statement,
        basis: Basis,
        until: datetime | None = None,
        mentions: tuple[Span, ...] | None = None,
    ) -> None:
        value = match_key(statement.value)
        if mentions is None:
            elsewhere = spans.mentions(record.text, value) if spans.is_identifier(value) else ()
            mentions = (statement.value_span, *elsewhere)
        slot = (
            match_key(statement.subject),
            attribute_key(statement.attribute),
            value if statement.many else "",
        )
        # Correcting one value vouches for that value, not for the rest of the record.
        kept = [
            c for c in self.by_record.get(record.corrects, ()) if (c.slot, c.value) == (slot, value)
        ]
        number = len(self.by_record.get(record.position, ()))
        claim = Claim(
            order=(record.said_at, record.origin, log_order(record.position), number),
            record=record.position,
            position=event_of(position),
            slot=slot,
            value=value,
            statement=statement,
            mentions=mentions,
            until=until,
            basis=basis,
            source=kept[0].source if kept else source,
            actor=kept[0].actor if kept else record.actor,
            voice=match_key(record.voice),
        )
        self.by_slot.add(slot, claim)
        if _contests(statement):
            self.contested.add(slot)
        self.by_record.add(record.position, claim)


def _contests(statement: Statement) -> bool:
    """Whether it can replace another claim."""
    replaces = statement.displaces and not statement.many
    return bool(replaces or statement.negated or statement.rivals)


def _mentions(text: str, fact: Fact) -> tuple[Span, ...]:
    """A small number may stand in a text for many things, so only its likeliest place counts."""
    found = spans.mentions(text, fact.value)
    if len(found) < 2 or len(fact.value) > _SMALL_NUMBER or not fact.value.isdecimal():
        return found
    named = spans.find(text, fact.attribute)
    return (min(found, key=lambda span: abs(span[0] - named[0][1]) if named else 0),)


def _statement(
    record: StoredRecord, fact: Fact | QuotedFact, span: Span, value_span: Span, displaces: bool
) -> Statement:
    subject = record.voice if match_key(fact.subject) in FIRST_PERSON else fact.subject
    return Statement(subject, fact.attribute, fact.value, span, value_span, displaces, fact.many)


class Verdict(NamedTuple):
    kind: Literal["holds", "ended", "replaced", "disputed"]
    by: Claim | None = None
    """What replaced it, or what it lacks the authority to replace."""


HOLDS = Verdict("holds")
Value = tuple[str, bool]


def contradicts(claim: Claim, value: Value) -> bool:
    statement = claim.statement
    if claim.value == value[0]:
        return statement.negated != value[1]
    excludes = statement.displaces or value[0] in statement.rivals
    return excludes and not (statement.many or statement.negated or value[1])


def may_displace(claim: Claim, earlier: Claim) -> bool:
    if not earlier.trusted:
        return True
    if not claim.trusted:
        return False
    of_themselves = earlier.slot[0] == earlier.voice
    entitled = claim.voice == earlier.voice or claim.source == "verified"
    return entitled or not of_themselves


def why_disputed(claim: Claim) -> str:
    """Why a claim that `may_displace` refused lacks the authority."""
    if claim.trusted:
        return (
            "only they, a verified source or a correction can change what someone said "
            "of themselves"
        )
    return "an untrusted claim cannot replace a trusted one"


def judge(
    claims: Iterable[Claim],
    lasts: Callable[[Claim], bool],
    spares: Callable[[Claim], Collection[Value]],
) -> dict[Claim, Verdict]:
    """Given one slot's claims in the order they were said, give those that do not hold.

    A claim that does not last (its record expired or was corrected) still replaces, but guards
    nothing. It spares the values that its correction gives.
    """
    verdicts: dict[Claim, Verdict] = {}
    standing: dict[Value, list[Claim]] = {}
    disputes: dict[Claim, list[Claim]] = {}
    for claim in claims:
        exclusive = claim.statement.displaces or claim.statement.rivals
        opposite = (claim.value, not claim.statement.negated)
        others = standing if exclusive else standing.keys() & {opposite}
        spared = spares(claim)
        rivals = [value for value in others if contradicts(claim, value) and value not in spared]
        if claim.statement.guessed:
            rivals = [v for v in rivals if all(c.statement.guessed for c in standing[v])]
        guards = (g for v in rivals for g in reversed(standing[v]) if not may_displace(claim, g))
        if guard := next(guards, None):
            verdicts[claim] = Verdict("disputed", guard)
            disputes.setdefault(guard, []).append(claim)
            continue
        for value in rivals:
            verdicts.update(dict.fromkeys(standing.pop(value), Verdict("replaced", claim)))
        agreeing = [claim, *_settle(claim, disputes, verdicts)]
        if lasting := list(filter(lasts, agreeing)):
            standing.setdefault(value_of(claim), []).extend(lasting)
    return verdicts


def _settle(
    claim: Claim, disputes: dict[Claim, list[Claim]], verdicts: dict[Claim, Verdict]
) -> list[Claim]:
    """Close the disputes that this claim has the authority to, and give those it proves right."""
    upheld = []
    for guard in list(disputes):
        speaks_to_it = guard in verdicts or value_of(guard) == value_of(claim)
        if speaks_to_it and may_displace(claim, guard):
            for challenger in disputes.pop(guard):
                if value_of(challenger) == value_of(claim):
                    del verdicts[challenger]
                    upheld.append(challenger)
                else:
                    verdicts[challenger] = Verdict("replaced", claim)
    return upheld


def value_of(claim: Claim) -> Value:
    return claim.value, claim.statement.negated
