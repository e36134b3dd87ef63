import asyncio
import re
import shutil

import pytest

from mnemolog import AsyncMemoryStore, InvalidInput


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / "files" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    return write


def texts(store):
    return [record.text for record in store.space("default").records()]


def test_a_file_is_imported_once_and_a_dry_run_writes_nothing(store, write):
    table = write("notes.csv", "Words;When\nThe boiler leaks;01/02/2024\n;\n")
    options = {"columns": {"text": "Words"}, "day_first": True, "space": "house"}
    assert store.import_files(table, dry_run=True, **options).added == 1
    assert store.spaces() == []
    report = store.import_files(str(table), **options)
    assert (report.formats, report.spaces["house"].added) == ({str(table): "notes"}, 1)
    assert store.space("house").records()[0].at.date().isoformat() == "2024-02-01"
    again = store.import_files([table], **options)
    assert (again.added, again.already_there) == (0, 1)


def test_a_file_is_imported_from_async_code(path, write):
    async def run():
        async with AsyncMemoryStore(path, embedder=None) as store:
            report = await store.import_files(write("a.txt", "One\nTwo\n"))
            return report.added, len(await store.space("default").records())

    assert asyncio.run(run()) == (2, 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"colour": "teal"}, "colour: there is no such option"),
        ({"format": "pdf"}, "unknown format 'pdf'"),
        ({"metadata_columns": "Room"}, "metadata_columns: a str does not fit"),
        ({"paths": b"a.txt"}, "paths: give the path"),
        ({"paths": ""}, "paths: give the path"),
        ({"space": ""}, "name"),
    ],
)
def test_a_wrong_argument_is_named(store, write, arguments, message):
    with pytest.raises(InvalidInput, match=message):
        store.import_files(**{"paths": write("a.txt", "One"), **arguments})


@pytest.mark.parametrize(("name", "head"), [("n.md", "- "), ("n.txt", ""), ("n.csv", "text\n")])
def test_changed_and_deleted_lines_remain_until_a_sync_retracts_them(store, write, name, head):
    def saved(*lines):
        return write(name, head + ("\n- " if head == "- " else "\n").join(lines))

    store.import_files([saved("Gate code 1", "Bins on Monday", "Key"), write("o.md", "Other")])
    edited = saved("Gate code 2", "Key")
    report = store.import_files(edited)
    assert [(each.count, "remains" in each.message) for each in report.notices] == [(2, True)]
    assert store.import_files(edited, sync=True, dry_run=True).retracted == 2
    assert len(texts(store)) == 5
    assert store.import_files(edited, sync=True).retracted == 2
    assert [text.split("\n")[-1] for text in texts(store)] == ["Key", "Other", "Gate code 2"]
    assert store.import_files(edited, sync=True).events == 0


def test_a_line_that_is_put_back_returns_unless_a_person_retracted_or_erased_it(store, write):
    space = store.space("default")
    store.import_files(write("n.txt", "Stays\nReturns\nRetracted\nErased\n"))
    _, _, retracted, erased = space.records()
    space.retract(retracted.id, actor="ann")
    for round in range(2):
        store.import_files(write("n.txt", "Stays\n"), sync=True)
        assert texts(store) == ["Stays"]
        if not round:
            space.forget(erased.id)
        store.import_files(write("n.txt", "Stays\nReturns\nRetracted\nErased\n"), sync=True)
        assert texts(store) == ["Stays", "Returns"]


def test_a_sync_follows_a_moved_file_and_leaves_a_namesake_alone(store, write):
    store.import_files([write("a/n.txt", "One\nTwo\nThree\n"), write("b/n.txt", "Else\n")])
    store.import_files(write("moved/n.txt", "One\nTwo\n"), sync=True)
    assert texts(store) == ["n\nOne", "n\nTwo", "n\nElse"]


def test_a_sync_of_a_folder_retracts_deleted_and_emptied_notes_but_not_unread_ones(store, write):
    for name in ("Kept", "old/Deleted", "Emptied", "Spoiled"):
        folder = write(f"{name}.md", f"About {name}").parent
    store.import_files(folder)
    shutil.rmtree(folder / "old")
    write("Emptied.md", "\n")
    write("Spoiled.md", "%PDF-1.7")
    assert store.import_files(folder, sync=True).retracted == 2
    assert [text.split()[-1] for text in texts(store)] == ["Kept", "Spoiled"]


def test_a_sync_spares_the_rows_of_a_file_with_one_that_could_not_be_read(store, write):
    store.import_files(write("n.csv", "text,date\nOne,2024-01-01\nTwo,2024-01-02\n"))
    spoiled = write("n.csv", "text,date\nOne,2024-01-01\nTwo,soon\n")
    assert store.import_files(spoiled, sync=True, skip_bad_rows=True).retracted == 0


def test_a_sync_says_which_rows_it_cannot_follow(store, write):
    records = write("n.jsonl", '{"text": "One"}')
    store.import_files(records)
    [notice] = store.import_files(records, sync=True).notices
    assert "cannot follow" in notice.message


@pytest.mark.parametrize("names", [("Ida.md", "Kai.md"), ("ida/notes.md", "kai/notes.md")])
def test_notes_that_are_given_together_keep_a_line_that_both_have(store, tmp_path, names):
    paths = [tmp_path / name for name in names]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        path.write_text("- Allergic to nuts\n")
    report = store.import_files(paths, space="crew")
    assert (report.added, report.undated) == (2, 2)
    texts = sorted(record.text for record in store.space("crew").records())
    assert texts == [f"{path.stem}\nAllergic to nuts" for path in paths]
    for again in (paths, paths[::-1]):
        assert store.import_files(again, space="crew", sync=True).events == 0


def test_a_note_is_known_whether_it_comes_alone_with_others_or_in_its_folder(store, tmp_path):
    folder = tmp_path / "crew"
    folder.mkdir()
    ida, kai = folder / "Ida.md", folder / "Kai.md"
    ida.write_text("- Allergic to nuts\n")
    kai.write_text("- Allergic to nuts\n- Rows on Mondays\n")
    ways = (ida, [ida, kai], kai, folder)
    reports = [store.import_files(way, space="crew", sync=True) for way in ways]
    assert [(each.added, each.retracted) for each in reports] == [(1, 0), (2, 0), (0, 0), (0, 0)]


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("a.md", "DB_PASSWORD={}"),
        ("a.jsonl", '{{"text": "DB_PASSWORD={}"}}'),
        ("_chat.txt", "[21.05.23, 08:15:00] Ida: DB_PASSWORD={}"),
    ],
)
def test_a_masked_rows_ref_confirms_no_guess_and_the_row_is_known_unmasked(
    store, tmp_path, name, row
):
    path, refs = tmp_path / name, []
    for space in ("tulip42", "daisy77"):
        path.write_text(row.format(space))
        store.import_files(path, space=space, mask_secrets=True)
        refs += [record.ref for record in store.space(space).records()]
    assert refs[0] == refs[1]
    assert store.import_files(path, space="daisy77").added == 0
    assert store.import_files(path, space="plain").added == 1
    assert store.import_files(path, space="plain", mask_secrets=True).added == 0


NOTED = '{{"role": "assistant", "content": "Noted"}}'


@pytest.mark.parametrize("masker", [True, lambda text: re.sub(r"\d{4}x", "[secret]", text)])
@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("a.md", "{}\n\nNoted"),
        ("a.jsonl", '{{"messages": [{{"role": "user", "content": "{}"}}, ' + NOTED + "]}}"),
        ("_chat.txt", "[21.05.23, 08:15:00] Ida: {}\n[21.05.23, 08:16:00] Bo: Noted"),
    ],
)
def test_no_name_of_an_import_depends_on_a_masked_secret(store, tmp_path, name, rows, masker):
    path, names = tmp_path / name, []
    said = "DB_PASSWORD={}" if masker is True else "The safe opens with {}"
    for secret in ("4711x", "9034x"):
        path.write_text(rows.format(said.format(secret)))
        assert store.import_files(path, space=secret, mask_secrets=masker).added == 2
        names.append([(each.ref, each.session) for each in store.space(secret).records()])
    assert names[0] == names[1]
    assert store.import_files(path, space="9034x", mask_secrets=masker).added == 0
    assert store.import_files(path, space="plain").added == 2
    assert store.import_files(path, space="plain", mask_secrets=masker).added == 0
