"""The past view that an address names, for the service and Atlas alike."""

from mnemolog.api.arguments import position_or_time
from mnemolog.api.reader import SpaceView


def past(space: SpaceView, known: str | None, now: str | None) -> SpaceView:
    return space.as_of(known and position_or_time(known), now=now)
