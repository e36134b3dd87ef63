from datetime import datetime

import pytest

from mnemolog import InvalidInput

VAULT = {
    "Diary/Moving in.md": "---\ndate: 2023-09-04\ntags:\n  - diary\n---\nI live in Tartu.\n",
    "Diary/Old flat.md": "---\nDate Created: 'March 2nd, 2018'\n---\nI live in Graz.\n",
    "People/Ilse Brun.md": "# ilse brun\n\n- Takes no sugar\n",
    "People/Otto Sand.md": "- Takes no sugar\n",
    ".trash/Gone.md": "I live in Oslo.\n",
}


def days(reading):
    return [at and at.date().isoformat() for at in reading.field("at")]


def test_a_vault_keeps_its_dates_and_the_names_of_its_notes(load_folder, store, tmp_path):
    load_folder(VAULT)
    space = store.space("default")
    assert store.import_files(tmp_path / "vault").added == 4
    assert [fact.value for fact in space.facts()] == ["Tartu"]
    assert space.search("Otto")[0].text == "Otto Sand\nTakes no sugar"
    assert space.search("Ilse")[0].text == "Ilse Brun\nTakes no sugar"
    moved = (tmp_path / "vault").rename(tmp_path / "moved")
    assert store.import_files([moved, moved / "People"]).added == 0


def test_notes_of_one_name_with_one_line_are_two_records(load_folder):
    assert len(set(load_folder({"a/Plan.md": "Ship it", "b/Plan.md": "Ship it"}).refs)) == 2


def test_a_daily_note_is_dated_by_its_name_and_a_title_joins_the_name(load_folder):
    files = {"2022-05-06.md": "Swam", "index.md": "---\ntitle: Glazes\n---\n## Blue\nCobalt"}
    reading = load_folder(files)
    assert reading.texts == ["2022-05-06\nSwam", "index > Glazes > Blue\nCobalt"]
    assert days(reading) == ["2022-05-06", None]


def test_the_order_of_day_and_month_is_settled_for_the_vault_or_asked_for(load_folder):
    with pytest.raises(InvalidInput, match=r"vault/a\.md, line 1: .* pass --day-first"):
        load_folder({"a.md": "---\ndate: 01/02/2024\n---\nOne"})
    reading = load_folder({"b.md": "---\ndate: 13/02/2024\n---\nTwo"})
    assert days(reading) == ["2024-02-01", "2024-02-13"]


@pytest.mark.parametrize(
    "front",
    [
        "---\nid: 7\n---\n\n---\ndate: 2021-03-04\ntags:\n  - a\n---\n",
        "\ufeff---\r\n# written by a tool\r\nCreated: 2021-03-04T00:00\r\n...\r\n",
        '\n---\ndate: "[[2021-03-04]]"\n---\n',
    ],
)
def test_no_front_matter_becomes_a_record(load, front):
    reading = load("n.md", front + "Glaze twice.")
    assert reading.texts == ["Glaze twice."]
    assert reading.field("at") == [datetime.fromisoformat("2021-03-04")]


def test_text_between_two_rules_is_not_front_matter(load):
    assert load("n.md", "---\nFirst words\n\n---\nMore").texts == ["First words", "More"]


@pytest.mark.parametrize(
    ("front", "notice"),
    [
        ("date: '{{date}}'", "its date is '{{date}}'"),
        ("date: 01/02/2024", "pass --day-first"),
        ("title: a: b: [", "not valid YAML"),
        ("a: " + "[" * 3000, "not valid YAML"),
        ("a: " + "x" * 40_000, "too large"),
    ],
    ids=range(5),
)
def test_a_note_whose_date_cannot_be_read_is_kept_with_a_notice(load, front, notice):
    reading = load("n.md", f"---\n{front}\n---\nKept")
    assert (reading.texts, days(reading)) == (["Kept"], [None])
    assert notice in reading.notices


def test_aliases_in_front_matter_do_not_swell(load):
    levels = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(60))
    assert load("n.md", f"---\na0: &a0 x\n{levels}title: *a60\n---\nKept").texts == ["Kept"]


def test_a_note_about_a_day_to_come_is_found_now(load):
    assert days(load("n.md", "---\ndate: 2999-01-01\n---\nBook the hall")) == [None]


def test_a_note_that_was_stored_without_its_date_is_not_stored_again(store, save):
    store.import_files(save("n.md", "Glaze twice."))
    assert store.import_files(save("n.md", "---\ndate: 2021-03-04\n---\nGlaze twice.")).added == 0


@pytest.mark.parametrize("title", ['"\\ud800"', '"\\U99999999"', "x" * 2000], ids=range(3))
def test_a_note_with_a_title_that_cannot_be_stored_is_imported(load_folder, store, tmp_path, title):
    load_folder({"a.md": f"---\ntitle: {title}\n---\nKept"})
    assert store.import_files(tmp_path / "vault").added == 1
