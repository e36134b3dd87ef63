"""Withholds a replaced value where an assistant or a tool repeated it."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence, Set

from mnemolog.domain.ids import log_order
from mnemolog.domain.language import spans
from mnemolog.domain.language.parse import Parse
from mnemolog.domain.language.spans import Span
from mnemolog.domain.language.terms import terms
from mnemolog.domain.language.words import content_words
from mnemolog.domain.memory.junk import CHATTER
from mnemolog.domain.record import StoredRecord
from mnemolog.projections.state.view import View

_REPLY_SOURCES = ("assistant", "tool")
_LONGEST_RUN = 8
_TERMS_TRIED = 24
_USES_TRIED = 12
_VALUE = re.compile(r"[\w.+-]{1,64}@[\w.-]+\w|\d(?:[\d.,: -]*\d)?|(?<=[\w,] )(?!I')[A-Z][\w'-]+")
_ADDRESSED = re.compile(r"\byou(?:r|rs)?\b", re.IGNORECASE)
_ROUGH_SENTENCE_END = re.compile(r"\n|(?<=\w{4}[.!?]) ")
_LETTERS = re.compile("[a-z]+")
_MOST_VALUES = 16
_FEW_WORDS = 4


def served(view: View, record: StoredRecord) -> str | None:
    """`View.serves`, less the values that a reply took from a record that no longer has them."""
    text = view.serves(record)
    if not text or record.source not in _REPLY_SOURCES or not _anything_replaced(view):
        return text
    if (replaced := _replaced_words(view, record)) and not _without_values(record.text, replaced):
        return None
    if (turn := _turn_before(view, record)) and (values := _lost(view, turn, directly=True)):
        text = _without_values(text, values)
    if text and "you" in text.lower():
        for source in _sources(view, record, text):
            if text and (values := _lost(view, source)):
                text = _without_values(text, values, addressed=True)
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
            lost_words.update(_LETTERS.findall(" ".join(_lost(view, record)).lower()))
    found = set()
    for record in whole:
        if record.source not in _REPLY_SOURCES:
            continue
        turn = _turn_before(view, record) if record.session in sessions else None
        may_be_cut = bool(turn and turn.position in changed and _lost(view, turn, directly=True))
        if not may_be_cut and "you" in record.text.lower():
            may_be_cut = _may_only_repeat(record.text, lost_words)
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
        if record.source not in _REPLY_SOURCES or passed > _LONGEST_RUN:
            return record if record.trusted and record.session == reply.session else None
    return None


def _sources(view: View, reply: StoredRecord, text: str) -> Iterator[StoredRecord]:
    """Earlier trusted records with a word that the reply says to "you", that changed after it.

    A name or a number may be of any record. Another word counts only if it is of a fact.
    """
    documents = view.documents
    corpus, own = documents.index.corpus, documents.doc(reply.position) or 0
    addressed = " ".join(filter(_ADDRESSED.search, _ROUGH_SENTENCE_END.split(text)))
    values = terms(" ".join(_VALUE.findall(addressed)))
    others = " ".join(_telling(addressed)[:_TERMS_TRIED])
    found = set()
    for term in list(dict.fromkeys(values + terms(others)))[:_TERMS_TRIED]:
        docs = corpus["doc"].take(corpus.occurrences(term) >> 1)
        docs = docs[: docs.searchsorted(own)]
        if term not in values:
            docs = docs[documents["attribute"].take(docs) != 0]
        found.update(docs[-_USES_TRIED:].tolist())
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
    lost = _lost_values(record.text, now, values, guess=not (values or updates))
    for link, places in updates:
        heir = view.links.latest(link.record)
        still_said = f"{now}\n{heir.text if heir and not view.expired(heir) else ''}"
        span = places[0] if places else None
        lost += _updated_values(record.text, span, still_said, ordinary=directly)
    return lost


def _lost_values(before: str, now: str, values: Sequence[str], *, guess: bool) -> list[str]:
    """Those of the values that `now` lacks. To `guess` adds the names and numbers of `before`."""
    found = [*values, *(_VALUE.findall(before) if guess else ())][:_MOST_VALUES]
    return [value for value in dict.fromkeys(found) if value and not spans.mentions(now, value)]


def _updated_values(text: str, span: Span | None, still_said: str, *, ordinary: bool) -> list[str]:
    """What a reply may have taken from the span of a text that a link replaced, or from all of it.

    That is the span's words, and their names and numbers. If they have neither and are few,
    as in "window seats", `ordinary` adds each of them.
    """
    start, end = span or (0, len(text))
    words = text[start:end]
    # They are read in their place, since only that shows whether a capital at the start is a name.
    values = _lost_values(words, still_said, _VALUE.findall(text, start, end), guess=False)
    telling = _telling(words)
    if ordinary and not values and len(telling) <= _FEW_WORDS:
        values = _lost_values(words, still_said, telling, guess=False)
    return [words, *values] if span else values


def _without_values(text: str, values: Sequence[str], *, addressed: bool = False) -> str | None:
    """The text with each mention of a value cut, or None if it says nothing else.

    With `addressed`, only sentences with a "you" are cut: "Leeds won the cup" is not about anyone.
    """
    mentions = [mention for value in values for mention in spans.mentions(text, value)]
    if not mentions:
        return text
    cut, says_more = [], False
    for start, end in _sentences(text):
        sentence = text[start:end]
        within = [mention for mention in mentions if start <= mention[0] < end]
        if within and (not addressed or _ADDRESSED.search(sentence)):
            cut += within
            for held in _VALUE.finditer(text, start, end):
                says_more |= not any(spans.overlap(held.span(), mention) for mention in within)
        else:
            says_more |= len(_telling(sentence)) > 1
    if cut and not says_more:
        return None
    return spans.substitute(text, [(each, spans.REPLACED) for each in _merged(text, cut)])


def _sentences(text: str) -> list[Span]:
    return [(sentence.start, sentence.stop) for sentence in Parse(text).sentences]


def _telling(text: str) -> list[str]:
    return [word for word in dict.fromkeys(content_words(text)) if word not in CHATTER]


def _merged(text: str, mentions: list[Span]) -> list[Span]:
    """Those with only a space between them are one, as the words of a name are."""
    merged: list[Span] = []
    for start, end in sorted(mentions):
        if merged and text[merged[-1][1] : start] in ("", " "):
            first, last = merged.pop()
            merged.append((first, max(last, end)))
        else:
            merged.append((start, end))
    return merged


def _may_only_repeat(text: str, lost: Set[str]) -> bool:
    """A quick test that a text passes if it says nothing but lost values.

    `lost` holds the runs of letters in those values, in lower case. It spares most texts a full
    reading, before `_without_values` with `addressed`.
    """
    for start, end in _sentences(text):
        sentence = text[start:end]
        could_go = _ADDRESSED.search(sentence) and not _has_another_name(sentence, lost)
        if not could_go and len(_telling(sentence)) > 1:
            return False
    return True


def _has_another_name(sentence: str, lost: Set[str]) -> bool:
    names = [each for each in _VALUE.findall(sentence) if each.isascii() and each.isalpha()]
    return any(name.lower() not in lost for name in names)
