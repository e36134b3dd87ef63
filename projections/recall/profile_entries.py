"""Which records belong in a profile, in what order, and why?"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mnemolog.domain.events import ENTRY_KINDS, EntryKind
from mnemolog.domain.language import spans
from mnemolog.domain.language.spans import Span
from mnemolog.domain.profile import weights
from mnemolog.domain.profile.sentences import Lead, leads, with_context
from mnemolog.domain.profile.wording import cues_in
from mnemolog.projections.queries.scope import Scope
from mnemolog.projections.state.index.arrays import Array
from mnemolog.projections.state.index.vectors import cosines
from mnemolog.projections.state.profile_parts import NO_CLAIM, terms_of
from mnemolog.projections.state.record import StoredRecord
from mnemolog.projections.state.view import View

# Scores every part that is in scope at once, to say which come first in a profile.


PRIORITY: dict[EntryKind, float] = {
    "pinned": 2.0,
    "safety": 0.3,
    "need": 0.2,
    "rule": 0.15,
    "reusable": 0.15,
    "preference": 0.1,
    "fact": 0.1,
}
"""On the scale of a cosine, so a preference that bears on the query passes a rule that does not."""

_PER_ODDS = 0.04
_SURE = 2.5
"""Odds beyond these add nothing. A fact counts as half of them."""
_PER_TERM = 0.15
_MOST_FOR_TERMS = 0.3
_QUERY_CHARACTERS = 2000
_CHANCE_BEARING = 0.2
_ODDS_PER_BEARING = 5
"""A doubtful sentence gains this for its bearing beyond chance, and may so become an entry."""


class ProfileQuestion(NamedTuple):
    """What a profile is asked for."""

    query: str
    vector: Array | None
    embedder: str | None
    """The embedder whose stored vectors are loaded, if any are."""


class ScoredPart(NamedTuple):
    """A sentence or a fact of a record, with the terms of its score."""

    position: int
    span: Span
    claim: int
    kind: EntryKind
    by_vector: float
    """What its vector added to the odds of its words."""
    why: dict[str, float]


class Ranking:
    """The parts that are likely enough, best first."""

    def __init__(self, scope: Scope, question: ProfileQuestion) -> None:
        rows, docs = _in_scope(scope)
        self._rows = rows
        self._meaning, self._by_vector = _by_vectors(scope, question, rows, docs)
        self._words = _by_terms(question.query, rows)
        odds = np.where(rows["claim"] == NO_CLAIM, rows["odds"] + self._by_vector, _SURE / 2)
        bearing = self._meaning + self._words
        lifted = odds + _ODDS_PER_BEARING * np.maximum(bearing - _CHANCE_BEARING, 0)
        self._wording = _PER_ODDS * np.minimum(odds, _SURE)
        priority = np.array([PRIORITY[kind] for kind in ENTRY_KINDS])[rows["kind"]]
        scores = (priority + self._wording + bearing).round(6)
        self._likely = np.flatnonzero(lifted >= weights.LIKELY)
        # Of two that score the same, the later comes first.
        self._order = self._likely[np.argsort(scores[self._likely], kind="stable")[::-1]]
        self._positions = rows["position"][self._order]

    def positions(self) -> Iterator[int]:
        """Each record once, by its best part."""
        seen = set()
        for position in map(int, self._positions):
            if position not in seen:
                seen.add(position)
                yield position

    def parts_of(self, position: int) -> list[ScoredPart]:
        """One record's parts, best first."""
        return [self._part(index) for index in self._order[self._positions == position].tolist()]

    def _part(self, index: int) -> ScoredPart:
        _, position, _, start, end, claim, number, *_ = self._rows[index].tolist()
        kind = ENTRY_KINDS[number]
        why = {kind: PRIORITY[kind], "wording": float(self._wording[index])}
        for name, amounts in (("meaning", self._meaning), ("words", self._words)):
            if amounts[index]:
                why[name] = float(amounts[index])
        return ScoredPart(position, (start, end), claim, kind, float(self._by_vector[index]), why)


def _in_scope(scope: Scope) -> tuple[Array, Array]:
    """The rows that the read may see, and the document of each."""
    view = scope.view
    rows, orders = view.profile_parts.rows, view.documents["order"]
    docs = orders.searchsorted(rows["order"])
    known = np.flatnonzero(docs < len(scope.mask))
    seen = known[scope.mask[docs[known]]]
    return (rows, docs) if len(seen) == len(rows) else (rows[seen], docs[seen])


def _by_vectors(
    scope: Scope, question: ProfileQuestion, rows: Array, docs: Array
) -> tuple[Array, Array]:
    """Each row's cosine with the query, and what its vector says of its being an entry."""
    index = scope.view.documents.index
    meaning, by_vector = np.zeros((2, len(rows)))
    direction = index.vectors.direction(question.vector)
    probes = question.embedder == weights.PROBE_EMBEDDER and index.dimension == len(weights.PROBE)
    if direction is None and not probes:
        return meaning, by_vector
    places = index.corpus["first_passage"][docs] + rows["passage"]
    vectors, inverse = index.vectors.rows[places], index.vectors.inverse[places]
    if direction is not None:
        meaning[:] = np.maximum(cosines(vectors, inverse, direction), 0)
    if probes:
        probe = np.array(weights.PROBE)
        products = cosines(vectors, inverse, probe) * np.linalg.norm(probe) * rows["share"]
        by_vector[:] = products.clip(*weights.PROBE_RANGE)
    return meaning, by_vector


def _by_terms(query: str, rows: Array) -> Array:
    """What each row gains for the words and subjects that it shares with the query."""
    gains = np.zeros(len(rows))
    asked = terms_of(query[:_QUERY_CHARACTERS])
    if not asked:
        return gains
    terms = np.ascontiguousarray(rows["terms"])
    holders, columns = np.isin(terms, np.array(asked, terms.dtype)).nonzero()
    _, which, counts = np.unique(terms[holders, columns], return_inverse=True, return_counts=True)
    # A term that many rows have says less about each.
    np.add.at(gains, holders, _PER_TERM / counts[which] ** 0.25)
    capped: Array = np.minimum(gains, _MOST_FOR_TERMS)
    return capped


# Turns the ranked parts into entries: records that still hold, each with its reason.


SHOWN_WHOLE = 140
"""A text of up to this many characters is not cut down to its sentences."""
_LONGEST_EXCERPT = 400
_LONGEST_FOR_A_NEED = 1500
_DESCRIPTIONS: dict[EntryKind, str] = {
    "safety": "a safety need",
    "need": "a standing need",
    "rule": "a rule",
    "preference": "a lasting preference",
    "fact": "a fact",
}


class ProfileRecord(NamedTuple):
    """A record that belongs in the profile, with the text that it may still hand out."""

    record: StoredRecord
    memory: str
    text: str
    kind: EntryKind
    parts: list[ScoredPart]
    """Those that still hold, best first. A pinned record may have none."""

    @property
    def why(self) -> dict[str, float]:
        terms = dict(self.parts[0].why) if self.parts else {}
        return {"pinned": PRIORITY["pinned"], **terms} if self.kind == "pinned" else terms


def pinned(scope: Scope, ranking: Ranking) -> list[ProfileRecord]:
    """Every pinned memory in scope, whatever its source. The best come first, then the latest."""
    view = scope.view
    found: dict[str, ProfileRecord] = {}
    for origin in view.pin_changes:
        first = view.find_record(origin)
        if first and view.is_pinned(first):
            record = view.successor(first) or first
            if scope.allows(record) and (text := view.serves(record)):
                parts = _holding(view, record, ranking)
                memory = view.memory_of(record)
                found[memory] = ProfileRecord(record, memory, text, "pinned", parts)
    return sorted(found.values(), key=lambda each: (-sum(each.why.values()), -each.record.origin))


def unpinned(scope: Scope, ranking: Ranking) -> Iterator[ProfileRecord]:
    """The records with a part that still holds, best first."""
    view = scope.view
    for position in ranking.positions():
        record = view.record(position)
        if (text := view.serves(record)) and (parts := _holding(view, record, ranking)):
            yield ProfileRecord(record, view.memory_of(record), text, parts[0].kind, parts)


def _holding(view: View, record: StoredRecord, ranking: Ranking) -> list[ScoredPart]:
    return [part for part in ranking.parts_of(record.position) if _holds(view, record, part)]


def _holds(view: View, record: StoredRecord, part: ScoredPart) -> bool:
    claims = view.claims(record)
    if part.claim != NO_CLAIM:
        own = [claim for claim in claims if claim.number == part.claim]
        return bool(own) and own[0].trusted and view.verdict(own[0]).kind == "holds"
    lapsed = []
    for claim in claims:
        if spans.overlap(claim.statement.span, part.span) and view.verdict(claim).kind != "holds":
            lapsed.append((claim.statement.span, " " * len(range(*claim.statement.span))))
    for update in view.updates(record):
        for place in update.spans:
            if spans.overlap(place, part.span):
                clause = spans.clause_around(record.text, place)
                lapsed.append((clause, " " * len(range(*clause))))
    if not lapsed:
        # A link, or a correction that was erased, may have taken some of its words.
        return record.text[slice(*part.span)] in (view.text(record) or "")
    # "I live in Leeds and I'm coeliac" is still an entry after a move.
    rest = spans.substitute(record.text, lapsed)[slice(*part.span)]
    return any(lead.odds >= weights.LIKELY for lead in leads(rest))


def excerpts(found: ProfileRecord) -> list[Span]:
    """The spans of its text to show, the fullest first and the barest last."""
    text = found.text
    whole = (0, len(text))
    # What is said beside a fact is mostly that day's business.
    if not found.parts or (len(text) <= SHOWN_WHOLE and found.kind != "fact"):
        return [whole]
    placed = [(part, span) for part in found.parts if (span := _place(found, part))]
    if not placed:
        return [whole]
    barest = placed[0][1]
    start, end = with_context(text, barest)
    for part, span in placed[1:]:
        first, last = with_context(text, span)
        longest = _LONGEST_EXCERPT if part.kind in ("preference", "fact") else _LONGEST_FOR_A_NEED
        if max(end, last) - min(start, first) <= longest:
            start, end = min(start, first), max(end, last)
    options = [whole] if found.kind == "pinned" else []
    return list(
        dict.fromkeys([*options, (start, end), with_context(text, barest, neighbours=False)])
    )


def _place(found: ProfileRecord, part: ScoredPart) -> Span | None:
    """Where a part stands in the text, in which replaced values have been blanked."""
    if found.text == found.record.text:
        return part.span
    words = found.record.text[slice(*part.span)]
    start = found.text.find(words)
    return None if start < 0 else (start, start + len(words))


def reason(view: View, found: ProfileRecord) -> str:
    """Why it is in the profile. For a sentence, the terms add up to its log-odds."""
    if found.kind == "pinned":
        return "it is pinned"
    part = found.parts[0]
    if part.claim != NO_CLAIM:
        [stated] = [c.statement for c in view.claims(found.record) if c.number == part.claim]
        attribute = (stated.negated and stated.negated_attribute) or stated.attribute
        return f"{_DESCRIPTIONS[part.kind]} that holds: {stated.subject}, {attribute}"
    terms = Lead(*part.span, tuple(cues_in(found.record.text[slice(*part.span)]))).terms
    if part.by_vector:
        terms["its meaning"] = part.by_vector
    ordered = sorted(terms.items(), key=lambda term: -term[1])
    listed = ", ".join(f"{name} {amount:+.1f}" for name, amount in ordered if round(amount, 1))
    return f"it reads as {_DESCRIPTIONS[part.kind]} ({listed})"
