"""Recalls over several spaces, and what came of them."""

from collections.abc import Mapping, Sequence
from typing import Any

from mnemolog.api.application.arguments import checked, strict
from mnemolog.api.application.commands import joint_recalls
from mnemolog.api.store_part import StorePart
from mnemolog.domain.events import Style
from mnemolog.domain.fields import Source
from mnemolog.domain.memory.strength import Outcome
from mnemolog.domain.results.recalls import Delivery, JointRecall


@strict
class StoreRecalls(StorePart):
    """The part of `MemoryStore` for recalls over several spaces."""

    def recall(
        self,
        spaces: Sequence[str],
        query: str,
        *,
        k: int = 10,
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

        Returns:
            A `Recall` whose `parts` has each space's share. Scores run from 0 to 1.

        Raises:
            InvalidInput: An argument is out of range.
            Busy: A space stayed locked. No receipt was appended to any.

        Example:
            >>> own = store.space("ana").remember("My desk is by the window")
            >>> shared = store.space("team").remember("Book a desk by Friday")
            >>> len(store.recall(["ana", "team"], "desk", budget=500).admitted)
            2
        """
        return joint_recalls.recall(
            self._runtime,
            checked(via=via).via,
            spaces,
            query=query,
            k=k,
            budget=budget,
            session=session,
            where=where,
            profile=profile,
            style=style,
            ref=ref,
        )

    def confirm(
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

        Returns:
            The records that were `submitted` and `missing`, of all the spaces together.

        Raises:
            NotFound: All of the recall's receipts were erased.
        """
        via = checked(via=via).via
        return joint_recalls.confirm(self._runtime, via, recall_id, request, model, ref)

    def feedback(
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

        Returns:
            The ids of the memories that the recall handed out.

        Raises:
            NotFound: None of the recall's spaces is left.
        """
        return joint_recalls.feedback(
            self._runtime,
            checked(via=via).via,
            recall,
            outcome=outcome,
            source=source,
            actor=actor,
            reason=reason,
            ref=ref,
        )

    def receipt_ids(self, recall_id: str) -> dict[str, str]:
        """Give the receipts of a recall over several spaces, for `Space.trace` and the like.

        Args:
            recall_id: The `id` of what `MemoryStore.recall` gave.

        Returns:
            The id of each space's receipt, by the space's name. An erased space is left out.

        Raises:
            InvalidInput: The id is not that of a recall over several spaces.
        """
        return joint_recalls.receipts_of(self._runtime, recall_id)
