"""Which records were corrected or retracted, by whom, and does that still stand?"""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from mnemolog.domain.events import Corrected, Entry, Retracted
from mnemolog.domain.fields import Source
from mnemolog.domain.ids import pattern_id
from mnemolog.domain.language.spans import Span
from mnemolog.domain.record import call_of
from mnemolog.projections.state.authors import Trust
from mnemolog.projections.state.cut import Cut
from mnemolog.projections.state.ledger import Ledger
from mnemolog.projections.state.projection import Groups, RowProjection


class Amendment(NamedTuple):
    """What a correction or a retraction does to one record, signal or other retraction."""

    position: int
    target: int
    at: datetime
    source: Source
    actor: str | None
    reason: str | None
    authorised: bool
    """An untrusted source cannot amend what a trusted one said. It only opens a conflict."""
    erased: bool
    spans: tuple[Span, ...] = ()
    call: int = 0
    """For a correction, its event. It is the same for all twins."""
    pattern: str = ""
    """The id of the pattern that a retraction dismisses. Its `target` is then 0."""


class Amendments(RowProjection[tuple[Amendment, ...]]):
    """A row holds an event's amendments, one for each of its targets."""

    topics = (Corrected.topic, Retracted.topic)
    depends_on = (Ledger, Trust)
    version = 2
    row_type = tuple[Amendment, ...]

    def __init__(self, ledger: Ledger, trust: Trust) -> None:
        self._ledger = ledger
        self._trust = trust
        super().__init__()

    def read(self, entry: Entry) -> tuple[Amendment, ...] | None:
        event = entry.event
        if isinstance(event, Retracted) and event.pattern:
            dismissed = pattern_id(entry.stream, *event.pattern)
            return (self._amendment(entry, event, 0)._replace(pattern=dismissed),)
        if isinstance(event, Retracted):
            return tuple(self._amendment(entry, event, target) for target in event.targets)
        if not isinstance(event, Corrected):
            return None
        at = entry.at
        if earlier := self.made_by.get(event.target):
            at = self._ledger.takes_effect(entry, earlier.position, earlier.at)
        amendment = self._amendment(entry, event, event.target)
        return (amendment._replace(at=at, spans=event.spans, call=call_of(entry.position, event)),)

    def _amendment(self, entry: Entry, event: Corrected | Retracted, target: int) -> Amendment:
        return Amendment(
            position=entry.position,
            target=target,
            at=entry.at,
            source=event.source,
            actor=event.actor or None,
            reason=event.reason,
            authorised=self.trusted(entry.position) or not self.trusted(target),
            erased=entry.erased,
        )

    def clear(self) -> None:
        self.corrections: Groups[int, Amendment] = Groups()
        """Of each record, in the order in which they take effect."""
        self.retractions: Groups[int, Amendment] = Groups()
        self.dismissals: Groups[str, Amendment] = Groups()
        self.made_by: dict[int, Amendment] = {}

    def add(self, position: int, row: tuple[Amendment, ...]) -> None:
        for amendment in row:
            self.made_by[position] = amendment
            if amendment.call:
                self._add_correction(amendment)
            elif amendment.pattern:
                self.dismissals.add(amendment.pattern, amendment)
            else:
                self.retractions.add(amendment.target, amendment)

    def _add_correction(self, new: Amendment) -> None:
        others = self.corrections.get(new.target, [])
        place = len(others)
        while place and self._comes_after(others[place - 1], new):
            place -= 1
        self.corrections[new.target] = [*others[:place], new, *others[place:]]

    def _comes_after(self, older: Amendment, newer: Amendment) -> bool:
        """Of two that took effect as they were written, the log tells, whatever the clocks said."""
        recorded = self._ledger.recorded
        at_once = older.at <= recorded(older.position) and newer.at >= recorded(newer.position)
        return older.at > newer.at and not at_once

    def trusted(self, position: int) -> bool:
        return self._trust.holds(position)

    def retraction(self, position: int, cut: Cut) -> Amendment | None:
        """The retraction in force. A retraction can itself be retracted."""
        for each in self.retractions.get(position, ()):
            seen = each.authorised and cut.sees(each.position, each.at)
            if seen and not self.retraction(each.position, cut):
                return each
        return None

    def corrections_of(self, position: int, cut: Cut) -> list[Amendment]:
        """The corrections in force. A retracted one still holds while a later version does."""
        return [
            each
            for each in self._seen(position, cut)
            if not self.retraction(each.position, cut)
            or any(
                not self.retraction(later.position, cut)
                for later in self.descendants(each.position, cut)
            )
        ]

    def is_overtaken(self, correction: int, cut: Cut) -> bool:
        """Of two corrections of one version that are both in force, the later holds."""
        target = self.made_by[correction].target
        if len(self.corrections[target]) == 1:
            return False
        in_force = self.corrections_of(target, cut)
        return bool(in_force) and in_force[-1].position != correction

    def descendants(self, position: int, cut: Cut) -> Iterator[Amendment]:
        waiting = [position]
        while waiting:
            for each in self._seen(waiting.pop(), cut):
                yield each
                waiting.append(each.position)

    def _seen(self, position: int, cut: Cut) -> list[Amendment]:
        corrections = self.corrections.get(position, ())
        return [
            each for each in corrections if each.authorised and cut.sees(each.position, each.at)
        ]
