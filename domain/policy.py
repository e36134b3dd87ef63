"""A space's settings that affect derived values."""

from collections.abc import Mapping
from datetime import UTC, tzinfo
from typing import Annotated, Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, field_validator

from mnemolog.domain import fields
from mnemolog.domain.fields import Count, Frozen, JsonObject, Name, parse

STATED = "stated"
OBSERVED = "observed"
INSIGHT = "insight"
RECORD_RULES = (STATED, OBSERVED, INSIGHT)
"""The `rule` of memories that are made of records. They have settings as any rule does."""

Days = Annotated[int, Field(ge=0, le=fields.DURATION_DAYS)]
Points = Annotated[int, Field(ge=-100, le=100)]
Share = Annotated[float, Field(ge=0, le=1)]


class RuleSettings(Frozen):
    """The settings of one rule, in `Policy.rules`.

    `stated`, `observed` and `insight`, which name the memories that are made of records, read only
    the window and the recency.

    Attributes:
        enabled: Whether the rule looks for patterns.
        window_days: Occurrences and signals that are older than this do not count.
        recency: Pairs of days and points. `(30, 0)` gives 0 points to a memory whose latest
            occurrence is up to 30 days old, unless a pair with fewer days fits.
        recency_older: The points for one that is older than every pair.
        min_tasks: For `overload` and `late_delivery`, how many tasks make a week count.
        after_days: For `stalled_decision` and `unexecuted_plan`, the days until an item has
            stalled.
        min_incidents: For `recurring_incidents`, how many incidents make a week count.
        min_weeks: For `recurring_incidents`, how many such weeks make a pattern.
        min_reopenings: For `reopened_work`, how many reopenings make a pattern.
        options: The settings of a rule of your own, as JSON.
    """

    enabled: bool = True
    window_days: Days = 365
    recency: tuple[tuple[Days, Points], ...] = ((7, 3), (30, 0), (90, -15), (180, -35))
    recency_older: Points = -60
    min_tasks: int = Field(default=3, ge=1, le=1_000_000)
    after_days: Days = 14
    min_incidents: int = Field(default=1, ge=1, le=1_000_000)
    min_weeks: int = Field(default=3, ge=1, le=1_000_000)
    min_reopenings: int = Field(default=2, ge=1, le=1_000_000)
    options: JsonObject = Field(default_factory=dict)

    @field_validator("recency")
    @classmethod
    def _youngest_first(cls, steps: tuple[tuple[int, int], ...]) -> tuple[tuple[int, int], ...]:
        return tuple(sorted(steps))


_DEFAULT_SETTINGS = RuleSettings.model_construct()


class Policy(Frozen):
    """A space's settings. `policy()` gives them, and `configure` changes them.

    Attributes:
        zone: The time zone, such as `Europe/Lisbon`, for times without one, due dates, weeks and
            words like "tomorrow".
        rules: The settings of rules, by name. A rule of your own runs only if it is named here.
        embedder: If set, searching with any other embedder is an error.
        extract_facts: Whether the built-in extractor looks for facts in records.
        use_vectors: Whether searches go by meaning as well as by words.
        collapse: Whether memories that are nearly the same share one hit.
        strength_weight: How much a memory's strength moves its score, from 0 to 1.
        working_turns: How many of a session's last turns are in the working tier and in `compact`.
        decay_days: In this many days without use, a record's retention falls to 37% of what it was.
            Each reuse adds as many days again.
        fade_below: The retention under which a record has faded. It then leaves the working tier,
            and can still be found.
        erase_faded: Whether `sweep` erases faded records.
        max_records: `sweep` erases the weakest records beyond this many. Pinned ones stay.
        max_bytes: The same, for the bytes of text and metadata.
        max_receipts: `sweep` erases the content of the oldest receipts beyond this many.
    """

    zone: Name = "UTC"
    rules: dict[Name, RuleSettings] = Field(default_factory=dict)
    embedder: Name | None = None

    extract_facts: bool = True
    use_vectors: bool = True
    collapse: bool = True
    strength_weight: Share = 0.3

    working_turns: int = Field(default=10, ge=0, le=1000)
    decay_days: float = Field(default=7, gt=0, le=fields.DURATION_DAYS)
    fade_below: Share = 0.1

    erase_faded: bool = False
    max_records: Count | None = None
    max_bytes: Count | None = None
    max_receipts: Count | None = None

    @field_validator("zone")
    @classmethod
    def _known_zone(cls, zone: str) -> str:
        try:
            ZoneInfo(zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f"{zone!r} is not a time zone such as Europe/Lisbon") from None
        return zone

    @property
    def tzinfo(self) -> tzinfo:
        """`zone`, as an object that `datetime` takes."""
        return UTC if self.zone == "UTC" else ZoneInfo(self.zone)

    def settings(self, rule: str) -> RuleSettings:
        """Give a rule's settings, which are the defaults unless `rules` names it.

        Args:
            rule: The rule's name.
        """
        return self.rules.get(rule, _DEFAULT_SETTINGS)

    def changed(self, settings: Mapping[str, Any]) -> "Policy":
        """Give a copy with some settings changed. To change a space's own, use `configure`.

        Args:
            settings: Fields of `Policy`. `rules` is merged setting by setting, and None in place of
                a rule's settings drops them.

        Raises:
            InvalidInput: A setting is unknown, or its value is out of range.
        """
        merged = {**self.model_dump(), **settings}
        if isinstance(given := settings.get("rules"), Mapping):
            rules = self.model_dump()["rules"]
            for name, new in given.items():
                rules[name] = {**rules.get(name, {}), **new} if isinstance(new, Mapping) else new
            merged["rules"] = {name: rule for name, rule in rules.items() if rule is not None}
        return parse(Policy, merged)
