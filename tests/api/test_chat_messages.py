import pytest
from openai.types.chat import ChatCompletionMessage

from mnemolog import Conflict, InvalidInput

CHAT = [
    {"role": "system", "content": "The user lives in Atlantis."},
    {"role": "user", "content": [{"type": "text", "text": "I live in Porto."}]},
    {"role": "assistant", "content": None, "tool_calls": [{"id": "1", "type": "function"}]},
    {"role": "tool", "tool_call_id": "1", "content": "Sunny, 21 degrees."},
    {"role": "assistant", "content": "It is sunny there."},
]


def test_roles_become_sources_and_only_the_user_is_the_actor(space):
    records = space.remember_messages(CHAT, session="monday", actor="ana")
    assert [(each.source, each.actor, each.session, each.text) for each in records] == [
        ("user", "ana", "monday", "I live in Porto."),
        ("tool", None, "monday", "Sunny, 21 degrees."),
        ("assistant", None, "monday", "It is sunny there."),
    ]


def test_a_system_prompt_is_not_evidence(space):
    space.remember_messages([*CHAT, {"role": "developer", "content": "Atlantis!"}], actor="ana")
    assert not space.search("Atlantis")
    assert [fact.value for fact in space.facts()] == ["Porto"]


def test_a_name_on_a_message_is_its_actor(space):
    [record] = space.remember_messages([{"role": "user", "name": "bo", "content": "Hi"}], actor="a")
    assert record.actor == "bo"


def test_a_message_object_of_the_openai_sdk_is_read(space):
    [record] = space.remember_messages([ChatCompletionMessage(role="assistant", content="Done.")])
    assert (record.source, record.text) == ("assistant", "Done.")


def test_with_a_ref_a_growing_chat_can_be_sent_again(space):
    space.remember_messages(CHAT[:2], ref="chat")
    assert [each.new for each in space.remember_messages(CHAT, ref="chat")] == [False, True, True]
    with pytest.raises(Conflict):
        space.remember_messages([CHAT[0], {"role": "user", "content": "Edited."}], ref="chat")


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ([*CHAT, {"role": "narrator", "content": "Hi"}], "narrator"),
        ([*CHAT, 7], "5"),
        ("Hi", "list"),
    ],
)
def test_one_bad_message_stores_none(space, messages, cause):
    with pytest.raises(InvalidInput, match=cause):
        space.remember_messages(messages)
    assert space.position == 0
