"""One owner's memory, and the writes that add to it. Its other parts are in `space_*.py`.

Each write only turns its arguments into a command and runs it.
"""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from mnemolog.api.application.arguments import strict
from mnemolog.api.application.commands.records import (
    remember_many,
    remember_messages,
    store,
    track,
    track_many,
)
from mnemolog.api.space_administration import SpaceAdministration
from mnemolog.api.space_amendments import Facts, SpaceAmendments
from mnemolog.api.space_recalls import SpaceRecalls
from mnemolog.api.space_view import When
from mnemolog.domain.commands.authors import Authorship
from mnemolog.domain.commands.items import Track
from mnemolog.domain.commands.records import Observe, Remember, RememberMessages
from mnemolog.domain.fields import Source
from mnemolog.domain.results.records import Record
from mnemolog.domain.work.items import Item, Kind


@strict
class Space(SpaceAmendments, SpaceRecalls, SpaceAdministration):
    """One owner's memory, such as a user's or a team's. Get one with `store.space(name)`.

    A space stores records: things that were said, word for word. Records that say the same thing
    make one memory, whose confidence is worked out from them each time it is read. The reads are
    those of `SpaceView`. In the methods' examples, `space` is an empty space.

    A write can commit and still lose its answer, so give a `ref`, an id of your own, to any that
    you may retry. Sent again with the same `ref` and content, it changes nothing. A time without a
    zone is read in the zone of the space's policy, which starts as UTC.

    Besides the errors that it lists, any write can raise these.

    Raises:
        InvalidInput: An argument is wrong, unknown or over its limit. Nothing was written.
        Conflict: The `ref` was used before, with other content.
        ReadOnly: The store was opened with `read_only=True`.
        StorageError: The database failed. If it is a `Busy`, a lock was held for too long.
        MissingKey: The space is encrypted, and the store does not have its key.

    Example:
        >>> space = store.space("ana")
        >>> note = space.remember("The rent is 900 a month")
        >>> fixed = space.correct(note.id, "The rent is 950 a month", actor="ana")
        >>> space.search("rent")[0].text
        'The rent is 950 a month'
    """

    def remember(
        self,
        text: str,
        *,
        session: str | None = None,
        actor: str | None = None,
        source: Source = "user",
        context: str | None = None,
        at: When | None = None,
        reason: str | None = None,
        ref: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        facts: Facts | None = None,
        ttl: timedelta | str | None = None,
        pinned: bool = False,
        salience: float | None = None,
    ) -> Record:
        """Store one thing that was said, word for word.

        Args:
            text: What was said, up to 256 KiB.
            session: The conversation that it belongs to. Until `grant_consent`, other sessions do
                not find it. A record without a session is found by all.
            actor: Who said it.
            source: Where it came from. `user` and `verified` are trusted. `assistant`, `tool`,
                `web_search` and `firehose` are not, and cannot replace what a trusted one said.
            context: The setting that it came up in, such as a project. Each further context adds to
                a memory's confidence. By default, the session stands for it.
            at: When it happened: a datetime, a date or an ISO string. By default, now.
            reason: Why it is stored, for the history.
            ref: Your own id for this write, which makes it safe to send again.
            metadata: Your own JSON fields, which `where` can filter by.
            facts: What the text states, as `Fact`s or dicts. Without them, the built-in extractor
                looks for facts in the text.
            ttl: How long after `at` it expires, as a `timedelta` or text such as "30d". Searches
                then leave it out, and `sweep` erases it.
            pinned: Pin it, as `pin` does.
            salience: How much it matters, above 0 and up to 1, which is the default. A record with
                less fades sooner.

        Returns:
            The record. Its `new` is false if it was already stored under this `ref`.

        Raises:
            InvalidInput: An argument is over its limit, or a fact ends before `at`.
            Conflict: The `ref` was used before, with other content.

        Example:
            >>> space.remember("I live in Porto", actor="ana", ref="message-1").new
            True
            >>> space.remember("I live in Porto", actor="ana", ref="message-1").new
            False
        """
        command = self._access.parse(
            Remember,
            text=text,
            session=session,
            actor=actor,
            source=source,
            context=context,
            at=at,
            reason=reason,
            ref=ref,
            metadata=metadata,
            facts=facts,
            ttl=ttl,
            pinned=pinned,
            salience=salience,
        )
        return store(self._access, [command.draft()])[0]

    def remember_many(self, records: Iterable[Mapping[str, Any]]) -> list[Record]:
        """Store several records in one transaction: all of them, or none.

        Args:
            records: Up to 100,000 dicts, each with the arguments of `remember`.

        Returns:
            A record for each dict, in the same order.

        Raises:
            InvalidInput: One of the dicts is wrong. The message says which.
            Conflict: A `ref` was used before, with other content.

        Example:
            >>> notes = [{"text": "Gate 4 is shut"}, {"text": "Gate 5 is open", "ref": "g5"}]
            >>> [record.ref for record in space.remember_many(notes)]
            [None, 'g5']
        """
        return remember_many(self._access, records)

    def remember_messages(
        self,
        messages: Iterable[Any],
        *,
        session: str | None = None,
        actor: str | None = None,
        context: str | None = None,
        at: When | None = None,
        ref: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        only_new: bool = False,
    ) -> list[Record]:
        """Store the messages of a chat: all of them, or none.

        Each role becomes a source. System prompts, reasoning and tool calls are left out.

        Args:
            messages: Dicts or SDK objects of OpenAI, Anthropic, Gemini, Bedrock or LangChain. A
                message's own `at` and `metadata` go over those that are given here.
            session: The conversation. It may be sent whole as it grows, as its latest messages,
                or a turn at a time: each message is stored once, and an erased one stays erased.
            context, at, metadata: As for `remember`, for every message.
            actor: Who the user is.
            ref: Your id for the chat, in place of its session. A retry then changes nothing.
            only_new: With a `ref`, also take a list that is not the whole chat so far: its latest
                messages, or the chat with one edited. Without a `ref`, that is always so.

        Returns:
            A record for each source that has text in each message. `new` marks those written.

        Raises:
            InvalidInput: A role or a shape is not understood.
            Conflict: With a `ref` and without `only_new`, a message differs from the stored one.

        Example:
            >>> chat = [
            ...     {"role": "user", "content": "I am allergic to peanuts"},
            ...     {"role": "assistant", "content": "I will leave them out."},
            ... ]
            >>> [record.source for record in space.remember_messages(chat, session="chat-1")]
            ['user', 'assistant']
        """
        shared = {"session": session, "context": context, "at": at, "metadata": metadata}
        command = self._access.parse(
            RememberMessages, actor=actor, ref=ref, only_new=only_new, **shared
        )
        return remember_messages(self._access, command, messages)

    def observe(
        self,
        pattern: str,
        *,
        context: str | None = None,
        at: When | None = None,
        source: Source = "user",
        actor: str | None = None,
        reason: str | None = None,
        ref: str | None = None,
    ) -> Record:
        """Note one occurrence of a pattern that your own program has noticed.

        Args:
            pattern: Its name. The occurrences under one name make one memory.
            context: The setting that it came up in. Each further context adds confidence.
            at: When it happened: a datetime, a date or an ISO string. By default, now.
            source: Where it came from, as for `remember`.
            actor, reason: Who does this and why, for the history.
            ref: Your own id for this write, which makes it safe to send again.

        Returns:
            A record of the kind `observation`.

        Example:
            >>> first = space.observe("reviews wait for days", context="billing")
            >>> second = space.observe("reviews wait for days", context="search")
            >>> space.memory(first.id).stage
            'recurring'
        """
        command = self._access.parse(
            Observe,
            pattern=pattern,
            context=context,
            at=at,
            source=source,
            actor=actor,
            reason=reason,
            ref=ref,
        )
        return store(self._access, [command.draft()])[0]

    def track(
        self,
        /,
        kind: Kind,
        id: str,
        *,
        at: When | None = None,
        actor: str | None = None,
        reason: str | None = None,
        ref: str | None = None,
        **fields: Any,
    ) -> Item:
        """Create or change an item of live work. Rules look for patterns in the items.

        Changes may arrive in any order, since each is placed by its `at`.

        Args:
            kind: `task`, `incident`, `decision`, `plan` or `action`.
            id: Your own name for the item, such as a ticket's number.
            at: When it changed. By default, now.
            actor, reason: Who does this and why, for the history.
            ref: Your own id for this write, which makes it safe to send again.
            **fields: Any of `title`, `team`, `context`, `due` (a date or a time), `parent` (an
                item's id) and `status` (`open`, `started`, `done` or `cancelled`). One that is left
                out stays as it was. None clears any but `status`.

        Returns:
            The item, with all its changes applied.

        Raises:
            InvalidInput: The kind, the status or a field's name is unknown.

        Example:
            >>> task = space.track("task", "T-1", title="Ship the parcel", due="2026-04-01")
            >>> task = space.track("task", "T-1", status="done", actor="bo")
            >>> task.title, task.status
            ('Ship the parcel', 'done')
        """
        command = self._access.parse(
            Track, kind=kind, id=id, at=at, actor=actor, reason=reason, ref=ref, **fields
        )
        return track(self._access, command)

    def track_many(
        self,
        changes: Iterable[Mapping[str, Any]],
        *,
        actor: str | None = None,
        reason: str | None = None,
    ) -> int:
        """Apply several changes to items in one transaction: all of them, or none.

        Args:
            changes: Dicts, each with the arguments of `track`.
            actor, reason: Who does this and why, for each change that does not say so itself.

        Returns:
            How many changes were stored. One that only repeats a stored change is not counted.

        Raises:
            InvalidInput: One of the dicts is wrong. The message says which.
        """
        author = self._access.parse(Authorship, actor=actor, reason=reason)
        return track_many(self._access, changes, author)
