"""Checks the arguments that are no part of an event."""

from typing import Any

from pydantic import Field

from mnemolog.domain.confidence import Stage
from mnemolog.domain.fields import Count, Frozen, JsonObject, Moment, Name, Query, parse
from mnemolog.domain.items import Kind


class Arguments(Frozen):
    id: Name = ""
    name: Name = ""
    session: Name | None = None
    actor: Name | None = None
    kind: Kind | None = None
    stage: Stage | None = None
    rule: Name | None = None
    containing: Query | None = None
    where: JsonObject | None = None
    anchor: Name | None = None
    after: Count = 0
    limit: Count | None = None
    offset: Count = 0
    position: Count = 0
    known: Moment | None = None
    now: Moment | None = None
    lock_timeout: float = Field(default=1, gt=0, le=86_400)
    open_spaces: int = Field(default=1, ge=1)


def checked(**given: Any) -> Arguments:
    return parse(Arguments, given)
