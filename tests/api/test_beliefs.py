"""Plain changes are applied, doubtful ones hide nothing, and noise crowds nothing out."""

import json
from pathlib import Path

import pytest

EXPORTED = [
    "I prefer a window seat",
    "The printer needs toner",
    "I live in Leeds and I drive a Fiesta",
    "im allergic to nuts",
    "Greta Holm: Pancakes",
    "User works at Northgate",
]
"""Memories of `former-ids.jsonl`, which format 1 exported and which have other ids now."""


def said(space, *texts, **fields):
    return [space.remember(text, **{"actor": "kim", **fields}) for text in texts]


@pytest.mark.parametrize(
    ("earlier", "later", "value"),
    [
        ("I'm on the Basic plan", "I'm on the Pro plan now", "Pro"),
        ("im on the basic plan", "ive upgraded to the pro plan", "pro"),
        ("I have 2 cats", "I have 3 cats now", "3"),
        ("I have a cat", "I've got two cats", "2"),
        ("I drive a Fiesta", "I drive a Kia Niro now", "Kia Niro"),
        ("Tenho 2 gatos", "Agora tenho três gatos", "3"),
        ("I prefer a window seat", "I prefer aisle seats now", "aisle seats"),
        ("I work at Acme.", "i work at globex now", "globex"),
        ("i work at acme", "i work at globex", "globex"),
    ],
)
def test_the_later_value_holds(space, earlier, later, value):
    said(space, earlier, later)
    assert [fact.value for fact in space.facts()] == [value]
    assert [hit.text for hit in space.recall(earlier).hits] == [later]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("I work at Acme.", "i work at reception"),
        ("I work at Acme.", "i work at altitude"),
        ("I live in Leeds", "Lives in Oslo"),
        ("I have 2 cats", "I have a cat"),
        ("I'm on the Netflix Basic plan", "I'm on the Spotify Premium plan now"),
    ],
)
def test_a_doubtful_reading_hides_nothing(space, earlier, later):
    first, _ = said(space, earlier, later)
    assert space.search(earlier)[0].record_id == first.id
    assert first.id in {fact.record_id for fact in space.facts()}


@pytest.mark.parametrize("actor", ["kim", None])
@pytest.mark.parametrize(
    ("imported", "stated"),
    [("User works at Northgate", "I work at Acme"), ("Lives in Leeds", "I live in Oslo")],
)
def test_the_owner_replaces_what_another_system_noted_of_them(space, actor, imported, stated):
    said(space, imported, source="assistant", actor=actor)
    said(space, stated, actor=actor)
    assert [hit.text for hit in space.search(imported)] == [stated]


def test_rewordings_of_a_preference_count_as_one_memory(space):
    said(
        space, "I prefer window seats", "I prefer a window seat", "I always prefer the window seat"
    )
    assert [memory.occurrences for memory in space.memories()] == [3]


def test_one_copy_of_a_repeated_error_is_recalled_with_its_count_and_the_fix(space):
    error = "2026-03-01T0{}:15:07Z ERROR payments: connection pool exhausted".format
    copies = said(space, *map(error, range(9)), source="tool")
    [fix] = said(space, "The pool error went away once max_connections was raised to 50")
    space.retract(copies[0].id, actor="kim")
    recall = space.recall("payments connection pool exhausted", k=3)
    assert sorted(hit.copies for hit in recall.hits) == [1, 8]
    assert fix.id in recall.admitted
    assert "| 8 copies" in recall.text
    assert space.replay(recall.id).text == recall.text
    assert len(space.search("payments exhausted")) == 8


@pytest.mark.parametrize("text", ["Ran 10k in 00:5{}:13", "Error 50{} from payments at 10:15:00"])
def test_records_that_differ_in_more_than_a_stamp_are_no_copies(space, text):
    said(space, *map(text.format, range(4)))
    assert [hit.copies for hit in space.recall(text.format(0)).hits] == [1] * 4


@pytest.mark.parametrize("query", ["hi", "Thanks!", "good morning", "olá"])
def test_a_greeting_recalls_nothing(space, query):
    said(space, "hi", "Hi there! Good morning", "thanks!", "olá", "hi, can you book the van?")
    assert space.recall(query).text == ""


def test_small_talk_beside_a_match_is_left_out_and_an_answer_is_not(space):
    for actor, text in [("bo", "Is the van booked?"), ("kim", "Yes"), ("bo", "Great, thanks!")]:
        space.remember(text, actor=actor, session="s")
    text = space.recall("van booked", session="s").text
    assert "\nYes\n" in text
    assert "thanks" not in text


def test_an_export_of_format_1_gives_the_memories_that_it_had(store):
    export = Path(__file__).parents[1] / "fixtures" / "former-ids.jsonl"
    store.restore(map(json.loads, export.read_text().splitlines()))
    space = store.space("kim")
    assert {memory.text for memory in space.memories()} >= set(EXPORTED)
    assert space.verify().ok
