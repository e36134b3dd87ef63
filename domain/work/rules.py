"""The built-in rules, which find patterns in live work."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta, tzinfo

from mnemolog.domain.language.words import match_key
from mnemolog.domain.lazy import regex
from mnemolog.domain.policy import RuleSettings
from mnemolog.domain.work.items import Item, Kind, falls_due, overdue_from
from mnemolog.domain.work.rule import Pattern, Rule, Work, counted, occurrence

_Week = tuple[int, int]


class _BuiltInRule(Rule):
    """Passing time changes nothing that it finds, unless it names the instants."""

    def turning_points(
        self, item: Item, settings: RuleSettings, zone: tzinfo
    ) -> Iterable[datetime]:
        return ()


class _WeeklyRule(_BuiltInRule):
    """Counts tasks by the ISO week in which they fell due."""

    headline: str
    fate: str
    ongoing: bool

    @abstractmethod
    def dated(self, task: Item, due: date, work: Work) -> datetime | None:
        """The date that this task gives its week, if it counts."""

    def find(self, work: Work) -> Iterator[Pattern]:
        enough = work.settings.min_tasks
        weeks, stretches, items = [], [], []
        for _, dated in sorted(self._weeks(work).items()):
            if len(dated) >= enough:
                at, tasks = max(at for at, _ in dated), [task for _, task in dated]
                weeks.append(occurrence(at, tasks, ongoing=self.ongoing))
                start = min(falls_due(task.due, work.zone) for task in tasks if task.due)
                stretches.append((start, work.now if self.ongoing else at))
                items += tasks
        if not weeks:
            return
        resolved = {}
        for incident in work.of("incident"):
            # It belongs to the pattern only if it was open while some of these tasks were overdue.
            opened, closed = incident.created, incident.finished
            if closed and any(closed >= start and opened <= end for start, end in stretches):
                resolved[incident.id] = closed
                items.append(incident)
        yield Pattern(
            f"{work.team_name} {self.headline}: in {counted(len(weeks), 'week')}, "
            f"{enough} or more tasks fell due that {self.fate}.",
            weeks,
            list(resolved.values()),
            signal_ids=list(resolved),
            items=items,
        )

    def nearest(self, work: Work) -> str | None:
        sizes = [(len(tasks), week) for week, tasks in self._weeks(work).items()]
        if not sizes:
            return None
        size, (year, week) = max(sizes)
        return (
            f"{work.team_name}: week {year}-W{week:02} has {size} of the "
            f"{work.settings.min_tasks} tasks needed that {self.fate}."
        )

    def _weeks(self, work: Work) -> dict[_Week, list[tuple[datetime, Item]]]:
        weeks = defaultdict(list)
        for task in work.of("task"):
            if (due := task.due) and (at := self.dated(task, due, work)):
                local = due.astimezone(work.zone) if isinstance(due, datetime) else due
                weeks[local.isocalendar()[:2]].append((at, task))
        return weeks


class Overload(_WeeklyRule):
    name = "overload"
    headline = "has an overload of overdue tasks"
    fate = "are still unfinished"
    ongoing = True

    def dated(self, task: Item, due: date, work: Work) -> datetime | None:
        if task.unfinished and overdue_from(due, work.zone) <= work.now:
            return falls_due(due, work.zone)
        return None

    def concerns(self, item: Item, zone: tzinfo) -> bool:
        return item.kind == "incident" or (item.due is not None and item.unfinished)

    def turning_points(
        self, item: Item, settings: RuleSettings, zone: tzinfo
    ) -> Iterable[datetime]:
        if item.kind == "task" and item.due and item.unfinished:
            return (overdue_from(item.due, zone),)
        return ()


class LateDelivery(_WeeklyRule):
    name = "late_delivery"
    headline = "has a pattern of late delivery"
    fate = "were finished late"
    ongoing = False

    def dated(self, task: Item, due: date, work: Work) -> datetime | None:
        return task.finished if _was_late(task, work.zone) else None

    def concerns(self, item: Item, zone: tzinfo) -> bool:
        return item.kind == "incident" or _was_late(item, zone)


def _was_late(task: Item, zone: tzinfo) -> bool:
    return bool(task.due and task.finished and task.finished >= overdue_from(task.due, zone))


_MOST_NAMED, _TITLE_CHARACTERS = 5, 80


class _StallRule(Rule):
    """Finds decisions or plans that wait too long."""

    kind: Kind
    headline: str
    fate: str

    @abstractmethod
    def moved(self, item: Item, work: Work) -> datetime | None:
        """When the wait ended, if it has."""

    def find(self, work: Work) -> Iterator[Pattern]:
        patience = timedelta(days=work.settings.after_days)
        waits = self._waits(work)
        waiting = [
            item for item, moved in waits if not moved and work.now > item.created + patience
        ]
        if not waiting:
            return
        waiting.sort(key=lambda item: item.created)
        signals, items = {}, list(waiting)
        for item, moved in waits:
            # It stalled too, and got moving while one of these was waiting.
            if moved and moved > item.created + patience and moved >= waiting[0].created:
                signals[item.id] = moved
                items += [item, *self.under(item, work)]
        yield Pattern(
            f"{work.team_name} {self.headline}: {counted(len(waiting), self.kind)} "
            f"{self.fate} after {counted(patience.days, 'day')}: {_named(waiting)}.",
            [
                occurrence(each.created + patience, [each], ongoing=each.unfinished)
                for each in waiting
            ],
            list(signals.values()),
            signal_ids=list(signals),
            items=items,
        )

    def under(self, item: Item, work: Work) -> list[Item]:
        """The items that tell whether it has moved."""
        return []

    def nearest(self, work: Work) -> str | None:
        waiting = [item.created for item, moved in self._waits(work) if moved is None]
        if not waiting:
            return None
        return (
            f"{work.team_name}: the oldest {self.kind} has waited "
            f"{(work.now - min(waiting)).days} of the {work.settings.after_days} days needed."
        )

    def turning_points(
        self, item: Item, settings: RuleSettings, zone: tzinfo
    ) -> Iterable[datetime]:
        if item.kind != self.kind:
            return ()
        return (item.created + timedelta(days=settings.after_days) + timedelta.resolution,)

    def _waits(self, work: Work) -> list[tuple[Item, datetime | None]]:
        items = work.of(self.kind)
        return [(item, self.moved(item, work)) for item in items if item.status != "cancelled"]


class StalledDecision(_StallRule):
    name = "stalled_decision"
    kind = "decision"
    headline = "has stalled decisions"
    fate = "still unfinished"

    def moved(self, item: Item, work: Work) -> datetime | None:
        return item.finished

    def concerns(self, item: Item, zone: tzinfo) -> bool:
        return item.kind == self.kind


class UnexecutedPlan(_StallRule):
    name = "unexecuted_plan"
    kind = "plan"
    headline = "has unexecuted plans"
    fate = "with no task started"

    def moved(self, item: Item, work: Work) -> datetime | None:
        starts = []
        for child in self.under(item, work):
            if child.kind == "task" and child.status in ("started", "done") and child.started:
                starts.append(max(child.started, child.attached or child.started))
        return min(starts, default=None)

    def under(self, item: Item, work: Work) -> list[Item]:
        found, seen, parents = [], {item.id}, [item.id]
        while parents:
            for child in work.children.get(parents.pop(), ()):
                found.append(child)
                if child.id not in seen:
                    seen.add(child.id)
                    parents.append(child.id)
        return found


def _named(items: list[Item]) -> str:
    names = []
    for item in items[:_MOST_NAMED]:
        title = item.title or ""
        if len(title) > _TITLE_CHARACTERS:
            title = title[:_TITLE_CHARACTERS] + "…"
        names.append(f'{item.id} "{title}"' if title else item.id)
    more = len(items) - len(names)
    return ", ".join(names) + (f" and {more} more" if more else "")


_AMOUNT_OR_NUMBER = regex(r"([$€£¥] ?\d[\d.,]*|\d[\d.,]* ?[%$€£¥])|\d+")


def without_numbers(title: str) -> str:
    """An order's number or a date does not make another action. A sum or a percentage does."""
    return _AMOUNT_OR_NUMBER.sub(lambda found: found[1] or "#", title)


class RepeatedAction(_BuiltInRule):
    """Carrying it out is a signal, but only if that is what usually came of preparing it."""

    name = "repeated_action"

    def find(self, work: Work) -> Iterator[Pattern]:
        by_title = defaultdict(list)
        for action in work.of("action"):
            if action.title:
                by_title[without_numbers(match_key(action.title))].append(action)
        for key, actions in by_title.items():
            prepared = [each for each in actions if each.status != "cancelled"]
            if len(prepared) < 2:
                continue
            title = prepared[0].title or ""
            if any(match_key(each.title or "") != match_key(title) for each in prepared):
                title = without_numbers(title)
            done = {each.id: each.finished for each in actions if each.finished}
            signals = done if 2 * len(done) > len(actions) else {}
            yield Pattern(
                f'{work.team_name} prepared the action "{title}" {len(actions)} times, '
                f"and carried it out {counted(len(done), 'time')}.",
                [occurrence(each.created, [each], ongoing=each.unfinished) for each in prepared],
                list(signals.values()),
                key,
                list(signals),
                actions,
            )

    def concerns(self, item: Item, zone: tzinfo) -> bool:
        return item.kind == "action"


class RecurringIncidents(_BuiltInRule):
    """Incidents that are opened week after week. Each one that is resolved is a signal."""

    name = "recurring_incidents"

    def find(self, work: Work) -> Iterator[Pattern]:
        weeks = self._weeks(work)
        if len(weeks) < work.settings.min_weeks:
            return
        occurrences, resolved = [], {}
        for incidents in weeks:
            latest = max(incident.created for incident in incidents)
            occurrences.append(occurrence(latest, incidents, ongoing=False))
            resolved.update({each.id: each.finished for each in incidents if each.finished})
        total = sum(map(len, weeks))
        yield Pattern(
            f"{work.team_name} has recurring incidents: {counted(total, 'incident')} opened "
            f"in {counted(len(weeks), 'week')}, {len(resolved)} of them resolved.",
            occurrences,
            list(resolved.values()),
            signal_ids=list(resolved),
            items=[incident for incidents in weeks for incident in incidents],
        )

    def nearest(self, work: Work) -> str | None:
        if not (weeks := self._weeks(work)):
            return None
        return (
            f"{work.team_name}: incidents were opened in {len(weeks)} of the "
            f"{work.settings.min_weeks} weeks needed."
        )

    def concerns(self, item: Item, zone: tzinfo) -> bool:
        return item.kind == "incident"

    def _weeks(self, work: Work) -> list[list[Item]]:
        """The incidents of each ISO week that had enough, the earliest week first."""
        by_week = defaultdict(list)
        for incident in work.of("incident"):
            if incident.status != "cancelled":
                by_week[incident.created.astimezone(work.zone).isocalendar()[:2]].append(incident)
        weeks = [by_week[week] for week in sorted(by_week)]
        return [incidents for incidents in weeks if len(incidents) >= work.settings.min_incidents]


class ReopenedWork(_BuiltInRule):
    """Work that was done and then opened again. Finishing it once more is a signal."""

    name = "reopened_work"

    def find(self, work: Work) -> Iterator[Pattern]:
        items = [item for item in work.items if item.reopened]
        occurrences = []
        for item in items:
            for at in item.reopened:
                still_open = item.unfinished and at == item.reopened[-1]
                occurrences.append(occurrence(at, [item], ongoing=still_open))
        if len(occurrences) < work.settings.min_reopenings:
            return
        finished = {item.id: item.finished for item in items if item.finished}
        yield Pattern(
            f"{work.team_name} reopens finished work: {counted(len(items), 'item')} went back "
            f"from done, {counted(len(occurrences), 'time')} in all.",
            sorted(occurrences, key=lambda each: each.at),
            list(finished.values()),
            signal_ids=list(finished),
            items=items,
        )

    def nearest(self, work: Work) -> str | None:
        times = sum(len(item.reopened) for item in work.items)
        if not times:
            return None
        return (
            f"{work.team_name}: work was reopened {times} of the "
            f"{work.settings.min_reopenings} times needed."
        )

    def concerns(self, item: Item, zone: tzinfo) -> bool:
        return bool(item.reopened)


BUILT_IN: dict[str, Rule] = {
    rule.name: rule
    for rule in (
        Overload(),
        LateDelivery(),
        StalledDecision(),
        UnexecutedPlan(),
        RepeatedAction(),
        RecurringIncidents(),
        ReopenedWork(),
    )
}
