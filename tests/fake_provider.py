"""A model provider on loopback that plays back scripted replies and keeps what it was sent.

with FakeProvider(Reply(status=503), completion("hello")) as provider:
    ...  # point a client at provider.url, then look at provider.requests
"""

import json
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

POLL_SECONDS = 0.005


@dataclass(frozen=True)
class Request:
    path: str
    headers: Mapping[str, str]
    """With names in lower case."""
    body: Any


@dataclass(frozen=True)
class Reply:
    body: Any = None
    """Bytes go as they are, and anything else as JSON."""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    delay: float = 0.0
    """Seconds of silence before the reply."""
    trickle: float = 0.0
    """Seconds between the bytes of the body."""
    hang_up: bool = False
    """Close the connection halfway through the body."""


Step = Reply | Callable[[Request], Reply]


def completion(content: Any, *, finish_reason: str = "stop") -> Reply:
    """An OpenAI chat completion. Content that is not a string is sent as JSON text."""
    text = content if isinstance(content, str) else json.dumps(content)
    message = {"role": "assistant", "content": text}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    head = {"id": "chatcmpl-1", "object": "chat.completion", "created": 0, "model": "fake"}
    return Reply({**head, "choices": [choice]})


class FakeProvider:
    """Answers each POST, on any path, with the next step. The last step repeats."""

    def __init__(self, first: Step, *rest: Step) -> None:
        self.requests: list[Request] = []
        self.connections = 0
        self._steps = [first, *rest]
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.origin}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=[POLL_SECONDS]).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._server.shutdown()
        self._server.server_close()

    def _handler(self) -> type[BaseHTTPRequestHandler]:
        provider = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def handle(self) -> None:
                provider.connections += 1
                # A client that has given up is what several tests are about.
                with suppress(ConnectionError):
                    super().handle()

            def do_POST(self) -> None:
                provider._send(self, provider._reply_to(self))

            def log_message(self, *_: Any) -> None:
                pass

        return Handler

    def _reply_to(self, handler: BaseHTTPRequestHandler) -> Reply:
        headers = {name.lower(): value for name, value in handler.headers.items()}
        body = handler.rfile.read(int(headers.get("content-length", 0)))
        request = Request(handler.path, headers, json.loads(body or b"null"))
        with self._lock:
            self.requests.append(request)
            step = self._steps.pop(0) if len(self._steps) > 1 else self._steps[0]
        return step(request) if callable(step) else step

    def _send(self, handler: BaseHTTPRequestHandler, reply: Reply) -> None:
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self._stopped.wait(reply.delay)
        handler.send_response(reply.status)
        headers = {"Content-Type": "application/json", "Content-Length": str(len(body))}
        for name, value in {**headers, **reply.headers}.items():
            handler.send_header(name, value)
        handler.end_headers()
        if reply.hang_up:
            body, handler.close_connection = body[: len(body) // 2], True
        for piece in [bytes([byte]) for byte in body] if reply.trickle else [body]:
            handler.wfile.write(piece)
            self._stopped.wait(reply.trickle)
