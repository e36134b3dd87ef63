"""In headless Chromium: does each page say what really happened?"""

from datetime import timedelta

from mnemolog.integrations.fastapi import Tokens
from tests.api.atlas.browsing import follow, press, search, text, texts
from tests.databases import sql

PHONE = {"width": 390, "height": 800}
LINES_OF_THE_TENTH_RANK = """() => {
    const range = document.createRange();
    range.selectNodeContents(document.querySelectorAll(".score")[9]);
    return range.getClientRects().length;
}"""


def test_a_recall_shows_the_exact_block_and_its_place_in_a_long_record(space, page):
    sentence = "The deposit is refunded within thirty days."
    filler = [f"Clause {number} covers the upkeep of the shared garden." for number in range(160)]
    note = space.remember(" ".join([*filler[:100], sentence, *filler[100:]]), actor="Ana")
    recall = space.recall("When is the deposit refunded?", budget=120)
    space.confirm(recall.id, recall.text, model="model-one")
    page.goto(f"recall?id={recall.id}")
    assert page.locator(".steps .block").text_content() == recall.text
    assert "Clause 0 " not in page.content()

    follow(page, f"of the record's {len(note.text):,}")
    marked = page.locator("mark").text_content()
    assert sentence in marked
    assert f"…{marked}…" in recall.text
    assert page.locator("blockquote").text_content() == note.text
    assert "When is the deposit refunded?" in text(page, ".uses")


def test_each_request_has_its_own_result_on_both_pages_and_on_a_phone(space, page):
    space.remember("The boiler is in the attic.")
    space.remember("The boiler was serviced in May.")
    recall = space.recall("boiler", session="chat")
    half = recall.text.partition("</memory>")[0] + "</memory>"
    for model, request in {"a": half, "b": "Nothing", "c": recall.text, "d": recall.text}.items():
        space.confirm(recall.id, request, model=model)
    space.confirm(recall.id, recall.text, model="d")
    results = [
        "a ✓ 1 confirmed ✕ 1 missing",
        "b ✕ 2 missing",
        "c ✓ 2 confirmed",
        "d (2 requests) ✓ 2 confirmed",
    ]
    page.goto("recalls?session=chat")
    assert texts(page, ".request") == results
    follow(page, "boiler")
    assert texts(page, ".request") == results
    assert texts(page, ".steps .checks") == ["✓ a ✕ b ✓ c ✓ d ×2", "✕ a ✕ b ✓ c ✓ d ×2"]
    counts = [page.locator(f".path {each}").count() for each in (".track.partly", ".edge", ".gap")]
    assert counts == [2, 5, 3]
    assert page.locator(".path .track.confirmed").count() == 0

    page.set_viewport_size(PHONE)
    # The ladder is in the order of rank, and the blocks are in that of the text.
    assert texts(page, ".ladder .partly .meta") == texts(page, ".steps .checks")[::-1]
    box = page.locator(".states span").last.bounding_box()
    assert box["x"] + box["width"] <= PHONE["width"]


def test_an_edited_event_is_headed_as_a_failure_and_back_returns_to_it(space, path, page):
    space.remember_many({"text": f"Rent is {amount}"} for amount in (900, 950))
    page.goto("health")
    sql(path, "UPDATE mnemolog_events SET content = replace(content, '950', '590')")
    press(page, "Verify now")
    assert text(page, "h1") == "Verification failed"
    follow(page, "event 2")
    assert "its content does not match its hash" in text(page, ".damaged")
    assert page.go_back().ok
    assert text(page, "h1") == "Verification failed"
    page.goto("health")
    assert text(page, "h2") == "The log is damaged"


def test_health_and_the_log_open_and_show_a_deleted_event(open_store, path, page):
    writer = open_store().space("alice")
    writer.remember_many({"text": f"Locker {number} is free."} for number in range(1, 5))
    sql(path, "DELETE FROM mnemolog_events WHERE position = 3")
    assert page.goto("memories").status == 503
    assert text(page, "h1") == "The log is damaged"
    assert f"mnemolog audit --space alice --db {path}" in texts(page, "[role=alert] code")
    assert page.goto("health").ok
    assert "The log is damaged" in text(page)
    follow(page, "event 3")
    assert texts(page, ".damaged") == ["3 ✕ damaged It is missing."]
    assert "Locker 4 is free." in text(page)


def test_a_turn_that_went_with_an_erased_record_keeps_its_number(space, page):
    parrot = space.remember("My parrot is Quillo.")
    space.remember("The boiler is in the attic.")
    for query in ("boiler", "parrot Quillo", "attic"):
        space.recall(query, session="chat")
    space.forget(parrot.id)
    page.goto("recalls?session=chat")
    turns = [each.partition(" 1 admitted")[0] for each in texts(page, ".receipt")]
    assert turns == [
        "Turn 1 boiler ? unchecked",
        "Turn 2 An erased recall",
        "Turn 3 attic ? unchecked",
    ]
    follow(page, "An erased recall")
    assert "turn 2 of 3" in text(page)
    assert "Quillo" not in page.content()


def test_one_correction_of_five_twins_is_one_and_just_before_is_before_all_of_it(
    space, clock, page
):
    for _ in range(5):
        note = space.remember("The boiler is in the attic.", actor="Ana")
        clock.advance(days=1)
    space.correct(note.id, "cellar", replaces="attic", actor="bob")
    page.goto("corrections")
    assert page.locator(".change").count() == 1
    follow(page, "Memory and history")
    assert sum("Corrected" in each for each in texts(page, ".change")) == 1
    assert page.locator(".timeline .mark.fell").count() == 0
    follow(page, "View it just before")
    assert "attic" in text(page, "h1")
    assert "5 occurrences" in text(page, ".evidence h2")
    assert "cellar" not in page.content()


def test_the_sentence_on_recency_agrees_with_the_term_and_names_its_window(space, clock, page):
    for days, window, points in [
        (7, "7 days old. That is up to 7 days", "+3"),
        (7.5, "7 days and 12 hours old. That is over 7 and up to 30 days", "+0"),
        (30.5, "30 days and 12 hours old. That is over 30 and up to 90 days", "−15"),
        (400, "400 days old. That is over 365 days", "−60"),
    ]:
        note = space.remember(f"Locker {days} is free.", at=clock() - timedelta(days=days))
        page.goto(f"memory?id={note.id}")
        assert f"{window}, which gives {points}." in text(page, ".age")
        assert text(page, ".sum .recency b") == points


def test_amendments_and_echoes_are_told_as_they_happened(space, clock, page):
    home = space.remember("I live in Porto.", actor="Ana")
    parrot = space.remember("The parrot needs a new cage.")
    space.remember(space.recall("parrot").text, source="assistant")
    clock.advance(days=2)
    moved = space.correct(home.id, "Braga", replaces="Porto", actor="bob")
    space.remember("Ana lives in Oslo.", source="web_search")
    space.retract(space.retract(parrot.id, actor="bob").id, actor="carol")

    page.goto("facts?q=braga")
    assert text(page, "[data-label='Said by']") == "Ana user, corrected by bob"
    assert text(page, "[data-label=Since]") == "2026-03-02 12:00, corrected 2026-03-04 12:00"
    page.goto(f"record?id={moved.id}")
    assert "an untrusted claim cannot replace a trusted one" in text(page, ".why")
    page.goto("corrections")
    undoing, retraction = texts(page, ".change")[:2]
    assert undoing.startswith("Retraction undone by carol")
    assert undoing.endswith(parrot.text)
    assert retraction.startswith("Retracted by bob user since undone")
    page.goto(f"recall?id={space.recall('parrot').id}&state=stored")
    assert "expired" not in text(page, ".steps")
    follow(page, "A record with no words of its own")
    assert "It only repeats blocks" in text(page)


def test_links_into_the_past_lead_to_what_was_there(space, clock, page):
    for ending in ("need water", "get the most sun", "have flowers"):
        space.remember(f"The tomato seedlings on the balcony {ending}.", at="2023-05-01")
    [insight] = space.reflect()
    note = space.remember("The boiler is in the attic.")
    clock.advance(days=2)
    mended = space.correct(note.id, "cellar", replaces="attic", actor="bob")

    page.goto(f"memory?id={insight.id}")
    follow(page, "as of 2023-05-01")
    assert "need water" in text(page)
    page.goto(f"memory?id={space.memory(mended.id).id}&now=2026-03-03")
    assert text(page, "h1") == note.text
    page.goto(f"record?id={mended.id}")
    follow(page, "Event before")
    assert text(page, "h1") == "Not there at this point"
    follow(page, "Show it live")
    assert "cellar" in text(page, "blockquote")


def test_a_hit_names_its_speaker_and_leads_into_its_conversation(space, page):
    turns = [{"text": f"Locker {n} is free.", "actor": "Ana", "session": "s"} for n in range(70)]
    turns[60] |= {"text": "I signed up for pottery.", "actor": "Mel"}
    space.remember_many(turns)
    page.goto("memories?q=pottery&session=s")
    assert texts(page, ".speaker")[:2] == ["Said by Mel user · In its conversation"] * 2
    follow(page, "In its conversation")
    assert "pottery" in text(page, ".marked")
    assert 0 < page.locator(".marked").bounding_box()["y"] < page.viewport_size["height"]
    assert [each.count("51–70 of 70") for each in texts(page, ".pager")] == [1, 1]
    page.locator(".marked a").click()
    follow(page, "Previous record")
    assert text(page, "blockquote") == "Locker 59 is free."
    follow(page, "Next record")
    assert "pottery" in text(page, "blockquote")


def test_evidence_names_its_signals_and_finish_dates_and_opens_in_full(space, page):
    for number in range(20):
        space.track("task", f"T-{number}", due="2026-02-03", status="done", at="2026-02-10")
    space.track("incident", "I-1", title="Backlog cleared", at="2026-02-05")
    space.track("incident", "I-1", status="done", at="2026-02-20")
    [late] = space.memories()
    space.signal(late.id, actor="bob")
    page.set_viewport_size(PHONE)
    page.goto(f"memory?id={late.id}")
    assert "T-0 task, due 2026-02-03, finished 2026-02-10" in text(page, ".evidence")
    given, found = texts(page, ".signals-given li")
    assert given.startswith("A signal, from bob")
    assert found.startswith("Backlog cleared incident, finished 2026-02-20")
    follow(page, "and 8 more")
    follow(page, "T-19")
    assert "Finished 2026-02-10" in text(page)
    page.goto("work?q=T-19")
    box = page.locator("[data-label=Finished]").bounding_box()
    assert box["x"] + box["width"] <= PHONE["width"]


def test_one_record_is_found_on_a_recall_with_its_rank_and_what_became_of_it(space, page):
    space.remember_many({"text": f"Locker {number} is free."} for number in range(30))
    secret = space.remember("The locker key is lost.", session="private")
    recall = space.recall("locker free", k=25, budget=100)
    last = recall.hits[-1]
    [beyond] = space.search("locker free", k=30)[-1:]
    space.retract(last.record_id, actor="bob")
    page.set_viewport_size(PHONE)
    page.goto(f"recall?id={recall.id}")
    assert page.evaluate(LINES_OF_THE_TENTH_RANK) == 1
    for words, expected in [
        (last.record_id, ["#25", "did not fit the budget", "changed since: retracted"]),
        (beyond.memory.id, ["not in the top 25", "#30"]),
        ("KEY lost", [secret.text, "of another session"]),
    ]:
        search(page, "Find a record", words)
        [found] = texts(page, ".steps li")
        assert all(part in found for part in expected), found


def test_the_log_shows_whole_values_and_leads_to_their_pages(space, page):
    note = space.remember("The boiler is loud. " * 60 + "It is in the attic.", session="chat")
    space.recall("boiler", session="chat")
    page.goto("log")
    page.locator("main summary").first.click()
    assert text(page, "main pre") == note.text
    page.locator("dt:text-is('ranked') + dd a").click()
    assert text(page, "blockquote") == note.text
    page.go_back()
    follow(page, "recalled")
    assert text(page, "h1") == "boiler"


def test_a_point_that_cannot_be_read_keeps_the_page_and_the_form(story, page):
    page.goto("facts?q=porto")
    page.get_by_text("View the past").click()
    page.get_by_label("Clock").fill("20/2/2017")
    press(page, "Show")
    assert "Clock: '20/2/2017' is not an ISO time" in text(page, "[role=alert]")
    assert page.get_by_label("Clock").input_value() == "20/2/2017"
    assert "Porto" in text(page, ".listing")
    page.get_by_label("Clock").fill("2017-2-20")
    press(page, "Show")
    assert "clock 2017-02-20 00:00" in text(page, ".time")


def test_a_revoked_token_can_still_sign_out(story, store, page):
    token = Tokens(store).create("auditor", role="read", spaces=None)
    page.goto("facts")
    page.get_by_label("Token").fill(token)
    press(page, "Sign in")
    Tokens(store).revoke("auditor")
    press(page, "Sign out")
    assert page.context.cookies() == []
    assert (text(page, "h1"), page.locator("[role=alert]").count()) == ("Sign in", 0)
