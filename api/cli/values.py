"""The arguments that several commands take, and the reading of values that people type."""

import getpass
import json
from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated, Any

import typer

from mnemolog.api.cli.options import option
from mnemolog.api.json_objects import read_json_object
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.fields import to_duration
from mnemolog.domain.sources import Source

MemoryId = Annotated[str, typer.Argument(metavar="ID", help="A memory's or a record's id.")]
At = Annotated[str | None, option("--at", metavar="TIME", help="When it happened. Default: now.")]
Ref = Annotated[
    str | None, option("--ref", help="Your id for this write, to send it again safely.")
]
Actor = Annotated[str | None, option("--actor", help="Who said or did it.")]
Signer = Annotated[str | None, option("--actor", help="Who does this. Default: your login name.")]
Session = Annotated[str | None, option("--session", help="The conversation's id.")]
Context = Annotated[str | None, option("--context", help="The project, place or topic.")]
Reason = Annotated[str | None, option("--reason", help="Why, for the history.")]
FromSource = Annotated[Source, option("--source", help="Where it came from.")]
DryRun = Annotated[bool, option("--dry-run", help="Report, and change nothing.")]
Limit = Annotated[int | None, option("--limit", min=0, help="At most this many.")]
Offset = Annotated[int, option("--offset", min=0, help="Pass over this many first.")]


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "cli"


def duration(flag: str, given: str | None) -> timedelta | None:
    try:
        return None if given is None else to_duration(given)
    except ValueError as error:
        raise InvalidInput(f"{flag}: {given!r:.60} {error}") from None


def interval(flag: str, given: str | None) -> timedelta | None:
    """A duration after which nothing is erased, so that `m` can safely stand for minutes."""
    return duration(flag, f"{given}in" if given and given.endswith("m") else given)


def pairs(flag: str, given: Sequence[str] | None) -> dict[str, str]:
    found = {}
    for each in given or ():
        name, equals, value = each.partition("=")
        if not (name.strip() and equals):
            raise InvalidInput(f"{flag}: {each!r:.60} is not NAME=VALUE")
        found[name.strip()] = value.strip()
    return found


def json_object(flag: str, given: str | None) -> dict[str, Any] | None:
    if given is None:
        return None
    return read_json_object(flag, given)


def json_or_text(given: str) -> Any:
    try:
        return json.loads(given)
    except (ValueError, RecursionError):
        return given
