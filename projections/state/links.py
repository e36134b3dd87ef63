"""What has been said about how one record bears on another?

An `updates` link leads to its record's latest version, and a chain of them is followed to its end.
Records that `restates` links join, in any direction, are one memory. An `unrelated` link overrules
an earlier one between the two. Once erased, a `restates` link joins nothing, while the others stay
in force, so that no old value comes back.
"""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from mnemolog.domain.events import Entry, Linked, Relation
from mnemolog.domain.fields import TRUSTED, Source
from mnemolog.domain.language.spans import Span
from mnemolog.projections.state.projection import Groups, RowProjection


class StoredLink(NamedTuple):
    """A `Linked` event, whose docstrings describe the fields. Its records may be gone."""

    position: int
    record: int
    relation: Relation
    target: int
    origins: tuple[int, int]
    spans: tuple[Span, ...]
    twins: tuple[tuple[int, tuple[Span, ...]], ...]
    said_at: datetime | None
    at: datetime
    source: Source
    model: str | None
    quote: str | None
    actor: str | None
    reason: str | None
    erased: bool

    @property
    def trusted(self) -> bool:
        return self.source in TRUSTED


class Update(NamedTuple):
    """What an `updates` link takes out of one record. With no spans, it takes all."""

    link: StoredLink
    spans: tuple[Span, ...]


class Links(RowProjection[StoredLink]):
    """Whether a link stands depends on the cut, so that is for `Linkage` to judge."""

    topics = (Linked.topic,)
    version = 1
    row_type = StoredLink

    def read(self, entry: Entry) -> StoredLink | None:
        event = entry.event
        if not isinstance(event, Linked):
            return None
        fields = {**vars(event), "position": entry.position, "at": entry.at, "erased": entry.erased}
        return StoredLink._make(fields[name] for name in StoredLink._fields)

    def clear(self) -> None:
        self.by_origin: Groups[int, StoredLink] = Groups()
        """For each first version, the links that have a version of it at either end."""
        self.by_model: Groups[str, StoredLink] = Groups()
        self.updates: Groups[int, Update] = Groups()
        """For each record, the updates that name it or a twin of it."""
        self.restated: set[int] = set()
        """The first versions at either end of a `restates` link."""

    def add(self, position: int, row: StoredLink) -> None:
        for origin in row.origins:
            self.by_origin.add(origin, row)
        if row.model:
            self.by_model.add(row.model, row)
        if row.relation == "restates" and not row.erased:
            self.restated.update(row.origins)
        if row.relation == "updates":
            for record, spans in [(row.target, row.spans), *row.twins]:
                self.updates.add(record, Update(row, spans))


# Which memories do restatements make one?


class Edge(NamedTuple):
    """A `restates` link, with the memories of its record and of its target."""

    link: StoredLink
    memories: tuple[str, str]


class Joined(NamedTuple):
    """Memories that count as one. It has the id of the first, whose linked record is the oldest."""

    memories: tuple[str, ...]
    links: tuple[int, ...]


def join(
    edges: Sequence[Edge], trusted: Collection[str], apart: Sequence[tuple[str, str]]
) -> dict[str, Joined]:
    """For each memory at an end of an edge, what it is part of.

    Trusted links are taken first, and a person's before a model's. By no chain may an untrusted
    link reach a `trusted` memory, or a model's link join a pair that is to stay `apart`.
    """
    sets = {memory: {memory} for edge in edges for memory in edge.memories}
    standing = []
    for edge in sorted(edges, key=_precedence):
        one, other = sorted((sets[memory] for memory in edge.memories), key=len)
        if not edge.link.trusted and not (one.isdisjoint(trusted) and other.isdisjoint(trusted)):
            continue
        if one is not other:
            if edge.link.model and _must_stay_apart(one, other, apart):
                continue
            other.update(one)
            sets.update(dict.fromkeys(one, other))
        standing.append(edge)
    return _as_joined(sets, standing)


def _precedence(edge: Edge) -> tuple[bool, bool, int]:
    return not edge.link.trusted, edge.link.model is not None, edge.link.position


def _must_stay_apart(one: set[str], other: set[str], apart: Sequence[tuple[str, str]]) -> bool:
    return any(not one.isdisjoint(pair) and not other.isdisjoint(pair) for pair in apart)


def _as_joined(sets: dict[str, set[str]], standing: Sequence[Edge]) -> dict[str, Joined]:
    edges_of: dict[int, list[Edge]] = {}
    for edge in standing:
        edges_of.setdefault(id(sets[edge.memories[0]]), []).append(edge)
    found = {memory: Joined((memory,), ()) for memory in sets}
    for edges in edges_of.values():
        ends = [end for edge in edges for end in zip(edge.link.origins, edge.memories, strict=True)]
        oldest_first = tuple(dict.fromkeys(memory for _, memory in sorted(ends)))
        links = tuple(sorted(edge.link.position for edge in edges))
        found.update(dict.fromkeys(oldest_first, Joined(oldest_first, links)))
    return found
