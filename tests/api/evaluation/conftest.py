"""Files of records and questions, and the command that reads them."""

import json

import pytest

from mnemolog.api.cli import main

RECORDS = [
    {"ref": "boiler", "text": "The boiler is in the attic"},
    {"ref": "ferry", "text": "The ferry leaves at nine"},
    {"ref": "porto", "text": "Noor lives in Porto", "at": "2024-01-01"},
    {"ref": "ghent", "text": "Noor moved to Ghent", "at": "2024-06-01"},
]


@pytest.fixture
def write(tmp_path):
    def write(name, rows):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return tmp_path / name

    return write


@pytest.fixture
def records(write):
    return "--records", write("records.jsonl", RECORDS)


@pytest.fixture
def command(write, capsys):
    def command(questions, *options, status=0):
        capsys.readouterr()
        path = write("questions.jsonl", questions)
        found = main(["eval", str(path), "--no-embedder", *map(str, options)])
        printed = capsys.readouterr()
        assert bool(found) == bool(status), printed
        return printed

    return command


@pytest.fixture
def evaluate(command):
    return lambda *given, **more: json.loads(command(*given, "--json", **more).out)
