"""One space's key is gone from the right key store."""

import io
import re

import pytest
from fastapi.testclient import TestClient

from mnemolog import MissingKey
from mnemolog.api.cli import main
from mnemolog.api.worker import Worker
from mnemolog.integrations.fastapi import create_app
from tests.databases import sql


@pytest.fixture
def keys(tmp_path):
    return tmp_path / "keys"


@pytest.fixture
def store(location, open_store, keys, clock):
    """`lost` has no key, and `kept` has a record that has expired."""
    store = open_store(location, keys=keys)
    lost = store.space("lost")
    lost.correct(lost.remember("My parrot is Quillo").id, "My parrot is Pip", actor="bo")
    lost.track("task", "t1")
    [key] = keys.iterdir()
    store.space("kept").remember("The door code is 4417", ttl="60s")
    store.space("kept").remember("The ferry leaves at nine")
    key.unlink()
    clock.advance(days=1)
    return open_store(location, keys=keys)


@pytest.fixture
def run(store, location, keys, capsys):
    def run(*words):
        status = main([*words, "--db", location, "--keys", str(keys), "--no-embedder"])
        return status, "".join(capsys.readouterr())

    return run


def test_erasing_the_space_mends_the_store(store, location):
    with pytest.raises(MissingKey, match="erase"):
        list(store.export())
    erasure = store.space("lost").erase(ref="give-up")
    assert (erasure.events, erasure.scrub_pending) == (3, False)
    assert store.space("lost").erase(ref="give-up") == erasure
    assert store.spaces() == ["kept"]
    assert {entry.space for entry in store.feed().entries} == {"kept"}
    assert [each.audit.ok for each in store.audit()] == [True, True]
    assert sql(location, "SELECT count(content) FROM mnemolog_events") == [(2,)]


@pytest.mark.parametrize("folder", [None, "elsewhere"])
def test_nothing_is_erased_through_the_wrong_key_store(store, location, open_store, keys, folder):
    wrong = open_store(location, keys=folder and keys.parent / folder)
    with pytest.raises(MissingKey):
        wrong.space("kept").erase()
    assert store.space("kept").search("ferry")


def test_the_worker_reports_it_and_sweeps_the_others(store):
    listing, visit, *_ = Worker(store, seconds=60, records=10).once()
    assert listing.space is None and "no key" in listing.errors[0]
    assert (visit.space, visit.erased, visit.errors) == ("kept", 1, [])


def test_the_command_line_goes_on_with_the_others_and_can_erase_it(run, monkeypatch):
    status, said = run("sweep", "--trust-clock")
    assert status == 1 and "kept: Erased 1 event" in said and "no key" in said
    status, said = run("search", "ferry", "--space", "kept")
    assert status == 0 and "at nine" in said
    assert run("project", "--space", "kept")[0] == 0
    assert run("export")[0] == 1
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    assert run("erase", "--space", "lost")[0] == 0
    assert run("sweep")[0] == run("audit")[0] == 0


@pytest.mark.parametrize("name", ["", "\udcff", "nobody"])
def test_a_name_that_no_space_has_is_said_to_be_unknown(run, name):
    status, said = run("project", "--space", name)
    assert status == 1 and "There is no space" in said


def test_the_others_are_listed_and_fed_and_the_warning_says_how_to_erase_it(store, caplog):
    assert store.spaces() == ["kept"]
    stream = re.search(r"store\.space\('(\w+)'\)\.erase\(\)", caplog.text)[1]
    page = store.feed()
    assert {entry.space for entry in page.entries} == {"kept"}
    assert [(gap.space, gap.stream) for gap in page.gaps] == [(None, stream)]

    assert store.space(page.entries[0].stream).erase().events == 0
    assert store.space(stream).erase().events == 3
    assert not store.feed().gaps
    assert store.space("kept").search("ferry")


def test_the_command_in_the_error_erases_it_and_no_command_takes_another_for_it(run):
    assert run("remember", "Meant for the lost space")[0] == 1
    status, said = run("spaces")
    assert status == 0 and "kept" in said
    command = re.search(r"`mnemolog (erase[^`]+)`", said)[1]
    status, said = run(*command.split(), "--yes")
    assert status == 0 and "Erased 3 events" in said
    assert run("export")[0] == 0


def test_the_service_and_atlas_list_the_others(store):
    with TestClient(create_app(store), base_url="http://localhost") as client:
        for page in ("/v1/spaces", "/atlas/spaces"):
            response = client.get(page)
            assert response.status_code == 200 and "kept" in response.text
