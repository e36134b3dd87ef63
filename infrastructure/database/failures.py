"""Turns the databases' errors into ours."""

import sqlite3

from sqlalchemy import exc

from mnemolog.domain.errors import Busy, MnemologError, StorageError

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
    """Raise it `from None`: the original's later lines can quote the row."""
    if isinstance(error, exc.TimeoutError):
        return Busy("Every connection of the pool stayed busy. Try again.")
    cause = getattr(error, "orig", error)
    message = str(cause).partition("\n")[0].rstrip(".")
    code = getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorname", "")
    if code in _CONTENTION or " is locked" in message:
        return Busy(f"Another writer held the space for too long ({message}). Try again.")
    return StorageError(f"The database failed: {message}. {_REMEDIES.get(code, '')}".rstrip())
