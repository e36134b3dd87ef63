"""Blanks content and every cache of it, then scrubs what the database still keeps."""

from collections.abc import Sequence

from sqlalchemy import Table, select

from mnemolog.domain.events import Forgotten
from mnemolog.domain.ports import KeyStore
from mnemolog.infrastructure.database.connections import Database
from mnemolog.infrastructure.database.schema import analyses, events, scrubs, vectors
from mnemolog.infrastructure.event_store.directory import some_encrypted_streams, update_head
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.infrastructure.event_store.recorder import chunks
from mnemolog.infrastructure.read_tables.writer import purge
from mnemolog.infrastructure.snapshots import snapshots

_KEY = 0
"""A scrub at this position, which no event has, says that the stream's key is to be destroyed."""


def blank(log: Log, event: Forgotten) -> None:
    """In the transaction that appended `event`, which is the log's last."""
    stream, position, execute = log.head.stream, log.head.position, log.connection.execute
    positions = None if event.everything else event.positions
    _blank_column(log, events, "content", positions)
    _blank_column(log, analyses, "data", positions)
    _blank_column(log, vectors, "data", None if positions is None else positions + event.versions)
    snapshots.drop(log)
    purge(log.connection, stream)
    log.head = update_head(log.connection, log.head, erased=position, closed=event.everything)
    execute(scrubs.insert().values(stream=stream, position=position))
    if event.everything and log.head.encrypted:
        execute(scrubs.insert().values(stream=stream, position=_KEY))


def _blank_column(log: Log, table: Table, column: str, positions: Sequence[int] | None) -> None:
    """At these positions, or at all."""
    update = table.update().where(table.c.stream == log.head.stream).values({column: None})
    if positions is None:
        log.connection.execute(update)
    for some in chunks(positions or ()):
        log.connection.execute(update.where(table.c.position.in_(some)))


def is_pending(log: Log) -> bool:
    query = select(scrubs.c.position).where(scrubs.c.stream == log.head.stream).limit(1)
    return log.connection.execute(query).first() is not None


def scrub(database: Database, keys: KeyStore | None, wait: float) -> bool:
    """Finish every committed erasure, whoever began it. False if some must wait."""
    with database.connect() as connection:
        pending = connection.execute(select(scrubs)).all()
    if not pending:
        return True
    keyed = [stream for stream, position in pending if position == _KEY]
    destroyed = [stream for stream in keyed if keys and _destroy_key(database, keys, stream)]
    _strike(database, [(stream, _KEY) for stream in destroyed], wait)
    if not database.flush_old_pages(wait):
        return False
    _strike(database, [(stream, at) for stream, at in pending if at != _KEY], wait)
    return destroyed == keyed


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
    with database.transaction(wait) as connection:
        for stream, position in done:
            connection.execute(
                scrubs.delete().where(scrubs.c.stream == stream, scrubs.c.position == position)
            )
