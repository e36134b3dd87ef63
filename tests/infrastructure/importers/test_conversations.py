import io
import json
import zipfile
from datetime import timedelta

import pytest

from mnemolog import InvalidInput

NOON = 1_700_000_000


def node(parent, role, text, at=None, name=None, **message):
    content = {"content_type": "multimodal_text", "parts": [{"asset_pointer": "file"}, text]}
    author = {"role": role, "name": name}
    return {
        "parent": parent,
        "message": {"author": author, "content": content, "create_time": at, **message},
    }


def conversation(**changes):
    mapping = {
        "root": {"parent": None, "message": None},
        "prompt": node("root", "system", "Be kind"),
        "ask": node("prompt", "user", "Weather?"),
        "dead": node("ask", "assistant", "No idea", NOON + 1),
        "call": node("ask", "assistant", "search()", NOON + 2, recipient="browser"),
        "page": node("call", "tool", "Sunny", NOON + 3, name="browser"),
        "reply": node("page", "assistant", "It is sunny"),
    }
    return {"id": "c1", "create_time": NOON, "current_node": "reply", "mapping": mapping} | changes


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_chatgpt_follows_the_live_branch_and_reports_the_rest(load):
    reading = load("conversations.json", json.dumps([conversation()]))
    assert reading.texts == ["Weather?", "Sunny", "It is sunny"]
    assert reading.field("source") == ["user", "web_search", "assistant"]
    assert reading.refs[0] == "chatgpt:c1:ask"
    assert set(reading.field("session")) == {"c1"}
    assert [at.timestamp() - NOON for at in reading.field("at")] == [0, 3, 3]
    assert reading.reasons == [
        "system prompt",
        "tool call",
        "edited or regenerated, so off the live branch",
    ]


def test_without_a_current_node_the_newest_branch_is_read(load):
    data = conversation(current_node=None)
    data["mapping"]["reply"]["message"]["create_time"] = NOON + 4
    reading = load("c.json", json.dumps(data))
    assert reading.texts[-1] == "It is sunny"
    assert "newest branch" in reading.notices


def test_a_conversation_with_a_loop_is_refused(load):
    data = conversation()
    data["mapping"]["root"]["parent"] = "reply"
    with pytest.raises(InvalidInput, match="loop"):
        load("c.json", json.dumps([data]))


def test_a_zip_is_read_in_all_its_parts(load):
    parts = {f"x/conversations-00{n}.json": json.dumps([conversation(id=f"c{n}")]) for n in (1, 0)}
    reading = load("export.zip", zipped({**parts, "shared_conversations.json": "[1]"}))
    assert reading.field("session") == ["c0"] * 3 + ["c1"] * 3


def test_a_zip_bomb_and_an_unrelated_zip_are_refused(load):
    with pytest.raises(InvalidInput, match="would unpack to 17 MiB"):
        load("export.zip", zipped({"conversations.json": b" " * 17 * 2**20}))
    with pytest.raises(InvalidInput, match=r"without conversations\.json"):
        load("export.zip", zipped({"photo.png": "x"}))


def test_chat_lines_keep_speaker_session_and_time(load):
    hello = {"role": "user", "name": "ann", "content": "Hi", "thread_id": 7, "timestamp": NOON}
    reading = load("c.jsonl", [{"role": "system", "content": "Be kind"}, hello])
    assert reading.reasons == ["system prompt"]
    assert (reading.field("actor"), reading.field("session")) == (["ann"], ["7"])
    assert reading.field("at")[0].timestamp() == NOON


def test_each_line_of_messages_is_a_session_that_can_grow(load):
    opening = [{"role": "user", "content": "Hi"}]
    before = load("c.jsonl", [{"messages": opening}] * 2)
    grown = [*opening, {"role": "assistant", "content": "Hello"}]
    after = load("c.jsonl", [{"messages": grown}, {"messages": opening}])
    assert len(set(before.field("session"))) == 2
    assert set(before.refs) < set(after.refs)


def test_an_unknown_role_is_named_with_its_line(load):
    with pytest.raises(InvalidInput, match=r"c\.jsonl, line 1: role is 'boss'"):
        load("c.jsonl", [{"role": "boss", "content": "Hi"}])


MEMORIES = [
    {"id": "1", "memory": "Vegan", "user_id": "ann", "run_id": "r", "metadata": {"k": 1}},
    {"id": "2", "memory": "I ski", "user_id": "bob", "role": "user", "created_at": "2024-01-01"},
]


@pytest.mark.parametrize(
    "saved", [MEMORIES, {"results": MEMORIES}, {"count": 2, "results": MEMORIES}]
)
def test_mem0_users_stay_apart_and_paraphrases_are_not_trusted(load, saved):
    reading = load("m.json", json.dumps(saved))
    assert [record.space for record in reading.records] == ["ann", "bob"]
    assert reading.field("source") == ["assistant", "user"]
    assert reading.field("metadata") == [{"mem0_id": "1", "k": 1}, {"mem0_id": "2"}]
    assert reading.field("session") == ["r", None]


def test_mem0_expiry_is_kept_and_relations_are_reported(load):
    memory = {"memory": "Away", "created_at": "2024-01-01T00:00Z", "expiration_date": "2024-01-03"}
    reading = load("m.json", json.dumps({"results": [memory], "relations": [{}]}), source="user")
    assert (reading.field("ttl"), reading.field("source")) == ([timedelta(days=3)], ["user"])
    assert reading.reasons == ["graph relations"]


def test_a_message_can_hold_its_words_under_text(load):
    assert load("c.jsonl", [{"role": "model", "text": "Hi"}]).field("source") == ["assistant"]
