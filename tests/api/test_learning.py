import pytest
from sqlalchemy import create_engine

from mnemolog import NotFound
from tests.fakes import ScriptedModel


def order(space, query):
    return [hit.record_id for hit in space.search(query)]


@pytest.mark.parametrize("wrong", [0, 1])
def test_corrected_feedback_drops_a_memory_below_an_equally_relevant_one(space, wrong):
    notes = [space.remember(f"The depot gate opens by {how}") for how in ("badge", "remote")]
    recall = space.recall(("badge", "remote")[wrong])
    space.feedback("corrected", recall=recall.id)
    assert order(space, "depot gate") == [notes[1 - wrong].id, notes[wrong].id]
    assert space.memory(notes[wrong].id).outcomes == {"corrected": 1}


def test_a_settled_preference_beats_an_outburst_that_matches_slightly_better(space, clock):
    for _ in range(4):
        settled = space.remember("I drink my coffee black in the morning", actor="ana")
        clock.advance(days=10)
    outburst = space.remember("UGH I HATE coffee in the morning!!!", actor="ana")
    assert order(space, "morning coffee") == [settled.id, outburst.id]
    space.configure(strength_weight=0)
    assert order(space, "morning coffee") == [outburst.id, settled.id]


def test_feedback_reaches_a_session_s_last_five_recalls_and_the_nearer_the_more(space):
    words = ["anchor", "bridge", "candle", "dagger", "engine", "fiddle"]
    notes = [space.remember(f"The {word} is in storage") for word in words]
    for word in words:
        space.recall(word, session="s")
    assert len(space.feedback("confirmed", session="s")) == 5
    outcomes = [space.memory(note.id).outcome for note in notes]
    assert outcomes == [0.5, 0.57, 0.5875, 0.6167, 0.675, 0.85]
    assert {space.memory(note.id).signals for note in notes} == {0}
    with pytest.raises(NotFound, match="no recall in session 'other'"):
        space.feedback("confirmed", session="other")


def test_confirming_a_named_recall_is_one_signal_if_it_is_trusted(space):
    note = space.remember("The boiler is in the attic")
    recall = space.recall("boiler")
    space.feedback("confirmed", recall=recall.id, source="assistant")
    assert space.memory(note.id).signals == 0
    for _ in range(2):
        space.feedback("confirmed", recall=recall.id)
    assert space.memory(note.id).signals == 1


def test_strength_is_the_weighted_sum_that_explain_shows(space):
    explanation = space.memory(space.remember("The boiler is in the attic").id).explain()
    terms = explanation.strength_terms
    expected = 0.35 * terms["certainty"] + 0.35 * 0.5 + 0.20 * 1 + 0.10 * 0
    assert explanation.strength == pytest.approx(expected)
    doubt = explanation.uncertainty
    assert doubt.base + sum(doubt.terms.values()) == pytest.approx(1 - terms["certainty"])


def test_a_record_leaves_the_working_tier_as_it_fades_and_reuse_slows_that(space, clock):
    idle, reused = (
        space.remember(f"Maybe the {what} is broken?", session="s") for what in ("fan", "pump")
    )
    assert [each.id for each in space.working("s")] == [idle.id, reused.id]
    clock.advance(days=7)
    space.recall("pump", session="s", k=1)
    clock.advance(days=14)
    memories = [space.memory(each.id) for each in (idle, reused)]
    assert [(each.tier, each.retention) for each in memories] == [
        ("archive", 0.0498),
        ("working", 0.3679),
    ]
    assert [each.id for each in space.working("s")] == [reused.id]
    assert space.search("fan", session="s")[0].record_id == idle.id


def test_the_working_tier_holds_only_a_session_s_last_turns(space):
    turns = space.remember_many({"text": f"Is it {n}?", "session": "s"} for n in range(15))
    assert space.working("s") == turns[5:]
    assert [space.memory(each.id).tier for each in turns[4:6]] == ["archive", "working"]


def test_only_trust_or_a_pin_reaches_essence(space):
    page = space.remember("The ferry leaves at 09:15", source="web_search")
    space.signal(page.id)
    assert space.memory(page.id).tier == "archive"
    space.pin(page.id)
    assert space.memory(page.id).tier == "essence"
    space.unpin(page.id)
    assert space.memory(page.id).tier == "archive"
    assert space.memory(space.remember("Rent is 900").id).tier == "essence"


def flood_the_working_tier(space):
    space.remember_many({"text": f"Is it {n}?", "session": f"s{n}"} for n in range(1001))


def one_template(space):
    space.remember_many({"text": f"Sensor {n} reads normal", "source": "tool"} for n in range(60))


def repeat_without_a_signal(space):
    space.remember_many([{"text": "The boiler is in the attic"}] * 10)


def overfill(space):
    space.configure(max_bytes=5)


def fail_a_model(space):
    space.extract(model=ScriptedModel(lambda *_: '{"facts": ['))


@pytest.mark.parametrize(
    ("monitor", "cause"),
    [
        ("working_size", flood_the_working_tier),
        ("essence_share", one_template),
        ("distinct_uncertainties", one_template),
        ("stalled_promotion", repeat_without_a_signal),
        ("bytes", overfill),
        ("model_failures", fail_a_model),
    ],
)
def test_each_monitor_fires_with_a_remedy(space, monitor, cause):
    space.remember("The ferry leaves at nine")
    assert space.health().ok
    cause(space)
    health = space.health()
    assert (health.ok, health[monitor].verdict) == (False, "warn")
    assert health[monitor].remedy


def test_the_scrubbing_monitor_fires_until_a_sweep_finishes_the_erasure(store, space, path):
    note = space.remember("My parrot is Quillo")
    engine = create_engine(f"sqlite:///{path}")
    with engine.begin() as connection:
        store.using(connection).space("alice").forget(note.id)
    engine.dispose()
    assert space.health()["scrubbing"].verdict == "warn"
    space.sweep()
    assert space.health().ok
