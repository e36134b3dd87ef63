from datetime import UTC, datetime, timedelta
from itertools import permutations

import pytest

from mnemolog import Fact, InvalidInput

HARBOUR = "Harbour project reference: HARBOR-314. Folder colour: teal."


def values(view, attribute):
    return [fact.value for fact in view.facts() if fact.attribute == attribute]


def texts(view, query, **options):
    return [hit.text for hit in view.search(query, **options)]


def test_a_dislike_replaces_a_liking_which_stays_in_history(space):
    liking = space.remember("I enjoy jazz", actor="Ana")
    space.remember("I can't stand jazz", actor="Ana")
    assert space.facts() == [Fact("Ana", "dislikes", "jazz", many=True)]
    assert texts(space, "jazz") == ["I can't stand jazz"]
    [replaced] = [each for each in space.history(liking.id) if each.kind == "replaced"]
    assert (replaced.previous, replaced.text, replaced.actor) == (
        liking.text,
        "I can't stand jazz",
        "Ana",
    )


@pytest.mark.parametrize("order", [1, -1])
def test_the_latest_home_holds_in_whichever_order_they_were_stored(space, order):
    notes = [("Noor lives in Porto", "2025-01-10"), ("Noor moved to Ghent", "2025-06-10")]
    space.remember_many({"text": text, "at": at} for text, at in notes[::order])
    assert values(space, "home") == ["Ghent"]
    assert texts(space, "Where does Noor live?") == ["Noor moved to Ghent"]
    assert values(space.as_of(now="2025-03-01"), "home") == ["Porto"]
    assert texts(space.as_of(now="2025-03-01"), "Noor") == ["Noor lives in Porto"]


def test_a_search_for_an_old_value_finds_the_new_one_and_history_marks_the_old(space):
    space.remember("Noor lives in Porto")
    space.remember("Noor moved to Ghent")
    assert texts(space, "Porto") == ["Noor moved to Ghent"]
    assert [(hit.text, hit.replaced) for hit in space.search("Porto", history=True)] == [
        ("Noor moved to Ghent", False),
        ("Noor lives in Porto", True),
    ]


@pytest.mark.parametrize(
    "notes",
    [
        ("Ivo works at Lakeside", "Ivo runs the Lakeside book club"),
        (HARBOUR, "Lighthouse project reference: LH-9. Folder colour: red."),
        ("Status: late", "Status: paid"),
        ("Ivo likes chess", "Ivo likes rowing"),
    ],
)
def test_notes_that_can_both_be_true_both_stand(space, notes):
    space.remember_many({"text": text} for text in notes)
    assert {memory.text for memory in space.memories()} == set(notes)


def test_of_two_values_that_both_stand_the_newer_comes_first(space, clock):
    space.remember("Ivo's car is a Volvo")
    space.remember("Ivo's car is a Fiat", at=clock.ago(1))
    assert texts(space, "Ivo's car") == ["Ivo's car is a Volvo", "Ivo's car is a Fiat"]
    assert values(space, "car") == ["a Volvo", "a Fiat"]


def test_a_spoken_correction_changes_one_value_and_the_rest_still_serves(space):
    space.remember(HARBOUR)
    space.remember("Lighthouse project reference: LH-9.")
    space.remember("Correction: the Harbour project reference is HARBOR-620.")
    assert values(space, "reference") == ["HARBOR-620", "LH-9"]
    for query in ("What is the Harbour reference?", "Harbour folder colour", "HARBOR-314"):
        assert "HARBOR-314" not in space.recall(query).text
    assert "teal" in texts(space, "Harbour folder colour")[0]
    assert "HARBOR-620" in texts(space, "Harbour project reference")[0]


@pytest.mark.parametrize("rumours", [[{"source": "web_search"}] * 10, [{"actor": "Bo"}]])
def test_what_someone_said_of_themselves_yields_to_no_rumour(space, rumours):
    own = space.remember("I live in Porto", actor="Ana")
    space.remember_many({"text": "Ana lives in Oslo", **rumour} for rumour in rumours)
    [conflict] = space.conflicts()
    assert values(space, "home") == ["Porto"]
    assert (conflict.record_id, conflict.standing, conflict.challenge) == (own.id, "Porto", "Oslo")
    assert len(conflict.challenger_ids) == len(rumours)
    recall = space.recall("Where does Ana live?")
    assert [(hit.text, hit.disputed) for hit in recall.hits] == [
        ("I live in Porto", False),
        ("Ana lives in Oslo", True),
    ]
    assert recall.text.count("| disputed>") == 1


@pytest.mark.parametrize(
    ("closing", "home"),
    [
        (lambda space, own, rumour: space.remember("I live in Porto", actor="Ana"), "Porto"),
        (lambda space, own, rumour: space.remember("I live in Oslo", actor="Ana"), "Oslo"),
        (lambda space, own, rumour: space.remember("Ana lives in Oslo", source="verified"), "Oslo"),
        (lambda space, own, rumour: space.retract(rumour.id, actor="Bo"), "Porto"),
        (
            lambda space, own, rumour: space.correct(own.id, "Oslo", replaces="Porto", actor="Bo"),
            "Oslo",
        ),
    ],
)
def test_a_conflict_is_closed_by_one_with_the_authority(space, closing, home):
    own = space.remember("I live in Porto", actor="Ana")
    closing(space, own, space.remember("Ana lives in Oslo", actor="Bo"))
    assert (values(space, "home"), space.conflicts()) == ([home], [])


def test_a_plan_ends_at_the_instant_that_the_next_begins(space):
    april = datetime(2025, 4, 1, tzinfo=UTC)
    space.remember("On Basic", at="2025-01-01", facts=[Fact("account", "plan", "Basic", april)])
    space.remember("On Plus", at=april, facts=[Fact("account", "plan", "Plus")])
    assert values(space.as_of(now=april), "plan") == ["Plus"]
    assert values(space.as_of(now=april - timedelta.resolution), "plan") == ["Basic"]


def test_a_fact_that_ends_before_it_starts_is_refused_with_both_dates(space):
    fact = Fact("account", "plan", "Basic", datetime(2025, 1, 1, tzinfo=UTC))
    with pytest.raises(InvalidInput, match=r"2025-01-01.*2025-02-01"):
        space.remember("On Basic", at="2025-02-01", facts=[fact])
    with pytest.raises(InvalidInput, match=r"2025-01-01.*2026-03-02"):
        space.remember("On Basic", facts=[fact])
    assert space.position == 0


def test_a_value_given_for_a_bounded_spell_hands_back_to_the_one_around_it(store):
    spells = [("Ajax", "2010-01-01", None), ("Genk", "2012-01-01", "2013-01-01")]
    for number, order in enumerate(permutations(spells)):
        space = store.space(f"order {number}")
        for club, start, end in order:
            space.remember(
                f"Kai plays for {club}", at=start, facts=[Fact("Kai", "club", club, end)]
            )
        clubs = [values(space.as_of(now=f"{year}-06-01"), "club") for year in (2011, 2012, 2013)]
        assert clubs == [["Ajax"], ["Genk"], ["Ajax"]]


@pytest.mark.parametrize(
    "text", ["Does Noor live in Oslo?", "If I lived in Oslo...", "My sister lives in Oslo"]
)
def test_questions_wishes_and_other_people_change_nobody_s_home(space, text):
    space.remember("I live in Porto", actor="Noor")
    space.remember(text, actor="Noor")
    assert [fact.value for fact in space.facts() if fact.subject == "Noor"] == ["Porto"]
    assert space.conflicts() == []


def test_subjects_and_attributes_match_whatever_their_case_spacing_and_accents(space):
    space.remember("first: 1", facts=[Fact("José  Silva", "Desk", "1")])
    space.remember("second: 2", facts=[Fact("jose\u0301 silva", "desk ", "2")])
    assert [fact.value for fact in space.facts()] == ["2"]


def test_many_values_add_up(space):
    for friend in ("Bo", "Ivo"):
        space.remember(
            f"{friend} is a friend", actor="Ana", facts=[Fact("I", "friend", friend, many=True)]
        )
    assert [(fact.subject, fact.value) for fact in space.facts()] == [("Ana", "Ivo"), ("Ana", "Bo")]


def test_a_replaced_fact_that_the_text_does_not_spell_out_withholds_the_text(space):
    space.remember("She took the cheapest tier", facts=[Fact("account", "plan", "Basic")])
    space.remember("She upgraded her tier", facts=[Fact("account", "plan", "Plus")])
    assert texts(space, "tier") == ["She upgraded her tier"]


def test_only_a_retraction_revives_a_value(store, clock):
    spaces = {how: store.space(how) for how in ("retract", "forget", "expire", "sweep")}
    later = {}
    for how, space in spaces.items():
        space.remember("Noor lives in Porto")
        ttl = timedelta(days=1) if how in ("expire", "sweep") else None
        later[how] = space.remember("Noor moved to Ghent", ttl=ttl)
    clock.advance(days=2)
    spaces["retract"].retract(later["retract"].id, actor="Noor")
    spaces["forget"].forget(later["forget"].id)
    assert spaces["sweep"].sweep().records == 1
    assert {how: texts(space, "Noor") for how, space in spaces.items()} == {
        "retract": ["Noor lives in Porto"],
        "forget": [],
        "expire": [],
        "sweep": [],
    }
    assert values(spaces["forget"].as_of(1), "home") == ["Porto"]


def test_a_value_replaced_from_another_session_is_withheld(space):
    space.remember("Noor lives in Porto", session="a")
    space.remember("Noor moved to Ghent", session="b")
    assert texts(space, "Noor", session="a") == []


def test_the_extractor_can_be_switched_off(space):
    space.remember("Noor lives in Porto")
    space.remember("Noor moved to Ghent")
    space.configure(extract_facts=False)
    assert (space.facts(), len(space.search("Noor"))) == ([], 2)
    assert values(space.as_of(2), "home") == ["Ghent"]


def test_an_erased_replacement_keeps_holding_through_corrections_and_retractions(space):
    note = space.remember("I live in Porto and work at Acme", actor="ana")
    between = space.remember("I moved to Ghent", actor="ana")
    space.forget(space.remember("I moved to Oslo", actor="ana").id)
    space.retract(between.id, actor="ana")
    space.correct(note.id, "Globex", replaces="Acme", actor="ana")
    assert space.facts() == [Fact("ana", "employer", "Globex")]


@pytest.mark.parametrize(
    ("text", "value", "served"),
    [
        ("Kim has the Basic plan.", "Basic", None),
        (
            "Kim has the Basic plan and a nut allergy",
            "Basic",
            "Kim has the [replaced] plan and a nut allergy",
        ),
        (
            "Kim finds basic cheap. Basic it is.",
            "Basic",
            "Kim finds [replaced] cheap. [replaced] it is.",
        ),
        ("Kim opens at 5. Plan: 5.", "5", "Kim opens at 5. Plan: [replaced]."),
        ("Kim pays 1,200 a year, in cash", "1200", "Kim pays [replaced] a year, in cash"),
        (
            "Kim has one seat. Call 0171 555.",
            "1",
            "Kim has one seat. Call 0171 555. [since replaced: plan]",
        ),
    ],
)
def test_a_given_value_is_taken_out_and_the_rest_of_its_record_serves(space, text, value, served):
    note = space.remember(text, facts=[Fact("Kim", "plan", value)])
    space.remember("Upgraded", facts=[Fact("Kim", "plan", "Plus")])
    assert {hit.record_id: hit.text for hit in space.search("Kim")}.get(note.id) == served


def test_a_replaced_fact_that_cannot_be_located_is_marked_beside_those_that_hold(space):
    space.remember(
        "Kim lets it for a grand",
        facts=[Fact("flat", "rent", "1000"), Fact("flat", "owner", "Kim")],
    )
    space.remember("It went up", facts=[Fact("flat", "rent", "1100")])
    assert texts(space, "Kim")[0] == "Kim lets it for a grand [since replaced: rent]"


def test_a_replaced_identifier_is_taken_out_wherever_its_record_has_it(space):
    space.remember("Harbour project reference: HARBOR-314. Quote HARBOR-314 on every invoice.")
    space.remember("Correction: the Harbour project reference is HARBOR-620.")
    assert "Quote [replaced] on every invoice" in space.recall("invoice").text
