"""Tracked items as hits: found by their titles, and shown as they stand."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, tzinfo
from typing import Any, NamedTuple, get_args

from mnemolog.domain.events import PatternName
from mnemolog.domain.filters import METADATA_PREFIX, AllOf, Condition
from mnemolog.domain.ids import position_of
from mnemolog.domain.language.words import content_words, words
from mnemolog.domain.memory.confidence import Evidence, weigh
from mnemolog.domain.results.records import Record
from mnemolog.domain.work.items import Item, Kind, Status, detached
from mnemolog.domain.work.rule import Pattern, occurrence
from mnemolog.projections.queries.appraisal import Weighed
from mnemolog.projections.queries.patterns import FoundPattern
from mnemolog.projections.queries.scope import rows_passing
from mnemolog.projections.state.view import View

ITEM = "item"
"""The `source` of an item's hit, and the `rule` of its memory."""
_LONGEST_LISTING = 200
_FILTERED_FIELDS = ("kind", "status", "team", "parent", "assignee", "priority", "description")


class Shown(NamedTuple):
    """An item as a hit shows it. Its id is that of the event that gave it its title."""

    id: str
    item: Item
    changed: datetime
    text: str


def shown(view: View, position: int) -> Shown | None:
    """The item whose title this event gave, if it has that title in this view."""
    title = view.titles.by_position.get(position)
    if title is None or position > view.cut.known:
        return None
    key = (title.kind, title.id)
    item = view.item(key)
    if item is None or key in view.expired_items or item.title != title.title:
        return None
    text = describe(item, view.policy.tzinfo)
    return Shown(view.id(position), detached(item), _last_change(view, item), text)


def _last_change(view: View, item: Item) -> datetime:
    changes = view.item_changes[item.kind, item.id]
    return max(change.at for change in changes if view.cut.sees(change.position, change.at))


def passing(view: View, items: Sequence[Item], conditions: Sequence[Condition]) -> list[bool]:
    """Whether each item passes a filter. Its own fields hide metadata of the same name."""
    if not (conditions and items):
        return [True] * len(items)
    rows: list[dict[str, Any]] = []
    for item in items:
        named = item.metadata | {name: getattr(item, name) for name in _FILTERED_FIELDS}
        row = {METADATA_PREFIX + name: value for name, value in named.items()}
        rows.append(row | {"source": ITEM, "at": _last_change(view, item), "context": item.context})
    return list(rows_passing(rows, AllOf(tuple(conditions))))


def listed(view: View, query: str) -> Iterator[Shown]:
    """For a query that names only a kind and a status, as in "Which decisions are still open?"."""
    asked = set(content_words(query[:_LONGEST_LISTING])) - {"still", "list", "show"}
    kinds = {kind for kind in get_args(Kind) if f"{kind}s" in asked}
    statuses = set(get_args(Status)).intersection(words(query[:_LONGEST_LISTING]))
    if not (kinds and statuses) or asked - statuses - {f"{kind}s" for kind in kinds}:
        return
    if "open" in statuses:
        statuses.add("started")
    for title in reversed(view.titles.up_to(view.cut.known)):
        each = shown(view, title.position) if title.kind in kinds else None
        if each and each.item.status in statuses:
            yield each


def reads_as_an_order(item: Item, query: str) -> bool:
    """An action that was only prepared enters a prompt when it is asked about, not by its topic."""
    if item.kind != "action" or item.status == "done":
        return False
    asked = set(words(query))
    return asked.isdisjoint({"action", "actions"}) and not asked.issuperset(words(item.id))


def named(view: View, id: str) -> Shown | None:
    return shown(view, position_of(view.stream, id) or 0)


def weighed(view: View, each: Shown) -> Weighed:
    """A hit needs a memory. An item's has one occurrence, dated by its last change."""
    occurrences = [occurrence(each.changed, [each.item], ongoing=each.item.unfinished)]
    basis = FoundPattern(PatternName(ITEM, each.item.team), Pattern(each.text, occurrences))
    evidence = Evidence(occurrences, ())
    standing = weigh(evidence, view.policy.settings(ITEM), view.now)
    return Weighed(each.id, ITEM, basis, evidence, standing)


def as_record(view: View, each: Shown) -> Record:
    """So that the id of any hit that is no pattern can be looked up."""
    position = position_of(view.stream, each.id) or 0
    return Record(
        id=each.id,
        position=position,
        kind="item",
        text=each.text,
        at=each.changed,
        recorded=view.recorded(position),
        context=each.item.context,
    )


def describe(item: Item, zone: tzinfo) -> str:
    """As in: Decision D-4: Use Kafka for events. Status: done on 2026-03-02. Team: Core."""
    status: str = item.status
    if item.finished:
        status += f" on {_day(item.finished, zone)}"
    details = {
        "Status": status,
        "Due": item.due and _day(item.due, zone),
        "Assignee": item.assignee,
        "Priority": None if item.priority is None else str(item.priority),
        "Team": item.team,
        "Context": item.context,
        "Part of": item.parent,
    }
    sentences = [f"{item.kind.capitalize()} {item.id}: {item.title}"]
    sentences += [f"{name}: {value}" for name, value in details.items() if value]
    return " ".join(each if each[-1] in ".!?" else f"{each}." for each in sentences)


def _day(moment: date, zone: tzinfo) -> str:
    day = moment.astimezone(zone).date() if isinstance(moment, datetime) else moment
    return day.isoformat()
