"""Live work: tasks, incidents, decisions, plans and prepared actions."""

import re
from copy import deepcopy
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any, Literal

from mnemolog.domain.fields import Count, Due, Frozen, JsonObject, Name, Text

Kind = Literal["task", "incident", "decision", "plan", "action"]
Status = Literal["open", "started", "done", "cancelled"]


class ItemFields(Frozen):
    """What can change about an item. A field that is not set stays as it was."""

    title: Text | None = None
    team: Name | None = None
    context: Name | None = None
    due: Due | None = None
    status: Status = "open"
    parent: Name | None = None
    assignee: Name | None = None
    priority: Count | Name | None = None
    description: Text | None = None
    metadata: JsonObject | None = None


@dataclass(frozen=True, slots=True)
class Item:
    """A piece of live work as it stands at one time. `Space.track` creates and changes it.

    Attributes:
        kind: `task`, `incident`, `decision`, `plan` or `action`.
        id: Your own name for it.
        created: The time of its earliest change.
        title: What it is called. A search finds it by this or by its id.
        team: Whose it is. Rules look for patterns team by team.
        context: The setting that it belongs to, such as a project.
        due: When it is due. A date without a time is overdue from the next midnight.
        status: `open`, `started`, `done` or `cancelled`.
        parent: The id of the item that it is under, such as a task's plan.
        started: When it first became `started` or `done`.
        finished: When it became `done`, if it still is.
        attached: When it got its present parent.
        reopened: Each time that it went from `done` back to `open` or `started`.
        assignee: Who is to do it.
        priority: How urgent it is, in your own words or as a number.
        description: More about it than the title says.
        metadata: Your own fields, as JSON. A change replaces them all.
    """

    kind: Kind
    id: str
    created: datetime
    title: str | None = None
    team: str | None = None
    context: str | None = None
    due: datetime | date | None = None
    status: Status = "open"
    parent: str | None = None
    started: datetime | None = None
    finished: datetime | None = None
    attached: datetime | None = None
    reopened: tuple[datetime, ...] = ()
    assignee: str | None = None
    priority: str | int | None = None
    description: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)

    @property
    def unfinished(self) -> bool:
        """Whether it is `open` or `started`."""
        return self.status in ("open", "started")


def as_priority(text: str) -> str | int:
    """From a cell or a command line. A number stays one, so that a filter can compare it."""
    return int(float(text)) if re.fullmatch(r"[0-9]{1,9}(\.0+)?", text) else text


def detached(item: Item) -> Item:
    """For a caller, who may then change its metadata without changing the space's."""
    return replace(item, metadata=deepcopy(item.metadata))


def falls_due(due: date, zone: tzinfo) -> datetime:
    if isinstance(due, datetime):
        return due
    return datetime.combine(due, time(), zone).astimezone(UTC)


def overdue_from(due: date, zone: tzinfo) -> datetime:
    """A due date without a time is overdue from the next midnight."""
    if isinstance(due, datetime):
        return due + timedelta.resolution
    return falls_due(due + timedelta(days=1), zone)
