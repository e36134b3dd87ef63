"""What has been claimed about each subject and attribute?"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Literal, NamedTuple

from mnemolog.domain import spans
from mnemolog.domain.events import (
    Corrected,
    Ending,
    Entry,
    FactsProposed,
    Forgotten,
    Remembered,
)
from mnemolog.domain.facts import Fact, QuotedFact
from mnemolog.domain.sources import TRUSTED, Source
from mnemolog.domain.statement import Span, Statement
from mnemolog.domain.words import fold
from mnemolog.projections.records import Records, Said

Slot = tuple[str, str, str]
"""Subject and attribute. Values that add up each have a slot of their own, by the third part."""
Basis = Literal["given", "extracted", "proposed"]

_FIRST_PERSON = frozenset({"i", "me", "eu"})
_ONE_VALUE = frozenset({"home", "employer"})


class Claim(NamedTuple):
    order: tuple[datetime, int, int, int]
    """When it was first said, then its first version, its record and its place in the record."""
    position: int
    """The event that made it known: its record, or a model's proposal."""
    slot: Slot
    value: str
    statement: Statement
    mentions: tuple[Span, ...]
    until: datetime | None
    basis: Basis
    source: Source
    voice: str
    corrected: bool

    @property
    def record(self) -> int:
        return self.order[2]

    @property
    def number(self) -> int:
        return self.order[3]

    @property
    def trusted(self) -> bool:
        return self.source in TRUSTED

    def matches(self, ending: Ending) -> bool:
        """A later extractor may number its claims otherwise, so those are known by their words."""
        if self.basis == "given":
            return ending.index == self.number
        return spans.overlap(ending.span, self.statement.value_span)


class Claims:
    topics = (Remembered.topic, Corrected.topic, FactsProposed.topic, Forgotten.topic)

    def __init__(self, records: Records) -> None:
        self._records = records
        self.by_record: dict[int, list[Claim]] = defaultdict(list)
        self.by_slot: dict[Slot, list[Claim]] = defaultdict(list)
        self.contested: set[Slot] = set()
        """Slots in which some claim can replace another."""
        self.endings: dict[int, list[Ending]] = defaultdict(list)

    def apply(self, entry: Entry) -> None:
        event = entry.event
        if isinstance(event, Forgotten):
            for ending in event.endings:
                self.endings[ending.target].append(ending)
        elif isinstance(event, FactsProposed):
            if said := self._records.get(event.target):
                for statement in self._quoted(said, event.facts):
                    self._add(said, entry.position, statement, "proposed")
        elif said := self._records.get(entry.position):
            for fact in said.facts:
                self._add_given(said, fact)
            for statement in said.statements:
                self._add(said, entry.position, statement, "extracted")

    def _add_given(self, said: Said, fact: Fact) -> None:
        mentions = spans.find(said.text, fact.value)
        # A fact that the text does not spell out may be put in any of its words.
        whole = (0, len(said.text))
        span = (
            spans.sentence_around(said.text, (mentions[0][0], mentions[-1][1]))
            if mentions
            else whole
        )
        statement = _statement(said, fact, span, mentions[0] if mentions else (0, 0), not fact.many)
        self._add(said, said.position, statement, "given", fact.until, mentions)

    def _quoted(self, said: Said, facts: tuple[QuotedFact, ...]) -> Iterator[Statement]:
        """Proposals stand only if they quote the record, and their value is in the quote."""
        for fact in facts:
            for start, end in spans.find(said.text, fact.quote)[:1]:
                for first, last in spans.find(said.text[start:end], fact.value)[:1]:
                    value_span = (start + first, start + last)
                    own = self.by_record.get(said.position, ())
                    if not any(spans.overlap(value_span, c.statement.value_span) for c in own):
                        single = fact.replaces or fold(fact.attribute) in _ONE_VALUE
                        yield _statement(said, fact, (start, end), value_span, single)

    def _add(
        self,
        said: Said,
        position: int,
        statement: Statement,
        basis: Basis,
        until: datetime | None = None,
        mentions: tuple[Span, ...] | None = None,
    ) -> None:
        value = fold(statement.value)
        slot = (fold(statement.subject), fold(statement.attribute), value if statement.many else "")
        # Correcting one value vouches for that value, not for the rest of the record.
        kept = [
            c for c in self.by_record.get(said.corrects, ()) if (c.slot, c.value) == (slot, value)
        ]
        claim = Claim(
            order=(said.said_at, said.origin, said.position, len(self.by_record[said.position])),
            position=position,
            slot=slot,
            value=value,
            statement=statement,
            mentions=(statement.value_span,) if mentions is None else mentions,
            until=until,
            basis=basis,
            source=kept[0].source if kept else said.source,
            voice=fold(said.voice),
            corrected=kept[0].corrected if kept else bool(said.corrects),
        )
        self.by_record[said.position].append(claim)
        self.by_slot[slot].append(claim)
        if statement.negated or statement.rivals or (statement.displaces and not statement.many):
            self.contested.add(slot)


def _statement(
    said: Said, fact: Fact | QuotedFact, span: Span, value_span: Span, displaces: bool
) -> Statement:
    subject = said.voice if fold(fact.subject) in _FIRST_PERSON else fact.subject
    return Statement(subject, fact.attribute, fact.value, span, value_span, displaces, fact.many)
