import json
import os
from datetime import UTC, date, datetime

import pytest

from mnemolog import InvalidInput
from mnemolog.infrastructure.importers import read
from mnemolog.infrastructure.importers.records import outlines

GRAPH = [
    {"type": "entity", "name": "Ada_Voss", "entityType": "person", "observations": ["Rows", " "]},
    {"type": "entity", "name": "Quay", "entityType": "club", "observations": []},
    {"type": "relation", "from": "Ada_Voss", "to": "Quay", "relationType": "coaches_at"},
]
TRELLO = """\
Card ID,Card Name,Labels,Due Date,Last Activity Date,List Name,Board Name,Archived,Due Complete
66000000000000000000000a,Oil the oars,"Boats (sky_dark), Bug (red)",2024-04-02T15:00:00.000Z,\
2024-04-01T09:00:00.000Z,To Do,Club,false,true
66000000000000000000000b,Fix the slip,,,2024-04-01T09:00:00.000Z,Doing,Club,false,false
66000000000000000000000c,Sell the van,,,2024-04-01T09:00:00.000Z,To Do,Club,true,false
66000000000000000000000d,Pay the fees,,,2024-04-01T09:00:00.000Z,Done,Club,true,false
"""
TODOIST = """\
TYPE,CONTENT,DESCRIPTION,PRIORITY,INDENT,AUTHOR,RESPONSIBLE,DATE,DATE_LANG,TIMEZONE,DEADLINE
meta,view_style=list,,,,,,,,,
task,Mail ann@example.org @desk,,4,1,,,every monday,en,Europe/Riga,
section,Roof,,,,,,,,,
task,Clear the gutter,,4,1,,,3 Jan 14:00,en,Europe/Riga,
note,Borrow a ladder,,,,,,,,,
,,,,,,,,,,
task,Find gloves,,4,2,,,Dec 20,en,Europe/Riga,
task,Buy sacks,,4,2,,,tomorrow,en,Europe/Riga,
task,Order tiles,,4,1,,,today,en,Europe/Riga,2024-03-01
"""
OUTLINE = """\
<?xml version="1.0" encoding="UTF-8"?>
<opml version="2.0"><head><title>{title}</title></head><body>
<outline text="Regatta" created="Sat, 09 Mar 2024 14:57:36 GMT">
  <outline text="&lt;b&gt;Food&lt;/b&gt; &amp;amp; drink" _note="No nuts&#10;Café opens at 8">
    <outline text="Order soup" _complete="true"/>
  </outline>
  <outline text=""><outline text="Hire a tent"/></outline>
</outline>
</body></opml>
"""


@pytest.mark.parametrize(
    "saved", [GRAPH, json.dumps({"entities": GRAPH[:2], "relations": GRAPH[2:]})]
)
def test_each_observation_and_relation_of_a_graph_names_its_entity(load, saved):
    reading = load("memory.json", saved)
    assert reading.texts == ["Ada Voss (person)\nRows", "Quay (club)", "Ada Voss coaches at Quay"]
    assert (set(reading.field("source")), reading.reasons) == ({"assistant"}, ["no text"])


def test_a_bad_part_of_a_graph_is_named(load):
    with pytest.raises(InvalidInput, match="line 2: to is None"):
        load("memory.jsonl", [GRAPH[1], {"from": "Quay", "relationType": "owns"}])


def test_a_ticked_trello_card_is_done_and_an_archived_one_is_not_left_open(load):
    reading = load("board.csv", TRELLO)
    assert reading.column("status") == ["done", "started", "cancelled", "done"]
    card = reading.items[0]
    assert (card.title, card.team, card.context, card.kind) == (
        "Oil the oars",
        "Club",
        "Boats",
        "incident",
    )
    assert card.due == datetime(2024, 4, 2, 15, tzinfo=UTC)
    assert card.created == datetime.fromtimestamp(0x66000000, UTC)


def test_todoist_tasks_have_their_project_section_parent_and_due_date(save):
    path = save("Barn [2203306141].csv", TODOIST)
    os.utime(path, (0, datetime(2023, 12, 28, 12, tzinfo=UTC).timestamp()))
    entries = list(read(path))
    mail, gutter, gloves, sacks, tiles = items = [e for e in entries if hasattr(e, "kind")]
    assert (mail.title, mail.context, mail.due) == ("Mail ann@example.org", "desk", None)
    assert gutter.due == datetime(2024, 1, 3, 12, tzinfo=UTC)
    assert [gloves.due, sacks.due, tiles.due] == [
        date(2023, 12, 20),
        date(2023, 12, 29),
        date(2024, 3, 1),
    ]
    assert [item.parent for item in items] == [None, None, gutter.id, gutter.id, None]
    assert {(item.team, item.context) for item in items[1:]} == {("Barn", "Roof")}
    assert "'every monday' is not one date" in str(entries)
    assert "a comment on a task" in str(entries)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_each_node_of_an_outline_has_its_note_and_its_path(load, encoding):
    reading = load("map.xml", OUTLINE.format(title="Summer").encode(encoding))
    assert reading.texts == [
        "Summer\nRegatta",
        "Summer > Regatta\nFood & drink\nNo nuts\nCafé opens at 8",
        "Summer > Regatta > Food & drink\nOrder soup",
        "Summer > Regatta\nHire a tent",
    ]
    assert reading.field("at")[0] == datetime(2024, 3, 9, 14, 57, 36, tzinfo=UTC)


@pytest.mark.parametrize("title", ["", "regatta", "Summer"])
def test_a_mind_map_becomes_a_plan_with_its_tasks(load, title):
    reading = load("map.opml", OUTLINE.format(title=title), as_plan=True)
    *_, regatta, food, soup, tent = reading.items
    assert reading.column("kind").count("plan") == 1
    assert reading.items[0].title == ("Summer" if title == "Summer" else "Regatta")
    assert [food.parent, soup.parent, tent.parent] == [regatta.id, food.id, regatta.id]
    assert (soup.status, tent.status) == ("done", "open")
    assert ["No nuts" in text for text in reading.texts] == [True]


def test_an_untitled_outline_with_several_tops_is_a_plan_named_after_its_file(load):
    outline = '<opml><body><outline text="A"/><outline text="B"/></body></opml>'
    reading = load("Move.opml", outline, as_plan=True)
    assert reading.column("title") == ["Move", "A", "B"]
    assert reading.column("kind") == ["plan", "task", "task"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE opml [<!ENTITY a "b">]><opml/>', "declares XML entities"),
        (
            "<opml>" + '<outline text="x">' * 1000 + "</outline>" * 1000 + "</opml>",
            "nested over 64 deep",
        ),
        ('<opml><body>\n<outline text="R&D"/>', "not valid XML .*line 2"),
        ('<opml><body><outline text="x"/>', "not valid XML"),
        ('<opml><outline text="' + "x" * 2**21, "is over 1 MiB"),
        ("<html/>", "so it is not OPML"),
    ],
    ids=range(6),
)
def test_an_unusable_outline_is_refused_with_its_cause(load, monkeypatch, content, message):
    monkeypatch.setattr(outlines, "_MOST_BYTES", 2**20)
    with pytest.raises(InvalidInput, match=message):
        load("a.opml", content)


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("memory.jsonl", GRAPH, {}),
        ("board.csv", TRELLO, {}),
        ("Barn.csv", TODOIST, {}),
        ("map.opml", OUTLINE, {}),
        ("map.opml", OUTLINE, {"as_plan": True}),
    ],
    ids=["graph", "trello", "todoist", "outline", "plan"],
)
def test_a_second_import_adds_nothing(store, save, name, content, options):
    path = save(name, content)
    planned = store.import_files(path, dry_run=True, **options).added
    assert planned == store.import_files(path, **options).added > 0
    again = store.import_files(save(name, content), **options)
    assert (again.events, again.already_there) == (0, planned)
