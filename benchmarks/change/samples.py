"""Puts labelled data through the detector's own search, and keeps each pair that it compares."""

from collections import defaultdict
from collections.abc import Iterator
from copy import copy
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np

from benchmarks.change.data import LabelledPair
from benchmarks.lives import Life
from benchmarks.stores import filled
from mnemolog import Embedder, MemoryStore, Space
from mnemolog.domain.change.exchange import Exchange, Vectors
from mnemolog.domain.change.pair import Pair, ruled_out
from mnemolog.projections.queries.scope import Scope
from mnemolog.projections.recall.conversation import Conversation
from mnemolog.projections.recall.detector import Detector
from mnemolog.projections.recall.ranking.matches import rank

_START = datetime(2025, 3, 1, tzinfo=UTC)
_HITS = 10
# What a sample counts for, beside one of a changed thing that was asked about.
_NOT_ASKED_ABOUT = 0.4
_STAYS_TRUE = 3.0
_ALONE_AND_NO_CHANGE = 2.0
"""Two statements alone leave little to go by, so a wrong mark there costs more."""


class Sample(NamedTuple):
    pair: Pair
    changes: bool
    weight: float


class Said(NamedTuple):
    """The labels of one exchange."""

    versions: dict[str, int]
    others: dict[str, str]
    """The kind of each label of something that does not change."""


class LoadedLife:
    """A whole life in a space. Masks give the part that had been said at each question."""

    def __init__(self, store: MemoryStore, name: str, life: Life, embedder: Embedder) -> None:
        self._life, self._embedder = life, embedder
        self._scope = _whole_scope(filled(store, name, life.turns))
        self._doc = {turn["ref"]: doc for doc, turn in enumerate(life.turns)}
        conversation = Conversation(self._scope, with_vectors=True)
        self.exchanges: dict[int, Exchange] = {}
        self._said: dict[int, Said] = defaultdict(lambda: Said({}, {}))
        for doc in self._doc.values():
            if exchange := conversation.exchange(doc):
                self.exchanges[exchange.docs[0]] = exchange
        for label in life.labels:
            if exchange := conversation.exchange(self._doc[label.ref]):
                versions, others = self._said[exchange.docs[0]]
                if label.kind == "change":
                    versions[label.name] = max(label.version, versions.get(label.name, 0))
                else:
                    others[label.name] = label.kind

    def probe_samples(self) -> Iterator[tuple[Vectors, list[bool]]]:
        """Each exchange's vector, and whether each of the probes holds of it."""
        seen = set[tuple[str, int]]()
        for doc, exchange in self.exchanges.items():
            versions, others = self._said[doc]
            announces = any(number > 1 for _, number in versions.items() - seen)
            seen.update(versions.items())
            lasts = not versions and bool({"keep", "same"} & set(others.values()))
            if exchange.vector is not None:
                yield exchange.vector, [bool(versions), announces, lasts]

    def asked_samples(self, weight: float, every: int = 1) -> Iterator[Sample]:
        """The pairs of each question's hits, and of each labelled turn in its own words."""
        for name, query, known, own in list(self._queries())[::every]:
            scope = _narrowed(self._scope, list(range(known)))
            vector = self._embedder.embed([query])[0]
            docs = [own] if own is not None else self._hits(scope, query, vector, name)
            conversation = Conversation(scope, with_vectors=True)
            detector = Detector(conversation, docs, self._embedder.name, query, vector)
            for earlier in dict.fromkeys(filter(None, map(conversation.exchange, docs))):
                said = self._said[earlier.docs[0]]
                share = 1.0 if name in said.versions else _NOT_ASKED_ABOUT
                if name in said.others:
                    share = _STAYS_TRUE
                for pair in _open(detector, earlier):
                    changes = self._changes(earlier.docs[0], pair.new.exchange.docs[0], name)
                    yield Sample(pair, changes, weight * share)

    def lone_samples(self, weight: float) -> Iterator[Sample]:
        """Each labelled exchange alone with its next change, and with the two nearest others."""
        for doc, earlier in self.exchanges.items():
            if not any(self._said[doc]) or earlier.vector is None:
                continue
            changes, others = [], []
            for later in self.exchanges.values():
                if later.docs[0] > doc and later.author.session != earlier.author.session:
                    is_change = self._changes(doc, later.docs[0], "")
                    (changes if is_change else others).append(later)
            others = [each for each in others if each.vector is not None]
            others.sort(key=lambda later: -float(later.vector @ earlier.vector))
            for later in changes[:1] + others[:2]:
                scope = _narrowed(self._scope, earlier.docs + later.docs)
                worth = weight if later in changes else weight * _ALONE_AND_NO_CHANGE
                yield from _alone(scope, doc, later in changes, worth, self._embedder.name)

    def _changes(self, earlier: int, later: int, name: str) -> bool:
        old, new = self._said[earlier].versions, self._said[later].versions
        return any(new.get(each, 0) > old[each] for each in ([name] if name in old else old))

    def _queries(self) -> Iterator[tuple[str, str, int, int | None]]:
        """A label's name, a query, how many turns are known, and the turn that it repeats."""
        life, ends = self._life, np.cumsum([len(each) for each in self._life.sessions]).tolist()
        for name, question in life.questions:
            firsts: dict[int, int] = {}
            for label in life.labels:
                if label.name == name and label.version > 1:
                    firsts.setdefault(label.version, self._doc[label.ref])
            times = {next(end for end in ends if end > doc) for doc in firsts.values()}
            for known in sorted({*times, ends[-1]}):
                yield name, question, known, None
        for label in life.labels:
            if self._doc[label.ref] in self.exchanges:
                yield label.name, label.text, ends[-1], self._doc[label.ref]

    def _hits(self, scope: Scope, query: str, vector: Vectors, name: str) -> list[int]:
        view = scope.view
        matches = rank(
            view.documents.index,
            query,
            vector=vector,
            visible=scope.mask,
            now=view.now,
            zone=UTC,
            limit=_HITS,
        )
        about = [doc for doc, said in self._said.items() if name in said.versions]
        docs = [match.doc for match in matches if match.relevant]
        return docs + [doc for doc in about if scope.mask[doc]]


def pair_samples(
    store: MemoryStore,
    pairs: list[LabelledPair],
    embedder: str,
    weights: dict[str, tuple[float, float]],
) -> Iterator[tuple[LabelledPair, Sample]]:
    """Each pair as if nothing else had been said."""
    records = []
    for pair in pairs:
        for month, text in enumerate((pair.first, pair.second)):
            at = _START + month * timedelta(days=30)
            records.append({"text": text, "actor": "kim", "session": f"s{month}", "at": at})
    whole = _whole_scope(filled(store, "pairs", records))
    for number, pair in enumerate(pairs):
        scope = _narrowed(whole, [2 * number, 2 * number + 1])
        weight = weights[pair.data_set][0 if pair.replaces else 1]
        for sample in _alone(scope, 2 * number, pair.replaces, weight, embedder):
            yield pair, sample


def _alone(scope: Scope, doc: int, changes: bool, weight: float, embedder: str) -> Iterator[Sample]:
    conversation = Conversation(scope, with_vectors=True)
    if earlier := conversation.exchange(doc):
        for pair in _open(Detector(conversation, [doc], embedder), earlier):
            yield Sample(pair, changes, weight)


def _open(detector: Detector, earlier: Exchange) -> list[Pair]:
    return [pair for pair in detector.pairs(earlier) if not ruled_out(pair)]


def _whole_scope(space: Space) -> Scope:
    """Without the extractor, so that the changes it is certain of are samples too."""
    space.configure(extract_facts=False)
    space.search("anything")  # This loads the vectors.
    with space._access.view() as view:
        return Scope(view, None, [])


def _narrowed(whole: Scope, docs: list[int]) -> Scope:
    scope = copy(whole)
    scope.mask = np.zeros(len(whole.mask), bool)
    scope.mask[docs] = True
    return scope
