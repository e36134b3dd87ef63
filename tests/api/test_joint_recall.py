"""`store.recall`: several spaces within one budget."""

import asyncio
import html
import json
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from sqlalchemy import create_engine

from mnemolog import AsyncMemoryStore, Busy, Conflict, InvalidInput, NotFound
from tests.fakes import WordEmbedder

BOTH = ["team", "ana"]
SHARED, PRIVATE = "The boiler is in the attic", "The boiler code is zebra"
STYLES = pytest.mark.parametrize("style", ["default", "compact"])


@pytest.fixture
def notes(store):
    return store.space("team").remember(SHARED), store.space("ana").remember(PRIVATE)


def assert_replays(space, part, holds_the_query):
    """Without the query there are no scores."""
    again = space.replay(part.id)
    assert replace(again, hits=part.hits) == part
    assert [(hit.record_id, hit.text, hit.profile) for hit in again.hits] == [
        (hit.record_id, hit.text, hit.profile) for hit in part.hits
    ]
    assert again == part or not holds_the_query


def exported(space):
    return json.dumps(list(space.export()), default=str)


@pytest.mark.parametrize("embedder", [None, WordEmbedder()], ids=["words", "vectors"])
def test_the_answer_comes_first_whether_it_is_among_three_or_thousands(open_store, embedder):
    store, draw = open_store(embedder=embedder), random.Random(1)
    words = ["garage", "door", "printer", "toner", *(f"topic{n}" for n in range(300))]
    large = [" ".join(draw.sample(words, 5)) for _ in range(2000)]
    large += ["The printer needs toner", "The printer toner supplier is Inkwell"]
    small = ["The garage door code is 4471", "My printer is noisy", "Lunch is at noon"]
    for name, texts in (("large", large), ("small", small)):
        store.space(name).remember_many({"text": text} for text in texts)
    for spaces in (["large", "small"], ["small", "large"]):
        assert store.recall(spaces, "garage door code").hits[0].text == small[0]
        hits = store.recall(spaces, "printer toner supplier").hits
        assert hits[0].text == large[-1]
        # The small space's best has one word of the three, and must not pass a note with two.
        texts = [hit.text for hit in hits] + [small[1]]
        assert texts.index(large[-2]) < texts.index(small[1])
        assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
        assert all(sum(hit.why.values()) == pytest.approx(hit.score, abs=1e-4) for hit in hits)


@STYLES
def test_each_space_has_a_receipt_of_its_own_part_which_replays(open_store, location, style):
    store = open_store(location)
    team, ana = map(store.space, BOTH)
    team.configure(zone="Pacific/Auckland")
    notes = team.remember(SHARED), ana.remember(PRIVATE)
    recall = store.recall(BOTH, "boiler", style=style)
    assert set(recall.admitted) == {note.id for note in notes}
    for space, note in zip((team, ana), notes, strict=True):
        part = recall.parts[space.name]
        space.remember("The boiler is new")
        assert space.receipt(part.id).admitted == (note.id,)
        assert_replays(space, part, holds_the_query=space.name == BOTH[0])
        assert part.text in recall.text
        assert space.trace(part.id).steps[0].block == part.text
        assert space.verify().ok
    assert "zebra" not in exported(team) and "attic" not in exported(ana)


def test_the_budget_and_k_hold_for_all_together(store):
    for name in BOTH:
        store.space(name).remember_many({"text": f"Boiler {name} part {n}"} for n in "BCDEFG")
    assert len(store.recall(BOTH, "boiler", k=8).hits) == 8
    recall = store.recall(BOTH, "boiler", budget=200)
    assert 0 < recall.tokens <= 200 and len(recall.admitted) < 6


def test_each_space_keeps_its_own_consent(store):
    store.space("team").remember(SHARED, session="monday")
    store.space("ana").remember(PRIVATE, session="monday")
    store.space("team").grant_consent(actor="lead")
    recall = store.recall(BOTH, "boiler", session="friday")
    assert SHARED in recall.text and PRIVATE not in recall.text
    assert [notice[:4] for notice in recall.notices] == ["ana:"]


@STYLES
def test_the_profiles_come_first_and_no_block_twice(store, notes, style):
    rule = store.space("team").remember("Never deploy on Fridays", pinned=True)
    need = store.space("ana").remember("I am allergic to peanuts")
    recall = store.recall(BOTH, "boiler peanuts", profile=True, budget=600, style=style)
    assert recall.admitted[0] == rule.id
    assert sorted(recall.admitted) == sorted(each.id for each in (rule, need, *notes))
    for name, part in recall.parts.items():
        assert_replays(store.space(name), part, holds_the_query=name == BOTH[0])


@STYLES
def test_one_confirm_and_one_feedback_reach_every_space(store, notes, style):
    recall = store.recall(BOTH, "boiler", style=style)
    delivery = store.confirm(recall.id, recall.text.replace("zebra", "horse"), model="m")
    assert (delivery.submitted, delivery.missing) == ((notes[0].id,), (notes[1].id,))
    assert len(store.feedback("confirmed", recall=recall.id)) == 2
    for name, note in zip(BOTH, notes, strict=True):
        assert store.space(name).memory(note.id).signals == 1
        assert len(store.space(name).receipt(recall.parts[name].id).deliveries) == 1


def test_an_erased_space_does_not_keep_a_report_from_the_others(store, notes):
    recall = store.recall(BOTH, "boiler")
    store.space("ana").erase()
    assert store.confirm(recall.id, recall.text, model="m").submitted == (notes[0].id,)
    store.space("team").forget(notes[0].id)
    with pytest.raises(NotFound, match="erased"):
        store.confirm(recall.id, recall.text, model="m")


@STYLES
def test_a_block_that_is_echoed_into_another_space_is_never_stored_there(store, notes, style):
    text = store.recall(BOTH, "boiler", style=style).text
    team = store.space("team")
    echo = team.remember(f"Before {text} after", source="tool", ref="echo")
    assert not team.remember(f"Before {text} after", source="tool", ref="echo").new
    assert team.memory(echo.id).text.split() == ["Before", "after"]
    assert "zebra" not in exported(team)
    assert team.verify().ok


def _unclosed(text):
    return text.removesuffix("\n</memory>").removesuffix("›")


@pytest.mark.parametrize("escape", [str, html.escape])
@pytest.mark.parametrize("name", [*BOTH, "bo"])
@STYLES
def test_words_after_a_block_that_lost_its_end_are_kept(store, notes, style, name, escape):
    cut = escape(_unclosed(store.recall(BOTH, "boiler", style=style, k=1).text))
    space = store.space(name)
    text = f"{cut} is this right?\nI live in Leeds."
    said = space.remember(text, ref="said")
    assert not space.remember(text, ref="said").new
    own = "is this right?\nI live in Leeds."
    assert [hit.text for hit in space.search("Leeds") if hit.relevant] == [own]
    assert "boiler" not in space.record(said.id).text
    assert space.verify().ok


@pytest.mark.parametrize("escape", [str, html.escape, json.dumps])
@STYLES
def test_a_block_that_lost_its_end_does_not_borrow_the_next_ones(store, notes, style, escape):
    whole = store.recall(BOTH, "boiler zebra", style=style).text
    space = store.space("bo")
    space.remember(escape(f"{_unclosed(whole)} Ring the plumber. {whole}"))
    assert "Ring the plumber." in exported(space)


@STYLES
def test_a_correction_keeps_the_words_after_a_block_that_lost_its_end(store, notes, style):
    team = store.space("team")
    for recall in (store.recall(BOTH, "boiler", style=style), team.recall("boiler", style=style)):
        old = team.remember(f"Ring the roofer about {recall.id}.")
        text = f"Not this: {_unclosed(recall.text)} but ring the plumber."
        new = team.correct(old.id, text, actor="ana")
        assert team.record(new.id).text.endswith("but ring the plumber.")


@STYLES
def test_the_query_is_kept_in_the_first_space_alone(open_store, location, style):
    store = open_store(location)
    team = store.space("team")
    team.remember_many([{"text": "Tell your manager before you take leave."}] * 2)
    query = "I am pregnant, how do I tell my manager?"
    recall = store.recall(["ana", "team"], query, style=style, ref="asked")
    part = recall.parts["team"]
    assert store.space("ana").receipt(recall.parts["ana"].id).query == query
    assert "pregnant" not in exported(team)
    store.space("ana").erase()
    again = team.replay(part.id)
    assert "manager" in part.text
    assert (again.text, again.notices) == (part.text, ())
    assert team.verify().ok


@STYLES
@pytest.mark.parametrize("between", [" ", "\n"])
def test_an_unclosed_block_leaves_no_word_in_another_space(open_store, location, style, between):
    store = open_store(location)
    ana, team = store.space("ana"), store.space("team")
    note = ana.remember("My salary is private.\nIt is 81,000 at Quillo.")
    ana.correct(note.id, "91,000", replaces="81,000", actor="ana")
    cut = _unclosed(store.recall(["ana", "team"], "salary", style=style).text)
    assert "91,000" in cut
    said = team.remember(f"{cut}{between}By the way I am allergic to peanuts.")
    assert team.memory(said.id).text == "By the way I am allergic to peanuts."
    assert not any(word in exported(team) for word in ("salary", "91,000", "Quillo"))


def test_a_recall_that_is_sent_again_appends_nothing(store, notes):
    first = store.recall(BOTH, "boiler", ref="r")
    assert store.recall(BOTH, "boiler", ref="r") == first
    with pytest.raises(Conflict):
        store.recall(["bo", "ana"], "boiler", ref="r")
    assert [store.space(name).position for name in (*BOTH, "bo")] == [2, 2, 0]


def test_what_is_erased_during_the_recall_is_not_handed_out(open_store):
    class Erasing(WordEmbedder):
        def embed(self, texts):
            if "boiler" in texts and "boiler" in self.seen and doomed:
                open_store().space("team").forget(doomed.pop().id)
            return super().embed(texts)

    doomed = []
    store = open_store(embedder=Erasing())
    doomed.append(store.space("team").remember(SHARED))
    kept = store.space("ana").remember(PRIVATE)
    assert store.recall(BOTH, "boiler").admitted == (kept.id,)
    assert len(store.space("ana").receipts()) == 1


@pytest.mark.parametrize(
    ("spaces", "cause"),
    [
        ("team", "spaces"),
        ([], "spaces: must not be empty"),
        ([""], "spaces.0: must not be empty"),
        ([str(n) for n in range(9)], "spaces: must have at most 8 entries"),
    ],
)
def test_spaces_must_be_a_short_list_of_names(store, spaces, cause):
    with pytest.raises(InvalidInput, match=cause):
        store.recall(spaces, "boiler")


def test_the_id_of_one_spaces_recall_is_sent_to_that_space(store, notes):
    with pytest.raises(InvalidInput, match="on that space"):
        store.feedback("confirmed", recall=store.space("ana").recall("boiler").id)


def test_it_is_awaited_too(path, notes):
    async def story():
        async with AsyncMemoryStore(path, embedder=None) as store:
            recall = await store.recall(BOTH, "boiler")
            assert not (await store.confirm(recall.id, recall.text, model="m")).missing
            return await store.feedback("confirmed", recall=recall.id)

    assert len(asyncio.run(story())) == 2


def test_a_locked_space_leaves_no_receipt_and_does_not_hold_up_the_other(open_store, postgres_url):
    store, other = open_store(postgres_url, lock_timeout=2), open_store(postgres_url)
    for name in BOTH:
        store.space(name).remember(SHARED)
    engine = create_engine(postgres_url)
    with engine.begin() as connection, ThreadPoolExecutor(1) as pool:
        other.using(connection).space("team").remember("Not yet committed")
        waiting = pool.submit(store.recall, BOTH, "boiler")
        impatient = open_store(postgres_url, lock_timeout=1).space("ana")
        while not waiting.done():
            impatient.remember("Still served")
        with pytest.raises(Busy):
            waiting.result()
    engine.dispose()
    assert [store.space(name).receipts() for name in BOTH] == [[], []]


@STYLES
def test_a_tracked_item_is_ranked_and_replayed_with_the_rest(store, notes, style):
    team = store.space("team")
    team.track("task", "T-1", title="Replace the boiler valve")
    recall = store.recall(BOTH, "boiler valve", style=style)
    assert recall.hits[0].source == "item" and "T-1" in recall.text
    assert team.replay(store.receipt_ids(recall.id)["team"]) == recall.parts["team"]
