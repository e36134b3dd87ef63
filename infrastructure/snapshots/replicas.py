"""The states that a process keeps in memory: how each follows its log, and how reads share it.

A state starts from a snapshot and takes new events while reads go on. An erasure is applied in
place, once the reads in progress have ended. In these rare cases the log is folded again instead:

- A change of policy was erased, so records would have been read differently.
- A correction of a few words was erased, and a later correction of the same text builds on it.
- A read in progress would take longer to end than a rebuild.
"""

import os
import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import groupby
from typing import NamedTuple

from mnemolog.domain.errors import Busy
from mnemolog.domain.events import Entry, Forgotten
from mnemolog.infrastructure.event_store.directory import Head
from mnemolog.infrastructure.event_store.log import PAGE, Log
from mnemolog.infrastructure.event_store.mapper import damaged
from mnemolog.infrastructure.snapshots import analyses, snapshots
from mnemolog.projections.state.projection import RebuildNeeded
from mnemolog.projections.state.registry import State

OpenLog = Callable[[], AbstractContextManager[Log]]
"""Takes a connection, and gives it back afterwards."""

DEFAULT_BYTES = 2 * 1024**3
_WORTH_STORED_ANALYSES = 20
"""Fewer events than this are analysed sooner than their stored analyses are fetched."""
_EVENTS_BETWEEN_YIELDS = 12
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


class Lease(NamedTuple):
    """A state that a read is using. It has every event up to `head`, and may gain later ones."""

    replica: "Replica"
    state: State
    head: Head
    readers: Counter[int]
    """The threads that are reading that state. Each erasure starts a new count."""

    def end(self) -> None:
        thread = threading.get_ident()
        with self.replica.gate:
            self.readers[thread] -= 1
            if not self.readers[thread]:
                del self.readers[thread]
                self.replica.gate.notify_all()

    def renew(self) -> bool:
        """Take it up again after its end. False if something was erased from the state since."""
        with self.replica.gate:
            if self.readers is not self.replica.readers:
                return False
            self.readers[threading.get_ident()] += 1
            return True


class Replica:
    """One space in memory. A read that finds it current waits for nobody.

    One thread at a time has the turn to change it. That thread gets its connection first, and
    nobody waits for the turn with one in hand, so a slow space cannot use up the pool.
    """

    def __init__(self, stream: str, timeout: float) -> None:
        self.stream = stream
        self.name: str | None = None
        self.size = 0
        self.gate = threading.Condition()
        """Held for a moment by a read as it comes and goes, and to shut reads out."""
        self._timeout = timeout
        self._turn = threading.RLock()
        self._start_over()

    def _start_over(self) -> None:
        """The reads in progress may finish with the state that they have."""
        with self.gate:
            self.state = State(self.stream)
            self.mark = Mark()
            self.readers: Counter[int] = Counter()
        self.saved = 0
        """The position of the last snapshot that the state was read from or written to."""
        self.snapshot_lost = False
        """That snapshot was erased since, or could not be written."""

    @property
    def unsaved(self) -> int:
        return self.mark.position - self.saved

    def lease(self, head: Head, open_log: OpenLog) -> Lease:
        """The state at this head or a later one. The caller must `end` the lease."""
        with self.gate:
            if self.mark == Mark.of(head):
                return self._let_in(head)
        deadline = time.monotonic() + self._timeout
        with self.turn(open_log, deadline) as log:
            log.head = head
            try:
                self._catch_up(log, deadline)
            except BaseException:
                # An interrupted fold may have applied half an event.
                self._start_over()
                raise
            with self.gate:
                return self._let_in(log.head)

    def _let_in(self, head: Head) -> Lease:
        self.readers[threading.get_ident()] += 1
        return Lease(self, self.state, head, self.readers)

    @contextmanager
    def turn(self, open_log: OpenLog, deadline: float | None = None) -> Iterator[Log]:
        """The turn to change the state, with a log to change it from."""
        deadline = deadline or time.monotonic() + self._timeout
        while True:
            with self.still(deadline):
                pass
            with open_log() as log:
                if self._turn.acquire(blocking=False):
                    try:
                        yield log
                        return
                    finally:
                        self.size = self.state.size()
                        self._turn.release()

    @contextmanager
    def still(self, deadline: float | None = None) -> Iterator[None]:
        """Keeps the state from changing. Take no connection meanwhile."""
        wait = self._timeout if deadline is None else deadline - time.monotonic()
        if not self._turn.acquire(timeout=max(wait, 0)):
            raise Busy(
                f"This space was still loading after {self._timeout:g} s. Try again, or open the "
                "store with a longer lock_timeout."
            )
        try:
            yield
        finally:
            self._turn.release()

    def copy(self) -> "Replica":
        twin = Replica(self.stream, self._timeout)
        with self.still():
            twin.state, twin.mark = self.state.copy(), self.mark
        return twin

    def _catch_up(self, log: Log, deadline: float) -> None:
        if self.mark.position >= log.head.position:
            # Another thread got further while this one waited.
            log.refresh()
        if self.mark.position:
            with suppress(RebuildNeeded):
                return self._advance(log, deadline)
        while True:
            with suppress(RebuildNeeded):
                self._load_snapshot(log)
                return self._advance(log, deadline)
            # Only an erasure that came in the meantime can cause this.
            log.refresh()
            if time.monotonic() > deadline:
                raise Busy("Records were erased during each try to load. Try again.")

    def _load_snapshot(self, log: Log) -> None:
        """With none that fits this log, the state is left empty."""
        self._start_over()
        loaded = snapshots.load(log)
        if loaded is None or not _starts_with(log, loaded.position, loaded.hash):
            return
        if loaded.outdated:
            for page in _pages(loaded.state, log, 0, loaded.position):
                _fold(loaded.state, page, only=loaded.outdated)
            if _has_new_erasure(log):
                return  # The projections would not all be of one log.
        else:
            self.saved = loaded.position
        self.state = loaded.state
        self.mark = Mark(loaded.position, loaded.hash, log.head.erased, log.head.generation)

    def _advance(self, log: Log, deadline: float) -> None:
        """Reach the log's head, which is read again if something is erased meanwhile.

        Raises `RebuildNeeded` if the state cannot get there from where it is.
        """
        while self._extend(log, deadline) and _has_new_erasure(log):
            # An event was blank, and the erasure that says what follows from it is beyond the head.
            log.refresh()
        if self.mark.generation != log.head.generation:
            self.state.clear_vectors()
        self.mark = Mark.of(log.head)

    def _extend(self, log: Log, deadline: float) -> bool:
        """Whether any of the new events is blank."""
        ledger, head = self.state.ledger, log.head
        if ledger.position > head.position or not _starts_with(log, ledger.position, ledger.hash):
            raise RebuildNeeded("the log was rolled back, or restored from a backup")
        new = range(ledger.position + 1, head.position + 1)
        for page in _pages(self.state, log, ledger.position, head.position):
            self._take_page(log, page, deadline)
        if ledger.hash != head.hash:
            raise damaged(head.position, "it is not the one that the head names")
        return any(map(ledger.is_erased, new))

    def _take_page(self, log: Log, page: Iterator[Entry], deadline: float) -> None:
        for are_erasures, entries in groupby(page, lambda entry: entry.topic == Forgotten.topic):
            if not are_erasures:
                _fold(self.state, entries)
                continue
            for entry in entries:
                if isinstance(entry.event, Forgotten):
                    self._forget(log, entry.event, deadline)
                self.state.fold([entry])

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
        self._shut_out_reads(min(patience, (deadline - time.monotonic()) / 2))
        self.state.forget(erasure, blanked.values())

    def _shut_out_reads(self, seconds: float) -> None:
        """Wait for the reads in progress. No other starts or resumes until the head is reached."""
        with self.gate:
            self.mark = self.mark._replace(hash=b"")
            inside, self.readers = self.readers, Counter()
            if threading.get_ident() in inside or not self.gate.wait_for(
                lambda: not inside, seconds
            ):
                raise RebuildNeeded("a long read is still using the state")


def _pages(state: State, log: Log, after: int, until: int) -> Iterator[Iterator[Entry]]:
    """The next events, with their stored analyses on offer to the state."""
    are_stored = until - after >= _WORTH_STORED_ANALYSES and analyses.are_kept(log)
    for start in range(after, until, PAGE):
        end = min(start + PAGE, until)
        state.analyses.offer(analyses.load(log, start + 1, end) if are_stored else {})
        yield log.entries(start, end)
    state.analyses.offer({})


def _starts_with(log: Log, position: int, hash: bytes) -> bool:
    if position in (0, log.head.position):
        return not position or hash == log.head.hash
    return log.hash_at(position) == hash


def _has_new_erasure(log: Log) -> bool:
    head = log.head
    log.refresh()
    latest, log.head = log.head, head
    return latest.erased != head.erased


def _fold(state: State, entries: Iterable[Entry], only: set[str] | None = None) -> None:
    if threading.active_count() > 1:
        state.fold(_yielding(entries), only, _EVENTS_BETWEEN_YIELDS)
    else:
        state.fold(entries, only)


def _yielding(entries: Iterable[Entry]) -> Iterator[Entry]:
    """A thread that waits for the interpreter gets it at once, and not after 5 ms each time."""
    for count, entry in enumerate(entries):
        if count and count % _EVENTS_BETWEEN_YIELDS == 0:
            time.sleep(0)
        yield entry


class Replicas:
    """The most recently used, up to a number and a size. The last one stays, whatever its size."""

    def __init__(self, limit: int, most_bytes: int = DEFAULT_BYTES, timeout: float = 30) -> None:
        self._limit = limit
        self._most_bytes = most_bytes
        self._timeout = timeout
        self._new_process()

    def _new_process(self) -> None:
        self._pid = os.getpid()
        self._lock = threading.Lock()
        self._open: OrderedDict[str, Replica] = OrderedDict()

    def _check_process(self) -> None:
        if self._pid != os.getpid():
            # A thread of the parent may have held a lock, halfway through a fold.
            self._new_process()

    def get(self, stream: str) -> Replica:
        self._check_process()
        with self._lock:
            replica = self._open.pop(stream, None) or Replica(stream, self._timeout)
            self._open[stream] = replica
            if len(self._open) > self._limit:
                self._open.popitem(last=False)
            return replica

    def trim(self) -> None:
        """Let go of the least recently used, after one has grown."""
        with self._lock:
            total = sum(replica.size for replica in self._open.values())
            while total > self._most_bytes and len(self._open) > 1:
                total -= self._open.popitem(last=False)[1].size

    def drop(self, stream: str) -> None:
        self._check_process()
        with self._lock:
            self._open.pop(stream, None)

    def name(self, replica: Replica, name: str) -> None:
        """A name that now stands for this replica's stream had any earlier one erased."""
        self._check_process()
        with self._lock:
            for stream in [stream for stream, each in self._open.items() if each.name == name]:
                if stream != replica.stream:
                    del self._open[stream]
            replica.name = name

    def take_all(self) -> list[Replica]:
        taken = list(self._open.values()) if self._pid == os.getpid() else []
        self._new_process()
        return taken
