"""Finds the entries that a later statement probably changes."""

from collections.abc import Sequence

from mnemolog.projections.change.conversation import Conversation
from mnemolog.projections.change.detector import Detector, LikelyChange
from mnemolog.projections.profile.entries import ProfileRecord
from mnemolog.projections.records.record import StoredRecord
from mnemolog.projections.search.scope import Scope

AT_ONCE = 10
"""One scan of the vectors serves this many entries."""
_LONGEST_CHAIN = 12


class Changes:
    """Judges the candidates of one profile as they are asked about, a few at a time."""

    def __init__(self, scope: Scope, embedder: str | None) -> None:
        self._conversation = Conversation(scope, with_vectors=embedder is not None)
        self._embedder = embedder
        self._detectors: dict[int, Detector] = {}

    def of(self, entry: ProfileRecord, following: Sequence[ProfileRecord]) -> LikelyChange | None:
        """What makes `entry` out of date. Those `following` may be asked about next."""
        if any(part.kind == "safety" for part in entry.parts):
            return None  # It is far worse missing than out of date, so no guess ends it.
        return self._change(entry.record, following)

    def latest(self, change: LikelyChange) -> LikelyChange:
        """The last of a chain, in which each later statement is changed in its turn."""
        for _ in range(_LONGEST_CHAIN):
            if (further := self._change(change.later, ())) is None:
                break
            change = further
        return change

    def _change(
        self, record: StoredRecord, following: Sequence[ProfileRecord]
    ) -> LikelyChange | None:
        conversation = self._conversation
        doc = conversation.last_twin(record)
        exchange = None if doc is None else conversation.exchange(doc)
        if doc is None or exchange is None:
            return None
        if doc not in self._detectors:
            others = [conversation.last_twin(each.record) for each in following[: AT_ONCE - 1]]
            docs = [doc, *(other for other in others if other is not None)]
            detector = Detector(conversation, docs, self._embedder)
            self._detectors.update(dict.fromkeys(docs, detector))
        return self._detectors[doc].change(exchange)
