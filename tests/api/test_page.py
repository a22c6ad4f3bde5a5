"""The page, in headless Chromium. Set PRECOG_SCREENSHOTS to a folder to keep pictures of it."""

import os
import shutil
from pathlib import Path

import pytest
from support.commands import LAW
from support.server import sums

import precog
from precog.api.guard import Access

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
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
def opened(browser, serving):
    """Whatever a test does, the page must load nothing from elsewhere and raise no error."""
    contexts = []
    faults = []

    def call(access=None, width=1200, **settings):
        address = str(serving(access).base_url)
        contexts.append(
            browser.new_context(viewport={"width": width, "height": 900}, reduced_motion="reduce", **settings)
        )
        page = contexts[-1].new_page()
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        for event in ("pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.goto(address)
        return page

    yield call
    for context in contexts:
        context.close()
    assert not faults


def settled(page):
    expect(page.locator("#status")).to_contain_text("is ready")


def ask(page, description=LAW, models=("Qwen3-8B", "GPT-4o")):
    page.get_by_label("Description").fill(description)
    for model in models:
        page.get_by_role("combobox", name="Models").fill(model)
        page.keyboard.press("Enter")
    page.locator("#ask").click()
    settled(page)


def scores(page):
    return [int(text) for text in page.locator("#intervals td.score b").all_inner_texts()]


def widths(page):
    return [bar.bounding_box()["width"] for bar in page.locator("#intervals .bar").all()]


def picture(page, name):
    if folder := os.environ.get("PRECOG_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)


def test_by_keyboard_alone_it_shows_the_numbers_of_python(opened):
    page = opened()
    picture(page, "empty")

    def tab_to(name):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.id") == name:
                return
        pytest.fail(f"no Tab reaches {name}")

    tab_to("description-a")
    page.keyboard.insert_text(LAW)
    tab_to("model")
    page.keyboard.type("gpt4o")
    expect(page.get_by_role("option", name="GPT-4o").first).to_be_visible()
    for key in ("ArrowDown", "Enter", "Control+Enter"):
        page.keyboard.press(key)
    settled(page)
    result = precog.forecast(LAW, ["GPT-4o"])
    (forecast,) = result.forecasts
    assert scores(page) == [round(forecast.score)]
    track, bar = (page.locator(f"#intervals .{name}").bounding_box() for name in ("track", "bar"))
    ends = [100 * (x - track["x"]) / track["width"] for x in (bar["x"], bar["x"] + bar["width"])]
    assert ends == pytest.approx([forecast.low, forecast.high], abs=0.5)
    expect(page.locator(".wording-a .reading")).to_contain_text("5 options")
    expect(page.locator(".wording-a .precedents")).to_contain_text(result.precedents[0].name)
    expect(page.locator(".wording-a .verdict b")).to_have_text("Run")
    tab_to("evidence-result")
    tab_to("name")


def test_a_pilot_and_then_a_known_score_narrow_the_intervals(opened):
    page = opened()
    page.get_by_role("button", name="Korean law").click()
    settled(page)
    seen = [widths(page)]
    page.get_by_label("Measured model").select_option("GPT-4o")
    for evidence in ("31/50", "62"):
        page.get_by_label("Score or pilot").fill(evidence)
        page.keyboard.press("Enter")
        expect(page.locator("#results")).to_contain_text(evidence)
        seen.append(widths(page))
        picture(page, f"narrowed-{len(seen) - 1}")
    assert all(first > second > third for first, second, third in zip(*seen, strict=True))
    page.get_by_label("Score or pilot").fill("60/50")
    page.keyboard.press("Enter")
    expect(page.locator("#evidence-error")).to_contain_text("17/50")


def test_two_wordings_side_by_side(opened):
    page = opened(color_scheme="dark")
    other = LAW.replace("five options", "twenty options")
    ask(page)
    page.get_by_role("button", name="Compare two wordings").click()
    page.get_by_label("Wording B").fill(other)
    page.locator("#ask").click()
    expect(page.locator("#intervals .bar")).to_have_count(4)
    assert scores(page)[1::2] == [round(f.score) for f in precog.forecast(other, ["Qwen3-8B", "GPT-4o"]).forecasts]
    left, right = (page.locator(f".account.wording-{letter}").bounding_box() for letter in "ab")
    assert left["y"] == right["y"]
    assert left["x"] + left["width"] <= right["x"]
    assert page.evaluate("getComputedStyle(document.documentElement).backgroundColor") == "rgb(20, 23, 27)"
    picture(page, "compared-dark")


@pytest.mark.parametrize("width", [1200, 360])
def test_commit_and_settle_with_text_that_stays_text(opened, width):
    page = opened(width=width)
    ask(page, f"{LAW} {MARKUP}", [MARKUP, "GPT-4o"])
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    picture(page, f"forecast-{width}")
    page.get_by_label("Name of the experiment").fill(MARKUP)
    page.get_by_role("button", name="Commit").click()
    page.get_by_role("link", name="Open the ledger").click()
    for left, score in ((1, "58"), (0, "99")):
        page.locator("#entries button").first.click()
        page.get_by_label("Measured score", exact=True).fill(score)
        page.keyboard.press("Enter")
        expect(page.locator("#entries button")).to_have_count(left)
    expect(page.locator("#scatter svg .held")).to_have_count(1)
    expect(page.locator("#scatter svg .missed")).to_have_count(1)
    expect(page.locator("#entries tbody th").first).to_contain_text(MARKUP)
    assert page.locator("main img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    picture(page, f"ledger-{width}")


def test_reruns_are_counted_and_kept_out_of_the_chart(opened, judged):
    for size in (10, 11, 12):
        judged(sums(size))
    judged(budgets=[256])
    page = opened()
    page.get_by_role("link", name="Ledger", exact=True).click()
    expect(page.locator("#figures")).to_contain_text("Left out: 2 reruns")
    expect(page.locator("#figures")).to_contain_text("The best constant is off by 0.0")
    expect(page.locator("#scatter svg :is(.held, .missed)")).to_have_count(2)
    page.locator("#which").select_option("rerun")
    expect(page.locator("#entries tbody tr")).to_have_count(2)


def test_a_fraction_is_refused_and_a_percent_sign_settles_it(opened):
    page = opened()
    ask(page, LAW, ["GPT-4o", "phi-4"])
    page.get_by_label("Score or pilot").fill("0.5")
    page.keyboard.press("Enter")
    expect(page.locator("#evidence-error")).to_contain_text("write 50, or 0.5%")
    page.get_by_label("Score or pilot").fill("0.5%")
    page.keyboard.press("Enter")
    expect(page.locator("#results")).to_contain_text("GPT-4o scored 0.5%")

    page.get_by_label("Name of the experiment").fill("law")
    page.get_by_role("button", name="Commit").click()
    page.get_by_role("link", name="Open the ledger").click()
    page.locator("#entries button").click()
    page.get_by_label("Measured score", exact=True).fill("0.5")
    page.keyboard.press("Enter")
    expect(page.locator("#settle-error")).to_contain_text("write 50, or 0.5%")
    page.get_by_label("Measured score", exact=True).fill("0,5 %")
    page.keyboard.press("Enter")
    expect(page.locator("#entries .result b")).to_have_text("0.5")


def test_an_empty_question_and_a_token(opened):
    page = opened(Access("sesame"))
    page.locator("#ask").click()
    expect(page.locator("#question-error")).to_contain_text("Describe the evaluation")
    page.get_by_role("button", name="school science").click()
    page.get_by_label("Token", exact=True).fill("sesame")
    page.keyboard.press("Enter")
    settled(page)
    assert len(scores(page)) == 3
    picture(page, "redesign")
