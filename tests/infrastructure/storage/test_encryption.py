import pytest

from mnemolog import FolderKeys, MissingKey, StorageError
from mnemolog.infrastructure.database.connections import Database
from tests.databases import found_in, sql
from tests.fakes import WordEmbedder


@pytest.fixture
def keys(tmp_path):
    return tmp_path / "keys"


@pytest.fixture
def secret(location, open_store, keys):
    space = open_store(location, keys=keys).space("alice")
    space.remember("My parrot is Quillo")
    return space


@pytest.mark.parametrize("folder", [None, "elsewhere"])
def test_a_missing_key_is_an_error_and_not_an_empty_space(
    location, open_store, secret, tmp_path, folder
):
    store = open_store(location, keys=folder and tmp_path / folder)
    space = store.space("alice")
    for call in (space.memories, store.spaces, store.feed, lambda: space.remember("More")):
        with pytest.raises(MissingKey):
            call()
    assert not store.audit()[0].audit.ok
    assert secret.position == 1


def test_a_wrong_key_neither_reads_nor_writes(location, open_store, secret, keys):
    [file] = keys.iterdir()
    right = file.read_bytes()
    file.write_bytes(bytes(range(32)))
    space = open_store(location, keys=keys).space("alice")
    for call in (space.memories, lambda: space.remember("More")):
        with pytest.raises(StorageError, match="wrong key"):
            call()
    file.write_bytes(right)
    assert (secret.verify().ok, secret.position) == (True, 1)


def test_erasing_a_space_destroys_its_key_alone(location, open_store, secret, keys):
    store = open_store(location, keys=keys)
    store.space("bo").remember("My cat is Miso")
    assert not secret.erase().scrub_pending
    assert len(list(keys.iterdir())) == 1
    assert store.space("bo").search("cat")
    assert [each.audit.ok for each in store.audit()] == [True, True]


@pytest.fixture
def unfinished(secret, monkeypatch):
    """The space is erased, and its key is not yet destroyed."""
    with monkeypatch.context() as patch:
        patch.setattr("mnemolog.api.application.runtime.Runtime.scrub", lambda *_, **__: False)
        assert secret.erase().scrub_pending


@pytest.mark.parametrize("folder", [None, "elsewhere"])
def test_a_key_that_an_erasure_left_waits_for_an_open_with_the_right_keys(
    location, open_store, unfinished, keys, folder
):
    open_store(location, keys=keys.parent / folder if folder else None)
    assert list(keys.iterdir())
    open_store(location, keys=keys)
    assert not list(keys.iterdir())
    assert sql(location, "SELECT * FROM mnemolog_scrubs") == []


def test_an_absent_key_counts_as_destroyed_only_beside_another_spaces(
    location, open_store, unfinished, keys, tmp_path
):
    next(keys.iterdir()).unlink()
    other = open_store(location, keys=keys).space("bo")
    other.remember("My cat is Miso")
    open_store(location, keys=tmp_path / "elsewhere")
    assert sql(location, "SELECT * FROM mnemolog_scrubs")
    assert not other.sweep().scrub_pending


def test_the_only_key_goes_at_once_though_old_pages_must_wait(
    location, open_store, secret, keys, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(Database, "flush_old_pages", lambda *_: False)
        assert secret.erase().scrub_pending == location.startswith("sqlite")
    assert not list(keys.iterdir())
    open_store(location, keys=keys)
    assert sql(location, "SELECT * FROM mnemolog_scrubs") == []


def test_an_old_backup_is_unreadable_once_the_space_is_erased(open_store, keys, tmp_path):
    store = open_store(keys=keys, embedder=WordEmbedder())
    store.space("Zanzibar").remember("My parrot is Quillo", actor="Wendeline")
    store.project()
    store.backup(tmp_path / "old.db")
    assert not found_in(tmp_path, "Quillo", "Wendeline", "Zanzibar")
    assert open_store(tmp_path / "old.db", keys=keys).space("Zanzibar").search("Quillo")
    store.space("Zanzibar").erase()
    with pytest.raises(MissingKey, match="erased"):
        open_store(tmp_path / "old.db", keys=keys).space("Zanzibar").search("Quillo")


def test_an_edited_ciphertext_fails_verify_with_its_position(location, secret):
    secret.remember("My cat is Miso")
    first = "(SELECT content FROM mnemolog_events WHERE position = 1)"
    sql(location, f"UPDATE mnemolog_events SET content = {first} WHERE position = 2")
    assert secret.verify().position == 2


@pytest.mark.parametrize("listing", ["spaces", "feed"])
def test_a_space_that_is_erased_during_a_listing_does_not_fail_it(
    location, open_store, secret, keys, clock, monkeypatch, listing
):
    store, get = open_store(location, keys=keys), FolderKeys.get
    clock.advance(days=1)
    store.space("bo").remember("My cat is Miso")

    def erase_meanwhile(self, stream):
        monkeypatch.undo()
        secret.erase()
        return get(self, stream)

    monkeypatch.setattr(FolderKeys, "get", erase_meanwhile)
    if listing == "spaces":
        assert store.spaces() == ["bo"]
    else:
        assert [entry.space for entry in store.feed().entries] == ["bo"]
