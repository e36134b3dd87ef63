"""Which parts of which records may belong in a profile?"""

import zlib
from bisect import bisect_right
from collections.abc import Iterator
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from mnemolog.domain.events import (
    ENTRY_KINDS,
    Corrected,
    Entry,
    EntryKind,
    FactsProposed,
    Remembered,
)
from mnemolog.domain.ids import log_order
from mnemolog.domain.language.passages import passages
from mnemolog.domain.language.spans import Span
from mnemolog.domain.language.terms import stem
from mnemolog.domain.language.words import content_words
from mnemolog.domain.profile.sentences import kind_of_fact
from mnemolog.domain.profile.topics import topics_of
from mnemolog.domain.profile.weights import LIKELY
from mnemolog.projections.state.analyses import Analyses
from mnemolog.projections.state.claims import Claims
from mnemolog.projections.state.index.arrays import Array
from mnemolog.projections.state.projection import Erased, Projection
from mnemolog.projections.state.record import StoredRecord
from mnemolog.projections.state.records import Records

NO_CLAIM = -1
TERMS_KEPT = 16

ROW = np.dtype(
    [
        ("event", "<i8"),  # What made it known: its record, or a model's proposal.
        ("position", "<i8"),
        ("order", "<i8"),
        ("start", "<i4"),
        ("end", "<i4"),
        ("claim", "<i4"),  # Its number among the record's claims, or NO_CLAIM for a sentence.
        ("kind", "<i4"),
        ("passage", "<i4"),  # Which of the record's passages it begins in.
        ("share", "<f4"),  # How much of that passage it takes.
        ("odds", "<f4"),
        ("terms", "<u4", (TERMS_KEPT,)),
    ]
)


class _Found(NamedTuple):
    """A sentence or a fact of the record that is being read."""

    span: Span
    kind: EntryKind
    claim: int
    odds: float


class ProfileParts(Projection):
    """One row for each likely sentence, and each fitting fact, of a trusted record.

    Whether a part still holds, and whether it is likely enough, is decided when it is read.
    """

    topics = (Remembered.topic, Corrected.topic, FactsProposed.topic)
    depends_on = (Records, Analyses, Claims)
    version = 1
    libraries = ("pystemmer",)

    def __init__(self, records: Records, analyses: Analyses, claims: Claims) -> None:
        self._records = records
        self._analyses = analyses
        self._claims = claims
        self._waiting: list[tuple[Any, ...]] = []
        self.rows: Array = np.zeros(0, ROW)
        """Replaced whole and never changed, so a read may keep it."""

    def apply(self, entry: Entry) -> None:
        event = entry.event
        is_proposal = isinstance(event, FactsProposed)
        record = self._records.get(
            event.target if isinstance(event, FactsProposed) else entry.position
        )
        if not record or not record.trusted or not record.text:
            return
        found: list[_Found] = []
        if not is_proposal:
            for lead in self._analyses.of(entry.stream, record).leads:
                found.append(_Found((lead.start, lead.end), lead.kind, NO_CLAIM, lead.odds))
        for claim in self._claims.by_record.get(record.position, ()):
            if claim.position == entry.position:
                given = claim.basis != "extracted"
                if kind := kind_of_fact(claim.statement, record.voice, record.text, given=given):
                    found.append(_Found(claim.statement.span, kind, claim.number, 0))
        parts = passages(record.text) if found else []
        for each in found:
            self._add(entry, record, each, parts)

    def _add(self, entry: Entry, record: StoredRecord, found: _Found, parts: list[Span]) -> None:
        (start, end), kind, claim, odds = found
        passage = min(bisect_right(parts, start, key=itemgetter(1)), len(parts) - 1)
        share = min(1, (end - start) / (parts[passage][1] - parts[passage][0]))
        terms = terms_of(record.text[start:end])[:TERMS_KEPT]
        terms += [0] * (TERMS_KEPT - len(terms))
        where = (entry.position, record.position, log_order(record.position), start, end)
        self._waiting.append((*where, claim, ENTRY_KINDS.index(kind), passage, share, odds, terms))

    def publish(self) -> None:
        if self._waiting:
            self.rows = np.concatenate([self.rows, np.array(self._waiting, ROW)])
            self._waiting = []

    def safety_needs(self) -> set[int]:
        """The records that state one, by their words alone."""
        is_safety = self.rows["kind"] == ENTRY_KINDS.index("safety")
        return set(self.rows["position"][is_safety & (self.rows["odds"] >= LIKELY)].tolist())

    def safety_spans(self, position: int) -> list[Span]:
        """Where one record may state a safety need, however doubtfully."""
        rows = self.rows
        found = rows[(rows["position"] == position) & (rows["kind"] == ENTRY_KINDS.index("safety"))]
        return list(zip(found["start"].tolist(), found["end"].tolist(), strict=True))

    def forget(self, erased: Erased) -> None:
        gone = np.isin(self.rows["position"], list(erased.records))
        gone |= np.isin(self.rows["event"], list(erased.entries))
        if gone.any():
            self.rows = self.rows[~gone]

    def save(self) -> Iterator[bytes]:
        yield self.rows.tobytes()

    def load(self, parts: Iterator[bytes]) -> None:
        self.rows = np.frombuffer(next(parts), ROW)

    def size(self) -> int:
        return self.rows.nbytes


def terms_of(text: str) -> list[int]:
    """Hashes of the subjects that a text touches, then of the stems of its words."""
    words = content_words(text)
    terms = [f"#{topic}" for topic in topics_of(words)]
    terms += map(stem, words)
    return [zlib.crc32(term.encode(errors="replace")) for term in dict.fromkeys(terms)]
