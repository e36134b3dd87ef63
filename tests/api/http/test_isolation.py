"""Every route of the OpenAPI document, so that a new one is covered without being listed here."""

import orjson
import pytest

from mnemolog.api.tokens import SOURCES

OF_THE_STORE = {"spaces", "feed", "metrics", "alive"}
APPEND_NOTHING = {"search", "preview_recall", "verify", "feed"}
ADMIN = {
    *("configure", "grant_consent", "revoke_consent", "forget", "erase", "sweep", "export"),
    *("restore", "reflect", "extract", "withdraw", "prepare", "reindex", "repair"),
}
QUERIES = {"working": {"session": "s"}, "diff": {"since_known": 0}}


def fill(space, pet):
    note = space.remember(f"My parrot is {pet}", session="s", actor=pet)
    space.track("task", pet, title=pet)
    return note.id, space.recall("parrot", session="s").id


def bodies(note, recall):
    item, question = {"kind": "task", "id": "t"}, {"query": "parrot", "session": "s"}
    return {
        "remember": {"text": "a"},
        "remember_many": {"records": [{"text": "b"}]},
        "remember_messages": {"messages": [{"role": "user", "content": "c"}]},
        "observe": {"pattern": "p"},
        "correct": {"text": "My parrot is grey"},
        "link": {"id": f"{note[:-1]}4", "relation": "unrelated", "target": note},
        "track": item,
        "track_many": {"changes": [item]},
        "search": question,
        "recall": question,
        "preview_recall": question,
        "compact": {**question, "budget": 500},
        "confirm": {"request": "nothing", "model": "m"},
        "feedback": {"outcome": "confirmed", "recall": recall},
        "configure": {"decay_days": 2},
        "grant_consent": {"actor": "a"},
        "revoke_consent": {"actor": "a"},
        "withdraw": {"model": "scripted", "actor": "a"},
        "forget": {"id": note, "dry_run": True},
    }


@pytest.fixture
def call_all(app, client, store):
    """Calls each route on one space with the ids and export of another, or the same, erase last."""
    ids = {"alice": fill(store.space("alice"), "Pico"), "bob": fill(store.space("bob"), "Quillo")}
    paths = app.openapi()["paths"]
    routes = [
        (o["operationId"], method, path) for path in paths for method, o in paths[path].items()
    ]
    routes.sort(key=lambda route: {"retract": 1, "erase": 2}.get(route[0], 0))

    def call_all(headers, space, ids_of):
        note, recall = ids[ids_of]
        export = b"\n".join(map(orjson.dumps, store.space(ids_of).export()))
        return {
            name: client.request(
                method,
                path.replace("{id}", recall if "/recalls/" in path else note),
                params={} if name in OF_THE_STORE else {"space": space, **QUERIES.get(name, {})},
                headers=headers,
                json=bodies(note, recall).get(name),
                content=export if name == "restore" else None,
            )
            for name, method, path in routes
        }

    return call_all


def with_status(answers, *statuses):
    return {name for name, answer in answers.items() if answer.status_code in statuses}


def assert_nothing_of_bob(answers, store):
    assert store.space("bob").position == 3
    for name, answer in answers.items():
        assert "quillo" not in answer.text.lower() and "bob" not in answer.text, name


def test_a_token_works_on_every_route_of_its_own_space(call_all, bearer, store):
    answers = call_all(bearer(role="admin", sources=SOURCES), "alice", "alice")
    assert answers.keys() - with_status(answers, 200, 204) == {"extract", "withdraw"}
    for name in ("extract", "withdraw"):
        assert "model" in answers[name].json()["detail"]
    assert_nothing_of_bob(answers, store)


def test_a_token_is_refused_on_every_route_of_another_space(call_all, bearer, store, client):
    headers = bearer(role="admin", sources=SOURCES)
    answers, absent = call_all(headers, "bob", "bob"), call_all(headers, "nobody", "bob")
    assert answers.keys() - with_status(answers, 403) == OF_THE_STORE
    assert all(answers[name].text == absent[name].text for name in answers.keys() - OF_THE_STORE)
    assert client.post("/v1/feed", json={"spaces": ["bob"]}, headers=headers).status_code == 403
    assert_nothing_of_bob(answers, store)


def test_another_spaces_ids_reach_nothing_through_ones_own(call_all, bearer, store, client):
    headers = bearer(role="admin", sources=SOURCES)
    answers = call_all(headers, "alice", "bob")
    with_id = {name for name, answer in answers.items() if answer.url.path.count("-") == 1}
    assert with_status(answers, 404) == with_id - {"near_misses"} | {
        "feedback",
        "forget",
        "link",
        "withdraw",
    }
    assert answers["restore"].status_code == 422
    assert_nothing_of_bob(answers, store)
    cursor = dict.fromkeys(store.feed(spaces=["bob"]).cursor, 0)
    assert client.post("/v1/feed", json={"cursor": cursor}, headers=headers).json()["entries"] == []


def test_without_a_token_only_the_probe_answers(call_all, bearer):
    bearer()
    for headers in ({}, {"Authorization": "Bearer mnl_wrong"}):
        answers = call_all(headers, "alice", "alice")
        assert answers.keys() - with_status(answers, 401) == {"alive"}


def test_the_role_read_appends_nothing(call_all, bearer, space):
    answers = call_all(bearer(role="read"), "alice", "alice")
    reads = {name for name, answer in answers.items() if answer.request.method == "GET"}
    assert answers.keys() - with_status(answers, 403) == (reads | APPEND_NOTHING) - ADMIN
    assert space.position == 3


def test_the_role_write_neither_erases_governs_nor_exports(call_all, bearer):
    assert with_status(call_all(bearer(sources=SOURCES), "alice", "alice"), 403) == ADMIN
