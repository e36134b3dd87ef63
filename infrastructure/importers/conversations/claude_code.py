"""A session of Claude Code, as it keeps them under `~/.claude/projects`: one event to a line."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from mnemolog.domain.fields import Source
from mnemolog.domain.text.messages import Piece, turns_of
from mnemolog.infrastructure.importers.conversations.turns import (
    HOUSEKEEPING,
    UNDONE,
    as_typed,
    entries_of,
    object_at,
    project_of,
    read_pieces,
    text_at,
    without_tags,
)
from mnemolog.infrastructure.importers.dates import FileDates
from mnemolog.infrastructure.importers.entries import BadRow, Finding, Skipped
from mnemolog.infrastructure.importers.files.json_files import (
    JsonObject,
    dates_of,
    objects_of,
    read_objects,
)
from mnemolog.infrastructure.importers.files.text import InputFile
from mnemolog.infrastructure.importers.formats import JSON_SUFFIXES, Format

_FLAGS_OF_HOUSEKEEPING = ("isMeta", "isCompactSummary", "isApiErrorMessage")
_OPENING_LINES = ("file-history-snapshot", "queue-operation", "permission-mode", "custom-title")
# The app writes these into messages under the user's role, though nobody typed them.
_INSERTED_TAGS = (
    *("system-reminder", "task-notification", "user-prompt-submit-hook"),
    *("command-name", "command-message", "command-args", "bash-input", "bash-stdout"),
    *("bash-stderr", "local-command-stdout", "local-command-stderr", "local-command-caveat"),
    *("ide_opened_file", "ide_selection", "ide_diagnostics"),
    *("teammate-message", "cross-session-message", "channel"),
)
_INTERRUPTION = "[Request interrupted by user"
# A project's folder is named after its path, as "-home-ana-shop" or "C--work-shop".
_IN_APPS_FOLDER = re.compile(r"^\.claude/|(^|/)(-\w|[A-Z]--)[^/]*/(memory|[^/]+/tool-results)/")
_SIDE_FOLDER = re.compile(r"/(memory|tool-results)/")


def read_claude_code(file: InputFile) -> Iterator[Finding]:
    return read_objects(file, partial(_line, dates_of(file, "timestamp"), _rewound(file)))


def _rewound(file: InputFile) -> set[str]:
    """The lines that the user went back on. A second prompt after one line undoes the first."""
    parents: dict[str, str] = {}
    prompt_after: dict[str, str] = {}
    undone = set()
    for _, line in objects_of(file):
        uuid, parent = str(line.get("uuid")), str(line.get("parentUuid"))
        if "uuid" not in line or uuid in parents:
            continue
        if parent in parents and _is_prompt(line):
            if parent in prompt_after:
                undone.add(prompt_after[parent])
            prompt_after[parent] = uuid
        parents[uuid] = parent
    for uuid, parent in parents.items():
        if parent in undone:
            undone.add(uuid)
    return undone


def _is_prompt(line: JsonObject) -> bool:
    if str(line.get("type")).lower() != "user" or line.get("isSidechain") is True:
        return False
    with suppress(BadRow):  # It is reported when the line is read.
        if said := _said(line):
            pieces = [_without_insertions(piece, line) for piece in read_pieces(said[1])]
            return any(p.text for p in pieces) and not any(p.source for p in pieces)
    return False


def _line(dates: FileDates, undone: set[str], place: str, line: JsonObject) -> Iterator[Finding]:
    said = _said(line)
    if said is None:
        yield Skipped(place, HOUSEKEEPING)
        return
    speaker, content = said
    written = read_pieces(content)
    pieces = [_without_insertions(piece, line) for piece in written]
    if any(piece.text for piece in written) and not any(piece.text for piece in pieces):
        yield Skipped(place, HOUSEKEEPING)
        return
    uuid, session = text_at(line, "uuid"), text_at(line, "sessionId")
    if not uuid:
        raise BadRow("uuid is missing; import the session's file as Claude Code wrote it")
    if uuid in undone:
        yield Skipped(place, UNDONE)
        return
    if line.get("isSidechain") is True:
        # What a subagent is asked was written by the model, and not by the user.
        speaker, session = "assistant", f"{session}:{text_at(line, 'agentId') or 'subagent'}"
    shared = {
        "session": session,
        "context": project_of(text_at(line, "cwd")),
        "at": dates.read(place, "timestamp", line.get("timestamp")),
    }
    # A resumed session repeats earlier lines under a new session id, so the ref holds none.
    yield from entries_of(place, turns_of(pieces, speaker, None), f"claude-code:{uuid}", shared)


def _said(line: JsonObject) -> tuple[Source, object] | None:
    """The speaker and the content of a line, or None if it is no turn."""
    kind = text_at(line, "type").lower()
    if kind == "attachment":
        # What the user types while the model is at work.
        attachment = object_at(line, "attachment")
        is_typed = attachment.get("commandMode", "prompt") == "prompt"
        if attachment.get("type") == "queued_command" and is_typed:
            return "user", attachment.get("prompt")
    if kind not in ("user", "assistant") or any(
        line.get(flag) is True for flag in _FLAGS_OF_HOUSEKEEPING
    ):
        return None
    message = object_at(line, "message")
    if message.get("model") == "<synthetic>":
        return None
    return ("user" if kind == "user" else "assistant"), message.get("content")


def _without_insertions(piece: Piece, line: JsonObject) -> Piece:
    if piece.source:
        return Piece(piece.source, without_tags(piece.text, ["system-reminder"]))
    if text_at(line, "type").lower() == "assistant":
        return piece
    return Piece(None, typed(piece.text) if _is_from_a_person(line) else "")


def typed(text: str) -> str:
    """What the person typed of a text under their role."""
    return "" if text.startswith(_INTERRUPTION) else as_typed(text, _INSERTED_TAGS)


def _is_from_a_person(line: JsonObject) -> bool:
    """Other agents, channels and timers send prompts too. Older versions note no origin."""
    queued = object_at(line, "attachment")
    origin = line.get("origin") or queued.get("origin") or "human"
    kind = origin.get("kind") if isinstance(origin, dict) else origin
    return kind == "human" and queued.get("isMeta") is not True


def _is_side_file(path: str, beside_sessions: bool) -> bool:
    """Tool output that was too long for the session's file, the model's notes, and the like."""
    return bool(_IN_APPS_FOLDER.search(path) or (beside_sessions and _SIDE_FOLDER.search(path)))


def _is_claude_code(line: JsonObject) -> bool:
    is_event = (
        "sessionId" in line and "uuid" in line and ("message" in line or "parentUuid" in line)
    )
    return is_event or "leafUuid" in line or line.get("type") in _OPENING_LINES


CLAUDE_CODE = Format(
    name="claude-code",
    read=read_claude_code,
    suffixes=JSON_SUFFIXES,
    matches_object=_is_claude_code,
    is_side_file=_is_side_file,
    holds_secrets=True,
)
