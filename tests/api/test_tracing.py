"""A trace gives each record's and item's rank, and the true reason why it stopped."""

import pytest

from tests.databases import sql

THINGS = ("key", "door", "shelf", "code", "light", "rent", "hinge")


class Letters:
    name = "letters"

    def embed(self, texts):
        return [[text.count(letter) + 0.1 for letter in "abcdefgh012"] for text in texts]


def only(space, recall, sought):
    [step] = space.trace(recall.id, containing=sought).steps
    return step


@pytest.mark.parametrize("k", [1, 3, 10, 15])
def test_no_rank_or_reason_contradicts_the_recall(space, clock, k):
    for number in range(28):
        thing = THINGS[number % len(THINGS)]
        said = f"The {thing} of locker {number} was {'mended' if number % 2 else 'reported'}."
        space.remember(said, actor="Ana", session=f"s{number // 4}")
        space.remember("Noted.", source="assistant", session=f"s{number // 4}")
        space.track("task", f"T-{number}", title=f"Check locker {number}")
        clock.advance(hours=5)
    space.grant_consent(actor="Ana")
    for query in ("Which locker was mended?", "locker key", "reported hinge", "parrot"):
        recall = space.recall(query, k=k, budget=150)
        trace = space.trace(recall.id)
        ranks = {step.record_id: step.rank for step in trace.steps if step.rank}
        hits = [hit.record_id for hit in recall.hits]
        assert sorted(ranks, key=ranks.get)[: len(hits)] == hits
        assert len(set(ranks.values())) == len(ranks)
        assert len(trace.steps) == sum(trace.counts.values()) == 3 * 28
        longer = space.preview_recall(query, k=k + 200).hits
        wanted = {hit.record_id for hit in longer if hit.relevant}
        for step in trace.steps:
            assert (step.state == "admitted") == (step.record_id in recall.admitted)
            if "not in the top" in step.reason:
                assert step.rank > k
            if "not among the relevant" in step.reason:
                assert step.record_id not in wanted


def test_an_item_that_was_not_ranked_has_its_rank_and_is_counted(space):
    for number in range(5):
        space.track("task", f"T-{number}", title="Paint the hall " + "again " * number, team="Home")
    space.track("task", "T-8", title="Paint the hall", team="Work")
    space.track("task", "T-9", team="Home")
    recall = space.recall("paint the hall", k=2, where={"team": "Home"})
    trace = space.trace(recall.id)
    assert [(step.state, step.rank) for step in trace.steps[2:5]] == [
        ("eligible", rank) for rank in (3, 4, 5)
    ]
    assert (trace.counts["eligible"], trace.counts["stored"]) == (3, 2)
    assert only(space, recall, "T-8").reason == "it failed the filter"
    assert only(space, recall, "T-9").reason == "it had no title to be found by"


def test_a_copy_and_a_twin_name_the_hit_that_stood_for_them(space):
    for hour in range(10, 14):
        space.remember(f"Backup of the ledger finished at 2026-03-01 {hour}:00:00")
    twins = {space.remember("The ledger is in the safe.").id for _ in range(2)}
    recall = space.recall("ledger backup")
    ranks = {hit.record_id: rank for rank, hit in enumerate(recall.hits, 1)}
    folded = [step for step in space.trace(recall.id).steps if step.state == "eligible"]
    assert len(folded) == 4
    for step in folded:
        relation = "a twin" if step.record_id in twins else "one of the copies"
        stood = f"{step.folded_into}, which stood for it at rank {ranks[step.folded_into]}"
        assert (step.reason, step.rank) == (f"it is {relation} of {stood}", None)


@pytest.mark.parametrize(
    "sought", ["I’m swamped", "swamped, kids", '"kids are ill"', "“are ill.”", "D1:7", " D1:7 "]
)
def test_a_record_is_found_as_people_type(space, sought):
    note = space.remember("I'm swamped and the kids are ill", ref="D1:7")
    space.remember("The boiler is loud")
    assert only(space, space.recall("boiler"), sought).record_id == note.id


def test_no_further_rank_is_given_if_the_recall_cannot_be_repeated(open_store):
    space = open_store(embedder=Letters()).space("alice")
    space.remember_many({"text": f"Locker {number} is free."} for number in range(3))
    recall = space.recall("locker", k=1)
    assert [step.rank for step in space.trace(recall.id).steps] == [1, 2, 3]
    steps = open_store().space("alice").trace(recall.id).steps
    assert [step.rank for step in steps] == [1, None, None]
    assert steps[0].block == recall.text


@pytest.mark.parametrize("prompt", ["a minute", "whole_log", "verify", "later damage"])
def test_health_finds_old_damage_in_a_log_that_it_found_sound(open_store, location, clock, prompt):
    space = open_store(location).space("alice")
    space.remember_many({"text": f"Rent {n} is due"} for n in range(80))
    assert space.health()["damage"].value == 0
    sql(location, "UPDATE mnemolog_events SET content = NULL WHERE position = 1")
    if prompt == "a minute":
        clock.advance(seconds=59)
        space.health()
        clock.advance(seconds=1)
    elif prompt == "verify":
        space.verify()
    elif prompt == "later damage":
        space.remember_many({"text": f"Bill {n} is paid"} for n in range(80))
        space.records()
        sql(location, "UPDATE mnemolog_events SET content = NULL WHERE position = 81")
    expected = 2 if prompt == "later damage" else 1
    assert space.health(whole_log=prompt == "whole_log")["damage"].value == expected
    assert space.health()["damage"].value == expected


def test_every_edited_or_blanked_event_is_reported_as_damaged(open_store, location):
    space = open_store(location).space("alice")
    notes = space.remember_many({"text": f"Rent {n} is 950"} for n in ("one", "two", "three"))
    space.forget(space.remember("A parrot").id)
    recall = space.recall("rent")
    assert space.health()["damage"].verdict == "ok"
    copied = "(SELECT content FROM mnemolog_events WHERE position = 2)"
    sql(location, f"UPDATE mnemolog_events SET content = {copied} WHERE position = 3")
    sql(location, "UPDATE mnemolog_events SET content = NULL WHERE position = 1")
    for each in (space, open_store(location).space("alice")):
        assert [problem.position for problem in each.verify().problems] == [1, 3]
        assert (each.health().ok, each.health()["damage"].value) == (False, 2)
        events = each.events(limit=4, check=True)
        assert [bool(event.damage) for event in events] == [True, False, True, False]
        assert [event.erased for event in events] == [False, False, False, True]
        trace = each.trace(recall.id)
        assert list(trace.damage) == [1, 3]
        damaged = {step.record_id for step in trace.steps if step.changed == "damaged"}
        assert damaged == {notes[0].id, notes[2].id}
