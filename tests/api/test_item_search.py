"""Tracked items are found by their titles, and shown as they stand."""

from datetime import date

import pytest

from tests.databases import found_in
from tests.fakes import WordEmbedder

QUESTION = "what did we decide about Kafka?"


@pytest.fixture(params=[None, WordEmbedder], ids=["words", "vectors"])
def open_space(request, location, open_store):
    return lambda: open_store(location, embedder=request.param and request.param(512)).space("team")


@pytest.fixture
def space(open_space):
    space = open_space()
    space.track("decision", "D-4", title="Use Kafka for order events", team="Core")
    space.track("task", "T-1", title="Repaint the bike shed", due=date(2026, 4, 1))
    space.remember("The Kafka cluster has three brokers")
    return space


def items(hits):
    return [hit.item.id for hit in hits if hit.item]


def test_a_decision_is_recalled_with_its_present_state(space, clock):
    before = space.recall(QUESTION)
    assert "Decision D-4: Use Kafka for order events. Status: open. Team: Core." in before.text
    assert "three brokers" in before.text and "shed" not in before.text
    clock.advance(days=1)
    space.track("decision", "D-4", status="done")
    assert "Status: done on 2026-03-03." in space.recall(QUESTION).text
    assert space.replay(before.id).text == before.text
    assert any("Status: open" in step.text for step in space.trace(before.id).steps)


def test_the_id_of_its_hit_can_be_looked_up(space):
    [hit] = space.search("bike shed T-1", k=1)
    assert (hit.source, hit.item) == ("item", space.items(kind="task")[0])
    assert space.memory(hit.record_id).text == space.record(hit.record_id).text == hit.text
    assert space.history(hit.record_id) == space.history("T-1")


def test_only_its_present_title_finds_it(space, clock):
    position = space.position
    clock.advance(days=1)
    space.track("decision", "D-4", title="Use Pulsar for order events")
    assert (items(space.search("Kafka")), items(space.search("Pulsar"))) == ([], ["D-4"])
    assert items(space.search("order events")) == ["D-4"]
    assert items(space.as_of(position).search("Kafka")) == ["D-4"]


@pytest.mark.parametrize(
    ("where", "found"),
    [
        ({"source": {"ne": "item"}}, []),
        ({"source": "user"}, []),
        ({"status": "done"}, []),
        ({"kind": "decision", "team": "Core", "status": "open"}, ["D-4"]),
        ({"at": {"lt": "2026-01-01"}}, []),
    ],
)
def test_a_filter_is_on_its_fields(space, where, found):
    assert items(space.search(QUESTION, where=where)) == found


def test_it_is_erased_from_the_index_with_its_receipts_and_echoes(space, open_space, path):
    space.track_many({"kind": "task", "id": n, "title": f"Sort box {n}"} for n in range(60))
    elsewhere, recall = open_space(), space.recall("order events")
    assert items(elsewhere.search("order events")) == ["D-4"]
    space.remember(f"As agreed: {recall.text}", source="assistant")
    assert space.forget(recall.admitted[0]).items == 1
    space.prepare()
    scores = [
        [(hit.record_id, hit.score) for hit in each.search("bike shed order events")]
        for each in (space, elsewhere, open_space())
    ]
    assert scores[0] == scores[1] == scores[2]
    assert items(space.search("bike shed order events")) == ["T-1"]
    assert space.receipt(recall.id).erased
    assert found_in(path.parent, "order events", "order event") == set()


def test_a_question_for_a_kind_and_a_status_names_each_such_item(space):
    space.track("decision", "D-1", title="Choose a carrier", status="started")
    space.track("decision", "D-2", title="Pick a font", status="done")
    space.track("decision", "D-3", title="Move the office")
    space.track("task", "T-1", title="Pay the invoice")

    def named(query):
        return sorted(hit.item.id for hit in space.recall(query).hits if hit.relevant)

    assert named("Which decisions are still open?") == ["D-1", "D-3", "D-4"]
    assert named("List the decisions that are done") == ["D-2"]
    assert named("Any open tasks about parrots?") == []


def test_an_action_that_was_only_prepared_enters_a_prompt_only_when_asked_about(space):
    space.track("action", "A-7", title="Give a 100% refund")
    assert space.recall("The customer wants a refund").text == ""
    assert space.search("refund")[0].item.id == "A-7"
    for query in ("Was a refund action prepared?", "What became of the refund A-7?"):
        assert "Status: open" in space.recall(query).text
