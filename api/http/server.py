"""Runs an ASGI app on one address, with an access log that holds nothing a caller wrote."""

import logging
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from http import HTTPMethod
from typing import Any

from mnemolog.domain.errors import InvalidInput, MissingExtra

try:
    import uvicorn
    from starlette.types import ASGIApp, Message, Receive, Scope, Send
except ImportError as error:
    raise MissingExtra.named("server", "Serving over HTTP") from error

_SHUTDOWN_SECONDS = 30
_BACKLOG = 2048


def run(
    app: ASGIApp,
    host: str,
    port: int,
    *,
    on_ready: Callable[[str], object] = lambda url: None,
    access_log: bool = True,
) -> None:
    """Serve until SIGINT or SIGTERM. `on_ready` is given the URL once connections are taken."""
    server = uvicorn.Server(config_for(AccessLog(app) if access_log else app))
    with listening(host, port) as listener, _until_stopped():
        on_ready(url_of(host, listener))
        server.run([listener])


def config_for(app: Callable[..., Any], **more: Any) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        access_log=False,
        log_level=logging.WARNING,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        **more,
    )


def url_of(host: str, listener: socket.socket) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"


def listening(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=_BACKLOG)
    except (OSError, OverflowError, UnicodeError) as error:
        raise InvalidInput(f"Cannot listen on {host} port {port}: {error}") from None
    # Connections inherit it. Without it, a response's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _until_stopped() -> Iterator[None]:
    """Uvicorn raises the signal again once it has drained, which must not skip closing a store."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        signal.signal(signal.SIGTERM, before)


class AccessLog:
    """Writes a route's template and not its URL, where names and queries are."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = time.perf_counter()

        async def logging_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                # A full disk or a closed pipe must not cost a caller its answer.
                with suppress(OSError):
                    sys.stderr.write(_line(scope, message["status"], time.perf_counter() - began))
            await send(message)

        await self._app(scope, receive, logging_send)


def _line(scope: Scope, status: int, seconds: float) -> str:
    method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "-"
    route = scope.get("route")
    path = scope.get("root_path", "") + route.path if route and hasattr(route, "endpoint") else "-"
    caller = getattr(scope.get("state", {}).get("principal"), "name", "-")
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return f"{now} {caller} {method} {path} {status} {seconds * 1000:.0f}ms\n"
