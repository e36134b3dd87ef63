import inspect

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from mnemolog import Space
from mnemolog.integrations.fastapi import Principal, create_app

HARBOUR = "Harbour project reference: HARBOR-314. Folder colour: teal."


def post(client, path, **body):
    response = client.post(f"/v1/{path}", json=body)
    assert response.is_success, response.text
    return response.json() if response.content else None


def get(client, path, **params):
    response = client.get(f"/v1/{path}", params=params)
    assert response.is_success, response.text
    return response.json()


def test_every_method_of_a_space_has_a_route(app):
    paths = app.openapi()["paths"].values()
    operations = {operation["operationId"] for path in paths for operation in path.values()}
    methods = {name for name, _ in inspect.getmembers(Space, callable) if not name.startswith("_")}
    assert methods - operations == {"as_of", "stages", "full_id", "notification_log"}


def test_a_correction_shows_now_and_not_in_the_past(client):
    note = post(client, "records", text=HARBOUR, actor="alice")
    post(client, f"memories/{note['id']}/correct", text="HARBOR-620", replaces="HARBOR-314")
    text = post(client, "recalls", query="Harbour reference", budget=500)["text"]
    assert "HARBOR-620" in text and "teal" in text and "HARBOR-314" not in text
    past = client.post("/v1/search", params={"known": 1}, json={"query": "Harbour"}).json()
    assert past["hits"][0]["text"] == HARBOUR
    assert [fact["value"] for fact in get(client, "diff", since_known=1)["facts_added"]] == [
        "HARBOR-620"
    ]


def test_a_chat_keeps_each_messages_time_and_metadata_and_can_slide(client):
    first = {"role": "user", "content": "Hi", "at": "2024-05-01T10:00Z", "metadata": {"app": "web"}}
    second, third = ({"role": "assistant", "content": text} for text in ("Hello", "Well?"))
    post(client, "messages", messages=[first, second], ref="chat", metadata={"team": "a"})
    post(client, "messages", messages=[second, third], ref="chat", only_new=True)
    records = get(client, "records")["items"]
    assert [each["text"] for each in records] == ["Hi", "Hello", "Well?"]
    assert records[0]["at"].startswith("2024-05-01T10:00")
    assert records[0]["metadata"] == {"team": "a", "app": "web"}


def test_now_hides_what_happened_later(client):
    post(client, "records", text="Noor lives in Porto", at="2025-01-10")
    post(client, "records", text="Noor moved to Ghent", at="2025-06-10")
    assert [fact["value"] for fact in get(client, "facts", now="2025-03-01")["items"]] == ["Porto"]
    assert [fact["value"] for fact in get(client, "facts")["items"]] == ["Ghent"]


def test_a_time_without_a_zone_is_read_in_the_policys(client):
    assert client.patch("/v1/policy", json={"zone": "Asia/Tokyo"}).json()["zone"] == "Asia/Tokyo"
    fact = {"subject": "plan", "attribute": "seats", "value": 5, "until": "2026-04-01T09:00"}
    note = post(
        client, "records", text="Five seats", at="2026-03-01T09:00", facts=[fact], ttl="P9D"
    )
    assert (note["at"], note["expires"]) == ("2026-03-01T00:00:00Z", "2026-03-10T00:00:00Z")
    assert note["facts"][0]["until"] == "2026-04-01T00:00:00Z"


def test_a_change_touches_only_the_fields_that_it_names(client):
    client.patch("/v1/policy", json={"rules": {"overload": {"min_tasks": 2}}, "decay_days": 3})
    policy = client.patch("/v1/policy", json={"rules": {"overload": {"after_days": 1}}}).json()
    assert (policy["decay_days"], policy["rules"]["overload"]["min_tasks"]) == (3, 2)
    post(client, "items", kind="task", id="a/1", title="Ship", status="done", due="2026-03-01")
    item = post(client, "items", kind="task", id="a/1", title=None)
    assert (item["title"], item["status"], item["due"]) == (None, "done", "2026-03-01")


def test_a_delivery_is_confirmed_and_traced(client):
    note = post(client, "records", text=HARBOUR)
    recall = post(client, "recalls", query="Harbour")
    request = {"model": "m", "messages": [{"role": "user", "content": recall["text"]}]}
    delivery = post(client, f"recalls/{recall['id']}/confirm", request=request)
    assert (delivery["submitted"], delivery["model"]) == ([note["id"]], "m")
    assert get(client, f"recalls/{recall['id']}/trace")["steps"][0]["state"] == "submitted"
    assert get(client, f"recalls/{recall['id']}/trace", containing="nowhere")["steps"] == []


@pytest.mark.parametrize(
    "name", ["a/b", "..", ".", "a%2Fb", "a b+c&d=e#f?", "杭州", "a\nb", "x" * 1024]
)
def test_a_space_may_have_any_name(client, store, name):
    client.post("/v1/records", params={"space": name}, json={"text": "Hello"})
    assert store.spaces() == get(client, "spaces")["items"] == [name]
    assert get(client, "summary", space=name)["position"] == 1


@pytest.mark.parametrize("listing", ["memories", "events", "facts", "records"])
def test_pages_give_every_result_once(client, listing):
    post(client, "records/batch", records=[{"text": f"Room {n} code: {n}7"} for n in range(6)])
    pages = [get(client, listing, limit=2)]
    while (offset := pages[-1]["next_offset"]) is not None:
        pages.append(get(client, listing, limit=2, offset=offset))
    assert len(pages) == 3
    assert [item for page in pages for item in page["items"]] == get(client, listing)["items"]


def test_records_are_filtered_by_a_query_in_json(client, space):
    space.remember_many({"text": f"Floor {n}", "metadata": {"floor": n}} for n in (1, 5, 12))
    found = get(client, "records", where='{"floor": {"gte": 3, "lte": 8}}')["items"]
    assert [record["text"] for record in found] == ["Floor 5"]
    assert {client.get("/v1/records", params={"where": w}).status_code for w in "{5"} == {422}


def test_the_feed_goes_on_from_its_cursor_and_tells_of_erasure(client, bearer):
    client.headers.update(bearer(role="admin"))
    post(client, "records", text="One")
    first = post(client, "feed")
    post(client, "records", text="Two")
    second = post(client, "feed", cursor=first["cursor"])
    post(client, "erase")
    assert [entry["event"]["data"]["text"] for entry in second["entries"]] == ["Two"]
    assert post(client, "feed", cursor=second["cursor"])["entries"][0]["kind"] == "erased"


def test_an_export_restores_in_another_store(client, space, open_store, tmp_path):
    space.remember_many({"text": f"Note {n} \u2028 of many"} for n in range(600))
    other = open_store(tmp_path / "other.db")
    receiver = TestClient(create_app(other, atlas=False), base_url="http://localhost")
    lines = client.get("/v1/export").content
    assert receiver.post("/v1/restore?space=bob", content=lines).status_code == 422
    assert receiver.post("/v1/restore?space=alice", content=lines).json() == {"events": 600}
    assert other.spaces() == ["alice"]
    assert other.space("alice").digest() == space.digest()


def test_it_works_under_a_prefix_of_a_host_with_atlas(store):
    host = FastAPI()
    host.mount(
        "/tools/memory",
        create_app(store, identify=lambda _: Principal(name="ana", role="admin", spaces={"a/b"})),
    )
    client = TestClient(host, base_url="http://localhost")
    assert client.post("/tools/memory/v1/records?space=a/b", json={"text": "Hello"}).is_success
    assert client.get("/tools/memory/openapi.json").json()["servers"] == [{"url": "/tools/memory"}]
    page = client.get("/tools/memory/")
    assert page.status_code == 200 and page.url.path.startswith("/tools/memory/atlas/")


def test_metrics_count_routes_and_hold_no_names(client):
    note = post(client, "records", text="Quillo")
    get(client, f"memories/{note['id']}")
    client.get("/v1/memories/Quillo")
    text = client.get("/metrics").text
    assert 'requests_total{method="GET",route="/v1/memories/{id}",status="404"} 1.0' in text
    assert not any(word in text for word in ("alice", "Quillo", note["id"]))


def test_the_probe_needs_no_token_and_fails_with_the_database(client, store, bearer):
    bearer()
    assert client.get("/healthz").json() == {"status": "ok"}
    store.close()
    assert client.get("/healthz").status_code == 503


def test_the_profile_is_previewed_with_no_receipt_and_in_the_past(client):
    post(client, "records", text="I'm allergic to peanuts.", actor="Ana")
    post(client, "records", text="I'm allergic to shellfish.", actor="Rui")
    preview = get(client, "profile/preview", where='{"actor": "Rui"}', budget=200)
    assert (preview["id"], len(preview["hits"])) == ("", 1)
    assert "shellfish" in preview["text"]
    assert "shellfish" not in get(client, "profile/preview", known=1)["text"]
    assert get(client, "recalls")["items"] == []
