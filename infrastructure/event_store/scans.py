"""Looks through a log's content without decoding the events that are of no interest."""

from collections.abc import Callable, Iterator

from mnemolog.infrastructure.event_store.log import Log
from mnemolog.infrastructure.event_store.mapper import SALT_BYTES
from mnemolog.infrastructure.event_store.recorder import ChainedEvent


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
