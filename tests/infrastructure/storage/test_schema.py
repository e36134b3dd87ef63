import pytest

from mnemolog import InvalidInput, MemoryStore, NotFound, StorageError
from mnemolog.domain.events import Remembered
from mnemolog.infrastructure.database import schema
from tests.databases import barrier, in_processes, sql


def test_four_processes_can_create_one_schema_at_once(location, open_store):
    together = barrier(4)

    def start():
        together.wait()
        with MemoryStore(location, embedder=None) as store:
            return store.space("alice").remember("Here").position

    assert sorted(in_processes(*[start] * 4)) == [1, 2, 3, 4]
    assert open_store(location).space("alice").verify().ok


def test_a_store_from_a_newer_version_is_refused(location, open_store):
    open_store(location)
    sql(location, "UPDATE mnemolog_store SET version = 99")
    with pytest.raises(StorageError, match=r"format 99.*Upgrade Mnemolog"):
        open_store(location)


def test_a_migration_runs_once_and_only_on_a_writable_store(location, open_store, monkeypatch):
    open_store(location).space("alice").remember("Rent is 900")
    step = "ALTER TABLE mnemolog_heads ADD COLUMN extra INTEGER"
    monkeypatch.setattr(
        schema, "MIGRATIONS", (*schema.MIGRATIONS, lambda c: c.exec_driver_sql(step))
    )
    with pytest.raises(StorageError, match="needs an upgrade"):
        open_store(location, read_only=True)
    open_store(location)
    assert open_store(location).space("alice").verify().ok
    assert sql(location, "SELECT extra FROM mnemolog_heads") == [(None,)]


def test_a_migration_that_fails_changes_nothing(location, open_store, monkeypatch):
    open_store(location)

    def half(connection):
        connection.exec_driver_sql("CREATE TABLE half (x INTEGER)")
        connection.exec_driver_sql("SELECT * FROM absent")

    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, half))
    with pytest.raises(StorageError, match="absent"):
        open_store(location)
    assert sql(location, "SELECT version FROM mnemolog_store") == [(schema.current_version() - 1,)]
    sql(location, "CREATE TABLE half (x INTEGER)")


def test_an_old_event_is_upcast_and_a_newer_one_refused(location, open_store, monkeypatch):
    old = open_store(location).space("alice").remember("Rent is 900")
    with monkeypatch.context() as patch:
        patch.setattr(Remembered, "upcasters", (lambda fields: {**fields, "context": "v1"},))
        space = open_store(location).space("alice")
        new = space.remember("Rent is due on Friday")
        assert [space.record(each.id).context for each in (old, new)] == ["v1", None]
        assert space.verify().ok
    with pytest.raises(StorageError, match="from a newer Mnemolog"):
        open_store(location).space("alice").memories()


def test_the_hosts_tables_are_left_alone(location, open_store):
    for table in ("events", "memories", "alembic_version"):
        sql(location, f"CREATE TABLE {table} AS SELECT 7 AS x")
    store = open_store(location)
    store.space("alice").remember("Rent is 900")
    store.project(rebuild=True)
    store.space("alice").erase()
    for table in ("events", "memories", "alembic_version"):
        assert sql(location, f"SELECT * FROM {table}") == [(7,)]


def test_every_key_of_a_spaces_data_starts_with_its_stream():
    for table in schema.metadata.tables.values():
        if table is not schema.store:
            for key in (table.primary_key, *table.indexes):
                assert key.columns[0].name == "stream"


def test_reading_a_database_without_a_store_creates_none(location, open_store):
    sql(location, "CREATE TABLE orders (x INTEGER)")
    with pytest.raises(NotFound, match="no Mnemolog store"):
        open_store(location, read_only=True)


@pytest.mark.parametrize(
    "given",
    ["", 7, "mysql://localhost/x", "://", "a\0b.db", "sqlite+aiosqlite:///x", "sqlite+no://"],
)
def test_a_location_that_is_no_database_is_refused(given):
    with pytest.raises(InvalidInput, match="location"):
        MemoryStore(given, embedder=None)


def test_a_file_of_another_kind_is_refused_and_untouched(path, open_store):
    path.write_text("name,age\n" * 100)
    with pytest.raises(StorageError, match="not a database"):
        open_store()
    assert path.read_text() == "name,age\n" * 100


def test_the_upgrade_to_format_2_keeps_every_roles_rights(postgres_url, open_store):
    open_store(postgres_url)
    for statement in (
        "DROP TABLE mnemolog_analyses",
        "UPDATE mnemolog_store SET version = 1",
        "GRANT SELECT, INSERT ON mnemolog_vectors TO pg_monitor",
    ):
        sql(postgres_url, statement)
    open_store(postgres_url)
    may = "has_table_privilege('pg_monitor', 'mnemolog_analyses', '{}')".format
    assert sql(postgres_url, f"SELECT {may('INSERT')}, {may('DELETE')}") == [(True, False)]
