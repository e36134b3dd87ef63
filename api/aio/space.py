"""`Space`, awaited. `threads.py` says how each method gets its arguments and its body."""

from collections.abc import Callable
from typing import Any

from mnemolog.api.aio.space_view import AsyncSpaceView
from mnemolog.api.aio.threads import streamed, threaded
from mnemolog.api.queues import SpaceQueues
from mnemolog.api.space import Space


class AsyncSpace(AsyncSpaceView):
    """A `Space` for asyncio, with the same methods, arguments, results and errors.

    Get one with `AsyncMemoryStore.space`. Await each method, except `export`, which is for
    `async for`. A write that is cancelled may still commit, so give it a `ref` and send it again.
    """

    def __init__(self, name: str, reach: Callable[[], Space], queues: SpaceQueues) -> None:
        super().__init__(name, reach, queues)
        self._space = reach

    def _reach(self) -> Space:
        return self._space()

    @streamed(Space.export)
    def export(self, *args: Any, **kwargs: Any) -> Any:
        """Give the space's whole log, unencrypted, for `MemoryStore.restore`.

        See `Space.export`.
        """

    @threaded(Space.remember)
    async def remember(self, *args: Any, **kwargs: Any) -> Any:
        """Store one thing that was said, word for word. See `Space.remember`."""

    @threaded(Space.remember_many)
    async def remember_many(self, *args: Any, **kwargs: Any) -> Any:
        """Store several records in one transaction: all of them, or none.

        See `Space.remember_many`.
        """

    @threaded(Space.remember_messages)
    async def remember_messages(self, *args: Any, **kwargs: Any) -> Any:
        """Store the messages of a chat: all of them, or none. See `Space.remember_messages`."""

    @threaded(Space.observe)
    async def observe(self, *args: Any, **kwargs: Any) -> Any:
        """Note one occurrence of a pattern that your own program has noticed.

        See `Space.observe`.
        """

    @threaded(Space.correct)
    async def correct(self, *args: Any, **kwargs: Any) -> Any:
        """Give a memory a new text. The old text stays in its history, and is no longer recalled.

        See `Space.correct`.
        """

    @threaded(Space.retract)
    async def retract(self, *args: Any, **kwargs: Any) -> Any:
        """Take something back, so that it no longer counts. To erase it, use `forget`.

        See `Space.retract`.
        """

    @threaded(Space.link)
    async def link(self, *args: Any, **kwargs: Any) -> Any:
        """Say how a later record bears on an earlier one. `retract` undoes it. See `Space.link`."""

    @threaded(Space.signal)
    async def signal(self, *args: Any, **kwargs: Any) -> Any:
        """Note that a memory proved right or useful, which adds 10 points to its confidence.

        See `Space.signal`.
        """

    @threaded(Space.track_many)
    async def track_many(self, *args: Any, **kwargs: Any) -> Any:
        """Apply several changes to items in one transaction: all of them, or none.

        See `Space.track_many`.
        """

    @threaded(Space.recall)
    async def recall(self, *args: Any, **kwargs: Any) -> Any:
        """Find what bears on a query, and write it as text for a model's prompt.

        See `Space.recall`.
        """

    @threaded(Space.compact)
    async def compact(self, *args: Any, **kwargs: Any) -> Any:
        """Write a text to send to a model in place of a long conversation. See `Space.compact`."""

    @threaded(Space.profile)
    async def profile(self, *args: Any, **kwargs: Any) -> Any:
        """Hand out what an agent should know whatever is asked, with a receipt.

        See `Space.profile`.
        """

    @threaded(Space.surface)
    async def surface(self, *args: Any, **kwargs: Any) -> Any:
        """Hand out the memories that have reached the stage `reusable`, without a query.

        See `Space.surface`.
        """

    @threaded(Space.confirm)
    async def confirm(self, *args: Any, **kwargs: Any) -> Any:
        """Record which blocks of a recall were in a request to a model. See `Space.confirm`."""

    @threaded(Space.feedback)
    async def feedback(self, *args: Any, **kwargs: Any) -> Any:
        """Say what came of a recall, so that memories which helped rank higher.

        See `Space.feedback`.
        """

    @threaded(Space.pin)
    async def pin(self, *args: Any, **kwargs: Any) -> Any:
        """Mark a memory as one to keep. See `Space.pin`."""

    @threaded(Space.unpin)
    async def unpin(self, *args: Any, **kwargs: Any) -> Any:
        """Undo `pin`. See `Space.unpin`."""

    @threaded(Space.grant_consent)
    async def grant_consent(self, *args: Any, **kwargs: Any) -> Any:
        """Record that the owner lets each session recall what was said in the others.

        See `Space.grant_consent`.
        """

    @threaded(Space.revoke_consent)
    async def revoke_consent(self, *args: Any, **kwargs: Any) -> Any:
        """Keep each session to itself again. Nothing is erased. See `Space.revoke_consent`."""

    @threaded(Space.forget)
    async def forget(self, *args: Any, **kwargs: Any) -> Any:
        """Erase a record, memory, recall or item, a session, or a person, for good.

        See `Space.forget`.
        """

    @threaded(Space.erase)
    async def erase(self, *args: Any, **kwargs: Any) -> Any:
        """Erase the whole space for good, and its key if it is encrypted. See `Space.erase`."""

    @threaded(Space.sweep)
    async def sweep(self, *args: Any, **kwargs: Any) -> Any:
        """Erase what has expired, and what the policy's caps leave no room for.

        See `Space.sweep`.
        """

    @threaded(Space.reflect)
    async def reflect(self, *args: Any, **kwargs: Any) -> Any:
        """Group related trusted records into insights, which can be recalled as records are.

        See `Space.reflect`.
        """

    @threaded(Space.extract)
    async def extract(self, *args: Any, **kwargs: Any) -> Any:
        """Have a model propose facts, endings and links for the records that it has not read.

        See `Space.extract`.
        """

    @threaded(Space.withdraw)
    async def withdraw(self, *args: Any, **kwargs: Any) -> Any:
        """Take back every fact, link and insight that one model proposed. See `Space.withdraw`."""

    @threaded(Space.verify)
    async def verify(self, *args: Any, **kwargs: Any) -> Any:
        """Check that the log is unaltered, and that a rebuild from it gives the present state.

        See `Space.verify`.
        """

    @threaded(Space.prepare)
    async def prepare(self, *args: Any, **kwargs: Any) -> Any:
        """Store the missing vectors and a snapshot now, so that the next search starts quickly.

        See `Space.prepare`.
        """

    @threaded(Space.reindex)
    async def reindex(self, *args: Any, **kwargs: Any) -> Any:
        """Embed every record again with this store's embedder, as after a change of embedder.

        See `Space.reindex`.
        """

    @threaded(Space.repair)
    async def repair(self, *args: Any, **kwargs: Any) -> Any:
        """Rebuild the caches from the log, embed what is missing and finish any erasure.

        See `Space.repair`.
        """

    @threaded(Space.track)
    async def track(self, *args: Any, **kwargs: Any) -> Any:
        """Create or change an item of live work. Rules look for patterns in the items.

        See `Space.track`.
        """

    @threaded(Space.configure)
    async def configure(self, *args: Any, **kwargs: Any) -> Any:
        """Change the space's policy. The change is an event, so past views keep the old one.

        See `Space.configure`.
        """
