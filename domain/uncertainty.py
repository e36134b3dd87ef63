"""How far a record can be relied on, with the arithmetic shown."""

from dataclasses import dataclass
from typing import NamedTuple

from mnemolog.domain.sources import BASE_UNCERTAINTY, Source
from mnemolog.domain.words import content_words

ESSENCE_CERTAINTY = 0.7


class TextTraits(NamedTuple):
    junk: bool


@dataclass(frozen=True)
class Uncertainty:
    value: float
    base: float
    terms: dict[str, float]

    @property
    def certainty(self) -> float:
        return round(1 - self.value, 3)

    @property
    def is_essence(self) -> bool:
        return self.certainty >= ESSENCE_CERTAINTY


def read_text(text: str) -> TextTraits:
    return TextTraits(junk=len(content_words(text)) < 2)


def assess(
    traits: TextTraits,
    source: Source,
    *,
    disputed: bool,
    corroborations: int,
    corrected: bool = False,
    states_fact: bool = False,
    confirmations: int = 0,
) -> Uncertainty:
    base = BASE_UNCERTAINTY[source]
    terms = {"small_talk": 0.5 * traits.junk}
    return Uncertainty(round(base + sum(terms.values()), 3), base, terms)
