"""The writes that govern a space and keep it in order."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

from mnemolog.api.application import caches, transfer
from mnemolog.api.application.arguments import checked, strict
from mnemolog.api.application.caches import Progress
from mnemolog.api.application.commands import amendments, erasures, extraction, reflection
from mnemolog.api.application.queries import verification
from mnemolog.api.space_view import SpaceView
from mnemolog.domain.commands.erasures import Erase, Forget, Sweep
from mnemolog.domain.commands.proposals import Extract, Reflect, Withdraw
from mnemolog.domain.commands.settings import Configure, GrantConsent, RevokeConsent
from mnemolog.domain.policy import Policy
from mnemolog.domain.ports import LanguageModel
from mnemolog.domain.results.links import Extraction, Withdrawal
from mnemolog.domain.results.records import Erasure, Insight
from mnemolog.domain.results.reports import Audit, Health
from mnemolog.domain.work.items import Kind


@strict
class SpaceAdministration(SpaceView):
    """The part of `Space` for policy, consent, erasure and upkeep."""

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
        command = self._access.parse(
            GrantConsent, actor=actor, retention=retention, reason=reason, ref=ref
        )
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
        command = self._access.parse(RevokeConsent, actor=actor, reason=reason, ref=ref)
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
        command = self._access.parse(
            Forget,
            id=id,
            session=session,
            actor=actor,
            about=about,
            kind=kind,
            replies=replies,
            dry_run=bool(dry_run),
            by=by,
            reason=reason,
            ref=ref,
        )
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
        command = self._access.parse(
            Sweep, dry_run=bool(dry_run), trust_clock=trust_clock, by=by, reason=reason, ref=ref
        )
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
        command = self._access.parse(Withdraw, model=model, actor=actor, reason=reason, ref=ref)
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
        return self.health()
