"""Templates and static files, and the filters that they format with. Every value is escaped."""

import json
from datetime import UTC, date, datetime
from hashlib import sha256
from http import HTTPStatus
from importlib import resources
from typing import Any
from unicodedata import east_asian_width

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from mnemolog.api.atlas import wording
from mnemolog.api.atlas.pages import SECTIONS
from mnemolog.api.wording import counted
from mnemolog.domain.memory import confidence, strength

_POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    # What is erased later must not live on in a browser's cache.
    "Cache-Control": "no-store",
}
MEDIA_TYPES = {"atlas.css": "text/css", "icon.svg": "image/svg+xml"}


def asset(name: str, path: str) -> Route:
    """The route that serves one static file at `path`."""
    content = resources.files("mnemolog.api.atlas").joinpath("static", name).read_bytes()
    headers = {**HEADERS, "Cache-Control": "no-cache", "ETag": f'"{sha256(content).hexdigest()}"'}

    async def serve(request: Request) -> Response:
        if request.headers.get("if-none-match") == headers["ETag"]:
            return Response(status_code=HTTPStatus.NOT_MODIFIED, headers=headers)
        return Response(content, headers=headers, media_type=MEDIA_TYPES[name])

    return Route(path, serve, include_in_schema=False)


@pass_context
def _when(context: Context, moment: date | str, pattern: str = "%Y-%m-%d %H:%M") -> str:
    """In the space's zone, which is also the one that the time control is read in."""
    if isinstance(moment, str):
        moment = (datetime if "T" in moment else date).fromisoformat(moment)
    if not isinstance(moment, datetime):
        return moment.isoformat()
    return moment.astimezone(context.get("zone", UTC)).strftime(pattern)


@pass_context
def _prose(context: Context, message: str) -> Markup:
    visit = context.get("visit")
    return wording.prose(message, visit.space.name, visit.db) if visit else wording.prose(message)


def _clipped(text: str, columns: int = 280) -> str:
    used = 0
    for index, character in enumerate(text):
        used += 2 if east_asian_width(character) == "W" else 1
        if used > columns:
            return text[:index].rstrip() + "…"
    return text


def _number(value: float) -> str:
    return f"{value:,.4f}".rstrip("0").rstrip(".").replace("-", "−")


def _signed(value: float) -> str:
    return ("+" if value >= 0 else "") + _number(value)


_TEMPLATES = Environment(
    loader=PackageLoader("mnemolog.api.atlas"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    when=_when,
    prose=_prose,
    around_ids=wording.around_ids,
    clipped=_clipped,
    number=_number,
    signed=_signed,
    counted=counted,
    words=lambda name: name.replace("_", " "),
    json=lambda value, indent=None: json.dumps(value, ensure_ascii=False, indent=indent),
)
_TEMPLATES.globals.update(
    compare=wording.compare,
    checked_requests=wording.checked_requests,
    headline=wording.headline,
    link_command=wording.link_command,
    place=wording.place,
    verdict=wording.verdict,
    ENTRY_NAMES=wording.ENTRY_NAMES,
    GATES=confidence.GATES,
    RELATION_NAMES=wording.RELATION_NAMES,
    SECTIONS=SECTIONS,
    STRENGTH_WEIGHTS=strength.WEIGHTS,
)


def compile_shared_templates() -> None:
    """The frame and the parts that pages share. Otherwise the first visitor waits for them."""
    for name in _TEMPLATES.list_templates():
        if name == "base.html" or name.startswith("parts/"):
            _TEMPLATES.get_template(name)


def render(template: str, status: int = 200, /, **content: Any) -> HTMLResponse:
    html = _TEMPLATES.get_template(f"{template}.html").render(content)
    return HTMLResponse(html.encode(errors="backslashreplace"), status, HEADERS)
