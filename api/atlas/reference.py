"""The HTTP service's reference page, written from its OpenAPI document. It runs no script."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from json import dumps
from typing import Any

from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from mnemolog.api.atlas.renderer import HEADERS, asset, render

Json = Mapping[str, Any]

_LIMITS = {
    "minimum": "at least {:,.10g}",
    "exclusiveMinimum": "over {:,.10g}",
    "maximum": "at most {:,.10g}",
    "exclusiveMaximum": "under {:,.10g}",
    "maxLength": "up to {:,.10g} characters",
    "maxItems": "up to {:,.10g} items",
}
_NO_REAL_LIMIT = 2**50


@dataclass(frozen=True)
class Field:
    """A parameter, or a property of an object."""

    name: str
    type: Markup
    notes: list[str]
    description: str


@dataclass(frozen=True)
class Operation:
    """One method of one path. `body` and each of `responses` map a media type to its type."""

    id: str
    method: str
    path: str
    description: str
    needs_token: bool
    parameters: list[Field]
    body: dict[str, Markup]
    body_fields: list[Field]
    responses: dict[str, dict[str, Markup]]


def reference_routes(openapi: Callable[[], Json]) -> list[Route]:
    """`/docs` and its files. Like `/openapi.json` it needs no token, since it holds no data."""

    def show(request: Request) -> Response:
        document = openapi()
        schemas = document["components"]["schemas"]
        response = render(
            "reference",
            info=document["info"],
            groups=_groups(document["paths"], schemas),
            types={name: (each, _properties(each)) for name, each in sorted(schemas.items())},
        )
        response.headers.update(HEADERS)
        return response

    files = [asset(name, f"/docs/{name}") for name in ("atlas.css", "icon.svg")]
    return [Route("/docs", show, include_in_schema=False), *files]


def _groups(paths: Json, schemas: Json) -> dict[str, list[Operation]]:
    groups: dict[str, list[Operation]] = {}
    for path, methods in paths.items():
        for method, described in methods.items():
            tag = described.get("tags", ["Other"])[0]
            groups.setdefault(tag, []).append(_operation(method, path, described, schemas))
    return groups


def _operation(method: str, path: str, described: Json, schemas: Json) -> Operation:
    parameters = []
    for each in described.get("parameters", ()):
        parameters.append(_field(each["name"], each["schema"], required=each["required"]))
    body = described.get("requestBody", {})
    reference = body.get("content", {}).get("application/json", {}).get("schema", {}).get("$ref")
    return Operation(
        id=described["operationId"],
        method=method.upper(),
        path=path,
        description=described.get("description", ""),
        needs_token=bool(described.get("security")),
        parameters=parameters,
        body=_contents(body),
        body_fields=_properties(schemas[_name(reference)]) if reference else [],
        responses={status: _contents(each) for status, each in described["responses"].items()},
    )


def _contents(message: Json) -> dict[str, Markup]:
    contents = message.get("content", {})
    return {media_type: _type(each.get("schema", {})) for media_type, each in contents.items()}


def _properties(schema: Json) -> list[Field]:
    required = schema.get("required", ())
    properties = schema.get("properties", {})
    names = sorted(properties, key=lambda name: name not in required)
    return [_field(name, properties[name], required=name in required) for name in names]


def _field(name: str, schema: Json, *, required: bool) -> Field:
    notes = ["required"] if required else []
    if (default := schema.get("default", schema.get("x-default"))) is not None:
        notes.append(f"default {dumps(default)}")
    for choice in schema.get("anyOf", [schema]):
        for key, wording in _LIMITS.items():
            if key in choice and choice[key] < _NO_REAL_LIMIT:
                notes.append(wording.format(choice[key]))
    return Field(name, _type(schema), notes, schema.get("description", ""))


def _type(schema: Json) -> Markup:
    """A schema in a few words, with a link for each named type."""
    if "$ref" in schema:
        return Markup('<a href="#type-{0}">{0}</a>').format(_name(schema["$ref"]))
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return Markup(" or ").join(map(_type, choices))
    if "enum" in schema or "const" in schema:
        return Markup(" or ").join(map(dumps, schema.get("enum") or [schema["const"]]))
    if "prefixItems" in schema:
        return Markup("[{}]").format(Markup(", ").join(map(_type, schema["prefixItems"])))
    if "items" in schema:
        return Markup("list of {}").format(_type(schema["items"]))
    if isinstance(values := schema.get("additionalProperties"), Mapping):
        return Markup("object of {}").format(_type(values))
    return Markup.escape(schema.get("format") or schema.get("type", "any"))


def _name(reference: str) -> str:
    return reference.rpartition("/")[2]
