"""Confirms recalls at the boundary where a request leaves for a model's provider.

`watch` installs the hook on an HTTP client once. `carrying` says which recalls the requests made
inside it are meant to hold, which a request cannot say itself once a block has been cut from it.
"""

import logging
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from inspect import iscoroutinefunction
from typing import Any, TypeVar
from urllib.parse import unquote

from anyio import to_thread

from mnemolog.api.aio import AsyncSpace
from mnemolog.api.space import Space
from mnemolog.api.store import store_of
from mnemolog.domain.commands.receipts import is_joint_id
from mnemolog.domain.errors import InvalidInput, MnemologError
from mnemolog.domain.results.recalls import Delivery, Recall, Recommendations
from mnemolog.domain.text.blocks import decoded

_WATCHED = "_mnemolog_watched"
_logger = logging.getLogger(__name__)
_Watched = TypeVar("_Watched")
UNKNOWN_MODEL = "unknown"
_NOT_A_COMPLETION = re.compile(
    r"[/:](embeddings|moderations|count[_-]?tokens|input_tokens|tokens?|(batch)?embedContents?)$",
    re.IGNORECASE,
)
# Gemini and Vertex, Bedrock, and Azure name the model in the path.
_MODEL_IN_PATH = re.compile(r"/models/([^/:]+):|/model/([^/]+)/|/deployments/([^/]+)/")


@dataclass(frozen=True, slots=True)
class _Load:
    space: Space | AsyncSpace
    recall_ids: tuple[str, ...]
    model: str | None
    deliveries: list[Delivery]


_loads: ContextVar[tuple[_Load, ...]] = ContextVar("mnemolog_carrying", default=())


@contextmanager
def carrying(
    space: Space | AsyncSpace, *recalls: Recall | Recommendations | str, model: str | None = None
) -> Iterator[list[Delivery]]:
    """Check recalls against each request that a watched client sends inside this `with` block.

    Each successful request is recorded as by `Space.confirm`. A check that fails is logged as a
    warning, and never reaches your call. Blocks nest, and each thread and task sees only its own.
    It is a plain `with` in async code too.

    Args:
        space: The space that the recalls came from. For a recall over several, any one of them.
        *recalls: What `recall`, `compact`, `profile` or `surface` gave, or the ids.
        model: The model to record for a request that names none.

    Yields:
        A list that gains a `Delivery` for each recall and request.

    Raises:
        InvalidInput: `space` is not a space, or no recall was given.

    Example:
        >>> import httpx
        >>> from mnemolog.integrations.delivery import carrying, watch
        >>> provider = httpx.MockTransport(lambda request: httpx.Response(200))
        >>> client = watch(httpx.Client(transport=provider))
        >>> note = space.remember("My parrot is called Quillo")
        >>> recall = space.recall("parrot")
        >>> body = {"model": "small", "input": recall.text}
        >>> with carrying(space, recall) as deliveries:
        ...     response = client.post("https://provider.example/v1/responses", json=body)
        >>> deliveries[0].submitted == (note.id,)
        True
    """
    if not isinstance(space, Space | AsyncSpace):
        raise InvalidInput("space: give the space that the recalls came from")
    if not recalls or not all(isinstance(r, Recall | Recommendations | str) for r in recalls):
        raise InvalidInput("recalls: give what recall, compact or surface gave, or its id")
    ids = dict.fromkeys(each if isinstance(each, str) else each.id for each in recalls)
    load = _Load(space, tuple(ids), model, [])
    _loads.set((*_loads.get(), load))
    try:
        yield load.deliveries
    finally:
        # Not `reset`, which fails where a framework resumes a generator in another context.
        _loads.set(tuple(each for each in _loads.get() if each is not load))


def watch(client: _Watched) -> _Watched:
    """Hook an HTTP client, so that `carrying` sees the requests that it sends.

    Pass the result to your provider's SDK, as in `OpenAI(http_client=watch(DefaultHttpxClient()))`.

    Args:
        client: A client or transport of httpx or httpx2, sync or async. If a transport of your own
            rewrites requests, give the transport beneath it.

    Returns:
        The same object. Watching it again changes nothing.

    Raises:
        InvalidInput: It is neither such a client nor a transport.
    """
    target: Any = client
    if getattr(target, _WATCHED, False):
        return client
    if isinstance(getattr(target, "event_hooks", None), Mapping):
        hook = _on_async_response if iscoroutinefunction(target.send) else _on_response
        target.event_hooks["response"].insert(0, hook)
    elif hasattr(target, "handle_request") or hasattr(target, "handle_async_request"):
        _watch_transport(target)
    else:
        raise InvalidInput(
            "watch: give an httpx client or transport, and pass that to the SDK, as in "
            "OpenAI(http_client=watch(DefaultHttpxClient()))"
        )
    setattr(target, _WATCHED, True)
    return client


def _watch_transport(transport: Any) -> None:
    if hasattr(transport, "handle_request"):
        transport.handle_request = partial(_send, transport.handle_request)
    if hasattr(transport, "handle_async_request"):
        transport.handle_async_request = partial(_send_async, transport.handle_async_request)


def _send(send: Callable[[Any], Any], request: Any) -> Any:
    response = send(request)
    _check(request, response)
    return response


async def _send_async(send: Callable[[Any], Awaitable[Any]], request: Any) -> Any:
    response = await send(request)
    try:
        await _check_off_loop(request, response)
    except BaseException:
        # The task was cancelled, and nobody else has the response to close it.
        await response.aclose()
        raise
    return response


def _on_response(response: Any) -> None:
    _check(response.request, response)


async def _on_async_response(response: Any) -> None:
    await _check_off_loop(response.request, response)


async def _check_off_loop(request: Any, response: Any) -> None:
    if _loads.get():
        await to_thread.run_sync(_check, request, response, abandon_on_cancel=True)


def _check(request: Any, response: Any) -> None:
    """Only a request that the provider took counts, so a retry after a refusal counts once."""
    loads = _loads.get()
    if not loads or request.method != "POST" or not response.is_success:
        return
    with _logging_failure("A request"):
        path = request.url.raw_path.decode("ascii").partition("?")[0]
        if not _NOT_A_COMPLETION.search(path):
            body = decoded(_sent(request))
            for load in loads:
                _confirm(load, body, _model_of(body, path) or load.model or UNKNOWN_MODEL)


def _confirm(load: _Load, body: object, model: str) -> None:
    for recall_id in load.recall_ids:
        with _logging_failure("A recall"):
            space = load.space if isinstance(load.space, Space) else load.space.blocking()
            if is_joint_id(recall_id):
                store, via = store_of(space), space.via
                delivery = store.confirm(recall_id, body, model=model, via=via)
            else:
                delivery = space.confirm(recall_id, body, model=model)
            load.deliveries.append(delivery)


def _sent(request: Any) -> bytes:
    """The stream is what went out. Looking in what cannot be read would give a false `missing`."""
    is_compressed = request.headers.get("content-encoding", "identity") != "identity"
    if is_compressed or type(request.stream).__name__ != "ByteStream":
        raise InvalidInput("its body was streamed or compressed")
    return b"".join(request.stream)


def _model_of(body: object, path: str) -> str | None:
    if isinstance(body, Mapping) and isinstance(named := body.get("model"), str) and named:
        return named
    found = _MODEL_IN_PATH.search(path)
    return found and unquote("".join(found.groups("")))


@contextmanager
def _logging_failure(subject: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001 - the model's answer must reach the caller
        # Only our own messages are known to hold no content.
        cause = str(error) if isinstance(error, MnemologError) else type(error).__name__
        _logger.warning("%s stays unchecked: %s", subject, cause)
