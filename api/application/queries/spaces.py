"""Which spaces a store has, for work that must go on though one of them has lost its key."""

from mnemolog.api.application.access import Access
from mnemolog.api.application.arguments import checked
from mnemolog.api.application.runtime import Runtime
from mnemolog.domain.errors import InvalidInput
from mnemolog.infrastructure.event_store.directory import Listing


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
