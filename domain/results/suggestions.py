"""A link that seems likely, and that nobody has made."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

SuggestedRelation = Literal["updates", "restates"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Suggestion:
    """A link between two records that seems likely, and that nobody has made.

    It is worked out from words and vectors when it is read, and is never in the log.

    Attributes:
        id: The later record.
        relation: What it probably does to `target`: `updates` or `restates`.
        target: The earlier record.
        score: From 0 to 1. For `updates`, it is the product of four logistic answers, and for
            `restates` it is one such answer.
        why: The terms, each named "question: term". Those of one question add up to its log-odds.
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
