"""The reads that tell an auditor what was handed out, what counts, and what is damaged."""

from dataclasses import replace
from datetime import timedelta

import pytest

from mnemolog import StorageError
from tests.answers import has_number
from tests.databases import sql


def blocks(space, recall):
    by_id = {step.record_id: step.block for step in space.trace(recall.id).steps}
    return [by_id[id] for id in recall.admitted]


def test_a_trace_has_each_exact_block_whatever_became_of_its_record(space, clock):
    long = space.remember("The hall is long. " * 300 + "The boiler is loud. " + "So it is. " * 300)
    note = space.remember("The boiler is in the attic. I live in Porto.", actor="Ana")
    other = space.remember("The boiler needs a </memory> valve.", source="tool")
    clock.advance(days=1)
    space.remember("I moved to Ghent.", actor="Ana")
    other = space.correct(other.id, "pump", replaces="valve", actor="bob")
    recall = space.recall("boiler", budget=400)
    assert set(recall.admitted) >= {long.id, note.id, other.id}
    assert {step.changed for step in space.trace(recall.id).steps} == {None}

    space.retract(long.id, actor="bob")
    space.correct(other.id, "fan", replaces="pump", actor="bob")
    assert "\n".join(blocks(space, recall)) == recall.text
    changed = {step.record_id: step.changed for step in space.trace(recall.id).steps}
    assert [changed[each.id] for each in (long, other, note)] == ["retracted", "corrected", None]


def test_a_patterns_block_is_exact_too_and_an_expired_one_is_not_shown(space, clock):
    space.track_many({"kind": "task", "id": str(n), "due": "2026-02-03"} for n in range(3))
    space.remember("The overdue code is 4471.", ttl=timedelta(days=1))
    recall = space.recall("overdue")
    assert len(recall.admitted) == 2
    assert "\n".join(blocks(space, recall)) == recall.text
    clock.advance(days=2)
    assert not has_number(repr(space.trace(recall.id)), "4471")
    assert "expired" in [step.changed for step in space.trace(recall.id).steps]


def test_an_erased_recall_stays_a_turn_until_its_whole_session_goes(space, open_store):
    note = space.remember("The boiler is in the attic.", session="chat")
    ids = [space.recall("parrot", session="chat").id for _ in range(3)]
    space.recall("parrot", session="other")
    for count, id in enumerate([ids[1], ids[2], ids[0]], 1):
        space.forget(id)
        for each in (space, open_store().space("alice")):
            turns = each.receipts(session="chat")
            assert [(turn.id, turn.session) for turn in turns] == [(id, "chat") for id in ids]
            assert sum(turn.erased for turn in turns) == count
    later = space.remember("The key is in the pot.", session="chat")
    space.forget(note.id)
    assert len(space.receipts(session="chat")) == 3
    space.forget(later.id)
    space.remember("A new start.", session="chat")
    assert space.receipts(session="chat") == []
    assert space.receipt(ids[0]).session is None
    assert space.verify().ok


def test_receipts_can_be_narrowed_to_those_that_handed_out_a_record_or_memory(space):
    first = space.remember("The boiler is in the attic.", session="a")
    twin = space.remember("The boiler is in the attic.", session="b")
    recalls = [space.recall("boiler", session=name).id for name in "aba"]
    space.recall("parrot", session="a")

    def using(id, **more):
        return [each.id for each in space.receipts(using=id, **more)]

    assert (using(first.id), using(twin.id)) == (recalls[::2], [recalls[1]])
    assert using(space.memory(first.id).id) == recalls
    assert using(space.memory(first.id).id, session="b") == [recalls[1]]


def test_signals_are_those_that_count_with_who_gave_them(space):
    note = space.remember("The boiler is in the attic.")
    space.signal(note.id, actor="long ago", at="2020-01-01")
    space.signal(note.id, source="tool")
    space.retract(space.signal(note.id, actor="unsure").id, actor="unsure")
    given = space.signal(note.id, actor="bob")
    space.feedback("confirmed", recall=space.recall("boiler").id)
    found = [(each.kind, each.actor, each.position) for each in space.signals(note.id)]
    assert found == [("signal", "bob", given.position), ("feedback", None, space.position)]
    assert space.memory(note.id).signals == 2


def test_stages_count_the_memories_that_contain_some_words(space):
    space.remember_many({"text": text} for text in ("Café at 9", "Café at 9", "Cafe shut", "Tea"))
    assert list(space.stages(containing="CAFE").values()) == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("DELETE FROM mnemolog_events", "missing"),
        ("UPDATE mnemolog_events SET content = substr(content, 1, 20)", "does not match its hash"),
        ("UPDATE mnemolog_events SET ref_hash = NULL", "does not match the chain"),
    ],
)
def test_a_checked_listing_marks_damage_and_goes_on(location, open_store, clock, statement, cause):
    space = open_store(location).space("alice")
    space.remember("The door code is 4471.", ttl=timedelta(days=1))
    space.recall("door code 4471")
    space.remember_many({"text": f"Note {number}", "ref": str(number)} for number in (3, 4))
    assert space.events(check=True) == space.events()
    sql(location, f"{statement} WHERE position = 3")
    clock.advance(days=2)
    for each in (space, open_store(location).space("alice")):
        events = each.events(check=True)
        assert [event.position for event in events if event.damage] == [3]
        assert cause in events[2].damage
        assert events[3].data["text"] == "Note 4"
        assert not has_number(repr([event.data for event in events]), "4471")
        assert [event.damage for event in each.events(2, check=True)] == [events[2].damage, None]


def test_an_unchecked_listing_still_refuses_a_gap(path, space):
    space.remember_many([{"text": "One"}, {"text": "Two"}])
    sql(path, "DELETE FROM mnemolog_events WHERE position = 2")
    with pytest.raises(StorageError, match="position 2"):
        space.events()
    assert space.events(check=True)[1].damage == "It is missing."


def test_a_long_patterns_timeline_agrees_with_each_past_view(space):
    changes = []
    for number in range(300):
        due = space.now - timedelta(days=300 - number)
        task = {"kind": "task", "id": str(number)}
        changes.append({**task, "due": due, "at": due - timedelta(days=5)})
        late = number % 70 < 14
        finished = due + timedelta(days=4 if late else -1)
        changes.append({**task, "status": "done", "at": finished})
    space.track_many(changes)
    [pattern] = space.memories(rule="late_delivery")
    points = space.timeline(pattern.id)
    for days in range(0, 280, 9):
        then = space.now - timedelta(days=days)
        point = [each for each in points if each.at <= then][-1]
        assert point.confidence == space.as_of(now=then).memory(pattern.id).confidence


def test_a_trace_counts_a_reply_that_only_repeats_an_old_value_as_stored(space):
    space.grant_consent(actor="owner")
    home = space.remember("I live in Leeds", actor="Ana", session="one")
    own = space.remember("Noted, Leeds.", source="assistant", session="one")
    later = space.remember("You live in Leeds.", source="assistant", session="two")
    fuller = space.remember(
        "You live in Leeds. The museum opens at nine.", source="assistant", session="three"
    )
    space.correct(home.id, "York", replaces="Leeds", actor="Ana")
    recall = space.recall("zeppelin")
    trace = space.trace(recall.id)
    steps = {step.record_id: step for step in trace.steps}
    assert {steps[own.id].reason, steps[later.id].reason} == {
        "it repeats a value that was replaced"
    }
    assert steps[fuller.id].state == "eligible"
    assert space.trace(recall.id, limit=1) == replace(trace, steps=trace.steps[:1])
    found = (steps[fuller.id], steps[later.id])
    assert space.trace(recall.id, containing="yóu LEEDS") == replace(trace, steps=found)


def test_a_trace_cannot_be_searched_for_the_words_of_an_expired_record(space, clock):
    space.remember("The door code is 4471", ttl=timedelta(days=1))
    recall = space.recall("zeppelin")
    assert len(space.trace(recall.id, containing="4471").steps) == 1
    clock.advance(days=2)
    assert space.trace(recall.id, containing="4471").steps == ()
