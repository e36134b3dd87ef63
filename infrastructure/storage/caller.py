"""The host's own transaction, which our reads and writes become part of."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from sqlalchemy import Connection, exc, func, select

from mnemolog.domain.errors import InvalidInput, NotFound, StorageError
from mnemolog.infrastructure.storage import schema
from mnemolog.infrastructure.storage.database import (
    Database,
    autocommits,
    milliseconds,
    sqlite_driver,
)
from mnemolog.infrastructure.storage.failures import translated

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

_STORE = "mnemolog.store"
_UNCOMMITTED = "mnemolog.uncommitted"
_LOCK_TIMEOUT = "lock_timeout"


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
            with translated():
                # A session has another connection in each of its transactions.
                given = self._given
                connection = given if isinstance(given, Connection) else given.connection()
                self._check(connection)
                yield connection
        except exc.InvalidRequestError as error:
            why = str(error).partition("\n")[0].partition(" Original exception")[0]
            raise StorageError(f"Your connection or session cannot be used: {why}") from None

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """In a savepoint: a write that fails leaves nothing, and the caller can go on."""
        self._database.check_writable()
        with self.reading() as connection:
            if self._database.is_sqlite and not sqlite_driver(connection).in_transaction:
                # The driver begins late, and releasing an outermost savepoint would commit.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            with connection.begin_nested(), self._bounded_wait(connection):
                yield connection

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

    @contextmanager
    def _bounded_wait(self, connection: Connection) -> Iterator[None]:
        """After a failure, rolling the savepoint back restores the caller's setting."""
        if self._database.is_sqlite:
            yield
            return
        ours = str(milliseconds(self._database.lock_timeout))
        theirs = connection.execute(
            select(func.current_setting(_LOCK_TIMEOUT), func.set_config(_LOCK_TIMEOUT, ours, True))
        ).scalar()
        yield
        connection.execute(select(func.set_config(_LOCK_TIMEOUT, theirs, True)))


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
