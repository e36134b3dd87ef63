"""The links that seem likely: each statement, beside the nearest earlier one of its thread."""

import numpy as np

from mnemolog.domain.language import negation, spans
from mnemolog.domain.language.parse import Parse
from mnemolog.domain.language.terms import WordStems
from mnemolog.domain.memory.twins import copy_key
from mnemolog.domain.ports import VectorHead
from mnemolog.domain.record import StoredRecord
from mnemolog.domain.results.links import Suggestion
from mnemolog.projections.queries.link_listing import is_settled
from mnemolog.projections.recall.repeats import served
from mnemolog.projections.recall.threads import (
    HIGHEST_NEARNESS,
    Threads,
    names_and_numbers,
    telling_terms,
)
from mnemolog.projections.state.index.arrays import Array
from mnemolog.projections.state.index.document import ENDS_ASKING
from mnemolog.projections.state.index.search_index import SearchIndex
from mnemolog.projections.state.view import View

MOST_JUDGED = 1000
"""In a larger space, only this many of the latest records are tried as the later of a pair."""
_SUGGESTED_FROM = 0.85
_LASTING_FROM = 0.5
_DIGITS = 4


def suggested(threads: Threads, batch: slice, lasting: VectorHead | None) -> list[Suggestion]:
    """The likeliest first. `batch` picks the later records, counted from the latest.

    With a head that tells what is `lasting`, pairs of purchases, tasks and the like are left out.
    """
    index = threads.scope.view.documents.index
    statements = threads.turns() & (index.corpus["traits"] & ENDS_ASKING == 0)
    is_lasting = _lasting(index, lasting)
    docs = threads.scope.mask.nonzero()[0][::-1][batch]
    found = []
    for doc in docs[statements[docs]].tolist():
        found.append(_for(threads, doc, statements & (is_lasting | is_lasting[doc])))
    return sorted(filter(None, found), key=lambda suggestion: -suggestion.score)


def _lasting(index: SearchIndex, head: VectorHead | None) -> Array:
    """For each document, whether it may say something lasting."""
    if head is None or not index.dimension:
        return np.ones(len(index), bool)
    passages = np.arange(index.corpus.passage_count)
    may_last = index.vectors.chances(head, passages) >= _LASTING_FROM
    may_last |= index.vectors.inverse[passages] == 0
    return np.logical_or.reduceat(may_last, index.corpus["first_passage"][:-1])


def _for(threads: Threads, doc: int, statements: Array) -> Suggestion | None:
    view, later = threads.scope.view, threads.record(doc)
    if not _is_sound(view, later):
        return None
    among = statements & threads.said_before(doc)
    near = threads.near([doc], among)
    nearness = near.total[0] * among[near.turns]
    for place in np.argsort(nearness, kind="stable")[::-1].tolist():
        earlier = threads.record(near.turns[place])
        if nearness[place] < _SUGGESTED_FROM or earlier.memory == later.memory:
            return None
        if _is_sound(view, earlier) and _is_open(view, earlier, later):
            parts = {"meaning": near.meaning[0, place], "rare words": near.words[0, place]}
            why = {name: round(float(n) / HIGHEST_NEARNESS, _DIGITS) for name, n in parts.items()}
            return _suggestion(view, earlier, later, why)
    return None


def _is_sound(view: View, record: StoredRecord) -> bool:
    is_a_note = record.kind in ("note", "correction") and not record.traits.junk
    return is_a_note and bool(served(view, record)) and not view.disputed(record)


def _is_open(view: View, earlier: StoredRecord, later: StoredRecord) -> bool:
    """Whether the later may bear on the earlier, and nothing certain says how it does."""
    if is_settled(view, later, earlier) or (earlier.facts and later.facts):
        return False
    if ":" in later.text and copy_key(later.text) == copy_key(earlier.text) != "":
        return False
    by_another = None not in (earlier.speaker, later.speaker) and earlier.speaker != later.speaker
    if later.trusted < earlier.trusted or (by_another and later.source != "verified"):
        return False
    # What is said again after a change is current again.
    twins = view.own_records(earlier.memory)
    return not any(view.cut.knows(each.position) and each.at > later.at for each in twins)


def _suggestion(
    view: View, earlier: StoredRecord, later: StoredRecord, why: dict[str, float]
) -> Suggestion:
    """It is an update if they differ in a name, a number or a denial."""
    old, new = served(view, earlier) or "", served(view, later) or ""
    sentence = _nearest_sentence(old, new)
    differs = _differ(sentence or old, _nearest_sentence(new, old) or new)
    return Suggestion(
        id=view.id(later.position),
        relation="updates" if differs else "restates",
        target=view.id(earlier.position),
        score=round(sum(why.values()), _DIGITS),
        why=why,
        replaces=sentence if differs else None,
    )


def _nearest_sentence(text: str, other: str) -> str | None:
    """The one that has most words of the other text, or None if it is all that there is."""
    sentences = [text[each.start : each.stop] for each in Parse(text).sentences]
    if len(sentences) < 2:
        return None
    terms = telling_terms(other)
    nearest = max(sentences, key=lambda sentence: len(telling_terms(sentence) & terms))
    return max(nearest.split(spans.REPLACED), key=len).strip() or None


def _differ(old: str, new: str) -> bool:
    values = names_and_numbers(old) | names_and_numbers(new)
    if values - (telling_terms(old) & telling_terms(new)):
        return True
    stems = WordStems()
    before = negation.clauses(old, stems)
    return any(negation.flips(clause, before) for clause in negation.clauses(new, stems))
