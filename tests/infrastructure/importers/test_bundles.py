import io
import json
import zipfile

import pytest

from mnemolog import InvalidInput
from mnemolog.infrastructure.importers import detect

ASKED = {"author": {"role": "user"}, "content": {"parts": ["Is the ferry running?"]}}
CONVERSATIONS = json.dumps([{"id": "c", "current_node": "a", "mapping": {"a": {"message": ASKED}}}])


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_each_file_of_a_zip_is_read_in_its_own_format_and_the_rest_are_named(load, tmp_path):
    members = {
        "a.jsonl": '{"text": "One"}',
        "deep/b.csv": "text\nTwo\n",
        "deep/prices.csv": "alpha,beta\n1,2\n",
        "deep/photo.png": "x",
        "empty.md": "",
        ".hidden/c.jsonl": '{"text": "Hidden"}',
        "__MACOSX/a.jsonl": "\0\5",
    }
    reading = load("all.zip", zipped(members))
    assert reading.texts == ["One", "Two"]
    assert reading.records[1].place == "all.zip/deep/b.csv, line 2"
    left_out = ["all.zip/deep/photo.png", "all.zip/deep/prices.csv", "all.zip/empty.md"]
    assert [each.place for each in reading.skipped] == left_out
    assert detect(tmp_path / "all.zip") == "native, notes"


def test_an_export_is_found_in_a_zip_inside_a_zip_and_its_other_files_are_passed_over(load):
    inner = zipped({"conversations.json": CONVERSATIONS, "upload.md": "Not a memory"})
    outer = zipped({"Activity/Conversations.zip": inner, "Profile/user.csv": "text\nNor this"})
    reading = load("export.zip", outer)
    assert reading.texts == ["Is the ferry running?"]
    assert "other files are not read (2," in reading.notices


def test_an_unpacked_export_does_not_hide_the_files_outside_its_folder(load_folder):
    files = {
        "gpt/conversations.json": CONVERSATIONS,
        "gpt/x.md": "No",
        "a.jsonl": '{"text": "Yes"}',
    }
    assert load_folder(files).texts == ["Yes", "Is the ferry running?"]


def test_a_link_in_a_folder_is_not_followed(load_folder, save, tmp_path):
    (tmp_path / "vault").mkdir()
    (tmp_path / "vault" / "b.txt").symlink_to(save("private.txt", "Private"))
    (tmp_path / "vault" / "loop").symlink_to(tmp_path)
    reading = load_folder({"a.jsonl": '{"text": "Yes"}'})
    assert (reading.texts, reading.reasons) == (["Yes"], ["a link or a device"] * 2)


def test_zips_that_nest_deeply_or_swell_together_are_refused(load):
    nested = zipped({"a.txt": "x"})
    for _ in range(3):
        nested = zipped({"inner.zip": nested})
    with pytest.raises(InvalidInput, match="nested over 3 deep"):
        load("a.zip", nested)
    small = zipped({"a.txt": b" " * 6 * 2**20})
    with pytest.raises(InvalidInput, match=r"a\.zip would unpack to 18 MiB"):
        load("a.zip", zipped({f"{number}.zip": small for number in range(3)}))


def test_a_damaged_zip_among_other_files_is_named_and_does_not_stop_them(load):
    reading = load("all.zip", zipped({"a.jsonl": '{"text": "One"}', "b.zip": "cut short"}))
    assert reading.texts == ["One"]
    assert "damaged zip" in reading.reasons[0]
