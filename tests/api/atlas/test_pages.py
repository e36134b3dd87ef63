"""What each page says, what it refuses, and to whom."""

import html
import json
import re
import shlex
import subprocess
import sys
from datetime import timedelta

import httpx
import pytest
from starlette.testclient import TestClient

from mnemolog.api.atlas import create_atlas
from mnemolog.api.atlas.pages import PAGES
from mnemolog.api.atlas.wording import compare
from mnemolog.api.cli import main
from mnemolog.api.http.guard import Guard, guard_for
from mnemolog.integrations.fastapi import Tokens, create_app
from tests.fakes import WordEmbedder


def said(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", response.text)).split())


def links(response):
    return {html.unescape(link) for link in re.findall(r'href="(\./[^"]*)"', response.text)}


@pytest.mark.parametrize("when", [{"known": "0"}, {"known": "9"}, {"now": "2020-01-01"}])
def test_every_page_can_be_seen_in_the_past_and_says_so(story, client, when):
    for name in PAGES:
        response = client.get(name, params={"space": "alice", "id": story.note.id, **when})
        assert response.status_code in (200, 404), name
        assert "Past view" in said(response)
        assert "default-src 'none'" in response.headers["content-security-policy"]
        assert "HARBOR-620" not in response.text or name == "log"


def test_conflicts_facts_and_insights_show_their_sources(story, client):
    assert re.search("Stands ?Porto Challenge, not applied ?Oslo", said(client.get("conflicts")))
    facts = said(client.get("facts?q=porto"))
    assert "Porto" in facts
    assert "teal" not in facts
    tree = client.get(f"insight?id={story.insight.id}")
    assert {f"./record?space=alice&id={id}" for id in story.insight.sources} <= links(tree)


def test_a_replaced_fact_and_a_retraction_are_listed_as_corrections(space, client, clock):
    home = space.remember("I live in Porto.", actor="Ana")
    clock.advance(days=1)
    space.remember("I moved to Ghent.", actor="Ana")
    wrong = space.remember("The boiler is in the attic.")
    space.retract(wrong.id, actor="bob", reason="wrong house")
    response = client.get("corrections")
    assert all(part in said(response) for part in ("Replaced by Ana", "Retracted by bob", "house"))
    assert f"./record?space=alice&id={wrong.id}" in links(response)
    assert (original := f"./record?space=alice&id={home.id}") in links(response)
    assert "I live in Porto." in said(client.get(original))
    assert "does not count" in said(client.get(f"memory?id={wrong.id}"))


def test_the_last_audit_is_shown_with_what_came_after_it(store, space, client):
    space.remember("The boiler is in the attic.")
    assert "No audit is saved" in said(client.get("health"))
    store.audit()
    space.remember("The key is in the blue pot.")
    assert "verified 1 event checked on 2026-03-02 12:00; 1 added since" in said(client.get(""))


def test_what_was_erased_or_has_expired_is_on_no_page(space, client, clock):
    erased = space.remember("My parrot is Quillo.")
    expired = space.remember("The door code is Zanzibar.", ttl=timedelta(days=1))
    recalls = [space.recall("parrot Quillo"), space.recall("door code")]
    space.forget(erased.id)
    clock.advance(days=2)
    for name in PAGES:
        for each in (erased, expired, *recalls):
            assert not re.search("Quillo|Zanzibar", client.get(f"{name}?id={each.id}").text), name
    assert "receipt was erased" in said(client.get(f"recall?id={recalls[0].id}"))
    assert "Quillo" not in client.get("log?known=2").text
    assert re.search("1 remembered erased.* 2 remembered expired", said(client.get("log")))


def test_pages_of_a_long_list_show_each_memory_once(space, client):
    space.remember_many({"text": f"Locker {number} is free."} for number in range(120))
    pages = [client.get(f"memories?page={number}") for number in (1, 2, 3)]
    shown = [int(number) for each in pages for number in re.findall(r"Locker (\d+)", each.text)]
    assert sorted(shown) == list(range(120))
    assert ['rel="next"' in each.text for each in pages] == [True, True, False]


def test_search_finds_other_sessions_and_says_why_a_recall_would_not(story, client):
    found = said(client.get("memories?q=budget"))
    assert all(part in found for part in ("budget is secret", "consent", "Nothing in scope"))
    ranked = said(client.get("memories?q=budget&session=private")).partition("would rank")[2]
    assert "budget is secret" in ranked


def test_search_still_lists_under_the_wrong_embedder(open_store):
    space = open_store(embedder=WordEmbedder()).space("alice")
    space.remember("The boiler is in the attic.")
    space.prepare()
    other = open_store(embedder=WordEmbedder(32, "other"), read_only=True)
    client = TestClient(create_atlas(other, guard_for(other)), base_url="http://localhost")
    found = said(client.get("memories?q=boiler"))
    assert "in the attic" in found
    assert "reindex" in found


def test_times_are_shown_in_the_zone_of_the_space(space, client):
    space.configure(zone="Asia/Tokyo")
    note = space.remember("The boiler is in the attic.")
    assert "2026-03-02 21:00" in said(client.get(f"record?id={note.id}"))


def test_old_history_points_to_its_own_time(space, client):
    space.remember("I sold the van.", at="2021-03-10")
    assert "View as of 2021-03-10" in said(client.get(""))


def test_an_empty_store_says_how_to_fill_it(client):
    assert "mnemolog import" in said(client.get(""))


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("memories?known=9999", 400, "past the last one"),
        ("memories?now=soon", 400, "now"),
        ("memories?stage=ripe", 400, "stage"),
        ("memories?page=0", 400, "page"),
        ("memories?page=" + "9" * 5000, 400, "page"),
        ("log?after=-1", 400, "after"),
        ("recall?id=x&state=lost", 400, "state"),
        ("memory", 400, "needs id"),
        ("memory?id=nothing", 404, "nothing"),
        ("memories?space=bob", 404, "no space 'bob'"),
        ("a/b/c", 404, "no such page"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_address_gets_a_page_that_names_the_cause(space, client, address, status, cause):
    space.remember("The boiler is in the attic.")
    response = client.get(address)
    assert response.status_code == status
    assert cause in said(response)


def test_a_token_sees_only_its_spaces_until_it_is_revoked(story, store, client):
    store.space("bob").remember("Bob's secret.")
    token = Tokens(store).create("auditor", role="read", spaces=["bob"])
    for name in ("", "spaces", *PAGES):
        assert client.get(f"{name}?space=bob").status_code == 401
    assert client.post("audit?space=bob").status_code == 401

    assert "secret" in said(client.post("memories", data={"token": token}))
    assert "alice" not in client.get("spaces").text
    for name in PAGES:
        assert client.get(f"{name}?space=alice&id={story.note.id}").status_code == 403
    assert client.post("audit?space=alice").status_code == 403
    assert client.get("overview?space=nobody").status_code == 403

    Tokens(store).revoke("auditor")
    assert client.get("memories?space=bob").status_code == 401


def test_a_token_works_as_a_header_and_never_in_an_address(story, store, client):
    token = Tokens(store).create("auditor", role="read", spaces=None)
    assert client.get("memories", params={"token": token}).status_code == 401
    bearer = {"Authorization": f"Bearer {token}"}
    response = client.get("memories", params={"space": "alice", "token": token}, headers=bearer)
    assert response.status_code == 200
    assert token not in response.text


def test_another_site_can_neither_read_nor_sign_in(story, store, client):
    assert client.get("memories", headers={"Host": "other.example"}).status_code == 403
    token = Tokens(store).create("auditor", role="read", spaces=None)
    response = client.post("", data={"token": token}, headers={"Origin": "http://other.example"})
    assert response.status_code == 403
    assert not client.cookies


def test_no_token_is_asked_for_behind_a_hosts_own_sign_in(store):
    response = TestClient(create_atlas(store, Guard(store, identify=lambda _: None))).get("/")
    assert response.status_code == 401
    assert "<form" not in response.text


def test_the_service_serves_atlas_on_either_database(location, open_store):
    store = open_store(location)
    store.space("a/../b").remember("The boiler is in the attic.")
    client = TestClient(create_app(store), base_url="http://localhost")
    assert "boiler" in said(client.get("/atlas"))


def test_a_long_correction_is_cut_down_to_what_changed():
    padding = "word " * 20_000
    before, after = compare(f"{padding}5 mg {padding}", f"{padding}50 mg {padding}")
    assert [piece.text for piece in before + after if piece.changed] == ["5", "50"]
    assert sum(len(piece.text) for piece in after) < 1000


def test_the_command_serves_a_store_and_leaves_it_unchanged(story, store, path):
    store.close()
    before = path.read_bytes()
    options = ["--db", str(path), "--no-embedder", "--space", "alice", "--port", "0", "--json"]
    command = [sys.executable, "-m", "mnemolog.api.cli", "atlas", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            assert url.startswith("http://127.0.0.1:")
            assert "HARBOR-620" in httpx.get(url, follow_redirects=True, trust_env=False).text
        finally:
            server.terminate()
    assert path.read_bytes() == before


def test_the_command_makes_no_store_of_a_missing_file(path, capsys):
    assert main(["atlas", "--db", str(path), "--no-embedder"]) == 1
    assert path.name in capsys.readouterr().err
    assert not path.exists()


def test_a_fault_shows_no_content_on_the_page_or_in_the_log(space, client, monkeypatch, caplog):
    def fail(visit):
        raise KeyError(visit.view.memories()[0].text)

    space.remember("Quillo")
    monkeypatch.setitem(PAGES, "facts", fail)
    response = client.get("facts")
    assert response.status_code == 500 and "KeyError" in caplog.text
    assert "default-src 'none'" in response.headers["content-security-policy"]
    assert "Quillo" not in response.text + caplog.text


def test_only_the_record_that_was_amended_is_marked_as_changed(space, client):
    twins = {space.remember("The boiler is in the attic.").id for _ in range(2)}
    recall = space.recall("boiler")
    [other] = twins - set(recall.admitted)
    space.retract(other, actor="bob")
    assert "changed since" not in said(client.get(f"recall?id={recall.id}"))
    space.retract(recall.admitted[0], actor="bob")
    assert "changed since" in said(client.get(f"recall?id={recall.id}"))


def test_a_repeated_block_is_shown_in_its_record_until_its_origin_is_erased(space, client):
    origin = space.remember("My parrot is Quillo.")
    reply = space.remember(f"{space.recall('parrot').text}\nThe cage is in the hall.")
    recall = space.recall("cage hall", k=1)
    space.correct(reply.id, "porch", replaces="hall", actor="bob")
    assert "changed since" in said(client.get(f"recall?id={recall.id}"))
    assert "Quillo" in client.get(f"record?id={reply.id}").text
    space.forget(origin.id)
    assert "cage" in client.get(f"record?id={reply.id}").text
    for name in PAGES:
        assert "Quillo" not in client.get(f"{name}?id={reply.id}").text, name


def test_a_store_without_tokens_keeps_no_cookie(space, client):
    space.remember("The boiler is in the attic.")
    assert "boiler" in said(client.post("memories", data={"token": "杭州"}))
    assert not client.cookies


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ({"now": "2017"}, "clock 2017-01-01 00:00"),
        ({"now": "2017-2"}, "clock 2017-02-01 00:00"),
        ({"now": " 2017/2/20 9:30"}, "clock 2017-02-20 09:30"),
        ({"known": "2017"}, "event 0 of"),
        ({"known": "1,002"}, "event 1,002 of"),
        ({"known": "#12"}, "event 12 of"),
    ],
)
def test_the_time_control_reads_what_people_type(space, client, typed, shown):
    events = 1002 if "," in typed.get("known", "") else 12
    space.track_many({"kind": "plan", "id": str(number)} for number in range(events))
    response = client.get("facts", params=typed)
    assert response.status_code == 200
    assert shown in said(response)


def test_a_conversation_has_its_recalls_where_they_were_made(space, client):
    space.remember("Where is the boiler?", session="chat", actor="Ana")
    space.recall("first query", session="chat")
    space.remember("In the attic.", session="chat", source="assistant")
    space.recall("second query", session="chat")
    found = re.findall(r"boiler|attic|\w+ query", said(client.get("conversation?session=chat")))
    assert found == ["boiler", "first query", "attic", "second query"]


def test_a_search_without_a_match_says_so_and_gives_no_first_use_advice(story, client):
    for name, noun in {
        "facts": "fact",
        "work": "item",
        "sessions": "session",
        "spaces": "space",
    }.items():
        response = client.get(f"{name}?q=zebra")
        assert f"No {noun} matches this search" in said(response)
        assert "<code>" not in response.text


def test_a_pager_gives_the_total_and_moves_only_its_own_list(space, client):
    space.remember_many([{"text": "The boiler is in the attic."}] * 120)
    response = client.get(f"memory?id={space.memories()[0].id}&evidence=9")
    assert said(response).count("101–120 of 120") == 2
    assert said(response).count("1–50 of 123") == 2
    assert any(link.endswith("evidence=2#evidence") for link in links(response))
    assert any(link.endswith("evidence=9&page=2#page") for link in links(response))


def test_a_remedy_is_a_command_that_can_be_pasted(store, client):
    space = store.space("Ana's notes")
    space.configure(max_bytes=1)
    space.remember("The boiler is in the attic.")
    response = client.get("health")
    assert "`" not in response.text
    [command] = re.findall("<code>(mnemolog sweep.*?)</code>", response.text)
    options = ["--space", space.name, "--db", store.location()]
    assert shlex.split(html.unescape(command)) == ["mnemolog", "sweep", *options]


def test_another_sites_link_starts_no_audit(space, client):
    space.remember("The boiler is in the attic.")
    assert "Verified just now" in client.get("audit?space=alice").text
    response = client.get("audit?space=alice", headers={"Sec-Fetch-Site": "cross-site"})
    assert response.url.path.endswith("/health")
