"""Everything about one person can be found, and erased."""

import json
from datetime import timedelta

import pytest

from mnemolog import Conflict, Fact, InvalidInput
from tests.databases import found_in
from tests.fakes import WordEmbedder

LOOK_ALIKES = ["Zoriville has a new pier", "The kazori is a drum", "Zor is a short name"]


def name_zori_everywhere(space, others=("The pier is new", "It is a drum", "Zor is a short name")):
    """Gives where `about` should find her, by position."""
    space.grant_consent(actor="owner")
    space.remember_many({"text": text} for text in others)
    places = {}

    def last(*matched):
        places[space.position] = matched

    space.remember("I was diagnosed with quillitis", actor="Zori", session="clinic")
    last("actor")
    space.remember("Sorry about the quillitis.", source="assistant", session="clinic")
    last("reply")
    space.remember("When does the ferry leave?", actor="Bo", session="clinic")
    space.remember("The ferry leaves at nine.", source="assistant", session="clinic")
    space.remember("That is ZORI's desk", actor="Bo")
    last("text")
    space.remember("Invoice 12 is paid", metadata={"contacts": [{"mail": "zori@example.org"}]})
    last("metadata.contacts.mail")
    space.remember("The badge was renewed", facts=[Fact("Zori", "badge", "renewed")])
    last("facts.subject")
    space.remember("A call was booked", session="call-with-zori")
    last("session")
    space.retract(space.remember("Lunch is at one").id, actor="Bo", reason="Zori cancelled")
    last("reason")
    space.track("task", "T-1", title="Order a chair for Zori")
    last("changes.title")
    space.track("task", "T-2", title="Ship", due="2026-04-01")
    space.track("task", "T-2", due="2026-04-08", actor="Zori", reason="the supplier is late")
    last("actor")
    space.configure(working_turns=4, actor="Zori")
    last("actor")
    space.observe("late start", context="zori_team")
    last("context")
    space.recall("Does Zori like the pier?")
    last("query")
    for text in ("needs a new valve, says Zori", "is serviced in spring", "was installed in 2019"):
        space.remember(f"The attic gas boiler {text}")
    places[space.position - 2] = ("text",)
    [insight] = space.reflect()
    assert "Zori" in insight.text
    last("text")
    return places


def test_about_finds_a_person_in_every_kind_of_place_and_no_look_alike(open_store, location):
    space = open_store(location).space("office")
    places = name_zori_everywhere(space, LOOK_ALIKES)
    assert {mention.position: mention.matched for mention in space.about("zori")} == places
    assert space.as_of(6).about("Zori")[1].text == "Sorry about the quillitis."
    space.forget(about=["zori"])
    assert set(LOOK_ALIKES) <= {record.text for record in space.records()}


def test_forgetting_a_person_leaves_no_byte_of_them_and_undoes_nothing_else(open_store, path):
    store = open_store(embedder=WordEmbedder())
    space = store.space("office")
    name_zori_everywhere(space)
    store.project()
    space.prepare()
    assert found_in(path.parent, "Zori", "quillitis") == {"Zori", "quillitis"}
    found, position = space.about("Zori"), space.position

    rehearsed = space.forget(about=["Zori"], dry_run=True)
    assert space.position == position
    erasure = space.forget(about=["Zori"], by="dpo", reason="Zori asked, case 7")
    assert erasure.ids == rehearsed.ids == tuple(mention.id for mention in found)
    assert (erasure.items, erasure.mentions, space.about("Zori")) == (1, (), [])

    assert found_in(path.parent, "Zori", "ZORI", "quillitis", "supplier", "ferry") == {"ferry"}
    assert [(item.id, item.due.day) for item in space.items()] == [("T-2", 8)]
    assert space.policy().working_turns == 4
    assert space.search("ferry")[0].text.startswith(("The ferry", "When does"))
    assert space.verify().ok
    last = space.changes()[0]
    assert (last.kind, last.actor, last.reason) == ("forgotten", "dpo", "[erased] asked, case 7")


def test_a_person_is_found_and_erased_in_an_encrypted_space(open_store, location, tmp_path):
    space = open_store(location, keys=tmp_path / "keys").space("office")
    places = name_zori_everywhere(space)
    assert space.forget(about="Zori").events == len(places)
    assert "zori" not in json.dumps(list(space.export())).lower()
    assert space.verify().ok


@pytest.mark.parametrize(
    ("name", "text", "is_found"),
    [
        ("Marta Lopez", "Write to marta.lopez@example.org", True),
        ("Marta Lopez", "MARTA\nLOPEZ’s turn", True),
        ("Marta Lopez", "Marta Lopezia", False),
        ("José", "Jose\u0301 rang", True),
        ("Jose", "José rang", False),
        ("Don", "I don't know", False),
        ("O'Neil", "Ask O’Neil", True),
        ("İlker", "ilker is in", True),
        ("Weiß", "Herr WEISS", True),
        ("田中", "明日は田中さんと会う", True),
        ("Marta", "明日はMartaと会う", True),
        ("राम", "रामायण पढ़ो", False),
        ("+44 7700 900123", "Call +44 7700-900123.", True),
        ("user", "Nobody is named here", False),
    ],
)
def test_a_name_matches_as_whole_words_in_any_case(space, name, text, is_found):
    space.remember(text, source="user")
    assert bool(space.about(name)) == is_found


def test_a_number_is_found_in_metadata_and_not_among_positions(space):
    note = space.remember("A refund", metadata={"customer": 1})
    space.pin(note.id)
    assert [mention.matched for mention in space.about("1")] == [("metadata.customer",)]


@pytest.mark.parametrize("names", [[], [""], ["  "], ["?!"], [None], ["x"] * 101])
def test_names_that_could_match_anything_or_nothing_are_refused(space, names):
    space.remember("Really?!")
    with pytest.raises(InvalidInput):
        space.about(*names)
    with pytest.raises(InvalidInput):
        space.forget(about=names)


def test_what_has_expired_is_not_shown_and_is_erased_all_the_same(space, clock):
    space.remember("Zori is off sick", ttl=timedelta(days=1))
    clock.advance(days=2)
    assert space.about("Zori") == []
    assert space.forget(about=["Zori"]).records == 1


def test_an_erasure_of_a_person_can_be_sent_again_under_a_ref_that_does_not_name_them(space):
    space.remember_many([{"text": "Zori is in"}, {"text": "Bo is out"}])
    with pytest.raises(InvalidInput, match="ref"):
        space.forget(about=["Zori"], ref="request-zori")
    assert space.forget(about=["Zori"], ref="7") == space.forget(about=["Zori"], ref="7")
    with pytest.raises(Conflict):
        space.forget(about=["Bo"], ref="7")


def test_a_setting_that_names_a_person_stays_in_force_and_is_reported(space):
    space.configure(rules={"overload": {"options": {"notify": "Zori"}}})
    [mention] = space.about("Zori")
    assert space.forget(about=["Zori"]).mentions == (mention.id,)
    assert space.policy().rules["overload"].options == {"notify": "Zori"}


def test_a_correction_of_twins_is_erased_with_its_author(space):
    note, _ = space.remember_many([{"text": "Rent is 900"}] * 2)
    space.correct(note.id, "950", replaces="900", actor="Zori")
    space.forget(about=["Zori"])
    assert space.about("Zori") == []
    assert "Zori" not in json.dumps(list(space.export()))
    assert space.verify().ok


def test_forgetting_an_actor_erases_no_more_than_their_words_and_lists_the_rest(space):
    space.remember("I have quillitis", actor="zori", session="s")
    reply = space.remember("Get well soon", source="assistant", session="s")
    other = space.remember("Zori is off today", actor="bo")
    space.track("task", "t", title="Ship", actor="zori")
    erasure = space.forget(actor="zori")
    assert (erasure.records, erasure.mentions) == (1, (reply.id, other.id))
    assert [item.title for item in space.items()] == ["Ship"]


def test_replies_that_repeat_a_record_go_with_it_unless_they_are_to_be_kept(space):
    def reply(text, session):
        return space.remember(text, source="assistant", session=session).id

    note = space.remember("My number is 07700 900123", session="a")
    saved = reply("Saved 07700 900123.", "a")
    reply("Anything else?", "a")
    later = reply("I will ring 07700-900123.", "b")
    typed = space.remember("Bo can be reached on 07700 900123 too", session="c").id

    plain = space.forget(note.id, replies=False, dry_run=True)
    assert (plain.ids, plain.mentions) == ((note.id,), (saved, later, typed))
    erasure = space.forget(note.id)
    assert (erasure.ids, erasure.mentions) == ((note.id, saved, later), (typed,))


def test_a_sweep_and_the_erasure_of_an_item_list_what_still_mentions_it(space, clock):
    space.remember("The gate code is GX-4711", ttl=timedelta(days=1))
    space.track("task", "OPS-12", title="Fix the gate")
    note = space.remember("For OPS-12, use GX-4711")
    clock.advance(days=2)
    assert space.sweep().mentions == space.forget("OPS-12").mentions == (note.id,)


def test_a_person_is_found_and_erased_in_a_link(space):
    old, new = space.remember("The gate opens at six"), space.remember("It is seven from now on")
    link = space.link(new.id, "updates", old.id, actor="bo", reason="Zori said so")
    assert [(each.id, each.matched) for each in space.about("Zori")] == [(link.id, ("reason",))]
    assert space.forget(about=["Zori"]).ids == (link.id,)
    assert "Zori" not in json.dumps(list(space.export()))
    assert len(space.records()) == 2
    assert space.verify().ok


def test_a_page_of_mentions_is_a_slice_of_them_all_and_knows_their_total(space):
    places = name_zori_everywhere(space)
    everything = space.about("Zori")
    page = space.about("Zori", limit=3, offset=1)
    assert (page, page.total) == (everything[1:4], len(places))
    assert space.about("Zori", limit=2, newest_first=True) == everything[:-3:-1]
    with pytest.raises(InvalidInput, match="offset"):
        space.about("Zori", offset=-1)
