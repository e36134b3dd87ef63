"""A simulated year of daily use under a cap: what levels off, and what erased events leave."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from benchmarks import corpus, stores
from benchmarks.bench import Bench, Cell, Table
from benchmarks.embedders import CachedEmbedder, SyntheticEmbedder, cache_path
from mnemolog import MemoryStore

_TURNS_A_DAY = 20
_RECALLS_A_DAY = 3
_CAPS = {"max_records": 500, "max_receipts": 100}
_REPORT_EVERY = 73
_ROW_BYTES = (
    "length(stream) + 8 + length(topic) + length(state) + length(hash)"
    " + coalesce(length(ref_hash), 0)"
)


class Sizes(NamedTuple):
    live_events: int
    erased_events: int
    content: int
    vectors: int
    checkpoints: int
    erased_rows: int
    file: int
    vacuumed: int


def under_a_cap(bench: Bench) -> Iterator[Table]:
    sizes = dict(_live(bench))
    columns = ["Day", "Live events", "Erased events", "Content B", "Vectors B", "Checkpoints B"]
    yield Table(
        f"A year under a cap of {_CAPS['max_records']} records",
        [*columns, "Erased rows B", "File B", "Vacuumed B"],
        [[day, *each] for day, each in sizes.items()],
    )
    first, *_, last = sizes.values()
    growth: list[Cell] = [
        (getattr(last, name) - getattr(first, name)) / (last.erased_events - first.erased_events)
        for name in ("erased_rows", "file", "vacuumed")
    ]
    yield Table(
        "Bytes that each erased event leaves",
        ["In its row", "In the file", "In the file after `vacuum`"],
        [growth],
    )


def _live(bench: Bench) -> Iterator[tuple[int, Sizes]]:
    now = datetime(2024, 1, 1, tzinfo=UTC)
    turns, queries = corpus.varied(bench.data), cycle(corpus.queries(bench.data, 1000))
    texts = (row["text"] for row in corpus.rows(bench.data, "locomo"))
    embedder = SyntheticEmbedder(CachedEmbedder(cache_path(bench)), texts)
    with (
        bench.scratch() as folder,
        MemoryStore(folder / "m.db", embedder=embedder, clock=lambda: now) as store,
    ):
        space = stores.filled(store, stores.SPACE, [])
        space.configure(ref=None, **_CAPS)
        for day in range(1, bench.size(365, 40) + 1):
            now += timedelta(days=1)
            space.remember_many({**turn, "at": now} for turn in islice(turns, _TURNS_A_DAY))
            for query in islice(queries, _RECALLS_A_DAY):
                space.recall(query, budget=500)
            space.sweep()
            if day % bench.size(_REPORT_EVERY, 10) == 0:
                space.prepare()
                yield day, _sizes(store, folder / "m.db")


def _sizes(store: MemoryStore, path: Path) -> Sizes:
    def one(query: str) -> int:
        return int(connection.execute(query).fetchone()[0] or 0)

    def file_bytes(connection: sqlite3.Connection) -> int:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return int(connection.execute(query).fetchone()[0])

    # A copy is vacuumed, so that the store itself goes the whole year without.
    copy = path.with_name("copy.db")
    store.backup(copy)
    with MemoryStore(copy, embedder=None) as other:
        other.vacuum()
    vacuumed = copy.stat().st_size
    copy.unlink()
    with closing(sqlite3.connect(path)) as connection:
        return Sizes(
            one("SELECT count(content) FROM mnemolog_events"),
            one("SELECT count(*) FROM mnemolog_events WHERE content IS NULL"),
            one("SELECT sum(length(content)) FROM mnemolog_events"),
            one("SELECT sum(length(data)) FROM mnemolog_vectors"),
            one("SELECT sum(length(data)) FROM mnemolog_checkpoints"),
            one(f"SELECT sum({_ROW_BYTES}) FROM mnemolog_events WHERE content IS NULL"),
            file_bytes(connection),
            vacuumed,
        )
