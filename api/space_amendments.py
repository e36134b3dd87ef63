"""The writes that bear on what a space already holds."""

from collections.abc import Mapping, Sequence
from typing import Any

from mnemolog.api.application.arguments import strict
from mnemolog.api.application.commands import amendments
from mnemolog.api.space_view import SpaceView, When
from mnemolog.domain.commands.amendments import Correct, Retract
from mnemolog.domain.commands.links import MakeLink
from mnemolog.domain.commands.signals import GiveSignal, Pin, Unpin
from mnemolog.domain.events import Relation
from mnemolog.domain.facts.fact import Fact
from mnemolog.domain.fields import Source
from mnemolog.domain.results.records import Record, Retraction

Facts = Sequence[Fact | Mapping[str, Any]]


@strict
class SpaceAmendments(SpaceView):
    """The part of `Space` that corrects, retracts, links, backs and pins what is stored."""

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
        command = self._access.parse(
            Correct,
            id=id,
            text=text,
            actor=actor,
            replaces=replaces,
            reason=reason,
            source=source,
            at=at,
            facts=facts,
            ref=ref,
        )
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
                retraction undoes that one.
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
            InvalidInput: The id is that of a pattern which a rule found. Change its items instead.
            Conflict: The id is that of a retraction which itself undid a retraction.

        Example:
            >>> note = space.remember("The office is shut on Friday")
            >>> retraction = space.retract(note.id, actor="bo", reason="wrong week")
            >>> space.search("office")
            []
        """
        command = self._access.parse(
            Retract, id=id, actor=actor, reason=reason, source=source, at=at, ref=ref
        )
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
        command = self._access.parse(
            MakeLink,
            id=id,
            relation=relation,
            target=target,
            actor=actor,
            replaces=replaces,
            reason=reason,
            source=source,
            at=at,
            ref=ref,
        )
        return amendments.link(self._access, command)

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
        command = self._access.parse(
            GiveSignal, id=id, at=at, source=source, actor=actor, reason=reason, ref=ref
        )
        return amendments.signal(self._access, command)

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
        amendments.set_pin(
            self._access, self._access.parse(Pin, id=id, actor=actor, reason=reason, ref=ref)
        )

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
        amendments.set_pin(
            self._access, self._access.parse(Unpin, id=id, actor=actor, reason=reason, ref=ref)
        )
