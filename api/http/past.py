"""The past view that an address names, for the service and Atlas alike."""

from mnemolog.api.application.arguments import position_or_time
from mnemolog.api.view import SpaceView


def past(space: SpaceView, known: str | None, now: str | None) -> SpaceView:
    return space.as_of(known and position_or_time(known), now=now)
