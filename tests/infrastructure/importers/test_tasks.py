from datetime import date

import pytest

from mnemolog import InvalidInput
from mnemolog.infrastructure.importers import ItemEntry

ASANA = """\
Task ID,Created At,Completed At,Last Modified,Name,Section/Column,Start Date,Due Date,Projects,Parent Task
11,2024-03-01,2024-03-09,2024-03-10,Launch,Beta,,2024-03-05,"Web,Sales",
12,2024-03-02,,2024-03-02,Write copy,,2024-03-03,2024-03-01,,Launch
"""  # noqa: E501
JIRA = """\
Summary,Issue key,Issue id,Issue Type,Status,Project name,Resolution,Resolved,Due date,Labels,Labels,Parent
Login,W-1,100,Epic,In Progress,Web,,,31/May/23 12:00 AM,,auth,
Crash,W-2,101,Bug,Deploy,Web,Done,03/Apr/23 2:03 PM,,,,100
Theme,W-3,102,Story,Done,Web,Won't Do,04/Apr/23 2:03 PM,,,,X-9
"""  # noqa: E501
LINEAR = """\
ID,Team,Title,Status,Project,Labels,Canceled,Due Date,Parent issue
C-1,Core,Sync,Todo,Mobile,"UI, Bug",,Mon Feb 27 2023 19:00:00 GMT-0500 (EST),
C-2,Core,Undo,Canceled,,,Sat Feb 11 2023 01:51:53 GMT+0000 (GMT),,C-1
"""


def test_an_asana_export_is_read(load):
    reading = load("a.csv", ASANA)
    launch, copy = reading.items
    assert launch == ItemEntry(
        "a.csv, line 2",
        "task",
        "11",
        title="Launch",
        team="Web",
        context="Beta",
        due=date(2024, 3, 5),
        status="done",
        created=date(2024, 3, 1),
        finished=date(2024, 3, 9),
        updated=date(2024, 3, 10),
    )
    assert (copy.parent, copy.team, copy.status, copy.started) == ("11", None, "open", None)
    assert reading.notices == "due before it was created"


def test_a_jira_export_is_read(load):
    reading = load("j.csv", JIRA)
    assert reading.column("id") == ["W-1", "W-2", "W-3"]
    assert reading.column("kind") == ["task", "incident", "task"]
    assert reading.column("status") == ["started", "done", "cancelled"]
    assert reading.column("parent") == [None, "W-1", "X-9"]
    assert (reading.items[0].due, reading.items[0].context) == (date(2023, 5, 31), "auth")
    assert reading.items[1].finished.isoformat() == "2023-04-03T14:03:00"
    assert "'Deploy' is unknown, and read as done" in reading.notices


def test_a_linear_export_is_read(load):
    sync, undo = load("l.csv", LINEAR).items
    assert (sync.kind, sync.team, sync.context) == ("incident", "Core", "Mobile")
    assert sync.due == date(2023, 2, 28)
    assert (undo.status, undo.parent) == ("cancelled", "C-1")
    assert undo.finished.isoformat() == "2023-02-11T01:51:53+00:00"


def test_any_table_is_read_with_a_mapping(load):
    columns = {"id": "#", "title": "What", "team": "Crew", "context": "Site", "status": "Phase"}
    content = "#,What,Crew,Site,Phase\n7,Dig,North,Pier,Handed over\n"
    (item,) = load("t.csv", content, columns=columns, statuses={"handed over": "done"}).items
    assert item == ItemEntry("t.csv, line 2", "task", "7", "Dig", "North", "Pier", status="done")


def test_a_done_column_can_hold_ticks(load):
    reading = load("t.csv", "Task,Done\na,x\nb,FALSE\nc,\nd,2024-01-02\n")
    assert reading.column("status") == ["done", "open", "open", "done"]
    assert "done, with no date for that" in reading.notices


def test_a_reopened_item_is_not_finished(load):
    (item,) = load("t.csv", "Title,Status,Resolved\na,Reopened,2024-01-02\n").items
    assert (item.status, item.finished) == ("open", None)


def test_spellings_of_a_team_are_one_team(load):
    reading = load("t.csv", "Task,Team\na,OPS\nb,Ops\nc,Ops\nd,C#\ne,C++\n")
    assert reading.column("team") == ["Ops", "Ops", "Ops", "C#", "C++"]
    assert "'OPS' is read as 'Ops'" in reading.notices


@pytest.mark.parametrize("ruined", ["7.18656E+14", '"7,18656E+14"', "718656000000000"])
def test_ruined_ids_never_merge_tasks_and_stay_stable(load, ruined):
    header = "Task ID,Name,Created At,Completed At\n"
    old = load("t.csv", f"{header}{ruined},a,2024-01-01,\n{ruined},b,2024-01-01,\n")
    rows = f"{ruined},c,2024-01-05,\n{ruined},b,2024-01-01,2024-01-06\n{ruined},a,2024-01-01,\n"
    new = load("t.csv", header + rows)
    assert len(set(new.column("id"))) == 3
    assert new.column("id")[:0:-1] == old.column("id")
    assert "a spreadsheet ruined the id" in old.notices


def test_ids_that_were_only_formatted_are_restored(load):
    reading = load("t.csv", 'ID,Task\n12.0,a\n1.2345E+4,b\n"1,234",c\n1.10,d\n007,e\n')
    assert reading.column("id") == ["12", "12345", "1234", "1.10", "007"]


def test_identical_rows_without_ids_are_two_items(load):
    assert len(set(load("t.csv", "Task,Due\na,\na,\n").column("id"))) == 2


def test_two_items_cannot_share_an_id(load):
    with pytest.raises(InvalidInput, match=r"line 3: the id is '1'; another item has it.*line 2"):
        load("t.csv", "ID,Title,Status\n1,a,Open\n1,b,Open\n")


def test_the_last_row_of_a_repeated_item_stands(load):
    reading = load("t.csv", "ID,Title,Status\n1,a,Open\n1,a,Done\n")
    assert reading.column("status") == ["done"]
    assert reading.reasons == ["a later row has the same item"]


def test_a_parent_title_that_several_rows_have_is_not_guessed(load):
    reading = load("t.csv", "ID,Task,Parent\n1,a,\n2,a,\n3,b,a\n")
    assert reading.column("parent") == [None] * 3
    assert "the parent matches no row, or several" in reading.notices


def test_a_bad_row_can_be_skipped(load):
    reading = load("t.csv", "ID,Task,Due\n1,a,soon\n2,b,\n", skip_bad_rows=True)
    assert reading.column("id") == ["2"]
    assert reading.reasons[0].startswith("unreadable: Due is 'soon'")


def test_ids_cut_to_fifteen_digits_are_not_trusted(load):
    def ids(last_digits):
        rows = "".join(f"12083456789012{n}{d},t{n}\n" for n, d in enumerate(last_digits))
        return load("t.csv", "ID,Task\n" + rows).column("id")

    assert all(item_id.startswith("row:") for item_id in ids("00000"))
    assert ids("00007")[0] == "1208345678901200"


def test_an_empty_header_turns_a_default_column_off(load):
    (item,) = load("t.csv", "Task,Complete\na,50%\n", columns={"finished": ""}).items
    assert item.status == "open"


@pytest.mark.parametrize("header", ["Date modified", "Modified Date", "updated_on", "Last edited"])
def test_the_date_of_an_update_is_found_however_its_header_is_worded(load, header):
    (item,) = load("t.csv", f"Title,Status,{header}\nOil the lock,closed,2018-06-20\n").items
    assert item.updated.isoformat() == "2018-06-20"
