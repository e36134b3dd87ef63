"""Stores for tests. `MNEMOLOG_TEST_POSTGRES`, a server's URL, adds PostgreSQL to `location`."""

import os
import threading
import uuid
from contextlib import contextmanager

import pytest
from hypothesis import settings
from sqlalchemy import create_engine, make_url

from mnemolog import MemoryStore
from mnemolog.infrastructure.database.connections import Database
from tests.fakes import Clock

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def one_connection_at_a_time():
    """Threads that each hold a connection and want a second can use up a pool, and deadlock."""
    connect, holders = Database.connect, set()

    @contextmanager
    def checked(database):
        holder = (database, os.getpid(), threading.get_ident())
        assert holder not in holders, "A thread asked for a connection while it held one"
        holders.add(holder)
        try:
            with connect(database) as connection:
                yield connection
        finally:
            holders.remove(holder)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Database, "connect", checked)
        yield


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "memory.db"


@pytest.fixture
def postgres_url():
    """The URL of an empty schema of its own."""
    server = os.environ.get("MNEMOLOG_TEST_POSTGRES")
    if not server:
        pytest.skip("PostgreSQL: set MNEMOLOG_TEST_POSTGRES to a server's URL")
    url, schema = make_url(server).set(drivername="postgresql+psycopg"), f"t{uuid.uuid4().hex}"
    admin = create_engine(url, isolation_level="AUTOCOMMIT")
    with admin.connect() as connection:
        connection.exec_driver_sql(f"CREATE SCHEMA {schema}")
    yield url.update_query_dict({"options": f"-csearch_path={schema}"}).render_as_string(False)
    with admin.connect() as connection:
        connection.exec_driver_sql(f"DROP SCHEMA {schema} CASCADE")
    admin.dispose()


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, path):
    """The URL of an empty database of each kind."""
    is_sqlite = request.param == "sqlite"
    return f"sqlite:///{path}" if is_sqlite else request.getfixturevalue("postgres_url")


@pytest.fixture
def open_store(path, clock):
    """Opens keyword-only stores on the test's clock, by default on `path`, and closes them."""
    opened = []

    def open_store(location=path, **options):
        opened.append(MemoryStore(location, **{"embedder": None, "clock": clock, **options}))
        return opened[-1]

    yield open_store
    for store in opened:
        store.close()


@pytest.fixture
def store(open_store):
    return open_store()


@pytest.fixture
def space(store):
    return store.space("alice")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"A skip is a failure here: {report.longrepr}"
    return report
