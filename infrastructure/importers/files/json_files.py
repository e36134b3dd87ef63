"""The JSON values of a file, one at a time: from JSON Lines, an array or indented objects.

The standard decoder parses, fed with a window of the file, so that memory is bounded by one value
and each has a line number. `ijson` would not do: it turns half an emoji into "?", refuses the NaN
that Python writes, and cannot go on after a bad line.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.json_size import TOO_MANY_PARTS, safe_length
from mnemolog.infrastructure.importers.dates import FileDates
from mnemolog.infrastructure.importers.entries import (
    MAX_JSON_VALUE_CHARACTERS,
    BadRow,
    Finding,
    Unreadable,
    guarded,
    shown,
)
from mnemolog.infrastructure.importers.files.text import InputFile

_BLANK = re.compile(r"[\s\ufeff]*")
_NOT_DATA = ("//", "```")
"""Comment lines, and the fence around what was copied from a chat or a README."""
_BEFORE_A_LONG_LIST = re.compile(
    r'\{\s*("results"'  # Of mem0.
    r'|"name":\s*(null|"(\\.|[^"\\]){0,500}"),'  # Of Telegram.
    r'\s*"type":\s*"\w+_\w+",\s*"id":\s*-?\d+,\s*"messages"'
    r")\s*:\s*(?=\[)"
)
_LOOKAHEAD = 64
"""More than any token but a string needs, so an error further from the end is a real one."""
_DECODER = json.JSONDecoder()


class JsonValue(NamedTuple):
    place: str
    data: Any


def json_values(name: str, chunks: Iterator[str]) -> Iterator[JsonValue | Unreadable]:
    """The items of a top-level array come one by one.

    So do those of an export that is all one list. Its object, less the items, comes around them.
    """
    window = _Window(name, chunks)
    while first := window.peek():
        if first == "[":
            yield from _items(window)
        elif opening := window.skip(_BEFORE_A_LONG_LIST):
            emptied = opening.replace("\n", " ") + "[]"
            window.put_back(emptied + "}")
            yield _whole(window, window.place)
            yield from _items(window)
            window.put_back(emptied)
            yield _whole(window, window.place)
        else:
            yield _line(window)


def _line(window: "_Window") -> JsonValue | Unreadable:
    place = window.place
    try:
        value = JsonValue(place, window.decode())
    except BadRow as fault:
        if window.drop_line().strip() == "{":
            # Within an indented object there is no telling where the next one starts.
            raise InvalidInput(f"{place}: {fault}") from None
        return Unreadable(place, str(fault))
    window.take(",")
    return value


def _items(window: "_Window") -> Iterator[JsonValue]:
    window.take("[")
    number = 0
    while not window.take("]"):
        number += 1
        yield _whole(window, f"{window.place}, item {number}")
        if not window.take(",") and window.peek() != "]":
            raise InvalidInput(
                f"{window.place}: expected ',' or ']' after item {number}; "
                "mend the JSON, or export it again if it was cut short"
            )


def _whole(window: "_Window", place: str) -> JsonValue:
    try:
        return JsonValue(place, window.decode())
    except BadRow as fault:
        raise InvalidInput(f"{place}: {fault}") from None


class _Window:
    def __init__(self, name: str, chunks: Iterator[str]) -> None:
        self._name = name
        self._chunks = chunks
        self._text = ""
        self._held_back = ""
        self._at = 0
        self._line = 1

    @property
    def place(self) -> str:
        return f"{self._name}, line {self._line}"

    def peek(self) -> str:
        """Move to the next character of data and give it; "" at the end."""
        while True:
            self.skip(_BLANK)
            if len(self._text) - self._at < _LOOKAHEAD and self._grow():
                continue
            if not self._text.startswith(_NOT_DATA, self._at):
                return self._text[self._at : self._at + 1]
            self.drop_line()

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._at += found
        return found

    def skip(self, pattern: re.Pattern[str]) -> str:
        if match := pattern.match(self._text, self._at):
            self._move(match.end())
        return match[0] if match else ""

    def put_back(self, text: str) -> None:
        self._text, self._at = text + self._text[self._at :], 0

    def drop_line(self) -> str:
        while (end := self._text.find("\n", self._at)) < 0 and self._grow():
            pass
        line = self._text[self._at : None if end < 0 else end]
        self._at += len(line)
        return line

    def decode(self) -> Any:
        while True:
            try:
                data, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut = error.pos > len(self._text) - _LOOKAHEAD or "Unterminated" in error.msg
                if not (cut and self._grow()):
                    raise self._fault(error) from None
            except (RecursionError, ValueError):
                raise BadRow("the JSON is nested too deeply, or has an endless number") from None
            else:
                self._move(end)
                return data

    def _fault(self, error: json.JSONDecodeError) -> BadRow:
        line = self._line + self._text.count("\n", self._at, error.pos)
        near = self._text[max(self._at, error.pos - _LOOKAHEAD // 2) : error.pos + _LOOKAHEAD // 4]
        return BadRow(
            f"not valid JSON ({error.msg.removesuffix(' at')} at line {line}, near {shown(near)}); "
            "mend it, or export it again if it was cut short"
        )

    def _move(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _grow(self) -> bool:
        """Double what is left, so that a long value is parsed a few times, not once a chunk."""
        left = len(self._text) - self._at
        if left > MAX_JSON_VALUE_CHARACTERS:
            raise InvalidInput(
                f"{self.place}: one JSON value is longer than "
                f"{MAX_JSON_VALUE_CHARACTERS:,} characters; split it"
            )
        more = [self._held_back] if self._held_back else []
        while (not more or sum(map(len, more)) < left) and (chunk := next(self._chunks, "")):
            more.append(chunk)
        if not more:
            return False
        # The window never holds more than is safe to parse, so one value in it cannot swell.
        text = "".join([self._text[self._at :], *more])
        end = safe_length(text)
        if end <= left:
            raise InvalidInput(f"{self.place}: {TOO_MANY_PARTS}; split it")
        self._text, self._held_back, self._at = text[:end], text[end:], 0
        return True


JsonObject = dict[str, Any]


def values_of(file: InputFile) -> Iterator[JsonValue | Unreadable]:
    return json_values(file.name, file.chunks())


def objects_of(file: InputFile) -> Iterator[JsonValue]:
    """The sound objects alone, for a pass that only looks around."""
    return (v for v in values_of(file) if isinstance(v, JsonValue) and isinstance(v.data, dict))


def dates_of(file: InputFile, *keys: str) -> FileDates:
    """For dates under these keys, in the file's objects or in the objects that they list."""

    def every_date() -> Iterator[tuple[str, object]]:
        for place, data in objects_of(file):
            listed = [item for value in data.values() if isinstance(value, list) for item in value]
            for part in (data, *listed):
                if isinstance(part, dict):
                    yield from ((place, part.get(key)) for key in keys)

    return FileDates(file.options.day_first, every_date)


def read_objects(
    file: InputFile, read: Callable[[str, JsonObject], Iterable[Finding]]
) -> Iterator[Finding]:
    for value in values_of(file):
        yield from [value] if isinstance(value, Unreadable) else read_object(*value, read)


def read_object(
    place: str, data: object, read: Callable[[str, JsonObject], Iterable[Finding]]
) -> Iterator[Finding]:
    if isinstance(data, dict):
        yield from guarded(place, read(place, data))
    else:
        yield Unreadable(place, f"found {shown(data)}; write a JSON object, in braces")


def first_of(data: JsonObject, keys: Iterable[str]) -> Any:
    return next((data[key] for key in keys if data.get(key) not in (None, "")), None)
