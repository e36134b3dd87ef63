"""Connections and transactions, and what differs in them between SQLite and PostgreSQL."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import datetime
from hashlib import sha256
from typing import Any, cast

from sqlalchemy import (
    URL,
    Connection,
    DateTime,
    Engine,
    Insert,
    Select,
    SingletonThreadPool,
    StaticPool,
    Update,
    exc,
    func,
    select,
)
from sqlalchemy.dialects import sqlite

from mnemolog.domain.errors import Busy, MnemologError, ReadOnly, StorageError
from mnemolog.infrastructure.database import schema, write_ahead_log
from mnemolog.infrastructure.database.engines import ForkGate, Location, check_unchanged, engine_for
from mnemolog.infrastructure.database.write_ahead_log import LockedCheckpoints

# The few statements that every call runs.
#
# SQLAlchemy takes several times as long over each as SQLite does, so on our own SQLite connections
# they are compiled once and given straight to the driver. Their values are ones that it takes as
# is.


DIRECT = "mnemolog.direct"
"""The key in `Connection.info` that allows this. A host's connection may have listeners."""

_SQLITE = sqlite.dialect(paramstyle="named")


class CompiledStatement:
    def __init__(self, statement: "Select[*tuple[Any, ...]] | Insert | Update") -> None:
        self._statement = statement
        compiled = statement.compile(dialect=_SQLITE)
        self._sql = str(compiled)
        self._constants = {
            name: value for name, value in (compiled.params or {}).items() if value is not None
        }

    def rows(self, connection: Connection, values: Mapping[str, Any]) -> Sequence[Any]:
        if driver := _direct(connection):
            return list(driver.execute(self._sql, {**self._constants, **values}))
        return connection.execute(self._statement, values).all()

    def run(self, connection: Connection, rows: Sequence[Mapping[str, Any]]) -> None:
        if driver := _direct(connection):
            driver.executemany(self._sql, rows)
        else:
            connection.execute(self._statement, rows)


def _direct(connection: Connection) -> Any:
    pooled = connection.connection
    return pooled.dbapi_connection if pooled.info.get(DIRECT) else None


_PREPARED = "mnemolog.prepared"
_CHECKPOINTED = "mnemolog.checkpointed"
_RETRY_SECONDS = 0.02


class Database:
    """An open database: its connections, its write transactions and their time limits."""

    def __init__(self, location: Location, *, read_only: bool, lock_timeout: float) -> None:
        self.engine = engine_for(location, read_only=read_only, pool_timeout=lock_timeout)
        self.read_only = read_only
        self.lock_timeout = lock_timeout
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        self._owned = not isinstance(location, Engine)
        self._source = ForkGate(self.engine, owned=self._owned) if self.is_sqlite else self.engine
        self._closed = False
        self._has_wal = False
        self._checkpoints: LockedCheckpoints | None = None
        self._new_process()
        try:
            self.salt = self._open()
        except BaseException:
            self.close()
            raise

    def _new_process(self) -> None:
        self._pid = os.getpid()
        # SQLite's own wait for the write lock polls, which is slow and unfair among threads.
        self._writer = threading.RLock() if self.is_sqlite else None
        one_connection = isinstance(self.engine.pool, StaticPool | SingletonThreadPool)
        self._reader = self._writer if one_connection else None

    @property
    def shared_url(self) -> URL | None:
        """How another process can reach this database, if we know that."""
        if not self._owned:
            return None
        if self.is_sqlite:
            with self.connect() as connection:
                if not _file_of(connection):
                    return None
        return self.engine.url

    def location(self) -> str:
        if not self.is_sqlite:
            url = self.engine.url
            return URL.create(
                "postgresql", url.username, None, url.host, url.port, url.database
            ).render_as_string()
        with self.connect() as connection:
            return _file_of(connection)

    def _open(self) -> bytes:
        with self.connect() as connection:
            salt = schema.salt_if_ready(connection, read_only=self.read_only)
        if self.is_sqlite and self._owned and not self.read_only:
            self._use_wal()
        if salt:
            return salt
        with self.schema_transaction() as connection:
            return schema.install(connection)

    def _use_wal(self) -> None:
        """Changing the journal mode fails at once, without waiting, if another process is busy."""
        deadline = time.monotonic() + self.lock_timeout
        while True:
            try:
                with self.connect() as connection:
                    mode = connection.exec_driver_sql("PRAGMA journal_mode=WAL").scalar()
                    self._has_wal = mode == "wal"
                    if self._has_wal and write_ahead_log.has_reset_bug():
                        self._checkpoints = LockedCheckpoints(_file_of(connection))
                return
            except Busy:
                if time.monotonic() > deadline:
                    raise
                time.sleep(_RETRY_SECONDS)

    def close(self) -> None:
        self._closed = True
        if self._owned:
            self.engine.dispose(close=self._pid == os.getpid())

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        self.check_usable()
        try:
            with self._held(self._reader), self._source.connect() as connection:
                self.prepare(connection)
                try:
                    yield connection
                finally:
                    if self.read_only:
                        check_unchanged(connection)
        except FAILURES as error:
            raise ours(error) from None

    @contextmanager
    def writer(self) -> Iterator[Connection]:
        """A connection for a statement that cannot be part of a transaction."""
        self.check_writable()
        with self._held(self._writer), self.connect() as connection, self._checkpointed(connection):
            yield connection

    @contextmanager
    def transaction(
        self, wait: float | None = None, *, durable: bool = True
    ) -> Iterator[Connection]:
        """`wait` shortens the wait for locks, for a write that can be done without.

        One that need not be `durable` does not wait for the disk, so a power cut may undo it whole.
        """
        self.check_writable()
        wait = self.lock_timeout if wait is None else min(wait, self.lock_timeout)
        with (
            self._held(self._writer, wait),
            self.connect() as connection,
            self._sqlite_waiting(connection, wait),
            self._checkpointed(connection),
            _unsynced(connection) if self._has_wal and not durable else nullcontext(),
        ):
            self._begin(connection, wait)
            yield connection
            connection.commit()

    @contextmanager
    def _checkpointed(self, connection: Connection) -> Iterator[None]:
        """Around a write, where SQLite cannot be left to checkpoint its log."""
        if self._checkpoints is None:
            yield
            return
        driver = sqlite_driver(connection)
        if not connection.info.get(_CHECKPOINTED):
            self._checkpoints.take_over(driver)
            connection.info[_CHECKPOINTED] = True
        yield
        self._checkpoints.after_commit(driver)

    @contextmanager
    def schema_transaction(self) -> Iterator[Connection]:
        """Holds the lock under which tables are made, so that two processes do not collide."""
        with self.transaction() as connection:
            self.lock_name(connection, b"schema")
            if self.is_sqlite and not sqlite_driver(connection).in_transaction:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def _begin(self, connection: Connection, wait: float) -> None:
        """A host's engine may commit each statement, or read from one snapshot."""
        if not self.is_sqlite:
            begin = ""
            if self._owned and autocommits(connection):
                begin = "BEGIN ISOLATION LEVEL READ COMMITTED; "
            else:
                connection.execution_options(isolation_level="READ COMMITTED")
            connection.exec_driver_sql(f"{begin}SET LOCAL lock_timeout = {milliseconds(wait)}")
        elif self._owned:
            connection.begin()
        elif autocommits(connection):
            connection.exec_driver_sql("BEGIN IMMEDIATE")

    def check_writable(self) -> None:
        self.check_usable()
        if self.read_only:
            raise ReadOnly("This store was opened with read_only=True")

    def check_usable(self) -> None:
        if self._closed:
            raise StorageError("This store is closed")
        if self._pid != os.getpid():
            if not self.is_sqlite:
                # The parent still uses its connections: the child must neither use nor close them.
                self.engine.dispose(close=False)
            self._new_process()

    def _held(
        self, lock: "threading.RLock | None", wait: float | None = None
    ) -> AbstractContextManager[object]:
        return _within(lock, wait or self.lock_timeout) if lock else nullcontext()

    def prepare(self, connection: Connection) -> None:
        if not self.is_sqlite or connection.info.get(_PREPARED):
            return
        driver = sqlite_driver(connection)
        driver.execute(f"PRAGMA busy_timeout={milliseconds(self.lock_timeout)}")
        driver.execute("PRAGMA secure_delete=ON")
        # On macOS, a plain fsync leaves the write in the drive's cache. Others ignore this.
        driver.execute("PRAGMA fullfsync=ON")
        if not driver.in_transaction:
            driver.execute("PRAGMA synchronous=FULL")
            connection.info[_PREPARED] = True
            connection.info[DIRECT] = self._owned

    @contextmanager
    def _sqlite_waiting(self, connection: Connection, wait: float) -> Iterator[None]:
        if not self.is_sqlite or wait == self.lock_timeout:
            yield
            return
        driver = sqlite_driver(connection)
        driver.execute(f"PRAGMA busy_timeout={milliseconds(wait)}")
        try:
            yield
        finally:
            driver.execute(f"PRAGMA busy_timeout={milliseconds(self.lock_timeout)}")

    def lock_name(self, connection: Connection, name: bytes) -> None:
        """Lock something that has no row yet. On SQLite, any write has locked it all."""
        if not self.is_sqlite:
            key = int.from_bytes(sha256(b"mnemolog" + name).digest()[:8], signed=True)
            connection.execute(select(func.pg_advisory_xact_lock(key)))

    def flush_old_pages(self, wait: float) -> bool:
        """Empty SQLite's write-ahead log, which holds old pages. A reader can prevent that."""
        deadline = time.monotonic() + wait
        while not self._try_to_empty_log(max(_RETRY_SECONDS, deadline - time.monotonic())):
            if time.monotonic() >= deadline:
                return False
            time.sleep(_RETRY_SECONDS)
        return True

    def _try_to_empty_log(self, wait: float) -> bool:
        empty = self._checkpoints.empty if self._checkpoints else write_ahead_log.truncate
        try:
            with (
                self._held(self._writer, wait),
                self.connect() as connection,
                # A waiting checkpoint holds up every writer, so it waits a little at a time.
                self._sqlite_waiting(connection, _RETRY_SECONDS),
            ):
                return empty(sqlite_driver(connection))
        except Busy:
            return False


def milliseconds(seconds: float) -> int:
    """At least 1, since 0 means "no limit" to PostgreSQL."""
    return max(1, round(seconds * 1000))


def sqlite_driver(connection: Connection) -> sqlite3.Connection:
    """Going past SQLAlchemy keeps a host's "begin" listener from starting a transaction."""
    return cast("sqlite3.Connection", connection.connection.driver_connection)


def _file_of(connection: Connection) -> str:
    """The full path of a SQLite database, or nothing if it is in memory."""
    return str(connection.exec_driver_sql("PRAGMA database_list").all()[0].file)


def autocommits(connection: Connection) -> bool:
    driver = connection.connection.driver_connection
    if connection.dialect.name != "sqlite":
        return getattr(driver, "autocommit", False) is True
    # Any statement lets a host's "begin" listener open its transaction first.
    connection.exec_driver_sql("SELECT 1").close()
    manual = getattr(driver, "isolation_level", "") is None
    manual = manual or getattr(driver, "autocommit", False) is True
    return manual and not getattr(driver, "in_transaction", False)


@contextmanager
def _unsynced(connection: Connection) -> Iterator[None]:
    """Only with a write-ahead log is this safe from corruption."""
    driver = sqlite_driver(connection)
    driver.execute("PRAGMA synchronous=NORMAL")
    # After a failure, `prepare` sets it back when the connection is next used.
    connection.info[_PREPARED] = False
    yield
    driver.execute("PRAGMA synchronous=FULL")
    connection.info[_PREPARED] = True


@contextmanager
def _within(lock: "threading.RLock", seconds: float) -> Iterator[None]:
    if not lock.acquire(timeout=seconds):
        raise Busy(f"Another thread held the database for over {seconds:g} s. Try again.")
    try:
        yield
    finally:
        lock.release()


def server_time(connection: Connection) -> datetime | None:
    """A second opinion on the time. `None` on SQLite, which would only repeat the host's clock."""
    if connection.dialect.name == "sqlite":
        return None
    reading = func.clock_timestamp(type_=DateTime(timezone=True))
    moment: datetime = connection.execute(select(reading)).scalar_one()
    return moment


_CONTENTION = {"55P03", "40001", "40P01"}
"""PostgreSQL's codes for a lock timeout, a serialisation failure and a deadlock."""
_REMEDIES = {
    "53100": "Free some disk space. Nothing that was acknowledged is lost.",
    "SQLITE_FULL": "Free some disk space. Nothing that was acknowledged is lost.",
    "SQLITE_IOERR_WRITE": "The disk may be full. Nothing that was acknowledged is lost.",
    "25006": "To read from a replica, open the store with read_only=True.",
    "42501": "To use a role that may only read, open the store with read_only=True.",
}
FAILURES = (exc.TimeoutError, exc.DBAPIError, sqlite3.Error)


def ours(error: Exception) -> MnemologError:
    """A database's error as ours. Raise it `from None`: its later lines can quote the row."""
    if isinstance(error, exc.TimeoutError):
        return Busy("Every connection of the pool stayed busy. Try again.")
    cause = getattr(error, "orig", error)
    message = str(cause).partition("\n")[0].rstrip(".")
    code = getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorname", "")
    if code in _CONTENTION or " is locked" in message:
        return Busy(f"Another writer held the space for too long ({message}). Try again.")
    return StorageError(f"The database failed: {message}. {_REMEDIES.get(code, '')}".rstrip())
