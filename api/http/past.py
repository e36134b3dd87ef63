"""The past view that an address names, for the service and Atlas alike."""

import re

from mnemolog.api.reader import SpaceView

_POSITION = re.compile("[0-9]{1,20}")


def past(space: SpaceView, known: str | None, now: str | None) -> SpaceView:
    if known is not None and _POSITION.fullmatch(known.strip()):
        return space.as_of(int(known.strip()), now=now)
    return space.as_of(known, now=now)
