"""How did a memory's confidence and stage move, and what moved them?"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from mnemolog.domain.events import PatternName
from mnemolog.domain.ids import event_of
from mnemolog.domain.memory.confidence import (
    Evidence,
    Stage,
    Weighing,
    ageing_points,
    in_window,
    weigh,
    why_it_moved,
)
from mnemolog.domain.results.memories import Point
from mnemolog.domain.work.items import Item
from mnemolog.domain.work.rule import Rule
from mnemolog.projections.queries import evidence
from mnemolog.projections.queries.link_listing import reach_of_links
from mnemolog.projections.queries.patterns import evaluate
from mnemolog.projections.state.cut import Cut
from mnemolog.projections.state.items import ItemKey, Items
from mnemolog.projections.state.view import View


class _Version(NamedTuple):
    """One item before and after a change. It is `None` where it does not matter."""

    at: datetime
    position: int
    number: int
    before: Item | None
    after: Item | None


class ItemVersions:
    """Works each version of each item out once, and then moves between moments by their changes.

    It keeps its place, so it is for one reader.
    """

    def __init__(
        self, items: Items, keys: Sequence[ItemKey], known: int, matters: Callable[[Item], bool]
    ) -> None:
        self._versions: list[_Version] = []
        for number, key in enumerate(keys):
            before = None
            for at, position in sorted((each.at, each.position) for each in items.changes[key]):
                item = items.get(key, Cut(known, at, position))
                after = item if item and matters(item) else None
                if after != before:
                    self._versions.append(_Version(at, position, number, before, after))
                before = after
        self._versions.sort(key=lambda each: (each.at, each.position))
        self.moments = [(each.at, each.position) for each in self._versions]
        """When an item that matters began to, changed or ceased to."""
        self._applied = 0
        self._standing: dict[int, Item] = {}

    def every_version(self) -> list[Item]:
        return [each.after for each in self._versions if each.after]

    def most_at_once(self) -> int:
        count = most = 0
        for each in self._versions:
            count += (each.after is not None) - (each.before is not None)
            most = max(most, count)
        return most

    def at(self, cut: Cut) -> list[Item]:
        """In the order of their keys."""
        wanted = bisect_right(self.moments, (cut.now, cut.tie))
        for each in self._versions[self._applied : wanted]:
            self._put(each.number, each.after)
        for each in reversed(self._versions[wanted : self._applied]):
            self._put(each.number, each.before)
        self._applied = wanted
        return [self._standing[number] for number in sorted(self._standing)]

    def _put(self, number: int, item: Item | None) -> None:
        if item is None:
            del self._standing[number]
        else:
            self._standing[number] = item


_TIME_ALONE = 0
_WORK_LIMIT = 400_000
"""Moments times records or items. Past it, moments are sampled and stage changes bisected."""
_FEWEST_SAMPLES = 8
_DAYS_SAMPLED = 3660
_HAPPENINGS = {
    "remembered": "Record {} was stated",
    "observed": "Record {} was observed",
    "corrected": "Correction {} was made",
    "retracted": "Retraction {} was made",
    "signalled": "Signal {} was given",
    "feedback_given": "Feedback {} was given on a recall of it",
    "linked": "Link {} was made",
    "insight_proposed": "Insight {} was formed",
}

_Moment = tuple[datetime, int]


def of_records(view: View, memory: str) -> list[Point]:
    records = [record for record in view.own_records(memory) if not view.expired(record)]
    if not records:
        return []
    linked, links = reach_of_links(view, memory)
    slots = {claim.slot for record in [*records, *linked] for claim in view.claims(record)}
    involved = {record.position: record for record in [*records, *linked]}
    for slot in slots & view.all_claims.contested:
        for rival in view.all_claims.by_slot[slot]:
            involved[rival.record] = view.record(rival.record)
    if proposal := view.proposals.get(records[0].position):
        involved.update((leaf, view.record(leaf)) for leaf in proposal.leaves)
    moments = {(record.at, position) for position, record in involved.items()}
    moments |= _amended(view, set(involved)) | _signalled(view, memory)
    moments |= {(link.at, link.position) for link in links}
    moments |= _amended(view, {at for link in links for at in (link.position, link.record)})
    for wording in {record.memory for record in linked}:
        moments |= _signalled(view, wording)
    for record in involved.values():
        moments |= {(fact.until, _TIME_ALONE) for fact in record.facts if fact.until}
        for claim in view.claims(record):
            moments |= {(end.at, end.by) for end in view.all_claims.endings.get(claim.lineage, ())}

    def at(moved: View) -> Evidence | None:
        group = evidence.group(moved, memory)
        kept = [record for record in group.records if not view.expired(record)] if group else []
        if not (group and kept):
            return None
        return evidence.of_group(moved, evidence.Group(kept, group.shown, group.text))

    rule = evidence.Group(records, records[0], "").rule
    return _walk(view, rule, moments, 10 * len(moments), at)


def of_pattern(view: View, memory: str, name: PatternName) -> list[Point]:
    rule = view.rules[name.rule]
    items, zone, keys = view.all_items, view.policy.tzinfo, []
    for key in view.item_changes:
        if key in view.expired_items:
            continue
        if name.team in items.values(key, "team") or any(items.values(key, "parent")):
            keys.append(key)
    versions = ItemVersions(items, keys, view.cut.known, lambda item: rule.concerns(item, zone))
    moments = {*versions.moments, *_signalled(view, memory)}
    moments |= {(at, _TIME_ALONE) for at in _turns(view, rule, versions)}
    dismissals = view.amendments.dismissals.get(memory, ())
    moments |= {(each.at, each.position) for each in dismissals}
    moments |= _amended(view, {each.position for each in dismissals})
    for each in view.outcomes.by_memory.get(memory, ()):
        if each.outcome == "corrected":
            moments.add((view.recorded(each.position), each.position))

    def at(moved: View) -> Evidence | None:
        found = evaluate(moved, versions.at(moved.cut), [rule]).get(memory)
        pattern = evidence.still_counted(moved, memory, found.pattern) if found else None
        return evidence.of_pattern(moved, memory, pattern) if pattern else None

    size = versions.most_at_once() + len(view.signals.by_memory.get(memory, ()))
    return _walk(view, rule.name, moments, size, at)


def _turns(view: View, rule: Rule, versions: ItemVersions) -> Iterator[datetime]:
    """When time alone can change what a rule finds. If it cannot say, that is once a day."""
    settings, zone = view.policy.settings(rule.name), view.policy.tzinfo
    for item in versions.every_version():
        points = rule.turning_points(item, settings, zone)
        if points is None:
            first = versions.moments[0][0]
            days = (view.now - first).days
            for day in range(max(0, days - _DAYS_SAMPLED), days + 1):
                yield first + timedelta(days=day)
            yield view.now
            return
        yield from points


def _signalled(view: View, memory: str) -> set[_Moment]:
    signals = view.signals.by_memory.get(memory, ())
    given = {(each.at, each.position) for each in signals}
    return given | _amended(view, {each.position for each in signals})


def _amended(view: View, positions: set[int]) -> set[_Moment]:
    amendments, moments = view.amendments, set[_Moment]()
    while positions:
        target = positions.pop()
        for each in amendments.corrections.get(target, []) + amendments.retractions.get(target, []):
            moments.add((each.at, each.position))
            positions.add(each.position)
    return moments


def _call(view: View, position: int) -> int:
    record = view.find_record(position)
    return record.call if record and record.call else position


def _end_of_call(view: View, position: int) -> int:
    """Format 1 wrote an event for each twin that a call corrected. Nothing happened between."""
    versions = view.versions.get(_call(view, position), [position])
    return min(event_of(versions[-1]), max(view.cut.known, event_of(position)))


def _steps(view: View, found: set[_Moment]) -> tuple[list[_Moment], list[Cut]]:
    """The moments that have come, in order, and the cut at each.

    What a fast clock dated after `now` has happened all the same. It makes one last step, at `now`.
    """
    whole_calls = {(at, _end_of_call(view, position)) for at, position in found}
    come = sorted(each for each in whole_calls if view.cut.sees(each[1], each[0]))
    moments = [each for each in come if each[0] <= view.now]
    cuts = [Cut(view.cut.known, at, position) for at, position in moments]
    if early := max((position for _, position in come[len(moments) :]), default=_TIME_ALONE):
        moments.append((view.now, early))
        cuts.append(view.cut)
    return moments, cuts


def _walk(
    view: View, rule: str, turns: set[_Moment], size: int, gather: Callable[[View], Evidence | None]
) -> list[Point]:
    settings = view.policy.settings(rule)
    moments, cuts = _steps(view, turns)
    seen: dict[int, Evidence | None] = {}

    def weighing(index: int, at: datetime | None = None) -> Weighing | None:
        moment = cuts[index].now
        if index not in seen:
            seen[index] = gather(view.looking_back(cuts[index]))
        if (found := seen[index]) is None:
            return None
        counted = in_window(found, settings, at or moment)
        return Weighing(counted, weigh(found, settings, at or moment))

    _sample(len(moments), size, lambda index: _stage(weighing(index)))
    points: list[Point] = []
    before = None
    for index in sorted(seen):
        moment, position = moments[index]
        end = moments[index + 1][0] if index + 1 < len(moments) else view.now
        found = seen[index]
        ageing = sorted(set(ageing_points(found, settings))) if found else []
        for at in [None, *(at for at in ageing if moment < at <= end)]:
            cause = None if at or position == _TIME_ALONE else _call(view, position)
            after = weighing(index, at)
            point = _point(view, at or moment, cause, before, after)
            last = (points[-1].confidence, points[-1].stage) if points else (0, None)
            if (point.confidence, point.stage) != last:
                points.append(point)
            before = after
    return points


def _stage(weighing: Weighing | None) -> Stage | None:
    return weighing.standing.stage if weighing else None


def _point(
    view: View, at: datetime, cause: int | None, before: Weighing | None, after: Weighing | None
) -> Point:
    why = None
    if _stage(before) != _stage(after):
        why = why_it_moved(_what_happened(view, cause), before, after)
    confidence = after.standing.confidence if after else 0
    return Point(at=at, position=cause, confidence=confidence, stage=_stage(after), why=why)


def _what_happened(view: View, position: int | None) -> str:
    if position is None:
        return "Time passed"
    if change := view.all_items.rows.get(position):
        tracked = f"{change.kind.capitalize()} {change.id} was tracked"
        return f"{tracked} as {change.fields['status']}" if "status" in change.fields else tracked
    return _HAPPENINGS.get(view.topic(position), "Event {} came").format(view.id(position))


def _sample(count: int, size: int, stage: Callable[[int], object]) -> None:
    """Looks at every moment if that is affordable, and always at both sides of a stage change."""
    stride = max(1, min(count * size // _WORK_LIMIT, count // _FEWEST_SAMPLES))
    waiting = [(low, min(low + stride, count - 1)) for low in range(0, count, stride)]
    while waiting:
        low, high = waiting.pop()
        if stage(low) != stage(high) and high - low > 1:
            middle = (low + high) // 2
            waiting += [(low, middle), (middle, high)]
