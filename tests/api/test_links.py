"""`link`: updates, their authority, and what becomes of them."""

from datetime import timedelta

import pytest

from mnemolog import Conflict, InvalidInput, NotFound
from tests.databases import found_in

VAN = "The van is a blue Transit"
SOLD = "Got rid of it on Saturday"
BIKE = "Cargo bike arrived, so that is the fleet"


@pytest.fixture
def van(space):
    return space.remember(VAN)


@pytest.fixture
def sold(space, van, clock):
    clock.advance(days=1)
    return space.remember(SOLD)


def found(view, query="van Transit", **options):
    return [hit.text for hit in view.search(query, **options) if hit.relevant]


def test_a_match_on_an_updated_record_passes_to_the_later_one(location, open_store):
    space = open_store(location).space("ana")
    van, sold = space.remember(VAN), space.remember(SOLD)
    made = space.link(sold.id, "updates", van.id, actor="ana")
    assert (made.kind, made.actor, made.new) == ("link", "ana", True)
    [hit] = space.search("van Transit")
    assert hit.text == SOLD and "replaces a match" in hit.why
    assert "Transit" not in space.recall("Which van?").text
    assert [memory.text for memory in space.memories()] == [SOLD]
    assert found(space.as_of(made.position - 1)) == [VAN]
    assert space.verify().ok


def test_with_replaces_only_those_words_go(space):
    old = space.remember("The standup is on Tuesday. The retro is in room Oak.")
    new = space.remember("Push it to Thursday")
    space.link(new.id, "updates", old.id, replaces="Tuesday", actor="ana")
    assert found(space, "standup")[0] == "Push it to Thursday"
    assert found(space, "retro")[0] == "The standup is on [replaced]. The retro is in room Oak."
    assert space.links()[0].replaces == "Tuesday"


def test_an_updated_fact_holds_no_more(space):
    old = space.remember("I live in Leeds and I work at Acme")
    new = space.remember("Handed in my notice, last day was Friday")
    space.link(new.id, "updates", old.id, replaces="Acme", actor="ana")
    assert [fact.value for fact in space.facts()] == ["Leeds"]


@pytest.mark.parametrize(
    ("turn", "reply", "replaces", "value"),
    [
        ("The van is a blue Transit", "Noted: a Transit.", None, "Transit"),
        ("Book me window seats", "Window it is, every time.", None, "Window"),
        ("Swimming is Tuesdays at 6pm", "Saved for 6pm. Bring 2 towels.", "at 6pm", "6pm"),
    ],
)
def test_an_updated_value_is_withheld_from_the_reply_too(space, turn, reply, replaces, value):
    old = space.remember(turn, session="a")
    space.remember(reply, session="a", source="assistant")
    assert reply in [hit.text for hit in space.search(value, session="a")]
    new = space.remember("Scrap that", session="a")
    space.link(new.id, "updates", old.id, replaces=replaces, actor="ana")
    assert not any(value in hit.text for hit in space.search(value, session="a"))


def test_history_and_corrections_name_the_link_and_its_author(space, van, sold):
    made = space.link(sold.id, "updates", van.id, actor="bo", reason="she told me")
    [line] = space.corrections()
    assert (line.kind, line.link_id, line.relation) == ("replaced", made.id, "updates")
    assert (line.actor, line.reason, line.previous, line.text) == ("bo", "she told me", VAN, SOLD)
    assert all(line in space.history(id) for id in (van.id, sold.id, made.id))
    assert space.timeline(van.id)[-1].position == made.position


def test_retracting_a_link_undoes_it_and_that_can_be_undone(space, van, sold):
    made = space.link(sold.id, "updates", van.id, actor="ana")
    undone = space.retract(made.id, actor="ana")
    assert found(space) == [VAN]
    assert [(each.stands, each.fault) for each in space.links()] == [(False, "it was retracted")]
    assert [(each.kind, each.undoes) for each in space.corrections()] == [
        ("retracted", "link"),
        ("replaced", None),
    ]
    space.retract(undone.id, actor="ana")
    assert found(space) == [SOLD]


def test_a_chain_leads_to_its_end_and_cannot_be_closed(space, van, sold):
    bike = space.remember(BIKE)
    space.link(sold.id, "updates", van.id, actor="ana")
    space.link(bike.id, "updates", sold.id, actor="ana")
    assert found(space) == [BIKE]
    with pytest.raises(InvalidInput, match="said after"):
        space.link(van.id, "updates", bike.id, actor="ana")


def test_a_chain_may_mix_rules_and_links(space):
    space.remember("I live in Leeds")
    moved = space.remember("I moved to Ghent")
    afloat = space.remember("The narrowboat is home from today")
    space.link(afloat.id, "updates", moved.id, actor="ana")
    assert found(space, "Leeds") == [afloat.text]
    assert space.facts() == []


def test_an_update_reaches_earlier_twins_but_not_what_is_said_again(space, van, clock):
    space.remember(VAN.lower())
    space.link(space.remember(SOLD).id, "updates", van.id, actor="ana")
    assert found(space) == [SOLD]
    again = space.remember(VAN)
    assert space.memory(again.id).record_ids == (again.id,)
    space.forget(van.id)
    assert space.memory(again.id).occurrences == 1


def test_a_link_takes_the_latest_version_and_follows_a_mended_word(space, van, sold):
    mended = space.correct(van.id, "white", replaces="blue", actor="ana")
    space.link(sold.id, "updates", van.id, actor="ana")
    assert space.links()[0].target == mended.id
    space.correct(van.id, "grey", replaces="white", actor="ana")
    space.correct(sold.id, "Sunday", replaces="Saturday", actor="ana")
    assert found(space) == ["Got rid of it on Sunday"]
    space.correct(van.id, "The van was a Transit, 2019 to 2025", actor="ana")
    assert "The van was a Transit, 2019 to 2025" in found(space)


def test_retracting_the_later_record_brings_the_earlier_back_for_good(space, van, sold):
    space.link(sold.id, "updates", van.id, actor="ana")
    space.retract(sold.id, actor="ana")
    assert found(space) == [VAN]
    space.forget(sold.id)
    assert found(space) == [VAN]


def test_erasing_the_later_record_does_not_bring_the_value_back(space, van, sold, path):
    made = space.link(sold.id, "updates", van.id, actor="Wendeline", reason="scrapyard")
    assert made.id in space.forget(sold.id).ids
    assert found(space) == []
    assert found_in(path.parent, "Wendeline", "scrapyard", "Saturday") == set()
    [left] = space.links()
    assert (left.record_id, left.target, left.actor, left.stands) == (None, van.id, None, True)
    space.retract(made.id, actor="ana")
    assert found(space) == [VAN]
    assert space.verify().ok


def test_erasing_the_target_takes_the_link(space, van, sold, path):
    space.link(sold.id, "updates", van.id, replaces="Transit", actor="ana")
    space.forget(van.id)
    assert space.links() == space.corrections() == []
    assert found_in(path.parent, "Transit") == set()


def test_a_later_record_that_expires_still_updates_and_a_sweep_changes_nothing(space, van, clock):
    sold = space.remember(SOLD, ttl=timedelta(days=1))
    space.link(sold.id, "updates", van.id, actor="ana", reason="scrapyard")
    clock.advance(days=2)
    before = found(space), space.links(), space.memories()
    assert before[0] == [] and before[1][0].reason is None
    space.sweep()
    assert (found(space), space.links(), space.memories()) == before


def test_an_untrusted_update_hides_nothing_and_opens_a_conflict(space, van, sold):
    made = space.link(sold.id, "updates", van.id, actor="crawler", source="web_search")
    assert found(space) == [VAN]
    assert space.corrections() == [] and not space.links(made.id)[0].stands
    [dispute] = space.conflicts()
    assert (dispute.kind, dispute.record_id, dispute.challenge) == ("link", van.id, SOLD)
    space.link(sold.id, "updates", van.id, replaces="blue Transit", actor="ana")
    assert space.conflicts() == []


def test_an_untrusted_source_can_update_its_like_but_not_undo_a_trusted_link(space):
    old, new = (space.remember(text, source="tool") for text in (VAN, SOLD))
    own = space.link(new.id, "updates", old.id, actor="bot", source="tool")
    assert found(space) == [SOLD]
    space.retract(own.id, actor="bot", source="tool")
    made = space.link(new.id, "updates", old.id, actor="ana")
    assert space.retract(made.id, actor="bot", source="tool").disputed == (made.id,)
    assert found(space) == [SOLD]


def test_across_sessions_without_consent_the_old_is_withheld_and_the_new_stays_private(space):
    old, new = space.remember(VAN, session="a"), space.remember(SOLD, session="b")
    space.link(new.id, "updates", old.id, actor="ana")
    assert space.recall("van Transit", session="a").text == ""
    space.grant_consent(actor="ana")
    assert SOLD in space.recall("van Transit", session="a").text


def test_unrelated_takes_back_an_earlier_link_but_not_a_later_one(space, van, sold):
    space.link(sold.id, "updates", van.id, actor="ana")
    space.link(van.id, "unrelated", sold.id, actor="bot", source="tool")
    assert found(space) == [SOLD]
    space.link(van.id, "unrelated", sold.id, actor="ana")
    assert found(space) == [VAN]
    space.link(sold.id, "updates", van.id, actor="ana")
    assert found(space) == [SOLD]


def test_a_link_that_is_sent_again_is_stored_once(space, van, sold):
    first = space.link(sold.id, "updates", van.id, actor="ana", ref="r")
    again = space.link(sold.id, "updates", van.id, actor="ana", ref="r")
    assert again == first and not again.new
    with pytest.raises(Conflict):
        space.link(sold.id, "updates", space.remember(BIKE).id, actor="ana", ref="r")


def test_what_cannot_be_linked_is_refused_by_its_cause(store, space, van, sold, clock):
    twin, seen = space.remember(VAN), space.observe("late start")
    gone = space.remember(BIKE)
    space.retract(gone.id, actor="ana")
    foreign = store.space("bo").remember(VAN)
    position = space.position
    for arguments, options, error, cause in [
        ((van.id, "updates", van.id), {}, InvalidInput, "itself"),
        ((twin.id, "updates", van.id), {}, InvalidInput, "say the same"),
        ((sold.id, "follows", van.id), {}, InvalidInput, "relation"),
        ((sold.id, "updates", van.id), {"replaces": "red"}, InvalidInput, "not in the target"),
        ((sold.id, "restates", van.id), {"replaces": "blue"}, InvalidInput, "only with"),
        ((sold.id, "updates", van.id), {"at": clock.ago(9)}, InvalidInput, "dated before"),
        ((seen.id, "restates", van.id), {}, InvalidInput, "observation"),
        ((gone.id, "updates", van.id), {}, Conflict, "does not count"),
        ((sold.id, "updates", foreign.id), {}, NotFound, "in this space"),
    ]:
        with pytest.raises(error, match=cause):
            space.link(*arguments, actor="ana", **options)
    assert space.position == position


@pytest.mark.parametrize("relation", ["unrelated", "updates"])
def test_a_link_takes_the_place_of_a_suggestion(space, clock, relation):
    space.configure(extract_facts=False)
    old = space.remember("The flat is on the third floor, over a bakery. My rent is 900 a month.")
    clock.advance(days=30)
    new = space.remember("The landlord has put my rent up to 975 a month now")
    [suggested] = space.suggestions()
    assert suggested.replaces == "My rent is 900 a month."
    replaces = suggested.replaces if relation == "updates" else None
    space.link(new.id, relation, old.id, replaces=replaces, actor="ana")
    prompt = space.recall("What is my rent?").text
    assert space.suggestions() == []
    assert ("900" in prompt) == (relation == "unrelated")
    assert "bakery" in space.recall("Which floor is the flat on?").text


def test_a_reply_that_only_read_a_replaced_value_back_is_withheld(space, clock):
    space.remember("Put the locker down as 4471", session="a")
    reply = space.remember("Locker saved as 4471.", source="assistant", session="a")
    clock.advance(days=1)
    new = space.remember("They gave me 9020 instead", session="a")
    space.link(new.id, "updates", reply.id, actor="kim", replaces="4471")
    assert reply.id not in [hit.record_id for hit in space.search("locker saved", session="a")]


def test_a_reply_keeps_its_own_words_when_the_replaced_turn_also_said_i_have(space):
    old = space.remember("Well, I'm staying with Marta and I've a key", session="a")
    reply = "I'm glad that Marta has room. I've noted that the keys are sorted."
    space.remember(reply, source="assistant", session="a")
    new = space.remember("I moved to my own flat", session="a")
    space.link(new.id, "updates", old.id, actor="kim")
    texts = [hit.text for hit in space.search("keys sorted", session="a")]
    assert reply.replace("Marta", "[replaced]") in texts


@pytest.mark.parametrize("place", ["Leeds", "São Paulo", "1900", "Mill Lane"])
def test_a_trace_knows_a_later_reply_that_only_repeats_a_replaced_value(space, clock, place):
    old = space.remember(f"Deliveries go to {place}", session="a")
    clock.advance(days=1)
    reply = space.remember(f"Your parcel is off to {place}.", source="assistant")
    clock.advance(days=1)
    new = space.remember("Send them to the office", session="a")
    space.link(new.id, "updates", old.id, actor="kim", replaces=place)
    recall = space.recall("office", session="a")
    [step] = [step for step in space.trace(recall.id).steps if step.record_id == reply.id]
    assert (step.state, step.reason) == ("stored", "it repeats a value that was replaced")


def test_a_replaced_name_is_cut_whole_from_the_reply(space, clock):
    old = space.remember("We have booked the Alder Brook Hotel for the party", session="a")
    space.remember("Party at Alder Brook, for 40 guests.", source="assistant", session="a")
    clock.advance(days=1)
    new = space.remember("It will be in the garden after all", session="a")
    space.link(new.id, "updates", old.id, actor="kim", replaces="Alder Brook Hotel")
    texts = [hit.text for hit in space.search("party guests", session="a")]
    assert "Party at [replaced], for 40 guests." in texts
