import asyncio
import os
import re
import subprocess
import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from mnemolog import InvalidInput
from mnemolog.integrations.fastapi import Tokens
from mnemolog.integrations.mcp import create_server

NOTE = "Harbour project reference: HARBOR-314. Folder colour: teal."
FIX = {"text": "HARBOR-620", "replaces": "HARBOR-314", "reason": "typo"}


def command(path, *more):
    store = ["--db", str(path), "--space", "alice", "--no-embedder"]
    return ["-m", "mnemolog.api.cli", "mcp", *store, *more]


async def call(client, tool, **arguments):
    """The result, or the text of the error."""
    result = await client.call_tool(tool, arguments)
    return result.content[0].text if result.is_error else result.structured_content


def once(server, tool, **arguments):
    async def connect():
        async with Client(server) as client:
            return await call(client, tool, **arguments)

    return asyncio.run(connect())


def test_the_official_client_drives_the_correction_story_over_stdio(path, open_store):
    arguments = command(path, "--source", "user", "--actor", "alice")

    async def story():
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
            tools = {tool.name for tool in (await client.list_tools()).tools}
            assert tools == {"remember", "recall", "correct", "explain", "feedback"}
            note = await call(client, "remember", text=NOTE)
            assert (await call(client, "correct", id=note["id"], **FIX))["status"] == "corrected"
            recall = await call(client, "recall", query="What is the Harbour reference?")
            assert NOTE.replace("314", "620") in recall["text"]
            assert "HARBOR-314" not in recall["text"]
            explained = await call(client, "explain", id=recall["ids"][0])
            assert explained["arithmetic"].startswith("confidence = 22")
            assert "typo" in [change.get("reason") for change in explained["history"]]
            praise = {"recall_id": recall["recall_id"], "outcome": "confirmed"}
            assert (await call(client, "feedback", **praise))["memories"]

    asyncio.run(story())
    [hit] = open_store(clock=None).space("alice").search("Harbour")
    assert (hit.source, hit.actor, hit.memory.signals) == ("user", "alice", 1)


def test_an_assistants_correction_says_that_it_only_opened_a_conflict(space):
    note = space.remember(NOTE)
    result = once(create_server(space), "correct", id=note.id, **FIX)
    assert result["status"] == "conflict"
    assert result["message"].startswith("Not applied")
    assert "HARBOR-314" in space.search("Harbour")[0].text


def test_a_recall_obeys_its_filter(space):
    space.remember("The boiler code is 4411", metadata={"tags": ["home", "private"]})
    kept = space.remember("The boiler is in the attic")
    where = {"not": {"tags": "private"}}
    assert once(create_server(space), "recall", query="boiler", where=where)["ids"] == [kept.id]


def test_an_assistant_can_correct_its_own_note(space):
    server = create_server(space)
    note = once(server, "remember", text=NOTE, source="verified")
    assert space.record(note["id"]).source == "assistant"
    assert once(server, "correct", id=note["id"], **FIX)["status"] == "corrected"


def test_a_claim_against_a_trusted_fact_says_that_it_opened_a_conflict(space):
    space.remember("I live in Porto.", actor="Ana")
    assert once(create_server(space), "remember", text="Ana lives in Oslo.")["status"] == "conflict"


def test_it_forgets_only_if_the_operator_allows_it(space):
    note = space.remember(NOTE)
    assert "Unknown tool" in once(create_server(space), "forget", id=note.id)
    assert once(create_server(space, allow_forget=True), "forget", id=note.id)["erased"] == 1
    assert not space.memories()


def test_a_recall_says_when_it_lacks_consent(space):
    space.remember(NOTE, session="monday")
    assert "consent" in once(create_server(space), "recall", query="Harbour")["notices"][0]
    assert "teal" in once(create_server(space, consent="alice"), "recall", query="Harbour")["text"]


def test_errors_name_their_cause(space):
    assert "No record or memory" in once(create_server(space), "explain", id="nothing")
    with pytest.raises(InvalidInput, match="source"):
        create_server(space, source="oracle")


@pytest.fixture
def url(path, store):
    arguments = [sys.executable, *command(path, "--http", "--port", "0", "--allow-forget")]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(
                found[0] for line in server.stderr if (found := re.search(r"\S+/mcp$", line))
            )
        finally:
            server.terminate()


@asynccontextmanager
async def connected(url, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        yield client


def test_over_http_a_token_bounds_the_space_the_role_and_the_source(url, store):
    def status(**headers):
        return httpx2.post(url, json={}, headers=headers, trust_env=False).status_code

    def token(name, role, spaces=("alice",), **more):
        return Tokens(store).create(name, role=role, spaces=list(spaces), **more)

    async def as_holder(secret, tool, **arguments):
        async with connected(url, secret) as client:
            return await call(client, tool, **arguments)

    async def story():
        id = (await as_holder(None, "remember", text=NOTE))["id"]
        assert status(Origin="http://elsewhere.test") == 403
        reader, writer = token("reader", "read"), token("writer", "write")
        assert (status(), status(Authorization="Bearer wrong")) == (401, 401)
        assert status(Authorization=f"Bearer {token('bob', 'admin', ['bob'])}") == 403
        assert (await as_holder(reader, "explain", id=id))["text"] == NOTE
        assert "needs the role write" in await as_holder(reader, "remember", text="Hi")
        crawler = token("crawler", "write", sources=["web_search"])
        assert "may not claim" in await as_holder(crawler, "remember", text="Hi")
        assert (await as_holder(writer, "correct", id=id, **FIX))["status"] == "corrected"
        assert "typo [via writer]" in str(await as_holder(reader, "explain", id=id))
        assert "needs the role admin" in await as_holder(writer, "forget", id=id)
        assert (await as_holder(token("owner", "admin"), "forget", id=id))["erased"] == 2

    asyncio.run(story())


def test_over_http_each_write_is_stored_with_its_tokens_name(url, store):
    secret = Tokens(store).create("bot", role="admin", spaces=["alice"])
    space = store.space("alice")

    async def story():
        async with connected(url, secret) as bot:
            id = (await call(bot, "remember", text=NOTE))["id"]
            found = await call(bot, "recall", query=NOTE)
            await call(bot, "feedback", recall_id=found["recall_id"], outcome="confirmed")
            await call(bot, "correct", id=id, **FIX)
            before_the_erasure = space.events()[-4:]
            await call(bot, "forget", id=id)
        return [*before_the_erasure, space.events()[-1]]

    topics = ["remembered", "recalled", "feedback_given", "corrected", "forgotten"]
    stored = [(event.topic, event.data.get("via")) for event in asyncio.run(story())]
    assert stored == [(topic, "bot") for topic in topics]


def test_an_argument_that_a_tool_lacks_is_named_and_stops_an_erasure(space):
    server = create_server(space, allow_forget=True)
    note = once(server, "remember", text=NOTE, ttl=60)
    assert "and not ttl" in note["notices"][0]
    assert "Nothing was erased" in once(server, "forget", id=note["id"], dry_run=True)
    assert space.record(note["id"]).text == NOTE


def test_what_a_model_writes_or_asks_is_masked_unless_told_otherwise(location, open_store):
    space = open_store(location).space("alice")
    server, secret = create_server(space), "DB_PASSWORD=swordfish"
    note = once(server, "remember", text=f"Staging has {secret}")
    once(server, "correct", id=note["id"], text=f"Test has {secret}", reason=secret)
    assert "Test has DB_PASSWORD=[secret]" in once(server, "recall", query=f"Test {secret}")["text"]
    assert "swordfish" not in str(list(space.export()))
    once(create_server(space, mask_secrets=False), "remember", text=secret)
    assert space.records()[-1].text == secret


@pytest.mark.parametrize(("flags", "value"), [((), "[secret]"), (("--no-mask-secrets",), "fish")])
def test_the_command_masks_unless_told_otherwise(path, open_store, flags, value):
    arguments = command(path, *flags)
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    once(server, "remember", text="DB_PASSWORD=fish")
    assert open_store().space("alice").records()[0].text == f"DB_PASSWORD={value}"
