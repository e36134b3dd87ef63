"""What the adapters share: consent, a space's queue, and the options for recall."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, ParamSpec, TypeVar, get_args

from mnemolog.api.queues import queues_of
from mnemolog.api.space import Space
from mnemolog.api.store import store_of
from mnemolog.domain.commands.receipts import MOST_SPACES
from mnemolog.domain.errors import Conflict, InvalidInput
from mnemolog.domain.events import Style
from mnemolog.domain.results.recalls import Recall

_REF = "mnemolog:adapter-consent"


def grant_once(space: Space, actor: str | None) -> None:
    """Only in a space whose owner never decided: a restart must not undo a revocation."""
    if actor is None:
        return
    standing = space.consent()
    if not standing.granted and standing.since is None:
        # Another process may be granting it in another's name at this moment.
        with suppress(Conflict):
            space.grant_consent(actor=actor, ref=_REF)


_P = ParamSpec("_P")
_Result = TypeVar("_Result")


async def queued(
    space: Space,
    lane: Literal["read", "write"],
    work: Callable[_P, _Result],
    /,
    *args: _P.args,
    **kwargs: _P.kwargs,
) -> _Result:
    """Runs an adapter's blocking work in its space's queue, as the async store does."""
    return await queues_of(store_of(space)).run(space.name, lane, partial(work, *args, **kwargs))


COMPACT_LEGEND = (
    "Each is ‹id date speaker|text›. Without a date, it has that of the one before. "
    "Without a speaker, it is the user's."
)


@dataclass(frozen=True)
class Recaller:
    """Recalls from an adapter's own space, and from those named in `also`."""

    space: Space
    also: Sequence[str] = ()
    style: Style = "default"

    def __post_init__(self) -> None:
        if self.style not in get_args(Style):
            raise InvalidInput(f"style: {self.style!r} is not one of {', '.join(get_args(Style))}")
        are_names = not isinstance(self.also, str) and all(isinstance(n, str) for n in self.also)
        if not are_names or len(self.names) > MOST_SPACES:
            raise InvalidInput(f"also: give a list of up to {MOST_SPACES - 1} names of spaces")

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([self.space.name, *self.also]))

    @property
    def spaces(self) -> list[Space]:
        """The adapter's own comes first."""
        return [self.space, *map(store_of(self.space).space, self.names[1:])]

    def recall(self, query: str, **options: Any) -> Recall:
        if not self.also:
            return self.space.recall(query, style=self.style, **options)
        store, via = store_of(self.space), self.space.via
        return store.recall(self.names, query, style=self.style, via=via, **options)

    def profile(self, *, budget: int, session: str | None) -> Recall:
        if not self.also:
            return self.space.profile(budget=budget, session=session, style=self.style)
        return self.recall("", budget=budget, session=session, profile=True)
