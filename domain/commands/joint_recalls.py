"""A recall over several spaces, and its id."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

from pydantic import Field, field_validator

from mnemolog.domain.commands.receipts import MakeRecall
from mnemolog.domain.commands.refs import signed
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.events import Recalled
from mnemolog.domain.fields import Name
from mnemolog.domain.ids import event_id

MOST_SPACES = 8
_PART = r"[0-9a-f]{32}-[1-9][0-9]{0,17}"
_JOINT_ID = re.compile(rf"{_PART}(?:\.{_PART}){{0,{MOST_SPACES - 1}}}")


class MakeJointRecall(MakeRecall):
    """Rank several spaces within one budget, and append a receipt to each."""

    spaces: Annotated[tuple[Name, ...], Field(min_length=1, max_length=MOST_SPACES)]

    @field_validator("spaces")
    @classmethod
    def _each_once(cls, spaces: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(spaces))

    def event_fields(self) -> dict[str, Any]:
        """With nothing asked, the profile has the whole budget."""
        kind = "profile" if self.profile and not self.query.strip() else "recall"
        return {**super().event_fields(), "kind": kind, "joint": ()}

    def drafts(self) -> dict[str, Recalled]:
        """Each space's receipt. Only the first holds the query, or a hash that rests on it."""
        first, *others = self.spaces
        draft = self.draft()
        unasked = draft.model_copy(update={"query": "", "call": None})
        return {first: draft} | dict.fromkeys(others, signed(unasked, *self.arguments()))

    def arguments(self) -> tuple[object, ...]:
        return tuple(sorted(self.spaces))


class ReceiptPlace(NamedTuple):
    """Where one space's receipt is. A joint id lists these, since no space knows the others'."""

    stream: str
    position: int

    @property
    def id(self) -> str:
        return event_id(self.stream, self.position)


def joint_id(places: Iterable[ReceiptPlace]) -> str:
    return ".".join(f"{stream}-{position}" for stream, position in places)


def is_joint_id(id: object) -> bool:
    return isinstance(id, str) and bool(_JOINT_ID.fullmatch(id))


def receipt_places(id: str) -> list[ReceiptPlace]:
    if not is_joint_id(id):
        raise InvalidInput(
            "recall: give the `id` of what store.recall gave. For a recall of one space, "
            "call this on that space."
        )
    parts = (part.split("-") for part in dict.fromkeys(id.split(".")))
    return [ReceiptPlace(stream, int(position)) for stream, position in parts]
