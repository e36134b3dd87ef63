"""`configure`, and the owner's consent."""

import logging

from mnemolog.api.application.access import Access
from mnemolog.api.application.unit_of_work import execute, locked
from mnemolog.domain.commands.settings import (
    Configure,
    GrantConsent,
    RevokeConsent,
    decide_settings,
    without_effect,
)
from mnemolog.domain.policy import Policy

_logger = logging.getLogger(__name__)


def configure(access: Access, command: Configure) -> Policy:
    _, is_new, before = execute(access, command, decide_settings, lambda space, _: space.policy)
    for name in without_effect(command) if is_new else ():
        _logger.warning("%s has no effect: only the rules of patterns read it.", name)
    return before.changed(command.settings) if is_new else before.model_copy(deep=True)


def set_consent(access: Access, command: GrantConsent | RevokeConsent) -> None:
    event = command.draft()
    with locked(access) as writing:
        if writing.earlier(event) is None:
            writing.append(event)
