"""Runs inside the peers' environment: reads FOLDER/job.json and writes FOLDER/result.json."""

import json
import shutil
import sys
from hashlib import sha1
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from benchmarks.embedders import CachedEmbedder
from benchmarks.peers.systems import SYSTEMS
from benchmarks.timing import Latency, latency
from mnemolog import OnnxEmbedder

Job = dict[str, Any]


def rank(job: Job, scratch: Path) -> list[list[int]]:
    """For each query, the numbers of the best texts.

    A space has `texts` and `queries`. Each query comes with how many texts are stored by then.
    """
    embedder, rankings = CachedEmbedder(job["vectors"]), []
    for space in job["spaces"]:
        peer, stored = SYSTEMS[job["peer"]](Path(mkdtemp(dir=scratch)), embedder), 0
        for query, known in space["queries"]:
            if known > stored:
                peer.load(space["texts"][:known], stored)
                stored = known
            rankings.append(peer.search(query, job["k"]))
    return rankings


def speed(job: Job) -> Latency:
    """The peer's store is kept between runs."""
    texts = job["texts"]
    folder = Path(job["folder"], sha1(json.dumps(texts).encode()).hexdigest()[:12])
    complete = folder / "complete"
    if not complete.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
    peer = SYSTEMS[job["peer"]](folder, CachedEmbedder(job["vectors"]))
    peer.load(texts, len(texts) if complete.exists() else 0)
    complete.touch()
    peer.embedder = OnnxEmbedder()
    latency(peer.search, job["warm_up"])
    return latency(peer.search, job["queries"])


def main(folder: Path) -> None:
    job = json.loads((folder / "job.json").read_text())
    result = rank(job, folder) if job["task"] == "rank" else speed(job)
    (folder / "result.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
