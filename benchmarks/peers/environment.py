"""Makes the peers' virtual environment, and runs a job in it."""

import json
import os
import subprocess
import sys
import venv
from pathlib import Path
from typing import Any

from benchmarks.bench import Bench
from benchmarks.embedders import cache_path, fingerprint

PEERS = {"mem0": "mem0 (`infer=False`)", "chroma": "Chroma", "bm25": "BM25 with stemming"}

_REQUIREMENTS = Path(__file__).with_name("requirements.txt")
_ROOT = Path(__file__).parents[2]
_TELEMETRY_OFF = {
    "MEM0_TELEMETRY": "False",
    "ANONYMIZED_TELEMETRY": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
}


def ask(bench: Bench, peer: str, task: str, **job: object) -> Any:
    """What `task` in `benchmarks.peers.tasks` gives for this peer."""
    folder = bench.folder(f"peer-stores/{fingerprint()}/{peer}")
    job |= {"peer": peer, "task": task, "folder": str(folder), "vectors": str(cache_path(bench))}
    with bench.scratch() as scratch:
        (scratch / "job.json").write_text(json.dumps(job))
        subprocess.run(
            [_python(bench), "-m", "benchmarks.peers.tasks", scratch],
            check=True,
            cwd=_ROOT,
            env={**os.environ, **_TELEMETRY_OFF, "MEM0_DIR": str(scratch)},
            stdout=sys.stderr,
        )
        return json.loads((scratch / "result.json").read_text())


def _python(bench: Bench) -> Path:
    home = bench.work / "peers"
    python, installed = home / "bin" / "python", home / _REQUIREMENTS.name
    if not installed.exists() or installed.read_text() != _REQUIREMENTS.read_text():
        venv.create(home, with_pip=True, symlinks=True)
        # Mnemolog is installed there for its embedder, so that every system has the same one.
        install = ["-m", "pip", "install", "--quiet", "-r", str(_REQUIREMENTS), "-e", str(_ROOT)]
        subprocess.run([str(python), *install], check=True, stdout=sys.stderr)
        installed.write_text(_REQUIREMENTS.read_text())
    return python
