"""Gives a read the projections of a space, brought up to its log, and decides when to save them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial

from mnemolog.api.application.runtime import Runtime
from mnemolog.domain.errors import Busy
from mnemolog.infrastructure.database.caller import written_streams
from mnemolog.infrastructure.event_store.directory import Head
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.infrastructure.event_store.mapper import DamagedEvent
from mnemolog.infrastructure.event_store.recorder import chunks
from mnemolog.infrastructure.snapshots import analyses, snapshots
from mnemolog.infrastructure.snapshots.replicas import Lease, OpenLog, Replica

WORTH_A_SNAPSHOT = 50
"""Fewer events than this fold about as soon as a snapshot is read."""
_SHARE_UNSAVED = 10
"""A read saves once a tenth of the log is not in a snapshot, so their cost stays linear."""
_ANALYSES_AT_ONCE = 5000
_READ_WAITS_SECONDS = 0.1
_CLOSE_WAITS_SECONDS = 2.0


def after_read(runtime: Runtime, replica: Replica) -> None:
    """A snapshot that an erasure took is not made good here: that read must stay quick."""
    _save(runtime, replica, _has_grown, _READ_WAITS_SECONDS)


def save(runtime: Runtime, replica: Replica) -> None:
    """When the store is closed, or the caller has time to spare."""
    _save(runtime, replica, _is_worth_saving, _CLOSE_WAITS_SECONDS)


def _has_grown(replica: Replica) -> bool:
    return replica.unsaved >= max(WORTH_A_SNAPSHOT, replica.mark.position // _SHARE_UNSAVED)


def _is_worth_saving(replica: Replica) -> bool:
    return replica.snapshot_lost or replica.unsaved >= WORTH_A_SNAPSHOT


def _save(
    runtime: Runtime, replica: Replica, is_due: Callable[[Replica], bool], wait: float
) -> None:
    if not runtime.may_cache or not is_due(replica):
        return
    steps: list[Callable[[Log], None]] = []
    with suppress(Busy), replica.still():
        if not is_due(replica):
            return
        mark, new = replica.mark, replica.state.analyses.take_new()
        snapshot = snapshots.take(replica.state)
        replica.saved, replica.snapshot_lost = mark.position, False
        for positions in chunks(sorted(new), _ANALYSES_AT_ONCE):
            steps.append(partial(analyses.save, new={at: new[at] for at in positions}))
        for number in range(len(snapshot.rows)):
            steps.append(partial(snapshots.save_row, snapshot=snapshot, number=number))

    def unless_erased(step: Callable[[Log], None], log: Log) -> None:
        if log.head.erased == mark.erased and log.hash_at(mark.position) == mark.hash:
            step(log)

    # Each step is a short transaction of its own, so that other writers get their turns.
    for step in steps:
        if not runtime.cache(replica.stream, partial(unless_erased, step), wait):
            replica.snapshot_lost = True
            return


@contextmanager
def leased(runtime: Runtime, head: Head, open_log: OpenLog) -> Iterator[Lease]:
    """The state at this head or a later one. A connection is taken only if it is behind.

    Other reads and new events go on meanwhile. Only an erasure waits for the lease to end.
    """
    replica = _replica(runtime, head, open_log)
    size = replica.size
    try:
        lease = replica.lease(head, open_log)
    except DamagedEvent as error:
        runtime.known_damage.note(head.stream, error)
        raise
    try:
        if replica.size > size:
            runtime.replicas.trim()
        yield lease
    finally:
        lease.end()


@contextmanager
def following(runtime: Runtime, log: Log) -> Iterator[Lease]:
    """As `leased`, for one who has a connection in hand. The log's head moves on with it."""
    with leased(runtime, log.head, lambda: nullcontext(log)) as lease:
        yield lease


def _replica(runtime: Runtime, head: Head, open_log: OpenLog) -> Replica:
    if not head.position:
        return Replica(head.stream, runtime.database.lock_timeout)
    shared = runtime.replicas.get(head.stream)
    if runtime.caller is None:
        return shared
    with open_log() as log:
        has_written = head.stream in written_streams(log.connection)
    if not has_written and shared.mark.position <= head.position:
        return shared
    # Nothing uncommitted, and no older snapshot, may reach the state that others read.
    if head.stream not in runtime.private:
        runtime.private[head.stream] = shared.copy()
    return runtime.private[head.stream]
