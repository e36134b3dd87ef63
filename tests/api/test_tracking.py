"""Changes to items may arrive in any order."""

from datetime import UTC, datetime, timedelta
from itertools import permutations

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

FIRST = datetime(2025, 8, 1, tzinfo=UTC)
FIELDS = st.fixed_dictionaries(
    {},
    optional={
        "status": st.sampled_from(["open", "started", "done", "cancelled"]),
        "team": st.sampled_from([None, "Core", "Web"]),
        "parent": st.sampled_from([None, "plan"]),
    },
)


def change(id, day, **fields):
    return {"kind": "task", "id": id, "at": FIRST + timedelta(days=day), **fields}


def state(item):
    return item.status, item.team, item.parent, item.created, item.started, item.finished


def test_a_task_that_was_open_later_stays_open_in_any_order_of_arrival(open_store, location):
    space = open_store(location).space("work")
    for number, order in enumerate(permutations([(0, "open"), (19, "open"), (9, "done")])):
        for day, status in order:
            item = space.track(**change(f"t{number}", day, status=status))
        assert (item.status, item.created, item.finished) == ("open", FIRST, None)
    assert {item.status for item in space.as_of(now="2025-08-15").items()} == {"done"}
    assert all(each.data["changes"] for each in space.events())


def test_an_undated_change_outweighs_an_earlier_one_that_arrives_late(space, clock):
    space.track("task", "t", status="open", at=clock.ago(20))
    space.track("task", "t", status="open")
    assert space.track("task", "t", status="done", at=clock.ago(10)).status == "open"


def test_track_gives_the_item_as_it_stands_after_a_write_from_a_fast_clock(space, clock):
    clock.advance(days=700)
    space.track("task", "t", status="started")
    clock.advance(days=-700)
    assert space.track("task", "t", status="done").status == space.items()[0].status == "done"


def test_the_same_dated_changes_add_nothing_the_second_time(open_store, location):
    space = open_store(location).space("work")
    changes = [change("t", 0, title="Ship"), change("t", 3, status="done"), change("t", 5)]
    assert space.track_many(changes) == 2
    assert space.track_many(reversed(changes)) == 0
    assert space.position == 2


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(FIELDS, min_size=2, max_size=6), st.randoms())
def test_any_order_of_arrival_gives_the_same_item(store, sent, random):
    space = store.space(f"work {len(store.spaces())}")
    shuffled = list(enumerate(sent))
    random.shuffle(shuffled)
    space.track_many(change("in order", day, **fields) for day, fields in enumerate(sent))
    space.track_many(change("shuffled", day, **fields) for day, fields in shuffled)
    first, second = space.items()
    assert state(first) == state(second)


def test_an_item_keeps_who_how_urgent_what_and_fields_of_one_s_own(open_store, location):
    space = open_store(location, mask_secrets=True).space("work")
    own = {"sprint": 7, "session": "s1", "reporter": {"name": "Ines"}}
    space.track("task", "T-1", title="Ship the parcel", assignee="Ana", priority=0, metadata=own)
    space.track("task", "T-2", title="Ship the crate", assignee="Bo", priority=3)
    space.track("task", "T-2", description="Marta has the DB_PASSWORD=hunter2hunter2")
    space.items()[0].metadata["reporter"].clear()

    def ids(**where):
        found = [item.id for item in space.items(where=where)]
        assert sorted(hit.item.id for hit in space.search("ship", where=where)) == found
        return found

    assert ids(assignee="Ana") == ids(sprint=7) == ids(priority={"lt": 2}) == ["T-1"]
    assert ids(session="s1") == []
    assert "Assignee: Ana. Priority: 0." in space.recall("parcel").text
    assert space.items()[0].metadata == own and "hunter2" not in space.items()[1].description
    assert [each.matched for each in space.about("Ines")] == [("changes.metadata.reporter.name",)]
    assert space.track("task", "T-1", metadata=None, assignee=None).metadata == {}
    space.forget(about=["Marta"])
    assert [item.id for item in space.items()] == ["T-1"] and space.verify().ok


def test_a_task_file_fills_them_and_adds_nothing_the_second_time(store, tmp_path):
    (file := tmp_path / "tasks.csv").write_text(
        "Issue key,Summary,Status,Assignee,Priority,Description,Created,Points\n"
        'A-1,Ship,Open,Ana Reis,High,"Two\nlines",2026-01-05,3\nA-2,Pack,Open,,2,,2026-01-06,\n'
    )
    for added in (2, 0):
        report = store.import_files([file], space="work", metadata_columns=["Points"])
        assert (report.added, report.changed) == (added, 0)
    items = store.space("work").items()
    assert [(e.assignee, e.priority, e.description, e.metadata) for e in items] == [
        ("Ana Reis", "High", "Two\nlines", {"Points": "3"}),
        (None, 2, None, {}),
    ]
