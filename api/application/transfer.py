"""Export and restore: a space's raw log as JSON objects, chain and all."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Annotated, Any, Literal

from eventsourcing.persistence import IntegrityError
from pydantic import Field
from sqlalchemy import Connection

from mnemolog.api.application.access import Access
from mnemolog.api.application.arguments import checked
from mnemolog.api.application.runtime import Runtime
from mnemolog.domain.errors import Busy, Conflict, InvalidInput
from mnemolog.domain.events import Entry
from mnemolog.domain.fields import Count, Frozen, Model, Name, parse
from mnemolog.domain.json_size import TOO_MANY_PARTS, safe_length
from mnemolog.infrastructure.database.caller import written_streams
from mnemolog.infrastructure.event_store.audits import ChainCheck
from mnemolog.infrastructure.event_store.directory import get_head, update_head
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.infrastructure.event_store.mapper import SALT_BYTES, DamagedEvent
from mnemolog.infrastructure.event_store.recorder import ChainedEvent
from mnemolog.projections.state.ledger import micros
from mnemolog.projections.state.registry import State

FORMAT = 1
_PAGE = 2000
_Hex16 = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
_Hex32 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class _Header(Frozen):
    mnemolog_export: Literal[1]
    space: Name
    stream: _Hex16
    ref_key: _Hex16
    events: Annotated[Count, Field(ge=1)]
    hash: _Hex32
    part: tuple[Count, Count] | None = None
    """In an export of several spaces: this one's number, from 1, and how many there are."""


class _Line(Frozen):
    """`state` and `content` are JSON as text, because their exact bytes are what is hashed."""

    position: Count
    topic: Name
    state: Annotated[str, Field(min_length=1)]
    hash: _Hex32
    ref_hash: _Hex16 | None = None
    salt: _Hex16 | None = None
    content: Annotated[str, Field(min_length=1)] | None = None


def export(access: Access) -> Iterator[dict[str, Any]]:
    """No connection is held between pages, so a slow consumer holds up no erasure."""
    with access.runtime.connection() as connection:
        head = access.open_log(connection).head
    if not head.position:
        return
    yield {
        "mnemolog_export": FORMAT,
        "space": access.name,
        "stream": head.stream,
        "ref_key": head.ref_key.hex(),
        "events": head.position,
        "hash": head.hash.hex(),
    }
    for after in range(0, head.position, _PAGE):
        with access.runtime.connection() as connection:
            log = access.runtime.log(connection, head)
            page = [
                log.mapper.opened(e) for e in log.stored(after, min(head.position, after + _PAGE))
            ]
            log.refresh()
        if log.head.erased != head.erased:
            raise Busy("Records were erased during the export. Discard it and export again.")
        yield from map(_line, page)


def export_spaces(runtime: Runtime, spaces: Sequence[str] | None) -> Iterator[dict[str, Any]]:
    wanted = checked(spaces=spaces).spaces
    with runtime.connection() as connection:
        if wanted is None:
            return _parts(runtime, runtime.directory.names(connection))
        for name in wanted:
            runtime.directory.require(connection, name)
    return _parts(runtime, list(dict.fromkeys(wanted)))


def _parts(runtime: Runtime, names: list[str]) -> Iterator[dict[str, Any]]:
    """Each header says which part of how many it is, so that a cut between two spaces shows."""
    for number, name in enumerate(names, 1):
        lines = export(Access(runtime, name))
        if (header := next(lines, None)) is None:
            raise Busy("A space was erased during the export. Discard it and export again.")
        yield {**header, "part": [number, len(names)]} if len(names) > 1 else header
        yield from lines


def _line(event: ChainedEvent) -> dict[str, Any]:
    line = {
        "position": event.originator_version,
        "topic": event.topic,
        "state": event.state.decode(),
        "hash": event.hash.hex(),
        "ref_hash": event.ref_hash and event.ref_hash.hex(),
        "salt": event.content and event.content[:SALT_BYTES].hex(),
        "content": event.content and event.content[SALT_BYTES:].decode(),
    }
    return {name: value for name, value in line.items() if value is not None}


def restore(runtime: Runtime, lines: Iterable[Mapping[str, Any]]) -> dict[str, int]:
    if isinstance(lines, str | bytes | Mapping) or not isinstance(lines, Iterable):
        raise InvalidInput("lines: give the objects that `Space.export` gave")
    numbered, restored = enumerate(lines, 1), dict[str, int]()
    awaited = None
    with runtime.connection(write=True) as connection:
        for number, first in numbered:
            version = first.get("mnemolog_export") if isinstance(first, Mapping) else None
            if isinstance(version, int) and version > FORMAT:
                raise InvalidInput(
                    f"This export has format {version}. Upgrade Mnemolog to read it."
                )
            header = _parsed(_Header, number, first)
            awaited = _next_part(awaited, header.part)
            events = (
                _event(header, _parsed(_Line, *each)) for each in islice(numbered, header.events)
            )
            try:
                added = _restore_space(runtime, connection, header, events)
            except DamagedEvent as error:
                raise InvalidInput(f"The export of {header.space!r} is damaged. {error}") from None
            restored[header.space] = restored.get(header.space, 0) + added
        _next_part(awaited, None)
    return restored


def _next_part(
    awaited: tuple[int, int] | None, found: tuple[int, int] | None
) -> tuple[int, int] | None:
    """Check that `found` is the part that has to come, and give the one that has to follow it."""
    if awaited is None and found is not None:
        awaited = (1, found[1])
    if awaited is not None and found != awaited:
        raise InvalidInput(
            f"The export is cut short: space {awaited[0]} of {awaited[1]} is missing. Export "
            'again. To restore only the spaces that are there, remove "part" from their headers.'
        )
    if found is None or found[0] >= found[1]:
        return None
    return found[0] + 1, found[1]


def _parsed(model: type[Model], number: int, line: object) -> Model:
    try:
        return parse(model, line)
    except InvalidInput as error:
        raise InvalidInput(f"line {number} of the export: {error}") from None


def _event(header: _Header, line: _Line) -> ChainedEvent:
    if any(safe_length(text) < len(text) for text in (line.state, line.content or "")):
        raise InvalidInput(f"event {line.position} of {header.space!r}: {TOO_MANY_PARTS}")
    return ChainedEvent(
        header.stream,
        line.position,
        line.topic,
        line.state.encode(),
        bytes.fromhex(line.hash),
        bytes.fromhex(line.ref_hash) if line.ref_hash else None,
        bytes.fromhex(line.salt or "") + line.content.encode() if line.content else None,
    )


def _restore_space(
    runtime: Runtime, connection: Connection, header: _Header, events: Iterator[ChainedEvent]
) -> int:
    # The name is not locked, as PostgreSQL has room for only some thousands of such locks. Its
    # unique index still stops a writer who races us.
    present = runtime.directory.find(connection, header.space)
    if present or get_head(connection, header.stream):
        _check_already_there(runtime.log(connection, present) if present else None, header)
        deque(events, maxlen=0)
        return 0
    head = runtime.directory.new_head(header.stream, bytes.fromhex(header.ref_key))
    written_streams(connection).add(head.stream)
    runtime.directory.create(connection, header.space, head)
    log = runtime.log(connection, head)
    chain, state, recorded = ChainCheck(log.mapper), State(head.stream, searchable=False), 0
    while page := list(islice(events, _PAGE)):
        recorded = _fold(state, [chain.add(event) for event in page])
        try:
            log.recorder.insert_events([log.mapper.sealed(event) for event in page])
        except IntegrityError:
            raise DamagedEvent("Two of its events have the same ref") from None
    chain.finish(header.events, bytes.fromhex(header.hash))
    update_head(
        connection,
        head,
        position=chain.position,
        hash=chain.hash,
        recorded=recorded,
        erased=chain.last_erasure,
    )
    return chain.position


def _fold(state: State, entries: list[Entry]) -> int:
    """Gives when the last was recorded.

    A sound chain does not show that Mnemolog wrote it. A log that cannot be folded could be neither
    read nor erased, and would stop the feed of the whole store.
    """
    try:
        state.fold(entries)
        return micros(entries[-1].recorded)
    except (ValueError, TypeError, LookupError, ArithmeticError):
        position = state.ledger.position
        raise DamagedEvent(f"An event up to position {position} cannot be applied") from None


def _check_already_there(log: Log | None, header: _Header) -> None:
    if log is None:
        raise Conflict(
            f"The space {header.space!r} was erased from this store, or has another name in it"
        )
    last = log.at([header.events]).get(header.events) if log.head.stream == header.stream else None
    if last is None or last.hash.hex() != header.hash:
        raise Conflict(
            f"The space {header.space!r} already holds other events. Use a store without it."
        )
