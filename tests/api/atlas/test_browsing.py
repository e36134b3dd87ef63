"""What an auditor does, in headless Chromium."""

from urllib.parse import urlencode

from mnemolog import Fact
from mnemolog.integrations.fastapi import Tokens
from tests.api.atlas.browsing import follow, press, text

MARKUP = "</bdi></text></title>\"'><script>window.hit=1</script><img src=x onerror=window.hit=1>"
LISTS = "overview memories recalls sessions corrections conflicts facts insights work health log"
LISTS += " profile links suggestions changes"


def test_a_correction_leads_to_its_original_and_to_the_time_before_it(story, page):
    page.goto("./")
    follow(page, "Corrections", exact=True)
    assert (text(page, "del"), text(page, "ins")) == ("HARBOR-314", "HARBOR-620")
    assert "Corrected by bob user 2026-07-05 13:00" in text(page)
    assert text(page, ".why") == "Why typo"

    follow(page, "Original record")
    assert text(page, "blockquote") == story.note.text
    assert "Past view" not in text(page, ".time")

    follow(page, "View it just before")
    assert "HARBOR-314" in text(page, "h1")
    assert "HARBOR-620" not in page.content()
    assert "Past view" in text(page, ".time")

    follow(page, "Back to live")
    assert "HARBOR-620" in text(page, "h1")


def test_a_memory_that_fell_shows_its_arithmetic_and_its_better_days(story, page):
    page.goto("./")
    follow(page, "1 consolidated")
    follow(page, "Friday deploys fail")
    assert page.locator(".sum b").all_inner_texts() == ["22", "+60", "+22", "+10", "−35", "= 79"]
    assert page.locator(".unmet").all_inner_texts() == ["✕ confidence 79 < 80"]
    assert page.locator(".timeline .mark.rose").count() == 4
    assert page.locator(".timeline .mark.fell").count() == 1
    assert "Fell from reusable to consolidated at confidence 79" in text(page, ".change")
    assert "time passing" in text(page, ".change")

    page.get_by_text("View the past").click()
    page.get_by_label("Clock").fill("2026-03-10")
    press(page, "Show")
    assert "Why is this 96?" in text(page)
    assert "Past view" in text(page, ".time")

    follow(page, "Overview")
    assert "Past view" in text(page, ".time")
    assert text(page, ".tiles .reusable") == "1 reusable"


def test_a_session_tells_confirmed_missing_and_unchecked_apart(story, page):
    page.goto("./")
    follow(page, "chat")
    follow(page, "Harbour project reference", exact=True)
    first = text(page, ".steps li")
    assert all(part in first for part in ("HARBOR-314", "confirmed", "model-one", "changed since"))
    assert page.locator(".path .edge").count() == len(story.recall.admitted)
    assert "does not show" in text(page, ".limit")

    follow(page, "stopped at stored")
    assert "The Harbour budget is secret. stored: it is of another session" in text(page, ".steps")

    follow(page, "Next turn")
    assert "✕ missing" in text(page, ".steps li")
    assert "model-two" in page.locator(".path .model").text_content()
    assert page.locator(".path .track.missing").count() > 0
    assert page.locator(".path .edge").count() == 0

    follow(page, "Next turn")
    assert "? unchecked" in text(page, ".steps li")
    assert page.locator(".path .edge, .path .model").count() == 0


def test_markup_in_any_field_stays_text_on_every_page(store, page):
    space = store.space(MARKUP)
    named = dict.fromkeys(("actor", "session", "context", "ref"), MARKUP)
    facts = [Fact(MARKUP, MARKUP, MARKUP)]
    note = space.remember(f"parrot {MARKUP}", metadata={MARKUP: MARKUP}, facts=facts, **named)
    space.remember("No.", source="tool", facts=[Fact(MARKUP, MARKUP, f"not {MARKUP}")])
    recall = space.recall(f"parrot {MARKUP}", session=MARKUP)
    space.confirm(recall.id, recall.text, model=MARKUP)
    other = space.remember(f"{MARKUP} one")
    space.correct(other.id, f"two {MARKUP}", actor=MARKUP, reason=MARKUP)
    space.track("task", MARKUP, title=MARKUP, team=MARKUP, actor=MARKUP, reason=MARKUP)
    space.pin(space.remember(f"I always want {MARKUP}").id, actor=MARKUP)
    later = space.remember(f"From now on I always want no {MARKUP}")
    space.link(later.id, "unrelated", note.id, actor=MARKUP, reason=MARKUP)
    visits = [(name, {}) for name in [*LISTS.split(), "spaces"] if name != "insights"] + [
        ("memory", {"id": note.id}),
        ("record", {"id": note.id}),
        ("recall", {"id": recall.id}),
        ("recalls", {"session": MARKUP}),
        ("conversation", {"session": MARKUP}),
        ("item", {"id": MARKUP}),
        ("about", {"q": MARKUP}),
        ("memories", {"q": MARKUP}),
        ("memory", {"id": MARKUP}),
    ]
    for name, query in visits:
        page.goto(f"{name}?{urlencode({'space': MARKUP, **query})}")
        assert name == "health" or "<script>" in text(page), name
        assert page.locator("script, [onerror], main img").count() == 0, name
        assert page.evaluate("window.hit") is None


def test_every_page_fits_a_phone_and_browsing_appends_no_event(story, space, page):
    before = space.events()
    page.set_viewport_size({"width": 360, "height": 700})
    details = [
        f"memory?id={story.pattern.id}",
        f"record?id={story.note.id}",
        f"recall?id={story.recall.id}",
        f"insight?id={story.insight.id}",
        "memories?q=Harbour",
        "item?id=T-1",
        "about?q=alice",
        "recalls?session=chat",
        "conversation?session=private",
    ]
    for address in [*details, *LISTS.split()]:
        assert page.goto(address).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address
    follow(page, "Health")
    press(page, "Verify now")
    assert f"verified {len(before)} events" in text(page)
    assert space.events() == before


def test_the_keyboard_alone_skips_the_header_and_searches(story, page):
    page.goto("memories")
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    page.keyboard.type("mondays")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert "meets on Mondays" in text(page, ".memory")


def test_a_shared_link_opens_after_signing_in_and_holds_no_token(story, store, page, site):
    token = Tokens(store).create("auditor", role="read", spaces=["alice"])
    link = f"{site}record?space=alice&id={story.note.id}"
    assert page.goto(link).status == 401
    page.get_by_label("Token").fill("wrong")
    press(page, "Sign in")
    assert "unknown" in text(page, "[role=alert]")

    page.get_by_label("Token").fill(token)
    press(page, "Sign in")
    assert (page.url, text(page, "blockquote")) == (link, story.note.text)
    assert token not in page.content()
    [cookie] = page.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Lax")
    assert site.endswith(cookie["path"] + "/")

    press(page, "Sign out")
    assert page.goto(link).status == 401
