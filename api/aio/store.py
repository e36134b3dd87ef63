"""`MemoryStore`, awaited."""

import asyncio
import inspect
import threading
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any, Generic, Self, TypeVar

from mnemolog.api.aio.space import AsyncSpace
from mnemolog.api.aio.threads import (
    arguments_of,
    in_each_queue,
    in_turn,
    streamed,
    threaded,
    threaded_into,
)
from mnemolog.api.application.arguments import WrongArguments, checked
from mnemolog.api.application.followers.feed import Fold, Wait
from mnemolog.api.queues import SpaceQueues
from mnemolog.api.store import MemoryStore
from mnemolog.domain.commands.receipts import receipt_places
from mnemolog.domain.results.records import LoggedEvent

_State = TypeVar("_State")
_Result = TypeVar("_Result")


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
        return await in_turn(self._queues, self._space, "read", self._fold.current)


def _streams(recall_id: str) -> list[str]:
    """The names of a recall's spaces are in the database, so a call queues by their streams."""
    return [place.stream for place in receipt_places(recall_id)]


def _over(outer: "AsyncMemoryStore", store: MemoryStore) -> "AsyncMemoryStore":
    front = AsyncMemoryStore.__new__(AsyncMemoryStore)
    front._lock, front._store = threading.Lock(), store
    # A transaction must not queue behind the calls that wait for its own lock.
    front._queues = SpaceQueues(outer._queues.patience)
    return front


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

    @arguments_of(MemoryStore)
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

    def _reach(self) -> MemoryStore:
        with self._lock:
            if self._store is None:
                self._store = self._open()
            return self._store

    async def _run(self, name: str, work: Callable[[], _Result]) -> _Result:
        return await asyncio.to_thread(work)

    def space(self, name: str, *, via: str | None = None) -> AsyncSpace:
        """Give the space with this name. This reads nothing, so it is not awaited.

        Args:
            name, via: As for `MemoryStore.space`.

        Raises:
            InvalidInput: The name is empty, too long or not text.
        """
        return AsyncSpace(
            checked(name=name, via=via).name,
            lambda: self._reach().space(name, via=via),
            self._queues,
        )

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
            return self._reach()._access(name).head().position

        while pause := wait.pause_after(await in_turn(self._queues, name, "read", look)):
            await asyncio.sleep(pause)

    @threaded_into(_over, MemoryStore.using)
    async def using(self, *args: Any, **kwargs: Any) -> Any:
        """Give this store inside your own transaction, so that its writes commit with yours.

        See `MemoryStore.using`.
        """

    @threaded(MemoryStore.receipt_ids)
    async def receipt_ids(self, *args: Any, **kwargs: Any) -> Any:
        """Give the receipts of a recall over several spaces, for `Space.trace` and the like.

        See `MemoryStore.receipt_ids`.
        """

    @threaded(MemoryStore.spaces)
    async def spaces(self, *args: Any, **kwargs: Any) -> Any:
        """List the names of the spaces that have been written to and not erased.

        See `MemoryStore.spaces`.
        """

    @threaded(MemoryStore.feed)
    async def feed(self, *args: Any, **kwargs: Any) -> Any:
        """Give the events since a cursor, so that another system can follow the store.

        See `MemoryStore.feed`.
        """

    @in_each_queue(itemgetter("spaces"), MemoryStore.recall)
    async def recall(self, *args: Any, **kwargs: Any) -> Any:
        """Recall from several spaces, such as a team's and a person's, within one budget.

        See `MemoryStore.recall`.
        """

    @in_each_queue(lambda given: _streams(given["recall_id"]), MemoryStore.confirm)
    async def confirm(self, *args: Any, **kwargs: Any) -> Any:
        """Record which blocks of a recall over several spaces were in a request to a model.

        See `MemoryStore.confirm`.
        """

    @in_each_queue(lambda given: _streams(given["recall"]), MemoryStore.feedback)
    async def feedback(self, *args: Any, **kwargs: Any) -> Any:
        """Say what came of a recall over several spaces, in each of them.

        See `MemoryStore.feedback`.
        """

    @threaded(MemoryStore.audit)
    async def audit(self, *args: Any, **kwargs: Any) -> Any:
        """Verify many spaces as `Space.verify` does, and their rows in the read tables.

        See `MemoryStore.audit`.
        """

    @threaded(MemoryStore.last_audit)
    async def last_audit(self, *args: Any, **kwargs: Any) -> Any:
        """Give what `audit` last found in a space, without verifying it again.

        See `MemoryStore.last_audit`.
        """

    @threaded(MemoryStore.project)
    async def project(self, *args: Any, **kwargs: Any) -> Any:
        """Update the read tables, which show the spaces' memories to anything that reads SQL.

        See `MemoryStore.project`.
        """

    @threaded(MemoryStore.backup)
    async def backup(self, *args: Any, **kwargs: Any) -> Any:
        """Copy a SQLite store to a new file, while it is in use. Keys are not copied.

        See `MemoryStore.backup`.
        """

    @threaded(MemoryStore.vacuum)
    async def vacuum(self, *args: Any, **kwargs: Any) -> Any:
        """Write the store's files anew, without the room that erased content took.

        See `MemoryStore.vacuum`.
        """

    @streamed(MemoryStore.export)
    def export(self, *args: Any, **kwargs: Any) -> Any:
        """Give the logs of several spaces, unencrypted, for `restore`. See `MemoryStore.export`."""

    @threaded(MemoryStore.import_files)
    async def import_files(self, *args: Any, **kwargs: Any) -> Any:
        """Load conversations, notes, tasks or an export. Importing a file again adds nothing.

        See `MemoryStore.import_files`.
        """

    @threaded(MemoryStore.restore)
    async def restore(self, *args: Any, **kwargs: Any) -> Any:
        """Load an export, with the same ids as it had: all of it, or none.

        See `MemoryStore.restore`.
        """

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
