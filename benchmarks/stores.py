"""The stores that benchmarks run on. Large ones are built once and kept."""

import shutil
from collections.abc import Iterable
from itertools import chain, cycle, islice, pairwise
from pathlib import Path

from benchmarks import corpus
from benchmarks.bench import Bench
from benchmarks.embedders import CachedEmbedder, SyntheticEmbedder, cache_path, fingerprint
from mnemolog import MemoryStore, Space

SPACE = "bench"
ODD_SPACES = {
    "replies": 1500,
    "logs": 5000,
    "copies": 3000,
    "receipts": 20_000,
    "links": 500,
    "restates": 500,
}
"""The kinds of space other than chat, and how many of its sort of thing each holds."""
QUESTIONS = {
    "replies": [f"How did I fix the {what}?" for what in ("login error", "failing test", "API")],
    "logs": [f"Why did the backup fail on db-{host}?" for host in range(40)],
    "copies": ["Why did the backup job fail?"],
    "links": ["Which week is the launch?"],
    "restates": ["Which week is the launch?"],
}
"""For the kinds that are not asked the questions of `locomo`."""
_CHAINS = {
    "links": ("updates", "The launch moved to week {}"),
    "restates": ("restates", "The launch is in the last week of May, says note {}"),
}
_WRITTEN_AT_ONCE = 5000
_CORRECTED_ONE_IN = 25
_MOST_CORRECTED = 2000
_FEW = 500
_OF_A_TURN = ("text", "actor", "source", "session", "at")


def filled(store: MemoryStore, name: str, records: Iterable[corpus.Row]) -> Space:
    """A space with these records added, and with consent to search across its sessions."""
    space = store.space(name)
    if not space.position:
        space.grant_consent(actor="owner")
    waiting = iter(records)
    while batch := list(islice(waiting, _WRITTEN_AT_ONCE)):
        space.remember_many(batch)
    return space


def kept(bench: Bench, size: int, kind: str = "chat") -> Path:
    """One space with synthetic vectors, and a snapshot that is up to date. Write to a copy."""
    path = bench.folder(f"stores/{fingerprint()}") / f"{kind}-{size}.db"
    if not path.exists():
        with bench.scratch() as scratch:
            with MemoryStore(scratch / "new.db", embedder=synthetic(bench)) as store:
                _fill(bench, store, kind, size)
            (scratch / "new.db").rename(path)
    with MemoryStore(path) as store:
        store.space(SPACE).prepare()
    return path


def synthetic(bench: Bench) -> SyntheticEmbedder:
    texts = (row["text"] for row in corpus.rows(bench.data, "locomo"))
    return SyntheticEmbedder(CachedEmbedder(cache_path(bench)), texts)


def _fill(bench: Bench, store: MemoryStore, kind: str, size: int) -> None:
    chat = corpus.varied(bench.data)
    if kind == "chat":
        space = filled(store, SPACE, islice(chat, size))
        for record in space.records(limit=_CORRECTED_ONE_IN * _MOST_CORRECTED)[::_CORRECTED_ONE_IN]:
            space.correct(record.id, f"{record.text} Or so I thought.", actor=record.actor)
    elif kind == "replies":
        turns = corpus.rows(bench.data, "beam")[:size]
        filled(store, SPACE, ({name: turn[name] for name in _OF_A_TURN} for turn in turns))
    elif kind == "logs":
        filled(store, SPACE, map(_log_line, range(size)))
    elif kind == "copies":
        filled(store, SPACE, chain(islice(chat, size), [_log_line(0)] * size))
    elif kind == "receipts":
        # The recalls come while the space is small, and so are quick.
        space = filled(store, SPACE, islice(chat, 5))
        for query in islice(cycle(corpus.queries(bench.data, 1000)), size):
            space.recall(query, k=1)
        space.remember_many(islice(chat, _FEW))
    elif kind in _CHAINS:
        relation, text = _CHAINS[kind]
        space = filled(store, SPACE, islice(chat, _FEW))
        notes = ({"text": text.format(number), "session": "plan"} for number in range(size))
        for earlier, later in pairwise(space.remember_many(notes)):
            space.link(later.id, relation, earlier.id, actor="owner")


def _log_line(number: int) -> corpus.Row:
    text = f"Backup job {number} failed on host db-{number % 40}: disk quota exceeded"
    return {"text": text, "source": "tool", "session": f"day-{number // 100}"}


def copy(store: Path, folder: Path) -> Path:
    """A closed SQLite store is a single file."""
    return Path(shutil.copy(store, folder))
