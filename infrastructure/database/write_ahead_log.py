"""Checkpoints SQLite's write-ahead log, and empties it after an erasure.

Most versions of SQLite have the "WAL-reset bug" (https://sqlite.org/wal.html#walresetbug): if one
connection commits just as another starts a checkpoint, that commit can be lost. SQLite's automatic
checkpoints run without the write lock, and so does a TRUNCATE checkpoint that finds it taken. On
those versions we use neither. One connection holds the write lock, which keeps every process from
committing, while a second one checkpoints.
"""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

_logger = logging.getLogger(__name__)
CHECKPOINT_BYTES = 4 * 1024 * 1024
"""About the 1,000 pages at which SQLite itself checkpoints."""
_HEADER_BYTES = 32
_FRAME_HEADER_BYTES = 24
_LOCK_SECONDS = 0.02
_FIXED_FROM = (3, 51, 3)
_BACKPORTS = {(3, 44): 6, (3, 50): 7}


def has_reset_bug(version: tuple[int, int, int] = sqlite3.sqlite_version_info) -> bool:
    fixed_patch = _BACKPORTS.get(version[:2])
    if fixed_patch is not None:
        return version[2] < fixed_patch
    return version < _FIXED_FROM


def truncate(driver: sqlite3.Connection) -> bool:
    """Empty the log in SQLite's own way. False if a reader or a writer prevents that."""
    return not driver.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


class LockedCheckpoints:
    """The checkpoints of one database file, each made under its write lock."""

    def __init__(self, file: str) -> None:
        self._file = Path(file)
        self._log = Path(f"{file}-wal")

    @staticmethod
    def take_over(driver: sqlite3.Connection) -> None:
        """Stop a connection's own checkpoints. The limit makes the file shrink when it restarts."""
        driver.execute("PRAGMA wal_autocheckpoint=0")
        driver.execute(f"PRAGMA journal_size_limit={CHECKPOINT_BYTES}")

    def after_commit(self, driver: sqlite3.Connection) -> None:
        """Checkpoint a long log. The commit stands whatever happens, and the next tries again."""
        if self._size() <= CHECKPOINT_BYTES:
            return
        try:
            with self._second_connection() as holder:
                _checkpoint(holder, driver)
        except sqlite3.Error as error:
            if not _is_busy(error):
                _logger.warning("The write-ahead log was not checkpointed: %s", error)

    def empty(self, driver: sqlite3.Connection) -> bool:
        """Leave no old page in the log. False if a reader or a writer prevents that.

        The first commit after a whole checkpoint starts the log anew, and cuts the file to the size
        limit. So we commit one page that holds no content, and see that only it is left.
        """
        try:
            with self._second_connection() as holder:
                page_bytes: int = holder.execute("PRAGMA page_size").fetchone()[0]
                holder.execute("PRAGMA journal_size_limit=0")
                # Under FULL, SQLite may pad the commit with copies of its page.
                holder.execute("PRAGMA synchronous=NORMAL")
                if not _checkpoint(holder, driver):
                    return False
                holder.execute("BEGIN IMMEDIATE")
                version: int = holder.execute("PRAGMA user_version").fetchone()[0]
                holder.execute(f"PRAGMA user_version={version}")
                holder.execute("COMMIT")
                return self._size() <= _HEADER_BYTES + _FRAME_HEADER_BYTES + page_bytes
        except sqlite3.Error as error:
            if _is_busy(error):
                return False
            raise

    @contextmanager
    def _second_connection(self) -> Iterator[sqlite3.Connection]:
        uri = f"{self._file.as_uri()}?mode=rw"
        holder = sqlite3.connect(uri, timeout=_LOCK_SECONDS, isolation_level=None, uri=True)
        with closing(holder):
            holder.execute("PRAGMA fullfsync=ON")
            self.take_over(holder)
            yield holder

    def _size(self) -> int:
        try:
            return self._log.stat().st_size
        except FileNotFoundError:
            return 0


def _checkpoint(holder: sqlite3.Connection, driver: sqlite3.Connection) -> bool:
    """True if the whole log reached the database file."""
    holder.execute("BEGIN IMMEDIATE")
    try:
        busy, frames, copied = driver.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
    finally:
        holder.execute("ROLLBACK")
    return bool(not busy and frames == copied)


def _is_busy(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")
