"""Which patterns do the rules find in the items as they stand?"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import product
from typing import NamedTuple

from mnemolog.domain.events import PatternName, WordedPattern
from mnemolog.domain.ids import pattern_id
from mnemolog.domain.language.words import match_key
from mnemolog.domain.people import telling_values
from mnemolog.domain.policy import RECORD_RULES, Policy
from mnemolog.domain.work.items import Item
from mnemolog.domain.work.rule import Pattern, Rule, Work
from mnemolog.domain.work.rules import BUILT_IN, without_numbers
from mnemolog.projections.state.cut import END_OF_TIME
from mnemolog.projections.state.items import ItemKey
from mnemolog.projections.state.view import View

Teams = set[str | None]
_QUOTED_START = 20
"""A rule may cut a title short, so a quotation is known by this many characters of its start."""


class FoundPattern(NamedTuple):
    name: PatternName
    pattern: Pattern


class _Evaluation(NamedTuple):
    revision: int
    policy: Policy
    start: datetime
    end: datetime
    found: dict[str, FoundPattern]
    last_early: int
    expired: frozenset[ItemKey]


def named_rules(policy: Policy) -> list[str]:
    """The built-in rules and those that the policy names, unless they are switched off."""
    names = dict.fromkeys([*BUILT_IN, *sorted(policy.rules)])
    return [name for name in names if name not in RECORD_RULES and policy.settings(name).enabled]


def missing_rules(view: View) -> list[str]:
    return [name for name in named_rules(view.policy) if name not in view.rules]


def active_rules(view: View) -> list[Rule]:
    return [view.rules[name] for name in named_rules(view.policy) if name in view.rules]


def patterns(view: View) -> dict[str, FoundPattern]:
    """By memory id. The result is kept until an item, the policy or the calendar changes it."""
    revision = view.item_revision
    if not revision:
        return {}
    kept: _Evaluation | None = view.all_items.memo.get("patterns")
    same_rules = kept and kept.policy is view.policy and kept.last_early == view.last_early
    same_items = kept and kept.expired == view.expired_items
    if kept and same_rules and same_items and kept.start <= view.now < kept.end:
        if kept.revision == revision:
            return kept.found
        kept = _update(view, kept, revision)
    else:
        kept = None
    kept = kept or _evaluation(view, view.item_changes)
    view.all_items.memo["patterns"] = kept
    return kept.found


def _evaluation(view: View, changed: Iterable[ItemKey], teams: Teams | None = None) -> _Evaluation:
    items, rules = view.items(), active_rules(view)
    own = items if teams is None else [item for item in items if item.team in teams]
    end = min(_later_turns(view, changed, own, rules), default=END_OF_TIME)
    revision = view.item_revision
    found = evaluate(view, items, rules, teams)
    return _Evaluation(
        revision, view.policy, view.now, end, found, view.last_early, view.expired_items
    )


def _update(view: View, kept: _Evaluation, revision: int) -> _Evaluation | None:
    """Runs the rules for the teams whose items changed. A child can matter to any team."""
    changed = view.all_items.changed_between(kept.revision, revision)
    if not changed or any(any(view.all_items.values(key, "parent")) for key in changed):
        return None
    teams = {team for key in changed for team in view.all_items.values(key, "team")}
    fresh = _evaluation(view, changed, teams)
    others = {id: found for id, found in kept.found.items() if found.name.team not in teams}
    found = dict(sorted((others | fresh.found).items()))
    return fresh._replace(end=min(kept.end, fresh.end), found=found)


def evaluate(
    view: View, items: Sequence[Item], rules: Sequence[Rule], teams: Teams | None = None
) -> dict[str, FoundPattern]:
    found = {}
    for rule, work in _works(view, items, rules):
        for pattern in rule.find(work) if teams is None or work.team in teams else ():
            if pattern.occurrences:
                name = PatternName(rule.name, work.team, pattern.title)
                found[pattern_id(view.stream, *name)] = FoundPattern(name, pattern)
    return dict(sorted(found.items()))


def items_behind(view: View, found: FoundPattern) -> Sequence[Item]:
    pattern = found.pattern
    if pattern.items:
        return pattern.items
    ids = {id for each in pattern.occurrences for id in each.ids}.union(pattern.signal_ids)
    return [item for item in view.items() if item.id in ids and item.team == found.name.team]


def worded(view: View, found: FoundPattern, block: str) -> WordedPattern:
    """What a receipt keeps of a pattern that it hands out."""
    rule, text, quoted = view.rules[found.name.rule], found.pattern.text, []
    items = found.pattern.items or [each for each in view.items() if each.team == found.name.team]
    for item in items:
        values = [item.id, item.title, item.context, item.assignee, item.description]
        texts = [each for each in (*values, *item.metadata.values()) if isinstance(each, str)]
        if any(each[:_QUOTED_START] in text for each in telling_values(texts)):
            quoted.append(min(change.position for change in view.item_changes[item.kind, item.id]))
    return WordedPattern(
        name=found.name, text=text, block=block, rule_version=str(rule.version), items=tuple(quoted)
    )


def near_misses(view: View) -> list[str]:
    works = _works(view, view.items(), active_rules(view))
    nearest = ((rule, rule.nearest(work)) for rule, work in works if not any(rule.find(work)))
    return [f"{rule.name}: {sentence}" for rule, sentence in nearest if sentence]


def possible_names(view: View, keys: Iterable[ItemKey]) -> dict[str, PatternName]:
    """Every pattern that these items could ever have been part of, by memory id."""
    places = set[tuple[str | None, str | None]]()
    own_rules = set(view.policy.rules) - {*BUILT_IN, *RECORD_RULES}
    for key in keys:
        given = view.all_items.values(key, "title") if own_rules or key[0] == "action" else set()
        folded = {match_key(title) for title in given if title}
        titles = {None, *given, *folded, *map(without_numbers, folded)}
        places.update(product(view.all_items.values(key, "team"), titles))
    names = (PatternName(rule, *place) for rule in {*BUILT_IN, *own_rules} for place in places)
    return {pattern_id(view.stream, *name): name for name in names}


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


def _later_turns(
    view: View, keys: Iterable[ItemKey], items: Sequence[Item], rules: Sequence[Rule]
) -> Iterator[datetime]:
    now, zone = view.now, view.policy.tzinfo
    for changes in map(view.item_changes.__getitem__, keys):
        for change in changes:
            if change.at > now:
                yield change.at
    for rule in rules:
        settings = view.policy.settings(rule.name)
        for item in items:
            points = rule.turning_points(item, settings, zone)
            if points is None:
                yield now + timedelta.resolution
                return
            if points:
                yield from (point for point in points if point > now)
