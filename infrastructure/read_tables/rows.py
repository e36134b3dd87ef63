"""Brings a stream's rows up to date, purges them, and reads them back for an audit.

On SQLite a row is never changed or deleted, as that would leave copies of its neighbours behind
(see `database/schema.py`). It is blanked, and its successor is added at the end.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Any, NamedTuple

import orjson
from sqlalchemy import ColumnElement, Connection, func, select

from mnemolog.infrastructure.database.schema import heads, stamps
from mnemolog.infrastructure.event_store.encryption import SpaceCipher
from mnemolog.infrastructure.event_store.recorder import chunks
from mnemolog.infrastructure.read_tables.tables import TABLES, ReadTable, layout

Row = dict[str, Any]


class Stamp(NamedTuple):
    """The position, time and rules at which a stream's rows were worked out."""

    stream: str
    position: int
    as_of: datetime
    derivation: int
    expires: datetime | None
    """When the next record or fact ends, and so when the rows are next known to be wrong."""


def stamped(connection: Connection, stream: str | None = None) -> dict[str, Stamp]:
    query = select(stamps) if stream is None else select(stamps).where(stamps.c.stream == stream)
    return {
        row.stream: Stamp(
            row.stream,
            row.position,
            as_utc(row.as_of),
            row.derivation,
            row.expires and as_utc(row.expires),
        )
        for row in connection.execute(query).all()
    }


def as_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def storable(table: ReadTable, rows: Iterable[Row], cipher: SpaceCipher) -> list[Row]:
    stored = []
    for row in rows:
        values = {name: _text(row[name]) for name in table.columns}
        if cipher.encrypts:
            values.update(dict.fromkeys(table.content))
            if values.get("memory_id"):
                # A memory's id is a hash of its words, by which a guess at them could be checked.
                values["memory_id"] = "k-" + cipher.blind(row["memory_id"])
        stored.append({**values, "fingerprint": fingerprint(values)})
    return stored


def fingerprint(values: Row) -> bytes:
    return blake2b(orjson.dumps(values), digest_size=16).digest()


def _text(value: object) -> object:
    """PostgreSQL cannot store a NUL, and SQLite's functions stop at one."""
    return value.replace("\0", "\N{REPLACEMENT CHARACTER}") if isinstance(value, str) else value


def write(connection: Connection, stamp: Stamp, rows: Mapping[str, list[Row]]) -> None:
    """The caller holds the head's lock, and has checked that nothing was erased meanwhile."""
    for table in TABLES:
        _write_changes(connection, table, stamp.stream, rows[table.name])
    connection.execute(stamps.delete().where(stamps.c.stream == stamp.stream))
    connection.execute(stamps.insert().values(stamp._asdict()))


def _write_changes(connection: Connection, table: ReadTable, stream: str, rows: list[Row]) -> None:
    stored = table.rows.c
    own = stored.stream == stream
    wanted, stale = Counter(row["fingerprint"] for row in rows), []
    live = select(stored.serial, stored.fingerprint).where(own, stored.fingerprint.is_not(None))
    for serial, written in connection.execute(live).all():
        if wanted[written]:
            wanted[written] -= 1
        else:
            stale.append(serial)
    last = connection.execute(select(func.max(stored.serial)).where(own)).scalar() or 0
    for serials in chunks(stale):
        _remove(connection, table, own & stored.serial.in_(serials))
    by_fingerprint = {row["fingerprint"]: row for row in rows}
    new = [
        {**by_fingerprint[each], "stream": stream, "serial": serial}
        for serial, each in enumerate(wanted.elements(), last + 1)
    ]
    if new:
        connection.execute(table.rows.insert(), new)


def purge(connection: Connection, stream: str) -> None:
    """Remove a stream's rows. The caller holds the head's lock."""
    if connection.execute(stamps.delete().where(stamps.c.stream == stream)).rowcount:
        remove_rows(connection, stream)


def remove_rows(connection: Connection, stream: str) -> None:
    """An erasure must not fail because a table or column was dropped, or is not yet made."""
    found = layout(connection)
    for table in TABLES:
        if table.name in found:
            present = table._replace(columns=found[table.name])
            _remove(connection, present, table.rows.c.stream == stream)


def remove_rows_of_erased_spaces(connection: Connection) -> None:
    """There are none, unless somebody has put them back."""
    erased = select(heads.c.stream).where(heads.c.closed)
    connection.execute(stamps.delete().where(stamps.c.stream.in_(erased)))
    for table in TABLES:
        _remove(connection, table, table.rows.c.stream.in_(erased))


def clear(connection: Connection) -> None:
    """Empty every table, blanked rows and all. SQLite frees the pages whole, and zeroes them."""
    for table in (stamps, *(each.rows for each in TABLES)):
        connection.execute(table.delete())


def _remove(connection: Connection, table: ReadTable, which: ColumnElement[bool]) -> None:
    if connection.dialect.name == "sqlite":
        blank = dict.fromkeys(("fingerprint", *table.columns))
        live = table.rows.c.fingerprint.is_not(None)
        connection.execute(table.rows.update().where(which, live).values(blank))
    else:
        connection.execute(table.rows.delete().where(which))


class StoredRow(NamedTuple):
    """A row as it is now, and the fingerprint that the projector gave it."""

    values: Row
    fingerprint: object

    def matches_fingerprint(self) -> bool:
        """A column that was added after the row was written is NULL, and not in the fingerprint."""
        values = dict(self.values)
        while fingerprint(values) != self.fingerprint:
            if not values or values.popitem()[1] is not None:
                return False
        return True


def rows_in(
    connection: Connection, table: ReadTable, columns: Sequence[str], stream: str
) -> list[StoredRow] | None:
    """`None` if a value does not fit its column's type, which SQLite allows."""
    stored = table.rows.c
    query = select(stored.fingerprint, *(stored[name] for name in columns))
    query = query.where(stored.stream == stream, stored.fingerprint.is_not(None))
    try:
        found = connection.execute(query).all()
    except (ValueError, TypeError):
        return None
    rows = []
    for written, *values in found:
        if any(isinstance(value, bytes) for value in values):
            return None
        in_utc = [as_utc(value) if isinstance(value, datetime) else value for value in values]
        rows.append(StoredRow(dict(zip(columns, in_utc, strict=True)), written))
    return rows
