import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from mnemolog.domain.errors import EmbedderError
from mnemolog.infrastructure.embedders import OpenAIEmbedder, embedder_named, remote


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers["Authorization"], body))
        rows = [{"index": at, "embedding": [len(t), 1]} for at, t in enumerate(body["input"])]
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(json.dumps(self.server.answer or {"data": rows[::-1]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", remote.URL_VARIABLE, remote.KEY_VARIABLE):
        monkeypatch.delenv(name, raising=False)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.status, server.answer = [], 200, None
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_vectors_come_back_in_the_order_of_the_texts_across_batches(server):
    embedder = OpenAIEmbedder("small", base_url=server.url, api_key="k")
    assert embedder.embed(["x" * n for n in range(1, 41)]).tolist() == [
        [n, 1] for n in range(1, 41)
    ]
    sent = [(path, key, body["model"], len(body["input"])) for path, key, body in server.seen]
    assert sent == [("/v1/embeddings", "Bearer k", "small", size) for size in (32, 8)]


def test_texts_that_the_protocol_refuses_are_made_sendable(server):
    OpenAIEmbedder("small", base_url=server.url).embed(["", "a\ud800"])
    assert server.seen[0][2]["input"] == [" ", "a?"]


def test_the_openai_key_goes_only_to_the_openai_url(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    OpenAIEmbedder("small", base_url=server.url).embed(["a"])
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    embedder_named("openai:small").embed(["a"])
    assert [key for _, key, _ in server.seen] == [None, "Bearer secret"]


def test_nothing_is_sent_to_openai_without_a_key(server, monkeypatch):
    monkeypatch.setattr(remote, "OPENAI_URL", server.url)
    with pytest.raises(EmbedderError, match="OPENAI_API_KEY"):
        OpenAIEmbedder("small").embed(["a"])
    assert server.seen == []


def test_a_refusal_is_an_embedder_error(server):
    server.status = 401
    with pytest.raises(EmbedderError, match="401"):
        OpenAIEmbedder("small", base_url=server.url).embed(["a"])


@pytest.mark.parametrize(
    "data",
    [None, [], ["x"], [{"embedding": "AAAA"}], [{"embedding": []}], [{"embedding": [None]}]],
)
def test_an_answer_without_a_vector_for_each_text_is_refused(server, data):
    server.answer = {"data": data}
    with pytest.raises(EmbedderError, match="one vector for each"):
        OpenAIEmbedder("small", base_url=server.url).embed(["a"])
