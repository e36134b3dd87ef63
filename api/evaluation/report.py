"""A run as tables for the terminal, and as one HTML page that loads and runs nothing."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from math import ceil
from statistics import fmean
from typing import NamedTuple, get_args

import numpy as np

from mnemolog.api.evaluation.measures import KINDS, Kind
from mnemolog.api.evaluation.results import ArmResult, Asked, Feature, Measure, Run, Verdict


class ResultTable(NamedTuple):
    title: str
    columns: list[str]
    rows: list[list[str]]


def summary(run: Run) -> list[ResultTable]:
    tables = _measures(run), _categories(run), _differences(run), _features(run), _answers(run)
    return [table for table in tables if table.rows]


def details(run: Run) -> list[ResultTable]:
    return [table for table in (_terms(run), *map(_failures, run.arms)) if table.rows]


def _names(run: Run) -> list[str]:
    return [arm.name for arm in run.arms]


def _measures(run: Run) -> ResultTable:
    rows = []
    for name, kind in KINDS.items():
        found = [arm.measures[name] for arm in run.arms]
        side = "over" if kind.more_is_better else "under"
        target = "" if kind.target is None else f"{side} {kind.shown(kind.target)}"
        count = max(each.count for each in found)
        if not count and name in ("current", "clean", "misleading"):
            continue
        basis = f"{count:,}" if count else f"needs {kind.needs}"
        rows.append([kind.title.format(k=run.k), *(_value(kind, e) for e in found), target, basis])
    return ResultTable("Measures", ["Measure", *_names(run), "Target", "Out of"], rows)


def _value(kind: Kind, measure: Measure) -> str:
    if measure.value is None:
        return "not measured"
    return kind.shown(measure.value) + {True: " (met)", False: " (missed)", None: ""}[measure.met]


def _categories(run: Run) -> ResultTable:
    def among(arm: ArmResult, category: str) -> list[Asked]:
        return [each for each in arm.questions if each.evidence and each.category == category]

    first = run.arms[0]
    rows = [
        [
            category,
            *(f"{fmean(each.recall() for each in among(arm, category)):.1%}" for arm in run.arms),
            f"{len(among(first, category)):,}",
        ]
        for category in sorted({q.category for q in first.questions if q.category and q.evidence})
    ]
    return ResultTable(f"Recall@{run.k} by category", ["Category", *_names(run), "Out of"], rows)


def _differences(run: Run) -> ResultTable:
    first, *others = run.arms
    rows = []
    for arm in others:
        pairs = list(zip(first.questions, arm.questions, strict=True))
        changed = sum((a.refs, a.context) != (b.refs, b.context) for a, b in pairs)
        gains = [b.recall() - a.recall() for a, b in pairs if a.evidence]
        counts = changed, sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
        rows.append([arm.name, *map(str, counts)])
    return ResultTable(
        f"Questions against {first.name}", ["Arm", "Other hits", "Better", "Worse"], rows
    )


def _features(run: Run) -> ResultTable:
    rows = [
        [arm.name, each.setting, json.dumps(each.value, ensure_ascii=False), _fired(each)]
        for arm in run.arms
        for each in arm.features
    ]
    return ResultTable("Features", ["Arm", "Setting", "Value", "Fired"], rows)


def _fired(feature: Feature) -> str:
    if feature.fired is None:
        return "leaves no mark to count"
    return f"{feature.unit}: {feature.fired:,}" if feature.fired else "never"


def _answers(run: Run) -> ResultTable:
    rows = []
    for arm in run.arms:
        counts = Counter((_delivery(each), each.verdict) for each in arm.questions if each.verdict)
        for case in sorted({case for case, _ in counts}):
            rows.append([arm.name, case, *(str(counts[case, v]) for v in get_args(Verdict))])
    return ResultTable("Answers", ["Arm", "Evidence", "Correct", "Unknown", "Wrong"], rows)


def _delivery(asked: Asked) -> str:
    if not asked.evidence:
        return "there is none"
    return "delivered" if asked.delivered else "not delivered"


def _terms(run: Run) -> ResultTable:
    terms = dict.fromkeys(term for arm in run.arms for term in arm.terms)
    rows = [[term, *(f"{arm.terms.get(term, 0):,}" for arm in run.arms)] for term in terms]
    return ResultTable("Questions in which each ranking term fired", ["Term", *_names(run)], rows)


def _failures(arm: ArmResult) -> ResultTable:
    rows = [
        [each.space, each.question, "; ".join(problems)]
        for each in arm.questions
        if (problems := list(_problems(each)))
    ]
    rows += [[e.space, e.text, "unfaithful insight"] for e in arm.insights if e.faithful is False]
    return ResultTable(f"What went wrong in {arm.name}", ["Space", "Question", "Problem"], rows)


def _problems(asked: Asked) -> Iterator[str]:
    if missed := [ref for ref in asked.evidence if ref not in asked.refs]:
        yield f"missed {', '.join(missed)}"
    elif asked.evidence and not asked.delivered:
        yield "found, but not judged relevant"
    if asked.stale:
        yield f"handed out {', '.join(asked.stale)}"
    if asked.prompt == "misleading":
        yield "outdated evidence, without the current"
    if asked.verdict in ("wrong", "unknown"):
        yield f"answer: {asked.verdict}"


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
    """Line plots as inline SVG, with one line for each arm."""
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


_HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Mnemolog evaluation</title>
<style>
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
h2, summary, figcaption { font-size: 1.1rem; font-weight: 600; margin: 1.6rem 0 .5rem }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { text-align: left; vertical-align: top; padding: .3rem .8rem .3rem 0 }
tr { border-bottom: 1px solid #8884 }
.scroll { overflow-x: auto }
.plots { display: flex; flex-wrap: wrap; gap: 0 2rem }
figure { flex: 1 1 20rem; max-width: 30rem; margin: 0 }
svg text { fill: currentColor; font-size: 12px }
.grid { stroke: #8884 }
.legend span { margin-right: 1.5rem }
.Regression { border-left: 4px solid #c62828; padding-left: .7rem }
.Note { border-left: 4px solid #8888; padding-left: .7rem }
</style></head><body><h1>Mnemolog evaluation</h1>"""


def page(run: Run) -> str:
    first, *rest = (f"<h2>{escape(t.title)}</h2>{_table(t)}" for t in summary(run))
    legend = (f"<span>{key(n)} {escape(arm.name)}</span>" for n, arm in enumerate(run.arms))
    parts = [
        _HEAD,
        *_remarks("Regression", run.regressions),
        *_remarks("Note", run.notices),
        first,
        f'<div class="plots">{"".join(plots(run))}</div>',
        f'<p class="legend">{"".join(legend)}</p>',
        *rest,
        *(
            f"<details><summary>{escape(t.title)} ({len(t.rows):,})</summary>{_table(t)}</details>"
            for t in details(run)
        ),
        "</body></html>\n",
    ]
    return "\n".join(parts)


def _remarks(kind: str, texts: Iterable[str]) -> list[str]:
    return [f'<p class="{kind}">{kind}: {escape(text)}</p>' for text in texts]


def _table(table: ResultTable) -> str:
    rows = [_row("th", table.columns), *(_row("td", row) for row in table.rows)]
    return f'<div class="scroll"><table>{"".join(rows)}</table></div>'


def _row(tag: str, cells: Iterable[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"
