import socket
import time
import traceback
from collections.abc import Callable
from email.utils import formatdate
from typing import Any

import pytest

from mnemolog import InvalidInput, ModelError
from mnemolog.infrastructure.models.endpoint import Endpoint
from tests.fake_provider import FakeProvider, Reply

KEY = "sk-very-secret"
PRIVATE = "my diagnosis"
OK = Reply({"ok": True})


def endpoint(url: str, sleep: Callable[[float], None] = lambda _: None, **options: Any) -> Endpoint:
    return Endpoint(url, KEY, sleep=sleep, **options)


def test_it_posts_json_with_the_key_under_the_base_url_and_keeps_its_query():
    with FakeProvider(OK) as provider:
        answer = endpoint(f"{provider.url}/?api-version=1").post("/embeddings", {"input": "olá"})
    (request,) = provider.requests
    assert answer == {"ok": True}
    assert (request.path, request.body) == ("/v1/embeddings?api-version=1", {"input": "olá"})
    assert request.headers["authorization"] == f"Bearer {KEY}"


def test_without_a_key_no_authorization_is_sent():
    with FakeProvider(OK) as provider:
        Endpoint(provider.url).post("x", {})
    assert "authorization" not in provider.requests[0].headers


def test_passing_faults_are_retried_after_pauses_that_double():
    pauses: list[float] = []
    faults = Reply(status=429), Reply(status=503), Reply({"ok": False}, hang_up=True)
    with FakeProvider(*faults, OK) as provider:
        assert endpoint(provider.url, pauses.append, retries=3).post("x", {}) == {"ok": True}
    assert pauses == pytest.approx([0.5, 1, 2], rel=0.25)


@pytest.mark.parametrize(
    ("asked", "pause"),
    [
        ({"Retry-After": "60"}, 60),
        ({"Retry-After": "7.5"}, 7.5),
        ({"retry-after-ms": "2500", "Retry-After": "30"}, 2.5),
        ({"Retry-After": "86400"}, 120),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0.5),
        ({"Retry-After": "soon"}, 0.5),
        ({"Retry-After": "nan"}, 0.5),
    ],
)
def test_retry_after_is_honoured_within_a_bound(asked, pause):
    pauses: list[float] = []
    with FakeProvider(Reply(status=429, headers=asked), OK) as provider:
        endpoint(provider.url, pauses.append).post("x", {})
    assert pauses == pytest.approx([pause], rel=0.25)


def test_retry_after_may_be_a_date():
    pauses: list[float] = []
    asked = {"Retry-After": formatdate(time.time() + 90, usegmt=True)}
    with FakeProvider(Reply(status=503, headers=asked), OK) as provider:
        endpoint(provider.url, pauses.append).post("x", {})
    assert pauses == pytest.approx([90], rel=0.25)


def test_retries_run_out():
    with (
        FakeProvider(Reply(status=500)) as provider,
        pytest.raises(ModelError, match=r"HTTP 500.*tried 3 times"),
    ):
        endpoint(provider.url).post("x", {})
    assert len(provider.requests) == 3


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(status=401), "check the API key"),
        (Reply(status=404), "ends in /v1"),
        (Reply(status=307, headers={"Location": "/elsewhere"}), "redirects are not followed"),
        (Reply(b"<html>"), "JSON object"),
        (Reply([1]), "JSON object"),
        (Reply({"text": "x" * 2000}), "more than 1000 bytes"),
    ],
)
def test_lasting_faults_are_explained_and_not_retried(reply, message):
    with FakeProvider(reply) as provider, pytest.raises(ModelError, match=message):
        endpoint(provider.url, max_bytes=1000).post("x", {})
    assert len(provider.requests) == 1


@pytest.mark.parametrize("reply", [Reply({}, delay=30), Reply({"a": "b" * 999}, trickle=0.02)])
def test_a_silent_or_trickling_server_times_out(reply):
    with FakeProvider(reply) as provider, pytest.raises(ModelError, match=r"within 0\.2 s"):
        endpoint(provider.url, timeout=0.2, retries=0).post("x", {})


def test_a_server_that_is_down_is_named():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{not_listening.getsockname()[1]}"
        with pytest.raises(ModelError, match=f"{host} could not be reached.*tried 3 times"):
            endpoint(f"http://{host}/v1", timeout=0.5).post("x", {})


@pytest.mark.parametrize(
    "reply",
    [
        Reply({"error": f"{KEY} sent {PRIVATE}"}, status=400),
        Reply(f"{KEY} sent {PRIVATE}".encode()),
        Reply(PRIVATE.encode(), headers={"Content-Length": PRIVATE}),
        Reply(PRIVATE.encode(), headers={"Content-Encoding": "gzip"}),
    ],
)
def test_no_error_holds_the_content_or_the_key(reply):
    with FakeProvider(reply) as provider, pytest.raises(ModelError) as caught:
        endpoint(f"{provider.url}?key={KEY}").post("x", {"text": PRIVATE})
    logged = "".join(traceback.format_exception(caught.value))
    assert KEY not in logged
    assert PRIVATE not in logged
    assert caught.value.__context__ is None


@pytest.mark.parametrize(
    "options",
    [
        {"base_url": "localhost:8080"},
        {"base_url": "http://"},
        {"base_url": "http://localhost:port"},
        {"base_url": f"http://me:{KEY}@localhost"},
        {"api_key": f"{KEY}\nmore"},
        {"timeout": 0},
        {"timeout": float("nan")},
        {"retries": -1},
    ],
)
def test_bad_settings_are_refused_without_being_repeated(options):
    with pytest.raises(InvalidInput) as caught:
        Endpoint(**{"base_url": "http://localhost", **options})
    assert KEY not in str(caught.value)
