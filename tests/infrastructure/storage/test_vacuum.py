"""On PostgreSQL, erased rows stay in the tables' files until those are written anew."""

import pytest

from mnemolog import Busy
from mnemolog.api.worker import Worker
from tests.databases import engine_of, sql

_FILES_WITH = """
    WITH own AS (SELECT * FROM pg_class WHERE relnamespace = to_regnamespace(current_schema()))
    SELECT relname FROM pg_class
    WHERE (oid IN (SELECT oid FROM own) OR oid IN (SELECT reltoastrelid FROM own))
        AND position(:word IN pg_read_binary_file(pg_relation_filepath(oid), 0, 9999999, true)) > 0
"""


def files_with(url, word):
    sql(url, "CHECKPOINT")
    return sql(url, _FILES_WITH, word=word.encode())


def is_pending(space):
    return any(each.name == "scrubbing" and each.value for each in space.health().monitors)


@pytest.fixture
def store(open_store, postgres_url):
    store = open_store(postgres_url)
    store.space("alice").remember("My parrot is Quillo", session="s")
    store.space("alice").remember("The ferry leaves at nine")
    store.space("bo").remember("The boiler is in the attic")
    store.project()
    return store


@pytest.mark.parametrize("by", ["vacuum", "worker"])
def test_an_erasure_is_pending_until_no_table_file_holds_it(store, space, postgres_url, by):
    assert space.forget(session="s").scrub_pending
    assert space.sweep().scrub_pending and is_pending(space)
    assert not store.space("bo").sweep().scrub_pending
    assert files_with(postgres_url, "Quillo")

    if by == "vacuum":
        store.vacuum()
    else:
        assert list(Worker(store, seconds=60, records=10).once())[-1].vacuumed
    assert not files_with(postgres_url, "Quillo")
    assert files_with(postgres_url, "ferry")
    assert not space.sweep().scrub_pending and not is_pending(space)
    assert space.verify().ok


def test_an_erased_space_leaves_no_name_behind(store, space, postgres_url):
    assert space.erase().scrub_pending
    store.vacuum()
    assert not files_with(postgres_url, "alice")


def test_it_stays_pending_while_an_older_transaction_can_see_it(store, space, postgres_url):
    with engine_of(postgres_url, isolation_level="REPEATABLE READ").begin() as older:
        older.exec_driver_sql("SELECT 1")
        space.forget(session="s")
        with pytest.raises(Busy, match="from before an erasure"):
            store.vacuum()
        assert is_pending(space)
    store.vacuum()
    assert not files_with(postgres_url, "Quillo")


def test_the_planner_keeps_no_sample_of_what_was_written(store, postgres_url):
    store.vacuum()
    query = "SELECT attname FROM pg_stats WHERE schemaname = current_schema()"
    sampled = {name for (name,) in sql(postgres_url, query)}
    assert "position" in sampled
    assert sampled.isdisjoint({"content", "data", "name", "text", "session"})
