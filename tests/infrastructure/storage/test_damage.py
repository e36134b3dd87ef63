"""One event's content is cut short. It can be given up, and nothing else is lost or held up."""

import json
import re

import pytest
from sqlalchemy import StaticPool

from mnemolog import MemoryStore, StorageError
from mnemolog.api.cli import main
from tests.databases import engine_of, found_in, sql
from tests.fakes import Clock
from tests.fixtures.write_store import fill

CUT = "substr(content, 1, length(content) - 5)"


def cut(location, record, content=CUT):
    stream = record.id.partition("-")[0]
    where = f"stream LIKE '{stream}%' AND position = {record.position}"
    sql(location, f"UPDATE mnemolog_events SET content = {content} WHERE {where}")


@pytest.fixture(params=["plain", "encrypted"])
def reopen(request, location, open_store, tmp_path):
    keys = tmp_path / "keys" if request.param == "encrypted" else None
    return lambda: open_store(location, keys=keys)


@pytest.fixture
def notes(reopen, location):
    """The second is damaged."""
    store = reopen()
    texts = ("The boiler is in the attic", "My parrot is Quillo", "Rent is 900")
    notes = [store.space("alice").remember(text) for text in texts]
    store.space("bo").remember("The ferry leaves at nine")
    cut(location, notes[1])
    return notes


def test_the_audit_names_the_event_to_forget_and_then_the_rest_serves(reopen, notes):
    space = reopen().space("alice")
    with pytest.raises(StorageError, match="mnemolog audit"):
        space.search("rent")
    assert f"`mnemolog forget {notes[1].id}`" in space.verify().problems[0].message
    assert space.forget(notes[1].id, dry_run=True).ids == (notes[1].id,)
    assert not space.verify().ok

    erasure = space.forget(notes[1].id, ref="mend")
    assert (erasure.records, erasure.ids) == (1, (notes[1].id,))
    assert space.forget(notes[1].id, ref="mend").ids == erasure.ids
    space.remember("The code is 4711")
    for each in (space, reopen().space("alice")):
        assert each.verify().ok
        assert len(each.records()) == 3
        assert each.search("rent")[0].text == "Rent is 900"


def test_the_space_can_be_erased(reopen, notes, tmp_path):
    store = reopen()
    assert store.space("alice").erase().records == 3
    assert store.spaces() == ["bo"]
    assert all(each.audit.ok for each in store.audit())
    assert not found_in(tmp_path, "Quillo", "boiler")


def test_a_record_that_could_not_be_read_back_is_not_acknowledged(reopen, notes):
    store = reopen()
    for _ in range(2):
        with pytest.raises(StorageError, match="Nothing was stored"):
            store.space("alice").remember("The code is 4711")
    assert store.space("bo").remember("The code is 4711").position == 2
    reopen().space("alice").forget(notes[1].id)
    assert store.space("alice").remember("The code is 4711").position == 5


def test_damage_far_back_stops_writes_once_a_read_or_an_audit_has_met_it(path, open_store):
    space = open_store().space("alice")
    cut(path, space.remember_many([{"text": "Rent is 900"}] * 600)[0])
    with pytest.raises(StorageError):
        space.search("rent")
    open_store().audit()
    for each in (space, open_store().space("alice")):
        with pytest.raises(StorageError, match="Nothing was stored"):
            each.remember("The code is 4711")


def test_the_feed_goes_on_names_the_gap_and_skips_nothing(reopen, notes):
    store = reopen()
    page = store.feed(limit=1)
    assert [entry.space for entry in page.entries] == ["bo"]
    page = store.feed(page.cursor)
    assert (page.entries, page.more) == ((), False)
    assert [(gap.space, gap.position) for gap in page.gaps] == [("alice", 2)]

    reopen().space("alice").forget(notes[1].id)
    page = store.feed(page.cursor)
    assert [(entry.position, entry.event.erased) for entry in page.entries] == [
        (1, False),
        (2, True),
        (3, False),
        (4, False),
    ]
    assert page.gaps == ()


def test_the_feed_of_a_space_that_still_loads_stops_at_the_damage(location, open_store):
    store = open_store(location)
    notes = store.space("alice").remember_many([{"text": "Rent is 900"}] * 3)
    store.space("alice").search("rent")
    cut(location, notes[1])
    page = store.feed()
    assert ([e.position for e in page.entries], [g.position for g in page.gaps]) == ([1], [2])


def test_several_damaged_events_go_one_by_one_with_what_rests_on_them(reopen, location, tmp_path):
    space = reopen().space("alice")
    notes = [space.remember(text) for text in ("My parrot is Quillo", "Rent is 900", "Keep this")]
    space.correct(notes[0].id, "Pico", replaces="Quillo", actor="bo")
    space.recall("Is the parrot Pico?")
    cut(location, notes[0])
    cut(location, notes[1], content="NULL")
    space = reopen().space("alice")
    erasure = space.forget(notes[0].id)
    assert (erasure.records, erasure.receipts) == (2, 1)
    assert notes[1].id in space.verify().problems[0].message
    space.forget(notes[1].id)
    assert space.verify().ok
    assert [record.text for record in space.records()] == ["Keep this"]
    assert not found_in(tmp_path, "Quillo", "Pico")


def test_a_state_from_before_the_damage_keeps_a_replaced_value_from_returning(path, space, clock):
    space.remember("Noor lives in Porto", at=clock.ago(3))
    moved = space.remember("Noor moved to Ghent")
    assert [fact.value for fact in space.facts()] == ["Ghent"]
    cut(path, moved)
    space.forget(moved.id)
    assert space.facts() == []
    assert space.verify().ok


def test_a_wrong_key_is_not_taken_for_damage(path, open_store, tmp_path):
    note = open_store(keys=tmp_path / "keys").space("alice").remember("Rent is 900")

    class WrongKeys:
        def get(self, stream):
            return b"k" * 32

    space = open_store(keys=WrongKeys()).space("alice")
    assert "forget" not in space.verify().problems[0].message
    with pytest.raises(StorageError, match="wrong key"):
        space.forget(note.id)
    assert open_store(keys=tmp_path / "keys").space("alice").verify().ok


def test_a_space_with_a_missing_event_can_only_be_erased(location, open_store):
    notes = open_store(location).space("alice").remember_many([{"text": "Rent is 900"}] * 3)
    sql(location, "DELETE FROM mnemolog_events WHERE position = 2")
    space = open_store(location).space("alice")
    assert "erase the space" in space.verify().problems[0].message
    with pytest.raises(StorageError, match="position 2"):
        space.forget(notes[1].id)
    assert space.erase().records == 2


def test_an_event_of_any_kind_can_be_given_up():
    clock = Clock()
    with MemoryStore(":memory:", embedder=None, clock=clock) as source:
        fill(source.space("alice"), clock)
        lines = list(source.export())
    last_of_topic = {line["topic"]: line for line in lines[1:] if "content" in line}
    first_of_topic = {line["topic"]: line for line in lines[:0:-1] if "content" in line}
    for position in {
        each["position"] for each in [*last_of_topic.values(), *first_of_topic.values()]
    }:
        engine = engine_of("sqlite://", poolclass=StaticPool)
        warm = MemoryStore(engine, embedder=None, clock=clock)
        warm.restore(lines)
        warm.space("alice").facts()
        with engine.begin() as connection:
            connection.exec_driver_sql("DELETE FROM mnemolog_checkpoints")
            damage = f"UPDATE mnemolog_events SET content = {CUT} WHERE position = {position}"
            connection.exec_driver_sql(damage)
        cold = MemoryStore(engine, embedder=None, clock=clock).space("alice")
        cold.forget(re.search("forget (.*)`", cold.verify().problems[0].message)[1])
        assert cold.verify().ok and warm.space("alice").verify().ok, position
        assert cold.search("boiler"), position


def test_erase_counts_what_it_takes_without_folding(space, clock):
    twins = [space.remember("The gate code is 4411", session=name) for name in "abc"]
    space.correct(twins[0].id, "5522", replaces="4411", actor="bo")
    space.forget(twins[1].id)
    space.signal(space.observe("standup runs long").id)
    for status in ("open", "done"):
        space.track("task", "t1", status=status)
    space.recall("gate")
    erasure = space.erase()
    assert (erasure.records, erasure.items, erasure.receipts) == (5, 1, 1)


def test_the_command_line_leads_from_the_feeds_gap_to_the_remedy(path, open_store, capsys):
    def run(*words):
        return main([*words, "--db", str(path), "--no-embedder"]), *capsys.readouterr()

    store = open_store()
    cut(path, store.space("alice").remember("My parrot is Quillo"))
    store.space("bo").remember("The ferry leaves at nine")
    status, out, error = run("feed", "--json")
    assert (status, json.loads(out)["space"]) == (1, "bo")
    assert "alice: The event at position 1 is damaged" in error
    remedy = re.search("`mnemolog (forget .*)`", run("audit")[2])[1]
    assert run(*remedy.split())[0] == run("audit")[0] == run("feed")[0] == 0
