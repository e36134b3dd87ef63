"""Puts the service together."""

from importlib.metadata import version
from typing import Any

from mnemolog.api.http.guard import BODY_BYTES, MOUNTED, Guard, Identify
from mnemolog.api.queues import queues_of
from mnemolog.api.store import MemoryStore
from mnemolog.domain.errors import InvalidInput, MissingExtra

try:
    from fastapi import FastAPI, Request
    from fastapi.responses import RedirectResponse
    from starlette.exceptions import HTTPException
    from starlette.types import Receive, Scope, Send

    from mnemolog.api.atlas import create_atlas
    from mnemolog.api.atlas.reference import reference_routes
    from mnemolog.api.http import problems
    from mnemolog.api.http.admission import Metrics, QueuedPages, Service
    from mnemolog.api.http.descriptions import describe
    from mnemolog.api.http.routes import ROUTERS
except ModuleNotFoundError as error:
    raise MissingExtra.named("server", "The HTTP service") from error

_BEARER = {
    "type": "http",
    "scheme": "bearer",
    "description": "A token from `mnemolog token create`.",
}


class _App(FastAPI):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope[MOUNTED] = "app" in scope
        await super().__call__(scope, receive, send)

    def openapi(self) -> dict[str, Any]:
        if self.openapi_schema is None:
            # FastAPI collects only the models of `application/json`.
            document, problem = super().openapi(), problems.ProblemDetails
            document["components"]["schemas"][problem.__name__] = problem.model_json_schema()
            document["components"]["securitySchemes"] = {"HTTPBearer": _BEARER}
            describe(document)
        return super().openapi()


def create_app(
    store: MemoryStore,
    *,
    identify: Identify | None = None,
    require_token: bool = False,
    atlas: bool = True,
    max_body_bytes: int = BODY_BYTES,
) -> FastAPI:
    """Make the HTTP service as an ASGI app, to run or to mount under any prefix.

    Args:
        store: The store to serve. The app does not close it.
        identify: Your own sign-in, in place of tokens. It takes a request and gives its
            `Principal`, or None for a caller who is unknown.
        require_token: While the store has never had a token, the service answers this machine only.
            With this, or mounted in another app, it answers nobody until there is one.
        atlas: Also serve Atlas, the pages for browsing the memory, under `/atlas`.
        max_body_bytes: The largest request body to accept. By default, 8 MiB.

    Raises:
        InvalidInput: `store` is not a `MemoryStore`, or `max_body_bytes` is not above 0.

    Example:
        >>> from fastapi import FastAPI
        >>> from mnemolog.integrations.fastapi import create_app
        >>> app = FastAPI()
        >>> app.mount("/memory", create_app(store))
    """
    if not isinstance(store, MemoryStore):
        raise InvalidInput("store: give a MemoryStore")
    if not isinstance(max_body_bytes, int) or max_body_bytes < 1:
        raise InvalidInput("max_body_bytes: must be a whole number above 0")
    guard = Guard(store, loopback=not require_token, identify=identify)
    app = _App(
        title="Mnemolog",
        summary="Memory for agents and backend services that can show its work.",
        version=version("mnemolog"),
        # FastAPI's own pages load their scripts from a CDN, so `/docs` is ours.
        docs_url=None,
        redoc_url=None,
        exception_handlers={HTTPException: problems.unrouted},
    )
    queues = queues_of(store)
    app.state.service = Service(store, guard, Metrics(), max_body_bytes, queues)
    for router in ROUTERS:
        app.router.routes.extend(router.routes)
    app.router.routes.extend(reference_routes(app.openapi))
    if atlas:
        pages = create_atlas(store, guard)
        pages.add_middleware(QueuedPages, queues=queues)
        app.mount("/atlas", pages)
        app.add_route("/", _to_atlas, include_in_schema=False)
    return app


async def _to_atlas(request: Request) -> RedirectResponse:
    return RedirectResponse("atlas/")
