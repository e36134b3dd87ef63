"""Which spaces a store has, for work that must go on though one of them has lost its key."""

from mnemolog.api.application.runtime import Runtime
from mnemolog.infrastructure.event_store.directory import Listing


def listing(runtime: Runtime, only: str | None = None) -> Listing:
    """Of all spaces, or of `only` that one, which is found without any key."""
    with runtime.connection() as connection:
        if only is None:
            return runtime.directory.listing(connection)
        head = runtime.directory.find(connection, only)
    return Listing([only] if head and not head.closed else [], {})
