"""The change feed.

Streams commit in parallel and share no order, so the cursor keeps one position for each. Within a
stream, the head's lock makes commits visible in order, which is why nothing can be missed.
"""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Literal

from pydantic import Field

from mnemolog.api.application.access import Access
from mnemolog.api.application.queries import listings
from mnemolog.api.application.runtime import Runtime
from mnemolog.domain.errors import MissingKey
from mnemolog.domain.events import Forgotten
from mnemolog.domain.fields import Count, Frozen, Name, parse
from mnemolog.domain.results.records import LoggedEvent
from mnemolog.infrastructure.event_store.directory import Head, all_heads
from mnemolog.infrastructure.event_store.mapper import DamagedEvent
from mnemolog.projections.cut import Cut

_logger = logging.getLogger(__name__)
PAGE_LIMIT = 10_000


@dataclass(frozen=True, slots=True, kw_only=True)
class FeedEntry:
    """One event of the feed, or the news that a space was erased.

    Attributes:
        kind: `event` for an ordinary event. On `forgotten`, drop what you kept of `positions`. On
            `erased`, drop all that you kept of the stream.
        space: The space's name. It is None on `erased`, since the name went too.
        stream: The id of the space's log. A name that is used again after an erasure has a new one,
            so key what you keep by `stream` and `position`.
        position: The event's number in that log.
        event: The event, or None on `erased`.
        positions: On `forgotten`, the numbers of the events that were erased.
    """

    kind: Literal["event", "forgotten", "erased"]
    space: str | None
    stream: str
    position: int
    event: LoggedEvent | None = None
    positions: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class FeedGap:
    """A space that damage or a lost key holds back. Its cursor stays, so nothing is skipped.

    Attributes:
        space: The space's name, or None if it was lost with the key.
        stream: The id of its log.
        position: The number of the damaged event, if it is known.
        reason: What is wrong with it.
    """

    space: str | None
    stream: str
    position: int | None
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class FeedPage:
    """One page of `MemoryStore.feed`.

    Attributes:
        entries: What happened. Those of one space are in the order of its log.
        cursor: The last position given of each stream. Keep it, and pass it to the next call.
        more: Whether more was waiting than the page could hold.
        gaps: The spaces that are held back by a damaged event or a lost key.
    """

    entries: tuple[FeedEntry, ...]
    cursor: dict[str, int]
    more: bool
    gaps: tuple[FeedGap, ...] = ()


class _Request(Frozen):
    cursor: dict[Annotated[str, Field(pattern="^[0-9a-f]{32}$")], Count] | None
    spaces: list[Name] | None
    limit: int = Field(ge=1, le=PAGE_LIMIT, strict=True)


def feed(
    runtime: Runtime, cursor: Mapping[str, int] | None, spaces: Sequence[str] | None, limit: int
) -> FeedPage:
    request = parse(_Request, {"cursor": cursor, "spaces": spaces, "limit": limit})
    reached, entries = dict(request.cursor or {}), list[FeedEntry]()
    more, gaps = False, []
    for head in _behind(runtime, reached, request.spaces):
        if more or len(entries) == limit:
            more = True
            break
        if head.closed:
            del reached[head.stream]
            entries.append(
                FeedEntry(kind="erased", space=None, stream=head.stream, position=head.position)
            )
            continue
        found, gap = _entries(runtime, head, reached.get(head.stream, 0), limit - len(entries))
        entries += found
        if found:
            reached[head.stream] = found[-1].position
        if gap:
            _warn_once(gap.stream, gap.reason)
            gaps.append(gap)
        elif found and found[-1].position < head.position:
            more = True
    return FeedPage(entries=tuple(entries), cursor=reached, more=more, gaps=tuple(gaps))


def _behind(runtime: Runtime, reached: Mapping[str, int], spaces: list[str] | None) -> list[Head]:
    """Erased streams first, before their names return. Then the quietest, so none can starve."""
    with runtime.connection() as connection:
        if spaces is None:
            heads = all_heads(connection)
        else:
            heads = runtime.directory.find_many(connection, spaces)
            others = sorted(reached.keys() - {head.stream for head in heads})
            heads += [head for head in all_heads(connection, others) if head.closed]
    waiting = [
        head
        for head in heads
        if (head.stream in reached if head.closed else head.position > reached.get(head.stream, 0))
    ]
    return sorted(waiting, key=lambda head: (not head.closed, head.recorded, head.stream))


def _entries(
    runtime: Runtime, head: Head, after: int, limit: int
) -> tuple[list[FeedEntry], FeedGap | None]:
    with runtime.connection() as connection:
        try:
            name = runtime.directory.name_of(connection, head)
        except MissingKey as error:
            if not runtime.directory.has_lost_key(connection, head):
                raise
            return [], FeedGap(space=None, stream=head.stream, position=None, reason=str(error))
    if name is None:
        # It has just been erased, and the next page says so.
        return [], None
    access, events, gap = Access(runtime, name), [], None
    try:
        _check_loads(runtime, head)
        events = events_of(access, head, after, limit)
    except DamagedEvent as error:
        gap = FeedGap(space=name, stream=head.stream, position=error.position, reason=str(error))
        # Only a state tells which content has expired. If one loads, the earlier events can go.
        if error.position and error.position > after + 1:
            with suppress(DamagedEvent):
                _check_loads(runtime, head)
                events = events_of(access, head, after, min(limit, error.position - after - 1))
    return [_entry(name, head, event) for event in events], gap


@lru_cache(maxsize=1000)
def _warn_once(stream: str, reason: str) -> None:
    """For a reader that does not look at `gaps`."""
    _logger.warning("The feed holds back stream %s. %s", stream, reason)


def _check_loads(runtime: Runtime, head: Head) -> None:
    """Spares each poll the folding of a space up to the event at which it is known to fail."""
    if runtime.known_damage.is_noted(head.stream):
        with runtime.connection() as connection:
            runtime.known_damage.check(runtime.log(connection, head))


def _entry(name: str, head: Head, event: LoggedEvent) -> FeedEntry:
    is_erasure = event.topic == Forgotten.topic
    return FeedEntry(
        kind="forgotten" if is_erasure else "event",
        space=name,
        stream=head.stream,
        position=event.position,
        event=event,
        positions=tuple(event.data["positions"]) if is_erasure else (),
    )


def events_of(access: Access, head: Head, after: int, limit: int) -> list[LoggedEvent]:
    """Of this very stream, whatever its name has come to stand for. Expired content is hidden."""
    cut = Cut.present(head.position, access.runtime.now(head))
    return listings.events(access.at(head.stream, cut), after, limit)
