"""Which patterns do the rules find in the items as they stand?"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from mnemolog.domain.events import PatternName
from mnemolog.domain.ids import pattern_id
from mnemolog.domain.items import Item
from mnemolog.domain.policy import RECORD_RULES, Policy
from mnemolog.domain.rules import BUILT_IN, Pattern, Rule, Work
from mnemolog.domain.words import fold
from mnemolog.projections.cut import END_OF_TIME
from mnemolog.projections.items import ItemKey
from mnemolog.projections.view import View


class Found(NamedTuple):
    name: PatternName
    pattern: Pattern


class _Evaluation(NamedTuple):
    revision: int
    policy: Policy
    start: datetime
    end: datetime
    found: dict[str, Found]


def named_rules(policy: Policy) -> list[str]:
    """The built-in rules and those that the policy names, unless they are switched off."""
    names = dict.fromkeys([*BUILT_IN, *sorted(policy.rules)])
    return [name for name in names if name not in RECORD_RULES and policy.settings(name).enabled]


def missing_rules(view: View) -> list[str]:
    return [name for name in named_rules(view.policy) if name not in view.rules]


def active_rules(view: View) -> list[Rule]:
    return [view.rules[name] for name in named_rules(view.policy) if name in view.rules]


def patterns(view: View) -> dict[str, Found]:
    """By memory id. The result is kept until an item, the policy or the calendar changes it."""
    revision = view.state.items.revision(view.cut.known)
    if not revision:
        return {}
    kept: _Evaluation | None = view.state.scratch.get("patterns")
    fresh = kept and kept.revision == revision and kept.policy is view.policy
    if not (kept and fresh and kept.start <= view.now < kept.end):
        items, rules = view.state.items.at(view.cut), active_rules(view)
        end = min(_later_turns(view, items, rules), default=END_OF_TIME)
        kept = _Evaluation(revision, view.policy, view.now, end, evaluate(view, items, rules))
        view.state.scratch["patterns"] = kept
    return kept.found


def evaluate(view: View, items: Sequence[Item], rules: Sequence[Rule]) -> dict[str, Found]:
    found = {}
    for rule, work in _works(view, items, rules):
        for pattern in rule.find(work):
            if pattern.occurrences:
                name = PatternName(rule.name, work.team, pattern.title)
                found[pattern_id(view.state.stream, *name)] = Found(name, pattern)
    return found


def near_misses(view: View) -> list[str]:
    works = _works(view, view.state.items.at(view.cut), active_rules(view))
    nearest = ((rule, rule.nearest(work)) for rule, work in works if not any(rule.find(work)))
    return [f"{rule.name}: {sentence}" for rule, sentence in nearest if sentence]


def possible_names(view: View, keys: Iterable[ItemKey]) -> dict[str, PatternName]:
    """Every pattern that these items could ever have been part of, by memory id."""
    items, places = view.state.items, set[tuple[str | None, str | None]]()
    own_rules = set(view.policy.rules) - {*BUILT_IN, *RECORD_RULES}
    for key in keys:
        given = items.values(key, "title") if own_rules or key[0] == "action" else set()
        titles = {None, *given, *(fold(title) for title in given if title)}
        places.update((team, title) for team in items.values(key, "team") for title in titles)
    names = (PatternName(rule, *place) for rule in {*BUILT_IN, *own_rules} for place in places)
    return {pattern_id(view.state.stream, *name): name for name in names}


def _works(view: View, items: Sequence[Item], rules: Sequence[Rule]) -> Iterator[tuple[Rule, Work]]:
    teams, children = defaultdict(list), defaultdict(list)
    for item in items:
        teams[item.team].append(item)
        if item.parent:
            children[item.parent].append(item)
    under, zone = dict(children), view.policy.tzinfo
    for rule in rules:
        for team, own in teams.items():
            yield rule, Work(team, own, under, view.now, zone, view.policy.settings(rule.name))


def _later_turns(view: View, items: Sequence[Item], rules: Sequence[Rule]) -> Iterator[datetime]:
    now, zone = view.now, view.policy.tzinfo
    for changes in view.state.items.changes.values():
        if changes[-1].at > now:
            yield next(change.at for change in changes if change.at > now)
    for rule in rules:
        settings = view.policy.settings(rule.name)
        for item in items:
            points = rule.turning_points(item, settings, zone)
            if points is None:
                yield now + timedelta.resolution
                return
            if points:
                yield from (point for point in points if point > now)
