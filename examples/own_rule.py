"""A rule of your own, weighed by the same formula. Run: python examples/own_rule.py"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from mnemolog import MemoryStore, Occurrence, Pattern, Rule, Work

FRIDAY = 4


class FridayIncidents(Rule):
    name = "friday_incidents"

    def find(self, work: Work) -> Iterator[Pattern]:
        incidents = [
            each
            for each in work.of("incident")
            if each.created.astimezone(work.zone).weekday() == FRIDAY
        ]
        if incidents:
            yield Pattern(
                f"{work.team_name} has incidents on Fridays.",
                occurrences=[
                    Occurrence(each.created, (each.context,) if each.context else (), (each.id,))
                    for each in incidents
                ],
                signals=[each.finished for each in incidents if each.finished],
            )


def main(folder: Path) -> None:
    with MemoryStore(folder / "memory.db", embedder=None, rules=[FridayIncidents()]) as store:
        space = store.space("acme")
        # The store installs a rule. It runs in the spaces whose policy names it.
        space.configure(rules={FridayIncidents.name: {}})
        for day in ("2025-05-02", "2025-05-09", "2025-05-13", "2025-05-16", "2025-05-23"):
            space.track("incident", f"outage-{day}", team="Payments", context="checkout", at=day)
        for memory in space.as_of(now="2025-05-26").memories(rule=FridayIncidents.name):
            print(memory.text, memory.explain(), sep="\n")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
