"""Who made each write, and is its source trusted?"""

from typing import NamedTuple

from mnemolog.domain.events import EVENTS, Authored, Entry, Forgotten
from mnemolog.domain.fields import TRUSTED
from mnemolog.domain.ids import event_of
from mnemolog.projections.state.projection import Erased, RowProjection
from mnemolog.projections.state.records import RECORD_TOPICS


class Author(NamedTuple):
    """What is known of who made one write. A record's `actor` is kept with the record."""

    actor: str | None = None
    reason: str | None = None
    via: str | None = None
    of_previous: bool = False
    """It is about the event before the one that says it."""
    erased: dict[str, int] | None = None
    """For an erasure, how many of each thing it took."""


_UNKNOWN = Author()


class Authors(RowProjection[Author]):
    """An event that says none of this has no row."""

    topics = tuple(EVENTS)
    version = 1
    row_type = Author

    def of(self, position: int) -> Author:
        return self.rows.get(self.place_of(position), _UNKNOWN)

    def place_of(self, position: int) -> int:
        """The event that names the author of this one."""
        event = event_of(position)
        following = self.rows.get(event + 1)
        return event + 1 if following and following.of_previous else event

    def read(self, entry: Entry) -> Author | None:
        event = entry.event
        if entry.position != event_of(entry.position):
            return None
        if isinstance(event, Forgotten):
            counts = {"events": len(event.positions), "records": event.records}
            counts.update(items=event.items, receipts=event.receipts)
            return Author(event.by, event.reason, event.via, erased=counts)
        actor = None if entry.topic in RECORD_TOPICS else vars(event).get("actor") or None
        reason = vars(event).get("reason")
        if actor or reason or event.via:
            return Author(actor, reason, event.via, of_previous=isinstance(event, Authored))
        return None

    def forget(self, erased: Erased) -> None:
        self.blank_rows(erased)


class Trust(RowProjection[bool]):
    """Which events came from a source that is not trusted? Only those have a row.

    It decides what has the authority to correct or retract what.
    """

    topics = tuple(topic for topic, kind in EVENTS.items() if "source" in kind.model_fields)
    version = 2
    row_type = bool

    def holds(self, position: int) -> bool:
        return event_of(position) not in self.rows

    def read(self, entry: Entry) -> bool | None:
        return None if vars(entry.event).get("source", "user") in TRUSTED else True

    def forget(self, erased: Erased) -> None:
        self.blank_rows(erased)

    def size(self) -> int:
        return 100 * len(self.rows)
