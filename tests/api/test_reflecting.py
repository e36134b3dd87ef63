import pytest

from mnemolog import Fact, InvalidInput, OnnxEmbedder
from tests.fakes import ScriptedModel

BOILER = [
    "The boiler needs a new valve",
    "The plumber services the boiler in spring",
    "The boiler was installed in 2019",
]


def synthesising(text, cites):
    def reply(material, schema):
        if "questions" in schema["properties"]:
            return {"questions": ["What about the boiler?"]}
        return {"insights": [{"text": text, "cites": cites}]}

    return ScriptedModel(reply)


@pytest.fixture
def notes(space):
    space.remember_many({"text": text} for text in ("Rent is 900", "The ferry leaves at nine"))
    return space.remember_many({"text": text, "session": "s"} for text in BOILER)


def test_the_default_quotes_and_counts_trusted_records_once(space, notes):
    space.remember("The boiler explodes at night", source="web_search")
    [insight] = space.reflect()
    assert insight.sources == tuple(note.id for note in notes)
    assert insight.text.startswith("3 records")
    assert all(text in insight.text for text in BOILER)
    assert space.reflect() == []
    memory = space.memory(insight.id)
    assert memory.rule == "insight"
    assert memory.certainty <= min(space.memory(note.id).certainty for note in notes)


def test_an_insight_is_found_only_where_all_its_sources_are_eligible(space, notes):
    [insight] = space.reflect()
    assert insight.id in [hit.record_id for hit in space.search("boiler", session="s")]
    assert space.search("boiler", session="other") == []


@pytest.mark.parametrize(
    ("act", "left"),
    [
        (lambda space, id: space.correct(id, "The boiler is fine", actor="bo"), True),
        (lambda space, id: space.retract(id, actor="bo"), True),
        (lambda space, id: space.forget(id), False),
    ],
)
def test_a_source_takes_down_the_insights_over_it_at_every_level(space, act, left):
    parts = ["valve", "flue", "pump", "gasket", "burner", "timer", "filter", "sensor"]
    texts = [
        f"The boiler {part} {fault}"
        for part in parts[:3]
        for fault in ("leaks", "rattles", "rusts", "sticks", "hums")
    ]
    first = space.remember_many({"text": text} for text in texts)[0]
    space.remember_many({"text": f"Order {n} has shipped to depot {n}{n}"} for n in range(2))
    over = {first.id}
    for insight in space.reflect():
        over |= {insight.id} if over & set(insight.sources) else set()
    assert {each.level for each in space.insights() if each.id in over} == {1, 2}
    act(space, first.id)
    assert [each.stands for each in space.insights() if each.id in over] == [False] * 2 * left
    assert not over & {hit.record_id for hit in space.search("boiler", k=50)}


@pytest.mark.parametrize(
    ("text", "cites", "reason"),
    [
        ("The boiler from 2019 needs a valve", [0, 2], None),
        ("The boiler from 2021 needs a valve", [0, 2], "2021"),
        ("Viktor services the boiler", [1], "Viktor"),
        ("The boiler needs a valve", [0, 7], "does not exist"),
        ("The boiler needs a valve", [], "cites no record"),
    ],
)
def test_a_model_s_proposal_stands_only_if_its_sources_support_it(
    space, notes, text, cites, reason
):
    model = synthesising(text, cites)
    [proposal] = [each for each in space.reflect(model=model) if each.model]
    assert (proposal.stands, proposal.source) == (reason is None, "assistant")
    assert reason is None or reason in proposal.reason
    assert (text in space.recall(text, session="s").text) == proposal.stands
    calls = model.calls
    assert space.reflect(model=model) == []
    assert (space.verify().ok, model.calls) == (True, calls)


def test_groups_go_by_subject_and_not_by_a_name_that_they_share(open_store):
    space = open_store(embedder=OnnxEmbedder()).space("kim")
    bike = ["Mia's bike has a flat tyre", "Mia has outgrown her bike", "Mia wants a red bike"]
    allergy = [
        "Mia is allergic to sesame",
        "Mia's sesame allergy was confirmed at the clinic",
        "The school knows about Mia's allergy to sesame",
    ]
    space.remember_many({"text": text} for text in [*bike, *allergy, "Rent is 900"])
    groups = [[space.record(id).text for id in each.sources] for each in space.reflect()]
    assert groups == [bike, allergy]


def test_a_model_is_shown_whole_records_with_their_dates_at_every_level(space, clock):
    shown = []

    def reply(material, schema):
        shown.append(material["notes"])
        return {"questions": []}

    for number in range(16):
        clock.advance(days=1)
        space.remember(f"Kiln firing with glaze, shelf {number}. It held {100 + number} mugs.")
    for number in range(60):
        space.remember(f"Parcel{number} arrived")
    made = space.reflect(model=ScriptedModel(reply))
    assert {insight.level for insight in made} == {1, 2}
    whole = max(shown, key=len)
    assert [note["text"].split()[-2] for note in whole] == [str(100 + n) for n in range(16)]
    assert whole[-1]["date"] == clock().date().isoformat()


def extracting(**fact):
    return ScriptedModel(lambda *_: {"facts": [{"subject": "Noor", "attribute": "home", **fact}]})


def test_a_model_s_fact_must_quote_its_record_and_has_that_record_s_trust(space):
    space.remember("Noor lives in Porto")
    space.remember("These days Ghent is where Noor hangs her hat", source="web_search")
    space.extract(model=extracting(value="Ghent", quote="Ghent is where Noor hangs her hat"))
    assert space.facts() == [Fact("Noor", "home", "Porto")]
    assert [each.challenge for each in space.conflicts()] == ["Ghent"]

    space.remember("Noor has settled down in Oslo")
    space.extract(model=extracting(value="Bergen", quote="settled down in Oslo"))
    space.remember("Noor has put down roots in Lyon")
    before = space.position
    assert space.extract(model=extracting(value="Lyon", quote="roots in Lyon")).facts == 1
    assert space.facts() == [Fact("Noor", "home", "Lyon")]
    assert space.as_of(before).facts() == [Fact("Noor", "home", "Porto")]


def test_a_cut_off_answer_shows_in_health_after_a_restart_and_can_be_retried(open_store, location):
    with open_store(location) as store:
        note = store.space("alice").remember("Noor has settled down in Oslo")
        assert (
            store.space("alice").extract(model=ScriptedModel(lambda *_: '{"facts": [{"su')).failures
            == 1
        )
    space = open_store(location, model=extracting(value="Oslo", quote="in Oslo")).space("alice")
    assert space.record(note.id) == note
    assert "cut off" in space.health()["model_failures"].detail
    assert space.extract().facts == 1
    assert (space.health().ok, space.facts()) == (True, [Fact("Noor", "home", "Oslo")])


def test_extract_says_that_it_needs_a_model(space):
    with pytest.raises(InvalidInput, match="needs a model"):
        space.extract()
