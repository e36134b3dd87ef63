"""Fits the profile's weights: `python -m benchmarks.profiles.fit DATA [--write]`.

One logistic model weighs a sentence's cues. A second adds what the default embedder's vector of its
passage says beyond them. They learn from `examples.txt`, from the standing needs in `lives/`, and
from other conversations, whose sentences count a little as counter-examples.
"""

import argparse
import json
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.lives import Life, read_lives
from mnemolog import Embedder
from mnemolog.domain.language.passages import passages
from mnemolog.domain.profile import weights
from mnemolog.domain.profile.sentences import Lead, all_leads
from mnemolog.infrastructure.models.embedders import embedder_named
from mnemolog.projections.state.index.arrays import Array

FOLDS = 6
_EXAMPLES = Path(__file__).with_name("examples.txt")
_WEIGHT_OF_A_TURN = 0.5
_WEIGHT_OF_BACKGROUND = 0.08
# Nobody labelled the background, and a sentence there with one of these is often a true entry.
_OFTEN_TRUE = {"prefers", "dislikes", "likes", "someone's own need", "avoids or refuses"}
_SELDOM_TRUE = {"about what was just said", "about the listener", "a question", "a saying"}
_CUE_PENALTY = 0.5
_PROBE_PENALTY = 0.15
_NEWTON_STEPS = 12


class Example(NamedTuple):
    """A sentence with a leading cue, and whether it belongs in a profile."""

    origin: str
    fold: int
    lead: Lead
    text: str
    belongs: bool
    weight: float

    @property
    def passage(self) -> str:
        start, end = next(span for span in passages(self.text) if span[1] > self.lead.start)
        return self.text[start:end]


class Model(NamedTuple):
    """What `domain/profile/weights.py` holds."""

    cues: dict[str, float]
    probe: tuple[float, ...]


class Training:
    """The examples with their vectors, from which models are fitted."""

    def __init__(self, data: Path, embedder: Embedder) -> None:
        self.examples = list(_written())
        for number, life in enumerate(read_lives(data / "lives")):
            self.examples += _from_life(life, number % FOLDS)
        for name in ("locomo", "longmemeval"):
            self.examples += _background(data / "recall" / f"{name}.jsonl")
        self._names = ["base", *sorted({cue for e in self.examples for cue in e.lead.cues})]
        rows = [[name in e.lead.terms for name in self._names] for e in self.examples]
        self._cues = np.array(rows, float)
        self._vectors = _vectors(self.examples, embedder)
        self._folds = np.array([example.fold for example in self.examples])

    def fit(self, without_fold: int | None = None) -> Model:
        rows = self._folds != without_fold
        belongs = np.array([example.belongs for example in self.examples])[rows]
        weight = np.array([example.weight for example in self.examples])[rows]
        cues = _logistic(self._cues[rows], belongs, weight, 0, _CUE_PENALTY)
        by_words = self._cues[rows] @ cues
        probe = _logistic(self._vectors[rows], belongs, weight, by_words, _PROBE_PENALTY)
        named = dict(zip(self._names, cues.round(2).tolist(), strict=True))
        return Model(named, tuple(probe.round(2).tolist()))

    def held_out_odds(self) -> tuple[Array, Array]:
        """Each example's log-odds when it is held out: by words, and with vectors."""
        by_words, by_vector = np.zeros((2, len(self.examples)))
        for fold in range(FOLDS):
            model, rows = self.fit(fold), self._folds == fold
            by_words[rows] = self._cues[rows] @ list(model.cues.values())
            by_vector[rows] = self._vectors[rows] @ model.probe
        return by_words, by_words + by_vector.clip(*weights.PROBE_RANGE)


def _written() -> Iterator[Example]:
    belongs = True
    for number, line in enumerate(_EXAMPLES.read_text(encoding="utf-8").splitlines()):
        if line.startswith("["):
            belongs = line != "[other]"
        elif not line.startswith("#"):
            for lead in all_leads(line):
                yield Example("written", number % FOLDS, lead, line, belongs, 1)


def _from_life(life: Life, fold: int) -> Iterator[Example]:
    for turn in life.turns:
        text = turn["text"]
        lasting = [x for x in life.labels if x.ref == turn["ref"] and x.kind != "change"]
        for lead in all_leads(text) if turn["source"] == "user" else ():
            if any(x.kind == "keep" and x.words in text[lead.start : lead.end] for x in lasting):
                yield Example("lives", fold, lead, text, True, 1)
            elif not lasting:
                yield Example("lives", fold, lead, text, False, _WEIGHT_OF_A_TURN)


def _background(path: Path) -> Iterator[Example]:
    for record in map(json.loads, path.read_bytes().splitlines()):
        fold = sum(record["space"].encode()) % FOLDS
        for lead in all_leads(record["text"]) if record["source"] == "user" else ():
            if _OFTEN_TRUE.isdisjoint(lead.cues) or not _SELDOM_TRUE.isdisjoint(lead.cues):
                yield Example(path.stem, fold, lead, record["text"], False, _WEIGHT_OF_BACKGROUND)


def _vectors(examples: Sequence[Example], embedder: Embedder) -> Array:
    """Each passage's unit vector, scaled by the share of the passage that the sentence takes."""
    texts = [example.passage for example in examples]
    vectors = np.asarray(embedder.embed(texts), float)
    lengths = np.array([example.lead.end - example.lead.start for example in examples])
    shares = np.minimum(lengths / [len(text) for text in texts], 1)
    scaled: Array = vectors * (shares / np.linalg.norm(vectors, axis=1))[:, None]
    return scaled


def _logistic(rows: Array, wanted: Array, weight: Array, offset: Array | int, l2: float) -> Array:
    found = np.zeros(rows.shape[1])
    for _ in range(_NEWTON_STEPS):
        chance = 1 / (1 + np.exp(-(rows @ found + offset)))
        slope = rows.T @ (weight * (chance - wanted)) + l2 * found
        curvature = (rows.T * (weight * chance * (1 - chance))) @ rows + l2 * np.eye(len(found))
        found -= np.linalg.solve(curvature, slope)
    return found


def _write(model: Model) -> None:
    path = Path(weights.__file__)
    head = path.read_text(encoding="utf-8").partition("CUE_WEIGHTS")[0]
    cues = "".join(f'    "{name}": {weight},\n' for name, weight in model.cues.items())
    numbers = textwrap.indent(textwrap.fill(", ".join(map(str, model.probe)) + ",", 96), "    ")
    fitted = f"CUE_WEIGHTS = {{\n{cues}}}\n\nPROBE = (\n{numbers}\n)  # fmt: skip\n"
    path.write_text(head + fitted, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds lives/ and recall/")
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    options = parser.parse_args()
    training = Training(options.data, embedder_named("default"))
    groups = np.array(
        [f"{e.origin}, {'entries' if e.belongs else 'others'}" for e in training.examples]
    )
    by_words, with_vectors = training.held_out_odds()
    print(
        "| Sentences with a leading cue | Of | Taken by words | With vectors |\n|---|---|---|---|"
    )
    for group in sorted(set(groups)):
        rows = groups == group
        taken = [(odds[rows] >= weights.LIKELY).sum() for odds in (by_words, with_vectors)]
        print(f"| {group} | {rows.sum()} | {taken[0]} | {taken[1]} |")
    if options.write:
        _write(training.fit())


if __name__ == "__main__":
    main()
