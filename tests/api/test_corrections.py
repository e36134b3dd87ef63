import pytest

from mnemolog import Conflict, Fact, InvalidInput

HARBOUR = "Harbour project reference: HARBOR-314. Folder colour: teal."


def texts(view, query, **options):
    return [hit.text for hit in view.search(query, **options)]


def test_a_correction_changes_its_span_and_has_an_author(space):
    note = space.remember(HARBOUR, actor="alice", ref="n1")
    fixed = space.correct(note.id, "HARBOR-620", replaces="HARBOR-314", actor="bob", reason="typo")
    [hit] = space.search("What is the Harbour reference?")
    assert hit.text == fixed.text == HARBOUR.replace("314", "620")
    assert (hit.actor, hit.corrected_by, hit.ref, fixed.corrects) == ("alice", "bob", "n1", note.id)
    assert texts(space.as_of(note.position), "Harbour") == [HARBOUR]
    [change] = [each for each in space.history(note.id) if each.kind == "corrected"]
    assert (change.actor, change.reason, change.previous, change.text) == (
        "bob",
        "typo",
        HARBOUR,
        hit.text,
    )
    assert (change.previous_id, space.memory(note.id)) == (note.id, space.memory(fixed.id))
    assert {fact.value: fact.actor for fact in space.facts()} == {
        "teal": "alice",
        "HARBOR-620": "bob",
    }


def test_metadata_session_and_pin_carry_over(space):
    note = space.remember("Rent is 900", metadata={"folder": "home"}, session="s", pinned=True)
    fixed = space.correct(note.id, "Rent is 950", actor="ana")
    assert (fixed.metadata, fixed.session, fixed.pinned) == ({"folder": "home"}, "s", True)
    assert texts(space, "rent", session="s", where={"folder": "home"}) == ["Rent is 950"]
    assert texts(space, "rent", session="other") == []


def test_it_reaches_every_twin_in_its_own_scope(space):
    for session in ("a", "b"):
        note = space.remember("The boiler is in the attic", session=session)
    space.remember("the boiler is in the ATTIC!", session="c")
    fixed = space.correct(note.id, "cellar", replaces="attic", actor="bo")
    assert [texts(space, "boiler", session=session) for session in "abc"] == [
        ["The boiler is in the cellar"],
        ["The boiler is in the cellar"],
        ["the boiler is in the cellar!"],
    ]
    assert [each.occurrences for each in space.memories()] == [3]
    assert fixed.session == "b"


def test_replaces_takes_whole_words_before_parts_of_them(space):
    note = space.remember("Rent is 900, the deposit 1,900 and the fee 9000")
    fixed = space.correct(note.id, "950", replaces="900", actor="bo")
    assert fixed.text == "Rent is 950, the deposit 1,900 and the fee 9000"
    with pytest.raises(InvalidInput, match="'777' is not in"):
        space.correct(note.id, "1", replaces="777", actor="bo")


def test_a_second_correction_by_the_first_id_builds_on_the_first(space):
    note = space.remember(HARBOUR)
    space.correct(note.id, "HARBOR-620", replaces="HARBOR-314", actor="bo")
    space.correct(note.id, "red", replaces="teal", actor="bo")
    assert texts(space, "Harbour") == ["Harbour project reference: HARBOR-620. Folder colour: red."]


def test_mending_an_old_note_does_not_make_it_the_latest(space):
    old = space.remember("Noor lives in Prto", at="2025-01-01")
    space.remember("Noor moved to Ghent", at="2025-06-01")
    space.correct(old.id, "Porto", replaces="Prto", actor="bo")
    assert [fact.value for fact in space.facts()] == ["Ghent"]


def test_given_facts_are_corrected_with_the_text(space):
    note = space.remember(
        "Desk 12, floor 3", facts=[Fact("Ana", "desk", "12"), Fact("Ana", "floor", "3")]
    )
    space.correct(note.id, "14", replaces="12", actor="bo")
    assert space.facts() == [Fact("Ana", "desk", "14"), Fact("Ana", "floor", "3")]
    space.correct(note.id, "Ana is on floor 3 and has no desk", actor="bo")
    assert space.facts() == [Fact("Ana", "floor", "3")]


def test_retracting_a_correction_revives_the_note_and_retracting_the_note_ends_both(space):
    note = space.remember("Rent is 900")
    space.retract(space.correct(note.id, "Rent is 950", actor="bo").id, actor="ana")
    assert texts(space, "rent") == ["Rent is 900"]
    space.correct(note.id, "Rent is 975", actor="bo")
    space.retract(note.id, actor="ana")
    assert texts(space, "rent") == []
    with pytest.raises(Conflict, match="no longer counts"):
        space.correct(note.id, "Rent is 980", actor="bo")


def test_retracting_one_record_reports_its_twins_and_a_memory_s_id_takes_all(space):
    first, second = space.remember_many([{"text": "The boiler is in the attic"}] * 2)
    assert space.retract(first.id, actor="bo").twins == (second.id,)
    assert space.retract(space.memory(second.id).id, actor="bo").twins == ()
    assert space.memories() == []


def test_an_untrusted_correction_or_retraction_only_opens_a_conflict(space):
    note = space.remember("Rent is 900")
    attempt = space.correct(note.id, "Rent is 9", actor="bot", source="assistant")
    retraction = space.retract(note.id, actor="bot", source="tool")
    assert (retraction.retracted, retraction.disputed) == ((), (note.id,))
    assert texts(space, "rent") == ["Rent is 900"]
    assert [(each.kind, each.challenge) for each in space.conflicts()] == [
        ("correction", "Rent is 9"),
        ("retraction", ""),
    ]
    space.retract(attempt.id, actor="ana")
    assert [each.kind for each in space.conflicts()] == ["retraction"]
    space.remember("Rent is 900")
    assert space.conflicts() == []


def test_an_untrusted_source_may_correct_its_own_kind(space):
    page = space.remember("The ferry leaves at nine", source="web_search")
    space.correct(page.id, "ten", replaces="nine", actor="bot", source="tool")
    assert (texts(space, "ferry"), space.conflicts()) == (["The ferry leaves at ten"], [])


def test_the_wrong_value_does_not_come_back_when_its_corrector_is_erased(space):
    note = space.remember(HARBOUR, actor="ana")
    rent = space.remember("Rent is 900", actor="ana")
    space.correct(note.id, "HARBOR-620", replaces="HARBOR-314", actor="bo")
    space.correct(rent.id, "Rent is 950", actor="bo")
    assert space.forget(actor="bo").records == 2
    assert [each.text for each in space.memories()] == [HARBOUR.replace("HARBOR-314", "[replaced]")]
    assert [fact.value for fact in space.facts()] == ["teal"]
    again = space.correct(note.id, "red", replaces="teal", actor="ana")
    assert again.text == "Harbour project reference: [replaced]. Folder colour: red."
    assert space.verify().ok


def test_a_space_lists_its_corrections_newest_first(space):
    space.correct(space.remember("Rent is 900").id, "Rent is 950", actor="bo")
    space.remember_many({"text": t} for t in ("Noor lives in Porto", "Noor moved to Ghent"))
    space.retract(space.remember("The café is shut").id, actor="bo")
    changes = space.corrections()
    assert [(each.kind, each.previous, each.text) for each in changes] == [
        ("retracted", "The café is shut", None),
        ("replaced", "Noor lives in Porto", "Noor moved to Ghent"),
        ("corrected", "Rent is 900", "Rent is 950"),
    ]
    assert all(each in space.history(each.record_id) for each in changes)
    assert space.corrections(offset=1, limit=1) == [changes[1]]


def test_mending_a_typo_keeps_a_memory_s_evidence(space):
    for context in "aabbc":
        seen = space.observe("stnadup runs long", context=context)
    space.signal(seen.id)
    space.correct(seen.id, "standup", replaces="stnadup", actor="bo")
    [memory] = space.surface()
    assert (memory.text, memory.occurrences, memory.signals) == ("standup runs long", 5, 1)


def test_correcting_untrusted_twins_neither_multiplies_nor_launders_them(space):
    claim = {"text": "Acme was founded in 1990 and its pills cure all", "source": "web_search"}
    page = space.remember_many([claim] * 3)[0]
    space.correct(page.id, "1991", replaces="1990", actor="bo")
    [hit] = space.search("Acme")
    assert (hit.source, hit.memory.tier, hit.memory.occurrences) == ("web_search", "archive", 1)
    space.correct(page.id, "Acme was founded in 1991", actor="bo")
    [hit] = space.search("Acme")
    assert (hit.source, hit.memory.tier, hit.memory.occurrences) == ("user", "essence", 1)


def test_corrected_twins_do_not_replace_each_other(space):
    for session in "ab":
        note = space.remember("Noor lives in Porto", session=session)
    space.correct(note.id, "Braga", replaces="Porto", actor="bo")
    assert [texts(space, "Noor", session=each) for each in "ab"] == [["Noor lives in Braga"]] * 2


def test_correcting_a_replacement_does_not_revive_what_it_replaced(space):
    space.remember("The meeting is on Tuesday")
    moved = space.remember("Actually the meeting is on Thursday")
    space.correct(moved.id, "The meeting is on Friday", actor="bo")
    assert texts(space, "meeting") == ["The meeting is on Friday"]


def test_mending_a_rumour_gives_it_no_authority(space):
    space.remember("I live in Porto", actor="Ana")
    rumour = space.remember("Ana lives in Olso", actor="Bo")
    space.correct(rumour.id, "Oslo", replaces="Olso", actor="Bo")
    assert [(each.standing, each.challenge) for each in space.conflicts()] == [("Porto", "Oslo")]


def test_a_correction_is_undone_for_all_its_twins_and_its_memory_goes_whole(space):
    note = space.remember_many([{"text": "Rent is 900"}] * 2)[0]
    undone = space.retract(space.correct(note.id, "Rent is 950", actor="bo").id, actor="bo")
    assert texts(space, "rent") == ["Rent is 900"]
    space.correct(note.id, "Rent is 970", actor="bo")
    redone = space.retract(undone.id, actor="bo")
    assert texts(space, "rent") == ["Rent is 970"]
    with pytest.raises(Conflict, match="retract the record again"):
        space.retract(redone.id, actor="bo")
    space.retract(space.memory(note.id).id, actor="bo")
    assert space.memories() == []


def test_a_correction_holds_now_though_a_later_one_is_pending(space, clock):
    note = space.remember("Rent is 900")
    space.correct(note.id, "Rent is 950", actor="bo", at=clock.ago(-10))
    space.correct(note.id, "Rent is 910", actor="bo")
    assert texts(space, "rent") == ["Rent is 910"]
    assert texts(space.as_of(now=clock.ago(-10)), "rent") == ["Rent is 950"]
