"""Starting from nothing: a rebuild without a snapshot, a command in a new process, a hook."""

import json
import os
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import median
from unittest.mock import patch

from huggingface_hub.constants import HF_HOME

from benchmarks import corpus, stores
from benchmarks.bench import Bench, Cell, Table
from benchmarks.command import mnemolog
from benchmarks.embedders import CachedEmbedder, SyntheticEmbedder, cache_path
from benchmarks.timing import in_new_process, seconds
from mnemolog import MemoryStore
from mnemolog.api.agents.folder import Folder

RELEASE = "fe4f1b8"
"""The commit of 0.1, which the rebuild is compared with."""
_ROOT = Path(__file__).parents[1]
_REBUILD = """
import sys, time
from mnemolog import MemoryStore, OnnxEmbedder
OnnxEmbedder().embed(["Loading the model is no part of a rebuild."])
with MemoryStore(sys.argv[1], read_only=True) as store:
    started = time.perf_counter()
    store.space(sys.argv[2]).search("Who went camping?")
    print(time.perf_counter() - started)
"""


def rebuild(bench: Bench) -> Iterator[Table]:
    rows: list[list[Cell]] = []
    for size in (1000, 2000) if bench.quick else (5000, 50_000):
        with bench.scratch() as folder:
            path = stores.copy(stores.large(bench, size), folder)
            in_new_process(stores.refresh, path)
            from_snapshot = _first_search(bench, path, _ROOT)
            _execute(path, "DELETE FROM mnemolog_checkpoints")
            cached = _first_search(bench, path, _ROOT)
            _execute(path, "DELETE FROM mnemolog_analyses")
            bare = _first_search(bench, path, _ROOT)
            # It holds only events that the release knows.
            _execute(path, "UPDATE mnemolog_store SET version = 1")
            released = _first_search(bench, path, _release(bench))
        rates = [size / each for each in (released, bare, cached, from_snapshot)]
        rows.append([size, *rates, released / cached])
    yield Table(
        "Events a second, from opening a space to its first search, vectors cached",
        [
            "Events",
            "0.1",
            "From the log alone",
            "With analyses",
            "From a snapshot",
            "Analyses / 0.1",
        ],
        rows,
    )


def _execute(path: Path, statement: str) -> None:
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


def _first_search(bench: Bench, path: Path, checkout: Path) -> float:
    command = [sys.executable, "-c", _REBUILD, path, stores.SPACE]
    environment = {**os.environ, "PYTHONPATH": str(checkout / "src")}
    runs = range(bench.size(3, 1))
    return median(float(subprocess.check_output(command, env=environment)) for _ in runs)


def _release(bench: Bench) -> Path:
    folder = bench.folder(f"release-{RELEASE}")
    if not (folder / "src").exists():
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=_ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder


def cold_search(bench: Bench) -> Iterator[Table]:
    sizes = (10, bench.size(25_000, 2000))
    times: dict[int, list[float]] = {size: [] for size in sizes}
    with bench.scratch() as folder:
        paths = {size: stores.copy(stores.large(bench, size), folder) for size in sizes}
        for query in corpus.queries(bench.data, 1 + bench.size(7, 1)):
            for size, path in paths.items():
                times[size].append(seconds(mnemolog, bench, "search", query, "--db", path))
    # The first run of each writes bytecode, and a snapshot if the kept one is out of date.
    medians = {size: median(taken[1:]) for size, taken in times.items()}
    yield Table(
        "A cold `mnemolog search`",
        ["Records", "Seconds", "Time / 10 records"],
        [[size, took, took / medians[10]] for size, took in medians.items()],
    )


def prompt_hook(bench: Bench) -> Iterator[Table]:
    size, prompts = bench.size(20_000, 2000), corpus.queries(bench.data, 2 + bench.size(40, 5))
    with bench.scratch() as home, patch.dict(os.environ, _at_home(bench, home)):
        project = home / "project"
        (project / ".git").mkdir(parents=True)
        mnemolog(bench, "connect", "codex", "--wait", "120")
        texts = (row["text"] for row in corpus.rows(bench.data, "locomo"))
        embedder = SyntheticEmbedder(CachedEmbedder(cache_path(bench)), texts)
        with MemoryStore(Folder().db, embedder=embedder) as store:
            stores.filled(store, str(project), islice(corpus.varied(bench.data), size)).prepare()
        hooks = json.loads((home / "hooks.json").read_text())["hooks"]
        command, answers = hooks["UserPromptSubmit"][0]["hooks"][0]["command"], []

        def run(name: str, **fields: str) -> None:
            event = {"hook_event_name": name, "session_id": "now", "cwd": str(project), **fields}
            given = json.dumps(event)
            answers.append(subprocess.check_output(command, shell=True, input=given, text=True))

        try:
            run("UserPromptSubmit", prompt=prompts.pop())  # It writes the bytecode.
            Folder().stop_resident()
            first = seconds(run, "UserPromptSubmit", prompt=prompts.pop())
            warm, bare = [], []
            for prompt in prompts:
                warm.append(seconds(run, "UserPromptSubmit", prompt=prompt))
                run("Stop", last_assistant_message=f"I have looked into this: {prompt}")
                bare.append(seconds(subprocess.check_call, [sys.executable, "-c", "pass"]))
            Folder().stop_resident()
            start = seconds(run, "SessionStart", source="startup")
        finally:
            mnemolog(bench, "connect", "codex", "--remove")
        if problems := Folder().problems():
            raise RuntimeError(problems)
    times = {
        "`python -c pass`": median(bare),
        "A warm prompt hook": median(warm),
        "A prompt hook that starts the resident process": first,
        "A session's start that does so": start,
    }
    yield Table(
        f"A coding agent's hooks, at {size:,} records",
        ["What", "ms", "Time / a bare Python"],
        [[what, 1000 * took, took / median(bare)] for what, took in times.items()],
        f"{sum('<memory' in each for each in answers)} of {len(prompts) + 3} held memories.",
    )


def _at_home(bench: Bench, home: Path) -> dict[str, str]:
    """An environment in which `connect` touches nothing of the user's, and bytecode is kept."""
    return {
        **dict.fromkeys(("HOME", "XDG_DATA_HOME", "CODEX_HOME"), str(home)),
        "HF_HOME": HF_HOME,
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": str(bench.folder("bytecode")),
    }
