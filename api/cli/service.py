"""The commands that serve a store, and its tokens."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Annotated, cast
from urllib.parse import urlencode

import typer

from mnemolog.api.cli import output
from mnemolog.api.cli.frame import with_groups
from mnemolog.api.cli.options import (
    Json,
    ModelOptions,
    SpaceOptions,
    StoreOptions,
    interval,
    option,
)
from mnemolog.api.cli.searches import Also, BlockStyle, existing_spaces
from mnemolog.api.http.guard import BODY_BYTES, LOOPBACK, guard_for
from mnemolog.api.tokens import SOURCES, USUAL_SOURCES, Role, Token, Tokens
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.fields import Source
from mnemolog.infrastructure.database.connections import Database

if TYPE_CHECKING:
    from fastapi import FastAPI

DEFAULT_PORT = 8420
_MOST_WORKERS = 256
token = typer.Typer(help="Create, list and revoke the service's tokens.", no_args_is_help=False)
_TokenName = Annotated[str, typer.Argument(help="Who holds it. History and logs show this name.")]


def serve(
    target: StoreOptions,
    model: ModelOptions,
    host: Annotated[str, option(help="Any address but loopback needs tokens.")] = LOOPBACK,
    port: Annotated[int, option(min=0, max=65535, help="0 takes a free one.")] = DEFAULT_PORT,
    read_only: Annotated[bool, option("--read-only", help="Refuse every write.")] = False,
    atlas: Annotated[bool, option(help="Serve Atlas at /atlas.")] = True,
    access_log: Annotated[bool, option(help="Log each request's route to stderr.")] = True,
    max_body_bytes: Annotated[int, option(min=1, help="The largest body.")] = BODY_BYTES,
    workers: Annotated[int, option(min=1, max=_MOST_WORKERS, help="How many processes serve.")] = 1,
    as_json: Json = False,
) -> None:
    """Run the HTTP service."""
    from mnemolog.api.http import server

    def announce(url: str) -> None:
        who = "holders of a token" if needs_token else "this machine only"
        sentence = f"Serving {url} to {who}. The API is described at /openapi.json."
        output.streamed({"url": url, "needs_token": needs_token}, sentence, as_json)

    open_app = partial(_open_app, target, model, host, read_only, atlas, max_body_bytes)
    # With workers too: the tables are then made once, and a mistake is reported once.
    with open_app() as app:
        needs_token = app.state.service.guard.needs_token
        if workers == 1:
            server.run(app, host, port, on_ready=announce, access_log=access_log)
            return
    with closing(Database(target.db, read_only=read_only, lock_timeout=30)) as database:
        if database.shared_url is None:
            raise InvalidInput(
                "--workers: each would have an in-memory store of its own. "
                "Give --db a file or a PostgreSQL URL."
            )
    from mnemolog.api.http.workers import run

    run(open_app, workers, host, port, on_ready=announce, access_log=access_log)


@contextmanager
def _open_app(
    target: StoreOptions,
    model: ModelOptions,
    host: str,
    read_only: bool,
    atlas: bool,
    max_body_bytes: int,
) -> Iterator["FastAPI"]:
    from mnemolog.api.service import create_app

    with target.open(create=True, read_only=read_only, model=model.model()) as store:
        needs_token = guard_for(store, host).needs_token
        yield create_app(
            store, require_token=needs_token, atlas=atlas, max_body_bytes=max_body_bytes
        )


@token.command()
@with_groups
def create(
    name: _TokenName,
    target: StoreOptions,
    spaces: Annotated[
        list[str] | None,
        option("--space", metavar="NAME", help="A space, or a prefix: 'acme/*'. Repeatable."),
    ] = None,
    all_spaces: Annotated[bool, option("--all-spaces", help="Reach every space.")] = False,
    role: Annotated[Role, option(help="Each role includes those before it.")] = "write",
    sources: Annotated[
        list[str] | None,
        option(
            "--source",
            metavar="SOURCE",
            help="A source it may claim, or all, or none. Repeatable. Default: all but verified.",
        ),
    ] = None,
    consent: Annotated[
        bool, option("--consent", help="It may grant and revoke consent, whatever its role.")
    ] = False,
    ttl: Annotated[
        str | None, option("--ttl", metavar="DURATION", help="It expires after this, such as 30d.")
    ] = None,
    expires: Annotated[
        str | None, option("--expires", metavar="TIME", help="It expires then. UTC, if no zone.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Make a token, and show it once. From then on the store is served to tokens only."""
    if bool(spaces) == all_spaces:
        raise InvalidInput("Give either --space NAME, once or more, or --all-spaces")
    claimable, lifetime = _sources(sources, role), interval("--ttl", ttl)
    with target.open(create=True) as store:
        secret = Tokens(store).create(
            name,
            role=role,
            spaces=spaces or None,
            sources=claimable,
            consent=consent,
            expires=expires,
            ttl=lifetime,
        )
    if as_json:
        grant = {"role": role, "spaces": spaces or None, "sources": claimable}
        output.print_json({"name": name, "token": secret, **grant})
    else:
        output.say(secret)
        output.notice("Keep this token now. Only a hash of it is stored.")


@token.command("list")
@with_groups
def list_tokens(target: StoreOptions, as_json: Json = False) -> None:
    """List the tokens, without their secrets."""
    with target.open(read_only=True) as store:
        tokens = Tokens(store).listed()
    if as_json:
        output.print_json(tokens)
        return
    output.table(
        ["Name", "Role", "Spaces", "Sources", "Created", "Expires", "Revoked"],
        [
            (t.name, _rights(t), _reach(t), t.sources or "none", t.created, t.expires, t.revoked)
            for t in tokens
        ],
        empty="No tokens.",
    )


@token.command()
@with_groups
def revoke(name: _TokenName, target: StoreOptions, as_json: Json = False) -> None:
    """Stop a token from working, in running servers too."""
    with target.open() as store:
        Tokens(store).revoke(name)
    output.result({"revoked": name}, f"Revoked {name}.", as_json)


def _sources(given: list[str] | None, role: Role) -> tuple[Source, ...]:
    if not given:
        return () if role == "read" else USUAL_SOURCES
    if given in (["all"], ["none"]):
        return SOURCES if given == ["all"] else ()
    if unknown := [each for each in given if each not in SOURCES]:
        choices = ", ".join(SOURCES)
        raise InvalidInput(
            f"--source: {unknown[0]!r} is not one of {choices}; or all or none alone"
        )
    return cast("tuple[Source, ...]", tuple(given))


def _rights(listed: Token) -> list[str]:
    return [listed.role, "consent"] if listed.consent else [listed.role]


def _reach(listed: Token) -> list[str]:
    if listed.spaces is None:
        return ["(all)"]
    absent = [f"({listed.absent_spaces} erased or not yet written)"] if listed.absent_spaces else []
    return [*listed.spaces, *absent]


ATLAS_PORT = 8421


def atlas(
    target: SpaceOptions,
    port: Annotated[int, option(min=0, max=65535, help="0 takes a free one.")] = ATLAS_PORT,
    as_json: Json = False,
) -> None:
    """Browse a store in a web browser. It is opened read-only, for this machine alone."""
    from mnemolog.api.atlas import create_atlas
    from mnemolog.api.http.server import run

    with target.open(read_only=True) as store:
        guard = guard_for(store)
        query = "" if target.space is None else "?" + urlencode({"space": target.names(store)[0]})

        def announce(origin: str) -> None:
            url = f"{origin}/{query}"
            sign_in = " Sign in with a token." if guard.needs_token else ""
            sentence = f"Atlas is at {url}\nIt only reads.{sign_in} Press Ctrl+C to stop."
            output.streamed({"url": url, "needs_token": guard.needs_token}, sentence, as_json)

        run(create_atlas(store, guard), LOOPBACK, port, on_ready=announce, access_log=False)


MCP_PORT = 8766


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
    port: Annotated[int, option(min=0, max=65535, help="With --http.")] = MCP_PORT,
) -> None:
    """Offer one space as MCP tools: remember, recall, correct, explain and feedback."""
    from mnemolog.api.integrations.mcp_server import PATH, create_server, guarded_app

    if not http and (host, port) != (LOOPBACK, MCP_PORT):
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

        run(
            guarded_app(server, space.name, guard),
            host,
            port,
            on_ready=lambda url: output.notice(f"MCP is served at {url.rstrip('/')}{PATH}"),
        )
