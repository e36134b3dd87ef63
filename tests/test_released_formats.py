"""What a release stored opens, whole, in this version."""

import json
import shutil
from pathlib import Path

import pytest

from mnemolog.domain.events import EVENTS
from mnemolog.infrastructure.database.schema import current_version
from tests.fakes import WordEmbedder

FIXTURES = Path(__file__).parent / "fixtures"
FORMATS = range(1, len(list(FIXTURES.glob("format-*"))) + 1)


@pytest.fixture(params=FORMATS)
def folder(request, tmp_path):
    return shutil.copytree(FIXTURES / f"format-{request.param}", tmp_path / "copy")


def expected(folder, name):
    return json.loads((folder / "expected.json").read_text())[name]


@pytest.mark.parametrize("name", ["plain", "encrypted"])
def test_a_stored_space_opens_whole_and_carries_on(folder, open_store, name):
    embedder, then = WordEmbedder(), expected(folder, name)
    space = open_store(folder / "store.sqlite", keys=folder / "keys", embedder=embedder).space(name)
    for event, (topic, data) in zip(space.events(), then["events"], strict=True):
        assert (event.topic, {field: event.data[field] for field in data}) == (topic, data)
    assert space.verify(then["head"]).ok

    assert space.search("rent", session="s")[0].text == "Rent is 950"
    assert "Rent is 950" not in embedder.seen
    assert {"Basic", "valve"} <= {fact.value for fact in space.facts()}
    assert "Porto" not in space.recall("Where does Noor live?").text
    assert space.memories(rule="overload")[0].occurrences == 1

    position = space.position
    rent = space.remember("Rent is 900", actor="ana", session="s", metadata={"n": 1}, ref="rent")
    space.correct(rent.id, "950", replaces="900", actor="bo", reason="new lease", ref="lease")
    assert space.remember("Noor moved to Ghent", ref="erased").erased
    assert space.remember("A new note").position == position + 1
    assert space.verify(then["head"]).ok


def test_an_export_restores_into_either_database(folder, open_store, location):
    store = open_store(location)
    store.restore(map(json.loads, (folder / "export.jsonl").read_text().splitlines()))
    audit = store.space("plain").verify()
    assert (audit.ok, audit.head) == (True, expected(folder, "plain")["head"])


def test_every_format_has_its_fixture():
    assert current_version() == FORMATS[-1]


def test_the_latest_fixture_has_every_kind_of_event():
    events = expected(FIXTURES / f"format-{FORMATS[-1]}", "plain")["events"]
    assert {topic for topic, _ in events} == set(EVENTS)
