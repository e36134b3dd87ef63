def test_a_link_has_the_authority_of_its_token_and_its_name(client, bearer, store):
    space = store.space("alice")
    old, new = space.remember("The van is a blue Transit"), space.remember("Sold it")
    body = {"id": new.id, "relation": "updates", "target": old.id}

    def post(token, **more):
        return client.post("/v1/links?space=alice", json={**body, **more}, headers=token)

    agent = bearer(role="write", sources=["assistant"])
    assert post(agent).status_code == 403
    assert post(agent, source="assistant").status_code == 200
    assert post(bearer(name="owner", role="write")).json()["kind"] == "link"
    listed = client.get(f"/v1/links?space=alice&id={old.id}", headers=agent).json()["items"]
    assert [each["stands"] for each in listed] == [False, True]
    assert all(each["actor"] for each in listed)


def test_suggestions_are_listed_a_batch_at_a_time(client, bearer, store):
    space = store.space("alice")
    old = space.remember("Rent is 750 a month", at="2025-01-10")
    space.remember("The landlord put the rent up to 790 a month", at="2025-04-15")
    token = bearer()

    def targets(batch):
        page = client.get(f"/v1/suggestions?space=alice&batch={batch}", headers=token).json()
        return [each["target"] for each in page["items"]]

    assert (targets(1), targets(2), targets(10**30)) == ([old.id], [], [])
