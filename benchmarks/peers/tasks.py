"""Runs inside the peers' environment: reads FOLDER/job.json and writes FOLDER/result.json."""

import json
import shutil
import sys
from hashlib import sha1
from pathlib import Path
from typing import Any

from benchmarks.embedders import CachedEmbedder
from benchmarks.peers.systems import SYSTEMS, Peer
from benchmarks.timing import Latency, latency
from mnemolog import OnnxEmbedder

Job = dict[str, Any]


def rank(job: Job) -> list[list[list[int]]]:
    """For each space and each of its queries, the numbers of the best texts."""
    return [
        list(map(_loaded(job, space["texts"]).search, space["queries"])) for space in job["spaces"]
    ]


def speed(job: Job) -> Latency:
    peer = _loaded(job, job["texts"])
    peer.embedder = OnnxEmbedder()
    latency(peer.search, job["warm_up"])
    return latency(peer.search, job["queries"])


def _loaded(job: Job, texts: list[str]) -> Peer:
    folder = Path(job["folder"], sha1(json.dumps(texts).encode()).hexdigest()[:12])
    complete = folder / "complete"
    embedder = CachedEmbedder(Path(job["vectors"]))
    if not complete.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        if job["peer"] != "bm25":
            embedder.embed(texts)  # On all cores, which a peer that adds one by one would not use.
    peer = SYSTEMS[job["peer"]](folder, embedder)
    peer.load(texts, stored=complete.exists())
    complete.touch()
    return peer


def main(folder: Path) -> None:
    job = json.loads((folder / "job.json").read_text())
    result = rank(job) if job["task"] == "rank" else speed(job)
    (folder / "result.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
