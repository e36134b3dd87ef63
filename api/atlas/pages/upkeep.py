"""The state of a space as a whole: a summary, its health, its audit and its raw log."""

from dataclasses import dataclass
from typing import Any

from mnemolog.api.atlas.address import PAGE_SIZE
from mnemolog.api.atlas.visit import Content, Visit
from mnemolog.domain.ids import event_id, event_of
from mnemolog.domain.results.records import LoggedEvent

_GLIMPSE = 5


def overview(visit: Visit) -> Content:
    view = visit.view
    surest = view.memories(limit=_GLIMPSE)
    return {
        "stages": surest.stages,
        "memories": surest,
        "receipts": view.receipts(limit=_GLIMPSE, newest_first=True),
        "corrections": view.corrections(limit=2),
        "conflicts": len(view.conflicts()),
        "audit": visit.store.last_audit(view.name),
    }


def health(visit: Visit) -> Content:
    """Monitors mean little over a damaged log, so an audit then says where the damage is."""
    view = visit.view
    found = None if visit.damage else view.health(whole_log=True)
    if found is None or found["damage"].value:
        return {"health": None, "audit": visit.space.verify()}
    return {
        "health": found,
        "audit": visit.store.last_audit(view.name),
        "consent": view.consent(),
        "policy": view.policy().model_dump(mode="json"),
    }


def audit(visit: Visit) -> Content:
    """An audit run now. Its result is shown and not saved."""
    return {"audit": visit.space.verify()}


_NAME_EVENTS = frozenset(
    {
        *("target", "targets", "record", "origin", "sources", "shown", "insights", "positions"),
        *("recall", "recalls", "ranked", "over_budget", "handed", "submitted"),
        "origins",
    }
)
"""The fields that hold the positions of other events."""
_MOST_LINKS = 30


@dataclass(frozen=True)
class LogValue:
    """A field's value, or one of the values in its list."""

    shown: Any
    link: str | None = None


@dataclass(frozen=True)
class LogRow:
    """An event, the link to what it made, and its fields."""

    event: LoggedEvent
    link: str | None
    fields: dict[str, list[LogValue]]


def log(visit: Visit) -> Content:
    latest = max(0, visit.position - PAGE_SIZE)
    after = visit.address.number("after", 0) if visit.address.get("after") else latest
    events = visit.view.events(after, limit=PAGE_SIZE, check=True)
    return {"rows": [_row(visit, each) for each in events], "after": after, "size": PAGE_SIZE}


def _row(visit: Visit, event: LoggedEvent) -> LogRow:
    """It has a link only where that page exists at this point in time."""
    fields = {}
    for name, value in event.data.items():
        if value is not False and value not in (None, "", [], {}):
            fields[name] = _values(visit, event, name, value)
    return LogRow(event, visit.address_of(event), fields)


def _values(visit: Visit, event: LoggedEvent, name: str, value: Any) -> list[LogValue]:
    if name == "session" and not visit.damage:
        return [LogValue(value, visit.address.to("conversation", session=value))]
    if (event.topic, name) == ("tracked", "id"):
        return [LogValue(value, visit.address_of(event))]
    if name not in _NAME_EVENTS:
        return [LogValue(value)]
    # A list of a pattern's name, which holds words, is one value.
    several = isinstance(value, list) and not isinstance(value[0], str)
    values = value if several else [value]
    linked = [_position(visit, event, each) for each in values[:_MOST_LINKS]]
    return linked + [LogValue(each) for each in values[_MOST_LINKS:]]


def _position(visit: Visit, event: LoggedEvent, position: Any) -> LogValue:
    if not isinstance(position, int) or not 0 < event_of(position) < event.position:
        return LogValue(position)
    # Every id of a space begins as its stream's name does.
    id = event_id(event.id, position)
    if page := visit.page_of(id):
        return LogValue(position, visit.address.to(page, id=id))
    return LogValue(position, visit.address.to("log", after=event_of(position) - 1))
