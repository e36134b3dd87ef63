"""Checks the arguments that are no part of an event."""

import re
from typing import Any

from pydantic import Field

from mnemolog.domain.fields import Count, Frozen, JsonObject, Moment, Name, Query, parse
from mnemolog.domain.memory.confidence import Stage
from mnemolog.domain.work.items import Kind

_POSITION = re.compile("[0-9]{1,20}")


class Arguments(Frozen):
    id: Name = ""
    name: Name = ""
    session: Name | None = None
    actor: Name | None = None
    via: Name | None = None
    kind: Kind | None = None
    stage: Stage | None = None
    rule: Name | None = None
    model: Name | None = None
    using: Name | None = None
    containing: Query | None = None
    where: JsonObject | None = None
    anchor: Name | None = None
    after: Count = 0
    limit: Count | None = None
    offset: Count = 0
    batch: int | None = Field(default=None, ge=1)
    position: Count = 0
    known: Moment | None = None
    now: Moment | None = None
    lock_timeout: float = Field(default=1, gt=0, le=86_400)
    open_spaces: int = Field(default=1, ge=1)
    open_bytes: int = Field(default=1, ge=1)


def position_or_time(given: str) -> int | str:
    """A `known` that arrives as text, from a command line or an address."""
    return int(given) if _POSITION.fullmatch(given.strip()) else given


def checked(**given: Any) -> Arguments:
    return parse(Arguments, given)
