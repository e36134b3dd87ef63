"""The cache of vectors, shared through the database. A damaged one counts as missing.

Only one generation is current. While a space moves to another embedder, that one's vectors
gather in the next.
"""

import logging
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from sys import maxsize
from typing import Any

from sqlalchemy import BigInteger, and_, bindparam, func, literal, select

from mnemolog.domain.events import Corrected
from mnemolog.domain.ids import TWIN_STEP, event_of
from mnemolog.infrastructure.database.connections import CompiledStatement
from mnemolog.infrastructure.database.schema import events, vectors
from mnemolog.infrastructure.event_store.directory import update_head
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.infrastructure.event_store.recorder import chunks

_logger = logging.getLogger(__name__)
_PAGE = 10_000
_WIDEST_GAP = 50
"""Positions that lie no further apart are read in one query, with those between them."""
# A fresh start skips the next generation, where vectors may have gathered.
_PAST_THE_NEXT = 2

_FIRST, _LAST = bindparam("first", type_=BigInteger), bindparam("last", type_=BigInteger)
_CURRENT = and_(
    vectors.c.stream == bindparam("of_stream"), vectors.c.generation == bindparam("of_generation")
)
_STORED = select(vectors.c.position).where(_CURRENT, vectors.c.data.is_not(None))
_COUNT = CompiledStatement(
    _STORED.with_only_columns(func.count()).where(vectors.c.position % TWIN_STEP <= _LAST)
)
_BETWEEN = CompiledStatement(
    select(vectors.c.position, vectors.c.data).where(
        _CURRENT, vectors.c.position.between(_FIRST, _LAST)
    )
)
_WHOLE_EVENTS = CompiledStatement(
    select(events.c.position, events.c.topic).where(
        events.c.stream == bindparam("of_stream"),
        events.c.position.between(_FIRST, _LAST),
        events.c.content.is_not(None),
    )
)
_INSERT = CompiledStatement(vectors.insert())


def _of(log: Log, **more: object) -> dict[str, Any]:
    return {"of_stream": log.head.stream, "of_generation": log.head.generation, **more}


def _rows(log: Log, positions: Sequence[int]) -> Iterator[tuple[int, bytes | None]]:
    for some in chunks(positions, _PAGE):
        first = some[0]
        for last, following in pairwise([*some, maxsize]):
            if following - last > _WIDEST_GAP:
                yield from _BETWEEN.rows(log.connection, _of(log, first=first, last=last))
                first = following


def load(log: Log, positions: Sequence[int]) -> Iterator[tuple[int, bytes]]:
    """The stored vectors of these ascending positions, and perhaps of others between them."""
    for position, data in _rows(log, positions):
        if data and (packed := log.cipher.open_checked(data, f"vector {position}", position)):
            yield position, packed


def stored_positions(log: Log) -> set[int]:
    return set(log.connection.execute(_STORED, _of(log)).scalars())


def count(log: Log, known: int) -> int:
    """How many are stored for the events up to this one."""
    return int(_COUNT.rows(log.connection, _of(log, last=known))[0][0])


def save(log: Log, packed: Mapping[int, bytes], embedder: str, dimension: int, erased: int) -> None:
    """The caller holds the head's lock, so nothing is stored for what has just been erased.

    `erased` is the head's last erasure at the time when the texts were read.
    """
    made_by = [event_of(position) for position in packed]
    among = _of(log, first=min(made_by), last=max(made_by))
    whole = set()
    for position, topic in _WHOLE_EVENTS.rows(log.connection, among):
        # A twin's version may have gone while its correction stays.
        if log.head.erased == erased or topic != Corrected.topic:
            whole.add(position)
    wanted = {position for position in packed if event_of(position) in whole}
    if taken := wanted.intersection(position for position, _ in _rows(log, sorted(wanted))):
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
        _INSERT.run(log.connection, rows)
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
        sound = moved.where(_CURRENT, vectors.c.position.in_(positions))
        log.connection.execute(vectors.insert().from_select(vectors.c.keys(), sound), _of(log))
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
