"""The messages of one call, and the arguments of `remember` that each of their turns gets."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from mnemolog.domain import limits
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.text.messages.message import Message, read_message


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
    listed = list(islice(messages, limits.RECORDS_PER_BATCH + 1))
    if len(listed) > limits.RECORDS_PER_BATCH:
        raise InvalidInput(f"messages: over the limit of {limits.RECORDS_PER_BATCH:,} in one call")
    sent = []
    for number, given in enumerate(listed):
        try:
            sent.append(SentMessage(number, given, read_message(given)))
        except InvalidInput as error:
            raise InvalidInput(f"messages[{number}]: {error}") from None
    return [each for each in sent if each.message.turns]
