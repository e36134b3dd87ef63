"""The geometry of Atlas's charts, which run no script."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import get_args

from mnemolog.api.atlas.wording import Checked, checked_requests, verdict
from mnemolog.api.wording import counted
from mnemolog.domain.memory.confidence import (
    CEILING,
    FLOOR,
    GATES,
    PER_CONTEXT,
    PER_OCCURRENCE,
    PER_SIGNAL,
    STAGES,
)
from mnemolog.domain.policy import RuleSettings
from mnemolog.domain.results.memories import Memory, Point
from mnemolog.domain.results.recalls import State, Step, Trace

_SHORTEST_SCALE = 100
_WEIGHTS = {
    "occurrences": PER_OCCURRENCE,
    "contexts": PER_CONTEXT,
    "signals": PER_SIGNAL,
}


@dataclass(frozen=True)
class FormulaTerm:
    name: str
    points: int
    product: str | None
    left: float
    width: float


@dataclass(frozen=True)
class FormulaBar:
    """The confidence formula as one bar of its terms, in percent of the bar's width."""

    terms: list[FormulaTerm]
    total: int
    """Before the clamp."""
    zero_at: float
    result_at: float
    floor: int = FLOOR
    ceiling: int = CEILING


def formula_bar(memory: Memory) -> FormulaBar:
    points = memory.explain().terms
    lowest = min(0, sum(points.values()))
    highest = max(_SHORTEST_SCALE, sum(each for each in points.values() if each > 0))
    unit = 100 / (highest - lowest)
    terms, total = [], 0
    for name, value in points.items():
        product = f"{_WEIGHTS[name]} × {getattr(memory, name):,}" if name in _WEIGHTS else None
        left = min(total, total + value) - lowest
        terms.append(
            FormulaTerm(name, value, product, round(left * unit, 2), round(abs(value) * unit, 2))
        )
        total += value
    zero_at, result_at = (round((value - lowest) * unit, 2) for value in (0, memory.confidence))
    return FormulaBar(terms, total, zero_at, result_at)


# The windows of the recency term, and the one that a memory is in.


_HOUR = timedelta(hours=1)


@dataclass(frozen=True)
class AgeWindow:
    """A range of ages, and the points that it gives."""

    name: str
    points: int


@dataclass(frozen=True)
class Recency:
    """The age of a memory's latest occurrence in words, and the window that holds it."""

    age: str
    window: AgeWindow
    windows: list[AgeWindow]


def recency(age: timedelta, settings: RuleSettings, *, counts: bool) -> Recency:
    """`counts` is false once every occurrence is older than the rule's `window_days`."""
    windows, current, start = [], None, None
    for days, points in settings.recency:
        end = f"up to {counted(days, 'day')}"
        windows.append(AgeWindow(end if start is None else f"over {start:,} and {end}", points))
        if current is None and counts and age <= timedelta(days=days):
            current = windows[-1]
        start = days
    oldest = "any age" if start is None else f"over {counted(start, 'day')}"
    windows.append(AgeWindow(oldest, settings.recency_older))
    if not counts:
        current = AgeWindow(f"over {counted(settings.window_days, 'day')}", settings.recency_older)
    return Recency(_in_words(age), current or windows[-1], windows)


def _in_words(age: timedelta) -> str:
    """Never rounded to the edge of a window that it has passed."""
    days, hours = divmod(max(age, timedelta(0)) // _HOUR, 24)
    if not days:
        return counted(hours, "hour") if hours else "less than an hour"
    if hours:
        return f"{counted(days, 'day')} and {counted(hours, 'hour')}"
    return ("just over " if age % _HOUR else "") + counted(days, "day")


# Confidence over time as steps. Across is in percent and down in pixels, so text never scales.


_LEFT, _WIDTH = 1, 98
_TOP, _PIXELS_PER_POINT = 14, 1.7
_SHORTEST_TAIL, _LONGEST_TAIL = 0.06, 0.5
"""The last step, against all before it: a new value shows, and quiet years crowd nothing out."""
_LABEL_WIDTH, _LABEL_HEIGHT = 7, 14
_NARROWEST_LABELLED = 1.5
_FINEST = 0.1
_TICKS = 3
_SHOWS_HOURS_UNDER = timedelta(days=3)


@dataclass(frozen=True)
class Stretch:
    """From one point to the next."""

    point: Point
    left: float
    right: float
    y: float
    previous_y: float
    move: str | None
    """`rose` or `fell`, if the stage changed here."""
    labelled: bool


@dataclass(frozen=True)
class TimelineChart:
    stretches: list[Stretch]
    levels: list[tuple[int, float]]
    gates: list[tuple[int, float]]
    ticks: list[tuple[datetime, float]]
    shows_hours: bool
    floor: float


def timeline_chart(points: Sequence[Point], now: datetime) -> TimelineChart | None:
    if not points:
        return None
    start = points[0].at
    busy, tail = points[-1].at - start, now - points[-1].at
    if busy:
        tail = min(max(tail, busy * _SHORTEST_TAIL), busy * _LONGEST_TAIL)
    span = max(busy + tail, timedelta.resolution)
    lefts = [round(_LEFT + _WIDTH * ((point.at - start) / span), 2) for point in points]
    shares = [index / (_TICKS - 1) for index in range(_TICKS)]
    needed = (gate["confidence"] for gate in GATES.values() if "confidence" in gate)
    return TimelineChart(
        stretches=_stretches(points, lefts),
        levels=[(level, _y(level)) for level in (0, 50, 100)],
        gates=[(level, _y(level)) for level in needed],
        ticks=[(min(start + span * share, now), _LEFT + _WIDTH * share) for share in shares],
        shows_hours=span < _SHOWS_HOURS_UNDER,
        floor=_y(0),
    )


def _stretches(points: Sequence[Point], lefts: list[float]) -> list[Stretch]:
    found: list[Stretch] = []
    labels: list[tuple[float, float]] = []
    for point, left, right in zip(points, lefts, [*lefts[1:], _LEFT + _WIDTH], strict=True):
        before = found[-1] if found else None
        move = _move(before.point if before else None, point)
        y = _y(point.confidence if point.stage else 0)
        if not move and right - left < _FINEST:
            continue
        labelled = right - left >= _NARROWEST_LABELLED and not any(
            left - x < _LABEL_WIDTH and abs(y - other) < _LABEL_HEIGHT for x, other in labels
        )
        if labelled:
            labels.append((left, y))
        found.append(Stretch(point, left, right, y, before.y if before else y, move, labelled))
    return found


def _move(before: Point | None, after: Point) -> str | None:
    old, new = (STAGES.index(each.stage) if each and each.stage else -1 for each in (before, after))
    if old == new:
        return None
    return "rose" if new > old else "fell"


def _y(confidence: int) -> float:
    return round(_TOP + (100 - confidence) * _PIXELS_PER_POINT, 1)


# A recall as a graph: a track per record through the states it reached, then to the requests.
#
# A track ends at a request only where one was checked and logged. Nothing is inferred.


STATES: tuple[State, ...] = get_args(State)
MOST_TRACKS = 20
_FIRST_COLUMN, _COLUMN_WIDTH, _MODEL_GAP = 350, 96, 100
_PATH_TOP, _ROW_HEIGHT = 72, 34


@dataclass(frozen=True)
class RecordPath:
    """One record's, or with `count`, that of all the others which stopped in one state."""

    state: State
    y: int
    stops: list[int]
    tone: str
    step: Step | None = None
    count: int = 0


@dataclass(frozen=True)
class PathGraph:
    """The places of the graph's parts, in the units of its view box."""

    columns: list[tuple[State, int, int]]
    """Each state, its place, and how many records got at least that far."""
    tracks: list[RecordPath]
    requests: list[tuple[Checked, int]]
    model_x: int
    height: int


def path_graph(trace: Trace) -> PathGraph:
    places = [_FIRST_COLUMN + _COLUMN_WIDTH * index for index in range(len(STATES))]
    tracks = _tracks(trace, places)
    requests = checked_requests(trace.receipt)
    handed = sum(bool(track.step and track.step.check) for track in tracks)
    first_model = _PATH_TOP + _ROW_HEIGHT * max(0, handed - len(requests)) // 2
    return PathGraph(
        columns=[
            (state, places[index], sum(trace.counts[later] for later in STATES[index:]))
            for index, state in enumerate(STATES)
        ],
        tracks=tracks,
        requests=[(each, first_model + _ROW_HEIGHT * row) for row, each in enumerate(requests)],
        model_x=places[-1] + _MODEL_GAP,
        height=_PATH_TOP + _ROW_HEIGHT * max(len(tracks), len(requests), 1) - _ROW_HEIGHT // 3,
    )


def _tracks(trace: Trace, places: list[int]) -> list[RecordPath]:
    tracks: list[RecordPath] = []

    def add(state: State, tone: str, step: Step | None = None, count: int = 0) -> None:
        y, stops = _PATH_TOP + _ROW_HEIGHT * len(tracks), places[: STATES.index(state) + 1]
        tracks.append(RecordPath(state, y, stops, tone, step, count))

    ranked = [step for step in trace.steps[:MOST_TRACKS] if step.record_id in trace.receipt.ranked]
    for step in ranked:
        add(step.state, verdict(step, trace.receipt) or "stopped", step)
    for state in reversed(STATES):
        if others := trace.counts[state] - sum(step.state == state for step in ranked):
            add(state, "others", count=others)
    return tracks
