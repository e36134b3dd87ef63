"""A memory, and the arithmetic behind each of its numbers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.facts.fact import Fact
from mnemolog.domain.fields import Source
from mnemolog.domain.memory import confidence, strength
from mnemolog.domain.memory.confidence import Band, Gate, Occurrence, Stage, Standing
from mnemolog.domain.memory.uncertainty import Uncertainty
from mnemolog.domain.results.records import Change

Tier = Literal["archive", "working", "essence"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Explanation:
    """The arithmetic behind a memory's numbers. Print it to read it as formulas.

    Attributes:
        formula: The sum that gives the confidence, written out.
        terms: The points from `base`, `occurrences`, `contexts`, `signals` and `recency`.
        confidence: Their sum, held between 28 and 96.
        stage: The highest stage whose gates are all met.
        gates: Each condition of each stage, and whether it is met.
        next_stage: The stage above this one, or None at `reusable`.
        lacks: How much more of each term the next stage needs, such as `{"occurrences": 1}`.
        uncertainty: How far the text can be relied on, with its terms.
        strength: The weighted sum of `strength_terms`.
        strength_terms: `certainty`, `outcome`, `novelty` and `stability`, before they are weighted.
        tier, retention: As in `Memory`.
        links: The ids of the `restates` links that put its occurrences together.
    """

    formula: str
    terms: dict[str, int]
    confidence: int
    stage: Stage
    gates: tuple[Gate, ...]
    next_stage: Stage | None
    lacks: dict[str, int]
    uncertainty: Uncertainty
    strength: float
    strength_terms: dict[str, float]
    tier: Tier
    retention: float
    links: tuple[str, ...] = ()

    def __str__(self) -> str:
        doubt = self.uncertainty
        factors = "".join(f" {value:+g} {name}" for name, value in doubt.terms.items() if value)
        weighted = " + ".join(
            f"{strength.WEIGHTS[name]:g}·{value:g} {name}"
            for name, value in self.strength_terms.items()
        )
        lacks = ", ".join(f"{term} +{gap}" for term, gap in self.lacks.items())
        lines = [
            f"confidence = {self.formula}",
            *([f"  restatements joined by {', '.join(self.links)}"] if self.links else []),
            f"stage = {self.stage}" + (f"; {self.next_stage} lacks {lacks}" if lacks else ""),
            *(
                f"  {gate.stage}: {gate.term} {gate.actual} of {gate.needed}, "
                + ("met" if gate.met else "not met")
                for gate in self.gates
            ),
            f"uncertainty = {doubt.base:g} base{factors} = {doubt.value:g}",
            f"strength = {weighted} = {self.strength:g}",
            f"tier = {self.tier}; retention = {self.retention:g}",
        ]
        return "\n".join(lines)


@dataclass(frozen=True, slots=True, kw_only=True)
class Memory:
    """Records that say the same thing, a pattern that a rule found, or an insight.

    Nothing here is stored. It is all worked out from the log when it is read, and `explain` shows
    how.

    Attributes:
        id: Its id, which `correct`, `signal`, `forget` and the like take.
        text: What it says.
        rule: What made it: `stated` (by `remember`), `observed`, `insight`, or the name of the rule
            that found the pattern.
        team: For a pattern, the team in whose items it was found.
        confidence: How well it is supported, from 28 to 96. It is 22, plus 12 for each occurrence,
            11 for each context and 10 for each signal, plus `recency`.
        band: The confidence in a word: `low` under 58, `medium` up to 77, and `high` from 78.
        stage: `observing`, `recurring`, `consolidated` or `reusable`, as the evidence grows.
        occurrences: How many times it was said or seen, of those that count. By default, those of
            the last 365 days do.
        contexts: In how many different contexts that was.
        signals: How many times it proved right or useful. `SpaceView.signals` lists them.
        recency: The points for the age of its latest occurrence. By default, from +3 to -60.
        evidence: The occurrences that count, with the records or items behind each.
        latest: When it last occurred.
        reuses: How many times it was handed out. This slows its fading, and adds no confidence.
        tier: `essence` if it is certain enough, pinned or a pattern, `working` if it is in recent
            use, and otherwise `archive`. All three are searched.
        pinned: Whether it is pinned.
        disputed: Whether it is part of an open dispute, which `SpaceView.conflicts` lists.
        record_ids: The records that it is made of.
        related: The ids of memories that are so close as to share a hit with this one.
        links: The ids of the `restates` links that make its records one memory.
        outcomes: How often each kind of feedback has reached it.
        uncertainty: How far its text can be relied on, with the terms.
        certainty: 1 minus the uncertainty.
        outcome: What feedback has said of it, from 0 (corrected) to 1 (confirmed). It starts at
            0.5.
        novelty: The share of its content words that no other memory has.
        stability: From 0 to 1, for being said again and over a long time. It is 0 while disputed.
        strength: A weighted sum of `certainty`, `outcome`, `novelty` and `stability`, which decides
            among equally relevant hits.
        retention: From 1 down to 0, as it goes unused. Under the policy's `fade_below`, it has
            faded.
    """

    id: str
    text: str
    rule: str
    team: str | None = None
    confidence: int
    band: Band
    stage: Stage
    occurrences: int
    contexts: int
    signals: int
    recency: int
    evidence: tuple[Occurrence, ...]
    latest: datetime
    reuses: int
    tier: Tier
    pinned: bool
    disputed: bool
    record_ids: tuple[str, ...]
    related: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    outcomes: dict[str, int]
    uncertainty: Uncertainty
    certainty: float
    outcome: float
    novelty: float
    stability: float
    strength: float
    retention: float

    def label(self, language: str = "en") -> str:
        """Give the name of the memory's stage, to show to a person.

        Args:
            language: `en` for English, or `pt` for Portuguese.

        Raises:
            InvalidInput: It is another language.
        """
        if language not in ("en", "pt"):
            raise InvalidInput(f"language: {language!r} is neither 'en' nor 'pt'")
        return confidence.PORTUGUESE[self.stage] if language == "pt" else self.stage

    def explain(self) -> Explanation:
        """Give the arithmetic behind the memory's confidence, stage, uncertainty and strength.

        Example:
            >>> note = space.remember("I take the early train")
            >>> explanation = space.memory(note.id).explain()
            >>> explanation.formula
            '22 + 12·1 occurrences + 11·0 contexts + 10·0 signals + 3 recency = 37'
            >>> explanation.next_stage, explanation.lacks
            ('recurring', {'occurrences': 1})
        """
        standing = Standing(self.occurrences, self.contexts, self.signals, self.recency)
        following = confidence.STAGES[confidence.STAGES.index(self.stage) + 1 :]
        next_stage = following[0] if following else None
        return Explanation(
            formula=_formula(standing),
            terms=standing.terms,
            confidence=self.confidence,
            stage=self.stage,
            gates=standing.gates,
            next_stage=next_stage,
            lacks={
                gate.term: gate.needed - gate.actual
                for gate in standing.gates
                if gate.stage == next_stage and not gate.met
            },
            uncertainty=self.uncertainty,
            strength=self.strength,
            strength_terms={name: getattr(self, name) for name in strength.WEIGHTS},
            tier=self.tier,
            retention=self.retention,
            links=self.links,
        )


class Memories(list[Memory]):
    """A list of memories, as `SpaceView.memories` gives it.

    Attributes:
        stages: How many memories matched in each stage, on this page and on all the others.
    """

    def __init__(
        self, memories: Iterable[Memory] = (), counts: Mapping[Stage, int] | None = None
    ) -> None:
        super().__init__(memories)
        self.stages = {stage: (counts or {}).get(stage, 0) for stage in confidence.STAGES}


def _formula(standing: Standing) -> str:
    total = sum(standing.terms.values())
    formula = (
        f"{confidence.BASE} + {confidence.PER_OCCURRENCE}·{standing.occurrences} occurrences"
        f" + {confidence.PER_CONTEXT}·{standing.contexts} contexts"
        f" + {confidence.PER_SIGNAL}·{standing.signals} signals"
        f" {'-' if standing.recency < 0 else '+'} {abs(standing.recency)} recency = {total}"
    )
    return (
        formula if total == standing.confidence else f"{formula}, clamped to {standing.confidence}"
    )


@dataclass(frozen=True, slots=True, kw_only=True)
class Signal:
    """One time that a memory proved right or useful, which counts towards its confidence.

    Attributes:
        kind: `signal` for a call of `Space.signal`, `feedback` for feedback that confirmed a
            recall, or `work` for finished work that a rule found.
        at: When it happened.
        position: The number of the event that gave it. Work has none.
        source, actor: Where it came from, and who gave it.
        item_id: For work, the item that the rule took it from, if the rule says.
    """

    kind: Literal["signal", "feedback", "work"]
    at: datetime
    position: int | None = None
    source: Source | None = None
    actor: str | None = None
    item_id: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Point:
    """A memory's confidence from one instant on, as `SpaceView.timeline` gives it.

    Attributes:
        at: The instant.
        position: The number of the event that moved it, or None if passing time did.
        confidence: The confidence from then on.
        stage: The stage from then on, or None while the memory does not exist.
        why: Where the stage changes: what moved which term, and which gate was passed or lost.
    """

    at: datetime
    position: int | None
    confidence: int
    stage: Stage | None
    why: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Shift:
    """One memory that differs between two views.

    Attributes:
        id: The memory's id.
        before: How it was in the earlier view, or None if it did not exist.
        after: How it is in the later view, or None if it no longer exists.
    """

    id: str
    before: Memory | None
    after: Memory | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Diff:
    """What changed between two views, as `SpaceView.diff` gives it.

    Attributes:
        memories: Those that came, went, or differ in text, stage, confidence, occurrences or
            signals.
        facts_added: The facts that hold only in the later view.
        facts_removed: The facts that held only in the earlier view.
        changes: Who changed an item, a setting, consent, a pin or a record in between, or erased
            something. They are in the order of the log.
    """

    memories: tuple[Shift, ...]
    facts_added: tuple[Fact, ...]
    facts_removed: tuple[Fact, ...]
    changes: tuple[Change, ...] = ()
