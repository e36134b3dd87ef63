import pytest

from mnemolog import NotFound
from tests.databases import found_in, in_processes, sql
from tests.fakes import WordEmbedder


@pytest.fixture
def store(location, open_store):
    return open_store(location, embedder=WordEmbedder())


def test_erasing_one_space_leaves_the_same_text_in_another(store):
    for name in ("alice", "bo"):
        store.space(name).remember("The boiler is in the attic")
    before = store.space("bo").digest()
    store.space("alice").erase()
    assert store.spaces() == ["bo"]
    assert store.space("bo").verify().digest == before
    assert store.space("bo").search("boiler")


def test_an_id_from_another_space_is_not_found(store):
    id = store.space("alice").remember("Rent is 900").id
    other = store.space("bo")
    other.remember("Rent is 900")
    for call in (other.memory, other.record, other.history, other.forget, other.signal, other.pin):
        with pytest.raises(NotFound):
            call(id)
    with pytest.raises(NotFound):
        other.correct(id, "Rent is 950", actor="bo")


def test_interleaved_writes_stay_in_their_spaces(store):
    for number in range(20):
        store.space("ab"[number % 2]).remember(f"Parcel {number}")
    for first, name in enumerate("ab"):
        texts = [event.data["text"] for event in store.space(name).events()]
        assert texts == [f"Parcel {number}" for number in range(first, 20, 2)]


def test_erase_takes_all_257_records_and_says_so(location, space):
    space.remember_many({"text": f"Parcel {number}"} for number in range(257))
    assert space.erase().records == 257
    assert (space.memories(), space.search("parcel"), space.position) == ([], [], 0)
    assert sql(location, "SELECT count(content) FROM mnemolog_events") == [(0,)]
    assert sql(location, "SELECT count(data) FROM mnemolog_vectors") == [(0,)]


def test_an_erase_that_is_sent_again_spares_the_new_space(space):
    space.remember("Old")
    first = space.erase(ref="leaving")
    space.remember("New")
    assert space.erase(ref="leaving") == first
    assert [memory.text for memory in space.memories()] == ["New"]


def test_a_forgotten_name_is_in_no_result_past_view_export_or_file(store, space, tmp_path):
    note = space.remember("My parrot is Quillo", ref="parrot")
    space.remember("My parrot eats sunflower seeds every morning")
    space.remember("My parrot talks every morning")
    assert "Quillo" in space.recall("Quillo").text
    space.reflect()
    past = space.as_of(space.position)
    space.forget(note.id)
    space.repair()
    assert space.remember("My parrot is Quillo", ref="parrot").erased
    shown = [list(space.export()), store.feed()]
    for view in (space, past, *map(space.as_of, range(1, space.position))):
        shown += [view.search("parrot", history=True), view.memories(), view.facts()]
        shown += [view.events(), view.receipts(), view.insights()]
    assert "quillo" not in repr(shown).lower()
    assert not found_in(tmp_path, "Quillo")
    assert space.verify().ok


def test_a_cache_follows_an_erasure_by_another_process(space):
    note = space.remember("My parrot is Quillo")
    assert space.search("Quillo")
    in_processes(lambda: space.forget(note.id))
    assert not space.search("Quillo")
    in_processes(lambda: (space.erase(), space.remember("My cat is Miso")))
    assert [memory.text for memory in space.memories()] == ["My cat is Miso"]
