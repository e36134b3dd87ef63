"""Fits a profile into its share of a prompt."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from mnemolog.domain.events import ENTRY_KINDS, EntryKind
from mnemolog.domain.fields import TRUSTED
from mnemolog.domain.results.recalls import Hit
from mnemolog.projections.queries import lookup
from mnemolog.projections.queries.appraisal import weighed
from mnemolog.projections.queries.scope import Scope
from mnemolog.projections.recall import offers
from mnemolog.projections.recall.hits import plain_hit
from mnemolog.projections.recall.packer import BLOCK_TOKENS, Admitted, Packer
from mnemolog.projections.recall.profile_entries import (
    PRIORITY,
    Entries,
    ProfileQuestion,
    ProfileRecord,
)

_MISSES = 3
"""After this many entries that did not fit, no shorter one is looked for."""
_COUNTED = 5
"""How many of the entries that are left out are looked at, to say what they are."""
_WIDENED = 3
"""For this many of a query's best hits, an entry is widened to hold what the query matched."""
_NEVER_CUT = 100
"""No block holds less of a text than this many characters."""
_LEAST_TAGS = 8
_DIGITS = 6
_NOUNS = {
    "pinned": "pinned record(s)",
    "safety": "safety need(s)",
    "need": "other need(s)",
    "rule": "rule(s)",
    "fact": "fact(s)",
    "preference": "preference(s)",
    "reusable": "reusable memory(ies)",
}


class Profile(NamedTuple):
    """The entries that fit, in the order of the prompt, and the best of those that did not."""

    admitted: Sequence[Admitted] = ()
    left_out: Sequence[ProfileRecord | Hit] = ()

    @property
    def positions_left_out(self) -> list[int]:
        return [
            entry.record.position for entry in self.left_out if isinstance(entry, ProfileRecord)
        ]

    def notices_beside(self, prompt: Sequence[Admitted]) -> list[str]:
        """What was left out, and is nowhere else in the prompt either."""
        shown = {each.hit.memory.id for each in prompt}
        counts = Counter(_kind(entry) for entry in self.left_out if _memory(entry) not in shown)
        if not counts:
            return []
        listed = ", ".join(f"{counts[kind]} {_NOUNS[kind]}" for kind in ENTRY_KINDS if counts[kind])
        more = ", and more" if len(self.left_out) >= _COUNTED else ""
        return [f"The profile had no room for {listed}{more}."]


def pack_profile(scope: Scope, question: ProfileQuestion, packer: Packer, most: int) -> Profile:
    """The best entries that fit the packer's budget: all pinned ones, and `most` others."""
    waiting = _best_first(scope, question)
    taken: dict[object, Admitted] = {}
    left_out: list[ProfileRecord | Hit] = []
    room, misses = packer.budget, 0
    while misses < _MISSES and most and (entry := next(waiting, None)):
        wording = entry.wording if isinstance(entry, ProfileRecord) else entry.memory.id
        rival = taken.get(wording)
        if rival and isinstance(entry, ProfileRecord) and _is_later(scope, rival.hit, entry):
            continue
        free = room if room is None or not rival else room + packer.cost(rival)
        # Most that are passed over end here, before their memory is weighed.
        may_fit = free is None or _least_tokens(entry, packer) <= free
        block = _block(scope, entry, packer, free) if may_fit else None
        if block is None:
            left_out.append(entry)
        else:
            taken[wording] = block
            room = None if free is None else free - packer.cost(block)
        if _kind(entry) != "pinned":
            misses += block is None
            most -= block is not None and not rival
    left_out += islice(waiting, max(0, _COUNTED - len(left_out)))
    admitted = packer.trim(list(taken.values()))
    if not question.question.parts[0].text.strip():
        admitted = _in_lasting_order(admitted)
    return Profile(admitted, left_out)


def _is_later(scope: Scope, hit: Hit, entry: ProfileRecord) -> bool:
    record, other = lookup.record(scope.view, hit.record_id), entry.record
    return record is None or (record.said_at, record.origin) > (other.said_at, other.origin)


def _in_lasting_order(admitted: list[Admitted]) -> list[Admitted]:
    """Entries keep their places from call to call, so that a provider can cache the prompt."""

    def place(hit: Hit) -> tuple[object, ...]:
        return ENTRY_KINDS.index(_kind(hit)), hit.at, hit.text

    return sorted(admitted, key=lambda each: place(each.hit))


def widened(admitted: Sequence[Admitted], hits: Sequence[Hit], packer: Packer) -> list[Admitted]:
    """A record has one block. So where the query wants more of an entry's text, the entry grows."""
    blocks = list(admitted)
    wanted = {hit.record_id: hit for hit in hits[:_WIDENED] if hit.relevant}
    for place, entry in enumerate(admitted):
        hit = wanted.get(entry.hit.record_id)
        if hit and hit.text == entry.hit.text:
            span = (min(entry.span[0], hit.span[0]), max(entry.span[1], hit.span[1]))
            wider = [*blocks[:place], packer.excerpt(entry.hit, span), *blocks[place + 1 :]]
            if len(packer.trim(list(wider))) == len(wider):
                blocks = wider
    return blocks


def _best_first(scope: Scope, question: ProfileQuestion) -> Iterator[ProfileRecord | Hit]:
    """Each memory once: pins, standing needs, reusable memories, then lasting subjects."""
    entries, seen = Entries(scope, question), set()
    every: Iterator[ProfileRecord | Hit] = chain(
        entries.pinned(), entries.standing(), _reusable(scope), entries.latest_words()
    )
    for entry in every:
        if _memory(entry) not in seen:
            seen.add(_memory(entry))
            yield entry


def _reusable(scope: Scope) -> Iterator[Hit]:
    priority = PRIORITY["reusable"]
    for hit in offers.reusable(scope, None):
        is_pattern = hit.source == "rule"
        if (is_pattern and not scope.filtered) or (hit.source in TRUSTED and not hit.disputed):
            reason = "it has been seen and confirmed often enough to be reusable"
            why = {"reusable": priority}
            yield replace(hit, profile="reusable", reason=reason, why=why, score=priority)


def _memory(entry: ProfileRecord | Hit) -> str:
    return entry.memory if isinstance(entry, ProfileRecord) else entry.memory.id


def _kind(entry: ProfileRecord | Hit) -> EntryKind:
    return entry.kind if isinstance(entry, ProfileRecord) else entry.profile or "reusable"


def _least_tokens(entry: ProfileRecord | Hit, packer: Packer) -> int:
    start, end = entry.spans[-1] if isinstance(entry, ProfileRecord) else entry.span
    return _LEAST_TAGS + packer.count(entry.text[start : min(end, start + _NEVER_CUT)])


def _block(
    scope: Scope, entry: ProfileRecord | Hit, packer: Packer, room: int | None
) -> Admitted | None:
    """The fullest excerpt that fits. A long text without one is cut as a hit would be."""
    if isinstance(entry, ProfileRecord):
        spans = entry.spans
        hit = replace(_as_hit(scope, entry), span=spans[-1])
    else:
        spans, hit = [entry.span], entry
    for span in spans:
        block = packer.excerpt(hit, span)
        if packer.cost(block) <= min(BLOCK_TOKENS, BLOCK_TOKENS if room is None else room):
            return block
    if spans != [(0, len(hit.text))]:
        return None
    return next(iter(packer._replace(budget=room and room - 1).pack([hit])), None)


def _as_hit(scope: Scope, found: ProfileRecord) -> Hit:
    memory = weighed(scope.view, found.memory)
    assert memory, "a record that is served has a memory that counts"
    return replace(
        plain_hit(scope, memory, found.record, found.text),
        profile=found.kind,
        reason=found.reason,
        thread=found.thread,
        why=found.why,
        score=round(sum(found.why.values()), _DIGITS),
    )
