"""The health monitors. Each has a value, a verdict and a remedy."""

from collections.abc import Sequence
from typing import NamedTuple

from mnemolog.domain.fields import future_notice, is_future
from mnemolog.domain.results.reports import Health, Monitor
from mnemolog.projections.queries.census import STALLED_FROM, Census, take_census
from mnemolog.projections.queries.patterns import missing_rules
from mnemolog.projections.state.ledger import micros
from mnemolog.projections.state.view import View

WORKING_LIMIT = 1000
ESSENCE_SHARE = (0.15, 0.45)
"""About 30% is expected of ordinary talk."""
ENOUGH_TO_JUDGE = 50
FEWEST_UNCERTAINTIES = 5
BYTES_LIMIT = 1024**3
"""Where the policy has no `max_bytes`."""


class Upkeep(NamedTuple):
    """What only the store knows."""

    unembedded: int = 0
    embedder_error: str | None = None
    scrub_pending: bool = False
    damaged: Sequence[int] = ()
    """The positions of the events that fail their hashes."""


def health(view: View, upkeep: Upkeep) -> Health:
    census = take_census(view)
    monitors = (
        _working(census.working),
        _essence(census.tiers),
        _uncertainties(census),
        _stalled(census.stalled),
        _bytes(view),
        *_upkeep(upkeep),
        _model(view),
        _rules(view),
        _clocks(view),
        _future_dates(view),
    )
    ok = all(monitor.verdict == "ok" for monitor in monitors)
    return Health(ok=ok, monitors=monitors, tiers=census.tiers)


def _monitor(name: str, value: float, warn: object, detail: str, remedy: str) -> Monitor:
    return Monitor(
        name=name, value=value, verdict="warn" if warn else "ok", detail=detail, remedy=remedy
    )


def _working(count: int) -> Monitor:
    detail = f"the working tier holds {count:,} of the memories; up to {WORKING_LIMIT:,} is usual"
    remedy = "Lower working_turns or decay_days."
    return _monitor("working_size", count, count > WORKING_LIMIT, detail, remedy)


def _essence(tiers: dict[str, int]) -> Monitor:
    total = sum(tiers.values())
    share = round(tiers["essence"] / total, 3) if total else 0.0
    odd = total >= ENOUGH_TO_JUDGE and not ESSENCE_SHARE[0] <= share <= ESSENCE_SHARE[1]
    detail = f"{share:.0%} of {total} records are essence; ordinary talk gives about 30%"
    remedy = "Check that each record has its true source. Curated notes are rightly above 30%."
    return _monitor("essence_share", share, odd, detail, remedy)


def _uncertainties(census: Census) -> Monitor:
    count = len(census.uncertainties)
    flat = census.memories >= ENOUGH_TO_JUDGE and count < FEWEST_UNCERTAINTIES
    detail = f"{census.memories} memories have {count} distinct uncertainty values"
    remedy = "Store what was said, with its source, and not text from one template."
    return _monitor("distinct_uncertainties", count, flat, detail, remedy)


def _stalled(count: int) -> Monitor:
    detail = f"{count} current memories have {STALLED_FROM} occurrences and are not reusable"
    remedy = "Give records a context, and send signal() or confirmed feedback when a memory helps."
    return _monitor("stalled_promotion", count, count, detail, remedy)


def _bytes(view: View) -> Monitor:
    total = view.totals().size
    limit = BYTES_LIMIT if view.policy.max_bytes is None else view.policy.max_bytes
    detail = f"records hold {total:,} bytes of text and metadata, against {limit:,}"
    remedy = "Set max_bytes and run `mnemolog sweep`."
    return _monitor("bytes", total, total > limit, detail, remedy)


def _upkeep(upkeep: Upkeep) -> tuple[Monitor, ...]:
    lag, error, pending, damaged = upkeep
    repair = "Run `mnemolog health --repair`."
    scrubbing = (
        "erased text may still be in the database's files" if pending else "nothing is pending"
    )
    damage = "every event matches its hashes"
    if damaged:
        damage = f"{len(damaged)} event(s) are damaged; the first is at position {damaged[0]}"
    return (
        _monitor(
            "damage", len(damaged), damaged, damage, "Run `mnemolog audit`, which lists them."
        ),
        _monitor("cache_lag", lag, lag, f"{lag} records have no stored vector", repair),
        _monitor(
            "embedder",
            bool(error),
            error,
            error or "no failure is outstanding",
            "Mend the embedder, then run `mnemolog health --repair`. Words still find everything.",
        ),
        _monitor(
            "scrubbing",
            pending,
            pending,
            scrubbing,
            "Close long reads. Run `mnemolog sweep`, or on PostgreSQL `mnemolog vacuum`.",
        ),
    )


def _model(view: View) -> Monitor:
    failures = view.model_runs.failures(view.cut.known)
    detail = f"a language model failed on {len(failures)} records"
    if failures:
        detail += f"; the last error was: {max(failures.values()).error}"
    remedy = "Check the model's endpoint, then run `mnemolog worker --once` to try again."
    return _monitor("model_failures", len(failures), failures, detail, remedy)


def _rules(view: View) -> Monitor:
    missing = missing_rules(view)
    detail = f"not installed: {', '.join(missing)}" if missing else "every named rule is installed"
    remedy = "Pass them in MemoryStore(rules=...)."
    return _monitor("missing_rules", len(missing), missing, detail, remedy)


def _clocks(view: View) -> Monitor:
    ahead = view.times.ahead()
    detail = "no event is dated in the future"
    if ahead:
        recorded = view.recorded(ahead[0]).isoformat(timespec="seconds")
        detail = (
            f"{len(ahead)} event(s) are from the future by this clock; the first is "
            f"{view.id(ahead[0])}, at position {ahead[0]}, recorded {recorded}"
        )
    remedy = "Set right the clock of the host that wrote them, or this one's. Nothing was lost."
    return _monitor("clocks", len(ahead), ahead, detail, remedy)


def _future_dates(view: View) -> Monitor:
    ahead = view.documents["position"][view.documents["at"] > micros(view.now)].tolist()
    dates = [(record.position, record.at) for record in map(view.find_record, ahead) if record]
    dates += [(position, change.at) for position, change in view.all_items.rows.items()]
    waiting = []
    for position, at in dates:
        if is_future(at, view.now) and view.cut.knows(position) and not view.cut.sees(position, at):
            waiting.append(position)
    detail = "no record or item is dated in the future"
    if waiting:
        detail = (
            f"{len(waiting)} record(s) or changes to items, such as {view.id(waiting[0])}: "
            + future_notice(view.policy.tzinfo)
        )
    remedy = "If the dates are wrong, set the space's zone, forget those rows and store them anew."
    return _monitor("future_dates", len(waiting), waiting, detail, remedy)
