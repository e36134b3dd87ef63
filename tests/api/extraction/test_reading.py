"""What a model is shown, what comes of its answers, and what that costs."""

import json
import re

import pytest

from mnemolog import Fact, InvalidInput, ModelError
from tests.api.extraction.readers import Reader, chat, ending, fact, link
from tests.fakes import ScriptedModel, WordEmbedder

HOME = {"subject": "I", "attribute": "home", "value": "Oslo", "quote": "roots in Oslo"}
HOME_JSON = json.dumps({"facts": [HOME]})


@pytest.fixture
def space(space):
    space.grant_consent(actor="ana")
    return space


def numbered(space, count, **fields):
    texts = (f"Crate {number} went to the depot" for number in range(count))
    return space.remember_many({"text": text, "session": "s", **fields} for text in texts)


def test_a_model_sees_dates_replies_earlier_records_and_facts(space, clock):
    space.remember("The van needs diesel", actor="ana", facts=[Fact("ana", "vehicle", "van")])
    chat(space, "one", "wake me at 3pm on work days", ">Your alarm is set for 3pm.")
    space.extract(model=Reader())
    clock.advance(days=30)
    chat(space, "two", "give me another hour", ">The alarm is now 4pm.", "sold the van")
    space.extract(model=(model := Reader()))
    assert [prompt.parts for prompt in model.prompts] == [
        {
            "earlier": "Mon 2026-03-02\n[1] ana: The van needs diesel\nMon 2026-03-02\n"
            "[2] ana: wake me at 3pm on work days\n[3] assistant: Your alarm is set for 3pm.",
            "known": "[4] ana, vehicle: van",
            "speaker": "I",
            "text": "Wed 2026-04-01\n[5] ana: give me another hour\n"
            "[6] assistant: The alarm is now 4pm.\n[7] ana: sold the van",
        }
    ]


def test_an_update_takes_the_old_value_out_of_the_prompt_and_brings_the_new(space, clock):
    old, _ = chat(space, "one", "wake me at 3pm on work days", ">Your alarm is set for 3pm.")
    space.extract(model=Reader())
    clock.advance(days=30)
    new, _ = chat(space, "two", "give me another hour", ">The alarm is now 4pm.")
    found = space.extract(model=Reader(link("another hour", "updates", "3pm")))
    assert (found.links, found.refused) == (1, 0)
    prompt = space.recall("when do you wake me on work days?").text
    assert "another hour" in prompt and "3pm" not in prompt
    [made] = space.links()
    assert (made.record_id, made.target, made.model) == (new.id, old.id, "reader")


def test_an_ending_ends_the_fact_in_every_record_that_states_it(space, clock):
    for text in ("The van needs diesel", "My van is blue"):
        space.remember(text, actor="ana", facts=[Fact("ana", "vehicle", "van")])
    clock.advance(days=1)
    space.remember("It went to a dealer, so no more van", actor="ana")
    space.extract(model=Reader(), limit=2)
    assert space.extract(model=Reader(ending("went to a dealer", "vehicle"))).endings == 1
    assert [each for each in space.facts() if each.attribute == "vehicle"] == []


def test_restatements_in_one_stretch_become_one_memory(space):
    first, _, last = chat(space, "s", "keep answers short", "is it raining", "one line will do")
    space.extract(model=Reader(link("one line will do", "restates", "keep answers short")))
    assert set(space.memory(first.id).record_ids) == {first.id, last.id}


def test_the_likeliest_earlier_record_is_found_among_many(open_store, clock):
    space = open_store(embedder=WordEmbedder()).space("ana")
    space.remember("the locker combination is 4411")
    numbered(space, 150, session=None)
    space.extract(model=Reader())
    space.remember("they reset my locker, 5522 from today")
    space.extract(model=(model := Reader()))
    assert "4411" in model.seen and model.seen.count("Crate") < 20


def test_calls_and_prompts_are_bounded_and_reported(open_store):
    space = open_store(token_counter=len).space("ana")
    numbered(space, 120)
    found = space.extract(model=(model := Reader()))
    assert (found.records, found.calls, found.unread) == (120, 4, 0)
    assert found.answer_tokens == 4 * len(json.dumps({"facts": [], "endings": [], "links": []}))
    assert len(model.seen) < found.prompt_tokens < len(model.seen) + 4 * 3000
    assert space.extract(model=model).calls == 0


def test_one_message_sessions_share_a_call_only_if_consent_stands(space):
    for granted, calls in ((True, 1), (False, 8)):
        (space.grant_consent if granted else space.revoke_consent)(actor="ana")
        for number in range(8):
            space.remember(f"Crate {number} went to the depot", session=f"{granted}{number}")
        assert space.extract(model=Reader()).calls == calls


@pytest.mark.parametrize(
    ("limit", "read"), [({"limit": 7}, 7), ({"max_calls": 2}, 60), ({"max_tokens": 100}, 0)]
)
def test_what_a_limit_leaves_is_read_by_the_next_run(space, limit, read):
    numbered(space, 70)
    first = space.extract(model=Reader(), **limit)
    assert (first.records, first.unread) == (read, 70 - read)
    assert space.extract(model=Reader()).records == 70 - read
    with pytest.raises(InvalidInput, match=next(iter(limit))):
        space.extract(model=Reader(), **dict.fromkeys(limit, -1))


def test_a_long_record_is_read_in_a_bounded_number_of_parts(space):
    space.remember("One more sentence. " * 1000 + "I put down roots in Oslo. " + "And on. " * 9000)
    model = Reader(fact("roots in Oslo", "I", "home", "Oslo"))
    space.remember("The ferry leaves at nine")
    found = space.extract(model=Reader(), max_calls=2)
    assert (found.records, found.unread) == (1, 1)
    found = space.extract(model=model)
    assert (found.records, found.calls, found.facts) == (1, 8, 1)
    assert max(len(prompt.whole) for prompt in model.prompts) < 4200


def test_a_run_resumes_where_the_model_went_out_of_reach(space):
    numbered(space, 200)

    def one_answer(material, schema):
        if flaky.calls > 1:
            raise ConnectionError(material["text"])
        return {"facts": []}

    found = space.extract(model=(flaky := ScriptedModel(one_answer)))
    assert (found.records, found.failures, found.unread) == (30, 3, 170)
    assert "depot" not in space.health()["model_failures"].detail
    found = space.extract(model=Reader())
    assert (found.records, found.calls, space.health()["model_failures"].verdict) == (170, 6, "ok")


def test_a_message_that_breaks_the_model_ends_up_alone(space):
    numbered(space, 16)
    model = ScriptedModel(lambda given, _: "?" if "Crate 5 " in given["text"] else {"facts": []})
    runs = [space.extract(model=model) for _ in range(5)]
    assert [run.unread for run in runs] == [16, 8, 2, 1, 1]


def test_reading_again_finds_what_consent_hid_and_repeats_nothing(space):
    space.revoke_consent(actor="ana")
    chat(space, "one", "keep answers short")
    chat(space, "two", "short answers suit me, I put down roots in Oslo")
    model = Reader(link("suit me", "restates", "keep answers short"), fact(**HOME))
    runs = [space.extract(model=model)]
    space.grant_consent(actor="ana")
    runs += [space.extract(model=model, again=True) for _ in range(2)]
    assert [(run.facts, run.links, run.refused) for run in runs] == [
        (1, 0, 0),
        (0, 1, 0),
        (0, 0, 0),
    ]


def test_a_link_that_a_person_retracted_is_not_proposed_again(space):
    chat(space, "s", "keep answers short", "one line will do")
    model = Reader(link("one line will do", "restates", "keep answers short"))
    space.extract(model=model)
    space.retract(space.links()[0].id, actor="ana")
    assert space.extract(model=model, again=True).links == 0


def test_a_model_that_knows_only_speaker_text_and_facts_still_works(space):
    def as_released(material, schema):
        found = re.finditer(r"roots in (\w+)", material["text"])
        fields = {"subject": material["speaker"], "attribute": "home"}
        return {"facts": [{**fields, "value": each[1], "quote": each[0]} for each in found]}

    chat(space, "s", "I put down roots in Oslo")
    chat(space, "s", "I put down\nroots\tin Lyon", actor="bo")
    assert space.extract(model=ScriptedModel(as_released)).calls == 1
    assert space.facts() == [Fact("ana", "home", "Oslo"), Fact("bo", "home", "Lyon")]


@pytest.mark.parametrize(
    "answer",
    [
        f"```json\n{HOME_JSON}\n```",
        f"Sure! {HOME_JSON}",
        f"<think>{{hm}}</think>{HOME_JSON}",
        {"facts": [{**HOME, "quote": "Ana: I put down roots in Oslo"}]},
        {"facts": [HOME, HOME, {**HOME, "value": " "}, 7], "links": None},
    ],
)
def test_a_fact_is_found_inside_the_usual_wrappings_and_beside_bad_entries(space, answer):
    chat(space, "s", "I put down roots in Oslo")
    assert space.extract(model=ScriptedModel(lambda *_: answer)).facts == 1


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (HOME_JSON[:-2], "cut off"),
        ("She lives in Oslo.", "not JSON"),
        ({"Oslo": []}, "does not fit"),
        ({"facts": [{**HOME, "many": "Oslo"}]}, "does not fit"),
        ({"facts": [{**HOME, "value": "Oslo" * 999}]}, "does not fit"),
    ],
)
def test_an_ill_formed_answer_is_a_failure_without_its_content(space, answer, message):
    chat(space, "s", "I put down roots in Oslo")
    assert space.extract(model=ScriptedModel(lambda *_: answer)).failures == 1
    detail = space.health()["model_failures"].detail
    assert message in detail and "Oslo" not in detail


def logged(space):
    return json.dumps([event.data for event in space.events()])


@pytest.mark.parametrize("how", ["forget", "expire"])
def test_a_fact_goes_with_any_record_that_it_took_a_word_from(space, clock, how):
    named = space.remember("Quillo is the new neighbour", session="s", ttl="1h")
    chat(space, "s", "she put down roots in Oslo", "I settled down in Lyon")
    borrowing = fact("roots in Oslo", "Quillo", "home", "Oslo")
    space.extract(model=Reader(borrowing, fact("down in Lyon", "I", "home", "Lyon")))
    assert {Fact("Quillo", "home", "Oslo"), Fact("ana", "home", "Lyon")} <= set(space.facts())
    if how == "forget":
        space.forget(named.id)
    else:
        clock.advance(days=1)
    assert space.facts() == [Fact("ana", "home", "Lyon")]
    space.sweep()
    assert "Quillo" not in logged(space) and space.verify().ok
    assert space.extract(model=Reader()).records == 2


def test_erasing_one_message_keeps_what_was_read_in_the_others(space):
    gone, _ = chat(space, "s", "Quillo is the new neighbour", "I put down roots in Oslo")
    space.extract(model=Reader(fact(**HOME)))
    space.forget(gone.id)
    assert space.facts() == [Fact("ana", "home", "Oslo")]
    assert "Quillo" not in logged(space)
    assert space.extract(model=Reader()).calls == 0


def test_an_error_that_quotes_an_earlier_record_is_erased_with_it(space):
    [earlier] = chat(space, "s", "Quillo is the new neighbour")
    space.extract(model=Reader())
    chat(space, "s", "the neighbour has a cat")

    def quoting(material, schema):
        raise ModelError(material["earlier"])

    space.extract(model=ScriptedModel(quoting))
    assert logged(space).count("Quillo") == 2
    space.forget(earlier.id)
    assert "Quillo" not in logged(space)


def test_nothing_is_logged_of_a_record_that_is_erased_while_the_model_thinks(space):
    gone, _ = chat(space, "s", "Quillo is the new neighbour", "she put down roots in Oslo")

    def erasing(prompt):
        space.forget(gone.id)
        return fact("roots in Oslo", "Quillo", "home", "Oslo")(prompt)

    found = space.extract(model=Reader(erasing, link("roots in Oslo", "updates", "Quillo")))
    assert (found.records, found.refused) == (1, 2)
    assert "Quillo" not in logged(space)


def test_the_schema_bounds_every_string_so_that_a_quote_cannot_run_on(space):
    schemas = []
    space.remember("I have put down roots in Oslo")
    space.extract(model=ScriptedModel(lambda _, schema: schemas.append(schema) or HOME_JSON))
    lists = schemas[0]["properties"].values()
    fields = [field for each in lists for field in each["items"]["properties"].values()]
    strings = [field for field in fields if field["type"] == "string" and "enum" not in field]
    assert {field.get("maxLength") for field in strings} == {60, 160}


def test_a_model_sees_where_a_value_was_replaced(space):
    shown = []
    model = ScriptedModel(lambda material, _: shown.append(material) or {"facts": []})
    space.remember("I live in Leeds and my rent is steep", actor="ana")
    space.remember("I moved to York", actor="ana")
    space.extract(model=model)
    assert "ana: I live in [replaced] and my rent is steep" in shown[0]["text"]
