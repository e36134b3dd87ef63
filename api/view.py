"""The reads, which a space and every past view of it share. None appends anything."""

from collections.abc import Mapping
from datetime import date, datetime
from itertools import compress
from typing import Any

from mnemolog.api.application.access import Access
from mnemolog.api.application.arguments import checked, strict
from mnemolog.api.application.followers.feed import SpaceLog
from mnemolog.api.application.queries import listings, people, receipts, searches
from mnemolog.api.application.queries.answers import answer
from mnemolog.api.application.queries.listings import suggestions
from mnemolog.api.application.queries.verification import checked_events
from mnemolog.api.report.evidence import make_report
from mnemolog.api.report.page import Report
from mnemolog.domain import ids
from mnemolog.domain.commands.erasures import About
from mnemolog.domain.commands.receipts import MakeProfile, MakeRecall
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.events import Recalled, Style
from mnemolog.domain.facts.fact import Fact
from mnemolog.domain.fields import Model
from mnemolog.domain.filters import conditions
from mnemolog.domain.memory.confidence import Stage
from mnemolog.domain.policy import Policy
from mnemolog.domain.results.links import Link, Suggestions
from mnemolog.domain.results.memories import Diff, Memories, Memory, Point, Signal
from mnemolog.domain.results.recalls import Hit, Hits, Recall, Receipt, Trace
from mnemolog.domain.results.records import (
    Change,
    Consent,
    Dispute,
    Insight,
    LoggedEvent,
    Mentions,
    Record,
)
from mnemolog.domain.results.reports import Health
from mnemolog.domain.work.items import Item, Kind, detached
from mnemolog.projections.queries import beliefs, changes, lookup, patterns
from mnemolog.projections.queries.appraisal import counted_signals
from mnemolog.projections.recall.item_hits import passing

When = datetime | date | str
"""A time, or an ISO string. Without a zone, it is read in the policy's."""


@strict
class SpaceView:
    """The reads of a space: of the present on a `Space`, or of the past from `as_of`.

    No read appends anything. A read of the present sees every write that was acknowledged before
    it, from any process. `search`, `preview_profile` and `working` keep sessions apart until the
    owner consents. The other reads are for the owner, and show the whole space.

    Besides the errors that it lists, any read can raise these.

    Raises:
        InvalidInput: An argument is wrong, unknown or over its limit.
        StorageError: The database failed, or an event is damaged.
        MissingKey: The space is encrypted, and the store does not have its key.
    """

    def __init__(self, access: Access) -> None:
        self._access = access

    def _command(self, command: type[Model], arguments: dict[str, Any], **changed: Any) -> Model:
        """`arguments` are a method's `locals()`, taken before it has any of its own."""
        given = {name: value for name, value in arguments.items() if name != "self"}
        return self._access.parse(command, **given | changed)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"

    @property
    def name(self) -> str:
        """The name of the space."""
        return self._access.name

    @property
    def position(self) -> int:
        """The number of the last event that this view knows. They count from 1, so 0 is none."""
        head, past = self._access.head(), self._access.past
        if past is None:
            return head.position
        return min(head.position, past.cut.known) if head.stream == past.stream else 0

    @property
    def now(self) -> datetime:
        """The time from which this view measures age and expiry. In a past view it is fixed."""
        with self._access.view() as view:
            return view.now

    def as_of(self, known: int | When | None = None, *, now: When | None = None) -> "SpaceView":
        """Give a read-only view of the space at another point. What was erased is not in it.

        Args:
            known: A position in the log, or a time. What was recorded later is hidden. By default,
                nothing is.
            now: What happened later than this is hidden, and age and expiry are measured from it.
                It may be in the future. By default, the time of `known`.

        Returns:
            A view with all the reads of a space. Later writes do not show in it.

        Raises:
            InvalidInput: The position is past the last event, or a time cannot be read.

        Example:
            >>> note = space.remember("The rent is 900")
            >>> fixed = space.correct(note.id, "The rent is 950", actor="bo")
            >>> space.as_of(note.position).search("rent")[0].text
            'The rent is 900'
        """
        return SpaceView(listings.as_of(self._access, known, now))

    def search(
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

        Returns:
            A list with a `Hit` for each memory, best first. Its `notices` say if something limited
            the search.

        Raises:
            InvalidInput: An argument is out of range, or the filter is not understood.
            EmbedderError: The space's vectors were made by another embedder than the store's.

        Example:
            >>> low = space.remember("Printer by the lift", metadata={"floor": 1})
            >>> high = space.remember("Printer in the kitchen", metadata={"floor": 5})
            >>> [hit.text for hit in space.search("printer", where={"floor": {"gte": 3}})]
            ['Printer in the kitchen']
        """
        call = self._access.parse(Recalled, query=query, k=k, session=session, where=where)
        return searches.search(self._access, call, history=history)

    def preview_profile(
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

        Returns:
            A `Recall` with an empty `id`. It cannot be confirmed, and counts as no reuse.

        Raises:
            InvalidInput: An argument is out of range.
        """
        command = self._command(MakeProfile, locals(), query="" if query is None else query)
        return answer(self._access, command.draft()).recall

    def preview_recall(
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
        return answer(self._access, self._command(MakeRecall, locals()).draft()).recall

    def latest(self, *, session: str | None = None, limit: int = 100, offset: int = 0) -> list[Hit]:
        """List what a session could recall: each memory once, as it stands, the last stored first.

        Args:
            session: The conversation that asks, as for `search`.
            limit, offset: The most to give, and how many to pass over first.
        """
        checked(session=session, limit=limit, offset=offset)
        return listings.latest_statements(self._access, session, offset, limit)

    def full_id(self, id: str) -> str | None:
        """Give a record's id in full, or None if it is not an id of this space.

        Args:
            id: A full id, or a short one from a prompt in the compact style.
        """
        checked(id=id)
        stream = self._access.head().stream
        full = ids.full_id(stream, id) if stream else id
        return full if stream and ids.position_of(stream, full) else None

    def memories(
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

        Returns:
            A list, whose `stages` counts all that matched, whatever `limit` and `offset` are.

        Raises:
            InvalidInput: The stage is unknown, or `limit` or `offset` is negative.

        Example:
            >>> notes = space.remember_many([{"text": "I take the early train"}] * 2)
            >>> [(memory.text, memory.occurrences) for memory in space.memories()]
            [('I take the early train', 2)]
        """
        which = checked(stage=stage, rule=rule, containing=containing, limit=limit, offset=offset)
        return listings.memories(self._access, which, count_all=count_all)

    def memory(self, id: str) -> Memory:
        """Give one memory, with its confidence and the evidence for it.

        Args:
            id: The id of the memory, or of any of its records. That of a corrected record leads to
                the corrected memory.

        Raises:
            NotFound: The id names no memory, or one that no longer counts.
        """
        return listings.memory(self._access, checked(id=id).id)

    def stages(self, *, containing: str | None = None) -> dict[Stage, int]:
        """Count the memories in each stage.

        Args:
            containing: Count only those whose text holds all these words.

        Returns:
            A count for each of the four stages, including those that are empty.
        """
        with self._access.view() as view:
            return listings.stages(view, checked(containing=containing).containing)

    def record(self, id: str) -> Record:
        """Give one record as it was stored, even if it was since corrected or retracted.

        Args:
            id: The record's id.

        Raises:
            NotFound: The id names no record, or one that has expired or was erased.
        """
        with self._access.view() as view:
            return listings.record(view, checked(id=id).id)

    def records(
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

        Raises:
            InvalidInput: The filter is not understood, or `limit` or `offset` is negative.
        """
        which = checked(session=session, where=where, limit=limit, offset=offset)
        with self._access.view() as view:
            return listings.records(view, which)

    def history(self, id: str) -> list[Change]:
        """Tell what happened to a memory or an item, with who did it and why.

        Args:
            id: The id of a memory, of any of its records, or of an item.

        Returns:
            The changes, oldest first. A memory's are its versions, signals, links, pins and changes
            of stage.

        Raises:
            NotFound: The id names no memory, record or item.

        Example:
            >>> note = space.remember("The rent is 900")
            >>> fixed = space.correct(note.id, "The rent is 950", actor="bo", reason="new lease")
            >>> [(c.actor, c.reason) for c in space.history(note.id) if c.kind == "corrected"]
            [('bo', 'new lease')]
        """
        with self._access.view() as view:
            return listings.history(view, checked(id=id).id)

    def corrections(self, *, limit: int | None = None, offset: int = 0) -> list[Change]:
        """List every correction, retraction and replaced value in the space, newest first.

        Args:
            limit: The most to give, or None for all.
            offset: How many to pass over first.

        Raises:
            InvalidInput: `limit` or `offset` is negative.
        """
        checked(limit=limit, offset=offset)
        with self._access.view() as view:
            return listings.corrections(view, limit, offset)

    def links(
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

        Raises:
            NotFound: The id names no link, record or memory.
        """
        checked(limit=limit, offset=offset, model=model, **({} if id is None else {"id": id}))
        with self._access.view() as view:
            return listings.links(view, id, model)[offset:][:limit]

    def changes(self, *, limit: int | None = None, offset: int = 0) -> list[Change]:
        """List the changes to items, the policy, consent and pins, and the erasures.

        Args:
            limit: The most to give, or None for all.
            offset: How many to pass over first.

        Returns:
            The changes, newest first, each with who made it and why.

        Raises:
            InvalidInput: `limit` or `offset` is negative.
        """
        checked(limit=limit, offset=offset)
        with self._access.view() as view:
            return changes.all_changes(view)[offset:][:limit]

    def about(
        self, *names: str, limit: int | None = None, offset: int = 0, newest_first: bool = False
    ) -> Mentions:
        """Find every event that is by a person or names them, and the replies to their turns.

        Args:
            *names: Each name, address or number of the person. They match as whole words, in any
                case, in any field.
            limit: The most to give, or None for all.
            offset: How many to pass over first.
            newest_first: Start from the end of the log.

        Returns:
            The events in the order of the log, each with where it matched. The list's `total`
            counts all that matched, whatever `limit` and `offset` are.

        Raises:
            InvalidInput: There is no name, one has neither a letter nor a digit, or `limit` or
                `offset` is negative.

        Example:
            >>> said = space.remember("I have asthma", actor="Marta")
            >>> sent = space.remember("Send the form", metadata={"to": "marta@example.org"})
            >>> [mention.matched for mention in space.about("Marta")]
            [('actor',), ('metadata.to',)]
        """
        question = self._access.parse(About, names=names)
        which = checked(limit=limit, offset=offset)
        return people.about(self._access, question, which, newest_first=newest_first)

    def timeline(self, id: str) -> list[Point]:
        """Show how a memory's confidence rose and fell.

        Args:
            id: The id of a memory, or of any of its records.

        Returns:
            A `Point` for each change, oldest first, whether an event or passing time caused it.

        Raises:
            NotFound: The id names no memory or record.
        """
        with self._access.view() as view:
            return changes.course(view, checked(id=id).id)

    def signals(self, id: str) -> list[Signal]:
        """List the signals that count towards a memory's confidence, oldest first.

        Args:
            id: The id of a memory, or of any of its records.

        Raises:
            NotFound: The id names no memory, or one that no longer counts.
        """
        with self._access.view() as view:
            return counted_signals(view, lookup.memory(view, checked(id=id).id))

    def diff(self, since: "SpaceView") -> Diff:
        """Tell what changed from an earlier view to this one.

        Args:
            since: The earlier view, from `as_of`.

        Returns:
            The memories and facts that differ, and what people did in between.

        Raises:
            InvalidInput: `since` is not a view.

        Example:
            >>> first = space.remember("The rent is 900")
            >>> second = space.remember("The boiler was serviced")
            >>> [shift.after.text for shift in space.diff(space.as_of(first.position)).memories]
            ['The boiler was serviced']
        """
        if not isinstance(since, SpaceView):
            raise InvalidInput("since: give a view, such as space.as_of(12)")
        return listings.diff(since.as_of()._access, self.as_of()._access)

    def facts(self) -> list[Fact]:
        """List the facts that hold, each with the record that states it.

        Example:
            >>> from mnemolog import Fact
            >>> old = space.remember("Ana is in Porto", facts=[Fact("ana", "city", "Porto")])
            >>> new = space.remember("Ana moved to Faro", facts=[Fact("ana", "city", "Faro")])
            >>> [fact.value for fact in space.facts()]
            ['Faro']
        """
        with self._access.view() as view:
            return beliefs.facts(view)

    def conflicts(self) -> list[Dispute]:
        """List the open disputes: attempts to change a record that lacked the authority to."""
        with self._access.view() as view:
            return beliefs.conflicts(view)

    def suggestions(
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

        Returns:
            A list, whose `batches` says how many batches cover the space.

        Raises:
            InvalidInput: An argument is out of range.
        """
        return suggestions(self._access, checked(limit=limit, offset=offset, batch=batch))

    def items(
        self, *, kind: Kind | None = None, where: Mapping[str, Any] | None = None
    ) -> list[Item]:
        """List the items that `Space.track` stored, as they stand at this view's time.

        Args:
            kind: Only those of this kind: `task`, `incident`, `decision`, `plan` or `action`.
            where: A filter as for `search`, on `status`, `team`, `context`, `parent`, `assignee`,
                `priority`, `description`, `at` (the last change) and metadata keys.

        Raises:
            InvalidInput: The kind is unknown, or the filter is not understood.
        """
        which = checked(kind=kind, where=where)
        with self._access.view() as view:
            items = [item for item in view.items() if kind in (None, item.kind)]
            passed = passing(view, items, conditions(which.where, lambda: view.policy.tzinfo))
        return [detached(item) for item in compress(items, passed)]

    def near_misses(self) -> list[str]:
        """Say what came nearest to a pattern, where a rule found none in a team's items.

        Returns:
            Sentences, each starting with the name of its rule.
        """
        with self._access.view() as view:
            return patterns.near_misses(view)

    def insights(self) -> list[Insight]:
        """List every insight that `Space.reflect` formed, with the reason if it does not stand."""
        with self._access.view() as view:
            return lookup.insights(view)

    def sessions(self) -> list[str]:
        """List the names of the sessions that have a record or a recall."""
        with self._access.view() as view:
            return listings.sessions(view)

    def working(self, session: str) -> list[Record]:
        """List a session's last turns, and what its last five recalls handed out.

        Args:
            session: The conversation.

        Returns:
            The records in their current wording, in the order in which they were said. Those that
            have faded from disuse are left out.
        """
        with self._access.view() as view:
            return listings.working(view, checked(name=session).name)

    def receipts(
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

        Raises:
            InvalidInput: `limit` or `offset` is negative.
        """
        which = checked(session=session, using=using, limit=limit, offset=offset)
        return receipts.listed(self._access, which, newest_first=newest_first)

    def receipt(self, recall_id: str) -> Receipt:
        """Give the receipt of one recall, with every delivery check that was made against it.

        Args:
            recall_id: The `id` of what `recall`, `compact`, `profile` or `surface` gave.

        Raises:
            NotFound: The id names no recall in this space.
        """
        return receipts.one(self._access, checked(id=recall_id).id)

    def trace(
        self, recall_id: str, *, limit: int | None = None, containing: str | None = None
    ) -> Trace:
        """Tell how far each record, item and pattern got in a past recall, and why it stopped.

        Args:
            recall_id: The `id` of what `recall`, `compact`, `profile` or `surface` gave.
            limit: The most steps to give, or None for all. `counts` still covers every record.
            containing: List only those with all these words, or with this id or `ref`.

        Returns:
            A `Trace` of the space as it was at the recall, with the furthest records first.

        Raises:
            NotFound: The id names no recall in this space.

        Example:
            >>> pet = space.remember("My parrot is called Quillo")
            >>> other = space.remember("The parrot bit me", session="private")
            >>> [step.state for step in space.trace(space.recall("parrot").id).steps]
            ['admitted', 'stored']
        """
        which = checked(id=recall_id, limit=limit, containing=containing)
        return receipts.trace(self._access, which)

    def replay(self, recall_id: str) -> Recall:
        """Work a past recall out again, from the space as it was then.

        Args:
            recall_id: The `id` of what `recall`, `compact`, `profile` or `surface` gave.

        Returns:
            The `Recall`. One of its `notices` says so if it differs from the receipt. That of an
            erased recall is empty.

        Raises:
            NotFound: The id names no recall in this space.
            EmbedderError: The space's vectors were made by another embedder than the store's.
        """
        return receipts.replay(self._access, checked(id=recall_id).id)

    def report(self, id: str) -> Report:
        """Put one conclusion and its evidence in a file that an outsider can check.

        Of the other events, it holds only what the hash chain needs. It is never encrypted.

        Args:
            id: The id of a memory, of a pattern, of a record or of a recall. For a record or a
                recall that was erased, or a record that was retracted, the report shows that.

        Raises:
            NotFound: The id names none of these, or something that has expired or was replaced.
            Busy: Something was erased meanwhile.

        Example:
            >>> note = space.remember("The rent is 900")
            >>> report = space.report(note.id)
            >>> report.data["conclusion"]["confidence"], report.check().ok
            (37, True)
        """
        return make_report(self._access, checked(id=id).id)

    def events(
        self, after: int = 0, *, limit: int | None = None, check: bool = False
    ) -> list[LoggedEvent]:
        """List the raw events of the log, in order.

        Args:
            after: Start with the event after this position.
            limit: The most to give, or None for all.
            check: Check each event against its hashes, and list one that is edited, unreadable or
                missing with its `damage`.

        Raises:
            StorageError: Without `check`, an event is unreadable or missing.
        """
        checked(after=after, limit=limit)
        if check:
            return checked_events(self._access, after, limit)
        return listings.events(self._access, after, limit)

    def notification_log(self) -> SpaceLog:
        """Give the events as a `NotificationLog` of the `eventsourcing` library, for its readers.

        A notification's `id` is its event's position, and its `state` is what `events` gives, as
        JSON. Track your place under the log's `name`, which changes if the space is erased whole.
        """
        return SpaceLog(self._access)

    def policy(self) -> Policy:
        """Give the settings that are in force. `Space.configure` changes them."""
        with self._access.view() as view:
            return view.policy.model_copy(deep=True)

    def consent(self) -> Consent:
        """Tell whether the owner allows recall across sessions, and since when."""
        with self._access.view() as view:
            return view.consent

    def health(self, *, whole_log: bool = False) -> Health:
        """Check the space for signs of trouble, such as missing vectors or a wrong clock.

        Args:
            whole_log: Check every event for damage, even if this store found them all sound less
                than a minute ago. Otherwise it then checks only the latest.

        Returns:
            The monitors, each with a verdict and a remedy. `ok` is false if any of them warns.
        """
        return listings.health(self._access, whole_log=whole_log)

    def digest(self) -> str:
        """Give a hash of all that is worked out from the log, except ranking.

        The same log has the same digest on every machine and database, under one release of
        Mnemolog. It is taken at the time of the last event, unless `as_of` was given a `now`.
        """
        return listings.digest(self._access)
