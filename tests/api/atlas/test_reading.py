"""In headless Chromium: can a page be read at a glance without being misled?"""

from mnemolog import Fact
from tests.api.atlas.browsing import follow, search, text, texts

PHONE = {"width": 390, "height": 800}


def test_a_record_says_at_its_top_that_it_no_longer_holds(space, page):
    code = space.remember("The door code is 4471.")
    home = space.remember("I live in Leeds.", actor="Ana")
    slip = space.remember("The party is on Friday.")
    undone = space.remember("The boiler is in the attic.")
    mended = space.correct(code.id, "9020", replaces="4471", actor="bob")
    moved = space.remember("I moved to York.", actor="Ana")
    space.remember("Ana lives in Oslo.", source="web_search")
    space.retract(slip.id, actor="bob")
    space.retract(space.retract(undone.id, actor="bob").id, actor="bob")
    marked = []
    for record in (code, home, slip, undone, mended, moved):
        page.goto(f"record?id={record.id}")
        if page.get_by_role("link", name="What changed").count():
            marked.append(record)
    assert marked == [code, home, slip]


def test_a_fact_that_a_correction_left_alone_is_not_called_corrected(space, page, clock):
    facts = [Fact("Harbour", "reference", "H-314"), Fact("Harbour", "colour", "teal")]
    note = space.remember("Harbour is H-314, in the teal folder.", actor="Ana", facts=facts)
    clock.advance(days=1)
    space.correct(note.id, "H-620", replaces="H-314", actor="bob")
    page.goto("facts")
    assert texts(page, "[data-label='Said by']") == [
        "Ana user in a record that bob corrected",
        "Ana user, corrected by bob",
    ]


def test_a_stage_change_names_its_tasks_and_leads_to_them(space, page):
    for week, due in enumerate(("2026-02-03", "2026-02-10")):
        for number in range(3 * week + 1, 3 * week + 4):
            done = {"status": "done", "at": f"2026-02-2{number}"}
            space.track("task", str(number), title=f"Job {number}", team="Home", due=due, **done)
    [late] = space.memories(rule="late_delivery")
    page.goto(f"memory?id={late.id}")
    assert text(page, ".cause").startswith(
        "Task Job 6 was tracked as done: occurrences went from 1"
    )
    assert sorted(texts(page, ".cause >> nth=0 >> a")) == ["Job 4", "Job 5", "Job 6", "Job 6"]
    follow(page, "Job 6")
    assert text(page, "h1") == "Job 6"


def test_an_old_memory_has_no_recent_occurrence_rather_than_none(space, page):
    space.remember("The boiler is in the attic.", at="2019-05-01")
    page.goto("memories")
    assert "no recent occurrence" in text(page, ".memory")


def test_a_rewritten_text_is_struck_out_in_one_piece(space, page):
    note = space.remember("Book the early train, and a window seat")
    space.correct(note.id, "With this knee, aisle from here on", actor="bob")
    page.goto("corrections")
    assert texts(page, "del") == [note.text]


def test_on_a_phone_a_long_list_is_paged_searched_and_shows_every_column(space, page):
    space.track_many(
        {"kind": "task", "id": f"T-{n}", "title": f"Job {n}", "team": "Home", "due": "2026-07-01"}
        for n in range(60)
    )
    space.remember_many({"text": f"Locker {number} is free."} for number in range(60))
    page.set_viewport_size(PHONE)
    page.goto("work")
    assert texts(page, ".pager span") == ["1–50 of 60"] * 2
    assert page.locator("[data-label=Due]").first.is_visible()
    follow(page, "Next")
    assert (text(page, ".pager span"), page.url.endswith("#page")) == ("51–60 of 60", True)
    search(page, "Find by title, team or id", "zeppelin")
    assert text(page, ".empty").startswith("No item matches this search")

    page.goto("memories?q=locker")
    follow(page, "As a recall would rank them")
    assert page.locator("#ranked").bounding_box()["y"] < PHONE["height"]
