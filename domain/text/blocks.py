"""The blocks of `Recall.text`: how they are written, measured and known again.

    <memory 1a2b3c4d-31 | user | ana | 2026-03-02>      ‹kQx31 Mar 2 2026 ana|The text›
    The text
    </memory>

A stub is a block without its body: `<memory 1a2b3c4d-31 |>` or `‹kQx31›`. The blocks of a recall
over several spaces are marked as joint, by a last label `joint` or by `+` before a short id. So a
space knows them for echoes though they may be another's.
"""

import html
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from itertools import count
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple

import orjson
from pydantic import BaseModel

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.ids import EVENT_ID, MEMORY_ID, SHORT_ID, full_id, position_of, short_id
from mnemolog.domain.language.spans import REPLACED

SEPARATOR = "\n"
GAP = "…"
"""It stands where a block leaves out a part of its record."""
_CLOSE = "</memory>"
_JOINT = "joint"
_LABEL_CHARACTERS = 80

# Any opening bracket that a reader could take for the start of our tag.
_FORGERY = re.compile(r"[<＜﹤](?=[\W_]{0,16}(?:memory|ｍｅｍｏｒｙ))", re.IGNORECASE)
_COMPACT_FORGERY = re.compile(rf"[<＜﹤«˂\u2329〈⟨❬❮](?=[\W_]{{0,16}}(?:{SHORT_ID}|{MEMORY_ID}))")
_COMPACT_BRACKETS = str.maketrans({"‹": "&lsaquo;", "›": "&rsaquo;"})
_UNSAFE_IN_LABEL = re.compile(r"[<>＜＞|\s\x00-\x1f]+")
_UNSAFE_IN_COMPACT_LABEL = re.compile(r"[<>＜＞‹›|｜\s\x00-\x1f]+")
_ID = f"{EVENT_ID}|{MEMORY_ID}"

# A block that went through HTML escaping is known too, and so is a compact one that went through
# JSON's. One that lost its end on the way runs to the next block, or to the end of the text. If it
# is joint, it also stops with its first line. The groups named `cut...` match in those cases.
_OPEN, _SHUT = "(?(escaped)&lt;|<)", "(?:>|&gt;)"
_END = f"(?(escaped)&lt;/memory&gt;|{_CLOSE})"
_JOINT_LABELS = rf"(?:(?!&gt;)[^<>\n]){{0,600}}\| {_JOINT}{_SHUT}"
_NO_TAG = f"(?!<memory |{_OPEN}memory |{_END})"
_JOINT_BODY = rf"(?:{_NO_TAG}.)*+{_END}|(?P<cut_joint>(?:\r?\n)?(?:{_NO_TAG}[^\r\n‹])*+)"
_BODY = rf".*?(?:{_END}|(?P<cut>(?=<memory |{_OPEN}memory )|\Z))"
_DEFAULT_BLOCK = (
    rf"(?:<|(?P<escaped>&lt;))memory (?P<id>{_ID}) \|"
    rf"(?:>|(?P<joint_rest> {_JOINT}{_SHUT}|{_JOINT_LABELS}(?:{_JOINT_BODY}))|{_BODY})"
)
_COMPACT_END = r"(?(json)\\u203a|›)"
_NO_BRACKET = rf"(?!‹|<memory |(?(json)\\u2039|‹)|{_COMPACT_END})"
_COMPACT_JOINT_BODY = (
    rf"(?:{_NO_BRACKET}.)*+{_COMPACT_END}|(?P<cut_compact_joint>(?:{_NO_BRACKET}[^\r\n])*+)"
)
_COMPACT_BODY = rf".*?(?:{_COMPACT_END}|(?P<cut_compact>(?=‹|<memory |(?(json)\\u2039|‹))|\Z))"
_COMPACT_BLOCK = (
    rf"(?:‹|(?P<json>\\u2039))(?P<joint>\+)?(?P<short>{SHORT_ID}|{MEMORY_ID})"
    rf"(?:›|[ |](?(joint)(?:{_COMPACT_JOINT_BODY})|{_COMPACT_BODY}))"
)
_BLOCK = re.compile(f"{_DEFAULT_BLOCK}|{_COMPACT_BLOCK}", re.DOTALL)
_TAG = re.compile(r"[<&][^\n]{0,600}?(?:>|&gt;)(?:\r?\n|\\n| )?|[‹\\][^|\n]{0,600}\|")
_LINE_END = re.compile(r"\r?\n|\\n")
_PART_OF_CLOSE = re.compile(r"(?:\r?\n|\\n)(?:<|&lt;)(?:/(?:m|me|mem|memo|memory?)?)?(?![\w/])")
_WORD_START = re.compile(r"(?<!\w)\w*\Z")
_EXCERPT_PROBE = 24
_SHORTFALL = re.compile(
    r"(?:<|&lt;)memory: (?:at least )?\d+ more relevant records? did not fit(?:>|&gt;)"
)

Origin = int | str
"""What a block was written from: a record's position, or else the id that the block has."""


class Lifted(NamedTuple):
    """A block that was taken out of a text."""

    origin: Origin
    block: str | None
    """`None` for a joint one, which no erasure in another space could reach if it were kept."""


Quoted = Mapping[str, str]
"""For the id of a block that lost its end, the text of the record that it was written from."""


def write_block(id: str, labels: list[str], text: str, *, joint: bool = False) -> str:
    safe = [_UNSAFE_IN_LABEL.sub(" ", label).strip()[:_LABEL_CHARACTERS] for label in labels]
    tag = " | ".join([id, *safe, _JOINT] if joint else [id, *safe])
    return f"<memory {tag}>\n{_body(text)}\n{_CLOSE}"


def write_compact_block(id: str, labels: list[str], text: str, *, joint: bool = False) -> str:
    safe = [_UNSAFE_IN_COMPACT_LABEL.sub(" ", label) for label in labels]
    return f"‹{'+' * joint}{' '.join([short_id(id), *safe])}|{_compact_body(text)}›"


def write_shortfall(count: int, *, at_least: bool) -> str:
    """The last line of a text that had no room for all that is relevant."""
    records = "record" if count == 1 else "records"
    return f"<memory: {'at least ' * at_least}{count} more relevant {records} did not fit>"


def _body(text: str) -> str:
    return _FORGERY.sub("&lt;", text)


def _compact_body(text: str) -> str:
    return _COMPACT_FORGERY.sub("&lt;", _body(text)).translate(_COMPACT_BRACKETS)


def block_hash(block: str) -> str:
    return sha256(block.encode(errors="replace")).hexdigest()[:32]


def may_hold_blocks(text: str) -> bool:
    """A quick look, which most texts fail."""
    return "memory " in text or "‹" in text or "\\u2039" in text


def find_blocks(text: str) -> Iterator[tuple[str, str]]:
    """The id and the whole text of everything in `text` that has the form of a block."""
    return ((match["id"] or match["short"], match[0]) for match in _BLOCK.finditer(text))


def _is_joint(match: re.Match[str]) -> bool:
    return bool(match["joint"] or match["joint_rest"])


def _is_whole(match: re.Match[str]) -> bool:
    cuts = match.group("cut", "cut_joint", "cut_compact", "cut_compact_joint")
    return all(cut is None for cut in cuts)


def _origin(match: re.Match[str], stream: str) -> Origin | None:
    """`None` for a block that another space handed out on its own, which is ordinary text."""
    id = match["id"] or full_id(stream, match["short"])
    if position := position_of(stream, id):
        return position
    return id if id.startswith("m-") or _is_joint(match) else None


def _stub(match: re.Match[str]) -> str:
    if match["short"]:
        return f"‹{match['joint'] or ''}{match['short']}›"
    if _is_joint(match):
        return f"<memory {match['id']} | {_JOINT}>"
    return min(f"<memory {match['id']} |>", match[0], key=len)


def _replace_echoes(text: str, stream: str, new: Callable[[Origin, re.Match[str]], str]) -> str:
    def replace(match: re.Match[str]) -> str:
        origin = _origin(match, stream)
        return match[0] if origin is None else new(origin, match)

    return _BLOCK.sub(replace, text) if may_hold_blocks(text) else text


def without_echoes(text: str, stream: str) -> tuple[str, tuple[Origin, ...]]:
    """What a record says itself, and the origins of the blocks that it repeats."""
    echoed: list[Origin] = []

    def drop(origin: Origin, _: re.Match[str]) -> str:
        echoed.append(origin)
        return ""

    own = _replace_echoes(text, stream, drop)
    return (_SHORTFALL.sub("", own).strip(), tuple(echoed)) if echoed else (text, ())


def unclosed_ids(text: str) -> set[str]:
    """The ids of the blocks that lost their end."""
    matches = _BLOCK.finditer(text) if may_hold_blocks(text) else ()
    return {match["id"] or match["short"] for match in matches if not _is_whole(match)}


def lift_echoes(text: str, stream: str, quoted: Quoted | None = None) -> tuple[str, list[Lifted]]:
    """The text with a stub for each block that it repeats, and those blocks.

    A block that lost its end stops with the words of its record, or else with its first line.
    """
    parts, lifted, done = [], [], 0
    match = _BLOCK.search(text) if may_hold_blocks(text) else None
    while match:
        origin, end = _origin(match, stream), match.end()
        if origin is not None:
            if not _is_whole(match):
                end = _end_of_quotation(match, (quoted or {}).get(match["id"] or match["short"]))
                if close := _PART_OF_CLOSE.match(text, end):
                    end = close.end()
            lifted.append(Lifted(origin, None if _is_joint(match) else text[match.start() : end]))
            parts += [text[done : match.start()], _stub(match)]
            done = end
        match = _BLOCK.search(text, end)
    return "".join([*parts, text[done:]]), lifted


def _end_of_quotation(match: re.Match[str], original: str | None) -> int:
    text = match.string
    tag = _TAG.match(text, match.start(), match.end())
    start = tag.end() if tag else match.start()
    if original and tag:
        body = _compact_body(original) if match["short"] else _body(original)
        forms = (body, html.escape(body), html.escape(body, False), json.dumps(body)[1:-1])
        # To stop within another space's record would let a writer spell it out, letter by letter.
        measure = _whole_length if _is_joint(match) else _shared_length
        if length := max(measure(text, start, form) for form in forms):
            return start + length
    line_end = _LINE_END.search(text, start, match.end())
    return line_end.start() if line_end else match.end()


def _whole_length(text: str, start: int, body: str) -> int:
    return len(body) if text.startswith(body, start) else 0


def _shared_length(text: str, start: int, body: str) -> int:
    """How far the text goes on as the body does, or as an excerpt of it does."""
    if text.startswith(GAP, start):
        place = body.find(text[start + 1 : start + _EXCERPT_PROBE])
        body = GAP + body[place:] if place >= 0 else ""
    length = 0
    while length < len(body) and text.startswith(body[length], start + length):
        length += 1
    end = start + length
    if text.startswith(REPLACED, end):
        return 0
    if length < len(body) and text[end : end + 1].isalnum():
        # The writer's own first word may begin as the record's next one does.
        length = len(_WORD_START.sub("", body[:length]))
    return length + text.startswith(GAP, end)


def restore_echoes(text: str, stream: str, blocks: Mapping[int, str]) -> str:
    """Puts blocks back in place of their stubs, which count from 0."""
    places = count()
    return _replace_echoes(text, stream, lambda _, stub: blocks.get(next(places), stub[0]))


# Finds our blocks in a request to a model, whichever provider's shape it has.


_MAX_DEPTH = 64
_NOT_FOR_THE_MODEL = frozenset({"metadata", "user", "prompt_cache_key", "safety_identifier"})


def decoded(request: object) -> object:
    """The request as plain data. A body that is JSON is read, and any other is one text."""
    if isinstance(request, bytes | bytearray):
        request = request.decode(errors="replace")
    if isinstance(request, str) and request.lstrip()[:1] in ("{", "[", '"'):
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(request)
    if isinstance(request, BaseModel):
        return request.model_dump()
    return request


def block_hashes(request: object) -> set[str]:
    if not isinstance(request, str | Mapping | list | tuple):
        raise InvalidInput("request: give the request's body, as a dict, a list, text or bytes")
    if isinstance(request, Mapping):
        request = [value for key, value in request.items() if key not in _NOT_FOR_THE_MODEL]
    return {block_hash(block) for text in _texts(request, 0) for _, block in find_blocks(text)}


def _texts(value: object, depth: int) -> Iterator[str]:
    if depth > _MAX_DEPTH:
        raise InvalidInput(f"request: is nested deeper than {_MAX_DEPTH} levels")
    if isinstance(value, str):
        if may_hold_blocks(value):
            yield value
            # A tool's result is often JSON inside a string.
            if (inner := decoded(value)) is not value:
                yield from _texts(inner, depth + 1)
    elif isinstance(value, BaseModel):
        yield from _texts(decoded(value), depth + 1)
    elif isinstance(value, Mapping | list | tuple):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(inner, depth + 1)


# Common tokenizers need fewer tokens than this count: they take whole words, and digits in threes.
# A word is judged by its shape: "a" for a vowel, "b" for a consonant and "0" for a digit.
_SHAPES = {"a": "aeiouy", "A": "AEIOUY", "b": ascii_lowercase, "B": ascii_uppercase, "0": digits}
_SHAPE_OF_BYTE = bytes(
    ord(next((shape for shape, held in _SHAPES.items() if chr(byte) in held), " "))
    for byte in range(256)
)
_PLAIN_SHAPE = re.compile(rb"(?=.*[aA])[AB]?[ab]{1,14}")
_JOINS = f"{ascii_letters}|".encode()
_JOINING_AS_A = bytes.maketrans(_JOINS, b"a" * len(_JOINS))


def estimate_tokens(text: str) -> int:
    """A count that errs high, so that a budget holds without a model's own tokenizer.

    Each byte is a token, except that a plain word has one for every four letters, and that a space
    before a letter has none.
    """
    data = text.encode(errors="replace")
    saved = sum(map(_saved_by, data.translate(_SHAPE_OF_BYTE).split()))
    return len(data) - saved - data.translate(_JOINING_AS_A).count(b" a")


@lru_cache(4096)
def _saved_by(shape: bytes) -> int:
    return len(shape) * 3 // 4 if _PLAIN_SHAPE.fullmatch(shape) else 0
