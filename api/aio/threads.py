"""Decorators that make async methods out of blocking ones.

    @threaded(Space.pin)
    async def pin(self, *args: Any, **kwargs: Any) -> Any:
        '''Mark a memory as one to keep. See `Space.pin`.'''

The result runs `Space.pin` in a thread, and has its arguments, result and whole docstring. The
decorated function is never called. It is there for editors that read the source but do not follow
a decorator's types, such as those built on Jedi. They show its docstring.
"""

import asyncio
import contextvars
import inspect
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress
from functools import wraps
from itertools import islice
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from anyio.lowlevel import RunVar

from mnemolog.api.queues import SpaceQueues

_Blocking = TypeVar("_Blocking", covariant=True)
_Target = TypeVar("_Target")
_Result = TypeVar("_Result")
_Wrapped = TypeVar("_Wrapped")
_P = ParamSpec("_P")
_Method = TypeVar("_Method")

_Decorator = Callable[[Callable[..., object]], _Method]

_ITEMS_PER_HOP = 500
_MOST_THREADS = 64
_threads: RunVar[ThreadPoolExecutor] = RunVar("mnemolog_threads")
"""For calls to spaces. The loop's own pool can be as small as five threads, and is the host's."""


class Front(Protocol[_Blocking]):
    def _reach(self) -> _Blocking:
        """The blocking object. Getting it may open the store, so only a thread calls this."""

    async def _run(self, name: str, work: Callable[[], _Result]) -> _Result:
        """Run the work of the method with this name in a thread."""


class QueuedFront(Front[_Blocking], Protocol[_Blocking]):
    """A front that has queues for its spaces."""

    _queues: SpaceQueues


async def in_turn(
    queues: SpaceQueues, space: str, lane: str, work: Callable[[], _Result]
) -> _Result:
    """Run `work` in a thread once it is its turn. It keeps its place while the thread runs.

    So callers who give up and call again cannot fill the pool with threads that still wait.
    """
    loop = asyncio.get_running_loop()
    if (threads := _threads.get(None)) is None:
        _threads.set(threads := ThreadPoolExecutor(_MOST_THREADS, "mnemolog"))
    turn = await queues.take_turn(space, lane)

    def end_turn(done: Future[_Result]) -> None:
        error = None if done.cancelled() else done.exception()
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(turn.end, loop.time(), error)

    running = threads.submit(contextvars.copy_context().run, work)
    running.add_done_callback(end_turn)
    return await asyncio.wrap_future(running)


def threaded(
    method: Callable[Concatenate[_Target, _P], _Result],
) -> _Decorator[Callable[Concatenate[Front[_Target], _P], Coroutine[Any, Any, _Result]]]:
    """Run the method in a thread, and give its result as it is."""
    return threaded_into(lambda _, result: result, method)


def threaded_into(
    wrap: Callable[[Any, _Result], _Wrapped], method: Callable[Concatenate[_Target, _P], _Result]
) -> _Decorator[Callable[Concatenate[Front[_Target], _P], Coroutine[Any, Any, _Wrapped]]]:
    """For a method whose result blocks too, and needs a front of its own, made from this one."""

    @wraps(method)
    async def call(self: Front[_Target], /, *args: _P.args, **kwargs: _P.kwargs) -> _Wrapped:
        def work() -> _Wrapped:
            return wrap(self, method(self._reach(), *args, **kwargs))

        return await self._run(method.__name__, work)

    return lambda placeholder: call


def in_each_queue(
    spaces_of: Callable[[dict[str, Any]], Sequence[str]],
    method: Callable[Concatenate[_Target, _P], _Result],
) -> _Decorator[Callable[Concatenate[QueuedFront[_Target], _P], Coroutine[Any, Any, _Result]]]:
    """For a write to several spaces. `spaces_of` picks them from the call's arguments.

    It takes a turn in each, in the order of their names, and has a thread only after the last.
    """

    @wraps(method)
    async def call(self: QueuedFront[_Target], /, *args: _P.args, **kwargs: _P.kwargs) -> _Result:
        def work() -> _Result:
            return method(self._reach(), *args, **kwargs)

        try:
            given = inspect.signature(method).bind(self, *args, **kwargs).arguments
            *first, last = sorted(set(spaces_of(given)))
        except (TypeError, ValueError):  # The blocking method says what is wrong with them.
            return await self._run(method.__name__, work)
        async with AsyncExitStack() as turns:
            for space in first:
                await turns.enter_async_context(self._queues.turn(space, "write"))
            return await in_turn(self._queues, last, "write", work)

    return lambda placeholder: call


def streamed(
    method: Callable[Concatenate[_Target, _P], Iterator[_Result]],
) -> _Decorator[Callable[Concatenate[Front[_Target], _P], AsyncIterator[_Result]]]:
    """For a method that gives an iterator, which is then read with `async for`."""

    @wraps(method)
    async def call(
        self: Front[_Target], /, *args: _P.args, **kwargs: _P.kwargs
    ) -> AsyncIterator[_Result]:
        items = await self._run(method.__name__, lambda: method(self._reach(), *args, **kwargs))
        while page := await self._run(method.__name__, lambda: list(islice(items, _ITEMS_PER_HOP))):
            for item in page:
                yield item

    return lambda placeholder: call


def arguments_of(
    original: Callable[_P, object],
) -> Callable[[Callable[..., None]], Callable[Concatenate[Any, _P], None]]:
    """Shows type checkers and `help` the arguments of a class on another's `__init__`."""

    def decorate(init: Callable[..., None]) -> Callable[Concatenate[Any, _P], None]:
        vars(init)["__signature__"] = inspect.signature(vars(original)["__init__"])
        return init

    return decorate
