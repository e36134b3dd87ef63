"""The calls that move many records into a store, or out of it."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

from mnemolog.api.application import transfer
from mnemolog.api.application.arguments import strict
from mnemolog.api.store_part import StorePart
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.results.reports import ImportReport
from mnemolog.domain.text.secrets import CANNOT_BE_MASKED

if TYPE_CHECKING:
    from mnemolog.api.store import MemoryStore


@strict
class StoreTransfers(StorePart):
    """The part of `MemoryStore` for import, export and restore."""

    def export(self, *, spaces: Sequence[str] | None = None) -> Iterator[dict[str, Any]]:
        """Give the logs of several spaces, unencrypted, for `restore`.

        The spaces are numbered, so `restore` notices if the export was cut off between two.

        Args:
            spaces: Their names. By default, all.

        Returns:
            An iterator of JSON objects: for each space a header, and then one for each event.

        Raises:
            NotFound: One of `spaces` does not exist.
            Busy: Something was erased while it was being read. Discard the export and start again.
        """
        return transfer.export_spaces(self._runtime, spaces)

    def import_files(
        self,
        /,
        paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
        *,
        space: str | None = None,
        dry_run: bool = False,
        **options: Any,
    ) -> ImportReport:
        """Load conversations, notes, tasks or an export. Importing a file again adds nothing.

        Args:
            paths: A file, folder or zip, or several. The format of each file is recognised.
            space: For rows that name none. By default the only space, or else "default".
            dry_run: Check and report, and write nothing.
            **options: How to read the files: `format`, `encoding`, `day_first`, `sheet`,
                `skip_bad_rows`, `columns`, `metadata_columns`, `statuses`, `source`, `sync`,
                `as_plan` and `mask_secrets`. Each means what its flag of `mnemolog import` does.

        Returns:
            What was added, changed, retracted, already there and skipped.

        Raises:
            InvalidInput: A file or row cannot be read. The message has its place and the fix.
            Conflict: A row's `ref` is taken by other content. After either, nothing is written.
        """
        from mnemolog.api.application.imports import import_files  # The readers load on first use.

        return import_files(cast("MemoryStore", self), paths, space, dry_run, options)

    def restore(self, lines: Iterable[Mapping[str, Any]]) -> dict[str, int]:
        """Load an export, with the same ids as it had: all of it, or none.

        Args:
            lines: The objects that `export` or `Space.export` gave, in their order.

        Returns:
            How many events were added to each space, by its name.

        Raises:
            InvalidInput: The export is damaged, cut short or of a newer format, or this store masks
                secrets, which would break the export's hashes.
            Conflict: A space of that name holds other events, or was erased from this store.

        Example:
            >>> from mnemolog import MemoryStore
            >>> note = store.space("ana").remember("Ordered a kettle")
            >>> with MemoryStore("copy.db", embedder=None) as copy:
            ...     print(copy.restore(store.export()))
            {'ana': 1}
        """
        if self._runtime.masker:
            raise InvalidInput(CANNOT_BE_MASKED)
        return transfer.restore(self._runtime, lines)
