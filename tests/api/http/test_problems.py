import asyncio
import json

import httpx
import pytest
from fastapi.testclient import TestClient

from mnemolog import Busy, Space
from mnemolog.integrations.fastapi import create_app

JSON = {"Content-Type": "application/json"}


def refused(response):
    assert response.headers["content-type"] == "application/problem+json"
    problem = response.json()
    assert problem["status"] == response.status_code
    return f"{problem['status']} {problem['code']}: {problem['detail']}"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b'{"text": "a", "colour": 1}', "422 InvalidInput: colour: unknown field"),
        (b"{}", "422 InvalidInput: text: is required"),
        (b"", "422 InvalidInput: body: is required"),
        (b"[]", "422 InvalidInput: body: must be a JSON object"),
        (b'{"text": ', "422 InvalidInput: body: is not JSON"),
        (b'{"text": "a", "at": "soon"}', "422 InvalidInput: at: 'soon' is not an ISO time"),
        (b'{"text": "a", "metadata": {"n": NaN}}', "422 InvalidInput: metadata: holds nan"),
        (b'{"text": "\\ud800"}', "422 InvalidInput: text:"),
        (b'{"text": "a", "\\ud800": 1}', "422 InvalidInput"),
        (b'{"text": "\xff"}', "400 BadRequest"),
        pytest.param(
            json.dumps(dict.fromkeys(range(999))), "422 InvalidInput: body: has 999", id="wide"
        ),
        (b'{"text": "a", "facts": [{"subject": "a", "attribute": "b", "value": true}]}', "422"),
        pytest.param(b"[" * 200_000, "4", id="deep"),
    ],
)
def test_a_bad_body_is_refused_with_its_cause(client, store, body, expected):
    assert refused(client.post("/v1/records", content=body, headers=JSON)).startswith(expected)
    assert store.spaces() == []


def test_each_kind_of_error_has_its_status(client, space):
    space.remember("One", ref="r")
    assert refused(client.get("/v1/memories/none")).startswith("404 NotFound")
    assert refused(client.get("/nowhere")).startswith("404 NotFound")
    assert refused(client.put("/v1/records")).startswith("405 MethodNotAllowed")
    assert refused(client.post("/v1/records", json={"text": "Two", "ref": "r"}))[:3] == "409"
    assert "Content-Type" in refused(client.post("/v1/records", data={"text": "Two"}))
    assert "past the last" in refused(client.get("/v1/facts", params={"known": 9}))
    assert "more than once" in refused(client.get("/v1/facts?space=alice&space=bob"))


@pytest.mark.parametrize(
    ("route", "body", "key"),
    [
        ("/v1/records", '{"text": "Two", "text": "Three"}', "text"),
        ("/v1/forget", '{"session": "s", "dry_run": true, "dry_run": false}', "dry_run"),
        ("/v1/search", '{"query": "One", "where": {"tag": {"ne": "a", "ne": "b"}}}', "ne"),
    ],
)
def test_a_key_that_a_body_gives_twice_is_refused(client, space, route, body, key):
    space.remember("One", session="s")
    problem = refused(
        client.post(route, content=body, headers={"Content-Type": "application/json"})
    )
    assert problem.startswith("422 InvalidInput") and f"{key!r} is given twice" in problem
    assert space.position == 1


def test_a_misplaced_dry_run_erases_nothing(client, space):
    space.remember("One")
    assert "dry_run: unknown" in refused(client.post("/v1/erase", params={"dry_run": True}))
    assert "dry_run: unknown" in refused(client.post("/v1/erase", json={"dry_run": True}))
    assert space.position == 1


def test_a_batch_over_the_limit_or_with_a_bad_record_writes_nothing(client, space):
    many = client.post("/v1/records/batch", json={"records": [{"text": "a"}] * 1001})
    bad = client.post("/v1/records/batch", json={"records": [{"text": "a"}, {"text": " "}]})
    assert "at most 1000" in refused(many)
    assert "records.1.text" in refused(bad)
    assert space.position == 0


@pytest.mark.parametrize(
    ("options", "headers", "expected", "chunks_read"),
    [
        ({}, {}, "413 TooLarge: The body is over the limit of 1,000 bytes", 11),
        ({}, {"Content-Length": "100000"}, "413 TooLarge", 0),
        ({"require_token": True}, {}, "401 Unauthorized", 0),
    ],
)
def test_a_body_is_read_no_further_than_it_must_be(store, options, headers, expected, chunks_read):
    app, read = create_app(store, atlas=False, max_body_bytes=1000, **options), []

    async def chunks():
        for number in range(1000):
            read.append(number)
            yield b" " * 100

    async def send():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as client:
            url = "http://localhost/v1/records?space=a"
            return await client.post(url, content=chunks(), headers={**JSON, **headers})

    assert refused(asyncio.run(send())).startswith(expected)
    assert len(read) == chunks_read


def test_a_read_only_store_is_read_and_not_written(space, open_store, bearer):
    space.remember("One")
    app = create_app(open_store(read_only=True), atlas=False)
    client = TestClient(app, base_url="http://localhost")
    assert client.get("/v1/summary?space=alice").json()["position"] == 1
    client.headers.update(bearer())
    assert (
        refused(client.post("/v1/records?space=alice", json={"text": "a"}))[:12] == "403 ReadOnly"
    )


def failing_with(error):
    def fail(*_, **__):
        raise error

    return fail


def test_a_busy_store_asks_for_a_retry(client, monkeypatch):
    monkeypatch.setattr(Space, "remember", failing_with(Busy("Try again")))
    response = client.post("/v1/records", json={"text": "a"})
    assert (refused(response), response.headers["retry-after"]) == ("503 Busy: Try again", "1")


def test_a_fault_shows_no_content_in_the_answer_or_the_log(client, monkeypatch, caplog):
    monkeypatch.setattr(Space, "remember", failing_with(KeyError("Quillo")))
    answer = refused(client.post("/v1/records", json={"text": "Quillo"}))
    assert answer.startswith("500") and "KeyError" in caplog.text
    assert "Quillo" not in answer + caplog.text


def test_a_caller_who_is_not_yet_known_is_not_told_why_the_database_failed(client, store, caplog):
    store.close()
    assert refused(client.get("/v1/facts")) == "503 StorageError: The database does not answer"
    assert "This store is closed" in caplog.text
