"""`search`, and the same reading for a recall."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from mnemolog.api.application import caches
from mnemolog.api.application.access import Access, Reading
from mnemolog.api.application.embedding import Embedding
from mnemolog.domain.events import Recalled
from mnemolog.domain.filters import Condition, conditions
from mnemolog.domain.language.questions import unrelated_samples
from mnemolog.domain.results.recalls import Hit, Hits
from mnemolog.projections.queries.scope import Scope
from mnemolog.projections.recall.candidates import unembedded_patterns
from mnemolog.projections.recall.hits import SearchRequest, find
from mnemolog.projections.recall.ranking.query import in_first_person
from mnemolog.projections.recall.ranking.question import Part, Question, parts_of
from mnemolog.projections.recall.ranking.visible import VisibleCorpus
from mnemolog.projections.state.view import View

_EMBEDDED_CHARACTERS = 4000


class Search(NamedTuple):
    """A scope that is ready to be searched for one query."""

    scope: Scope
    query: str
    question: Question
    pattern_vectors: Mapping[str, bytes]
    notices: list[str]
    embedder: str | None = None
    """The embedder whose stored vectors are loaded, if any are."""
    items: Sequence[Condition] | None = None
    """The filter for tracked items, or None to leave them out."""

    def hits(self, k: int, *, history: bool = False, for_prompt: bool = True) -> list[Hit]:
        if not self.query.strip():
            return []
        patterns, items = self.pattern_vectors, self.items
        return find(
            self.scope, SearchRequest(self.question, k, patterns, history, for_prompt, items)
        )


class _Wanted(NamedTuple):
    """The texts that a search needs vectors of."""

    parts: dict[str, str]
    """Each part of the query, with its wording for the embedder."""
    records: dict[int, str]
    patterns: list[str]


class _Made(NamedTuple):
    """The vectors that the embedder gave for them."""

    parts: list[Part]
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
        visible = VisibleCorpus(reading.view.documents.index.corpus, scope.mask)
        parts = parts_of(query, visible)
        question = Question([Part(text) for text in parts], {}, call.session, scope.filtered)
        # The profile reads vectors through an embedder's heads even when nothing is asked.
        needed = all_vectors or query.strip() or (call.profile and embedding.heads)
        if by_words or not (embedding.name and needed and reading.view.policy.use_vectors):
            yield Search(
                scope, query, question, {}, scope.notices, None, _items(reading.view, call)
            )
            return
        wanted = _wanted(access, reading, scope, visible, parts)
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
        failed = not made.parts and bool(query.strip())
        if failed or lacking:
            which = "This was" if failed else f"{lacking} record(s) were"
            notices.append(f"{which} searched by words alone. {embedding.error or ''}".strip())
        embedder, items = None if failed else embedding.name, _items(resumed.view, call)
        question = question._replace(parts=made.parts or question.parts, heads=embedding.heads)
        yield Search(scope, query, question, made.patterns, notices, embedder, items)


def _items(view: View, call: Recalled) -> Sequence[Condition] | None:
    if not view.titles.by_position:
        return None
    return conditions(call.where, lambda: view.policy.tzinfo)


def _scope(view: View, call: Recalled) -> Scope:
    return Scope(view, call.session, conditions(call.where, lambda: view.policy.tzinfo))


def _wanted(
    access: Access, reading: Reading, scope: Scope, visible: VisibleCorpus, parts: list[str]
) -> _Wanted:
    wordings = {
        text: in_first_person(text[:_EMBEDDED_CHARACTERS], visible)
        for text in parts
        if text.strip()
    }
    patterns = [] if scope.filtered else unembedded_patterns(reading.view)
    return _Wanted(wordings, caches.load_vectors(access.runtime, reading), patterns)


def _embed(access: Access, reading: Reading, wanted: _Wanted) -> _Made:
    head = reading.log.head
    embedding = access.runtime.embedding.of(head)
    if not wanted.parts:
        access.runtime.embedding.check(head, None, reading.view.policy)
        return _Made([], caches.embed_and_store(access.runtime, head, wanted.records), {})
    parts = embedded_parts(embedding, wanted.parts)
    if not parts or parts[0].vector is None:
        return _Made([], {}, {})
    access.runtime.embedding.check(head, len(parts[0].vector), reading.view.policy)
    records = caches.embed_and_store(access.runtime, head, wanted.records)
    packed = zip(wanted.patterns, embedding.pack(wanted.patterns), strict=True)
    return _Made(parts, records, {text: blob for text, blob in packed if blob})


def embedded_parts(embedding: Embedding, wordings: Mapping[str, str]) -> list[Part]:
    """The parts of a query with their vectors, or none if the embedder fails."""
    vectors = embedding.queries(list(wordings.values()))
    if vectors is None:
        return []
    return [
        Part(text, vector, embedding.mean_cosine(vector, unrelated_samples(text)))
        for text, vector in zip(wordings, vectors, strict=True)
    ]
