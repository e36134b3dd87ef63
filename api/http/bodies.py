"""What requests hold. A write's body is its command, less what the path gives."""

from typing import Any, ClassVar, Self

from pydantic import ConfigDict, Field, PrivateAttr, model_validator
from pydantic.functional_validators import ModelWrapValidatorHandler

from mnemolog.api.http.descriptions import add_field_docstrings
from mnemolog.domain.commands import (
    amendments,
    erasures,
    items,
    links,
    proposals,
    receipts,
    records,
    settings,
    signals,
)
from mnemolog.domain.commands.authors import Authorship
from mnemolog.domain.commands.base import Request, Write
from mnemolog.domain.commands.receipts import MOST_SPACES
from mnemolog.domain.fields import Count, Name
from mnemolog.domain.policy import Policy, RuleSettings

BODY_BYTES = 8 * 1024 * 1024
BATCH = 1000
PAGE = 1000
DEFAULT_PAGE = 100

_MOST_FIELDS = 64


class _Body(Request):
    """Checks a request, and keeps it as it was sent.

    Routes pass that on, since only the engine knows the zone in which to read a time.
    Name this class last among a body's bases, so that its settings hold.
    """

    model_config = ConfigDict(defer_build=False, json_schema_extra=add_field_docstrings)

    _sent: dict[str, Any] = PrivateAttr(default_factory=dict)

    @model_validator(mode="wrap")
    @classmethod
    def _keep_what_was_sent(cls, sent: Any, check: ModelWrapValidatorHandler[Self]) -> Self:
        if not isinstance(sent, dict):
            return check(sent)
        if len(sent) > _MOST_FIELDS:
            # Describing each of a million unknown fields would hold up the event loop.
            raise ValueError(f"has {len(sent):,} fields; it takes {', '.join(cls.model_fields)}")
        body = check(sent)
        for name, field in cls.model_fields.items():
            if field.annotation is bool and not isinstance(sent.get(name, False), bool):
                raise ValueError(f"{name} must be true or false")
        body._sent = sent
        return body

    def given(self) -> dict[str, Any]:
        """Only what was sent, so that the engine's defaults are the ones that apply."""
        return dict(self._sent)


class _IdInPath(Request):
    """A class variable hides the command's field of the same name."""

    id: ClassVar[Any]


class NewRecord(records.Remember, _Body):
    pass


class NewRecords(_Body):
    records: list[NewRecord] = Field(max_length=BATCH, fail_fast=True)


class NewMessages(records.RememberMessages, _Body):
    messages: list[dict[str, Any]] = Field(max_length=BATCH, fail_fast=True)
    """OpenAI-style chat messages. Each one's role is the source that it claims."""


class NewObservation(records.Observe, _Body):
    pass


class Claim(_IdInPath, signals.GiveSignal, _Body):
    pass


class PinChange(_IdInPath, signals.Pin, _Body):
    pass


class Amendment(_IdInPath, amendments.Retract, _Body):
    """`reason` is made to end in the token's name."""

    actor: Name | None = None  # type: ignore[assignment]
    """By default, the token's name."""


class NewCorrection(_IdInPath, amendments.Correct, _Body):
    """`reason` is made to end in the token's name."""

    actor: Name | None = None  # type: ignore[assignment]
    """By default, the token's name."""


class NewLink(links.MakeLink, _Body):
    """`reason` is made to end in the token's name."""

    id: Name
    """The id of the later record."""
    actor: Name | None = None  # type: ignore[assignment]
    """By default, the token's name."""


class ItemChange(items.Track, _Body):
    """A field that is left out stays as it was, and null clears it."""


class ItemChanges(Authorship, _Body):
    changes: list[ItemChange] = Field(max_length=BATCH, fail_fast=True)


class SearchRequest(receipts.Question, _Body):
    history: bool = False
    """Also find what no longer counts."""


class RecallRequest(receipts.MakeRecall, _Body):
    also: tuple[Name, ...] = Field(default=(), max_length=MOST_SPACES - 1)
    """Further spaces to rank within the same budget. The caller must be able to write to each."""


class CompactRequest(receipts.Compact, _Body):
    pass


class ProfileRequest(receipts.MakeProfile, _Body):
    pass


class SurfaceRequest(receipts.Surface, _Body):
    pass


class ConfirmRequest(receipts.Confirm, _Body):
    request: dict[str, Any] | list[Any] | str
    """The body that was sent to the model. It is searched, and not stored."""
    model: Name | None = None  # type: ignore[assignment]
    """By default, the one that the request names."""


class NewFeedback(receipts.GiveFeedback, _Body):
    pass


class PolicyChange(Write, Authorship, Policy, _Body):
    """A setting that is left out stays as it was. Null in place of a rule's settings drops them."""

    rules: dict[Name, RuleSettings | None] = Field(default_factory=dict)  # type: ignore[assignment]

    def given(self) -> dict[str, Any]:
        """As they were checked, since settings are stored just as they are given."""
        return self.model_dump(exclude_unset=True)


class ConsentChange(settings.RevokeConsent, _Body):
    pass


class ConsentGrant(settings.GrantConsent, _Body):
    pass


class SweepRequest(erasures.Sweep, _Body):
    pass


class ForgetRequest(erasures.Forget, _Body):
    """Give one of `id`, `session`, `actor` and `about`."""


class EraseRequest(erasures.Erase, _Body):
    pass


class ReflectRequest(proposals.Reflect, _Body):
    pass


class ExtractRequest(proposals.Extract, _Body):
    pass


class WithdrawRequest(proposals.Withdraw, _Body):
    pass


class VerifyRequest(_Body):
    anchor: Name | None = None


class FeedRequest(_Body):
    cursor: dict[str, Count] | None = None
    """The last page's `cursor`. Leave it out to start from the beginning."""
    spaces: list[Name] | None = Field(default=None, max_length=BATCH)
    """By default, all that the token may read."""
    limit: int = Field(default=DEFAULT_PAGE, ge=1, le=PAGE)
