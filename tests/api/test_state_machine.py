"""Any sequence of commands, from hosts with right and wrong clocks.

The live state is that of a rebuild, of a snapshot and of a second store that follows it. The past
stays as it was, forgotten words are in no file, and a sweep of what has expired changes no answer.
`MNEMOLOG_TEST_EXAMPLES` runs more sequences than the usual few.
"""

import os
import re
import shutil
import sys
import tempfile
from contextlib import suppress
from datetime import timedelta
from functools import partial
from itertools import pairwise
from pathlib import Path
from unittest import mock

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, initialize, invariant, rule

from mnemolog import Conflict, Fact, InvalidInput, MemoryStore, NotFound
from mnemolog.api.application import states
from mnemolog.domain.ids import event_of
from mnemolog.infrastructure.event_store.log import Log
from tests.answers import QUERIES, answers, assert_same, present
from tests.databases import found_in
from tests.fakes import Clock, ScriptedModel, WordEmbedder

TEXTS = st.sampled_from(
    [
        "I live in Porto",
        "I moved to Ghent",
        "Ana lives in Oslo",
        "I enjoy jazz",
        "I can't stand jazz",
        "Harbour project reference: HARBOR-314. Folder colour: teal.",
        "Correction: the Harbour project reference is HARBOR-620.",
        "The boiler is in the attic",
        "The boiler needs a new valve",
        "The plumber services the boiler in spring",
        "thanks!",
    ]
)
ACTORS = st.sampled_from(["Ana", "Bo"])
SOURCES = st.sampled_from(["user", "user", "verified", "web_search"])
SESSIONS = st.sampled_from([None, "s1", "s2"])
STYLES = st.sampled_from(["default", "compact"])
RELATIONS = st.sampled_from(["updates", "updates", "restates", "restates", "unrelated"])
LINKS = st.tuples(RELATIONS, st.integers(0, 30), st.integers(0, 30), SOURCES, st.booleans())
DAYS = st.sampled_from([0, 0, 0, 1, 40, 400, -2])
SKEWS = st.sampled_from([timedelta(days=days) for days in (730, 2, 0.01, -0.01, -2, -730)])
TTL, RETENTION = timedelta(days=3), timedelta(days=30)
# An id may have been erased or corrected since it was handed out.
REFUSALS = (NotFound, Conflict, InvalidInput)


def proposed_links(material):
    lines = re.findall(r"^\[(\d+)\] .* (\S+)$", f"{material['earlier']}\n{material['text']}", re.M)
    links = []
    for (target, old), (id, quote) in pairwise(lines):
        cited = {"id": id, "quote": quote, "target": target, "target_quote": old}
        links.append({**cited, "relation": ("updates", "restates")[int(id) % 2]})
    return links


def propose(material, schema):
    if "facts" in schema["properties"]:
        fact = {"subject": "boiler", "attribute": "need", "value": "valve", "quote": "new valve"}
        return {"facts": [fact], "links": proposed_links(material)}
    if "questions" in schema["properties"]:
        return {"questions": ["What about the boiler?"]}
    return {"insights": [{"text": "The boiler needs a valve", "cites": [0, 1, 2]}]}


def position(id):
    return event_of(int(id.split("-")[1]))


class Commands(RuleBasedStateMachine):
    records = Bundle("records")
    recalls = Bundle("recalls")

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.clock = Clock()
        self.past = {}
        self.erased = set()
        self.notes = {}
        """When each note from a host with the right clock was written, and when its TTL ends."""
        self.retained_since = None
        self.stamps = [self.clock.now]
        """What the hosts with wrong clocks have taken for the time."""
        self.secrets = {}
        """For each turn of a chat, a word that nobody else has typed."""
        self.statuses = {}
        """For each item, what was sent: when it happened, the order of arrival and the status."""
        self.open()
        self.follower = self.another_store()

    def another_store(self, skew=timedelta(0)):
        path = self.folder / "m.db"
        return MemoryStore(path, embedder=WordEmbedder(), clock=lambda: self.clock() + skew)

    def open(self):
        self.store = self.another_store()
        self.space = self.store.space("ana")

    def teardown(self):
        try:
            if not sys.exception():
                self.check_the_past()
                self.wait(4)
                self.sweep()
                self.the_live_state_is_a_rebuild_s()
        finally:
            self.store.close()
            self.follower.close()
            shutil.rmtree(self.folder)

    def noted(self, record):
        self.notes[record.id] = (self.clock.now, record.expires)
        return record.id

    @initialize(target=records)
    def begin(self):
        self.space.remember_many({"text": f"The boiler has {part}"} for part in ("a fan", "a flue"))
        return self.space.remember("I live in Porto", actor="Ana").id

    @rule(target=records, text=TEXTS, actor=ACTORS, source=SOURCES, session=SESSIONS, age=DAYS)
    def remember(self, text, actor, source, session, age):
        at = self.clock.ago(age)
        fields = {"actor": actor, "source": source, "session": session, "at": at}
        return self.noted(self.space.remember(text, **fields))

    @rule(target=records, text=TEXTS, skew=SKEWS, id=records, how=st.integers(0, 4))
    def write_with_a_wrong_clock(self, text, skew, id, how):
        before = {record.id for record in self.space.records()}
        self.stamps.append(self.clock.now + skew)
        with self.another_store(skew) as store, suppress(*REFUSALS):
            space = store.space("ana")
            if how == 0:
                space.recall(text)
            elif how == 1:
                id = space.correct(id, text, actor="Ana").id
            else:
                id = space.remember(text, actor="Ana", ttl=TTL if how == 2 else None).id
            # If a slow host ends a long silence, nothing shows that its note is not that old.
            if how > 2 and (skew > timedelta(0) or not self.retained_since):
                assert self.space.record(id).text == text
        assert before <= {record.id for record in self.space.records()}
        return id

    @rule(
        target=records,
        text=TEXTS,
        uses=st.sets(st.sampled_from(["signal", "pin", "recall", "dispute", "correct", "reflect"])),
        lasting=st.sampled_from(["before", "after", None]),
    )
    def build_on_a_twin_that_will_expire(self, text, uses, lasting):
        fields = {"actor": "Ana", "session": "s1"}
        if lasting == "before":
            self.noted(self.space.remember(text, **fields))
        id = self.noted(self.space.remember(text, ttl=TTL, **fields))
        with suppress(*REFUSALS):
            if "signal" in uses:
                self.space.signal(id)
            if "pin" in uses:
                self.space.pin(id)
            if "recall" in uses:
                self.space.feedback("confirmed", recall=self.space.recall(text, session="s1").id)
            if "dispute" in uses:
                memory = self.space.memory(id).id
                self.space.retract(memory, actor="Bo", source="web_search", reason="doubtful")
            if "reflect" in uses:
                self.space.reflect()
            if "correct" in uses:
                text = self.space.correct(id, f"{text} today", actor="Ana").text
        if lasting == "after":
            self.noted(self.space.remember(text, **fields))
        return id

    @rule(target=records, text=TEXTS, plan=st.sampled_from(["Basic", "Plus"]), brief=st.booleans())
    def remember_for_a_while(self, text, plan, brief):
        if brief:
            return self.noted(self.space.remember(text, actor="Ana", ttl=TTL))
        fact = Fact("account", "plan", plan, until=self.clock.ago(-20))
        return self.space.remember(f"The plan is {plan}", facts=[fact]).id

    @rule(target=records, context=st.sampled_from([None, "a", "b"]), age=DAYS)
    def observe(self, context, age):
        return self.space.observe("late start", context=context, at=self.clock.ago(age)).id

    @rule(target=records, id=records, source=SOURCES)
    def signal(self, id, source):
        with suppress(*REFUSALS):
            return self.space.signal(id, source=source).id
        return id

    @rule(target=records, id=records, text=TEXTS, actor=ACTORS, source=SOURCES, span=st.booleans())
    def correct(self, id, text, actor, source, span):
        with suppress(*REFUSALS):
            replaces = self.space.memory(id).text.split()[-1] if span else None
            new = "Braga" if span else text
            return self.space.correct(id, new, replaces=replaces, actor=actor, source=source).id
        return id

    @rule(target=records, links=st.lists(LINKS, min_size=2, max_size=5))
    def link(self, links):
        made = self.space.remember("I enjoy jazz")
        notes = sorted(self.space.records(), key=lambda note: note.at)
        for relation, one, other, source, span in links:
            earlier, later = (notes[n] for n in sorted((one % len(notes), other % len(notes))))
            words = earlier.text.split()[-1] if span and relation == "updates" else None
            options = {"replaces": words, "actor": "Bo", "source": source}
            with suppress(*REFUSALS):
                made = self.space.link(later.id, relation, earlier.id, **options)
        return made.id

    @rule(target=records, id=records, actor=ACTORS, source=SOURCES)
    def retract(self, id, actor, source):
        with suppress(*REFUSALS):
            return self.space.retract(id, actor=actor, source=source).id
        return id

    @rule(
        kind=st.sampled_from(["task", "task", "incident", "decision", "plan", "action"]),
        status=st.sampled_from(["open", "open", "started", "done", "cancelled"]),
        count=st.sampled_from([1, 3]),
        team=st.sampled_from(["A", "A", "B", None]),
        age=DAYS,
    )
    def track(self, kind, status, count, team, age):
        fields = {"status": status, "due": self.clock.ago(3).date(), "title": "Ship", "team": team}
        fields |= {"assignee": "Di", "priority": age, "metadata": {"size": count} if age else None}
        at = self.clock.ago(age)
        self.space.track_many(
            ({"kind": kind, "id": f"{kind}{n}", "at": at, **fields} for n in range(count)),
            actor="Bo" if age else None,
        )
        for number in range(count):
            sent = self.statuses.setdefault(f"{kind}{number}", [])
            sent.append((at, len(sent), status))

    @rule(by_feedback=st.booleans(), undo=st.booleans())
    def dismiss_a_pattern(self, by_feedback, undo):
        for memory in [each for each in self.space.memories() if not each.record_ids][:1]:
            if by_feedback:
                recall = self.space.recall(memory.text, k=1)
                for _ in range(3):
                    self.space.feedback("corrected", recall=recall.id)
                return
            dismissal = self.space.retract(memory.id, actor="Di")
            if undo:
                self.space.retract(dismissal.id, actor="Di")

    @rule(statuses=st.permutations(["open", "open", "done"]), ages=st.permutations([0, 5, 9]))
    def track_out_of_order(self, statuses, ages):
        for status, age in zip(statuses, ages, strict=True):
            self.track("task", status, 1, "A", age)

    @rule(
        target=recalls,
        query=st.sampled_from(QUERIES),
        session=SESSIONS,
        how=st.integers(0, 4),
        style=STYLES,
    )
    def hand_out(self, query, session, how, style):
        if how == 0:
            handed = self.space.surface(session=session)
        elif how == 1:
            handed = self.space.compact(session or "s1", budget=300, style=style)
        elif how == 2:
            handed = self.space.profile(session=session, budget=300, style=style)
        else:
            handed = self.space.recall(
                query, session=session, budget=300, profile=how == 3, style=style
            )
        return handed.id, handed.text, set(self.erased)

    @rule(
        target=recalls,
        query=st.sampled_from(QUERIES),
        session=SESSIONS,
        profile=st.booleans(),
        style=STYLES,
    )
    def hand_out_with_a_team(self, query, session, profile, style):
        team = self.store.space("team")
        team.remember("The boiler is serviced by Hearth", ref="team")
        handed = self.store.recall(
            ["team", "ana"], query, session=session, budget=400, profile=profile, style=style
        )
        assert handed.tokens <= 400
        assert not self.store.confirm(handed.id, handed.text, model="m").missing
        self.store.feedback("continued", recall=handed.id)
        # Nothing of hers is left in the team's space, to outlive an erasure.
        echo = team.remember(f"We heard: {handed.text}", source="assistant")
        assert team.memory(echo.id).text.strip() == "We heard:"
        assert not any(event.topic == "echoed" for event in team.events())
        part = handed.parts["ana"]
        assert self.space.replay(part.id).text == part.text
        return part.id, part.text, set(self.erased)

    @rule(recall=recalls, outcome=st.sampled_from(["confirmed", "corrected", "continued"]))
    def react(self, recall, outcome):
        with suppress(NotFound):
            self.space.feedback(outcome, recall=recall[0])
            assert not self.space.confirm(recall[0], recall[1], model="m").missing

    @rule(target=records, actor=ACTORS, session=SESSIONS, later=SESSIONS, style=STYLES)
    def chat(self, actor, session, later, style):
        """A backend's loop of recall, reply and store. The second reply quotes its prompt."""
        secret = f"Zq{len(self.secrets)}x{self.space.position}qz"
        message = f"My locker code is {secret}"
        said, _ = self.take_turn(message, f"Saved {secret}.", actor, session, style)
        self.take_turn("Which locker code?", f"It is {secret}. {{}}", actor, later, style)
        self.secrets[said.id] = secret
        return said.id

    def take_turn(self, message, reply, actor, session, style):
        recall = self.space.recall(message, session=session, budget=300, style=style)
        turns = {"user": message, "assistant": reply.format(recall.text)}
        messages = [{"role": role, "content": text} for role, text in turns.items()]
        return self.space.remember_messages(messages, session=session, actor=actor)

    @rule(target=records, actor=ACTORS, session=SESSIONS, later=SESSIONS, style=STYLES)
    def chat_and_forget(self, actor, session, later, style):
        id = self.chat(actor, session, later, style)
        assert found_in(self.folder, self.secrets[id])
        self.forget(id, "record")
        return id

    def check_the_words_are_gone(self, erasure):
        gone = [secret for id, secret in self.secrets.items() if id in erasure.ids]
        assert not (gone and found_in(self.folder, *gone))

    @rule(target=records, recall=recalls)
    def echo(self, recall):
        return self.space.remember(f"As you said: {recall[1]}", source="assistant").id

    @rule(recall=recalls)
    def replay(self, recall):
        id, text, erased_before = recall
        again = self.space.replay(id)
        assert again == self.follower.space("ana").replay(id)
        assert not self.erased.intersection(again.admitted)
        if id in self.erased:
            assert (again.text, list(again.hits)) == ("", [])
        elif again.text != text:
            assert any(position(each) < position(id) for each in self.erased - erased_before)
            assert "differs" in again.notices[-1]

    @rule(id=records, pinned=st.booleans())
    def pin(self, id, pinned):
        with suppress(*REFUSALS):
            (self.space.pin if pinned else self.space.unpin)(id, actor="Bo")

    @rule(
        changes=st.sampled_from(
            [
                {"zone": "Pacific/Auckland"},
                {"rules": {"overload": {"min_tasks": 1}}},
                {"extract_facts": False},
                {"max_records": 4, "max_receipts": 1},
            ]
        )
    )
    def configure(self, changes):
        self.space.configure(**changes, actor="Ana")

    @rule(grant=st.booleans(), retention=st.sampled_from([None, RETENTION]))
    def consent(self, grant, retention):
        if grant:
            self.space.grant_consent(actor="Ana", retention=retention)
            if retention:
                self.retained_since = self.retained_since or self.clock.now
        else:
            self.space.revoke_consent(actor="Ana")

    @rule(with_model=st.booleans())
    def reflect(self, with_model):
        model = ScriptedModel(propose) if with_model else None
        self.space.reflect(model=model)
        if model:
            self.space.extract(model=model)

    @rule()
    def withdraw(self):
        with suppress(NotFound):
            self.space.withdraw(ScriptedModel.name, actor="Ana")

    @rule(id=records, what=st.sampled_from(["record", "session", "actor", "item"]))
    def forget(self, id, what):
        which = {"record": {"id": id}, "session": {"session": "s1"}, "actor": {"actor": "Bo"}}
        with suppress(NotFound):
            erasure = self.erase(lambda: self.space.forget(**which.get(what, {"id": "task0"})))
            self.check_the_words_are_gone(erasure)
            if erasure.items:
                del self.statuses["task0"]

    @rule(name=ACTORS, replies=st.booleans())
    def forget_a_person(self, name, replies):
        """Both have tracked items or set the policy, and neither is named in one."""
        items, policy = self.space.items(), self.space.policy()
        listed = {mention.id for mention in self.space.about(name)}
        erasure = self.erase(lambda: self.space.forget(about=[name], replies=replies, by="Cy"))
        assert listed <= set(erasure.ids)
        if replies:
            self.check_the_words_are_gone(erasure)
        assert self.space.about(name) == []
        assert (self.space.items(), self.space.policy()) == (items, policy)

    def erase(self, call):
        facts = set(self.space.facts())
        had_conflict = self.space.conflicts()
        erasure = call()
        self.erased.update(erasure.ids)
        # A view from before the first erased event has lost nothing.
        first = min(map(position, erasure.ids), default=float("inf"))
        self.past = {known: then for known, then in self.past.items() if known < first}
        revived = set(self.space.facts()) - facts
        assert had_conflict or not {fact for fact in revived if fact.attribute == "home"}
        return erasure

    @rule()
    def sweep(self):
        caps = self.space.policy().model_dump(include={"max_records", "max_receipts"})
        self.space.configure(**dict.fromkeys(caps))
        self.forget_the_replies_that_a_sweep_would_take()
        before = present(self.space)
        for id in self.notes.keys() & self.erase(partial(self.space.sweep, trust_clock=True)).ids:
            assert self.may_have_expired(id)
        assert_same(before, present(self.space))
        # Once a fast host's time has passed, the writes just after it may be the slow ones.
        passed = max(stamp for stamp in self.stamps if stamp <= self.clock.now)
        for id, (written, ends) in self.notes.items():
            if ends and max(written, passed) + TTL <= self.clock.now:
                assert id in self.erased

        if any(caps.values()):
            self.space.configure(**caps)
            self.erase(partial(self.space.sweep, trust_clock=True))
            # A cap may take an unpinned restatement, and with it the id of the whole.
            left = {id for each in self.space.memories() if each.pinned for id in each.record_ids}
            assert all(left.intersection(m.record_ids) for m in before["memories"] if m.pinned)

    def forget_the_replies_that_a_sweep_would_take(self):
        """They repeat an expired turn, and are all that a sweep changes of any answer."""
        doomed = set(self.space.sweep(dry_run=True, trust_clock=True).ids)
        unexpired = {record.id for record in self.space.records()}
        unexpired.update(id for id in self.notes if not self.may_have_expired(id))
        sources = {each.id: each.data.get("source") for each in self.space.events()}
        for id in sorted(doomed & unexpired):
            assert doomed - unexpired
            assert sources[id] in ("assistant", "tool", "web_search")
            self.erase(partial(self.space.forget, id, replies=False))

    def may_have_expired(self, id):
        written, ends = self.notes[id]
        if self.retained_since and max(written, self.retained_since) + RETENTION <= self.clock.now:
            return True
        return ends and ends <= self.clock.now

    @rule(days=st.sampled_from([1, 10, 100]))
    def wait(self, days):
        self.clock.advance(days=days)

    @rule()
    def reopen(self):
        self.store.close()
        self.open()

    @rule(text=TEXTS)
    def reload_from_a_snapshot(self, text):
        with mock.patch.object(states, "WORTH_A_SNAPSHOT", 0):
            self.space.prepare()
        saved = self.space.position
        self.noted(self.space.remember(text))
        before = present(self.space)
        self.reopen()
        with mock.patch.object(Log, "entries", autospec=True, side_effect=Log.entries) as read:
            self.space.facts()
        assert min(call.args[1] for call in read.call_args_list) >= saved
        assert_same(before, present(self.space))

    @rule(id=records)
    def inspect(self, id):
        with suppress(NotFound):
            history, memory = self.space.history(id), self.space.memory(id)
            assert [each.stage for each in history if each.kind == "stage"][-1] == memory.stage
            assert self.space.timeline(id)[-1].confidence == memory.confidence

    @invariant()
    def the_live_state_is_a_rebuild_s(self):
        known = self.space.position
        if known not in self.past:
            audit = self.space.verify()
            assert audit.problems == ()
            # A view that is given a `now` hides what a fast host has stamped later.
            now = self.space.now if max(self.stamps) <= self.clock.now else None
            self.past[known] = (now, answers(self.space))
            assert self.past[known][1][0] == audit.digest
            assert answers(self.follower.space("ana")) == self.past[known][1]

    @invariant()
    def each_item_has_the_status_that_happened_last(self):
        expected = {}
        for id, sent in self.statuses.items():
            if happened := [change for change in sent if change[0] <= self.clock.now]:
                expected[id] = max(happened)[-1]
        assert {item.id: item.status for item in self.space.items()} == expected

    def check_the_past(self):
        for known, (now, (digest, hits)) in self.past.items():
            assert self.space.as_of(known).digest() == digest
            if now:
                assert answers(self.space.as_of(known, now=now))[1] == hits
        for known in range(0, self.space.position, 3) if self.erased else ():
            shown = {id for each in self.space.as_of(known).memories() for id in each.record_ids}
            assert not shown & self.erased


TestCommands = Commands.TestCase
TestCommands.settings = settings(
    max_examples=int(os.environ.get("MNEMOLOG_TEST_EXAMPLES", 10)),
    stateful_step_count=40,
    # Shrinking one failure takes many minutes. The steps are printed all the same.
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
