"""Public ids. Each names its stream, so an id from another space finds nothing."""

import re
from hashlib import blake2b

from mnemolog.domain.lazy import regex

_PREFIX_LENGTH = 8
EVENT_ID = rf"[0-9a-f]{{{_PREFIX_LENGTH}}}-[1-9][0-9]{{0,17}}"
MEMORY_ID = r"m-[0-9a-f]{16}"
_EVENT_ID = regex(EVENT_ID)


TWIN_STEP = 10**9
"""One correction gives a new version to every record that says the same, and each version needs
a position of its own. The first has the event's, say 12. The next have 12 + 1 step, 12 + 2 steps.
"""


def event_of(position: int) -> int:
    """The position in the log of the event that made the record at this position."""
    return position % TWIN_STEP


def log_order(position: int) -> int:
    """A key that sorts records' positions in the order in which the records were made."""
    twin, event = divmod(position, TWIN_STEP)
    return event * TWIN_STEP + twin


def event_id(stream: str, position: int) -> str:
    """The id of the record, receipt or other thing that the event at `position` made."""
    return f"{stream[:_PREFIX_LENGTH]}-{position}"


def position_of(stream: str, id: str) -> int | None:
    if _EVENT_ID.fullmatch(id) and id.startswith(stream[:_PREFIX_LENGTH]):
        return int(id[_PREFIX_LENGTH + 1 :])
    return None


def memory_id(stream: str, *key: str) -> str:
    return "m-" + blake2b("\0".join((stream, *key)).encode(), digest_size=8).hexdigest()


def pattern_id(stream: str, rule: str, team: str | None, title: str | None) -> str:
    return memory_id(stream, "pattern", rule, team or "", title or "")


def target_id(stream: str, target: int | tuple[str, str | None, str | None]) -> str:
    """The public id of a record's position or of a pattern's name."""
    return event_id(stream, target) if isinstance(target, int) else pattern_id(stream, *target)


# The ids in compact blocks, such as `kQx31`: three letters for the space, then the position.


_LETTERS = "bcdfghjkmnpqrstvwxyzBCDFGHJKMNPQRSTVWXYZ"
"""No vowels, so that they spell no word."""
_LENGTH = 3
SHORT_ID = rf"[{_LETTERS}]{{{_LENGTH}}}[1-9][0-9]{{0,17}}"


def short_id(id: str) -> str:
    """A pattern's id has no shorter form."""
    if not re.fullmatch(EVENT_ID, id):
        return id
    prefix, position = id.split("-")
    number, letters = int(prefix, 16), ""
    for _ in range(_LENGTH):
        number, place = divmod(number, len(_LETTERS))
        letters += _LETTERS[place]
    return letters + position


def full_id(stream: str, id: str) -> str:
    """The record's id, if `id` is a short one of this stream. Any other is left as it is."""
    if not re.fullmatch(SHORT_ID, id):
        return id
    full = event_id(stream, int(id[_LENGTH:]))
    return full if short_id(full) == id else id
