"""The five ways to make a call: Python, async, HTTP, MCP and the command line."""

import asyncio
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from http import HTTPStatus
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from benchmarks.bench import Bench
from benchmarks.stores import SPACE
from mnemolog import AsyncMemoryStore, MemoryStore

_MNEMOLOG = str(Path(sys.executable).with_name("mnemolog"))

Arguments = dict[str, Any]


class Call(NamedTuple):
    """A method of a space, and its name at each other door that has it."""

    method: str
    takes: str = ""
    """The names of its arguments. `id=other` passes the value that is called `other`."""
    route: str = ""
    command: str = ""
    tool: str = ""
    label: str = ""


Door = Callable[[Call, Arguments], object]


def mnemolog(bench: Bench, *arguments: str | Path) -> None:
    """Run the command as an installed copy would run."""
    command = [_MNEMOLOG, *arguments]
    subprocess.run(command, check=True, env=installed(bench), capture_output=True)


def installed(bench: Bench) -> dict[str, str]:
    """An install has bytecode, and an editable one may not, so the work folder keeps some."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("MNEMOLOG_")}
    bytecode = str(bench.folder("bytecode"))
    return env | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": bytecode}


@contextmanager
def python(bench: Bench, path: Path) -> Iterator[Door]:
    with MemoryStore(path) as store:

        def make(call: Call, arguments: Arguments) -> object:
            space = store.space(SPACE)
            if call.method == "diff":
                return space.diff(space.as_of(arguments["since"]))
            result = _invoke(space, call, arguments)
            return list(result) if isinstance(result, Iterator) else result

        yield make


@contextmanager
def awaited(bench: Bench, path: Path) -> Iterator[Door]:
    with asyncio.Runner() as runner:
        store = runner.run(AsyncMemoryStore(path).__aenter__())

        async def make(call: Call, arguments: Arguments) -> object:
            space = store.space(SPACE)
            if call.method == "diff":
                return await space.diff(await space.as_of(arguments["since"]))
            result = _invoke(space, call, arguments)
            return [each async for each in result] if hasattr(result, "__aiter__") else await result

        try:
            yield lambda call, arguments: runner.run(make(call, arguments))
        finally:
            runner.run(store.close())


def _invoke(space: Any, call: Call, arguments: Arguments) -> Any:
    if call.method == "about":
        return space.about(arguments["names"])
    return getattr(space, call.method)(**arguments)


@contextmanager
def http(bench: Bench, path: Path) -> Iterator[Door]:
    command = [_MNEMOLOG, "serve", "--db", str(path), "--port", "0", "--no-access-log", "--json"]
    with subprocess.Popen(command, env=installed(bench), stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
                yield lambda call, arguments: _request(connection, call.route, arguments)
        finally:
            server.terminate()


def _request(connection: HTTPConnection, route: str, arguments: Arguments) -> None:
    verb, path = route.split()
    rest = {name: value for name, value in arguments.items() if f"{{{name}}}" not in path}
    query, body = (rest, None) if verb == "GET" else ({}, json.dumps(rest).encode())
    path = path.format(**arguments)
    target = f"/v1{path}{'&' if '?' in path else '?'}{urlencode({'space': SPACE, **query})}"
    connection.request(verb, target, body, {"Content-Type": "application/json"})
    response = connection.getresponse()
    content = response.read()
    if response.status >= HTTPStatus.BAD_REQUEST:
        raise RuntimeError(f"{route}: {content!r}")


@contextmanager
def mcp(bench: Bench, path: Path) -> Iterator[Door]:
    options = ["--db", str(path), "--source", "user", "--more-tools", "--allow-forget"]
    server = StdioServerParameters(command=_MNEMOLOG, args=["mcp", *options], env=installed(bench))
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as client,
    ):
        listed = portal.call(client.list_tools).tools
        takes = {tool.name: tool.input_schema["properties"] for tool in listed}

        def make(call: Call, arguments: Arguments) -> None:
            given = {name: value for name, value in arguments.items() if name in takes[call.tool]}
            result = portal.call(client.call_tool, call.tool, given)
            if result.is_error:
                raise RuntimeError(f"{call.tool}: {result.content}")

        yield make


@contextmanager
def command_line(bench: Bench, path: Path) -> Iterator[Door]:
    def make(call: Call, arguments: Arguments) -> None:
        words = [word.format(**arguments) for word in call.command.split()]
        mnemolog(bench, *words, "--db", path)

    yield make
