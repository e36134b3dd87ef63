"""Connections and transactions, and what differs in them between SQLite and PostgreSQL."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from hashlib import sha256

from sqlalchemy import URL, Connection, Engine, SingletonThreadPool, StaticPool, exc, func, select

from mnemolog.domain.errors import Busy, ReadOnly, StorageError
from mnemolog.infrastructure.storage import schema
from mnemolog.infrastructure.storage.engines import Location, engine_for

_PREPARED = "mnemolog.prepared"
_RETRY_SECONDS = 0.02
_CONTENTION = {"55P03", "40001", "40P01"}
"""PostgreSQL's codes for a lock timeout, a serialisation failure and a deadlock."""


class Database:
    def __init__(self, location: Location, *, read_only: bool, lock_timeout: float) -> None:
        self.engine = engine_for(location, read_only=read_only)
        self.read_only = read_only
        self.lock_timeout = lock_timeout
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        self._owned = not isinstance(location, Engine)
        self._closed = False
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
        return self.engine.url if self._owned and self._reader is None else None

    def _open(self) -> bytes:
        with self.connect() as connection:
            salt = schema.salt_if_ready(connection, read_only=self.read_only)
        if self.is_sqlite and self._owned and not self.read_only:
            self._use_wal()
        if salt:
            return salt
        with self.transaction() as connection:
            if not self.is_sqlite:
                self.lock_name(connection, b"schema")
            elif not getattr(connection.connection.dbapi_connection, "in_transaction", False):
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            return schema.install(connection)

    def _use_wal(self) -> None:
        """Changing the journal mode fails at once, without waiting, if another process is busy."""
        deadline = time.monotonic() + self.lock_timeout
        while True:
            try:
                with self.connect() as connection:
                    connection.exec_driver_sql("PRAGMA journal_mode=WAL")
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
        self._check_usable()
        with self._held(self._reader), translated(), self.engine.connect() as connection:
            self.prepare(connection)
            yield connection

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        self.check_writable()
        with self._held(self._writer), self.connect() as connection:
            if not self._owned:
                self._own_the_transaction(connection)
            yield connection
            connection.commit()

    def _own_the_transaction(self, connection: Connection) -> None:
        """A host's engine may commit each statement, or read from one snapshot."""
        if self.is_sqlite:
            if autocommits(connection):
                connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execution_options(isolation_level="READ COMMITTED")
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = {self._timeout_ms}")

    def check_writable(self) -> None:
        self._check_usable()
        if self.read_only:
            raise ReadOnly("This store was opened with read_only=True")

    def _check_usable(self) -> None:
        if self._closed:
            raise StorageError("This store is closed")
        if self._pid != os.getpid():
            # The parent still uses its connections, so the child must neither use nor close them.
            self.engine.dispose(close=False)
            self._new_process()

    def _held(self, lock: "threading.RLock | None") -> AbstractContextManager[object]:
        return _within(lock, self.lock_timeout) if lock else nullcontext()

    @property
    def _timeout_ms(self) -> int:
        return max(1, round(self.lock_timeout * 1000))

    def prepare(self, connection: Connection) -> None:
        if connection.info.get(_PREPARED):
            return
        if self.is_sqlite:
            # Past the driver's cursor, so that a host's "begin" listener does not start one.
            driver = connection.connection.driver_connection
            assert driver is not None
            driver.execute(f"PRAGMA busy_timeout={self._timeout_ms}")
            driver.execute("PRAGMA secure_delete=ON")
            if driver.in_transaction:
                return
            driver.execute("PRAGMA synchronous=FULL")
        elif self._owned:
            connection.exec_driver_sql(f"SET lock_timeout = {self._timeout_ms}")
            connection.commit()
        connection.info[_PREPARED] = True

    def lock_name(self, connection: Connection, name: bytes) -> None:
        """Lock something that has no row yet. On SQLite, any write has locked it all."""
        if not self.is_sqlite:
            key = int.from_bytes(sha256(b"mnemolog" + name).digest()[:8], signed=True)
            connection.execute(select(func.pg_advisory_xact_lock(key)))

    def flush_old_pages(self, wait: float) -> bool:
        """Empty SQLite's write-ahead log, which holds old pages. A reader can prevent that."""
        if not self.is_sqlite:
            return True
        with self.connect() as connection:
            driver = connection.connection.driver_connection
            assert driver is not None
            deadline = time.monotonic() + wait
            driver.execute(f"PRAGMA busy_timeout={round(wait * 1000)}")
            try:
                # Another checkpoint makes this one fail at once, so it is tried again.
                while driver.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    if time.monotonic() >= deadline:
                        return False
                    time.sleep(_RETRY_SECONDS)
            finally:
                driver.execute(f"PRAGMA busy_timeout={self._timeout_ms}")
        return True


def autocommits(connection: Connection) -> bool:
    driver = connection.connection.driver_connection
    if connection.dialect.name != "sqlite":
        return getattr(driver, "autocommit", False) is True
    # An empty statement lets a host's "begin" listener open its transaction first.
    connection.exec_driver_sql("")
    manual = getattr(driver, "isolation_level", "") is None
    return manual and not getattr(driver, "in_transaction", False)


@contextmanager
def _within(lock: "threading.RLock", seconds: float) -> Iterator[None]:
    if not lock.acquire(timeout=seconds):
        raise Busy(f"Another thread held the database for over {seconds:g} s. Try again.")
    try:
        yield
    finally:
        lock.release()


@contextmanager
def translated() -> Iterator[None]:
    """Database errors become ours. SQLAlchemy's own quote the row, so they are not chained."""
    try:
        yield
    except exc.TimeoutError:
        raise Busy("Every connection of the pool stayed busy. Try again.") from None
    except (exc.DBAPIError, sqlite3.Error) as error:
        cause = getattr(error, "orig", error)
        message = str(cause).partition("\n")[0]
        if getattr(cause, "sqlstate", None) in _CONTENTION or " is locked" in message:
            raise Busy(
                f"Another writer held the space for too long ({message}). Try again."
            ) from None
        raise StorageError(f"The database failed: {message}") from None
