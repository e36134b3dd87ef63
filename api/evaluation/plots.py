"""Line plots as inline SVG, with one line for each arm."""

from collections.abc import Iterator, Sequence
from html import escape
from math import ceil
from statistics import fmean
from typing import NamedTuple

import numpy as np

from mnemolog.api.evaluation.results import Run

COLOURS = ("#1f6fb2", "#d1620b", "#1a8a5a", "#a4459b", "#8a7500", "#666666")
_DASHES = ("none", "7 4", "2 3")
_LEFT, _TOP, _WIDTH, _HEIGHT = 52, 12, 380, 200
_GRID_LINES = 4

Points = Sequence[tuple[float, float]]


class _Axis(NamedTuple):
    title: str
    ticks: Sequence[float]
    unit: str = ""

    def share(self, value: float) -> float:
        return (value - self.ticks[0]) / ((self.ticks[-1] - self.ticks[0]) or 1)


def plots(run: Run) -> Iterator[str]:
    percent = [100 * step / _GRID_LINES for step in range(_GRID_LINES + 1)]
    labelled = [[each for each in arm.questions if each.evidence] for arm in run.arms]
    if labelled[0]:
        depths = sorted({*range(1, run.k + 1, ceil(run.k / 10)), run.k})
        recalls = [[(k, 100 * fmean(q.recall(k) for q in arm)) for k in depths] for arm in labelled]
        yield _plot("Recall by depth", _Axis("hits", depths), _Axis("", percent, "%"), recalls)
    shares = list(range(100))
    times = [np.percentile([q.milliseconds for q in a.questions], shares) for a in run.arms]
    step = ceil(max(arm[-1] for arm in times) / _GRID_LINES) or 1
    milliseconds = _Axis("", [step * line for line in range(_GRID_LINES + 1)], " ms")
    lines = [list(zip(shares, arm.tolist(), strict=True)) for arm in times]
    yield _plot("Latency", _Axis("percentile", [0, 25, 50, 75, 99]), milliseconds, lines)


def key(number: int) -> str:
    """A sample of an arm's line, for the legend."""
    return f'<svg width="28" height="10"><path d="M0 5H28" {_stroke(number)}/></svg>'


def _stroke(number: int) -> str:
    colour, dash = COLOURS[number % len(COLOURS)], _DASHES[number % len(_DASHES)]
    return f'fill="none" stroke="{colour}" stroke-width="2.5" stroke-dasharray="{dash}"'


def _plot(title: str, across: _Axis, up: _Axis, lines: Sequence[Points]) -> str:
    def x(value: float) -> str:
        return f"{_LEFT + _WIDTH * across.share(value):.1f}"

    def y(value: float) -> str:
        return f"{_TOP + _HEIGHT * (1 - up.share(value)):.1f}"

    bottom = _TOP + _HEIGHT
    parts = [
        f'<path class="grid" d="M{_LEFT} {y(tick)}h{_WIDTH}"/>'
        f'<text x="{_LEFT - 6}" y="{y(tick)}" dy="4" text-anchor="end">{tick:g}{up.unit}</text>'
        for tick in up.ticks
    ]
    parts += [f'<text x="{x(tick)}" y="{bottom + 16}">{tick:g}</text>' for tick in across.ticks]
    parts.append(f'<text x="{_LEFT + _WIDTH / 2}" y="{bottom + 34}">{across.title}</text>')
    for number, points in enumerate(lines):
        path = " ".join(f"{x(a)},{y(b)}" for a, b in points)
        end = f'cx="{x(points[-1][0])}" cy="{y(points[-1][1])}"'
        parts.append(f'<polyline points="{path}" {_stroke(number)}/>')
        parts.append(f'<circle {end} r="3" fill="{COLOURS[number % len(COLOURS)]}"/>')
    box = f"0 0 {_LEFT + _WIDTH + 14} {bottom + 42}"
    return (
        f"<figure><figcaption>{escape(title)}</figcaption>"
        f'<svg viewBox="{box}" role="img" aria-label="{escape(title)}" text-anchor="middle">'
        f"{''.join(parts)}</svg></figure>"
    )
