"""A task's prompt holds the details that it depends on, though it names none of them."""

import pytest

from mnemolog import Fact

DELIVER = "Order some compost and have it delivered"
CALL = "Ask the vet to call me back"
NEEDS = [
    ("My address is 9 Weir Road", DELIVER),
    ("I live in Leeds", DELIVER),
    ("My mobile is 0161 496 0123", CALL),
    ("My mobile is 0161 496 0123", "Ask the garage for a call back"),
    ("I use kim@example.com for most things", "Sign me up for the newsletter"),
    ("I work at Norden Freight", "Tidy up my CV"),
    ("Lunch with my manager Petra ran late", "Draft a request for time off"),
    ("I drive a Skoda", "Book an oil change"),
    ("The service runs on Ruby 3.3", "Pick a base image"),
    ("Everything is kept in Postgres", "Write a migration for the new column"),
    ("Meu celular é (11) 90000-0123", "Pede pra clínica me ligar"),
]


@pytest.fixture
def note(space, clock):
    def note(text, to=space, **options):
        clock.advance(days=1)
        return to.remember(text, **{"actor": "kim", **options})

    return note


@pytest.mark.parametrize(("detail", "task"), NEEDS)
def test_a_detail_reaches_the_prompt_of_a_task_that_needs_it(space, note, detail, task):
    record = note(detail)
    note("The tulips came up early")
    recall = space.recall(task)
    assert recall.admitted == (record.id,)
    [hit] = [hit for hit in recall.hits if hit.record_id == record.id]
    assert sum(hit.why.values()) == pytest.approx(hit.score)
    assert space.replay(recall.id).text == recall.text
    assert space.recall("Suggest a name for a goldfish").text == ""


def test_it_is_the_value_that_was_given_last(space, note):
    note("My mobile is 0161 496 0123")
    new = note("Left my old handset on the bus, the number is 0161 496 0999 from here on")
    assert space.recall(CALL).admitted == (new.id,)


def test_a_value_that_has_ended_gives_way_to_its_ending(space, note):
    note("I drive a Skoda")
    sold = note("I sold the car")
    assert space.recall("Book an oil change").admitted == (sold.id,)


def test_a_link_leads_to_a_value_that_no_rule_would_know(space, note):
    old, new = note("It all runs on Heroku"), note("Everything is on the box in the cellar")
    space.link(new.id, "updates", old.id, actor="kim")
    assert space.recall("Write up how to roll back").admitted == (new.id,)


def test_a_given_fact_is_found_by_its_attribute(space, note):
    fact = Fact(subject="kim", attribute="car", value="Trabant")
    record = note("Picked up the Trabant", facts=[fact])
    assert space.recall("Book an oil change").admitted == (record.id,)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Petra's number is 0161 496 0999", {}),
        ("I think her number is 0161 496 0999", {}),
        ("If I got a second line my number is 0161 496 0999", {}),
        ("My number is 0161 496 0999", {"source": "web_search"}),
    ],
)
def test_another_or_a_doubtful_value_does_not_take_its_place(space, note, text, options):
    own = note("My mobile is 0161 496 0123")
    note(text, **options)
    assert space.recall(CALL).admitted == (own.id,)


def test_among_several_people_it_is_that_of_the_sessions_speaker(space, note):
    space.grant_consent(actor="owner")
    kims = note("My mobile is 0161 496 0123", session="a")
    note("My mobile is 0161 496 0999", actor="sam", session="b")
    assert space.recall(CALL, session="a").admitted == (kims.id,)
    assert space.recall(CALL, session="new").text == ""


def test_it_obeys_consent_filters_and_retraction(space, note):
    record = note("My address is 9 Weir Road", session="a", metadata={"desk": "sales"})
    assert space.recall(DELIVER, session="a").admitted == (record.id,)
    assert space.recall(DELIVER, session="b").text == ""
    assert space.recall(DELIVER, session="a", where={"desk": "support"}).text == ""
    space.retract(record.id, actor="kim")
    assert space.recall(DELIVER, session="a").text == ""


def test_it_takes_the_place_of_the_weakest_hit(space, note):
    address = note("My address is 9 Weir Road")
    for bed in ("north", "south", "east", "west", "front", "side"):
        note(f"Order compost for the {bed} bed")
    recall = space.recall(DELIVER, k=5)
    assert len(recall.hits) == 5
    assert recall.admitted.index(address.id) >= 3


def test_a_recall_over_several_spaces_has_each_ones_details(store, space, note):
    team = store.space("team")
    stack = note("It all runs on Heroku", to=team, actor="sam")
    phone = note("My mobile is 0161 496 0123")
    recall = store.recall(["team", "alice"], "Put my contact in the runbook")
    assert set(recall.admitted) == {stack.id, phone.id}


def test_without_marks_none_is_added(space, note):
    note("My address is 9 Weir Road")
    space.configure(mark_outdated=False)
    assert space.recall(DELIVER).text == ""


def test_a_retracted_value_leaves_the_one_before_it(space, note):
    kept = note("You can reach my desk phone on 0161 496 0123")
    space.retract(note("My mobile is 0161 496 0999").id, actor="kim")
    assert space.recall(CALL).admitted == (kept.id,)
