"""Reads that tell what a call would give, and append nothing."""

import pytest

from mnemolog import InvalidInput
from mnemolog.api.cli import main

NEED = "I'm allergic to peanuts."


@pytest.mark.parametrize(
    "arguments",
    [{}, {"budget": 60}, {"query": "where do I live", "style": "compact"}, {"session": "chat"}],
)
def test_a_preview_is_the_profile_without_its_receipt(space, arguments):
    space.remember(NEED, actor="Ana")
    space.remember("I live in Porto.", actor="Ana")
    space.remember("Always answer in Portuguese.", actor="Ana", session="chat")
    preview = space.preview_profile(**arguments)
    assert (preview.id, space.position) == ("", 3)
    handed = space.profile(**arguments)
    assert preview.hits
    assert (preview.text, preview.notices) == (handed.text, handed.notices)
    assert preview.hits == handed.hits


def test_a_preview_works_in_the_past_and_on_a_read_only_store(open_store):
    space = open_store().space("alice")
    need = space.remember(NEED, actor="Ana")
    space.retract(need.id, actor="Ana")
    reader = open_store(read_only=True).space("alice")
    assert reader.preview_profile().text == ""
    assert NEED in reader.as_of(1).preview_profile().text
    with pytest.raises(InvalidInput, match="budget"):
        reader.preview_profile(budget=-1)


def test_a_page_of_memories_counts_those_of_every_page(space):
    for number in range(5):
        space.remember(f"Shelf {number} holds jam.")
    for context in "abc":
        space.observe("The jam runs out", context=context)
    space.remember("The boiler is in the attic.")
    page = space.memories(containing="jam", limit=2, offset=1)
    assert page == space.memories(containing="jam")[1:3]
    assert page.stages == space.stages(containing="jam")
    assert (page.stages["observing"], sum(page.stages.values())) == (5, 6)
    assert sum(space.memories(stage="observing", limit=0).stages.values()) == 6
    observing = space.memories(stage="observing", count_all=True)
    assert (observing, observing.stages) == (space.memories(stage="observing"), space.stages())


def test_the_command_previews_when_asked_or_in_the_past(space, path, capsys):
    space.remember(NEED, actor="Ana")
    command = ["profile", "--db", str(path), "--no-embedder"]
    for options in (["--preview"], ["--known", "1"]):
        assert not main([*command, *options, "--text"])
        assert NEED in capsys.readouterr().out
    assert main([*command, "--preview", "--ref", "once"])
    assert "--ref" in capsys.readouterr().err
    assert space.position == 1


def test_a_recall_can_be_previewed_and_its_short_ids_resolved(store):
    space = store.space("ana")
    old = space.remember("The boiler is in the attic")
    new = space.remember("The ladder is in the van")
    preview = space.preview_recall("Where is the boiler?", style="compact")
    assert (preview.id, space.position) == ("", 2)
    assert preview.text == space.recall("Where is the boiler?", style="compact").text
    short = preview.text.partition("‹")[2].split()[0]
    assert (space.full_id(short), store.space("bo").full_id(short)) == (old.id, None)
    assert [hit.record_id for hit in space.latest()] == [new.id, old.id]
