"""Mixed reads and writes against the HTTP service on loopback, beside an empty route.

    python -m benchmarks.http_load [--requests 4000] [--clients 4] [--embedder default]

Each client sends its next request when the last is answered. The run fails on any error, and on
any acknowledged write that is not in the store afterwards.
"""

import argparse
import json
import multiprocessing
import random
import sys
import tempfile
import time
import uuid
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import numpy as np

from mnemolog import MemoryStore
from mnemolog.api.http.server import run
from mnemolog.integrations.fastapi import Tokens, create_app

MIX = {"remember": 30, "recall": 25, "search": 25, "record": 10, "facts": 10}
FLOOR = "empty route"
WAIT_SECONDS = 300
PEOPLE = ("Ana", "Bo", "Ivo", "Noor", "Mei", "Tom", "Zara", "Luis")
THINGS = ("invoice", "boiler", "passport", "contract", "ladder", "laptop", "parcel", "bicycle")
PLACES = ("attic", "garage", "office", "cellar", "van", "archive", "kitchen", "studio")


class Answer(NamedTuple):
    kind: str
    space: str
    seconds: float
    status: int
    sent: dict[str, str] | None
    id: str | None


def note(rng: random.Random) -> str:
    who, what, where = map(rng.choice, (PEOPLE, THINGS, PLACES))
    return f"{who} left the {what} with label {rng.randrange(10**6)} in the {where}."


def serve(location: str, embedder: str | None, spaces: list[str], ready: Any) -> None:
    with MemoryStore(location, embedder=embedder) as store:
        for name in spaces:
            store.space(name).prepare()
        app = create_app(store, atlas=False)

        @app.get("/empty", status_code=204)
        async def empty() -> None:
            return None

        run(app, "127.0.0.1", 0, on_ready=ready.put, access_log=False)


class Client:
    """On `http.client`, which takes the least from the cores that it shares with the server."""

    def __init__(self, url: str, token: str, first_ids: dict[str, str], seed: int) -> None:
        self._connection = HTTPConnection(urlsplit(url).netloc, timeout=WAIT_SECONDS)
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self._first_ids = first_ids
        self._rng = random.Random(seed)

    def send_many(self, mix: dict[str, int], count: int) -> list[Answer]:
        kinds = self._rng.choices(list(mix), list(mix.values()), k=count)
        try:
            return [self._send(kind) for kind in kinds]
        finally:
            self._connection.close()

    def _send(self, kind: str) -> Answer:
        rng = self._rng
        space = rng.choice(list(self._first_ids))
        question = {"query": f"Where did {rng.choice(PEOPLE)} leave the {rng.choice(THINGS)}?"}
        path, body = {
            "remember": ("/v1/records", {"text": note(rng)}),
            "recall": ("/v1/recalls", question),
            "search": ("/v1/search", question),
            "record": (f"/v1/records/{self._first_ids[space]}", None),
            "facts": ("/v1/facts", None),
            FLOOR: ("/empty", None),
        }[kind]
        method, encoded = ("POST", json.dumps(body).encode()) if body else ("GET", None)
        began = time.perf_counter()
        try:
            self._connection.request(method, f"{path}?space={space}", encoded, self._headers)
            response = self._connection.getresponse()
            status, content = response.status, response.read()
        except (OSError, HTTPException):
            self._connection.close()
            status, content = 0, b""
        seconds = time.perf_counter() - began
        wrote = status == 200 and kind in ("remember", "recall")
        return Answer(
            kind, space, seconds, status, body, json.loads(content)["id"] if wrote else None
        )


def drive(clients: list[Client], mix: dict[str, int], requests: int) -> list[Answer]:
    with ThreadPoolExecutor(len(clients)) as pool:
        runs = pool.map(lambda client: client.send_many(mix, requests // len(clients)), clients)
        return [answer for each in runs for answer in each]


def audit(store: MemoryStore, spaces: list[str], seeded: int, answers: list[Answer]) -> dict:
    """Each acknowledged write must be in the log under its id, and nothing else may be."""
    writes = [answer for answer in answers if answer.id]
    logged = {
        (name, event.position): event.data
        for name in spaces
        for event in store.space(name).events(seeded)
    }
    lost = 0
    for write in writes:
        data = logged.pop((write.space, int(write.id.rpartition("-")[2])), {})
        lost += not write.sent.items() <= data.items()
    verified = all(store.space(name).verify().ok for name in spaces)
    return {"writes": len(writes), "lost": lost, "unasked": len(logged), "verified": verified}


def latencies(mixed: list[Answer], floor: list[Answer]) -> dict[str, dict[str, float]]:
    groups = defaultdict(list, {"all": [answer.seconds for answer in mixed]})
    for answer in sorted(mixed) + floor:
        groups[answer.kind].append(answer.seconds)
    return {
        kind: {
            "requests": len(seconds),
            **{f"p{q}_ms": round(float(np.percentile(seconds, q)) * 1000, 1) for q in (50, 99)},
        }
        for kind, seconds in groups.items()
    }


def measure(options: argparse.Namespace, location: str) -> dict[str, Any]:
    embedder = None if options.embedder == "none" else options.embedder
    rng, run_id = random.Random(0), uuid.uuid4().hex[:8]
    spaces = [f"load-{run_id}-{number}" for number in range(options.spaces)]
    with MemoryStore(location, embedder=embedder) as store:
        token = Tokens(store).create(f"load-{run_id}", role="write", spaces=spaces)
        first_ids = {}
        for name in spaces:
            notes = [{"text": note(rng)} for _ in range(options.records)]
            first_ids[name] = store.space(name).remember_many(notes)[0].id
    processes = multiprocessing.get_context("spawn")
    ready = processes.Queue()
    server = processes.Process(target=serve, args=(location, embedder, spaces, ready))
    server.start()
    try:
        url = ready.get(timeout=WAIT_SECONDS)
        clients = [Client(url, token, first_ids, seed) for seed in range(options.clients)]
        warm_up = drive(clients, MIX, 20 * options.clients)
        floor = drive(clients, {FLOOR: 1}, options.requests)
        began = time.perf_counter()
        mixed = drive(clients, MIX, options.requests)
        seconds = time.perf_counter() - began
    finally:
        # With no chance to flush anything: what was acknowledged must already be durable.
        server.kill()
        server.join()
    with MemoryStore(location, embedder=None) as store:
        found = audit(store, spaces, options.records, warm_up + mixed)
    return {
        "latency": latencies(mixed, floor),
        "requests_per_second": round(len(mixed) / seconds),
        "errors": Counter(a.status for a in warm_up + floor + mixed if a.status not in (200, 204)),
        **found,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--requests", type=int, default=4000)
    parser.add_argument("--clients", type=int, default=4)
    parser.add_argument("--spaces", type=int, default=4)
    parser.add_argument("--records", type=int, default=500, help="in each space, beforehand")
    parser.add_argument("--embedder", default="default", help="or none")
    parser.add_argument("--db", help="a scratch database's URL; by default a new SQLite file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        result = measure(options, options.db or str(Path(folder) / "load.db"))
    print(f"{'':<12}{'requests':>9}{'p50 ms':>9}{'p99 ms':>9}")
    for kind, row in result.pop("latency").items():
        print(f"{kind:<12}" + "".join(f"{value:>9}" for value in row.values()))
    print(json.dumps(result))
    failed = result["errors"] or result["lost"] or result["unasked"] or not result["verified"]
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
