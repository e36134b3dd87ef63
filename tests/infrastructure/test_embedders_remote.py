import pytest

from mnemolog import EmbedderError, OpenAIEmbedder
from mnemolog.infrastructure.models.embedders import embedder_named, remote
from tests.fake_provider import FakeProvider, Reply


def last_first(request):
    texts = request.body["input"]
    rows = [{"index": at, "embedding": [len(text), 1]} for at, text in enumerate(texts)]
    return Reply({"data": rows[::-1]})


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", remote.URL_VARIABLE, remote.KEY_VARIABLE):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def server():
    with FakeProvider(last_first) as server:
        yield server


def test_vectors_come_back_in_the_order_of_the_texts_across_batches(server):
    embedder = OpenAIEmbedder("small", base_url=server.url, api_key="k")
    assert embedder.embed(["x" * n for n in range(1, 41)]).tolist() == [
        [n, 1] for n in range(1, 41)
    ]
    sent = [
        (each.path, each.headers["authorization"], each.body["model"], len(each.body["input"]))
        for each in server.requests
    ]
    assert sent == [("/v1/embeddings", "Bearer k", "small", size) for size in (32, 8)]


def test_texts_that_the_protocol_refuses_are_made_sendable(server):
    OpenAIEmbedder("small", base_url=server.url).embed(["", "a\ud800"])
    assert server.requests[0].body["input"] == [" ", "a?"]


def test_the_openai_key_goes_only_to_the_openai_url(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    OpenAIEmbedder("small", base_url=server.url).embed(["a"])
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    embedder_named("openai:small").embed(["a"])
    assert [each.headers.get("authorization") for each in server.requests] == [
        None,
        "Bearer secret",
    ]


def test_nothing_is_sent_to_openai_without_a_key(server, monkeypatch):
    monkeypatch.setattr(remote, "OPENAI_URL", server.url)
    with pytest.raises(EmbedderError, match="OPENAI_API_KEY"):
        OpenAIEmbedder("small").embed(["a"])
    assert server.requests == []


def test_a_refusal_is_an_embedder_error():
    with FakeProvider(Reply(status=401)) as server, pytest.raises(EmbedderError, match="401"):
        OpenAIEmbedder("small", base_url=server.url).embed(["a"])


@pytest.mark.parametrize(
    "data",
    [None, [], ["x"], [{"embedding": "AAAA"}], [{"embedding": []}], [{"embedding": [None]}]],
)
def test_an_answer_without_a_vector_for_each_text_is_refused(data):
    with (
        FakeProvider(Reply({"data": data})) as server,
        pytest.raises(EmbedderError, match="one vector for each"),
    ):
        OpenAIEmbedder("small", base_url=server.url).embed(["a"])


def test_batches_shrink_to_what_the_server_takes_and_stay_so():
    def takes_ten(request):
        return last_first(request) if len(request.body["input"]) <= 10 else Reply(status=400)

    texts = ["x" * n for n in range(1, 41)]
    with FakeProvider(takes_ten) as server:
        embedder = OpenAIEmbedder("small", base_url=server.url)
        assert embedder.embed(texts)[:, 0].tolist() == list(range(1, 41))
        server.requests.clear()
        embedder.embed(texts)
    assert [len(each.body["input"]) for each in server.requests] == [8] * 5


def test_one_refused_text_does_not_shrink_later_batches():
    def server(request):
        return Reply(status=400) if "bad" in request.body["input"] else last_first(request)

    with FakeProvider(server) as provider:
        embedder = OpenAIEmbedder("small", base_url=provider.url)
        with pytest.raises(EmbedderError, match="400"):
            embedder.embed(["a", "b", "c", "bad"])
        embedder.embed(["a"] * 32)
    assert len(provider.requests[-1].body["input"]) == 32


def test_a_server_that_refuses_encoding_format_is_asked_without_it():
    def server(request):
        return Reply(status=422) if "encoding_format" in request.body else last_first(request)

    with FakeProvider(server) as provider:
        vectors = OpenAIEmbedder("small", base_url=provider.url).embed(["a"] * 40)
    assert vectors.shape == (40, 2)
    assert [len(each.body["input"]) for each in provider.requests] == [32, 32, 8]
