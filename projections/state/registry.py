"""The projections of one space, built in order and given each event and each erasure."""

from collections.abc import Collection, Iterable, Iterator
from graphlib import TopologicalSorter
from itertools import islice
from typing import Any, get_type_hints

from mnemolog.domain.events import Corrected, Entry, Forgotten
from mnemolog.domain.ids import TWIN_STEP
from mnemolog.projections.state.amendments import Amendments
from mnemolog.projections.state.analyses import Analyses
from mnemolog.projections.state.authors import Authors, Trust
from mnemolog.projections.state.catalog import Catalog
from mnemolog.projections.state.claims import Claims
from mnemolog.projections.state.dependants import Dependants
from mnemolog.projections.state.insights import Insights, ModelRuns
from mnemolog.projections.state.items import Items
from mnemolog.projections.state.ledger import Ledger
from mnemolog.projections.state.links import Links
from mnemolog.projections.state.novelty import Novelty
from mnemolog.projections.state.pins import Pins
from mnemolog.projections.state.projection import Erased, Projection
from mnemolog.projections.state.receipts import Deliveries, Echoes, ErasedTurns, Reuse
from mnemolog.projections.state.records import Copies, Records
from mnemolog.projections.state.revisions import Revisions
from mnemolog.projections.state.settings import Consents, Policies
from mnemolog.projections.state.signals import Outcomes, Signals
from mnemolog.projections.state.titles import Titles

DERIVATION_VERSION = 3
"""Raise it with any released change to a formula, rule, extractor or projection."""
_RUN = 128


class State:
    """A function of the log alone. The projections' order follows from what each depends on.

    One that is not `searchable` leaves the search index empty, which spares an audit the time.
    """

    amendments: Amendments
    analyses: Analyses
    authors: Authors
    catalog: Catalog
    claims: Claims
    consents: Consents
    copies: Copies
    deliveries: Deliveries
    dependants: Dependants
    echoes: Echoes
    erased_turns: ErasedTurns
    insights: Insights
    items: Items
    ledger: Ledger
    links: Links
    model_runs: ModelRuns
    novelty: Novelty
    outcomes: Outcomes
    pins: Pins
    policies: Policies
    records: Records
    reuse: Reuse
    revisions: Revisions
    signals: Signals
    titles: Titles
    trust: Trust

    def __init__(self, stream: str, *, searchable: bool = True) -> None:
        self.stream = stream
        self.projections: dict[str, Projection] = {}
        for kind, name in PROJECTIONS.items():
            arguments = [self.projections[PROJECTIONS[each]] for each in kind.depends_on]
            self.projections[name] = kind(*arguments)
        vars(self).update(self.projections)
        self.analyses.for_search = searchable
        if not searchable:
            del self.projections["catalog"]
        self.memo: dict[str, Any] = {}
        """Finished values that a read worked out, and that later ones may use. None is ever
        changed, only replaced whole. An erasure drops them all, which changes no answer."""

    def fold(
        self, entries: Iterable[Entry], only: Collection[str] | None = None, length: int = _RUN
    ) -> None:
        """Apply the next events, to all projections or `only` to those that are behind.

        Each projection takes a run of this `length` before the next does, because a processor is
        far quicker at one step many times than at many steps in turn.
        """
        remaining = iter(entries)
        while run := [part for entry in islice(remaining, length) for part in _parts(entry)]:
            topics = {entry.topic for entry in run}
            for name, projection in self.projections.items():
                wanted = topics.intersection(projection.topics)
                if wanted and (only is None or name in only):
                    projection.apply_all([entry for entry in run if entry.topic in wanted])
        self.publish()

    def still_holds(self, erasure: Forgotten) -> bool:
        """Whether anything that this erasure takes was applied while it was whole."""
        if any(not self.ledger.is_erased(position) for position in erasure.positions):
            return True
        return any(self.records.get(position) for position in erasure.versions)

    def forget(self, erasure: Forgotten, blanked: Iterable[Entry]) -> None:
        """Apply an erasure in place, given its events as they are now.

        If it raises `RebuildNeeded`, the state is of no further use.
        """
        entries = {part.position: part for entry in blanked for part in _parts(entry)}
        records = {}
        for position in (*entries, *erasure.versions):
            if record := self.records.get(position):
                records[position] = record
        self.memo = {}
        for projection in self.projections.values():
            projection.forget(Erased(entries, records))
        self.publish()

    def publish(self) -> None:
        for projection in self.projections.values():
            projection.publish()

    def clear_vectors(self) -> None:
        """Let go of all that rests on an embedder, when the space has moved to another."""
        self.catalog.clear_vectors()
        self.titles.clear_vectors()
        self.items.memo = {}

    def copy(self) -> "State":
        twin = State(self.stream)
        for name, projection in self.projections.items():
            twin.projections[name].load(projection.save())
        twin.publish()
        return twin

    def size(self) -> int:
        return sum(projection.size() for projection in self.projections.values())


def _parts(entry: Entry) -> Iterator[Entry]:
    """The event, and then what a correction does to each twin as if it were an event too."""
    yield entry
    if entry.topic == Corrected.topic and isinstance(entry.event, Corrected):
        for part in entry.event.of_twins():
            yield entry._replace(position=entry.position + part.twin * TWIN_STEP, event=part)


def _in_order() -> dict[type[Projection], str]:
    names = {kind: name for name, kind in get_type_hints(State).items()}
    order = TopologicalSorter({kind: kind.depends_on for kind in names}).static_order()
    return {kind: names[kind] for kind in order}


PROJECTIONS = _in_order()
"""The name of each, after those that it depends on."""
