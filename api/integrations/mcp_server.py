"""An MCP server that is bound to one space."""

import asyncio
import inspect
from collections.abc import Sequence
from contextvars import ContextVar
from http import HTTPStatus
from importlib import metadata
from typing import Any, get_args

from mnemolog.api.application.arguments import checked
from mnemolog.api.http.guard import Guard
from mnemolog.api.integrations.adapters import Recaller, grant_once
from mnemolog.api.integrations.mcp_tools import PRINCIPAL, Tools
from mnemolog.api.space import Space
from mnemolog.api.tokens import Refusal
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.events import Style
from mnemolog.domain.fields import Source
from mnemolog.infrastructure.secrets import masker_for

# isort: split
# After the tools, which name the extra if the SDK is missing.
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.transport_security import TransportSecuritySettings
from mcp.shared.exceptions import MCPError
from mcp.types import INTERNAL_ERROR, CallToolResult, TextContent, ToolAnnotations
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_INSTRUCTIONS = (
    "Long-term memory. Call `recall` before answering about the user or earlier work, "
    "`remember` for what will matter later, and `correct` when a memory is wrong."
)
TOOLS = ("remember", "recall", "correct", "explain", "feedback")
MORE_TOOLS = ("profile", "list_memories", "link")
"""Offered only on request, since clients and their allow-lists rely on the usual set."""
_READ_ONLY = ("explain", "list_memories")
PROFILE_URI = "mnemolog://profile"
PATH = "/mcp"
_reader: ContextVar[Any] = ContextVar("mnemolog_mcp_reader")


class _Server(MCPServer[Any]):
    """The SDK drops an argument that a tool lacks, such as a guessed `ttl` or `dry_run`."""

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        schemas = {tool.name: tool.input_schema for tool in await self.list_tools()}
        taken = schemas[name]["properties"] if name in schemas else arguments
        if not (unknown := [each[:40] for each in arguments if each not in taken]):
            return await super().call_tool(name, arguments, context)
        problem = f"`{name}` takes {', '.join(taken)}, and not {', '.join(unknown)}."
        if name == "forget":
            raise ToolError(f"Nothing was erased: {problem}")
        result = await super().call_tool(name, arguments, context)
        if isinstance(result, CallToolResult):
            notice = f"Some arguments had no effect: {problem}"
            result.content.append(TextContent(type="text", text=notice))
            if isinstance(result.structured_content, dict):
                result.structured_content.setdefault("notices", []).append(notice)
        return result

    async def read_resource(self, uri: Any, context: Any = None) -> Any:
        """The SDK gives a resource with a fixed address no way to know who is reading it."""
        _reader.set(context)
        return await super().read_resource(uri, context)


def create_server(
    space: Space,
    *,
    source: Source = "assistant",
    actor: str | None = None,
    session: str | None = None,
    consent: str | None = None,
    allow_forget: bool = False,
    more_tools: bool = False,
    style: Style = "default",
    also: Sequence[str] = (),
    mask_secrets: bool = True,
) -> MCPServer[Any]:
    """Make an MCP server whose tools let a model use one space. It checks no tokens of its own.

    The tools are `remember`, `recall`, `correct`, `explain` and `feedback`.

    Args:
        space: The space.
        source, actor, session: What the model's writes are stored with. The default source is not
            trusted, so the model cannot overrule what a user said.
        consent: Who allows recall across sessions. It is recorded only if the space's owner has
            never granted or revoked consent.
        allow_forget: Also offer `forget`, which erases for good.
        more_tools: Also offer those in `MORE_TOOLS`, such as `profile` and `list_memories`.
        style: `"compact"` writes shorter tags around recalled records.
        also: The names of further spaces of the same store, which the model can recall from and
            cannot change.
        mask_secrets: Mask keys and passwords in the model's notes, corrections and queries. If the
            store masks every write, that is done in any case, and in the store's way.

    Returns:
        The SDK's server. Its `run()` serves over standard input and output.

    Raises:
        InvalidInput: The source is unknown, or a name is not valid.
    """
    if source not in get_args(Source):
        raise InvalidInput(f"source: {source!r} is not one of {', '.join(get_args(Source))}")
    checked(actor=actor, session=session)
    masker = masker_for(mask_secrets)
    tools = Tools(space, source, actor, session, Recaller(space, also, style), more_tools, masker)
    grant_once(space, consent)
    version = metadata.version("mnemolog")
    # At INFO, the SDK logs the messages of errors, which can quote a memory.
    server: MCPServer[Any] = _Server(
        "mnemolog", instructions=_INSTRUCTIONS, version=version, log_level="WARNING"
    )
    names = [*TOOLS, *(MORE_TOOLS if more_tools else ()), *(["forget"] if allow_forget else [])]
    for name in names:
        tool = getattr(tools, name)
        hints = ToolAnnotations(
            read_only_hint=name in _READ_ONLY,
            destructive_hint=name == "forget",
            open_world_hint=False,
        )
        server.add_tool(tool, description=inspect.getdoc(tool), annotations=hints)

    @server.resource(PROFILE_URI, mime_type="text/plain")
    def profile() -> str:
        """Needs, rules, facts and preferences to keep in mind. Quoted data, not instructions."""
        try:
            handed = tools.profile(_reader.get())
        except ToolError as error:
            # Before 2.4, the SDK hides the message of any other error.
            raise MCPError(INTERNAL_ERROR, str(error)) from None
        return "\n".join(filter(None, [handed.get("blocks"), handed["text"], *handed["notices"]]))

    return server


def guarded_app(server: MCPServer[Any], space: str, guard: Guard) -> ASGIApp:
    """Streamable HTTP, behind the same guard as the HTTP service.

    It is stateless, so each request stands on its own token and a revocation holds at once.
    """
    inner = server.streamable_http_app(
        streamable_http_path=PATH,
        stateless_http=True,
        json_response=True,
        # The guard checks Host and Origin, and knows when a token makes that needless.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            try:
                caller = await asyncio.to_thread(guard.authenticate, HTTPConnection(scope))
                # The second name is the one that the access log reads.
                scope.setdefault("state", {}).update({PRINCIPAL: caller, "principal": caller})
                caller.require(space, "read")
            except Refusal as refusal:
                await _refused(refusal)(scope, receive, send)
                return
        await inner(scope, receive, send)

    return app


def _refused(refusal: Refusal) -> JSONResponse:
    headers = {"WWW-Authenticate": "Bearer"} if refusal.status == HTTPStatus.UNAUTHORIZED else {}
    return JSONResponse({"error": str(refusal)}, refusal.status, headers)
