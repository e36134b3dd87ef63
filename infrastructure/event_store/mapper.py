"""The `eventsourcing` mapper: pydantic events to hash-chained rows of JSON, and back."""

import os
from dataclasses import replace
from datetime import datetime
from hashlib import blake2b, sha256
from typing import Any

import orjson
from eventsourcing.persistence import Mapper, StoredEvent, Transcoder

from mnemolog.domain.errors import StorageError
from mnemolog.domain.events import EVENTS, Blank, Entry, Event
from mnemolog.infrastructure.event_store.encryption import SpaceCipher
from mnemolog.infrastructure.event_store.recorder import ChainedEvent

SALT_BYTES = 16
GENESIS = b""
REMEDY = "Run `mnemolog audit`, which names the remedy."


class DamagedEvent(StorageError):
    """The fault is in the log, and not in the database that holds it."""

    def __init__(self, message: str, position: int | None = None) -> None:
        super().__init__(message)
        self.position = position


class OrjsonTranscoder(Transcoder):
    def encode(self, obj: Any) -> bytes:
        return orjson.dumps(obj)

    def decode(self, data: bytes) -> Any:
        return orjson.loads(data)


def content_hash(salted: bytes) -> str:
    return sha256(salted).hexdigest()


def link(
    previous: bytes, stream: str, position: int, topic: str, ref_hash: bytes | None, state: bytes
) -> bytes:
    header = f"{previous.hex()} {stream} {position} {topic} {(ref_hash or b'').hex()}\n"
    return sha256(header.encode() + state).digest()


class ChainMapper(Mapper[str]):
    """For one stream. Each event that it maps is linked to the one mapped before."""

    def __init__(self, previous: bytes, ref_key: bytes, cipher: SpaceCipher) -> None:
        super().__init__(OrjsonTranscoder())
        self.previous = previous
        self._ref_key = ref_key
        self._cipher = cipher

    def ref_hash(self, ref: str) -> bytes:
        return blake2b(ref.encode(), key=self._ref_key, digest_size=16).digest()

    def to_stored_event(self, domain_event: Any) -> ChainedEvent:
        entry: Entry = domain_event
        event = entry.event
        fields = event.model_dump(mode="json", exclude_defaults=True)
        lasting = event.kept or Blank.kept
        kept = {name: fields.pop(name) for name in sorted(lasting & fields.keys())}
        content = os.urandom(SALT_BYTES) + self.transcoder.encode(fields)
        envelope = {"v": event.version(), "t": entry.recorded, "c": content_hash(content)}
        state = self.transcoder.encode({**envelope, "k": kept} if kept else envelope)
        ref_hash = None if event.ref is None else self.ref_hash(event.ref)
        place = (entry.stream, entry.position, entry.topic)
        self.previous = link(self.previous, *place, ref_hash, state)
        sealed = self._cipher.seal(content, f"event {entry.position}")
        return ChainedEvent(*place, state, self.previous, ref_hash, sealed)

    def to_domain_event(self, stored_event: StoredEvent) -> Any:
        return self.decode(self.opened(stored_event))

    def opened(self, stored: StoredEvent) -> ChainedEvent:
        if not isinstance(stored, ChainedEvent):
            raise damaged(stored.originator_version, "it has no hash")
        if stored.content is None or not self._cipher.encrypts:
            return stored
        return replace(stored, content=self.unsealed(stored.originator_version, stored.content))

    def unsealed(self, position: int, content: bytes) -> bytes:
        if not self._cipher.encrypts:
            return content
        try:
            return self._cipher.open(content, f"event {position}")
        except StorageError as error:
            raise DamagedEvent(f"{error}. {REMEDY}", position) from None

    def sealed(self, opened: ChainedEvent) -> ChainedEvent:
        if opened.content is None:
            return opened
        content = self._cipher.seal(opened.content, f"event {opened.originator_version}")
        return replace(opened, content=content)

    def decode(self, opened: ChainedEvent) -> Entry:
        position, erased = opened.originator_version, opened.content is None
        try:
            envelope = self.transcoder.decode(opened.state)
            content = self.transcoder.decode(opened.content[SALT_BYTES:]) if opened.content else {}
            event = _event(
                opened.topic, envelope["v"], {**content, **envelope.get("k", {})}, erased
            )
            recorded = datetime.fromisoformat(envelope["t"])
        except (ValueError, KeyError, TypeError):
            raise damaged(position, "it cannot be decoded") from None
        stream = str(opened.originator_id)
        return Entry(stream, position, recorded, opened.topic, event, erased, opened.hash)


def recorded_at(stored: StoredEvent) -> datetime | None:
    """What the writer's clock said, which needs no key to read. `None` if the row is damaged."""
    try:
        return datetime.fromisoformat(orjson.loads(stored.state)["t"])
    except (ValueError, KeyError, TypeError):
        return None


def _event(topic: str, version: int, fields: dict[str, Any], erased: bool) -> Event:
    kind = EVENTS.get(topic)
    if kind is None or version > kind.version():
        raise StorageError(
            f"This space holds an event ({topic[:40]}, version {version}) from a newer Mnemolog. "
            "Upgrade Mnemolog to open it."
        )
    if erased and not (kind.kept or kind.outlives_content):
        return Blank.model_validate(fields)
    for upcast in kind.upcasters[version - 1 :]:
        fields = upcast(fields)
    return kind.model_validate(fields)


def damaged(position: int, why: str) -> DamagedEvent:
    return DamagedEvent(f"The event at position {position} is damaged: {why}. {REMEDY}", position)
