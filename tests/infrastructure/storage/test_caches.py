import logging

import pytest

from mnemolog import StorageError
from mnemolog.domain.language.questions import unrelated_samples
from tests.databases import sql
from tests.fakes import WordEmbedder

SAMPLES = unrelated_samples("what is it")
"""Beside its first query, an embedder is given these, to see how near it puts unrelated texts."""


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM mnemolog_checkpoints",
        "UPDATE mnemolog_checkpoints SET data = substr(data, 1, 999)",
        "DELETE FROM mnemolog_vectors",
        "UPDATE mnemolog_vectors SET data = NULL WHERE position < 9",
        "UPDATE mnemolog_vectors SET data = substr(data, 1, 20) WHERE position < 9",
        "UPDATE mnemolog_vectors SET data = (SELECT data FROM mnemolog_vectors WHERE position = 1)",
    ],
)
def test_a_lost_or_damaged_cache_changes_no_answer(location, open_store, damage, monkeypatch):
    monkeypatch.setattr("mnemolog.api.application.states.WORTH_A_SNAPSHOT", 10)

    def answers(embedder):
        space = open_store(location, embedder=embedder).space("alice")
        hits = space.search("what does locker 7 hold")
        return space.digest(), [(hit.record_id, hit.score) for hit in hits], hits.notices

    notes = ({"text": f"Locker {n} holds parcel {n * 7}"} for n in range(30))
    open_store(location, embedder=WordEmbedder()).space("alice").remember_many(notes)
    before = answers(WordEmbedder())
    assert sql(location, "SELECT count(data) FROM mnemolog_checkpoints") == [(1,)]
    sql(location, damage)
    assert answers(WordEmbedder()) == before
    mended = WordEmbedder()
    assert answers(mended) == before
    assert mended.seen == ["what does locker 7 hold", *SAMPLES]


def test_a_new_machine_embeds_nothing_again(location, open_store):
    open_store(location, embedder=WordEmbedder()).space("alice").remember("The boiler is upstairs")
    embedder = WordEmbedder()
    assert open_store(location, embedder=embedder, read_only=True).space("alice").search("boiler")
    assert embedder.seen == ["boiler", *SAMPLES]


def test_spaces_beyond_the_bound_are_folded_again(location, open_store):
    store = open_store(location, open_spaces=2)
    for turn in range(2):
        for name in "abcde":
            store.space(name).remember(f"Parcel {name}{turn}")
            assert len(store.space(name).memories()) == turn + 1
    assert len(store._runtime.replicas.take_all()) == 2


def test_logs_and_errors_hold_no_content(location, open_store, caplog):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.INFO, "sqlalchemy.engine")
    store = open_store(location, embedder=WordEmbedder(fails_on="Quillo"))
    space = store.space("Zanzibar")
    note = space.remember("My parrot is Quillo", actor="Wendeline", ref="Quillo")
    space.recall("Quillo")
    store.project()
    store.audit()
    space.forget(note.id)
    sql(location, "UPDATE mnemolog_heads SET position = 1")
    with pytest.raises(StorageError) as raised:
        space.remember(note.text)
    logging.getLogger("host").error("failed", exc_info=raised.value)
    assert "embedder words failed" in caplog.text
    assert not [word for word in ("Quillo", "Wendeline", "Zanzibar") if word in caplog.text]
