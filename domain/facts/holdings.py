"""What someone has or is signed up to: a plan, a car, a number of cats.

A person may have two cars, or a plan with each of two firms. So a new value replaces the old one
only where the text marks a change, or where there can be no second, as with a count of children.
"""

import re
from typing import NamedTuple

from mnemolog.domain.facts.clauses import Clause
from mnemolog.domain.facts.fact import Statement
from mnemolog.domain.facts.forms import Verb
from mnemolog.domain.facts.subjects import Marks, Subject
from mnemolog.domain.facts.values import TIERS, value_end
from mnemolog.domain.language.lexicon import Form, Grammar
from mnemolog.domain.language.lexicons import LEXICONS
from mnemolog.domain.language.spans import Span
from mnemolog.domain.language.words import match_key
from mnemolog.domain.lazy import regex

_ONE = ("a", "an", "um", "uma")
_NUMBERS = {word: str(n) for lexicon in LEXICONS for word, n in lexicon.numbers.items()}
_NUMBERS |= {"no": "0", **dict.fromkeys(_ONE, "1")}
_LAST_WORD = regex(r"\S+$")


class Holding(NamedTuple):
    """The attribute and value that the words after a verb give."""

    attribute: str
    value: str
    span: Span
    one_value: bool = False
    replaces: bool = True
    """False for "I have a cat", which one may say of one of three."""


def read(clause: Clause, form: Form, verb: Verb, subject: Subject, marks: Marks) -> list[Statement]:
    """The statement of a clause whose form has a `value` pattern, if the rest of it fits that."""
    assert form.value is not None
    stop = value_end(clause, verb.value_start, clause.end)
    found = form.value.fullmatch(clause.text, verb.value_start, stop)
    if found is None or (marks.negated and (form.negated or form.marks_change)):
        return []
    holding = _READINGS[form.reading](found, form, clause.language)
    if holding is None:
        return []
    marks = marks._replace(
        negated=marks.negated or form.negated, changed=marks.changed or form.marks_change
    )
    statement = Statement(
        subject.name,
        holding.attribute,
        holding.value,
        span=(clause.start, clause.end),
        value_span=holding.span,
        displaces=holding.replaces and marks.displace(subject, one_value=holding.one_value),
        negated=marks.negated,
        is_holding=True,
    )
    return [statement]


def _plan(found: re.Match[str], form: Form, language: Grammar) -> Holding | None:
    """The "Premium" of "the Spotify Premium plan" is the value of a "spotify plan"."""
    start, end = found.span("value")
    words = match_key(found["value"]).split()
    if not language.function_words.isdisjoint(words):
        return None
    provider = match_key(found["of"] or "")
    if len(words) > 1 and words[-1] in TIERS and words[0] not in TIERS:
        provider = provider or " ".join(words[:-1])
        start += len(_LAST_WORD.sub("", found["value"]))
    elif len(words) > 1 and words[0].isdigit():
        provider = provider or words[-1]  # "The 14 meal plan".
    elif words[0] not in TIERS and found["value"].islower() and found["value"][0].isalpha():
        return None  # "The wrong plan", "the payment plan".
    attribute = f"{provider} {form.attribute}".strip()
    return Holding(attribute, found.string[start:end], (start, end))


def _count(found: re.Match[str], form: Form, language: Grammar) -> Holding | None:
    number, noun = match_key(found["value"]), match_key(found["of"])
    counted = language.counted.get(noun)
    if counted is None:
        return None  # Having "two questions" or "a headache" is true for a moment.
    attribute, value = f"{form.attribute} {counted}", _NUMBERS.get(number, number)
    return Holding(
        attribute, value, found.span("value"), one_value=True, replaces=number not in _ONE
    )


def _named(found: re.Match[str], form: Form, language: Grammar) -> Holding | None:
    """A make or a firm: "a Fiesta" is one, and "a lot" and "a forklift" are not."""
    words = match_key(found["value"]).split()
    if not language.function_words.isdisjoint(words) or language.pointers.intersection(words):
        return None
    if found["value"].islower() or language.restriction.search(found["value"]):
        return None
    return Holding(form.attribute, found["value"], found.span("value"))


def _measure(found: re.Match[str], form: Form, language: Grammar) -> Holding | None:
    """An amount, or the version of a named tool."""
    of = match_key(found.groupdict().get("of") or "")
    if of in language.function_words:
        return None
    attribute = f"{of} {form.attribute}".strip()
    return Holding(attribute, found["value"], found.span("value"))


_READINGS = {"plan": _plan, "count": _count, "named": _named, "measure": _measure}
