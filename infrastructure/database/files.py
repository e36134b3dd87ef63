"""Backing up and compacting a database while it is in use."""

import os
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from sqlalchemy import Table, text

from mnemolog.domain.errors import Busy, Conflict, InvalidInput, NotFound, StorageError
from mnemolog.infrastructure.database.connections import Database, sqlite_driver


def sync_folder(folder: Path) -> None:
    """Make a file's new name, or its removal, durable."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
            if sys.platform == "darwin":
                import fcntl

                # There, fsync stops at the drive's cache. This empties it, of the file's own
                # writes too. Some network file systems lack it.
                with suppress(OSError):
                    fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        finally:
            os.close(descriptor)


_FLUSH_SECONDS = 2.0
_POLL_SECONDS = 0.05
_NEWEST_WRITER = """
    SELECT CAST(xmin AS text) FROM {table} WHERE age(xmin) >= 0 ORDER BY age(xmin) LIMIT 1
"""
_ALL_SEE = """
    SELECT max(age(seen)) < age(CAST(CAST(:writer AS text) AS xid)) FROM (
        SELECT backend_xmin FROM pg_stat_activity
        WHERE (datname IS NULL OR datname = current_database())
            AND backend_type IS DISTINCT FROM 'autovacuum worker'
        UNION ALL SELECT xmin FROM pg_replication_slots
    ) AS views (seen)
"""
_PRIMARY_INDEX = """
    SELECT quote_ident(relname) FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid
    WHERE indisprimary AND indrelid = to_regclass(:table)
"""


def back_up(database: Database, target: str | os.PathLike[str]) -> int:
    """A consistent copy with no free pages. It has its name only once it is whole."""
    if not database.is_sqlite:
        raise InvalidInput(
            "backup is for SQLite. Back PostgreSQL up with pg_dump or pg_basebackup."
        )
    path = _new_file(target)
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
            draft = Path(folder, "copy")
            draft.touch(mode=0o600)
            with database.connect() as connection:
                sqlite_driver(connection).execute("VACUUM INTO ?", (str(draft),))
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(path)
        sync_folder(path.parent)
        return path.stat().st_size
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}") from None


def _new_file(target: object) -> Path:
    if not isinstance(target, str | os.PathLike) or not os.fspath(target):
        raise InvalidInput("backup: give the path of a new file")
    path = Path(target).expanduser().absolute()
    # SQLite would apply a log that an earlier database left under this name.
    for taken in (path, Path(f"{path}-wal"), Path(f"{path}-journal")):
        if os.path.lexists(taken):
            raise Conflict(f"{taken} exists. A backup replaces no file, so give a new name.")
    if not os.path.isdir(path.parent):  # noqa: PTH112 - `Path.is_dir` raises on some bad names
        raise NotFound(f"{path.parent} does not exist")
    return path


def vacuum(database: Database) -> int:
    """Gives the bytes by which a SQLite database shrank."""
    with database.writer() as connection:
        driver = sqlite_driver(connection)
        size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        before: int = driver.execute(size).fetchone()[0]
        driver.execute("VACUUM")
        after: int = driver.execute(size).fetchone()[0]
    database.flush_old_pages(_FLUSH_SECONDS)
    return max(0, before - after)


def outwait_transactions(database: Database, table: Table) -> None:
    """Until every transaction on PostgreSQL sees all the rows that this table has now.

    For one that began earlier, a rewrite would keep the old rows that it can still see.
    """
    with database.connect() as connection:
        writer = connection.execute(text(_NEWEST_WRITER.format(table=table.name))).scalar()
    deadline = time.monotonic() + _FLUSH_SECONDS
    while writer is not None:
        with database.connect() as connection:
            if connection.execute(text(_ALL_SEE), {"writer": writer}).scalar():
                return
        if time.monotonic() > deadline:
            raise Busy(
                "A transaction or a replica from before an erasure still needs its old rows. "
                "Vacuum again when it has ended."
            )
        time.sleep(_POLL_SECONDS)


def rewrite(database: Database, table: Table) -> int:
    """Give a PostgreSQL table new files and statistics. Gives the bytes by which it shrank.

    VACUUM FULL does the same as CLUSTER, but only warns if it may not, and takes no local timeout.
    """
    size, named = text("SELECT pg_total_relation_size(to_regclass(:table))"), {"table": table.name}
    # Whatever asks for the table meanwhile queues behind this lock, so the wait is short.
    with database.transaction(_FLUSH_SECONDS) as connection:
        index = connection.execute(text(_PRIMARY_INDEX), named).scalar()
        if index is None:  # The read tables are made only when they are first used.
            return 0
        before: int = connection.execute(size, named).scalar_one()
        connection.exec_driver_sql(f"CLUSTER {table.name} USING {index}")
        connection.exec_driver_sql(f"ANALYZE {table.name}")
        after: int = connection.execute(size, named).scalar_one()
    return max(0, before - after)
