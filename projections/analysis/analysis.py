"""Reads one record's text. This is most of the work of folding a log."""

import zlib
from datetime import date
from typing import NamedTuple

from mnemolog.domain.facts.extraction import read_statements, sensible
from mnemolog.domain.facts.statement import Statement
from mnemolog.domain.ids import memory_id
from mnemolog.domain.memory.former_keys import former_keys
from mnemolog.domain.memory.text_traits import TextTraits, read_text
from mnemolog.domain.memory.twins import merge_key
from mnemolog.domain.profile.sentences import Lead, leads
from mnemolog.domain.text.stamps import copy_key
from mnemolog.domain.text.words import match_key, without_stop_words, words
from mnemolog.projections.records.record import NO_TRAITS, StoredRecord
from mnemolog.projections.search.text.document import Document, Stems, read_document

ANALYSIS_VERSION = 7
"""Raise it when the same record would be read otherwise: after any change to the extractor, the
merge key, the traits, the profile's cues or weights, or how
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
    leads: tuple[Lead, ...] = ()
    """The sentences of a trusted text that may belong in a profile."""
    former_ids: tuple[str, ...] = ()
    """The ids that an earlier format may have given its memory, if not `memory`."""
    copy_key: str = ""


def checksum(record: StoredRecord, day: date) -> int:
    return zlib.crc32(record.text.encode(), day.toordinal())


def analyse(stream: str, record: StoredRecord, day: date, stems: Stems | None) -> Analysis:
    """Relative dates count from `day`. Without `stems`, what only ranking needs is left out."""
    text = record.text
    if not text:
        return Analysis(checksum(record, day))
    statements: tuple[Statement, ...] = ()
    former_ids: set[str] = set()
    if record.kind == "insight":
        memory = memory_id(stream, "insight", str(record.position))
    elif record.kind == "observation":
        memory = memory_id(stream, "observed", match_key(text))
    else:
        # A caller who gives facts knows better than the extractor.
        read = () if record.facts else read_statements(text, record.voice)
        statements = sensible(text, record.voice, read)
        key = merge_key(text, record.voice, day, statements)
        given = sorted(match_key(f"{f.subject}|{f.attribute}|{f.value}") for f in record.facts)
        memory = memory_id(stream, "stated", key, *given)
        for former in former_keys(text, record.voice, day, read, statements) - {key}:
            former_ids.add(memory_id(stream, "stated", former, *given))
    document = None
    if stems is not None:
        document = read_document(text, day.toordinal(), record.source, stems)
    said = words(text)
    may_lead = record.trusted and record.kind != "insight"
    return Analysis(
        checksum=checksum(record, day),
        memory=memory,
        statements=statements,
        traits=read_text(text, said),
        words=" ".join(dict.fromkeys(without_stop_words(said))),
        document=document,
        leads=leads(text, record.voice) if document and may_lead else (),
        former_ids=tuple(sorted(former_ids)),
        copy_key=copy_key(text),
    )
