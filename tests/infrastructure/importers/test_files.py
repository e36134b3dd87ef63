import io
import json
import random
import subprocess
import sys
import tracemalloc
import zipfile

import pytest

from mnemolog import InvalidInput
from mnemolog.domain import json_size
from mnemolog.infrastructure.importers import ReadOptions, detect, json_lines, read
from mnemolog.infrastructure.importers.entries import MAX_LINE_CHARACTERS
from mnemolog.infrastructure.importers.files import grids, json_files


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.jsonl", [{"text": "x"}], "native"),
        ("a.txt", [{"text": "x"}], "native"),
        ("a.jsonl", [{"mnemolog_export": 1}, {"text": "x"}], "export"),
        ("a.jsonl", [{"role": "user", "content": "x"}], "chat"),
        ("a.json", '[{"mapping": {}}]', "chatgpt"),
        ("a.json", '{"results": []}', "mem0"),
        ("a.CSV", "Name,Status\nx,Done\n", "tasks"),
        ("a.txt", "Name\tDue date\nx\t2024-01-01\n", "tasks"),
        ("a.csv", "text,status\nx,draft\n", "notes"),
        ("a.xlsx", {"S": [["Note"], ["x"]]}, "notes"),
        ("a.md", "[a link](x)\n", "markdown"),
        ("a.txt", "One.\nTwo.\n\nThree.\n", "text"),
        ("a.txt", '[10:00] "One", she said\nTwo\n', "lines"),
    ],
)
def test_the_format_is_recognised(save, name, content, expected):
    assert detect(save(name, content), ReadOptions()) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", b"", "a.jsonl is empty"),
        ("a.csv", b"\xef\xbb\xbf\r\n \r\n", "a.csv is empty"),
        ("a.csv", random.Random(1).randbytes(5000), "binary file"),
        ("a.txt", bytes(5000), "binary file"),
        ("a.pdf", b"%PDF-1.7", "is a PDF"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1", r"save it as \.xlsx"),
        ("a.xlsx", b"PK\x03\x04cut short", "damaged zip"),
        ("a.py", "print(1)", "pass --format"),
        ("a.json", '{"colour": "teal"}', "unknown kind, with the keys colour"),
        ("a.csv", "alpha,beta\n1,2\n", "among alpha, beta; name it with --text-column"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_an_unusable_file_is_refused_with_its_cause(load, name, content, message):
    with pytest.raises(InvalidInput, match=message):
        load(name, content)


def test_a_folder_and_a_missing_file_are_refused(tmp_path):
    with pytest.raises(InvalidInput, match="is a folder without any file"):
        detect(tmp_path)
    with pytest.raises(InvalidInput, match="No such file"):
        detect(tmp_path / "gone.csv")


def test_an_over_long_line_is_refused(load):
    with pytest.raises(InvalidInput, match="line 2: the line is longer than"):
        load("a.txt", "short\n" + "x" * (MAX_LINE_CHARACTERS + 1))


def test_an_endless_json_value_is_refused(load, monkeypatch):
    monkeypatch.setattr(json_files, "MAX_JSON_VALUE_CHARACTERS", 1000)
    with pytest.raises(InvalidInput, match="line 1: one JSON value is longer than"):
        load("a.jsonl", '{"text": "' + "x" * 2000)


@pytest.mark.parametrize("start", ['{"text": "x", "metadata": [', "[[", '{"mnemolog_export": ['])
def test_json_that_would_swell_is_refused_before_it_is_parsed(save, monkeypatch, start):
    monkeypatch.setattr(json_size, "MAX_JSON_PARTS", 10_000)
    path = save("a.jsonl", start + "{}," * 3_000_000)
    tracemalloc.start()
    try:
        with pytest.raises(InvalidInput, match=r"line 1.*: one JSON value has more than"):
            list(read(path))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 2 * path.stat().st_size


def test_the_parts_of_json_are_counted_by_value_and_not_inside_strings(load, monkeypatch):
    monkeypatch.setattr(json_size, "MAX_JSON_PARTS", 200)
    lines = [{"text": '{[,"' * 500 + str(n), "metadata": {"a": [1] * 50}} for n in range(40)]
    assert load("a.jsonl", lines).texts == [line["text"] for line in lines]


def test_a_row_that_runs_over_endless_lines_is_refused(load, monkeypatch):
    monkeypatch.setattr(grids, "MAX_LINE_CHARACTERS", 1000)
    with pytest.raises(InvalidInput, match="line 2: the row is longer than"):
        load("a.csv", "text\n" + '"a\n",' * 1000)


def test_a_damaged_workbook_is_refused(load):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("xl/workbook.xml", "<")
    with pytest.raises(InvalidInput, match="not a readable workbook"):
        load("a.xlsx", packed.getvalue())


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("José’s café", e) for e in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        ("José’s café costs 3 €", "cp1252"),
        ("A reunião de revisão é amanhã", "cp1252"),
        # Left to its own ranking, the library takes this and the line above for cp1250.
        ("Mañana es el cumpleaños de la niña, compra piñas", "cp1252"),
        ("Встреча с командой перенесена на пятницу, отчёт нужен утром", "cp1251"),
        ("Zażółć gęślą jaźń, spotkanie zespołu będzie w piątek", "cp1250"),
        ("来週の金曜日にチームの会議があります。資料を準備してください。", "cp932"),
    ],
)
def test_the_encoding_is_worked_out(load, text, encoding):
    reading = load("a.csv", f"text;actor\r\n{text};ann\r\n".encode(encoding))
    assert reading.texts == [text]
    assert ("pass --encoding" in reading.notices) == encoding.startswith("cp")


@pytest.mark.parametrize(
    "text", ["😀🎉 ✓✓ →→→ ½¼ ┌──┐", "\ue200cite\ue202x\ue201", "\u200e日\x1b[0m"]
)
def test_valid_utf_8_is_never_taken_for_something_else(load, text):
    assert load("a.txt", text).texts == [text]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "gb18030"])
def test_a_file_longer_than_the_sample_keeps_its_encoding(load, encoding):
    line = "下周五团队开会，请准备资料 and bring the report" * 40
    assert set(load("a.txt", (f"{line}\n" * 200).encode(encoding)).texts) == {line}


def test_accents_that_come_late_in_a_file_are_found(load):
    content = ("plain " * 2000 + "\n") * 50 + "José’s café\n"
    assert load("a.txt", content.encode("cp1252")).texts[-1] == "José’s café"


def test_damage_past_the_sample_is_refused_with_its_line(load):
    with pytest.raises(InvalidInput, match="line 101: the text is not valid utf-8"):
        load("a.txt", ("é " * 1000 + "\n").encode() * 100 + b"\xff\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("line", ["José paid 😀", "Встреча в пятницу", "来週の金曜日に会議"])
@pytest.mark.parametrize("damage", [b"\xff", b"\xe9", b"x", b"\0", b""])
def test_utf_8_with_one_damaged_byte_is_refused_with_its_line(load, encoding, line, damage):
    content = f"first line\n{line}".encode(encoding)
    for end in (-3, -2, -1):
        damaged = content[:end] + damage + content[end:][1:] + b"\nlast line\n"
        if "\ufffd" in damaged.decode(errors="replace"):
            with pytest.raises(InvalidInput, match="line 2: the text is not valid utf-8"):
                load("a.txt", damaged)


def test_a_damaged_byte_long_before_the_first_accent_is_refused(load):
    content = b"pl\xe1in\n" + ("plain " * 2000 + "\n").encode() * 50 + "José’s café\n".encode()
    with pytest.raises(InvalidInput, match="line 1: the text is not valid utf-8"):
        load("a.txt", content)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_marked_file_that_is_cut_within_a_character_is_refused(load, encoding):
    with pytest.raises(InvalidInput, match="line 2: the text is not valid utf-"):
        load("a.txt", "first line\n来週の金曜日にチームの会議があります".encode(encoding)[:-1])


def test_a_chosen_encoding_is_used_and_must_exist(load):
    assert load("a.txt", "né".encode("cp850"), encoding="cp850").texts == ["né"]
    with pytest.raises(InvalidInput, match="unknown encoding 'klingon'"):
        load("a.txt", "x", encoding="klingon")


def test_json_lines_gives_places_and_never_skips(save):
    path = save("log.jsonl", '{"mnemolog_export": 1}\n\n{"n": 2}\n{"n":\n')
    lines = json_lines(path, ReadOptions(skip_bad_rows=True))
    assert next(lines) == ("log.jsonl, line 1", {"mnemolog_export": 1})
    assert next(lines) == ("log.jsonl, line 3", {"n": 2})
    with pytest.raises(InvalidInput, match="line 4: not valid JSON"):
        next(lines)


@pytest.mark.parametrize("size", [1, 7, 100])
def test_json_is_the_same_wherever_the_chunks_end(size):
    values = [{"text": "é😀" * n, "n": -1.5e10, "t": [True, None]} for n in range(40)]
    text = json.dumps({"results": values}, indent=1)
    chunks = (text[start : start + size] for start in range(0, len(text), size))
    assert [value.data for value in json_files.json_values("a", chunks)][1:-1] == values


def test_one_large_array_is_not_held_in_memory(save):
    path = save("a.json", json.dumps([{"text": "x" * 20_000}] * 1500))
    tracemalloc.start()
    try:
        assert sum(1 for _ in read(path)) == 1500
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < path.stat().st_size / 2


def test_heavy_libraries_load_only_when_needed():
    check = (
        "import sys, mnemolog.infrastructure.importers;"
        "assert not {'openpyxl', 'dateutil', 'charset_normalizer'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", check], check=True)
