"""The cache of vectors, shared through the database. A damaged one counts as missing.

Only one generation is current. While a space moves to another embedder, that one's vectors
gather in the next.
"""

import logging
from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy import ColumnElement, and_, func, literal, select

from mnemolog.domain.events import Corrected
from mnemolog.domain.ids import TWIN_STEP, event_of
from mnemolog.infrastructure.database.schema import events, vectors
from mnemolog.infrastructure.event_store.directory import update_head
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.infrastructure.event_store.recorder import chunks

_logger = logging.getLogger(__name__)
_PAGE = 10_000
_NAMED_ONE_BY_ONE = 500
# A fresh start skips the next generation, where vectors may have gathered.
_PAST_THE_NEXT = 2


def _current(log: Log) -> ColumnElement[bool]:
    return and_(vectors.c.stream == log.head.stream, vectors.c.generation == log.head.generation)


def load(log: Log, positions: Sequence[int]) -> Iterator[tuple[int, bytes]]:
    """The stored vectors of these ascending positions, and perhaps of others between them."""
    query = select(vectors.c.position, vectors.c.data).where(
        _current(log), vectors.c.data.is_not(None)
    )
    pages = []
    for some in chunks(positions, _PAGE):
        if len(some) > _NAMED_ONE_BY_ONE and some[-1] < TWIN_STEP:
            pages.append(query.where(vectors.c.position.between(some[0], some[-1])))
        else:
            pages += [query.where(vectors.c.position.in_(few)) for few in chunks(some)]
    for page in pages:
        for position, data in log.connection.execute(page).all():
            if packed := log.cipher.open_checked(data, f"vector {position}", position):
                yield position, packed


def stored_positions(log: Log) -> set[int]:
    query = select(vectors.c.position).where(_current(log), vectors.c.data.is_not(None))
    return set(log.connection.execute(query).scalars())


def count(log: Log, known: int) -> int:
    """How many are stored for the events up to this one."""
    query = select(func.count()).where(
        _current(log), vectors.c.data.is_not(None), vectors.c.position % TWIN_STEP <= known
    )
    return log.connection.execute(query).scalar_one()


def save(log: Log, packed: Mapping[int, bytes], embedder: str, dimension: int, erased: int) -> None:
    """The caller holds the head's lock, so nothing is stored for what has just been erased.

    `erased` is the head's last erasure at the time when the texts were read.
    """
    made_by = [event_of(position) for position in packed]
    query = select(events.c.position).where(
        events.c.stream == log.head.stream,
        events.c.position.between(min(made_by), max(made_by)),
        events.c.content.is_not(None),
    )
    if log.head.erased != erased:
        # A twin's version may have gone while its correction stays.
        query = query.where(events.c.topic != Corrected.topic)
    whole = set(log.connection.execute(query).scalars())
    wanted = {position for position in packed if event_of(position) in whole}
    taken: set[int] = set()
    for positions in chunks(sorted(wanted)):
        present = select(vectors.c.position).where(_current(log), vectors.c.position.in_(positions))
        taken.update(log.connection.execute(present).scalars())
    if taken:
        sound = {position for position, _ in load(log, sorted(taken))}
        wanted -= sound
        if taken - sound:
            discard_damaged(log)
    rows = [
        {
            "stream": log.head.stream,
            "generation": log.head.generation,
            "position": position,
            "data": log.cipher.seal_checked(packed[position], f"vector {position}", position),
        }
        for position in sorted(wanted)
    ]
    if rows:
        log.connection.execute(vectors.insert(), rows)
        if log.head.embedder is None:
            log.head = update_head(log.connection, log.head, embedder=embedder, dimension=dimension)


def has_damage(log: Log) -> bool:
    return len(_sound_positions(log)) < len(stored_positions(log))


def _sound_positions(log: Log) -> list[int]:
    return [position for position, _ in load(log, sorted(stored_positions(log)))]


def discard_damaged(log: Log) -> None:
    """A row is never rewritten (see `schema`), so the sound ones move to a new generation."""
    _logger.warning("Replacing damaged vectors of stream %s", log.head.stream)
    following = literal(log.head.generation + _PAST_THE_NEXT)
    moved = select(vectors.c.stream, following, vectors.c.position, vectors.c.data)
    for positions in chunks(_sound_positions(log)):
        sound = moved.where(_current(log), vectors.c.position.in_(positions))
        log.connection.execute(vectors.insert().from_select(vectors.c.keys(), sound))
    _advance(log, _PAST_THE_NEXT)


def drop(log: Log) -> None:
    _advance(log, _PAST_THE_NEXT, embedder=None, dimension=None)


def next_generation(log: Log) -> Log:
    """The log in which to save and count the vectors of the embedder that a space moves to."""
    return Log(log.connection, log.head._replace(generation=log.head.generation + 1), log.cipher)


def change_over(log: Log, embedder: str) -> None:
    """Make the next generation the current one."""
    _advance(log, 1, embedder=embedder)


def _advance(log: Log, steps: int, **changes: str | None) -> None:
    generation = log.head.generation + steps
    passed = vectors.update().where(
        vectors.c.stream == log.head.stream,
        vectors.c.generation < generation,
        vectors.c.data.is_not(None),
    )
    log.connection.execute(passed.values(data=None))
    log.head = update_head(log.connection, log.head, generation=generation, **changes)
