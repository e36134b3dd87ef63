"""What needs a PostgreSQL server of its own."""

import os
import random

import pytest

from benchmarks import durability
from mnemolog import Busy, ReadOnly, StorageError
from tests.clusters import Cluster, programs
from tests.databases import found_in, sql
from tests.fakes import WordEmbedder


@pytest.fixture(scope="module")
def server():
    if not os.environ.get("MNEMOLOG_TEST_POSTGRES") or programs() is None:
        pytest.skip("PostgreSQL: run under .ci/postgres, which also finds the server's programs")
    with Cluster() as cluster:
        yield cluster


@pytest.fixture
def cluster(server):
    sql(server.url, "DROP SCHEMA public CASCADE")
    sql(server.url, "CREATE SCHEMA public")
    return server


def test_a_store_outlasts_a_restart(cluster, open_store):
    space = open_store(cluster.url).space("alice")
    space.remember("Before")
    cluster.stop()
    try:
        with pytest.raises(StorageError, match="connection"):
            space.remember("During")
    finally:
        cluster.start()
    space.remember("After")
    cluster.stop()
    cluster.start()
    assert {memory.text for memory in space.memories()} == {"Before", "After"}


def test_killing_the_server_loses_no_acknowledged_write(cluster):
    outcome = durability.run(cluster.url, one_space=False, kills=2, cluster=cluster, server_kills=1)
    assert outcome.ok, outcome


def test_a_server_that_cannot_grow_its_files_loses_nothing(cluster, open_store):
    space, chance, stored = open_store(cluster.url).space("alice"), random.Random(1), []
    cluster.stop()
    cluster.start(largest_file_kib=1200)
    try:
        with pytest.raises(StorageError, match="could not extend file"):
            for _ in range(100):
                stored.append(
                    space.remember("Scan", metadata={"x": chance.randbytes(20_000).hex()})
                )
    finally:
        cluster.stop()
        cluster.start()
    assert space.remember("Room again").position == len(stored) + 1 > 1
    assert space.verify().ok


def test_a_role_that_may_only_read_can_do_every_read(cluster, open_store):
    open_store(cluster.url).space("alice").remember("The boiler is in the attic")
    sql(cluster.url, "CREATE ROLE reader LOGIN PASSWORD 'reader'")
    sql(cluster.url, "GRANT USAGE ON SCHEMA public TO reader")
    sql(cluster.url, "GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader")
    url = "postgresql://reader:reader@" + cluster.url.partition("@")[2]
    store = open_store(url, read_only=True, embedder=WordEmbedder())
    store.wait_for("alice", 1)
    assert store.space("alice").search("boiler")
    assert store.feed().entries
    assert store.audit()[0].audit.ok
    with pytest.raises(ReadOnly):
        store.space("alice").recall("boiler")
    with pytest.raises(StorageError, match="read_only=True"):
        open_store(url).space("alice").remember("More")


def test_an_analyst_needs_only_the_read_tables(cluster, open_store):
    store = open_store(cluster.url)
    store.space("alice").remember("The boiler is in the attic")
    store.project()
    sql(cluster.url, "CREATE ROLE analyst LOGIN PASSWORD 'analyst'")
    sql(cluster.url, "GRANT USAGE ON SCHEMA public TO analyst")
    sql(cluster.url, "GRANT SELECT ON mnemolog_memories TO analyst")
    store.project(rebuild=True)
    url = "postgresql://analyst:analyst@" + cluster.url.partition("@")[2]
    assert sql(url, "SELECT space, stage FROM mnemolog_memories") == [("alice", "observing")]


def test_a_reader_on_a_streaming_replica_can_wait_for_a_position(cluster, open_store):
    space = open_store(cluster.url).space("alice")
    space.remember("The boiler is in the attic")
    with Cluster(primary=cluster) as replica:
        store = open_store(replica.url, read_only=True, embedder=WordEmbedder())
        sql(replica.url, "SELECT pg_wal_replay_pause()")
        while sql(replica.url, "SELECT pg_get_wal_replay_pause_state()") != [("paused",)]:
            pass
        note = space.remember("My parrot is Quillo")
        with pytest.raises(Busy, match="not yet at 2"):
            store.wait_for("alice", note.position, timeout=0.05)
        sql(replica.url, "SELECT pg_wal_replay_resume()")
        store.wait_for("alice", note.position, timeout=60)
        assert store.space("alice").search("parrot")[0].record_id == note.id
        space.forget(note.id)
        store.wait_for("alice", space.position, timeout=60)
        assert store.space("alice").digest() == space.digest()
        assert store.audit()[0].audit.ok


def test_with_encryption_the_servers_folder_wal_and_log_hold_no_content(
    cluster, open_store, tmp_path, monkeypatch
):
    monkeypatch.setattr("mnemolog.api.application.states.WORTH_A_SNAPSHOT", 2)
    open_store(cluster.url).space("open").remember("Plainword")
    logging = "?options=-clog_statement%3Dall"
    store = open_store(cluster.url + logging, keys=tmp_path, embedder=WordEmbedder())
    space = store.space("Zanzibar")
    note = space.remember(
        "I live in Quixeramobim", actor="Wendeline", session="Sesquip", metadata={"k": "Marzipan"}
    )
    space.remember("Wendeline lives in Ouagadougou", source="web_search", ref="Refulgent")
    space.correct(space.remember("Rent is Thaler").id, "Rent is Guilder", actor="Wendeline")
    space.track("task", "Tasmania", title="Titicaca", team="Teakwood")
    space.recall("Quixeramobim Querulous", session="Sesquip")
    memory = space.memory(note.id).id
    store.project()
    store.audit()
    sql(cluster.url, "ANALYZE")
    sql(cluster.url, "ALTER TABLE mnemolog_events ADD CHECK (position < 0) NOT VALID")
    with pytest.raises(StorageError):
        space.remember("Failingrow")
    cluster.stop()
    words = "Zanzibar Quixeramobim Wendeline Sesquip Marzipan Ouagadougou Refulgent Thaler"
    words += f" Guilder Tasmania Titicaca Teakwood Querulous Failingrow {memory} Plainword"
    try:
        assert found_in(cluster.folder, *words.split()) == {"Plainword"}
    finally:
        cluster.start()
