"""The SDK's own compaction over our session, against a provider on loopback."""

from asyncio import create_task, run, wait_for
from contextlib import suppress

import pytest
from agents import Agent, OpenAIResponsesModel, RunConfig, Runner
from agents.memory import OpenAIResponsesCompactionSession
from openai import AsyncOpenAI

from mnemolog.integrations.openai_agents import MnemologSession
from tests.fake_provider import FakeProvider, Reply

TURNS = ["My parrot is called Quillo.", "I live in Leeds.", "I moved to Sheffield."]
SUMMARY = {"type": "compaction", "id": "cmp_1", "encrypted_content": "gAAAA"}
USAGE = {
    "input_tokens": 1,
    "output_tokens": 1,
    "total_tokens": 2,
    "input_tokens_details": {"cached_tokens": 0},
    "output_tokens_details": {"reasoning_tokens": 0},
}


def reshaped(text):
    content = [{"type": "input_text", "text": text}]
    return {"type": "message", "role": "user", "content": content}


def answer(request):
    """As the Responses API does, a compaction keeps the user's turns and sums up the rest."""
    items = request.body["input"]
    head = {"id": f"resp_{len(items)}", "created_at": 0, "usage": USAGE}
    if request.path.endswith("/compact"):
        said = [item["content"] for item in items if item.get("role") == "user"]
        kept = [reshaped(each if isinstance(each, str) else each[0]["text"]) for each in said]
        return Reply({**head, "object": "response.compaction", "output": [*kept, SUMMARY]})
    content = [{"type": "output_text", "text": "The ferry sails at noon.", "annotations": []}]
    message = {"type": "message", "id": f"msg_{len(items)}", "role": "assistant"}
    output = [{**message, "status": "completed", "content": content}]
    return Reply({**head, "object": "response", "status": "completed", "output": output})


class Wrapper:
    """A host's own session, which hides all but the SDK's four calls, and makes each a task."""

    session_settings = None

    def __init__(self, inner, failures=0):
        self.inner, self.session_id, self.failures = inner, inner.session_id, failures

    async def get_items(self, limit=None):
        return await self.inner.get_items(limit)

    async def add_items(self, items):
        if self.failures and SUMMARY in items:
            self.failures -= 1
            raise ConnectionError
        await wait_for(create_task(self.inner.add_items(items)), 60)

    async def pop_item(self):
        return await self.inner.pop_item()

    async def clear_session(self):
        await wait_for(create_task(self.inner.clear_session()), 60)


def converse(session, *, automatic=False, then=None):
    """Runs the turns, with a compaction after each one or after the last. Gives the requests."""

    async def talk(url):
        async with AsyncOpenAI(base_url=url, api_key="none", max_retries=0) as client:
            compacting = OpenAIResponsesCompactionSession(
                "s",
                session,
                client=client,
                compaction_mode="input",
                should_trigger_compaction=lambda _: automatic,
            )
            agent = Agent(name="Assistant", model=OpenAIResponsesModel("gpt-fake", client))
            config = RunConfig(tracing_disabled=True)
            for text in TURNS:
                await Runner.run(agent, text, session=compacting, run_config=config)
            if not automatic:
                with suppress(ConnectionError):
                    await compacting.run_compaction({"force": True})
            if then:
                await then(compacting)

    with FakeProvider(answer) as provider:
        run(talk(provider.url))
    return [request.path for request in provider.requests]


def on_disk(path):
    return b"".join(file.read_bytes() for file in path.parent.iterdir())


@pytest.mark.parametrize("wrap", [lambda session: session, Wrapper])
@pytest.mark.parametrize("automatic", [False, True])
def test_compaction_shortens_the_history_and_loses_no_memory(location, open_store, wrap, automatic):
    space = open_store(location).space("alice")
    note = space.remember("The boiler is in the attic.", session="s")
    session = MnemologSession(space, "s", actor="alice", consent="alice")
    paths = converse(wrap(session), automatic=automatic)
    assert paths.count("/v1/responses/compact") == (3 if automatic else 1)

    space = open_store(location).space("alice")
    assert run(MnemologSession(space, "s").get_items()) == [*map(reshaped, TURNS), SUMMARY]
    assert not any(event.erased for event in space.events())
    assert space.search("boiler", session="later")[0].record_id == note.id
    ferry = space.recall("When does the ferry sail?", session="later").text
    assert "noon" in ferry
    assert "(data)" not in ferry
    parrot = space.search("parrot", session="later")[0]
    assert len(parrot.memory.record_ids) == 1
    assert "Leeds" not in space.recall("Where do I live? Leeds?", session="later").text


def test_a_compaction_that_fails_halfway_leaves_the_history_and_the_memory(space):
    session = MnemologSession(space, "s")
    converse(Wrapper(session, failures=1))
    items = run(session.get_items())
    assert [item["content"] for item in items[::2]] == TURNS
    assert len(items) == 2 * len(TURNS)
    assert len(space.search("parrot", session="s")[0].memory.record_ids) == 1
    assert not any(event.erased for event in space.events())


@pytest.mark.parametrize("wrap", [lambda session: session, Wrapper])
def test_a_clear_empties_the_history_and_only_forget_erases(space, path, wrap):
    session = MnemologSession(space, "s")
    converse(wrap(session), then=lambda compacting: compacting.clear_session())
    assert run(session.get_items()) == []
    assert space.search("parrot", session="s")
    space.forget(session="s")
    assert space.records() == []
    assert b"Quillo" not in on_disk(path)


def test_what_is_said_after_a_clear_counts_and_what_is_put_back_does_not(location, open_store):
    space = open_store(location).space("alice")
    session = MnemologSession(space, "s", actor="alice")
    items = [{"role": "user", "content": text} for text in TURNS]
    run(session.add_items(items))
    run(session.clear_session())
    run(session.add_items(items[1:]))
    assert run(session.get_items()) == items[1:]
    assert len(space.search("Sheffield", session="s")[0].memory.record_ids) == 1
    run(session.clear_session())
    run(session.add_items([items[1]]))
    assert run(session.get_items()) == [items[1]]
    assert "Sheffield" not in space.recall("Where do I live?", session="s").text


def test_forgetting_a_turn_takes_it_out_of_the_compacted_history(space, path):
    session = MnemologSession(space, "s")
    converse(session, automatic=True)
    space.forget(space.search("parrot", session="s")[0].record_id)
    assert run(session.get_items()) == [*map(reshaped, TURNS[1:]), SUMMARY]
    assert b"Quillo" not in on_disk(path)


def test_popping_stops_at_the_compaction_and_spares_what_it_summed_up(space, path):
    session = MnemologSession(space, "s")
    converse(session)
    popped = [run(session.pop_item()) for _ in range(5)]
    assert popped == [SUMMARY, *map(reshaped, reversed(TURNS)), None]
    assert b"Quillo" not in on_disk(path)
    assert space.search("ferry", session="s")


def test_popping_a_turn_brings_back_the_value_that_it_had_replaced(location, open_store):
    space = open_store(location).space("alice")
    session = MnemologSession(space, "s", actor="alice")
    run(session.add_items([{"role": "user", "content": text} for text in TURNS]))
    run(session.pop_item())
    assert "Leeds" in space.recall("Where do I live?", session="s").text
