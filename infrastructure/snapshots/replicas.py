"""The states that a process keeps in memory, and how reads share them."""

import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple

from mnemolog.domain.errors import Busy
from mnemolog.infrastructure.event_store.directory import Head
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.infrastructure.snapshots.follower import Follower, Mark
from mnemolog.projections.state.projection import RebuildNeeded
from mnemolog.projections.state.registry import State

OpenLog = Callable[[], AbstractContextManager[Log]]
"""Takes a connection, and gives it back afterwards."""

DEFAULT_BYTES = 2 * 1024**3


class Lease(NamedTuple):
    """A state that a read is using. It has every event up to `head`, and may gain later ones."""

    replica: "Replica"
    follower: Follower
    head: Head
    erasures: int

    @property
    def state(self) -> State:
        return self.follower.state

    def end(self) -> None:
        self.follower.gate.leave()

    def renew(self) -> bool:
        """Take it up again after its end. False if something was erased from the state since."""
        if self.follower is not self.replica.follower or not self.follower.gate.enter():
            return False
        if self.follower.erasures == self.erasures:
            return True
        self.end()
        return False


class Replica:
    """One space in memory. A read that finds it current takes no lock.

    One thread at a time has the turn to change it. That thread gets its connection first, and
    nobody waits for the turn with one in hand, so a slow space cannot use up the pool.
    """

    def __init__(self, stream: str, timeout: float) -> None:
        self.stream = stream
        self.name: str | None = None
        self.size = 0
        self._timeout = timeout
        self._turn = threading.RLock()
        self.follower = Follower(State(stream))

    @property
    def state(self) -> State:
        return self.follower.state

    def lease(self, head: Head, open_log: OpenLog) -> Lease:
        """The state at this head or a later one. The caller must `end` the lease."""
        deadline = time.monotonic() + self._timeout
        follower = self.follower
        if follower.gate.enter():
            if follower.mark == Mark.of(head):
                return Lease(self, follower, head, follower.erasures)
            follower.gate.leave()
        with self.turn(open_log, deadline) as log:
            log.head = head
            self._advance(log, deadline)
            self.follower.gate.enter()
            return Lease(self, self.follower, log.head, self.follower.erasures)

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
    def still(self, deadline: float | None = None) -> Iterator[Follower]:
        """Keeps the state from changing. Take no connection meanwhile."""
        wait = self._timeout if deadline is None else deadline - time.monotonic()
        if not self._turn.acquire(timeout=max(wait, 0)):
            raise Busy(
                f"This space was still loading after {self._timeout:g} s. Try again, or open the "
                "store with a longer lock_timeout."
            )
        try:
            yield self.follower
        finally:
            self._turn.release()

    def _advance(self, log: Log, deadline: float) -> None:
        if self.follower.mark.position >= log.head.position:
            # Another thread got further while this one waited.
            log.refresh()
        try:
            if self.follower.mark.position:
                try:
                    self.follower.advance(log, deadline)
                    return
                except RebuildNeeded:
                    self.follower = Follower(State(self.stream))
            self.follower = _loaded(log, deadline)
        except BaseException:
            # An interrupted fold may have applied half an event.
            self.follower = Follower(State(self.stream))
            raise

    def copy(self) -> "Replica":
        twin = Replica(self.stream, self._timeout)
        with self.still() as follower:
            twin.follower = Follower(follower.state.copy(), follower.mark)
        return twin


def _loaded(log: Log, deadline: float) -> Follower:
    while True:
        follower = Follower.from_snapshot(log)
        try:
            follower.advance(log, deadline)
            return follower
        except RebuildNeeded:
            # Only an erasure that came in the meantime can cause this.
            log.refresh()
            if time.monotonic() > deadline:
                raise Busy("Records were erased during each try to load. Try again.") from None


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
