"""A store with a story in it, Atlas over it, and a real browser."""

import shutil
import socket
import threading
from types import SimpleNamespace

import pytest
import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.testclient import TestClient

from mnemolog.api.atlas import create_atlas
from mnemolog.api.http.guard import guard_for

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PREFIX = "/tools/memory/atlas"


@pytest.fixture
def story(space, clock):
    """A pattern that rose and then aged to 79, three recalls, a correction and a conflict."""
    for context in ("web", "web", "web", "web", "mobile"):
        pattern = space.observe("Friday deploys fail", context=context)
        clock.advance(days=1)
    space.signal(pattern.id)
    clock.advance(days=120)
    note = space.remember(
        "Harbour project reference: HARBOR-314. Folder colour: teal.", actor="alice"
    )
    space.remember("The Harbour project meets on Mondays.", actor="alice")
    space.remember("The Harbour budget is secret.", session="private")
    recall = space.recall("Harbour project reference", session="chat")
    space.confirm(recall.id, {"model": "model-one", "input": recall.text})
    dropped = space.recall("When does the Harbour project meet?", session="chat")
    space.confirm(dropped.id, {"model": "model-two", "input": "Nothing of it."})
    space.recall("Harbour folder colour", session="chat")
    clock.advance(hours=1)
    space.correct(note.id, "HARBOR-620", replaces="HARBOR-314", actor="bob", reason="typo")
    space.remember("I live in Porto.", actor="Ana")
    space.remember("Ana lives in Oslo.", source="web_search")
    for ending in ("need water every morning", "get the most sun", "have their first flowers"):
        space.remember(f"The tomato seedlings on the balcony {ending}.", actor="alice")
    [insight] = [each for each in space.reflect() if "tomato" in each.text]
    space.track("task", "T-1", title="Paint the hall", team="Home", due="2026-07-01")
    return SimpleNamespace(pattern=pattern, note=note, recall=recall, insight=insight)


@pytest.fixture
def app(store):
    return Starlette(routes=[Mount(PREFIX, create_atlas(store, guard_for(store)))])


@pytest.fixture
def client(app):
    with TestClient(app, base_url=f"http://localhost{PREFIX}/") as client:
        yield client


@pytest.fixture
def site(app):
    """The URL of Atlas on a server of this test's own."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}{PREFIX}/"
        server.should_exit = server.force_exit = True
        thread.join()


# Playwright keeps an event loop running in its thread, which later modules must not inherit.
@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium: there is no `chromium` on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def page(browser, site):
    """Fails the test on any breach of the content security policy, or any outside request."""
    context = browser.new_context(base_url=site)
    page, faults = context.new_page(), []
    page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    page.on("request", lambda sent: sent.url.startswith(site) or faults.append(sent.url))
    yield page
    context.close()
    assert faults == []
