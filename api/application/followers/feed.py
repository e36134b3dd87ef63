"""The ways to follow a store's events: the feed, a fold of one's own, and waiting for a replica.

Streams commit in parallel and share no order, so the feed's cursor keeps one position for each.
Within a stream, the head's lock makes commits visible in order, which is why nothing can be missed.
"""

import logging
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Annotated, Generic, Literal, TypeVar

import orjson
from eventsourcing.application import LocalNotificationLog
from eventsourcing.persistence import Notification
from pydantic import Field

from mnemolog.api.application.access import Access
from mnemolog.api.application.arguments import checked
from mnemolog.api.application.queries import listings
from mnemolog.api.application.runtime import Runtime
from mnemolog.domain.errors import Busy, InvalidInput, MissingKey
from mnemolog.domain.events import Forgotten
from mnemolog.domain.fields import Count, Frozen, Name, parse
from mnemolog.domain.results.records import LoggedEvent
from mnemolog.infrastructure.event_store.directory import Head, all_heads
from mnemolog.infrastructure.event_store.mapper import DamagedEvent
from mnemolog.projections.state.cut import Cut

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


_State = TypeVar("_State")


class Fold(Generic[_State]):
    """A value of your own that follows a space's events. Make one with `MemoryStore.fold`.

    It is kept in this process only, and is safe to share between threads.
    """

    def __init__(
        self,
        access: Access,
        start: Callable[[], _State],
        apply: Callable[[_State, LoggedEvent], _State],
    ) -> None:
        if not callable(start) or not callable(apply):
            raise InvalidInput("start and apply must be functions")
        self._access, self._start, self._apply = access, start, apply
        self._lock = threading.Lock()
        self._state = start()
        self._folded: Head | None = Head("")

    @property
    def position(self) -> int:
        """The number of the last event in the value that `current` gave, or 0."""
        return self._folded.position if self._folded else 0

    def current(self) -> _State:
        """Apply the events that are new since the last call, and give the value.

        After an erasure it starts again from the first event. So it does after your `apply` has
        raised an error, which reaches you unchanged.
        """
        with self._lock:
            head = self._access.head()
            while True:
                self._advance(head)
                read, head = head, self._access.head()
                if _same_past(read, head):
                    return self._state

    def _advance(self, head: Head) -> None:
        # If `apply` raises, it may have changed half of the state, so the next call starts again.
        folded, self._folded = self._folded, None
        if folded is None or not self._continues(folded, head):
            folded, self._state = Head(""), self._start()
        for after in range(folded.position, head.position, PAGE_LIMIT):
            for event in events_of(self._access, head, after, PAGE_LIMIT):
                self._state = self._apply(self._state, event)
        self._folded = head

    def _continues(self, folded: Head, head: Head) -> bool:
        if not folded.position or not _same_past(folded, head):
            return not folded.position
        if head.position <= folded.position:
            return head.hash == folded.hash
        # A rollback or a restored backup can put other events at the same positions.
        with self._access.runtime.connection() as connection:
            last = self._access.open_log(connection).at([folded.position]).get(folded.position)
        return last is not None and last.hash == folded.hash


def _same_past(earlier: Head, later: Head) -> bool:
    return (earlier.stream, earlier.erased) == (later.stream, later.erased)


_FIRST_PAUSE_SECONDS = 0.002
_LONGEST_PAUSE_SECONDS = 0.1


class Wait:
    """One wait for a position: how long to pause after each look, and when to give up."""

    def __init__(self, position: int, timeout: float) -> None:
        self._request = checked(position=position, timeout=timeout)
        self._deadline = time.monotonic() + self._request.timeout
        self._pause = _FIRST_PAUSE_SECONDS

    def pause_after(self, reached: int) -> float:
        """0 once the position is reached. Raises `Busy` when the time is up."""
        request, left = self._request, self._deadline - time.monotonic()
        if reached >= request.position:
            return 0
        if left <= 0:
            raise Busy(
                f"After {request.timeout:g} s the space is at position {reached}, not yet at "
                f"{request.position}. Try again, or read from the primary."
            )
        pause, self._pause = self._pause, min(2 * self._pause, _LONGEST_PAUSE_SECONDS)
        return min(pause, left)


def wait_for(access: Access, position: int, timeout: float) -> None:
    wait = Wait(position, timeout)
    while pause := wait.pause_after(access.head().position):
        time.sleep(pause)


class SpaceLog(LocalNotificationLog):
    """One space's events, for the readers of the `eventsourcing` library."""

    def __init__(self, access: Access) -> None:
        self._access = access
        self.section_size = PAGE_LIMIT

    @property
    def name(self) -> str:
        """The id of the space's stream, which is empty until its first write."""
        with self._access.view() as view:
            return view.stream

    def select(
        self,
        start: int | None,
        limit: int,
        stop: int | None = None,
        topics: Sequence[str] = (),
        *,
        inclusive_of_start: bool = True,
    ) -> list[Notification]:
        """Up to `limit` events from `start` to `stop`, of any topic unless `topics` names some."""
        first = (start or 0) if inclusive_of_start else (start or 0) + 1
        checked(after=first, limit=limit)
        with self._access.read() as reading:
            view, log = reading.view, reading.log
            last = view.cut.known if stop is None else min(stop, view.cut.known)
            positions = range(max(first, 1), last + 1)
            wanted = (at for at in positions if not topics or view.topic(at) in topics)
            events = listings.as_shown(view, log.exactly(list(islice(wanted, limit))))
        return [
            Notification(view.stream, each.position, each.topic, orjson.dumps(each), each.position)
            for each in events
        ]
