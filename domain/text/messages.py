"""The one reading of chat messages, for `remember_messages`, the importers and the adapters."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, is_dataclass
from typing import Any, NamedTuple

import orjson
from pydantic import BaseModel

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.fields import METADATA_DEPTH, TEXT_BYTES, Source
from mnemolog.domain.lazy import regex

Fields = Mapping[str, Any]


def fields_of(value: object) -> Fields | None:
    """The fields of a dict or of an SDK's object, or None for anything else."""
    if isinstance(value, BaseModel):
        return dict(value)
    if is_dataclass(value) and hasattr(value, "__dict__"):
        return vars(value)
    return value if isinstance(value, Mapping) else None


def keyword(value: object) -> str:
    """A role or a type in lower case, or "" if it is not a string."""
    return value.strip().lower() if isinstance(value, str) else ""


def first_value(fields: Fields, keys: tuple[str, ...]) -> Any:
    """The first of these fields that is not empty, or None."""
    for key in keys:
        if fields.get(key):
            return fields[key]
    return None


def describe(fields: Fields) -> str:
    """Names a shape for an error message, without quoting what it says."""
    if kind := fields.get("type"):
        return f"of type {kind!r:.60}"
    keys = [str(key) for key, value in fields.items() if value is not None]
    return f"with the keys {', '.join(keys):.120}"


_OPENING = regex(r"\s*<(think|thinking)>")
_CLOSING = "</think>"
_QUOTES = ("`", "'", '"')


def without_thoughts(reply: str) -> str:
    """What a model said after it had finished thinking. A reply about the tags stays whole."""
    if opening := _OPENING.match(reply):
        _, _, answer = reply.partition(f"</{opening[1]}>")
        return answer.lstrip()
    # Some chat templates put the opening tag in the prompt, so only the closing one comes back.
    before, closing, answer = reply.partition(_CLOSING)
    in_a_sentence = before.endswith(" ") and answer.startswith((" ", ",", "."))
    is_mention = in_a_sentence or before.endswith(_QUOTES) or "<think>" in before
    return answer.lstrip() if closing and not is_mention else reply


_DATA_URI = r"data:(?P<kind>[\w.+/-]{0,100})(?:;[\w=.-]{1,50}){0,5};base64,[A-Za-z0-9+/]++={0,2}"
_DATA_DEFINITION = regex(rf"^\[[^\]\n]{{1,100}}\]: *<?{_DATA_URI}>? *$", re.MULTILINE)
_DATA_ADDRESS = regex(_DATA_URI)
_SHORTEST_DATA = 1024
"""Of base64 with nothing to announce it. A public key is shorter."""
_LONG_RUN = regex(rf"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{{{_SHORTEST_DATA},}}={{0,2}}")


def without_encoded_data(text: str) -> str:
    """The words of a text, with a mark such as "[image/png]" where the data stood."""
    if ";base64," in text:
        text = _DATA_DEFINITION.sub("", text)
        text = _DATA_ADDRESS.sub(lambda data: f"[{data['kind'] or 'data'}]", text)
    return text if len(text) < _SHORTEST_DATA else _LONG_RUN.sub(_unless_data, text)


def _unless_data(run: re.Match[str]) -> str:
    """A long number or a gene sequence lacks the mix of cases and digits that base64 has."""
    is_mixed = all(re.search(kind, run[0]) for kind in ("[a-z]", "[A-Z]", "[0-9]"))
    return "[data]" if is_mixed else run[0]


# The parts of a message's content, and whose words each one holds.
#
# A speaker's message can carry text that is not the speaker's: a tool's result, a web page or an
# attached file. Such text must not gain the speaker's trust, so it is given a source of its own.


_TEXT_KEYS = ("text", "refusal", "transcript")
_KIND_KEYS = ("type", "content_type", "block_type")

_REASONING = ("reasoning", "reasoning_text", "summary_text", "thinking", "redacted_thinking")
_CALLS = ("tool_call_chunk", "tool-call", "tool_reference", "tool_addition", "tool_removal")
_MEDIA = ("image", "image_url", "image_file", "input_image", "video", "video_url", "media")
_MORE_MEDIA = ("audio", "audio_url", "input_audio", "input_video", "computer_screenshot")
_BOOKKEEPING = (
    *("cache_point", "compaction", "container_upload", "fallback", "mcp_tool_listing"),
    *("reasoning_content", "server_tool_call_chunk", "step-start", "token_budget", "tool_search"),
)
_WITHOUT_WORDS = frozenset({*_CALLS, *_MEDIA, *_MORE_MEDIA, *_BOOKKEEPING})
_WITHOUT_WORDS_ENDINGS = ("tool_use", "_call", "_pointer")
_WITHOUT_WORDS_STARTS = ("source-", "data-")
_ATTACHMENTS = frozenset({"document", "file", "input_file", "search_result", "text-plain"})
_RESULT_ENDINGS = ("tool_result", "_call_output")

# Gemini and Bedrock give a part no type: its one key says what it is.
_KIND_OF_KEY = {
    **dict.fromkeys(("functionresponse", "toolresponse", "toolresult"), "tool_result"),
    "codeexecutionresult": "tool_result",
    **dict.fromkeys(("document", "searchresult"), "document"),
    **dict.fromkeys(("audiotranscription", "citationscontent", "guardcontent"), "wrapper"),
    **dict.fromkeys(("functioncall", "toolcall", "tooluse", "executablecode"), "tool_use"),
    **dict.fromkeys(("inlinedata", "filedata", "image", "video", "audio"), "media"),
    "assetpointer": "media",
    **dict.fromkeys(("reasoningcontent", "thoughtsignature"), "reasoning"),
    **dict.fromkeys(("cachepoint", "tooladdition", "toolremoval"), "cache_point"),
}
# Where the providers' tools put what they found, in the order in which it reads best.
_RESULT_KEYS = (
    *("title", "url", "text", "snippet", "stdout", "stderr", "logs", "error", "message"),
    *("content", "output", "outputs", "result", "results", "source", "searchResult", "document"),
)
_DATA_KEYS = ("json", "response", "value")
# What an application's own tool returned, in LangChain, Vercel's AI SDK, Gemini and PydanticAI.
_OWN_TOOLS = ("tool-", "dynamic-tool", "server_tool_result")
_OWN_TOOL_STEPS = ("function_result", "mcp_server_tool_result")
_OUTPUT_KEYS = ("output", "result", "errorText", "content")
_OUTPUT_WRAPPERS = ("text", "json", "content", "result")
# PydanticAI's parts that instruct the model or ask it to try again, and its media.
_PYDANTIC_WITHOUT_WORDS = regex(
    r"system-prompt|thinking|compaction|capability|binary|cache-point|(instruction|retry).*"
    r"|.*(-call|-delta|-url|file)"
)


class Piece(NamedTuple):
    """Some text of a message. Its `source` is None where the speaker said it."""

    source: Source | None
    text: str


def pieces_of(content: object, depth: int = 0) -> Iterator[Piece]:
    """The text in a string, a part or a list of parts. Reasoning, calls and media have none."""
    _check_depth(depth)
    if content is None:
        return
    if isinstance(content, str):
        yield Piece(None, content)
    elif isinstance(content, list | tuple):
        for part in content:
            yield from pieces_of(part, depth + 1)
    elif (part := fields_of(content)) is not None:
        yield from _part(part, depth)
    else:
        raise InvalidInput(f"content is {content!r:.60}; give a string or a list of parts")


def result_source(kind: str) -> Source:
    """The source of what a tool of this kind gave."""
    return "web_search" if kind.startswith(("web_search", "web_fetch")) else "tool"


def result_text(result: object, depth: int = 0) -> str:
    """The readable text of a tool's result or of an attachment, without ids and encoded media."""
    _check_depth(depth)
    if isinstance(result, str):
        return result
    if isinstance(result, list | tuple):
        return _lines([result_text(each, depth + 1) for each in result])
    fields = fields_of(result)
    if fields is None:
        return str(result) if isinstance(result, int | float) else ""
    kind = keyword(fields.get("type"))
    if kind in _WITHOUT_WORDS or kind in _REASONING:
        return ""
    if kind == "text":
        return result_text(first_value(fields, ("text", "data", "value")), depth + 1)
    texts = [result_text(fields.get(key), depth + 1) for key in _RESULT_KEYS]
    return _lines([*texts, as_json(first_value(fields, _DATA_KEYS))])


def as_json(data: object) -> str:
    """Data that a tool returned, as text."""
    if data is None or isinstance(data, str):
        return data or ""
    try:
        return orjson.dumps(data, default=_plain, option=orjson.OPT_NON_STR_KEYS).decode()
    except orjson.JSONEncodeError as error:
        raise InvalidInput(f"a tool's result cannot be stored as JSON ({error})") from None


def _own_tool_text(part: Fields, depth: int) -> str:
    part = fields_of(part.get("toolInvocation")) or part
    outputs = (part[key] for key in _OUTPUT_KEYS if part.get(key) is not None)
    return _output_text(next(outputs, None), depth)


def _output_text(output: object, depth: int) -> str:
    """Data of any shape is kept whole, as JSON. The providers' own parts give their text."""
    _check_depth(depth)
    if isinstance(output, list | tuple):
        return _lines([_output_text(each, depth + 1) for each in output])
    fields = fields_of(output) or {}
    kind = keyword(fields.get("type"))
    if kind in _WITHOUT_WORDS or (fields.get("media_type") and "kind" in fields):
        return ""
    text = result_text(output, depth) if kind.endswith(_OUTPUT_WRAPPERS) else ""
    return text or as_json(output)


def _pydantic_part(kind: str, part: Fields, depth: int) -> Iterator[Piece]:
    if kind.endswith("tool-return"):
        source = result_source(keyword(part.get("tool_name")))
        yield Piece(source, _own_tool_text(part, depth + 1))
    elif kind in ("user-prompt", "text", "text-content", "structured-content", "speech"):
        yield from pieces_of(first_value(part, ("content", "transcript")), depth + 1)
    elif not _PYDANTIC_WITHOUT_WORDS.fullmatch(kind):
        raise InvalidInput(f"a part of the kind {kind!r:.60} is not understood; leave it out")


def _part(part: Fields, depth: int) -> Iterator[Piece]:
    kind, body = _kind_and_body(part)
    if kind in _REASONING or part.get("thought") is True:
        return
    if not (kind or "text" in part) and (own := first_value(part, ("part_kind", "kind"))):
        yield from _pydantic_part(keyword(own), part, depth)
    elif kind.startswith(_OWN_TOOLS):
        yield Piece("tool", _own_tool_text(part, depth + 1))
    elif kind.endswith(_RESULT_ENDINGS) or kind == "mcp_call":
        yield Piece(result_source(kind), result_text(body, depth + 1))
    elif kind in _ATTACHMENTS:
        yield Piece("tool", _attachment_text(body, depth + 1))
    elif kind in ("wrapper", "non_standard"):
        yield from pieces_of(first_value(body, ("value", "content", "text")), depth + 1)
    elif (text := _own_text(part)) is not None:
        yield Piece(None, text)
    elif not _has_no_words(kind, part):
        raise InvalidInput(
            f"a part of the content {describe(part)} is not understood; "
            "leave it out, or give it as {'type': 'text', 'text': ...}"
        )


def _kind_and_body(part: Fields) -> tuple[str, Fields]:
    kind = keyword(first_value(part, _KIND_KEYS))
    if kind or part.get("text"):
        return kind, part
    present = {str(key).replace("_", "").lower(): value for key, value in part.items() if value}
    for key, kind in _KIND_OF_KEY.items():
        if key in present:
            return kind, fields_of(present[key]) or {}
    return "", part


def _own_text(part: Fields) -> str | None:
    for key in _TEXT_KEYS:
        text = part.get(key)
        if inner := fields_of(text):
            text = inner.get("value")  # A message of an OpenAI thread.
        if isinstance(text, str):
            return text
    return None


def _attachment_text(attachment: Fields, depth: int) -> str:
    """An attachment that is only a link or encoded bytes has none."""
    source = fields_of(attachment.get("source"))
    if source is not None:
        plain = source.get("data") if keyword(source.get("type")) == "text" else None
        return result_text(plain or first_value(source, ("text", "content")), depth)
    return result_text(first_value(attachment, ("text", "content")), depth)


def _has_no_words(kind: str, part: Fields) -> bool:
    if not kind:
        return not any(part.values())
    is_known = kind in _WITHOUT_WORDS or kind in ("text", "input_text", "output_text")
    return (
        is_known or kind.endswith(_WITHOUT_WORDS_ENDINGS) or kind.startswith(_WITHOUT_WORDS_STARTS)
    )


def _plain(value: object) -> object:
    fields = fields_of(value)
    return str(value) if fields is None else dict(fields)


def _lines(texts: list[str]) -> str:
    return "\n".join(text for text in texts if text)


def _check_depth(depth: int) -> None:
    if depth > METADATA_DEPTH:
        raise InvalidInput(f"content is nested deeper than {METADATA_DEPTH} levels")


SOURCE_OF_ROLE: dict[str, Source] = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "model": "assistant",
    "tool": "tool",
    "function": "tool",
}
PROMPT_ROLES = frozenset({"system", "developer"})
"""These instruct the model. They are not evidence of anything that happened."""

_CONTENT_KEYS = ("content", "output", "refusal", "text", "parts", "blocks", "audio")
_OTHER_KNOWN_KEYS = frozenset({"role", "type", "id", "name", "at", "metadata"})
_CALL_KEYS = ("tool_calls", "function_call", "reasoning_content")
# Items of the Responses API that have no role.
_RESULT_ITEMS = frozenset(
    {"code_interpreter_call", "file_search_call", "mcp_call", "program_output", "web_search_call"}
)
_ITEMS_WITHOUT_WORDS = frozenset(
    {
        *("compaction", "compaction_trigger", "configuration_update", "current_time_reminder"),
        *("item_reference", "mcp_approval_request", "mcp_approval_response", "mcp_list_tools"),
        *("program", "reasoning", "reasoning_deadline", "tool_search_output"),
        *("additional_tools", "thought", "tool_search_result"),
        "remove",  # LangChain's RemoveMessage.
    }
)
# The steps of Gemini's Interactions API.
_ROLE_OF_STEP = {"user_input": "user", "model_output": "assistant", "system_input": "system"}


@dataclass(frozen=True, slots=True)
class Turn:
    """The text that one source gave in a message. It becomes one record."""

    text: str
    source: Source
    actor: str | None = None
    label: str = ""
    """Tells this turn from the others of its message. The main turn has none."""

    def fields(self) -> dict[str, Any]:
        """The turn as arguments of `remember`."""
        fields = {"text": self.text, "source": self.source}
        return {**fields, "actor": self.actor} if self.actor else fields

    def ref(self, of_message: str) -> str:
        """The turn's ref, given that of its message."""
        return f"{of_message}:{self.label}" if self.label else of_message


@dataclass(frozen=True, slots=True)
class Message:
    """What a chat message holds. A prompt, a tool call or an image has no turns."""

    turns: tuple[Turn, ...] = ()
    is_prompt: bool = False
    at: object = None
    metadata: object = None


def read_message(given: object) -> Message:
    """Read a dict, an SDK's object, or a pair of a role and content.

    An unknown role or shape is `InvalidInput`, because the role decides how far a text is trusted
    and a text that is passed over would be lost.
    """
    message = _unwrapped(given)
    role = _role_of(message)
    if role in PROMPT_ROLES:
        return Message(is_prompt=True)
    if role is None:
        return Message()
    speaker = SOURCE_OF_ROLE[role]
    name = message.get("name")
    actor = name.strip() if isinstance(name, str) else ""
    turns = turns_of(_pieces(message, speaker), speaker, actor or None)
    return Message(turns, at=message.get("at"), metadata=message.get("metadata"))


def record_fields(given: object) -> dict[str, Any] | None:
    """The `text`, `source` and `actor` of a message's main turn, or None if it has no text."""
    for turn in read_message(given).turns:
        if not turn.label:
            return turn.fields()
    return None


def turns_of(pieces: Iterable[Piece], speaker: Source, actor: str | None) -> tuple[Turn, ...]:
    """One turn for each source, in the order of their first pieces.

    The main turn is the speaker's own, or else the first. What a tool or a file gave is cut into
    several turns if it is too long for a record, since nobody chose its length.
    """
    texts: dict[Source, list[str]] = {}
    for source, text in pieces:
        if text:
            texts.setdefault(source or speaker, []).append(text)
    said = {source: without_encoded_data("\n".join(each)) for source, each in texts.items()}
    if "assistant" in said:
        said["assistant"] = without_thoughts(said["assistant"])
    said = {source: text for source, text in said.items() if text.strip()}
    main = speaker if speaker in said else next(iter(said), None)
    turns = []
    for source, text in said.items():
        stretches = [text] if source in ("user", "assistant") else _within_limit(text)
        for number, stretch in enumerate(stretches, 1):
            label = f"{source}:{number}" if number > 1 else source
            if label == main:
                label = ""
            turns.append(Turn(stretch, source, actor if source == speaker else None, label))
    return tuple(turns)


def _unwrapped(given: object) -> Fields:
    if isinstance(given, tuple) and len(given) == 2:
        return {"role": given[0], "content": given[1]}
    message = fields_of(given)
    if message is None:
        raise InvalidInput("must be a dict with a role and content")
    # LangChain's `dumpd` and `messages_to_dict`.
    if message.get("type") == "constructor" and (inner := fields_of(message.get("kwargs"))):
        return inner
    if "role" not in message and "content" in (inner := fields_of(message.get("data")) or {}):
        return {**message, **inner}
    return message


def _role_of(message: Fields) -> str | None:
    """The role in lower case, or None for an item that nobody said, such as a tool call."""
    given = message.get("role")
    kind = keyword(message.get("type"))
    if kind in _ITEMS_WITHOUT_WORDS:
        return None
    if given is None and kind not in ("", "message"):
        return _role_of_type(kind.removesuffix("messagechunk"), message)
    if not given and "parts" in message:
        # Gemini takes it for the user's, and PydanticAI says which way it went.
        return "assistant" if keyword(message.get("kind")) == "response" else "user"
    role = keyword(given)
    if role not in SOURCE_OF_ROLE and role not in PROMPT_ROLES:
        raise InvalidInput(f"role is {given!r:.60}; use user, assistant, tool, system or developer")
    return role


def _role_of_type(kind: str, message: Fields) -> str | None:
    if kind in SOURCE_OF_ROLE or kind in PROMPT_ROLES:
        return kind
    if kind in _ROLE_OF_STEP:
        return _ROLE_OF_STEP[kind]
    if kind in _RESULT_ITEMS or kind.endswith(("_call_output", "_result")):
        return "tool"
    if kind.endswith("_call"):
        return None
    raise InvalidInput(f"a message {describe(message)} is not understood; give it a role")


def _pieces(message: Fields, speaker: Source) -> Iterator[Piece]:
    kind = keyword(message.get("type"))
    content = first_value(message, _CONTENT_KEYS)
    if kind in _OWN_TOOL_STEPS:
        yield Piece("tool", _own_tool_text(message, 0))
    elif kind in _RESULT_ITEMS or kind == "shell_call_output" or kind.endswith("_result"):
        yield Piece(result_source(kind), result_text(message))
    elif content is None:
        _check_nothing_is_missed(message)
    elif content is message.get("audio"):
        yield Piece(None, result_text((fields_of(content) or {}).get("transcript")))
    elif speaker == "tool":
        yield from _tool_output(content)
    else:
        yield from pieces_of(content)


def _tool_output(content: object) -> Iterator[Piece]:
    """A tool may answer with data of any shape, which is then kept as JSON."""
    parts = content if isinstance(content, list | tuple) else [content]
    for part in parts:
        try:
            yield from list(pieces_of(part))
        except InvalidInput:
            yield Piece(None, as_json(part))


def _check_nothing_is_missed(message: Fields) -> None:
    if any(key in message for key in (*_CONTENT_KEYS, *_CALL_KEYS)):
        return
    if "type" not in message and message.keys() - _OTHER_KNOWN_KEYS:
        raise InvalidInput(f"a message {describe(message)} has no content; put its text there")


def _within_limit(text: str) -> list[str]:
    if len(text.encode(errors="replace")) <= TEXT_BYTES:
        return [text]
    most = TEXT_BYTES // 4  # A character takes up to four bytes.
    stretches, start = [], 0
    while start < len(text):
        line_end = text.rfind("\n", start + most // 2, start + most)
        end = start + most if line_end < 0 else line_end + 1
        stretches.append(text[start:end])
        start = end
    return [stretch for stretch in stretches if stretch.strip()]
