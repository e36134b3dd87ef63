"""A report on one memory, made and checked in spaces of growing size."""

from collections.abc import Iterator
from itertools import islice
from time import process_time

from benchmarks import corpus, stores
from benchmarks.bench import Bench, Cell, Table
from mnemolog import MemoryStore
from mnemolog.api.report.checker import check_text


def one_memory(bench: Bench) -> Iterator[Table]:
    rows: list[list[Cell]] = []
    with bench.scratch() as folder, MemoryStore(folder / "m.db", embedder=None) as store:
        records, written = corpus.varied(bench.data), 0
        for context in "abcde":
            note = store.space(stores.SPACE).remember("Refunds take 14 days.", context=context)
        for size in [500, 2000] if bench.quick else [5000, 50_000]:
            space = stores.filled(store, stores.SPACE, islice(records, size - written))
            space.memory(note.id)
            written, started = size, process_time()
            page = space.report(note.id).html()
            made = process_time()
            check_text(page)
            times = [made - started, process_time() - made]
            rows.append([size, *(1000 * each for each in times), len(page.encode()) / 1e6])
    yield Table(
        "A report on one memory", ["Records", "Made, CPU ms", "Checked, CPU ms", "MB"], rows
    )
