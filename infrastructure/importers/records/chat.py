"""Chat logs: one message to a line, or one conversation to a line under `messages`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.text.chats import former_fields
from mnemolog.domain.text.messages import PROMPT_ROLES, Turn, read_message
from mnemolog.infrastructure.importers.entries import BadRow, Finding, RecordEntry, Refs, Skipped
from mnemolog.infrastructure.importers.files.json_files import (
    JsonObject,
    dates_of,
    first_of,
    read_object,
    read_objects,
)
from mnemolog.infrastructure.importers.files.text import InputFile
from mnemolog.infrastructure.importers.formats import JSON_SUFFIXES, Format
from mnemolog.infrastructure.importers.records.building import RecordBuilder

_SESSION_KEYS = ("session", "session_id", "conversation_id", "thread_id", "chat_id")
_TIME_KEYS = ("at", "timestamp", "created_at", "create_time", "created", "time", "date", "ts")
_PASSED_ON = ("space", "actor", "context", "metadata")


def turns_in(place: str, message: JsonObject) -> tuple[Turn, ...] | Skipped:
    """The turns of a message, or why it has none."""
    try:
        read = read_message(message)
    except InvalidInput as error:
        raise BadRow(str(error)) from None
    return read.turns or Skipped(place, "system prompt" if read.is_prompt else "no text")


class _ChatLog:
    def __init__(self, file: InputFile) -> None:
        self._builder = RecordBuilder()
        self._former_builder = RecordBuilder()
        self._sessions = Refs("chat")
        self._dates = dates_of(file, *_TIME_KEYS)

    def read(self, place: str, data: JsonObject) -> Iterator[Finding]:
        if "messages" not in data:
            yield from self._message({}, place, data)
            return
        messages = data["messages"]
        if not isinstance(messages, list):
            raise BadRow.value("messages", messages, "write a list of messages")
        if not messages:
            yield Skipped(place, "no messages")
        session = first_of(data, (*_SESSION_KEYS, "id"))
        shared = _surroundings(data)
        shared["session"] = self._unnamed_session(messages) if session is None else session
        read = partial(self._message, shared)
        for number, message in enumerate(messages, 1):
            yield from read_object(f"{place}, message {number}", message, read)

    def _message(self, shared: JsonObject, place: str, message: JsonObject) -> Iterator[Finding]:
        turns = turns_in(place, message)
        if isinstance(turns, Skipped):
            yield turns
            return
        own = _surroundings(message)
        own["at"] = self._dates.read(place, "the time", own.get("at", shared.get("at")))
        former, known_as = former_fields(message), tuple[str, ...]()
        if former and all(turn.fields() != former for turn in turns):
            known_as = self._former_ref(place, {**shared, **former, **own})
        for turn in turns:
            for entry in self._builder.build(place, {**shared, **turn.fields(), **own}):
                yield replace(entry, known_as=known_as) if isinstance(entry, RecordEntry) else entry

    def _former_ref(self, place: str, fields: JsonObject) -> tuple[str, ...]:
        """A ref is a hash of the text, so a message that now reads differently had another."""
        with suppress(BadRow):  # Then it was never stored.
            for entry in self._former_builder.build(place, fields):
                if isinstance(entry, RecordEntry):
                    return (entry.fields["ref"],)
        return ()

    def _unnamed_session(self, messages: list[Any]) -> str:
        """Named after its opening, so that it keeps its name as it grows."""
        said = (
            m for m in messages if isinstance(m, dict) and str(m.get("role")) not in PROMPT_ROLES
        )
        return self._sessions.next_for(next(said, {}).get("content"))


def _surroundings(data: JsonObject) -> JsonObject:
    found = {key: data.get(key) for key in _PASSED_ON}
    found |= {"session": first_of(data, _SESSION_KEYS), "at": first_of(data, _TIME_KEYS)}
    return {key: value for key, value in found.items() if value is not None}


def _is_chat(data: JsonObject) -> bool:
    is_langchain = {"type", "data"} == data.keys() or {"lc", "kwargs"} <= data.keys()
    if is_langchain or data.keys() == {"parts"} or {"kind", "parts"} <= data.keys():
        return True
    if "role" in data or {"type", "content"} <= data.keys():
        is_record = "text" in data and ("source" in data or "ref" in data)
        if not is_record and "memory" not in data:
            return True
    return "messages" in data and data.keys().isdisjoint(("mapping", "text", "memory", "results"))


CHAT = Format(
    name="chat",
    read=lambda file: read_objects(file, _ChatLog(file).read),
    suffixes=JSON_SUFFIXES,
    matches_object=_is_chat,
)
