"""Starting from nothing: a rebuild without a checkpoint, and a command in a new process."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarks import corpus, stores
from benchmarks.bench import Bench, Table
from benchmarks.command import mnemolog
from benchmarks.timing import in_new_process, seconds
from mnemolog import MemoryStore, OnnxEmbedder


def rebuild(bench: Bench) -> Iterator[Table]:
    times = {}
    for size in (1000, 10_000) if bench.quick else (10_000, 100_000):
        with bench.scratch() as folder:
            path = stores.copy(stores.large(bench, size), folder)
            with closing(sqlite3.connect(path)) as connection, connection:
                connection.execute("DELETE FROM mnemolog_checkpoints")
            runs = [in_new_process(_rebuild, path) for _ in range(bench.size(3, 1))]
        times[size] = (median(fold for fold, _ in runs), median(map(sum, runs)))
    least_fold, least = times[min(times)]
    yield Table(
        "Rebuild from scratch, vectors cached",
        ["Events", "Fold s", "Fold / smaller", "With index s", "Events/s", "With index / smaller"],
        [
            [size, fold, fold / least_fold, whole, size / whole, whole / least]
            for size, (fold, whole) in times.items()
        ],
    )


def _rebuild(path: Path) -> tuple[float, float]:
    """The first read folds the log. The first search then indexes it and loads the vectors."""
    OnnxEmbedder().embed(["Loading the model is no part of a rebuild."])
    with MemoryStore(path, read_only=True) as store:
        space = store.space(stores.SPACE)
        return seconds(space.consent), seconds(space.search, "Who went camping?")


def cold_search(bench: Bench) -> Iterator[Table]:
    sizes = (10, bench.size(25_000, 2000))
    times: dict[int, list[float]] = {size: [] for size in sizes}
    with bench.scratch() as folder:
        paths = {size: stores.copy(stores.large(bench, size), folder) for size in sizes}
        for query in corpus.queries(bench.data, 1 + bench.size(7, 1)):
            for size, path in paths.items():
                times[size].append(seconds(mnemolog, bench, "search", query, "--db", path))
    # The first run of each writes bytecode, and a checkpoint if the kept one is out of date.
    medians = {size: median(taken[1:]) for size, taken in times.items()}
    yield Table(
        "A cold `mnemolog search`",
        ["Records", "Seconds", "Time / 10 records"],
        [[size, took, took / medians[10]] for size, took in medians.items()],
    )
