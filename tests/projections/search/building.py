"""Builds small indexes and asks them questions."""

import zlib
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from itertools import islice
from types import SimpleNamespace
from typing import Any

import numpy as np

from mnemolog.api.application.embedding import Embedding
from mnemolog.api.application.queries.searches import embedded_parts
from mnemolog.domain.language.passages import passages
from mnemolog.projections.recall.ranking.matches import Match, rank
from mnemolog.projections.recall.ranking.query import in_first_person
from mnemolog.projections.recall.ranking.question import Part, Question, parts_of
from mnemolog.projections.recall.ranking.visible import VisibleCorpus
from mnemolog.projections.state.index.search_index import SearchIndex
from mnemolog.projections.state.index.vectors import pack_vectors

NOW = datetime(2024, 5, 15, 12, tzinfo=UTC)

Embed = Callable[[Sequence[str]], Any]
Record = str | dict[str, Any]


def bag_of_words(texts: Sequence[str]) -> Any:
    """A stand-in for a model: texts are near as far as they share words."""

    def vector(word: str) -> Any:
        return np.random.default_rng(zlib.crc32(word.encode())).normal(size=96)

    return np.array([sum(map(vector, text.lower().split()), np.zeros(96)) for text in texts])


def packed(text: str, embed: Embed = bag_of_words) -> bytes:
    return pack_vectors(embed([text[start:end] for start, end in passages(text)]))


def add(index: SearchIndex, record: Record, embed: Embed | None = None) -> int:
    fields = {"actor": None, "session": None, "at": NOW, "source": "user", "zone": UTC}
    fields |= {"text": record} if isinstance(record, str) else record
    doc = index.add(**fields)
    if embed:
        index.set_vectors(doc, packed(fields["text"], embed))
    return doc


def indexed(records: Sequence[Record], embed: Embed | None = None) -> SearchIndex:
    index = SearchIndex()
    for record in records:
        add(index, record, embed)
    return index


def dialogue(*turns: str, session: str = "chat", **fields: Any) -> list[Record]:
    """Turns written as "Speaker: text"."""
    parts = [turn.split(": ", 1) for turn in turns]
    return [{"actor": actor, "text": text, "session": session, **fields} for actor, text in parts]


def ask(
    index: SearchIndex, query: str, embed: Embed | None = None, limit: int = 30, **options: Any
) -> list[Match]:
    options = {"visible": np.ones(len(index), bool), "now": NOW, "zone": UTC} | options
    texts = parts_of(query, VisibleCorpus(index.corpus, options["visible"]))
    parts = [Part(text) for text in texts]
    if embed and query.strip():
        embedding = Embedding(SimpleNamespace(name="test", embed=embed))
        parts = embedded_parts(embedding, {text: text for text in texts})
    return list(islice(rank(index, Question(parts), **options), limit))


def wording_to_embed(index: SearchIndex, query: str, visible: Any) -> str:
    return in_first_person(query, VisibleCorpus(index.corpus, visible))


def docs(matches: list[Match]) -> list[int]:
    return [match.doc for match in matches]
