"""`mnemolog mcp`."""

from typing import Annotated

from mnemolog.api.cli import output
from mnemolog.api.cli.options import SpaceOptions, option
from mnemolog.api.cli.searches import Also, BlockStyle, existing_spaces
from mnemolog.api.http.guard import LOOPBACK, guard_for
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.sources import Source

DEFAULT_PORT = 8766


def mcp(
    target: SpaceOptions,
    source: Annotated[
        Source, option(help="The source of its writes. Only user and verified are trusted.")
    ] = "assistant",
    actor: Annotated[str | None, option(metavar="NAME", help="The actor of its writes.")] = None,
    session: Annotated[
        str | None, option(metavar="NAME", help="The session of its writes and recalls.")
    ] = None,
    consent: Annotated[
        str | None,
        option(metavar="NAME", help="Who allows recall across sessions. Recorded once."),
    ] = None,
    allow_forget: Annotated[
        bool, option("--allow-forget", help="Offer the tool that erases.")
    ] = False,
    more_tools: Annotated[
        bool, option("--more-tools", help="Offer further tools, such as profile and link.")
    ] = False,
    also: Also = None,
    style: BlockStyle = "default",
    http: Annotated[bool, option("--http", help="Serve streamable HTTP, not stdio.")] = False,
    host: Annotated[str, option(help="With --http. Beyond loopback it needs a token.")] = LOOPBACK,
    port: Annotated[int, option(min=0, max=65535, help="With --http.")] = DEFAULT_PORT,
) -> None:
    """Offer one space as MCP tools: remember, recall, correct, explain and feedback."""
    from mnemolog.api.integrations.mcp_server import create_server

    if not http and (host, port) != (LOOPBACK, DEFAULT_PORT):
        raise InvalidInput("--host and --port need --http")
    with target.open(create=True) as store:
        space = target.choose(store, create=True)
        guard = guard_for(store, host) if http else None
        server = create_server(
            space,
            source=source,
            actor=actor,
            session=session,
            consent=consent,
            allow_forget=allow_forget,
            more_tools=more_tools,
            style=style,
            also=existing_spaces(target, store, also),
            mask_secrets=target.mask_secrets is not False,
        )
        if guard is None:
            server.run("stdio")
            return
        from mnemolog.api.http.server import run
        from mnemolog.api.integrations.mcp_http import PATH, guarded_app

        run(
            guarded_app(server, space.name, guard),
            host,
            port,
            on_ready=lambda url: output.notice(f"MCP is served at {url.rstrip('/')}{PATH}"),
        )
