"""A record as the projections keep it."""

from datetime import datetime
from typing import Any, NamedTuple

from mnemolog.domain.events import Entry, Observed, Remembered
from mnemolog.domain.facts.fact import Fact
from mnemolog.domain.facts.statement import Statement
from mnemolog.domain.memory.text_traits import TextTraits
from mnemolog.domain.results.records import RecordKind
from mnemolog.domain.sources import TRUSTED, Source
from mnemolog.domain.text.blocks import without_echoes

NO_TRAITS = TextTraits(junk=True)


class StoredRecord(NamedTuple):
    """A note, an observation, an insight, or a correction, which takes over from its target."""

    position: int
    """Compare it with a cut by `Cut.knows`, as a twin's version lies beyond the log's end."""
    kind: RecordKind
    verbatim: str
    text: str
    """Its own words, without the recalled blocks that it repeats."""
    at: datetime
    source: Source
    actor: str | None
    ref: str | None
    # The next four are the first version's, whatever corrected it since.
    origin: int
    said_at: datetime
    speaker: str | None
    voice: str
    """Who "I" is."""
    session: str | None = None
    context: str | None = None
    metadata: dict[str, Any] | None = None
    facts: tuple[Fact, ...] = ()
    expires: datetime | None = None
    salience: float = 1.0
    corrects: int = 0
    call: int = 0
    """For a correction, its event. It is the same for the versions of all twins."""
    echoes: tuple[int | str, ...] = ()
    leaves: tuple[int, ...] = ()
    """For an insight, the records under it, at any depth."""
    # The rest comes from the analysis of its text.
    memory: str = ""
    """Empty for a record that only repeats recalled blocks."""
    statements: tuple[Statement, ...] = ()
    traits: TextTraits = NO_TRAITS

    @property
    def trusted(self) -> bool:
        return self.source in TRUSTED

    @property
    def is_carrier(self) -> bool:
        """Whether an adapter stored it only for the JSON in its metadata, such as a tool call."""
        metadata = self.metadata or {}
        return metadata.get("placeholder") is True and "json" in metadata

    @property
    def whole(self) -> str | None:
        """The id that it shares with the other records of an adapter's item, if there are any."""
        metadata = self.metadata or {}
        return str(metadata["whole"]) if {"json", "part", "whole"} <= metadata.keys() else None


def first_version(entry: Entry, event: Remembered | Observed) -> StoredRecord:
    """The record as it was given, before its text is analysed."""
    at = entry.at
    verbatim = event.text if isinstance(event, Remembered) else event.pattern
    text, echoes = without_echoes(verbatim, entry.stream)
    of_a_note: dict[str, Any] = {}
    if isinstance(event, Remembered):
        of_a_note = {
            "session": event.session,
            "metadata": event.metadata,
            "salience": event.salience,
        }
        if event.facts:
            of_a_note["facts"] = tuple(fact.as_fact() for fact in event.facts)
        if event.ttl:
            of_a_note["expires"] = at + event.ttl
    return StoredRecord(
        position=entry.position,
        kind="note" if of_a_note else "observation",
        verbatim=verbatim,
        text=text,
        at=at,
        source=event.source,
        actor=event.actor,
        ref=event.ref,
        origin=entry.position,
        said_at=at,
        speaker=event.actor,
        voice=event.actor or event.source,
        context=event.context,
        echoes=echoes,
        **of_a_note,
    )
