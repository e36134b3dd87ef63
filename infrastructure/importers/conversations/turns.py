"""What the readers of conversations share: a message's records, and the tidying of its text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.text.messages import Piece, Turn, pieces_of
from mnemolog.infrastructure.importers.entries import BadRow, Entry, RecordEntry, Skipped
from mnemolog.infrastructure.importers.files.json_files import JsonObject
from mnemolog.infrastructure.importers.records.building import RecordBuilder

EXPORT_AGAIN = "export the conversation again"
UNDONE = "undone, so off the live branch"
HOUSEKEEPING = "housekeeping of the app"
_APPS_TAG = re.compile(r"<([a-z]+[-_][\w-]{1,60})[\s>]")
_COMMAND_PART = re.compile(r"<command-(name|args)>((?:[^<]|<(?!/?command-))*+)")
"""A slash command is kept if the person gave it arguments."""
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,40}m")
"""What a command prints to colour its output in a terminal."""


def entries_of(
    place: str, turns: Sequence[Turn], ref: str, shared: Mapping[str, Any]
) -> Iterator[Entry]:
    """The records of a message that has an id of its own."""
    if not turns:
        yield Skipped(place, "no text, such as reasoning, a tool call or an image")
    for turn in turns:
        if turn.source == "tool":
            turn = replace(turn, text=_COLOUR_CODE.sub("", turn.text))
        yield from identified(place, {**shared, **turn.fields(), "ref": turn.ref(ref)})


def identified(place: str, fields: Mapping[str, Any]) -> Iterator[Entry]:
    """A record that its ref alone identifies.

    A later export may spell the rest differently: a person or a file is renamed, or a session is
    resumed under a new id. The record then counts as stored, and not as a conflict.
    """
    for entry in RecordBuilder().build(place, fields):
        if isinstance(entry, RecordEntry):
            entry = replace(entry, known_as=(entry.fields["ref"],))
        yield entry


def read_pieces(content: object) -> list[Piece]:
    try:
        return list(pieces_of(content))
    except InvalidInput as error:
        raise BadRow(str(error)) from None


def object_at(data: JsonObject, key: str) -> JsonObject:
    part = data.get(key) or {}
    if not isinstance(part, dict):
        raise BadRow.value(key, part, f"that should be an object, so {EXPORT_AGAIN}")
    return part


def objects_at(data: JsonObject, key: str) -> list[JsonObject]:
    parts = data.get(key) or []
    if not isinstance(parts, list) or not all(isinstance(part, dict) for part in parts):
        raise BadRow.value(key, parts, f"that should be a list of objects, so {EXPORT_AGAIN}")
    return parts


def text_at(data: JsonObject, key: str) -> str:
    text = data.get(key)
    if text is not None and not isinstance(text, str):
        raise BadRow.value(key, text, f"that should be a string, so {EXPORT_AGAIN}")
    return text or ""


def without_tags(text: str, tags: Iterable[str]) -> str:
    """The text less each `<tag …>…</tag>` that an app put in it. An unclosed tag stays."""
    for tag in tags:
        kept, start = [], 0
        for opening in re.finditer(rf"<{tag}[\s>]", text):
            if opening.start() < start:
                continue
            closing = text.find(f"</{tag}>", opening.start())
            if closing < 0:
                break
            kept.append(text[start : opening.start()])
            start = closing + len(f"</{tag}>")
        if kept:
            text = "".join([*kept, text[start:]]).strip()
    return text


def as_typed(text: str, tags: Iterable[str]) -> str:
    """What a person typed of a text that a coding agent sent under their role.

    Each version of an app has new tags. So besides the known `tags`, a text is the app's if it is
    all inside one tag with a name of several words.
    """
    command = dict(_COMMAND_PART.findall(text)) if text.lstrip().startswith("<command-") else {}
    if arguments := command.get("args", "").strip():
        return f"{command.get('name', '')} {arguments}".strip()
    text = without_tags(text, tags)
    wrapper = _APPS_TAG.match(text.lstrip())
    return "" if wrapper and text.rstrip().endswith(f"</{wrapper[1]}>") else text


def project_of(folder: str) -> str | None:
    """The last name in a working directory of any system."""
    return folder.replace("\\", "/").rstrip("/").rpartition("/")[2] or None
