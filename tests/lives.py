"""A seeded life of a space: writes and erasures of every kind."""

import random
from contextlib import suppress
from datetime import timedelta

from mnemolog import Conflict, Fact, InvalidInput, NotFound
from tests.fakes import ScriptedModel

TOWNS = ("Porto", "Ghent", "Leeds")
THINGS = ("boiler", "ferry", "garden", "invoice")
QUERIES = ("Where does Ana live?", "boiler valve", "What did Bo say yesterday?", "overdue tasks")
ACTORS = ("Ana", "Bo", "Cy Young", None)
SESSIONS = ("s1", "s2", "s3", None)


def propose(material, schema):
    if "facts" in schema["properties"]:
        fact = {"subject": "boiler", "attribute": "need", "value": "valve", "quote": "a valve"}
        return {"facts": [fact]}
    return {}


class Life:
    """Writes of every kind, chosen by a seed."""

    def __init__(self, space, clock, seed):
        self.space, self.clock, self.chance = space, clock, random.Random(seed)
        self.ids = [self.space.remember("The boiler needs a valve").id]
        self.recalls = [self.space.recall("boiler")]

    def pick(self, options):
        return self.chance.choice(options)

    def text(self):
        thing, number = self.pick(THINGS), self.chance.randrange(40)
        return self.pick(
            [
                f"I moved to {self.pick(TOWNS)}",
                f"The {thing} needs a valve",
                f"The {thing} needs a valve",
                f"Did word{number} fix the {thing} yesterday? It cost {number} euros",
                f"The {thing} was painted in May. " * 30 + f"Ask word{number}.",
            ]
        )

    def remember(self):
        note = self.space.remember(
            self.text(),
            actor=self.pick(ACTORS),
            session=self.pick(SESSIONS),
            source=self.pick(["user", "user", "assistant"]),
            ttl=self.pick([None, None, None, timedelta(days=2)]),
            metadata={"floor": self.chance.randrange(3)},
            facts=self.pick([None] * 6 + [[Fact("flat", "town", self.pick(TOWNS))]]),
        )
        self.ids.append(note.id)

    def amend(self):
        space, id, actor = self.space, self.pick(self.ids), self.pick(ACTORS[:3])
        source = self.pick(["user", "user", "web_search"])
        ways = [
            lambda: space.correct(id, self.text(), actor=actor, source=source),
            lambda: space.correct(id, "pump", replaces="valve", actor=actor, source=source),
            lambda: space.correct(id, "wants", replaces="needs", actor=actor),
            lambda: space.retract(id, actor=actor, source=source),
            lambda: space.signal(id, actor=actor),
        ]
        self.ids.append(self.pick(ways)().id)
        self.ids += space.memory(id).record_ids
        self.pick([space.pin, space.pin, space.unpin])(id)

    def link(self):
        notes = [record.id for record in self.space.records()] or self.ids
        for _ in range(3):
            relation = self.pick(["updates", "updates", "restates", "restates", "unrelated"])
            first, second = sorted(self.chance.choices(range(len(notes)), k=2))
            options = {
                "actor": self.pick(ACTORS[:3]),
                "source": self.pick(["user", "user", "tool"]),
            }
            if relation == "updates":
                options["replaces"] = self.pick([None, "valve"])
            with suppress(NotFound, Conflict, InvalidInput):
                self.ids.append(
                    self.space.link(notes[second], relation, notes[first], **options).id
                )

    def recall(self):
        self.recalls.append(self.space.recall(self.pick(QUERIES), session=self.pick(SESSIONS)))
        recall = self.pick(self.recalls)
        self.space.feedback(self.pick(["confirmed", "corrected"]), recall=recall.id)
        self.space.confirm(recall.id, recall.text, model="m")
        if self.chance.random() < 0.3:
            self.space.remember(f"As you said: {recall.text}", source="assistant")

    def other(self):
        self.clock.advance(days=1)
        id, due = f"t{self.chance.randrange(4)}", self.clock.ago(9).date()
        self.space.track("task", id, due=due, team="A", status=self.pick(["open", "done"]))
        self.space.grant_consent(actor=self.pick(ACTORS[:3]))
        if self.chance.random() < 0.3:
            self.space.reflect()
            self.space.extract(model=ScriptedModel(propose), limit=5)

    def erase(self):
        space = self.space
        ways = [
            *[lambda: space.forget(self.pick(self.ids))] * 4,
            lambda: space.forget(self.pick(self.recalls).id),
            lambda: space.forget(session=self.pick(SESSIONS[:3])),
            lambda: space.forget(actor=self.pick(ACTORS[:3])),
            lambda: space.forget(f"t{self.chance.randrange(4)}"),
            lambda: space.sweep(trust_clock=True),
        ]
        self.pick(ways)()

    def go(self, *steps):
        for step in steps:
            with suppress(NotFound, Conflict, InvalidInput):
                step()
