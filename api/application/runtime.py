"""The parts of an open store, wired together."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection

from mnemolog.api.application.embedding import Embedding
from mnemolog.domain.errors import InvalidInput, MissingKey, MnemologError, StorageError
from mnemolog.domain.ports import Clock, LanguageModel, TokenCounter
from mnemolog.domain.text.secrets import Masker
from mnemolog.domain.work.rule import Rule
from mnemolog.infrastructure import erasure
from mnemolog.infrastructure.database.caller import Caller
from mnemolog.infrastructure.database.connections import Database
from mnemolog.infrastructure.event_store.damage import KnownDamage
from mnemolog.infrastructure.event_store.directory import Directory, Head, lock_head
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.infrastructure.snapshots.replicas import Replica, Replicas
from mnemolog.projections.state.ledger import from_micros

_logger = logging.getLogger(__name__)
_SCRUB_SECONDS = 2.0
_CACHE_SECONDS = 2.0
"""How long a cache waits for a space's lock. A read must not stall behind a slow writer."""
_CLOCK_SKEW = timedelta(seconds=5)
"""Hosts' clocks differ by this much without either being wrong."""


@dataclass(frozen=True)
class Runtime:
    database: Database
    directory: Directory
    replicas: Replicas
    embedding: Embedding
    clock: Clock | None
    rules: Mapping[str, Rule]
    count_tokens: TokenCounter
    model: LanguageModel | None
    masker: Masker | None = None
    caller: Caller | None = None
    """The host's transaction, which our writes are part of."""
    private: dict[str, Replica] = field(default_factory=dict)
    """States that hold the caller's uncommitted events, and that nobody else sees."""
    known_damage: KnownDamage = field(default_factory=KnownDamage)

    @property
    def may_cache(self) -> bool:
        return self.caller is None and not self.database.read_only

    def now(self, head: Head) -> datetime:
        """The clock. If it is only a moment behind the space's last event, that event's time."""
        reading = self.clock() if self.clock else datetime.now(UTC)
        if not isinstance(reading, datetime) or reading.utcoffset() is None:
            raise InvalidInput("clock: it must return a datetime with a time zone")
        now = reading.astimezone(UTC)
        last = from_micros(head.recorded)
        return last if now < last <= now + _CLOCK_SKEW else now

    def connection(self, *, write: bool = False) -> AbstractContextManager[Connection]:
        if self.caller is None:
            return self.database.transaction() if write else self.database.connect()
        return self.caller.writing() if write else self.caller.reading()

    def drop_state(self, stream: str) -> None:
        self.replicas.drop(stream)
        self.private.pop(stream, None)

    def log(self, connection: Connection, head: Head) -> Log:
        return Log(connection, head, self.directory.cipher(head))

    @contextmanager
    def connected(self, log: Log) -> Iterator[Log]:
        """The same log, on a connection of its own for a while."""
        with self.connection() as connection:
            yield Log(connection, log.head, log.cipher)

    def cache(self, stream: str, save: Callable[[Log], None], wait: float = _CACHE_SECONDS) -> bool:
        """Write a cache under the space's lock. Failing to is logged, and fails no call."""
        if not self.may_cache:
            return False
        try:
            with self.database.transaction(wait, durable=False) as connection:
                head = lock_head(connection, stream)
                if head and not head.closed:
                    save(self.log(connection, head))
        except MnemologError as error:
            _logger.warning("A cache of stream %s was not written: %s", stream, error)
            return False
        return True

    def scrub(self, wait: float = _SCRUB_SECONDS, *, stream: str | None = None) -> bool:
        """False while what was erased from `stream` may still be in the database's files."""
        if self.caller is not None:
            return False
        try:
            return erasure.scrub(self.database, self.directory.keys, wait, stream)
        except (StorageError, MissingKey) as error:
            _logger.warning("Scrubbing is pending: %s", error)
            return False
