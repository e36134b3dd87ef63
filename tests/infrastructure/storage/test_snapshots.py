"""Snapshots and stored analyses spare work, and are used only by code that would make them too."""

import gc
import shutil
from importlib import metadata
from pathlib import Path

import pytest

from mnemolog.infrastructure.snapshots import snapshots
from mnemolog.projections.state import analyses
from mnemolog.projections.state.index import corpus
from mnemolog.projections.state.pins import Pins
from mnemolog.projections.state.records import Records
from tests.databases import found_in, sql


@pytest.fixture
def saved(location, open_store):
    """Opens a space that has a snapshot, as a new process would."""
    space = open_store(location).space("alice")
    space.remember_many({"text": f"Locker {n} was added in the evening"} for n in range(60))
    space.pin(space.remember("The boiler is in the attic").id)
    space.prepare()
    yield lambda: open_store(location).space("alice")
    snapshots.version_of.cache_clear()


def calls(monkeypatch, owner, name):
    seen, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args: seen.append(args) or original(*args))
    return seen


def test_a_new_version_of_one_projection_spares_the_others(saved, monkeypatch):
    before = saved().digest()
    monkeypatch.setattr(Pins, "version", Pins.version + 1)
    snapshots.version_of.cache_clear()
    pins, records = calls(monkeypatch, Pins, "apply"), calls(monkeypatch, Records, "apply")
    assert saved().digest() == before
    assert len(pins) == 62
    assert not records


def test_a_rebuild_reads_no_text_again_but_verify_does(saved, location, monkeypatch):
    before = saved().digest()
    sql(location, "DELETE FROM mnemolog_checkpoints")
    analysed = calls(monkeypatch, analyses, "read_text")
    space = saved()
    assert (space.digest(), len(analysed)) == (before, 0)
    assert space.verify().ok
    assert len(analysed) == 61


def test_another_stemmer_finds_what_this_one_indexed(saved, monkeypatch):
    installed = metadata.version
    monkeypatch.setattr(metadata, "version", lambda n: "0" if n == "pystemmer" else installed(n))
    monkeypatch.setattr(corpus, "stem", str.upper)
    monkeypatch.setattr("mnemolog.projections.recall.ranking.query.stem", str.upper)
    assert not saved().search("added evening"), "the index is of no use to another stemmer"
    snapshots.version_of.cache_clear()
    assert saved().search("added evening")


def test_damaged_analyses_are_made_and_stored_again(saved, location, monkeypatch):
    before = saved().digest()
    sql(location, "UPDATE mnemolog_analyses SET data = substr(data, 1, 30) WHERE position < 9")
    analysed = calls(monkeypatch, analyses, "read_text")
    for _ in range(2):
        sql(location, "DELETE FROM mnemolog_checkpoints")
        assert (saved().digest(), len(analysed)) == (before, 8)


def test_a_snapshot_in_many_rows_is_used_only_whole(saved, location, monkeypatch):
    monkeypatch.setattr(snapshots, "_ROW_BYTES", 100)
    sql(location, "DELETE FROM mnemolog_checkpoints")
    before = saved().digest()
    assert sql(location, "SELECT count(data) FROM mnemolog_checkpoints")[0][0] > 3
    folded = calls(monkeypatch, Records, "apply")
    assert (saved().digest(), len(folded)) == (before, 0)
    sql(location, "DELETE FROM mnemolog_checkpoints WHERE serial = 2")
    assert (saved().digest(), len(folded)) == (before, 61)


def test_an_encrypted_space_seals_them(open_store, path):
    space = open_store(keys=path.parent / "keys").space("alice")
    space.remember_many({"text": f"Quillo holds locker {n}"} for n in range(60))
    assert space.search("Quillo")
    assert sql(path, "SELECT count(data) FROM mnemolog_analyses") == [(60,)]
    assert found_in(path.parent, "Quillo") == set()


def test_open_spaces_are_bounded_in_bytes(open_store):
    store = open_store(open_bytes=100_000)
    for name in "abcde":
        store.space(name).remember_many({"text": f"Locker {n} is free"} for n in range(40))
        assert len(store.space(name).memories()) == 40
    kept = store._runtime.replicas.take_all()
    assert [replica.name for replica in kept] == ["e"]


def test_a_released_store_is_read_as_it_is(open_store, tmp_path):
    folder = shutil.copytree(Path(__file__).parents[2] / "fixtures/format-1", tmp_path / "copy")
    space = open_store(folder / "store.sqlite", read_only=True).space("plain")
    assert space.search("rent", session="s")[0].text == "Rent is 950"
    assert space.verify().ok
    assert sql(folder / "store.sqlite", "SELECT version FROM mnemolog_store") == [(1,)]


def test_the_hosts_garbage_collector_is_left_alone(saved, location, monkeypatch):
    sql(location, "DELETE FROM mnemolog_checkpoints")
    switched = [calls(monkeypatch, gc, name) for name in ("disable", "freeze", "set_threshold")]
    space = saved()
    assert space.memories() and space.health() and space.verify().ok
    assert switched == [[], [], []]
