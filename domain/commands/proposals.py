"""`extract` and `reflect`, which propose facts, links and insights, and `withdraw`."""

from typing import Protocol

from mnemolog.domain.commands.base import Command, Request
from mnemolog.domain.errors import NotFound
from mnemolog.domain.events import Reflected, Retracted
from mnemolog.domain.fields import Count, Name, Text


class Extract(Request):
    """Have a model propose facts, endings and links for the records that it has not read."""

    limit: Count | None = None
    max_calls: Count | None = None
    max_tokens: Count | None = None
    again: bool = False


class Withdraw(Command[Retracted]):
    """Take back every fact, link and insight that one model proposed."""

    event = Retracted

    model: Name
    actor: Name
    reason: Text | None = None

    def arguments(self) -> tuple[object, ...]:
        return ("withdraw", self.model)


class Models(Protocol):
    """What language models have proposed in a space."""

    def models(self) -> list[str]: ...

    def proposals_of(self, model: str) -> list[int]:
        """The positions of its proposals and its answers, less those that are retracted."""


def decide_withdrawal(command: Withdraw, space: Models) -> list[Retracted]:
    """One retraction, so that retracting that brings everything back."""
    targets = space.proposals_of(command.model)
    if not targets:
        known = ", ".join(map(repr, space.models())) or "none"
        raise NotFound(
            f"The model {command.model!r} has nothing left to withdraw in this space. "
            f"The models that have read it: {known}."
        )
    return [command.draft().model_copy(update={"targets": tuple(targets)})]


class Reflect(Command[Reflected]):
    """Form insights from related trusted records."""

    event = Reflected
