"""A JSON endpoint over HTTP, with every wait and size bounded.

Error messages are stored and logged, so they are built from the host, the status and fixed text
alone. Servers echo prompts and keys in their errors, and exceptions quote what they choked on:
neither is ever copied or chained.
"""

import math
import os
import random
import time
import weakref
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import SplitResult, urlsplit

import orjson

from mnemolog.domain.errors import InvalidInput, ModelError

if TYPE_CHECKING:
    import httpx

DEFAULT_TIMEOUT = 60.0
DEFAULT_RETRIES = 2
MAX_ANSWER_BYTES = 32 * 1024 * 1024
"""Room for a large batch of embeddings, which is the longest honest answer."""
FIRST_PAUSE = 0.5
LONGEST_BACKOFF = 20.0
LONGEST_PAUSE = 120.0
"""The most that is waited where a server names the time."""

_PASSING_STATUSES = frozenset({408, 429})
_ADVICE = {
    400: "check the model's name, and that the text fits its context",
    401: "check the API key",
    403: "check that the API key may use this model",
    404: "check the model's name and the base URL, which often ends in /v1",
    413: "the request is too large for it",
    429: "it is limiting requests, so try later",
}


class RequestFailed(ModelError):
    """The endpoint answered with a status other than success."""

    status: int = 0

    @property
    def is_about_the_request(self) -> bool:
        """Whether a plainer or smaller request might be accepted."""
        return self.status in (400, 413, 422, 501)


class _Fault(NamedTuple):
    """Why one attempt gave no answer."""

    what: str
    may_pass: bool
    status: int | None = None
    retry_after: float = 0.0


class Endpoint:
    """Posts JSON under one base URL. Safe to share between threads, which share connections.

    `timeout` is the seconds allowed for one attempt, and `retries` the attempts after the first.
    """

    def __init__(
        self,
        base_url: str,
        api_key: str | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        retries: int = DEFAULT_RETRIES,
        *,
        max_bytes: int = MAX_ANSWER_BYTES,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        if not 0 < timeout < math.inf:
            raise InvalidInput("timeout must be a positive number of seconds")
        if retries < 0:
            raise InvalidInput("retries must be 0 or more")
        self._base = _parse_base(base_url)
        self._headers = _headers(api_key)
        self._timeout = timeout
        self._retries = retries
        self._max_bytes = max_bytes
        self._sleep = sleep
        self._clients: dict[int, httpx.Client] = {}

    def post(self, path: str, body: Mapping[str, Any]) -> dict[str, Any]:
        """Send `body` and give the JSON object that comes back, or raise `ModelError`."""
        full_path = f"{self._base.path.rstrip('/')}/{path.lstrip('/')}"
        url = self._base._replace(path=full_path).geturl()
        payload = _encode(body)
        attempts = 1
        while isinstance(outcome := self._attempt(url, payload), _Fault):
            if not outcome.may_pass or attempts > self._retries:
                raise self._error(outcome, attempts)
            self._sleep(_pause(attempts, outcome.retry_after))
            attempts += 1
        return outcome

    def _client(self) -> "httpx.Client":
        """One for each process, since a forked one must not speak on its parent's sockets."""
        import httpx

        process = os.getpid()
        if process not in self._clients:
            client = httpx.Client(timeout=self._timeout, headers=self._headers)
            weakref.finalize(self, client.close)
            self._clients.setdefault(process, client)
        return self._clients[process]

    def _attempt(self, url: str, payload: bytes) -> dict[str, Any] | _Fault:
        import httpx

        deadline = time.monotonic() + self._timeout
        try:
            with self._client().stream("POST", url, content=payload) as response:
                # An error is read too, or its connection could not be used again.
                answer = self._read(response, deadline)
                return answer if response.is_success else _failed(response)
        except httpx.TimeoutException:
            return self._too_slow()
        except httpx.TransportError as error:
            what = f"could not be reached or hung up ({type(error).__name__}): check that it runs"
            return _Fault(what, may_pass=True)
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            return _Fault(f"could not be used ({type(error).__name__})", may_pass=False)

    def _read(self, response: "httpx.Response", deadline: float) -> dict[str, Any] | _Fault:
        received = bytearray()
        for chunk in response.iter_bytes():
            received += chunk
            if len(received) > self._max_bytes:
                return _Fault(f"sent more than {self._max_bytes} bytes", may_pass=False)
            # httpx times each read, so a server that trickles would never time out.
            if time.monotonic() > deadline:
                return self._too_slow()
        with suppress(orjson.JSONDecodeError):
            if isinstance(answer := orjson.loads(received), dict):
                return answer
        return _Fault("did not answer with a JSON object: check the base URL", may_pass=False)

    def _too_slow(self) -> _Fault:
        what = f"gave no whole answer within {self._timeout:g} s: raise the timeout if it is slow"
        return _Fault(what, may_pass=True)

    def _error(self, fault: _Fault, attempts: int) -> ModelError:
        tried = f" (tried {attempts} times)" if attempts > 1 else ""
        message = f"The model endpoint at {self._base.netloc} {fault.what}{tried}"
        if fault.status is None:
            return ModelError(message)
        error = RequestFailed(message)
        error.status = fault.status
        return error


def _parse_base(base_url: str) -> SplitResult:
    try:
        base = urlsplit(base_url.strip())
        usable = base.scheme in ("http", "https") and bool(base.hostname) and base.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise InvalidInput("The base URL must look like http://HOST:PORT/v1 or https://HOST/v1")
    if "@" in base.netloc:
        raise InvalidInput("The base URL must hold no user or password: pass an API key instead")
    return base


def _headers(api_key: str | None) -> dict[str, str]:
    # A compressed answer could swell far past the size bound within a single chunk.
    headers = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
    key = (api_key or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InvalidInput("The API key holds characters that cannot go in an HTTP header")
    return headers | {"Authorization": f"Bearer {key}"} if key else headers


def _encode(body: Mapping[str, Any]) -> bytes:
    try:
        return orjson.dumps(dict(body))
    except orjson.JSONEncodeError:
        raise ModelError("The request for the model cannot be written as JSON in UTF-8") from None


def _failed(response: "httpx.Response") -> _Fault:
    status = response.status_code
    advice = _ADVICE.get(status, "see its own log")
    if response.is_redirect:
        # Following it would hand stored text to a host that nobody chose.
        advice = "redirects are not followed, so give the final URL"
    return _Fault(
        f"answered HTTP {status}: {advice}",
        may_pass=status in _PASSING_STATUSES or response.is_server_error,
        status=status,
        retry_after=_seconds_asked(response.headers),
    )


def _seconds_asked(headers: Mapping[str, str]) -> float:
    """The wait that a server asks for: in milliseconds, in seconds, or until an HTTP date."""
    for header, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(ValueError):
            if (seconds := float(headers.get(header, "")) / per_second) >= 0:
                return seconds
    try:
        until = parsedate_to_datetime(headers.get("retry-after", ""))
    except (ValueError, OverflowError):
        return 0.0
    return until.replace(tzinfo=until.tzinfo or UTC).timestamp() - time.time()


def _pause(attempts: int, retry_after: float) -> float:
    """Doubles each time, with jitter so that workers which failed together do not retry so."""
    backoff = FIRST_PAUSE * 2.0 ** min(attempts - 1, 16) * random.uniform(1.0, 1.25)
    return max(min(backoff, LONGEST_BACKOFF), min(retry_after, LONGEST_PAUSE))
