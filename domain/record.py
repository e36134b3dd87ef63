"""A record as the rules and the projections see it, whether it was said, corrected or concluded."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from msgspec import Struct, structs

from mnemolog.domain.events import Corrected, Entry, InsightProposed, Observed, Remembered
from mnemolog.domain.facts.fact import Fact, Statement
from mnemolog.domain.fields import BASE_UNCERTAINTY, TRUSTED, Source
from mnemolog.domain.ids import TWIN_STEP, event_of
from mnemolog.domain.language import spans
from mnemolog.domain.language.spans import Span
from mnemolog.domain.memory.uncertainty import TextTraits
from mnemolog.domain.reflection.quotations import quote_insight
from mnemolog.domain.results.records import RecordKind
from mnemolog.domain.text.blocks import without_echoes

NO_TRAITS = TextTraits(junk=True)


class StoredRecord(Struct, frozen=True, order=True, array_like=True, gc=False):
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
    """The position of the first version."""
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
    """The position of the version before it, or 0."""
    call: int = 0
    """For a correction, its event. It is the same for the versions of all twins."""
    echoes: tuple[int | str, ...] = ()
    leaves: tuple[int, ...] = ()
    """For an insight, the records under it, at any depth."""
    # The rest comes from the analysis of its text.
    memory: str = ""
    """What it shares with its twins. Empty for a record that only repeats recalled blocks."""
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


def call_of(position: int, event: Corrected) -> int:
    """The event of a correction. Format 1 wrote one for each twin, and then it is the first."""
    return event_of(position) if position >= TWIN_STEP else position - event.twin


def next_version(
    entry: Entry, event: Corrected, target: StoredRecord, at: datetime, lost: Sequence[Span]
) -> StoredRecord:
    """`lost` is what erased corrections took out of the target, which must not return."""
    verbatim = event.whole or event.text
    if event.spans:
        changes = [(span, event.text) for span in event.spans]
        for span in lost:
            if not any(spans.overlap(span, own) for own in event.spans):
                changes.append((span, spans.REPLACED))
        verbatim = spans.substitute(target.text, changes)
    text, echoes = without_echoes(verbatim, entry.stream)
    # Mending a few words of an untrusted text does not vouch for the rest of it.
    stays_untrusted = event.spans and not target.trusted
    return structs.replace(
        target,
        position=entry.position,
        kind="observation" if target.kind == "observation" else "correction",
        verbatim=verbatim,
        text=text,
        at=at,
        source=target.source if stays_untrusted else event.source,
        actor=event.actor,
        ref=event.ref,
        facts=tuple(fact.as_fact() for fact in event.facts) or _carried(target, event, text),
        corrects=target.position,
        call=call_of(entry.position, event),
        echoes=echoes,
    )


def _carried(target: StoredRecord, event: Corrected, text: str) -> tuple[Fact, ...]:
    """The target's own facts, corrected alike, less those whose value the new text has dropped."""
    carried = []
    for fact in target.facts:
        if event.spans and event.replaces:
            subject, value = (
                spans.substitute(part, [(s, event.text) for s in spans.find(part, event.replaces)])
                for part in (fact.subject, fact.value)
            )
            in_text = spans.mentions(target.text, fact.value)
            if spans.mentions(text, value) or not in_text:
                carried.append(replace(fact, subject=subject, value=value))
        elif spans.mentions(text, fact.value):
            carried.append(fact)
    return tuple(carried)


def insight_record(
    entry: Entry, event: InsightProposed, records: Mapping[int, StoredRecord]
) -> StoredRecord:
    """An insight as a record, so that it is searched and scoped like one."""
    sources = [records[position] for position in event.sources if position in records]
    leaves: set[int] = set()
    for source in sources:
        leaves.update(source.leaves if source.kind == "insight" else [source.position])
    quotes = [(records[leaf].speaker, records[leaf].text) for leaf in sorted(leaves)]
    text = event.text or quote_insight(event.words, quotes, total=len(leaves))
    origins: list[Source] = [source.source for source in sources]
    if event.text or not sources:
        origins.append("assistant")
    return StoredRecord(
        position=entry.position,
        kind="insight",
        verbatim=text,
        text=text,
        at=entry.recorded,
        source=max(origins, key=BASE_UNCERTAINTY.__getitem__),
        actor=event.model,
        ref=None,
        origin=entry.position,
        said_at=max((source.said_at for source in sources), default=entry.recorded),
        speaker=event.model,
        voice="",
        leaves=tuple(sorted(leaves)),
    )
