"""Turns the index's matches into candidates that say what holds now, one for each memory."""

from collections.abc import Iterator
from dataclasses import dataclass

from mnemolog.domain.facts.statement import Span
from mnemolog.domain.text.spans import clause_around
from mnemolog.domain.text.words import content_words
from mnemolog.projections.change.repeats import served
from mnemolog.projections.memories.evidence import group, in_order_of_wording
from mnemolog.projections.records.record import StoredRecord
from mnemolog.projections.search import Match
from mnemolog.projections.search.copies import CopyCounts
from mnemolog.projections.search.index.arrays import Array
from mnemolog.projections.search.ranking.crowds import Crowds
from mnemolog.projections.search.scope import Scope
from mnemolog.projections.search.text.words import stem
from mnemolog.projections.view import View
from mnemolog.projections.work.item_hits import Shown

_SPARE = 12
_WIDENING = 4
_TWINS_RANKED = 6
_ASIDE = 0.2
"""Taken off whichever was not asked about: a partly replaced record, or its new value."""


@dataclass(slots=True)
class Candidate:
    memory: str
    record: StoredRecord | None
    text: str
    span: Span
    why: dict[str, float]
    score: float
    relevance: float
    relevant: bool
    replaced: bool = False
    copies: int = 1
    item: Shown | None = None

    def add(self, term: str, amount: float) -> None:
        self.why[term] = self.why.get(term, 0) + amount
        self.score += amount


def from_records(
    scope: Scope,
    query: str,
    vector: Array | None,
    wanted: int,
    *,
    history: bool,
    copies: CopyCounts | None = None,
) -> list[Candidate]:
    """Stale records can fill the top of a ranking, so it widens until it is enough."""
    view, documents = scope.view, scope.view.documents
    limit = 2 * wanted + _SPARE
    crowds = (
        Crowds(documents["memory"], _TWINS_RANKED),
        Crowds(documents["attribute"], wanted + _SPARE // 2),
    )
    while True:
        matches = documents.index.rank(
            query,
            vector=vector,
            visible=scope.mask,
            now=view.now,
            zone=view.policy.tzinfo,
            limit=limit,
            crowds=crowds,
        )
        found: dict[tuple[str, bool], Candidate] = {}
        for match in matches:
            record = view.state.records[documents.positions[match.doc]]
            for candidate in _standing_for(scope, record, match, query, history):
                key = (candidate.memory, candidate.replaced)
                if copies and candidate.record and (counted := copies.of(candidate.record)):
                    key, candidate.copies = (counted[0], candidate.replaced), counted[1]
                if key not in found or found[key].score < candidate.score:
                    found[key] = candidate
        if len(found) >= wanted + _SPARE // 2 or len(matches) < limit:
            return sorted(found.values(), key=lambda candidate: -candidate.score)
        limit *= _WIDENING


def _standing_for(
    scope: Scope, record: StoredRecord, match: Match, query: str, history: bool
) -> Iterator[Candidate]:
    """A match on an old value finds the value that took its place."""
    view = scope.view
    text = served(view, record)
    if text and not record.trusted and (trusted := _trusted_wording(scope, record)):
        yield _passed(view, trusted, match, "restates a match", match.score)
        return
    if text == record.text:
        yield _candidate(view, record, text, match)
        return
    if view.status(record) not in ("live", "corrected"):
        return
    wants_the_rest = text is not None and _asks_about_the_rest(view, record, query)
    if text:
        rest = _candidate(view, record, text, match)
        if not wants_the_rest:
            rest.add("partly replaced", -match.score * _ASIDE)
        yield rest
    if history:
        earlier = _candidate(view, record, record.text, match)
        earlier.replaced = True
        yield earlier
    score = match.score * (1 - _ASIDE * wants_the_rest)
    for later in heirs(view, record):
        if scope.allows(later) and view.serves(later):
            yield _passed(view, later, match, "replaces a match", score)


def _trusted_wording(scope: Scope, record: StoredRecord) -> StoredRecord | None:
    """Untrusted words are not handed out under the confidence that trusted ones have earned."""
    view = scope.view
    if len(view.joined(record.memory)) == 1 or not (found := group(view, record.memory)):
        return None
    for other in in_order_of_wording(view, found.records):
        if other.trusted and scope.allows(other) and view.text(other):
            return other
    return None


def _passed(view: View, record: StoredRecord, match: Match, term: str, score: float) -> Candidate:
    """A candidate for a record that takes the place of the one that matched."""
    text = view.text(record) or ""
    passed = match._replace(span=(0, len(text)), score=score, why={term: score})
    return _candidate(view, record, text, passed)


def _asks_about_the_rest(view: View, record: StoredRecord, query: str) -> bool:
    """Whether the query has a word that the record holds only outside its replaced statements."""
    parts = [claim.statement.span for claim in view.stale(record) if claim.mentions]
    for update in view.updates(record):
        parts += [clause_around(record.text, span) for span in update.spans]
    replaced = " ".join(record.text[start:end] for start, end in parts)
    own, gone, asked = (
        {*map(stem, content_words(part))} for part in (record.text, replaced, query)
    )
    return bool(asked & (own - gone))


def heirs(view: View, record: StoredRecord) -> Iterator[StoredRecord]:
    """What took its place and, where a link is involved, what took the place of that in turn."""
    seen, waiting = {record.position}, [record]
    while waiting:
        earlier = waiting.pop()
        linked = _heirs_by_link(view, earlier)
        for heir in [*_heirs_by_rule(view, earlier), *linked]:
            if heir.position not in seen:
                seen.add(heir.position)
                yield heir
                if view.updates(heir) or (heir in linked and view.serves(heir) is None):
                    waiting.append(heir)


def _heirs_by_rule(view: View, record: StoredRecord) -> Iterator[StoredRecord]:
    if successor := view.successor(record):
        yield successor
        return
    of_restatements = view.links.replaced_claims(record) if view.state.links.restated else []
    for claim in [*view.stale(record), *of_restatements]:
        if heir := view.holding(claim.slot):
            yield view.state.records[heir.record]


def _heirs_by_link(view: View, record: StoredRecord) -> list[StoredRecord]:
    """Those that update it or, where nothing holds now, the last value that replaced its own."""
    if not view.state.links.updates or view.successor(record):
        return []
    found = view.links.heirs(record)
    for claim in view.stale(record):
        if not view.holding(claim.slot):
            rivals = filter(view.takes_part, view.state.claims.by_slot[claim.slot])
            last = max(rivals, key=view.order, default=claim)
            if last.record != record.position:
                found += view.links.heirs(view.state.records[last.record])
    return found


def _candidate(view: View, record: StoredRecord, text: str, match: Match) -> Candidate:
    span = match.span if text == record.text else (0, len(text))
    return Candidate(
        view.memory_of(record),
        record,
        text,
        span,
        dict(match.why),
        match.score,
        match.relevance,
        match.relevant,
    )
