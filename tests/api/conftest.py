"""One server and one Chromium for each module of the page's tests. Each test still has a home of its own."""

import os
import shutil
import threading
from pathlib import Path

import pytest

from precog.api import server as api_server
from precog.api.guard import Access


@pytest.fixture(scope="module")
def address():
    listener = api_server.listen("127.0.0.1", 0)
    running = api_server.Server(Access())
    thread = threading.Thread(target=running.run, args=([listener],), daemon=True)
    found = api_server.address_of(listener)
    thread.start()
    yield found
    running.should_exit = True
    thread.join(30)


@pytest.fixture(scope="module")
def browser():
    """It ends with its module, because Playwright's event loop would be in the way of other tests."""
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        own = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
        if not own and not Path(driver.chromium.executable_path).exists():
            (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium; run `playwright install chromium`")
        # No name resolves, so the browser's own services reach nothing either.
        running = driver.chromium.launch(
            executable_path=own, args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        )
        yield running
        running.close()


@pytest.fixture
def opened(browser, address):
    """Whatever a test does, the page must load nothing from elsewhere and raise no error."""
    contexts = []
    faults = []

    def call(fragment="", *, site=address, width=1200, height=900, **settings):
        viewport = {"width": width, "height": height}
        contexts.append(browser.new_context(viewport=viewport, reduced_motion="reduce", **settings))
        page = contexts[-1].new_page()
        page.on("request", lambda request: request.url.startswith(site) or faults.append(request.url))
        for event in ("pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.goto(f"{site}/{fragment}")
        return page

    yield call
    for context in contexts:
        context.close()
    assert not faults
