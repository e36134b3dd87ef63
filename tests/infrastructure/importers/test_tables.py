from dataclasses import replace
from datetime import date

import pytest

from mnemolog import InvalidInput

HEADER = "ID,Title,Team,Due date\n"
ROWS = '1,"Fix\ndoor",Ops,2024-03-14\n2,Task,Ops,\n'
CLEAN = HEADER + ROWS


def placeless(reading):
    return [replace(item, place="") for item in reading.items]


@pytest.mark.parametrize(
    ("content", "reasons"),
    [
        ("sep=;\n" + CLEAN.replace(",", ";"), []),
        (CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"), []),
        (CLEAN.replace(",", ", ") + "\n , ,\n", []),
        ("id,TITLE ,team,due_date,\n" + ROWS, []),
        ("Clave,Resumen,Equipo,Fecha de vencimiento\n" + ROWS, []),
        ("Task\n\nProject,Harbour\n" + CLEAN, ["above the header"] * 2),
        (CLEAN + "Total,2,,\n", ["totals row"]),
        (CLEAN.replace("2,Task,Ops,", "Title,ID,Due date,Team\nTask,2,,Ops"), ["repeated header"]),
    ],
    ids=range(8),
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(load, content, reasons):
    reading = load("t.csv", content)
    assert placeless(reading) == placeless(load("clean.csv", CLEAN))
    assert reading.reasons == reasons


def test_a_place_is_the_line_on_which_the_row_starts(load):
    assert load("t.csv", CLEAN).column("place") == ["t.csv, line 2", "t.csv, line 4"]


def test_a_workbook_is_read_from_the_sheet_with_the_table(load):
    rows = [
        [],
        [None, "ID", "Title", "Team", "Due date"],
        [None, 1.0, "Fix door", "Ops", date(2024, 3, 14)],
        [None, 2, "Task", "Ops"],
    ]
    sheets = {"About": [["Note"], ["Read me"]], "Work": rows}
    reading = load("t.xlsx", sheets)
    assert placeless(reading) == placeless(load("clean.csv", CLEAN))
    assert reading.items[0].place == "t.xlsx, sheet Work, row 3"
    assert [entry.place for entry in reading.skipped] == ["t.xlsx, sheet About"]
    assert load("t.xlsx", sheets, sheet="about").texts == ["Read me"]
    with pytest.raises(InvalidInput, match="no sheet 'x'; it has About, Work"):
        load("t.xlsx", sheets, sheet="x")


def test_an_unclosed_quote_does_not_swallow_rows_in_silence(load):
    with pytest.raises(InvalidInput, match=r"line 2: a quote is not closed.*lines 2 to 3"):
        load("t.csv", HEADER + '1,"Fix,Ops,\n2,Paint,Ops,\n')


def test_cells_beyond_the_header_are_an_error_and_missing_ones_a_notice(load):
    with pytest.raises(InvalidInput, match="line 2: '2024-03-14' is under no header"):
        load("t.csv", HEADER + "1,Fix, then paint,Ops,2024-03-14\n")
    assert "has 2 cells and the header 4" in load("t.csv", HEADER + "1,Fix\n").notices


def test_a_header_alone_is_reported(load):
    assert "no rows" in load("t.csv", HEADER).notices


def test_a_chosen_column_must_exist(load):
    with pytest.raises(InvalidInput, match="no column named 'Crew' among ID, Title"):
        load("t.csv", CLEAN, columns={"team": "Crew"})
    with pytest.raises(InvalidInput, match="unknown column field 'colour'"):
        load("t.csv", CLEAN, columns={"colour": "Team"})


def test_a_ttl_needs_its_unit(load):
    assert load("a.csv", "text,ttl\nMilk,30d\nRent,p1y\n").field("ttl") == ["30d", "P1Y"]
    with pytest.raises(InvalidInput, match="line 2: ttl is '30'; write a duration with its unit"):
        load("a.csv", "text,ttl\nMilk,30\n")
