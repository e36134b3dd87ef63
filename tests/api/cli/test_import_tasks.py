from datetime import date

import pytest

HEADER = "ID,Title,Type,Status,Created,Started,Completed,Updated,Due"
OPEN = "T-1,Ship,Task,Open,2024-01-01,,,2024-01-02,2024-01-10"
MOVED = "T-1,Ship,Task,Open,2024-01-01,,,2024-01-09,2024-01-20"
DONE = "T-1,Ship,Task,Done,2024-01-01,2024-01-12,2024-01-15,2024-01-16,2024-01-20"
REOPENED = "T-1,Ship,Task,Open,2024-01-01,2024-01-12,,2024-02-01,2024-01-20"
REDONE = "T-1,Ship,Task,Done,2024-01-01,2024-01-12,2024-02-05,2024-02-05,2024-01-20"
BUG = "T-1,Ship,Bug,Open,2024-01-01,,,2024-01-05,2024-01-10"
EXPORTS = [OPEN, MOVED, DONE, REOPENED, REDONE]


@pytest.fixture
def load(cli, file):
    return lambda *rows, header=HEADER: cli.json("import", file("tasks.csv", header, *rows))


@pytest.fixture
def tasks(open_store):
    return open_store(clock=None).space("default")


def on(space, day):
    return [(item.status, item.due.day) for item in space.as_of(now=day).items()]


def test_a_row_replays_the_life_of_its_task(load, tasks):
    load(DONE)
    days = ("2023-12-31", "2024-01-01", "2024-01-12", "2024-01-15")
    assert [on(tasks, day) for day in days] == [
        [],
        [("open", 20)],
        [("started", 20)],
        [("done", 20)],
    ]


def test_a_newer_export_dates_its_differences_at_the_update(load, tasks):
    assert [load(row)["changed"] for row in EXPORTS] == [0, 1, 1, 1, 1]
    days = ("2024-01-08", "2024-01-09", "2024-01-31", "2024-02-01", "2024-02-05")
    states = [("open", 10), ("open", 20), ("done", 20), ("open", 20), ("done", 20)]
    assert [on(tasks, day) for day in days] == [[state] for state in states]


@pytest.mark.parametrize("newer", range(len(EXPORTS)))
def test_the_same_or_an_older_export_appends_nothing(load, tasks, newer):
    load(EXPORTS[newer])
    position = tasks.position
    assert [load(row)["events"] for row in EXPORTS[: newer + 1]] == [0] * (newer + 1)
    assert tasks.position == position


def test_a_task_that_was_done_again_has_the_later_date(load, tasks):
    load(DONE), load(REDONE)
    assert tasks.items()[0].finished.date() == date(2024, 2, 5)


def test_an_older_export_of_the_same_day_does_not_reopen(load):
    morning = "T-1,Ship,Task,Open,2024-01-01,,,2024-01-15,"
    load(morning), load("T-1,Ship,Task,Done,2024-01-01,,2024-01-15,2024-01-15,")
    assert "later state" in load(morning)["skipped"][0]["message"]


def test_a_change_by_hand_outlasts_the_file(cli, load, tasks):
    load(OPEN)
    cli.text("track", "task", "T-1", "--status", "done")
    assert load(OPEN)["events"] == 0
    assert tasks.items()[0].status == "done"


def test_a_missing_column_clears_nothing_and_an_empty_cell_does(load, tasks):
    load(OPEN)
    load("T-1,Ship it,Open,2024-01-03", header="ID,Title,Status,Updated")
    assert [(item.title, item.due) for item in tasks.items()] == [("Ship it", date(2024, 1, 10))]
    load("T-1,Ship it,Task,Open,2024-01-01,,,2024-01-04,")
    assert tasks.items()[0].due is None


def test_a_task_that_became_a_bug_is_a_task_no_more(load, tasks):
    for row in (OPEN, BUG, OPEN, BUG):
        load(row)
    assert {item.kind: item.status for item in tasks.items()} == {
        "task": "cancelled",
        "incident": "open",
    }


def test_an_erased_item_stays_erased(cli, load, tasks):
    load(OPEN)
    cli.text("forget", "T-1")
    assert "stays erased" in load(DONE)["skipped"][0]["message"]
    assert tasks.items() == []


def test_a_list_of_ticks_is_followed_and_makes_nothing_late(load, tasks):
    def ticks(tick):
        return load(*(f"Job {n},2024-01-10,{tick}" for n in range(3)), header="Task,Due,Done")

    assert [ticks("yes")["added"], ticks("yes")["events"]] == [3, 0]
    assert tasks.memories() == []
    assert [ticks("")["changed"], ticks("")["events"]] == [3, 0]
    assert [ticks("yes")["changed"], ticks("yes")["events"]] == [3, 0]


def test_times_are_read_in_the_spaces_zone_with_own_statuses(cli, file, tasks):
    cli.text("config", "zone=Asia/Tokyo")
    rows = file("tasks.csv", "Task,Status,Created,Squad", "Ship,Live,2024-01-01 09:00,Ops")
    cli.text("import", rows, "--status", "Live=done", "--team-column", "Squad")
    [item] = tasks.items()
    assert (item.created.hour, item.status, item.team) == (0, "done", "Ops")


def test_a_bad_task_row_is_named_before_anything_is_written(cli, file, path):
    rows = file("tasks.csv", "Task,Due,Team", "Fine,2024-01-01,A", f"Bad,2024-01-01,{'x' * 2000}")
    assert "tasks.csv, line 3: team" in cli.error("import", rows)
    assert not path.exists()
