"""`SpaceView`, awaited. `threads.py` says how each method gets its arguments and its body."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, TypeVar

from mnemolog.api.aio.threads import in_turn, threaded, threaded_into
from mnemolog.api.queues import SpaceQueues
from mnemolog.api.view import SpaceView
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.results.memories import Diff

_Result = TypeVar("_Result")


def _past(present: "AsyncSpaceView", view: SpaceView) -> "AsyncSpaceView":
    return AsyncSpaceView(view.name, lambda: view, present._queues)


class AsyncSpaceView:
    """A `SpaceView` for asyncio, with the same reads, arguments, results and errors.

    Await each read. `position` and `now` need the database, so here they are calls too, as in
    `await view.position()`.
    """

    def __init__(self, name: str, reach: Callable[[], SpaceView], queues: SpaceQueues) -> None:
        self._name, self._view, self._queues = name, reach, queues

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"

    def _reach(self) -> SpaceView:
        return self._view()

    async def _run(self, name: str, work: Callable[[], _Result]) -> _Result:
        lane = "read" if hasattr(SpaceView, name) else "write"
        return await in_turn(self._queues, self._name, lane, work)

    @property
    def name(self) -> str:
        """The name of the space."""
        return self._name

    async def position(self) -> int:
        """Give the number of the last event that this view knows, or 0 if there is none."""
        return await self._run("position", lambda: self._reach().position)

    async def now(self) -> datetime:
        """Give the time from which this view measures age and expiry."""
        return await self._run("now", lambda: self._reach().now)

    async def diff(self, since: "AsyncSpaceView") -> Diff:
        """Tell what changed from an earlier view to this one.

        Args:
            since: The earlier view, from `await space.as_of(...)`.

        Returns:
            The memories and facts that differ, and what people did in between.

        Raises:
            InvalidInput: `since` is not an async view.
        """
        if not isinstance(since, AsyncSpaceView):
            raise InvalidInput("since: give a view, such as await space.as_of(12)")
        return await self._run("diff", lambda: self._reach().diff(since._reach()))

    @threaded_into(_past, SpaceView.as_of)
    async def as_of(self, *args: Any, **kwargs: Any) -> Any:
        """Give a read-only view of the space at another point. What was erased is not in it.

        See `SpaceView.as_of`.
        """

    @threaded(SpaceView.search)
    async def search(self, *args: Any, **kwargs: Any) -> Any:
        """Find the memories that best match a query, by its words and its meaning.

        See `SpaceView.search`.
        """

    @threaded(SpaceView.preview_profile)
    async def preview_profile(self, *args: Any, **kwargs: Any) -> Any:
        """Show what `Space.profile` would hand out, without leaving a receipt.

        See `SpaceView.preview_profile`.
        """

    @threaded(SpaceView.memories)
    async def memories(self, *args: Any, **kwargs: Any) -> Any:
        """List the memories of the whole space, the surest first. See `SpaceView.memories`."""

    @threaded(SpaceView.memory)
    async def memory(self, *args: Any, **kwargs: Any) -> Any:
        """Give one memory, with its confidence and the evidence for it. See `SpaceView.memory`."""

    @threaded(SpaceView.stages)
    async def stages(self, *args: Any, **kwargs: Any) -> Any:
        """Count the memories in each stage. See `SpaceView.stages`."""

    @threaded(SpaceView.record)
    async def record(self, *args: Any, **kwargs: Any) -> Any:
        """Give one record as it was stored, even if it was since corrected or retracted.

        See `SpaceView.record`.
        """

    @threaded(SpaceView.records)
    async def records(self, *args: Any, **kwargs: Any) -> Any:
        """List what `remember` stored, in its first wording and in the order of the log.

        See `SpaceView.records`.
        """

    @threaded(SpaceView.history)
    async def history(self, *args: Any, **kwargs: Any) -> Any:
        """Tell what happened to a memory or an item, with who did it and why.

        See `SpaceView.history`.
        """

    @threaded(SpaceView.corrections)
    async def corrections(self, *args: Any, **kwargs: Any) -> Any:
        """List every correction, retraction and replaced value in the space, newest first.

        See `SpaceView.corrections`.
        """

    @threaded(SpaceView.changes)
    async def changes(self, *args: Any, **kwargs: Any) -> Any:
        """List the changes to items, the policy, consent and pins, and the erasures.

        See `SpaceView.changes`.
        """

    @threaded(SpaceView.about)
    async def about(self, *args: Any, **kwargs: Any) -> Any:
        """Find every event that is by a person or names them, and the replies to their turns.

        See `SpaceView.about`.
        """

    @threaded(SpaceView.links)
    async def links(self, *args: Any, **kwargs: Any) -> Any:
        """List the links between records, oldest first, with the reason if one does not stand.

        See `SpaceView.links`.
        """

    @threaded(SpaceView.timeline)
    async def timeline(self, *args: Any, **kwargs: Any) -> Any:
        """Show how a memory's confidence rose and fell. See `SpaceView.timeline`."""

    @threaded(SpaceView.signals)
    async def signals(self, *args: Any, **kwargs: Any) -> Any:
        """List the signals that count towards a memory's confidence, oldest first.

        See `SpaceView.signals`.
        """

    @threaded(SpaceView.facts)
    async def facts(self, *args: Any, **kwargs: Any) -> Any:
        """List the facts that hold, each with the record that states it. See `SpaceView.facts`."""

    @threaded(SpaceView.conflicts)
    async def conflicts(self, *args: Any, **kwargs: Any) -> Any:
        """List the open disputes: attempts to change a record that lacked the authority to.

        See `SpaceView.conflicts`.
        """

    @threaded(SpaceView.suggestions)
    async def suggestions(self, *args: Any, **kwargs: Any) -> Any:
        """List the later records that probably update or restate earlier ones, likeliest first.

        See `SpaceView.suggestions`.
        """

    @threaded(SpaceView.items)
    async def items(self, *args: Any, **kwargs: Any) -> Any:
        """List the items that `Space.track` stored, as they stand at this view's time.

        See `SpaceView.items`.
        """

    @threaded(SpaceView.near_misses)
    async def near_misses(self, *args: Any, **kwargs: Any) -> Any:
        """Say what came nearest to a pattern, where a rule found none in a team's items.

        See `SpaceView.near_misses`.
        """

    @threaded(SpaceView.insights)
    async def insights(self, *args: Any, **kwargs: Any) -> Any:
        """List every insight that `Space.reflect` formed, with the reason if it does not stand.

        See `SpaceView.insights`.
        """

    @threaded(SpaceView.sessions)
    async def sessions(self, *args: Any, **kwargs: Any) -> Any:
        """List the names of the sessions that have a record or a recall.

        See `SpaceView.sessions`.
        """

    @threaded(SpaceView.working)
    async def working(self, *args: Any, **kwargs: Any) -> Any:
        """List a session's last turns, and what its last five recalls handed out.

        See `SpaceView.working`.
        """

    @threaded(SpaceView.receipts)
    async def receipts(self, *args: Any, **kwargs: Any) -> Any:
        """List the receipts of past recalls: what each asked for, and what it handed out.

        See `SpaceView.receipts`.
        """

    @threaded(SpaceView.receipt)
    async def receipt(self, *args: Any, **kwargs: Any) -> Any:
        """Give the receipt of one recall, with every delivery check that was made against it.

        See `SpaceView.receipt`.
        """

    @threaded(SpaceView.trace)
    async def trace(self, *args: Any, **kwargs: Any) -> Any:
        """Tell how far each record got in a past recall, and why it stopped there.

        See `SpaceView.trace`.
        """

    @threaded(SpaceView.replay)
    async def replay(self, *args: Any, **kwargs: Any) -> Any:
        """Work a past recall out again, from the space as it was then. See `SpaceView.replay`."""

    @threaded(SpaceView.events)
    async def events(self, *args: Any, **kwargs: Any) -> Any:
        """List the raw events of the log, in order. See `SpaceView.events`."""

    @threaded(SpaceView.policy)
    async def policy(self, *args: Any, **kwargs: Any) -> Any:
        """Give the settings that are in force. `Space.configure` changes them.

        See `SpaceView.policy`.
        """

    @threaded(SpaceView.consent)
    async def consent(self, *args: Any, **kwargs: Any) -> Any:
        """Tell whether the owner allows recall across sessions, and since when.

        See `SpaceView.consent`.
        """

    @threaded(SpaceView.health)
    async def health(self, *args: Any, **kwargs: Any) -> Any:
        """Check the space for signs of trouble, such as missing vectors or a wrong clock.

        See `SpaceView.health`.
        """

    @threaded(SpaceView.digest)
    async def digest(self, *args: Any, **kwargs: Any) -> Any:
        """Give a hash of all that is worked out from the log, except ranking.

        See `SpaceView.digest`.
        """
