"""The async classes. They hold no logic: each call runs the blocking one in a thread.

Only the methods that differ are written here, and `_awaiting` adds the others.
`python -m tests.async_stub` writes them all out for editors.
"""

import asyncio
import inspect
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack
from datetime import datetime
from functools import partial, wraps
from itertools import islice
from typing import Any, Generic, Self, TypeVar

from mnemolog.api.application.arguments import WrongArguments, checked
from mnemolog.api.application.followers.feed import Fold, Wait
from mnemolog.api.queues import SpaceQueues
from mnemolog.api.space import Space
from mnemolog.api.store import MemoryStore
from mnemolog.api.view import SpaceView
from mnemolog.domain.commands.receipts import receipt_places
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.results.memories import Diff
from mnemolog.domain.results.records import LoggedEvent

_State = TypeVar("_State")
_Result = TypeVar("_Result")
_Class = TypeVar("_Class", bound=type)

_LINES_PER_HOP = 500


def _awaiting(blocking: type) -> Callable[[_Class], _Class]:
    """Give a class an awaited twin of each public method of `blocking` that it lacks."""

    def complete(cls: _Class) -> _Class:
        for name, method in vars(blocking).items():
            if inspect.isfunction(method) and not name.startswith("_") and name not in vars(cls):
                twin = _streamed(method) if name == "export" else _awaited(method)
                setattr(cls, name, wraps(method)(twin))
        return cls

    return complete


def _awaited(method: Callable[..., Any]) -> Callable[..., Any]:
    async def call(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        return await self._call(method, args, kwargs)

    return call


def _streamed(method: Callable[..., Any]) -> Callable[..., Any]:
    async def call(self: Any, /, *args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        lines = await self._call(method, args, kwargs)
        while page := await self._call(lambda _: list(islice(lines, _LINES_PER_HOP)), (), {}):
            for line in page:
                yield line

    return call


@_awaiting(SpaceView)
class AsyncSpaceView:
    """A `SpaceView` for asyncio, with the same reads, arguments, results and errors.

    Await each read. `position` and `now` need the database, so here they are calls too, as in
    `await view.position()`.
    """

    def __init__(self, name: str, reach: Callable[[], SpaceView], queues: SpaceQueues) -> None:
        """`reach` gives the blocking view. It may open the store, so only a thread calls it."""
        self._name, self._reach, self._queues = name, reach, queues

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"

    async def _call(self, method: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        lane = "read" if hasattr(SpaceView, method.__name__) else "write"
        result = await self._queues.run(
            self._name, lane, lambda: method(self._reach(), *args, **kwargs)
        )
        if isinstance(result, SpaceView):
            return AsyncSpaceView(self._name, lambda: result, self._queues)
        return result

    async def _read(self, work: Callable[[], _Result]) -> _Result:
        return await self._queues.run(self._name, "read", work)

    @property
    def name(self) -> str:
        """The name of the space."""
        return self._name

    async def position(self) -> int:
        """Give the number of the last event that this view knows, or 0 if there is none."""
        return await self._read(lambda: self._reach().position)

    async def now(self) -> datetime:
        """Give the time from which this view measures age and expiry."""
        return await self._read(lambda: self._reach().now)

    async def diff(self, since: "AsyncSpaceView") -> Diff:
        """Tell what changed from an earlier view to this one.

        Args:
            since: The earlier view, from `await space.as_of(...)`.

        Returns:
            The memories and facts that differ, and what people did in between.

        Raises:
            InvalidInput: `since` is not an async view.
        """
        if not isinstance(since, AsyncSpaceView):
            raise InvalidInput("since: give a view, such as await space.as_of(12)")
        return await self._read(lambda: self._reach().diff(since._reach()))


@_awaiting(Space)
class AsyncSpace(AsyncSpaceView):
    """A `Space` for asyncio, with the same methods, arguments, results and errors.

    Get one with `AsyncMemoryStore.space`. Await each method, except `export`, which is for
    `async for`. A write that is cancelled may still commit, so give it a `ref` and send it again.
    """

    _reach: Callable[[], Space]
    _via: str | None = None

    @property
    def via(self) -> str | None:
        """The name of the program that is stored with this space's writes."""
        return self._via

    def blocking(self) -> Space:
        """Give the same space for code that runs in a thread. This may open the store."""
        return self._reach()


class AsyncFold(Generic[_State]):
    """A `Fold` for async code, from `AsyncMemoryStore.fold`. Its `apply` runs in a thread."""

    def __init__(self, fold: Fold[_State], space: str, queues: SpaceQueues) -> None:
        self._fold, self._space, self._queues = fold, space, queues

    @property
    def position(self) -> int:
        """The number of the last event in the value that `current` gave, or 0."""
        return self._fold.position

    async def current(self) -> _State:
        """Apply the events that are new since the last call, and give the value."""
        return await self._queues.run(self._space, "read", self._fold.current)


@_awaiting(MemoryStore)
class AsyncMemoryStore:
    """A `MemoryStore` for asyncio, with the same arguments, methods, results and errors.

    Each call runs in a thread, so none blocks the event loop. Await them all, except `space`, which
    is a plain call, and `export`, which is for `async for`. The database is opened by `async with`,
    or else by the first call that needs it.

    Example:
        >>> import asyncio
        >>> from mnemolog import AsyncMemoryStore
        >>> async def main():
        ...     async with AsyncMemoryStore("memory.db", embedder=None) as store:
        ...         space = store.space("ana")
        ...         await space.remember("My parrot is called Quillo")
        ...         hits = await space.search("parrot")
        ...         print(hits[0].text)
        >>> asyncio.run(main())
        My parrot is called Quillo
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        try:
            given = inspect.signature(MemoryStore).bind(*args, **kwargs)
        except TypeError as error:
            raise WrongArguments(f"AsyncMemoryStore(): {error}") from None
        given.apply_defaults()
        self._queues = SpaceQueues(given.arguments["lock_timeout"])
        self._open = partial(MemoryStore, *args, **kwargs)
        self._lock = threading.Lock()
        self._store: MemoryStore | None = None

    vars(__init__)["__signature__"] = inspect.signature(MemoryStore.__init__)

    def _reach(self) -> MemoryStore:
        with self._lock:
            if self._store is None:
                self._store = self._open()
            return self._store

    async def _call(self, method: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        """A write to several spaces takes a turn in each, and has a thread only after the last."""

        def work() -> Any:
            return method(self._reach(), *args, **kwargs)

        if spaces := _spaces_written(method, args, kwargs):
            async with AsyncExitStack() as turns:
                for space in spaces[:-1]:
                    await turns.enter_async_context(self._queues.turn(space, "write"))
                return await self._queues.run(spaces[-1], "write", work)
        result = await asyncio.to_thread(work)
        return self._over(result) if isinstance(result, MemoryStore) else result

    def _over(self, store: MemoryStore) -> "AsyncMemoryStore":
        """With queues of its own: a transaction must not wait behind calls that want its lock."""
        front = AsyncMemoryStore("", lock_timeout=self._queues.patience)
        front._store = store
        return front

    def space(self, name: str, *, via: str | None = None) -> AsyncSpace:
        """Give the space with this name. This reads nothing, so it is not awaited.

        Args:
            name, via: As for `MemoryStore.space`.

        Raises:
            InvalidInput: The name is empty, too long or not text.
        """
        space = AsyncSpace(
            checked(name=name, via=via).name,
            lambda: self._reach().space(name, via=via),
            self._queues,
        )
        space._via = via
        return space

    async def fold(
        self, name: str, start: Callable[[], _State], apply: Callable[[_State, LoggedEvent], _State]
    ) -> AsyncFold[_State]:
        """Keep a value of your own up to date from a space's events.

        Args:
            name, start, apply: As for `MemoryStore.fold`. The two are plain functions, which run in
                a thread.

        Raises:
            InvalidInput: `start` or `apply` is not a function.
        """
        fold = await asyncio.to_thread(lambda: self._reach().fold(name, start, apply))
        return AsyncFold(fold, name, self._queues)

    async def wait_for(self, name: str, position: int, *, timeout: float = 10) -> None:
        """Wait until this store sees a write. No thread is held while it waits.

        Args:
            name, position, timeout: As for `MemoryStore.wait_for`.

        Raises:
            Busy: The space had not reached the position in time.
        """
        name, wait = checked(name=name).name, Wait(position, timeout)

        def look() -> int:
            return self._reach().space(name).position

        while pause := wait.pause_after(await self._queues.run(name, "read", look)):
            await asyncio.sleep(pause)

    async def close(self) -> None:
        """Close the store, if it was ever opened."""
        await asyncio.to_thread(self._close)

    def _close(self) -> None:
        with self._lock:
            if self._store is not None:
                self._store.close()

    async def __aenter__(self) -> Self:
        await asyncio.to_thread(self._reach)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def _spaces_written(method: Callable[..., Any], args: Any, kwargs: Any) -> list[str]:
    """The queues that a call of the store waits in, in the order in which all calls take them."""
    if method.__name__ not in ("recall", "confirm", "feedback"):
        return []
    try:
        given = inspect.signature(method).bind(None, *args, **kwargs).arguments
        if "spaces" in given:
            return sorted(set(given["spaces"]))
        # The names of a recall's spaces are in the database, so it queues by their streams.
        places = receipt_places(given.get("recall_id") or given.get("recall", ""))
        return sorted({place.stream for place in places})
    except (TypeError, ValueError):  # The blocking method says what is wrong with them.
        return []
