"""What a prompt says of a statement that a later one probably changes."""

import asyncio
import re
from datetime import timedelta

import numpy as np
import pytest

from mnemolog import AsyncMemoryStore, Fact, InvalidInput, OnnxEmbedder

OLD = "We hold the team meeting on Monday at 10"
NEW = "From now on we hold the team meeting on Thursday at 2"
ASKED = "When is the team meeting?"
CHANGES = [
    ("Rent is 750 a month", "The landlord put the rent up to 790"),
    ("I go to the gym on Tuesdays", "Cancelled the gym, I never went"),
    ("The gateway timeout is 30 seconds", "Raise the gateway timeout to 90 seconds"),
    ("Send reports to ana@example.com", "Reports should go to ops@example.com instead"),
    ("I really enjoy horror films", "I used to enjoy horror films, but not anymore"),
    ("O aluguel é 1.500 por mês", "O aluguel subiu para 1.700"),
]
NO_CHANGES = [
    ("Spent 12 on lunch today", "Spent 9 on lunch today"),
    ("I play the piano", "I play the violin too"),
    ("My rent is 900 a month", "If the rent goes up to 1000 I'll have to leave"),
    ("Standup is at 9", "Just this once, standup is at 11"),
    ("I go to the gym on Tuesdays", "My brother cancelled the gym"),
    ("I work the night shift", "I am getting used to the night shift"),
    ("Invoice 204 is for $1,200", "Invoice 207 is for $860"),
    ("The backup job runs at 01:00", "The export job runs at 05:30"),
    (OLD, "We still hold the team meeting on Monday at 10"),
]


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


def unmarked(recall):
    blocks = re.findall(r"<memory ([^\n]*)>\n(.*?)\n</memory>", recall.text, re.DOTALL)
    return "\n".join(body for head, body in blocks if "| outdated by" not in head)


def test_an_outdated_statement_is_marked_and_follows_the_later_one(space, say):
    old, new = say(OLD), say(NEW)
    recall = space.recall(ASKED)
    assert recall.admitted == (new.id, old.id)
    assert f"| outdated by {new.id}>\n{OLD}" in recall.text
    assert [hit.outdated_by for hit in recall.hits] == [None, new.id]
    assert all(hit.score == pytest.approx(sum(hit.why.values()), abs=1e-4) for hit in recall.hits)
    assert {hit.record_id: hit.outdated_by for hit in space.search(ASKED)}[old.id] == new.id


def test_the_later_statement_comes_along_though_the_query_has_no_word_of_it(space, say):
    old, new = say(OLD), say(NEW)
    assert [hit.record_id for hit in space.search("Monday")] == [old.id]
    assert space.recall("Monday").admitted == (new.id, old.id)


def test_with_room_for_one_block_it_is_the_later_one(space, say):
    _, new = say(OLD), say(NEW)
    assert space.recall("Monday", k=1).admitted == (new.id,)
    for budget in range(5, 90, 5):
        assert space.recall("Monday", budget=budget).admitted[:1] in ((), (new.id,))


def test_of_three_values_only_the_last_is_unmarked(space, say):
    say("Rent is 750 a month")
    say("The landlord put the rent up to 790")
    say("The rent is now 850 a month")
    assert unmarked(space.recall("How much is the rent?")) == "The rent is now 850 a month"


def test_what_is_said_again_after_a_change_is_current_again(space, say):
    say(OLD), say(NEW), say(OLD)
    assert OLD in unmarked(space.recall(ASKED))


def test_the_time_of_saying_decides_and_not_the_order_of_arrival(space, say, clock):
    new = say(NEW)
    old = say(OLD, at=clock() - timedelta(days=90))
    assert space.recall(ASKED).admitted == (new.id, old.id)


def test_a_request_and_the_reply_that_names_the_value_go_together(space, say):
    say("Which package am I paying for?", ("assistant", "You have the 100 Mbps package."))
    say("bump me up a tier", ("assistant", "You now have the 300 Mbps package."))
    assert "300 Mbps" in unmarked(space.recall("bump me up a tier"))
    assert "bump me up" in space.recall("package").text
    assert "100 Mbps" not in unmarked(space.recall("package"))


def test_a_second_thought_outdates_the_turn_before(space, say):
    say("The deposit comes to 900", "Actually it's 950")
    assert unmarked(space.recall("deposit")) == "Actually it's 950"


def test_a_change_is_found_in_one_sentence_of_a_long_turn(space, say):
    say(
        "Could you suggest a soup for a cold evening? By the way, my reading group has 6 members "
        "and we meet in the library. I would like something that freezes well."
    )
    new = say(
        "What is a good way to store winter coats? Our reading group has grown to 11 members now, "
        "which is lovely. I have very little cupboard space."
    )
    assert space.recall("How many members has the reading group?").hits[1].outdated_by == new.id


@pytest.mark.parametrize("source", ["assistant", "tool", "web_search", "firehose"])
def test_an_untrusted_source_outdates_nothing_that_a_person_said(space, say, source):
    say(OLD), say((source, NEW)), say("Anything new?", (source, NEW + "."))
    say("Check the team meeting", (source, NEW + "!"))
    assert OLD in unmarked(space.recall(ASKED))


def test_another_person_does_not_outdate_what_someone_said_of_themselves(space, say):
    say("My rent is 750 a month")
    say("My rent has gone up to 790 a month", actor="sam")
    assert "outdated" not in space.recall("rent").text


def test_facts_that_a_caller_gives_decide_in_place_of_the_detector(space, say):
    say(OLD, facts=[Fact("team", "meeting", "Monday", many=True)])
    say(NEW, facts=[Fact("team", "meeting", "Thursday", many=True)])
    assert "outdated" not in space.recall(ASKED).text


def test_a_change_is_found_among_thousands_of_records(space, say):
    old = say(OLD)
    space.remember_many({"text": f"Parcel {n} left the depot", "actor": "kim"} for n in range(2100))
    new = say(NEW)
    assert space.recall(ASKED).admitted == (new.id, old.id)


def test_a_later_statement_out_of_scope_shows_neither_its_text_nor_its_id(space, say):
    old = say(OLD, metadata={"private": False})
    new = say(NEW, metadata={"private": True})
    recalls = [space.recall(ASKED, where={"private": False})]
    space.revoke_consent(actor="kim")
    recalls.append(space.recall(ASKED, session=old.session))
    for recall in recalls:
        assert recall.admitted == (old.id,)
        assert new.id not in repr(recall.hits) + recall.text


@pytest.mark.parametrize("undo", ["retract", "forget"])
def test_the_mark_goes_with_the_later_statement(space, say, undo):
    say(OLD)
    new = say(NEW)
    assert "outdated" in space.recall(ASKED).text
    space.retract(new.id, actor="kim") if undo == "retract" else space.forget(new.id)
    assert unmarked(space.recall(ASKED)) == OLD


def test_the_receipt_and_trace_say_why_and_a_replay_agrees(space, say):
    old, new = say(OLD), say(NEW)
    recall = space.recall(ASKED)
    say("We moved the team meeting to Friday at 9")
    trace = space.trace(recall.id)
    assert trace.receipt.outdated == {old.id: new.id}
    steps = {step.record_id: step for step in trace.steps}
    assert steps[old.id].outdated_by == new.id
    assert f"probably outdates {old.id}" in steps[new.id].reason
    replayed = space.replay(recall.id)
    assert (replayed.text, replayed.notices) == (recall.text, ())


def test_a_policy_setting_turns_the_marks_off(space, say):
    old, _ = say(OLD), say(NEW)
    space.configure(mark_outdated=False)
    assert space.recall("Monday").admitted == (old.id,)
    assert not any(hit.outdated_by for hit in space.search(ASKED))


def test_a_compaction_marks_what_it_recalls_or_leaves_it_out(space, say):
    say(OLD)
    new = say(NEW)
    elsewhere = say(ASKED)
    assert f"outdated by {new.id}" in space.compact(elsewhere.session, budget=500).text
    assert OLD not in space.compact(new.session, budget=500).text


def test_suggestions_list_likely_changes_with_their_arithmetic(space, say):
    old, new = say(OLD), say(NEW)
    say("I like figs")
    position = space.position
    [suggestion] = space.suggestions()
    assert (suggestion.id, suggestion.relation, suggestion.target) == (new.id, "updates", old.id)
    odds = {}
    for term, amount in suggestion.why.items():
        odds[term.split(":")[0]] = odds.get(term.split(":")[0], 0) + amount
    product = np.prod([1 / (1 + np.exp(-each)) for each in odds.values()])
    assert suggestion.score == pytest.approx(product, abs=1e-3)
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


@pytest.mark.parametrize("embedder", [None, OnnxEmbedder()], ids=["words", "vectors"])
def test_changes_are_told_from_events_additions_wishes_and_other_things(
    open_store, tmp_path, say, embedder
):
    store, wrong = open_store(tmp_path / "pairs.db", embedder=embedder), []
    for number, (first, second) in enumerate(CHANGES + NO_CHANGES):
        space = store.space(f"pair-{number}")
        space.grant_consent(actor="kim")
        say(first, to=space), say(second, to=space)
        if (first in unmarked(space.recall(first))) != ((first, second) in NO_CHANGES):
            wrong.append(second)
    assert wrong == []


def test_an_embedder_that_finds_all_texts_alike_marks_only_the_change(open_store, tmp_path, say):
    class Narrow:
        name = "narrow"

        def embed(self, texts):
            vectors = OnnxEmbedder().embed(texts)
            return np.hstack([vectors, np.full((len(texts), 1), 2.0)])

    space = open_store(tmp_path / "narrow.db", embedder=Narrow()).space("kim")
    space.grant_consent(actor="kim")
    old = say(OLD, to=space)
    for thing in [
        "kettle",
        "fence",
        "piano",
        "attic",
        "garden",
        "bicycle",
        "printer",
        "ladder",
        "oven",
        "sofa",
        "roof",
        "mirror",
    ]:
        say(f"The {thing} needs some attention", f"Who would want an old {thing}?", to=space)
    new = say(NEW, to=space)
    assert [(each.id, each.target) for each in space.suggestions()] == [(new.id, old.id)]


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
