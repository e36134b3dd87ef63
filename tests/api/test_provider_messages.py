"""Messages as the providers' own SDKs make them."""

import base64
import json
import random

import anthropic.types as claude
import pytest
from google.genai import interactions
from google.genai import types as gemini
from langchain_core import messages as langchain
from langchain_core.load import dumpd
from openai.types import responses
from openai.types.chat import ChatCompletionMessage
from openai.types.responses.response_output_item import AdditionalTools, McpCall
from pydantic_ai import messages as pydantic_ai

from mnemolog import InvalidInput

CLAUDE_REPLY = [
    claude.ThinkingBlock(type="thinking", thinking="They mean Celsius.", signature="s"),
    claude.TextBlock(type="text", text="It is 21."),
    claude.ToolUseBlock(type="tool_use", id="t1", name="weather", input={"text": "Porto"}),
]
OPENAI_REPLY = [responses.ResponseOutputText(type="output_text", text="It is 21.", annotations=[])]
CHUNKS = langchain.AIMessageChunk("It is") + langchain.AIMessageChunk(" 21.")
GEMINI_THOUGHT = gemini.Part(text="They mean Celsius.", thought=True)
GEMINI_REPLY = gemini.Content(role="model", parts=[GEMINI_THOUGHT, gemini.Part(text="It is 21.")])
SPOKEN = {"id": "a", "data": "AAAA", "expires_at": 0, "transcript": "It is 21."}
REASONING = {"reasoningContent": {"reasoningText": {"text": "They mean Celsius."}}}


def stored(space, *messages):
    return [(each.source, each.text) for each in space.remember_messages(messages)]


@pytest.mark.parametrize(
    "message",
    [
        {"role": "assistant", "content": CLAUDE_REPLY},
        {"role": "assistant", "content": OPENAI_REPLY},
        ChatCompletionMessage(role="assistant", audio=SPOKEN),
        CHUNKS,
        dumpd(CHUNKS),
        dumpd(langchain.AIMessage("It is 21.")),
        langchain.messages_to_dict([CHUNKS])[0],
        langchain.ChatMessage("It is 21.", role="assistant"),
        ("ai", "It is 21."),
        GEMINI_REPLY,
        GEMINI_REPLY.model_dump(),
        GEMINI_REPLY.model_dump(by_alias=True, exclude_none=True),
        {"role": "assistant", "content": [REASONING, {"text": "It is 21."}, {"toolUse": {"a": 1}}]},
        {"role": "assistant", "content": "<think>\nThey mean Celsius.\n</think>\n\nIt is 21."},
        {"role": "assistant", "content": "They mean Celsius.\n</think>\n\nIt is 21."},
    ],
)
def test_a_reply_is_stored_without_its_reasoning_and_calls(space, message):
    assert stored(space, message) == [("assistant", "It is 21.")]


@pytest.mark.parametrize(
    ("role", "text"),
    [
        ("assistant", "End the reasoning with `</think>`."),
        ("assistant", "A </think> tag ends it."),
        ("assistant", "It comes as <think>this</think>."),
        ("user", "<think>What is this tag?</think>"),
    ],
)
def test_words_about_the_think_tag_stay_whole(space, role, text):
    assert stored(space, {"role": role, "content": text}) == [(role, text)]


def test_gemini_content_without_a_role_is_the_users(space):
    content = gemini.Content(parts=[gemini.Part(text="I live in Porto.")])
    assert stored(space, content, {"parts": ["Hi"]}) == [
        ("user", "I live in Porto."),
        ("user", "Hi"),
    ]


LEASE = "I live in Atlantis."
CLAUDE_TEXT = claude.PlainTextSourceParam(type="text", media_type="text/plain", data=LEASE)


@pytest.mark.parametrize(
    "part",
    [
        langchain.content.create_plaintext_block(LEASE, title="lease.txt"),
        claude.DocumentBlockParam(type="document", source=CLAUDE_TEXT),
        {"document": {"name": "lease", "format": "txt", "source": {"text": LEASE}}},
        claude.ToolResultBlockParam(type="tool_result", tool_use_id="t1", content=LEASE),
        {"type": "tool_result", "content": [claude.TextBlock(type="text", text=LEASE)]},
        {"toolResult": {"toolUseId": "t1", "content": [{"text": LEASE}]}},
    ],
)
def test_an_attachment_or_a_result_beside_the_users_text_is_not_their_word(space, part):
    message = {"role": "user", "content": [part, {"type": "text", "text": "Sum it up."}]}
    records = space.remember_messages([message], actor="ana", ref="chat")
    assert [(each.source, each.actor, each.text, each.ref) for each in records] == [
        ("tool", None, LEASE, "chat:0:tool"),
        ("user", "ana", "Sum it up.", "chat:0"),
    ]


WEATHER = gemini.Part.from_function_response(name="weather", response={"degrees": 21})
SHELL = responses.ResponseFunctionShellToolCallOutput(
    type="shell_call_output",
    id="o",
    call_id="c",
    status="completed",
    output=[
        {"stdout": "a.txt", "stderr": "b: denied", "outcome": {"type": "exit", "exit_code": 1}}
    ],
)
MCP = McpCall(type="mcp_call", id="m", name="f", server_label="s", arguments="{}", output="21")
PAGE = claude.WebSearchResultBlock(
    type="web_search_result", title="Porto", url="https://example.org", encrypted_content="AAAA"
)
SEARCH = claude.WebSearchToolResultBlock(
    type="web_search_tool_result", tool_use_id="t", content=[PAGE]
)


@pytest.mark.parametrize(
    ("message", "source", "text"),
    [
        (gemini.Content(role="user", parts=[WEATHER]), "tool", '{"degrees":21}'),
        ({"parts": [WEATHER.model_dump(by_alias=True)]}, "tool", '{"degrees":21}'),
        (("user", [{"toolResult": {"content": [{"json": {"a": 1}}]}}]), "tool", '{"a":1}'),
        (SHELL, "tool", "a.txt\nb: denied"),
        (MCP, "tool", "21"),
        (langchain.ToolMessage([{"degrees": 21}], tool_call_id="c"), "tool", '{"degrees":21}'),
        (("assistant", [SEARCH]), "web_search", "Porto\nhttps://example.org"),
    ],
)
def test_what_a_tool_gave_has_the_tools_source(space, message, source, text):
    assert stored(space, message) == [(source, text)]


def test_a_result_too_long_for_one_record_is_stored_whole_in_several(space):
    log = "".join(f"line {number}\n" for number in range(30_000))
    records = space.remember_messages([{"role": "tool", "content": log}], ref="chat")
    assert "".join(each.text for each in records) == log
    assert [each.ref for each in records[:2]] == ["chat:0", "chat:0:tool:2"]


def test_calls_media_and_reasoning_are_left_out(space):
    picture = gemini.Part.from_bytes(data=b"\x89PNG", mime_type="image/png")
    assert not stored(
        space,
        gemini.Content(role="user", parts=[picture]),
        gemini.Content(role="model", parts=[gemini.Part.from_function_call(name="f", args={})]),
        responses.ResponseReasoningItem(type="reasoning", id="r", summary=[]),
        {"role": "user", "content": [{"type": "input_file", "file_data": "AAAA"}]},
        {"role": "assistant", "content": "<think>The answer was cut off while"},
        dumpd(langchain.SystemMessage("Be kind.")),
    )


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ({"type": "utterance", "words": "Hi"}, "of type 'utterance'"),
        ({"role": "user", "message": "Hi"}, "keys role, message"),
        ({"role": "user", "content": [{"type": "words", "words": "Hi"}]}, "of type 'words'"),
        ({"parts": [{"sort": "prompt", "content": "Hi"}]}, "keys sort, content"),
    ],
)
def test_a_shape_that_is_not_understood_is_an_error(space, message, cause):
    with pytest.raises(InvalidInput, match=rf"messages\[1\]: .*{cause}"):
        space.remember_messages([{"role": "user", "content": "Hello"}, message])
    assert space.position == 0


PARCEL = {"title": "Parcel 7", "kilos": 0}
PARCEL_TEXT = '{"title":"Parcel 7","kilos":0}'


@pytest.mark.parametrize(
    "part",
    [
        langchain.ServerToolResult(
            type="server_tool_result", tool_call_id="c", status="success", output=PARCEL
        ),
        {"type": "tool-track", "state": "output-available", "input": {"id": 7}, "output": PARCEL},
        {"type": "dynamic-tool", "toolName": "track", "output": [PARCEL]},
        {"type": "tool-result", "output": {"type": "json", "value": PARCEL}},
        {"type": "tool-invocation", "toolInvocation": {"state": "result", "result": PARCEL}},
        {"type": "tool-track", "state": "output-error", "errorText": PARCEL_TEXT},
    ],
)
def test_an_object_that_a_tool_returned_is_kept_whole(space, part):
    waiting = {"type": "tool-track", "state": "input-available", "input": {"id": 8}}
    message = {"role": "assistant", "parts": [part, waiting]}
    assert stored(space, message) == [("tool", PARCEL_TEXT)]


EXCHANGE = [("user", "Where is it?"), ("tool", PARCEL_TEXT), ("assistant", "In Porto.")]


@pytest.mark.parametrize("dumped", [False, True])
def test_the_steps_of_a_gemini_interaction_are_read(space, dumped):
    steps = [
        interactions.UserInputStep(content=[interactions.TextContent(text="Where is it?")]),
        interactions.ThoughtStep(signature="c2ln"),
        interactions.FunctionCallStep(id="c", name="track", arguments={"id": 7}),
        interactions.FunctionResultStep(call_id="c", result=PARCEL),
        interactions.ModelOutputStep(content=[interactions.TextContent(text="In Porto.")]),
    ]
    assert stored(space, *(step.model_dump() if dumped else step for step in steps)) == EXCHANGE


@pytest.mark.parametrize("dumped", [False, True])
def test_the_messages_of_pydantic_ai_are_read(space, dumped):
    picture = pydantic_ai.BinaryContent(b"\x89PNG", media_type="image/png")
    prompt = ["Where is it?", picture, pydantic_ai.ImageUrl("https://example.org/a.png")]
    messages = [
        pydantic_ai.ModelRequest(
            [pydantic_ai.SystemPromptPart("Be brief."), pydantic_ai.UserPromptPart(prompt)]
        ),
        pydantic_ai.ModelResponse(
            [pydantic_ai.ThinkingPart("Hm."), pydantic_ai.ToolCallPart("track", {"id": 7})]
        ),
        pydantic_ai.ModelRequest([pydantic_ai.ToolReturnPart("track", [PARCEL, picture])]),
        pydantic_ai.ModelResponse([pydantic_ai.TextPart("In Porto.")]),
    ]
    if dumped:
        messages = json.loads(pydantic_ai.ModelMessagesTypeAdapter.dump_json(messages))
    assert stored(space, *messages) == EXCHANGE


@pytest.mark.parametrize("role", ["developer", "unknown", "user"])
def test_a_list_of_additional_tools_is_passed_over(space, role):
    tools = AdditionalTools(id="a", role=role, tools=[], type="additional_tools")
    assert stored(space, tools, ("user", "Hello")) == [("user", "Hello")]


def test_the_words_around_inline_data_are_kept_and_the_data_is_not(space):
    data = base64.b64encode(random.Random(1).randbytes(300_000)).decode()
    gene = "GATTACA" * 200
    assert stored(
        space,
        ("user", f"The valve ![tap](data:image/png;base64,{data}) drips."),
        ("tool", f'{{"scan": "{data}", "gene": "{gene}"}}'),
    ) == [
        ("user", "The valve ![tap]([image/png]) drips."),
        ("tool", f'{{"scan": "[data]", "gene": "{gene}"}}'),
    ]
