"""The tables, and their version.

On SQLite, deleting or growing a row moves its neighbours between pages and leaves copies of them
behind. So the tables that hold content only ever gain rows at their end, and lose content by
having it set to NULL. Rows that change in place, such as heads, hold no content.
"""

import json
import secrets
from collections.abc import Callable
from typing import Any

from sqlalchemy import (
    DDL,
    JSON,
    BigInteger,
    Boolean,
    Column,
    Connection,
    DateTime,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    event,
    inspect,
    select,
    text,
)

from mnemolog.domain.errors import NotFound, StorageError


def _add_tables(connection: Connection) -> None:
    """Format 2 has new kinds of event, and a table of analyses that format 1 would not erase."""
    metadata.create_all(connection)
    if connection.dialect.name == "postgresql":
        _copy_grants(connection, vectors, analyses)


def _copy_grants(connection: Connection, model: Table, new: Table) -> None:
    """So that the roles which could use the store before its upgrade still can."""
    statements = text(
        "SELECT format('GRANT %s ON %I TO %s', privilege_type, CAST(:new AS text), "
        "CASE grantee WHEN 0 THEN 'PUBLIC' ELSE CAST(CAST(grantee AS regrole) AS text) END) "
        "FROM pg_class, aclexplode(relacl) WHERE oid = CAST(:model AS regclass)"
    )
    for grant in connection.execute(statements, {"model": model.name, "new": new.name}).scalars():
        connection.exec_driver_sql(grant, execution_options={"no_parameters": True})


def _add_token_terms(connection: Connection) -> None:
    """Format 3 has a column for a token's right to consent, and one for its expiry."""
    if len(token_columns(connection)) in (0, len(tokens.c)):
        return
    for column in ("consent BOOLEAN NOT NULL DEFAULT FALSE", "expires TEXT"):
        connection.exec_driver_sql(f"ALTER TABLE {tokens.name} ADD COLUMN {column}")
    for name, role in connection.execute(select(tokens.c.name, tokens.c.role)).all():
        if terms := terms_in_role(role):
            connection.execute(tokens.update().where(tokens.c.name == name).values(terms))


def terms_in_role(role: str) -> dict[str, Any]:
    """Format 2 kept those two, with the role, as a JSON object in the column `role`."""
    return json.loads(role) if role.startswith("{") else {}


def token_columns(connection: Connection) -> list[Column[Any]]:
    """Those that the database has: none before the first token, and fewer before format 3."""
    database = inspect(connection)
    if not database.has_table(tokens.name):
        return []
    return [tokens.c[column["name"]] for column in database.get_columns(tokens.name)]


MIGRATIONS: tuple[Callable[[Connection], None], ...] = (_add_tables, _add_token_terms)
"""The first takes a store from version 1 to 2, and so on."""
_READ_AS_THEY_ARE = {3: (1, 2)}
"""For a format, the earlier ones that it can read with no migration."""

metadata = MetaData()

store = Table(
    "mnemolog_store",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("version", Integer, nullable=False),
    Column("salt", LargeBinary, nullable=False),
)
names = Table(
    "mnemolog_names",
    metadata,
    Column("stream", Text, primary_key=True),
    Column("lookup", LargeBinary, unique=True),
    Column("name", LargeBinary),
)
heads = Table(
    "mnemolog_heads",
    metadata,
    Column("stream", Text, primary_key=True),
    Column("position", BigInteger, nullable=False),
    Column("hash", LargeBinary, nullable=False),
    Column("recorded", BigInteger, nullable=False),
    Column("erased", BigInteger, nullable=False),
    Column("closed", Boolean, nullable=False),
    Column("ref_key", LargeBinary, nullable=False),
    Column("encrypted", Boolean, nullable=False),
    Column("embedder", Text),
    Column("dimension", Integer),
    Column("generation", Integer, nullable=False),
)
events = Table(
    "mnemolog_events",
    metadata,
    Column("stream", Text, primary_key=True),
    Column("position", BigInteger, primary_key=True, autoincrement=False),
    Column("topic", Text, nullable=False),
    Column("state", LargeBinary, nullable=False),
    Column("hash", LargeBinary),
    Column("ref_hash", LargeBinary),
    Column("content", LargeBinary),
    Index("mnemolog_events_by_ref", "stream", "ref_hash", unique=True),
)
vectors = Table(
    "mnemolog_vectors",
    metadata,
    Column("stream", Text, primary_key=True),
    Column("generation", Integer, primary_key=True, autoincrement=False),
    Column("position", BigInteger, primary_key=True, autoincrement=False),
    Column("data", LargeBinary),
)
checkpoints = Table(
    "mnemolog_checkpoints",
    metadata,
    Column("stream", Text, primary_key=True),
    Column("serial", BigInteger, primary_key=True, autoincrement=False),
    Column("position", BigInteger, nullable=False),
    Column("erased", BigInteger, nullable=False),
    Column("derivation", Text, nullable=False),
    Column("data", LargeBinary),
)
analyses = Table(
    "mnemolog_analyses",
    metadata,
    Column("stream", Text, primary_key=True),
    Column("position", BigInteger, primary_key=True, autoincrement=False),
    Column("serial", Integer, primary_key=True, autoincrement=False),
    Column("data", LargeBinary),
)
scrubs = Table(
    "mnemolog_scrubs",
    metadata,
    Column("stream", Text, primary_key=True),
    Column("position", BigInteger, primary_key=True, autoincrement=False),
)
audits = Table(
    "mnemolog_audits",
    metadata,
    Column("stream", Text, primary_key=True),
    Column("head", Text, nullable=False),
    Column("events", BigInteger, nullable=False),
    Column("checked", Text, nullable=False),
    Column("problems", Text, nullable=False),
)
stamps = Table(
    "mnemolog_stamps",
    metadata,
    Column("stream", Text, primary_key=True),
    Column("position", BigInteger, nullable=False),
    Column("as_of", DateTime(timezone=True), nullable=False),
    Column("derivation", Integer, nullable=False),
    Column("expires", DateTime(timezone=True)),
)
"""A stream has rows in the read tables only while it has a stamp."""
tokens = Table(
    "mnemolog_tokens",
    MetaData(),
    Column("name", Text, primary_key=True),
    Column("hash", LargeBinary, nullable=False, unique=True),
    Column("role", Text, nullable=False),
    Column("spaces", JSON(none_as_null=True)),
    Column("sources", JSON, nullable=False),
    Column("created", Text, nullable=False),
    Column("revoked", Text),
    Column("consent", Boolean, nullable=False),
    Column("expires", Text),
)
"""It is made with the first token."""


def keep_from_statistics(table: Table, *columns: str) -> None:
    """PostgreSQL's planner keeps sample values in its catalog, where no erasure reaches."""
    for column in columns:
        change = f'ALTER TABLE {table.name} ALTER COLUMN "{column}" SET STATISTICS 0'
        event.listen(table, "after_create", DDL(change).execute_if(dialect="postgresql"))  # type: ignore[no-untyped-call]


keep_from_statistics(names, "name")
keep_from_statistics(events, "content")
keep_from_statistics(vectors, "data")
keep_from_statistics(checkpoints, "data")
keep_from_statistics(analyses, "data")


def current_version() -> int:
    return len(MIGRATIONS) + 1


def salt_if_ready(connection: Connection, *, read_only: bool) -> bytes | None:
    """The store's salt, or None if the tables must first be made or migrated."""
    present = set(inspect(connection).get_table_names())
    row = connection.execute(select(store)).first() if store.name in present else None
    if row and row.version > current_version():
        raise StorageError(
            f"This store has format {row.version}, and this Mnemolog reads up to "
            f"{current_version()}. Upgrade Mnemolog to open it."
        )
    if row and row.version == current_version() and present >= set(metadata.tables):
        return bytes(row.salt)
    if not read_only:
        return None
    if row and row.version in _READ_AS_THEY_ARE.get(current_version(), ()):
        return bytes(row.salt)
    if row:
        raise StorageError("This store needs an upgrade. Open it once without read_only.")
    raise NotFound("This database holds no Mnemolog store")


def install(connection: Connection) -> bytes:
    """Make or migrate the tables. The caller holds the schema lock."""
    if salt := salt_if_ready(connection, read_only=False):
        return salt
    store.create(connection, checkfirst=True)
    row = connection.execute(select(store)).first()
    salt = bytes(row.salt) if row else secrets.token_bytes(16)
    if row:
        for migrate in MIGRATIONS[row.version - 1 :]:
            migrate(connection)
        connection.execute(store.update().values(version=current_version()))
    else:
        connection.execute(store.insert().values(id=1, version=current_version(), salt=salt))
    metadata.create_all(connection)
    return salt
