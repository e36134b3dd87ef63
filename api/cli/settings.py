"""`spaces`, `consent` and `config`."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

import typer

from mnemolog.api.cli import output
from mnemolog.api.cli.options import (
    Json,
    PastOptions,
    Reason,
    Ref,
    Signer,
    SpaceOptions,
    StoreOptions,
    duration,
    json_or_text,
    option,
    pairs,
)
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.policy import Policy
from mnemolog.domain.results.records import Consent


def spaces(target: StoreOptions, as_json: Json = False) -> None:
    """List the spaces, and how many events each holds."""
    with target.open() as store:
        found = [{"name": name, "events": store.space(name).position} for name in store.spaces()]
    columns = {"Space": lambda each: each["name"], "Events": lambda each: each["events"]}
    output.listing(found, columns, "No spaces.", as_json)


def consent(
    target: SpaceOptions,
    past: PastOptions,
    action: Annotated[
        Literal["show", "grant", "revoke"], typer.Argument(metavar="ACTION")
    ] = "show",
    actor: Signer = "",
    reason: Reason = None,
    retention: Annotated[
        str | None, option(metavar="DURATION", help="With grant: records expire after this.")
    ] = None,
    ref: Ref = None,
    as_json: Json = False,
) -> None:
    """Show, grant or revoke the owner's consent to recall across sessions."""
    kept_for = duration("--retention", retention)
    if retention and action != "grant":
        raise InvalidInput("--retention goes with `consent grant`")
    if action != "show":
        _require_present(past)
    with target.writable() if action == "grant" else target.existing() as space:
        if action == "grant":
            space.grant_consent(actor=actor, retention=kept_for, reason=reason, ref=ref)
        elif action == "revoke":
            space.revoke_consent(actor=actor, reason=reason, ref=ref)
        found = past.view(space).consent()
    output.result(found, _described(found), as_json)


def _described(found: Consent) -> str:
    period = str(found.retention).removesuffix(", 0:00:00")
    expiry = f" Records expire after {period}." if found.retention else ""
    if not found.granted:
        scope = "each session recalls only its own records, and those without a session"
        return f"No consent: {scope}.{expiry}"
    return f"Consent was granted by {found.actor} at {output.plain(found.since)}.{expiry}"


def config(
    target: SpaceOptions,
    past: PastOptions,
    settings: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME=VALUE", help="As in rules.overload.min_tasks=2."),
    ] = None,
    actor: Signer = "",
    reason: Reason = None,
    ref: Ref = None,
    as_json: Json = False,
) -> None:
    """Show a space's policy, or change it."""
    if changes := _nested(pairs("config", settings)):
        _require_present(past)
        if unknown := changes.keys() - Policy.model_fields.keys():
            known = ", ".join(Policy.model_fields)
            raise InvalidInput(f"There is no setting {min(unknown)!r}. Use one of {known}.")
    with target.writable() if changes else target.existing() as space:
        if changes:
            policy = space.configure(actor=actor, reason=reason, ref=ref, **changes)
        else:
            policy = past.view(space).policy()
    if as_json:
        output.print_json(policy)
    else:
        output.table(("Setting", "Value"), _flat(output.jsonable(policy)))


def _require_present(past: PastOptions) -> None:
    if past != PastOptions():
        raise InvalidInput("--known and --now are for reading. The past cannot be changed.")


def _nested(given: Mapping[str, str]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for name, value in given.items():
        *path, last = name.split(".")
        level = settings
        for part in path:
            level = level.setdefault(part, {})
            if not isinstance(level, dict):
                raise InvalidInput(f"{name}: {part} was already given a value")
        level[last] = json_or_text(value)
    return settings


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in settings.items():
        if isinstance(value, dict) and value:
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value if isinstance(value, str) else output.json_text(value)
