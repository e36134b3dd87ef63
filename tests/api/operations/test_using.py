import pytest
from sqlalchemy import QueuePool, text
from sqlalchemy.orm import Session

from mnemolog import InvalidInput, StorageError
from tests.databases import engine_of, found_in, sql
from tests.fakes import WordEmbedder

ORDER = text("INSERT INTO orders VALUES (1)")


@pytest.fixture
def engine(location):
    sql(location, "CREATE TABLE orders (id INTEGER)")
    engine = engine_of(location, poolclass=QueuePool)
    yield engine
    engine.dispose()


@pytest.fixture(params=["url", "engine"])
def store(request, location, engine, open_store):
    return open_store(location if request.param == "url" else engine, embedder=WordEmbedder())


@pytest.fixture(params=["connection", "session"])
def caller(request, engine, store):
    with engine.connect() if request.param == "connection" else Session(engine) as caller:
        yield caller


def texts(space):
    return sorted(memory.text for memory in space.memories())


def test_an_order_and_a_memory_roll_back_and_commit_together(location, store, space, caller):
    space.remember("The boiler is in the attic")
    inside = store.using(caller).space("alice")
    caller.execute(ORDER)
    inside.remember("My parrot is Quillo")
    assert inside.search("parrot")[0].text == "My parrot is Quillo"
    [shared] = store._runtime.replicas._open.values()
    assert shared.state.ledger.position <= 1
    assert texts(space) == ["The boiler is in the attic"]
    caller.rollback()
    assert sql(location, "SELECT * FROM orders") == []
    assert sql(location, "SELECT position FROM mnemolog_vectors") == [(1,)]
    assert texts(space) == texts(inside) == ["The boiler is in the attic"]

    caller.execute(ORDER)
    inside.remember("My cat is Miso")
    caller.commit()
    assert sql(location, "SELECT * FROM orders") == [(1,)]
    assert texts(space) == texts(inside) == ["My cat is Miso", "The boiler is in the attic"]
    assert space.search("cat")[0].text == "My cat is Miso"
    assert space.verify().ok


def test_a_write_that_comes_first_still_rolls_back(store, caller):
    store.using(caller).space("alice").remember("My parrot is Quillo")
    caller.rollback()
    assert store.spaces() == []


def test_a_savepoint_takes_back_only_its_own_writes(store, space, caller):
    inside = store.using(caller).space("alice")
    inside.remember("Kept")
    savepoint = caller.begin_nested()
    inside.remember("Dropped")
    assert texts(inside) == ["Dropped", "Kept"]
    savepoint.rollback()
    inside.remember("Later")
    assert texts(inside) == ["Kept", "Later"]
    caller.commit()
    assert texts(space) == ["Kept", "Later"]
    assert space.verify().ok


@pytest.mark.parametrize("store", ["url"], indirect=True)
class TestWithAStoreOfItsOwn:
    def test_a_failed_write_leaves_nothing_and_the_caller_goes_on(
        self, location, store, caller, open_store
    ):
        source = open_store(":memory:").space("bo")
        source.remember_many([{"text": "One"}, {"text": "Two"}])
        caller.execute(ORDER)
        with pytest.raises(InvalidInput, match="damaged"):
            store.using(caller).restore(list(source.export())[:-1])
        caller.commit()
        assert (store.spaces(), sql(location, "SELECT * FROM orders")) == ([], [(1,)])

    def test_an_erasure_rolls_back_or_is_scrubbed_later(
        self, location, store, space, caller, tmp_path
    ):
        note = space.remember("My parrot is Quillo")
        inside = store.using(caller).space("alice")
        inside.forget(note.id)
        assert (texts(inside), texts(space)) == ([], [note.text])
        caller.rollback()
        assert inside.forget(note.id).scrub_pending
        caller.commit()
        if location.startswith("postgres"):
            store.vacuum()
        assert not space.sweep().scrub_pending
        assert not found_in(tmp_path, "Quillo")

    def test_recall_is_refused(self, store, caller):
        with pytest.raises(InvalidInput, match="search"):
            store.using(caller).space("alice").recall("parrot")

    def test_what_is_no_transaction_on_this_database_is_refused(self, store, engine, tmp_path):
        with (
            engine.connect().execution_options(isolation_level="AUTOCOMMIT") as autocommit,
            engine_of(tmp_path / "other.db").connect() as elsewhere,
        ):
            for given in (autocommit, elsewhere, engine, None):
                with pytest.raises(InvalidInput, match="using"):
                    store.using(given)

    def test_a_closed_connection_is_a_clear_error(self, store, engine):
        with engine.connect() as connection:
            inside = store.using(connection).space("alice")
        with pytest.raises(StorageError, match="closed"):
            inside.remember("Late")


def test_the_callers_lock_timeout_is_given_back(postgres_url, open_store):
    with engine_of(postgres_url).begin() as connection:
        connection.exec_driver_sql("SET lock_timeout = '7s'")
        open_store(postgres_url).using(connection).space("alice").remember("Here")
        assert connection.exec_driver_sql("SHOW lock_timeout").scalar() == "7s"


def test_an_old_snapshot_sees_its_own_past_and_spoils_no_cache(postgres_url, open_store):
    store = open_store(postgres_url)
    space = store.space("alice")
    note = space.remember("My parrot is Quillo")
    with engine_of(postgres_url, isolation_level="REPEATABLE READ").begin() as connection:
        inside = store.using(connection).space("alice")
        assert texts(inside) == [note.text]
        space.forget(note.id)
        assert (texts(space), texts(inside), texts(space)) == ([], [note.text], [])


def test_a_hosts_autocommit_engine_still_writes_all_or_nothing(location, open_store):
    source = open_store(":memory:").space("bo")
    source.remember_many([{"text": "One"}, {"text": "Two"}])
    store = open_store(engine_of(location, isolation_level="AUTOCOMMIT"))
    with pytest.raises(InvalidInput):
        store.restore(list(source.export())[:-1])
    assert store.spaces() == []
