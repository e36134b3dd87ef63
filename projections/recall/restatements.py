"""The likely restatements in a whole space."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from mnemolog.domain.change import model
from mnemolog.domain.change.exchange import ServedTurn, unit
from mnemolog.domain.memory.likeness import (
    FITTED,
    WORTH_SUGGESTING,
    Closeness,
    Statements,
    Weights,
)
from mnemolog.domain.results.links import Suggestion
from mnemolog.projections.queries.link_listing import is_settled
from mnemolog.projections.recall.conversation import Conversation
from mnemolog.projections.state.index.arrays import Array
from mnemolog.projections.state.index.vectors import cosines
from mnemolog.projections.state.record import StoredRecord
from mnemolog.projections.state.view import View

# Which much older records are worth comparing with a statement?
#
# It asks only the search index, so no text is read for the many that are not.


_NEAREST = 2


def nearest_before(conversation: Conversation, turn: ServedTurn, end: int) -> list[int]:
    """Of the documents before `end` by the turn's speaker, the nearest in meaning or in words."""
    documents = conversation.view.documents
    actors, memories = documents.index.corpus["actor"], documents["memory"]
    is_open = conversation.scope.mask[:end] & (actors[:end] == actors[turn.doc])
    docs = (is_open & (memories[:end] != memories[turn.doc])).nonzero()[0]
    nearness = _nearness(conversation, turn, docs)
    best = np.argsort(-nearness, kind="stable")[:_NEAREST]
    found: list[int] = docs[best[nearness[best] > 0]].tolist()
    return found


def _nearness(conversation: Conversation, turn: ServedTurn, docs: Array) -> Array:
    index = conversation.view.documents.index
    if turn.vectors is not None and len(docs):
        rows = index.corpus["first_passage"].take(docs)
        direction = unit(turn.vectors.sum(axis=0))
        return cosines(index.vectors.rows[rows], index.vectors.inverse[rows], direction)
    return conversation.shared_rarity(sorted(turn.text.whole.terms)).take(docs)


MOST_COMPARED = 1000
"""In a larger space, only this many of the latest statements are looked at."""
_CANDIDATES = 5
"""How many earlier statements each is compared with."""
_NEIGHBOURS = 2
_LONGEST = 600
"""A longer text says too many things to be one memory with another."""
_ENOUGH_TO_CALIBRATE = 24
_USUAL_COSINE, _USUAL_SPREAD = 0.12, 0.12
"""Of the default embedder, between one person's statements."""


class RestatementPair(NamedTuple):
    """Two records that are worth judging."""

    earlier: StoredRecord
    later: StoredRecord
    statements: Statements


def suggested_restatements(
    conversation: Conversation,
    embedder: str | None,
    weights: Weights = FITTED,
    batch: slice | None = None,
) -> list[Suggestion]:
    """The likeliest first. None would join two records that those before it have joined."""
    view = conversation.view
    judged = []
    for pair in candidates(conversation, embedder, batch):
        if (likeness := weights.judge(pair.statements)).score >= WORTH_SUGGESTING:
            judged.append((likeness, pair))
    judged.sort(key=lambda pair: -pair[0].score)
    together: dict[str, set[str]] = {}
    found = []
    for (score, why), (earlier, later, _) in judged:
        one, other = (together.setdefault(id, {id}) for id in map(view.memory_of, (earlier, later)))
        if one is not other and not is_settled(view, later, earlier):
            one.update(other)
            together.update(dict.fromkeys(other, one))
            id, target = view.id(later.position), view.id(earlier.position)
            found.append(
                Suggestion(id=id, relation="restates", target=target, score=score, why=why)
            )
    return found


def candidates(
    conversation: Conversation, embedder: str | None, batch: slice | None = None
) -> Iterator[RestatementPair]:
    """Each statement beside the nearest earlier ones of its speaker.

    A `batch` picks records, counted from the latest. Their partners may be anywhere before them.
    """
    latest_first = conversation.scope.mask.nonzero()[0][::-1]
    turns = _statements(conversation, latest_first[batch or slice(None)].tolist())
    own = {turn.doc for turn in turns}
    if batch and turns:
        end = int(latest_first[batch][-1])
        older = {doc for turn in turns for doc in nearest_before(conversation, turn, end)}
        turns += _statements(conversation, sorted(older, reverse=True))
    turns.sort(key=lambda turn: (conversation.record(turn.doc).said_at, turn.doc))
    records = [conversation.record(turn.doc) for turn in turns]
    cosines = _cosines(turns, embedder)
    nearness = _shared_rarity(conversation, turns) if cosines is None else cosines
    rarity = cache(conversation.rarity)
    best = nearness.max(axis=1, initial=0).tolist()
    speakers: dict[tuple[str, bool], list[int]] = {}
    for later, record in enumerate(records):
        before = speakers.setdefault((record.voice, record.trusted), [])
        for place in np.argsort(-nearness[later, before], kind="stable")[:_CANDIDATES].tolist():
            earlier = before[place]
            is_own = turns[later].doc in own or turns[earlier].doc in own
            if is_own and nearness[later, earlier] > 0:
                statements = Statements(
                    turns[earlier].text,
                    turns[later].text,
                    lambda terms: rarity(frozenset(terms)),
                    record.session is not None and record.session == records[earlier].session,
                    None if cosines is None else _closeness(cosines, best, earlier, later),
                )
                yield RestatementPair(records[earlier], record, statements)
        before.append(later)


def _statements(conversation: Conversation, latest_first: list[int]) -> list[ServedTurn]:
    """The last turn of each wording, less replies and what was replaced."""
    turns: dict[str, ServedTurn] = {}
    for doc in latest_first:
        record = conversation.record(doc)
        if record.memory in turns or not _may_be_restated(conversation.view, record):
            continue
        exchange = conversation.exchange(doc)
        if exchange and exchange.docs[0] == doc and exchange.turn.text.whole.terms:
            turns[record.memory] = exchange.turn
        if len(turns) == MOST_COMPARED:
            break
    return list(turns.values())


def _may_be_restated(view: View, record: StoredRecord) -> bool:
    if record.traits.junk or len(record.text) > _LONGEST:
        return False
    return view.serves(record) == record.text and not view.disputed(record)


def _cosines(turns: list[ServedTurn], embedder: str | None) -> Array | None:
    """Of every pair, with 0 on the diagonal. Another embedder's are put on the default's scale."""
    vectors = [unit(turn.vectors.sum(axis=0)) for turn in turns if turn.vectors is not None]
    if len(vectors) < max(len(turns), 2):
        return None
    matrix = np.stack(vectors).astype(np.float64)
    cosines: Array = matrix @ matrix.T
    if not model.FITTED.reads(embedder, matrix.shape[1]):
        pairs = cosines[np.triu_indices(len(turns), 1)]
        if len(turns) < _ENOUGH_TO_CALIBRATE or not pairs.std():
            return None
        cosines = np.clip(
            (cosines - pairs.mean()) / pairs.std() * _USUAL_SPREAD + _USUAL_COSINE, -1, 1
        )
    np.fill_diagonal(cosines, 0)
    return cosines


def _closeness(cosines: Array, best: list[float], one: int, other: int) -> Closeness:
    """`best` holds the highest cosine of each row."""
    cosine = float(cosines[one, other])
    to_both = np.partition(np.minimum(cosines[one], cosines[other]), -_NEIGHBOURS)[-_NEIGHBOURS:]
    below_the_best = (best[one] + best[other]) / 2 - cosine
    return Closeness(cosine, below_the_best, max(float(to_both.sum()) / _NEIGHBOURS, 0))


def _shared_rarity(conversation: Conversation, turns: list[ServedTurn]) -> Array:
    """For every pair, how rare the terms are that both have."""
    users: dict[str, list[int]] = {}
    for place, turn in enumerate(turns):
        for term in sorted(turn.text.whole.terms):
            users.setdefault(term, []).append(place)
    shared = np.zeros((len(turns), len(turns)))
    for term, places in users.items():
        if len(places) > 1:
            shared[np.ix_(places, places)] += conversation.rarity([term])
    return shared
