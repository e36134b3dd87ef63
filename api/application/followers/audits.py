"""Audits many streams at once, and keeps what it found."""

import logging
import multiprocessing
import pickle
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

from sqlalchemy import Connection

from mnemolog.api.application.access import Access
from mnemolog.api.application.arguments import checked
from mnemolog.api.application.embedding import Embedding
from mnemolog.api.application.followers.read_tables import problems_in
from mnemolog.api.application.queries.verification import Anchor, verify_log
from mnemolog.api.application.runtime import Runtime
from mnemolog.domain.errors import MissingKey, StorageError
from mnemolog.domain.results.reports import Audit, Problem
from mnemolog.domain.text.blocks import estimate_tokens
from mnemolog.infrastructure.database.connections import Database
from mnemolog.infrastructure.event_store import audits
from mnemolog.infrastructure.event_store.directory import Directory, Head, all_heads, get_head
from mnemolog.infrastructure.event_store.log import Log
from mnemolog.infrastructure.read_tables import tables
from mnemolog.infrastructure.snapshots.replicas import Replicas

_logger = logging.getLogger(__name__)
WORTH_PROCESSES = 5000
"""Fewer events than this are audited sooner than a process starts."""


@dataclass(frozen=True, slots=True, kw_only=True)
class SpaceAudit:
    """What `MemoryStore.audit` found in one space.

    Attributes:
        space: Its name, or None if it was erased or its name cannot be read.
        stream: The id of its log.
        erased: Whether the whole space was erased. What is left of its log is still verified.
        audit: The findings.
    """

    space: str | None
    stream: str
    erased: bool
    audit: Audit


class _Job(NamedTuple):
    head: Head
    anchors: list[Anchor]
    read_tables: tables.Layout


def audit(
    runtime: Runtime, spaces: Sequence[str] | None, anchors: Sequence[str], workers: int
) -> list[SpaceAudit]:
    request = checked(spaces=spaces, anchors=anchors, workers=workers)
    kept = defaultdict(list)
    for anchor in map(Anchor.read, request.anchors):
        if anchor.position:
            kept[anchor.stream].append(anchor)
    with runtime.connection() as connection:
        if request.spaces is None:
            heads = all_heads(connection)
        else:
            names = dict.fromkeys(request.spaces)
            heads = [runtime.directory.require(connection, name) for name in names]
        known = {head.stream for head in all_heads(connection, list(kept))}
        layout = tables.layout(connection)
    heads.sort(key=lambda head: -head.position)
    jobs = [_Job(head, kept.get(head.stream, []), layout) for head in heads]
    found = _run(runtime, jobs, workers)
    _keep(runtime, found)
    gone = "An anchor's stream is gone: the event at position 1 is missing, and all after it"
    found += [_failed(runtime, Head(each), None, gone, 1) for each in kept if each not in known]
    return sorted(found, key=lambda each: (each.space is None, each.space, each.stream))


def last(access: Access) -> Audit | None:
    stream = access.head().stream
    with access.runtime.connection() as connection:
        return audits.load(connection, stream)


def _run(runtime: Runtime, jobs: list[_Job], workers: int) -> list[SpaceAudit]:
    workers = min(workers, len(jobs))
    if workers <= 1 or runtime.caller is not None:
        return [_one(runtime, job) for job in jobs]
    # Folding is Python, so only processes run it in parallel.
    if sum(job.head.position for job in jobs) >= WORTH_PROCESSES and (recipe := _recipe(runtime)):
        try:
            with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as processes:
                return list(processes.map(partial(_one_elsewhere, recipe), jobs))
        except BrokenExecutor:
            _logger.warning("An audit process ended early. Auditing in this process instead.")
    with ThreadPoolExecutor(workers) as threads:
        return list(threads.map(partial(_one, runtime), jobs))


def _recipe(runtime: Runtime) -> bytes | None:
    """What another process needs to open this store, if that can be sent to it."""
    database = runtime.database
    if database.shared_url is None:
        return None
    parts = (runtime.directory.keys, runtime.clock, dict(runtime.rules))
    try:
        return pickle.dumps((database.shared_url, database.lock_timeout, *parts))
    except (pickle.PicklingError, AttributeError, TypeError):
        return None


@cache
def _reopened(recipe: bytes) -> Runtime:
    url, lock_timeout, keys, clock, rules = pickle.loads(recipe)
    database = Database(url, read_only=True, lock_timeout=lock_timeout)
    return Runtime(
        database=database,
        directory=Directory(database, keys),
        replicas=Replicas(1),
        embedding=Embedding(None),
        clock=clock,
        rules=rules,
        count_tokens=estimate_tokens,
        model=None,
    )


def _one_elsewhere(recipe: bytes, job: _Job) -> SpaceAudit:
    return _one(_reopened(recipe), job)


def _one(runtime: Runtime, job: _Job) -> SpaceAudit:
    """One space that cannot be read must not keep the others from being audited."""
    head, name = job.head, None

    def open_log(connection: Connection) -> Log:
        return runtime.log(connection, get_head(connection, head.stream) or head)

    try:
        with runtime.connection() as connection:
            name = runtime.directory.name_of(connection, head)
            head = get_head(connection, head.stream) or head
        report = verify_log(runtime, open_log, job.anchors)
        if report.ok:
            problems = problems_in(runtime, head, name, job.read_tables)
            report = replace(report, ok=not problems, problems=tuple(problems))
    except (MissingKey, StorageError) as error:
        return _failed(runtime, head, name, str(error))
    if name is None and not head.closed:
        lost = Problem(message="The stream has lost its name, and no erasure accounts for that")
        report = replace(report, ok=False, problems=(*report.problems, lost))
    return SpaceAudit(space=name, stream=head.stream, erased=head.closed, audit=report)


def _failed(
    runtime: Runtime, head: Head, name: str | None, message: str, position: int | None = None
) -> SpaceAudit:
    report = Audit(
        ok=False,
        head=str(Anchor.of(head)),
        events=head.position,
        digest=None,
        problems=(Problem(message=message, position=position),),
        checked=runtime.now(head),
    )
    return SpaceAudit(space=name, stream=head.stream, erased=head.closed, audit=report)


def _keep(runtime: Runtime, found: list[SpaceAudit]) -> None:
    if not runtime.may_cache:
        return
    try:
        with runtime.database.transaction() as connection:
            # In one order, so that two audits cannot deadlock.
            for each in sorted(found, key=lambda each: each.stream):
                audits.save(connection, each.stream, each.audit)
    except StorageError as error:
        _logger.warning("The audit's results were not stored: %s", error)
