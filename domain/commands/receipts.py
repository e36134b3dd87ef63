"""The calls that hand text out and leave a receipt, and what is reported about them later."""

import re
from collections.abc import Container, Iterable, Sequence
from typing import Annotated, Any, NamedTuple, Protocol

from pydantic import Field, field_validator

from mnemolog.domain.commands.base import Authorship, Command, Lookup, Request, not_found, signed
from mnemolog.domain.errors import InvalidInput, NotFound
from mnemolog.domain.events import DeliveryChecked, Entry, FeedbackGiven, Recalled, Style
from mnemolog.domain.fields import Count, HitCount, JsonObject, Name, Query, Source
from mnemolog.domain.ids import event_id
from mnemolog.domain.language.questions import asks_for_all
from mnemolog.domain.memory.strength import RECALLS_REACHED, Outcome

WHOLE_LIST_HITS = 100
_USUAL_HITS = 10
_MOST_HITS = 300
_TOKENS_OF_A_SHORT_BLOCK = {"default": 48, "compact": 20}


def _with_enough_hits(receipt: Recalled) -> Recalled:
    """For a call that names no `k`: more than its budget has room for.

    It is set once the call is signed, so that a retry is known whatever this rule has become.
    """
    fitting = min((receipt.budget or 0) // _TOKENS_OF_A_SHORT_BLOCK[receipt.style], _MOST_HITS)
    least = WHOLE_LIST_HITS if asks_for_all(receipt.query) else 0
    return receipt.model_copy(update={"k": max(_USUAL_HITS, fitting + 1, least)})


class Question(Request):
    """What a search asks."""

    query: Query
    k: HitCount = 10
    session: Name | None = None
    where: JsonObject | None = None


class MakeRecall(Command[Recalled]):
    """Search, fit what is relevant into a budget, and append the receipt."""

    event = Recalled

    query: Query
    k: HitCount | None = None
    session: Name | None = None
    where: JsonObject | None = None
    budget: Count | None = None
    profile: bool = False
    style: Style = "default"

    def event_fields(self) -> dict[str, Any]:
        return {**super().event_fields(), "k": self.k or _USUAL_HITS}

    def draft(self) -> Recalled:
        return super().draft() if self.k else _with_enough_hits(super().draft())


class Compact(Command[Recalled]):
    """What a query or the last turn recalls, then the session's latest turns, in one budget."""

    event = Recalled

    session: Name
    query: Query = ""
    budget: Count
    k: HitCount | None = None
    profile: bool = False
    style: Style = "default"

    def event_fields(self) -> dict[str, Any]:
        return {**super().event_fields(), "kind": "compact", "k": self.k or _USUAL_HITS}

    def draft(self) -> Recalled:
        return super().draft() if self.k else _with_enough_hits(super().draft())


class MakeProfile(Command[Recalled]):
    """Hand out what should be known whatever is asked, and append the receipt."""

    event = Recalled

    query: Query = ""
    budget: Count | None = None
    session: Name | None = None
    where: JsonObject | None = None
    style: Style = "default"

    def event_fields(self) -> dict[str, Any]:
        return {**super().event_fields(), "kind": "profile", "profile": True}


class Surface(Command[Recalled]):
    """Hand out the reusable memories. It counts as their reuse."""

    event = Recalled

    context: Name | None = None
    session: Name | None = None

    def event_fields(self) -> dict[str, Any]:
        return {**super().event_fields(), "kind": "surface"}


class Confirm(Command[DeliveryChecked]):
    """Record which blocks of a recall were in a request to a model."""

    event = DeliveryChecked

    model: Name

    def draft(self) -> DeliveryChecked:
        """Its call is signed once the recall and the blocks are known."""
        return DeliveryChecked(model=self.model, ref=self.ref)


class GiveFeedback(Authorship, Command[FeedbackGiven]):
    """Say what came of one recall, or of a session's last five."""

    event = FeedbackGiven

    outcome: Outcome
    session: Name | None = None
    recall: Name | None = None
    source: Source = "user"

    def arguments(self) -> tuple[object, ...]:
        return (self.recall,)

    def is_affected_by(self, topic: str) -> bool:
        return topic == Recalled.topic and self.recall is None


class Recalls(Lookup, Protocol):
    """The recalls that a space has answered."""

    def last_recalls(self, session: str | None, count: int) -> Sequence[int]:
        """The positions of a session's latest receipts, nearest first."""


def decide_delivery(command: Confirm, receipt: Entry, seen: Container[str]) -> DeliveryChecked:
    """`seen` holds the hashes of the blocks in the request, which itself is not stored."""
    if receipt.erased or not isinstance(receipt.event, Recalled):
        id = event_id(receipt.stream, receipt.position)
        raise NotFound(f"The recall {id} was erased, so nothing can be checked against it")
    submitted = tuple(block.target for block in receipt.event.blocks if block.hash in seen)
    found = {"recall": receipt.position, "submitted": submitted}
    return signed(command.draft().model_copy(update=found))


def decide_feedback(command: GiveFeedback, space: Recalls) -> list[FeedbackGiven]:
    if command.recall is not None:
        position = space.position_of(command.recall, Recalled.topic)
        if not position:
            raise not_found(command.recall, "recall")
        return [command.draft().model_copy(update={"recalls": (position,), "named": True})]
    recalls = space.last_recalls(command.session, RECALLS_REACHED)
    if not recalls:
        which = f"in session {command.session!r}" if command.session else "outside a session"
        raise NotFound(f"There was no recall {which}. Name a session or a recall.")
    return [command.draft().model_copy(update={"recalls": tuple(recalls)})]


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
