"""The `conversations.json` of Claude's data export. Each conversation is a session."""

import re
from collections.abc import Iterator
from functools import partial

from mnemolog.domain.fields import Source
from mnemolog.domain.text.messages import SOURCE_OF_ROLE, Piece, turns_of
from mnemolog.infrastructure.importers.conversations.turns import (
    EXPORT_AGAIN,
    entries_of,
    objects_at,
    read_pieces,
    text_at,
)
from mnemolog.infrastructure.importers.dates import FileDates
from mnemolog.infrastructure.importers.entries import (
    BadRow,
    Finding,
    Skipped,
    fingerprint,
    guarded,
    shown,
)
from mnemolog.infrastructure.importers.files.json_files import JsonObject, dates_of, read_objects
from mnemolog.infrastructure.importers.formats import JSON_SUFFIXES, Format

_SPOKEN_BLOCKS = ("text", "voice_note")
_WORDLESS_BLOCKS = ("thinking", "tool_use", "token_budget")
_WEB_TOOLS = ("web_search", "web_fetch")


def _conversation(dates: FileDates, place: str, data: JsonObject) -> Iterator[Finding]:
    if "chat_messages" not in data:
        raise BadRow(f"chat_messages is missing; {EXPORT_AGAIN}")
    messages = objects_at(data, "chat_messages")
    if not messages:
        yield Skipped(place, "no messages")
        return
    session = text_at(data, "uuid") or f"claude:{fingerprint(messages[0].get('created_at'))}"
    replaced = _off_the_live_branch(messages, text_at(data, "current_leaf_message_uuid"))
    for number, message in enumerate(messages, 1):
        at = f"{place}, message {number}"
        if str(message.get("uuid")) in replaced:
            yield Skipped(at, "edited or regenerated, so off the live branch")
        else:
            dated = {**message, "created_at": message.get("created_at") or data.get("created_at")}
            yield from guarded(at, _message(dates, at, dated, session, number))


def _message(
    dates: FileDates, place: str, message: JsonObject, session: str, number: int
) -> Iterator[Finding]:
    sender = text_at(message, "sender")
    speaker = SOURCE_OF_ROLE.get(sender.strip().lower())
    if speaker is None:
        raise BadRow.value("sender", sender, "write human or assistant")
    pieces = [
        Piece("tool", text_at(each, "extracted_content"))
        for each in objects_at(message, "attachments")
    ]
    blocks = objects_at(message, "content")
    for block in blocks:
        kind = text_at(block, "type").strip().lower()
        if kind in _SPOKEN_BLOCKS:
            pieces.append(Piece(None, text_at(block, "text")))
        elif kind == "tool_result":
            source: Source = "web_search" if block.get("name") in _WEB_TOOLS else "tool"
            pieces += [Piece(source, piece.text) for piece in read_pieces(block)]
        elif kind not in _WORDLESS_BLOCKS:
            yield Skipped(place, f"a block of the type {shown(kind)}")
    if not blocks:
        # Older exports have only this. In newer ones it also holds the model's reasoning.
        pieces.append(Piece(None, text_at(message, "text")))
    at = dates.read(place, "created_at", message["created_at"])
    ref = f"claude:{session}:{text_at(message, 'uuid') or number}"
    turns = turns_of(pieces, speaker, None)
    yield from entries_of(place, turns, ref, {"session": session, "at": at})


def _off_the_live_branch(messages: list[JsonObject], leaf: str) -> set[str]:
    """Newer exports keep every version of an edited message, each with its parent."""
    parents = {str(each.get("uuid")): each.get("parent_message_uuid") for each in messages}
    is_tree = all(parent for parent in list(parents.values())[1:])
    if not is_tree or parents.keys().isdisjoint(map(str, parents.values())):
        return set()
    newest = max(reversed(messages), key=lambda each: str(each.get("created_at") or ""))
    current = leaf if leaf in parents else str(newest.get("uuid"))
    # A reply can bear the time of its question, so the branch is followed to its end.
    last_child = {str(parent): uuid for uuid, parent in parents.items()}
    while current in last_child and leaf not in parents:
        current = last_child.pop(current)
    while current in parents:
        current = str(parents.pop(current))
    return set(parents)


CLAUDE = Format(
    name="claude",
    read=lambda file: read_objects(file, partial(_conversation, dates_of(file, "created_at"))),
    suffixes=JSON_SUFFIXES,
    matches_object=lambda data: "chat_messages" in data,
    main_files=re.compile(r"(^|/)conversations(-\d+)?\.json$"),
)
