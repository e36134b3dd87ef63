"""`remember_messages`: which messages of a call the chat has already, and the refs of the rest.

A chat is named by its `ref`, or else by its session. Its messages have the refs `name:number`, in
the order in which they came, so its end is found by a few look-ups, however long it is. Refs
outlive erasure. So does a message's fingerprint, by which an erased one is known if it comes again.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from hashlib import blake2b
from typing import NamedTuple

import orjson

from mnemolog.domain import fields
from mnemolog.domain.commands.base import LogEnd
from mnemolog.domain.commands.records import RememberMessages
from mnemolog.domain.errors import Conflict, InvalidInput
from mnemolog.domain.events import Entry, Remembered
from mnemolog.domain.people import ERASED, takes_up
from mnemolog.domain.text.blocks import lift_echoes, may_hold_blocks
from mnemolog.domain.text.chats import SentMessage, former_fields, in_common, line_up, overlap

_LONGEST_GAP = 64
"""Prompts and tool calls leave gaps in a chat's numbers, but none is longer than this."""
_STEPS = [digit * 8**power for power in range(7) for digit in range(1, 8)]
_LOOK_BACK = 32
_MESSAGES_OF_AN_EXCHANGE = 4
_FINGERPRINT_BYTES = 2
"""Enough to know a message by its place, and far too little to find its words by trying."""


class Drafted(NamedTuple):
    """A sent message, and the event for each of its turns."""

    sent: SentMessage
    drafts: list[Remembered]

    @property
    def main(self) -> Remembered:
        labels = [turn.label for turn in self.sent.message.turns]
        return self.drafts[labels.index("")]


class _Stored(NamedTuple):
    """The main record of a stored message."""

    ref: str
    entry: Entry
    number: int | None = None
    """`None` where version 0.2 named it by its `digest`."""
    digest: str | None = None

    @property
    def fingerprint(self) -> int | None:
        return getattr(self.entry.event, "fingerprint", None)

    @property
    def is_edit(self) -> bool:
        return getattr(self.entry.event, "edited", False) or self.ref.endswith(":edited")


def decide_chat(
    command: RememberMessages, messages: Sequence[Drafted], log: LogEnd
) -> list[Remembered | tuple[str, Entry]]:
    """For each turn, the event to append, or the ref and the entry that it has already."""
    name = command.ref or _name_of_session(command.session)
    if name is None or not messages:
        return [draft for each in messages for draft in each.drafts]
    last = _last_number(name, messages[-1].sent.number, log)
    stored = _stored_by_number(name, last, messages, log)
    if command.ref:
        stored += _stored_by_digest(name, messages, log)
    stored.sort(key=lambda each: each.entry.position)
    known = _known(command, name, messages, stored)

    refs = []
    for place, match in known.items():
        refs += [turn.ref(match.ref) for turn in messages[place].sent.message.turns if turn.label]
    entries = {match.ref: match.entry for match in known.values()} | log.with_refs(refs)
    last_known = max(known, default=-1)
    turns: list[Remembered | tuple[str, Entry]] = []
    erased_turn = ""
    for place, message in enumerate(messages):
        if message.main.source == "user":
            is_erased = place in known and known[place].entry.erased
            erased_turn = message.main.text if is_erased else ""
        if place in known:
            # A stored message gains no further turn, which could bring back erased text.
            own_refs = [turn.ref(known[place].ref) for turn in message.sent.message.turns]
            turns += [(ref, entries[ref]) for ref in own_refs if ref in entries]
        else:
            last = min(max(last + 1, message.sent.number), last + _LONGEST_GAP)
            drafts = _numbered(name, last, message, edited=place < last_known)
            turns += [_without_words_of(erased_turn, draft) for draft in drafts]
    return turns


def _without_words_of(erased_turn: str, reply: Remembered) -> Remembered:
    """A reply that came too late to be erased with its turn keeps only its place in the chat."""
    if erased_turn and takes_up(reply.text, erased_turn):
        return reply.model_copy(update={"text": ERASED})
    return reply


def _name_of_session(session: str | None) -> str | None:
    """A hash, since a session's name can be as long as a ref, or be the same as one."""
    return session and f"chat-{blake2b(session.encode(), digest_size=8).hexdigest()}"


def _numbered(name: str, number: int, message: Drafted, *, edited: bool) -> list[Remembered]:
    drafts = []
    for turn, draft in zip(message.sent.message.turns, message.drafts, strict=True):
        ref = turn.ref(f"{name}:{number}")
        if len(ref) > fields.NAME_CHARACTERS:
            raise InvalidInput("ref: too long to have a message's number added to it")
        marks = {"fingerprint": _fingerprint(name, _masked_digest(message)), "edited": edited}
        drafts.append(draft.model_copy(update={"ref": ref, **({} if turn.label else marks)}))
    return drafts


# Which messages are known


def _known(
    command: RememberMessages, name: str, messages: Sequence[Drafted], stored: list[_Stored]
) -> dict[int, _Stored]:
    """For the place of each sent message that the chat has, the stored one."""
    if not stored:
        return {}
    # An edit was stored after the messages that follow it in the chat, so it has no place in line.
    in_line = [each for each in stored if not each.is_edit]
    words = _Words(name, messages, stored[0].entry.stream)
    old, new = [words.of_stored(each) for each in in_line], words.of_sent
    is_whole = command.ref is not None and not command.only_new
    is_exchange = _is_one_exchange(messages)
    if is_whole and old[: len(new)] == new[: len(old)]:
        matches = {place: place for place in range(min(len(old), len(new)))}
    elif is_whole:
        matches = in_common(old, new)
    else:
        matches = overlap(old, new) if is_exchange else line_up(old, new)
    known = {place: in_line[other] for place, other in matches.items()}

    edits = {words.of_stored(each): each for each in stored if each.is_edit}
    for place in range(max(known, default=0)):
        if place not in known and new[place] in edits:
            known[place] = edits.pop(new[place])
    _match_erased(messages, known, in_line, is_whole=is_whole)

    if is_whole:
        _refuse_a_change(name, messages, known, in_line)
    if command.ref is None and is_exchange and _is_said_again(messages, known):
        return {}
    return known


class _Words:
    """Gives messages numbers, so that two have the same one if they say the same."""

    def __init__(self, name: str, messages: Sequence[Drafted], stream: str) -> None:
        self._numbers: dict[object, int] = {}
        self.of_sent = []
        for place, message in enumerate(messages):
            digest = _digest(message.sent, [turn.text for turn in message.sent.message.turns])
            masked = _masked_digest(message)
            number = self._numbers.setdefault(masked, place)
            self.of_sent.append(number)
            self._numbers[digest] = number
            # It may have been stored before masking was on, or by an earlier version.
            prints = (_fingerprint(name, masked), _fingerprint(name, digest))
            for fingerprint in prints:
                self._numbers.setdefault(fingerprint, number)
            for source, text in _readings(message):
                as_stored = lift_echoes(text, stream)[0]
                for mark in (*prints, None):
                    self._numbers.setdefault((mark, source, as_stored), number)

    def of_stored(self, stored: _Stored) -> int:
        event, key = stored.entry.event, object()
        if stored.digest is not None:
            key = stored.digest
        elif stored.fingerprint is not None and _has_lost_words(stored.entry):
            key = stored.fingerprint
        elif isinstance(event, Remembered):
            key = (stored.fingerprint, event.source, event.text)
        return self._numbers.get(key, -stored.entry.position)


def _has_lost_words(entry: Entry) -> bool:
    """It or its turn was erased, or the recalled blocks in it were stored apart."""
    event = entry.event
    return not isinstance(event, Remembered) or event.text == ERASED or may_hold_blocks(event.text)


def _readings(message: Drafted) -> set[tuple[str, str]]:
    """Each source and text that the message's main record may have."""
    readings: set[tuple[str, str]] = {(message.main.source, message.main.text)}
    readings |= {(turn.source, turn.text) for turn in message.sent.message.turns if not turn.label}
    if former := former_fields(message.sent.given):
        readings.add((former["source"], former["text"]))
    return readings


def _is_one_exchange(messages: Sequence[Drafted]) -> bool:
    """So few messages can be the same as earlier ones by chance, as in "Leeds", "York", "Leeds"."""
    from_the_user = sum(each.main.source == "user" for each in messages)
    return from_the_user <= 1 and len(messages) <= _MESSAGES_OF_AN_EXCHANGE


def _is_said_again(messages: Sequence[Drafted], known: dict[int, _Stored]) -> bool:
    """Only a ref, or the same time, tells a retry from someone who repeats the last exchange."""
    if len(known) < len(messages) or any(each.entry.erased for each in known.values()):
        return False
    return messages[0].main.at != known[0].entry.at


def _match_erased(
    messages: Sequence[Drafted], known: dict[int, _Stored], stored: list[_Stored], *, is_whole: bool
) -> None:
    """An erased message without a fingerprint is known by its number, or its distance from a match.

    In a chat that is sent whole, so is any erased one, since the sender may have blanked it too.
    """
    shift = None
    for place, match in known.items():
        if match.number is not None:
            shift = match.number - messages[place].sent.number
            break
    numbers = [each.number for each in stored if each.number is not None]
    if shift is None and not is_whole and messages[-1].sent.number < max([1, *numbers]):
        return
    taken = {match.ref for match in known.values()}
    erased = {}
    for each in stored:
        if each.entry.erased and each.ref not in taken and (is_whole or each.fingerprint is None):
            erased[each.number] = each
    for place, message in enumerate(messages):
        if blank := erased.get(message.sent.number + (shift or 0)):
            known.setdefault(place, blank)


def _refuse_a_change(
    name: str, messages: Sequence[Drafted], known: dict[int, _Stored], stored: list[_Stored]
) -> None:
    """A chat that is sent whole may only grow at its end."""
    new = [place for place in range(len(messages)) if place not in known]
    if new and (stored[-1] not in known.values() or new[0] < max(known)):
        raise Conflict(
            f"messages[{messages[new[0]].sent.number}] differs from what is stored under the ref "
            f"{name!r}. Give another chat a ref of its own, or pass only_new to add to this one."
        )


# Fingerprints


def _digest(sent: SentMessage, texts: Sequence[str]) -> str:
    """Stored refs and fingerprints are made from this, so it never changes."""
    at = sent.message.at
    if isinstance(at, datetime) and at.tzinfo:
        at = at.astimezone(UTC)
    digest = blake2b(orjson.dumps(at, default=str), digest_size=12)
    for turn, text in zip(sent.message.turns, texts, strict=True):
        for field in (turn.source, turn.actor or "", text):
            digest.update(f"{len(field)}:{field}".encode(errors="replace"))
    return digest.hexdigest()


def _masked_digest(message: Drafted) -> str:
    return _digest(message.sent, [draft.text for draft in message.drafts])


def _fingerprint(name: str, digest: str) -> int:
    salted = blake2b(f"{name}:{digest}".encode(), digest_size=_FINGERPRINT_BYTES)
    return int.from_bytes(salted.digest())


# Reading the stored chat


def _last_number(name: str, guess: int, log: LogEnd) -> int:
    """Long steps come near the end, and a stretch with no message proves it. -1 for a new chat."""
    last = -1
    while True:
        far = [last + step for step in _STEPS] + [max(guess, last + 1)]
        near = range(last + 1, last + _LONGEST_GAP + 1)
        found = _at_numbers(name, far, log) or _at_numbers(name, near, log)
        if not found:
            return last
        last = max(each.number or 0 for each in found)


def _stored_by_number(
    name: str, last: int, messages: Sequence[Drafted], log: LogEnd
) -> list[_Stored]:
    """The chat's end, and its start in case the call goes back to that. The rest is not read."""
    wanted = 2 * len(messages) + (0 if _is_one_exchange(messages) else _LOOK_BACK)
    stored: list[_Stored] = []
    unread = last + 1
    while unread and len(stored) < wanted:
        numbers = range(max(0, unread - wanted), unread)
        stored += _at_numbers(name, numbers, log)
        unread = numbers.start
    return stored + _at_numbers(name, range(min(messages[-1].sent.number + 1, unread)), log)


def _at_numbers(name: str, numbers: Sequence[int], log: LogEnd) -> list[_Stored]:
    number_of = {f"{name}:{number}": number for number in numbers}
    return [_Stored(ref, entry, number_of[ref]) for ref, entry in log.with_refs(number_of).items()]


def _stored_by_digest(name: str, messages: Sequence[Drafted], log: LogEnd) -> list[_Stored]:
    """With `only_new`, version 0.2 stored a chat's second "yes" as `name:digest:2`."""
    digests = set()
    for each in messages:
        digests.add(_digest(each.sent, [turn.text for turn in each.sent.message.turns]))
    stored, count = [], 0
    while digests:
        count += 1
        digest_of = {}
        for digest in digests:
            ref = f"{name}:{digest}:{count}"
            digest_of[ref] = digest_of[f"{ref}:edited"] = digest
        found = log.with_refs(digest_of)
        stored += [_Stored(ref, entry, digest=digest_of[ref]) for ref, entry in found.items()]
        digests = {digest_of[ref] for ref in found}
    return stored
