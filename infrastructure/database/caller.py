"""The host's own transaction, which our reads and writes become part of."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from sqlalchemy import Connection, exc

from mnemolog.domain.errors import InvalidInput, NotFound, StorageError
from mnemolog.infrastructure.database import schema
from mnemolog.infrastructure.database.connections import (
    FAILURES,
    Database,
    autocommits,
    milliseconds,
    ours,
    sqlite_driver,
)

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

_STORE = "mnemolog.store"
_UNCOMMITTED = "mnemolog.uncommitted"
_SAVE, _RELEASE, _ROLL_BACK = (
    f"{verb}SAVEPOINT mnemolog_write" for verb in ("", "RELEASE ", "ROLLBACK TO ")
)
_KEEP_TIMEOUT = "SELECT set_config('mnemolog.theirs', current_setting('lock_timeout'), true)"
_RESTORE_TIMEOUT = "SELECT set_config('lock_timeout', current_setting('mnemolog.theirs'), true)"


class Caller:
    def __init__(self, database: Database, given: "Connection | Session") -> None:
        if not isinstance(given, Connection):
            from sqlalchemy.orm import Session, scoped_session

            if not isinstance(given, Session | scoped_session):
                raise InvalidInput(
                    "using: give a SQLAlchemy Connection or Session. With an async one, call "
                    "this inside its run_sync."
                )
        self._database, self._given = database, given
        with self.reading():
            pass

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        self._database.check_usable()
        try:
            # A session has another connection in each of its transactions.
            given = self._given
            connection = given if isinstance(given, Connection) else given.connection()
            self._check(connection)
            yield connection
        except FAILURES as error:
            raise ours(error) from None
        except exc.InvalidRequestError as error:
            why = str(error).partition("\n")[0].partition(" Original exception")[0]
            raise StorageError(f"Your connection or session cannot be used: {why}") from None

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """In a savepoint: a write that fails leaves nothing, and the caller can go on."""
        self._database.check_writable()
        with self.reading() as connection:
            before, after = [_SAVE], [_RELEASE]
            if not self._database.is_sqlite:
                wait = milliseconds(self._database.lock_timeout)
                before += [_KEEP_TIMEOUT, f"SET LOCAL lock_timeout = {wait}"]
                after.insert(0, _RESTORE_TIMEOUT)
            elif not sqlite_driver(connection).in_transaction:
                # The driver begins late, and releasing an outermost savepoint would commit.
                before.insert(0, "BEGIN IMMEDIATE")
            _send(connection, *before)
            try:
                yield connection
            except BaseException:
                # A lost connection or a full disk may have ended the whole transaction already.
                with suppress(exc.SQLAlchemyError):
                    _send(connection, _ROLL_BACK, _RELEASE)
                raise
            _send(connection, *after)

    def _check(self, connection: Connection) -> None:
        database, ours = self._database, self._database.engine.dialect.name
        if connection.dialect.name != ours:
            raise InvalidInput(f"using: this connection is not to the store's database, on {ours}")
        database.prepare(connection)
        if autocommits(connection):
            raise InvalidInput("using: this connection is in autocommit mode. Begin a transaction.")
        if connection.info.get(_STORE) != database.salt:
            if _salt(connection) != database.salt:
                raise InvalidInput("using: this connection is not to the store's database")
            connection.info[_STORE] = database.salt


def _send(connection: Connection, *statements: str) -> None:
    """In one round trip where the driver can, since the space's lock is held meanwhile."""
    together = connection.dialect.driver.startswith("psycopg")
    for statement in ["; ".join(statements)] if together else statements:
        connection.exec_driver_sql(statement)


def _salt(connection: Connection) -> bytes | None:
    try:
        return schema.salt_if_ready(connection, read_only=True)
    except NotFound:
        return None


def written_streams(connection: Connection) -> set[str]:
    """The streams that this connection's present transaction has written to."""
    transaction = connection.get_transaction()
    noted = connection.info.get(_UNCOMMITTED)
    if noted is None or noted[0] is not transaction:
        noted = connection.info[_UNCOMMITTED] = (transaction, set())
    streams: set[str] = noted[1]
    return streams
