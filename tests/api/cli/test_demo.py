import shlex
import sqlite3
from contextlib import closing

import pytest


def test_the_demo_tells_its_story_and_each_command_that_it_names_works(cli, path):
    shown = cli.text("demo")
    for words in (
        "corrected by bob",
        "1 seen in the request",
        "Oslo, from web_search",
        "a week's tasks fall overdue: 2 overloaded weeks",
        "task T-1 is done: 4 overloaded weeks, 1 signal",
        "3 records",
        "reusable 96",
        "would fall to",
        "finds: With this knee",
    ):
        assert words in shown
    assert shown.index("reusable") < shown.rindex("recurring")
    assert shown.count("verified") == 2
    assert shown.endswith("mnemolog atlas --db mnemolog-demo.db\n")
    for line in shown.splitlines():
        if "More: mnemolog" in line:
            assert cli.text(*shlex.split(line)[2:])
    assert not path.exists()


def test_it_runs_again_and_without_its_model(cli, tmp_path):
    cli.text("demo")
    cli.text("recall", "key", "--db", "mnemolog-demo.db", "--space", "alice")
    ran = cli.run("demo", "--embedder", tmp_path / "no-model")
    assert (ran.status, "words alone" in ran.err) == (0, True)


@pytest.mark.parametrize("was_the_demos", [False, True])
def test_it_never_erases_what_someone_stored(cli, path, was_the_demos):
    if was_the_demos:
        cli.text("demo", "--db", path)
    cli.text("remember", "Mine", "--space", "alice")
    assert "did not write" in cli.error("demo", "--db", path)
    assert "Mine" in cli.text("export")


def test_it_leaves_other_files_alone(cli, file, path):
    with closing(sqlite3.connect(path)) as other:
        other.execute("CREATE TABLE orders (id)")
    for each in (path, file("letter.txt", "Dear Ana, " * 50)):
        before = each.read_bytes()
        cli.error("demo", "--db", each)
        assert each.read_bytes() == before
