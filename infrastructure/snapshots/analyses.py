"""The stored analysis of each record's text. One that is damaged or outdated counts as missing.

Like an event's content, it is sealed in an encrypted space, and erased by being set to NULL.
"""

import zlib
from collections.abc import Mapping

from sqlalchemy import ColumnElement, and_, inspect, select

from mnemolog.infrastructure.database.schema import analyses
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.infrastructure.event_store.recorder import chunks
from mnemolog.infrastructure.snapshots.snapshots import version_of
from mnemolog.projections.state.analyses import Analyses


def are_kept(log: Log) -> bool:
    """A store of format 1 that is opened read-only has no table for them."""
    return inspect(log.connection).has_table(analyses.name)


def load(log: Log, first: int, last: int) -> dict[int, bytes]:
    """By position, from `first` to `last`."""
    query = select(analyses.c.position, analyses.c.data).where(
        _between(log, first, last), analyses.c.data.is_not(None)
    )
    found, seed = {}, _seed()
    for position, data in log.connection.execute(query).all():
        if analysis := log.cipher.open_checked(data, f"analysis {position}", seed ^ position):
            found[position] = analysis
    return found


def save(log: Log, new: Mapping[int, bytes]) -> None:
    """The caller holds the head's lock, and has checked that nothing was erased meanwhile."""
    first, last, seed = min(new), max(new), _seed()
    wanted = sorted(new.keys() - load(log, first, last).keys())
    # A row is never rewritten (see `schema`), so a bad one is blanked and another added.
    query = select(analyses.c.position, analyses.c.serial).where(_between(log, first, last))
    serials: dict[int, int] = {}
    for position, serial in log.connection.execute(query).all():
        serials[position] = max(serial, serials.get(position, 0))
    for positions in chunks([position for position in wanted if position in serials]):
        bad = and_(analyses.c.stream == log.head.stream, analyses.c.position.in_(positions))
        log.connection.execute(analyses.update().where(bad).values(data=None))
    rows = []
    for position in wanted:
        data = log.cipher.seal_checked(new[position], f"analysis {position}", seed ^ position)
        rows.append(
            {
                "stream": log.head.stream,
                "position": position,
                "serial": serials.get(position, 0) + 1,
                "data": data,
            }
        )
    if rows:
        log.connection.execute(analyses.insert(), rows)


def drop(log: Log) -> None:
    stored = and_(analyses.c.stream == log.head.stream, analyses.c.data.is_not(None))
    log.connection.execute(analyses.update().where(stored).values(data=None))


def _between(log: Log, first: int, last: int) -> ColumnElement[bool]:
    return and_(analyses.c.stream == log.head.stream, analyses.c.position.between(first, last))


def _seed() -> int:
    """The checksum covers the version, so an analysis by other code fails it."""
    return zlib.crc32(version_of(Analyses).encode())
