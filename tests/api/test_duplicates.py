from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.fakes import WordEmbedder


def test_one_text_from_two_threads_is_one_memory(space):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(space.remember, ["The boiler is in the attic"] * 2))
    assert [each.occurrences for each in space.memories()] == [2]
    assert len(space.search("boiler")) == 1


@pytest.mark.parametrize(("second_actor", "count"), [("ana", 1), ("bo", 2)])
def test_intensifiers_make_no_new_memory_but_another_speaker_does(space, second_actor, count):
    space.remember("I love hiking in the mountains.", actor="ana")
    space.remember("I really love hiking in the mountains!", actor=second_actor)
    assert len(space.memories()) == count


@pytest.mark.parametrize(
    "pair",
    [
        ("Take 5 mg of the new medicine each night", "Take 50 mg of the new medicine each night"),
        ("The choir meets on Tuesday", "The choir meets on Thursday"),
        ("Ivo prefers tea over coffee", "Ivo prefers coffee over tea"),
        ("Maria reports to Tom", "Tom reports to Maria"),
    ],
)
def test_a_number_a_day_or_a_role_keeps_texts_apart_however_close_their_vectors(open_store, pair):
    class Blind(WordEmbedder):
        def embed(self, texts):
            return [[1.0, 0.0]] * len(texts)

    space = open_store(embedder=Blind()).space("alice")
    space.configure(extract_facts=False)
    space.remember_many({"text": text} for text in pair)
    assert {hit.text for hit in space.search(pair[0])} == set(pair)


def test_near_duplicates_share_a_hit_and_list_each_other(open_store):
    space = open_store(embedder=WordEmbedder()).space("alice")
    one = space.remember("On Fridays the office closes early")
    other = space.remember("The office closes early on Fridays")
    ids = [space.memory(each.id).id for each in (one, other)]
    [hit] = space.search("office")
    assert {hit.memory.id, *hit.memory.related} == set(ids)
    assert space.memory(one.id).related == (ids[1],)
    space.configure(collapse=False)
    assert len(space.search("office")) == 2


def test_a_recalled_block_that_comes_back_is_archived_and_is_no_evidence(space):
    note = space.remember("Noor lives in Porto")
    before, block = space.memory(note.id), space.recall("Noor").text
    echoes = space.remember_many([{"text": block}, {"text": f"From my notes:\n{block}"}] * 10)
    after = space.memory(note.id)
    assert (after.occurrences, after.confidence) == (before.occurrences, before.confidence)
    assert space.record(echoes[0].id).text == block
    space.remember("Noor moved to Ghent")
    assert "Porto" not in space.recall("From my notes: Noor in Porto").text


def test_small_talk_and_gibberish_are_never_essence_nor_surfaced(space):
    space.grant_consent(actor="ana")
    for session in range(20):
        for text in ("ok", "thanks!", "asdkjh qwe zzxq"):
            record = space.remember(text, session=f"s{session}")
    space.signal(record.id)
    assert {(each.occurrences, each.tier) for each in space.memories()} == {(1, "working")}
    assert space.surface() == []
