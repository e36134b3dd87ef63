"""What must go when something is erased?"""

from bisect import bisect_right
from typing import NamedTuple

from mnemolog.domain.events import EVENTS, Corrected, Echoed, Entry, Observed, Remembered
from mnemolog.domain.ids import event_of, pattern_id
from mnemolog.domain.text.blocks import lift_echoes, without_echoes
from mnemolog.projections.state.projection import Erased, RowProjection
from mnemolog.projections.state.records import Records


class Dependant(NamedTuple):
    """An event that is erased with other things, or with a session or an actor."""

    position: int
    rests_on: tuple[int | str, ...]
    """Positions of events and records, and memory ids of patterns."""
    session: str | None
    actor: str | None


def _event_of(row: Dependant) -> int:
    return event_of(row.position)


class Dependants(RowProjection[Dependant]):
    """Every event that names another, a session or an actor, other than as a plain record."""

    topics = tuple(topic for topic in EVENTS if topic not in (Remembered.topic, Observed.topic))
    depends_on = (Records,)
    version = 2
    row_type = Dependant

    def __init__(self, records: Records) -> None:
        self._records = records
        super().__init__()

    def between(self, after: int, until: int) -> list[Dependant]:
        """In the order of the log."""
        rows = list(self.rows.values())
        start = bisect_right(rows, after, key=_event_of)
        return rows[start : bisect_right(rows, until, key=_event_of)]

    def read(self, entry: Entry) -> Dependant | None:
        if entry.erased:
            return None
        event = entry.event
        rests_on: list[int | str] = []
        for target in event.rests_on():
            if isinstance(target, int):
                rests_on.append(target)
            else:
                rests_on.append(pattern_id(entry.stream, *target))
        if isinstance(event, Echoed):
            rests_on += without_echoes(event.block, entry.stream)[1]
            # The version that it repeats may be gone already, while its correction is not.
            rests_on += [event_of(event.origin)] if event.origin else []
        session, actor = vars(event).get("session"), vars(event).get("actor")
        if record := self._records.get(entry.position):
            session = actor = None
            # In format 1, a correction holds the blocks that it repeats in its own text.
            if record.corrects and lift_echoes(record.verbatim, entry.stream)[0] != record.verbatim:
                rests_on += record.echoes
        elif isinstance(event, Corrected):
            return None
        if rests_on or session or actor:
            return Dependant(entry.position, tuple(rests_on), session, actor)
        return None

    def forget(self, erased: Erased) -> None:
        for position in (*erased.entries, *erased.records):
            self.rows.pop(position, None)
