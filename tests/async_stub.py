"""Writes `api/aio/__init__.pyi`, from which editors and type checkers learn the async methods.

Run `python -m tests.async_stub` after changing a signature or a docstring of the public classes.
"""

import ast
import re
import subprocess
import sys
from pathlib import Path

API = Path(__file__).parent.parent / "api"
STUB = API / "aio" / "__init__.pyi"
SOURCES = ("aio/classes.py", "view.py", "space.py", "store.py")
HEADING = """\
# Written by `python -m tests.async_stub`. Edit the blocking classes, or `classes.py`.
from mnemolog.api.space import Facts
from mnemolog.api.view import When
from sqlalchemy.orm import Session
"""
TYPE_VARIABLES = [f'{name} = TypeVar("{name}")' for name in ("_State", "_Value")]
SPECIAL = ("__init__", "__aenter__", "__aexit__")
AWAITED_RESULTS = {"as_of": "AsyncSpaceView", "export": "AsyncIterator[dict[str, Any]]"}
NOT_COPIED = re.compile(r"\n +(Returns|Raises|Example):\n.*", re.DOTALL)
"""An editor shows what a call does and what it takes. The rest is with the blocking method."""


def source():
    """The stub, before ruff lays it out and drops the imports that it does not use."""
    nodes = [node for name in SOURCES for node in ast.parse((API / name).read_text()).body]
    classes = {node.name: node for node in nodes if isinstance(node, ast.ClassDef)}
    imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    lines = [HEADING, *map(ast.unparse, imports), *TYPE_VARIABLES]
    for name, awaited in classes.items():
        if name.startswith("Async"):
            blocking = classes.get(name.removeprefix("Async"))
            lines.append(ast.unparse(declaration(awaited, blocking)))
    return "\n".join(lines)


def declaration(awaited, blocking):
    methods = {name: each for name, each in methods_of(awaited).items() if name != "__init__"}
    for name, method in methods_of(blocking).items():
        if name == "__init__" and blocking.name == "MemoryStore":
            methods = {name: method, **methods}
        elif not name.startswith("_") and not method.decorator_list and name not in methods:
            methods[name] = twin(method)
    for method in methods.values():
        text = NOT_COPIED.sub("", ast.get_docstring(method, clean=False) or "")
        text = text.rstrip() + "\n        " if "\n" in text.rstrip() else text.rstrip()
        method.body = [ast.Expr(ast.Constant(text or ...))]
    awaited.body = [awaited.body[0], *methods.values()]
    awaited.decorator_list = []
    return awaited


def methods_of(cls):
    found = {}
    for node in cls.body if cls else ():
        is_method = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        if is_method and (node.name in SPECIAL or not node.name.startswith("_")):
            found[node.name] = node
    return found


def twin(method):
    if method.name in AWAITED_RESULTS:
        method.returns = ast.parse(AWAITED_RESULTS[method.name], mode="eval").body
    # What is read with `async for` is not awaited first.
    return method if method.name == "export" else ast.AsyncFunctionDef(**vars(method))


if __name__ == "__main__":
    STUB.write_text(source())
    ruff = [sys.executable, "-m", "ruff"]
    subprocess.run([*ruff, "check", "-q", "--fix-only", "--unsafe-fixes", STUB], check=True)
    subprocess.run([*ruff, "format", "-q", STUB], check=True)
