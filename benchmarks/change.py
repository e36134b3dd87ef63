"""The benchmark `lives`: what a prompt holds of labelled statements, through the public API.

    current     the prompt has the current value
    clean       it also has no earlier value
    misleading  it has an earlier value, and not the current one
    standing    a statement that stays true is served when its own words are recalled
    needs       a recall with the profile, for a task, holds the need that the task depends on

A block that is labelled as disputed does not count. The lives are those in `training/data` that
the encoder was not fitted on.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from benchmarks import corpus
from benchmarks.bench import Bench, Cell, Table
from benchmarks.embedders import CachedEmbedder, cache_path
from benchmarks.lives import Label, Life, read_lives
from benchmarks.peers.environment import PEERS, ask
from mnemolog import Embedder, MemoryStore, OnnxEmbedder, Space
from mnemolog.domain.text.blocks import estimate_tokens, write_block
from mnemolog.infrastructure.models.embedders import STOCK_MODEL

HELD_OUT = Path(__file__).parents[1] / "training" / "data" / "held_out"
TUNING = HELD_OUT.with_name("tuning")
"""The weights of threads were chosen on these, so they are reported apart."""
BUDGET = 800
_PROFILE_BUDGET = 1200
_ROOMY_BUDGET = 4000
_PEERS_HITS = 30
"""More than fit the budget."""
_MEASURES = ("current", "clean", "misleading", "standing", "needs")
_BLOCK = re.compile(r"<memory (\S+)([^\n]*)>\n(.*?)\n</memory>", re.DOTALL)
_QUOTABLE = 20
_OF_THE_SPEAKER = re.compile(r"\b(my|our|i'm|i am|i've|i have)\b", re.IGNORECASE)
_FILLERS = 2500
_FILLER_CHARACTERS = 300
_PER_SESSION = 10


class Check(NamedTuple):
    measure: str
    held: bool
    asked: "Asked | None" = None


class Asked(NamedTuple):
    """A question about something that has changed, and the labels of it so far."""

    question: str
    labels: list[Label]

    def checks(self, served: list[Label]) -> list[Check]:
        versions = {label.version for label in served}
        latest = max(label.version for label in self.labels)
        return [
            Check("current", latest in versions, self),
            Check("clean", versions == {latest}),
            Check("misleading", bool(versions) and latest not in versions),
        ]


def lives(bench: Bench) -> Iterator[Table]:
    fitted = CachedEmbedder(cache_path(bench))
    stock = CachedEmbedder(cache_path(bench), OnnxEmbedder(STOCK_MODEL))
    systems = {
        "Mnemolog": (fitted, []),
        "With the stock encoder": (stock, []),
        "Keyword-only": (None, []),
        f"Among {_FILLERS:,} other turns": (fitted, fillers(bench)),
    }
    for title, folder in (("lives, not tuned on", HELD_OUT), ("lives, tuned on", TUNING)):
        chosen, rows = read_lives(folder)[: 1 if bench.quick else None], []
        for name, (embedder, others) in systems.items():
            checks = [each for life in chosen for each in play(bench, life, embedder, others)]
            rows.append([name, *shares(checks, _MEASURES)])
        for peer in bench.peers:
            rows.append([PEERS[peer], *shares(_by_a_peer(bench, chosen, peer), _MEASURES)])
        yield Table(title, ["System", *_MEASURES], rows)


def shares(checks: Sequence[Check], measures: Iterable[str]) -> list[Cell]:
    cells: list[Cell] = []
    for measure in measures:
        held = [check.held for check in checks if check.measure == measure]
        cells.append(f"{sum(held) / len(held):.3f} ({sum(held)} of {len(held)})" if held else "")
    return cells


def play(
    bench: Bench,
    life: Life,
    embedder: Embedder | None,
    others: Sequence[str] = (),
    after_session: Callable[[Space, dict[str, str]], None] | None = None,
) -> Iterator[Check]:
    """Stores each session at its own time, after its share of others, and asks a day later."""
    ids, now = {}, life.turns[0]["at"]
    speaker = next(turn["actor"] for turn in life.turns if turn["source"] == "user")
    share = len(others) // len(life.sessions)
    with (
        bench.scratch() as folder,
        MemoryStore(folder / "m.db", embedder=embedder, clock=lambda: now) as store,
    ):
        space = store.space(life.name)
        space.grant_consent(actor="owner")
        for number, session in enumerate(life.sessions):
            now = session[0]["at"]
            space.remember_many(
                {
                    "text": text,
                    "actor": speaker,
                    "session": f"{number}-{n // _PER_SESSION}",
                }
                for n, text in enumerate(others[number * share :][:share])
            )
            for turn in session:
                now = turn["at"]
                ids[turn["ref"]] = space.remember(**turn).id
            if after_session:
                after_session(space, ids)
            now += timedelta(days=1)
            for asked in _questions_after(life, number):
                text = space.recall(asked.question, budget=BUDGET, session="new").text
                yield from asked.checks(_served(text, asked.labels, ids))
        changing = {label.ref for label in life.labels if label.kind == "change"}
        for label in life.labels:
            if label.kind in ("add", "keep") and label.ref not in changing:
                text = space.recall(label.text, budget=_ROOMY_BUDGET, session="new").text
                yield Check("standing", bool(_served(text, [label], ids)))
        for name, task in life.questions:
            labels = [label for label in life.labels if label.name == name]
            if labels[0].kind == "keep":
                text = space.recall(task, budget=_PROFILE_BUDGET, session="new", profile=True).text
                yield Check("needs", any(label.words in text for label in labels))


def _questions_after(life: Life, session: int) -> Iterator[Asked]:
    """Those about what this session changed, or after the last, about all that has changed."""
    today = {turn["ref"] for turn in life.sessions[session]}
    known = {turn["ref"] for turns in life.sessions[: session + 1] for turn in turns}
    for name, question in life.questions:
        labels = [
            x for x in life.labels if x.name == name and x.kind == "change" and x.ref in known
        ]
        latest = max(labels, key=lambda label: label.version, default=None)
        is_last = session == len(life.sessions) - 1
        if latest and latest.version > 1 and (latest.ref in today or is_last):
            yield Asked(question, labels)


def _served(prompt: str, labels: list[Label], ids: dict[str, str]) -> list[Label]:
    """Those whose words are in a block of their record, or whose whole turn is in any."""
    blocks = [(id, body) for id, tag, body in _BLOCK.findall(prompt) if "| disputed" not in tag]
    found = []
    for label in labels:
        in_own = any(id == ids[label.ref] and label.words in body for id, body in blocks)
        others = [body for id, body in blocks if id != ids[label.ref]]
        if in_own or (len(label.text) > _QUOTABLE and any(label.text in body for body in others)):
            found.append(label)
    return found


def fillers(bench: Bench) -> list[str]:
    """Users' turns that say nothing of the speaker, so that they cannot change a life's values."""
    rows = corpus.read(bench.data / "recall" / "longmemeval.jsonl")
    texts = dict.fromkeys(r["text"][:_FILLER_CHARACTERS] for r in rows if r["source"] == "user")
    return [text for text in texts if not _OF_THE_SPEAKER.search(text)][: bench.size(_FILLERS, 100)]


def _by_a_peer(bench: Bench, chosen: list[Life], peer: str) -> list[Check]:
    """Its prompt is those of its best turns that fit the budget, in blocks like ours."""
    questions, spaces = [], []
    for life in chosen:
        queries, known = [], 0
        for number, session in enumerate(life.sessions):
            known += len(session)
            for asked in _questions_after(life, number):
                questions.append((life.turns, asked))
                queries.append((asked.question, known))
        spaces.append({"texts": [turn["text"] for turn in life.turns], "queries": queries})
    checks, rankings = [], ask(bench, peer, "rank", spaces=spaces, k=_PEERS_HITS)
    for (turns, asked), numbers in zip(questions, rankings, strict=True):
        room, refs = BUDGET, set()
        for turn in (turns[number] for number in numbers):
            labels = [turn["source"], turn["actor"], turn["at"].date().isoformat()]
            cost = estimate_tokens(write_block("3f9a1c2b-100", labels, turn["text"])) + 1
            if cost <= room:
                room -= cost
                refs.add(turn["ref"])
        checks += asked.checks([label for label in asked.labels if label.ref in refs])
    return checks
