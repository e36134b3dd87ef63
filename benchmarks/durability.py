"""Kills writers, and then the PostgreSQL server, and checks that no acknowledged write is lost.

    python -m benchmarks.durability [--kills 100] [--server-kills 3]

Four processes write numbered notes, and log each one that was acknowledged. One that is killed is
started again, and sends its first unacknowledged note again by `ref`. A feed reader follows them.
"""

import argparse
import json
import multiprocessing
import random
import tempfile
import time
from collections import Counter
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from mnemolog import MemoryStore, StorageError
from tests.clusters import Cluster, programs

WRITERS = 4
_PATIENCE_SECONDS = 120
_processes = multiprocessing.get_context("fork")


@dataclass(frozen=True)
class Outcome:
    acknowledged: int
    committed_unacknowledged: int
    """Writes that were already there when they were sent again."""
    lost: int
    duplicated: int
    feed_matches_log: bool
    verified: bool

    @property
    def ok(self):
        return self.verified and self.feed_matches_log and not self.lost and not self.duplicated


class Writer:
    def __init__(self, location, space, number, folder):
        self.location, self.space, self.number = location, space, number
        self._log, self._stop = folder / f"{number}.log", folder / "stop"
        self._log.touch()

    def acknowledgements(self):
        """One byte for each note: `n` if it was new, `o` if it was there already."""
        return self._log.read_bytes()

    def ref(self, note):
        return f"{self.number}-{note}"

    def start(self):
        self._at_start = len(self.acknowledgements())
        self.process = _processes.Process(target=self._write, daemon=True)
        self.process.start()

    def is_writing(self):
        assert self.process.is_alive(), "a writer failed"
        return len(self.acknowledgements()) > self._at_start

    def kill(self):
        self.process.kill()
        self.process.join()

    def _write(self):
        note, store = self._at_start, None
        with self._log.open("ab", buffering=0) as log:
            while note == self._at_start or not self._stop.exists():
                try:
                    store = store or MemoryStore(self.location, embedder=None)
                    ref = self.ref(note)
                    record = store.space(self.space).remember(f"Note {ref}", ref=ref)
                except StorageError:
                    time.sleep(0.05)
                    continue
                log.write(b"n" if record.new else b"o")
                note += 1
                # SQLite's lock is not fair: a writer that never pauses would starve the others.
                time.sleep(0.002)


class Reader:
    def __init__(self, store):
        self._store, self._cursor, self.seen = store, "null", []

    def catch_up(self):
        while True:
            page = self._store.feed(json.loads(self._cursor), limit=200)
            self.seen += [(e.space, e.position, e.event.data["ref"]) for e in page.entries]
            self._cursor = json.dumps(page.cursor)
            if not page.more:
                return

    def follow_until(self, done):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            assert time.monotonic() < deadline, "a writer made no progress"
            with suppress(StorageError):
                self.catch_up()
            if done():
                return
            time.sleep(0.01)


def run(location, *, one_space, kills, cluster=None, server_kills=0, seed=7):
    chance = random.Random(seed)
    with tempfile.TemporaryDirectory() as folder, MemoryStore(location, embedder=None) as store:
        writers = [
            Writer(location, "shared" if one_space else f"own-{number}", number, Path(folder))
            for number in range(WRITERS)
        ]
        reader = Reader(store)
        victims = [chance.choice(writers) for _ in range(kills)] + [cluster] * server_kills
        chance.shuffle(victims)
        for writer in writers:
            writer.start()
        try:
            for victim in victims:
                busy = writers if victim is cluster else [victim]
                reader.follow_until(lambda busy=busy: all(each.is_writing() for each in busy))
                time.sleep(chance.uniform(0, 0.05))
                victim.kill()
                victim.start()
            Path(folder, "stop").touch()
            reader.follow_until(lambda: not any(each.process.is_alive() for each in writers))
        finally:
            for writer in writers:
                writer.kill()
        reader.catch_up()
        return _outcome(store, writers, reader)


def _outcome(store, writers, reader):
    logged = [
        (name, event.position, event.data["ref"])
        for name in store.spaces()
        for event in store.space(name).events()
    ]
    stored = Counter((name, ref) for name, _, ref in logged)
    acknowledged = [
        (each.space, each.ref(note))
        for each in writers
        for note in range(len(each.acknowledgements()))
    ]
    return Outcome(
        acknowledged=len(acknowledged),
        committed_unacknowledged=sum(each.acknowledgements().count(b"o") for each in writers),
        lost=sum(not stored[each] for each in acknowledged),
        duplicated=sum(count > 1 for count in stored.values()),
        # A stable sort by space keeps the order in which the feed gave each one's events.
        feed_matches_log=sorted(reader.seen, key=lambda entry: entry[0]) == logged,
        verified=all(each.audit.ok for each in store.audit()),
    )


def _outcomes(kills, server_kills):
    for one_space in (True, False):
        layout = {"one_space": one_space, "kills": kills}
        with tempfile.TemporaryDirectory() as folder:
            yield {"database": "sqlite", **layout}, run(Path(folder, "memory.db"), **layout)
        with Cluster() as cluster:
            layout["server_kills"] = server_kills
            yield {"database": "postgresql", **layout}, run(cluster.url, cluster=cluster, **layout)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--server-kills", type=int, default=3)
    options = parser.parse_args()
    if programs() is None:
        parser.error("PostgreSQL's server programs are not installed")
    failed = False
    for setting, outcome in _outcomes(options.kills, options.server_kills):
        print(json.dumps({**setting, **asdict(outcome)}), flush=True)
        failed |= not outcome.ok
    return int(failed)


if __name__ == "__main__":
    raise SystemExit(main())
