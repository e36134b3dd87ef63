"""The cache of vectors, shared through the database."""

from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy import ColumnElement, and_, select

from mnemolog.infrastructure.storage.directory import update_head
from mnemolog.infrastructure.storage.log import Log
from mnemolog.infrastructure.storage.schema import events, vectors

_PAGE = 10_000
_NAMED_ONE_BY_ONE = 500


def _current(log: Log) -> ColumnElement[bool]:
    return and_(vectors.c.stream == log.head.stream, vectors.c.generation == log.head.generation)


def load(log: Log, positions: Sequence[int]) -> Iterator[tuple[int, bytes]]:
    """The stored vectors of these ascending positions, and perhaps of others between them."""
    query = select(vectors.c.position, vectors.c.data).where(
        _current(log), vectors.c.data.is_not(None)
    )
    if len(positions) <= _NAMED_ONE_BY_ONE:
        pages = [query.where(vectors.c.position.in_(positions))]
    else:
        starts = range(positions[0], positions[-1] + 1, _PAGE)
        pages = [query.where(vectors.c.position.between(at, at + _PAGE - 1)) for at in starts]
    for page in pages:
        for position, data in log.connection.execute(page).all():
            yield position, log.cipher.open(data, f"vector {position}")


def stored_positions(log: Log) -> set[int]:
    query = select(vectors.c.position).where(_current(log), vectors.c.data.is_not(None))
    return set(log.connection.execute(query).scalars())


def save(log: Log, packed: Mapping[int, bytes], embedder: str, dimension: int) -> None:
    """The caller holds the head's lock, so nothing is stored for what has just been erased."""
    low, high = min(packed), max(packed)
    whole = select(events.c.position).where(
        events.c.stream == log.head.stream,
        events.c.position.between(low, high),
        events.c.content.is_not(None),
    )
    taken = select(vectors.c.position).where(_current(log), vectors.c.position.between(low, high))
    wanted = packed.keys() & set(log.connection.execute(whole.except_(taken)).scalars())
    rows = [
        {
            "stream": log.head.stream,
            "generation": log.head.generation,
            "position": position,
            "data": log.cipher.seal(packed[position], f"vector {position}"),
        }
        for position in sorted(wanted)
    ]
    if rows:
        log.connection.execute(vectors.insert(), rows)
        if log.head.embedder is None:
            log.head = update_head(log.connection, log.head, embedder=embedder, dimension=dimension)


def drop(log: Log) -> None:
    stored = and_(vectors.c.stream == log.head.stream, vectors.c.data.is_not(None))
    log.connection.execute(vectors.update().where(stored).values(data=None))
    log.head = update_head(
        log.connection, log.head, embedder=None, dimension=None, generation=log.head.generation + 1
    )
