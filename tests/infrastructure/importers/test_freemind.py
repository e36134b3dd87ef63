import pytest

from mnemolog import InvalidInput

MAP = """<map version="1.0.1">
<!-- Saved by hand -->
<node TEXT="Boat">
<node CREATED="1684656900000" TEXT="Paint the &lt;b&gt; hull"><icon BUILTIN="button_ok"/></node>
<node LINK="https://example.org/s"><richcontent TYPE="NODE"><html><head><style>p {}</style></head>
<body><p>Mend the
  <b>jib</b>&nbsp;sail</p></body></html></richcontent>
<richcontent TYPE="NOTE"><html><body><p>Ask Ida</p><p>Bring thread</p></body></html></richcontent>
</node>
</node>
</map>"""


def test_each_node_of_a_map_is_a_record_with_its_path(load):
    reading = load("boat.mm", MAP)
    assert reading.texts == [
        "Boat",
        "Boat\nPaint the <b> hull",
        "Boat\nMend the jib sail\nAsk Ida\nBring thread\nhttps://example.org/s",
    ]
    assert reading.field("at")[1].isoformat() == "2023-05-21T08:15:00+00:00"


def test_a_map_becomes_a_plan_with_its_branches_as_tasks(load):
    plan, hull, sail = load("boat.mm", MAP, as_plan=True).items
    assert (plan.kind, plan.title, hull.parent, sail.parent) == ("plan", "Boat", plan.id, plan.id)
    assert (hull.status, sail.status) == ("done", "open")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (MAP[:-10], "not valid XML"),
        ("<map>" + "<node>" * 100 + "</node>" * 100 + "</map>", "nested over 64 deep"),
        ('<!DOCTYPE map [<!ENTITY a "b">]><map/>', "declares XML entities"),
    ],
    ids=range(3),
)
def test_a_map_that_cannot_be_read_is_refused_with_its_cause(load, content, cause):
    with pytest.raises(InvalidInput, match=cause):
        load("boat.mm", content, format="freemind")
