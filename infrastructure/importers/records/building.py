"""The last step of every record reader: tidy names, check the text and make sure of a ref."""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any

from mnemolog.domain.fields import TEXT_BYTES, Source
from mnemolog.domain.language.words import normalize
from mnemolog.domain.text.messages import without_encoded_data
from mnemolog.infrastructure.importers.dates import as_datetime
from mnemolog.infrastructure.importers.entries import (
    KIB,
    BadRow,
    Entry,
    Notice,
    RecordEntry,
    Refs,
    Skipped,
)

NAME_FIELDS = ("space", "session", "actor", "context", "ref")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
"""What is left where an exporter cut a text in the middle of an emoji."""


class RecordBuilder:
    def __init__(self, default_source: Source | None = None) -> None:
        self._refs = Refs("import")
        self._defaults = {"source": default_source} if default_source else {}

    def build(self, place: str, given: Mapping[str, Any]) -> Iterator[Entry]:
        """`given` holds the fields of `remember` and `space`. None stands for a missing one."""
        names = {key: name_of(key, given.get(key)) for key in NAME_FIELDS}
        merged = {**self._defaults, **_present({**given, **names})}
        space = merged.pop("space", None)
        merged["text"], mended = _HALF_CHARACTER.subn("\ufffd", _text(merged))
        words = without_encoded_data(merged["text"])
        if not words.strip():
            yield Skipped(place, "encoded data" if merged["text"].strip() else "no text")
            return
        _check_size(words)
        if mended:
            yield Notice(place, "the text has half of a character, which is read as U+FFFD")
        if isinstance(merged.get("at"), date):
            merged["at"] = as_datetime(merged["at"])
        if "ref" not in merged:
            merged["ref"] = self._ref(merged, space)
        if words == merged["text"]:
            yield RecordEntry(place, space, merged)
        else:
            yield Notice(place, "encoded data, such as a picture, is left out of the text")
            # The ref is of the row as it is written, which an earlier import may have stored whole.
            yield RecordEntry(place, space, {**merged, "text": words}, (merged["ref"],))

    def _ref(self, fields: dict[str, Any], space: str | None) -> str:
        try:
            return self._refs.next_for(fields, space)
        except (RecursionError, OverflowError):
            raise BadRow("a field is nested too deeply or out of range; simplify it") from None


def name_of(field: str, value: object) -> str | None:
    """Ids and names as text, since exporters often write them as numbers."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise BadRow.value(field, value, "write it as a string")
    return normalize("NFC", str(value)).strip() or None


def _present(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def _text(fields: Mapping[str, Any]) -> str:
    if "text" not in fields:
        raise BadRow("text is missing; give each record a 'text', or choose another --format")
    if not isinstance(fields["text"], str):
        raise BadRow.value("text", fields["text"], "write it as a string")
    # macOS stores accents as separate characters, which would make the same note a new one.
    return normalize("NFC", fields["text"])


def _check_size(text: str) -> None:
    if (size := len(text.encode())) > TEXT_BYTES:
        limit = f"its {size:,} bytes are over the limit of {TEXT_BYTES // KIB} KiB, so split it"
        raise BadRow.value("text", text, limit)
