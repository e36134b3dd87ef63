"""Finds the documents that answer a query, by their words, meaning and place in a conversation."""

from mnemolog.projections.search.index import SearchIndex
from mnemolog.projections.search.match import Match
from mnemolog.projections.search.splitting import passages
from mnemolog.projections.search.vectors import pack_vectors, packed_dimension
from mnemolog.projections.search.window import best_window

__all__ = ["Match", "SearchIndex", "best_window", "pack_vectors", "packed_dimension", "passages"]
