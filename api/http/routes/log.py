"""The log itself: reading it, following it, checking it and moving it."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Annotated, Any

import orjson
from fastapi import Depends, Request
from fastapi.responses import StreamingResponse

from mnemolog.api.application.followers.feed import FeedPage
from mnemolog.api.http import bodies
from mnemolog.api.http.admission import Administered, Caller, Readable, Store, View, guarded_router
from mnemolog.api.http.principal import SOURCES, Principal, Refusal
from mnemolog.api.http.replies import Appended, Digest, Page, Paged
from mnemolog.api.store import MemoryStore
from mnemolog.domain.errors import InvalidInput, NotFound
from mnemolog.domain.json_size import TOO_MANY_PARTS, safe_length
from mnemolog.domain.results.records import LoggedEvent
from mnemolog.domain.results.reports import Audit

router = guarded_router("Audit")
_JSON_LINES = "application/x-ndjson"
_AS_LINES = {"content": {_JSON_LINES: {"schema": {"type": "string"}}}}
_LINES_PER_CHUNK = 500
_FROM_THE_START = bodies.FeedRequest()
_NO_ANCHOR = bodies.VerifyRequest()


@router.get("/spaces")
def spaces(store: Store, caller: Caller, window: Paged) -> Page[str]:
    """The names of the spaces that the caller may read."""
    return window.of(_readable(store, caller))


@router.post("/feed")
def feed(store: Store, caller: Caller, body: bodies.FeedRequest = _FROM_THE_START) -> FeedPage:
    """What happened since `cursor`. It is a POST because a cursor can outgrow a URL."""
    names = body.spaces
    if names is None and caller.spaces is not None:
        names = _readable(store, caller)
    for name in names or ():
        caller.require(name, "read")
    return store.feed(body.cursor, spaces=names, limit=body.limit)


@router.get("/events")
def events(view: View, window: Paged, check: bool = False) -> Page[LoggedEvent]:
    """The raw log. `offset` is the position after which to start. `check` marks damage."""
    return window.fetched(lambda offset, limit: view.events(offset, limit=limit, check=check))


@router.get("/digest")
def digest(view: View) -> Digest:
    """A hash of all derived state but ranking."""
    return Digest(view.digest())


@router.post("/verify")
def verify(space: Readable, body: bodies.VerifyRequest = _NO_ANCHOR) -> Audit:
    """Check the chain and compare with a rebuild. An earlier `head` also catches a cut tail."""
    return space.verify(body.anchor)


@router.get("/export", response_class=StreamingResponse, responses={200: _AS_LINES})
def export(space: Administered) -> StreamingResponse:
    """The log as JSON Lines, unencrypted."""
    lines = space.export()
    # Taken now, while a failure can still be answered with a status.
    if (header := next(lines, None)) is None:
        raise NotFound("This space holds nothing to export")
    return StreamingResponse(_chunks(chain([header], lines)), media_type=_JSON_LINES)


async def _raw_body(request: Request) -> bytes:
    return await request.body()


@router.post("/restore", openapi_extra={"requestBody": {"required": True, **_AS_LINES}})
def restore(
    space: Administered, store: Store, caller: Caller, body: Annotated[bytes, Depends(_raw_body)]
) -> Appended:
    """Load an export of this space, all or nothing."""
    if not all(map(caller.may_claim, SOURCES)):
        raise Refusal("An export can hold any source, so this needs a token that may claim all")
    if not body.strip():
        raise InvalidInput("body: give the lines of an export")
    return Appended(store.restore(_lines_of(space.name, body))[space.name])


def _readable(store: MemoryStore, caller: Principal) -> list[str]:
    return [name for name in store.spaces() if caller.allows(name, "read")]


def _chunks(lines: Iterator[dict[str, Any]]) -> Iterator[bytes]:
    while chunk := list(islice(lines, _LINES_PER_CHUNK)):
        yield b"".join(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE) for line in chunk)


def _lines_of(space: str, body: bytes) -> Iterator[Any]:
    for number, text in enumerate(body.strip().splitlines(), 1):
        if safe_length(text.decode("latin-1")) < len(text):
            raise InvalidInput(f"line {number} of the export: {TOO_MANY_PARTS}")
        try:
            line = orjson.loads(text)
        except orjson.JSONDecodeError as error:
            raise InvalidInput(f"line {number} of the export is not JSON: {error.msg}") from None
        if isinstance(line, dict) and line.get("space", space) != space:
            raise InvalidInput(f"line {number} of the export names another space than `space`")
        yield line
