import asyncio
from asyncio import run

import pytest
from agents import Agent, RunConfig, Runner, Session, SessionSettings, SQLiteSession, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call

from mnemolog import InvalidInput
from mnemolog.integrations.openai_agents import MnemologSession

IMAGE = {"type": "input_image", "image_url": "data:image/png;base64," + "A" * 300_000}
ITEMS = [
    {"role": "system", "content": "The user lives in Atlantis."},
    {"role": "user", "content": [{"type": "input_text", "text": "What is this?"}, IMAGE]},
    {"type": "reasoning", "id": "r1", "summary": [], "encrypted_content": "gAAA"},
    {"type": "function_call", "call_id": "c1", "name": "look", "arguments": '{"a": 1}'},
    {"type": "function_call_output", "call_id": "c1", "output": "é\0\ud800 " + "long " * 60_000},
    {"role": "user", "content": "user"},
    {"role": "user", "content": ""},
    {"role": "user", "content": "ok"},
    {"role": "user", "content": "ok"},
]


@function_tool
def weather(city: str) -> str:
    return f"Sunny in {city}."


def talk(session, text, *steps):
    model = ScriptedModel(steps or [[assistant_message("Noted.")]])
    inject = getattr(session, "inject_recall", None)
    config = RunConfig(call_model_input_filter=inject, tracing_disabled=True)
    agent = Agent(name="Assistant", instructions="Be brief.", model=model, tools=[weather])
    run(Runner.run(agent, text, session=session, run_config=config))
    return model.last_call


def test_items_come_back_exactly_in_another_store(location, open_store):
    run(MnemologSession(open_store(location).space("alice"), "s").add_items(ITEMS))
    session = MnemologSession(open_store(location).space("alice"), "s")
    assert isinstance(session, Session)
    assert run(session.get_items()) == ITEMS
    assert [run(session.get_items(limit)) for limit in (0, 2, 99)] == [[], ITEMS[-2:], ITEMS]
    assert not session.space.search("Atlantis", session="s")
    assert [run(session.pop_item()) for _ in range(len(ITEMS) + 1)] == [*ITEMS[::-1], None]
    assert session.space.records() == []


def test_a_run_with_a_tool_leaves_the_history_that_the_sdks_own_session_has(space):
    ours, theirs = MnemologSession(space, "s", actor="alice"), SQLiteSession("s")
    for session in (ours, theirs):
        call = function_call("weather", {"city": "Porto"}, call_id="c1")
        talk(session, "How is the weather in Porto?", [call], [assistant_message("Sunny.")])
        talk(session, "Is it sunny in Porto?")
    assert run(ours.get_items()) == run(theirs.get_items())
    theirs.close()
    said = [(each.source, each.actor) for each in space.records() if "Porto" in each.text]
    assert said == [("user", "alice"), ("tool", None), ("user", "alice")]


def test_another_session_is_recalled_only_with_consent(space):
    talk(MnemologSession(space, "monday"), "My parrot is called Quillo.")
    shy = MnemologSession(space, "tuesday")
    assert len(talk(shy, "What is my parrot called?").input) == 1
    assert "consent" in shy.last_recall.notices[0]
    call = talk(MnemologSession(space, "friday", consent="alice"), "What is my parrot called?")
    recalled, question = call.input
    assert "Quillo" in recalled["content"]
    assert question["content"] not in recalled["content"]
    assert call.system_instructions == "Be brief."


def test_a_correction_reaches_the_model_and_its_delivery_can_be_confirmed(space):
    note = space.remember("Harbour project reference: HARBOR-314.")
    space.correct(note.id, "HARBOR-620", replaces="HARBOR-314", actor="bob")
    session = MnemologSession(space, "s")
    sent = talk(session, "What is the Harbour reference?").input
    assert "HARBOR-620" in str(sent)
    assert "HARBOR-314" not in str(sent)
    assert space.confirm(session.last_recall.id, {"input": sent}, model="scripted").submitted


def test_a_turn_that_left_the_window_is_recalled(space):
    session = MnemologSession(space, "s", session_settings=SessionSettings(limit=1))
    talk(session, "My parrot is called Quillo.")
    assert "Quillo" in talk(session, "What is my parrot called?").input[-2]["content"]


def test_clearing_empties_this_session_only(space):
    one, other = MnemologSession(space, "one"), MnemologSession(space, "other")
    talk(one, "My parrot is called Quillo.")
    talk(other, "The boiler is in the attic.")
    run(one.clear_session())
    assert (run(one.get_items()), len(run(other.get_items()))) == ([], 2)
    assert not any(event.erased for event in space.events())


def test_pops_at_once_each_get_another_item(space):
    session = MnemologSession(space, "s")
    run(session.add_items([{"role": "user", "content": str(n)} for n in range(4)]))

    async def pop_all():
        return await asyncio.gather(*(session.pop_item() for _ in range(4)))

    assert sorted(item["content"] for item in run(pop_all())) == list("0123")


def test_one_bad_item_stores_none(space):
    with pytest.raises(InvalidInput, match="dict"):
        run(MnemologSession(space, "s").add_items([ITEMS[-1], "Hi"]))
    assert space.position == 0


def test_a_tool_output_that_is_only_a_recall_comes_back(space):
    space.remember("My parrot is called Quillo.")
    item = {"type": "function_call_output", "call_id": "c1", "output": space.recall("parrot").text}
    session = MnemologSession(space, "s")
    run(session.add_items([item]))
    space.remember("A note of the same session is no item.", session="s")
    assert run(session.get_items()) == [item]


def test_a_large_item_that_quotes_a_recall_comes_back(space):
    space.remember("My parrot is called Quillo.")
    quoting = {"type": "input_text", "text": f"Given: {space.recall('parrot').text}"}
    items = [{"role": "user", "content": [quoting, IMAGE]}, ITEMS[-1]]
    session = MnemologSession(space, "s")
    run(session.add_items(items))
    assert run(session.get_items()) == items
    assert [run(session.pop_item()) for _ in items] == items[::-1]
    assert space.records(session="s") == []


def test_what_is_left_of_two_large_items_is_not_joined_into_one(space):
    session = MnemologSession(space, "s")
    run(session.add_items([{"type": "reasoning", "data": letter * 30_000} for letter in "ab"]))
    for record in space.records()[1:3]:
        space.forget(record.id)
    assert run(session.get_items()) == []


@pytest.mark.parametrize("end", [None, -3])
def test_erasing_a_record_takes_its_block_out_of_every_item(space, path, end):
    note = space.remember('My parrot is called "Quillo", olé.')
    block = space.recall("parrot").text[:end]

    def items(block):
        parts = [{"type": "input_text", "text": text} for text in ("Hi", f"Given: {block}")]
        return [
            {"type": "function_call_output", "call_id": "c1", "output": block},
            {"role": "system", "content": f"Be brief. {block}"},
            {"role": "user", "content": parts},
        ]

    session = MnemologSession(space, "s")
    run(session.add_items(items(block)))
    assert run(session.get_items()) == items(block)
    space.forget(note.id)
    assert run(session.get_items()) == items(f"<memory {note.id} |>")
    assert not any(b"Quillo" in file.read_bytes() for file in path.parent.iterdir())


def test_forgetting_a_turn_erases_every_record_of_its_item(location, open_store):
    space = open_store(location).space("alice")
    session = MnemologSession(space, "s")
    image = {"type": "input_image", "image_url": "data:image/png;base64," + "Zm9v" * 20_000}
    turn = {"role": "user", "content": [{"type": "input_text", "text": "My passport."}, image]}
    run(session.add_items([turn, {"role": "user", "content": [image]}]))
    before = len(space.records())
    erased = space.forget(space.search("passport", session="s")[0].record_id).records
    assert erased == before // 2 > 1
    assert run(session.get_items()) == [{"role": "user", "content": [image]}]
