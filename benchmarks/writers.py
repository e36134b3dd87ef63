"""Do spaces append in parallel on PostgreSQL, and does memory stay bounded over many spaces?

    python -m benchmarks.writers [--seconds 5] [--hold-ms 5] [--spaces 10000]

Each writer has a space of its own, and holds its lock for 5 ms in every transaction. The server
runs on the same machine, so with few cores the ratio is bound by the processor and not by locks:
`busy_cores` shows when.
"""

import argparse
import json
import multiprocessing
import os
import resource
import time
from pathlib import Path

from sqlalchemy import create_engine, make_url

from mnemolog import MemoryStore
from tests.clusters import Cluster, programs

_processes = multiprocessing.get_context("fork")
_WARM_UP_SECONDS = 1.5
_SAMPLES = 5


def _write(url, space, hold, start, end):
    engine = create_engine(make_url(url).set(drivername="postgresql+psycopg"))
    commits = 0
    with MemoryStore(engine, embedder=None) as store, engine.connect() as connection:
        inside = store.using(connection).space(space)
        while time.time() < end:
            inside.remember("The boiler is in the attic")
            time.sleep(hold)
            connection.commit()
            commits += start <= time.time() < end
    return commits


def _idle_seconds():
    idle, waiting = Path("/proc/stat").read_text().split()[4:6]
    return (int(idle) + int(waiting)) / os.sysconf("SC_CLK_TCK")


def throughput(url, writers, seconds, hold):
    start = time.time() + _WARM_UP_SECONDS
    jobs = [(url, f"{writers}-{each}", hold, start, start + seconds) for each in range(writers)]
    with _processes.Pool(writers) as pool:
        running = pool.starmap_async(_write, jobs, chunksize=1)
        time.sleep(max(0, start - time.time()))
        idle = _idle_seconds()
        commits = sum(running.get())
        busy = os.cpu_count() - (_idle_seconds() - idle) / seconds
    return {"writers": writers, "commits_per_s": commits / seconds, "busy_cores": round(busy, 2)}


def memory(url, spaces):
    """The process's peak resident size, as it writes to and searches one space after another."""
    peaks = {}
    with MemoryStore(url, embedder=None) as store:
        for number in range(1, spaces + 1):
            space = store.space(f"tenant-{number}")
            space.remember_many({"text": f"Locker {n} has code {number}"} for n in range(5))
            assert str(number) in space.search("locker code")[0].text
            if number % max(1, spaces // _SAMPLES) == 0:
                peaks[number] = round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, 1)
    return peaks


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--hold-ms", type=float, default=5)
    parser.add_argument("--spaces", type=int, default=10_000)
    options = parser.parse_args()
    if programs() is None:
        parser.error("PostgreSQL's server programs are not installed")
    with Cluster() as cluster:
        MemoryStore(cluster.url, embedder=None).close()
        one, eight = (
            throughput(cluster.url, writers, options.seconds, options.hold_ms / 1000)
            for writers in (1, 8)
        )
        ratio = round(eight["commits_per_s"] / one["commits_per_s"], 2)
        print(json.dumps({"runs": [one, eight], "ratio": ratio}), flush=True)
        print(json.dumps({"peak_mib_by_spaces_served": memory(cluster.url, options.spaces)}))


if __name__ == "__main__":
    main()
