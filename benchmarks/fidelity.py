"""Reflection fidelity by an entailment model, and what the validator makes of false proposals."""

import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from benchmarks import corpus, stores
from benchmarks.bench import Bench, Table
from benchmarks.entailment import EntailmentJudge
from mnemolog import Insight, MemoryStore, Space

Said = tuple[str, str]
"""A speaker and a text."""

_QUOTATION = re.compile(r" (\w+) said: “(.*?)”")
_NEGATABLE = re.compile(r"\b(is|was|are|were|can|will|I'm|[Ii]t's)\b(?= \w)")
_NEGATED = re.compile(r"n't|\b(not|never|no)\b", re.IGNORECASE)
_LONG_WORD = re.compile(r"\b[a-z]{6,}\b")


class Case(NamedTuple):
    quotes: list[Said]
    sources: list[Said]


def reflection(bench: Bench) -> Iterator[Table]:
    judge = EntailmentJudge()
    spaces = list(corpus.by_space(bench.data, "locomo").items())[: bench.size(10, 1)]
    cases, proposals = list[Case](), list[Insight]()
    with bench.scratch() as folder, MemoryStore(folder / "m.db", embedder=None) as store:
        for name, turns in spaces:
            space = stores.filled(store, name, turns)
            cases += [_case(space, each) for each in space.reflect() if each.stands]
            formed = space.reflect(model=_Mismatcher([turn["text"] for turn in turns]))
            proposals += [each for each in formed if each.model]
    sample = random.Random(0).sample(cases, bench.size(100, 4))
    yield _judged(judge, sample, len(cases))
    made = Counter(each.question or "" for each in proposals)
    rejected = Counter(each.question or "" for each in proposals if not each.stands)
    yield Table(
        "The validator on proposals made to order",
        ["Proposal", "Made", "Rejected", "Share"],
        [[kind, count, rejected[kind], rejected[kind] / count] for kind, count in made.items()],
    )


def _case(space: Space, insight: Insight) -> Case:
    insights = {each.id: each for each in space.insights()} if insight.level > 1 else {}

    def leaves(id: str) -> list[Said]:
        if id in insights:
            return [leaf for source in insights[id].sources for leaf in leaves(source)]
        record = space.record(id)
        return [(record.actor or "", record.text)]

    sources = [leaf for source in insight.sources for leaf in leaves(source)]
    return Case(_QUOTATION.findall(insight.text), sources)


def _judged(judge: EntailmentJudge, sample: list[Case], of: int) -> Table:
    def whole(quote: Said, source: Said) -> bool:
        return judge.judge(*('{} said: "{}"'.format(*each) for each in (source, quote))).entailed

    def by_sentence(quote: Said, source: Said) -> bool:
        return judge.said(*quote, [source])

    rows = []
    for title, follows in ("whole source", whole), ("also sentence by sentence", by_sentence):
        verdicts = [
            [follows(quote, _closest(quote, case.sources)) for quote in case.quotes]
            for case in sample
        ]
        controls = [
            follows(quote, _closest(quote, other.sources))
            for case, other in zip(sample, [*sample[1:], sample[0]], strict=True)
            for quote in case.quotes[:1]
        ]
        quotes = [verdict for each in verdicts for verdict in each]
        insights = [bool(each) and all(each) for each in verdicts]
        rows.append([title, *(f"{sum(c)} of {len(c)}" for c in (insights, quotes, controls))])
    return Table(
        f"Reflection fidelity: {len(sample)} of {of:,} insights, judged by {judge.name}",
        ["The judge reads", "Insights entailed", "Quotations entailed", "Controls entailed"],
        rows,
    )


def _closest(quote: Said, sources: list[Said]) -> Said:
    """The judge is slow, so it reads only the source that shares most words with the claim."""
    words = set(" ".join(quote).split())
    return max(sources, key=lambda source: len(words & set(" ".join(source).split())))


class _Mismatcher:
    """Stands in for a model. It restates a source, spoilt in the way that its question names."""

    name = "mismatcher"
    _KINDS = (
        "faithful (control)",
        "from other records",
        "another name",
        "an added number",
        "negated",
        "one word swapped",
    )

    def __init__(self, texts: list[str]) -> None:
        self._texts, self._chance = texts, random.Random(0)

    def complete(self, instructions: str, material: str, schema: dict[str, Any]) -> str:
        if "questions" in schema["properties"]:
            return json.dumps({"questions": self._chance.sample(self._KINDS, 2)})
        given = json.loads(material)
        number, note = given["notes"][0]["id"], given["notes"][0]["text"]
        speaker, _, text = note.partition(": ")
        claim = None if _QUOTATION.search(note) else self._claim(given["question"], speaker, text)
        return json.dumps({"insights": [{"text": claim, "cites": [number]}] if claim else []})

    def _claim(self, kind: str, speaker: str, text: str) -> str | None:
        sentence, other = _longest(text), _longest(self._chance.choice(self._texts))
        swaps = [word for word in _LONG_WORD.findall(other) if word not in text] or [r"\g<0>"]
        negated = sentence if _NEGATED.search(text) else _NEGATABLE.sub(r"\1 not", sentence, 1)
        faithful = f"{speaker} said {sentence}"
        claims = (
            faithful,
            f"{speaker} said {other}",
            f"Priya said {sentence}",
            f"{faithful.rstrip('.!?')} 47 times.",
            f"{speaker} said {negated}",
            f"{speaker} said {_LONG_WORD.sub(swaps[0], sentence, 1)}",
        )
        claim = claims[self._KINDS.index(kind)]
        return claim if claim != faithful or kind == self._KINDS[0] else None


def _longest(text: str) -> str:
    return max(corpus.SENTENCE_END.split(text.partition(" [")[0]), key=len)
