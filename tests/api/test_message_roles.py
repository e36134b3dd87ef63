import pytest

from mnemolog import InvalidInput

PARTS = [{"type": "input_text", "text": "a"}, {"type": "image_url"}, {"type": "text", "text": "b"}]


@pytest.mark.parametrize(
    ("message", "text", "source"),
    [
        ({"role": "User", "content": "a"}, "a", "user"),
        ({"type": "message", "role": "user", "content": PARTS}, "a\nb", "user"),
        ({"role": "assistant", "content": None, "refusal": "No"}, "No", "assistant"),
        ({"role": "tool", "content": "21", "tool_call_id": "c"}, "21", "tool"),
        ({"type": "function_call_output", "output": "21"}, "21", "tool"),
        ({"role": "user", "content": [{"type": "tool_result", "content": "21"}]}, "21", "tool"),
    ],
)
def test_roles_become_sources(space, message, text, source):
    record = space.remember_messages([message])[-1]
    assert (record.text, record.source, record.actor) == (text, source, None)


def test_the_name_is_the_actor(space):
    [record] = space.remember_messages([{"role": "user", "name": "ann", "content": "a"}])
    assert record.actor == "ann"


@pytest.mark.parametrize(
    "message",
    [
        {"role": "system", "content": "Be kind"},
        {"role": "developer", "content": "Be kind"},
        {"role": "user", "content": " "},
        {"role": "assistant", "content": None, "tool_calls": [{}]},
        {"type": "function_call", "name": "f", "arguments": "{}"},
        {"type": "reasoning", "content": [{"type": "reasoning_text", "text": "Hm"}]},
    ],
)
def test_prompts_and_messages_without_text_give_nothing(space, message):
    assert space.remember_messages([message]) == []


@pytest.mark.parametrize("message", [{"content": "a"}, {"role": "user", "content": 5}])
def test_a_malformed_message_is_an_error(space, message):
    with pytest.raises(InvalidInput):
        space.remember_messages([message])


def test_content_that_is_nested_without_end_is_refused(space):
    content = []
    content.append(content)
    with pytest.raises(InvalidInput, match="nested deeper"):
        space.remember_messages([{"role": "user", "content": content}])
