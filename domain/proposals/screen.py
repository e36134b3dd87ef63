"""Turns a model's findings into events. Each must cite what was shown, and quote it."""

import re
from collections.abc import Iterable
from typing import Protocol

from mnemolog.domain.commands.links import Linkable, ProposedLink, decide_proposed_link
from mnemolog.domain.errors import Conflict, InvalidInput
from mnemolog.domain.events import Event, FactsProposed, Linked
from mnemolog.domain.facts.attributes import MANY_VALUES, ONE_VALUE
from mnemolog.domain.facts.fact import FIRST_PERSON, QuotedFact
from mnemolog.domain.language import spans
from mnemolog.domain.language.cues import speaks_of_safety
from mnemolog.domain.language.spans import Span
from mnemolog.domain.language.words import STOP_WORDS, content_words, match_key, words
from mnemolog.domain.lazy import regex
from mnemolog.domain.proposals.sheet import (
    Findings,
    FoundEnding,
    FoundFact,
    FoundLink,
    Line,
    Sheet,
)

_COMMON_WORDS = frozenset(
    words(" ".join([*ONE_VALUE, *MANY_VALUES, *STOP_WORDS, "I likes dislikes"]))
)
"""A model may call a subject or an attribute by these, and give away nothing that it was shown."""
_EDGE = regex(r"[A-Za-z0-9]")
_WORD = regex(r"\w")
_STEM_LETTERS = 5


class Proposable(Linkable, Protocol):
    """The records of a space, and what was proposed about them before."""

    def counts(self, position: int) -> bool:
        """Whether the record is still there, and live."""

    def has_given_facts(self, position: int) -> bool: ...

    def has_proposed_value(self, position: int, value: str) -> bool:
        """Whether a model's fact that was not withdrawn takes this value from the record."""

    def borrowed_for(self, position: int) -> Iterable[int]:
        """The `borrowed` of the facts that were proposed for this record before."""

    def safety_needs(self, position: int) -> list[Span]:
        """Where the record states an allergy, a condition or the like."""

    def holders(self, subject: str, attribute: str) -> list[tuple[int, str]]:
        """The records whose fact a new value would replace, each with the words that state it."""

    def is_settled(self, link: Linked) -> bool:
        """Whether this link would add nothing, or is one that a person took back."""


class Screen:
    """Gathers the proposals that pass, and counts those that do not.

    One that only repeats what is known is neither logged nor counted as refused.
    """

    def __init__(self, model: str, space: Proposable) -> None:
        self._model, self._space = model, space
        self._facts: dict[int, dict[str, QuotedFact]] = {}
        self._borrowed: dict[int, set[int]] = {}
        self._links: dict[tuple[int, int, str | None], Linked] = {}
        self.facts = self.endings = self.links = self.refused = 0

    def take(self, sheet: Sheet, findings: Findings) -> None:
        sound = [self._take_fact(sheet, fact) for fact in findings.facts]
        sound += [self._take_ending(sheet, ending) for ending in findings.endings]
        sound += [self._take_link(sheet, link) for link in findings.links]
        self.refused += sound.count(False) + findings.ill_formed

    def events(self) -> list[Event]:
        proposed: list[Event] = []
        for target, facts in self._facts.items():
            # A record's claims are known by their number, so later ones go with earlier ones.
            borrowed = self._borrowed[target].union(self._space.borrowed_for(target))
            fields = {"facts": tuple(facts.values()), "borrowed": tuple(sorted(borrowed))}
            proposed.append(
                FactsProposed(target=target, model=self._model).model_copy(update=fields)
            )
        return [*proposed, *self._links.values()]

    @property
    def borrowed(self) -> tuple[int, ...]:
        return tuple(sorted(set().union(*self._borrowed.values())))

    def _take_fact(self, sheet: Sheet, fact: FoundFact) -> bool:
        lines = [line for line in sheet.messages if fact.id in (None, line.id)]
        taken = [self._take_fact_of(sheet, line, fact) for line in lines]
        return any(taken)

    def _take_fact_of(self, sheet: Sheet, line: Line, fact: FoundFact) -> bool:
        quote, position = self._quoted(line, fact.quote), line.position
        value = quote and (_verbatim(quote, fact.value) or _within_words(quote, fact.value))
        if not quote or not value or self._space.has_given_facts(position):
            return False
        subject = line.voice if match_key(fact.subject) in FIRST_PERSON else fact.subject
        for target, old in () if fact.many else self._space.holders(subject, fact.attribute):
            if not self._may_end(target, old, position, quote):
                return False
        borrowed = self._lenders(sheet, line, f"{fact.subject} {fact.attribute}")
        if not all(map(self._space.counts, borrowed)):
            return False
        is_known = match_key(value) in self._facts.get(position, ())
        if not is_known and not self._space.has_proposed_value(position, value):
            self._borrowed.setdefault(position, set()).update(borrowed)
            self._facts.setdefault(position, {})[match_key(value)] = QuotedFact(
                subject=fact.subject,
                attribute=fact.attribute,
                value=fact.value if spans.find(quote, fact.value) else value,
                quote=quote,
                many=fact.many,
                replaces=fact.replaces,
            )
            self.facts += 1
        return True

    def _lenders(self, sheet: Sheet, line: Line, names: str) -> set[int]:
        """The other records that a subject and an attribute may have taken words from."""
        own = set(words(f"{line.voice} {line.text}"))
        foreign = set(words(names)) - own - _COMMON_WORDS
        lenders = set()
        for position, text in sheet.texts() if foreign else ():
            if position != line.position and not foreign.isdisjoint(words(text)):
                lenders.add(position)
        return lenders

    def _take_ending(self, sheet: Sheet, ending: FoundEnding) -> bool:
        """An ending is logged as an update of each record that states the fact."""
        line = _with_id(sheet.messages, ending.id)
        fact = next((each for each in sheet.facts if each.id == ending.fact), None)
        quote = line and self._quoted(line, ending.quote)
        if not line or not fact or not quote:
            return False
        before, sound = len(self._links), []
        for target, value in fact.stated_in:
            link = ProposedLink(self._model, line.position, "updates", target, quote, value)
            sound.append(self._add_link(link))
        self.endings += len(self._links) > before
        return any(sound)

    def _take_link(self, sheet: Sheet, link: FoundLink) -> bool:
        line = _with_id(sheet.messages, link.id)
        target = _with_id((*sheet.earlier, *sheet.messages), link.target)
        if not line or not target:
            return False
        quote, old = self._quoted(line, link.quote), self._quoted(target, link.target_quote)
        if not quote or not old:
            return False
        replaces, before = old if link.relation == "updates" else None, len(self._links)
        is_sound = self._add_link(
            ProposedLink(
                self._model, line.position, link.relation, target.position, quote, replaces
            )
        )
        self.links += len(self._links) - before
        return is_sound

    def _add_link(self, proposal: ProposedLink) -> bool:
        if not self._space.counts(proposal.target):
            return False
        if not self._may_end(proposal.target, proposal.replaces, proposal.record, proposal.quote):
            return False
        try:
            event = decide_proposed_link(proposal, self._space)
        except (InvalidInput, Conflict):
            return False
        if not self._space.is_settled(event):
            self._links.setdefault((event.record, event.target, event.replaces), event)
        return True

    def _may_end(self, target: int, old: str | None, position: int, quote: str) -> bool:
        """A safety need gives way only to its own speaker, in words that name it.

        `old` is the words that would go, or None for the whole target. That goes for a restatement
        too, since one wording is then handed out for both.
        """
        earlier, later = self._space.record(target), self._space.record(position)
        if not later.trusted:
            return True  # It has no authority over a need in any case.
        places = spans.find(earlier.text, old) if old else ()
        for need in self._space.safety_needs(target):
            if places and not any(spans.overlap(need, place) for place in places):
                continue
            is_named = not _stems(quote).isdisjoint(_stems(earlier.text[slice(*need)]))
            is_theirs = match_key(later.voice) == match_key(earlier.voice)
            if not (is_theirs and is_named and speaks_of_safety(later.text, quote)):
                return False
        return True

    def _quoted(self, line: Line, quote: str) -> str | None:
        """The record's own spelling of a quote from what was shown of it."""
        speaker, _, rest = quote.partition(": ")
        if match_key(speaker) == match_key(line.voice) and rest:
            # Small models copy the start of the line too.
            quote = rest
        if not self._space.counts(line.position) or not _verbatim(line.text, quote):
            return None
        return _verbatim(self._space.record(line.position).text, quote)


def _stems(text: str) -> set[str]:
    return {word[:_STEM_LETTERS] for word in content_words(text)}


def _with_id(lines: Iterable[Line], id: int) -> Line | None:
    return next((line for line in lines if line.id == id), None)


def _verbatim(text: str, quote: str) -> str | None:
    """Where the quote stands as whole words. A model is shown every kind of space as one blank."""
    if not _WORD.search(quote):
        return None
    quote = quote.strip()
    pattern = r"\s+".join(map(re.escape, quote.split()))
    start = r"(?<![A-Za-z0-9])" if _EDGE.match(quote[0]) else ""
    end = r"(?![A-Za-z0-9])" if _EDGE.match(quote[-1]) else ""
    found = re.search(start + pattern + end, text, re.IGNORECASE)
    return found[0] if found else None


def _within_words(quote: str, value: str) -> str | None:
    """A value may be part of a word, as 20 is of "20mg"."""
    found = spans.find(quote, value) if value else ()
    return quote[slice(*found[0])] if found else None
