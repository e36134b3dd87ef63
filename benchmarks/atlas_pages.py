"""How long each page of Atlas takes in a large space, at its slowest."""

import gc
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import islice
from math import ceil
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from time import process_time
from typing import NamedTuple
from urllib.parse import urlencode

from starlette.testclient import TestClient

from benchmarks import corpus, stores
from benchmarks.bench import Bench, Cell, Table
from benchmarks.lives import read_lives
from mnemolog import MemoryStore, Space
from mnemolog.integrations.fastapi import create_app

_RECALLS = 200
_LINKS = 100
_CORRECTIONS = 100
_ITEMS = 500
_PAGE_SIZE = 50
_LOADS = 3
_START = datetime(2021, 1, 1, tzinfo=UTC)
_BETWEEN_TURNS = timedelta(minutes=5)


class Timings(NamedTuple):
    """CPU seconds in one process, which opens the space and then loads one page several times."""

    starting: float
    """Making the app."""
    opening: float
    loads: list[float]
    collection: float
    """Of a full garbage collection, which Python may start during any load."""


class _Store(NamedTuple):
    """A store that another process can open."""

    path: Path
    has_vectors: bool

    def open(self, *, read_only: bool = False) -> MemoryStore:
        if self.has_vectors:
            return MemoryStore(self.path, read_only=read_only)
        return MemoryStore(self.path, embedder=None, read_only=read_only)


def pages(bench: Bench) -> Iterator[Table]:
    size, queries = bench.size(25_000, 1000), corpus.queries(bench.data, _RECALLS)
    title = f"Atlas at {size:,} records"
    by_words = {
        "talk between friends": islice(corpus.varied(bench.data), size),
        "chats with an assistant": _chats(bench.data, size),
    }
    for name, records in by_words.items():
        with bench.scratch() as folder:
            store = _Store(folder / "atlas.db", has_vectors=False)
            yield _table(f"{title} of {name}, by words", store, _build(store, records, queries))
    with bench.scratch() as folder:
        store = _Store(stores.copy(stores.kept(bench, size), folder), has_vectors=True)
        addresses = _build(store, [], queries)
        yield _table(f"{title} of talk between friends, with vectors", store, addresses)


def _table(title: str, store: _Store, addresses: dict[str, str]) -> Table:
    context = get_context("forkserver")
    context.set_forkserver_preload([__name__])
    measured = {}
    for name, address in addresses.items():
        with ProcessPoolExecutor(1, mp_context=context) as process:
            measured[name] = process.submit(_measure, store, address).result()
    starting = median(each.starting for each in measured.values())
    opening = median(each.opening for each in measured.values())
    collection = median(each.collection for each in measured.values())
    rows: list[list[Cell]] = []
    for name in sorted(measured, key=lambda name: -max(measured[name].loads)):
        loads = measured[name].loads
        rows.append([name, 1000 * max(loads), 1000 * min(loads), max(loads) / opening])
    with store.open(read_only=True) as opened:
        suggested = len(opened.space(stores.SPACE).suggestions(batch=2))
    return Table(
        title,
        ["Page", "Slowest, CPU ms", "Quickest, CPU ms", "Slowest / opening the space"],
        rows,
        f"Each page is the first that its process shows, and is loaded {_LOADS} times. Before "
        f"that, making the app took {1000 * starting:.0f} ms and opening the space "
        f"{1000 * opening:.0f} ms. A full garbage collection, which can fall in any load, took "
        f"{1000 * collection:.0f} ms. "
        f"The second batch has {suggested:,} suggestions.",
    )


def _measure(store: _Store, address: str) -> Timings:
    with store.open(read_only=True) as opened:
        started = process_time()
        client = TestClient(create_app(opened), base_url="http://localhost/atlas/")
        starting = process_time() - started
        space = opened.space(stores.SPACE)
        opening = _cpu_seconds(space.policy)
        if store.has_vectors:
            # The first search loads the model and the vectors.
            opening += _cpu_seconds(space.search, "anything")
        with client:
            loads = [_cpu_seconds(_load, client, address) for _ in range(_LOADS)]
        return Timings(starting, opening, loads, _cpu_seconds(gc.collect))


def _chats(data: Path, size: int) -> list[corpus.Row]:
    """The lives, over and over. Before the last round, each turn gains a sentence of its own."""
    chance, endings = random.Random(0), corpus.rows(data, "locomo")
    turns = []
    for life in read_lives(data / "lives"):
        turns += [{**turn, "session": f"{life.name}-{turn['session']}"} for turn in life.turns]
    rows = []
    for number in range(size):
        rounds_left, place = divmod(size - 1 - number, len(turns))
        turn = turns[-1 - place]
        text = turn["text"]
        if rounds_left:
            text += " " + corpus.SENTENCE_END.split(chance.choice(endings)["text"].strip())[-1]
        session, at = f"{turn['session']}-{rounds_left}", _START + number * _BETWEEN_TURNS
        rows.append({**turn, "text": text, "session": session, "at": at, "ref": f"turn-{number}"})
    return rows


def _build(store: _Store, records: Iterable[corpus.Row], queries: list[str]) -> dict[str, str]:
    """Fill a store, and give the address of each page."""
    with store.open() as opened:
        space = stores.filled(opened, stores.SPACE, records)
        _add_links_and_corrections(space)
        _add_items(space)
        addresses = _addresses(space, queries)
        space.prepare()
    return addresses


def _addresses(space: Space, queries: list[str]) -> dict[str, str]:
    recalls = [space.recall(query, session="chat", budget=500) for query in queries]
    recall = next(each for each in reversed(recalls) if each.hits)
    hit = recall.hits[0]
    compact = space.recall(queries[-1], session="chat", budget=500, profile=True, style="compact")
    actors = Counter(each.actor for each in space.records() if each.source == "user")
    [(speaker, _)] = actors.most_common(1)
    last_page = ceil(sum(space.stages().values()) / _PAGE_SIZE)
    batches = space.suggestions(batch=1).batches
    lists = "overview memories sessions recalls corrections conflicts facts insights health log"
    lists += " profile links suggestions work changes"
    return {
        **{name: f"{name}?" for name in lists.split()},
        "memories, searched": "memories?q=the",
        "memories, one stage": "memories?stage=observing",
        "memories, the last page": f"memories?page={last_page}",
        "memories, past the last page": f"memories?page={last_page + 1}",
        "memories, in the past": f"memories?known={space.position // 2}",
        "memory": f"memory?id={hit.memory.id}",
        "record": f"record?id={hit.record_id}&recall={recall.id}",
        "conversation": f"conversation?id={hit.record_id}",
        "recall": f"recall?id={recall.id}",
        "recall, compact with the profile": f"recall?id={compact.id}",
        "recall, searched": f"recall?id={recall.id}&q=camping",
        "recall, all that was eligible": f"recall?id={recall.id}&state=eligible",
        # The first batch by words is of the latest records, which are the corrections.
        "suggestions, the second batch": "suggestions?batch=2",
        "suggestions, a batch halfway": f"suggestions?batch={batches // 2 + 1}",
        "suggestions, past the last batch": f"suggestions?batch={batches + 1}",
        "profile, for a task": "profile?q=camping",
        "item": "item?id=T-0",
        "about the most frequent speaker": f"about?{urlencode({'q': speaker})}",
    }


def _add_links_and_corrections(space: Space) -> None:
    records = space.records(limit=2 * _LINKS + _CORRECTIONS)
    linked, corrected = records[: 2 * _LINKS], records[2 * _LINKS :]
    for one, other in zip(linked[::2], linked[1::2], strict=True):
        earlier, later = sorted((one, other), key=lambda record: record.at)
        if earlier.text != later.text:
            space.link(later.id, "restates", earlier.id, actor="owner")
    for number, record in enumerate(corrected):
        space.correct(record.id, f"This was about order {number}.", actor="owner")


def _add_items(space: Space) -> None:
    for status in ("open", "done"):
        space.track_many(
            {"kind": "task", "id": f"T-{number}", "title": f"Task {number}", "status": status}
            for number in range(_ITEMS)
        )


def _load(client: TestClient, address: str) -> None:
    client.get(f"{address}&space={stores.SPACE}").raise_for_status()


def _cpu_seconds(call: Callable[..., object], *arguments: object) -> float:
    """A page waits for nothing, and this reading leaves out other work on the machine."""
    started = process_time()
    call(*arguments)
    return process_time() - started
