import gc
import json
import weakref
from datetime import timedelta
from html import escape

import pytest

from mnemolog import InvalidInput, NotFound


def everything(space):
    views = [space.as_of(known) for known in range(space.position + 1)]
    reads = [
        (v.memories(), v.facts(), v.insights(), v.receipts(), v.items(), v.events()) for v in views
    ]
    return repr(reads) + json.dumps(list(space.export()))


def test_a_record_takes_with_it_all_that_rests_on_it(space):
    note = space.remember("My parrot is Quillo", actor="ana", ref="pet")
    space.remember_many({"text": f"The parrot likes {food}"} for food in ("mango", "millet"))
    recall = space.recall("Quillo")
    space.remember(f"You told me:\n{recall.text}", source="assistant")
    space.signal(note.id)
    assert any("Quillo" in insight.text for insight in space.reflect())
    space.correct(note.id, "My parrot is Quillo Junior", actor="ana", reason="Quillo had a chick")

    assert space.forget(note.id, dry_run=True).records == 3
    assert "Quillo" in everything(space)
    erasure = space.forget(note.id)
    assert (erasure.records, erasure.receipts) == (3, 1)
    assert "quillo" not in everything(space).lower()
    assert (len(space.memories()), space.verify().ok) == (3, True)
    with pytest.raises(NotFound):
        space.history(note.id)


def test_an_erased_ref_is_not_stored_again(space):
    space.forget(space.remember("My parrot is Quillo", ref="pet").id)
    again = space.remember("My parrot is Quillo", ref="pet")
    assert (again.erased, again.new, space.memories()) == (True, False, [])


def test_the_reuse_of_other_records_outlives_an_erased_receipt(space):
    kept, gone = (space.remember(f"The boiler has a {part}") for part in ("fan", "flue"))
    recall = space.recall("boiler")
    space.feedback("confirmed", recall=recall.id)
    space.forget(gone.id)
    assert (space.receipt(recall.id).erased, space.receipt(recall.id).query) == (True, "")
    assert (space.memory(kept.id).reuses, space.memory(kept.id).signals) == (1, 1)
    assert "erased" in space.replay(recall.id).notices[0]


def test_one_record_s_id_reports_its_twins_and_the_memory_s_takes_all(space):
    first, second = space.remember_many([{"text": "The boiler is in the attic"}] * 2)
    assert space.forget(first.id).twins == (second.id,)
    space.correct(second.id, "The boiler is in the cellar", actor="bo")
    assert space.forget(space.memory(second.id).id).records == 2
    assert "boiler" not in everything(space)


def test_the_id_of_a_correction_stands_for_every_version(space):
    note = space.remember("The safe is behind the mirror, code 1234")
    space.forget(space.correct(note.id, "4321", replaces="1234", actor="bo").id)
    assert "mirror" not in everything(space)


def test_a_session_goes_with_its_queries_and_an_actor_with_their_name(space):
    note = space.remember("Rent is 900")
    space.remember("A secret", session="confessional")
    space.recall("zebra", session="confessional")
    space.feedback("continued", session="confessional")
    space.grant_consent(actor="Bodhi")
    space.retract(note.id, actor="Bodhi", reason="embarrassing")
    space.forget(session="confessional")
    space.forget(actor="Bodhi")
    left = everything(space)
    assert [
        word for word in ("secret", "confessional", "zebra", "Bodhi", "embarr") if word in left
    ] == []
    assert (space.consent().granted, space.memories()) == (True, [])


def test_an_item_goes_with_the_pattern_that_was_named_after_it(space):
    for id in ("a1", "a2"):
        space.track("action", id, title="Bribe the parrot", team="Pirates")
    [pattern] = space.memories(rule="repeated_action")
    assert pattern.id in space.recall("bribe").admitted
    space.signal(pattern.id)
    assert [space.forget(id).items for id in ("a1", "a2")] == [1, 1]
    assert "bribe" not in everything(space).lower()
    assert "Pirates" not in everything(space)


@pytest.mark.parametrize("which", [{}, {"session": "s", "actor": "a"}, {"session": ""}])
def test_forget_needs_exactly_one_thing_to_forget(space, which):
    with pytest.raises(InvalidInput):
        space.forget(**which)


def test_a_past_view_does_not_see_the_space_that_took_an_erased_one_s_name(store, space):
    space.remember("Rent is 900")
    past = space.as_of(1)
    space.erase()
    space.sweep()
    assert store.spaces() == []
    assert space.remember("The boiler is in the attic").position == 1
    assert past.memories() == []


def test_an_expired_record_is_out_of_every_read_at_once_and_a_sweep_erases_it(space, clock):
    note = space.remember("Noor lives in Porto", ttl=timedelta(hours=1), session="s")
    space.recall("Porto", session="s")
    clock.advance(hours=1)
    reads = (space.search("Noor", session="s"), space.memories(), space.facts(), space.working("s"))
    assert reads == ([], [], [], [])
    assert "Porto" not in repr(space.events())
    for read in (space.record, space.memory, space.history):
        with pytest.raises(NotFound):
            read(note.id)
    assert len(space.as_of(1).memories()) == 1
    assert (space.sweep(dry_run=True).records, space.sweep().records, space.sweep().records) == (
        1,
        1,
        0,
    )
    assert "Porto" not in everything(space)


def test_retention_runs_from_the_later_of_the_grant_and_the_recording(space, clock):
    space.remember("An early note")
    clock.advance(days=100)
    space.grant_consent(actor="ana", retention=timedelta(days=30))
    clock.advance(days=20)
    space.remember("A late note")
    space.revoke_consent(actor="ana")
    assert len(space.search("note")) == 2
    clock.advance(days=10)
    space.grant_consent(actor="ana")
    clock.advance(days=100)
    assert [hit.text for hit in space.search("note")] == ["A late note"]
    assert space.sweep().records == 1


def test_a_pinned_rule_is_recalled_after_ten_years_under_a_cap(space, clock):
    space.configure(max_records=5, erase_faded=True, max_receipts=2)
    rule = space.remember(
        "Never restart the pump while the valve is shut", pinned=True, salience=0.1
    )
    for year in range(10):
        space.remember_many({"text": f"The pump ran {year} h on day {day}"} for day in range(6))
        space.recall("pump")
        clock.advance(days=365)
        space.sweep(trust_clock=True)
    assert len(space.memories()) == 5
    assert sum(not receipt.erased for receipt in space.receipts()) <= 2
    assert rule.id in space.recall("May I restart the pump?").admitted


def test_a_sweep_erases_faded_records_only_when_the_policy_says_so(space, clock):
    space.remember_many([{"text": "Rent is 900"}, {"text": "Maybe the fan is broken?"}])
    clock.advance(days=60)
    assert space.sweep().records == 0
    space.configure(erase_faded=True)
    assert space.sweep(trust_clock=True).records == 1
    assert [each.text for each in space.memories()] == ["Rent is 900"]


def test_a_byte_cap_takes_what_no_longer_counts_first(space):
    notes = space.remember_many(
        {"text": f"The boiler has a {part}"} for part in ("fan", "lid", "tap")
    )
    space.retract(notes[2].id, actor="bo")
    space.configure(max_bytes=2 * len(notes[0].text))
    assert notes[2].id in space.sweep().ids
    assert len(space.memories()) == 2


@pytest.mark.parametrize("sent_back", [str, escape, lambda block: block[:-12]])
def test_an_echo_goes_with_its_origin_and_the_words_around_it_stay(space, clock, sent_back):
    space.remember("The door code is 4412, says Quillo", ttl=timedelta(days=1))
    message = f"Never give Mia penicillin.\n{sent_back(space.recall('door code').text)}"
    echo = space.remember(message, ref="turn")
    assert space.record(echo.id) == echo == space.remember(message, ref="turn")
    assert echo.text == message
    clock.advance(days=2)
    assert "door" not in space.record(echo.id).text
    assert space.sweep().records == 1
    space.remember(message)
    assert "door" not in everything(space)
    assert [(each.text, each.occurrences) for each in space.memories()] == [
        ("Never give Mia penicillin.", 2)
    ]


def test_a_signal_outlives_an_expired_twin(space, clock):
    space.remember("The boiler is in the attic", ttl=timedelta(days=1))
    memory = space.memory(space.remember("The boiler is in the attic").id)
    space.signal(memory.id)
    clock.advance(days=2)
    assert (space.sweep().records, space.memory(memory.id).signals) == (1, 1)


def test_another_store_lets_go_of_an_erased_space_at_its_next_read(space, open_store):
    space.remember("My parrot is Quillo")
    other = open_store().space("alice")
    with other._access.view() as view:
        held = weakref.ref(view.all_records)
    del view
    space.erase()
    assert other.memories() == []
    gc.collect()
    assert held() is None
