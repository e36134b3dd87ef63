"""What a prompt holds of a subject on which something has changed."""

import asyncio
import re
from datetime import timedelta

import numpy as np
import pytest

from benchmarks.change import TUNING
from benchmarks.lives import read_life
from mnemolog import AsyncMemoryStore, Fact, InvalidInput, OnnxEmbedder
from mnemolog.api.application.unit_of_work import commit
from mnemolog.domain.events import Block, Configured, Recalled
from mnemolog.domain.text.blocks import block_hash

OLD = "We hold the team meeting on Monday at 10"
NEW = "From now on we hold the team meeting on Thursday at 2"
ASKED = "When is the team meeting?"
AMEX_REFUND = ("assistant", "Sorry about that. I have refunded it to your Amex.")


@pytest.fixture
def say(space, clock):
    """Stores one session's turns, a month after the last. A tuple gives a turn's source."""
    space.grant_consent(actor="kim")

    def say(*turns, to=space, **options):
        clock.advance(days=30)
        options = {"session": f"on {clock().date()}", **options}
        records = []
        for turn in turns:
            source, text = turn if isinstance(turn, tuple) else ("user", turn)
            given = {"actor": "kim" if source == "user" else source, "source": source, **options}
            records.append(to.remember(text, **given))
        return records[0]

    return say


def test_the_later_statement_comes_along_though_the_query_has_no_word_of_it(space, say):
    old, _, new = say(OLD), say("I like figs"), say(NEW)
    assert [hit.record_id for hit in space.search("Monday")] == [old.id]
    recall = space.recall("Monday")
    assert recall.admitted == (old.id, new.id)
    later, match = recall.hits
    assert (later.brought_by, match.brought_by, later.thread) == (old.id, None, match.thread)
    assert later.why == {f"in the thread of {old.id}": later.score}
    assert not any(hit.outdated_by for hit in recall.hits)


def test_a_thread_is_the_same_when_its_words_are_looked_up_one_by_one(space, say, monkeypatch):
    say(OLD), say("I like figs"), say(NEW), say("The team likes figs at a meeting")
    at_once = space.preview_recall("Monday"), space.suggestions()
    monkeypatch.setattr("mnemolog.projections.recall.threads._PAIRS_AT_ONCE", 1)
    assert (space.preview_recall("Monday"), space.suggestions()) == at_once
    assert at_once[0].hits[0].brought_by


def test_with_room_for_one_block_it_is_the_later_one(space, say):
    old, new = say(OLD), say(NEW)
    recall = space.recall("Monday", k=1)
    assert recall.admitted == (new.id,)
    reasons = {step.record_id: step.reason for step in space.trace(recall.id).steps}
    assert "gave its place" in reasons[old.id]
    seen = {space.recall("Monday", budget=budget).admitted for budget in range(35, 130)}
    assert seen == {(), (new.id,), (old.id, new.id)}


def test_the_blocks_of_each_thread_stand_together_in_the_order_of_saying(space, say, clock):
    rent, meeting, rise = say("Rent is 750 a month"), say(NEW), say("They put the rent up")
    first = say(OLD, at=clock() - timedelta(days=400))
    admitted = space.recall("rent, team meeting").admitted
    assert {admitted[:2], admitted[2:]} == {(rent.id, rise.id), (first.id, meeting.id)}


def test_what_is_said_again_after_a_change_comes_last(space, say):
    say(OLD, "Thanks for the team meeting notes", ("assistant", "When is the meeting?"))
    new, again = say(NEW), say(OLD)
    assert space.recall(ASKED).admitted[-2:] == (new.id, again.id)


def test_a_turn_is_found_through_its_reply_and_an_idle_reply_gets_no_block(space, say):
    say("Which package am I paying for?", ("assistant", "You have the 100 Mbps package."))
    say("bump me up a tier", ("assistant", "You now have the 300 Mbps package."))
    say("Post the package to Kim", ("assistant", "Okay, Kim, I will post the package."))
    recall = space.recall("package")
    assert re.search("100 Mbps.*bump me up.*300 Mbps", recall.text, re.DOTALL)
    assert "Post the package" in recall.text and "I will post" not in recall.text
    [idle] = [step for step in space.trace(recall.id).steps if "I will post" in step.text]
    assert "adds nothing" in idle.reason


def test_a_turn_is_found_through_the_question_before_it(space, say):
    say("Good morning", ("assistant", "Who is your manager?"), "Anju, since the spring")
    assert re.search("Who is your manager.*Anju", space.recall("manager").text, re.DOTALL)


def test_a_second_thought_comes_with_the_turn_before(space, say):
    say("The deposit comes to 900", "Actually it's 950")
    assert re.search("900.*950", space.recall("deposit").text, re.DOTALL)


@pytest.mark.parametrize("source", ["assistant", "tool", "web_search", "firehose"])
def test_what_a_person_said_brings_no_untrusted_statement(space, say, source):
    old, _ = say(OLD), say((source, NEW))
    assert space.recall("Monday").admitted == (old.id,)


def test_another_persons_statement_does_not_take_the_only_place(space, say):
    own = say("My rent is 750 a month, heating included")
    say("My rent has gone up to 790 a month, heating included", actor="sam")
    assert space.recall("750", k=1).admitted == (own.id,)


@pytest.mark.parametrize("names", [("Harbour", "Lighthouse"), ("204", "207")])
def test_nor_does_a_like_statement_on_another_thing(space, say, names):
    asked, _ = (say(f"The reference for order {name} is in the blue folder") for name in names)
    assert space.recall(f"What is the {names[0]} reference?", k=1).admitted == (asked.id,)


def test_a_thread_is_found_among_thousands_of_records(space, say):
    old = say(OLD)
    space.remember_many({"text": f"Parcel {n} left the depot", "actor": "kim"} for n in range(2100))
    new = say(NEW)
    assert space.recall("Monday").admitted == (old.id, new.id)


def test_a_later_statement_out_of_scope_shows_neither_its_text_nor_its_id(space, say):
    old = say(OLD, metadata={"private": False})
    new = say(NEW, metadata={"private": True})
    recalls = [space.recall(ASKED, where={"private": False})]
    space.revoke_consent(actor="kim")
    recalls.append(space.recall(ASKED, session=old.session))
    for recall in recalls:
        assert recall.admitted == (old.id,)
        assert new.id not in repr(recall.hits) + recall.text


@pytest.mark.parametrize("undo", ["retract", "forget", "link"])
def test_what_is_taken_back_or_declared_unrelated_is_not_brought(space, say, undo):
    old, new = say(OLD), say(NEW)
    if undo == "link":
        space.link(new.id, "unrelated", old.id, actor="kim")
    else:
        space.retract(new.id, actor="kim") if undo == "retract" else space.forget(new.id)
    assert space.recall("Monday").admitted == (old.id,)


def test_the_receipt_and_trace_name_the_match_and_a_replay_agrees(space, say):
    old, new = say(OLD), say(NEW)
    recall = space.recall("Monday")
    say("We moved the team meeting to Friday at 9")
    trace = space.trace(recall.id)
    assert trace.receipt.brought == {new.id: old.id}
    [step] = [step for step in trace.steps if step.record_id == new.id]
    assert step.brought_by == old.id and old.id in step.reason
    replayed = space.replay(recall.id)
    assert (replayed.text, replayed.notices) == (recall.text, ())


def test_a_compaction_and_a_joint_recall_have_threads_too(store, space, say):
    old, new, asking = say(OLD), say(NEW), say("Is it on Monday?")
    assert space.compact(asking.session, budget=500).admitted == (old.id, new.id, asking.id)
    space.forget(asking.id)
    store.space("team").remember("I like figs")
    recall = store.recall(["team", space.name], "Monday")
    assert recall.admitted == (old.id, new.id)
    assert space.replay(recall.parts[space.name].id).text == recall.text


@pytest.mark.parametrize("style", ["default", "compact"])
@pytest.mark.parametrize("spaces", [1, 2])
def test_blocks_name_their_contexts_where_there_are_several(store, space, style, spaces):
    def recall():
        if spaces == 1:
            return (found := space.recall("npm pnpm", style=style)), found.id
        found = store.recall([space.name, "team"], "npm pnpm", style=style)
        return found, found.parts[space.name].id

    store.space("team").remember("I like figs")
    space.remember("Use pnpm", context="ledger-api")
    assert "context" not in recall()[0].text
    space.remember("Always use npm in this repo", context="marketing-site")
    found, id = recall()
    assert re.findall(r'context "?([\w-]+)', found.text) in (
        ["ledger-api", "marketing-site"],
        ["marketing-site", "ledger-api"],
    )
    assert space.replay(id).text == found.text
    assert {step.block in found.text for step in space.trace(id).steps} == {True}


UNRELATED = [
    "The kettle needs descaling",
    "Our fence blew over in the storm",
    "I am learning a Chopin waltz",
    "Tomatoes do well on the south wall",
    "My passport runs out in June",
    "The printer is out of toner",
    "Grandad was born in Cork",
    "I cannot stand horror films",
]
ALL_STAY_TRUE = [
    ["use the Amex ending 1009 going forward", "my jacket's zipper broke", AMEX_REFUND],
    ["migrations are `pnpm db:migrate` from here on", "Use pnpm, not npm."],
    ["ugh, pnpm not npm!!", "Use pnpm, not npm."],
    ["We eat vegetarian, and Theo is allergic to sesame", "We have started eating fish again"],
    ["Bought a kettle for 30", "Bought a toaster for 25"],
    ["Is the shop open on Monday?", "Is the shop open on Friday?"],
    ["Remind me to call Jo at 3", "Remind me to call Raj at 5"],
    ["My rogue draws her dagger and heads north", "My rogue now draws her bow and heads south"],
]


class TestWithVectors:
    @pytest.fixture
    def space(self, open_store, tmp_path):
        return open_store(tmp_path / "vectors.db", embedder=OnnxEmbedder()).space("kim")

    @pytest.mark.parametrize("turns", ALL_STAY_TRUE)
    def test_no_guess_hides_or_labels_a_statement(self, space, say, turns):
        first = say(turns[0])
        say(*turns[1:])
        block = f"<memory {first.id} | user | kim | {first.at.date()}>\n{first.text}\n</memory>"
        assert block in space.recall(first.text).text

    def test_an_order_gets_the_size_that_was_given_last(self, space, say):
        say("Hi there!", "My running shoes are size 8", "I need a rain jacket for running")
        say("Make it 8.5, 8 was too snug", ("assistant", "Noted, size 8.5 from now on."))
        text = space.recall("Order another pair of running shoes", budget=800).text
        assert re.search(r"size 8\n.*8\.5, 8 was too snug", text, re.DOTALL)
        assert "Hi there" not in text

    def test_a_rule_that_is_said_again_is_a_suggested_restatement(self, space, say):
        first, again = say("ugh, pnpm not npm!!"), say("Use pnpm, not npm.")
        [found] = space.suggestions()
        assert (found.id, found.relation, found.target) == (again.id, "restates", first.id)

    def test_an_unrelated_question_admits_nothing(self, space, say):
        say(OLD), say(NEW), say("Rent is 750 a month")
        assert space.recall("How do volcanoes form?").text == ""

    @pytest.mark.parametrize(
        "question",
        ["Who painted the Sistine Chapel?", "What is a black hole?", "how do bees make honey"],
    )
    def test_general_knowledge_admits_nothing_of_a_long_conversation(self, space, question):
        space.grant_consent(actor="kim")
        space.remember_many(read_life(TUNING / "runner.txt").turns)
        assert space.recall(question).text == ""
        assert "Noor" in space.recall("Who is my physio?", budget=800).text


def test_suggestions_list_likely_changes_with_their_arithmetic(space, say):
    old, new = say(OLD), say(NEW)
    say("I like figs")
    position = space.position
    [suggestion] = space.suggestions()
    assert (suggestion.id, suggestion.relation, suggestion.target) == (new.id, "updates", old.id)
    assert suggestion.score == pytest.approx(sum(suggestion.why.values()))
    assert space.position == position
    assert space.suggestions(offset=1) == space.as_of(old.position).suggestions() == []
    with pytest.raises(InvalidInput, match="limit"):
        space.suggestions(limit=-1)


def test_suggestions_are_async_too(space, say, path, clock):
    say(OLD), say(NEW)

    async def suggested():
        async with AsyncMemoryStore(path, embedder=None, clock=clock) as store:
            return await store.space(space.name).suggestions()

    assert asyncio.run(suggested()) == space.suggestions() != []


def test_an_embedder_that_finds_all_texts_alike_suggests_only_the_change(open_store, tmp_path, say):
    class Narrow:
        name = "narrow"

        def embed(self, texts):
            vectors = OnnxEmbedder().embed(texts)
            return np.hstack([vectors, np.full((len(texts), 1), 2.0)])

    space = open_store(tmp_path / "narrow.db", embedder=Narrow()).space("kim")
    space.grant_consent(actor="kim")
    old = say(OLD, to=space)
    for text in UNRELATED:
        say(text, to=space)
    new = say(NEW, to=space)
    assert [(each.id, each.target) for each in space.suggestions()] == [(new.id, old.id)]


def test_a_replaced_hit_names_what_took_its_place(space, say):
    old, new = say("I live in Leeds."), say("I moved to Sheffield.")
    hits = space.search("Leeds", history=True)
    assert {hit.record_id: hit.outdated_by for hit in hits} == {old.id: new.id, new.id: None}


def test_a_policy_and_a_receipt_with_marks_are_shown_as_they_were(space, say, clock):
    old, new = say(OLD), say(NEW)
    blocks = [
        (new, f"<memory {new.id} | user | kim | {new.at.date()}>\n{NEW}\n</memory>"),
        (
            old,
            f"<memory {old.id} | user | kim | {old.at.date()} | outdated by {new.id}>"
            f"\n{OLD}\n</memory>",
        ),
    ]
    receipt = Recalled(
        query=ASKED,
        known=space.position,
        now=clock(),
        ranked=(new.position, old.position),
        blocks=[
            Block(target=record.position, span=(0, len(record.text)), hash=block_hash(block))
            for record, block in blocks
        ],
        outdated=((old.position, new.position),),
    )
    events = [receipt, Configured(settings={"mark_outdated": False, "working_turns": 3})]
    commit(space._access, lambda now: (events, None), bool)

    assert space.policy().working_turns == 3
    [stored] = space.receipts()
    assert stored.outdated == {old.id: new.id}
    replayed, text = space.replay(stored.id), "\n".join(block for _, block in blocks)
    assert (replayed.text, replayed.notices) == (text, ())
    assert "\n".join(step.block for step in space.trace(stored.id).steps) == text
    with pytest.raises(InvalidInput, match="mark_outdated"):
        space.configure(mark_outdated=False)


class TestRepeatedValues:
    def test_a_replaced_value_is_withheld_where_a_reply_repeated_it(self, space, say):
        say("I live in Leeds.", ("assistant", "Got it, you live in Leeds."))
        say(
            "Any good walks?",
            (
                "assistant",
                "As you are in Leeds, try the canal. Take a raincoat too, showers are likely.",
            ),
        )
        say("I moved to Sheffield.")
        for query in "Where do I live?", "Leeds", "canal":
            assert "Leeds" not in space.recall(query).text
        assert "try the canal" in space.recall("canal").text
        assert any("Leeds" in hit.text for hit in space.search("Got it, Leeds", history=True))

    def test_so_is_a_value_that_is_an_ordinary_word(self, space, say):
        say("I am vegan", facts=[Fact("kim", "diet", "vegan")])
        say("Dinner?", ("assistant", "As you are vegan, try dal. It freezes well in small tubs."))
        say("I am pescatarian now", facts=[Fact("kim", "diet", "pescatarian")])
        [hit] = space.search("tubs", k=1)
        assert "try dal" in hit.text and "vegan" not in hit.text

    def test_it_needs_no_session(self, space):
        space.remember("I live in Leeds.", actor="kim")
        space.remember("Got it, you live in Leeds.", source="assistant")
        space.remember("I moved to Sheffield.", actor="kim")
        assert "Leeds" not in space.recall("Where do I live? Leeds?").text

    @pytest.mark.parametrize("how", [{"replaces": "900123"}, {}])
    def test_so_is_a_corrected_one(self, space, say, how):
        turn = say("Put down 07700 900123 for me", ("tool", "Saved 07700 900123"))
        text = "900456" if how else "Put down 07700 900456 for me"
        space.correct(turn.id, text, actor="kim", **how)
        recall = space.recall("saved 07700")
        assert "900456" in recall.text
        assert "900123" not in recall.text + space.compact(turn.session, budget=500).text
        assert "it repeats a value that was replaced" in [
            step.reason for step in space.trace(recall.id).steps
        ]

    def test_the_same_word_about_something_else_stays(self, space, say):
        say("I live in Leeds.")
        say("Who won the cup?", ("assistant", "It was Leeds that won the cup."))
        say("I moved to Sheffield.")
        assert "Leeds that won" in space.recall("Who won the cup?").text
