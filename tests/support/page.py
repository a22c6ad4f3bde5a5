"""Drive the page in a browser. Set PRECOG_SCREENSHOTS to a folder to keep pictures of it."""

import os
from pathlib import Path

import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)

MODELS = ["Qwen3-8B", "GPT-4o"]
MARKUP = "<img src=x onerror=alert(1)>"
NATURE = (
    "Easy questions on nature from primary-school tests, in English. Each is a multiple-choice question with four"
    " options. Models answer zero-shot, and we report accuracy."
)


def ready(page):
    """Wait until the answer on show is the answer to the question."""
    expect(page.locator("#status")).to_contain_text("is ready")


def enter(field, text):
    field.fill(text)
    field.press("Enter")


def forecast(page):
    page.locator("#ask").click()
    ready(page)


def ask(page, description=NATURE, models=MODELS):
    page.get_by_label("Description", exact=True).fill(description)
    for model in models:
        enter(page.get_by_role("combobox", name="Models"), model)
    forecast(page)


def add_evidence(page, model, result):
    page.get_by_label("Measured model").select_option(model)
    enter(page.get_by_label("Score or pilot"), result)
    expect(page.get_by_label("Score or pilot")).to_have_value("")


def correct(page, fact, value):
    card = page.locator(".account.wording-a .reading")
    card.locator("summary").click()
    card.get_by_label("Fact").select_option(fact)
    enter(card.get_by_role("textbox", name="Should be"), value)
    expect(card.locator(".chips")).to_contain_text(value)


def commit(page, name):
    enter(page.get_by_label("Name of the experiment"), name)
    expect(page.locator("#committed")).to_contain_text("on record")


def cells(page, column, design="a"):
    return page.locator(f"#intervals .wording-{design} td.{column}").all_inner_texts()


def scores(page, design="a"):
    return [float(text) for text in page.locator(f"#intervals .wording-{design} td.score b").all_inner_texts()]


def as_shown(forecasts):
    """Return what `scores` should give for these forecasts."""
    return [each.score if each.basis == "measured" else round(each.score) for each in forecasts]


def overflow(page):
    """Return by how many pixels the page is wider than its window."""
    return page.evaluate("Math.max(0, document.documentElement.scrollWidth - innerWidth)")


def picture(page, name):
    if folder := os.environ.get("PRECOG_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)
