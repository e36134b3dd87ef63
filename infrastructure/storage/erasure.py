"""Blanks content and every cache of it, then scrubs what the database still keeps."""

from sqlalchemy import Table, select

from mnemolog.domain.events import Forgotten
from mnemolog.domain.ports import KeyStore
from mnemolog.infrastructure.read_tables.writing import purge
from mnemolog.infrastructure.storage import checkpoints
from mnemolog.infrastructure.storage.database import Database
from mnemolog.infrastructure.storage.directory import update_head
from mnemolog.infrastructure.storage.log import Log
from mnemolog.infrastructure.storage.recorder import chunks
from mnemolog.infrastructure.storage.schema import events, heads, scrubs, vectors


def blank(log: Log, event: Forgotten) -> None:
    """In the transaction that appended `event`, which is the log's last."""
    stream, position, execute = log.head.stream, log.head.position, log.connection.execute
    _blank_column(log, events, "content", event)
    _blank_column(log, vectors, "data", event)
    checkpoints.drop(log)
    purge(log.connection, stream)
    log.head = update_head(log.connection, log.head, erased=position, closed=event.everything)
    execute(scrubs.insert().values(stream=stream, position=position))


def _blank_column(log: Log, table: Table, column: str, event: Forgotten) -> None:
    update = table.update().where(table.c.stream == log.head.stream).values({column: None})
    if event.everything:
        log.connection.execute(update)
    for positions in chunks(event.positions):
        log.connection.execute(update.where(table.c.position.in_(positions)))


def is_pending(log: Log) -> bool:
    query = select(scrubs.c.position).where(scrubs.c.stream == log.head.stream).limit(1)
    return log.connection.execute(query).first() is not None


def scrub(database: Database, keys: KeyStore | None, wait: float) -> bool:
    """Finish every committed erasure, whoever began it. False if some must wait."""
    query = select(scrubs, heads.c.closed & heads.c.encrypted)
    with database.connect() as connection:
        pending = connection.execute(query.join(heads, heads.c.stream == scrubs.c.stream)).all()
    if not pending:
        return True
    done = [(stream, position) for stream, position, has_key in pending if keys or not has_key]
    for stream, _, has_key in pending:
        if keys and has_key:
            keys.destroy(stream)
    if not database.flush_old_pages(wait):
        return False
    with database.transaction(wait) as connection:
        for stream, position in done:
            connection.execute(
                scrubs.delete().where(scrubs.c.stream == stream, scrubs.c.position == position)
            )
    return len(done) == len(pending)
