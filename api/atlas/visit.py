"""One request for a page of a space: which space, at which point in time."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import Any

from mnemolog.api.atlas.address import TIME, Address, in_the_forms_words, read_clock, read_known
from mnemolog.api.space import Space
from mnemolog.api.store import MemoryStore
from mnemolog.api.view import SpaceView
from mnemolog.domain.errors import Busy, InvalidInput, NotFound, StorageError
from mnemolog.domain.lazy import lazy_property
from mnemolog.domain.results.links import Link
from mnemolog.domain.results.memories import Memory
from mnemolog.domain.results.records import LoggedEvent, Mention, Record
from mnemolog.domain.work.items import Item

Content = dict[str, Any]
"""What a page gives its template."""


@dataclass
class Visit:
    """The view that a page reads, and the look-ups that tell a page what it may link to."""

    store: MemoryStore
    address: Address
    space: Space
    view: SpaceView
    position: int
    last: int
    now: datetime
    zone: tzinfo = UTC
    typed: dict[str, str] = field(default_factory=dict)
    """The time control's fields as they were sent."""
    mistake: str | None = None
    """Why the time control could not be read. The page is then shown live."""
    damage: str | None = None
    """Why the log cannot be folded. Only Health and Log can be shown then."""
    db: str = ""
    """What the commands on a page give as `--db`."""
    _records: dict[str, Record | None] = field(default_factory=dict)
    _memories: dict[str, Memory | None] = field(default_factory=dict)
    _pages: dict[str, str | None] = field(default_factory=dict)

    @classmethod
    def begin(cls, store: MemoryStore, address: Address) -> "Visit":
        space = store.space(address.required("space"))
        if not (last := space.position):
            raise NotFound(f"There is no space {space.name!r} in this store")
        typed = {name: address.get(name) or "" for name in TIME}
        live = cls(store, address.live(), space, space, last, last, datetime.now(UTC), typed=typed)
        try:
            view = _past(space, address, last) if address.is_past else space
            zone = view.policy().tzinfo
        except InvalidInput as error:
            live.now, live.zone = space.now, space.policy().tzinfo
            live.mistake = in_the_forms_words(str(error))
            return live
        except Busy:
            raise
        except StorageError as error:
            live.damage = str(error)
            return live
        return cls(store, address, space, view, view.position, last, view.now, zone, typed)

    def record(self, id: str) -> Record | None:
        """`None` if it is not there at this point, was erased or has expired, or is no record."""
        if id not in self._records:
            try:
                self._records[id] = self.view.record(id)
            except NotFound:
                self._records[id] = None
        return self._records[id]

    def memory(self, id: str) -> Memory | None:
        """The memory that an id belongs to, or `None` if it does not count at this point."""
        if id not in self._memories:
            try:
                found = self.view.memory(id)
            except NotFound:
                self._memories[id] = None
            else:
                self._memories.update(dict.fromkeys([id, *found.record_ids], found))
        return self._memories[id]

    def link(self, id: str) -> Link | None:
        """The link between two records that has this id, if it is there at this point."""
        try:
            return next((each for each in self.view.links(id) if each.id == id), None)
        except NotFound:
            return None

    @lazy_property
    def items(self) -> dict[str, list[Item]]:
        """The tracked items at this point, by id. Items of different kinds may have the same."""
        found: dict[str, list[Item]] = {}
        for item in self.view.items():
            found.setdefault(item.id, []).append(item)
        return found

    def item_of(self, id: str) -> str | None:
        """The item that a hit with this id stands for."""
        record = self.record(id)
        return self.view.history(id)[-1].item_id if record and record.kind == "item" else None

    def page_of(self, id: str) -> str | None:
        """The page of the record, insight, link or recall with this id, if it is there."""
        if id not in self._pages:
            self._pages[id] = None if self.damage else self._find_page(id)
        return self._pages[id]

    def _find_page(self, id: str) -> str | None:
        if record := self.record(id):
            return "insight" if record.kind == "insight" else "record"
        with suppress(NotFound, StorageError):
            self.view.receipt(id)
            return "recall"
        return "links" if self.link(id) else None

    def address_of(self, event: LoggedEvent | Mention) -> str | None:
        """The address of what an event made or changed, if that is there."""
        if event.topic == "authored" and (target := event.data.get("target")):
            return self.address_of(self.event(target))
        if event.topic == "tracked":
            id = event.data.get("id")
            is_there = not self.damage and id in self.items
            return self.address.to("item", id=id) if is_there else None
        page = self.page_of(event.id)
        return self.address.to(page, id=event.id) if page else None

    def original(self, record: Record) -> Record:
        """The first version of a record, which has its speaker and its place in a session."""
        while record.corrects and (earlier := self.record(record.corrects)):
            record = earlier
        return record

    def event(self, position: int) -> LoggedEvent:
        return self.space.events(position - 1, limit=1, check=True)[0]

    def damaged_events(self, ids: Iterable[str]) -> list[LoggedEvent]:
        """Of the events that gave these records their words, those that fail their hashes."""
        positions = set()
        for record in filter(None, map(self.record, ids)):
            positions.update([record.position, self.original(record).position])
        return [event for event in map(self.event, sorted(positions)) if event.damage]

    def is_there_live(self) -> bool:
        """Whether the record, memory, recall, link or item in the address is in the live view."""
        if (id := self.address.get("id")) is None:
            return True
        if self.address.page == "item":
            return any(item.id == id for item in self.space.items())
        reads: list[Callable[[str], object]] = [self.space.record, self.space.receipt]
        if self.address.page == "memory":
            reads += [self.space.memory, self.space.timeline]
        if self.address.page == "links":
            reads = [self.space.links]
        for read in reads:
            try:
                read(id)
            except (NotFound, InvalidInput):
                continue
            return True
        return False


def _past(space: Space, address: Address, last: int) -> SpaceView:
    known, now = address.get("known"), address.get("now")
    return space.as_of(known and read_known(known, last), now=now and read_clock(now))
