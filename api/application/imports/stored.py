"""What a space already holds, as far as an import needs to know it."""

from collections.abc import Iterable

from mnemolog.api.space import Space
from mnemolog.domain.events import Entry
from mnemolog.domain.lazy import lazy_property
from mnemolog.projections.work.items import ItemChange, ItemKey


class AlreadyStored:
    def __init__(self, space: Space) -> None:
        self._access = space._access
        self.space = space
        self.name = space.name
        self.zone = space.policy().tzinfo
        self.now = space.now

    def with_refs(self, refs: Iterable[str]) -> dict[str, Entry]:
        """The events that have these refs, erased ones too."""
        # Working out the refs may read the space, which takes a connection too.
        refs = list(refs)
        with self._access.runtime.connection() as connection:
            log = self._access.open_log(connection)
            return log.with_refs(refs) if log.head.position else {}

    @lazy_property
    def items(self) -> dict[ItemKey, list[ItemChange]]:
        """A copy of each item's changes, oldest first, to which planned ones may be added."""
        with self._access.view() as view:
            return {key: list(changes) for key, changes in view.state.items.changes.items()}
