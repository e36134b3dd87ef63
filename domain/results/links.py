"""Links between records: those that were made, that seem likely, and that a model proposed."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from mnemolog.domain.events import Relation
from mnemolog.domain.fields import Source


@dataclass(frozen=True, slots=True, kw_only=True)
class Link:
    """What a person or a model said about two records.

    Attributes:
        id: The link's own id, which `retract` takes.
        position: The number of its event in the log.
        record_id: The later record, or None if it has expired or was erased.
        relation: What that record does to `target`: `updates`, `restates` or `unrelated`.
        target: The earlier record.
        replaces: The words of the target that an update replaces, or None for all of them.
        at: When it took effect.
        source: Where it came from, which decides its authority.
        actor, reason: Who made it and why.
        model: The language model that proposed it.
        quote: The words of the later record on which the model based it.
        stands: Whether it has its effect.
        fault: Why it does not stand.
    """

    id: str
    position: int
    record_id: str | None
    relation: Relation
    target: str
    replaces: str | None
    at: datetime
    source: Source
    actor: str | None
    reason: str | None
    model: str | None
    quote: str | None
    stands: bool
    fault: str | None


SuggestedRelation = Literal["updates", "restates"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Suggestion:
    """A link between two records that seems likely, and that nobody has made.

    It is worked out from words and vectors when it is read, and is never in the log.

    Attributes:
        id: The later record.
        relation: What it probably does to `target`: `updates` or `restates`.
        target: The earlier record.
        score: How near the two are in subject, from 0 to 1. It is no probability.
        why: The terms that add up to `score`: `meaning` and `rare words`.
        replaces: Where an update bears on one sentence of several, that sentence.
    """

    id: str
    relation: SuggestedRelation
    target: str
    score: float
    why: dict[str, float]
    replaces: str | None = None


class Suggestions(list[Suggestion]):
    """A list of suggestions, as `SpaceView.suggestions` gives it.

    Attributes:
        batches: How many batches it takes to judge every record of the space.
    """

    def __init__(self, suggestions: Iterable[Suggestion] = (), batches: int = 1) -> None:
        super().__init__(suggestions)
        self.batches = batches


@dataclass(frozen=True, slots=True, kw_only=True)
class Extraction:
    """One run of a model over the records that it had not yet read.

    Attributes:
        records: How many it read.
        facts: The facts that were logged.
        failures: The stretches on which the model failed. The next run tries them again.
        endings: The facts that it ended, each by an `updates` link.
        links: The other links that were logged.
        refused: The proposals that were not logged, such as those with a false id or quote.
        unread: The records that a failure or a limit left for the next run.
        calls: How often the model was called, with or without an answer.
        prompt_tokens: What was sent in all, by the store's token counter.
        answer_tokens: What came back, by the same counter. A model's thinking is not seen.
    """

    records: int
    facts: int
    failures: int
    endings: int = 0
    links: int = 0
    refused: int = 0
    unread: int = 0
    calls: int = 0
    prompt_tokens: int = 0
    answer_tokens: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Withdrawal:
    """How much of one model's work `Space.withdraw` took back.

    Attributes:
        id: The withdrawal's own id. Retracting that brings it all back.
        position: The number of its event in the log.
        model: The model's name.
        facts, links, insights: How many of each were taken back.
    """

    id: str
    position: int
    model: str
    facts: int
    links: int
    insights: int
