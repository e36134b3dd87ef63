"""What every request passes before its route runs: the guard, the limits, and its space's queue."""

import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from functools import wraps
from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.dependencies.models import Dependant
from fastapi.routing import APIRoute
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from mnemolog.api.application.arguments import position_or_time
from mnemolog.api.http import problems
from mnemolog.api.http.guard import Guard
from mnemolog.api.json_objects import read_json
from mnemolog.api.queues import SpaceQueues
from mnemolog.api.space import Space
from mnemolog.api.store import MemoryStore
from mnemolog.api.tokens import Principal, Refusal, Role
from mnemolog.api.view import SpaceView
from mnemolog.domain.errors import Busy, InvalidInput
from mnemolog.domain.fields import Name

_Handler = Callable[[Request], Coroutine[Any, Any, Response]]
# Erased content must not live on in a cache, nor stored text be taken for a page.
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_READS_BY_POST = ("search", "preview_recall", "verify")
_BUCKETS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30)


class Metrics:
    """Its labels are route templates and statuses, never names or content.

    Each app has its own registry, so that it clashes with neither its host nor a twin.
    """

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.in_progress = Gauge(
            "mnemolog_http_requests_in_progress",
            "Requests being answered.",
            registry=registry,
            multiprocess_mode="livesum",
        )
        self._requests = Counter(
            "mnemolog_http_requests",
            "Requests answered.",
            ["method", "route", "status"],
            registry=registry,
        )
        self._seconds = Histogram(
            "mnemolog_http_request_seconds",
            "Time until the answer begins.",
            ["method", "route"],
            buckets=_BUCKETS,
            registry=registry,
        )

    def add_up(self, folder: str) -> None:
        """Report the sum over all workers, which keep their counts in this folder."""
        self.registry = CollectorRegistry()
        MultiProcessCollector(self.registry, folder)  # type: ignore[no-untyped-call]

    def answered(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)


@dataclass(frozen=True, slots=True)
class Service:
    """What the routes of one app share."""

    store: MemoryStore
    guard: Guard
    metrics: Metrics
    max_body_bytes: int
    queues: SpaceQueues


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


def guarded_router(tag: str, prefix: str = "/v1") -> APIRouter:
    return APIRouter(
        prefix=prefix, tags=[tag], route_class=_GuardedRoute, responses=problems.DOCUMENTED
    )


class _GuardedRoute(APIRoute):
    """A dependency would come too late: FastAPI reads and parses a body before it runs any."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        # After a plain function, FastAPI would go to a thread once more, to check its result.
        @wraps(endpoint)
        async def in_a_thread(**given: Any) -> Any:
            return await run_in_threadpool(endpoint, **given)

        options["operation_id"] = endpoint.__name__
        options["openapi_extra"] = {
            "security": [{"HTTPBearer": []}],
            **(options.get("openapi_extra") or {}),
        }
        super().__init__(path, in_a_thread, **options)

    def get_route_handler(self) -> _Handler:
        handle = super().get_route_handler()
        parameters = frozenset(_query_names(self.dependant))

        async def guarded(request: Request) -> Response:
            metrics, began = service_of(request).metrics, time.perf_counter()
            with metrics.in_progress.track_inprogress():
                try:
                    admitted = await self._admitted(request, parameters)
                    async with self._turn(request):
                        response = await handle(admitted)
                except Exception as error:  # noqa: BLE001 - it is answered, and logged if it is ours
                    response = problems.problem_for(error)
            response.headers.update(_HEADERS)
            seconds = time.perf_counter() - began
            metrics.answered(request.method, self.path, response.status_code, seconds)
            return response

        return guarded

    async def _admitted(self, request: Request, parameters: frozenset[str]) -> Request:
        service = service_of(request)
        request.state.principal = await run_in_threadpool(service.guard.authenticate, request)
        _check_query(request, parameters)
        body = await _body(request, service.max_body_bytes)
        if body and self.body_field is not None:
            _check_is_json(request)
        return _ReadRequest(request, body)

    def _turn(self, request: Request) -> AbstractAsyncContextManager[None]:
        """Someone without access is refused at once, and learns nothing of a space's queue."""
        space = request.query_params.get("space")
        if space is None or not request.state.principal.allows(space, "read"):
            return nullcontext()
        reads = request.method == "GET" or self.name in _READS_BY_POST
        return service_of(request).queues.turn(space, "read" if reads else "write")


class QueuedPages:
    """Queues Atlas's pages, in a lane of their own because nobody has signed in yet."""

    def __init__(self, app: ASGIApp, queues: SpaceQueues) -> None:
        self._app, self._queues = app, queues

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # A form is sent at its sender's pace, and must not hold a place meanwhile.
        is_form = scope.get("method") != "GET" and not scope.get("path", "").endswith("/audit")
        space = None if is_form else QueryParams(scope["query_string"]).get("space")
        try:
            async with self._queues.turn(space, "pages") if space else nullcontext():
                await self._app(scope, receive, send)
        except Busy as error:
            await problems.problem_for(error)(scope, receive, send)


class _ReadRequest(Request):
    def __init__(self, request: Request, body: bytes) -> None:
        super().__init__(request.scope, request.receive)
        self._read = body

    async def body(self) -> bytes:
        return self._read

    async def json(self) -> Any:
        try:
            return read_json("body", self._read)
        except InvalidInput as error:
            # FastAPI would turn any other error into a 400 that does not name the cause.
            raise HTTPException(HTTPStatus.UNPROCESSABLE_ENTITY) from error


def _query_names(dependant: Dependant) -> Iterator[str]:
    yield from (parameter.alias for parameter in dependant.query_params)
    for inner in dependant.dependencies:
        yield from _query_names(inner)


def _check_query(request: Request, known: frozenset[str]) -> None:
    """A misspelt `known` must not pass for the present, nor a misplaced `dry_run` erase."""
    for name in request.query_params:
        if name not in known:
            taken = ", ".join(sorted(known)) or "none"
            raise InvalidInput(f"{name[:40]}: unknown query parameter. This route takes: {taken}")
        if len(request.query_params.getlist(name)) > 1:
            raise InvalidInput(f"{name}: is given more than once")


async def _body(request: Request, limit: int) -> bytes:
    """A stated length is refused unread, and a chunked body as soon as it passes the limit."""
    too_large = Refusal(f"The body is over the limit of {limit:,} bytes", 413)
    stated = request.headers.get("content-length", "")
    if stated.isdecimal() and float(stated) > limit:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise too_large
    except ClientDisconnect:
        raise Refusal("The body was cut short", HTTPStatus.BAD_REQUEST) from None
    return bytes(body)


def _check_is_json(request: Request) -> None:
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    is_json = kind == "application/json" or kind.endswith("+json")
    if not is_json or request.headers.get("content-encoding", "identity") != "identity":
        raise Refusal(
            "Send the body uncompressed, with `Content-Type: application/json`",
            HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
        )


# The only ways in which a route gets a space. Each checks the caller's role in it.
# None depends on another, since FastAPI takes longer to solve a dependency than we take to read.


async def _caller(request: Request) -> Principal:
    principal: Principal = request.state.principal
    return principal


async def _store(request: Request) -> MemoryStore:
    return service_of(request).store


Caller = Annotated[Principal, Depends(_caller)]
Store = Annotated[MemoryStore, Depends(_store)]
# Not a path segment: clients and proxies rewrite slashes and dots there, and logs keep it.
_SpaceName = Annotated[Name, Query(description="The space's name.", examples=["alice"])]


def _space(request: Request, name: str, role: Role) -> Space:
    caller: Principal = request.state.principal
    caller.require(name, role)
    return service_of(request).store.space(name, via=caller.via)


def _space_for(role: Role) -> Callable[..., Awaitable[Space]]:
    async def space_for(request: Request, space: _SpaceName) -> Space:
        return _space(request, space, role)

    return space_for


async def _space_for_consent(request: Request, space: _SpaceName) -> Space:
    request.state.principal.require_consent(space)
    return _space(request, space, "read")


Consentable = Annotated[Space, Depends(_space_for_consent)]
Readable = Annotated[Space, Depends(_space_for("read"))]
Writable = Annotated[Space, Depends(_space_for("write"))]
Administered = Annotated[Space, Depends(_space_for("admin"))]
Known = Annotated[
    str | None, Query(description="A position or an ISO time. Hides what was recorded later.")
]
Now = Annotated[str | None, Query(description="An ISO time. Hides what happened later.")]


def past(space: SpaceView, known: str | None, now: str | None) -> SpaceView:
    return space.as_of(known and position_or_time(known), now=now)


async def _view(
    request: Request, space: _SpaceName, known: Known = None, now: Now = None
) -> SpaceView:
    present = _space(request, space, "read")
    if known is None and now is None:
        return present
    return await run_in_threadpool(past, present, known, now)


View = Annotated[SpaceView, Depends(_view)]
