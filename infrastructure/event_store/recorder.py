"""The `eventsourcing` recorder, on SQLAlchemy Core."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, TypeVar
from uuid import UUID

from eventsourcing.persistence import AggregateRecorder, IntegrityError, StoredEvent
from sqlalchemy import Connection, LargeBinary, Select, bindparam, cast, exc, select

from mnemolog.infrastructure.database.connections import CompiledStatement
from mnemolog.infrastructure.database.schema import events

_VALUES_PER_QUERY = 500
_Value = TypeVar("_Value")

_INSERT = CompiledStatement(events.insert())
# SQLite lets an edit leave text in place of bytes, and an audit must still be able to read it.
_COLUMNS = select(
    events.c.position,
    events.c.topic,
    *(cast(events.c[name], LargeBinary) for name in ("state", "hash", "ref_hash", "content")),
)
_OF_STREAM = _COLUMNS.where(events.c.stream == bindparam("stream"))
_BETWEEN = _OF_STREAM.where(
    events.c.position > bindparam("gt"), events.c.position <= bindparam("lte")
)
_ASCENDING = CompiledStatement(_BETWEEN.order_by(events.c.position).limit(bindparam("limit")))
_DESCENDING = CompiledStatement(
    _BETWEEN.order_by(events.c.position.desc()).limit(bindparam("limit"))
)
_CONTENTS = CompiledStatement(
    _BETWEEN.with_only_columns(events.c.position, cast(events.c.content, LargeBinary)).where(
        events.c.content.is_not(None)
    )
)
_BY_POSITION = _OF_STREAM.where(events.c.position.in_(bindparam("values", expanding=True)))
_BY_REF = _OF_STREAM.where(events.c.ref_hash.in_(bindparam("values", expanding=True)))
_BY_ONE_REF = CompiledStatement(_OF_STREAM.where(events.c.ref_hash == bindparam("value")))
_ALL = 2**31 - 1


@dataclass(frozen=True)
class ChainedEvent(StoredEvent):
    """`state` is in the chain for good. `content` is in it by a salted hash, and can be blanked."""

    hash: bytes = b""
    ref_hash: bytes | None = None
    content: bytes | None = None


class Recorder(AggregateRecorder):
    """Streams have no common order: following one would need a lock on the whole table."""

    def __init__(self, transaction: Callable[[], AbstractContextManager[Connection]]) -> None:
        self._transaction = transaction

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> None:
        rows = [
            {
                "stream": str(each.originator_id),
                "position": each.originator_version,
                "topic": each.topic,
                "state": each.state,
                **{name: getattr(each, name, None) for name in ("hash", "ref_hash", "content")},
            }
            for each in stored_events
        ]
        if rows:
            with self._transaction() as connection:
                try:
                    _INSERT.run(connection, rows)
                except (exc.IntegrityError, sqlite3.IntegrityError):
                    raise IntegrityError("A position or ref of this stream is taken") from None

    def select_events(
        self,
        originator_id: UUID | str,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> list[StoredEvent]:
        return self._select(
            _DESCENDING if desc else _ASCENDING,
            originator_id,
            gt=-1 if gt is None else gt,
            lte=2**62 if lte is None else lte,
            limit=_ALL if limit is None else min(limit, _ALL),
        )

    def select_contents(self, stream: str, gt: int, lte: int) -> Sequence[tuple[int, bytes]]:
        """The position and the content of each event that has any, in no order."""
        with self._transaction() as connection:
            return _CONTENTS.rows(connection, {"stream": stream, "gt": gt, "lte": lte})

    def select_positions(self, stream: str, positions: Sequence[int]) -> list[StoredEvent]:
        if len(positions) == 1:
            return self.select_events(stream, gt=positions[0] - 1, lte=positions[0])
        return [
            e for part in chunks(positions) for e in self._select(_BY_POSITION, stream, values=part)
        ]

    def select_refs(self, stream: str, ref_hashes: Sequence[bytes]) -> list[StoredEvent]:
        if len(ref_hashes) == 1:
            return self._select(_BY_ONE_REF, stream, value=ref_hashes[0])
        return [
            e for part in chunks(ref_hashes) for e in self._select(_BY_REF, stream, values=part)
        ]

    def _select(
        self, query: CompiledStatement | Select[Any], stream: UUID | str, **values: Any
    ) -> list[StoredEvent]:
        values["stream"] = str(stream)
        with self._transaction() as connection:
            if isinstance(query, CompiledStatement):
                rows = query.rows(connection, values)
            else:
                rows = connection.execute(query, values).all()
        return [
            StoredEvent(stream, *row[:3]) if row[3] is None else ChainedEvent(stream, *row)
            for row in rows
        ]


def chunks(values: Sequence[_Value], size: int = _VALUES_PER_QUERY) -> Iterator[Sequence[_Value]]:
    return (values[start : start + size] for start in range(0, len(values), size))
