"""Turns a location into a SQLAlchemy engine."""

import os
import sqlite3
import threading
import time
from pathlib import Path
from typing import Any
from weakref import WeakSet

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    QueuePool,
    StaticPool,
    create_engine,
    event,
    exc,
    make_url,
)
from sqlalchemy.pool import ConnectionPoolEntry

from mnemolog.domain.errors import Busy, InvalidInput, MissingExtra, NotFound, StorageError

# Closes SQLite connections before a fork.
#
# SQLite notes in memory which file locks its process holds. A child inherits the notes and not the
# locks, so even a connection of its own would go unseen, and the parent would delete the
# write-ahead log under it on closing.


_DRAIN_SECONDS = 5
_POLL_SECONDS = 0.005


class ForkGate:
    def __init__(self, engine: Engine, *, owned: bool) -> None:
        self._engine = engine
        # Ours come back at once. A host may keep a connection for as long as it likes.
        self._patience = _DRAIN_SECONDS if owned else 0
        self.lock = threading.Lock()
        with _registry:
            _gates.add(self)

    def connect(self) -> Connection:
        with self.lock:
            return self._engine.connect()

    def shut(self) -> None:
        self.lock.acquire()
        pool, deadline = self._engine.pool, time.monotonic() + self._patience
        if isinstance(pool, QueuePool):
            while pool.checkedout() and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS)
            self._engine.dispose()


_gates: WeakSet[ForkGate] = WeakSet()
_shut: list[ForkGate] = []
_registry = threading.Lock()


def _before() -> None:
    _registry.acquire()
    for gate in list(_gates):
        _shut.append(gate)
        gate.shut()


def _after() -> None:
    while _shut:
        _shut.pop().lock.release()
    _registry.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before, after_in_parent=_after, after_in_child=_after)


# Reads a SQLite file in a folder that we cannot write to.
#
# To read a database that has a write-ahead log, SQLite needs the `-wal` and `-shm` files, and a
# closed store has neither. Where it cannot make them, it can only read the file as `immutable`
# (https://sqlite.org/wal.html#readonly), without locks and without looking for changes. The
# folder's owner may still write, so we look for changes ourselves, before and after each use of a
# connection.


_SEEN = "mnemolog.immutable"
"""In the `info` of an immutable connection: the file, and how it was on connecting."""
_CANNOT_MAKE_FILES = ("SQLITE_READONLY_DIRECTORY", "SQLITE_CANTOPEN")


def allow_unwritable_folder(engine: Engine, path: Path) -> None:
    """Make a read-only engine's connections immutable whenever SQLite can read no other way."""
    file = path.resolve()

    @event.listens_for(engine, "do_connect")
    def connect(_: object, entry: ConnectionPoolEntry, given: list[str], options: Any) -> Any:
        seen = _version(file)
        driver = sqlite3.connect(given[0], **options)
        if not _lacks_files(driver):
            return driver
        driver.close()
        if _has_logged_writes(file):
            raise StorageError(
                f"{file} cannot be read: {file.name}-wal holds writes, and SQLite can neither open "
                "nor make the files beside it. Copy all three to a folder that you can write to."
            )
        entry.info[_SEEN] = (file, seen)
        return sqlite3.connect(f"{given[0]}&immutable=1", **options)

    @event.listens_for(engine, "checkout")
    def renew(_: object, entry: ConnectionPoolEntry, __: object) -> None:
        if _SEEN in entry.info and (_has_changed(entry.info) or _has_logged_writes(file)):
            # The pool then connects again.
            raise exc.DisconnectionError


def check_unchanged(connection: Connection) -> None:
    """What an immutable connection read while the file changed may be a mix of old and new."""
    if not connection.invalidated and _SEEN in connection.info and _has_changed(connection.info):
        raise Busy("The store was written to during this read. Try again.") from None


def _lacks_files(driver: sqlite3.Connection) -> bool:
    """Any other failure is left to the first query, which reports it."""
    try:
        driver.execute("PRAGMA schema_version").close()
    except sqlite3.Error as error:
        return error.sqlite_errorname in _CANNOT_MAKE_FILES
    return False


def _has_changed(info: dict[Any, Any]) -> bool:
    file, seen = info[_SEEN]
    return bool(_version(file) != seen)


def _version(file: Path) -> tuple[int, int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _has_logged_writes(file: Path) -> bool:
    try:
        return Path(f"{file}-wal").stat().st_size > 0
    except OSError:
        return False


Location = str | os.PathLike[str] | URL | Engine

_SUPPORTED = ("sqlite", "postgresql")
_CONNECT_SECONDS = 10
_PREPARE_THRESHOLD = "prepare_threshold"
"""An argument of psycopg's: how often a statement runs before the server is asked to keep it."""


def engine_for(location: Location, *, read_only: bool, pool_timeout: float) -> Engine:
    if isinstance(location, Engine):
        _check_supported(location.dialect.name, location.url)
        return location
    url = _url(location)
    _check_supported(url.get_backend_name(), url)
    if url.get_backend_name() == "sqlite":
        return _sqlite(url, read_only)
    return _postgres(url, pool_timeout)


def _url(location: object) -> URL:
    if isinstance(location, URL):
        return location
    if not isinstance(location, str | os.PathLike) or not os.fspath(location):
        raise InvalidInput("location: give a file path, a SQLAlchemy URL or an Engine")
    if "\0" in os.fspath(location):
        raise InvalidInput("location: must not hold a NUL character")
    if isinstance(location, str) and "://" in location:
        try:
            url = make_url(location)
        except (exc.ArgumentError, ValueError):
            raise InvalidInput("location: this is not a database URL") from None
        plain = url.drivername in ("postgres", "postgresql")
        return url.set(drivername="postgresql+psycopg") if plain else url
    return URL.create("sqlite", database=os.fspath(location))


def _check_supported(name: str, url: URL) -> None:
    if name not in _SUPPORTED:
        raise InvalidInput(f"location: Mnemolog runs on SQLite and PostgreSQL, not on {name}")
    try:
        usable = not url.get_dialect().is_async
    except exc.ArgumentError:
        usable = False
    if not usable:
        raise InvalidInput(
            f"location: {url.drivername} is no synchronous driver. Use sqlite:// or postgresql://"
        )


def _sqlite(url: URL, read_only: bool) -> Engine:
    options = {"connect_args": {"check_same_thread": False}, "hide_parameters": True}
    if url.database in (None, "", ":memory:"):
        return create_engine(url, poolclass=StaticPool, **options)
    if "uri" not in url.query:
        path = Path(url.database or "").expanduser().absolute()
        if os.path.isdir(path):  # noqa: PTH112 - `Path.is_dir` raises on a name that is too long
            raise InvalidInput(f"{path} is a folder. Give the path of a database file.")
        if not os.path.lexists(path if read_only else path.parent):
            raise NotFound(f"{path if read_only else path.parent} does not exist")
        url = url.set(database=str(path))
        if read_only:
            url = url.set(database=path.as_uri(), query={"mode": "ro", "uri": "true"})
            engine = create_engine(url, max_overflow=-1, **options)
            allow_unwritable_folder(engine, path)
            return engine
    return create_engine(url, max_overflow=-1, **options)


def _postgres(url: URL, pool_timeout: float) -> Engine:
    if "connect_timeout" not in url.query:
        url = url.update_query_dict({"connect_timeout": str(_CONNECT_SECONDS)})
    is_psycopg = url.get_driver_name() == "psycopg"
    threshold = url.query.get(_PREPARE_THRESHOLD)
    try:
        engine = create_engine(
            url.difference_update_query([_PREPARE_THRESHOLD]),
            connect_args={} if threshold is None else {_PREPARE_THRESHOLD: _threshold(threshold)},
            pool_pre_ping=True,
            pool_timeout=pool_timeout,
            hide_parameters=True,
            # A read then costs no BEGIN and ROLLBACK, and psycopg keeps its prepared statements.
            isolation_level="AUTOCOMMIT" if is_psycopg else None,
        )
    except ImportError:
        raise MissingExtra.named("postgres", "PostgreSQL") from None
    if is_psycopg and threshold is None:
        event.listen(engine, "connect", _prepare_nothing_behind_a_pooler, insert=True)
    return engine


def _threshold(given: str | tuple[str, ...]) -> int | None:
    if isinstance(given, str) and given.isdecimal():
        return int(given)
    if isinstance(given, str) and given.lower() == "none":
        return None
    raise InvalidInput(f"location: {_PREPARE_THRESHOLD} must be a whole number, or none")


def _prepare_nothing_behind_a_pooler(driver: Any, _: object) -> None:
    """A pooler such as PgBouncer runs each transaction on any of its server connections.

    A statement that was prepared on one is missing on the next. A pooler is known by this: it
    greets us with a process id of its own making, and not that of the process that answers.
    """
    [answering] = driver.execute("SELECT pg_backend_pid()", prepare=False).fetchone()
    if answering != driver.info.backend_pid:
        driver.prepare_threshold = None
    driver.rollback()
