"""What mem0's `get_all` returns, saved as JSON."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from mnemolog.domain.fields import Source
from mnemolog.domain.text.messages import SOURCE_OF_ROLE
from mnemolog.infrastructure.importers.dates import as_datetime
from mnemolog.infrastructure.importers.entries import (
    BadRow,
    Finding,
    Moment,
    Notice,
    RecordEntry,
    Skipped,
)
from mnemolog.infrastructure.importers.files.json_files import (
    JsonObject,
    dates_of,
    first_of,
    read_object,
    read_objects,
)
from mnemolog.infrastructure.importers.files.text import InputFile
from mnemolog.infrastructure.importers.formats import JSON_SUFFIXES, Format
from mnemolog.infrastructure.importers.records.building import RecordBuilder
from mnemolog.infrastructure.importers.spelling import keyword

_DEFAULT_SOURCE: Source = "assistant"
"""Unless it kept the speaker's role, a mem0 memory is a language model's paraphrase."""
_TIME_KEYS = ("updated_at", "created_at", "expiration_date")
_DAY = timedelta(days=1)
_METADATA_KEYS = {"id": "mem0_id", "agent_id": "agent_id", "categories": "categories"}


def read_mem0(file: InputFile) -> Iterator[Finding]:
    memories = _Memories(file)
    yield from read_objects(file, memories.read)
    if memories.has_next_page:
        message = "this page names a `next` one, so memories are missing; import every page"
        yield Notice(file.name, message)


class _Memories:
    """Reads the objects of one file: memories, or pages of them."""

    def __init__(self, file: InputFile) -> None:
        self._builder = RecordBuilder(file.options.source or _DEFAULT_SOURCE)
        self._early_builder = RecordBuilder(file.options.source or _DEFAULT_SOURCE)
        self.has_next_page = False
        self._dates = dates_of(file, *_TIME_KEYS)

    def read(self, place: str, data: JsonObject) -> Iterator[Finding]:
        if not isinstance(data.get("results"), list):
            yield from self._memory(place, data)
            return
        for number, memory in enumerate(data["results"], 1):
            yield from read_object(f"{place}, item {number}", memory, self._memory)
        self.has_next_page = bool(data.get("next"))
        if data.get("relations"):
            yield Skipped(place, "graph relations")

    def _memory(self, place: str, data: JsonObject) -> Iterator[Finding]:
        if "memory" not in data:
            raise BadRow("memory is missing; save the result of get_all as it is")
        times = {key: self._dates.read(place, key, data.get(key)) for key in _TIME_KEYS}
        at = times["updated_at"] or times["created_at"]
        expires = times["expiration_date"]
        # mem0 shows a memory all through the day that it names, in UTC.
        is_day = expires is not None and not isinstance(expires, datetime)
        ttl = _ttl(at, expires + _DAY if expires and is_day else expires)
        if ttl is not None and ttl <= timedelta():
            yield Skipped(place, "expired")
            return
        # mem0 rewrites a memory under the same id, so the id cannot be the ref.
        fields = {**_fields(data), "at": at, "ttl": ttl}
        for entry in self._builder.build(place, fields):
            if isinstance(entry, RecordEntry) and ttl and is_day:
                entry = replace(entry, known_as=self._refs_a_day_short(place, fields))
            yield entry

    def _refs_a_day_short(self, place: str, fields: dict[str, Any]) -> tuple[str, ...]:
        """Stores written by version 0.1 hold such a memory as expiring at the start of its day."""
        entries = self._early_builder.build(place, {**fields, "ttl": fields["ttl"] - _DAY})
        return tuple(each.fields["ref"] for each in entries if isinstance(each, RecordEntry))


def _fields(data: JsonObject) -> dict[str, Any]:
    return {
        "text": data["memory"] or "",
        "space": first_of(data, ("user_id", "agent_id")),
        "actor": first_of(data, ("actor_id", "user_id")),
        "session": data.get("run_id"),
        "source": SOURCE_OF_ROLE.get(keyword(str(data.get("role")))),
        "metadata": _metadata(data) or None,
    }


def _metadata(data: JsonObject) -> JsonObject:
    own = data.get("metadata") or {}
    if not isinstance(own, dict):
        raise BadRow.value("metadata", own, "write it as a JSON object")
    return {name: data[key] for key, name in _METADATA_KEYS.items() if data.get(key)} | own


def _ttl(at: Moment | None, expires: Moment | None) -> timedelta | None:
    if at is None or expires is None:
        return None
    start, end = (as_datetime(moment) for moment in (at, expires))
    return end.replace(tzinfo=end.tzinfo or UTC) - start.replace(tzinfo=start.tzinfo or UTC)


MEM0 = Format(
    name="mem0",
    read=read_mem0,
    suffixes=JSON_SUFFIXES,
    matches_object=lambda data: "memory" in data or "results" in data,
)
