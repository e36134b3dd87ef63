"""The user's choices about how to read a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import get_args

from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.fields import Source
from mnemolog.domain.text.secrets import Masker, MaskFunction
from mnemolog.domain.work.items import Status

TASK_FIELDS = (
    *("id", "title", "kind", "team", "context", "status", "parent"),
    *("assignee", "priority", "description"),
    *("due", "created", "started", "finished", "updated"),
)
NOTE_FIELDS = (
    *("text", "title", "space", "session", "actor", "source", "context"),
    *("at", "ref", "ttl", "pinned", "salience"),
)
COLUMN_FIELDS = tuple(dict.fromkeys(TASK_FIELDS + NOTE_FIELDS))
"""Every field that a `--FIELD-column` option can name."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Whatever is left as None is worked out from the file."""

    format: str | None = None
    encoding: str | None = None
    day_first: bool | None = None
    sheet: str | None = None
    skip_bad_rows: bool = False
    columns: Mapping[str, str] = field(default_factory=dict)
    """A column's header, by the field that it holds. An empty one means that no column does."""
    metadata_columns: Sequence[str] = ()
    """Further columns of a table of notes, to keep as metadata."""
    statuses: Mapping[str, Status] = field(default_factory=dict)
    """What the team's own status names mean."""
    source: Source | None = None
    """The source of records for which the file gives neither a source nor a role."""
    sync: bool = False
    """Retract the records of rows that an earlier import had, and that are gone from the file."""
    as_plan: bool = False
    """Read an outline as a plan with its tasks."""
    mask_secrets: bool | MaskFunction | Masker | None = None
    """By default, only the transcripts of coding agents are masked."""

    def __post_init__(self) -> None:
        if self.encoding:
            _require_codec(self.encoding)
        _require("column field", list(self.columns), COLUMN_FIELDS)
        _require("status", list(self.statuses.values()), get_args(Status))
        _require("source", [self.source], get_args(Source))

    def columns_among(self, fields: Sequence[str]) -> dict[str, str]:
        """The chosen columns, which must all be fields of the table that is being read."""
        _require("column field for this format", list(self.columns), fields)
        return dict(self.columns)


def _require(what: str, given: Sequence[str | None], known: Sequence[str]) -> None:
    for name in given:
        if name is not None and name not in known:
            raise InvalidInput(f"unknown {what} {name!r}; use one of {', '.join(known)}")


def _require_codec(name: str) -> None:
    try:
        "a".encode(name)
    except (LookupError, UnicodeError):
        raise InvalidInput(f"unknown encoding {name!r}; use a name such as cp1252") from None
