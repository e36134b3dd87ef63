"""The demo starts afresh each time, so it must know that all it erases is its own."""

from mnemolog.api.space import Space
from mnemolog.api.store import MemoryStore, every_space
from mnemolog.domain.errors import Conflict
from mnemolog.domain.events import Corrected, Observed, Remembered, Tracked

_BEGUN, _ENDED = "mnemolog-demo:begun", "mnemolog-demo:ended"
_CONTENT = {event.topic for event in (Remembered, Observed, Corrected, Tracked)}


def begin(space: Space) -> None:
    space.grant_consent(actor="demo", ref=_BEGUN)


def end(space: Space) -> None:
    space.configure(zone="UTC", ref=_ENDED)


def require_own(store: MemoryStore) -> None:
    for name in every_space(store):
        if not _is_own(store.space(name)):
            raise Conflict(
                f"The space {name!r} holds something that the demo did not write, so nothing was "
                "changed. Choose another file with --db."
            )


def clear(store: MemoryStore) -> None:
    require_own(store)
    for name in every_space(store):
        store.space(name).erase()


def _is_own(space: Space) -> bool:
    """Trying recalls on the demo's store leaves it the demo's. Storing something does not."""
    if [event.data.get("ref") for event in space.events(limit=1)] != [_BEGUN]:
        return False
    events = space.events()
    ended = next((e.position for e in events if e.data.get("ref") == _ENDED), len(events))
    return not any(event.topic in _CONTENT for event in events[ended:])
