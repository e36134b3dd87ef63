"""Reads each record's text once. This is most of the work of folding a log."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import partial

from msgspec import DecodeError, Struct, msgpack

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
from mnemolog.projections.state.index.document import CUED, Document, read_document
from mnemolog.projections.state.projection import Erased, Projection
from mnemolog.projections.state.settings import Policies

ANALYSIS_VERSION = 14
"""Raise it when the same record would be read otherwise: after any change to the extractor, the
merge key, the traits, the profile's cues, or how the search index cuts words."""


class Analysis(Struct, frozen=True, array_like=True, gc=False):
    """All that the projections take from a record's words."""

    checksum: int
    """Of the text and the day that it was read on."""
    memory: str = ""
    statements: tuple[Statement, ...] = ()
    traits: TextTraits = NO_TRAITS
    words: str = ""
    """Its distinct content words, sorted, with spaces between them."""
    document: Document | None = None
    """For the search index."""
    copy_key: str = ""


def checksum(record: StoredRecord, day: date) -> int:
    return zlib.crc32(record.text.encode(), day.toordinal())


def analyse(
    stream: str, records: Sequence[StoredRecord], days: Sequence[date], *, for_search: bool
) -> list[Analysis]:
    """Of records that have a text. Each one's relative dates count from its day.

    Without `for_search`, what only ranking needs is left out. Each step is taken for all of them
    before the next, which is far quicker than one record after another.
    """
    parses = [Parse(record.text) for record in records]
    words = [" ".join(sorted(set(without_stop_words(parse.words)))) for parse in parses]
    traits = list(map(read_text, parses))
    statements = list(map(_statements, records, parses))
    memories = list(map(partial(_memory, stream), records, days, statements))
    documents: list[Document | None] = [None] * len(records)
    if for_search:
        cues = list(map(_cues, records, parses))
        documents = list(map(_document, records, parses, days, cues))
    checksums = map(checksum, records, days)
    copy_keys = [copy_key(record.text) for record in records]
    return list(map(Analysis, checksums, memories, statements, traits, words, documents, copy_keys))


def _statements(record: StoredRecord, parse: Parse) -> tuple[Statement, ...]:
    """A caller who gives facts knows better. A long reply explains things, and is no note."""
    is_long_reply = record.source == "assistant" and len(record.text) > LONGEST_NOTE
    if record.kind in ("insight", "observation") or record.facts or is_long_reply:
        return ()
    return extract(parse, record.voice)


def _memory(stream: str, record: StoredRecord, day: date, statements: Sequence[Statement]) -> str:
    if record.kind == "insight":
        return memory_id(stream, "insight", str(record.position))
    if record.kind == "observation":
        return memory_id(stream, "observed", match_key(record.text))
    key = merge_key(record.text, record.voice, day, statements)
    given = [match_key(f"{f.subject}|{f.attribute}|{f.value}") for f in record.facts]
    return memory_id(stream, "stated", key, *sorted(given))


def _cues(record: StoredRecord, parse: Parse) -> int:
    if not record.trusted or record.kind == "insight":
        return 0
    return sum({CUED[each.kind] for each in cued_sentences(parse, record.voice)})


def _document(record: StoredRecord, parse: Parse, day: date, cues: int) -> Document:
    document = read_document(parse, day.toordinal(), record.source)
    document.traits |= cues
    return document


_DECODER = msgpack.Decoder(Analysis)


class Analyses(Projection):
    """It follows no event: the projections that read a record's text ask it, one after another.

    Whoever folds a log may `offer` it stored analyses, and `take_new` the others to store them.
    """

    topics = ()
    depends_on = (Policies,)
    version = ANALYSIS_VERSION
    libraries = ("tzdata",)

    def __init__(self, policies: Policies) -> None:
        self._policies = policies
        self.for_search = True
        self._offered: Mapping[int, bytes] = {}
        self._new: dict[int, bytes] | None = None
        self._last: dict[int, Analysis] = {}
        """Those of the latest run of events, by position."""

    def offer(self, stored: Mapping[int, bytes]) -> None:
        """Those of the next events, by position. From now on, new ones are kept to be taken."""
        self._offered = stored
        if self._new is None:
            self._new = {}

    def take_new(self) -> dict[int, bytes]:
        new, self._new = self._new or {}, {}
        return new

    def of(self, stream: str, records: Sequence[StoredRecord]) -> list[Analysis]:
        if not all(record.position in self._last for record in records):
            self._last = self._find(stream, records)
        return [self._last[record.position] for record in records]

    def _find(self, stream: str, records: Sequence[StoredRecord]) -> dict[int, Analysis]:
        found, unread, days = {}, [], []
        for record in records:
            day = record.said_at.astimezone(self._policies.at(record.origin).tzinfo).date()
            if not record.text:
                found[record.position] = Analysis(checksum(record, day))
            elif stored := self._stored(record, day):
                found[record.position] = stored
            else:
                unread.append(record)
                days.append(day)
        new = analyse(stream, unread, days, for_search=self.for_search)
        for record, analysis in zip(unread, new, strict=True):
            found[record.position] = analysis
            # A correction's text is made from its target's, and is not erased with its event alone.
            if self._new is not None and not record.corrects:
                self._new[record.position] = msgpack.encode(analysis)
        return found

    def _stored(self, record: StoredRecord, day: date) -> Analysis | None:
        if stored := self._offered.get(record.position):
            with suppress(DecodeError):
                analysis = _DECODER.decode(stored)
                if analysis.checksum == checksum(record, day):
                    return analysis
        return None

    def apply(self, entry: Entry) -> None:
        """It has no topics."""

    def publish(self) -> None:
        self._last = {}

    def forget(self, erased: Erased) -> None:
        for position in erased.records:
            if self._new:
                self._new.pop(position, None)

    def save(self) -> Iterator[bytes]:
        """Analyses are stored one by one, so that they outlast the erasure of another record."""
        return iter(())

    def load(self, parts: Iterator[bytes]) -> None:
        """See `save`."""

    def size(self) -> int:
        return 700 * len(self._new or ())
