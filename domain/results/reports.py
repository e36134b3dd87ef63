"""What an audit, a health check and an import report."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal


@dataclass(frozen=True, slots=True, kw_only=True)
class Problem:
    """One thing that an audit found wrong.

    Attributes:
        message: What is wrong.
        position: The number of the event at fault, if it is one event.
    """

    message: str
    position: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Audit:
    """The result of verifying one space.

    Attributes:
        ok: Whether nothing was found wrong.
        head: Names the last event and its hash. Keep it outside the database and pass it as
            `anchor` later, to catch a log that was cut short or rewritten.
        events: How many events the log has.
        digest: The hash of the rebuilt state, as `SpaceView.digest` gives it. It is None if there
            could be no rebuild, and in what `MemoryStore.last_audit` gives.
        problems: What was found wrong.
        checked: When the audit was made.
    """

    ok: bool
    head: str
    events: int
    digest: str | None
    problems: tuple[Problem, ...]
    checked: datetime

    @property
    def position(self) -> int | None:
        """The number of the first event that a problem names, or None if none does."""
        return next((each.position for each in self.problems if each.position is not None), None)


@dataclass(frozen=True, slots=True, kw_only=True)
class Monitor:
    """One check of a space's health.

    Attributes:
        name: What it watches, such as `cache_lag` or `clocks`.
        value: The number that it measured.
        verdict: `ok` or `warn`.
        detail: What it found, in words.
        remedy: What to do if it warns.
    """

    name: str
    value: float
    verdict: Literal["ok", "warn"]
    detail: str
    remedy: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Health:
    """The state of a space's monitors. `health["cache_lag"]` gives one by its name.

    Attributes:
        ok: Whether no monitor warns.
        monitors: All of them.
        tiers: How many records are in each of `essence`, `working` and `archive`.
    """

    ok: bool
    monitors: tuple[Monitor, ...]
    tiers: dict[str, int]

    def __getitem__(self, name: str) -> Monitor:
        return {monitor.name: monitor for monitor in self.monitors}[name]


@dataclass
class ImportCounts:
    """What an import did with the rows of one space. For a restored export, they are its events.

    Attributes:
        added: The rows that were new.
        changed: The items that were already stored, with other values.
        already_there: The rows that were already stored as they are.
        retracted: With `sync`, the records whose rows are gone from the file.
        events: How many events this added to the log.
        consent_granted: Whether the import granted consent to recall across sessions.
    """

    added: int = 0
    changed: int = 0
    already_there: int = 0
    retracted: int = 0
    events: int = 0
    consent_granted: bool = False


@dataclass
class ImportRemark:
    """One reason for leaving rows out, or one notice.

    Attributes:
        message: The reason or the notice.
        count: How often it came up.
        places: The first few places where it did, such as "notes.csv, line 12".
    """

    message: str
    count: int = 0
    places: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportReport:
    """The result of `MemoryStore.import_files`.

    Attributes:
        added, changed, already_there, retracted, events: The sums of the counts in `spaces`.
        dry_run: Whether this is only what would happen, and nothing was written.
        formats: The format of each path that was given. A folder or zip can have several, with
            commas between them.
        spaces: The counts of each space, by its name.
        skipped: The reasons for which rows were left out.
        notices: Anything else that you should know about how the files were read.
        without_vectors: How many records are found by words alone, because the embedder failed.
        undated: How many added records had no date, and so bear the time of the import.
    """

    added: int
    changed: int
    already_there: int
    retracted: int
    events: int
    dry_run: bool
    formats: dict[str, str]
    spaces: dict[str, ImportCounts]
    skipped: tuple[ImportRemark, ...]
    notices: tuple[ImportRemark, ...]
    without_vectors: int
    undated: int
