"""Brings one state up to a log: from a snapshot, by new events, and by erasures in place."""

import threading
import time
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from mnemolog.domain.events import Entry, Forgotten
from mnemolog.infrastructure.event_store.directory import Head
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.infrastructure.event_store.mapper import damaged
from mnemolog.infrastructure.snapshots import analyses, snapshots
from mnemolog.projections.state.projection import RebuildNeeded
from mnemolog.projections.state.registry import State


class ReadGate:
    """Entering never waits. It fails while the gate is shut."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._inside: Counter[int] = Counter()
        self._open = True

    def enter(self) -> bool:
        with self._changed:
            if self._open:
                self._inside[threading.get_ident()] += 1
            return self._open

    def leave(self) -> None:
        thread = threading.get_ident()
        with self._changed:
            self._inside[thread] -= 1
            if not self._inside[thread]:
                del self._inside[thread]
                self._changed.notify_all()

    def shut(self, seconds: float) -> bool:
        """Whether everyone left in time. Either way, the gate stays shut."""
        with self._changed:
            self._open = False
            if threading.get_ident() in self._inside:
                return False
            return self._changed.wait_for(lambda: not self._inside, seconds)

    def open(self) -> None:
        with self._changed:
            self._open = True


# Brings one state up to a log: from a snapshot, by new events, and by erasures in place.
#
# An erasure is applied once the reads in progress have ended. In these rare cases the log is folded
# again instead:
#
# - A change of policy was erased, so records would have been read differently. - A correction of a
# few words was erased, and a later correction of the same text builds on it. - A read in progress
# would take longer to end than a rebuild.


_WORTH_STORED_ANALYSES = 20
"""Fewer events than this are analysed sooner than their stored analyses are fetched."""
_EVENTS_BETWEEN_YIELDS = 8
_REBUILD_SECONDS_PER_EVENT = 0.0001


class Mark(NamedTuple):
    """What a head says that a state must agree with."""

    position: int = 0
    hash: bytes = b""
    erased: int = 0
    generation: int = 0

    @classmethod
    def of(cls, head: Head) -> "Mark":
        return cls(head.position, head.hash, head.erased, head.generation)


class Follower:
    """A state, the head that it agrees with, and the gate by which reads use it.

    One thread at a time calls its methods. If one raises, the follower is of no further use,
    though the reads that are inside may finish.
    """

    def __init__(self, state: State, mark: Mark | None = None) -> None:
        self.state = state
        self.mark = mark or Mark()
        self.gate = ReadGate()
        self.erasures = 0
        """How many it has applied in place."""
        self.saved = 0
        """The position of the last snapshot that it was read from or written to."""
        self.snapshot_lost = False
        """That snapshot was erased since, or could not be written."""

    @classmethod
    def from_snapshot(cls, log: Log) -> "Follower":
        """With none that fits this log, it is an empty one."""
        loaded = snapshots.load(log)
        if loaded is None or not _starts_with(log, loaded.position, loaded.hash):
            return cls(State(log.head.stream))
        mark = Mark(loaded.position, loaded.hash, log.head.erased, log.head.generation)
        follower = cls(loaded.state, mark)
        if loaded.outdated:
            for page in follower._pages(log, 0, loaded.position):
                follower._fold(page, only=loaded.outdated)
            if _has_new_erasure(log):
                # The projections would not all be of one log.
                return cls(State(log.head.stream))
        else:
            follower.saved = loaded.position
        return follower

    @property
    def unsaved(self) -> int:
        return self.mark.position - self.saved

    def advance(self, log: Log, deadline: float) -> None:
        """Reach the log's head, which is read again if something is erased meanwhile.

        Raises `RebuildNeeded` if the state cannot get there from where it is.
        """
        while self._extend(log, deadline) and _has_new_erasure(log):
            # An event was blank, and the erasure that says what follows from it is beyond the head.
            log.refresh()
        if self.mark.generation != log.head.generation:
            self.state.catalog.clear_vectors()
            self.state.titles.clear_vectors()
            self.state.items.memo = {}
        self.mark = Mark.of(log.head)

    def _extend(self, log: Log, deadline: float) -> bool:
        """Whether any of the new events was blank."""
        ledger, head = self.state.ledger, log.head
        if ledger.position > head.position or not _starts_with(log, ledger.position, ledger.hash):
            raise RebuildNeeded("the log was rolled back, or restored from a backup")
        saw_blank = False
        for page in self._pages(log, ledger.position, head.position):
            saw_blank = saw_blank or any(entry.erased for entry in page)
            self._take_page(log, page, deadline)
        if ledger.hash != head.hash:
            raise damaged(head.position, "it is not the one that the head names")
        return saw_blank

    def _pages(self, log: Log, after: int, until: int) -> Iterator[list[Entry]]:
        are_stored = until - after >= _WORTH_STORED_ANALYSES and analyses.are_kept(log)
        for page in log.pages(after, until):
            stored = analyses.load(log, page[0].position, page[-1].position) if are_stored else {}
            self.state.analyses.offer(stored)
            yield page
        self.state.analyses.offer({})

    def _take_page(self, log: Log, page: list[Entry], deadline: float) -> None:
        start = 0
        for place, entry in enumerate(page):
            if isinstance(entry.event, Forgotten):
                self._fold(page[start:place])
                start = place
                self._forget(log, entry.event, deadline)
        self._fold(page[start:])

    def _fold(self, entries: list[Entry], only: Collection[str] | None = None) -> None:
        self.state.fold(_yielding(entries), only)

    def _forget(self, log: Log, erasure: Forgotten, deadline: float) -> None:
        if self.saved:
            self.snapshot_lost = True
        if erasure.everything and self.mark.position:
            raise RebuildNeeded("the whole space was erased")
        if not self.state.still_holds(erasure):
            return
        blanked = log.at(erasure.positions)
        # It is not worth waiting for slow reads much longer than a new state would take.
        patience = 2 + self.state.ledger.position * _REBUILD_SECONDS_PER_EVENT
        if not self.gate.shut(min(patience, (deadline - time.monotonic()) / 2)):
            raise RebuildNeeded("a long read is still using the state")
        self.mark = self.mark._replace(hash=b"")  # It agrees with no head until it has advanced.
        self.erasures += 1
        self.state.forget(erasure, blanked.values())
        self.gate.open()


def _starts_with(log: Log, position: int, hash: bytes) -> bool:
    if position in (0, log.head.position):
        return not position or hash == log.head.hash
    return log.hash_at(position) == hash


def _has_new_erasure(log: Log) -> bool:
    head = log.head
    log.refresh()
    latest, log.head = log.head, head
    return latest.erased != head.erased


def _yielding(entries: list[Entry]) -> Iterator[Entry]:
    """A thread that waits for the interpreter gets it at once, and not after 5 ms each time."""
    others = threading.active_count() > 1
    for count, entry in enumerate(entries, 1):
        if others and count % _EVENTS_BETWEEN_YIELDS == 0:
            time.sleep(0)
        yield entry
