"""All the folds of one space."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Protocol

from mnemolog.domain.events import Entry
from mnemolog.projections.amendments import Amendments
from mnemolog.projections.catalog import Catalog
from mnemolog.projections.claims import Claims
from mnemolog.projections.echoes import Echoes
from mnemolog.projections.insights import Insights, ModelRuns
from mnemolog.projections.items import Items
from mnemolog.projections.ledger import Ledger
from mnemolog.projections.mentions import Mentions
from mnemolog.projections.novelty import Novelty
from mnemolog.projections.pins import Pins
from mnemolog.projections.records import Records
from mnemolog.projections.reuse import Reuse
from mnemolog.projections.settings import Consents, Policies
from mnemolog.projections.signals import Outcomes, Signals

DERIVATION_VERSION = 1
"""Raise it with any released change to a formula, rule, extractor or fold."""


class Fold(Protocol):
    @property
    def topics(self) -> tuple[str, ...]: ...

    def apply(self, entry: Entry) -> None: ...


class State:
    """A function of the log alone. Erasure changes the log's past, so it needs a new state."""

    def __init__(self, stream: str) -> None:
        self.stream = stream
        self.ledger = Ledger()
        self.policies = Policies()
        self.consents = Consents()
        self.records = Records(self.policies)
        self.echoes = Echoes()
        self.amendments = Amendments()
        self.claims = Claims(self.records)
        self.novelty = Novelty(self.records)
        self.pins = Pins(self.records)
        self.items = Items()
        self.insights = Insights(self.records)
        self.model_runs = ModelRuns()
        self.reuse = Reuse(self.records)
        self.signals = Signals(self.records, self.reuse)
        self.outcomes = Outcomes(self.reuse)
        self.mentions = Mentions(self.records)
        self.catalog = Catalog(self.records, self.policies)

        # A fold is applied after those that it reads, as they stand above.
        self._folds: dict[str, list[Fold]] = defaultdict(list)
        for fold in list(vars(self).values()):
            for topic in getattr(fold, "topics", ()):
                self._folds[topic].append(fold)
        self.scratch: dict[str, Any] = {}
        """What reads have worked out and may use again. Dropping it changes no answer."""

    def fold(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self.ledger.apply(entry)
            for fold in self._folds[entry.topic]:
                fold.apply(entry)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "scratch": {}}
