from datetime import timedelta

import pytest

from mnemolog import MissingKey, ReadOnly
from mnemolog.api.application.followers import read_tables
from mnemolog.infrastructure.read_tables.tables import TABLES
from tests.answers import has_number
from tests.databases import sql

HOUR = timedelta(hours=1)


@pytest.fixture
def store(location, open_store):
    return open_store(location)


def fill(space, clock):
    space.remember("I live in Porto", actor="ana")
    space.remember("Ana lives in Oslo", source="web_search")
    rent = space.remember("Rent is 900")
    space.remember("Noor lives in Lyon", at=clock.ago(3))
    space.remember("Noor moved to Ghent")
    space.correct(rent.id, "950", replaces="900", actor="bob", reason="typo")
    space.retract(space.remember("Wrong note").id, actor="bob")
    tea = [space.remember(text) for text in ("Tea, please", "A cuppa would be lovely")]
    space.link(tea[1].id, "restates", tea[0].id, actor="bob")
    for number in range(3):
        space.track("task", f"t{number}", team="Ops", due=clock.ago(4), at=clock.ago(9))
    space.recall("rent and overdue tasks")


def everything(location):
    return [sorted(sql(location, f"SELECT * FROM {table.name}"), key=repr) for table in TABLES]


def test_the_tables_say_what_the_api_says(location, store, space, clock):
    fill(space, clock)
    assert store.project() == 1
    terms = ("text", "rule", "team", "confidence", "stage", "occurrences", "recency", "tier")
    assert set(sql(location, f"SELECT memory_id, {', '.join(terms)} FROM mnemolog_memories")) == {
        (memory.id, *(getattr(memory, term) for term in terms)) for memory in space.memories()
    }
    assert set(sql(location, "SELECT subject, attribute, value FROM mnemolog_facts")) == {
        (fact.subject, fact.attribute, fact.value) for fact in space.facts()
    }
    assert sql(location, "SELECT standing, challenge FROM mnemolog_conflicts") == [
        ("Porto", "Oslo")
    ]
    changes = "SELECT kind, previous, text FROM mnemolog_corrections ORDER BY event_position"
    assert sql(location, changes) == [
        ("replaced", "Noor lives in Lyon", "Noor moved to Ghent"),
        ("corrected", "Rent is 900", "Rent is 950"),
        ("retracted", "Wrong note", None),
    ]
    for table in TABLES:
        stamps = sql(location, f"SELECT DISTINCT space, position, derivation FROM {table.name}")
        assert stamps == [("alice", space.position, 3)]


def test_updating_step_by_step_equals_a_rebuild(location, store, space, clock):
    for _ in range(3):
        fill(space, clock)
        store.project()
        clock.advance(days=20)
    store.project()
    before = everything(location)
    store.project(rebuild=True)
    assert everything(location) == before


def test_rows_follow_the_passing_of_time(location, store, space, clock):
    space.remember_many([{"text": "The boiler is in the attic", "context": "home"}] * 4)
    space.remember("The code is 4711", ttl=timedelta(minutes=5))
    assert (store.project(max_age=HOUR), store.project(max_age=HOUR)) == (1, 0)
    clock.advance(minutes=5)
    assert store.project(max_age=HOUR) == 1
    assert not has_number(repr(everything(location)), "4711")
    clock.advance(days=60)
    assert store.project(max_age=HOUR) == 1
    [(confidence, as_of)] = sql(location, "SELECT confidence, as_of FROM mnemolog_memories")
    assert (confidence, str(as_of)[:10]) == (66, str(clock.now.date()))
    by_time = (
        "SELECT previous_stage, stage FROM mnemolog_stage_changes WHERE event_position IS NULL"
    )
    assert sql(location, by_time) == [("consolidated", "recurring")]


def test_an_erasure_purges_the_rows_with_no_projector_running(location, store, space, clock):
    fill(space, clock)
    store.space("bo").remember("Untouched")
    store.project()
    space.forget(actor="ana")
    assert sql(location, "SELECT space FROM mnemolog_memories") == [("bo",)]
    assert "Porto" not in repr([sql(location, f"SELECT * FROM {t.rows.name}") for t in TABLES])
    assert store.project(max_age=HOUR) == 1
    assert "Ghent" in repr(everything(location))


@pytest.mark.parametrize("whole", [False, True])
def test_a_racing_projector_does_not_put_erased_content_back(
    location, open_store, store, space, monkeypatch, whole
):
    note, rows_of = space.remember("My parrot is Quillo"), read_tables.rows_of
    other = open_store(location).space("alice")

    def erase_meanwhile(view):
        monkeypatch.undo()
        other.erase() if whole else other.forget(note.id)
        return rows_of(view)

    monkeypatch.setattr(read_tables, "rows_of", erase_meanwhile)
    store.project()
    assert "Quillo" not in repr([sql(location, f"SELECT * FROM {t.rows.name}") for t in TABLES])


def test_an_encrypted_space_has_numbers_and_no_content(location, open_store, clock, tmp_path):
    store = open_store(location, keys=tmp_path / "keys")
    space = store.space("alice")
    fill(space, clock)
    store.project()
    tables = everything(location)
    assert all(tables)
    words = [
        "alice",
        "Porto",
        "Oslo",
        "Rent",
        "Noor",
        "bob",
        "typo",
        "Ops",
        "'ana'",
        "overdue",
        "'t1'",
    ]
    assert not [w for w in words + [m.id for m in space.memories()] if w in repr(tables)]
    joined = "mnemolog_memories JOIN mnemolog_stage_changes USING (memory_id)"
    assert sql(location, f"SELECT count(DISTINCT memory_id) FROM {joined}") == [(len(tables[0]),)]


def test_a_space_that_cannot_be_read_holds_back_no_other(location, open_store, store, tmp_path):
    open_store(location, keys=tmp_path / "keys").space("secret").remember("Hidden")
    store.space("open").remember("Shown")
    with pytest.raises(MissingKey, match="1 space"):
        store.project()
    assert sql(location, "SELECT text FROM mnemolog_memories") == [("Shown",)]


def test_a_nul_becomes_a_replacement_character(location, store, space):
    space.remember("Before\0after'); DROP TABLE x; --")
    store.project()
    assert sql(location, "SELECT text FROM mnemolog_memories") == [
        ("Before\ufffdafter'); DROP TABLE x; --",)
    ]


def test_the_engine_needs_none_of_the_tables(location, store, space):
    note = space.remember("Rent is 900")
    space.remember("The boiler is in the attic")
    store.project()
    sql(location, "DROP VIEW mnemolog_memories")
    sql(location, "DROP TABLE mnemolog_rows_memories")
    space.forget(note.id)
    assert space.verify().ok
    store.project()
    assert sql(location, "SELECT text FROM mnemolog_memories") == [("The boiler is in the attic",)]


def test_a_read_only_store_does_not_project(location, open_store, store):
    with pytest.raises(ReadOnly):
        open_store(location, read_only=True).project()


def test_the_corrections_are_those_of_the_api(location, store, space, clock):
    fill(space, clock)
    note = space.remember("The boiler is in the attic")
    space.retract(space.signal(note.id).id, actor="bob")
    twin = space.remember(note.text)
    undo = space.retract(space.retract(space.memory(note.id).id, actor="bob").id, actor="bob")
    space.forget(twin.id)
    store.project()
    rows = sql(location, "SELECT event_position, kind, record_id FROM mnemolog_corrections")
    assert sorted(rows) == sorted((c.position, c.kind, c.record_id) for c in space.corrections())
    undone = f"SELECT memory_id FROM mnemolog_corrections WHERE event_position = {undo.position}"
    assert sql(location, undone) == [(space.memory(note.id).id,)]


def test_records_are_there_with_what_became_of_them(location, store, space, clock):
    note = space.remember("Rent is 900", actor="ana", session="s", ref="r", metadata={"floor": 2})
    new = space.correct(note.id, "950", replaces="900", actor="bob")
    space.retract(space.remember("Wrong note").id, actor="bob")
    space.remember("Noor lives in Lyon", at=clock.ago(3))
    space.remember("Noor moved to Ghent")
    space.remember("Not yet", at=clock.ago(-3))
    store.project()
    query = "SELECT text, kind, status, corrects FROM mnemolog_records ORDER BY event_position"
    assert sql(location, query) == [
        ("Rent is 900", "note", "corrected", None),
        ("Rent is 950", "correction", "live", note.id),
        ("Wrong note", "note", "retracted", None),
        ("Noor lives in Lyon", "note", "replaced", None),
        ("Noor moved to Ghent", "note", "live", None),
    ]
    query = "SELECT actor, session, ref, metadata FROM mnemolog_records WHERE record_id = :id"
    assert sql(location, query, id=note.id) == [("ana", "s", "r", '{"floor":2}')]
    joined = "mnemolog_records r JOIN mnemolog_memories m USING (memory_id)"
    assert (new.id,) in sql(location, f"SELECT r.record_id FROM {joined}")


def test_items_are_there_as_they_stand(location, store, space, clock):
    space.configure(zone="Asia/Tokyo")
    space.track("task", "t1", title="Ship", team="Ops", due="2026-03-02", at=clock.ago(2))
    space.track("task", "t1", status="done")
    store.project()
    [(*words, due, finished)] = sql(
        location, "SELECT kind, item_id, title, team, status, due, finished FROM mnemolog_items"
    )
    assert words == ["task", "t1", "Ship", "Ops", "done"]
    assert (str(due)[:16], str(finished)[:10]) == ("2026-03-01 15:00", str(clock.now.date()))


def test_receipts_say_what_was_handed_out_and_lose_their_query_with_it(
    location, store, space, clock
):
    rent = space.remember("Rent is 900")
    space.remember("The door code is 4711", ttl=HOUR)
    recall, _ = space.recall("rent"), space.recall("Is it 4711?")
    space.confirm(recall.id, recall.text, model="small")
    joined = "mnemolog_receipts JOIN mnemolog_handouts USING (recall_id)"
    query = f"SELECT query, record_id, submitted FROM {joined} ORDER BY event_position"
    store.project()
    assert [row[0] for row in sql(location, query)] == ["rent", "Is it 4711?"]
    assert sql(location, query)[0] == ("rent", rent.id, True)

    clock.advance(hours=2)
    store.project(max_age=9 * HOUR)
    assert not has_number(repr(everything(location)), "4711")
    space.forget(recall.id)
    store.project()
    assert sql(location, query)[0] == (None, rent.id, None)
