"""Texts that repeat one unit, on which a careless pattern would take quadratic time."""

from collections.abc import Iterator

from benchmarks.bench import Bench, Cell, Table
from benchmarks.timing import seconds
from mnemolog import MemoryStore

UNITS = (
    *("a", "1a", "I live in ", "I live in Porto. ", ".", '"', "“", "["),
    *("\u0316\u0301", "ha", "好"),
)
_TIMES_LONGER = 8


def _repeated(unit: str, size: int) -> str:
    """At most `size` bytes, which end in a statement."""
    ending = " my rent is 5"
    return unit * ((size - len(ending)) // len(unit.encode())) + ending


def long_texts(bench: Bench) -> Iterator[Table]:
    size = bench.size(256, 16) * 1024
    rows: list[list[Cell]] = []
    for unit in UNITS:
        short, long = (
            min(_stored_and_read(_repeated(unit, each)) for _ in range(3))
            for each in (size // _TIMES_LONGER, size)
        )
        rows.append([ascii(unit), 1000 * short, 1000 * long, long / short])
    yield Table(
        f"One text of {size // 1024} KiB, beside one {_TIMES_LONGER} times shorter",
        ["Unit", "Short ms", "Long ms", "Long / short"],
        rows,
    )


def _stored_and_read(text: str) -> float:
    with MemoryStore(":memory:", embedder=None) as store:
        space = store.space("bench")
        return seconds(space.remember, text) + seconds(space.search, "rent")
