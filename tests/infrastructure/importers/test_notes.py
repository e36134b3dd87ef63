import pytest

from mnemolog import InvalidInput

MARKDOWN = """\
---
tags: work
---
# Harbour

It opens
at nine.

People
------
1. Ann leads
   - since May
2. Bob audits

```
# not a heading

code
```
## Call the bank
"""


def test_markdown_is_cut_into_blocks_under_their_headings(load):
    reading = load("n.md", MARKDOWN)
    assert reading.texts == [
        "Harbour\nIt opens\nat nine.",
        "Harbour > People\nAnn leads\n   - since May",
        "Harbour > People\nBob audits",
        "Harbour > People\n```\n# not a heading\n\ncode\n```",
        "Harbour\nCall the bank",
    ]
    assert reading.field("context")[:2] == ["Harbour", "People"]
    assert reading.records[0].place == "n.md, line 6"
    assert reading.reasons == ["front matter"]


def test_a_new_list_item_is_the_only_new_record(load):
    before, after = load("n.md", "1. a\n2. b\n"), load("n.md", "1. new\r\n2. a \r\n3. b")
    assert after.refs[1:] == before.refs


def test_text_is_read_by_paragraph_or_if_it_has_none_by_line(load):
    assert load("n.txt", "a\nb\n\nc\n").texts == ["a\nb", "c"]
    assert load("n.txt", "a\nb\n").texts == ["a", "b"]
    assert load("n.txt", "a\nb\n\nc\n", format="lines").texts == ["a", "b", "c"]


def test_a_table_of_notes_gives_typed_fields(load):
    content = "Title;Note;Author;Date;Pinned;Salience;TTL;Role\nT;a;ann;31.1.24;YES;0,5;p1d;User\n"
    (record,) = load("n.csv", content).records
    assert record.fields.pop("at").isoformat() == "2024-01-31T00:00:00"
    assert record.fields.pop("ref")
    assert record.fields == {
        "text": "T\na",
        "actor": "ann",
        "pinned": True,
        "salience": 0.5,
        "ttl": "P1D",
        "source": "user",
    }


def test_other_columns_are_reported_or_kept_on_request(load):
    content = "Said,floor,zip\nhello,3,01234\n"
    assert "not read: floor, zip" in load("n.csv", content, columns={"text": "said"}).notices
    kept = load("n.csv", content, columns={"text": "said"}, metadata_columns=["floor", "zip"])
    assert kept.field("metadata") == [{"floor": 3, "zip": "01234"}]


def test_a_note_can_be_longer_than_the_csv_modules_default(load):
    assert load("n.csv", "text\n" + "x" * 200_000).texts == ["x" * 200_000]


@pytest.mark.parametrize(
    ("column", "cell"),
    [("pinned", "maybe"), ("salience", "NaN"), ("ttl", "30"), ("source", "x")],
)
def test_a_bad_cell_is_named(load, column, cell):
    with pytest.raises(InvalidInput, match=f"line 2: {column} is '{cell}'; "):
        load("n.csv", f"text,{column}\na,{cell}\n")


def test_a_context_in_two_spellings_is_pointed_out(load):
    reading = load("n.csv", "text,topic\na\xa0b,work\nc,WORK\nd,WORK\n")
    assert reading.texts[0] == "a b"
    assert reading.notices == "the context 'WORK' was 'work' above"


@pytest.mark.parametrize(
    "line", ["Date: 2018-06-20", "* date: 20 June 2018", "**Date:** 20/06/2018"]
)
def test_a_decision_record_is_dated_by_the_line_under_its_title(load, line):
    reading = load("0003.md", f"# 3. Cache\n\n{line}\n\n## Decision\n\nWe keep none.\n")
    assert {at.isoformat() for at in reading.field("at")} == {"2018-06-20T00:00:00"}
    assert reading.refs[-1] == load("0003.md", "# 3. Cache\n## Decision\nWe keep none.\n").refs[-1]


def test_a_journal_takes_none_of_its_dates_and_a_doubtful_date_is_reported(load):
    journal = load("j.md", "Date: 2018-06-20\nRain\n\nDate: 2018-06-21\nSun\n")
    assert journal.field("at") == [None, None]
    assert "--day-first" in load("a.md", "Date: 01/02/2018\n").notices


def test_an_empty_tick_box_is_skipped(load):
    reading = load("a.md", "- [ ] Oil the lock\n- [ ]  \n- [x]\n")
    assert (reading.texts, len(reading.skipped)) == (["[ ] Oil the lock"], 2)


def test_a_note_keeps_its_words_and_not_its_inline_pictures(load):
    data = "data:image/png;base64," + "aB3+" * 200_000
    reading = load("a.md", f"The tap ![]({data})\ndrips.\n\n[image1]: <{data}>\n")
    assert reading.texts == ["The tap ![]([image/png])\ndrips."]
    assert "encoded data" in reading.notices


def test_an_excalidraw_note_gives_its_words_and_not_its_shapes(load):
    note = (
        "---\nexcalidraw-plugin: parsed\n---\n==⚠ Switch to the drawing. ⚠==\n\n"
        "# Excalidraw Data\n## Text Elements\nFuse box ^k3Jd9xQ1\n\n"
        "%%\n## Drawing\n```compressed-json\n" + ("N4Ig" * 64 + "\n\n") * 2000 + "```\n%%\n"
    )
    assert load("a.excalidraw.md", note).texts == ["Fuse box"]
