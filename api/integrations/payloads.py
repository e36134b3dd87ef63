"""Keeps a framework's JSON value exactly, in the metadata of the record that holds its text.

Metadata has a size limit, so a large value runs on in the records that follow. Each recalled
block that is left in the JSON moves to the text of one more. Those records, and
that of a value with no text such as a tool call, read `(data)` and are not searched.
"""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeVar
from uuid import uuid4

from mnemolog.api.space import Space
from mnemolog.api.store import store_of
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.fields import METADATA_BYTES, TEXT_BYTES
from mnemolog.domain.results.records import Record
from mnemolog.domain.text.blocks import find_blocks, may_hold_blocks
from mnemolog.domain.text.secrets import Masked

WITH_TEXT = {"placeholder": {"ne": True}}
"""A `where` that leaves out the records that only carry a value."""

MOST_CHARACTERS = 32 * 1024 * 1024
# Escaping can double a part, and the adapter's own metadata needs room too.
_PART_CHARACTERS = METADATA_BYTES * 3 // 8
_PLACEHOLDER = "(data)"
_TEXT_GOES_HERE = "\n"
"""Compact JSON never holds one. With the text cut out, it is stored once and erased at once."""
_BLOCK_GOES_HERE = re.compile(r"\t(\d+)\t")
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_Value = TypeVar("_Value")


class Packed(NamedTuple):
    value: Any
    records: list[Record]


def masked(space: Space, value: _Value) -> _Value:
    """The value less its secrets, if the space's store masks them."""
    return store_of(space).masked(value)


def pack(value: object, text: str, fields: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Arguments for one `remember_many`. `fields` go to every record.

    The value must have been through `masked`: once it is cut into parts, it cannot be.
    """
    encoded, text = _encode(value), _storable(text)
    if text:
        encoded = encoded.replace(json.dumps(text), _TEXT_GOES_HERE)
    encoded, blocks = _without_blocks(encoded)
    parts = [
        (_PLACEHOLDER if start or not text else text, encoded[start : start + _PART_CHARACTERS])
        for start in range(0, len(encoded), _PART_CHARACTERS)
    ] + [(_PLACEHOLDER + block, "") for block in blocks]
    # Positions cannot tell which records belong together: other events may lie between them.
    whole = {"whole": uuid4().hex} if len(parts) > 1 else {}
    records = []
    for number, (own, part) in enumerate(parts):
        place = {"part": [number, len(parts)], "placeholder": number > 0 or not text, **whole}
        metadata = {**fields["metadata"], "json": Masked(part), **place}
        records.append({**fields, "text": own, "metadata": metadata})
    return records


def unpack(records: Iterable[Record]) -> list[Packed]:
    """The values in log order. One that lost a record to erasure is gone as a whole."""
    wholes: dict[str, list[Record]] = {}
    for record in records:
        wholes.setdefault(record.metadata.get("whole", record.id), []).append(record)
    complete = (parts for parts in wholes.values() if len(parts) == parts[0].metadata["part"][1])
    return [Packed(_value(parts), parts) for parts in complete]


def _value(parts: list[Record]) -> Any:
    blocks = [part.text.removeprefix(_PLACEHOLDER) for part in parts if not part.metadata["json"]]
    encoded = "".join(part.metadata["json"] for part in parts)
    encoded = _BLOCK_GOES_HERE.sub(lambda mark: _escaped(blocks[int(mark[1])]), encoded)
    return json.loads(encoded.replace(_TEXT_GOES_HERE, json.dumps(parts[0].text)))


def _without_blocks(encoded: str) -> tuple[str, list[str]]:
    """Erasing a record reaches the recalled blocks in a text, and not those in metadata."""
    numbers: dict[str, int] = {}

    def cut(string: re.Match[str]) -> str:
        rest, kept = string[0], ""
        for _, block in find_blocks(json.loads(rest)):
            if _storable(_PLACEHOLDER + block) == _PLACEHOLDER + block:
                before, _, rest = rest.partition(_escaped(block))
                kept += f"{before}\t{numbers.setdefault(block, len(numbers))}\t"
        return kept + rest

    return _JSON_STRING.sub(cut, encoded) if may_hold_blocks(encoded) else encoded, list(numbers)


def _escaped(text: str) -> str:
    return json.dumps(text)[1:-1]


def _encode(value: object) -> str:
    try:
        encoded = json.dumps(value, separators=(",", ":"), allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInput(f"The value cannot be stored as JSON: {error}") from None
    if len(encoded) > MOST_CHARACTERS:
        raise InvalidInput(f"The value is over the limit of {MOST_CHARACTERS >> 20} MiB as JSON")
    return encoded


def _storable(text: str) -> str:
    """As much as a record can hold. The value itself stays whole."""
    fitting = text.encode(errors="replace")[:TEXT_BYTES].decode(errors="ignore")
    return fitting if fitting.strip() else ""
