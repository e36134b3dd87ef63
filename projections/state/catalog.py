"""The search index of a space, and the columns that say which of its documents a read may see."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from msgspec import msgpack

from mnemolog.domain.events import Entry
from mnemolog.domain.ids import TWIN_STEP, log_order
from mnemolog.domain.language.words import match_key
from mnemolog.domain.memory.uncertainty import FACT_ASSERTION, thousandths
from mnemolog.domain.record import StoredRecord
from mnemolog.projections.state.analyses import Analyses, Analysis
from mnemolog.projections.state.cut import END_OF_TIME
from mnemolog.projections.state.index.arrays import Array, Column
from mnemolog.projections.state.index.corpus import kept_documents
from mnemolog.projections.state.index.search_index import SearchIndex
from mnemolog.projections.state.ledger import micros
from mnemolog.projections.state.projection import Erased
from mnemolog.projections.state.records import RECORD_TOPICS, Records, TextProjection

NO_SESSION = 0
NO_NOTE = -1
NEVER = micros(END_OF_TIME)
_MOST_REMOVED = 0.25
"""The share of documents that may be empty shells before the index is made anew."""
_PART_BYTES = 4 * 1024**2
_BYTES_PER_DOCUMENT = 130


class CatalogRow(NamedTuple):
    """One document's entry in each column. Times are in microseconds."""

    position: int
    order: int
    """Its `log_order`, by which the documents are sorted."""
    origin: int
    at: int
    said_at: int
    expires: int
    """An erased one has 0 here, and so no read sees it."""
    scheduled: int
    """1 if it was dated later than it was written."""
    carrier: int
    """1 if it only holds a framework's JSON, and so is never an answer."""
    session: int
    memory: int
    """Equal for twins."""
    attribute: int
    """Equal for records that each give one attribute its only value, and 0 for all others."""
    wording: int
    """Equal for documents that have the same content words."""
    doubt: int
    """A note's uncertainty in thousandths, by its words and source alone. Else `NO_NOTE`."""


class Documents:
    """The catalog at one moment. It stays as it is while the catalog grows."""

    def __init__(
        self,
        index: SearchIndex,
        positions: list[int],
        sessions: Mapping[str | None, int],
        columns: Mapping[str, Array],
    ) -> None:
        self.index = index
        self.positions = positions
        """Of each document's record. The list may go on beyond `len(self)`."""
        self.sessions = sessions
        self._columns = columns

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, column: str) -> Array:
        """A field of `CatalogRow`, for every document."""
        return self._columns[column]

    def doc(self, position: int) -> int | None:
        doc = int(self["order"].searchsorted(log_order(position)))
        return doc if doc < len(self) and self.positions[doc] == position else None

    def docs(self, positions: Iterable[int]) -> Array:
        """Of records that are all known to have one."""
        docs: Array = self["order"].searchsorted([log_order(each) for each in positions])
        return docs

    def count_up_to(self, known: int) -> int:
        """How many documents the events up to this one have made."""
        return int(self["order"].searchsorted((known + 1) * TWIN_STEP))


class Catalog(TextProjection):
    """Every record that has words of its own is a document. Reads use `documents`."""

    topics = RECORD_TOPICS
    version = 4
    libraries = ("pystemmer",)

    def __init__(self, records: Records, analyses: Analyses) -> None:
        super().__init__(records, analyses)
        self._index = SearchIndex()
        self._positions: list[int] = []
        self._sessions: dict[str | None, int] = {None: NO_SESSION}
        self._columns = {name: Column(np.zeros(0, np.int64)) for name in CatalogRow._fields}
        self._waiting: list[int] = []
        """The rows that are not yet published, one after another."""
        self._freeze()

    def add(self, entry: Entry, record: StoredRecord, analysis: Analysis) -> None:
        assert analysis.document
        # A correction is no turn of the conversation, and so has no neighbours.
        session = None if record.corrects else record.session
        self._index.corpus.add(analysis.document, record.speaker, session)
        at, order = micros(record.at), log_order(record.position)
        row = CatalogRow(
            position=record.position,
            order=order,
            origin=record.origin,
            at=at,
            said_at=at if record.said_at is record.at else micros(record.said_at),
            expires=micros(record.expires) if record.expires else NEVER,
            scheduled=record.at > entry.recorded,
            carrier=record.is_carrier,
            # Any number does that no other session has had.
            session=self._sessions.setdefault(record.session, order),
            memory=memory_key(record.memory),
            attribute=_attribute_key(record),
            wording=zlib.crc32(analysis.words.encode()),
            doubt=_doubt(record),
        )
        self._waiting += row

    def publish(self) -> None:
        if self._waiting:
            rows = np.array(self._waiting, np.int64).reshape(-1, len(self._columns))
            self._waiting = []
            self._index.publish()
            for column, values in zip(self._columns.values(), rows.T, strict=True):
                column.extend(values)
            self._positions += self._columns["position"].values[len(self._positions) :].tolist()
            self._freeze()

    def _freeze(self) -> None:
        columns = {name: column.values for name, column in self._columns.items()}
        self.documents = Documents(self._index.frozen(), self._positions, self._sessions, columns)

    def missing_vectors(self) -> list[int]:
        """The positions of the records that have none loaded."""
        documents = self.documents
        return [documents.positions[doc] for doc in documents.index.missing_vectors()]

    def load_vectors(self, vectors: Iterable[tuple[int, bytes]]) -> None:
        """Take packed vectors by position. They are a cache, and no part of a snapshot."""
        missing = {self._positions[doc]: doc for doc in self._index.missing_vectors()}
        self._index.load_vectors((missing.pop(at), blob) for at, blob in vectors if at in missing)

    def clear_vectors(self) -> None:
        self._index.clear_vectors()
        self._freeze()

    def forget(self, erased: Erased) -> None:
        docs = [doc for doc in map(self.documents.doc, erased.records) if doc is not None]
        if not docs:
            return
        self._index.remove(docs)
        for name in ("expires", "memory", "attribute", "wording"):
            self._columns[name].values[docs] = 0
        for record in erased.records.values():
            if record.session and record.session not in self._records.sessions:
                self._sessions.pop(record.session, None)
        if len(self._index.corpus.removed) > _MOST_REMOVED * len(self._index):
            columns = self._kept_columns()
            self._index = self._index.compacted()
            self._take(columns)

    def _kept_columns(self) -> dict[str, Array]:
        kept = kept_documents(self._index.corpus)
        return {name: column.values[kept] for name, column in self._columns.items()}

    def _take(self, columns: Mapping[str, Array]) -> None:
        self._columns = {name: Column.copy_of(values) for name, values in columns.items()}
        self._positions = columns["position"].tolist()
        self._freeze()

    def save(self) -> Iterator[bytes]:
        yield msgpack.encode(list(self._sessions.items()))
        for values in self._kept_columns().values():
            yield values.astype("<i8").tobytes()
        index = self._index.dump()
        for start in range(0, len(index), _PART_BYTES):
            yield index[start : start + _PART_BYTES]

    def load(self, parts: Iterator[bytes]) -> None:
        self._sessions = dict(msgpack.decode(next(parts), type=list[tuple[str | None, int]]))
        columns = {name: np.frombuffer(next(parts), "<i8") for name in CatalogRow._fields}
        self._index = SearchIndex.load(b"".join(parts))
        self._take(columns)

    def size(self) -> int:
        return self._index.size() + _BYTES_PER_DOCUMENT * len(self._positions)


def memory_key(memory: str) -> int:
    return int(memory[-15:], 16)


def _doubt(record: StoredRecord) -> int:
    if record.kind != "note":
        return NO_NOTE
    states = bool(record.facts or record.statements)
    return thousandths(record.traits, record.source, FACT_ASSERTION * states)[0]


def _attribute_key(record: StoredRecord) -> int:
    if len(record.facts) + len(record.statements) != 1:
        return 0
    stated = record.facts[0] if record.facts else record.statements[0]
    if stated.many or not getattr(stated, "displaces", True):
        return 0
    return zlib.crc32(match_key(f"{stated.subject}|{stated.attribute}").encode())
