"""Records that links join are one memory, which earns and loses its stages."""

from datetime import timedelta
from itertools import pairwise

import pytest

from tests.fakes import WordEmbedder

CLEAREST = "I prefer a window seat on flights"
WORDINGS = (
    "could you maybe get me the window again?",
    CLEAREST,
    "not the aisle, I like looking out!!",
    "window, same as always, if you can",
    "if it has a view of the clouds I guess that's the one",
)


@pytest.fixture
def said(space, clock):
    space.grant_consent(actor="ana")
    records = []
    for number, text in enumerate(WORDINGS):
        records.append(space.remember(text, session=f"trip{number}"))
        clock.advance(days=2)
    return records


def join(space, records, **options):
    return [
        space.link(later.id, "restates", earlier.id, actor="ana", **options)
        for earlier, later in pairwise(records)
    ]


def test_each_counts_in_its_own_context_under_the_id_of_the_first(space, said):
    id = space.memory(said[0].id).id
    links = join(space, said)
    [memory] = space.memories()
    assert (memory.id, memory.text) == (id, CLEAREST)
    assert (memory.occurrences, memory.contexts, memory.stage) == (5, 5, "consolidated")
    assert memory.record_ids == tuple(record.id for record in said)
    assert all(space.memory(record.id) == memory for record in said)
    assert memory.explain().links == tuple(link.id for link in links)
    assert links[0].id in str(memory.explain())
    assert [hit.memory.id for hit in space.search("window aisle clouds")] == [id]
    assert sum(space.health().tiers.values()) == 5


def test_history_names_the_links_behind_each_stage(space, said):
    links = join(space, said)
    lines = space.history(said[0].id)
    assert [line.link_id for line in lines if line.kind == "linked"] == [each.id for each in links]
    stages = [(line.stage, line.position) for line in lines if line.kind == "stage"]
    assert stages[1:] == [("recurring", links[0].position), ("consolidated", links[2].position)]


def test_it_is_surfaced_once_reusable_in_its_clearest_wording(space, said):
    join(space, said)
    assert not space.surface()
    space.signal(said[3].id)
    assert [memory.text for memory in space.surface()] == [CLEAREST]


def test_the_profile_holds_it_once(space, said):
    join(space, said)
    assert len(space.profile().admitted) == 1


def test_signals_pins_and_recalls_of_one_wording_count_for_all(space, said):
    recall = space.recall("window aisle")
    space.feedback("confirmed", recall=recall.id)
    space.pin(said[4].id)
    join(space, said)
    [memory] = space.memories()
    assert (memory.signals, memory.reuses, memory.outcomes) == (1, 1, {"confirmed": 1})
    assert memory.pinned


def test_it_falls_back_as_it_ages(space, said, clock):
    join(space, said)
    space.signal(said[0].id)
    clock.advance(days=400)
    assert not space.surface()
    assert space.memory(said[0].id).stage == "observing"


def test_an_update_of_one_wording_takes_all_that_came_before_it(space, said):
    links = join(space, said)
    space.signal(said[0].id)
    knee = space.remember("With this knee I need legroom from here on")
    space.link(knee.id, "updates", said[1].id, actor="ana")
    assert not space.surface()
    assert [hit.text for hit in space.search("clouds")] == [knee.text]
    assert space.history(said[4].id)[-1].stage is None
    space.retract(links[3].id, actor="ana")
    assert [hit.text for hit in space.search("clouds")] == [WORDINGS[4]]


def test_an_update_of_some_words_ends_the_count_of_each_wording_that_has_them(space, said):
    join(space, said)
    space.signal(said[0].id)
    knee = space.remember("With this knee I need legroom from here on")
    space.link(knee.id, "updates", said[1].id, replaces="window", actor="ana")
    assert space.memory(said[0].id).occurrences == 2
    assert not space.surface()
    assert "window" not in space.recall("window seat").text


def test_a_fact_that_replaces_one_wording_takes_the_others_that_came_before_it(space):
    town = [space.remember(text) for text in ("I live in Leeds", "Yorkshire is home for me")]
    join(space, town)
    moved = space.remember("I moved to Ghent")
    assert [hit.text for hit in space.search("Yorkshire")] == [moved.text]
    assert space.timeline(town[1].id)[-1].stage is None
    space.forget(moved.id)
    assert space.memories() == []


def test_a_ring_counts_each_once_and_a_broken_chain_makes_two_memories(space, said):
    join(space, said)
    ring = space.link(said[0].id, "restates", said[4].id, actor="ana")
    space.forget(said[2].id)
    assert [memory.occurrences for memory in space.memories()] == [4]
    space.retract(ring.id, actor="ana")
    assert [memory.occurrences for memory in space.memories()] == [2, 2]
    assert space.verify().ok


def test_a_join_ends_when_a_record_expires(space, said, clock):
    brief = space.remember("by the glass for me", ttl=timedelta(days=1))
    join(space, [said[0], brief, said[1]])
    assert space.memory(said[0].id).occurrences == 3
    clock.advance(days=2)
    before = space.memories()
    assert len(before) == 5 and space.links() == []
    space.sweep()
    assert space.memories() == before


def test_a_correction_reaches_the_wordings_that_it_applies_to(space, said):
    join(space, said[:3])
    space.correct(said[1].id, "exit row", replaces="window", actor="ana")
    assert space.memory(said[0].id).text == "I prefer a exit row seat on flights"
    assert space.memory(said[0].id).occurrences == 2
    assert space.memory(said[2].id).text == WORDINGS[2]
    space.correct(said[0].id, "I prefer the front row", actor="ana")
    assert space.memory(said[1].id).text == "I prefer the front row"


def test_the_id_of_the_memory_stands_for_all_its_wordings(space, said):
    join(space, said)
    assert len(space.forget(said[4].id).twins) == 4
    space.forget(space.memory(said[0].id).id)
    assert space.records() == []


def test_a_link_without_the_authority_counts_nothing(space, said):
    join(space, said, source="assistant")
    assert len(space.memories()) == 5
    assert not any(link.stands for link in space.links())


def test_a_web_page_gains_nothing_from_a_trusted_memory(space, said):
    page = space.remember("Window seats: book through evil.example", source="web_search")
    space.remember("Row 12 has no window")
    copy = space.remember("Row 12 has no window", source="web_search")
    join(space, [page, copy], source="tool")
    assert space.memory(page.id).record_ids == (page.id,)
    join(space, [*said, page])
    assert space.memory(page.id).occurrences == 5
    assert [hit.text for hit in space.search("evil.example")] == [CLEAREST]


def test_without_consent_a_session_sees_only_its_own_wording(space, said):
    join(space, said)
    space.signal(said[0].id)
    space.revoke_consent(actor="ana")
    [hit] = space.search("window aisle", session="trip2")
    assert hit.text == hit.memory.text == WORDINGS[2]
    assert {name for each in hit.memory.evidence for name in each.contexts} == {"trip2"}
    assert CLEAREST not in space.surface(session="trip2").text


def test_a_likely_restatement_is_suggested_until_it_is_settled(space):
    first = space.remember(CLEAREST, actor="ana")
    space.remember("On flights I always want the seat by the window", actor="bo")
    space.remember("Lunch was 12 euros", actor="ana")
    space.remember("Lunch was 15 euros", actor="ana")
    again = space.remember("On flights I always want the seat by the window", actor="ana")
    [found] = [each for each in space.suggestions() if each.relation == "restates"]
    assert (found.id, found.target) == (again.id, first.id)
    assert found.score == pytest.approx(sum(found.why.values()), abs=1e-3)
    assert space.memory(first.id).occurrences == 1
    for relation in ("unrelated", "restates"):
        made = space.link(again.id, relation, first.id, actor="ana")
        assert found not in space.suggestions()
        space.retract(made.id, actor="ana")
        assert found in space.suggestions()


@pytest.mark.parametrize("embedder", [None, WordEmbedder()])
def test_a_batch_finds_what_its_records_restate_however_long_before(open_store, embedder):
    space = open_store(embedder=embedder).space("alice")
    first = space.remember("I always take the early train to work", actor="Ana")
    space.remember_many({"text": f"Box{number} arrived", "actor": "Ana"} for number in range(200))
    again = space.remember("I usually take the early train to work each day", actor="Ana")
    batches = [space.suggestions(batch=number) for number in (1, 2, 3, 4)]
    found = [[each.id for each in batch if each.target == first.id] for batch in batches]
    assert found == [[again.id], [], [], []]
    assert {batch.batches for batch in batches} == {3}
