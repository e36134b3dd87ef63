"""Tokens that may grant consent, and tokens that expire."""

import json
from datetime import timedelta
from hashlib import blake2b, sha256

import pytest

from mnemolog import InvalidInput
from mnemolog.api.cli import main
from mnemolog.integrations.fastapi import Tokens
from tests.api.http.test_isolation import ADMIN, call_all, with_status  # noqa: F401
from tests.databases import sql

MONTH = timedelta(days=30)


@pytest.fixture
def store(location, open_store):
    return open_store(location)


def test_the_right_to_consent_opens_those_two_routes_and_no_other(call_all, bearer):  # noqa: F811
    headers = bearer(consent=True)
    refused = with_status(call_all(headers, "alice", "alice"), 403)
    assert refused >= ADMIN - {"grant_consent", "revoke_consent"}
    assert not refused & {"grant_consent", "revoke_consent"}
    assert with_status(call_all(headers, "bob", "bob"), 403) >= ADMIN


def test_the_right_to_consent_neither_erases_by_a_retention_nor_lifts_one(client, bearer, space):
    client.headers.update(bearer(role="read", consent=True))
    grant = "/v1/consent/grant"
    assert client.post(grant, json={"actor": "alice", "retention": "1s"}).status_code == 403
    assert client.post(grant, json={"actor": "alice", "retention": 365}).status_code == 422
    assert not space.consent().granted
    space.grant_consent(actor="owner", retention=MONTH)
    assert client.post("/v1/consent/revoke", json={"actor": "alice"}).is_success
    assert not space.consent().granted
    for more in ({}, {"retention": "P30D"}):
        assert client.post(grant, json={"actor": "alice", **more}).is_success
        assert (space.consent().granted, space.consent().retention) == (True, MONTH)


def test_a_token_works_until_it_expires_and_the_store_stays_closed(client, bearer, store, clock):
    tokens = [bearer("a", ttl=MONTH), bearer("b", expires=clock.now + 2 * MONTH), {}]
    seen = []
    for _ in range(3):
        seen.append([client.get("/v1/facts", headers=each).status_code for each in tokens])
        clock.advance(days=30)
    assert seen == [[200, 200, 401], [401, 200, 401], [401, 401, 401]]
    assert "expired" in client.get("/v1/facts", headers=tokens[0]).json()["detail"]
    assert [each.expires for each in Tokens(store).listed()] == [clock.ago(60), clock.ago(30)]


def test_a_write_token_is_told_how_to_get_the_right_to_consent(client, bearer):
    refused = client.post("/v1/consent/grant", json={"actor": "alice"}, headers=bearer())
    assert refused.status_code == 403 and "--consent" in refused.json()["detail"]


def test_a_prefix_reaches_the_spaces_under_it_and_no_others(client, bearer, store):
    client.headers.update(bearer(spaces=["acme/*", "bo", "empty:*"]))
    reached = ["acme/ana", "acme/team/ops", "bo"]
    for name in [*reached, "acme", "acme2/ana", "other/acme/ana", "bo/x", "Acme/ana"]:
        store.space(name).remember("Hello")
        written = client.post("/v1/records", params={"space": name}, json={"text": "Again"})
        assert written.status_code == (200 if name in reached else 403), name
    assert client.get("/v1/spaces").json()["items"] == reached
    [token] = Tokens(store).listed()
    assert (token.spaces, token.absent_spaces) == (("acme/*", "bo"), 1)


@pytest.mark.parametrize("read_only", [False, True])
def test_tokens_of_format_2_keep_their_terms(location, store, open_store, clock, read_only):
    store.space("acme/ana").remember("Hello")
    [(salt,)] = sql(location, "SELECT salt FROM mnemolog_store")
    starred = blake2b(b"acme/*", key=bytes(salt), person=b"token", digest_size=16).hexdigest()
    binary = "BYTEA" if "postgres" in location else "BLOB"
    sql(location, "UPDATE mnemolog_store SET version = 2")
    sql(
        location,
        f"CREATE TABLE mnemolog_tokens (name TEXT PRIMARY KEY, hash {binary} NOT NULL UNIQUE, "
        "role TEXT NOT NULL, spaces JSON, sources JSON NOT NULL, created TEXT NOT NULL, "
        "revoked TEXT)",
    )
    end = clock.now + MONTH
    terms = json.dumps({"role": "read", "consent": True, "expires": end.isoformat()})
    for name, role in {"plain": "write", "form": terms}.items():
        sql(
            location,
            f"INSERT INTO mnemolog_tokens VALUES (:name, :hash, :role, '[\"{starred}\"]', "
            "'[\"user\"]', '2026-01-01T00:00:00+00:00', NULL)",
            name=name,
            hash=sha256(name.encode()).digest(),
            role=role,
        )

    tokens = Tokens(open_store(location, read_only=read_only))
    listed = [(each.name, each.role, each.consent, each.expires) for each in tokens.listed()]
    assert listed == [("form", "read", True, end), ("plain", "write", False, None)]
    assert tokens.holder("form").consent
    assert tokens.holder("plain").allows("acme/*", "write")
    assert not tokens.holder("plain").allows("acme/ana", "read")
    clock.advance(days=31)
    assert tokens.holder("form") is None
    roles = sql(location, "SELECT role FROM mnemolog_tokens ORDER BY name")
    assert roles == [(terms if read_only else "read",), ("write",)]


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"expires": "2001-01-01"}, "already passed"),
        ({"expires": "soon"}, "expires"),
        ({"ttl": timedelta(0)}, "ttl"),
        ({"ttl": MONTH, "expires": "2099-01-01"}, "either"),
        ({"consent": "no"}, "consent"),
        ({"spaces": ["acme*"]}, "must follow"),
        ({"spaces": ["*"]}, "--all-spaces"),
    ],
)
def test_terms_that_make_no_sense_are_refused(bearer, store, terms, cause):
    with pytest.raises(InvalidInput, match=cause):
        bearer(**terms)
    assert not Tokens(store).ever_issued()


def test_the_command_line_sets_and_lists_the_terms(location, capsys):
    def run(*words):
        assert main(["token", *words, "--db", location, "--no-embedder"]) == 0
        return capsys.readouterr().out

    run("create", "form", "--all-spaces", "--consent", "--expires", "2099-01-01")
    run("create", "job", "--all-spaces", "--ttl", "12h")
    form, job = json.loads(run("list", "--json"))
    assert (form["role"], form["consent"], form["expires"][:13]) == ("write", True, "2099-01-01T00")
    assert not job["consent"] and job["created"] < job["expires"] < form["expires"]
    assert "write, consent" in run("list")
