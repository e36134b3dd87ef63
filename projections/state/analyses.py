"""Reads each record's text once. This is most of the work of folding a log."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from msgspec import DecodeError, msgpack

from mnemolog.domain.events import Entry
from mnemolog.domain.facts.extractor import LONGEST_NOTE, extract
from mnemolog.domain.facts.fact import Statement
from mnemolog.domain.ids import memory_id
from mnemolog.domain.language.cues import cued_sentences
from mnemolog.domain.language.parse import Parse
from mnemolog.domain.language.words import match_key, without_stop_words
from mnemolog.domain.memory.twins import copy_key, merge_key
from mnemolog.domain.memory.uncertainty import TextTraits, read_text
from mnemolog.domain.record import NO_TRAITS, StoredRecord
from mnemolog.projections.state.index.document import CUED, Document, Stems, read_document
from mnemolog.projections.state.projection import Erased, Projection
from mnemolog.projections.state.settings import Policies

ANALYSIS_VERSION = 12
"""Raise it when the same record would be read otherwise: after any change to the extractor, the
merge key, the traits, the profile's cues, or how
the search index cuts and stems words."""


class Analysis(NamedTuple):
    """All that the projections take from a record's words."""

    checksum: int
    """Of the text and the day that it was read on."""
    memory: str = ""
    statements: tuple[Statement, ...] = ()
    traits: TextTraits = NO_TRAITS
    words: str = ""
    """Its distinct content words, with spaces between them."""
    document: Document | None = None
    """For the search index."""
    copy_key: str = ""


def checksum(record: StoredRecord, day: date) -> int:
    return zlib.crc32(record.text.encode(), day.toordinal())


def analyse(stream: str, record: StoredRecord, day: date, stems: Stems | None) -> Analysis:
    """Relative dates count from `day`. Without `stems`, what only ranking needs is left out."""
    text = record.text
    if not text:
        return Analysis(checksum(record, day))
    parse = Parse(text)
    statements: tuple[Statement, ...] = ()
    if record.kind == "insight":
        memory = memory_id(stream, "insight", str(record.position))
    elif record.kind == "observation":
        memory = memory_id(stream, "observed", match_key(text))
    else:
        statements = extract(parse, record.voice) if _may_state(record) else ()
        key = merge_key(text, record.voice, day, statements)
        given = sorted(match_key(f"{f.subject}|{f.attribute}|{f.value}") for f in record.facts)
        memory = memory_id(stream, "stated", key, *given)
    document = None
    if stems is not None:
        document = read_document(parse, day.toordinal(), record.source, stems)
        if record.trusted and record.kind != "insight":
            cued = sum({CUED[each.kind] for each in cued_sentences(parse, record.voice)})
            document = document._replace(traits=document.traits | cued)
    return Analysis(
        checksum=checksum(record, day),
        memory=memory,
        statements=statements,
        traits=read_text(parse),
        words=" ".join(dict.fromkeys(without_stop_words(parse.words))),
        document=document,
        copy_key=copy_key(text),
    )


def _may_state(record: StoredRecord) -> bool:
    """A caller who gives facts knows better. A long reply explains things, and is no note."""
    return not record.facts and (record.source != "assistant" or len(record.text) <= LONGEST_NOTE)


_DECODER = msgpack.Decoder(Analysis)


class Analyses(Projection):
    """It follows no event: the projections that read a record's text ask it, one after another.

    Whoever folds a log may `offer` it stored analyses, and `take_new` the others to store them.
    """

    topics = ()
    depends_on = (Policies,)
    version = ANALYSIS_VERSION
    libraries = ("pystemmer", "tzdata")

    def __init__(self, policies: Policies) -> None:
        self._policies = policies
        self.for_search = True
        self._stems = Stems()
        self._offered: Mapping[int, bytes] = {}
        self._new: dict[int, bytes] | None = None
        self._last: tuple[int, Analysis] | None = None

    def offer(self, stored: Mapping[int, bytes]) -> None:
        """Those of the next events, by position. From now on, new ones are kept to be taken."""
        self._offered = stored
        if self._new is None:
            self._new = {}

    def take_new(self) -> dict[int, bytes]:
        new, self._new = self._new or {}, {}
        return new

    def of(self, stream: str, record: StoredRecord) -> Analysis:
        if self._last is None or self._last[0] != record.position:
            self._last = (record.position, self._find(stream, record))
        return self._last[1]

    def _find(self, stream: str, record: StoredRecord) -> Analysis:
        day = record.said_at.astimezone(self._policies.at(record.origin).tzinfo).date()
        if stored := self._offered.get(record.position):
            with suppress(DecodeError):
                analysis = _DECODER.decode(stored)
                if analysis.checksum == checksum(record, day):
                    return analysis
        analysis = analyse(stream, record, day, self._stems if self.for_search else None)
        # A correction's text is made from its target's, and so is not erased with its event alone.
        if self._new is not None and not record.corrects:
            self._new[record.position] = msgpack.encode(analysis)
        return analysis

    def apply(self, entry: Entry) -> None:
        """It has no topics."""

    def publish(self) -> None:
        self._last = None

    def forget(self, erased: Erased) -> None:
        if erased.records:
            self._stems = Stems()
        for position in erased.records:
            if self._new:
                self._new.pop(position, None)

    def save(self) -> Iterator[bytes]:
        """Analyses are stored one by one, so that they outlast the erasure of another record."""
        return iter(())

    def load(self, parts: Iterator[bytes]) -> None:
        """See `save`."""

    def size(self) -> int:
        return 100 * len(self._stems) + 700 * len(self._new or ())
