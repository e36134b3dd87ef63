"""The writes that hand memories out, and those that say what came of it."""

from collections.abc import Mapping
from typing import Any

from mnemolog.api.application.arguments import checked, strict
from mnemolog.api.application.commands import amendments, recalls
from mnemolog.api.space_view import SpaceView
from mnemolog.domain.commands.receipts import (
    Compact,
    GiveFeedback,
    MakeProfile,
    MakeRecall,
    Surface,
)
from mnemolog.domain.events import Style
from mnemolog.domain.fields import Source
from mnemolog.domain.memory.strength import Outcome
from mnemolog.domain.results.recalls import Delivery, Recall, Recommendations


@strict
class SpaceRecalls(SpaceView):
    """The part of `Space` for recalls, their delivery and feedback on them."""

    def recall(
        self,
        query: str,
        *,
        k: int = 10,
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
            k: The most hits to consider, up to 1,000.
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
        command = self._access.parse(
            MakeRecall,
            query=query,
            k=k,
            budget=budget,
            session=session,
            where=where,
            profile=profile,
            style=style,
            ref=ref,
        )
        return recalls.recall(self._access, command)

    def compact(
        self,
        session: str,
        query: str = "",
        *,
        budget: int,
        k: int = 10,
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
            k: The most hits to consider.
            profile: Start with the `profile`, in up to half of the budget.
            style: `"compact"` writes shorter tags around each record.
            ref: Your own id for this write, which makes it safe to send again.

        Returns:
            A `Recall` with a receipt, as `recall` gives.

        Raises:
            EmbedderError: The space's vectors were made by another embedder than the store's.
        """
        command = self._access.parse(
            Compact,
            session=session,
            query=query,
            budget=budget,
            k=k,
            profile=profile,
            style=style,
            ref=ref,
        )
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
        command = self._access.parse(
            MakeProfile,
            budget=budget,
            session=session,
            query="" if query is None else query,
            where=where,
            style=style,
            ref=ref,
        )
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
        command = self._access.parse(Surface, context=context, session=session, ref=ref)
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
        command = self._access.parse(
            GiveFeedback,
            outcome=outcome,
            session=session,
            recall=recall,
            source=source,
            actor=actor,
            reason=reason,
            ref=ref,
        )
        return amendments.feedback(self._access, command)
