"""Puts what docstrings say of a class's fields into its JSON Schema."""

import ast
import inspect
import re
import sys
from functools import cache
from itertools import pairwise
from typing import Any

_SECTION = re.compile(r"\n\n(Attributes|Raises|Example):\n")
_ENTRY = re.compile(r"^    (\w+(?:, \w+)*): (.*(?:\n {8}.*)*)", re.MULTILINE)


def describe_fields(schema: dict[str, Any]) -> None:
    """The schema keeps the opening prose. The other sections are for Python's users only."""
    prose, *sections = _SECTION.split(schema.get("description", ""))
    if not sections:
        return
    schema["description"] = prose
    by_heading = dict(zip(sections[::2], sections[1::2], strict=True))
    properties = schema.get("properties", {})
    for names, meaning in _ENTRY.findall(by_heading.get("Attributes", "")):
        for name in names.split(", "):
            if name in properties:
                properties[name].setdefault("description", " ".join(meaning.split()))


def add_field_docstrings(schema: dict[str, Any], model: type) -> None:
    """Describes each field by the string below its declaration.

    Pydantic's `use_attribute_docstrings` reads the source as each class is made, which would add
    half a second to every import of the package.
    """
    for name, field in schema.get("properties", {}).items():
        owner = next(each for each in model.__mro__ if name in inspect.get_annotations(each))
        if docstring := _field_docstrings(owner.__module__).get((owner.__name__, name)):
            field.setdefault("description", docstring)


@cache
def _field_docstrings(module: str) -> dict[tuple[str, str], str]:
    """By the names of the class and the field."""
    try:
        source = inspect.getsource(sys.modules[module])
    except OSError:  # A frozen app has no source.
        return {}
    found = {}
    for owner in ast.parse(source).body:
        if not isinstance(owner, ast.ClassDef):
            continue
        for statements in pairwise(owner.body):
            match statements:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    found[owner.name, name] = inspect.cleandoc(text)
    return found
