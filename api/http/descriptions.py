"""Puts what the Python API's docstrings say into the OpenAPI document, so it is said once."""

import inspect
from collections.abc import Iterator
from typing import Any

import docstring_parser

from mnemolog.api.space import Space

_Schema = dict[str, Any]


def describe(document: _Schema) -> None:
    schemas = document["components"]["schemas"]
    for schema in schemas.values():
        if "description" in schema:
            schema["description"], meanings = _read(schema["description"])
            _fill(schema.get("properties", {}), meanings)
    for path in document["paths"].values():
        for operation in path.values():
            _describe_call(operation, schemas)


def _describe_call(operation: _Schema, schemas: dict[str, _Schema]) -> None:
    bodies = [schemas[name] for name in _named(operation.get("requestBody"), schemas)]
    for body in bodies:
        for field in body.get("properties", {}).values():
            # Client generators take a field with a default for one that is always there.
            if (default := field.pop("default", None)) is not None:
                field["x-default"] = default
    if method := getattr(Space, operation["operationId"], None):
        prose, meanings = _read(inspect.getdoc(method) or "")
        operation.setdefault("description", prose)
        _fill({each["name"]: each for each in operation["parameters"]}, meanings)
        if bodies:
            _fill(bodies[0].get("properties", {}), meanings)


def _read(docstring: str) -> tuple[str, dict[str, str]]:
    """Its opening prose, and the meaning of each argument or attribute."""
    parsed = docstring_parser.parse(docstring, docstring_parser.DocstringStyle.GOOGLE)
    meanings = {}
    for entry in parsed.params:
        for name in entry.arg_name.split(", "):
            meanings[name] = " ".join((entry.description or "").split())
    return (parsed.description or "").strip(), meanings


def _fill(fields: dict[str, _Schema], meanings: dict[str, str]) -> None:
    for name in fields.keys() & meanings.keys():
        fields[name].setdefault("description", meanings[name])


def _named(part: object, schemas: dict[str, _Schema]) -> Iterator[str]:
    """The schemas that a part of the document refers to, each before those inside it."""
    if isinstance(part, dict) and "$ref" in part:
        name = part["$ref"].rpartition("/")[2]
        yield name
        part = schemas[name]
    if isinstance(part, dict | list):
        for inner in part.values() if isinstance(part, dict) else part:
            yield from _named(inner, schemas)
