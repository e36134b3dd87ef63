"""A recall as a graph: a track per record through the states it reached, then to the models.

A track ends at a model only where a checked request was logged. Nothing is inferred.
"""

from dataclasses import dataclass
from typing import get_args

from mnemolog.domain.results.recalls import State, Step, Trace

STATES: tuple[State, ...] = get_args(State)
MOST_TRACKS = 20
_FIRST_COLUMN, _COLUMN_WIDTH, _MODEL_GAP = 350, 96, 100
_TOP, _ROW_HEIGHT = 72, 34


@dataclass(frozen=True)
class Track:
    """One record's, or with `count`, that of all the others which stopped in one state."""

    state: State
    y: int
    stops: list[int]
    step: Step | None = None
    count: int = 0


@dataclass(frozen=True)
class PathGraph:
    columns: list[tuple[State, int, int]]
    """Each state, its place, and how many records got at least that far."""
    tracks: list[Track]
    models: dict[str, int]
    model_x: int
    height: int


def path_graph(trace: Trace) -> PathGraph:
    places = [_FIRST_COLUMN + _COLUMN_WIDTH * index for index in range(len(STATES))]
    tracks = _tracks(trace, places)
    names = dict.fromkeys(each.model for each in trace.receipt.deliveries)
    handed = sum(bool(track.step and track.step.check) for track in tracks)
    first_model = _TOP + _ROW_HEIGHT * max(0, handed - len(names)) // 2
    return PathGraph(
        columns=[
            (state, places[index], sum(trace.counts[later] for later in STATES[index:]))
            for index, state in enumerate(STATES)
        ],
        tracks=tracks,
        models={name: first_model + _ROW_HEIGHT * row for row, name in enumerate(names)},
        model_x=places[-1] + _MODEL_GAP,
        height=_TOP + _ROW_HEIGHT * max(len(tracks), len(names), 1) - _ROW_HEIGHT // 3,
    )


def _tracks(trace: Trace, places: list[int]) -> list[Track]:
    ranked = [step for step in trace.steps[:MOST_TRACKS] if step.rank]
    rows: list[tuple[State, Step | None, int]] = [(step.state, step, 0) for step in ranked]
    for state in reversed(STATES):
        if others := trace.counts[state] - sum(step.state == state for step in ranked):
            rows.append((state, None, others))
    return [
        Track(state, _TOP + _ROW_HEIGHT * row, places[: STATES.index(state) + 1], step, count)
        for row, (state, step, count) in enumerate(rows)
    ]
