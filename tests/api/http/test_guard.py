import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from mnemolog import Conflict, InvalidInput, NotFound
from mnemolog.integrations.fastapi import Principal, Tokens, create_app


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8420", "Origin": "http://localhost:8420"}, 200),
        ({"Host": "127.0.0.1:8420"}, 200),
        ({"Host": "[::1]:8420"}, 200),
        ({"Host": "site.example"}, 403),
        ({"Host": "localhost.site.example"}, 403),
        ({"Host": "127.0.0.1.site.example"}, 403),
        ({"Host": ""}, 403),
        ({"Origin": "http://site.example"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"X-Forwarded-For": "192.0.2.1"}, 403),
    ],
)
def test_without_tokens_host_and_origin_must_be_local(client, headers, status):
    assert client.get("/v1/spaces", headers=headers).status_code == status


def test_without_tokens_a_peer_on_another_machine_is_refused(app):
    client = TestClient(app, base_url="http://localhost", client=("192.0.2.1", 9))
    assert "needs a token" in client.get("/v1/spaces").json()["detail"]


def test_the_first_token_closes_a_running_server_and_revoking_it_does_not_open_it(
    open_store, location
):
    def serve():
        return TestClient(
            create_app(open_store(location), atlas=False), base_url="http://localhost"
        )

    client, tokens = serve(), Tokens(open_store(location))
    assert client.get("/v1/spaces").status_code == 200
    header = {"Authorization": "Bearer " + tokens.create("crm", role="read", spaces=["alice"])}
    assert client.get("/v1/spaces").headers["www-authenticate"] == "Bearer"
    assert client.get("/v1/facts?space=alice", headers=header).status_code == 200
    tokens.revoke("crm")
    assert client.get("/v1/spaces", headers=header).status_code == 401
    assert serve().get("/v1/spaces").status_code == 401
    assert tokens.listed()[0].revoked


def test_the_files_hold_neither_a_secret_nor_an_erased_spaces_name(store, bearer, path):
    secret = bearer(spaces=["quillo", "alice"])["Authorization"].split()[1]
    store.space("quillo").remember("One")
    store.space("alice").remember("Two")
    store.space("quillo").erase()
    [token] = Tokens(store).listed()
    assert (token.spaces, token.absent_spaces) == (("alice",), 1)
    stored = b"".join(file.read_bytes() for file in path.parent.iterdir())
    assert b"quillo" not in stored and secret.encode() not in stored


def test_a_bad_grant_is_refused(store, bearer):
    with pytest.raises(NotFound):
        Tokens(store).revoke("crm")
    for grant in ({"spaces": "alice"}, {"spaces": []}, {"role": "root"}, {"name": "a] [via b"}):
        with pytest.raises(InvalidInput):
            bearer(**grant)
    bearer()
    with pytest.raises(Conflict):
        bearer()


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("records", {"text": "a"}),
        ("records", {"text": "a", "source": "verified"}),
        ("records", {"text": "a", "source": "tool", "pinned": True}),
        ("records/batch", {"records": [{"text": "a", "source": "tool"}, {"text": "b"}]}),
        ("messages", {"messages": [{"role": "Human", "content": "a"}]}),
        ("observations", {"pattern": "a"}),
        ("memories/ID/correct", {"text": "a"}),
        ("memories/ID/retract", {}),
        ("memories/ID/signal", {}),
        ("memories/ID/pin", {}),
        ("memories/ID/unpin", {}),
        ("items", {"kind": "task", "id": "a"}),
        ("items/batch", {"changes": [{"kind": "task", "id": "a"}]}),
        ("feedback", {"outcome": "confirmed", "session": "s"}),
        ("restore", {}),
    ],
)
def test_a_token_for_tools_cannot_write_anything_trusted(client, space, bearer, route, body):
    client.headers.update(bearer(role="admin", sources=["tool"]))
    note = client.post("/v1/records", json={"text": "One", "source": "tool"}).json()
    assert client.post("/v1/" + route.replace("ID", note["id"]), json=body).status_code == 403
    assert space.position == 1


def test_corrections_and_retractions_record_the_token(client, space, bearer):
    note = space.remember("Rent is 900")
    client.headers.update(bearer())
    fix = {"text": "Rent is 950", "actor": "bob", "reason": "typo"}
    fixed = client.post(f"/v1/memories/{note.id}/correct", json=fix).json()
    client.post(f"/v1/memories/{fixed['id']}/retract")
    assert [(event.data["actor"], event.data["reason"]) for event in space.events(1)] == [
        ("bob", "typo [via crm]"),
        ("crm", "[via crm]"),
    ]


def test_a_host_can_put_its_own_sign_in_in_place_of_tokens(store):
    def identify(request):
        if user := request.headers.get("x-user"):
            return Principal(name=user, role="write", spaces={user})
        return None

    client = TestClient(create_app(store, identify=identify, atlas=False))
    statuses = [
        client.post("/v1/records?space=ana", json={"text": "a"}, headers=headers).status_code
        for headers in (
            {},
            {"x-user": "bo"},
            {"x-user": "ana", "origin": "http://site.example"},
            {"x-user": "ana"},
        )
    ]
    assert statuses == [401, 403, 403, 200]


def test_a_mounted_service_is_closed_until_it_has_a_token(store, bearer):
    host = FastAPI()
    host.mount("/memory", create_app(store))
    with TestClient(host, base_url="http://localhost") as client:
        for page in ("v1/facts?space=alice", "atlas/"):
            assert client.get(f"/memory/{page}").status_code == 403
        assert client.get("/memory/v1/facts?space=alice", headers=bearer()).status_code == 200


def test_a_request_in_the_old_http_of_a_bare_proxy_is_not_local(app):
    async def proxied(scope, receive, send):
        await app({**scope, "http_version": "1.0"}, receive, send)

    response = TestClient(proxied, base_url="http://localhost").get("/v1/spaces")
    assert response.status_code == 403 and "proxy" in response.text
