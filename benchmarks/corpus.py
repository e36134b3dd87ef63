"""The public data sets, and any number of records varied from them."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

Row = dict[str, Any]

SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
FLOORS = 10
"""Varied records have the metadata `floor`, from 0 to one less than this, to filter on."""
_TURNS_PER_SESSION = 20
_START = datetime(2021, 1, 1, tzinfo=UTC)
_BETWEEN_TURNS = timedelta(minutes=2)
"""So that the last of a million is not in the future."""


def rows(data: Path, name: str) -> list[Row]:
    return read(data / "recall" / f"{name}.jsonl")


def read(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def by_space(data: Path, name: str) -> dict[str, list[Row]]:
    return grouped(rows(data, name))


def grouped(found: list[Row]) -> dict[str, list[Row]]:
    spaces = defaultdict(list)
    for row in found:
        spaces[row.pop("space")].append(row)
    return dict(spaces)


def queries(data: Path, count: int) -> list[str]:
    """Different questions from all the conversations, the same on every run."""
    asked = sorted({row["question"] for row in rows(data, "locomo.questions")})
    return random.Random(0).sample(asked, count)


def varied(data: Path) -> Iterator[Row]:
    """Endless chat turns: each a real one, with its last sentence taken from another."""
    turns, chance = rows(data, "locomo"), random.Random(0)
    sentences = [SENTENCE_END.split(turn["text"].strip()) for turn in turns]
    number = 0
    while True:
        for turn, own in zip(turns, sentences, strict=True):
            yield {
                "text": " ".join([*(own[:-1] or own), chance.choice(chance.choice(sentences))]),
                "actor": turn["actor"],
                "session": f"session-{number // _TURNS_PER_SESSION}",
                "at": _START + number * _BETWEEN_TURNS,
                "ref": f"turn-{number}",
                "metadata": {"floor": number % FLOORS},
            }
            number += 1
