"""What a model is shown in one call, and what it answers.

Its ids are numbers that count from 1 in each call. They mean nothing outside it, so a model has
no way to name a record that it was not shown, in this space or another.
"""

from collections.abc import Iterable, Iterator
from datetime import date, datetime
from typing import Literal, NamedTuple

from mnemolog.domain.fields import Source


class Line(NamedTuple):
    """A record, or the part of it that is shown."""

    id: int
    position: int
    day: date
    """When it was said, in the policy's zone."""
    session: str | None
    voice: str
    source: Source
    text: str


class HeldFact(NamedTuple):
    """A fact that holds."""

    id: int
    subject: str
    attribute: str
    value: str
    stated_in: tuple[tuple[int, str], ...]
    """The position of each record that states it, with the words that give the value there."""


class Sheet(NamedTuple):
    """The messages to read, beside what they may bear on."""

    earlier: tuple[Line, ...]
    facts: tuple[HeldFact, ...]
    messages: tuple[Line, ...]

    def texts(self) -> list[tuple[int, str]]:
        """All the stored text on it, each piece with the position of its record."""
        found = []
        for line in (*self.earlier, *self.messages):
            found.append((line.position, f"{line.voice} {line.text}"))
        for fact in self.facts:
            words = f"{fact.subject} {fact.attribute} {fact.value}"
            found += [(position, words) for position, _ in fact.stated_in]
        return found


class FoundFact(NamedTuple):
    """Without an `id`, it is about whichever message has the quote."""

    id: int | None
    quote: str
    subject: str
    attribute: str
    value: str
    many: bool
    replaces: bool


class FoundEnding(NamedTuple):
    """A message says that a fact is over, and gives no new value."""

    id: int
    quote: str
    fact: int


class FoundLink(NamedTuple):
    """For `updates`, `target_quote` is the words that no longer hold."""

    id: int
    quote: str
    relation: Literal["updates", "restates"]
    target: int
    target_quote: str


class Findings(NamedTuple):
    """A model's answer. Nothing has yet checked its ids or its quotes."""

    facts: tuple[FoundFact, ...] = ()
    endings: tuple[FoundEnding, ...] = ()
    links: tuple[FoundLink, ...] = ()
    ill_formed: int = 0
    """How many more it gave that do not fit the schema, or are over its limits."""


# Cuts the unread messages of a space into stretches, each of which a model reads at once.


STRETCH_CHARS = 4000
STRETCH_MESSAGES = 30
MOST_PARTS = 8
"""A record that is longer than a stretch is read in parts, and no further than this many."""
ASSISTANT_CHARS = 500
"""An assistant reads a value back early in its reply. The rest is advice."""
_SHORT_SESSION = 6


class UnreadMessage(NamedTuple):
    """An unread record, as far as cutting needs to know it."""

    said_at: datetime
    position: int
    session: str | None
    source: Source
    length: int
    is_junk: bool
    """Such as "yes". It is shown among its neighbours, but is not worth a call."""
    is_outside: bool = False
    """A stranger may have had a hand in it, so it shares no call with what people said."""
    failures: int = 0
    unusable_answers: int = 0
    last_read: int = 0
    """The position at which a model last answered for it, if it is to be read again."""


Stretch = list[UnreadMessage]


def stretches(
    messages: Iterable[UnreadMessage], *, consent: bool, limit: int | None
) -> list[Stretch]:
    """What failed least comes first, and otherwise the oldest. `limit` counts all but junk."""
    found = []
    for thread in _threads(messages, consent):
        found += [each for each in _cut(thread) if worth_reading(each)]
    found.sort(key=_turn)
    return found if limit is None else list(_up_to(found, limit))


def worth_reading(stretch: Stretch) -> int:
    return sum(not message.is_junk for message in stretch)


def parts(text: str, source: Source) -> list[str]:
    """As much of a record as a model reads, in pieces that fit a stretch."""
    if source == "assistant":
        return [head(text, ASSISTANT_CHARS)]
    found: list[str] = []
    while text.strip() and len(found) < MOST_PARTS:
        found.append(head(text, STRETCH_CHARS))
        text = text[len(found[-1]) :]
    return found


def head(text: str, limit: int) -> str:
    """The start of a text, ending with a line, a sentence or at least a word where it can."""
    if len(text) <= limit:
        return text
    for boundary in ("\n", ". ", " "):
        if (end := text.rfind(boundary, limit // 2, limit)) >= 0:
            return text[: end + len(boundary)]
    return text[:limit]


def _threads(messages: Iterable[UnreadMessage], consent: bool) -> list[list[UnreadMessage]]:
    """A thread for each session. Where consent stands, short sessions share one."""
    sessions: dict[tuple[bool, str | None], list[UnreadMessage]] = {}
    for message in sorted(messages):
        sessions.setdefault((message.is_outside, message.session), []).append(message)
    threads: list[list[UnreadMessage]] = []
    short: dict[bool, list[UnreadMessage]] = {False: [], True: []}
    for (is_outside, _), session in sessions.items():
        if consent and len(session) < _SHORT_SESSION:
            short[is_outside] += session
        else:
            threads.append(session)
    return [*threads, *short.values()]


def _cut(thread: list[UnreadMessage]) -> Iterator[Stretch]:
    stretch: Stretch = []
    chars, room = 0, STRETCH_MESSAGES
    for message in thread:
        length = message.length
        if message.source == "assistant":
            length = min(length, ASSISTANT_CHARS)
        if stretch and (len(stretch) >= room or chars + length > STRETCH_CHARS):
            yield stretch
            stretch, chars = [], 0
        if not stretch:
            # Each unusable answer halves a stretch, until the message that causes it is alone.
            room = max(min(len(thread), STRETCH_MESSAGES) >> message.unusable_answers, 1)
        stretch.append(message)
        chars += length
    yield stretch


def _turn(stretch: Stretch) -> tuple[int, int, datetime, int]:
    first = next(message for message in stretch if not message.is_junk)
    return first.failures, first.last_read, first.said_at, first.position


def _up_to(found: list[Stretch], limit: int) -> Iterator[Stretch]:
    for stretch in found:
        kept = []
        for message in stretch:
            if limit:
                kept.append(message)
                limit -= not message.is_junk
        if kept:
            yield kept
