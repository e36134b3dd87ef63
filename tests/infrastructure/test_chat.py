import pytest

from mnemolog import ChatModel, InvalidInput, ModelError
from mnemolog.infrastructure.models.chat import KEY_VARIABLE, MODEL_VARIABLE, URL_VARIABLE
from tests.fake_provider import FakeProvider, Reply, Request, completion

SCHEMA = {"type": "object", "required": ["colour"]}


@pytest.fixture(autouse=True)
def no_model_settings(monkeypatch):
    for variable in (MODEL_VARIABLE, URL_VARIABLE, KEY_VARIABLE):
        monkeypatch.delenv(variable, raising=False)


def format_of(request: Request) -> str | None:
    return request.body.get("response_format", {}).get("type")


def test_it_asks_for_json_by_schema_and_keeps_material_apart_from_instructions():
    with FakeProvider(completion('{"colour": "teal"}')) as provider:
        answer = ChatModel("small", base_url=provider.url).complete("Name it.", "a folder", SCHEMA)
    (request,) = provider.requests
    system, user = request.body["messages"]
    assert answer == '{"colour": "teal"}'
    assert (request.path, request.body["model"]) == ("/v1/chat/completions", "small")
    assert request.body["response_format"]["json_schema"]["schema"] == SCHEMA
    assert system["content"].startswith("Name it.")
    assert user == {"role": "user", "content": "a folder"}


def test_settings_come_from_the_environment_unless_given(monkeypatch):
    with FakeProvider(completion("{}")) as provider:
        monkeypatch.setenv(MODEL_VARIABLE, "small")
        monkeypatch.setenv(URL_VARIABLE, provider.url)
        monkeypatch.setenv(KEY_VARIABLE, "first")
        ChatModel().complete("", "", SCHEMA)
        ChatModel("large", api_key="second").complete("", "", SCHEMA)
    sent = [(one.body["model"], one.headers["authorization"]) for one in provider.requests]
    assert sent == [("small", "Bearer first"), ("large", "Bearer second")]


def test_there_is_no_default_host_or_model():
    with pytest.raises(InvalidInput, match="pass base_url or set MNEMOLOG_MODEL_URL"):
        ChatModel("small")
    with pytest.raises(InvalidInput, match=r"pass model or set MNEMOLOG_MODEL$"):
        ChatModel(base_url="http://localhost/v1")


@pytest.mark.parametrize("accepted", ["json_object", None])
def test_a_server_that_refuses_schemas_is_asked_more_plainly_from_then_on(accepted):
    def server(request: Request) -> Reply:
        return completion("{}") if format_of(request) == accepted else Reply(status=400)

    with FakeProvider(server) as provider:
        model = ChatModel("small", base_url=provider.url)
        model.complete("", "", SCHEMA)
        provider.requests.clear()
        assert model.complete("", "", SCHEMA) == "{}"
    (request,) = provider.requests
    assert '"required":["colour"]' in request.body["messages"][0]["content"]


def test_a_model_that_refuses_a_temperature_still_gets_the_schema():
    def server(request: Request) -> Reply:
        return Reply(status=400) if "temperature" in request.body else completion("{}")

    with FakeProvider(server) as provider:
        ChatModel("small", base_url=provider.url).complete("", "", SCHEMA)
    assert format_of(provider.requests[-1]) == "json_schema"


def test_one_refused_prompt_does_not_cost_later_ones_their_schema():
    def server(request: Request) -> Reply:
        too_long = request.body["messages"][1]["content"] == "long"
        return Reply(status=400) if too_long else completion("{}")

    with FakeProvider(server) as provider:
        model = ChatModel("small", base_url=provider.url)
        with pytest.raises(ModelError, match="fits its context"):
            model.complete("", "long", SCHEMA)
        model.complete("", "short", SCHEMA)
    assert format_of(provider.requests[-1]) == "json_schema"


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (completion('{"private', finish_reason="length"), "cut off"),
        (Reply({"choices": [{"message": {"content": None, "refusal": "private"}}]}), "no answer"),
        (Reply({"choices": []}), "not a chat completion"),
        (Reply({"error": "private"}), "not a chat completion"),
        (Reply({"error": "private"}, status=401), "check the API key"),
    ],
)
def test_an_unusable_answer_is_an_error_without_its_content(reply, message):
    with FakeProvider(reply) as provider, pytest.raises(ModelError, match=message) as caught:
        ChatModel("small", base_url=provider.url).complete("", "", SCHEMA)
    assert "private" not in str(caught.value)
    assert caught.value.__context__ is None
    assert len(provider.requests) == 1


def answer_with(finish_reason="stop", usage=None, **message) -> Reply:
    choice = {"message": message, "finish_reason": finish_reason}
    return Reply({"choices": [choice], "usage": usage})


def test_a_model_that_needs_max_completion_tokens_gets_the_cap_under_that_name():
    def server(request: Request) -> Reply:
        return Reply(status=400) if "max_tokens" in request.body else completion("{}")

    with FakeProvider(server) as provider:
        ChatModel("o", base_url=provider.url, max_tokens=5000).complete("", "", SCHEMA)
    assert provider.requests[-1].body["max_completion_tokens"] == 5000


@pytest.mark.parametrize(
    "cut_off",
    [
        answer_with("length", content=None, reasoning_content="Hm"),
        answer_with("length", content="<think>Hm"),
        answer_with("length", {"completion_tokens_details": {"reasoning_tokens": 9}}, content="{"),
    ],
)
def test_a_model_that_spends_the_cap_on_thinking_gets_room_unless_the_cap_was_chosen(cut_off):
    def server(request: Request) -> Reply:
        return completion("{}") if request.body["max_tokens"] > 2048 else cut_off

    with FakeProvider(server) as provider:
        model = ChatModel("r", base_url=provider.url)
        assert [model.complete("", "", SCHEMA), model.complete("", "", SCHEMA)] == ["{}", "{}"]
        with pytest.raises(ModelError, match="cut off"):
            ChatModel("r", base_url=provider.url, max_tokens=2048).complete("", "", SCHEMA)
    assert [each.body["max_tokens"] for each in provider.requests] == [2048, 16384, 16384, 2048]


THINKING = {"type": "thinking", "thinking": [{"type": "text", "text": "Maybe {red}."}]}


@pytest.mark.parametrize(
    "content",
    [
        [THINKING, {"type": "text", "text": '{"a": "</think>"}'}],
        'Maybe {red}.</think>{"a": "</think>"}',
    ],
)
def test_the_answer_is_read_from_behind_the_thinking(content):
    with FakeProvider(answer_with(content=content)) as provider:
        answer = ChatModel("r", base_url=provider.url).complete("", "", SCHEMA)
    assert answer == '{"a": "</think>"}'


def test_a_prompt_that_fits_only_without_a_cap_is_refused_and_costs_no_schema_or_connection():
    def vllm(request: Request) -> Reply:
        cap = request.body.get("max_tokens") or request.body.get("max_completion_tokens") or 0
        fits = len(request.body["messages"][1]["content"]) + cap <= 4096
        return completion("{}") if fits else Reply({"object": "error"}, status=400)

    with FakeProvider(vllm) as provider:
        model = ChatModel("small", base_url=provider.url)
        with pytest.raises(ModelError, match="fits its context"):
            model.complete("", "x" * 3000, SCHEMA)
        assert model.complete("", "x" * 1500, SCHEMA) == "{}"
    assert [format_of(each) for each in provider.requests] == ["json_schema"] * 3
    assert provider.connections == 1
