"""Withholds a replaced value where an assistant or a tool repeated it."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

from mnemolog.domain.change.repeats import (
    letter_runs,
    lost_values,
    may_only_repeat,
    updated_values,
    without_values,
)
from mnemolog.domain.ids import log_order
from mnemolog.domain.language.words import words
from mnemolog.projections.recall.texts import REPLY_SOURCES, text_reader
from mnemolog.projections.state.record import StoredRecord
from mnemolog.projections.state.view import View

_LONGEST_RUN = 8
_TERMS_TRIED = 6
_USES_TRIED = 12


def served(view: View, record: StoredRecord) -> str | None:
    """`View.serves`, less the values that a reply took from a record that no longer has them."""
    text = view.serves(record)
    if not text or record.source not in REPLY_SOURCES or not _anything_replaced(view):
        return text
    if (replaced := _replaced_words(view, record)) and not without_values(record.text, replaced):
        return None
    if (turn := _turn_before(view, record)) and (values := _lost(view, turn, directly=True)):
        text = without_values(text, values)
    if text and "you" in text.lower():
        for source in _sources(view, record, text):
            if text and (values := _lost(view, source)):
                text = without_values(text, values, addressed=True)
    return text


def withheld_replies(
    view: View, whole: Iterable[StoredRecord], others: Sequence[StoredRecord]
) -> set[int]:
    """The positions of the `whole` records for which `served` gives None, without reading most.

    `others` are all the other records: those that may no longer say all that they did.
    """
    if not _anything_replaced(view):
        return set()
    sessions, changed = {each.session for each in others}, {each.position for each in others}
    lost_words: set[str] = set()
    for record in others:
        if record.trusted:
            lost_words.update(letter_runs(" ".join(_lost(view, record))))
    found = set()
    for record in whole:
        if record.source not in REPLY_SOURCES:
            continue
        turn = _turn_before(view, record) if record.session in sessions else None
        may_be_cut = bool(turn and turn.position in changed and _lost(view, turn, directly=True))
        if not may_be_cut and "you" in record.text.lower():
            may_be_cut = may_only_repeat(record.text, lost_words)
        if may_be_cut and not served(view, record):
            found.add(record.position)
    return found


def _anything_replaced(view: View) -> bool:
    by_rule = view.all_claims.contested or view.all_claims.endings
    return bool(by_rule or view.amendments.corrections or view.all_links.updates)


def _replaced_words(view: View, record: StoredRecord) -> list[str]:
    """Those that links take out of it. Without them, "Saved 555 0142" says nothing."""
    return [record.text[slice(*span)] for update in view.updates(record) for span in update.spans]


def _turn_before(view: View, reply: StoredRecord) -> StoredRecord | None:
    thread = view.sessions.get(reply.session, []) if reply.session else view.record_order
    place = bisect_left(thread, log_order(reply.origin), key=log_order)
    passed = 0
    for before in range(place - 1, -1, -1):
        record = view.record(thread[before])
        if record.corrects or view.expired(record):
            continue
        passed += 1
        if record.source not in REPLY_SOURCES or passed > _LONGEST_RUN:
            return record if record.trusted and record.session == reply.session else None
    return None


def _sources(view: View, reply: StoredRecord, text: str) -> Iterator[StoredRecord]:
    """Earlier trusted records with a name or number of the reply, that changed only after it."""
    documents, said = view.documents, text_reader(view)(text).whole
    corpus, own = documents.index.corpus, documents.doc(reply.position) or 0
    digits = {word for word in words(text) if word.isdecimal() and len(word) > 2}
    found = set()
    for term in sorted(said.names | digits)[:_TERMS_TRIED]:
        docs = corpus["doc"].take(corpus.occurrences(term) >> 1)
        found.update(docs[: docs.searchsorted(own)][-_USES_TRIED:].tolist())
    for doc in sorted(found):
        record = view.record(documents.positions[doc])
        if record.trusted and _changed_after(view, record, reply):
            yield record


def _changed_after(view: View, record: StoredRecord, reply: StoredRecord) -> bool:
    if successor := view.successor(record):
        return successor.at >= reply.at and successor.call > reply.origin
    said = (reply.said_at, reply.origin)
    if any((link.said_at or link.at, link.origins[0]) > said for link, _ in view.updates(record)):
        return True
    heirs = (view.holding(claim.slot) for claim in view.stale(record))
    return any(heir is None or heir.order[:2] > said for heir in heirs)


def _lost(view: View, record: StoredRecord, *, directly: bool = False) -> list[str]:
    """The values that a record gave, and that neither it nor its latest version still does.

    `directly` is for the reply to this very record, in which its ordinary words mean the same.
    """
    status = view.status(record)
    if status not in ("live", "corrected"):
        return []
    now = view.serves(view.successor(record) or record) or ""
    if now == record.text:
        return []
    claims = view.stale(record) if status == "live" else view.claims(record)
    values = [claim.statement.value for claim in claims]
    for correction in view.corrections_of(record.position):
        values += [record.text[start:end] for start, end in correction.spans]
    updates = view.updates(record)
    lost = lost_values(record.text, now, values, guess=not (values or updates))
    for link, places in updates:
        heir = view.links.latest(link.record)
        still_said = f"{now}\n{heir.text if heir and not view.expired(heir) else ''}"
        span = places[0] if places else None
        lost += updated_values(record.text, span, still_said, ordinary=directly)
    return lost
