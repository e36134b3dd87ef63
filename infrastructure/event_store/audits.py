"""Checks a stream's chain, and keeps what the last audit found."""

from datetime import datetime
from importlib import import_module

import orjson
from sqlalchemy import Connection, select

from mnemolog.domain.events import Entry, Forgotten
from mnemolog.domain.results.reports import Audit, Problem
from mnemolog.infrastructure.database.schema import audits
from mnemolog.infrastructure.event_store.mapper import (
    GENESIS,
    ChainMapper,
    DamagedEvent,
    content_hash,
    link,
)
from mnemolog.infrastructure.event_store.recorder import ChainedEvent


class BrokenChain(DamagedEvent):
    def __init__(self, position: int, what: str) -> None:
        super().__init__(f"The event at position {position} {what}")
        self.problem = Problem(message=str(self), position=position)


class ChainCheck:
    def __init__(self, mapper: ChainMapper) -> None:
        self._mapper = mapper
        self.position = 0
        self.hash = GENESIS
        self.last_erasure = 0
        self.closed = False
        self._blank: set[int] = set()
        self._forgotten: set[int] = set()

    def add(self, event: ChainedEvent) -> Entry:
        position = self.position + 1
        if event.originator_version != position:
            raise BrokenChain(position, "is missing")
        place = (str(event.originator_id), position, event.topic)
        if link(self.hash, *place, event.ref_hash, event.state) != event.hash:
            raise BrokenChain(position, "was edited or moved: its hash does not match the chain")
        if event.content is None:
            self._blank.add(position)
        elif content_hash(event.content).encode() not in event.state:
            raise BrokenChain(position, "was edited: its content does not match its hash")
        entry = self._mapper.decode(event)
        if isinstance(entry.event, Forgotten):
            self._forgotten.update(entry.event.positions)
            if entry.event.everything:
                self._forgotten.update(range(1, position + 1))
                self.closed = True
            self.last_erasure = position
        self.position, self.hash = position, event.hash
        return entry

    def finish(self, position: int, hash: bytes) -> None:
        """The stream must end at this head, and be blank exactly where it says it was erased."""
        if self.position < position:
            raise BrokenChain(self.position + 1, "is missing")
        if (self.position, self.hash) != (position, hash):
            raise BrokenChain(self.position, "is not the one that the head names")
        if unexplained := self._blank - self._forgotten:
            raise BrokenChain(min(unexplained), "was blanked, and no erasure accounts for it")
        if returned := self._forgotten - self._blank:
            raise BrokenChain(min(returned), "was erased, and has its content back")


# The last audit of each stream. It holds no content, and so no digest, which is a hash of it.


_UNPLACED = "A check failed that concerns no single event. `mnemolog audit` says which."
"""Stands in for the messages that may quote the policy."""


def save(connection: Connection, stream: str, audit: Audit) -> None:
    problems = [
        (each.position, _UNPLACED if each.position is None else each.message)
        for each in audit.problems
    ]
    row = {
        "head": audit.head,
        "events": audit.events,
        "checked": audit.checked.isoformat(),
        "problems": orjson.dumps(problems).decode(),
    }
    # Only the dialect in use, since PostgreSQL's is slow to load.
    insert = import_module(f"sqlalchemy.dialects.{connection.dialect.name}").insert(audits)
    connection.execute(
        insert.values(stream=stream, **row).on_conflict_do_update(
            index_elements=[audits.c.stream], set_=row
        )
    )


def load(connection: Connection, stream: str) -> Audit | None:
    row = connection.execute(select(audits).where(audits.c.stream == stream)).first()
    if row is None:
        return None
    problems = tuple(Problem(position=at, message=text) for at, text in orjson.loads(row.problems))
    return Audit(
        ok=not problems,
        head=row.head,
        events=row.events,
        digest=None,
        problems=problems,
        checked=datetime.fromisoformat(row.checked),
    )
