"""The items of an Agents SDK session, kept as records.

Clearing or compacting shortens the history and leaves the records. It appends a mark, which lists
the items that the history now starts with. One that was stored before is listed as a copy, whose
strings point into the original. So a turn is not said twice, and erasing it leaves no word of it.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from pydantic import BaseModel

from mnemolog.api.integrations.payloads import Packed, masked, pack, unpack
from mnemolog.api.space import Space
from mnemolog.domain.errors import InvalidInput, NotFound
from mnemolog.domain.results.records import Record
from mnemolog.domain.text.messages import record_fields

TEXT_HASH = "agents_text_hash"
"""In the metadata of every record that holds an item."""
_MARK = "agents_history_starts"
_NUMBER = "agents_number"
"""Of an item that a compaction made: its place in the mark's list."""
_POINTER = "mnemolog_string"


@dataclass(frozen=True)
class History:
    """The history of one session. `actor` is the user."""

    space: Space
    session: str
    actor: str | None

    def items(self) -> list[Packed]:
        """Oldest first. An item that was erased, retracted or has expired is left out."""
        records = self._records()
        marks = [each.position for each in records if each.metadata.get(_MARK) and _is_first(each)]
        if not marks:
            return unpack(records)
        later = unpack(each for each in records if each.position >= marks[-1])
        listed = later[0].value if later and _MARK in _metadata(later[0]) else []
        made = {_metadata(each)[_NUMBER]: each for each in later if _NUMBER in _metadata(each)}
        originals = _at_positions(records, {copy["of"] for copy in listed if copy})
        items = []
        for number, copy in enumerate(listed):
            if number in made:
                items.append(made[number])
            elif copy and (original := originals.get(copy["of"])):
                value = _filled(copy["item"], list(_strings(original.value)))
                items.append(Packed(value, original.records))
        return items + [each for each in later if _was_added(each.records[0])]

    def add(self, items: Sequence[object]) -> None:
        plain = masked(self.space, list(map(_plain, items)))
        if self._is_put_back(plain):
            self.replace(plain)
            return
        records = []
        for item in plain:
            fields = said(item)
            records += self._pack(item, fields.pop("text"), fields)
        self.space.remember_many(records)

    def clear(self) -> None:
        if self.items():
            self.replace([])

    def replace(self, items: Sequence[object]) -> None:
        """Make these the whole history, in one write.

        None of them is evidence, since each repeats or sums up what is remembered already.
        """
        originals: dict[tuple[str, str], list[Packed]] = defaultdict(list)
        for each in unpack(record for record in self._records() if _MARK not in record.metadata):
            originals[_likeness(each.value)].append(each)
        listed: list[dict[str, Any] | None] = [None] * len(items)
        made = []
        # From the end, so that of two equal turns the later is carried over.
        for number in reversed(range(len(items))):
            item = masked(self.space, _plain(items[number]))
            if alike := originals[_likeness(item)]:
                listed[number] = _copy(item, alike.pop())
            else:
                fields = said(item)
                del fields["text"]
                made += self._pack(item, "", fields, {_NUMBER: number})
        mark = self._pack(listed, "", {"source": "assistant"}, {_MARK: True})
        self.space.remember_many(mark + made)

    def pop(self) -> Any:
        """Take back the last item and erase it. Gives `None` if there is none."""
        while items := self.items():
            first, *rest = items[-1].records
            # If nothing was left to erase, another caller has popped this one.
            if self._take_back(first):
                for record in rest:
                    self._take_back(record)
                return items[-1].value
        return None

    def _is_put_back(self, items: Sequence[Mapping[str, Any]]) -> bool:
        """Whether these refill a history that was just cleared: with a summary, or with its end.

        Through a wrapper, the SDK compacts a session, or undoes that, by a clear and an add.
        """
        records = self._records()
        if not items or not records or _MARK not in records[-1].metadata or self.items():
            return False
        if any(item.get("type") == "compaction" for item in items):
            return True
        added = unpack(filter(_was_added, records))
        end = [_likeness(each.value) for each in added[-len(items) :]]
        return end == list(map(_likeness, items))

    def _take_back(self, record: Record) -> bool:
        """Erasure alone would keep out, for good, the values that the record had replaced."""
        if not record.metadata["placeholder"]:
            with suppress(NotFound):
                self.space.retract(record.id, actor="pop_item", source=record.source)
        return bool(self.space.forget(record.id).records)

    def _records(self) -> list[Record]:
        # No `where`: a tool's output can be nothing but a recall, and such a record passes none.
        records = self.space.records(session=self.session)
        return [each for each in records if TEXT_HASH in each.metadata]

    def _pack(
        self, value: Any, text: str, fields: dict[str, Any], more: dict[str, Any] | None = None
    ) -> list[dict[str, Any]]:
        user = {"actor": self.actor} if fields["source"] == "user" else {}
        metadata = {TEXT_HASH: text_hash(text), **(more or {})}
        return pack(value, text, {**user, **fields, "session": self.session, "metadata": metadata})


def said(item: object) -> dict[str, Any]:
    """A prompt, a tool call or an item of an unknown kind is kept, but is evidence of nothing."""
    try:
        fields = record_fields(_plain(item))
    except InvalidInput:
        fields = None
    return fields or {"text": "", "source": "assistant"}


def text_hash(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:16]


def _plain(item: object) -> Mapping[str, Any]:
    plain = item.model_dump(exclude_unset=True) if isinstance(item, BaseModel) else item
    if not isinstance(plain, Mapping):
        raise InvalidInput("items: each must be a dict, such as {'role': 'user', 'content': 'Hi'}")
    return plain


def _likeness(item: Mapping[str, Any]) -> tuple[str, str]:
    """What an item keeps when the provider reshapes it: its source, and its text or image."""
    fields = said(item)
    return fields["source"], fields["text"] or max(_strings(item), key=len, default="")


def _metadata(item: Packed) -> Mapping[str, Any]:
    return item.records[0].metadata


def _was_added(record: Record) -> bool:
    """Whether it holds an item of the conversation, and not a mark or what a compaction made."""
    return record.metadata.keys().isdisjoint((_MARK, _NUMBER))


def _is_first(part: Record) -> bool:
    return bool(part.metadata["part"][0] == 0)


def _copy(item: Mapping[str, Any], original: Packed) -> dict[str, Any]:
    numbers = {text: number for number, text in enumerate(_strings(original.value))}
    return {"of": original.records[0].position, "item": _hollowed(item, numbers)}


def _at_positions(records: list[Record], positions: set[int]) -> dict[int, Packed]:
    """The items that start at these positions. No other is decoded."""
    wholes = {each.metadata.get("whole", each.id) for each in records if each.position in positions}
    parts = (each for each in records if each.metadata.get("whole", each.id) in wholes)
    return {item.records[0].position: item for item in unpack(parts)}


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from _strings(list(value.values()))
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _strings(each)


def _hollowed(value: Any, numbers: Mapping[str, int]) -> Any:
    if isinstance(value, Mapping):
        return {key: _hollowed(each, numbers) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_hollowed(each, numbers) for each in value]
    if isinstance(value, str) and value in numbers:
        return {_POINTER: numbers[value]}
    return value


def _filled(value: Any, strings: list[str]) -> Any:
    if isinstance(value, list):
        return [_filled(each, strings) for each in value]
    if not isinstance(value, dict):
        return value
    if _POINTER in value:
        return strings[value[_POINTER]]
    return {key: _filled(each, strings) for key, each in value.items()}
