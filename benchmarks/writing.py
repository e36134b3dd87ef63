"""One durable write beside bare SQLite, and an import beside the embedder alone."""

import json
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarks import corpus
from benchmarks.bench import Bench, Table
from benchmarks.doors import mnemolog
from benchmarks.timing import Latency, seconds
from mnemolog import MemoryStore, OnnxEmbedder

_TURNS_IN_A_ROW = 50


def remember(bench: Bench) -> Iterator[Table]:
    turns = corpus.rows(bench.data, "locomo")[: bench.size(2000, 200)]
    ours, floor = list[float](), list[float]()
    with (
        bench.scratch() as folder,
        MemoryStore(folder / "m.db", embedder=None) as store,
        closing(_bare(folder / "bare.db")) as bare,
    ):
        write, insert = store.space("bench").remember, "INSERT INTO notes (text) VALUES (?)"
        # They take turns, so that both meet the disk in the same mood.
        for start in range(0, len(turns), _TURNS_IN_A_ROW):
            block = turns[start : start + _TURNS_IN_A_ROW]
            floor += [seconds(bare.execute, insert, [turn["text"]]) for turn in block]
            ours += [
                seconds(write, turn["text"], actor=turn["actor"], session=turn["session"])
                for turn in block
            ]
    found = {"bare SQLite insert and commit": Latency.of(floor), "`remember`": Latency.of(ours)}
    yield Table(
        f"One durable write, keyword-only, {len(turns):,} times",
        ["Case", "p50 ms", "p99 ms", "p50 / floor"],
        [[case, *each, each.p50 / Latency.of(floor).p50] for case, each in found.items()],
    )


def _bare(path: Path) -> sqlite3.Connection:
    """As durable as a store, and committing each statement."""
    connection = sqlite3.connect(path, isolation_level=None)
    connection.executescript("""
        PRAGMA journal_mode = WAL;
        PRAGMA synchronous = FULL;
        CREATE TABLE notes (id INTEGER PRIMARY KEY, text TEXT);
    """)
    return connection


def import_with_vectors(bench: Bench) -> Iterator[Table]:
    turns = corpus.rows(bench.data, "locomo")[: bench.size(sys.maxsize, 200)]
    embedder = OnnxEmbedder()
    embedder.embed(["The floor does not pay for loading the model."])
    with bench.scratch() as folder:
        for name, rows in ("first", turns[:2]), ("all", turns):
            (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
        mnemolog(bench, "import", folder / "first.jsonl", "--db", folder / "warm-up.db")
        floors, runs = [], []
        for run in range(bench.size(3, 1)):
            floors.append(seconds(embedder.embed, [turn["text"] for turn in turns]))
            command = ("import", folder / "all.jsonl", "--db", folder / f"{run}.db", "--consent")
            runs.append(seconds(mnemolog, bench, *command))
    floor, ours = median(floors), median(runs)
    yield Table(
        f"Import with vectors, {len(turns):,} records",
        ["Case", "Seconds", "Records/s", "Time / floor"],
        [
            [case, took, len(turns) / took, took / floor]
            for case, took in (("the embedder alone", floor), ("`mnemolog import`", ours))
        ],
    )
