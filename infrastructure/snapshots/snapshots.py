"""Saved projections, for a quick cold start. They are disposable: a bad one is passed over.

Each projection saves itself in parts, which are labelled with its version and packed into rows of
a few megabytes. A small space takes one row, and a large one is written a row at a time.
"""

import logging
import secrets
import unicodedata
import zlib
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib import metadata
from itertools import groupby
from typing import NamedTuple

from msgspec import msgpack
from sqlalchemy import ColumnElement, and_, func, select

from mnemolog.infrastructure.database.schema import checkpoints
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.projections.state.projection import Projection
from mnemolog.projections.state.registry import PROJECTIONS, State


@cache
def version_of(kind: type[Projection]) -> str:
    """It changes with the declared version, a library's, or that of a projection it reads."""
    parts = [PROJECTIONS[kind], str(kind.version), *kind.topics]
    if kind.libraries:
        parts.append(unicodedata.unidata_version)
    parts += [f"{library} {metadata.version(library)}" for library in kind.libraries]
    parts += [version_of(other) for other in kind.depends_on]
    return sha256("\n".join(parts).encode()).hexdigest()[:16]


_logger = logging.getLogger(__name__)
_CHECKSUM_BYTES = 4
_ROW_BYTES = 4 * 1024**2
_FORMAT = "projections-1"


class Part(NamedTuple):
    """Some of what one projection saved."""

    projection: str
    version: str
    data: bytes


class Snapshot(NamedTuple):
    """The projections after the event at `position`."""

    position: int
    label: str
    """Tells its rows from those of another snapshot, and says how many there are."""
    rows: list[bytes]


class Loaded(NamedTuple):
    """A state in which all but the `outdated` projections are as they were at `position`."""

    state: State
    position: int
    hash: bytes
    outdated: set[str]


def take(state: State) -> Snapshot:
    """Nothing may change the state meanwhile."""
    rows, parts, size = [], [], 0
    for name, projection in state.projections.items():
        version = version_of(type(projection))
        # An empty part opens each, so that one with nothing to save is known to be there.
        parts.append(Part(name, version, b""))
        for data in projection.save():
            if size > _ROW_BYTES:
                rows.append(_packed(state.ledger.hash, parts))
                parts, size = [], 0
            parts.append(Part(name, version, data))
            size += len(data)
    rows.append(_packed(state.ledger.hash, parts))
    label = f"{_FORMAT} {secrets.token_hex(8)} {len(rows)}"
    return Snapshot(state.ledger.position, label, rows)


def _packed(hash: bytes, parts: list[Part]) -> bytes:
    data = msgpack.encode((hash, parts))
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES) + data


def _saved(log: Log) -> ColumnElement[bool]:
    return and_(checkpoints.c.stream == log.head.stream, checkpoints.c.data.is_not(None))


def save_row(log: Log, snapshot: Snapshot, number: int) -> None:
    """The caller holds the head's lock, and has checked that nothing was erased meanwhile."""
    of_stream = checkpoints.c.stream == log.head.stream
    last = log.connection.execute(select(func.max(checkpoints.c.serial)).where(of_stream)).scalar()
    if number == 0:
        drop(log)
    row = {
        "stream": log.head.stream,
        "serial": (last or 0) + 1,
        "position": snapshot.position,
        "erased": log.head.erased,
        "derivation": snapshot.label,
        "data": log.cipher.seal(snapshot.rows[number], "checkpoint"),
    }
    log.connection.execute(checkpoints.insert(), row)


def drop(log: Log) -> None:
    log.connection.execute(checkpoints.update().where(_saved(log)).values(data=None))


def load(log: Log) -> Loaded | None:
    query = select(checkpoints.c.derivation, checkpoints.c.position, checkpoints.c.serial).where(
        _saved(log),
        checkpoints.c.erased == log.head.erased,
        checkpoints.c.position <= log.head.position,
    )
    serials: dict[tuple[str, int], list[int]] = {}
    for label, position, serial in log.connection.execute(query).all():
        serials.setdefault((label, position), []).append(serial)
    for (label, position), found in serials.items():
        if label.startswith(f"{_FORMAT} ") and label.endswith(f" {len(found)}"):
            try:
                return _restore(log, position, sorted(found))
            except Exception as error:  # noqa: BLE001 - whatever is wrong, the log has the truth
                kind = type(error).__name__
                _logger.warning("Passing over a snapshot of stream %s: %s", log.head.stream, kind)
    return None


def _restore(log: Log, position: int, serials: list[int]) -> Loaded:
    state, hashes = State(log.head.stream), []

    def all_parts() -> Iterator[Part]:
        for serial in serials:
            hash, parts = _read_row(log, serial)
            hashes.append(hash)
            yield from parts

    outdated = set(state.projections)
    for name, parts in groupby(all_parts(), key=lambda part: part.projection):
        projection, opening = state.projections.get(name), next(parts)
        if projection and opening.version == version_of(type(projection)):
            projection.load(part.data for part in parts)
            outdated.remove(name)
    state.publish()
    return Loaded(state, position, hashes[0], outdated)


def _read_row(log: Log, serial: int) -> tuple[bytes, list[Part]]:
    query = select(checkpoints.c.data).where(_saved(log), checkpoints.c.serial == serial)
    row = memoryview(log.cipher.open(log.connection.execute(query).scalar_one(), "checkpoint"))
    data = row[_CHECKSUM_BYTES:]
    if int.from_bytes(row[:_CHECKSUM_BYTES]) != zlib.crc32(data):
        raise ValueError("a snapshot does not match its checksum")
    return msgpack.decode(data, type=tuple[bytes, list[Part]])
