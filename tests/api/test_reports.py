"""Reports, and the standalone checker against the engine."""

import ast
import copy
import json
import random
import shutil
import subprocess
import sys
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import pytest

from mnemolog import Conflict, InvalidInput, NotFound, Occurrence, Pattern, Rule
from mnemolog.api.demo.story import Calendar, story
from mnemolog.api.report import checker
from tests.fakes import WordEmbedder

FIXTURES = Path(__file__).parent.parent / "fixtures"


def holds(data, *anchors):
    try:
        checker.check_text(json.dumps(data), anchors)
    except checker.Failed:
        return False
    return True


def agrees(view):
    """Checks a report on everything in a view, and gives their rules and kinds."""
    seen = set()
    for memory in view.memories():
        report = view.report(memory.id)
        check, stated = report.check(), report.data["conclusion"]
        assert check.ok, (check.problem, stated)
        assert (stated["confidence"], stated["stage"]) == (memory.confidence, memory.stage)
        seen.add(memory.rule)
    for receipt in view.receipts():
        with suppress(NotFound):
            check = view.report(receipt.id).check()
            assert check.ok, check.problem
    return seen


def test_the_checker_alone_confirms_the_demo_at_its_peak_after_its_fall_and_a_recall(
    open_store, tmp_path
):
    calendar = Calendar()
    store = open_store(clock=calendar)
    list(story(store, calendar))
    team, alice = store.space("platform"), store.space("alice")
    [overload] = team.memories(rule="overload")
    peak = next(point for point in team.timeline(overload.id) if point.stage == "reusable")
    (folder := tmp_path / "empty").mkdir()
    shutil.copy(checker.__file__, folder)

    def run(view, id, anchor):
        (tmp_path / "report.html").write_text(view.report(id).html(), "utf-8")
        command = [sys.executable, "-I", "-S", "checker.py", tmp_path / "report.html", anchor]
        return subprocess.run(
            command, cwd=folder, capture_output=True, text=True, check=True
        ).stdout

    anchor = team.verify().head
    assert "is 96 and its stage is reusable" in run(team.as_of(now=peak.at), overload.id, anchor)
    assert "is 67 and its stage is recurring" in run(team, overload.id, anchor)
    said = run(alice, alice.receipts()[0].id, alice.verify().head)
    assert repr(alice.replay(alice.receipts()[0].id).text) in said
    assert "seen in a request to 'example-model'" in said
    assert {"stated", "insight"} <= agrees(alice)


def test_the_checker_imports_only_the_standard_library():
    names = set()
    for node in ast.walk(ast.parse(Path(checker.__file__).read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names.add((getattr(node, "module", None) or node.names[0].name).split(".")[0])
    assert names <= sys.stdlib_module_names


def amend(space, chance, ids, at):
    id, source = chance.choice(ids), chance.choice(["user", "user", "tool"])
    by = {"actor": "bo", "source": source}
    return chance.choice(
        [
            lambda: space.correct(id, chance.choice(["950", "red"]), replaces="900", at=at, **by),
            lambda: space.correct(id, "The rent is 900", **by),
            lambda: space.retract(id, at=at, **by),
            lambda: space.signal(id, at=at, **by),
            lambda: space.signal(id, **by),
            lambda: space.link(
                id, chance.choice(["restates", "updates"]), chance.choice(ids), **by
            ),
            lambda: space.forget(id),
        ]
    )()


@pytest.mark.parametrize("seed", range(12))
def test_the_checker_agrees_with_the_engine_on_records(space, clock, seed):
    chance, ids = random.Random(seed), []
    texts = ["The rent is 900", "The rent is 900", "We pay 900 a month", "I live in Leeds"]
    texts += ["I live in York", "I live in Leeds and I like tea"]
    for _ in range(45):
        clock.advance(days=chance.choice([0, 0, 1, 7, 30]))
        at, step = chance.choice([None, clock.ago(chance.randrange(-5, 400))]), chance.random()
        with suppress(NotFound, InvalidInput, Conflict):
            if step < 0.4 or not ids:
                source, context = chance.choice(["user", "user", "tool"]), chance.choice("abc")
                made = space.remember(chance.choice(texts), at=at, source=source, context=context)
            elif step < 0.45:
                made = space.observe("late nights", at=at)
            elif step < 0.55:
                made = space.recall("rent")
                space.confirm(made.id, made.text, model="m")
                space.feedback("confirmed", recall=made.id)
            elif step < 0.6:
                days = chance.randrange(400)
                made = space.configure(rules={"stated": {"window_days": days, "recency": [[9, 5]]}})
            else:
                made = amend(space, chance, ids, at)
            ids += [made.id] if hasattr(made, "id") else []
    agrees(space)
    for _ in range(4):
        agrees(space.as_of(chance.randrange(1, space.position)))
        agrees(space.as_of(now=clock.ago(chance.randrange(-100, 300))))


def busy_team(space, clock, chance):
    space.configure(zone="Pacific/Auckland", rules={"overload": {"min_tasks": 2}})
    space.configure(rules={"late_delivery": {"min_tasks": 1}})
    for _ in range(160):
        kind = chance.choice(["task", "task", "task", "incident", "decision", "plan", "action"])
        due = clock.ago(chance.uniform(20, 50))
        fields = {
            "status": chance.choice(["open", "started", "done", "done", "cancelled"]),
            "due": chance.choice([due, due.date(), None]),
            "context": chance.choice(["shop", "app", None]),
            "title": chance.choice(["Reorder PO-1", "reorder  PO-22", "Refund 5%"]),
            "parent": str(chance.randrange(9)),
            "team": chance.choice([None, None, None, "Core"]),
        }
        given = dict(chance.sample(sorted(fields.items()), 4))
        at = chance.choice([clock.ago(chance.uniform(0, 60))] * 9 + [None])
        space.track(kind, str(chance.randrange(14 if kind == "task" else 6)), at=at, **given)


def test_the_checker_agrees_with_the_engine_on_every_rule(store, clock):
    seen = set()
    for seed in range(8):
        chance, space = random.Random(seed), store.space(f"team {seed}")
        busy_team(space, clock, chance)
        for memory in space.memories()[::2]:
            space.signal(memory.id, actor="bo")
        space.retract(chance.choice(space.memories()).id, actor="bo", at=clock.ago(25))
        space.feedback("confirmed", recall=space.recall("overdue tasks, stalled decisions").id)
        for days in (0, 12, 30, -380):
            seen |= agrees(space.as_of(now=clock.ago(days)))
    assert seen == set(checker.BUILT_IN)


def altered(value):
    """Every copy of a JSON value that has one field changed, with the path to that field."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            for path, changed in altered(value[key]):
                whole = copy.copy(value)
                whole[key] = changed
                yield (key, *path), whole
        if isinstance(value, list):
            yield (), value[:-1] if value else ["x"]
    elif isinstance(value, str):
        yield (), value.replace("2026", "2025") if value.startswith("2026") else value + "0"
    else:
        yield (), not value if isinstance(value, bool) else (value or 0) + 1


def test_a_change_to_any_field_fails_the_check(space, clock):
    space.configure(rules={"overload": {"min_tasks": 1}})
    notes = [space.remember("The rent is 900", context=place, actor="ana") for place in "ab"]
    space.signal(notes[0].id, actor="bo")
    space.correct(notes[0].id, "950", replaces="900", actor="bo")
    space.track("task", "T-1", due=clock.ago(9), context="shop", team="Core", at=clock.ago(20))
    space.track("incident", "I-1", status="done", team="Core", actor="bo")
    recall = space.recall("rent")
    space.confirm(recall.id, recall.text, model="m")
    space.forget((erased := space.remember("A secret")).id)
    for id in (notes[0].id, space.memories(rule="overload")[0].id, recall.id, erased.id):
        data = space.report(id).data
        assert holds(data)
        passed = {path for path, changed in altered(data) if holds(changed)}
        # An erasure holds at every time, so with another `now` the report is still true.
        assert passed == ({("now",)} if id == erased.id else set())


def test_evidence_that_was_taken_back_cannot_be_passed_off(space):
    first, _ = (space.remember("The rent is 900") for _ in range(2))
    earlier = space.report(first.id).data
    space.retract(first.id, actor="bo")
    later = space.report(first.id)
    assert later.check().confirmed[0].startswith(f"{first.id} was retracted on 2026-03-02")
    today = {name: later.data[name] for name in ("chain", "head")}
    assert holds(earlier | today)
    assert not holds(earlier | today | {"known": space.position})


def test_a_report_discloses_only_its_evidence_also_of_an_encrypted_space(
    open_store, location, tmp_path, clock
):
    space = open_store(location, keys=tmp_path / "keys").space("alice")
    space.remember("I live in Leeds", actor="ana")
    space.remember("My salary is 71000", actor="cy", ref="payroll")
    home = space.remember("I live in York", actor="ana")
    for kind, title in (("task", "Ship"), ("incident", "Payroll leak")):
        for number in range(3):
            space.track(kind, str(number), title=title, due=clock.ago(10))
    for id, shown in ((home.id, "York"), (space.memories(rule="overload")[0].id, "Ship")):
        report = space.report(id)
        page = report.html().split("base64,")[0] + json.dumps(report.data)
        assert report.check().ok and shown in page
        assert not any(word in page for word in ("Leeds", "salary", "ayroll"))


def test_a_report_says_what_was_erased_and_holds_none_of_it(space, clock):
    kept, gone = (space.remember("The rent is 900", actor=name) for name in ("ana", "Zebedee"))
    brief = space.remember("The door code is 4711", ttl=timedelta(days=1))
    recall, before = space.recall("door code"), space.position
    clock.advance(days=2)
    for id in (brief.id, recall.id):
        with pytest.raises(NotFound, match="expired"):
            space.report(id)
    space.forget(gone.id, by="dpo")
    report = space.as_of(before).report(kept.id)
    assert len(report.data["conclusion"]["occurrences"]) == 1
    assert "Erased events: 1" in report.html() and "Zebedee" not in report.html()
    space.sweep()
    for id in (gone.id, recall.id):
        assert space.report(id).check().confirmed[0].startswith(f"{id} was erased on 2026-03-04")


def test_an_anchor_shows_a_log_that_was_rewritten_or_cut(store, space):
    note = space.remember("The rent is 900")
    first, early = space.verify().head, space.report(note.id)
    space.remember("The boiler was serviced")
    report, head = space.report(note.id), space.verify().head
    assert any("from 2 on were not rewritten" in line for line in report.check(first).unproved)
    assert not any("rewritten" in line for line in report.check(first, head).unproved)
    assert "rewritten" in report.check(first[:-4] + "0000").problem
    assert "ends before the anchor" in early.check(head).problem
    store.space("bo").remember("Hello")
    assert report.check(store.space("bo").verify().head).problem == "no anchor is of this space"


def test_the_page_keeps_text_as_text_and_an_edited_finding_fails(space):
    text = '</script><script type="application/json" id="report"><li class="found">\x1b[2J'
    page = space.report(space.remember(text, actor="<b>ana</b>").id).html()
    assert page.count("<script") == 1 and "<b>" not in page
    assert "\x1b" not in checker.check_text(page).confirmed[0]
    with pytest.raises(checker.Failed, match="other findings"):
        checker.check_text(page.replace("confidence is 37", "confidence is 96"))


def test_of_a_rule_of_one_s_own_only_the_arithmetic_is_confirmed(open_store):
    class Incidents(Rule):
        name = "incidents"

        def find(self, work):
            yield Pattern("Incidents.", [Occurrence(e.created, ids=(e.id,)) for e in work.items])

    space = open_store(rules=[Incidents()]).space("work")
    space.configure(rules={"incidents": {}})
    space.track("incident", "I-1", title="Down")
    report = space.report(space.memories()[0].id)
    assert "confidence is 37" in report.check().confirmed[0] and "Down" in report.html()
    assert "owner's own rule" in report.check().unproved[0]


def test_a_writer_s_fast_clock_is_declared(space, clock):
    note = space.remember("The rent is 900")
    clock.advance(hours=-3)
    assert any("fast clock" in line for line in space.report(note.id).check().unproved)


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("format-*")), ids=lambda each: each.name)
def test_what_a_release_stored_can_be_reported_on(folder, open_store, tmp_path):
    copied = shutil.copytree(folder, tmp_path / "copy")
    store = open_store(copied / "store.sqlite", keys=copied / "keys", embedder=WordEmbedder())
    assert {"stated", "overload"} <= agrees(store.space("encrypted"))
