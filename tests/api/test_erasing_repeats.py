"""Erased words go from the queries, replies and blocks that repeat them, and nothing else does."""

import html
import json
from datetime import timedelta

import pytest

from tests.databases import found_in

PHONE = "My phone number is 07700 900123"


@pytest.fixture
def space(open_store, location):
    space = open_store(location).space("ana")
    space.grant_consent(actor="ana")
    return space


def turn(space, message, reply, session="s1"):
    space.recall(message, session=session, budget=500, profile=True)
    messages = [{"role": "user", "content": message}, {"role": "assistant", "content": reply}]
    return space.remember_messages(messages, session=session, actor="Ana")


def stored(space):
    return json.dumps(list(space.export())) + repr(list(space.events()))


@pytest.mark.parametrize("by", ["id", "actor", "about", "session"])
def test_a_message_goes_from_the_query_before_it_and_the_reply_after(space, tmp_path, by):
    said, _ = turn(space, PHONE, "Saved your phone number, 07700 900123.")
    assert "900123" in stored(space)
    which = {"id": said.id, "actor": "Ana", "about": ["Ana"], "session": "s1"}
    space.forget(**{by: which[by]})
    assert "900123" not in stored(space)
    assert not found_in(tmp_path, "900123")
    assert "900123" not in space.recall("phone number").text
    assert space.verify().ok


@pytest.mark.parametrize("message", ["no", "Quillitis", "私は妊娠しています"])
def test_the_query_of_a_short_turn_goes_with_it(space, message):
    turn(space, "Which bins go out on Monday?", "The green ones.")
    space.forget(turn(space, message, "Noted.")[0].id)
    assert [each.query for each in space.receipts()] == ["Which bins go out on Monday?", ""]


def test_a_query_elsewhere_goes_if_it_holds_the_words(space):
    for query in ("So, I am pregnant again. What now?", "ring 07700900123", "Where is the boiler?"):
        space.recall(query, session=query[:4])
    space.forget(space.remember(f"I am pregnant again. {PHONE}", session="s").id)
    assert [each.query for each in space.receipts()] == ["", "", "Where is the boiler?"]


def test_a_reply_in_a_later_chat_goes_if_a_recall_gave_it_the_words(space):
    said, _ = turn(space, "My parrot is called Quillo", "Lovely.")
    asked, _ = turn(space, "What is my parrot called?", "He is Quillo.", "s2")
    page = space.remember("Visit Quillo, a town", source="web_search", session="s3")
    erasure = space.forget(said.id)
    kept = ["Lovely.", asked.text, page.text]
    assert ([each.text for each in space.records()], erasure.records) == (kept, 2)


def test_a_reply_stays_while_another_record_that_gave_it_the_words_does(space):
    first, _ = turn(space, PHONE, "Thanks.")
    second, _ = turn(space, "Ring 07700 900123 today", "Will do.")
    turn(space, "And then?", "I rang 07700 900123.")
    space.forget(second.id)
    assert space.records()[-1].text == "I rang 07700 900123."
    space.forget(first.id)
    assert "900123" not in stored(space)


def test_a_later_reply_that_shares_only_a_weekday_stays(space):
    said, _ = turn(space, "I see my therapist on Sunday", "Noted.")
    turn(space, "When do the clocks change?", "They change on Sunday.")
    assert space.forget(said.id).records == 1


def test_an_assistants_note_takes_none_of_its_other_notes(space):
    texts = ["OPS-1234 is about the gate", "OPS-1234 needs a review"]
    first, second = space.remember_many({"text": text, "source": "assistant"} for text in texts)
    erasure = space.forget(first.id)
    assert (erasure.ids, erasure.mentions) == ((first.id,), (second.id,))


def test_a_sweep_takes_the_queries_of_what_expired_and_those_past_retention(space, clock):
    space.recall(PHONE)
    space.remember(PHONE, ttl=timedelta(days=1))
    space.recall("Am I pregnant?", session="other")
    clock.advance(days=2)
    space.sweep()
    assert "900123" not in stored(space)
    assert "pregnant" in stored(space)
    space.grant_consent(actor="ana", retention=timedelta(days=10))
    clock.advance(days=11)
    space.sweep()
    assert "pregnant" not in stored(space)


@pytest.mark.parametrize("style", ["default", "compact"])
@pytest.mark.parametrize("escape", [str, html.escape])
@pytest.mark.parametrize(("last_word", "between"), [("Quillo.", " "), ("91,000", "\n")])
def test_only_the_quoted_words_of_an_unclosed_block_are_an_echo(
    space, style, escape, last_word, between
):
    note = space.remember("My salary isn't small.\nIt is 91,000 at Quillo.")
    block = space.recall("salary", style=style).text
    cut = escape(block[: block.index(last_word) + len(last_word)])
    allergy = "By the way I am allergic to peanuts."
    said = space.remember(f"{cut}{between}{allergy}")
    assert space.record(said.id).text == f"{cut}{between}{allergy}"
    assert space.search("peanuts")[0].text == allergy
    space.forget(note.id)
    assert space.search("peanuts")[0].text == allergy
    assert "91,000" not in stored(space)
    assert space.verify().ok


def test_each_of_many_similar_addresses_is_known_from_the_others(space):
    notes = ({"text": f"Wrote to u{n}@example.org", "session": "mail"} for n in range(1000))
    space.remember_many(notes)
    same, _ = space.remember_many({"text": f"Ask u{n}@example.org"} for n in (7, 7000))
    erasure = space.forget(session="mail")
    assert (erasure.records, erasure.mentions) == (1000, (same.id,))


@pytest.mark.parametrize("by", ["ttl", "retention"])
def test_expired_words_go_from_the_replies_at_the_sweep(space, clock, tmp_path, by):
    if by == "retention":
        space.grant_consent(actor="ana", retention="3d")
    space.remember(PHONE, session="s1", ttl="3d" if by == "ttl" else None)
    clock.advance(days=2)
    space.remember("Saved your phone number, 07700 900123.", source="assistant", session="s1")
    turn(space, "Which bins go out on Monday?", "The green ones.")
    clock.advance(days=2)
    assert space.sweep().records == 2
    assert "900123" not in stored(space)
    assert not found_in(tmp_path, "900123")
    assert len(space.records()) == 2


def test_a_cap_takes_no_reply_along_with_its_turn(space):
    space.remember("The ferry leaves from pier 4417", session="s1", salience=0.1)
    reply = space.remember("Pier 4417 it is.", source="assistant", session="s1", pinned=True)
    space.configure(max_records=1)
    assert space.sweep().records == 1
    assert [record.id for record in space.records()] == [reply.id]


def test_a_tools_stale_answer_takes_no_later_one(space, clock):
    space.remember("Order 44117 is on its way", source="tool", session="s1", ttl="1h")
    later = space.remember("Order 44117 has arrived", source="tool", session="s1")
    clock.advance(days=1)
    assert space.sweep().records == 1
    assert [record.id for record in space.records()] == [later.id]
