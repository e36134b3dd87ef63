"""The routes. Each request is authenticated, authorised for its space, then rendered."""

from collections.abc import Callable
from http import HTTPStatus
from urllib.parse import parse_qs, quote

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.exceptions import ExceptionMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from mnemolog.api.atlas.address import Address, sliced
from mnemolog.api.atlas.pages import OPEN_WHEN_DAMAGED, PAGES, upkeep
from mnemolog.api.atlas.renderer import (
    HEADERS,
    MEDIA_TYPES,
    asset,
    compile_shared_templates,
    render,
)
from mnemolog.api.atlas.visit import Content, Visit
from mnemolog.api.http import problems
from mnemolog.api.http.guard import Guard
from mnemolog.api.store import MemoryStore
from mnemolog.api.tokens import LOCAL, Principal, Refusal
from mnemolog.domain.errors import InvalidInput, MnemologError, NotFound, StorageError

COOKIE = "mnemolog_atlas"
_FORM_BYTES = 4096


def visitor(guard: Guard, request: Request) -> Principal:
    """An `Authorization` header, as a proxy may add, comes before the cookie."""
    has_bearer = request.headers.get("authorization", "").lower().startswith("bearer ")
    principal = guard.authenticate(request, None if has_bearer else request.cookies.get(COOKIE))
    request.state.principal = principal  # For the access log.
    return principal


async def submitted_token(request: Request) -> str:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _FORM_BYTES:
            raise Refusal("That is too long to be a token", HTTPStatus.UNAUTHORIZED)
    return parse_qs(body.decode(errors="replace")).get("token", [""])[0].strip()


def keep(request: Request, response: Response, token: str | None) -> None:
    """Until the browser closes. With no `Path`, it goes only to the folder that Atlas is in."""
    response.set_cookie(
        COOKIE,
        token or "",
        max_age=None if token else 0,
        path=None,
        secure=request.url.scheme == "https",
        httponly=True,
        # Not strict, so that a link which a colleague sent opens signed in.
        samesite="lax",
    )


def create_atlas(store: MemoryStore, guard: Guard) -> Starlette:
    """Atlas over `store`, as an ASGI app that can be mounted under any prefix."""
    compile_shared_templates()
    atlas = _Atlas(store, guard)
    return Starlette(
        routes=[
            *(asset(name, f"/{name}") for name in MEDIA_TYPES),
            Route("/audit", atlas.audit, methods=["POST"]),
            Route("/sign-out", atlas.sign_out, methods=["POST"]),
            Route("/{page:path}", atlas.show),
            Route("/{page:path}", atlas.sign_in, methods=["POST"]),
        ],
        exception_handlers={MnemologError: atlas.explain},
        # Among those, a handler of `Exception` would raise it again, for the server to log whole.
        middleware=[Middleware(ExceptionMiddleware, handlers={Exception: _failed})],
    )


class _Atlas:
    def __init__(self, store: MemoryStore, guard: Guard) -> None:
        self._store, self._guard = store, guard

    def show(self, request: Request) -> Response:
        address = _address(request)
        if address.page == "audit":
            # An audit is costly, so another site's link does not start one.
            if address.get("space") and request.headers.get("sec-fetch-site") != "cross-site":
                return self.audit(request)
            return _redirect(address.to("health"))
        if address.page == "report":
            return _download(self._visit(request, address))
        if address.page in PAGES and address.get("space"):
            return self._of_space(request, address, PAGES[address.page])
        principal = visitor(self._guard, request)
        if address.page not in ("", "spaces", *PAGES):
            raise NotFound("Atlas has no such page")
        names = [name for name in self._store.spaces() if principal.allows(name, "read")]
        chosen = address.get("space") or (names[0] if len(names) == 1 else None)
        if chosen and address.page != "spaces":
            return _redirect(
                Address(address.page or "overview", address.given).changed(space=chosen)
            )
        words = (address.get("q") or "").casefold()
        page = sliced(address, [name for name in names if words in name.casefold()])
        sizes = {name: self._store.space(name).position for name in page.rows}
        return _page(request, "spaces", address, {"page": page, "sizes": sizes})

    def audit(self, request: Request) -> Response:
        return self._of_space(request, _address(request), upkeep.audit)

    def _visit(self, request: Request, address: Address) -> Visit:
        principal = visitor(self._guard, request)
        principal.require(address.required("space"), "read")
        visit = Visit.begin(self._store, address)
        # Where the store is kept is no business of a tenant's.
        runs_the_store = principal.has_role("admin") and principal.spaces is None
        visit.db = self._store.location() if runs_the_store else "YOUR_STORE"
        request.state.frame = {"visit": visit, "zone": visit.zone}
        if visit.damage and address.page not in OPEN_WHEN_DAMAGED:
            raise StorageError(visit.damage)
        return visit

    def _of_space(
        self, request: Request, address: Address, read: Callable[[Visit], Content]
    ) -> Response:
        visit = self._visit(request, address)
        # A hit's id can be an item's, whose page is neither a record's nor a memory's.
        if address.page in ("record", "memory") and (item := visit.item_of(address.required("id"))):
            return _redirect(visit.address.to("item", id=item))
        try:
            content = read(visit)
        except NotFound:
            if not visit.address.is_past:
                raise
            # Stepping through time passes the start of anything, and that is no error.
            return _page(request, "absent", visit.address, {})
        status = HTTPStatus.BAD_REQUEST if visit.mistake else HTTPStatus.OK
        return _page(request, address.page, visit.address, content, status)

    async def sign_in(self, request: Request) -> Response:
        """The form posts to the page that was asked for, so there is no `next` to abuse."""
        if (address := _address(request)).page not in ("", "spaces", *PAGES):
            raise HTTPException(HTTPStatus.METHOD_NOT_ALLOWED)
        token = await submitted_token(request)
        principal = await run_in_threadpool(self._guard.authenticate, request, token)
        response = _redirect(address.changed())
        # Where no token is asked for, nothing has checked what was sent.
        if self._guard.accepts_tokens and principal is not LOCAL:
            keep(request, response, token)
        return response

    def sign_out(self, request: Request) -> Response:
        """A token that was revoked can be put away too. Another site's request is refused."""
        try:
            visitor(self._guard, request)
        except Refusal as refusal:
            if refusal.status != HTTPStatus.UNAUTHORIZED:
                raise
        response = _redirect("./")
        keep(request, response, None)
        return response

    def explain(self, request: Request, error: Exception) -> Response:
        address, status = _address(request), _status(error)
        if status == HTTPStatus.UNAUTHORIZED and self._guard.accepts_tokens:
            if address.page not in PAGES:
                address = Address("", address.given)
            tried = request.method == "POST" or COOKIE in request.cookies
            response = _page(request, "sign_in", address, {"refusal": tried and str(error)}, status)
            response.headers["WWW-Authenticate"] = "Bearer"
            return response
        if visit := getattr(request.state, "frame", {}).get("visit"):
            address = visit.address
        return _page(request, "error", address, {"message": str(error), "status": status}, status)


def _download(visit: Visit) -> Response:
    """The report on a memory, a pattern or a recall, as a file to hand over."""
    if visit.mistake:
        raise InvalidInput(visit.mistake)
    id = visit.address.required("id")
    html = visit.view.report(id).html()
    disposition = f'attachment; filename="report-{quote(id, safe="")}.html"'
    return HTMLResponse(html, headers={**HEADERS, "Content-Disposition": disposition})


def _failed(request: Request, error: Exception) -> Response:
    # Drawing the space's frame may be what failed.
    request.state.frame = {"visit": None}
    status = HTTPStatus.INTERNAL_SERVER_ERROR
    content = {"message": problems.reported(error), "status": status}
    return _page(request, "error", _address(request), content, status)


def _address(request: Request) -> Address:
    page = request.path_params.get("page", request.url.path.rpartition("/")[2])
    return Address.read(page, request.query_params)


def _page(
    request: Request, template: str, address: Address, content: Content, status: int = HTTPStatus.OK
) -> Response:
    return render(
        template,
        status,
        address=address,
        home="../" * request.path_params.get("page", "").count("/") or "./",
        signed_in=COOKIE in request.cookies and status != HTTPStatus.UNAUTHORIZED,
        **getattr(request.state, "frame", {"visit": None}),
        **content,
    )


def _redirect(link: str) -> Response:
    return RedirectResponse(link, HTTPStatus.SEE_OTHER, HEADERS)


def _status(error: Exception) -> HTTPStatus:
    if isinstance(error, Refusal):
        return HTTPStatus(error.status)
    if isinstance(error, NotFound):
        return HTTPStatus.NOT_FOUND
    if isinstance(error, InvalidInput):
        return HTTPStatus.BAD_REQUEST
    return HTTPStatus.SERVICE_UNAVAILABLE
