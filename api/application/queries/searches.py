"""`search`, and the same reading for a recall."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from mnemolog.api.application import caches
from mnemolog.api.application.access import Access, Reading
from mnemolog.domain.events import Recalled
from mnemolog.domain.filters import Condition, conditions
from mnemolog.domain.profile.weights import PROBE_EMBEDDER
from mnemolog.domain.results.recalls import Hit, Hits
from mnemolog.projections.queries.scope import Scope
from mnemolog.projections.recall.candidates import unembedded_patterns
from mnemolog.projections.recall.hits import SearchRequest, find
from mnemolog.projections.recall.ranking.matches import wording_to_embed
from mnemolog.projections.state.index.arrays import Array
from mnemolog.projections.state.view import View

_EMBEDDED_CHARACTERS = 4000


class Search(NamedTuple):
    """A scope that is ready to be searched for one query."""

    scope: Scope
    query: str
    vector: Array | None
    pattern_vectors: Mapping[str, bytes]
    notices: list[str]
    embedder: str | None = None
    """The embedder whose stored vectors are loaded, if any are."""
    items: Sequence[Condition] | None = None
    """The filter for tracked items, or None to leave them out."""

    def hits(self, k: int, *, history: bool = False, for_prompt: bool = True) -> list[Hit]:
        if not self.query.strip():
            return []
        return find(
            self.scope,
            SearchRequest(
                self.query, k, self.vector, self.pattern_vectors, history, for_prompt, self.items
            ),
        )


class _Wanted(NamedTuple):
    """The texts that a search needs vectors of."""

    query: str
    records: dict[int, str]
    patterns: list[str]


class _Made(NamedTuple):
    """The vectors that the embedder gave for them."""

    query: Array | None
    records: dict[int, bytes]
    patterns: dict[str, bytes]


def search(access: Access, call: Recalled, *, history: bool) -> Hits:
    with searching(access, call, call.query) as ready:
        return Hits(ready.hits(call.k, history=history, for_prompt=False), ready.notices)


@contextmanager
def whole_space(access: Access) -> Iterator[Search]:
    """Every current record, with its vectors if the space uses any."""
    with searching(access, Recalled(), "", all_vectors=True) as ready:
        yield ready._replace(scope=ready.scope.for_the_owner())


@contextmanager
def searching(
    access: Access, call: Recalled, query: str, *, by_words: bool = False, all_vectors: bool = False
) -> Iterator[Search]:
    """The space is let go of while the embedder works, so a slow one holds nobody else up."""
    with access.read() as reading:
        embedding = access.runtime.embedding.of(reading.log.head)
        scope = _scope(reading.view, call)
        # The profile reads the default embedder's vectors even when nothing is asked.
        needed = all_vectors or query.strip() or (call.profile and embedding.name == PROBE_EMBEDDER)
        if by_words or not (embedding.name and needed and reading.view.policy.use_vectors):
            yield Search(scope, query, None, {}, scope.notices, None, _items(reading.view, call))
            return
        wanted = _wanted(access, reading, scope, query)
        move = caches.next_move(access.runtime, reading)
    if move and caches.make_move(access.runtime, move):
        with searching(access, call, query, all_vectors=all_vectors) as moved:
            yield moved
        return
    made = _embed(access, reading, wanted)
    with access.resume(reading) as resumed:
        if resumed is not reading:
            scope = _scope(resumed.view, call)
            caches.load_vectors(access.runtime, resumed)
        is_same_index = resumed.lease.replica.mark.generation == reading.log.head.generation
        if made.records and is_same_index and resumed.log.head.stream == reading.log.head.stream:
            caches.load_vectors(access.runtime, resumed, made.records)
        notices, lacking = scope.notices, len(wanted.records) - len(made.records)
        failed = made.query is None and bool(query.strip())
        if failed or lacking:
            which = "This was" if failed else f"{lacking} record(s) were"
            notices.append(f"{which} searched by words alone. {embedding.error or ''}".strip())
        embedder, items = None if failed else embedding.name, _items(resumed.view, call)
        yield Search(scope, query, made.query, made.patterns, notices, embedder, items)


def _items(view: View, call: Recalled) -> Sequence[Condition] | None:
    """A replay looks for items only if the recall found one, since 0.1 did not search them."""
    titles, is_replay = view.state.titles.by_position, call.now is not None
    if not titles or (is_replay and not any(target in titles for target in call.ranked)):
        return None
    return conditions(call.where, lambda: view.policy.tzinfo)


def _scope(view: View, call: Recalled) -> Scope:
    return Scope(view, call.session, conditions(call.where, lambda: view.policy.tzinfo))


def _wanted(access: Access, reading: Reading, scope: Scope, query: str) -> _Wanted:
    view = reading.view
    wording = wording_to_embed(
        view.documents.index, query[:_EMBEDDED_CHARACTERS], visible=scope.mask
    )
    patterns = [] if scope.filtered else unembedded_patterns(view)
    return _Wanted(wording, caches.load_vectors(access.runtime, reading), patterns)


def _embed(access: Access, reading: Reading, wanted: _Wanted) -> _Made:
    head = reading.log.head
    embedding = access.runtime.embedding.of(head)
    if not wanted.query.strip():
        access.runtime.embedding.check(head, None, reading.view.policy)
        return _Made(None, caches.embed_and_store(access.runtime, head, wanted.records), {})
    vector = embedding.query(wanted.query)
    if vector is None:
        return _Made(None, {}, {})
    access.runtime.embedding.check(head, len(vector), reading.view.policy)
    records = caches.embed_and_store(access.runtime, head, wanted.records)
    packed = zip(wanted.patterns, embedding.pack(wanted.patterns), strict=True)
    return _Made(vector, records, {text: blob for text, blob in packed if blob})
