"""Templates, and the filters that they format with. Every value is escaped."""

import json
from datetime import UTC, date, datetime
from typing import Any
from unicodedata import east_asian_width

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup
from starlette.responses import HTMLResponse

from mnemolog.api.atlas import deliveries, wording
from mnemolog.api.atlas.differences import compare
from mnemolog.api.atlas.pages import SECTIONS
from mnemolog.api.atlas.passages import place
from mnemolog.api.atlas.prose import around_ids, link_command, prose
from mnemolog.api.plurals import counted
from mnemolog.domain.memory import confidence, strength


@pass_context
def _when(context: Context, moment: date, pattern: str = "%Y-%m-%d %H:%M") -> str:
    """In the space's zone, which is also the one that the time control is read in."""
    if not isinstance(moment, datetime):
        return moment.isoformat()
    return moment.astimezone(context.get("zone", UTC)).strftime(pattern)


@pass_context
def _prose(context: Context, message: str) -> Markup:
    visit = context.get("visit")
    return prose(message, visit.space.name if visit else None)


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
    around_ids=around_ids,
    clipped=_clipped,
    number=_number,
    signed=_signed,
    counted=counted,
    words=lambda name: name.replace("_", " "),
    json=lambda value, indent=None: json.dumps(value, ensure_ascii=False, indent=indent),
)
_TEMPLATES.globals.update(
    by_question=wording.by_question,
    compare=compare,
    checked_requests=deliveries.checked_requests,
    headline=wording.headline,
    link_command=link_command,
    place=place,
    verdict=deliveries.verdict,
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
    return HTMLResponse(html.encode(errors="backslashreplace"), status)
