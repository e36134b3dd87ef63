"""The search index of the items' titles."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

import numpy as np
from msgspec import msgpack

from mnemolog.domain.events import Entry, Tracked
from mnemolog.domain.language.parse import Parse
from mnemolog.domain.work.items import Kind
from mnemolog.projections.state.analyses import Analyses
from mnemolog.projections.state.index.arrays import Array, Column
from mnemolog.projections.state.index.document import Document, read_document
from mnemolog.projections.state.index.search_index import SearchIndex
from mnemolog.projections.state.projection import Erased, Projection

_ANY_DAY = date(2000, 1, 1).toordinal()
"""A title is not said on one day, so titles are not matched by date."""


class Title(NamedTuple):
    """A title that an item has had, and the event that first gave it."""

    position: int
    kind: Kind
    id: str
    title: str

    @property
    def text(self) -> str:
        """What is indexed and embedded. Nearly all items are tasks, so that word says nothing."""
        kind = "" if self.kind == "task" else f"{self.kind.capitalize()}: "
        is_a_name = any(letter.isalpha() for letter in self.id)
        return kind + self.title + (f" ({self.id})" if is_a_name else "")


class Published(NamedTuple):
    """The index at one moment. An erased document has None for its title and 0 for its position."""

    searchable: SearchIndex
    titles: list[Title | None]
    positions: Array


class Titles(Projection):
    """Each title that an item has ever had is a document. A read checks which still hold."""

    topics = (Tracked.topic,)
    depends_on = (Analyses,)
    version = 1
    libraries = ("pystemmer",)

    def __init__(self, analyses: Analyses) -> None:
        self._analyses = analyses
        self._index = SearchIndex()
        self._titles: list[Title | None] = []
        self._positions = Column(np.zeros(0, np.int64))
        self._seen: set[tuple[Kind, str, str]] = set()
        self._waiting: list[Title] = []
        self.by_position: dict[int, Title] = {}
        self._freeze()

    def apply(self, entry: Entry) -> None:
        event = entry.event
        # An audit compares no ranking, and so needs no index.
        if not isinstance(event, Tracked) or not self._analyses.for_search:
            return
        title = event.changes.get("title")
        if title and (event.kind, event.id, title) not in self._seen:
            self._waiting.append(Title(entry.position, event.kind, event.id, title))
            self._seen.add((event.kind, event.id, title))

    def publish(self) -> None:
        if not self._waiting:
            return
        new, self._waiting = self._waiting, []
        for title in new:
            self._index.corpus.add(_document(title), None, None)
        self._index.publish()
        self._take(new)

    def _take(self, titles: list[Title]) -> None:
        self._titles += titles
        self._positions.extend([title.position for title in titles])
        self.by_position.update((title.position, title) for title in titles)
        self._freeze()

    def _freeze(self) -> None:
        self.published = Published(self._index.frozen(), self._titles, self._positions.values)

    def up_to(self, known: int) -> list[Title]:
        return [title for title in self._titles if title and title.position <= known]

    def missing_vectors(self) -> list[int]:
        """The positions of the titles that have none loaded."""
        published = self.published
        return list(published.positions[published.searchable.missing_vectors()].tolist())

    def load_vectors(self, vectors: Iterable[tuple[int, bytes]]) -> None:
        positions = self._positions.values
        missing = {int(positions[doc]): doc for doc in self._index.missing_vectors()}
        self._index.load_vectors((missing.pop(at), blob) for at, blob in vectors if at in missing)

    def clear_vectors(self) -> None:
        self._index.clear_vectors()
        self._freeze()

    def forget(self, erased: Erased) -> None:
        gone = [self.by_position.pop(at) for at in erased.entries if at in self.by_position]
        if not gone:
            return
        docs = np.isin(self._positions.values, [each.position for each in gone]).nonzero()[0]
        self._index.remove(docs.tolist())
        self._positions.values[docs] = 0
        for doc in docs:
            self._titles[doc] = None
        self._seen.difference_update(title[1:] for title in gone)

    def save(self) -> Iterator[bytes]:
        yield msgpack.encode([title for title in self._titles if title])
        yield self._index.dump()

    def load(self, parts: Iterator[bytes]) -> None:
        titles = msgpack.decode(next(parts), type=list[Title])
        self._index = SearchIndex.load(next(parts))
        self._seen.update(title[1:] for title in titles)
        self._take(titles)

    def size(self) -> int:
        return self._index.size() + 400 * len(self._titles)


def _document(title: Title) -> Document:
    document = read_document(Parse(title.text), _ANY_DAY, "user")
    if title.kind == "decision":
        # People ask what was decided, and no stemmer joins that word to "decision".
        document.passages[0].parts.append(("decide", False))
    document.dates.clear()
    return document
