"""The ways in which another system follows a store's events."""

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import TypeVar

from mnemolog.api.application.arguments import strict
from mnemolog.api.application.followers import feed, read_tables
from mnemolog.api.application.followers.feed import FeedPage, Fold
from mnemolog.api.store_part import StorePart
from mnemolog.domain.results.records import LoggedEvent

_State = TypeVar("_State")


@strict
class StoreFollowers(StorePart):
    """The part of `MemoryStore` for the feed, replicas, folds of your own and the read tables."""

    def feed(
        self,
        cursor: Mapping[str, int] | None = None,
        *,
        spaces: Sequence[str] | None = None,
        limit: int = 1000,
    ) -> FeedPage:
        """Give the events since a cursor, so that another system can follow the store.

        Each space's events come in order, and none is missed. There is no order across spaces.

        Args:
            cursor: The `cursor` of the last page that you handled. By default, it starts at the
                beginning.
            spaces: The names of the spaces to follow. By default, all.
            limit: The most entries on the page, up to 10,000.

        Returns:
            A page of entries, with the cursor for the next call.

        Raises:
            InvalidInput: The cursor is not of the form that a page gives, or `limit` is out of
                range.

        Example:
            >>> note = store.space("ana").remember("Ordered a kettle")
            >>> page = store.feed()
            >>> [(entry.space, entry.event.topic) for entry in page.entries]
            [('ana', 'remembered')]
            >>> store.feed(page.cursor).entries
            ()
        """
        return feed.feed(self._runtime, cursor, spaces, limit)

    def wait_for(self, name: str, position: int, *, timeout: float = 10) -> None:
        """Wait until this store sees a write, as when it reads from a replica that lags.

        Args:
            name: The space.
            position: The write's position in the log, such as a `Record.position`.
            timeout: The most seconds to wait.

        Raises:
            Busy: The space had not reached the position by then.
        """
        feed.wait_for(self._access(name), position, timeout)

    def fold(
        self, name: str, start: Callable[[], _State], apply: Callable[[_State, LoggedEvent], _State]
    ) -> Fold[_State]:
        """Keep a value of your own up to date from a space's events.

        Args:
            name: The space.
            start: Gives the value before any event. It is called again after an erasure, so that
                nothing erased stays in the value.
            apply: Takes the value and the next `LoggedEvent`, and gives the new value.

        Returns:
            A `Fold`, whose `current()` applies the new events and gives the value.

        Raises:
            InvalidInput: `start` or `apply` is not a function.

        Example:
            >>> topics = store.fold("ana", list, lambda seen, event: [*seen, event.topic])
            >>> note = store.space("ana").remember("Ordered a kettle")
            >>> topics.current()
            ['remembered']
        """
        return Fold(self._access(name), start, apply)

    def project(
        self,
        *,
        spaces: Sequence[str] | None = None,
        rebuild: bool = False,
        max_age: timedelta = timedelta(0),
    ) -> int:
        """Update the read tables, which show the spaces' memories to anything that reads SQL.

        Args:
            spaces: Their names. By default, all.
            rebuild: Write all their rows afresh.
            max_age: A space in which nothing happened is left alone while its rows are younger than
                this. Rows age because confidence changes with time.

        Returns:
            How many spaces were written.

        Raises:
            StorageError, MissingKey: A space could not be read. The others were still written.
            InvalidInput: It was called inside `using`.
        """
        return read_tables.project(self._runtime, spaces, rebuild, max_age)
