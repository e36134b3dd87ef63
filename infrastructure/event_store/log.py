"""One space's stream, on one connection."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from datetime import datetime
from typing import cast

from eventsourcing.persistence import EventStore, IntegrityError, StoredEvent
from sqlalchemy import Connection

from mnemolog.domain.errors import MissingKey, StorageError
from mnemolog.domain.events import Corrected, Entry, Event, Remembered
from mnemolog.domain.ids import full_id, position_of
from mnemolog.domain.language.spans import substitute
from mnemolog.domain.lazy import lazy_property
from mnemolog.domain.text.blocks import Quoted, unclosed_ids, without_echoes
from mnemolog.infrastructure.event_store.directory import (
    Directory,
    Head,
    advance_head,
    all_heads,
    get_head,
)
from mnemolog.infrastructure.event_store.encryption import SpaceCipher
from mnemolog.infrastructure.event_store.mapper import SALT_BYTES, ChainMapper, damaged
from mnemolog.infrastructure.event_store.recorder import ChainedEvent, Recorder
from mnemolog.projections.state.ledger import micros

PAGE = 2000


class Log:
    """Reads and appends events up to `head`, which it does not read again unless asked to."""

    def __init__(self, connection: Connection, head: Head, cipher: SpaceCipher) -> None:
        self.connection = connection
        self.head = head
        self.cipher = cipher

    # Most reads find their state current, and need none of these.
    @lazy_property
    def mapper(self) -> ChainMapper:
        return ChainMapper(self.head.hash, self.head.ref_key, self.cipher)

    @lazy_property
    def recorder(self) -> Recorder:
        held = nullcontext(self.connection)
        return Recorder(lambda: held)

    @lazy_property
    def event_store(self) -> EventStore[str]:
        return EventStore(self.mapper, self.recorder)

    def refresh(self) -> None:
        self.head = get_head(self.connection, self.head.stream) or self.head

    def stored(self, after: int = 0, until: int | None = None) -> Iterator[StoredEvent]:
        """The rows as they are, for audits and exports."""
        until = self.head.position if until is None else until
        while after < until and (
            page := self.recorder.select_events(self.head.stream, gt=after, lte=until, limit=PAGE)
        ):
            yield from page
            after = page[-1].originator_version

    def entries(self, after: int = 0, until: int | None = None) -> Iterator[Entry]:
        """Each is decoded when it is reached, so that the garbage collector meets few of them."""
        until = self.head.position if until is None else until
        while after < until:
            found = self.event_store.get(self.head.stream, gt=after, lte=until, limit=PAGE)
            first = after
            for entry in cast("Iterator[Entry]", found):
                if entry.position != after + 1:
                    break
                yield entry
                after += 1
            if after == first:
                raise damaged(after + 1, "it is missing")

    def at(self, positions: Sequence[int]) -> dict[int, Entry]:
        found = self.recorder.select_positions(self.head.stream, positions)
        return {each.originator_version: self.mapper.to_domain_event(each) for each in found}

    def exactly(self, positions: Sequence[int]) -> list[Entry]:
        """As `at`, in the order given, and none may be missing."""
        found = self.at(positions)
        if missing := set(positions) - found.keys():
            raise damaged(min(missing), "it is missing")
        return [found[position] for position in positions]

    def hash_at(self, position: int) -> bytes | None:
        """It is there to be read even if the event's content is damaged."""
        found = self.recorder.select_events(self.head.stream, gt=position - 1, lte=position)
        return getattr(found[0], "hash", None) if found else None

    def with_refs(self, refs: Iterable[str]) -> dict[str, Entry]:
        named = {self.mapper.ref_hash(ref): ref for ref in refs}
        found = self.recorder.select_refs(self.head.stream, list(named))
        return {
            named[self.mapper.opened(each).ref_hash or b""]: self.mapper.to_domain_event(each)
            for each in found
        }

    def append(self, events: Sequence[Event], recorded: datetime) -> list[Entry]:
        """The caller holds the head's lock."""
        stream, first = self.head.stream, self.head.position + 1
        entries = [
            Entry(stream, position, recorded, event.topic, event)
            for position, event in enumerate(events, first)
        ]
        try:
            self.event_store.put(entries)
        except IntegrityError:
            raise damaged(first, "it lies beyond the head") from None
        self.head = advance_head(
            self.connection, self.head, entries[-1].position, self.mapper.previous, micros(recorded)
        )
        return entries


class LazyLog(Log):
    """For a read, which seldom needs the database again once it knows the head."""

    def __init__(self, connect: Callable[[], Connection], head: Head, cipher: SpaceCipher) -> None:
        self._connect = connect
        self.head = head
        self.cipher = cipher

    @lazy_property
    def connection(self) -> Connection:
        return self._connect()


_MOST_UNCLOSED = 20
"""How many blocks of one text are looked up. They are read under the lock of its space."""


def events_with(
    log: Log, wanted: Callable[[Sequence[str]], Sequence[int]], after: int, until: int
) -> Iterator[ChainedEvent]:
    """The events whose content is among those that `wanted` picks from a list of JSON texts.

    They are decrypted, and ready for `log.mapper.decode`. Erased ones have no content.
    """
    stream, mapper = log.head.stream, log.mapper
    for start in range(after, until, PAGE):
        rows = log.recorder.select_contents(stream, start, min(start + PAGE, until))
        texts = [mapper.unsealed(*row)[SALT_BYTES:].decode(errors="replace") for row in rows]
        positions = [rows[place][0] for place in wanted(texts)]
        found = log.recorder.select_positions(stream, positions)
        yield from map(mapper.opened, sorted(found, key=lambda each: each.originator_version))


def quoted_records(directory: Directory, log: Log, text: str) -> Quoted:
    """The records of the blocks in a text that lost their end. A joint block's is in any space."""
    found: dict[str, str] = {}
    ids = sorted(unclosed_ids(text))[:_MOST_UNCLOSED]
    for head in all_heads(log.connection) if ids else ():
        for id in ids:
            if position := position_of(head.stream, full_id(head.stream, id)):
                # Another space's trouble must not fail this write.
                with suppress(MissingKey, StorageError):
                    origin = Log(log.connection, head, directory.cipher(head))
                    found[id] = _record_text(origin, position) or found.get(id, "")
    return found


def _record_text(log: Log, position: int) -> str:
    """Empty if it was erased, or if no record is there."""
    edits: list[Corrected] = []
    while (entry := log.at([position]).get(position)) and not entry.erased:
        event = entry.event
        if not isinstance(event, Remembered | Corrected):
            break
        if isinstance(event, Corrected) and event.spans:
            edits.append(event)
            position = event.target
            continue
        whole = event.whole if isinstance(event, Corrected) else None
        text, _ = without_echoes(whole or event.text, entry.stream)
        for edit in reversed(edits):
            text = substitute(text, [(span, edit.text) for span in edit.spans])
        return text
    return ""
