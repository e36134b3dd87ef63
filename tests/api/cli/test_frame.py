import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from mnemolog import MemoryStore
from mnemolog.api.cli.table import COMMANDS

NAMES = [name for section in COMMANDS.values() for name in section]
PROGRAM = [sys.executable, "-m", "mnemolog.api.cli"]


@pytest.mark.parametrize("name", NAMES)
def test_every_command_is_listed_and_has_help(cli, name):
    assert name in cli.text()
    assert f"mnemolog {name}" in cli.text(name, "--help")


def test_the_version_is_shown(cli):
    assert cli.text("--version").startswith("mnemolog 0.")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["serach"], "Did you mean 'search'"),
        (["search"], "QUERY"),
        (["search", "x", "--colour"], "--colour"),
        (["search", "x", "--where", "{"], "--where: this is not JSON"),
        (["search", "x", "--where", '{"a": {"near": 1}}'], "near"),
        (["search", "x", "--known", "99"], "position 99"),
        (["search", "x", "--now", "soon"], "'soon' is not an ISO time"),
        (["search", "x", "--space", "bob"], "The store has: default"),
        (["search", "x", "--rule", "no_such_module:Rule"], "cannot load"),
        (["remember", "x", "--ttl", "long"], "not a duration"),
        (["remember", "x", "--source", "gossip"], "gossip"),
        (["remember", "half \udcff"], "text"),
        (["explain", "nothing"], "nothing"),
        (["config", "colour=red"], "no setting 'colour'"),
        (["config", "zone=UTC", "--known", "1"], "for reading"),
        (["reflect", "--model", "small"], "--model-url"),
        (["forget"], "Give one of"),
    ],
)
def test_an_error_is_one_line_that_names_its_cause(cli, words, cause):
    cli.text("remember", "Hello")
    assert cause in cli.error(*words)


@pytest.mark.parametrize(("word", "kind"), [("x", "NotFound"), ("--bad", "UsageError")])
def test_an_error_is_json_too_when_json_is_asked_for(cli, word, kind):
    ran = cli.run("search", word, "--json")
    assert ran.status != 0
    assert json.loads(ran.out)["error"]["type"] == kind


@pytest.mark.parametrize(
    "words", [["search", "x"], ["recall", "x"], ["spaces"], ["sweep"], ["config"]]
)
def test_reading_a_missing_store_creates_nothing(cli, tmp_path, words):
    assert "does not exist" in cli.error(*words)
    assert list(tmp_path.iterdir()) == []


def test_reading_another_programs_database_leaves_it_alone(cli, path):
    with closing(sqlite3.connect(path)) as other:
        other.execute("CREATE TABLE orders (id)")
    before = path.read_bytes()
    assert "no Mnemolog store" in cli.error("memories")
    assert path.read_bytes() == before


def test_the_only_space_needs_no_name_and_several_are_listed(cli):
    cli.text("remember", "One", "--space", "ana")
    cli.text("remember", "Two")
    cli.text("remember", "Three", "--space", "bo")
    assert cli.json("spaces") == [{"name": "ana", "events": 2}, {"name": "bo", "events": 1}]
    assert "ana, bo" in cli.error("remember", "Four")


def test_stored_text_is_never_markup_or_a_control_code(cli):
    text = "[bold]boiler[/bold] :smile: \x1b[2J \x9b0m \u202e \r end"
    id = cli.json("remember", text, "--actor", "\x1b[31m")["id"]
    for words in (["search", "boiler"], ["memories"], ["explain", id], ["history", id], ["events"]):
        shown = cli.text(*words) + cli.text(*words, "--json")
        assert "[bold]boiler[/bold] :smile:" in shown
        assert not set(shown) & set("\x1b\x9b\u202e\r")
    assert cli.json("search", "boiler")["hits"][0]["text"] == text


def test_an_interrupt_ends_quietly(cli, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    cli.text("remember", "Hello")
    monkeypatch.setattr(MemoryStore, "spaces", interrupt)
    assert cli.run("spaces") == (130, "", "")


def test_a_closed_pipe_ends_quietly(cli):
    cli.text("remember", "Hello")
    reading, writing = os.pipe()
    os.close(reading)
    ran = subprocess.run([*PROGRAM, "export"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ran.returncode, ran.stderr) == (141, b"")


def test_a_search_loads_no_other_commands_libraries(cli):
    cli.text("remember", "Hello")
    script = (
        "import sys; from mnemolog.api.cli import main; main(['search', 'hello']);"
        "print({'fastapi', 'openpyxl', 'onnxruntime', 'mnemolog.api.imports'}"
        " & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("set()\n")


def test_the_list_of_commands_loads_no_library():
    script = (
        "import sys; from mnemolog.api.cli import main; main(['--help']);"
        "print({'typer', 'rich', 'pydantic', 'sqlalchemy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("set()\n")


def test_on_a_terminal_text_wraps_and_ids_stay_whole(cli, monkeypatch):
    id = cli.json("remember", "[red]boiler \x1b[2J " + "word " * 40)["id"]
    monkeypatch.setenv("COLUMNS", "70")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = cli.text("search", "boiler")
    assert id in shown and "[red]boiler" in shown and "\x1b[2J" not in shown
    assert shown.count("word") == 40 and shown.count("\n") > 3
