"""Keeps the calls to one space from taking the threads and connections that others need.

A call can wait for its space: for a cold load, or for its write lock. So only a few calls to a
space get a thread at once, and the others wait their turn on the event loop, at no cost.
"""

import asyncio
import contextvars
from collections.abc import AsyncIterator, Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

import anyio
from anyio.lowlevel import RunVar

from mnemolog.api.store import MemoryStore
from mnemolog.domain.errors import Busy

_Result = TypeVar("_Result")

CALLS_AT_ONCE = 4
"""In each lane of a space. Reads have a lane of their own, since they need no write lock."""
_MOST_THREADS = 64
_threads: RunVar[ThreadPoolExecutor] = RunVar("mnemolog_threads")
"""For calls to spaces. The loop's own pool can be as small as five threads, and is the host's."""


class _Queue:
    """The calls in one lane of one space, in the order of their arrival. For one event loop."""

    def __init__(self) -> None:
        self._front = anyio.Lock(fast_acquire=True)
        self._places = anyio.Semaphore(CALLS_AT_ONCE)
        self._moved = anyio.current_time()
        """When a call last got its answer."""

    async def take_place(self, patience: float) -> None:
        """A long queue is no fault, so this gives up only if it has stood still for `patience`."""
        arrived = anyio.current_time()
        try:
            async with self._front:
                if self._places.value:
                    self._places.acquire_nowait()
                    return
                with anyio.fail_after(max(arrived, self._moved) + patience - anyio.current_time()):
                    await self._places.acquire()
        except TimeoutError:
            raise Busy(
                f"Earlier calls held this space for over {patience:g} s. Try again."
            ) from None

    def leave(self, now: float, error: BaseException | None) -> None:
        """Give the place to the next call. One that ended in `Busy` got nowhere."""
        if not isinstance(error, Busy):
            self._moved = now
        self._places.release()


_queues: RunVar[WeakValueDictionary[Hashable, _Queue]] = RunVar("mnemolog_space_queues")
"""A queue lasts for as long as some call is in it."""


class SpaceQueues:
    """The queues of one store. `patience` is its `lock_timeout`."""

    def __init__(self, patience: float) -> None:
        self.patience = patience

    def _queue(self, space: str, lane: str) -> _Queue:
        if (queues := _queues.get(None)) is None:
            _queues.set(queues := WeakValueDictionary())
        return queues.setdefault((self, space, lane), _Queue())

    @asynccontextmanager
    async def turn(self, space: str, lane: str) -> AsyncIterator[None]:
        """Hold a place for the length of a block."""
        queue, failure = self._queue(space, lane), None
        await queue.take_place(self.patience)
        try:
            yield
        except Busy as error:
            failure = error
            raise
        finally:
            queue.leave(anyio.current_time(), failure)

    async def run(self, space: str, lane: str, work: Callable[[], _Result]) -> _Result:
        """Run `work` in a thread once it is its turn. It keeps its place while the thread runs.

        So callers who give up and call again cannot fill the pool with threads that still wait.
        """
        loop = asyncio.get_running_loop()
        if (threads := _threads.get(None)) is None:
            _threads.set(threads := ThreadPoolExecutor(_MOST_THREADS, "mnemolog"))
        queue = self._queue(space, lane)
        await queue.take_place(self.patience)

        def end_turn(done: Future[_Result]) -> None:
            error = None if done.cancelled() else done.exception()
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(queue.leave, loop.time(), error)

        running = threads.submit(contextvars.copy_context().run, work)
        running.add_done_callback(end_turn)
        return await asyncio.wrap_future(running)


_of_database: WeakKeyDictionary[object, SpaceQueues] = WeakKeyDictionary()


def queues_of(store: MemoryStore) -> SpaceQueues:
    """The queues that the service and the adapters on one store share."""
    runtime = store._runtime
    queues = SpaceQueues(runtime.database.lock_timeout)
    # A transaction must not queue behind the calls that wait for its own lock.
    return queues if runtime.caller else _of_database.setdefault(runtime.database, queues)
