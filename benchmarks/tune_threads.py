"""Fits the chance that an exchange is on a question's subject, on the lives kept for tuning.

    python -m benchmarks.tune_threads --data FOLDER

It prints the last two tables of `projections/recall/ranking/weights.py`. Run `tune_ranking` first.
"""

import argparse
import json
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks import change
from benchmarks.bench import Bench
from benchmarks.embedders import CachedEmbedder, cache_path
from benchmarks.lives import Life, read_lives
from mnemolog import Embedder
from mnemolog.projections.recall import threaded
from mnemolog.projections.recall.promise import Subject, subject_of
from mnemolog.projections.recall.threads import Threads
from mnemolog.projections.state.index.arrays import Array
from training.heads import regression

# A large space has more that is near by chance, so some lives are also played among other turns.
ONE_AMONG_OTHERS_IN = 3

Example = tuple[dict[str, Array], Array]


def examples(
    bench: Bench, life: Life, embedder: Embedder | None, fillers: list[str]
) -> list[Example]:
    """For each question: the signals of the exchanges it weighed, and which have its label."""
    weighed: list[tuple[Subject, list[set[str | None]]]] = []

    def noting(threads: Threads, *arguments: Any) -> Subject:
        subject = subject_of(threads, *arguments)
        exchanges = map(threads.exchange, subject.turns.tolist())
        weighed.append((subject, [{threads.record(doc).ref for doc in each} for each in exchanges]))
        return subject

    found = []
    with patch.object(threaded, "subject_of", noting):
        for check in change.play(bench, life, embedder, fillers):
            if weighed and check.asked:
                subject, exchanges = weighed[-1]
                labelled = {label.ref for label in check.asked.labels}
                is_on_subject = np.array([bool(refs & labelled) for refs in exchanges])
                found.append((subject.signals, is_on_subject))
            weighed.clear()
    return found


def report_fit(title: str, found: list[Example]) -> None:
    names = [name for name in found[0][0] if name != "any"]
    rows = np.concatenate([np.array([signals[name] for name in names]).T for signals, _ in found])
    truth = np.concatenate([truth for _, truth in found])
    weights = regression(rows, truth, np.ones(len(truth))).round(2)
    print(title, "=", json.dumps(dict(zip([*names, "any"], weights.tolist(), strict=True))))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True, help="holds recall/")
    parser.add_argument("--work", type=Path, default=Path(".bench"), help="kept between runs")
    options = parser.parse_args()
    bench, lives = Bench(options.data, options.work, False), read_lives(change.TUNING)
    fitted, fillers = CachedEmbedder(cache_path(bench)), change.fillers(bench)
    plays = [(life, []) for life in lives]
    plays += [(life, fillers) for life in lives[::ONE_AMONG_OTHERS_IN]]
    for title, embedder in (("SUBJECT_WITH_VECTORS", fitted), ("SUBJECT_WORDS_ALONE", None)):
        report_fit(
            title, [x for life, more in plays for x in examples(bench, life, embedder, more)]
        )


if __name__ == "__main__":
    main()
