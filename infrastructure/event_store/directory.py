"""Which stream a space's name stands for, and where that stream ends."""

import secrets
from bisect import bisect_right
from collections.abc import Sequence
from contextlib import nullcontext
from hashlib import blake2b
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from mnemolog.domain.errors import MissingKey, MnemologError, NotFound, StorageError
from mnemolog.domain.ports import KeyStore
from mnemolog.infrastructure.database.connections import CompiledStatement, Database
from mnemolog.infrastructure.database.schema import heads, names
from mnemolog.infrastructure.event_store.encryption import SpaceCipher
from mnemolog.infrastructure.event_store.mapper import GENESIS, recorded_at
from mnemolog.infrastructure.event_store.recorder import Recorder, chunks
from mnemolog.projections.state.ledger import micros


class Head(NamedTuple):
    stream: str
    position: int = 0
    hash: bytes = GENESIS
    recorded: int = 0
    """Of the last event, in microseconds since 1970."""
    erased: int = 0
    """The position of the last erasure. Whatever was cached before it is void."""
    closed: bool = False
    ref_key: bytes = b""
    encrypted: bool = False
    embedder: str | None = None
    dimension: int | None = None
    generation: int = 0
    """Counts re-indexings. Only the vectors of this generation are current."""


_KEYS_TRIED = 20
"""To recognise the key store. Each can be a request to a remote one, at every open."""
_LOGS_SEARCHED = 20
"""For a write within some weeks. If the longest logs have none, the store most likely has none."""
_NAMED = (
    heads.c.stream
    == select(names.c.stream).where(names.c.lookup == bindparam("key")).scalar_subquery()
)
_OF_STREAM = heads.c.stream == bindparam("key")
_FIND, _GET = (CompiledStatement(select(heads).where(which)) for which in (_NAMED, _OF_STREAM))
# A write is the one way to lock on both databases, also inside a caller's transaction.
_LOCK_NAMED, _LOCK = (
    CompiledStatement(
        heads.update().where(which).values(position=heads.c.position).returning(*heads.c)
    )
    for which in (_NAMED, _OF_STREAM)
)
_UPDATE = heads.update().where(_OF_STREAM)
_ADVANCE = CompiledStatement(
    _UPDATE.values(position=bindparam("to"), hash=bindparam("last"), recorded=bindparam("at"))
)


class Directory:
    def __init__(self, database: Database, keys: KeyStore | None) -> None:
        self._database = database
        self.keys = keys

    def find(self, connection: Connection, name: str) -> Head | None:
        return _head(connection, _FIND, self._lookup(name))

    def require(self, connection: Connection, name: str) -> Head:
        if (head := self.find(connection, name)) is None:
            raise NotFound(f"There is no space {name!r} in this store")
        return head

    def find_many(self, connection: Connection, spaces: Sequence[str]) -> list[Head]:
        query = select(heads).join(names, names.c.stream == heads.c.stream)
        return [
            Head(*row)
            for part in chunks(sorted(set(map(self._lookup, spaces))))
            for row in connection.execute(query.where(names.c.lookup.in_(part))).all()
        ]

    def name_of(self, connection: Connection, head: Head) -> str | None:
        query = select(names.c.name).where(names.c.stream == head.stream)
        sealed = connection.execute(query).scalar()
        return None if sealed is None else self._opened_name(connection, head, sealed)

    def _opened_name(self, connection: Connection, head: Head, sealed: bytes) -> str | None:
        """`None` if the space was erased, and its key destroyed, since the name was read."""
        try:
            return self.cipher(head).open(sealed, "name").decode()
        except (MissingKey, StorageError):
            if (get_head(connection, head.stream) or head).closed:
                return None
            raise

    def release(self, connection: Connection, head: Head, name: str, ref: str | None) -> None:
        """Erase a stream's name. With a `ref`, a hash of the two stays, for `erased_with`."""
        mark = None if ref is None else self._lookup(f"{name}\0{ref}")
        connection.execute(
            names.update().where(names.c.stream == head.stream).values(lookup=mark, name=None)
        )

    def erased_with(self, connection: Connection, name: str, ref: str) -> Head | None:
        return self.find(connection, f"{name}\0{ref}")

    def lock(self, connection: Connection, name: str) -> Head:
        """Lock a space until the transaction ends. A new one is stored with its first event."""
        lookup = self._lookup(name)
        while (head := _head(connection, _LOCK_NAMED, lookup)) is None or head.closed:
            if self._database.is_sqlite or self._reserve(connection, lookup):
                return self.new_head(secrets.token_hex(16), secrets.token_bytes(16))
        return head

    def _reserve(self, connection: Connection, lookup: bytes) -> bool:
        """Lock a name that has no space. If it has one by now, the lock is given up again.

        To keep it while waiting for that head would deadlock with a writer who got the head just
        as it was erased, and now waits for the name.
        """
        with connection.begin_nested() as savepoint:
            self._database.lock_name(connection, lookup)
            head = _head(connection, _FIND, lookup)
            if head is None or head.closed:
                return True
            savepoint.rollback()
        return False

    def new_head(self, stream: str, ref_key: bytes) -> Head:
        return Head(stream, ref_key=ref_key, encrypted=self.keys is not None)

    def create(self, connection: Connection, name: str, head: Head) -> None:
        if self.keys:
            self.keys.create(head.stream)
        sealed = self.cipher(head).seal(name.encode(), "name")
        connection.execute(heads.insert().values(head._asdict()))
        connection.execute(
            names.insert().values(stream=head.stream, lookup=self._lookup(name), name=sealed)
        )

    def names(self, connection: Connection) -> list[str]:
        """For what would be wrong if it passed over a space. It fails if one has no key."""
        readable, unreadable = self.listing(connection)
        if unreadable:
            raise next(iter(unreadable.values()))
        return readable

    def listing(self, connection: Connection) -> tuple[list[str], dict[str, MnemologError]]:
        """The names that can be decrypted and, by stream, why each other one cannot."""
        opened, unreadable = [], dict[str, MnemologError]()
        query = select(names.c.name, heads.c.stream, heads.c.encrypted)
        query = query.join(heads, heads.c.stream == names.c.stream).where(names.c.name.is_not(None))
        for sealed, stream, encrypted in connection.execute(query).all():
            head = Head(stream, encrypted=encrypted)
            try:
                opened.append(self._opened_name(connection, head, sealed))
            except (MissingKey, StorageError) as error:
                unreadable[stream] = error
        return sorted(name for name in opened if name is not None), unreadable

    def has_lost_key(self, connection: Connection, head: Head) -> bool:
        """An absent key may only mean the wrong key store, unless another space's key is there."""
        if not (head.encrypted and self.keys) or self.keys.get(head.stream) is not None:
            return False
        return any(map(self.keys.get, some_encrypted_streams(connection)))

    def keyless(self, connection: Connection, stream: str) -> Head | None:
        """A space's name is lost with its key, so it can then be erased by its stream."""
        head = get_head(connection, stream)
        return head if head and not head.closed and self.has_lost_key(connection, head) else None

    def cipher(self, head: Head) -> SpaceCipher:
        if not head.encrypted or head.closed:
            return SpaceCipher(head.stream, None)
        if self.keys is None:
            raise MissingKey(
                "This space is encrypted. Open the store with its keys (keys=, --keys)."
            )
        if (key := self.keys.get(head.stream)) is None:
            raise MissingKey(
                f"The key store has no key for stream {head.stream}. Either it is the wrong key "
                "store, or the space was erased, or its key is lost. If it is lost for good, give "
                "the space up with "
                f"`mnemolog erase --space {head.stream}` or store.space({head.stream!r}).erase()."
            )
        return SpaceCipher(head.stream, key)

    def _lookup(self, name: str) -> bytes:
        """An index keeps stray copies of its keys, so it is given a hash and not the name."""
        return blake2b(name.encode(), key=self._database.salt, digest_size=16).digest()


def get_head(connection: Connection, stream: str) -> Head | None:
    return _head(connection, _GET, stream)


def all_heads(connection: Connection, streams: Sequence[str] | None = None) -> list[Head]:
    """Those of erased spaces too."""
    queries = [select(heads)]
    if streams is not None:
        queries = [select(heads).where(heads.c.stream.in_(part)) for part in chunks(streams)]
    return [Head(*row) for query in queries for row in connection.execute(query).all()]


def some_encrypted_streams(connection: Connection) -> list[str]:
    """Streams whose keys the right key store has."""
    query = select(heads.c.stream).where(heads.c.encrypted, ~heads.c.closed).limit(_KEYS_TRIED)
    return list(connection.execute(query).scalars())


def last_write_if_before(connection: Connection, moment: int) -> int | None:
    """When the store was last written to, unless that was after `moment`. Both are as in `Head`."""
    if connection.execute(select(heads.c.stream).where(heads.c.recorded > moment).limit(1)).first():
        return None
    latest: int | None = connection.execute(select(func.max(heads.c.recorded))).scalar()
    return latest


def last_write_before_gap(connection: Connection, head: Head, start: int, end: int) -> int | None:
    """If the store took no write from `start` to `end`, when it took the last one before.

    `None` also where this space has nothing from before.
    """
    own = _last_write_until(connection, head, end)
    if not 0 < own <= start:
        return None
    in_gap = select(heads.c.stream).where(heads.c.recorded.between(start, end)).limit(1)
    if connection.execute(in_gap).first():
        return None
    ended = select(func.max(heads.c.recorded)).where(heads.c.recorded < start)
    times = [own, connection.execute(ended).scalar() or 0]
    going_on = select(heads).where(heads.c.recorded > end).order_by(heads.c.position.desc())
    for row in connection.execute(going_on.limit(_LOGS_SEARCHED)).all():
        times.append(_last_write_until(connection, Head(*row), end))
    return max(times) if max(times) <= start else None


def _last_write_until(connection: Connection, head: Head, moment: int) -> int:
    """0 if the stream had none by then."""
    if head.recorded <= moment:
        return head.recorded
    recorder = Recorder(lambda: nullcontext(connection))

    def stamp(position: int) -> int:
        found = recorder.select_positions(head.stream, [position])
        recorded = recorded_at(found[0]) if found else None
        return micros(recorded) if recorded else 0

    return stamp(bisect_right(range(1, head.position), moment, key=stamp))


def lock_head(connection: Connection, stream: str) -> Head | None:
    return _head(connection, _LOCK, stream)


def update_head(connection: Connection, head: Head, **changes: Any) -> Head:
    connection.execute(_UPDATE, {"key": head.stream, **changes})
    return head._replace(**changes)


def advance_head(
    connection: Connection, head: Head, position: int, hash: bytes, recorded: int
) -> Head:
    _ADVANCE.run(connection, [{"key": head.stream, "to": position, "last": hash, "at": recorded}])
    return head._replace(position=position, hash=hash, recorded=recorded)


def _head(connection: Connection, statement: CompiledStatement, key: str | bytes) -> Head | None:
    for row in statement.rows(connection, {"key": key}):
        *before, closed, ref_key, encrypted, embedder, dimension, generation = row
        # SQLite has no booleans.
        flags = (bool(closed), ref_key, bool(encrypted))
        return Head._make((*before, *flags, embedder, dimension, generation))
    return None
