"""What a rule is given and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from hashlib import blake2b
from inspect import isfunction
from types import CodeType
from typing import Any

from mnemolog.domain.memory.confidence import Occurrence
from mnemolog.domain.policy import RuleSettings
from mnemolog.domain.work.items import Item, Kind


@dataclass(frozen=True, slots=True)
class Work:
    """What a `Rule` is given: one team's items as they stand at `now`.

    Attributes:
        team: The team, or None for the items that have none.
        items: Its items, of every kind.
        children: The items under each parent id, whatever their team.
        now: The time of the read. Use it in place of the system's clock.
        zone: The time zone of the space's policy.
        settings: This rule's settings in that policy. Your own are in `settings.options`.
    """

    team: str | None
    items: Sequence[Item]
    children: Mapping[str, Sequence[Item]]
    now: datetime
    zone: tzinfo
    settings: RuleSettings

    def of(self, kind: Kind) -> list[Item]:
        """List the team's items of one kind.

        Args:
            kind: `task`, `incident`, `decision`, `plan` or `action`.
        """
        return [item for item in self.items if item.kind == kind]

    @property
    def team_name(self) -> str:
        """The team as the start of a sentence: "Team Payments", or "The team" if it has no name."""
        return "The team" if self.team is None else f"Team {self.team}"


@dataclass(frozen=True, slots=True)
class Pattern:
    """What a `Rule` found. It becomes a memory, whose confidence comes from this evidence.

    Attributes:
        text: The pattern in a sentence, as it should be recalled.
        occurrences: Each time that it showed.
        signals: The time of each thing that bears it out, such as an incident that was resolved.
        title: Tells apart several patterns of one rule and team. Use the title of their items.
        signal_ids: The item behind each of `signals`, in the same order.
        items: All that it rests on, which a report discloses. By default, the items whose ids the
            occurrences and signals name.
    """

    text: str
    occurrences: Sequence[Occurrence]
    signals: Sequence[datetime] = ()
    title: str | None = None
    signal_ids: Sequence[str] = ()
    items: Sequence[Item] = ()


class Rule(ABC):
    """The base of a rule, which finds patterns in a team's items.

    Subclass it, pass an instance in `MemoryStore(rules=...)`, and name it in the policy of each
    space in which it should run. It runs again for past views and audits, so its result must depend
    only on the `Work` that it is given.

    Attributes:
        name: What the policy calls it, and the `Memory.rule` of its patterns.
        version: A receipt notes it beside each pattern that was handed out. By default it is a hash
            of the class's compiled methods, so it also changes with the version of Python.

    Example:
        >>> from mnemolog import MemoryStore, Occurrence, Pattern, Rule
        >>> class Incidents(Rule):
        ...     name = "incidents"
        ...
        ...     def find(self, work):
        ...         seen = [Occurrence(item.created) for item in work.of("incident")]
        ...         if seen:
        ...             yield Pattern(f"{work.team_name} has incidents.", seen)
        >>> with MemoryStore("work.db", embedder=None, rules=[Incidents()]) as store:
        ...     space = store.space("company")
        ...     policy = space.configure(rules={"incidents": {}})
        ...     item = space.track("incident", "I-1", team="Payments")
        ...     print(space.memories(rule="incidents")[0].text)
        Team Payments has incidents.
    """

    name: str
    version: str

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "version" not in vars(cls):
            methods = (each for base in cls.__mro__ for each in vars(base).values())
            compiled = [_outline(each.__code__) for each in methods if isfunction(each)]
            cls.version = blake2b(repr(compiled).encode(), digest_size=6).hexdigest()

    @abstractmethod
    def find(self, work: Work) -> Iterable[Pattern]:
        """Give the patterns in one team's items, or nothing if there are none.

        Args:
            work: The team's items, the time and this rule's settings.
        """

    def turning_points(
        self, item: Item, settings: RuleSettings, zone: tzinfo
    ) -> Iterable[datetime] | None:
        """Give the instants at which an item can change what `find` gives, by time alone.

        Overriding it is optional, and makes reads quicker.

        Args:
            item: The item, as it stands.
            settings: This rule's settings.
            zone: The time zone of the space's policy.

        Returns:
            The instants, such as the one at which it becomes overdue. None means that they are
            unknown: the rule then runs on every read, and its history is taken daily.
        """
        return None

    def concerns(self, item: Item, zone: tzinfo) -> bool:
        """Tell whether an item can make a difference to `find` at any time. By default, all can.

        A timeline leaves the others out, which makes it quicker and lets it skip no change.

        Args:
            item: The item, as it stands.
            zone: The time zone of the space's policy.
        """
        return True

    def nearest(self, work: Work) -> str | None:
        """Give a sentence for `near_misses` on what came closest to a pattern, or None.

        Args:
            work: A team's items, in which `find` found nothing.
        """
        return None


def _outline(value: object) -> object:
    """What compiled code does, without its place in a file or in memory."""
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, [_outline(each) for each in value.co_consts]
    return sorted(map(repr, value)) if isinstance(value, frozenset) else value


def occurrence(at: datetime, items: Sequence[Item], *, ongoing: bool) -> Occurrence:
    contexts = sorted({item.context for item in items if item.context})
    return Occurrence(at, tuple(contexts), tuple(item.id for item in items), ongoing)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
