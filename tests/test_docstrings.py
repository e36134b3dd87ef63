"""An editor shows a docstring and nothing else, so each must be whole and its example true."""

import ast
import dataclasses
import doctest
import inspect
import re
from importlib import import_module
from pkgutil import iter_modules

import pytest
from pydantic import BaseModel
from pydantic.version import version_short

import mnemolog
from mnemolog import MemoryStore, integrations
from mnemolog.integrations.fastapi import create_app
from tests import async_stub

ENTRY = re.compile(r"^    (\*{0,2}\w+(?:, \w+)*): ", re.MULTILINE)


def exported():
    modules = [mnemolog]
    for module in iter_modules(integrations.__path__):
        modules.append(import_module(f"mnemolog.integrations.{module.name}"))
    for module in modules:
        for name in module.__all__:
            yield name, getattr(module, name)


def members(cls):
    """Its public methods and properties, less those that another library's class gave it."""
    for name, member in inspect.getmembers_static(cls):
        if isinstance(member, property):
            member = member.fget
        member = getattr(member, "__func__", member)
        is_ours = inspect.isfunction(member) and member.__module__.startswith("mnemolog.")
        if is_ours and not name.startswith("_"):
            yield name, member


def public():
    """Each thing once, although a subclass or an async class offers it too."""
    found = {}
    for name, thing in exported():
        found[thing] = name
        if inspect.isclass(thing):
            for _, member in members(thing):
                found[inspect.unwrap(member)] = member.__qualname__
    return {name: thing for thing, name in found.items()}


PUBLIC = public()


def docstring(thing):
    """Not an inherited one, nor the signature that `dataclass` puts in place of none."""
    text = inspect.cleandoc(thing.__doc__ or "")
    return "" if text.startswith(f"{thing.__name__}(") else text


def listed(thing, heading):
    _, _, rest = docstring(thing).partition(f"\n{heading}:\n")
    names = set()
    for entry in ENTRY.findall(rest.partition("\n\n")[0]):
        names.update(entry.lstrip("*").split(", "))
    return names


def fields(thing):
    if dataclasses.is_dataclass(thing):
        return {field.name for field in dataclasses.fields(thing)}
    if inspect.isclass(thing) and issubclass(thing, BaseModel):
        return set(thing.model_fields)
    return set()


def arguments(function):
    return set(inspect.signature(function).parameters) - {"self", "cls"}


def test_everything_public_has_a_docstring():
    assert {"Space.remember", "SpaceView.now", "Tokens.create", "watch", "Hit"} <= PUBLIC.keys()
    assert [name for name, thing in PUBLIC.items() if not docstring(thing)] == []


def test_an_async_method_has_the_docstring_of_the_method_that_it_runs():
    for cls in (mnemolog.AsyncMemoryStore, mnemolog.AsyncSpace):
        assert [name for name, member in members(cls) if not member.__doc__] == []
    assert mnemolog.AsyncSpace.remember.__doc__ == mnemolog.Space.remember.__doc__


def test_the_file_that_shows_editors_the_async_methods_is_current():
    def definitions(source):
        classes = [node for node in ast.parse(source).body if isinstance(node, ast.ClassDef)]
        return " ".join(ast.unparse(node) for node in classes).replace("'", "").split()

    stale = definitions(async_stub.STUB.read_text()) != definitions(async_stub.source())
    assert not stale, "Run `python -m tests.async_stub`"


def test_a_function_lists_its_arguments_and_no_others():
    wrong = {}
    for name, thing in PUBLIC.items():
        if inspect.isfunction(thing) and listed(thing, "Args") != arguments(thing):
            wrong[name] = listed(thing, "Args") ^ arguments(thing)
    assert wrong == {}


def test_a_class_that_users_construct_lists_its_arguments_and_no_others():
    # Only the library makes these, except the last, which takes what `MemoryStore` does.
    not_constructed = """
        SpaceView AsyncSpace AsyncSpaceView Fold AsyncFold Hits Memories Mentions Recommendations
        Report Suggestions
        AsyncMemoryStore
    """
    wrong = {}
    for name, thing in PUBLIC.items():
        init = vars(thing).get("__init__")
        if not init or not init.__module__.startswith("mnemolog.") or fields(thing):
            continue
        if name not in not_constructed.split() and listed(thing, "Args") != arguments(init):
            wrong[name] = listed(thing, "Args") ^ arguments(init)
    assert wrong == {}


def test_a_result_lists_its_fields_and_no_others():
    wrong = {}
    for name, thing in PUBLIC.items():
        if fields(thing) and listed(thing, "Attributes") != fields(thing):
            wrong[name] = listed(thing, "Attributes") ^ fields(thing)
    assert wrong == {}


def test_the_errors_that_are_listed_exist():
    errors = set()
    for thing in PUBLIC.values():
        errors |= listed(thing, "Raises")
    assert "NotFound" in errors
    assert errors <= set(mnemolog.__all__)


def test_the_http_schema_has_the_text_of_each_field_beside_that_field(tmp_path):
    with MemoryStore(tmp_path / "memory.db", embedder=None) as store:
        schemas = create_app(store).openapi()["components"]["schemas"]
    assert [name for name in schemas if "Attributes:" in schemas[name].get("description", "")] == []
    if version_short() not in ("2.10", "2.11", "2.12"):  # Those leave out a dataclass's docstring.
        record = schemas["Record"]
        assert record["description"] == docstring(mnemolog.Record).splitlines()[0]
        assert record["properties"]["recorded"]["description"] == "When it was stored."
        assert record["properties"]["kind"]["description"].endswith("shown as a record.")
    inherited = schemas["NewRecord"]["properties"]["actor"]
    declared_again = schemas["Amendment"]["properties"]["actor"]
    assert inherited["description"] == "Who said it."
    assert schemas["NewRecord"]["properties"]["text"]["description"].startswith("What was said")
    assert declared_again["description"] == "By default, the token's name."


def test_a_client_generator_takes_no_optional_field_of_a_request_for_a_required_one(store):
    document = create_app(store).openapi()
    schemas = document["components"]["schemas"]
    bodies = [op.get("requestBody") for path in document["paths"].values() for op in path.values()]
    for name in {"StatedFact", *re.findall(r"schemas/(\w+)", str(bodies))}:
        assert [
            key for key, field in schemas[name]["properties"].items() if "default" in field
        ] == []
    assert schemas["SearchRequest"]["properties"]["k"]["x-default"] == 10


@pytest.mark.parametrize("name", [name for name in PUBLIC if ">>>" in docstring(PUBLIC[name])])
def test_an_example_prints_what_it_shows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = []
    with MemoryStore("examples.db", embedder=None) as store:
        given = {"store": store, "space": store.space("example")}
        example = doctest.DocTestParser().get_doctest(docstring(PUBLIC[name]), given, name, None, 0)
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
        result = runner.run(example, out=report.append)
    assert result.attempted and not result.failed, "".join(report)
