"""What a prompt says of a statement that a later one probably changes."""

import asyncio

import numpy as np
import pytest

from mnemolog import AsyncMemoryStore, InvalidInput, OnnxEmbedder
from mnemolog.api.application.unit_of_work import commit
from mnemolog.domain.events import Block, Configured, Recalled
from mnemolog.domain.text.blocks import block_hash

OLD = "We hold the team meeting on Monday at 10"
NEW = "From now on we hold the team meeting on Thursday at 2"
ASKED = "When is the team meeting?"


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
