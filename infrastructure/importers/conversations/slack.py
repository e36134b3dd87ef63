"""Slack's export: a folder for each channel with a file for each day, and `users.json`.

The channel is the context, and an app's messages have the source `tool`. A day's file on its own
names no channel, and may know its speakers only by id.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from weakref import WeakKeyDictionary

from mnemolog.infrastructure.importers.conversations.turns import (
    identified,
    object_at,
    objects_at,
    text_at,
)
from mnemolog.infrastructure.importers.dates import FileDates
from mnemolog.infrastructure.importers.entries import (
    MAX_OUTLINE_DEPTH,
    BadRow,
    Finding,
    Notice,
    Skipped,
)
from mnemolog.infrastructure.importers.files.json_files import (
    JsonObject,
    first_of,
    objects_of,
    read_objects,
)
from mnemolog.infrastructure.importers.files.text import Bundle, InputFile
from mnemolog.infrastructure.importers.formats import JSON_SUFFIXES, Format

_SPOKEN_SUBTYPES = frozenset(
    {"", "bot_message", "file_comment", "file_share", "me_message"}
    | {"reply_broadcast", "thread_broadcast"}
)
_LISTS_OF_NAMES = ("users.json", "org_users.json", "channels.json", "groups.json")
_MARKUP = re.compile(r"<((?:[@#!]|[a-z]{1,20}:)[^<>|]+)(?:\|([^<>]*))?>")
_ESCAPES = (("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&"))
_RUNS_OF_TEXT = ("rich_text_section", "rich_text_quote", "rich_text_preformatted")
_INLINE_MARKUP = {
    "user": "<@{user_id}>",
    "channel": "<#{channel_id}>",
    "broadcast": "<!{range}>",
    "emoji": ":{name}:",
    "link": "{url}",
}
_NO_NAMES = "a speaker is known only by id; import the whole export, whose users.json has the names"

# Each day's file needs the names, and they are read once for the whole export.
_NAMES = WeakKeyDictionary[Bundle, dict[PurePosixPath, dict[str, str]]]()


class _Day:
    """Reads one day of one channel. The channel is a session, and so is each thread."""

    def __init__(self, file: InputFile) -> None:
        self._file = file
        self._dates = FileDates(file.options.day_first, tuple)
        self._names = _names_around(file)
        self._channel = file.path.parent.name or (file.bundle.name if file.bundle else None)

    def message(self, place: str, message: JsonObject) -> Iterator[Finding]:
        if text_at(message, "subtype").strip().lower() not in _SPOKEN_SUBTYPES:
            yield Skipped(place, "a notice of the app, such as someone joining")
            return
        at = self._dates.read(place, "ts", message.get("ts"))
        if at is None:
            raise BadRow("ts is missing; import the file as Slack exported it")
        speaker_id = text_at(message, "user") or text_at(message, "bot_id")
        # A comment on a file holds its author and words apart from the app's sentence about it.
        comment = object_at(message, "comment")
        author_id = text_at(comment, "user") or speaker_id
        actor = self._names.get(author_id) or _name_in(message)
        if author_id and not actor:
            yield Notice(place, _NO_NAMES)
        is_bot = bool(message.get("bot_id")) or message.get("subtype") == "bot_message"
        session = ["slack", self._channel, message.get("thread_ts")]
        # The ref holds no channel, which a day's file on its own does not name.
        ref = f"slack:{speaker_id}:{at.isoformat()}"
        if edited := object_at(message, "edited").get("ts"):
            ref += f":{edited}"
        text = text_at(comment, "comment") or text_at(message, "text")
        text = text or _attached_text(message, is_bot) or _blocks_text(message.get("blocks"))
        fields = {
            "text": self._plain(text),
            "source": "tool" if is_bot else self._file.options.source or "user",
            "actor": actor or author_id,
            "session": ":".join(str(part) for part in session if part),
            "context": self._channel,
            "at": at,
            "ref": ref,
        }
        yield from identified(place, fields)

    def _plain(self, text: str) -> str:
        text = _MARKUP.sub(self._spelled_out, text)
        for escape, character in _ESCAPES:
            text = text.replace(escape, character)
        return text

    def _spelled_out(self, markup: re.Match[str]) -> str:
        """A mention or a link as a reader saw it."""
        target, label = markup[1], markup[2]
        sign, id = target[0], target[1:]
        if sign in "@#":
            return sign + (self._names.get(id) or label or id)
        if sign == "!":
            return label or f"@{id}"
        if label and not target.endswith(label):
            return f"{label} ({target})"
        return label or target


def _attached_text(message: JsonObject, is_bot: bool) -> str:
    """Apps often say everything in attachments. A person's are previews of what others wrote."""
    attachments = objects_at(message, "attachments") if is_bot else []
    return "\n".join(text_at(each, "text") or text_at(each, "fallback") for each in attachments)


def _blocks_text(block: object, depth: int = 0) -> str:
    """The words in a message's blocks, in the markup that its `text` would have."""
    if depth > MAX_OUTLINE_DEPTH:
        raise BadRow("the blocks are nested too deeply; import the file as Slack exported it")
    if isinstance(block, list):
        return "\n".join(filter(None, (_blocks_text(each, depth + 1) for each in block)))
    if not isinstance(block, dict):
        return block if isinstance(block, str) else ""
    kind = text_at(block, "type")
    if kind == "link" and block.get("text"):
        return f"<{block.get('url')}|{block['text']}>"
    if kind in _INLINE_MARKUP:
        return _INLINE_MARKUP[kind].format_map(defaultdict(str, block))
    if kind in _RUNS_OF_TEXT:
        return "".join(_blocks_text(each, depth + 1) for each in objects_at(block, "elements"))
    parts = [block.get(key) for key in ("text", "fields", "elements")]
    return "" if kind == "actions" else _blocks_text(parts, depth + 1)


def _name_in(message: JsonObject) -> str | None:
    profile = object_at(message, "user_profile") or object_at(message, "bot_profile")
    name = first_of(profile, ("real_name", "display_name", "name")) or message.get("username")
    return str(name) if name else None


def _names_around(file: InputFile) -> dict[str, str]:
    """The names of people and channels by their ids, from the lists above the channel's folder."""
    if file.bundle is None:
        return {}
    root = file.path.parent.parent
    by_root = _NAMES.setdefault(file.bundle, {})
    if root not in by_root:
        by_root[root] = {}
        for name in _LISTS_OF_NAMES:
            if listing := file.bundle.files.get(root / name):
                by_root[root].update(_names_in(listing))
    return by_root[root]


def _names_in(listing: InputFile) -> Iterator[tuple[str, str]]:
    for _, entry in objects_of(listing):
        profile = entry.get("profile")
        full_name = profile.get("real_name") if isinstance(profile, dict) else None
        if name := entry.get("real_name") or full_name or entry.get("name"):
            yield str(entry.get("id")), str(name)


def _is_slack(data: JsonObject) -> bool:
    has_sender = not data.keys().isdisjoint(("user", "bot_id", "subtype"))
    return (
        {"type", "ts"} <= data.keys() and has_sender and data.keys().isdisjoint(("role", "content"))
    )


SLACK = Format(
    name="slack",
    read=lambda file: read_objects(file, _Day(file).message),
    suffixes=JSON_SUFFIXES,
    matches_object=_is_slack,
    main_files=re.compile(r"/\d{4}-\d\d-\d\d\.json$"),
)
