"""In headless Chromium: pages that could easily give a false impression."""

from mnemolog.api.report import checker
from mnemolog.integrations.fastapi import Tokens
from tests.api.atlas.browsing import follow, press, search, text, texts
from tests.databases import sql


def test_an_item_a_copy_and_a_ref_are_found_on_a_recall_with_their_true_fate(space, page):
    for number in range(3):
        space.track("task", f"T-{number}", title="Backup the ledger " + "again " * number)
    for hour in range(10, 13):
        space.remember(f"Backup of the ledger ran at 2026-03-01 {hour}:00:00")
    space.remember("I'm swamped, and the kids are ill", ref="D1:7")
    recall = space.recall("backup the ledger", k=1)
    page.goto(f"recall?id={recall.id}")
    assert "6 other records" in page.locator(".path").text_content()
    search(page, "Find a record", "T-2")
    [step] = space.trace(recall.id, containing="T-2").steps
    assert text(page, ".steps li").startswith(f"#{step.rank} Task T-2")
    assert "eligible: it was not in the top 1" in text(page, ".steps li")
    search(page, "Find a record", "“ledger ran”")
    assert [each[:32] for each in texts(page, ".folded")] == [
        "Folded into Backup of the ledger"
    ] * 2
    search(page, "Find a record", "D1:7")
    assert "the kids are ill" in text(page, ".steps")


def test_a_compaction_is_listed_as_it_was_sent(space, page):
    for said in ("Book the hall.", "For how many guests?", "Forty guests."):
        space.remember(said, session="chat")
    compacted = space.compact("chat", budget=500)
    page.goto(f"recall?id={compacted.id}")
    assert "\n".join(page.locator(".steps .block").all_text_contents()) == compacted.text
    assert page.locator(".sent pre").text_content() == compacted.text


def test_a_forged_and_a_blanked_event_are_called_damaged_on_each_page(open_store, path, page):
    writer = open_store().space("alice")
    notes = writer.remember_many({"text": f"Rent is {amount}"} for amount in (900, 950))
    recall = writer.recall("rent")
    writer.confirm(recall.id, recall.text, model="one")
    sql(path, "UPDATE mnemolog_events SET content = replace(content, '950', '590')")
    sql(path, "UPDATE mnemolog_events SET content = NULL WHERE position = 1")
    page.goto(f"recall?id={recall.id}")
    assert texts(page, ".steps .tag:not(:has-text('user'))") == ["✕ damaged"] * 2
    assert page.locator(".path .edge").count() == 0
    for name in ("record", "memory"):
        page.goto(f"{name}?id={notes[1].id}")
        assert text(page, "[role=alert]").startswith("✕ Damaged: event 2. It was edited")
    page.goto("log")
    assert texts(page, "li.damaged .tag") == ["✕ damaged"] * 2
    page.goto("health")
    assert text(page, "h2") == "The log is damaged"
    blanked, edited = texts(page, "[role=alert] li")
    assert "position 1 was blanked" in blanked
    assert "position 2 was edited" in edited


def test_the_ranking_beside_a_search_is_a_recalls(space, clock, page):
    space.remember("We hold the team meeting on Monday at 10", actor="Kim")
    clock.advance(days=30)
    space.remember("From now on we hold the team meeting on Thursday at 2", actor="Kim")
    page.goto("memories?q=Monday")
    hits = [hit.text for hit in space.recall("Monday").hits]
    assert len(hits) > len(space.search("Monday"))
    assert texts(page, "#ranked .memory > div > a") == hits


def test_people_shows_what_still_holds_and_which_item_changed(space, page):
    name = "Reis, Ana"
    said = [space.remember(f"Locker {number} is mine.", actor=name) for number in range(3)]
    space.remember("Ana from next door called.")
    space.retract(said[0].id, actor="bob")
    space.correct(said[1].id, "Locker 9 is mine.", actor="bob")
    space.track("task", "T-1", title="Paint the hall", actor=name)
    page.goto(f"record?id={said[2].id}")
    follow(page, "All about them")
    assert "next door" not in text(page)
    assert texts(page, ".mentions .warn") == ["since corrected", "since retracted"]
    follow(page, "task T-1 changed")
    assert text(page, "h1") == "Paint the hall"


def test_an_items_times_are_real_and_in_the_spaces_zone(space, page):
    space.configure(zone="Asia/Tokyo")
    space.track("task", "T-1", title="Paint the hall", due="2026-03-01T20:00Z", status="done")
    space.track("task", "T-1", assignee="Kim", metadata={"room": 4})
    page.goto("item?id=T-1")
    assert "Assignee Kim" in text(page)
    assert "Started" not in text(page)
    assert "due 2026-03-02 05:00" in texts(page, ".change")[1]


def test_an_insight_credits_a_corrected_source_to_its_speaker(space, page):
    for ending in ("need water", "get the most sun", "have flowers"):
        note = space.remember(f"The tomato seedlings on the balcony {ending}.", actor="Ana")
    space.correct(note.id, "fruit", replaces="flowers", actor="bob")
    [insight] = space.reflect()
    page.goto(f"insight?id={insight.id}")
    assert "Ana user, corrected by bob" in text(page, ".tree li:has-text('fruit')")


def test_a_line_of_the_profile_keeps_the_sentence_that_names_its_subject(space, page):
    said = "My daughter Mia is six. She is allergic to sesame."
    space.remember(said, actor="Ana")
    page.goto("profile")
    assert text(page, ".entries .said") == said


def test_an_expired_token_is_called_expired(story, store, clock, page):
    token = Tokens(store).create("auditor", role="read", spaces=None, ttl="1d")
    clock.advance(days=2)
    page.goto("facts")
    page.get_by_label("Token").fill(token)
    press(page, "Sign in")
    assert text(page, "[role=alert]") == "This token has expired."


def test_only_who_runs_the_store_is_told_where_it_is(story, store, path, client):
    for role, spaces, db in [
        ("read", None, "YOUR_STORE"),
        ("admin", ["alice"], "YOUR_STORE"),
        ("admin", None, path),
    ]:
        token = Tokens(store).create(f"{role}-{bool(spaces)}", role=role, spaces=spaces)
        shown = client.get("health?space=alice", headers={"Authorization": f"Bearer {token}"}).text
        assert f"mnemolog audit --space alice --db {db}<" in shown


def test_a_report_on_a_memory_a_pattern_or_a_recall_downloads_and_checks(story, space, page):
    for number in range(5):
        space.track("task", f"L-{number}", due="2026-06-02", team="Home")
    [late] = [each for each in space.memories() if not each.record_ids]
    position = space.position
    for address in (
        f"memory?id={story.pattern.id}",
        f"memory?id={late.id}",
        f"recall?id={story.recall.id}",
    ):
        page.goto(address)
        with page.expect_download() as download:
            page.get_by_role("link", name="Download a report").click()
        assert checker.check_text(download.value.path().read_text()).confirmed
    assert space.position == position
