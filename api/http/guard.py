"""Decides who a request comes from, for the service, Atlas and the MCP server alike."""

import logging
import re
from collections.abc import Callable
from http import HTTPStatus
from ipaddress import IPv6Address, ip_address
from typing import TYPE_CHECKING

from mnemolog.api.store import MemoryStore
from mnemolog.api.tokens import LOCAL, Principal, Refusal, Tokens
from mnemolog.domain.errors import InvalidInput, StorageError

if TYPE_CHECKING:
    from starlette.requests import HTTPConnection

_logger = logging.getLogger(__name__)
LOOPBACK = "127.0.0.1"
BODY_BYTES = 8 * 1024 * 1024
MOUNTED = "mnemolog.mounted"
"""In a request's scope: it came through another app, which may be open to the world."""
Identify = Callable[["HTTPConnection"], Principal | None]
"""A host app's own sign-in. `None` means that the caller is unknown."""

_HOST = re.compile(r"(?:\[(?P<address>[0-9a-fA-F:.]+)\]|(?P<name>[^:\[\]]+))(?::[0-9]+)?")
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")
_MAKE_ONE = "Make one with `mnemolog token create`."


class Guard:
    """Its methods read the database, so keep them off an event loop."""

    def __init__(
        self, store: MemoryStore, *, loopback: bool = False, identify: Identify | None = None
    ) -> None:
        self._tokens = Tokens(store)
        self._identify = identify
        self._open = loopback and identify is None

    @property
    def accepts_tokens(self) -> bool:
        """False where a host's own sign-in stands in their place."""
        return self._identify is None

    @property
    def needs_token(self) -> bool:
        """It turns true with the store's first token, and stays so."""
        if self._open and self._tokens.ever_issued():
            self._open = False
        return not self._open

    def authenticate(self, request: "HTTPConnection", token: str | None = None) -> Principal:
        """The caller, by `token` if given and else by the bearer header. Raises `Refusal`."""
        if self._identify is not None:
            return _identified(request, self._identify)
        try:
            return self._by_token(request, token)
        except StorageError as error:
            # The cause can name the database's host and user, and this caller may be anyone.
            _logger.warning("A request could not be authenticated: %s", error)
            raise type(error)("The database does not answer") from None

    def _by_token(self, request: "HTTPConnection", token: str | None) -> Principal:
        if not self.needs_token:
            _check_local(request)
            _check_origin(request)
            return LOCAL
        if token is not None:
            # A browser sends a cookie with another site's requests too.
            _check_origin(request)
        secret = _bearer(request) if token is None else token
        if not secret:
            raise Refusal("Send a token as `Authorization: Bearer TOKEN`", HTTPStatus.UNAUTHORIZED)
        if principal := self._tokens.holder(secret):
            return principal
        fault = "has expired" if self._tokens.has_expired(secret) else "is unknown or was revoked"
        raise Refusal(f"This token {fault}", HTTPStatus.UNAUTHORIZED)


def guard_for(store: MemoryStore, host: str = LOOPBACK) -> Guard:
    """The guard for a server that listens on `host`. Any address but loopback needs tokens."""
    if not _is_loopback(host) and not Tokens(store).ever_issued():
        raise InvalidInput(f"Listening on {host!r} needs a token. {_MAKE_ONE}")
    return Guard(store, loopback=_is_loopback(host))


def _identified(request: "HTTPConnection", identify: Identify) -> Principal:
    # The host's sign-in may well rest on a cookie.
    _check_origin(request)
    if (principal := identify(request)) is None:
        raise Refusal("Sign in first", HTTPStatus.UNAUTHORIZED)
    return principal


def _bearer(request: "HTTPConnection") -> str:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def _check_local(request: "HTTPConnection") -> None:
    """A proxy's requests come from loopback, and a page's own name can resolve to it."""
    if request.scope.get(MOUNTED):
        raise Refusal(f"A mounted service needs `identify` or a token. {_MAKE_ONE}")
    peer = request.client.host if request.client else LOOPBACK
    is_remote = _is_address(peer) and not _is_loopback(peer)
    # A proxy that adds no header, as nginx by default, often shows by speaking HTTP/1.0.
    is_forwarded = any(name in request.headers for name in _PROXY_HEADERS)
    if is_remote or is_forwarded or request.scope.get("http_version") == "1.0":
        raise Refusal(f"A request from another machine or a proxy needs a token. {_MAKE_ONE}")
    host = _HOST.fullmatch(request.headers.get("host", ""))
    if host is None or not _is_loopback(host["address"] or host["name"]):
        raise Refusal(f"Without a token, Host must be localhost or {LOOPBACK}. {_MAKE_ONE}")


def _check_origin(request: "HTTPConnection") -> None:
    origin = request.headers.get("origin")
    # Only a browser sets this header, and it is right even where a proxy has rewritten Host.
    if origin is None or request.headers.get("sec-fetch-site") == "same-origin":
        return
    if origin.partition("://")[2].lower() != request.headers.get("host", "?").lower():
        raise Refusal("A request from another site's page is refused: Origin does not match Host")


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def _is_loopback(host: str) -> bool:
    if not _is_address(host):
        return host.lower() == "localhost"
    address = ip_address(host)
    mapped = address.ipv4_mapped if isinstance(address, IPv6Address) else None
    return (mapped or address).is_loopback
