"""In headless Chromium: the profile, threads, links, items and people."""

import shlex

import pytest

from mnemolog import InvalidInput
from mnemolog.api.cli import main
from tests.api.atlas.browsing import follow, press, search, text, texts

OLD = "We hold the team meeting on Monday at 10"
NEW = "From now on we hold the team meeting on Thursday at 2"
NEED = "I'm allergic to peanuts."


@pytest.fixture
def moved(space, clock):
    old = space.remember(OLD, actor="Kim")
    clock.advance(days=30)
    return old, space.remember(NEW, actor="Kim")


def test_the_profile_gives_each_entrys_reason_and_leaves_no_receipt(space, page):
    space.remember(NEED, actor="Ana")
    space.remember("I live in Porto.", actor="Ana", session="chat")
    page.goto("profile")
    [entry] = texts(page, ".entries > li")
    assert entry.startswith(f"safety need {NEED} Why it reads as a safety need")

    page.get_by_label("Session").fill("chat")
    press(page, "Preview")
    assert "a fact that holds" in texts(page, ".entries > li")[1]
    shown = page.locator(".block").text_content()
    follow(page, "Event before")
    assert len(texts(page, ".entries > li")) == 1
    assert space.position == 2

    handed = space.profile(session="chat")
    assert shown == handed.text
    page.goto(f"recall?id={handed.id}")
    assert text(page, "h1") == "The profile"
    assert texts(page, ".steps .tag:has-text('profile')") == [
        "profile: safety need",
        "profile: fact",
    ]


def test_a_thread_and_its_reason_are_reached_from_each_of_its_records(space, page, moved):
    space.remember("The parrot needs a new cage.")
    assert len(space.recall("Monday parrot").admitted) == 3
    for record, label, other in zip(moved, ("Brought", "Came with"), (NEW, OLD), strict=True):
        page.goto(f"record?id={record.id}")
        assert text(page, ".uses .brought").startswith(f"{label} {other}")
        follow(page, "Why, and its thread")
        old, new = texts(page, ".steps > li")
        assert OLD in old
        assert f"it brought {moved[1].id}" in old
        assert f"it came with {moved[0].id}, as a later statement" in new


def test_a_suggestions_command_makes_the_link_and_its_withdrawal_shows(space, page, moved):
    page.goto("suggestions")
    assert text(page, ".change").startswith("Likely update")
    assert texts(page, ".pair .said") == [OLD, NEW]
    _, *arguments = shlex.split(page.locator(".block").first.text_content())
    at = space.now.isoformat()
    assert not main([*arguments, "--no-embedder", "--actor", "bob", "--at", at])
    page.reload()
    assert "Nothing is suggested" in text(page)
    follow(page, "applied")
    assert text(page, ".lead").startswith("Replaced through a link by bob")
    follow(page, "The link")
    assert text(page, ".lead").startswith("Update by bob user stands")

    space.retract(space.links()[0].id, actor="eve")
    page.goto(f"memory?id={moved[0].id}")
    assert "Link withdrawn by eve" in text(page)
    assert "does not stand" in text(page, ".linked")


def test_an_item_hit_leads_to_its_history_with_authors_even_once_it_is_renamed(space, page, clock):
    space.track("task", "T-1", title="Paint the hall", due="2026-04-01", actor="Ana")
    recall = space.recall("paint hall")
    clock.advance(days=1)
    space.track("task", "T-1", due="2026-04-08", actor="bob", reason="no paint")
    page.goto("memories?q=paint")
    follow(page, "Paint the hall")
    changed, tracked = texts(page, ".change")
    assert changed.startswith("Task changed by bob")
    assert changed.endswith("due 2026-04-01 → 2026-04-08 Why no paint")
    assert tracked.startswith("Task tracked by Ana")
    history = page.url
    page.goto(f"record?id={recall.admitted[0]}")
    assert page.url == history

    space.track("task", "T-1", title="Paper the hall")
    page.goto(f"recall?id={recall.id}")
    assert page.locator(".steps .block").text_content() == recall.text
    assert "changed since" in text(page, ".steps")
    follow(page, "The item and its history")
    assert (page.url, text(page, "h1")) == (history, "Paper the hall")


def test_settings_consent_pins_and_erasures_say_who_and_why(store, page):
    space = store.space("alice", via="console")
    note = space.remember("The boiler is in the attic.")
    space.configure(zone="Europe/Lisbon", actor="Ana", reason="we moved")
    space.grant_consent(actor="Ana")
    space.pin(note.id, actor="bob")
    space.forget(space.remember("A slip.").id, by="eve", reason="a request")
    page.goto("log")
    follow(page, "who changed what")
    erased, pinned, consent, settings = texts(page, ".change")
    assert erased.startswith("Erased by eve through console")
    assert "1 record" in erased
    assert erased.endswith("Why a request")
    assert pinned.startswith("Pinned by bob")
    assert consent.startswith("Consent granted by Ana")
    assert settings.startswith("Settings changed by Ana")
    assert settings.endswith("zone UTC → Europe/Lisbon Why we moved")


def test_all_about_a_person_says_where_each_event_matched(space, page):
    turn = space.remember("Can you book the hall?", actor="Ana", session="chat")
    space.remember("It is booked.", source="assistant", session="chat")
    space.remember("Bananas are ripe.", metadata={"owner": "ar@example.org"})
    space.track("task", "T-1", title="Call Ana back")
    space.configure(decay_days=9, actor="Ana")
    page.goto(f"record?id={turn.id}")
    follow(page, "All about them")
    assert texts(page, ".mentions .tag") == [
        "by them",
        "named in changes.title",
        "a reply to them",
        "by them",
    ]
    assert text(page, ".mentions .lead").startswith("settings changed by Ana")
    search(page, "Names", "ana\nar@example.org")
    assert "named in metadata.owner" in text(page, ".mentions")
    follow(page, "task T-1 changed")
    assert text(page, "h1") == "Call Ana back"
    page.go_back()
    search(page, "Names", "?!")
    assert "letter" in text(page, "[role=alert]")


@pytest.mark.parametrize("days_between", [0, 1])
def test_a_stage_change_has_its_cause_and_a_link_to_just_before(space, page, clock, days_between):
    for context in "abcd":
        note = space.observe("Friday deploys fail", context=context)
        clock.advance(days=days_between)
    clock.advance(days=400)
    changes = [each for each in space.history(note.id) if each.kind == "stage"][:0:-1]
    assert {each.position is None for each in changes} == {True, False}
    page.goto(f"memory?id={note.id}")
    assert texts(page, ".cause")[:-1] == [each.why for each in changes]
    links = page.get_by_role("link", name="Just before").all()
    for change, link in zip(changes, [each.get_attribute("href") for each in links], strict=True):
        page.goto(link)
        assert text(page, "h1 + .meta .stage") == change.previous_stage


@pytest.mark.parametrize("style", ["default", "compact"])
def test_blocks_are_exact_in_each_style_and_space_under_another_token_counter(
    open_store, page, moved, style
):
    store = open_store(token_counter=lambda text: text.count("meeting"))
    store.space("team").remember("The team meeting has a new room.")
    store.space("alice").track("task", "T-1", title="Plan the team meeting")
    question = {"query": "When is the team meeting?", "budget": 10, "style": style}
    alone = store.space("alice").recall(**question)
    part = store.recall(["alice", "team"], **question).parts["alice"]
    for recall in (alone, part):
        page.goto(f"recall?space=alice&id={recall.id}")
        blocks = page.locator(".steps .block").all_text_contents()
        assert (len(blocks), "\n".join(blocks)) == (3, recall.text)
    assert "several spaces" in text(page, "main > .notice")
    assert "new room" not in page.content()


def test_in_a_large_space_suggestions_come_a_batch_at_a_time(path, space, page, moved):
    space.remember_many({"text": f"Box{number}", "actor": f"P{number}"} for number in range(150))
    page.goto("suggestions")
    assert "batch 1 of 2" in text(page, ".batch")
    assert texts(page, ".batch code") == [f"mnemolog suggestions --space alice --db {path}"]
    assert OLD not in text(page)
    follow(page, "Next batch")
    assert OLD in text(page)
    page.goto("suggestions?batch=9")
    assert "batch 2 of 2" in text(page, ".batch")
    with pytest.raises(InvalidInput, match="batch"):
        space.suggestions(batch=0)


def test_a_link_that_replaces_some_words_strikes_out_only_those(space, page, clock):
    old = space.remember("Flat on Larkin Close, mobile 020 913", actor="Kim")
    clock.advance(days=1)
    new = space.remember("Millrace Court at last", actor="Kim")
    space.link(new.id, "updates", old.id, actor="Kim", replaces="Larkin Close")
    page.goto("corrections")
    assert texts(page, ".pair .said") == ["Larkin Close", new.text]
