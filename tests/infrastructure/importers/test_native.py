import json
import unicodedata

import pytest

from mnemolog import InvalidInput

NOTES = [
    {"text": "Café at nine", "at": "2024-03-14T09:30:00Z", "ttl": "1h", "salience": 1},
    {"text": "Again"},
    {"text": "Again"},
]
LINES = "".join(json.dumps(note, ensure_ascii=False) + "\n" for note in NOTES)


def test_fields_pass_through_and_a_naive_time_stays_naive(load):
    given = {"text": " a ", "ref": "r", "ttl": "P1D", "metadata": {"n": 1}, "colour": "teal"}
    (record,) = load("n.jsonl", [{**given, "space": "s", "at": "2024-03-14 09:30"}]).records
    assert (record.place, record.space) == ("n.jsonl, line 1", "s")
    assert record.fields.pop("at").isoformat() == "2024-03-14T09:30:00"
    assert record.fields == given


@pytest.mark.parametrize(
    "content",
    [
        LINES.replace("\n", "\r\n\r\n").encode("utf-16"),
        LINES.replace("\n", "\r").encode("utf-8-sig"),
        LINES.replace("09:30:00Z", "15:00:00+05:30").replace(": 1}", ": 1.0}"),
        unicodedata.normalize("NFD", LINES),
        f"```json\n// saved by hand\n{LINES}```",
        json.dumps(NOTES),
        json.dumps(NOTES, indent=2, sort_keys=True),
        "\n".join(json.dumps(note, indent=2) for note in NOTES),
    ],
    ids=range(8),
)
def test_a_file_saved_again_gives_the_same_records(load, content):
    expected = [record.fields for record in load("n.jsonl", LINES).records]
    assert [record.fields for record in load("other.json", content).records] == expected


def test_identical_lines_are_two_records_and_added_lines_change_no_ref(load):
    before = set(load("n.jsonl", NOTES).refs)
    after = set(load("n.jsonl", [{"text": "New"}, *NOTES, {"text": "Again"}]).refs)
    assert (len(before), len(after)) == (3, 5)
    assert before < after


def test_derived_refs_never_change_between_versions(load):
    assert load("n.jsonl", NOTES[1:]).refs == [
        "import:76cfcf2a2c0b950d5691a36b",
        "import:76cfcf2a2c0b950d5691a36b:2",
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "cut', "not valid JSON"),
        ('{"text": "a",', "not valid JSON"),
        ('"words"', "found 'words'; write a JSON object"),
        ('{"txt": "a"}', "text is missing"),
        ('{"text": 5}', "text is 5; write it as a string"),
        ('{"text": "a", "at": "noon"}', "at is 'noon'"),
        ('{"text": "a", "space": [1]}', r"space is \[1\]"),
        ('{"text": "a", "metadata": ' + "[" * 200_000, "nested too deeply"),
        (json.dumps({"text": "é" * 131_073}), "over the limit of 256 KiB"),
    ],
    ids=range(9),
)
def test_a_bad_line_is_named_or_skipped_alone(load, line, message):
    content = f'{{"text": "one"}}\n{line}\n{{"text": "two"}}\n'
    with pytest.raises(InvalidInput, match=rf"n\.jsonl, line 2: .*{message}"):
        load("n.jsonl", content)
    reading = load("n.jsonl", content, skip_bad_rows=True)
    assert reading.texts == ["one", "two"]
    assert [entry.place for entry in reading.skipped] == ["n.jsonl, line 2"]


@pytest.mark.parametrize("end", ["", ",", ', {"text": "b'])
def test_an_array_that_was_cut_short_is_always_an_error(load, end):
    with pytest.raises(InvalidInput, match="cut short"):
        load("n.json", '[{"text": "a"}' + end, skip_bad_rows=True)


def test_empty_text_and_half_characters_are_reported(load):
    reading = load("n.jsonl", [{"text": " "}, {"text": "hi \ud83d"}])
    assert (reading.reasons, reading.texts) == (["no text"], ["hi \ufffd"])
    assert "half of a character" in reading.notices


def test_an_array_may_hold_half_an_emoji_and_the_nan_that_python_writes(load):
    rows = [{"text": "cut \ud83d"}, {"text": "\ude00 rest", "metadata": {"score": float("nan")}}]
    assert load("n.json", json.dumps(rows)).texts == ["cut \ufffd", "\ufffd rest"]
