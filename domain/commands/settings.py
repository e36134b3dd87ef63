"""`configure`, and the owner's consent."""

from collections.abc import Collection
from typing import Protocol

from mnemolog.domain.commands.base import Authorship, Command, Period
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.events import Configured, ConsentGranted, ConsentRevoked, Event
from mnemolog.domain.fields import JsonObject, Name
from mnemolog.domain.policy import RECORD_RULES, Policy

_ONLY_FOR_PATTERNS = ("enabled", "min_tasks", "after_days", "options")


class Configure(Authorship, Command[Configured]):
    """Change the policy."""

    event = Configured

    settings: JsonObject

    def is_affected_by(self, topic: str) -> bool:
        return topic == Configured.topic


class GrantConsent(Authorship, Command[ConsentGranted]):
    """Allow recall across sessions."""

    event = ConsentGranted

    actor: Name
    retention: Period | None = None


class RevokeConsent(Authorship, Command[ConsentRevoked]):
    """Keep each session to itself again. Nothing is erased."""

    event = ConsentRevoked

    actor: Name


class Settings(Protocol):
    """The policy in force, and the rules that it may name."""

    @property
    def policy(self) -> Policy: ...

    @property
    def rule_names(self) -> Collection[str]: ...


def decide_settings(command: Configure, space: Settings) -> list[Event]:
    before = space.policy
    after = before.changed(command.settings)
    known = [*space.rule_names, *RECORD_RULES]
    if unknown := after.rules.keys() - before.rules.keys() - set(known):
        raise InvalidInput(
            f"rules: no rule is named {min(unknown)!r}. Use one of {', '.join(known)}, "
            "or pass your own in MemoryStore(rules=...)."
        )
    # With a `ref` it is stored even so, or sending it again later could undo a newer change.
    if command.ref is None and after.model_dump() == before.model_dump():
        return []
    return [command.draft(), *command.authored()]


def without_effect(command: Configure) -> list[str]:
    """The settings that only a pattern's rule reads, where they are given for another."""
    found = []
    rules = command.settings.get("rules") or {}
    for rule in RECORD_RULES:
        for name in rules.get(rule) or ():
            if name in _ONLY_FOR_PATTERNS:
                found.append(f"rules.{rule}.{name}")
    return found
