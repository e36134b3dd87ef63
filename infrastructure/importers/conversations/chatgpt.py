"""ChatGPT's export. A conversation is a tree, of which the user last saw one branch.

Pages that the model browsed have the source `web_search`. A message without a time takes that of
the record before it. Titles are not imported.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from mnemolog.domain.text.messages import Turn
from mnemolog.infrastructure.importers.conversations.turns import (
    EXPORT_AGAIN,
    entries_of,
    object_at,
)
from mnemolog.infrastructure.importers.dates import FileDates
from mnemolog.infrastructure.importers.entries import (
    BadRow,
    Finding,
    Notice,
    Skipped,
    fingerprint,
    guarded,
)
from mnemolog.infrastructure.importers.files.json_files import JsonObject, first_of, read_objects
from mnemolog.infrastructure.importers.files.text import InputFile
from mnemolog.infrastructure.importers.formats import JSON_SUFFIXES, Format
from mnemolog.infrastructure.importers.records.chat import turns_in
from mnemolog.infrastructure.importers.spelling import keyword

# The markup that ChatGPT leaves in its answers, which its app shows as links and cards.
#
# It is written in private-use characters: U+E200, a kind, values that U+E202 divides, and U+E201.


_MARKUP = re.compile("( ?)\ue200([^\ue200\ue201]*)\ue201")
_DIVIDER = "\ue202"
_LEFTOVERS = re.compile("[\ue200-\ue206]|【\\d+(?::\\d+)?†[^【】\n]{0,200}】")
"""The marks around a cited passage, and the citations of older answers."""
_WITH_A_LABEL = ("url", "link_title", "video")


def without_markup(answer: str) -> str:
    """The answer as it was read: a thing's name stays, and a citation or a card goes."""
    plain = _LEFTOVERS.sub("", _MARKUP.sub(_shown, answer))
    return answer if plain == answer else plain.strip()


def _shown(markup: re.Match[str]) -> str:
    kind, *values = markup[2].split(_DIVIDER)
    if not values:
        return ""
    if kind.endswith("entity") or kind == "product":
        return markup[1] + _name_in(values[0])
    if kind in _WITH_A_LABEL:
        has_address = len(values) > 1 and values[1].startswith("http") and values[1] != values[0]
        return markup[1] + (f"{values[0]} ({values[1]})" if has_address else values[0])
    return ""


def _name_in(entity: str) -> str:
    """An entity is a JSON list of its kind, its name and more, or else just its name."""
    with suppress(ValueError, RecursionError):
        parts = json.loads(entity)
        if isinstance(parts, list) and parts:
            return str(parts[1] if len(parts) > 1 else parts[0])
    return entity


_LEFT_OUT = {
    "user_editable_context": "system prompt",
    "model_editable_context": "system prompt",
    "thoughts": "model reasoning",
    "reasoning_recap": "model reasoning",
}
_WEB_TOOLS = frozenset({"browser", "web", "webrun", "websearch"})


def read_chatgpt(file: InputFile) -> Iterator[Finding]:
    dates = FileDates(file.options.day_first, tuple)

    def read(place: str, data: JsonObject) -> Iterator[Finding]:
        if data.get("is_do_not_remember") is True:
            yield Skipped(place, "the conversation is marked as not to be remembered")
        elif data.get("mapping") is None:
            yield Skipped(place, "no messages")
        else:
            yield from _Conversation(place, data, dates).read()

    return read_objects(file, read)


class _Conversation:
    def __init__(self, place: str, data: JsonObject, dates: FileDates) -> None:
        if not isinstance(data.get("mapping"), dict):
            raise BadRow.value("mapping", data.get("mapping"), EXPORT_AGAIN)
        self._place = place
        self._dates = dates
        self._nodes: dict[str, JsonObject] = {
            key: object_at(data["mapping"], key) for key in data["mapping"]
        }
        self._current = str(data.get("current_node"))
        self._id = first_of(data, ("conversation_id", "id"))
        self._last_time = dates.read(place, "create_time", data.get("create_time"))

    def read(self) -> Iterator[Finding]:
        if not self._nodes:
            yield Skipped(self._place, "no messages")
            return
        if self._current not in self._nodes:
            self._current = self._newest_leaf()
            yield Notice(self._place, "current_node names no message; the newest branch is read")
        live = self._live_branch()
        session = self._id or f"chatgpt:{fingerprint(live[0])}"
        for key in live:
            if message := object_at(self._nodes[key], "message"):
                place = self._place_of(key)
                yield from guarded(place, self._message(place, session, key, message))
        for key in sorted(self._nodes.keys() - set(live)):
            if self._nodes[key].get("message"):
                yield Skipped(self._place_of(key), "edited or regenerated, so off the live branch")

    def _place_of(self, key: str) -> str:
        return f"{self._place}, message {key}"

    def _live_branch(self) -> list[str]:
        branch: dict[str, None] = {}
        key = self._current
        while key in self._nodes:
            if key in branch:
                raise BadRow.value("parent", key, f"that makes a loop, so {EXPORT_AGAIN}")
            branch[key] = None
            key = str(self._nodes[key].get("parent"))
        return list(reversed(branch))

    def _newest_leaf(self) -> str:
        parents = {str(node.get("parent")) for node in self._nodes.values()}
        leaves = [key for key in self._nodes if key not in parents] or list(self._nodes)
        return max(
            reversed(leaves), key=lambda key: _seconds(object_at(self._nodes[key], "message"))
        )

    def _message(
        self, place: str, session: str, key: str, message: JsonObject
    ) -> Iterator[Finding]:
        turns = _turns(place, message)
        if isinstance(turns, Skipped):
            yield turns
            return
        own_time = self._dates.read(place, "create_time", message.get("create_time") or None)
        self._last_time = own_time or self._last_time
        shared = {"session": session, "at": self._last_time}
        yield from entries_of(place, turns, f"chatgpt:{session}:{key}", shared)


def _turns(place: str, message: JsonObject) -> list[Turn] | Skipped:
    author, content = object_at(message, "author"), object_at(message, "content")
    if reason := _LEFT_OUT.get(str(content.get("content_type"))):
        return Skipped(place, reason)
    text = first_of(content, ("parts", "text", "result"))
    if isinstance(text, list):
        # A part that is not text points to a picture, a recording or a file.
        text = [part for part in text if not isinstance(part, dict) or "text" in part]
    turns = turns_in(place, {**author, "content": text})
    if isinstance(turns, Skipped):
        return turns
    if object_at(message, "metadata").get("is_visually_hidden_from_conversation"):
        return Skipped(place, "hidden from the conversation")
    if turns[0].source == "assistant" and keyword(str(message.get("recipient") or "all")) != "all":
        return Skipped(place, "tool call")
    return [_as_shown(turn) for turn in turns]


def _as_shown(turn: Turn) -> Turn:
    if turn.source == "tool" and keyword(turn.actor or "") in _WEB_TOOLS:
        turn = replace(turn, source="web_search")
    return turn if turn.source == "user" else replace(turn, text=without_markup(turn.text))


def _seconds(message: JsonObject) -> float:
    created = message.get("create_time")
    return created if isinstance(created, int | float) else 0


CHATGPT = Format(
    name="chatgpt",
    read=read_chatgpt,
    suffixes=JSON_SUFFIXES,
    matches_object=lambda data: "mapping" in data,
    # Large exports come in numbered parts.
    main_files=re.compile(r"(^|/)conversations(-\d+)?\.json$"),
)
