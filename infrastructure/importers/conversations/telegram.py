"""The `result.json` that Telegram Desktop exports, of one chat or of a whole account.

The sender is the actor, and the chat's name is the context. A bot's replies and forwarded messages
have the source `tool`.
"""

import re
from collections.abc import Iterator

from mnemolog.infrastructure.importers.conversations.turns import (
    EXPORT_AGAIN,
    identified,
    object_at,
    objects_at,
    text_at,
)
from mnemolog.infrastructure.importers.entries import BadRow, Finding, Skipped, fingerprint, guarded
from mnemolog.infrastructure.importers.files.json_files import JsonObject, dates_of, read_objects
from mnemolog.infrastructure.importers.files.text import InputFile
from mnemolog.infrastructure.importers.formats import JSON_SUFFIXES, Format

_LISTS_OF_CHATS = ("chats", "left_chats")
_KIND_OF_CHAT = re.compile(r"_(chat|group|supergroup|channel|messages|codes)$|^replies$")


class _Export:
    """Reads each chat as a session. The messages of a long one follow it one by one."""

    def __init__(self, file: InputFile) -> None:
        self._file = file
        self._dates = dates_of(file, "date")
        self._chat: JsonObject = {}

    def read(self, place: str, data: JsonObject) -> Iterator[Finding]:
        if not _is_telegram(data):
            yield from self._message(place, data)
            return
        listed = [c for key in _LISTS_OF_CHATS for c in objects_at(object_at(data, key), "list")]
        for chat in listed or [data]:
            self._chat = chat
            for message in objects_at(chat, "messages"):
                inner = f"{place}, message {message.get('id')}"
                yield from guarded(inner, self._message(inner, message))

    def _message(self, place: str, message: JsonObject) -> Iterator[Finding]:
        if text_at(message, "type").strip().lower() == "service":
            yield Skipped(place, "a notice of the app, such as someone joining")
            return
        # `date` is in the exporting computer's zone, and older exports have only that.
        at = self._dates.read(place, "date", message.get("date_unixtime") or message.get("date"))
        if at is None:
            raise BadRow(f"date is missing; {EXPORT_AGAIN}")
        chat, text = self._chat.get("id"), _words(message.get("text"))
        is_bot = self._chat.get("type") == "bot_chat" and message.get("from_id") == f"user{chat}"
        is_forwarded = "forwarded_from" in message
        fields = {
            "text": text,
            "source": "tool" if is_bot or is_forwarded else self._file.options.source or "user",
            "actor": message.get("forwarded_from", message.get("from") or message.get("from_id")),
            "session": f"telegram:{chat}",
            "context": self._chat.get("name"),
            "at": at,
            # A reaction marks a message as edited, so only its words show a real edit.
            "ref": f"telegram:{fingerprint([chat, message.get('id'), text])}",
        }
        yield from identified(place, fields)


def _words(text: object) -> str:
    """A text with styles or links is a list of its stretches."""
    words = ""
    for stretch in text if isinstance(text, list) else [text]:
        part = stretch if isinstance(stretch, dict) else {"text": stretch}
        words += text_at(part, "text") + (f" ({part['href']})" if part.get("href") else "")
    return words


def _is_telegram(data: JsonObject) -> bool:
    is_account = any(isinstance(data.get(k), dict) and "list" in data[k] for k in _LISTS_OF_CHATS)
    is_chat = data.keys() - {"name"} == {"type", "id", "messages"}
    return is_account or (is_chat and bool(_KIND_OF_CHAT.search(str(data["type"]).lower())))


TELEGRAM = Format(
    name="telegram",
    read=lambda file: read_objects(file, _Export(file).read),
    suffixes=JSON_SUFFIXES,
    matches_object=_is_telegram,
    is_side_file=lambda path, beside_chats: beside_chats and "/files/" in path,
)
