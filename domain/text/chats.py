"""The records of a list of messages, and how a chat that is sent again finds those it has."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice
from typing import Any

from mnemolog.domain import fields
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.text.messages import (
    SOURCE_OF_ROLE,
    Message,
    fields_of,
    first_value,
    keyword,
    read_message,
)

# The text that version 0.1 took from a message, by which its records are known again.
#
# It kept reasoning and attachments in the speaker's text. A chat that it stored must still match
# when it is sent or imported again, so this reading never changes.


_REASONING = ("reasoning", "reasoning_text", "summary_text", "thinking")


def former_fields(given: object) -> dict[str, Any] | None:
    """The `text`, `source` and `actor` that were stored for a message, if any were."""
    message = fields_of(given) or {}
    role = keyword(message.get("role") or message.get("type"))
    source = "tool" if role.endswith("_call_output") else SOURCE_OF_ROLE.get(role)
    if source is None:
        return None
    content = first_value(message, ("content", "output", "refusal", "text", "parts"))
    text = _text(content, 0)
    if not text.strip() and isinstance(content, list | tuple):
        parts = [fields_of(part) or {} for part in content]
        results = [part.get("content") for part in parts if part.get("type") == "tool_result"]
        text, source = _text(results, 0), "tool"
    if not text.strip():
        return None
    name = message.get("name")
    actor = {"actor": name.strip()} if isinstance(name, str) and name.strip() else {}
    return {"text": text, "source": source, **actor}


def _text(content: object, depth: int) -> str:
    if isinstance(content, str):
        return content
    if isinstance(content, list | tuple) and depth < fields.METADATA_DEPTH:
        return "\n".join(filter(None, (_text(part, depth + 1) for part in content)))
    part = fields_of(content) or {}
    if keyword(part.get("type")) not in _REASONING:
        for key in ("text", "refusal", "transcript"):
            if isinstance(text := part.get(key), str):
                return text
    return ""


@dataclass(frozen=True, slots=True)
class SentMessage:
    """A message of the chat, with its index, as it was given and as it was read."""

    number: int
    given: object
    message: Message

    def records(self, shared: Mapping[str, Any], user: str | None) -> list[dict[str, Any]]:
        """A record for each turn. A message's own `at` and `metadata` go over the shared ones."""
        own: dict[str, Any] = {}
        if self.message.at is not None:
            own["at"] = self.message.at
        if (metadata := self.message.metadata) is not None:
            common = shared.get("metadata")
            if isinstance(metadata, Mapping) and isinstance(common, Mapping):
                metadata = {**common, **metadata}
            own["metadata"] = metadata
        records = []
        for turn in self.message.turns:
            speaker = {"actor": user} if turn.source == "user" else {}
            records.append({**shared, **speaker, **turn.fields(), **own})
        return records


def read_chat(messages: object) -> list[SentMessage]:
    """The messages that have something to store."""
    if isinstance(messages, str | bytes | Mapping) or not isinstance(messages, Iterable):
        raise InvalidInput("messages: give a list of chat messages")
    listed = list(islice(messages, fields.RECORDS_PER_BATCH + 1))
    if len(listed) > fields.RECORDS_PER_BATCH:
        raise InvalidInput(f"messages: over the limit of {fields.RECORDS_PER_BATCH:,} in one call")
    sent = []
    for number, given in enumerate(listed):
        try:
            sent.append(SentMessage(number, given, read_message(given)))
        except InvalidInput as error:
            raise InvalidInput(f"messages[{number}]: {error}") from None
    return [each for each in sent if each.message.turns]


# Lines up the messages of one call with those that the chat already has.
#
# A call may hold the whole chat, its latest messages, only new ones, or the chat with a message
# edited. Messages are given as numbers here, and two that say the same have the same number.


Matches = dict[int, int]
"""From the place of a sent message to that of the stored one which it is."""


def overlap(stored: Sequence[int], sent: Sequence[int]) -> Matches:
    """The most messages that both end the stored chat and start the call."""
    for length in range(min(len(stored), len(sent)), 0, -1):
        start = len(stored) - length
        ends_agree = stored[start] == sent[0] and stored[-1] == sent[length - 1]
        if ends_agree and stored[start:] == sent[:length]:
            return {place: start + place for place in range(length)}
    return {}


def line_up(stored: Sequence[int], sent: Sequence[int]) -> Matches:
    """The overlap, unless the call is plainly the stored chat with something edited or left out.

    Words that recur by chance, such as "yes", must not make new messages look like old ones. So
    it takes two matches, and one of them must start the call or end the chat.
    """
    continued = overlap(stored, sent)
    if 2 * len(continued) > len(sent):
        return continued
    alike = in_common(stored, sent)
    if len(alike) < max(2, 2 * len(continued)):
        return continued
    reaches_the_end = len(stored) - 1 in alike.values()
    if reaches_the_end or (0 in alike and not continued):
        return alike
    return continued


def in_common(stored: Sequence[int], sent: Sequence[int]) -> Matches:
    """The messages that both have, in the same order, as a diff finds them."""
    matches = {}
    for own, other, length in SequenceMatcher(None, sent, stored).get_matching_blocks():
        for step in range(length):
            matches[own + step] = other + step
    return matches
