"""Starting from nothing: a rebuild without a snapshot, a command in a new process, a hook."""

import json
import os
import sqlite3
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import median
from unittest.mock import patch

from huggingface_hub.constants import HF_HOME

from benchmarks import corpus, stores
from benchmarks.bench import Bench, Cell, Table
from benchmarks.doors import installed, mnemolog
from benchmarks.timing import as_released, in_new_process, seconds
from mnemolog import MemoryStore
from mnemolog.api.agents.folder import Folder

_ENOUGH_SECONDS = 5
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
    for size in bench.sizes or ([1000] if bench.quick else [5000, 50_000]):
        rows.append([size, "This version", *_rebuilds(bench, size)])
        if bench.release:
            with as_released(bench) as old:
                rows.append([size, "The release", *_rebuilds(old, size)])
    yield Table(
        "Seconds from opening a space to the end of its first search, with vectors stored",
        ["Records", "Version", "From a snapshot", "With stored analyses", "From the log alone"],
        rows,
    )


def _rebuilds(bench: Bench, size: int) -> list[float]:
    with bench.scratch() as folder:
        path = stores.copy(in_new_process(stores.kept, bench, size), folder)
        times = [_first_search(bench, path)]
        for cache in ("mnemolog_checkpoints", "mnemolog_analyses"):
            _execute(path, f"DELETE FROM {cache}")
            times.append(_first_search(bench, path))
    return times


def _execute(path: Path, statement: str) -> None:
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


def _first_search(bench: Bench, path: Path) -> float:
    command, taken = [sys.executable, "-c", _REBUILD, path, stores.SPACE], []
    while len(taken) < bench.size(3, 1) and sum(taken) < _ENOUGH_SECONDS:
        taken.append(float(subprocess.check_output(command, env=installed(bench))))
    return median(taken)


def cold(bench: Bench) -> Iterator[Table]:
    found = {"This version": _commands(bench)}
    if bench.release:
        with as_released(bench) as old:
            found["The release"] = _commands(old)
    rows = [[what, *(each[what] for each in found.values())] for what in found["This version"]]
    yield Table("Whole commands, ms", ["Command", *found], rows)


def _commands(bench: Bench) -> dict[str, float]:
    times = defaultdict(list)
    with bench.scratch() as folder:
        sizes = (500, bench.size(25_000, 2000))
        paths = [stores.copy(in_new_process(stores.kept, bench, size), folder) for size in sizes]
        for query in corpus.queries(bench.data, 1 + bench.size(7, 1)):
            bare = [sys.executable, "-c", "pass"]
            times["python -c pass"].append(seconds(subprocess.run, bare, env=installed(bench)))
            times["mnemolog --help"].append(seconds(mnemolog, bench, "--help"))
            for size, path in zip(sizes, paths, strict=True):
                took = seconds(mnemolog, bench, "recall", query, "--db", path)
                times[f"mnemolog recall, {size:,} records"].append(took)
    # The first run of each may write bytecode.
    return {what: 1000 * median(taken[1:]) for what, taken in times.items()}


def prompt_hook(bench: Bench) -> Iterator[Table]:
    size, prompts = bench.size(20_000, 2000), corpus.queries(bench.data, 2 + bench.size(40, 5))
    with bench.scratch() as home, patch.dict(os.environ, _at_home(bench, home)):
        project = home / "project"
        (project / ".git").mkdir(parents=True)
        mnemolog(bench, "connect", "codex", "--wait", "120")
        with MemoryStore(Folder().db, embedder=stores.synthetic(bench)) as store:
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
        **installed(bench),
        **dict.fromkeys(("HOME", "XDG_DATA_HOME", "CODEX_HOME"), str(home)),
        "HF_HOME": HF_HOME,
    }
