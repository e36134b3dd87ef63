"""A rollout of the Codex CLI, as it keeps them under `~/.codex/sessions`.

Each turn is there twice: as an item for the model, and as an event for the screen. Only the items
are read. Early versions wrote the items alone, without a wrapper or a time.
"""

import json
from collections.abc import Iterator
from contextlib import suppress

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.fields import Source
from mnemolog.domain.text.messages import Piece, Turn, read_message, turns_of
from mnemolog.infrastructure.importers.conversations.turns import (
    HOUSEKEEPING,
    UNDONE,
    as_typed,
    entries_of,
    object_at,
    project_of,
    read_pieces,
    text_at,
)
from mnemolog.infrastructure.importers.entries import BadRow, Finding, Moment, Refs, Skipped
from mnemolog.infrastructure.importers.files.json_files import (
    JsonObject,
    dates_of,
    objects_of,
    read_objects,
)
from mnemolog.infrastructure.importers.files.text import InputFile
from mnemolog.infrastructure.importers.formats import JSON_SUFFIXES, Format

_WRAPPERS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_EARLY_HEADER = frozenset({"id", "timestamp", "instructions"})
# The app writes these into messages under the user's role, though nobody typed them.
_INSERTED_TAGS = (
    *("environment_context", "user_instructions", "user_shell_command", "user_action"),
    *("turn_aborted", "subagent_notification", "skill", "recommended_plugins"),
    *("codex_internal_context", "hook_prompt"),
)
_INSERTED_STARTS = (
    *("# AGENTS.md instructions", "<image>", "<image name=", "</image>"),
    "Warning: apply_patch was requested via ",
    "Warning: The maximum number of unified exec processes",
    "Warning: Your account was flagged for",
)
_ROLLBACK = "thread_rolled_back"
_AFTER_IDE_CONTEXT = "## My request for Codex:"


class _Rollout:
    """Reads one file, whose first line names the session."""

    def __init__(self, file: InputFile) -> None:
        self._dates = dates_of(file, "timestamp")
        self._refs = Refs("codex")
        self._header: JsonObject = {}
        self._time: Moment | None = None
        self._undone = _rolled_back(file)

    def line(self, place: str, line: JsonObject) -> Iterator[Finding]:
        self._time = self._dates.read(place, "timestamp", line.get("timestamp")) or self._time
        kind = text_at(line, "type").lower()
        item = object_at(line, "payload") if "payload" in line else line
        if kind == "session_meta" or line.keys() >= _EARLY_HEADER:
            self._header = self._header or item
        if item.get("type") == _ROLLBACK and not isinstance(item.get("num_turns"), int):
            raise BadRow.value("num_turns", item.get("num_turns"), "write a whole number")
        if "payload" in line and kind != "response_item":
            yield Skipped(place, HOUSEKEEPING)
            return
        turns = self._turns(item)
        if isinstance(turns, str):
            yield Skipped(place, turns)
            return
        session = text_at(self._header, "id")
        shared = {"session": session, "at": self._time}
        shared["context"] = project_of(text_at(self._header, "cwd"))
        # The ref holds no hash of the text, from which a masked password could be guessed.
        shape = [(turn.source, len(turn.text)) for turn in turns]
        ref = self._refs.next_for([session, self._time, shape])
        if place in self._undone:
            yield Skipped(place, UNDONE)
        else:
            yield from entries_of(place, turns, ref, shared)

    def _turns(self, item: JsonObject) -> tuple[Turn, ...] | str:
        """The turns of an item, or why it is left out."""
        kind = text_at(item, "type").lower()
        if kind.endswith("_call_output"):
            item = {**item, "output": _unwrapped(item.get("output"))}
        elif kind == "reasoning" or kind.endswith("_call"):
            return ()
        elif kind != "message" and "role" not in item:
            return HOUSEKEEPING
        if text_at(item, "role").lower() == "user":
            # What a subagent is asked was written by the model, and not by the user.
            origin = self._header.get("source")
            is_subagent = isinstance(origin, dict) and "subagent" in origin
            speaker: Source = "assistant" if is_subagent else "user"
            return turns_of(_typed_pieces(item), speaker, None) or HOUSEKEEPING
        try:
            message = read_message(item)
        except InvalidInput as error:
            raise BadRow(str(error)) from None
        return "system prompt" if message.is_prompt else message.turns


def _typed_pieces(item: JsonObject) -> list[Piece]:
    return [Piece(source, typed(text)) for source, text in read_pieces(item.get("content"))]


def typed(text: str) -> str:
    """What the person typed of a text under their role."""
    if text.lstrip().startswith(_INSERTED_STARTS):
        return ""
    return as_typed(text, _INSERTED_TAGS).rpartition(_AFTER_IDE_CONTEXT)[2].strip()


def _rolled_back(file: InputFile) -> set[str]:
    """The places of the turns that the user undid, each from its prompt up to the next."""
    turns: list[list[str]] = []
    undone: set[str] = set()
    for place, line in objects_of(file):
        with suppress(BadRow):  # It is reported when the line is read.
            item = object_at(line, "payload")
            count = item.get("num_turns")
            if item.get("type") == _ROLLBACK and isinstance(count, int):
                for _ in range(min(count, len(turns))):
                    undone.update(turns.pop())
            elif _starts_turn(item):
                turns.append([place])
            elif turns:
                turns[-1].append(place)
    return undone


def _starts_turn(item: JsonObject) -> bool:
    """A prompt may be a picture alone, which has no text at all."""
    if item.get("role") != "user":
        return False
    written = [piece.text for piece in read_pieces(item.get("content"))]
    is_picture = all(text.startswith(("<image", "</image")) for text in written if text)
    return is_picture or any(piece.text for piece in _typed_pieces(item))


def _unwrapped(output: object) -> object:
    """A command's output may come inside JSON text, beside its exit code and duration."""
    if isinstance(output, str) and output.startswith('{"output":'):
        with suppress(ValueError, RecursionError):
            return json.loads(output)["output"]
    return output.get("content", output) if isinstance(output, dict) else output


def _is_codex(line: JsonObject) -> bool:
    if "payload" in line:
        return line.get("type") in _WRAPPERS
    return line.keys() - {"git"} == _EARLY_HEADER


CODEX = Format(
    name="codex",
    read=lambda file: read_objects(file, _Rollout(file).line),
    suffixes=JSON_SUFFIXES,
    matches_object=_is_codex,
    is_side_file=lambda path, _: path.startswith(".codex/"),
    holds_secrets=True,
)
