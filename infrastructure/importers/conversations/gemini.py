"""A session of Gemini CLI, as it keeps them under `~/.gemini/tmp/PROJECT/chats`.

The first line names the session, and a message is written again whenever it grows. Early versions
wrote one object, with all the messages in it.
"""

from collections.abc import Iterator
from contextlib import suppress

from mnemolog.domain.fields import Source
from mnemolog.domain.text.messages import Piece, turns_of
from mnemolog.infrastructure.importers.conversations.turns import (
    HOUSEKEEPING,
    UNDONE,
    as_typed,
    entries_of,
    objects_at,
    read_pieces,
    text_at,
)
from mnemolog.infrastructure.importers.dates import FileDates
from mnemolog.infrastructure.importers.entries import BadRow, Finding, Skipped, guarded
from mnemolog.infrastructure.importers.files.json_files import JsonObject, objects_of, read_objects
from mnemolog.infrastructure.importers.files.text import InputFile
from mnemolog.infrastructure.importers.formats import JSON_SUFFIXES, Format

NO_REPLY = "[no response text]"
SUMMARY = "<state_snapshot>"
"""It starts the message that stands for the earlier ones after a compression."""
_AFTER_SUMMARY = "Got it. Thanks for the additional context!"
_INSERTED_TAGS = ("hook_context", "session_context", "state_snapshot")
_BEFORE_FILES = "--- Content from referenced files ---"


def typed(text: str) -> str:
    """What the person typed of a prompt. The files that they name with `@` are added to its end."""
    return as_typed(text.partition(_BEFORE_FILES)[0], _INSERTED_TAGS).strip()


class _Session:
    def __init__(self, file: InputFile) -> None:
        self._header: JsonObject = {}
        self._latest: dict[str, JsonObject] = {}
        """Each message as it was last written, less those that the user went back on."""
        self._read: set[str] = set()
        for _, line in objects_of(file):
            self._header = self._header or (line if "sessionId" in line else {})
            ids = list(self._latest) if "$rewindTo" in line else []
            if line.get("$rewindTo") in ids:
                for undone in ids[ids.index(line["$rewindTo"]) :]:
                    del self._latest[undone]
            with suppress(BadRow):  # It is reported when the line is read.
                self._latest |= {str(each.get("id")): each for each in _messages(line)}
        self._dates = FileDates(file.options.day_first, self._every_date)

    def line(self, place: str, line: JsonObject) -> Iterator[Finding]:
        messages = _messages(line)
        if not messages:
            yield Skipped(place, HOUSEKEEPING)
        for message in messages:
            yield from guarded(place, self._message(place, text_at(message, "id")))

    def _message(self, place: str, id: str) -> Iterator[Finding]:
        if not id:
            raise BadRow("id is missing; import the session's file as Gemini CLI wrote it")
        if id in self._read:
            return
        self._read.add(id)
        if (message := self._latest.get(id)) is None:
            yield Skipped(place, UNDONE)
            return
        kind = text_at(message, "type").lower()
        pieces = read_pieces(message.get("content")) if kind in ("user", "gemini") else []
        text = "\n".join(piece.text for piece in pieces if not piece.source)
        text = typed(text) if kind == "user" else text.removeprefix(_AFTER_SUMMARY)
        if not text:
            yield Skipped(place, HOUSEKEEPING)
            return
        # What a subagent is asked was written by the model, and not by the user.
        is_persons = kind == "user" and self._header.get("kind") != "subagent"
        speaker: Source = "user" if is_persons else "assistant"
        shared = {
            "session": text_at(self._header, "sessionId"),
            "at": self._dates.read(place, "timestamp", message.get("timestamp")),
        }
        turns = turns_of([Piece(None, text)], speaker, None)
        yield from entries_of(place, turns, f"gemini:{id}", shared)

    def _every_date(self) -> Iterator[tuple[str, object]]:
        return ((f"message {id}", each.get("timestamp")) for id, each in self._latest.items())


def _messages(line: JsonObject) -> list[JsonObject]:
    return [line] if "type" in line else objects_at(line, "messages")


GEMINI = Format(
    name="gemini",
    read=lambda file: read_objects(file, _Session(file).line),
    suffixes=JSON_SUFFIXES,
    matches_object=lambda line: "sessionId" in line and "projectHash" in line,
    is_side_file=lambda path, _: path.startswith(".gemini/"),
    holds_secrets=True,
)
