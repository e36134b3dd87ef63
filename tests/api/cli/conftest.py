"""Runs the command line in this process, on the test's own store and without a model."""

import json
import os
from typing import NamedTuple

import pytest

from mnemolog import Space, StorageError
from mnemolog.api.cli import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str


class CommandLine:
    def __init__(self, capsys):
        self._capsys = capsys

    def run(self, *words):
        status = main([str(word) for word in words])
        return Ran(status, *self._capsys.readouterr())

    def text(self, *words):
        ran = self.run(*words)
        assert ran.status == 0, ran.err
        return ran.out

    def json(self, *words):
        return json.loads(self.text(*words, "--json"))

    def error(self, *words):
        ran = self.run(*words)
        assert ran.status != 0
        assert (ran.out, ran.err.count("\n")) == ("", 1)
        return ran.err


@pytest.fixture
def cli(capsys, monkeypatch, path):
    for name in [name for name in os.environ if name.startswith("MNEMOLOG_")]:
        if not name.startswith("MNEMOLOG_TEST"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("MNEMOLOG_DB", str(path))
    monkeypatch.setenv("MNEMOLOG_EMBEDDER", "none")
    monkeypatch.chdir(path.parent)
    return CommandLine(capsys)


@pytest.fixture
def break_space(monkeypatch):
    """Makes the sweep of one space fail."""
    sweep = Space.sweep

    def break_space(name):
        def failing(space, **options):
            if space.name == name:
                raise StorageError("it is damaged")
            return sweep(space, **options)

        monkeypatch.setattr(Space, "sweep", failing)

    return break_space


@pytest.fixture
def file(tmp_path):
    def file(name, *lines):
        text = "".join(f"{each if isinstance(each, str) else json.dumps(each)}\n" for each in lines)
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return file
