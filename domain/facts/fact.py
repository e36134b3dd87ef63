"""The `(subject, attribute, value)` claim, as callers give it and as it stands in a text."""

import warnings
from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import model_validator

from mnemolog.domain.fields import Frozen, Moment, Name, Source, Text
from mnemolog.domain.language.spans import Span

FIRST_PERSON = frozenset({"i", "me", "eu"})
"""Subjects that stand for the record's speaker."""

_NOT_ITS_OWN = "The at, source and actor of a Fact have no effect. It takes those of its record."


@dataclass(frozen=True, slots=True)
class Fact:
    """A claim that a record makes, such as `Fact("ana", "city", "Porto")`.

    Give facts to `remember`, and read those that hold with `facts()`. For one subject and
    attribute, the value with the latest `at` replaces the others. The last four fields are filled
    in by reads, and have no effect in a write.

    Attributes:
        subject: Who or what it is about.
        attribute: Which property of the subject it gives.
        value: The value of that property.
        until: The time from which it no longer holds. An earlier value then holds again.
        many: The attribute has several values at once, as languages spoken do, so this value
            replaces no other.
        record_id: The record that states it.
        at: The time from which it holds.
        source, actor: Where that record came from, and who said it.
    """

    subject: str
    attribute: str
    value: str
    until: datetime | None = None
    many: bool = False
    _: KW_ONLY
    record_id: str | None = field(default=None, compare=False)
    at: datetime | None = field(default=None, compare=False)
    source: Source | None = field(default=None, compare=False)
    actor: str | None = field(default=None, compare=False)


class StatedFact(Frozen):
    """A `Fact`, checked, as an event holds it."""

    subject: Name
    attribute: Name
    value: Text
    until: Moment | None = None
    many: bool = False

    @model_validator(mode="before")
    @classmethod
    def _accept_a_fact(cls, given: Any) -> Any:
        if isinstance(given, Fact):
            if not given.record_id and (given.at or given.source or given.actor):
                warnings.warn(_NOT_ITS_OWN, stacklevel=1)
            given = {name: getattr(given, name) for name in cls.model_fields}
        if isinstance(given, dict) and type(given.get("value")) in (int, float):
            return {**given, "value": str(given["value"])}
        return given

    def as_fact(self) -> Fact:
        return Fact(self.subject, self.attribute, self.value, self.until, self.many)


class QuotedFact(Frozen):
    """A fact that a language model proposed, with the words it rests on."""

    subject: Name
    attribute: Name
    value: Text
    quote: Text
    many: bool = False
    replaces: bool = False


class Statement(NamedTuple):
    subject: str
    attribute: str
    value: str
    span: Span
    """The words that say this and nothing else, change markers included."""
    value_span: Span
    displaces: bool = False
    """It replaces other values: the attribute has only one, or the text marks a change."""
    many: bool = False
    """Values add up, so only the opposite claim about the same value replaces this one."""
    negated: bool = False
    """It denies this value and says nothing of any other."""
    negated_attribute: str | None = None
    """What to call the denial where it is a fact in its own right, such as "dislikes"."""
    rivals: frozenset[str] = frozenset()
    """Folded values that it replaces though it does not displace: one country, another."""
    guessed: bool = False
    """Its subject is unwritten, or its name has no capital. It replaces only other guesses."""
    is_holding: bool = False
    """It is a plan, a count, a vehicle or the like."""
