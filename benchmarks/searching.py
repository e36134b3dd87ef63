"""Search latency and memory in large spaces, beside the floor and beside the peers."""

import resource
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import corpus, stores
from benchmarks.bench import Bench, Cell, Table
from benchmarks.embedders import CachedEmbedder, cache_path
from benchmarks.peers.environment import PEERS, ask
from benchmarks.recall import spoken
from benchmarks.timing import Latency, in_new_process, latency, seconds
from mnemolog import MemoryStore, OnnxEmbedder, Space

_WARM_UP = 10
_BUDGET = 800
_WHERE = {"floor": {"gte": 3, "lte": 8}}


class Searches(NamedTuple):
    cases: dict[str, Latency]
    floor: Latency
    peak_megabytes: float


def at_scale(bench: Bench) -> Iterator[Table]:
    return _at_sizes(bench, [bench.size(25_000, 2000)])


def million(bench: Bench) -> Iterator[Table]:
    return _at_sizes(bench, [bench.size(1_000_000, 2000)])


def _at_sizes(bench: Bench, sizes: list[int]) -> Iterator[Table]:
    rows: list[list[Cell]] = []
    peaks: list[list[Cell]] = []
    for size in sizes:
        with bench.scratch() as folder:
            path = stores.copy(in_new_process(stores.kept, bench, size), folder)
            peaks.append([size, path.stat().st_size / 1e6])
            cases, floor, peak = in_new_process(_searches, bench, path, size)
        rows += [
            [size, case, *found, found.p50 / floor.p50]
            for case, found in {"floor": floor, **cases}.items()
        ]
        peaks[-1].append(peak)
    yield Table("Search", ["Records", "Case", "p50 ms", "p99 ms", "p50 / floor"], rows)
    yield Table("Memory", ["Records", "File MB", "Peak resident MB"], peaks)


def _searches(bench: Bench, path: Path, size: int) -> Searches:
    count = bench.size(200, 30)
    asked = corpus.queries(bench.data, _WARM_UP + 5 * count)
    # Each case has questions of its own, so that no cache of queries could help.
    plain, filtered, recalled, profiled, later = (asked[_WARM_UP + n :: 5] for n in range(5))
    with MemoryStore(path) as store:
        space = store.space(stores.SPACE)
        for query in asked[:_WARM_UP]:
            if notices := space.search(query).notices:
                raise SystemExit(f"The search is not a full one: {notices}")
        cases = {
            "search": latency(space.search, plain),
            "with a filter": latency(partial(space.search, where=_WHERE), filtered),
            "recall": latency(partial(space.recall, budget=_BUDGET), recalled),
            "recall with the profile": latency(
                partial(space.recall, budget=_BUDGET, profile=True), profiled
            ),
            "right after a write": Latency.of(_after_writes(bench, space, later)),
        }
        peak = _peak_megabytes()
    return Searches(cases, _floor(size, plain), peak)


def _after_writes(bench: Bench, space: Space, queries: list[str]) -> Iterator[float]:
    for query, turn in zip(queries, corpus.rows(bench.data, "locomo"), strict=False):
        space.remember(turn["text"], actor=turn["actor"], session="latest")
        yield seconds(space.search, query)


def _floor(size: int, queries: list[str]) -> Latency:
    """Embedding the query and one float32 product, on as many cores as BLAS takes."""
    embedder = OnnxEmbedder()
    dimensions = embedder.embed(queries[:1]).shape[1]
    matrix = np.random.default_rng(0).random((size, dimensions), np.float32)
    return latency(lambda query: matrix @ embedder.embed([query])[0], queries)


def _peak_megabytes() -> float:
    status = Path("/proc/self/status")
    if status.exists():
        # On Linux, `getrusage` would include the peak of the parent process.
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def against_peers(bench: Bench) -> Iterator[Table]:
    turns = corpus.rows(bench.data, "locomo")[: bench.size(sys.maxsize, 419)]
    asked = corpus.queries(bench.data, _WARM_UP + bench.size(200, 10))
    job = {"texts": list(map(spoken, turns)), "warm_up": asked[:_WARM_UP]}
    found = in_new_process(_ours, bench, turns, asked)
    ours = found["Mnemolog"]
    found |= {
        PEERS[peer]: Latency(*ask(bench, peer, "speed", queries=asked[_WARM_UP:], **job))
        for peer in bench.peers
    }
    yield Table(
        f"Search beside the peers, {len(turns):,} records",
        ["System", "p50 ms", "p99 ms", "p50 / Mnemolog's"],
        [[system, *each, each.p50 / ours.p50] for system, each in found.items()],
    )


def _ours(bench: Bench, turns: list[corpus.Row], asked: list[str]) -> dict[str, Latency]:
    records = (
        {"session": f"{turn['space']}/{turn['session']}"}
        | {field: turn[field] for field in ("text", "actor", "at")}
        for turn in turns
    )
    with bench.scratch() as folder:
        with MemoryStore(folder / "m.db", embedder=CachedEmbedder(cache_path(bench))) as store:
            stores.filled(store, stores.SPACE, records)
        with MemoryStore(folder / "m.db") as store:
            space = store.space(stores.SPACE)
            calls = {
                "Mnemolog": space.search,
                "Its recall": partial(space.recall, budget=_BUDGET),
                "Its recall with the profile": partial(space.recall, budget=_BUDGET, profile=True),
            }
            found = {}
            for name, call in calls.items():
                latency(call, asked[:_WARM_UP])
                found[name] = latency(call, asked[_WARM_UP:])
            return found
