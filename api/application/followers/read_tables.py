"""Keeps the read tables."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Annotated

from pydantic import BeforeValidator, Field

from mnemolog.api.application.access import Access
from mnemolog.api.application.followers.rows import next_expiry, rows_of
from mnemolog.api.application.runtime import Runtime
from mnemolog.domain.errors import Busy, InvalidInput, MissingKey, StorageError
from mnemolog.domain.fields import Frozen, Name, parse, to_duration
from mnemolog.infrastructure.event_store.directory import Head, all_heads, lock_head
from mnemolog.infrastructure.read_tables import tables, writer
from mnemolog.infrastructure.read_tables.writer import Stamp
from mnemolog.projections.state import DERIVATION_VERSION

_TRIES = 3


class _Request(Frozen):
    spaces: list[Name] | None
    rebuild: bool
    max_age: Annotated[timedelta, Field(ge=timedelta(0)), BeforeValidator(to_duration)]


def project(
    runtime: Runtime, spaces: Sequence[str] | None, rebuild: bool, max_age: timedelta
) -> int:
    request = parse(_Request, {"spaces": spaces, "rebuild": rebuild, "max_age": max_age})
    if runtime.caller is not None:
        raise InvalidInput("project: call it on the store itself, outside your transaction")
    _prepare_tables(runtime, request)
    written, failures = 0, []
    for head in _due(runtime, request):
        try:
            written += _refresh(runtime, head, request.rebuild)
        except (MissingKey, StorageError) as error:
            # One space that is locked or damaged must not hold back the others.
            failures.append((head.stream, error))
    if failures:
        stream, first = failures[0]
        raise type(first)(f"{len(failures)} space(s) were not projected. Stream {stream}: {first}")
    return written


def _prepare_tables(runtime: Runtime, request: _Request) -> None:
    database = runtime.database
    database.check_writable()
    with database.connect() as connection:
        missing = tables.incomplete(connection)
    if missing or request.rebuild:
        with database.schema_transaction() as connection:
            tables.install(connection)
            if request.rebuild and request.spaces is None and database.is_sqlite:
                writer.clear(connection)
            elif request.rebuild:
                writer.remove_rows_of_erased_spaces(connection)


def is_current(stamp: Stamp) -> bool:
    """Whether its rows were written under today's rules, and into today's tables."""
    tables_changed = stamp.expires is not None and stamp.expires <= stamp.as_of
    return stamp.derivation == DERIVATION_VERSION and not tables_changed


def _due(runtime: Runtime, request: _Request) -> list[Head]:
    with runtime.connection() as connection:
        stamps = writer.stamped(connection)
        if request.spaces is None:
            heads = all_heads(connection)
        else:
            heads = runtime.directory.find_many(connection, request.spaces)

    def is_fresh(head: Head, stamp: Stamp | None, now: datetime) -> bool:
        return (
            stamp is not None
            and is_current(stamp)
            and stamp.position == head.position
            and now - stamp.as_of < request.max_age
            and (stamp.expires is None or now < stamp.expires)
        )

    return [
        head
        for head in heads
        if not head.closed
        and (request.rebuild or not is_fresh(head, stamps.get(head.stream), runtime.now(head)))
    ]


def _refresh(runtime: Runtime, head: Head, rebuild: bool) -> bool:
    with runtime.connection() as connection:
        name = runtime.directory.name_of(connection, head)
    if name is None:
        return False
    for _ in range(_TRIES):
        # The rows are worked out with no lock on the space, so writers are not held up.
        with Access(runtime, name).read() as reading:
            view, log = reading.view, reading.log
            if log.head.stream != head.stream:
                return False
            stamp = Stamp(
                head.stream, view.cut.known, view.now, DERIVATION_VERSION, next_expiry(view)
            )
            found = rows_of(reading)
            rows = {t.name: writer.storable(t, found[t.name], log.cipher) for t in tables.TABLES}
        with runtime.database.transaction() as connection:
            locked = lock_head(connection, head.stream)
            if locked is None or locked.erased != log.head.erased:
                continue
            other = writer.stamped(connection, head.stream).get(head.stream)
            if rebuild or (other and not is_current(other)):
                writer.remove_rows(connection, head.stream)
            elif other and stamp.position < other.position <= locked.position:
                return False
            writer.write(connection, stamp, rows)
            return True
    raise Busy("Records were erased during each of several tries. Try again.")
