"""Looks for words in a log, without folding it."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from mnemolog.domain.errors import MissingKey, StorageError
from mnemolog.domain.events import Corrected, Remembered
from mnemolog.domain.ids import position_of
from mnemolog.domain.text.blocks import Quoted, unclosed_ids, without_echoes
from mnemolog.domain.text.short_ids import full_id
from mnemolog.domain.text.spans import substitute
from mnemolog.infrastructure.event_store.directory import Directory, all_heads
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.infrastructure.event_store.mapper import SALT_BYTES
from mnemolog.infrastructure.event_store.recorder import ChainedEvent

_MOST_UNCLOSED = 20
"""How many blocks of one text are looked up. They are read under the lock of its space."""


def events_with(
    log: Log, wanted: Callable[[str], bool], after: int, until: int
) -> Iterator[ChainedEvent]:
    """The events whose content, as JSON text, passes a test. Erased ones have none.

    They are decrypted, and ready for `log.mapper.decode`.
    """
    for stored in log.stored(after, until):
        opened = log.mapper.opened(stored)
        if opened.content and wanted(opened.content[SALT_BYTES:].decode(errors="replace")):
            yield opened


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
