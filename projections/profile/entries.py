"""Turns the ranked parts into entries: records that still hold, each with its reason."""

from collections.abc import Iterator
from typing import NamedTuple

from mnemolog.domain.facts.statement import Span
from mnemolog.domain.profile import weights
from mnemolog.domain.profile.kinds import Kind
from mnemolog.domain.profile.sentences import Lead, leads, with_context
from mnemolog.domain.profile.wording import cues_in
from mnemolog.domain.text import spans
from mnemolog.projections.profile.projection import NO_CLAIM
from mnemolog.projections.profile.ranking import PRIORITY, Ranking, ScoredPart
from mnemolog.projections.records.record import StoredRecord
from mnemolog.projections.search.scope import Scope
from mnemolog.projections.view import View

SHOWN_WHOLE = 140
"""A text of up to this many characters is not cut down to its sentences."""
_LONGEST_EXCERPT = 400
_LONGEST_FOR_A_NEED = 1500
_DESCRIPTIONS: dict[Kind, str] = {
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
    kind: Kind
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
    for origin in view.state.pins.changes:
        first = view.state.records.get(origin)
        if first and view.state.pins.holds(first, view.cut.known):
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
        record = view.state.records[position]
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
