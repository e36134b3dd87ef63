from datetime import date, timedelta

import pytest

from mnemolog import InvalidInput, Occurrence, Pattern, Rule


def week_of_tasks(space, monday, *, context=None, count=3, **fields):
    ids = [f"{monday}-{number}" for number in range(count)]
    for id in ids:
        created = monday - timedelta(days=7)
        space.track("task", id, at=created, due=monday, team="Core", context=context, **fields)
    return ids


def only(view, rule):
    [memory] = view.memories(rule=rule)
    return memory


def test_overload_earns_its_stage_is_surfaced_and_falls_back_by_itself(space, clock):
    clock.advance(days=2)
    mondays = [date(2026, 3, 2) - timedelta(weeks=weeks) for weeks in range(5)]
    tasks = week_of_tasks(space, mondays[0]) + week_of_tasks(space, mondays[1])
    memory = only(space, "overload")
    assert (memory.stage, memory.confidence, memory.team) == ("recurring", 49, "Core")
    assert space.surface() == []

    for monday, context in zip(mondays[2:], ["billing", "search", "search"], strict=True):
        tasks += week_of_tasks(space, monday, context=context)
    for id in ("outage", "leak"):
        space.track("incident", id, team="Core", status="done")
    [surfaced] = space.surface(context="planning")
    assert (surfaced.id, surfaced.stage, surfaced.confidence) == (memory.id, "reusable", 96)
    assert (surfaced.occurrences, surfaced.contexts, surfaced.signals) == (5, 2, 2)
    assert surfaced.reuses == space.memory(memory.id).reuses == 1
    assert sorted(id for each in surfaced.evidence for id in each.ids) == sorted(tasks)
    earlier = space.as_of()

    clock.advance(hours=1)
    for id in (tasks[0], tasks[3]):
        space.track("task", id, status="done")
    assert (only(space, "overload").stage, space.surface()) == ("recurring", [])
    assert only(earlier, "overload").stage == "reusable"
    falls = [each for each in space.history(memory.id) if each.kind == "stage"][-2:]
    assert [(each.stage, each.cause) for each in falls] == [
        ("consolidated", "tracked"),
        ("recurring", "tracked"),
    ]
    [shift] = space.diff(earlier).memories
    assert (shift.before.stage, shift.after.stage) == ("reusable", "recurring")


def test_a_due_date_is_overdue_from_the_next_midnight_of_the_policy_s_zone(space):
    space.configure(zone="Asia/Tokyo")
    week_of_tasks(space, date(2026, 2, 2))
    assert space.as_of(now="2026-02-02T14:59:59Z").memories() == []
    memory = only(space.as_of(now="2026-02-02T15:00:00Z"), "overload")
    [rise] = space.history(memory.id)
    assert (rise.at.isoformat(), rise.cause) == ("2026-02-02T15:00:00+00:00", "time passing")


def test_a_pattern_appears_as_the_clock_runs_with_no_write(space, clock):
    week_of_tasks(space, date(2026, 3, 9))
    assert space.memories() == []
    clock.advance(days=8)
    assert only(space, "overload").occurrences == 1


def test_a_problem_does_not_fade_while_it_is_still_true(space):
    week_of_tasks(space, date(2023, 1, 2))
    assert (only(space, "overload").occurrences, only(space, "overload").recency) == (1, 0)


def test_late_delivery_is_dated_at_the_last_finish_and_fades(space):
    for id, day in zip(week_of_tasks(space, date(2025, 6, 2)), (3, 4, 20), strict=True):
        space.track("task", id, status="done", at=date(2025, 6, day))
    assert space.as_of(now="2025-06-19").memories(rule="late_delivery") == []
    assert only(space.as_of(now="2025-06-21"), "late_delivery").recency == 3
    assert only(space, "late_delivery").recency == -60


def test_a_task_finished_on_its_due_date_is_not_late(space):
    for id in week_of_tasks(space, date(2025, 6, 2)):
        space.track("task", id, status="done", at="2025-06-02T23:59")
    assert space.memories() == []


def test_a_decision_stalls_after_14_days_and_signals_when_it_is_then_made(space, clock):
    for id in ("vendor", "office"):
        space.track("decision", id, at=clock.ago(14))
    assert space.memories() == []
    clock.advance(hours=1)
    assert only(space, "stalled_decision").occurrences == 2
    space.track("decision", "vendor", status="done")
    memory = only(space, "stalled_decision")
    assert (memory.occurrences, memory.signals) == (1, 1)


def test_a_plan_is_unexecuted_until_a_task_under_it_starts(space, clock):
    for id in ("launch", "hiring"):
        space.track("plan", id, at=clock.ago(20))
    space.track("task", "epic", parent="launch")
    space.track("task", "step", parent="epic", team="Other")
    assert only(space, "unexecuted_plan").occurrences == 2
    space.track("task", "step", status="started")
    memory = only(space, "unexecuted_plan")
    assert (memory.occurrences, memory.signals, memory.evidence[0].ids) == (1, 1, ("hiring",))


def test_the_action_that_is_recommended_is_the_one_that_is_carried_out(space):
    for n in range(6):
        place, refunded = f"shop {n % 2}", "open" if n else "done"
        space.track("action", f"r{n}", title="Give a 100% refund", status=refunded, context=place)
        title = f"Reorder shrink  wrap (PO-440{n})" if n else "Reorder shrink wrap (PO-17)"
        space.track("action", f"o{n}", title=title, status="done", context=place)
    space.track("action", "once", title="Give a 10% refund", status="done")
    [reorder], [refund] = space.surface(), space.memories(containing="refund")
    assert reorder.text == (
        'The team prepared the action "Reorder shrink wrap (PO-#)" 6 times, '
        "and carried it out 6 times."
    )
    assert (refund.signals, refund.text[-35:]) == (0, "6 times, and carried it out 1 time.")


def test_only_what_was_resolved_while_a_pattern_showed_is_a_signal_for_it(space, clock):
    for n in range(6):
        for kind in ("incident", "decision"):
            space.track(kind, f"old {n}", at=clock.ago(200))
            space.track(kind, f"old {n}", status="done", at=clock.ago(150))
    for n in range(3):
        space.track("task", str(n), due=clock.ago(6), at=clock.ago(20))
    space.track("decision", "D-7", title="Choose a carrier", at=clock.ago(20))
    assert [space.memories(rule=rule)[0].signals for rule in ("overload", "stalled_decision")] == [
        0,
        0,
    ]
    space.track("incident", "new", status="done")
    assert space.memories(rule="overload")[0].signals == 1
    assert 'D-7 "Choose a carrier"' in space.recall("Which decisions are still open?").text


def test_a_pattern_is_found_recalled_and_signalled_like_any_memory(space):
    space.remember("The Core team meets on Mondays")
    week_of_tasks(space, date(2026, 2, 2))
    recall = space.recall("Is Core overloaded with overdue tasks?")
    assert (recall.hits[0].memory.rule, recall.hits[0].source) == ("overload", "rule")
    assert space.confirm(recall.id, recall.text, model="m").submitted == recall.admitted
    space.signal(recall.hits[0].record_id)
    space.feedback("confirmed", recall=recall.id)
    assert (only(space, "overload").signals, only(space, "overload").reuses) == (2, 1)


def test_each_rule_has_settings_and_a_recency_table_of_its_own(space):
    week_of_tasks(space, date(2026, 2, 2), count=2)
    assert space.near_misses() == [
        "overload: Team Core: week 2026-W06 has 2 of the 3 tasks needed that are still unfinished."
    ]
    space.configure(rules={"overload": {"min_tasks": 2}})
    space.configure(rules={"overload": {"recency": [[60, 9]]}})
    assert only(space, "overload").confidence == 22 + 12 + 9
    space.configure(rules={"overload": {"enabled": False}})
    assert space.memories() == []


def test_track_stores_what_was_sent(space):
    space.track("task", "t", title="Ship", due="2026-04-01")
    space.track("task", "t", title="Ship", due=date(2026, 4, 1), status="open")
    item = space.track("task", "t", title="Ship", due=None)
    assert [each.data["changes"] for each in space.events()] == [
        {"title": "Ship", "due": "2026-04-01"},
        {"title": "Ship", "due": "2026-04-01", "status": "open"},
        {"title": "Ship", "due": None},
    ]
    assert space.items() == [item]
    with pytest.raises(InvalidInput, match="colour: unknown field"):
        space.track("task", "t", colour="red")


class Unowned(Rule):
    name = "unowned"

    def find(self, work):
        old = [each for each in work.items if (work.now - each.created).days >= 3]
        yield Pattern("Work has no owner.", [Occurrence(each.created) for each in old])


def test_a_rule_of_one_s_own_runs_where_the_policy_names_it(open_store, clock):
    space = open_store(rules=[Unowned()]).space("alice")
    space.track("task", "t")
    space.configure(rules={"unowned": {}})
    assert space.memories() == []
    clock.advance(days=5)
    assert space.history(only(space, "unowned").id)[0].at == clock.ago(2)
    assert space.verify().ok

    without = open_store().space("alice")
    assert "'unowned', which is not installed" in without.verify().problems[0].message
    assert without.health()["missing_rules"].verdict == "warn"
    with pytest.raises(InvalidInput, match="no rule is named 'overlod'"):
        without.configure(rules={"overlod": {}})


def test_a_task_that_changes_team_moves_both_teams_patterns(space):
    space.configure(rules={"overload": {"min_tasks": 1}})
    for team in ("Core", "Web", "Data"):
        space.track("task", team, team=team, due=date(2026, 2, 2))
    assert len(space.memories()) == 3
    space.track("task", "Core", team="Web", due=date(2026, 2, 9))
    assert {each.team: each.occurrences for each in space.memories()} == {"Web": 2, "Data": 1}
    assert space.verify().ok


def refund(space, count):
    for _ in range(count):
        id = str(space.position)
        space.track("action", id, title="Give a refund", status="done", context=id)


@pytest.mark.parametrize("by_feedback", [False, True])
def test_a_dismissed_pattern_comes_back_only_on_new_evidence(
    open_store, location, clock, by_feedback
):
    space = open_store(location).space("shop")
    refund(space, 6)
    [memory] = space.surface()
    clock.advance(days=1)
    if by_feedback:
        for _ in range(3):
            space.feedback("corrected", recall=space.surface().id, actor="bo", reason="never")
    else:
        assert space.retract(memory.id, actor="bo", reason="never").retracted == (memory.id,)
    assert space.surface() == space.memories() == []
    assert "prepared" not in space.recall("Which action was prepared? A refund?").text
    fall = space.history(memory.id)[-1]
    assert (fall.stage, fall.actor, fall.at) == (None, "bo", clock.now)
    assert space.as_of(now=clock.ago(0.5)).memory(memory.id).stage == "reusable"

    clock.advance(days=1)
    refund(space, 1)
    again = space.memory(memory.id)
    assert (again.stage, again.occurrences, again.signals) == ("observing", 1, 1)
    assert "after its dismissal" in space.report(memory.id).check().confirmed[1]
    assert space.verify().ok


def test_a_dismissal_needs_trust_can_be_undone_and_is_erased_with_the_items(space):
    refund(space, 2)
    [memory] = space.memories()
    with pytest.raises(InvalidInput, match="can dismiss"):
        space.retract(memory.id, actor="bot", source="assistant")
    space.retract(space.retract(memory.id, actor="bo").id, actor="cy")
    assert space.memories() == [memory]
    assert [each.actor for each in space.history(memory.id) if each.kind == "retracted"] == [
        "bo",
        "cy",
    ]
    for item in space.items():
        space.forget(item.id)
    assert "refund" not in str(list(space.export()))


def test_what_a_rule_handed_out_is_shown_after_it_was_edited(open_store):
    class Before(Rule):
        name = "incidents"

        def find(self, work):
            yield Pattern(f"Page Ana about {work.items[0].title}.", [Occurrence(work.now)])

    class After(Before):
        def find(self, work):
            yield Pattern("Page nobody.", [Occurrence(work.now)])

    space = open_store(rules=[Before()]).space("work")
    space.configure(rules={"incidents": {}})
    for title in ("the Globex outage", "another"):
        space.track("incident", title[:3], title=title)
    recall = space.recall("Page Ana?")
    assert "Page Ana about the Globex outage." in recall.text

    space = open_store(rules=[After()]).space("work")
    step = space.trace(recall.id).steps[0]
    assert (step.text, step.block) == ("Page Ana about the Globex outage.", recall.text)
    assert step.changed == "replaced" and space.report(recall.id).check().ok
    assert space.receipt(recall.id).rules == {"incidents": Before.version}
    assert Before.version != After.version
    space.forget("the")
    assert "Globex" not in str(list(space.export()))
