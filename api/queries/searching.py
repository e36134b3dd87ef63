"""`search`, and the same reading for a recall."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from mnemolog.api import indexing
from mnemolog.api.access import Access
from mnemolog.domain.events import Recalled
from mnemolog.domain.filters import conditions
from mnemolog.domain.results.recalls import Hit, Hits
from mnemolog.projections.reads.candidates import Embed
from mnemolog.projections.reads.finding import Question, find
from mnemolog.projections.reads.scope import Scope
from mnemolog.projections.search.arrays import Array
from mnemolog.projections.view import View

_EMBEDDED_CHARACTERS = 4000


class Search(NamedTuple):
    """A scope that is ready to be searched for one query."""

    scope: Scope
    query: str
    vector: Array | None
    embed: Embed
    notices: list[str]

    def hits(self, k: int, *, history: bool = False) -> list[Hit]:
        if not self.query.strip():
            return []
        return find(self.scope, Question(self.query, k, self.vector, self.embed, history))


def search(access: Access, call: Recalled, *, history: bool) -> Hits:
    with searching(access, call, call.query) as ready:
        return Hits(ready.hits(call.k, history=history), ready.notices)


@contextmanager
def searching(
    access: Access, call: Recalled, query: str, *, by_words: bool = False
) -> Iterator[Search]:
    """The embedder is only called while no lock is held, so a slow one holds nobody up."""
    embedding = access.runtime.embedding
    wanted = bool(embedding.name and query.strip() and not by_words)
    vector = embedding.query(query[:_EMBEDDED_CHARACTERS]) if wanted else None

    def ready(view: View, missing: int = 0) -> Search:
        scope = Scope(view, call.session, conditions(call.where, lambda: view.policy.tzinfo))
        notices = scope.notices
        if wanted and view.policy.use_vectors and (vector is None or missing):
            which = f"{missing} record(s) were" if missing else "This was"
            notices.append(f"{which} searched by words alone. {embedding.error or ''}".strip())
        return Search(
            scope, query, vector if view.policy.use_vectors else None, embedding.pack, notices
        )

    with access.read() as reading:
        view, texts = reading.view, {}
        if vector is not None and view.policy.use_vectors:
            embedding.check(reading.log.head, len(vector), view.policy)
            texts = indexing.load_vectors(reading)
        if not texts:
            yield ready(view)
            return
    made = indexing.embed_and_store(access.runtime, view.state.stream, texts)
    with access.at(view.state.stream, view.cut).read() as reading:
        indexing.load_vectors(reading, made)
        # An erasure meanwhile leaves a new index, which lacks the stored vectors too.
        indexing.load_vectors(reading)
        yield ready(reading.view, len(texts) - len(made))
