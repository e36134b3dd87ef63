"""The benchmarks `ceiling` and `model`: the lives, with `extract()` after every session.

    joined  pairs of restatements that share a memory
    pure    of the pairs that such a memory holds, those that are restatements

The other measures are those of `benchmarks/change.py`.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, replace
from datetime import timedelta
from itertools import combinations
from typing import Any

from benchmarks.bench import Bench, Cell, Table
from benchmarks.change import TUNING, Check, play, shares
from benchmarks.embedders import CachedEmbedder, cache_path
from benchmarks.labelled_model import LabelledModel
from benchmarks.lives import Life, read_lives
from mnemolog import ChatModel, Embedder, LanguageModel, Space

_MEASURES = ("current", "clean", "misleading", "standing", "joined", "pure")
_COSTS = ("calls", "prompt_tokens", "answer_tokens")
_COLUMNS = [*_MEASURES, "Calls", "Tokens sent", "Tokens received"]
_FEW_ENTRIES = 4
_FILLER_CHARACTERS = 40
_NOTE = "Calls and tokens are for each 100 messages, by the default token counter."


def ceiling(bench: Bench) -> Iterator[Table]:
    """What the engine makes of a model that never misreads. It is no model's accuracy."""
    everyone = read_lives(bench.data / "lives")
    lives, vectors = everyone[: bench.size(len(everyone), 1)], CachedEmbedder(cache_path(bench))
    own = [life for life in read_lives(TUNING) if life.name.endswith("-test")]
    forms: dict[str, tuple[list[Life], Embedder | None]] = {
        "lives": (lives, vectors),
        "Keyword-only": (lives, None),
        "Among the other lives' small talk": ([padded(life, everyone) for life in lives], vectors),
        "The encoder's other held-out lives": (own[: bench.size(len(own), 1)], vectors),
    }
    rows = []
    for name, (form, embedder) in forms.items():
        tally = Tally()
        for life in form:
            tally.play(bench, life, LabelledModel(life), embedder)
        rows.append([name, *tally.row()])
    yield Table("ceiling", ["Form", *_COLUMNS], rows, _NOTE)


def with_a_model(bench: Bench) -> Iterator[Table]:
    """The model that MNEMOLOG_MODEL and MNEMOLOG_MODEL_URL name, on all lives, or the shortest."""
    lives = sorted(read_lives(bench.data / "lives"), key=_characters)
    model = BriefModel(timeout=1200) if bench.quick else ChatModel(timeout=600)
    vectors = CachedEmbedder(cache_path(bench))
    without, tally = Tally(), Tally()
    for life in lives[: bench.size(len(lives), 1)]:
        without.play(bench, life, None, vectors)
        tally.play(bench, life, model, vectors)
    rows = [["No model", *without.row()], [model.name, *tally.row()]]
    in_all = ", ".join(f"{count:,} {name}" for name, count in tally.totals.items())
    yield Table("model", ["Model", *_COLUMNS], rows, f"{_NOTE} In all: {in_all}.")


class BriefModel(ChatModel):
    """Allows few entries in each list. A small model fills them all, which takes a CPU hours."""

    def complete(self, instructions: str, material: str, schema: dict[str, Any]) -> str:
        for entries in schema["properties"].values():
            entries["maxItems"] = min(entries["maxItems"], _FEW_ENTRIES)
        return super().complete(instructions, material, schema)


class Tally:
    """The checks of some lives, and the sums of their `Extraction`s."""

    def __init__(self) -> None:
        self.checks: list[Check] = []
        self.totals: Counter[str] = Counter()

    def play(
        self, bench: Bench, life: Life, model: LanguageModel | None, embedder: Embedder | None
    ) -> None:
        def after_session(space: Space, ids: dict[str, str]) -> None:
            if model:
                self.totals.update(asdict(space.extract(model=model)))
            if len(ids) == len(life.turns):
                self.checks += _restatements(life, space, ids)

        self.totals.update(messages=len(life.turns))
        self.checks += list(play(bench, life, embedder, after_session=after_session))
        del self.totals["unread"]

    def row(self) -> list[Cell]:
        cells = shares(self.checks, _MEASURES)
        return cells + [100 * self.totals[cost] / self.totals["messages"] for cost in _COSTS]


def padded(life: Life, others: list[Life]) -> Life:
    """The life after hundreds of unlabelled turns, so that few of its records fit in a prompt."""
    first = life.turns[0]
    texts = [text for other in others if other is not life for text in _small_talk(other)]
    fillers = []
    for number, text in enumerate(texts):
        at = first["at"] - timedelta(hours=len(texts) - number)
        session = f"filler-{number // 15}"
        fillers.append(
            {**first, "text": text, "ref": f"filler-{number}", "session": session, "at": at}
        )
    return replace(life, sessions=[fillers, *life.sessions])


def _small_talk(life: Life) -> list[str]:
    labelled = {label.ref for label in life.labels}
    turns = [
        turn for turn in life.turns if turn["source"] == "user" and turn["ref"] not in labelled
    ]
    return [t["text"] for t in turns if len(t["text"]) > _FILLER_CHARACTERS and t["text"].isascii()]


def _restatements(life: Life, space: Space, ids: dict[str, str]) -> Iterator[Check]:
    people = {ids[turn["ref"]] for turn in life.turns if turn["source"] == "user"}
    memories = [people.intersection(m.record_ids) for m in space.memories() if m.rule != "insight"]
    for name in dict.fromkeys(label.name for label in life.labels if label.kind == "same"):
        group = {ids[label.ref] for label in life.labels if label.name == name}
        for pair in combinations(sorted(group), 2):
            yield Check("joined", any(memory.issuperset(pair) for memory in memories))
        for memory in memories:
            if len(memory & group) > 1:
                for pair in combinations(memory, 2):
                    yield Check("pure", group.issuperset(pair))


def _characters(life: Life) -> int:
    return sum(len(turn["text"]) for turn in life.turns)
