"""Blanks content and every cache of it, then scrubs what the database still keeps."""

from collections.abc import Sequence
from functools import cache

from sqlalchemy import Table, Update, bindparam, select

from mnemolog.domain.events import Forgotten
from mnemolog.domain.ports import KeyStore
from mnemolog.infrastructure.database import files
from mnemolog.infrastructure.database.connections import CompiledStatement, Database
from mnemolog.infrastructure.database.schema import (
    analyses,
    checkpoints,
    events,
    names,
    scrubs,
    vectors,
)
from mnemolog.infrastructure.event_store.directory import some_encrypted_streams, update_head
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.infrastructure.event_store.recorder import chunks
from mnemolog.infrastructure.read_tables.rows import purge
from mnemolog.infrastructure.read_tables.tables import TABLES
from mnemolog.infrastructure.snapshots import snapshots

_KEY = 0
"""A scrub at this position, which no event has, says that the stream's key is to be destroyed."""
_OLD_ROWS = select(scrubs).where(scrubs.c.position != _KEY)
_OF_STREAM = scrubs.c.stream == bindparam("stream")
_PENDING = CompiledStatement(select(scrubs).where(_OF_STREAM).limit(1))
_NOTE = CompiledStatement(scrubs.insert())
_STRIKE = scrubs.delete().where(_OF_STREAM, scrubs.c.position == bindparam("position"))


def blank(log: Log, event: Forgotten) -> None:
    """In the transaction that appended `event`, which is the log's last."""
    stream, position = log.head.stream, log.head.position
    positions = None if event.everything else event.positions
    _blank_column(log, events, "content", positions)
    _blank_column(log, analyses, "data", positions)
    _blank_column(log, vectors, "data", None if positions is None else positions + event.versions)
    snapshots.drop(log)
    purge(log.connection, stream)
    log.head = update_head(log.connection, log.head, erased=position, closed=event.everything)
    noted = [position, _KEY] if event.everything and log.head.encrypted else [position]
    _NOTE.run(log.connection, [{"stream": stream, "position": each} for each in noted])


def _blank_column(log: Log, table: Table, column: str, positions: Sequence[int] | None) -> None:
    """At these positions, or at all."""
    everywhere, at_positions = _blanking(table, column)
    if positions is None:
        log.connection.execute(everywhere, {"key": log.head.stream})
    for some in chunks(positions or ()):
        log.connection.execute(at_positions, {"key": log.head.stream, "positions": some})


@cache
def _blanking(table: Table, column: str) -> tuple[Update, Update]:
    update = table.update().where(table.c.stream == bindparam("key")).values({column: None})
    return update, update.where(table.c.position.in_(bindparam("positions", expanding=True)))


def is_pending(log: Log) -> bool:
    return bool(_PENDING.rows(log.connection, {"stream": log.head.stream}))


def scrub(database: Database, keys: KeyStore | None, wait: float, stream: str | None) -> bool:
    """Finish every committed erasure, whoever began it. False if some must wait.

    On PostgreSQL that is only to destroy keys, and the answer is for `stream`. Old rows wait for
    `vacuum`, which locks whole tables.
    """
    query = select(scrubs)
    if not database.is_sqlite:
        query = query.where((scrubs.c.position == _KEY) | (scrubs.c.stream == stream))
    with database.connect() as connection:
        pending = connection.execute(query).all()
    if not pending:
        return True
    keyed = [each for each, position in pending if position == _KEY]
    destroyed = [each for each in keyed if keys and _destroy_key(database, keys, each)]
    if not database.is_sqlite:
        if destroyed:
            # Without their key, the old rows tell nothing.
            with database.transaction(wait) as connection:
                connection.execute(scrubs.delete().where(scrubs.c.stream.in_(destroyed)))
        return destroyed == keyed and all(each in destroyed for each, _ in pending)
    _strike(database, [(each, _KEY) for each in destroyed], wait)
    if not database.flush_old_pages(wait):
        return False
    _strike(database, [(each, at) for each, at in pending if at != _KEY], wait)
    return destroyed == keyed


def awaits_vacuum(database: Database) -> bool:
    if database.is_sqlite:
        return False
    with database.connect() as connection:
        return connection.execute(_OLD_ROWS.limit(1)).first() is not None


def vacuum(database: Database) -> int:
    """Write the tables that hold content anew, without old rows. Gives the bytes that it freed."""
    if database.is_sqlite:
        return files.vacuum(database)
    database.check_writable()
    with database.connect() as connection:
        pending = [(stream, position) for stream, position in connection.execute(_OLD_ROWS)]
    if pending:
        files.outwait_transactions(database, scrubs)
    tables = (names, events, vectors, checkpoints, analyses, *(each.rows for each in TABLES))
    freed = sum(files.rewrite(database, table) for table in tables)
    _strike(database, pending, database.lock_timeout)
    return freed


def _destroy_key(database: Database, keys: KeyStore, stream: str) -> bool:
    """An absent key may only mean the wrong key store, unless another space's key is there."""
    with database.connect() as connection:
        streams = [stream, *some_encrypted_streams(connection)]
    if all(keys.get(each) is None for each in streams):
        return False
    keys.destroy(stream)
    return True


def _strike(database: Database, done: list[tuple[str, int]], wait: float) -> None:
    if not done:
        return
    # If a crash undoes this, the scrub is only done again.
    with database.transaction(wait, durable=False) as connection:
        connection.execute(_STRIKE, [{"stream": each, "position": at} for each, at in done])
