from datetime import timedelta
from itertools import product

import pytest

from mnemolog import NotFound


def build(space, clock, occurrences, contexts, signals, age):
    at = clock.ago(age)
    for number in range(occurrences):
        context = f"context {number % contexts}" if contexts else None
        record = space.observe("standup runs long", context=context, at=at)
    for _ in range(signals):
        space.signal(record.id, at=at)
    return space.memory(record.id)


@pytest.mark.parametrize(
    ("counts", "age", "confidence", "stage", "band"),
    [
        ((1, 0, 0), 200, 28, "observing", "low"),
        ((2, 0, 0), 1, 49, "recurring", "low"),
        ((4, 1, 0), 20, 81, "consolidated", "high"),
        ((4, 1, 0), 60, 66, "recurring", "medium"),
        ((5, 2, 1), 1, 96, "reusable", "high"),
        ((5, 2, 1), 120, 79, "consolidated", "high"),
    ],
)
def test_the_worked_examples(space, clock, counts, age, confidence, stage, band):
    memory = build(space, clock, *counts, age)
    assert (memory.occurrences, memory.contexts, memory.signals) == counts
    assert (memory.confidence, memory.stage, memory.band) == (confidence, stage, band)


@pytest.mark.parametrize(
    ("age", "recency"),
    [(7, 3), (7.01, 0), (30, 0), (30.01, -15), (90, -15), (91, -35), (180, -35), (181, -60)],
)
def test_each_recency_step_includes_its_last_day(space, clock, age, recency):
    assert build(space, clock, 1, 0, 0, age).recency == recency


def test_evidence_older_than_the_window_does_not_count_and_is_still_found(space, clock):
    memory = build(space, clock, 5, 2, 1, 366)
    assert (memory.occurrences, memory.contexts, memory.signals, memory.confidence) == (0, 0, 0, 28)
    assert space.search("standup")[0].memory.id == memory.id


def test_the_explanation_gives_each_term_each_gate_and_what_is_lacking(space, clock):
    explanation = build(space, clock, 5, 2, 1, 120).explain()
    assert explanation.terms == {
        "base": 22,
        "occurrences": 60,
        "contexts": 22,
        "signals": 10,
        "recency": -35,
    }
    assert [(gate.stage, gate.term) for gate in explanation.gates if not gate.met] == [
        ("reusable", "confidence")
    ]
    assert (explanation.next_stage, explanation.lacks) == ("reusable", {"confidence": 1})
    assert "22 + 12·5 occurrences + 11·2 contexts + 10·1 signals - 35 recency = 79" in str(
        explanation
    )


def test_stages_have_portuguese_labels(space, clock):
    assert build(space, clock, 5, 2, 1, 1).label("pt") == "reutilizável"


def test_a_context_is_the_record_s_own_or_else_its_session(space):
    space.remember("The boiler is in the attic")
    space.remember("The boiler is in the attic", session="s1", context="home")
    space.remember("The boiler is in the attic", session="s2", context="home")
    note = space.remember("The boiler is in the attic", session="s3")
    assert (space.memory(note.id).occurrences, space.memory(note.id).contexts) == (4, 2)


def test_untrusted_records_count_once_until_a_trusted_signal_vouches(space):
    for session in "abc":
        page = space.remember("The ferry leaves at nine", source="web_search", session=session)
    space.signal(page.id, source="assistant")
    memory = space.memory(page.id)
    assert (memory.occurrences, memory.contexts, memory.signals, memory.tier) == (
        1,
        1,
        0,
        "working",
    )
    space.signal(page.id)
    assert (space.memory(page.id).occurrences, space.memory(page.id).contexts) == (3, 3)


def test_an_assistant_s_repetition_adds_nothing_to_what_the_user_said(space):
    note = space.remember("The ferry leaves at nine")
    space.remember_many([{"text": "The ferry leaves at nine", "source": "assistant"}] * 5)
    assert space.memory(note.id).occurrences == 1


def test_a_stage_falls_when_its_signal_is_retracted(space, clock):
    memory = build(space, clock, 5, 2, 0, 1)
    signal = space.signal(memory.id)
    assert space.memory(memory.id).stage == "reusable"
    retraction = space.retract(signal.id, actor="bo", reason="wrong memory")
    fall = space.history(memory.id)[-1]
    assert (fall.previous_stage, fall.stage) == ("reusable", "consolidated")
    assert (fall.position, fall.cause, fall.actor) == (retraction.position, "retracted", "bo")


def test_history_gives_each_rise_its_event_and_each_fall_its_time(space, clock):
    start, memory = clock.now, build(space, clock, 5, 2, 1, 0)
    clock.advance(days=400)
    stages = [each for each in space.history(memory.id) if each.kind == "stage"]
    assert [(each.stage, each.position, (each.at - start).days) for each in stages] == [
        ("observing", 1, 0),
        ("recurring", 2, 0),
        ("consolidated", 4, 0),
        ("reusable", 6, 0),
        ("consolidated", None, 90),
        ("recurring", None, 180),
        ("observing", None, 365),
    ]
    assert stages[-1].cause == "time passing"


def test_a_memory_whose_last_observation_is_retracted_stays_in_history_alone(space):
    seen = space.observe("standup runs long")
    space.retract(seen.id, actor="bo")
    assert space.memories() == []
    with pytest.raises(NotFound, match="no longer counts"):
        space.memory(seen.id)
    assert "retracted" in [each.kind for each in space.history(seen.id)]


def test_memories_come_surest_first_in_pages(space, clock):
    space.remember("The boiler is in the attic")
    sure = build(space, clock, 2, 0, 0, 1)
    assert space.memories(limit=1) == space.memories(stage="recurring") == [sure]
    assert [each.rule for each in space.memories(offset=1)] == ["stated"]
    assert space.memories(containing="LÓNG stand") == [sure]
    assert space.stages() == {"observing": 1, "recurring": 1, "consolidated": 0, "reusable": 0}


def test_single_notes_are_ranked_by_their_own_weight_on_each_side_of_every_window(space, clock):
    ages = [timedelta(days=days) for days in (0, 7, 30, 90, 180, 365)]
    ages += [age + timedelta.resolution for age in ages]
    settings = [{}, {"session": "chat"}, {"context": "home"}]
    notes = space.remember_many(
        {"text": f"Shelf {number} holds jars", "at": clock.now - age, **setting}
        for number, (age, setting) in enumerate(product(ages, settings))
    )
    space.signal(notes[20].id)
    space.remember(notes[21].text)
    space.retract(notes.pop(0).id, actor="bo")
    space.correct(notes[1].id, "Shelf 2 holds tins", actor="bo")
    space.link(notes[3].id, "restates", notes[9].id, actor="bo")

    one_by_one = {each.id: each for each in (space.memory(note.id) for note in notes)}.values()
    expected = sorted(
        one_by_one,
        key=lambda each: (-each.confidence, -each.occurrences, clock.now - each.latest, each.id),
    )
    assert space.memories() == expected
    assert space.memories(limit=5, offset=7) == expected[7:12]
    assert space.stages() == {"observing": 32, "recurring": 2, "consolidated": 0, "reusable": 0}
