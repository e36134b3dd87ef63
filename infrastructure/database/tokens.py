"""The table of the HTTP service's tokens. It is made with the first token."""

from typing import Any, NamedTuple

from sqlalchemy import Column, Connection, Row, bindparam, select

from mnemolog.infrastructure.database.connections import Database
from mnemolog.infrastructure.database.schema import terms_in_role, token_columns
from mnemolog.infrastructure.database.schema import tokens as _table

_STANDING = (_table.c.hash == bindparam("key")) & _table.c.revoked.is_(None)
_BY_HASH = select(_table).where(_STANDING)
_ANY = select(_table.c.name).limit(1)


class TokenRow(NamedTuple):
    """A token as it is stored: its secret and its spaces as hashes, and its times as ISO text."""

    name: str
    hash: bytes
    role: Any
    spaces: list[str] | None
    sources: list[Any]
    created: str
    revoked: str | None = None
    consent: bool = False
    expires: str | None = None


class TokenTable:
    """Nothing is cached, so a change made by any process holds from the next call."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._is_current = False

    def add(self, row: TokenRow) -> bool:
        """False if the name is taken."""
        with self._database.schema_transaction() as connection:
            _table.create(connection, checkfirst=True)
            if _has(connection, row.name):
                return False
            connection.execute(_table.insert().values(row._asdict()))
        return True

    def revoke(self, name: str, now: str) -> bool:
        """False if no token has the name."""
        with self._database.transaction() as connection:
            if not (self._columns(connection) and _has(connection, name)):
                return False
            standing = (_table.c.name == name) & _table.c.revoked.is_(None)
            connection.execute(_table.update().where(standing).values(revoked=now))
        return True

    def rows(self) -> list[TokenRow]:
        """Oldest first, the revoked ones too."""
        with self._database.connect() as connection:
            if not (columns := self._columns(connection)):
                return []
            query = select(*columns).order_by(_table.c.created, _table.c.name)
            return [_loaded(row) for row in connection.execute(query)]

    def is_empty(self) -> bool:
        with self._database.connect() as connection:
            return not self._columns(connection) or connection.execute(_ANY).first() is None

    def standing(self, secret_hash: bytes) -> TokenRow | None:
        """The token with this secret, unless it is revoked."""
        with self._database.connect() as connection:
            if not (columns := self._columns(connection)):
                return None
            query = _BY_HASH if self._is_current else select(*columns).where(_STANDING)
            row = connection.execute(query, {"key": secret_hash}).first()
        return None if row is None else _loaded(row)

    def _columns(self, connection: Connection) -> list[Column[Any]]:
        """Another process may make or migrate the table at any time, so only that is final."""
        columns = list(_table.c) if self._is_current else token_columns(connection)
        self._is_current = len(columns) == len(_table.c)
        return columns


def _loaded(row: Row[Any]) -> TokenRow:
    """A store that is opened to read only is not migrated."""
    return TokenRow(**row._asdict() | terms_in_role(row.role))


def _has(connection: Connection, name: str) -> bool:
    return connection.execute(_ANY.where(_table.c.name == name)).first() is not None
