"""Stopwatches, and a fresh process to run them in."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing import get_context
from time import perf_counter
from typing import NamedTuple, TypeVar
from unittest.mock import patch

import numpy as np

from benchmarks.bench import Bench

Given = TypeVar("Given")
Result = TypeVar("Result")


class Latency(NamedTuple):
    """In milliseconds."""

    p50: float
    p99: float

    @classmethod
    def of(cls, times: Iterable[float]) -> "Latency":
        return cls(*(1000 * np.percentile(list(times), [50, 99])).tolist())


def seconds(call: Callable[..., object], *arguments: object, **options: object) -> float:
    started = perf_counter()
    call(*arguments, **options)
    return perf_counter() - started


def latency(call: Callable[[Given], object], inputs: Iterable[Given]) -> Latency:
    return Latency.of(seconds(call, each) for each in inputs)


def in_new_process(call: Callable[..., Result], *arguments: object) -> Result:
    """So that no cache, garbage or peak of memory carries over from earlier work."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(call, *arguments).result()


@contextmanager
def as_released(bench: Bench) -> Iterator[Bench]:
    """Processes that start within this run the release, on stores of its own."""
    source = f"{bench.release}/src"
    with patch.dict(os.environ, PYTHONPATH=source), patch.object(sys, "path", [source, *sys.path]):
        yield replace(bench, work=bench.folder("release"), release=None)
