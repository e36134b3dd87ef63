"""Over HTTP, the profile and further spaces are bounded by the token."""

import asyncio
import re
import subprocess
import sys

import pytest
from mcp import MCPError

from mnemolog.integrations.fastapi import Tokens
from tests.api.integrations.test_mcp import call, command, connected

PROFILE = "mnemolog://profile"


@pytest.fixture
def url(path, store):
    store.space("team").remember("Never deploy on Fridays", pinned=True)
    options = ["--http", "--port", "0", "--also", "team", "--more-tools", "--style", "compact"]
    arguments = [sys.executable, *command(path, *options)]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as server:
        try:
            addresses = (re.search(r"\S+/mcp$", line) for line in server.stderr)
            yield next(filter(None, addresses))[0]
        finally:
            server.terminate()


def test_the_token_must_reach_every_space_for_the_tools_and_the_resource(url, store):
    def holder(name, role, *spaces):
        return connected(url, Tokens(store).create(name, role=role, spaces=list(spaces)))

    async def story():
        async with holder("own", "write", "alice") as client:
            assert "no access" in await call(client, "recall", query="deploy")
            assert "no access" in await call(client, "list_memories", space="team")
            with pytest.raises(MCPError, match="no access"):
                await client.read_resource(PROFILE)
        async with holder("reader", "read", "alice", "team") as client:
            with pytest.raises(MCPError, match="needs the role write"):
                await client.read_resource(PROFILE)
        assert store.space("team").position == 1
        async with holder("both", "write", "alice", "team") as client:
            assert "on Fridays›" in (await client.read_resource(PROFILE)).contents[0].text

    asyncio.run(story())
