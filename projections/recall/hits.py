"""Ranks memories: relevance first, then strength, then retention."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from heapq import heappush, heappushpop
from itertools import chain, islice, pairwise, takewhile
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

import numpy as np
import orjson

from mnemolog.domain.filters import Condition
from mnemolog.domain.language.words import content_words
from mnemolog.domain.memory.confidence import weigh
from mnemolog.domain.memory.junk import PLEASANTRIES, asks_nothing, is_an_answer
from mnemolog.domain.memory.twins import digits_of, may_collapse
from mnemolog.domain.policy import INSIGHT
from mnemolog.domain.record import StoredRecord
from mnemolog.domain.results.memories import Memory
from mnemolog.domain.results.recalls import Hit
from mnemolog.projections.queries import evidence
from mnemolog.projections.queries.appraisal import (
    Appraisal,
    Weighed,
    appraise,
    build,
    may_reach,
    weighed,
)
from mnemolog.projections.queries.evidence import group
from mnemolog.projections.queries.scope import Scope
from mnemolog.projections.recall import item_hits
from mnemolog.projections.recall.candidates import (
    Candidate,
    from_items,
    from_patterns,
    from_records,
    heirs,
)
from mnemolog.projections.recall.ranking.question import Question
from mnemolog.projections.state.claims import Slot
from mnemolog.projections.state.view import View

COLLAPSE_COSINE = 0.92
_COMPARED_AT_ONCE = 20
_MOST_OTHER_WORDS = 2
"""One synonym, or two fillers."""


def near_duplicates(
    view: View, records: Sequence[StoredRecord], leading: int
) -> Iterator[tuple[StoredRecord, StoredRecord]]:
    """Each of the first `leading` records with its later near duplicates, in the order given.

    Cosine alone is unsafe, so the words have a veto.
    """
    docs = view.documents.docs(record.position for record in records)
    cosines = view.documents.index.similarities(docs.tolist())
    pairs = np.argwhere(np.triu(cosines >= COLLAPSE_COSINE, 1)).tolist()
    # The veto costs far more than these looks, and one template can give hundreds of pairs.
    numbers = {place: digits_of(records[place].text) for place in set(chain(*pairs))}
    paired: set[int] = set()
    for first, second in (pair for pair in pairs if numbers[pair[0]] == numbers[pair[1]]):
        if first - len(paired) >= leading:
            return
        one, other = records[first], records[second]
        other_words = view.words(one.text) ^ view.words(other.text)
        if len(other_words) > _MOST_OTHER_WORDS and not _same_facts(one, other):
            continue
        whole = view.text(one) == one.text and view.text(other) == other.text
        alike = whole and one.facts == other.facts and view.disputed(one) == view.disputed(other)
        if alike and may_collapse(one.text, one.voice, other.text, other.voice):
            paired.add(second)
            yield one, other


def _same_facts(one: StoredRecord, other: StoredRecord) -> bool:
    values = [
        {statement.value.casefold() for statement in record.statements} for record in (one, other)
    ]
    return bool(values[0]) and values[0] == values[1]


def look_alikes(view: View, shown: Iterable[StoredRecord]) -> list[list[StoredRecord]]:
    """For a listing, which cannot compare every pair: each record, then those with its words."""
    documents, leading = view.documents, list(shown)
    wordings = documents["wording"][documents.docs(record.position for record in leading)]
    memories: dict[int, dict[str, None]] = defaultdict(dict)
    for doc in np.isin(documents["wording"], wordings).nonzero()[0].tolist():
        if record := view.find_record(documents.positions[doc]):
            memories[int(documents["wording"][doc])][record.memory] = None
    found = []
    for record, wording in zip(leading, wordings.tolist(), strict=True):
        others = (memory for memory in memories[wording] if memory != record.memory)
        groups = (group(view, memory) for memory in islice(others, _COMPARED_AT_ONCE))
        if alike := [each.shown for each in groups if each]:
            found.append([record, *alike])
    return found


_SCORE_DIGITS = 6
_NEUTRAL_STRENGTH = 0.5
_COMPARABLE = 0.65
"""The share of a score within which two statements on one attribute are ordered by date."""
_JUST_ABOVE = 1.001
_SHOWN_THOUGH_IRRELEVANT = 10
"""Past this many hits, a recall lists only those that may go into its text."""
# Each of these is less than the record that it stands beside, by this share of its score.
_FOR_AN_INSIGHT, _FOR_DOUBT = 0.15, 0.2


class SearchRequest(NamedTuple):
    """A query, with the vectors that were made for it beforehand."""

    question: Question
    k: int
    pattern_vectors: Mapping[str, bytes] = MappingProxyType({})
    history: bool = False
    for_prompt: bool = False
    """Copies of one message then make one hit."""
    items: Sequence[Condition] | None = None
    """The filter for tracked items, or None to leave them out."""


class _Ranked(NamedTuple):
    candidate: Candidate
    weighed: Weighed
    appraisal: Appraisal

    @property
    def score(self) -> float:
        return round(self.candidate.score, _SCORE_DIGITS)


def find(scope: Scope, request: SearchRequest) -> list[Hit]:
    """The best `k` hits. They are the first `k` of any longer list."""
    view, k = scope.view, request.k
    ranked: list[_Ranked] = []
    related: dict[str, list[str]] = {}
    for page in _pages(scope, request):
        if request.question.parts[0].vector is not None and view.policy.collapse:
            page = _collapse(view, [each.candidate for each in ranked], page, related)
        strengthened = _strengthen(view, page, k - len(ranked))
        _current_first(view, [each.candidate for each in strengthened])
        strengthened.sort(key=lambda each: -each.score)
        if ranked and strengthened:
            _keep_below(ranked[-1].score, [each.candidate for each in strengthened])
        ranked += strengthened
        if len(ranked) >= k:
            break
    hits: list[Hit] = []
    lowest = ranked[:k][-1].score if ranked else 0
    for candidate, found, appraisal in takewhile(lambda each: each.score >= lowest, ranked):
        if request.for_prompt and not candidate.relevant and len(hits) >= _SHOWN_THOUGH_IRRELEVANT:
            continue
        memory = scope.concealed(build(view, found, candidate.text, appraisal))
        if memory.id in related:
            memory = replace(memory, related=tuple(related[memory.id]))
        hits.append(as_hit(scope, candidate, memory))
    return sorted(hits, key=lambda hit: (-hit.score, -hit.memory.retention))[:k]


def _pages(scope: Scope, request: SearchRequest) -> Iterator[list[Candidate]]:
    """The candidates among the records. Patterns and items join the first page."""
    view, (question, k, pattern_vectors, history, for_prompt, items) = scope.view, request
    pages = from_records(scope, question, k, history=history, for_prompt=for_prompt)
    first = next(pages)
    if not scope.filtered:
        first = _interleave(first, from_patterns(view, question, pattern_vectors, k))
    if items is not None:
        first = _interleave(first, from_items(view, question, items, k))
    for page in chain([first], pages):
        _pass_over_small_talk(question.parts[0].text, page)
        yield page


def _keep_below(score: float, page: list[Candidate]) -> None:
    """Strength reorders a page, but lifts nothing onto the page before it."""
    excess = 1 - score / (page[0].score * _JUST_ABOVE)
    for each in page if excess > 0 else ():
        each.add("later page", -each.score * excess)


def _pass_over_small_talk(query: str, candidates: list[Candidate]) -> None:
    """A greeting is not relevant to anything, and nothing is relevant to one."""
    only_greets = asks_nothing(query)
    for each in candidates:
        record = each.record
        is_chat = record and record.kind != "observation" and record.traits.small_talk == 1
        if only_greets or (is_chat and _says_nothing(each, query)):
            each.relevant = False


def _says_nothing(each: Candidate, query: str) -> bool:
    if is_an_answer(each.text) or (each.record and each.record.facts):
        return False
    # A note of everyday words, such as "Talk tomorrow morning", is found by those words.
    return (set(content_words(each.text)) - PLEASANTRIES).isdisjoint(content_words(query))


def _interleave(records: list[Candidate], patterns: list[Candidate]) -> list[Candidate]:
    """Scores of two indexes do not compare, but relevance does."""
    if not (records and patterns):
        return records or patterns
    best = max(each.relevance for each in records)
    for each in patterns:
        share = 2 * each.relevance / ((each.relevance + best) or 1)
        each.add("against the records", records[0].score * share - each.score)
    return sorted(records + [each for each in patterns if each.score > 0], key=lambda c: -c.score)


def _collapse(
    view: View, earlier: list[Candidate], page: list[Candidate], related: dict[str, list[str]]
) -> list[Candidate]:
    """The page without near duplicates, which are noted in `related` under the one that stays."""
    whole = [each.record for each in earlier + page if each.record and not each.replaced]
    gone = set()
    for first, second in near_duplicates(view, whole, len(whole)):
        # An echo must not hide the trusted record that it echoes.
        pair = (second, first) if second.trusted > first.trusted else (first, second)
        kept, dropped = map(view.memory_of, pair)
        if kept not in gone and dropped not in gone:
            related.setdefault(kept, []).append(dropped)
            gone.add(dropped)
    return [each for each in page if each.replaced or each.memory not in gone]


def _strengthen(view: View, candidates: list[Candidate], k: int) -> list[_Ranked]:
    """Adds the strength term, passing over those that no strength could bring into the top `k`."""
    weight, ranked, top = view.policy.strength_weight, list[_Ranked](), list[float]()
    for each in candidates:
        relevance = each.score
        # A statement may yet be lifted above an older one.
        states = each.record and each.record.position in view.all_claims.by_record
        if len(top) == k and relevance < top[0] and not states:
            needed = _NEUTRAL_STRENGTH + (top[0] / relevance - 1) / weight if weight else 2
            if not may_reach(view, each.memory, needed):
                continue
        found = _weighed(view, each)
        appraisal = appraise(view, found)
        each.add("strength", relevance * weight * (appraisal.strength - _NEUTRAL_STRENGTH))
        if found.rule == INSIGHT:
            each.add("insight", -relevance * _FOR_AN_INSIGHT)
        if states and each.record and view.disputed(each.record):
            each.add("disputed", -relevance * _FOR_DOUBT)
        if each.replaced:
            each.add("replaced", -relevance * _FOR_DOUBT)
        (heappush if len(top) < k else heappushpop)(top, each.score)
        ranked.append(_Ranked(each, found, appraisal))
    return ranked


def _weighed(view: View, each: Candidate) -> Weighed:
    if each.item:
        return item_hits.weighed(view, each.item)
    if found := weighed(view, each.memory):
        return found
    assert each.record, "only an earlier version has no memory that counts"
    group = evidence.Group([each.record], each.record, each.text)
    proof = evidence.of_group(view, group)
    standing = weigh(proof, view.policy.settings(group.rule), view.now)
    return Weighed(each.memory, group.rule, group, proof, standing)


def _current_first(view: View, candidates: list[Candidate]) -> None:
    """Of statements on one attribute that all stand, the trusted and then the newer comes first."""
    by_slot: dict[Slot, list[tuple[Any, Candidate]]] = {}
    for each in candidates:
        for claim in view.claims(each.record) if each.record and not each.replaced else ():
            kind = view.verdict(claim).kind
            if kind in ("holds", "disputed") and not claim.statement.many:
                order = (kind == "holds", claim.trusted, view.order(claim))
                by_slot.setdefault(claim.slot, []).append((order, each))
    for rivals in by_slot.values():
        rivals.sort(key=lambda pair: pair[0])
        for (_, older), (_, newer) in pairwise(rivals):
            if newer is not older and older.score * _COMPARABLE <= newer.score <= older.score:
                newer.add("newer statement", older.score * _JUST_ABOVE - newer.score)


def plain_hit(scope: Scope, found: Weighed, record: StoredRecord | None, text: str) -> Hit:
    """A hit that no query chose: a recommendation, or one of a session's last turns."""
    candidate = Candidate(found.id, record, text, (0, len(text)), {}, 0, 1, True)
    return as_hit(scope, candidate, scope.concealed(build(scope.view, found, text)))


def as_hit(scope: Scope, each: Candidate, memory: Memory) -> Hit:
    view, record = scope.view, each.record
    heir = next(heirs(view, record), None) if record and each.replaced else None
    no_record: Literal["item", "rule"] = "item" if each.item else "rule"
    return Hit(
        record_id=view.id(record.position) if record else memory.id,
        ref=record.ref or view.record(record.origin).ref if record else None,
        text=each.text,
        span=each.span,
        score=round(each.score, _SCORE_DIGITS),
        why={term: round(amount, _SCORE_DIGITS) for term, amount in each.why.items()},
        relevant=each.relevant,
        memory=memory,
        source=record.source if record else no_record,
        item=each.item.item if each.item else None,
        actor=record.speaker if record else None,
        at=record.said_at if record else memory.latest,
        session=record.session if record else None,
        metadata=orjson.loads(orjson.dumps(record.metadata)) if record and record.metadata else {},
        context=record.context if record else None,
        corrected_by=record.actor if record and record.corrects else None,
        disputed=bool(record and not each.replaced and view.disputed(record)),
        replaced=each.replaced,
        copies=each.copies,
        outdated_by=view.id(heir.position) if heir and scope.allows(heir) else None,
        relevance=round(each.relevance, _SCORE_DIGITS) if each.why else None,
    )
