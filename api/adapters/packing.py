"""Keeps a framework's JSON value exactly, in the metadata of the record that holds its text.

Metadata has a size limit, so a large value runs on in the records that follow.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from mnemolog.domain import limits
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.results.records import Record

WITH_TEXT = {"placeholder": {"ne": True}}
"""A `where` that leaves out the records that only carry a value."""

MOST_CHARACTERS = 32 * 1024 * 1024
# Escaping can double a part, and the adapter's own metadata needs room too.
_PART_CHARACTERS = limits.METADATA_BYTES * 3 // 8
_PLACEHOLDER = "(data)"
_TEXT_GOES_HERE = "\n"
"""Compact JSON never holds one. With the text cut out, it is stored once and erased at once."""


class Packed(NamedTuple):
    value: Any
    records: list[Record]


def pack(value: object, text: str, fields: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Arguments for one `remember_many`. `fields` go to every record."""
    encoded, text = _encode(value), _storable(text)
    if text:
        encoded = encoded.replace(json.dumps(text), _TEXT_GOES_HERE)
    starts = range(0, len(encoded), _PART_CHARACTERS)
    records = []
    for number, start in enumerate(starts):
        part = {"json": encoded[start : start + _PART_CHARACTERS], "part": [number, len(starts)]}
        own = "" if number else text
        metadata = {**fields["metadata"], **part, "placeholder": not own}
        records.append({**fields, "text": own or _PLACEHOLDER, "metadata": metadata})
    return records


def unpack(records: Iterable[Record]) -> list[Packed]:
    """The values in log order. One that lost a record to erasure is gone as a whole."""
    at = {record.position: record for record in records}
    found = []
    for position, first in at.items():
        number, count = first.metadata["part"]
        places = range(position, position + count)
        if number == 0 and all(place in at for place in places):
            parts = [at[place] for place in places]
            encoded = "".join(part.metadata["json"] for part in parts)
            value = json.loads(encoded.replace(_TEXT_GOES_HERE, json.dumps(first.text)))
            found.append(Packed(value, parts))
    return found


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
    fitting = text.encode(errors="replace")[: limits.TEXT_BYTES].decode(errors="ignore")
    return fitting if fitting.strip() else ""
