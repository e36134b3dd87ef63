"""Which words belong to one memory alone?"""

from array import array
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from mnemolog.domain.events import Corrected, Entry, Observed, Remembered
from mnemolog.domain.language.words import content_words
from mnemolog.domain.record import StoredRecord
from mnemolog.projections.state.analyses import Analyses, Analysis
from mnemolog.projections.state.projection import (
    Erased,
    Groups,
    packed,
    remove_positions,
    unpacked,
)
from mnemolog.projections.state.records import Records, TextProjection


class Sharing(Struct, frozen=True, gc=False):
    """The first record to use a word, and the first of another memory to use it too."""

    first: StoredRecord
    second: StoredRecord


class Novelty(TextProjection):
    """An expired record shares no word, so that sweeping it away changes nothing."""

    topics = (Remembered.topic, Observed.topic, Corrected.topic)
    version = 1

    def __init__(self, records: Records, analyses: Analyses) -> None:
        super().__init__(records, analyses)
        self._users: dict[str, array[int]] = {}
        self._uses = 0
        self.shared: dict[str, Sharing] = {}
        """Among all records, expired or not."""

    def shared_among(self, word: str, counts: Callable[[StoredRecord], bool]) -> Sharing | None:
        """As `shared`, as if only the records that count were there."""
        sharing = self.shared.get(word)
        if sharing and counts(sharing.first) and counts(sharing.second):
            return sharing
        return _first_sharing(filter(counts, self._users_of(word)))

    def _users_of(self, word: str) -> Iterator[StoredRecord]:
        return map(self._records.__getitem__, self._users.get(word, ()))

    def add(self, entry: Entry, record: StoredRecord, analysis: Analysis) -> None:
        words = analysis.words.split()
        self._uses += len(words)
        for word in words:
            users = self._users.get(word)
            if users is None:
                self._users[word] = array("q", [record.position])
                continue
            users.append(record.position)
            if word not in self.shared:
                first = self._records[users[0]]
                if _are_apart(first, record):
                    self.shared[word] = Sharing(first, record)

    def forget(self, erased: Erased) -> None:
        gone: Groups[str, int] = Groups()
        for record in erased.records.values():
            for word in set(content_words(record.text)) if record.kind != "insight" else ():
                gone.add(word, record.position)
        for word, positions in gone.items():
            self._uses -= len(positions)
            remove_positions(self._users[word], positions)
            self._find_sharing(word)
            if not self._users[word]:
                del self._users[word]

    def _find_sharing(self, word: str) -> None:
        self.shared.pop(word, None)
        if sharing := _first_sharing(self._users_of(word)):
            self.shared[word] = sharing

    def save(self) -> Iterator[bytes]:
        return packed((word, users.tobytes()) for word, users in self._users.items())

    def load(self, parts: Iterator[bytes]) -> None:
        for word, users in unpacked(parts, tuple[str, bytes]):
            self._users[word] = array("q", users)
            self._uses += len(self._users[word])
            self._find_sharing(word)

    def size(self) -> int:
        return 300 * len(self._users) + 8 * self._uses


def _are_apart(one: StoredRecord, other: StoredRecord) -> bool:
    """Neither twins, nor versions of one record."""
    return one.memory != other.memory and one.origin != other.origin


def _first_sharing(users: Iterable[StoredRecord]) -> Sharing | None:
    first = None
    for record in users:
        if first is None:
            first = record
        elif _are_apart(first, record):
            return Sharing(first, record)
    return None
