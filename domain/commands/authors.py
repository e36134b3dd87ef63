"""How a write comes to say who made it, why, and through which program."""

from collections.abc import Sequence

from mnemolog.domain.commands.base import Request
from mnemolog.domain.events import Authored, Configured, Event, Tracked
from mnemolog.domain.fields import Name, Text

IMPORTER = "import"
"""The `via` of what an importer writes."""


class Authorship(Request):
    """Who makes a change, and why."""

    actor: Name | None = None
    reason: Text | None = None

    def authored(self) -> list[Authored]:
        """What follows the event of a write whose author is stored apart."""
        if self.actor is None and self.reason is None:
            return []
        return [Authored(actor=self.actor, reason=self.reason)]


def stamped(events: Sequence[Event], last_position: int, via: str | None) -> list[Event]:
    """The events as they go into the log: each with its `via`, and each `Authored` in its place."""
    result: list[Event] = []
    for event, following in zip(events, [*events[1:], None], strict=True):
        # A token may be named after its holder, so its name is kept apart too.
        apart = isinstance(event, Tracked | Configured) and via != IMPORTER
        if isinstance(event, Authored):
            result.append(
                event.model_copy(update={"target": last_position + len(result), "via": via})
            )
        elif via is None:
            result.append(event)
        elif not apart:
            result.append(event.model_copy(update={"via": via}))
        else:
            result.append(event)
            if not isinstance(following, Authored):
                result.append(Authored(target=last_position + len(result), via=via))
    return result
