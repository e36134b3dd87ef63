"""The calls that keep a whole store in order."""

import os
from collections.abc import Sequence

from mnemolog.api.application.arguments import strict
from mnemolog.api.application.followers import audits
from mnemolog.api.application.followers.audits import SpaceAudit
from mnemolog.api.store_part import StorePart
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.results.reports import Audit
from mnemolog.infrastructure import erasure
from mnemolog.infrastructure.database import files


@strict
class StoreAdministration(StorePart):
    """The part of `MemoryStore` for audits, backups and the size of its file."""

    def audit(
        self, *, spaces: Sequence[str] | None = None, anchors: Sequence[str] = (), workers: int = 1
    ) -> list[SpaceAudit]:
        """Verify many spaces as `Space.verify` does, and their rows in the read tables.

        Args:
            spaces: Their names. By default all, including the logs that erased spaces left.
            anchors: The `head`s of earlier audits, in any order. Each is checked against its space.
            workers: How many spaces to verify at once.

        Returns:
            A result for each space, in the order of their names. A space that is damaged or lacks
            its key fails its own audit, and the others go on.

        Raises:
            NotFound: One of `spaces` does not exist.
        """
        return audits.audit(self._runtime, spaces, anchors, workers)

    def last_audit(self, name: str) -> Audit | None:
        """Give what `audit` last found in a space, without verifying it again.

        Args:
            name: The space.

        Returns:
            The stored `Audit`, which has no `digest`, or None if `audit` has stored none.
        """
        return audits.last(self._access(name))

    def backup(self, path: str | os.PathLike[str]) -> int:
        """Copy a SQLite store to a new file, while it is in use. Keys are not copied.

        Args:
            path: Where the copy goes.

        Returns:
            The size of the copy, in bytes.

        Raises:
            Conflict: The file exists.
            NotFound: Its folder does not exist.
            InvalidInput: The store is on PostgreSQL, which has its own tools for this.
        """
        return files.back_up(self._runtime.database, path)

    def vacuum(self) -> int:
        """Write the store's files anew, without the room that erased content took.

        On PostgreSQL this is what takes erased text out of the tables' files. It needs the role
        that owns the tables, and each table is locked while it is written.

        Returns:
            How many bytes were freed.

        Raises:
            Busy: An open transaction holds a table, or still sees what was erased.
            InvalidInput: This was called inside `using`.
        """
        if self._runtime.caller is not None:
            raise InvalidInput("vacuum: call it on the store itself, outside your transaction")
        return erasure.vacuum(self._runtime.database)
