"""Runs benchmarks, prints Markdown tables, and saves each one's results as JSON."""

import argparse
import json
import os
import platform
import sys
from dataclasses import asdict
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from time import perf_counter

from benchmarks.bench import Bench
from benchmarks.peers.environment import PEERS

TIMED = {
    "calls": "calls:by_space",
    "doors": "calls:by_door",
    "search": "searching:at_scale",
    "peers": "searching:against_peers",
    "remember": "writing:remember",
    "import": "writing:import_with_vectors",
    "rebuild": "starting:rebuild",
    "cold": "starting:cold",
    "hooks": "starting:prompt_hook",
    "neighbours": "neighbours:during_a_cold_load",
    "report": "reports:one_memory",
    "texts": "repetition:long_texts",
    "atlas": "atlas_pages:pages",
}
UNTIMED = {
    "locomo": "recall:locomo",
    "longmemeval": "recall:longmemeval",
    "beam": "recall:beam",
    "relevance": "recall:relevance",
    "lives": "change:lives",
    "dyknow": "dyknow:changing_facts",
    "ceiling": "extraction:ceiling",
    "decisions": "decisions:own_decisions",
    "year": "year:under_a_cap",
    "styles": "prompts:styles",
    "spaces": "spaces:large_and_small",
}
# These need torch, a very large store or a language model, so they run only when they are named.
NAMED_ONLY = {
    "fidelity": "fidelity:reflection",
    "million": "searching:million",
    "model": "extraction:with_a_model",
}
BENCHMARKS = {**TIMED, **UNTIMED, **NAMED_ONLY}
GROUPS = {"timed": list(TIMED), "recall": ["locomo", "longmemeval", "beam"]}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    known = [*BENCHMARKS, *GROUPS]
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    parser.add_argument("--data", type=Path, required=True, help="holds recall/ and dyknow.json")
    parser.add_argument("--work", type=Path, default=Path(".bench"), help="kept between runs")
    parser.add_argument("--quick", action="store_true", help="small sizes, to see that it works")
    parser.add_argument("--without", action="append", default=[], choices=PEERS, help="a peer")
    parser.add_argument("--release", type=Path, help="an earlier version's tree, to run beside")
    parser.add_argument("--size", action="append", default=[], type=int, help="records of chat")
    options = parser.parse_intermixed_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"no benchmark {', '.join(sorted(unknown))}; choose from {', '.join(known)}")
    if not (options.data / "recall" / "locomo.jsonl").is_file():
        parser.error(f"{options.data} holds no recall/locomo.jsonl; see benchmarks/README.md")
    peers = [peer for peer in PEERS if peer not in options.without]
    release = options.release and options.release.resolve()
    if release and not (release / "src" / "mnemolog").is_dir():
        parser.error(f"{release} holds no src/mnemolog")
    data, work = options.data.resolve(), options.work.resolve()
    bench = Bench(data, work, options.quick, peers, release, sorted(options.size))
    for given in options.names or [*TIMED, *UNTIMED]:
        for name in GROUPS.get(given, [given]):
            run(bench, name)


def run(bench: Bench, name: str) -> None:
    module, _, function = BENCHMARKS[name].partition(":")
    started, tables = perf_counter(), []
    for table in getattr(import_module(f"benchmarks.{module}"), function)(bench):
        print(table.markdown(), flush=True)
        tables.append(asdict(table))
    result = {
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "platform": platform.platform(),
        "python": platform.python_version(),
        "cores": os.cpu_count(),
        "load": os.getloadavg()[0],
        "tables": tables,
    }
    path = bench.folder("results") / f"{name}{'-quick' if bench.quick else ''}.json"
    path.write_text(json.dumps(result, indent=2))
    print(f"{name} took {perf_counter() - started:.0f} s; saved {path}\n", file=sys.stderr)


if __name__ == "__main__":
    main()
