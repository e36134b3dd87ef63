"""The first read after a change: one task among many, and an erasure."""

import random
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

from benchmarks import corpus, stores
from benchmarks.bench import Bench, Cell, Table
from benchmarks.timing import in_new_process, seconds
from mnemolog import MemoryStore

_NOW = datetime(2025, 1, 1, tzinfo=UTC)
_TEAMS = 50
_PROJECTS = 20
_DAYS = 300
_CHANGES = 9
_ERASURES = 3


def one_task(bench: Bench) -> Iterator[Table]:
    size = bench.size(100_000, 2000)
    with bench.scratch() as folder:
        path = stores.copy(_tasks(bench, size), folder)
        with MemoryStore(path, embedder=None, clock=lambda: _NOW) as store:
            space = store.space(stores.SPACE)
            refold, times = seconds(space.memories), []
            for number in range(_CHANGES):
                space.track("task", f"T-{number}", status="done")
                times.append(seconds(space.memories))
            patterns = len(space.memories())
    yield Table(
        f"`memories()` among {size:,} items",
        ["Patterns", "Refold ms", "After one changed task ms", "Refold / that"],
        [[patterns, 1000 * refold, 1000 * median(times), refold / median(times)]],
    )


def _tasks(bench: Bench, size: int) -> Path:
    """Overdue tasks, so that every one of them bears on a pattern. It has no checkpoint."""
    path, chance = bench.folder("stores") / f"tasks-{size}.db", random.Random(0)
    if path.exists():
        return path
    start = _NOW - timedelta(days=_DAYS)
    tasks = (
        {
            "kind": "task",
            "id": f"T-{number}",
            "title": f"Task {number}",
            "team": f"Team {number % _TEAMS}",
            "context": f"Project {chance.randrange(_PROJECTS)}",
            "at": start,
            "due": start + timedelta(days=chance.randrange(_DAYS)),
        }
        for number in range(size)
    )
    with bench.scratch() as folder:
        with MemoryStore(folder / "m.db", embedder=None, clock=lambda: _NOW) as store:
            store.space(stores.SPACE).track_many(tasks)
        with closing(sqlite3.connect(folder / "m.db")) as connection, connection:
            connection.execute("DELETE FROM mnemolog_checkpoints")
        return (folder / "m.db").rename(path)


def after_forget(bench: Bench) -> Iterator[Table]:
    sizes = [1000] if bench.quick else [1000, 25_000]
    yield Table(
        "The first search after a `forget`",
        ["Records", "`forget` ms", "First search ms", "Second search ms"],
        [[size, *in_new_process(_erasures, bench, size)] for size in sizes],
    )


def _erasures(bench: Bench, size: int) -> list[Cell]:
    with bench.scratch() as folder:
        path = stores.copy(stores.large(bench, size), folder)
        with MemoryStore(path) as store:
            space, times = store.space(stores.SPACE), []
            for query in corpus.queries(bench.data, _ERASURES):
                erasing = seconds(space.forget, space.search(query)[0].record_id)
                times.append((erasing, seconds(space.search, query), seconds(space.search, query)))
    return [1000 * median(column) for column in zip(*times, strict=True)]
