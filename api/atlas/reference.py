"""The HTTP service's reference page, written from its OpenAPI document. It runs no script."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from json import dumps
from typing import Any

from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from mnemolog.api.atlas.renderer import asset, render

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


def reference_routes(openapi: Callable[[], Json]) -> list[Route]:
    """`/docs` and its files. Like `/openapi.json` it needs no token, since it holds no data."""

    def show(request: Request) -> Response:
        document = openapi()
        schemas = document["components"]["schemas"]
        return render(
            "reference",
            info=document["info"],
            groups=_groups(document["paths"]),
            schemas=schemas,
            parameters_of=_parameters,
            properties_of=_properties,
            type_of=_type,
            body_of=partial(_body, schemas),
        )

    files = [asset(name, f"/docs/{name}") for name in ("atlas.css", "icon.svg")]
    return [Route("/docs", show, include_in_schema=False), *files]


def _groups(paths: Json) -> dict[str, list[Json]]:
    """The operations by their tag, each with its `method` and `path`."""
    groups: dict[str, list[Json]] = {}
    for path, methods in paths.items():
        for method, operation in methods.items():
            tag = operation.get("tags", ["Other"])[0]
            groups.setdefault(tag, []).append({**operation, "method": method.upper(), "path": path})
    return groups


def _parameters(operation: Json) -> list[Field]:
    parameters = operation.get("parameters", ())
    return [_field(each["name"], each["schema"], required=each["required"]) for each in parameters]


def _body(schemas: Json, operation: Json) -> Any:
    """The schema of its JSON body, which is empty if it takes none."""
    content = operation.get("requestBody", {}).get("content", {})
    reference = content.get("application/json", {}).get("schema", {}).get("$ref")
    return schemas[_name(reference)] if reference else {}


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
