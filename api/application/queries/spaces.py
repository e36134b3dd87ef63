"""Which spaces a store has, for work that must go on though one of them has lost its key."""

import logging

from mnemolog.api.application.access import Access
from mnemolog.api.application.arguments import checked
from mnemolog.api.application.runtime import Runtime
from mnemolog.domain.errors import InvalidInput
from mnemolog.infrastructure.event_store.directory import Listing

_logger = logging.getLogger(__name__)


def exists(runtime: Runtime, name: str) -> bool:
    """It takes no key to tell."""
    try:
        access = Access(runtime, checked(name=name).name)
    except InvalidInput:
        return False
    return access.head().position > 0


def listing(runtime: Runtime, only: str | None = None) -> Listing:
    """Of all spaces, or of `only` that one."""
    if only is not None:
        return Listing([only] if exists(runtime, only) else [], {})
    with runtime.connection() as connection:
        return runtime.directory.listing(connection)


def readable(runtime: Runtime) -> list[str]:
    """The others are named in the log. If none can be read, the key store is likely wrong."""
    names, unreadable = listing(runtime)
    for error in unreadable.values():
        if not names:
            raise error
        _logger.warning("A space is left out of the list. %s", error)
    return names


def every(runtime: Runtime) -> list[str]:
    """For an export, or to choose "the only space": neither may pass over one without its key."""
    with runtime.connection() as connection:
        return runtime.directory.names(connection)


def is_keyless_stream(runtime: Runtime, stream: str) -> bool:
    if not (stream.isascii() and stream.isalnum()):
        return False
    with runtime.connection() as connection:
        return runtime.directory.keyless(connection, stream) is not None
