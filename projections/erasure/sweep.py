"""What may a sweep erase?"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from mnemolog.domain.policy import Policy
from mnemolog.projections.memories import working_tier
from mnemolog.projections.memories.appraisal import all_weighed, build
from mnemolog.projections.records.projection import size_of
from mnemolog.projections.records.record import StoredRecord
from mnemolog.projections.view import View


class _Lineage(NamedTuple):
    """A record with its corrections, which go together. The weakest sorts first."""

    worth: float
    origin: int
    records: int
    size: int
    faded: bool


def sweepable(view: View) -> set[int]:
    policy, state = view.policy, view.state
    doomed = view.expired_content()
    if policy.max_receipts is not None and _receipts(view) > policy.max_receipts:
        receipts = [
            at
            for at in state.reuse.receipts
            if at <= view.cut.known and not state.ledger.is_erased(at)
        ]
        doomed.update(receipts[: max(0, len(receipts) - policy.max_receipts)])
    if policy.erase_faded or _is_over(policy, *state.records.totals(view.cut.known)):
        kept = [s for s in view.records() if s.position not in doomed and s.kind != "insight"]
        doomed.update(_beyond_the_bounds(view, kept))
    return doomed


def _receipts(view: View) -> int:
    """How many are not erased."""
    return sum(len(recalls) for recalls in view.state.reuse.by_session.values())


def _is_over(policy: Policy, records: int, size: int) -> bool:
    too_many = policy.max_records is not None and records > policy.max_records
    return too_many or (policy.max_bytes is not None and size > policy.max_bytes)


def _beyond_the_bounds(view: View, records: list[StoredRecord]) -> Iterator[int]:
    policy = view.policy
    count, total = len(records), sum(map(size_of, records))
    for lineage in sorted(_lineages(view, records)):
        if _is_over(policy, count, total) or (policy.erase_faded and lineage.faded):
            count, total = count - lineage.records, total - lineage.size
            yield lineage.origin


def _lineages(view: View, records: list[StoredRecord]) -> Iterator[_Lineage]:
    memories = {each.id: build(view, each) for each in all_weighed(view)}
    versions: dict[int, list[StoredRecord]] = {}
    for record in records:
        versions.setdefault(record.origin, []).append(record)
    safety_needs = view.state.profile_parts.safety_needs()
    cited = _under_pinned_insights(view)
    for origin, lineage in versions.items():
        is_pinned = origin in cited or view.state.pins.holds(lineage[0], view.cut.known)
        if not is_pinned and lineage[-1].at <= view.now:
            record = view.successor(lineage[0]) or lineage[0]
            memory = memories.get(view.memory_of(record)) if view.serves(record) else None
            essence = memory is not None and memory.tier == "essence"
            retention = working_tier.record_retention(view, record)
            worth = essence + memory.strength * retention if memory else -1
            faded = not essence and retention < view.policy.fade_below
            if memory and record.position in safety_needs:
                worth, faded = math.inf, False  # It never fades, and a cap takes it last.
            yield _Lineage(worth, origin, len(lineage), sum(map(size_of, lineage)), faded)


def _under_pinned_insights(view: View) -> set[int]:
    """An insight is erased with any of its records, so its pin must keep them too."""
    waiting = []
    for position in view.state.insights.proposals:
        insight = view.state.records[position]
        if view.state.pins.holds(insight, view.cut.known) and view.status(insight) == "live":
            waiting.append(insight)
    origins = set()
    while waiting:
        for record in view.material(waiting.pop()):
            if record.kind == "insight" and record.origin not in origins:
                waiting.append(record)
            origins.add(record.origin)
    return origins
