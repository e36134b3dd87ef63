"""One owner's memory, and every write to it. The reads are in `view.py`.

Each write only turns its arguments into a command and runs it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from typing import Any

from mnemolog.api.application import caches, transfer
from mnemolog.api.application.arguments import checked, strict
from mnemolog.api.application.caches import Progress
from mnemolog.api.application.commands import amendments, erasures, extraction, recalls, reflection
from mnemolog.api.application.commands.amendments import wordless_record
from mnemolog.api.application.commands.records import (
    remember_many,
    remember_messages,
    store,
    track,
    track_many,
)
from mnemolog.api.application.queries import verification
from mnemolog.api.application.unit_of_work import execute
from mnemolog.api.view import SpaceView, When
from mnemolog.domain.commands.amendments import Correct, Retract
from mnemolog.domain.commands.base import Authorship
from mnemolog.domain.commands.erasures import Erase, Forget, Sweep
from mnemolog.domain.commands.items import Track
from mnemolog.domain.commands.links import MakeLink, decide_link
from mnemolog.domain.commands.proposals import Extract, Reflect, Withdraw
from mnemolog.domain.commands.receipts import (
    Compact,
    GiveFeedback,
    MakeProfile,
    MakeRecall,
    Surface,
)
from mnemolog.domain.commands.records import Observe, Remember, RememberMessages
from mnemolog.domain.commands.settings import Configure, GrantConsent, RevokeConsent
from mnemolog.domain.commands.signals import GiveSignal, Pin, Unpin, decide_pin, decide_signal
from mnemolog.domain.events import Relation, Style
from mnemolog.domain.facts.fact import Fact
from mnemolog.domain.fields import Source
from mnemolog.domain.memory.strength import Outcome
from mnemolog.domain.policy import Policy
from mnemolog.domain.ports import LanguageModel
from mnemolog.domain.results.links import Extraction, Withdrawal
from mnemolog.domain.results.recalls import Delivery, Recall, Recommendations
from mnemolog.domain.results.records import Erasure, Insight, Record, Retraction
from mnemolog.domain.results.reports import Audit, Health
from mnemolog.domain.work.items import Item, Kind

Facts = Sequence[Fact | Mapping[str, Any]]


@strict
class Space(SpaceView):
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

    @property
    def via(self) -> str | None:
        """The name of the program that is stored with this space's writes."""
        return self._access.via

    # Storing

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
        command = self._command(Remember, locals())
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
        command = self._command(Observe, locals())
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
                item's id), `status` (`open`, `started`, `done` or `cancelled`), `assignee`,
                `priority`, `description` and `metadata`. One that is left out stays as it was.
                None clears any but `status`.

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

    # Changing what is stored

    def correct(
        self,
        id: str,
        text: str,
        *,
        actor: str,
        replaces: str | None = None,
        reason: str | None = None,
        source: Source = "user",
        at: When | None = None,
        facts: Facts | None = None,
        ref: str | None = None,
    ) -> Record:
        """Give a memory a new text. The old text stays in its history, and is no longer recalled.

        Every record of the memory gets a new version, and the memory keeps its confidence.

        Args:
            id: The id of a memory, or of any of its records.
            text: The new text or, with `replaces`, the new words.
            actor: Who corrects it.
            replaces: The words that `text` takes the place of, wherever they stand in the record.
                By default, the whole text.
            reason: Why, for the history.
            source: Where the correction came from. An untrusted one cannot change a trusted record,
                and opens a dispute in `conflicts()` instead.
            at: When it takes effect. By default, now.
            facts: What the new text states, as for `remember`.
            ref: Your own id for this write, which makes it safe to send again.

        Returns:
            The new version, a record of the kind `correction`. Retracting it undoes the correction.

        Raises:
            NotFound: The id names no record or memory.
            InvalidInput: `replaces` is not in the text, or the id is an insight's or a pattern's.
            Conflict: The record was retracted.

        Example:
            >>> note = space.remember("The door code is 4711")
            >>> space.correct(note.id, "8150", replaces="4711", actor="bo").text
            'The door code is 8150'
        """
        command = self._command(Correct, locals())
        return amendments.correct(self._access, command)

    def retract(
        self,
        id: str,
        *,
        actor: str,
        reason: str | None = None,
        source: Source = "user",
        at: When | None = None,
        ref: str | None = None,
    ) -> Retraction:
        """Take something back, so that it no longer counts. To erase it, use `forget`.

        It stays in the history, and a value that it had replaced holds again.

        Args:
            id: A record, a whole memory, a signal or a link. The id of a correction or of a
                retraction undoes that one. That of a pattern dismisses it, and only evidence that
                is dated later then counts.
            actor: Who retracts it.
            reason: Why, for the history.
            source: Where the retraction came from. An untrusted one leaves a trusted record
                standing, and opens a dispute in `conflicts()` instead.
            at: When it takes effect. By default, now.
            ref: Your own id for this write, which makes it safe to send again.

        Returns:
            What was retracted, and in `twins` the other records that still say the same.

        Raises:
            NotFound: The id names nothing that can be retracted.
            InvalidInput: The id is that of a pattern, and the source is not trusted.
            Conflict: The id is that of a retraction which itself undid a retraction.

        Example:
            >>> note = space.remember("The office is shut on Friday")
            >>> retraction = space.retract(note.id, actor="bo", reason="wrong week")
            >>> space.search("office")
            []
        """
        command = self._command(Retract, locals())
        return amendments.retract(self._access, command)

    def link(
        self,
        id: str,
        relation: Relation,
        target: str,
        *,
        actor: str,
        replaces: str | None = None,
        reason: str | None = None,
        source: Source = "user",
        at: When | None = None,
        ref: str | None = None,
    ) -> Record:
        """Say how a later record bears on an earlier one. `retract` undoes it.

        Args:
            id: The later record.
            relation: `updates` replaces the target, `restates` makes the two one memory, and
                `unrelated` keeps suggestions and models from linking them.
            target: The earlier record, or its memory.
            actor: Who says so.
            replaces: For `updates`, the words of the target that no longer hold. By default, all.
            reason: Why, for the history.
            source: It has the authority that a correction from this source would have.
            at: When it takes effect. By default, now.
            ref: Your own id for this write, which makes it safe to send again.

        Returns:
            A record of the kind `link`. `links(id)` tells whether it stands.

        Raises:
            NotFound: An id names no record.
            Conflict: A record was retracted, or has not happened yet.
            InvalidInput: The two cannot be linked so, as when an update's target was said later.

        Example:
            >>> old = space.remember("We meet in the blue room", at="2025-01-10")
            >>> new = space.remember("From today it is the attic", at="2025-04-15")
            >>> link = space.link(new.id, "updates", old.id, actor="bo")
            >>> [hit.text for hit in space.search("blue room")]
            ['From today it is the attic']
        """
        command = self._command(MakeLink, locals())
        return wordless_record("link", command, execute(self._access, command, decide_link))

    def signal(
        self,
        id: str,
        *,
        at: When | None = None,
        source: Source = "user",
        actor: str | None = None,
        reason: str | None = None,
        ref: str | None = None,
    ) -> Record:
        """Note that a memory proved right or useful, which adds 10 points to its confidence.

        A memory needs a signal to reach the stage `reusable`.

        Args:
            id: The id of a memory, or of any of its records.
            at: When it happened: a datetime, a date or an ISO string. By default, now.
            source: Where it came from. Only signals from `user` and `verified` count.
            actor, reason: Who does this and why, for the history.
            ref: Your own id for this write, which makes it safe to send again.

        Returns:
            A record of the kind `signal`, whose id `retract` takes.

        Raises:
            NotFound: The id names no memory, or one that no longer counts.
        """
        command = self._command(GiveSignal, locals())
        return wordless_record("signal", command, execute(self._access, command, decide_signal))

    def pin(
        self,
        id: str,
        *,
        actor: str | None = None,
        reason: str | None = None,
        ref: str | None = None,
    ) -> None:
        """Mark a memory as one to keep.

        It then does not fade, belongs to the `profile`, and is never erased to meet the policy's
        caps. It can still expire, and `forget` still erases it.

        Args:
            id: The id of a memory, or of any of its records.
            actor, reason: Who does this and why, for the history.
            ref: Your own id for this write, which makes it safe to send again.

        Raises:
            NotFound: The id names no memory, or one that no longer counts.
            InvalidInput: The id is that of a pattern which a rule found.
        """
        execute(self._access, self._command(Pin, locals()), decide_pin)

    def unpin(
        self,
        id: str,
        *,
        actor: str | None = None,
        reason: str | None = None,
        ref: str | None = None,
    ) -> None:
        """Undo `pin`.

        Args:
            id: The id of a memory, or of any of its records.
            actor, reason: Who does this and why, for the history.
            ref: Your own id for this write, which makes it safe to send again.

        Raises:
            NotFound: The id names no memory, or one that no longer counts.
            InvalidInput: The id is that of a pattern which a rule found.
        """
        execute(self._access, self._command(Unpin, locals()), decide_pin)

    # Handing memories out

    def recall(
        self,
        query: str,
        *,
        k: int | None = None,
        budget: int | None = None,
        session: str | None = None,
        where: Mapping[str, Any] | None = None,
        profile: bool = False,
        style: Style = "default",
        ref: str | None = None,
    ) -> Recall:
        """Find what bears on a query, and write it as text for a model's prompt.

        Unlike `search`, this is a write. It appends a receipt of what was handed out, which
        `confirm`, `feedback` and `trace` refer to.

        Args:
            query: What to look for, such as the user's last message. Up to 32 KiB.
            k: The most hits to consider, up to 1,000. By default, as many as the budget has room
                for. Without a budget it is 10, or 100 if the query asks for a list or a total.
            budget: The most tokens that the text may take. By default, there is no limit.
            session: The conversation that asks. Until `grant_consent`, it sees only its own records
                and those without a session.
            where: A filter on fields and metadata, such as `{"actor": "ana"}`.
            profile: Start with the `profile`, ordered by the query, in up to half of the budget.
            style: `"compact"` writes shorter tags around each record.
            ref: Your own id for this write, which makes it safe to send again.

        Returns:
            A `Recall`. Its `text` holds the hits that are relevant and fit the budget, and its
            `notices` say if something limited the search.

        Raises:
            InvalidInput: An argument is out of range, or the filter is not understood.
            EmbedderError: The space's vectors were made by another embedder than the store's.

        Example:
            >>> note = space.remember("My parrot is called Quillo", actor="ana")
            >>> recall = space.recall("What is my parrot called?", budget=500)
            >>> print(recall.text)
            <memory ... | user | ana | ...>
            My parrot is called Quillo
            </memory>
        """
        command = self._command(MakeRecall, locals())
        return recalls.recall(self._access, command)

    def compact(
        self,
        session: str,
        query: str = "",
        *,
        budget: int,
        k: int | None = None,
        profile: bool = False,
        style: Style = "default",
        ref: str | None = None,
    ) -> Recall:
        """Write a text to send to a model in place of a long conversation.

        It holds what the query recalls, and then the session's latest turns in order. Nothing is
        summarised or erased.

        Args:
            session: The conversation.
            query: What to recall for. By default, the session's last turn.
            budget: The most tokens that the whole text may take.
            k: The most hits to consider. By default, as many as the budget has room for.
            profile: Start with the `profile`, in up to half of the budget.
            style: `"compact"` writes shorter tags around each record.
            ref: Your own id for this write, which makes it safe to send again.

        Returns:
            A `Recall` with a receipt, as `recall` gives.

        Raises:
            EmbedderError: The space's vectors were made by another embedder than the store's.
        """
        command = self._command(Compact, locals())
        return recalls.recall(self._access, command)

    def profile(
        self,
        *,
        budget: int | None = None,
        session: str | None = None,
        query: str | None = None,
        where: Mapping[str, Any] | None = None,
        style: Style = "default",
        ref: str | None = None,
    ) -> Recall:
        """Hand out what an agent should know whatever is asked, with a receipt.

        It holds pinned records, standing needs and rules, facts that hold, lasting preferences and
        reusable memories, in the words in which they were stored.

        Args:
            budget: The most tokens to hand out. A notice says what had no room.
            session: The conversation that asks. Until `grant_consent`, it sees only its own records
                and those without a session.
            query: Entries that bear on it come first. Without one, the order stays the same.
            where: A filter on fields and metadata, such as `{"actor": "ana"}`.
            style: `"compact"` writes shorter tags around each record.
            ref: Your own id for this write, which makes it safe to send again.

        Returns:
            A `Recall`. Each hit's `profile` is its kind, and its `reason` says why it is there.

        Raises:
            InvalidInput: An argument is out of range.

        Example:
            >>> note = space.remember("I am allergic to peanuts", actor="ana")
            >>> [hit.text for hit in space.profile(budget=300).hits]
            ['I am allergic to peanuts']
        """
        command = self._command(MakeProfile, locals(), query="" if query is None else query)
        return recalls.recall(self._access, command)

    def surface(
        self, *, context: str | None = None, session: str | None = None, ref: str | None = None
    ) -> Recommendations:
        """Hand out the memories that have reached the stage `reusable`, without a query.

        It appends a receipt, and counts as a reuse of each memory.

        Args:
            context: The memories that are known in this context come first.
            session: The conversation that asks. Until `grant_consent`, it sees only its own records
                and those without a session.
            ref: Your own id for this write, which makes it safe to send again.

        Returns:
            A list of memories, which also has the receipt's `id` and a `text` for a prompt.
        """
        command = self._command(Surface, locals())
        return recalls.surface(self._access, command)

    def confirm(
        self, recall_id: str, request: object, *, model: str | None = None, ref: str | None = None
    ) -> Delivery:
        """Record which blocks of a recall were in a request to a model.

        A block counts only if it is there unchanged. The request itself is not stored.

        Args:
            recall_id: The `id` of what `recall`, `compact`, `profile` or `surface` gave.
            request: The request's body, as a dict, a list, text or bytes.
            model: The model that it went to. By default, the request's own `model`.
            ref: Your own id for this write, which makes it safe to send again.

        Returns:
            The ids of the records that were `submitted`, and of those that were `missing`.

        Raises:
            NotFound: The id names no recall, or one that was erased.
            InvalidInput: Neither `model` nor the request names a model.

        Example:
            >>> note = space.remember("My parrot is called Quillo")
            >>> recall = space.recall("parrot")
            >>> request = {"model": "small", "messages": [{"role": "user", "content": recall.text}]}
            >>> space.confirm(recall.id, request).submitted == (note.id,)
            True
        """
        return recalls.confirm(self._access, checked(id=recall_id).id, request, model, ref)

    def feedback(
        self,
        outcome: Outcome,
        *,
        session: str | None = None,
        recall: str | None = None,
        source: Source = "user",
        actor: str | None = None,
        reason: str | None = None,
        ref: str | None = None,
    ) -> list[str]:
        """Say what came of a recall, so that memories which helped rank higher.

        Args:
            outcome: From best to worst: `confirmed`, `continued`, `disengaged`, `redirected` or
                `corrected`. `confirmed` with a `recall` also counts as a `signal`.
            session: Without `recall`, the feedback reaches this session's last five recalls, and
                the latest most. Without either, it reaches the last five that had no session.
            recall: The id of the one recall that it is about.
            source: Where it came from. Untrusted feedback weighs a quarter as much.
            actor, reason: Who does this and why, for the history.
            ref: Your own id for this write, which makes it safe to send again.

        Returns:
            The ids of the memories that those recalls handed out.

        Raises:
            NotFound: There is no such recall, or the session has had none.

        Example:
            >>> note = space.remember("My parrot is called Quillo")
            >>> reached = space.feedback("confirmed", recall=space.recall("parrot").id)
            >>> space.memory(reached[0]).signals
            1
        """
        command = self._command(GiveFeedback, locals())
        return amendments.feedback(self._access, command)

    # Policy, consent, erasure and upkeep

    def configure(
        self,
        /,
        *,
        actor: str | None = None,
        reason: str | None = None,
        ref: str | None = None,
        **settings: Any,
    ) -> Policy:
        """Change the space's policy. The change is an event, so past views keep the old one.

        Args:
            actor, reason: Who does this and why, for the history.
            ref: Your own id for this write, which makes it safe to send again.
            **settings: Fields of `Policy`. One that is left out stays as it was. `rules` is merged
                setting by setting, and None in place of a rule's settings drops them.

        Returns:
            The policy that is now in force.

        Raises:
            InvalidInput: A setting or a rule is unknown, or a value is out of range.

        Example:
            >>> policy = space.configure(zone="Europe/Lisbon", rules={"overload": {"min_tasks": 5}})
            >>> policy.zone, policy.rules["overload"].min_tasks
            ('Europe/Lisbon', 5)
        """
        command = self._access.parse(
            Configure, settings=settings, actor=actor, reason=reason, ref=ref
        )
        return amendments.configure(self._access, command)

    def grant_consent(
        self,
        *,
        actor: str,
        retention: timedelta | str | None = None,
        reason: str | None = None,
        ref: str | None = None,
    ) -> None:
        """Record that the owner lets each session recall what was said in the others.

        Args:
            actor: Who consents.
            retention: A `timedelta`, or text such as "90d". All content then expires this long
                after the grant or after it was stored, whichever is later. Revoking the consent
                does not end that.
            reason: Why, for the history.
            ref: Your own id for this write, which makes it safe to send again.

        Example:
            >>> note = space.remember("My parrot is called Quillo", session="monday")
            >>> len(space.search("parrot", session="tuesday"))
            0
            >>> space.grant_consent(actor="ana")
            >>> len(space.search("parrot", session="tuesday"))
            1
        """
        command = self._command(GrantConsent, locals())
        amendments.set_consent(self._access, command)

    def revoke_consent(
        self, *, actor: str, reason: str | None = None, ref: str | None = None
    ) -> None:
        """Keep each session to itself again. Nothing is erased.

        Args:
            actor: Who withdraws the consent.
            reason: Why, for the history.
            ref: Your own id for this write, which makes it safe to send again.
        """
        command = self._command(RevokeConsent, locals())
        amendments.set_consent(self._access, command)

    def forget(
        self,
        id: str | None = None,
        *,
        session: str | None = None,
        actor: str | None = None,
        about: Sequence[str] | None = None,
        kind: Kind | None = None,
        replies: bool = True,
        dry_run: bool = False,
        by: str | None = None,
        reason: str | None = None,
        ref: str | None = None,
    ) -> Erasure:
        """Erase a record, memory, recall or item, a session, or a person, for good.

        Its words go from past views too, and from the queries and replies that repeat them. The
        log still verifies. Give exactly one of `id`, `session`, `actor` and `about`.

        Args:
            id: A record in all its versions, a memory with all its records, a recall or an item.
            session: The records and receipts of this conversation.
            actor: What this person said.
            about: A person's names, addresses or numbers. It erases what `about(*names)` finds.
            kind: The item's kind, if items of two kinds have this `id`.
            replies: False keeps an assistant's and its tools' replies that repeat it.
            dry_run: Only say what would be erased.
            by, reason: Who erases and why, for `changes()`.
            ref: Your own id for this write, which makes it safe to send again.

        Returns:
            What went, and in `mentions` what remains and still tells of it.

        Raises:
            NotFound: `id` names nothing in this space.
            InvalidInput: None or several of `id`, `session`, `actor` and `about` were given.

        Example:
            >>> note = space.remember("My parrot is called Quillo")
            >>> space.forget(note.id).records
            1
            >>> space.as_of(note.position).search("parrot")
            []
        """
        command = self._command(Forget, locals(), dry_run=bool(dry_run))
        return erasures.forget(self._access, command)

    def erase(self, *, ref: str | None = None) -> Erasure:
        """Erase the whole space for good, and its key if it is encrypted.

        The next write under its name starts a new space.

        Args:
            ref: Your own id for this erasure. Sent again, it spares the new space of that name.

        Returns:
            How many records, items, receipts and events went.
        """
        return erasures.erase(self._access, self._access.parse(Erase, ref=ref))

    def sweep(
        self,
        *,
        dry_run: bool = False,
        trust_clock: bool = False,
        by: str | None = None,
        reason: str | None = None,
        ref: str | None = None,
    ) -> Erasure:
        """Erase what has expired, and what the policy's caps leave no room for.

        Nothing else applies the caps, so call it on a schedule or run `mnemolog worker`.

        Args:
            dry_run: Only say what would be erased.
            trust_clock: Confirm that the clock is right, though it is over 30 days past the
                store's last write.
            by, reason: Who erases and why, for `changes()`.
            ref: Your own id for this write, which makes it safe to send again.

        Returns:
            What went.

        Raises:
            StorageError: Something would go only on the word of such a clock, or this host's is
                over five minutes ahead of the PostgreSQL server's.
        """
        command = self._command(Sweep, locals(), dry_run=bool(dry_run))
        return erasures.sweep(self._access, command)

    def reflect(
        self, *, model: LanguageModel | None = None, ref: str | None = None
    ) -> list[Insight]:
        """Group related trusted records into insights, which can be recalled as records are.

        Without a model, an insight only quotes its records and counts them. A model's failure is
        not raised: it shows in `health()`, and the next call tries again.

        Args:
            model: A language model that also draws conclusions. By default, the store's, if any.
            ref: Your own id for this write, which makes it safe to send again.

        Returns:
            The new insights, including those that do not stand.
        """
        command = self._access.parse(Reflect, ref=ref)
        return reflection.reflect(self._access, command, model or self._access.runtime.model)

    def extract(
        self,
        *,
        model: LanguageModel | None = None,
        limit: int | None = None,
        max_calls: int | None = None,
        max_tokens: int | None = None,
        again: bool = False,
    ) -> Extraction:
        """Have a model propose facts, endings and links for the records that it has not read.

        It reads a stretch of a session in each call. What a failure or a limit leaves unread is
        read by the next run.

        Args:
            model: By default, the store's.
            limit: The most records to read.
            max_calls: The most calls to make.
            max_tokens: No call is made whose prompt would take the run's tokens past this.
            again: Also read what was read before, as after consent was granted.

        Returns:
            What was read, logged and refused, and the calls and tokens that it took.

        Raises:
            InvalidInput: There is no model. A model's own failure is counted, and not raised.
        """
        command = self._access.parse(
            Extract, limit=limit, max_calls=max_calls, max_tokens=max_tokens, again=again
        )
        return extraction.extract(self._access, command, model or self._access.runtime.model)

    def withdraw(
        self, model: str, *, actor: str, reason: str | None = None, ref: str | None = None
    ) -> Withdrawal:
        """Take back every fact, link and insight that one model proposed.

        The next `extract` with another model reads its records again.

        Args:
            model: The model's name.
            actor: Who withdraws it.
            reason: Why, for the history.
            ref: Your own id for this write, which makes it safe to send again.

        Returns:
            How much was taken back, and an id that `retract` takes to bring it all back.

        Raises:
            NotFound: The model has nothing left in this space.
        """
        command = self._command(Withdraw, locals())
        return extraction.withdraw(self._access, command)

    def verify(self, anchor: str | None = None) -> Audit:
        """Check that the log is unaltered, and that a rebuild from it gives the present state.

        Args:
            anchor: The `head` of an earlier audit, which you kept outside the database. Without
                one, a log whose end was cut off, or that was rewritten whole, still passes.

        Returns:
            An `Audit`. Damage is not raised: `ok` is false, and `problems` says where it is.

        Raises:
            InvalidInput: `anchor` is not the `head` of an audit.
            Busy: Records were erased during each of several tries.

        Example:
            >>> note = space.remember("The rent is 900 a month")
            >>> audit = space.verify()
            >>> audit.ok, space.verify(anchor=audit.head).ok
            (True, True)
        """
        return verification.verify(self._access, checked(anchor=anchor).anchor)

    def export(self) -> Iterator[dict[str, Any]]:
        """Give the space's whole log, unencrypted, for `MemoryStore.restore`.

        Returns:
            An iterator of JSON objects: a header, and then one for each event.

        Raises:
            Busy: Something was erased while it was being read. Discard the export and start again.
        """
        return transfer.export(self._access)

    def prepare(self, *, progress: Progress | None = None) -> int:
        """Store the missing vectors and a snapshot now, so that the next search starts quickly.

        Args:
            progress: Called now and then with how many texts are done, and how many there are.

        Returns:
            How many texts still have no vector, because the embedder failed.

        Raises:
            EmbedderError: The space's vectors were made by another embedder than the store's.
        """
        return caches.prepare(self._access, progress)

    def reindex(self, *, progress: Progress | None = None) -> int:
        """Embed every record again with this store's embedder, as after a change of embedder.

        Args:
            progress: Called now and then with how many texts are done, and how many there are.

        Returns:
            How many records were embedded. With `embedder=None`, the vectors are dropped and it is
            0.

        Raises:
            EmbedderError: The embedder failed. If it did so from the start, the old vectors are
                kept. Otherwise `prepare` finishes the job.
        """
        return caches.reindex(self._access, progress)

    def repair(self, *, progress: Progress | None = None) -> Health:
        """Rebuild the caches from the log, embed what is missing and finish any erasure.

        It changes no event, so it cannot mend a damaged log.

        Args:
            progress: Called now and then with how many texts are done, and how many there are.

        Returns:
            The space's health afterwards.

        Raises:
            EmbedderError: The space's vectors were made by another embedder than the store's.
        """
        caches.repair(self._access, progress)
        return self.health(whole_log=True)
