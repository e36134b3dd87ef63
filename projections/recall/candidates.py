"""Turns matches among records, items and patterns into candidates that say what holds now."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC
from functools import partial
from itertools import compress, islice
from typing import NamedTuple

import numpy as np

from mnemolog.domain.filters import Condition
from mnemolog.domain.language.spans import Span, clause_around
from mnemolog.domain.language.terms import stem
from mnemolog.domain.language.words import content_words
from mnemolog.domain.record import StoredRecord
from mnemolog.projections.queries.evidence import group, in_order_of_wording, still_counted
from mnemolog.projections.queries.patterns import patterns
from mnemolog.projections.queries.scope import Scope
from mnemolog.projections.recall.item_hits import Shown, listed, passing, reads_as_an_order, shown
from mnemolog.projections.recall.ranking.matches import Match, rank
from mnemolog.projections.recall.ranking.question import Question
from mnemolog.projections.recall.ranking.shortlist import Crowds
from mnemolog.projections.recall.repeats import served
from mnemolog.projections.state.cut import END_OF_TIME
from mnemolog.projections.state.index.arrays import Array
from mnemolog.projections.state.index.search_index import SearchIndex
from mnemolog.projections.state.view import View

FEWEST_COPIES = 3


class CopyCounts:
    """How many copies each message has in one scope."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._counts: dict[str, int] = {}

    def of(self, record: StoredRecord) -> tuple[str, int] | None:
        """The key and the number of a record's copies, itself included, if they are enough."""
        key = self._scope.view.copies.keys.get(record.position)
        if not key:
            return None
        if key not in self._counts:
            self._counts[key] = self._count(key)
        return (key, self._counts[key]) if self._counts[key] >= FEWEST_COPIES else None

    def _count(self, key: str) -> int:
        view = self._scope.view
        known = [at for at in view.copies.positions[key] if view.cut.knows(at)]
        in_scope = self._scope.mask[view.documents.docs(known)].tolist()
        records = [view.record(at) for at, seen in zip(known, in_scope, strict=True) if seen]
        return sum(view.status(record) == "live" for record in records)


_FIRST_PAGE = 24
_MOST_IN_VAIN = 50
"""After this many irrelevant matches in a row, a prompt needs no more of them."""
_SPARE = 12
_VALUES_RANKED = 16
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
    scope: Scope, question: Question, wanted: int, *, history: bool, for_prompt: bool
) -> Iterator[list[Candidate]]:
    """Ever longer pages of candidates, best first. A page is the same however many are wanted."""
    view, documents = scope.view, scope.view.documents
    copies = CopyCounts(scope) if for_prompt and view.policy.collapse else None
    crowds = (
        Crowds(documents["memory"], _TWINS_RANKED, _TWINS_RANKED),
        Crowds(documents["attribute"], _VALUES_RANKED, max(_VALUES_RANKED, wanted + _TWINS_RANKED)),
    )
    query, size = question.parts[0].text, _FIRST_PAGE
    page: dict[tuple[str, bool], Candidate] = {}
    given: set[tuple[str, bool]] = set()
    in_vain = 0
    followed: dict[int, float] = {}
    for match in _ranked(view, documents.index, question, scope.mask, crowds):
        in_vain = 0 if match.relevant else in_vain + 1
        if for_prompt and given and in_vain:
            if in_vain > _MOST_IN_VAIN:
                break
            continue
        record = view.record(documents.positions[match.doc])
        for candidate in _standing_for(scope, record, match, query, history, followed):
            key = (candidate.memory, candidate.replaced)
            if copies and candidate.record and (counted := copies.of(candidate.record)):
                key, candidate.copies = (counted[0], candidate.replaced), counted[1]
            if key not in given and (key not in page or page[key].score < candidate.score):
                page[key] = candidate
        if len(page) >= size:
            yield sorted(page.values(), key=lambda candidate: -candidate.score)
            given.update(page)
            page, size = {}, size * 2
    yield sorted(page.values(), key=lambda candidate: -candidate.score)


def _ranked(
    view: View,
    index: SearchIndex,
    question: Question,
    visible: Array,
    crowds: Sequence[Crowds] = (),
) -> Iterator[Match]:
    zone = view.policy.tzinfo
    return rank(index, question, visible=visible, now=view.now, zone=zone, crowds=crowds)


def _standing_for(
    scope: Scope,
    record: StoredRecord,
    match: Match,
    query: str,
    history: bool,
    followed: dict[int, float],
) -> Iterator[Candidate]:
    """A match on an old value finds the value that took its place.

    `followed` has the best score that each record has passed on, so a chain is walked only once.
    """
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
    for later in heirs(view, record, partial(_passes_on_more, followed, score)):
        if scope.allows(later) and view.serves(later):
            yield _passed(view, later, match, "replaces a match", score)


def _passes_on_more(followed: dict[int, float], score: float, record: StoredRecord) -> bool:
    if followed.get(record.position, -math.inf) >= score:
        return False
    followed[record.position] = score
    return True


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


def heirs(
    view: View, record: StoredRecord, follows: Callable[[StoredRecord], bool] = bool
) -> Iterator[StoredRecord]:
    """What took its place and, where a link is involved, what took the place of that in turn."""
    seen, waiting = {record.position}, [record]
    while waiting:
        earlier = waiting.pop()
        if not follows(earlier):
            continue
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
    of_restatements = view.links.replaced_claims(record) if view.all_links.restated else []
    for claim in [*view.stale(record), *of_restatements]:
        if heir := view.holding(claim.slot):
            yield view.record(heir.record)


def _heirs_by_link(view: View, record: StoredRecord) -> list[StoredRecord]:
    """Those that update it or, where nothing holds now, the last value that replaced its own."""
    if not view.all_links.updates or view.successor(record):
        return []
    found = view.links.heirs(record)
    for claim in view.stale(record):
        if not view.holding(claim.slot):
            rivals = filter(view.takes_part, view.all_claims.by_slot[claim.slot])
            last = max(rivals, key=view.order, default=claim)
            if last.record != record.position:
                found += view.links.heirs(view.record(last.record))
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


# Finds tracked items by their titles.

_FILTERED_AMONG = 500
"""A filter is on an item's present state, so it is applied to this many of the best titles."""


def from_items(
    view: View, question: Question, conditions: Sequence[Condition], wanted: int
) -> list[Candidate]:
    """Only the relevant ones: a tracker has too many short titles for a weak match to mean much."""
    searchable, _, positions = view.titles.published
    matches = _ranked(view, searchable, question, (positions > 0) & (positions <= view.cut.known))
    most, found = wanted + (_FILTERED_AMONG if conditions else _SPARE), []
    for item in islice(listed(view, question.parts[0].text), most):
        span, why = (0, len(item.text)), {"status": 1.0}
        found.append(Candidate(item.id, None, item.text, span, why, 1.0, 1.0, True, item=item))
    for match in () if found else islice(matches, most):
        if match.relevant and (each := shown(view, int(positions[match.doc]))):
            span, why = (0, len(each.text)), dict(match.why)
            score, relevance = match.score, match.relevance
            is_apt = bool(conditions) or not reads_as_an_order(each.item, question.parts[0].text)
            found.append(Candidate(each.id, None, each.text, span, why, score, relevance, is_apt))
            found[-1].item = each
    items = [each.item.item for each in found if each.item]
    return list(compress(found, passing(view, items, conditions)))[:wanted]


# Patterns change with the calendar, so they have a small index of their own.


_MOST_EMBEDDED = 500


class _Indexed(NamedTuple):
    """The patterns' texts, the packed vectors that were at hand for them, and their index."""

    texts: list[str]
    vectors: dict[str, bytes]
    searchable: SearchIndex


def unembedded_patterns(view: View) -> list[str]:
    """The texts whose vectors `from_patterns` would like to be given."""
    texts, kept = _texts(view), _kept(view)
    if len(texts) > _MOST_EMBEDDED:
        return []
    return [text for text in texts if kept is None or text not in kept.vectors]


def from_patterns(
    view: View, question: Question, new_vectors: Mapping[str, bytes], wanted: int
) -> list[Candidate]:
    found = patterns(view)
    if not found:
        return []
    ids = list(found)
    stand = [still_counted(view, id, found[id].pattern) is not None for id in ids]
    matches = _ranked(view, _index(view, new_vectors), question, np.array(stand))
    candidates = []
    for match in islice(matches, wanted):
        text = found[ids[match.doc]].pattern.text
        why, span = dict(match.why), (0, len(text))
        candidates.append(
            Candidate(
                ids[match.doc], None, text, span, why, match.score, match.relevance, match.relevant
            )
        )
    return candidates


def _texts(view: View) -> list[str]:
    found = patterns(view).values()
    return [f"{each.pattern.text} {each.name.rule.replace('_', ' ')}" for each in found]


def _kept(view: View) -> _Indexed | None:
    kept: _Indexed | None = view.all_items.memo.get("pattern_index")
    return kept


def _index(view: View, new_vectors: Mapping[str, bytes]) -> SearchIndex:
    texts, kept = _texts(view), _kept(view)
    if kept and kept.texts == texts and not new_vectors:
        return kept.searchable
    at_hand = {**(kept.vectors if kept else {}), **new_vectors}
    index, vectors = SearchIndex(), {}
    for text in texts:
        doc = index.add(text, actor=None, session=None, at=END_OF_TIME, source="user", zone=UTC)
        if text in at_hand:
            vectors[text] = at_hand[text]
            index.set_vectors(doc, at_hand[text])
    view.all_items.memo["pattern_index"] = _Indexed(texts, vectors, index)
    return index
