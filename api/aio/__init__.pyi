# Written by `python -m tests.async_stub`. Edit the blocking classes, or `classes.py`.
import os
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, Generic, Self, TypeVar

from sqlalchemy import Connection
from sqlalchemy.orm import Session

from mnemolog.api.application.caches import Progress
from mnemolog.api.application.followers.audits import SpaceAudit
from mnemolog.api.application.followers.feed import FeedPage, SpaceLog
from mnemolog.api.report.page import Report
from mnemolog.api.space import Facts, Space
from mnemolog.api.view import When
from mnemolog.domain.errors import MnemologError
from mnemolog.domain.events import Relation, Style
from mnemolog.domain.facts.fact import Fact
from mnemolog.domain.fields import Source
from mnemolog.domain.memory.confidence import Stage
from mnemolog.domain.memory.strength import Outcome
from mnemolog.domain.policy import Policy
from mnemolog.domain.ports import Clock, Embedder, KeyStore, LanguageModel, TokenCounter
from mnemolog.domain.results.links import Extraction, Link, Suggestions, Withdrawal
from mnemolog.domain.results.memories import Diff, Memories, Memory, Point, Signal
from mnemolog.domain.results.recalls import (
    Delivery,
    Hit,
    Hits,
    JointRecall,
    Recall,
    Receipt,
    Recommendations,
    Trace,
)
from mnemolog.domain.results.records import (
    Change,
    Consent,
    Dispute,
    Erasure,
    Insight,
    LoggedEvent,
    Mentions,
    Record,
    Retraction,
)
from mnemolog.domain.results.reports import Audit, Health, ImportReport
from mnemolog.domain.text.blocks import estimate_tokens
from mnemolog.domain.text.secrets import MaskFunction
from mnemolog.domain.work.items import Item, Kind
from mnemolog.domain.work.rule import Rule
from mnemolog.infrastructure.database.engines import Location
from mnemolog.infrastructure.snapshots.replicas import DEFAULT_BYTES

_State = TypeVar("_State")
_Value = TypeVar("_Value")

class AsyncSpaceView:
    """A `SpaceView` for asyncio, with the same reads, arguments, results and errors.

    Await each read. `position` and `now` need the database, so here they are calls too, as in
    `await view.position()`.
    """

    @property
    def name(self) -> str:
        """The name of the space."""

    async def position(self) -> int:
        """Give the number of the last event that this view knows, or 0 if there is none."""

    async def now(self) -> datetime:
        """Give the time from which this view measures age and expiry."""

    async def diff(self, since: AsyncSpaceView) -> Diff:
        """Tell what changed from an earlier view to this one.

        Args:
            since: The earlier view, from `await space.as_of(...)`.
        """

    async def as_of(
        self, known: int | When | None = None, *, now: When | None = None
    ) -> AsyncSpaceView:
        """Give a read-only view of the space at another point. What was erased is not in it.

        Args:
            known: A position in the log, or a time. What was recorded later is hidden. By default,
                nothing is.
            now: What happened later than this is hidden, and age and expiry are measured from it.
                It may be in the future. By default, the time of `known`.
        """

    async def search(
        self,
        query: str,
        *,
        k: int = 10,
        session: str | None = None,
        where: Mapping[str, Any] | None = None,
        history: bool = False,
    ) -> Hits:
        """Find the memories that best match a query, by its words and its meaning.

        It leaves no receipt. To get text for a prompt, use `Space.recall`.

        Args:
            query: What to look for, up to 32 KiB.
            k: The most hits to give, up to 1,000.
            session: The conversation that asks. Until `grant_consent`, it sees only its own records
                and those without a session.
            where: A filter on `source`, `actor`, `at`, `session`, `context` and metadata keys. Each
                takes a value, or a dict of `eq`, `ne`, `gt`, `gte`, `lt`, `lte` or `in`. Filters
                combine under `and`, `or` and `not`.
            history: Also find values that are no longer current. Their hits have `replaced` set.
        """

    async def preview_profile(
        self,
        *,
        budget: int | None = None,
        session: str | None = None,
        query: str | None = None,
        where: Mapping[str, Any] | None = None,
        style: Style = "default",
    ) -> Recall:
        """Show what `Space.profile` would hand out, without leaving a receipt.

        Args:
            budget, session, query, where, style: As for `Space.profile`.
        """

    async def preview_recall(
        self,
        query: str,
        *,
        k: int | None = None,
        budget: int | None = None,
        session: str | None = None,
        where: Mapping[str, Any] | None = None,
        profile: bool = False,
        style: Style = "default",
    ) -> Recall:
        """Show what `Space.recall` would hand out, without leaving a receipt. Its `id` is empty.

        Args:
            query, k, budget, session, where, profile, style: As for `Space.recall`.
        """

    async def latest(
        self, *, session: str | None = None, limit: int = 100, offset: int = 0
    ) -> list[Hit]:
        """List what a session could recall: each memory once, as it stands, the last stored first.

        Args:
            session: The conversation that asks, as for `search`.
            limit, offset: The most to give, and how many to pass over first.
        """

    async def full_id(self, id: str) -> str | None:
        """Give a record's id in full, or None if it is not an id of this space.

        Args:
            id: A full id, or a short one from a prompt in the compact style.
        """

    async def memories(
        self,
        *,
        stage: Stage | None = None,
        rule: str | None = None,
        containing: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        count_all: bool = False,
    ) -> Memories:
        """List the memories of the whole space, the surest first.

        Args:
            stage: Only those in this stage: `observing`, `recurring`, `consolidated` or `reusable`.
            rule: Only those whose `Memory.rule` is this, such as `stated` or `overload`.
            containing: Only those whose text holds all these words, whatever the case and accents.
            limit: The most to give, or None for all.
            offset: How many to pass over first.
            count_all: Count the other stages than `stage` too, which takes longer.
        """

    async def memory(self, id: str) -> Memory:
        """Give one memory, with its confidence and the evidence for it.

        Args:
            id: The id of the memory, or of any of its records. That of a corrected record leads to
                the corrected memory.
        """

    async def stages(self, *, containing: str | None = None) -> dict[Stage, int]:
        """Count the memories in each stage.

        Args:
            containing: Count only those whose text holds all these words.
        """

    async def record(self, id: str) -> Record:
        """Give one record as it was stored, even if it was since corrected or retracted.

        Args:
            id: The record's id.
        """

    async def records(
        self,
        *,
        session: str | None = None,
        where: Mapping[str, Any] | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Record]:
        """List what `remember` stored, in its first wording and in the order of the log.

        Records that were retracted or have expired are left out.

        Args:
            session: Only those of this conversation.
            where: A filter, as for `search`.
            limit: The most to give, or None for all.
            offset: How many to pass over first.
        """

    async def history(self, id: str) -> list[Change]:
        """Tell what happened to a memory or an item, with who did it and why.

        Args:
            id: The id of a memory, of any of its records, or of an item.
        """

    async def corrections(self, *, limit: int | None = None, offset: int = 0) -> list[Change]:
        """List every correction, retraction and replaced value in the space, newest first.

        Args:
            limit: The most to give, or None for all.
            offset: How many to pass over first.
        """

    async def links(
        self,
        id: str | None = None,
        *,
        model: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Link]:
        """List the links between records, oldest first, with the reason if one does not stand.

        Args:
            id: Only this link, or only the links of this memory or record.
            model: Only those that this language model proposed.
            limit: The most to give, or None for all.
            offset: How many to pass over first.
        """

    async def changes(self, *, limit: int | None = None, offset: int = 0) -> list[Change]:
        """List the changes to items, the policy, consent and pins, and the erasures.

        Args:
            limit: The most to give, or None for all.
            offset: How many to pass over first.
        """

    async def about(
        self, *names: str, limit: int | None = None, offset: int = 0, newest_first: bool = False
    ) -> Mentions:
        """Find every event that is by a person or names them, and the replies to their turns.

        Args:
            *names: Each name, address or number of the person. They match as whole words, in any
                case, in any field.
            limit: The most to give, or None for all.
            offset: How many to pass over first.
            newest_first: Start from the end of the log.
        """

    async def timeline(self, id: str) -> list[Point]:
        """Show how a memory's confidence rose and fell.

        Args:
            id: The id of a memory, or of any of its records.
        """

    async def signals(self, id: str) -> list[Signal]:
        """List the signals that count towards a memory's confidence, oldest first.

        Args:
            id: The id of a memory, or of any of its records.
        """

    async def facts(self) -> list[Fact]:
        """List the facts that hold, each with the record that states it."""

    async def conflicts(self) -> list[Dispute]:
        """List the open disputes: attempts to change a record that lacked the authority to."""

    async def suggestions(
        self, *, limit: int | None = None, offset: int = 0, batch: int | None = None
    ) -> Suggestions:
        """List the later records that probably update or restate earlier ones, likeliest first.

        They come from words and vectors, and change no confidence, stage, fact or digest. To accept
        or refuse one, use `Space.link`.

        Args:
            limit: The most to give, or None for all.
            offset: How many to pass over first.
            batch: Judge only this batch of 100 records, counted from 1, against the whole space.
                Without it, up to 1,000 records are judged, which can take a few seconds.
        """

    async def items(
        self, *, kind: Kind | None = None, where: Mapping[str, Any] | None = None
    ) -> list[Item]:
        """List the items that `Space.track` stored, as they stand at this view's time.

        Args:
            kind: Only those of this kind: `task`, `incident`, `decision`, `plan` or `action`.
            where: A filter as for `search`, on `status`, `team`, `context`, `parent`, `assignee`,
                `priority`, `description`, `at` (the last change) and metadata keys.
        """

    async def near_misses(self) -> list[str]:
        """Say what came nearest to a pattern, where a rule found none in a team's items."""

    async def insights(self) -> list[Insight]:
        """List every insight that `Space.reflect` formed, with the reason if it does not stand."""

    async def sessions(self) -> list[str]:
        """List the names of the sessions that have a record or a recall."""

    async def working(self, session: str) -> list[Record]:
        """List a session's last turns, and what its last five recalls handed out.

        Args:
            session: The conversation.
        """

    async def receipts(
        self,
        *,
        session: str | None = None,
        using: str | None = None,
        newest_first: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Receipt]:
        """List the receipts of past recalls: what each asked for, and what it handed out.

        Args:
            session: Only this conversation's. An erased one keeps its place, with `erased` set.
            using: Only those that handed out this record, or any record of this memory.
            newest_first: Start with the latest. By default, they are in the order of the log.
            limit: The most to give, or None for all.
            offset: How many to pass over first.
        """

    async def receipt(self, recall_id: str) -> Receipt:
        """Give the receipt of one recall, with every delivery check that was made against it.

        Args:
            recall_id: The `id` of what `recall`, `compact`, `profile` or `surface` gave.
        """

    async def trace(
        self, recall_id: str, *, limit: int | None = None, containing: str | None = None
    ) -> Trace:
        """Tell how far each record, item and pattern got in a past recall, and why it stopped.

        Args:
            recall_id: The `id` of what `recall`, `compact`, `profile` or `surface` gave.
            limit: The most steps to give, or None for all. `counts` still covers every record.
            containing: List only those with all these words, or with this id or `ref`.
        """

    async def replay(self, recall_id: str) -> Recall:
        """Work a past recall out again, from the space as it was then.

        Args:
            recall_id: The `id` of what `recall`, `compact`, `profile` or `surface` gave.
        """

    async def report(self, id: str) -> Report:
        """Put one conclusion and its evidence in a file that an outsider can check.

        Of the other events, it holds only what the hash chain needs. It is never encrypted.

        Args:
            id: The id of a memory, of a pattern, of a record or of a recall. For a record or a
                recall that was erased, or a record that was retracted, the report shows that.
        """

    async def events(
        self, after: int = 0, *, limit: int | None = None, check: bool = False
    ) -> list[LoggedEvent]:
        """List the raw events of the log, in order.

        Args:
            after: Start with the event after this position.
            limit: The most to give, or None for all.
            check: Check each event against its hashes, and list one that is edited, unreadable or
                missing with its `damage`.
        """

    async def notification_log(self) -> SpaceLog:
        """Give the events as a `NotificationLog` of the `eventsourcing` library, for its readers.

        A notification's `id` is its event's position, and its `state` is what `events` gives, as
        JSON. Track your place under the log's `name`, which changes if the space is erased whole.
        """

    async def policy(self) -> Policy:
        """Give the settings that are in force. `Space.configure` changes them."""

    async def consent(self) -> Consent:
        """Tell whether the owner allows recall across sessions, and since when."""

    async def health(self, *, whole_log: bool = False) -> Health:
        """Check the space for signs of trouble, such as missing vectors or a wrong clock.

        Args:
            whole_log: Check every event for damage, even if this store found them all sound less
                than a minute ago. Otherwise it then checks only the latest.
        """

    async def digest(self) -> str:
        """Give a hash of all that is worked out from the log, except ranking.

        The same log has the same digest on every machine and database, under one release of
        Mnemolog. It is taken at the time of the last event, unless `as_of` was given a `now`.
        """

class AsyncSpace(AsyncSpaceView):
    """A `Space` for asyncio, with the same methods, arguments, results and errors.

    Get one with `AsyncMemoryStore.space`. Await each method, except `export`, which is for
    `async for`. A write that is cancelled may still commit, so give it a `ref` and send it again.
    """

    @property
    def via(self) -> str | None:
        """The name of the program that is stored with this space's writes."""

    def blocking(self) -> Space:
        """Give the same space for code that runs in a thread. This may open the store."""

    async def remember(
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
        """

    async def remember_many(self, records: Iterable[Mapping[str, Any]]) -> list[Record]:
        """Store several records in one transaction: all of them, or none.

        Args:
            records: Up to 100,000 dicts, each with the arguments of `remember`.
        """

    async def remember_messages(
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
        """

    async def observe(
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
        """

    async def track(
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
        """

    async def track_many(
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
        """

    async def correct(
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
        """

    async def retract(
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
        """

    async def link(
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
        """

    async def signal(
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
        """

    async def pin(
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
        """

    async def unpin(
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
        """

    async def recall(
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
        """

    async def compact(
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
        """

    async def profile(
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
        """

    async def surface(
        self, *, context: str | None = None, session: str | None = None, ref: str | None = None
    ) -> Recommendations:
        """Hand out the memories that have reached the stage `reusable`, without a query.

        It appends a receipt, and counts as a reuse of each memory.

        Args:
            context: The memories that are known in this context come first.
            session: The conversation that asks. Until `grant_consent`, it sees only its own records
                and those without a session.
            ref: Your own id for this write, which makes it safe to send again.
        """

    async def confirm(
        self, recall_id: str, request: object, *, model: str | None = None, ref: str | None = None
    ) -> Delivery:
        """Record which blocks of a recall were in a request to a model.

        A block counts only if it is there unchanged. The request itself is not stored.

        Args:
            recall_id: The `id` of what `recall`, `compact`, `profile` or `surface` gave.
            request: The request's body, as a dict, a list, text or bytes.
            model: The model that it went to. By default, the request's own `model`.
            ref: Your own id for this write, which makes it safe to send again.
        """

    async def feedback(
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
        """

    async def configure(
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
        """

    async def grant_consent(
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
        """

    async def revoke_consent(
        self, *, actor: str, reason: str | None = None, ref: str | None = None
    ) -> None:
        """Keep each session to itself again. Nothing is erased.

        Args:
            actor: Who withdraws the consent.
            reason: Why, for the history.
            ref: Your own id for this write, which makes it safe to send again.
        """

    async def forget(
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
        """

    async def erase(self, *, ref: str | None = None) -> Erasure:
        """Erase the whole space for good, and its key if it is encrypted.

        The next write under its name starts a new space.

        Args:
            ref: Your own id for this erasure. Sent again, it spares the new space of that name.
        """

    async def sweep(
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
        """

    async def reflect(
        self, *, model: LanguageModel | None = None, ref: str | None = None
    ) -> list[Insight]:
        """Group related trusted records into insights, which can be recalled as records are.

        Without a model, an insight only quotes its records and counts them. A model's failure is
        not raised: it shows in `health()`, and the next call tries again.

        Args:
            model: A language model that also draws conclusions. By default, the store's, if any.
            ref: Your own id for this write, which makes it safe to send again.
        """

    async def extract(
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
        """

    async def withdraw(
        self, model: str, *, actor: str, reason: str | None = None, ref: str | None = None
    ) -> Withdrawal:
        """Take back every fact, link and insight that one model proposed.

        The next `extract` with another model reads its records again.

        Args:
            model: The model's name.
            actor: Who withdraws it.
            reason: Why, for the history.
            ref: Your own id for this write, which makes it safe to send again.
        """

    async def verify(self, anchor: str | None = None) -> Audit:
        """Check that the log is unaltered, and that a rebuild from it gives the present state.

        Args:
            anchor: The `head` of an earlier audit, which you kept outside the database. Without
                one, a log whose end was cut off, or that was rewritten whole, still passes.
        """

    def export(self) -> AsyncIterator[dict[str, Any]]:
        """Give the space's whole log, unencrypted, for `MemoryStore.restore`."""

    async def prepare(self, *, progress: Progress | None = None) -> int:
        """Store the missing vectors and a snapshot now, so that the next search starts quickly.

        Args:
            progress: Called now and then with how many texts are done, and how many there are.
        """

    async def reindex(self, *, progress: Progress | None = None) -> int:
        """Embed every record again with this store's embedder, as after a change of embedder.

        Args:
            progress: Called now and then with how many texts are done, and how many there are.
        """

    async def repair(self, *, progress: Progress | None = None) -> Health:
        """Rebuild the caches from the log, embed what is missing and finish any erasure.

        It changes no event, so it cannot mend a damaged log.

        Args:
            progress: Called now and then with how many texts are done, and how many there are.
        """

class AsyncFold(Generic[_State]):
    """A `Fold` for async code, from `AsyncMemoryStore.fold`. Its `apply` runs in a thread."""

    @property
    def position(self) -> int:
        """The number of the last event in the value that `current` gave, or 0."""

    async def current(self) -> _State:
        """Apply the events that are new since the last call, and give the value."""

class AsyncMemoryStore:
    """A `MemoryStore` for asyncio, with the same arguments, methods, results and errors.

    Each call runs in a thread, so none blocks the event loop. Await them all, except `space`, which
    is a plain call, and `export`, which is for `async for`. The database is opened by `async with`,
    or else by the first call that needs it.

    Example:
        >>> import asyncio
        >>> from mnemolog import AsyncMemoryStore
        >>> async def main():
        ...     async with AsyncMemoryStore("memory.db", embedder=None) as store:
        ...         space = store.space("ana")
        ...         await space.remember("My parrot is called Quillo")
        ...         hits = await space.search("parrot")
        ...         print(hits[0].text)
        >>> asyncio.run(main())
        My parrot is called Quillo
    """

    def __init__(
        self,
        location: Location,
        *,
        embedder: Embedder | str | None = "default",
        clock: Clock | None = None,
        read_only: bool = False,
        keys: KeyStore | str | os.PathLike[str] | None = None,
        rules: Sequence[Rule] = (),
        model: LanguageModel | None = None,
        token_counter: TokenCounter = estimate_tokens,
        open_spaces: int = 128,
        lock_timeout: float = 30,
        open_bytes: int = DEFAULT_BYTES,
        mask_secrets: bool | MaskFunction = False,
    ) -> None: ...
    def space(self, name: str, *, via: str | None = None) -> AsyncSpace:
        """Give the space with this name. This reads nothing, so it is not awaited.

        Args:
            name, via: As for `MemoryStore.space`.
        """

    async def fold(
        self, name: str, start: Callable[[], _State], apply: Callable[[_State, LoggedEvent], _State]
    ) -> AsyncFold[_State]:
        """Keep a value of your own up to date from a space's events.

        Args:
            name, start, apply: As for `MemoryStore.fold`. The two are plain functions, which run in
                a thread.
        """

    async def wait_for(self, name: str, position: int, *, timeout: float = 10) -> None:
        """Wait until this store sees a write. No thread is held while it waits.

        Args:
            name, position, timeout: As for `MemoryStore.wait_for`.
        """

    async def close(self) -> None:
        """Close the store, if it was ever opened."""

    async def __aenter__(self) -> Self: ...
    async def __aexit__(self, *_: object) -> None: ...
    async def location(self) -> str:
        """Give its file, or its URL without password or options, or "" for a store in memory."""

    async def spaces(self) -> list[str]:
        """List the names of the spaces that have been written to and not erased.

        A space whose key is lost has lost its name too. It is left out, with a warning in the log.
        """

    async def listing(self) -> tuple[list[str], dict[str, MnemologError]]:
        """List the spaces as `spaces` does, and those whose names cannot be decrypted."""

    async def masked(self, value: _Value) -> _Value:
        """Give a value as a write would store it: without its secrets, if the store masks them.

        Args:
            value: A text, or lists and dicts with texts in them.
        """

    async def using(self, connection: Connection | Session) -> Self:
        """Give this store inside your own transaction, so that its writes commit with yours.

        A write holds its space's lock until you commit or roll back. So use `search` there, since
        `recall` is refused.

        Args:
            connection: A SQLAlchemy `Connection` or `Session` on the store's database. With an
                async one, call this inside its `run_sync`.
        """

    async def recall(
        self,
        spaces: Sequence[str],
        query: str,
        *,
        k: int | None = None,
        budget: int | None = None,
        session: str | None = None,
        where: Mapping[str, Any] | None = None,
        profile: bool = False,
        style: Style = "default",
        ref: str | None = None,
        via: str | None = None,
    ) -> JointRecall:
        """Recall from several spaces, such as a team's and a person's, within one budget.

        Each space applies its own consent and policy, and gets a receipt of its own part.

        Args:
            spaces: Their names, eight at most. The asker's comes first, and alone keeps the query.
            query, session, where, profile, style, ref: As for `Space.recall`, in each space.
            k, budget: The most hits and tokens, of all the spaces together.
            via: The name of your program, which is stored with the write.
        """

    async def confirm(
        self,
        recall_id: str,
        request: object,
        *,
        model: str | None = None,
        ref: str | None = None,
        via: str | None = None,
    ) -> Delivery:
        """Record which blocks of a recall over several spaces were in a request to a model.

        Args:
            recall_id: The `id` of what `MemoryStore.recall` gave.
            request, model, ref: As for `Space.confirm`.
            via: The name of your program, which is stored with the write.
        """

    async def feedback(
        self,
        outcome: Outcome,
        *,
        recall: str,
        source: Source = "user",
        actor: str | None = None,
        reason: str | None = None,
        ref: str | None = None,
        via: str | None = None,
    ) -> list[str]:
        """Say what came of a recall over several spaces, in each of them.

        Args:
            outcome, source, actor, reason, ref: As for `Space.feedback`.
            recall: The `id` of what `MemoryStore.recall` gave.
            via: The name of your program, which is stored with the write.
        """

    async def receipt_ids(self, recall_id: str) -> dict[str, str]:
        """Give the receipts of a recall over several spaces, for `Space.trace` and the like.

        Args:
            recall_id: The `id` of what `MemoryStore.recall` gave.
        """

    async def feed(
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
        """

    async def project(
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
        """

    def export(self, *, spaces: Sequence[str] | None = None) -> AsyncIterator[dict[str, Any]]:
        """Give the logs of several spaces, unencrypted, for `restore`.

        The spaces are numbered, so `restore` notices if the export was cut off between two.

        Args:
            spaces: Their names. By default, all.
        """

    async def import_files(
        self,
        /,
        paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
        *,
        space: str | None = None,
        dry_run: bool = False,
        **options: Any,
    ) -> ImportReport:
        """Load conversations, notes, tasks or an export. Importing a file again adds nothing.

        Args:
            paths: A file, folder or zip, or several. The format of each file is recognised.
            space: For rows that name none. By default the only space, or else "default".
            dry_run: Check and report, and write nothing.
            **options: How to read the files: `format`, `encoding`, `day_first`, `sheet`,
                `skip_bad_rows`, `columns`, `metadata_columns`, `statuses`, `source`, `sync`,
                `as_plan` and `mask_secrets`. Each means what its flag of `mnemolog import` does.
        """

    async def restore(self, lines: Iterable[Mapping[str, Any]]) -> dict[str, int]:
        """Load an export, with the same ids as it had: all of it, or none.

        Args:
            lines: The objects that `export` or `Space.export` gave, in their order.
        """

    async def audit(
        self, *, spaces: Sequence[str] | None = None, anchors: Sequence[str] = (), workers: int = 1
    ) -> list[SpaceAudit]:
        """Verify many spaces as `Space.verify` does, and their rows in the read tables.

        Args:
            spaces: Their names. By default all, including the logs that erased spaces left.
            anchors: The `head`s of earlier audits, in any order. Each is checked against its space.
            workers: How many spaces to verify at once.
        """

    async def last_audit(self, name: str) -> Audit | None:
        """Give what `audit` last found in a space, without verifying it again.

        Args:
            name: The space.
        """

    async def backup(self, path: str | os.PathLike[str]) -> int:
        """Copy a SQLite store to a new file, while it is in use. Keys are not copied.

        Args:
            path: Where the copy goes.
        """

    async def vacuum(self) -> int:
        """Write the store's files anew, without the room that erased content took.

        On PostgreSQL this is what takes erased text out of the tables' files. It needs the role
        that owns the tables, and each table is locked while it is written.
        """
